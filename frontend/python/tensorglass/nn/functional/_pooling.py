"""Pooling."""

from collections.abc import Sequence
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.nn.functional._operators import PerAxis, functions, nn

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "avg_pool1d",
    "avg_pool2d",
    "max_pool1d",
    "max_pool1d_with_indices",
    "max_pool2d",
    "max_pool2d_with_indices",
]

adaptive_avg_pool1d = functions.adaptive_avg_pool1d
avg_pool1d = functions.avg_pool1d
avg_pool2d = nn.avg_pool2d


def max_pool1d_with_indices(
    input: Tensor,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> tuple[Tensor, Tensor]:
    """The largest element in each window of a signal, and where in its channel it lay."""
    maxima, indices = _C._functions.max_pool1d_with_indices(
        input, kernel_size, [] if stride is None else stride, padding, dilation, ceil_mode
    )
    return maxima, indices


def max_pool1d(
    input: Tensor,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest element in each window of a signal; with `return_indices`, a pair."""
    if return_indices:
        return max_pool1d_with_indices(input, kernel_size, stride, padding, dilation, ceil_mode)
    return functions.max_pool1d(
        input, kernel_size, [] if stride is None else stride, padding, dilation, ceil_mode
    )


def max_pool2d_with_indices(
    input: Tensor,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> tuple[Tensor, Tensor]:
    """The largest element in each window of an image, and where in its channel it lay."""
    maxima, indices = _C._nn.max_pool2d_with_indices(
        input, kernel_size, [] if stride is None else stride, padding, dilation, ceil_mode
    )
    return maxima, indices


def max_pool2d(
    input: Tensor,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The largest element in each window of an image; with `return_indices`, a pair."""
    if return_indices:
        return max_pool2d_with_indices(input, kernel_size, stride, padding, dilation, ceil_mode)
    return functions.max_pool2d(
        input, kernel_size, [] if stride is None else stride, padding, dilation, ceil_mode
    )


def adaptive_avg_pool2d(input: Tensor, output_size: int | Sequence[int | None]) -> Tensor:
    """The means of a grid of windows that together cover an image. None keeps a size as it is."""
    if isinstance(output_size, Sequence):
        axes = len(output_size)
        if input.dim() <= axes:
            raise ValueError(
                f"adaptive_avg_pool2d: the input needs channels and {axes} more dimensions, "
                f"but its sizes are {list(input.shape)}"
            )
        output_size = [
            input.shape[axis - axes] if size is None else size
            for axis, size in enumerate(output_size)
        ]
    return nn.adaptive_avg_pool2d(input, output_size)
