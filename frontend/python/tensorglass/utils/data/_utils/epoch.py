"""One pass over a loader: what `iter(loader)` returns."""

import collections
import itertools
import warnings
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import tensorglass as torch
from tensorglass import _tracing
from tensorglass.utils.data._utils import collate
from tensorglass.utils.data._utils.fetch import Fetcher
from tensorglass.utils.data._utils.worker import Outcome
from tensorglass.utils.data.dataset import IterableDataset
from tensorglass.utils.data.sampler import _draw_seed

if TYPE_CHECKING:
    from tensorglass.utils.data.dataloader import DataLoader

# Each message on its way holds a file descriptor and a place in a socket, and both are limited.
_MOST_AHEAD_EACH, _MOST_AHEAD_IN_ALL = 64, 512


def _has_accelerator() -> bool:
    return bool(torch.accelerator.is_available() or torch.sim.is_initialized())


class Epoch:
    """What the two kinds of iterator share."""

    def __init__(self, loader: "DataLoader[Any]") -> None:
        self._fetcher = Fetcher(
            loader.dataset,
            loader.collate_fn,
            is_batched=loader._auto_collation,
            is_stream=isinstance(loader.dataset, IterableDataset),
            batch_size=loader.batch_size,
            drop_last=loader.drop_last,
        )
        self._sampler: Any = loader._index_sampler
        self._requests = self._new_requests()
        self._given = 0  # How many batches the caller has had.
        # This is drawn even with no workers to seed, so their number does not change the shuffle.
        self._base_seed = _draw_seed(loader.generator)
        self._pins = loader.pin_memory and _has_accelerator()
        if loader.pin_memory and not self._pins:
            warnings.warn("DataLoader: pin_memory does nothing with no accelerator", stacklevel=3)

    def _new_requests(self) -> Iterator[Any]:
        return itertools.repeat(None) if self._fetcher.is_stream else iter(self._sampler)

    def _next_batch(self) -> Any:
        raise NotImplementedError

    def __iter__(self) -> "Epoch":
        return self

    def __next__(self) -> Any:
        batch = self._next_batch()
        self._given += 1
        return collate._pinned(batch) if self._pins else batch

    def __len__(self) -> int:
        if self._fetcher.is_stream:
            raise TypeError("an epoch of an IterableDataset has no length")
        return len(self._sampler)

    def __getstate__(self) -> None:
        raise NotImplementedError("a DataLoader's iterator cannot be pickled; pickle the loader")


class EpochInCaller(Epoch):
    """Makes each batch when it is asked for."""

    def __init__(self, loader: "DataLoader[Any]") -> None:
        super().__init__(loader)
        self._fetcher.start_epoch()

    def _next_batch(self) -> Any:
        request = next(self._requests)
        with _tracing.span("data", "batch", "load batch", batch=self._given):
            return self._fetcher.fetch(request)


# Those whose workers run at the same time need different lanes in a trace.
_with_workers: "weakref.WeakSet[EpochInWorkers]" = weakref.WeakSet()


class EpochInWorkers(Epoch):
    """Keeps each worker a few requests ahead of the caller.

    Requests are dealt to the workers in turn, and each replies in order. So to keep the sampler's
    order it is enough to remember whose turn it is, and to read from that worker alone.
    """

    def __init__(self, loader: "DataLoader[Any]") -> None:
        from tensorglass.utils.data._utils.pool import Pool  # multiprocessing is slow to import.

        super().__init__(loader)
        count = self._count = loader.num_workers
        self._ahead = min(
            loader.prefetch_factor or 2, _MOST_AHEAD_EACH, max(1, _MOST_AHEAD_IN_ALL // count)
        )
        self._timeout = loader.timeout
        self._in_order = loader.in_order
        self._persists = loader.persistent_workers
        self._epoch = 0
        self._owed: collections.deque[int] = collections.deque()  # A worker for each request.
        self._pool = Pool(
            count,
            self._fetcher,
            self._base_seed,
            loader.worker_init_fn,
            loader.multiprocessing_context,
        )
        taken = {epoch._lanes for epoch in list(_with_workers) if epoch.has_workers}
        names = ("loader" if n == 1 else f"loader {n}" for n in itertools.count(1))
        self._lanes: str = next(name for name in names if name not in taken)
        _with_workers.add(self)
        self.start()

    @property
    def has_workers(self) -> bool:
        """Whether they are still running."""
        return self._pool.stop.alive

    def _shutdown_workers(self) -> None:
        """Stops them. Lightning calls this, by PyTorch's name."""
        self._pool.stop()

    def start(self) -> None:
        """Begins an epoch, after dropping what is left of the last."""
        while self._owed:
            self._take_reply()
        self._epoch += 1
        self._given = 0
        self._requests = self._new_requests()
        self._ended: set[int] = set()  # The workers whose streams have run out.
        for number in list(range(self._count)) * self._ahead:
            self._ask(number)

    def _ask(self, number: int) -> None:
        for request in itertools.islice(self._requests, 1):
            self._pool.send(number, (self._epoch, request))
            self._owed.append(number)
            return
        self._requests = iter(())

    def _take_reply(self) -> tuple[int, Outcome, Any]:
        if not self.has_workers:
            raise RuntimeError("DataLoader: this epoch's workers have been stopped; start another")
        try:
            turn = [self._owed[0]] if self._in_order else self._owed
            with _tracing.span("data", "batch_wait", "wait for batch", batch=self._given):
                number = self._pool.wait(turn, self._timeout)
                outcome, value, times = self._pool.receive(number)
            self._owed.remove(number)
        except BaseException:  # Such as Ctrl-C, after which a reply may be lost.
            self._pool.abort()
            raise
        if times:  # A worker records nothing itself, but its clock is ours.
            lane, (start, end) = f"{self._lanes} worker {number}", times
            _tracing.interval(
                lane, start, end, "data", "batch", "load batch", batch=self._given, worker=number
            )
        return number, outcome, value

    # [next]
    def _next_batch(self) -> Any:
        while self._owed:
            number, outcome, value = self._take_reply()
            if outcome is Outcome.END_OF_STREAM:
                self._ended.add(number)
            if number in self._ended:
                continue
            self._ask(number)  # One out for one in, so the batches in waiting never grow.
            if outcome is Outcome.FAILURE:
                raise value.exception()
            return value
        if not self._persists:
            self._pool.stop()
        raise StopIteration

    # [next]
