"""The functions and methods whose Python spelling is more than their schema."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorglass import _C

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from tensorglass._tensor import Tensor

__all__ = ["broadcast_tensors", "split"]

_functions = _C._functions


def broadcast_tensors(*tensors: Tensor) -> Any:
    """Each tensor, expanded to the sizes that they all broadcast to."""
    return _functions.broadcast_tensors(tensors)


def split(tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0) -> Any:
    """Views along `dim`, of one length or of the given lengths."""
    return _functions.split(tensor, split_size_or_sections, dim)


#: These take the place of the generated methods of the same names.
METHODS: dict[str, Callable[..., Any]] = {}
