"""Data sets: things that give an item for an index, or a stream of items."""

import bisect
import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import tensorglass as torch
from tensorglass._C import Generator
from tensorglass._tensor import Tensor
from tensorglass.random import default_generator
from tensorglass.utils.data._utils import fetch

_Item = TypeVar("_Item", covariant=True)


def _length(dataset: Any) -> int:
    return len(dataset)  # A data set need not have one, so its type does not promise it.


class Dataset(Generic[_Item]):
    """A map from indices to items. Define `__getitem__`, and `__len__` if a sampler needs it.

    A subclass that can read many items faster than one by one may also define
    `__getitems__(indices)`, which returns a list of them.
    """

    def __getitem__(self, index: Any) -> _Item:
        raise NotImplementedError(f"the data set {type(self).__name__} must define __getitem__")

    def __add__(self, other: "Dataset[_Item]") -> "Dataset[_Item]":
        return ConcatDataset([self, other])


class IterableDataset(Dataset[_Item], Iterable[_Item]):
    """A stream of items. Define `__iter__`.

    Each worker iterates over a copy of its own. Unless `__iter__` picks a share by
    `get_worker_info()`, every item comes once for each worker.
    """

    def __add__(self, other: Dataset[_Item]) -> Dataset[_Item]:
        return ChainDataset([self, other])


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    """Item `i` is a tuple of row `i` of each tensor."""

    def __init__(self, *tensors: Tensor) -> None:
        rows = [tensor.size(0) for tensor in tensors]
        if len(set(rows)) > 1:
            raise AssertionError(f"TensorDataset: the tensors need equally many rows, not {rows}")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple([tensor[index] for tensor in self.tensors])

    def __len__(self) -> int:
        return len(self.tensors[0])


# [gather]
def _gather_rows(dataset: TensorDataset, indices: Sequence[Any]) -> list[Tensor] | None:
    rows = fetch.as_rows(indices, len(dataset))
    if rows is None or not all(map(fetch.can_gather, dataset.tensors)):
        return None
    return [tensor.index_select(0, rows) for tensor in dataset.tensors]


fetch.gatherers[TensorDataset] = _gather_rows
# [gather]


class StackDataset(Dataset[Any]):
    """Item `i` holds item `i` of each data set: a tuple, or a dict if they are given by name."""

    def __init__(self, *args: Dataset[Any], **kwargs: Dataset[Any]) -> None:
        if bool(args) == bool(kwargs):
            raise ValueError("StackDataset: give some data sets, all by position or all by name")
        self.datasets: Any = args or kwargs
        lengths = [_length(part) for part in self.__parts()]
        if len(set(lengths)) > 1:
            raise ValueError(f"StackDataset: the data sets need equal lengths, not {lengths}")

    def __parts(self) -> list[Any]:
        return list(self.datasets.values() if isinstance(self.datasets, dict) else self.datasets)

    def __join(self, values: Iterable[Any]) -> Any:
        if isinstance(self.datasets, dict):
            return dict(zip(self.datasets, values, strict=True))
        return tuple(values)

    def __getitem__(self, index: Any) -> Any:
        return self.__join(part[index] for part in self.__parts())

    def __getitems__(self, indices: Sequence[Any]) -> list[Any]:
        if type(self).__getitem__ is not StackDataset.__getitem__:
            return [self[index] for index in indices]
        columns = [fetch.items_of(part, indices) for part in self.__parts()]
        counts = [len(column) for column in columns]
        if set(counts) != {len(indices)}:
            raise ValueError(f"StackDataset: asked each for {len(indices)} items, and got {counts}")
        return [self.__join(row) for row in zip(*columns, strict=True)]

    def __len__(self) -> int:
        return len(self.__parts()[0])


class ConcatDataset(Dataset[_Item]):
    """Data sets laid end to end."""

    def __init__(self, datasets: Iterable[Dataset[_Item]]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise AssertionError("ConcatDataset: there are no data sets to join")
        if any(isinstance(part, IterableDataset) for part in self.datasets):
            raise AssertionError("ConcatDataset: streams have no indices; use ChainDataset")
        self.cumulative_sizes = self.cumsum(self.datasets)

    @staticmethod
    def cumsum(sequence: Iterable[Any]) -> list[int]:
        """Where each data set ends."""
        return list(itertools.accumulate(map(len, sequence)))

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]

    def __getitem__(self, idx: int) -> _Item:
        if not -len(self) <= idx < len(self):
            kind = ValueError if idx < 0 else IndexError
            raise kind(f"ConcatDataset: there is no item {idx} among {len(self)}")
        position = idx + len(self) if idx < 0 else idx
        part = bisect.bisect_right(self.cumulative_sizes, position)
        return self.datasets[part][position - (self.cumulative_sizes[part - 1] if part else 0)]


class ChainDataset(IterableDataset[Any]):
    """Streams, one after another."""

    def __init__(self, datasets: Iterable[Dataset[Any]]) -> None:
        self.datasets = datasets

    def __streams(self) -> Iterator[IterableDataset[Any]]:
        for part in self.datasets:
            if not isinstance(part, IterableDataset):
                raise AssertionError(
                    f"ChainDataset: a {type(part).__name__} is not a stream; use ConcatDataset"
                )
            yield part

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self.__streams())

    def __len__(self) -> int:
        return sum(map(_length, self.__streams()))


def _outer(subset: "Subset[Any]", indices: Iterable[int]) -> list[int]:
    return [subset.indices[index] for index in indices]


class Subset(Dataset[_Item]):
    """The items of `dataset` at `indices`."""

    def __init__(self, dataset: Dataset[_Item], indices: Sequence[int]) -> None:
        self.dataset = dataset
        self.indices = indices

    def __getitem__(self, idx: Any) -> _Item:
        return self.dataset[_outer(self, idx) if isinstance(idx, list) else self.indices[idx]]

    def __getitems__(self, indices: Sequence[int]) -> list[_Item]:
        if type(self).__getitem__ is not Subset.__getitem__:
            return [self[index] for index in indices]
        return fetch.items_of(self.dataset, _outer(self, indices))

    def __len__(self) -> int:
        return len(self.indices)


def _gather_subset(subset: Subset[Any], indices: Sequence[Any]) -> list[Tensor] | None:
    return fetch.gather(subset.dataset, _outer(subset, indices))


fetch.gatherers[Subset] = _gather_subset


def _counts_for(fractions: Sequence[float], total: int) -> list[int]:
    """Rounds each share down, and deals what is left over to the parts in turn."""
    if not all(0 <= fraction <= 1 for fraction in fractions):
        raise ValueError(f"random_split: fractions must be from 0 to 1, not {list(fractions)}")
    counts = [math.floor(total * fraction) for fraction in fractions]
    for spare in range(total - sum(counts)):
        counts[spare % len(counts)] += 1
    if 0 in counts:
        warnings.warn(f"random_split: of the parts {counts}, one is empty", stacklevel=3)
    return counts


def random_split(
    dataset: Dataset[_Item],
    lengths: Sequence[int | float],
    generator: Generator | None = default_generator,
) -> list[Subset[_Item]]:
    """Deals the items at random into parts. `lengths` are counts, or fractions that sum to 1."""
    total = _length(dataset)
    counts: Sequence[Any] = lengths
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        counts = _counts_for(lengths, total)
    if sum(counts) != total or any(count < 0 for count in counts):
        raise ValueError(
            f"random_split: {list(lengths)} are neither counts that sum to the data set's {total} "
            "items, nor fractions that sum to 1"
        )
    order = iter(torch.randperm(total, generator=generator, device="cpu").tolist())
    return [Subset(dataset, list(itertools.islice(order, count))) for count in counts]
