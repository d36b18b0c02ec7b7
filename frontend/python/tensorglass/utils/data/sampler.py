"""Samplers, which choose the order of a data set's indices.

They are lazy: nothing is drawn until the first index is asked for. What they then draw, and from
which generator, is what PyTorch's draw, so that one seed gives one order in both.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, Generic, TypeVar

import tensorglass as torch
from tensorglass import _creation
from tensorglass._C import Generator
from tensorglass._tensor import Tensor

_Index = TypeVar("_Index", covariant=True)

# Indices become Python objects this many at a time, so a long order stays a compact tensor.
_PIECE = 4096


def _draw_seed(generator: Generator | None = None) -> int:
    return int(torch.empty((), dtype=torch.int64, device="cpu").random_(generator=generator))


def _numbers(indices: Tensor) -> Iterator[int]:
    pieces = (indices[start : start + _PIECE].tolist() for start in range(0, len(indices), _PIECE))
    return itertools.chain.from_iterable(pieces)


def _check_count(owner: str, name: str, value: Any) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value <= 0:
        raise ValueError(f"{owner}: {name} must be a positive integer, not {value!r}")


def _check_flag(owner: str, name: str, value: Any, kind: type[Exception] = ValueError) -> None:
    if not isinstance(value, bool):
        raise kind(f"{owner}: {name} must be True or False, not {value!r}")


class Sampler(Generic[_Index]):
    """The base of samplers. Define `__iter__`, and `__len__` if the loader's length is wanted."""

    def __init__(self, data_source: Sized | None = None) -> None:
        """Older subclasses pass their data set up. It is not used."""

    def __iter__(self) -> Iterator[_Index]:
        raise NotImplementedError(f"the sampler {type(self).__name__} must define __iter__")


class SequentialSampler(Sampler[int]):
    """0, 1, 2 and so on."""

    def __init__(self, data_source: Sized) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """A new shuffle each time, or with `replacement`, independent draws."""

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Generator | None = None,
    ) -> None:
        self.data_source = data_source
        self.replacement = replacement
        self._num_samples = num_samples
        self.generator = generator
        _check_flag("RandomSampler", "replacement", replacement, TypeError)
        name = "the data set's length" if num_samples is None else "num_samples"
        _check_count("RandomSampler", name, self.num_samples)

    @property
    def num_samples(self) -> int:
        """How many indices it gives. By default that follows the data set's length."""
        return len(self.data_source) if self._num_samples is None else self._num_samples

    # [shuffle]
    def __iter__(self) -> Iterator[int]:
        size = len(self.data_source)
        if size == 0:
            raise ValueError("RandomSampler: the data set has no items to draw")
        # One draw from the default generator seeds a private one, which does the rest.
        generator = self.generator or Generator().manual_seed(_draw_seed())
        step = 32 if self.replacement else size
        rounds, rest = divmod(self.num_samples, step)
        # The last round is drawn even if none of it is wanted, which a shared generator can tell.
        for count in itertools.chain(itertools.repeat(step, rounds), [rest]):
            if self.replacement:
                yield from torch.randint(size, (count,), generator=generator, device="cpu").tolist()
            else:
                yield from _numbers(torch.randperm(size, generator=generator, device="cpu")[:count])

    # [shuffle]

    def __len__(self) -> int:
        return self.num_samples


class SubsetRandomSampler(Sampler[int]):
    """The given indices, shuffled."""

    def __init__(self, indices: Sequence[int], generator: Generator | None = None) -> None:
        self.indices = indices
        self.generator = generator

    def __iter__(self) -> Iterator[int]:
        order = torch.randperm(len(self), generator=self.generator, device="cpu")
        yield from map(self.indices.__getitem__, _numbers(order))

    def __len__(self) -> int:
        return len(self.indices)


class WeightedRandomSampler(Sampler[int]):
    """`num_samples` indices, each drawn with a chance in proportion to its weight."""

    def __init__(
        self,
        weights: Sequence[float] | Tensor,
        num_samples: int,
        replacement: bool = True,
        generator: Generator | None = None,
    ) -> None:
        _check_count("WeightedRandomSampler", "num_samples", num_samples)
        _check_flag("WeightedRandomSampler", "replacement", replacement)
        self.weights = _creation.as_tensor(weights, dtype=torch.float64, device="cpu")
        if self.weights.dim() != 1:
            raise ValueError(
                "WeightedRandomSampler: give one weight for each item, not a tensor with sizes "
                f"{list(self.weights.shape)}"
            )
        self.num_samples = num_samples
        self.replacement = replacement
        self.generator = generator

    def __iter__(self) -> Iterator[int]:
        yield from _numbers(
            self.weights.multinomial(self.num_samples, self.replacement, generator=self.generator)
        )

    def __len__(self) -> int:
        return self.num_samples


def _batch_count(items: int, size: int, drop_last: bool) -> int:
    return items // size if drop_last else -(-items // size)


class BatchSampler(Sampler[list[int]]):
    """Cuts another sampler's indices into lists of `batch_size`."""

    def __init__(self, sampler: Iterable[int], batch_size: int, drop_last: bool) -> None:
        _check_count("BatchSampler", "batch_size", batch_size)
        _check_flag("BatchSampler", "drop_last", drop_last)
        self.sampler: Any = sampler
        self.batch_size = batch_size
        self.drop_last = drop_last

    def __iter__(self) -> Iterator[list[int]]:
        indices = iter(self.sampler)
        while len(batch := list(itertools.islice(indices, self.batch_size))) == self.batch_size:
            yield batch
        if batch and not self.drop_last:
            yield batch

    def __len__(self) -> int:
        return _batch_count(len(self.sampler), self.batch_size, self.drop_last)
