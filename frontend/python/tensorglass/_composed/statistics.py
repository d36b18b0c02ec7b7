"""Summaries of data: distances, histograms and principal components."""

from typing import Any

from tensorglass._C import _functions as ops
from tensorglass._tensor import Tensor

__all__ = ["pdist"]


def pdist(input: Tensor, p: float = 2) -> Any:
    """The distance between each row and each later one, by the norm of order `p`."""
    if input.dim() != 2 or p < 0:
        raise RuntimeError(
            f"pdist: expected a matrix and p >= 0, not sizes {list(input.shape)} and {p}"
        )
    first, second = ops.triu_indices(len(input), len(input), 1, device=input.device)
    return (input[first] - input[second]).norm(p, 1)
