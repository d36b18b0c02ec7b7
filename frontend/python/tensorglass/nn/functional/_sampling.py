"""Reading an image at places that another tensor gives."""

from collections.abc import Sequence

from tensorglass._tensor import Tensor
from tensorglass.nn.functional._operators import functions, number_of

__all__ = ["affine_grid", "grid_sample"]


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """Interpolates `input` at the places (x, y) in `grid`, which run from -1 to 1 across it."""
    how = number_of("mode", mode, ("bilinear", "nearest", "bicubic"))
    outside = number_of("padding_mode", padding_mode, ("zeros", "border", "reflection"))
    return functions.grid_sampler(input, grid, how, outside, bool(align_corners))


def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    """The grid with which `grid_sample` applies a batch of affine maps, for results of `size`."""
    axes = len(size) - 2
    if axes not in (2, 3):
        raise NotImplementedError(
            f"affine_grid: {list(size)} are not the sizes of images or volumes"
        )
    if not theta.is_floating_point() or theta.shape[1:] != (axes, axes + 1) or min(size) <= 0:
        raise ValueError(
            f"affine_grid: {theta.dtype} with sizes {list(theta.shape)} is no batch of affine maps "
            f"for the sizes {list(size)}"
        )
    return functions.affine_grid_generator(theta, size, bool(align_corners))
