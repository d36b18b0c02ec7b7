"""Trains one model in several processes, each of which takes a share of every batch.

This file has what happens around forward. What happens in backward is in distributed/impl/reducer.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tensorglass import _C, _registered, _types
from tensorglass._tensor import Tensor
from tensorglass.nn.modules.module import Module
from tensorglass.nn.modules.sparse import Embedding, EmbeddingBag
from tensorglass.nn.parallel import _replicas
from tensorglass.nn.parallel._reducer import GradBucket, Reducer
from tensorglass.nn.parameter import is_lazy
from tensorglass.utils._pytree import tree_leaves, tree_map_only

__all__ = ["DistributedDataParallel"]

_MIB = 1 << 20


def _find_tensors(obj: Any) -> list[Tensor]:
    """The tensors in nested containers. Libraries import it."""
    return [leaf for leaf in tree_leaves(obj) if isinstance(leaf, Tensor)]


def _bucket_caps(cap_mb: float | None, caps_mb: Sequence[float] | None) -> list[int]:
    # By default the first bucket is small, so that communication starts early.
    caps = caps_mb or ((1, 25) if cap_mb is None else (cap_mb,))
    if min(caps) < 0:
        raise ValueError(f"DistributedDataParallel: a bucket cannot have {min(caps)} MiB")
    return [int(cap * _MIB) for cap in caps]


def _check_parameters(named: list[tuple[str, Tensor]]) -> None:
    if not any(parameter.requires_grad for _, parameter in named):
        raise RuntimeError("DistributedDataParallel: no parameter of the module needs a gradient")
    for name, parameter in named:
        if is_lazy(parameter) or parameter.is_meta:
            raise RuntimeError(
                f"DistributedDataParallel: {name} has no elements yet; call a lazy module once, "
                "or give a meta module its weights, before wrapping it"
            )
        if hasattr(parameter, "placements"):
            raise RuntimeError(
                f"DistributedDataParallel: {name} is sharded; a model takes either this or "
                "fully_shard, which averages gradients too"
            )
    if len(kinds := sorted({parameter.device.type for _, parameter in named})) > 1:
        raise ValueError(f"DistributedDataParallel: the parameters are on {' and '.join(kinds)}")


class DistributedDataParallel(Module):
    """Keeps the ranks' copies of `module` equal, by averaging their gradients during backward.

    It starts by copying rank 0's parameters and buffers to the others. Each rank then gives it its
    own inputs. The keys of its `state_dict` have the prefix "module.".
    """

    def __init__(
        self,
        module: Module,
        device_ids: Sequence[_types.DeviceLike] | None = None,
        output_device: _types.DeviceLike | None = None,
        dim: int = 0,
        broadcast_buffers: bool | None = None,
        init_sync: bool = True,
        process_group: Any = None,
        bucket_cap_mb: float | None = None,
        find_unused_parameters: bool = False,
        check_reduction: bool = False,
        gradient_as_bucket_view: bool = False,
        static_graph: bool = False,
        *,
        device_mesh: Any = None,
        bucket_cap_mb_list: Sequence[float] | None = None,
        forward_sync_buffers: bool | None = None,
        **lacking: Any,
    ) -> None:
        super().__init__()
        known = "delay_all_reduce_named_params param_to_hook_all_reduce mixed_precision"
        known += " skip_all_reduce_unused_params batched_grad_copy"
        for name, value in lacking.items():
            if name not in known.split():
                raise TypeError(f"DistributedDataParallel takes no argument {name!r}")
            if value is not None and value is not False:
                raise NotImplementedError(f"TensorGlass lacks DistributedDataParallel's {name}")
        if device_mesh is not None:
            if process_group is not None:
                raise RuntimeError("DistributedDataParallel: give a group or a mesh, not both")
            process_group = device_mesh.get_group()
        self.process_group = process_group or _default_group()
        self.module, self.dim = module, dim
        self.parameters_to_ignore = set(getattr(module, "_ddp_params_and_buffers_to_ignore", ()))
        self.find_unused_parameters, self.static_graph = find_unused_parameters, static_graph
        self.gradient_as_bucket_view = gradient_as_bucket_view
        self.bucket_bytes_cap_list = _bucket_caps(bucket_cap_mb, bucket_cap_mb_list)
        self.bucket_bytes_cap = self.bucket_bytes_cap_list[-1]
        self.require_backward_grad_sync = self.require_forward_param_sync = True
        self.forward_sync_buffers = (
            broadcast_buffers is not False if forward_sync_buffers is None else forward_sync_buffers
        )
        self._join_config: Any = None

        named = self.__kept(module.named_parameters())
        _check_parameters(named)
        self.device = named[0][1].device
        self.device_type = self.device.type
        self.is_multi_device_module = len({parameter.device for _, parameter in named}) > 1
        self.__choose_devices(device_ids, output_device)
        if init_sync:
            has_buffers = broadcast_buffers is not False or forward_sync_buffers is not None
            self.__start_alike(named + self.__kept(module.named_buffers()) * has_buffers)
        self.reducer = self.__new_reducer()

    def __kept(self, named: Iterator[tuple[str, Any]]) -> list[tuple[str, Tensor]]:
        return [(name, tensor) for name, tensor in named if name not in self.parameters_to_ignore]

    def __choose_devices(self, device_ids: Any, output_device: Any) -> None:
        self.device_ids: list[int] | None = None
        self.output_device: int | None = None
        if device_ids and len(device_ids) > 1:
            raise ValueError(
                "DistributedDataParallel: a process has one device; start one for each"
            )
        if self.device_type == "cpu" or self.is_multi_device_module or not device_ids:
            if device_ids or output_device:
                raise ValueError(
                    "DistributedDataParallel: device_ids and output_device are for a module on "
                    f"one accelerator, and this one starts on {self.device}; leave them out"
                )
            return

        def index(device: Any) -> int:
            number = device if isinstance(device, int) else _types.device(device).index
            return (self.device.index or 0) if number is None else number

        self.device_ids = [index(device_ids[0])]
        self.output_device = index(device_ids[0] if output_device is None else output_device)

    def __start_alike(self, named: list[tuple[str, Tensor]]) -> None:
        names = "bucket_bytes_cap_list find_unused_parameters static_graph forward_sync_buffers"
        settings = {name: getattr(self, name) for name in names.split()}
        _replicas.check_alike(named, settings, self.process_group)
        _replicas.broadcast((each for _, each in named), 0, self.process_group, "initial weights")

    def __new_reducer(self) -> Reducer:
        named = self.__kept(self.module.named_parameters())
        tables = (m for m in self.module.modules() if isinstance(m, Embedding | EmbeddingBag))
        return Reducer(
            {name: parameter for name, parameter in named if parameter.requires_grad},
            {id(table.weight) for table in tables if table.sparse},
            self.process_group,
            self.bucket_bytes_cap_list,
            bool(self.find_unused_parameters),
            bool(self.gradient_as_bucket_view),
            bool(self.static_graph),
        )

    # [forward]
    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        averages = _C.is_grad_enabled() and self.require_backward_grad_sync
        if averages:
            self.reducer._rebuild_buckets()
        source = 0 if self._join_config is None else self._join_config.announce(averages)
        if self.will_sync_module_buffers():
            _replicas.broadcast(self.modules_buffers, source, self.process_group, "buffers")
        if self.device_ids:
            device = _types.device(self.device_type, self.device_ids[0])
            inputs, kwargs = tree_map_only(Tensor, lambda x: x.to(device), (inputs, kwargs))

        output = self.module(*inputs, **kwargs)

        self.require_forward_param_sync = averages
        if averages:
            self.reducer.prepare_for_backward()
        return output

    # [forward]

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """Forward calls in here lead to backward passes that only accumulate, on their own rank.

        The first pass after it averages the sums.
        """
        before, self.require_backward_grad_sync = self.require_backward_grad_sync, False
        try:
            yield
        finally:
            self.require_backward_grad_sync = before

    @property
    def broadcast_buffers(self) -> bool:
        """The older name of `forward_sync_buffers`."""
        return self.forward_sync_buffers

    @broadcast_buffers.setter
    def broadcast_buffers(self, value: bool) -> None:
        self.forward_sync_buffers = value

    @property
    def modules_buffers(self) -> list[Tensor]:
        """The buffers that are kept equal. A module may replace one, so they are found anew."""
        return [buffer for _, buffer in self.__kept(self.module.named_buffers())]

    def will_sync_module_buffers(self) -> bool:
        """Whether the next call starts by taking rank 0's buffers."""
        return self.require_forward_param_sync and self.forward_sync_buffers

    def register_comm_hook(self, state: Any, hook: Callable[[Any, GradBucket], Any]) -> None:
        """Makes `hook(state, bucket)` communicate in place of the all-reduce.

        It returns a Future of the flat gradients, and does any dividing itself.
        """
        if not callable(hook):
            raise TypeError(f"register_comm_hook: a {type(hook).__name__} cannot be called")
        self.reducer.set_hook(functools.partial(hook, state))

    def join(
        self,
        divide_by_initial_world_size: bool = True,
        enable: bool = True,
        throw_on_early_termination: bool = False,
    ) -> Any:
        """A `with` for a loop whose ranks have different numbers of batches. See `Join`."""
        return _registered.distributed(".algorithms.join").Join(
            [self],
            enable,
            throw_on_early_termination,
            divide_by_initial_world_size=divide_by_initial_world_size,
        )

    def join_hook(self, **kwargs: Any) -> Any:
        """What a rank does for this model once it has run out of batches."""
        hook_class = _registered.distributed(".algorithms._ddp_join").DDPJoinHook
        return hook_class(self, kwargs.get("divide_by_initial_world_size", True))

    join_device = property(lambda self: self.device, doc="Where `Join` keeps its counts.")
    join_process_group = property(lambda self: self.process_group, doc="The group for `Join`.")

    def _get_ddp_logging_data(self) -> dict[str, Any]:
        """Its settings. Libraries ask for this."""
        names = "bucket_bytes_cap find_unused_parameters gradient_as_bucket_view static_graph"
        return {name: getattr(self, name) for name in names.split()}

    @staticmethod
    def _set_params_and_buffers_to_ignore_for_model(module: Any, names: Sequence[str]) -> None:
        module._ddp_params_and_buffers_to_ignore = names

    def __getstate__(self) -> dict[str, Any]:
        if self.process_group is not _default_group():
            raise RuntimeError(
                "DistributedDataParallel: only a model on the default group can be copied or "
                "saved whole; take its `module`"
            )
        return super().__getstate__() | dict.fromkeys(("process_group", "reducer", "_join_config"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.process_group, self._join_config = _default_group(), None
        self.reducer = self.__new_reducer()


def _default_group() -> Any:
    return _registered.distributed(".distributed_c10d")._get_default_group()
