"""Helpers for distributions, which those that users write import too."""

import functools
from collections.abc import Sequence
from typing import Any

import tensorglass as torch
from tensorglass import Tensor, _missing
from tensorglass._numpy import is_number


class lazy_property(functools.cached_property[Any]):
    """A property that is computed once. It records its history even if first read in `no_grad`."""

    def __init__(self, wrapped: Any) -> None:
        super().__init__(torch.enable_grad()(wrapped))


def broadcast_all(*values: Any) -> Any:
    """Tensors of one shape. A number takes the dtype and the device of the first tensor."""
    for value in values:
        if not isinstance(value, Tensor | int | float) and not is_number(value):
            raise ValueError(f"a parameter is a tensor or a number, not a {type(value).__name__}")
    like = next((value for value in values if isinstance(value, Tensor)), torch.empty(()))
    return torch.broadcast_tensors(
        *(value if isinstance(value, Tensor) else like.new_tensor(value) for value in values)
    )


def clamp_probs(probs: Tensor) -> Any:
    """Probabilities kept one rounding step away from 0 and 1, so that logarithms stay finite."""
    margin = torch.finfo(probs.dtype).eps
    return probs.clamp(margin, 1 - margin)


def logits_to_probs(logits: Tensor, is_binary: bool = False) -> Any:
    """Probabilities from log-odds if `is_binary`, and otherwise from scores for each class."""
    return logits.sigmoid() if is_binary else logits.softmax(-1)


def probs_to_logits(probs: Tensor, is_binary: bool = False) -> Any:
    """The inverse of `logits_to_probs`."""
    inside = clamp_probs(probs)
    return inside.log() - (-inside).log1p() if is_binary else inside.log()


def _standard_normal(shape: Sequence[int], dtype: Any, device: Any) -> Any:
    return torch.randn(shape, dtype=dtype, device=device)


def _sum_rightmost(value: Tensor, dim: int) -> Tensor:
    return value.sum(tuple(range(-dim, 0))) if dim > 0 else value


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
