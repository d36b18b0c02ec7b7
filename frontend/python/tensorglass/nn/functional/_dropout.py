"""Dropout, of single elements and of whole channels."""

import warnings

from tensorglass._tensor import Tensor
from tensorglass.nn.functional._operators import functions

__all__ = ["dropout", "dropout1d", "dropout2d"]


def _check_probability(name: str, p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"{name}: p should be a probability, from 0 to 1, not {p}")


def _drop_channels(input: Tensor, p: float, training: bool, inplace: bool) -> Tensor:
    drop = functions.feature_dropout_ if inplace else functions.feature_dropout
    return drop(input, p, training)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """In training, zeroes each element with probability `p`, and scales the others up to match."""
    _check_probability("dropout", p)
    return (functions.dropout_ if inplace else functions.dropout)(input, p, training)


def dropout1d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """`dropout` of whole channels of [batch, channels, length], or of [channels, length]."""
    _check_probability("dropout1d", p)
    if input.dim() == 3:
        return _drop_channels(input, p, training, inplace)
    if input.dim() != 2:
        raise RuntimeError(f"dropout1d: the input should have 2 or 3 dimensions, not {input.dim()}")
    dropped = _drop_channels(functions.unsqueeze(input, 0), p, training, inplace)
    return input if inplace else functions.squeeze(dropped, 0)


def dropout2d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """`dropout` of whole channels of [batch, channels, height, width]."""
    _check_probability("dropout2d", p)
    if input.dim() != 4:
        warnings.warn(
            f"dropout2d: the input has {input.dim()} dimensions, not 4; "
            "its first two are taken as the batch and the channels",
            stacklevel=2,
        )
    return _drop_channels(input, p, training, inplace)
