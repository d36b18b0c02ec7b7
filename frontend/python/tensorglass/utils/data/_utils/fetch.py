"""Turns what a sampler gave into a batch. The same code runs in the caller and in a worker.

Note [Gathering a batch]
The plain way makes a view for each item and then stacks them, which for small items costs far more
than the copying. When item `i` is known to be row `i` of some tensors, and the items are known to
be stacked, `index_select` gives the same batch in one call for each tensor. A data set of ours
offers that with an entry in `gatherers`, which answers None if it is not sure. Any code of the
user's on the way, such as an overridden `__getitem__` or a `collate_fn`, means the plain way.
"""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorglass as torch
from tensorglass import _C, _numpy
from tensorglass._tensor import Tensor
from tensorglass.utils.data._utils import collate


def items_of(dataset: Any, indices: Sequence[Any]) -> list[Any]:
    """The items at `indices`."""
    many: Callable[[Sequence[Any]], list[Any]] | None = getattr(dataset, "__getitems__", None)
    return many(indices) if many else [dataset[index] for index in indices]


def as_rows(indices: Sequence[Any], size: int) -> Tensor | None:
    """`indices` as a tensor, if they are all integers from 0 to `size - 1`."""
    if set(map(type, indices)) != {int}:
        if not indices or not all(_numpy.is_number(i) and i.dtype.kind in "iu" for i in indices):
            return None
        indices = list(map(int, indices))
    if min(indices) < 0 or max(indices) >= size:
        return None
    return _C._tensor_from_data(indices, torch.int64)  # On the CPU, whatever the default device.


def can_gather(tensor: Any) -> bool:
    """Whether picking rows gives the class, the history and the strides that stacking would."""
    return (
        type(tensor) is Tensor
        and tensor.is_cpu
        and not tensor.requires_grad
        and (tensor.dim() < 4 or tensor.is_contiguous())  # A stack stays channels-last.
    )


Gather = Callable[[Any, Sequence[Any]], list[Tensor] | None]
#: For a class of data sets, the function that makes a batch from one of them and some indices.
gatherers: dict[type, Gather] = {}


@functools.lru_cache(maxsize=64)
def _gatherer_of(cls: type) -> Gather | None:
    """That of `cls` or a base, unless a subclass has since changed how items are read."""
    for ancestor in cls.__mro__:
        if ancestor in gatherers:
            return gatherers[ancestor]
        if not vars(ancestor).keys().isdisjoint(("__getitem__", "__getitems__", "__len__")):
            break
    return None


def gather(dataset: Any, indices: Sequence[Any]) -> list[Tensor] | None:
    """What `default_collate` would make of these items, or None. See Note [Gathering a batch]."""
    kind: type = type(dataset)
    gatherer = _gatherer_of(kind)
    if gatherer is None or "__getitems__" in vars(dataset):
        return None
    return gatherer(dataset, indices)


@dataclasses.dataclass
class Fetcher:
    """Everything that is needed to make batches. A worker gets a copy."""

    dataset: Any
    collate_fn: Callable[[Any], Any]
    is_batched: bool
    is_stream: bool
    batch_size: int | None
    drop_last: bool
    _stream: Iterator[Any] = dataclasses.field(default_factory=lambda: iter(()), init=False)

    def start_epoch(self) -> None:
        """Starts a stream from its beginning."""
        if self.is_stream:
            self._stream = iter(self.dataset)

    def _next_of_stream(self) -> Any:
        if self.batch_size is None:
            return next(self._stream)
        items = list(itertools.islice(self._stream, self.batch_size))
        if len(items) < self.batch_size:
            self._stream = iter(())  # Some iterators start again if asked after their end.
            if self.drop_last or not items:
                raise StopIteration
        return items

    # [fetch]
    def fetch(self, request: Any) -> Any:
        """The batch for what the sampler gave. At the end of a stream it raises StopIteration."""
        if self.is_stream:
            return self.collate_fn(self._next_of_stream())
        if not self.is_batched:
            return self.collate_fn(self.dataset[request])
        if self._stacks() and type(request) is list and (batch := gather(self.dataset, request)):
            return batch
        return self.collate_fn(items_of(self.dataset, request))

    # [fetch]

    def _stacks(self) -> bool:
        return (
            self.collate_fn is collate.default_collate
            and collate.default_collate_fn_map.get(Tensor) is collate.collate_tensor_fn
            and tuple not in collate.default_collate_fn_map
        )
