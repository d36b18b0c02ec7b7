"""A process group: a backend for each kind of device, and the one way into them."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from tensorglass import _C, _types
from tensorglass._tensor import Tensor
from tensorglass.distributed._options import Options, ReduceOp
from tensorglass.distributed._stores import PrefixStore, Store, milliseconds
from tensorglass.distributed._work import Work
from tensorglass.distributed.constants import default_pg_timeout

# c10d::impl::Kind. distributed/Collective.h says which tensors each takes.
ALL_REDUCE, REDUCE, BROADCAST, ALL_GATHER, GATHER, SCATTER = range(6)
REDUCE_SCATTER, ALL_TO_ALL, BARRIER, SEND, RECEIVE = range(6, 11)
ANY_RANK = -1

_Tensors = Sequence[Tensor]


class _Label(threading.local):
    text = ""


label = _Label()


@contextlib.contextmanager
def labelled(name: str) -> Iterator[None]:
    """Has traces and errors say what this thread's collectives are for."""
    outer, label.text = label.text, name
    try:
        yield
    finally:
        label.text = outer


def _only(items: Any) -> Any:
    if isinstance(items, Tensor):
        return items
    if len(items) != 1:
        raise ValueError(f"a collective takes a list of one, not of {len(items)}")
    return items[0]


class ProcessGroup:
    """Ranks that call the same collectives in the same order. `new_group` makes one.

    Its methods count ranks within the group, and return a Work. Most programs call the functions
    of `torch.distributed` instead.
    """

    group_name: str
    group_desc: str
    bound_device_id: _types.device | None = None

    def __init__(self, *args: Any) -> None:
        raise NotImplementedError("a ProcessGroup is made by new_group, or as a ProcessGroupGloo")

    def _join(
        self,
        store: Store,
        rank: int,
        ranks: Sequence[int],
        timeout: timedelta,
        name: str,
        config: dict[str, str],
    ) -> None:
        """`config` gives a backend's name for each kind of device, and `ranks` are the world's."""
        self.group_name, self.group_desc = name, "undefined"
        self._store, self._rank, self._ranks = store, rank, list(ranks)
        self._timeout, self._config = timeout, config
        self._backend_name = next(iter(config.values()))
        self._backends: dict[str, object] = {}
        listed = [] if name == "0" else self._ranks
        # NCCL is first, so that its absence is reported before anybody is waited for.
        for backend in sorted(set(config.values()), reverse=True):
            keys = PrefixStore(backend, store)
            # A trace knows a collective by its group's name and its number.
            shown = f"{name} on nccl" if backend == "nccl" and "gloo" in config.values() else name
            self._backends[backend] = _C._c10d_group(
                backend, keys._handle, rank, len(ranks), milliseconds(timeout), shown, listed
            )

    def _backend_for(self, device: _types.device | str) -> object:
        """The capsule of the c10d::Backend that takes tensors on `device`."""
        kind = device.partition(":")[0] if isinstance(device, str) else device.type
        if (backend := self._backends.get(self._config.get(kind, "gloo"))) is None:
            raise RuntimeError(
                f"this group has only NCCL, which takes no tensors on {kind}; move them to the "
                'GPU, or ask for the backend "cpu:gloo,cuda:nccl"'
            )
        return backend

    def _start(
        self,
        waits: bool,
        kind: int,
        inputs: _Tensors,
        outputs: _Tensors = (),
        op: ReduceOp = ReduceOp.SUM,
        root: int = 0,
        tag: int = 0,
        timeout: timedelta | None = None,
        splits: tuple[Sequence[int], Sequence[int]] = ((), ()),
    ) -> Any:
        """Returns a Work, or if it `waits`, None or the source of a receive."""
        for tensors in (inputs, outputs):
            if not isinstance(tensors, list | tuple):
                raise TypeError(f"expected a list of tensors, not {type(tensors).__name__}")
            for tensor in tensors:
                if not isinstance(tensor, Tensor):
                    raise TypeError(f"expected a tensor, not {type(tensor).__name__}")
        if not isinstance(op, ReduceOp):
            raise TypeError(f"op must be a ReduceOp, not {type(op).__name__}")
        if inputs or outputs:
            backend = self._backend_for((inputs or outputs)[0].device)
        else:
            backend = next(iter(self._backends.values()))
        limit = -1 if timeout is None else milliseconds(timeout)
        result = _C._c10d_start(
            backend, waits, kind, inputs, outputs, op._value_, root, tag, limit, *splits, label.text
        )
        return result if waits else Work(result)

    def _leave(self, is_orderly: bool) -> None:
        for backend in self._backends.values():
            _C._c10d_leave(backend, is_orderly)
        vars(self).pop("_store", None)

    def _call(self, kind: int, inputs: _Tensors, outputs: _Tensors, options: Any) -> Work:
        if isinstance(options, ReduceOp):
            options = Options(reduceOp=options)
        elif not isinstance(options, Options):
            options = Options(rootRank=options or 0)
        work: Work = self._start(
            False, kind, inputs, outputs, options.reduceOp, options.rootRank, 0, options.timeout
        )
        return work

    def rank(self) -> int:
        """This process's place in the group."""
        return self._rank

    def size(self) -> int:
        """How many ranks it has."""
        return len(self._ranks)

    def name(self) -> str:
        """Its backend's name."""
        return next(iter(self._config.values()))

    def shutdown(self) -> None:
        """Waits for the collectives that have been started, and leaves the group."""
        self._leave(is_orderly=True)

    def abort(self) -> None:
        """Fails them, here and on the other ranks, and leaves the group."""
        self._leave(is_orderly=False)

    def allreduce(self, tensors: Any, opts: Any = None) -> Work:
        """See `all_reduce`."""
        return self._call(ALL_REDUCE, [_only(tensors)], (), opts)

    def reduce(self, tensors: Any, opts: Any = None) -> Work:
        """See `reduce`."""
        return self._call(REDUCE, [_only(tensors)], (), opts)

    def broadcast(self, tensors: Any, opts: Any = None) -> Work:
        """See `broadcast`."""
        return self._call(BROADCAST, [_only(tensors)], (), opts)

    def allgather(self, output_tensors: Any, input_tensors: Any, opts: Any = None) -> Work:
        """See `all_gather`."""
        outputs = output_tensors if isinstance(input_tensors, Tensor) else _only(output_tensors)
        return self._call(ALL_GATHER, [_only(input_tensors)], outputs, opts)

    def _allgather_base(self, output: Tensor, input: Tensor, opts: Any = None) -> Work:
        return self._call(ALL_GATHER, [input], [output], opts)

    def reduce_scatter(self, output_tensors: Any, input_tensors: Any, opts: Any = None) -> Work:
        """See `reduce_scatter`."""
        inputs = input_tensors if isinstance(output_tensors, Tensor) else _only(input_tensors)
        return self._call(REDUCE_SCATTER, inputs, [_only(output_tensors)], opts)

    def _reduce_scatter_base(self, output: Tensor, input: Tensor, opts: Any = None) -> Work:
        return self._call(REDUCE_SCATTER, [input], [output], opts)

    def alltoall(self, output_tensors: _Tensors, input_tensors: _Tensors, opts: Any = None) -> Work:
        """See `all_to_all`."""
        return self._call(ALL_TO_ALL, input_tensors, output_tensors, opts)

    def barrier(self, opts: Any = None) -> Work:
        """See `barrier`."""
        return self._call(BARRIER, (), (), opts)

    def send(self, tensors: _Tensors, dstRank: int, tag: int) -> Work:
        """See `isend`."""
        work: Work = self._start(False, SEND, [_only(tensors)], root=dstRank, tag=tag)
        return work

    def recv(self, tensors: _Tensors, srcRank: int, tag: int) -> Work:
        """See `irecv`."""
        work: Work = self._start(False, RECEIVE, [_only(tensors)], root=srcRank, tag=tag)
        return work


class ProcessGroupGloo(ProcessGroup):
    """A group on a store of the program's own, apart from the world."""

    def __init__(
        self, store: Store, rank: int, size: int, timeout: timedelta = default_pg_timeout
    ) -> None:
        self._join(store, rank, range(size), timeout, "0", {"cpu": "gloo"})
