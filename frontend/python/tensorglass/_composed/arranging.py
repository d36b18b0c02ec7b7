"""Picking, placing and counting elements."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from tensorglass import _C
from tensorglass._composed._forms import method, method_and_in_place, ops
from tensorglass._constants import bool as boolean
from tensorglass._constants import contiguous_format, int64
from tensorglass._tensor import Tensor

__all__ = [
    "combinations",
    "diagonal_scatter",
    "dsplit",
    "is_same_size",
    "msort",
    "narrow_copy",
    "put",
    "row_stack",
    "select_scatter",
    "slice_scatter",
    "unravel_index",
]

row_stack = ops.vstack


@method
def dsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> Any:
    """Views along the third dimension: so many equal ones, or cut at the given places."""
    count = indices_or_sections
    if input.dim() < 3 or (isinstance(count, int) and (count <= 0 or input.size(2) % count)):
        raise RuntimeError(f"dsplit: sizes {list(input.shape)} have no depth to split by {count}")
    return ops.tensor_split(input, count, 2)


@method
def is_same_size(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same sizes."""
    return input.shape == other.shape


@method
def to_dense(self: Tensor) -> Tensor:
    """The tensor itself, since it is never sparse."""
    return self


def _transposed(self: Tensor) -> Any:
    """A view of a matrix with its rows as columns."""
    if self.dim() not in (0, 2):
        raise RuntimeError(f"H: sizes {list(self.shape)} are not those of a matrix; see mH")
    return self.t()


setattr(Tensor, "H", property(_transposed))  # noqa: B010


@method
def msort(input: Tensor) -> Any:
    """The elements, sorted along the first dimension."""
    return input.sort(0).values


@method
def narrow_copy(input: Tensor, dim: int, start: int, length: int) -> Any:
    """A copy of what `narrow` gives."""
    return input.narrow(dim, start, length).clone(memory_format=contiguous_format)


@method
def resize_as_(self: Tensor, the_template: Tensor) -> Any:
    """Gives it the sizes of another tensor."""
    return self.resize_(the_template.shape)


@method
def apply_(self: Tensor, callable: Callable[[Any], Any]) -> Any:
    """Replaces each element with a Python function of it, one at a time."""
    if self.requires_grad:
        raise RuntimeError("apply_: a Python function has no derivative; detach() the tensor first")
    results = [callable(element) for element in self.flatten().tolist()]
    return self.copy_(self.new_tensor(results).view(self.shape))


@method_and_in_place
def put(input: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Any:
    """A copy with `source` written, or added, at places that count through all the elements."""
    if index.numel() != source.numel() or index.dtype is not int64:
        raise IndexError(
            f"put: expected {source.numel()} places of int64, not {index.numel()} of {index.dtype}"
        )
    flat = input.flatten().index_put((index.flatten(),), source.flatten(), accumulate)
    return flat.view(input.shape)


def _with_part(input: Tensor, src: Tensor, part_of: Callable[[Tensor], Any]) -> Any:
    part = part_of(result := input.clone())
    if part.shape != src.shape:
        raise RuntimeError(f"src has sizes {list(src.shape)}, and its place {list(part.shape)}")
    part.copy_(src)
    return result


@method
def select_scatter(input: Tensor, src: Tensor, dim: int, index: int) -> Tensor:
    """A copy with `src` in place of what `select` gives."""
    return _with_part(input, src, lambda whole: whole.select(dim, index))


@method
def slice_scatter(
    input: Tensor,
    src: Tensor,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Tensor:
    """A copy with `src` in place of a slice."""
    return _with_part(input, src, lambda whole: ops.slice(whole, dim, start, end, step))


@method
def diagonal_scatter(
    input: Tensor, src: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Tensor:
    """A copy with `src` in place of what `diagonal` gives."""
    return _with_part(input, src, lambda whole: whole.diagonal(offset, dim1, dim2))


def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Any:
    """A row for each way to choose `r` elements of a vector."""
    if input.dim() != 1 or r < 0:
        raise RuntimeError(f"combinations: cannot choose {r} from sizes {list(input.shape)}")
    if r == 0:
        return input.new_empty(0)
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    return input[_C._tensor_from_data(list(choose(range(len(input)), r)), int64).view(-1, r)]


def unravel_index(indices: Tensor, shape: int | Sequence[int]) -> tuple[Tensor, ...]:
    """The coordinates, a tensor for each dimension, of places that count through all of `shape`."""
    if indices.is_floating_point() or indices.dtype is boolean:
        raise TypeError(f"unravel_index: expected integers, not {indices.dtype}")
    sizes = [shape] if isinstance(shape, int) else list(shape)
    if any(size < 0 for size in sizes):
        raise ValueError(f"unravel_index: {sizes} has a negative size")
    return tuple(indices.long() // math.prod(sizes[k + 1 :]) % size for k, size in enumerate(sizes))
