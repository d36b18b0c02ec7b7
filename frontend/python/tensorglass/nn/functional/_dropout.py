"""Dropout, of single elements and of whole channels."""

import warnings

from tensorglass._tensor import Tensor
from tensorglass.nn.functional._operators import functions

__all__ = [
    "alpha_dropout",
    "dropout",
    "dropout1d",
    "dropout2d",
    "dropout3d",
    "feature_alpha_dropout",
]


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


def dropout3d(
    input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Tensor:
    """`dropout` of whole channels of volumes, with a batch or without."""
    _check_probability("dropout3d", p)
    if input.dim() == 5:
        return _drop_channels(input, p, training, inplace)
    if input.dim() != 4:
        warnings.warn(
            f"dropout3d: the input has {input.dim()} dimensions, not 4 or 5", stacklevel=2
        )
    dropped = _drop_channels(functions.unsqueeze(input, 0), p, training, inplace)
    return input if inplace else functions.squeeze(dropped, 0)


def alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    """The dropout that suits `selu`: it keeps a mean of 0 and a variance of 1."""
    _check_probability("alpha_dropout", p)
    return (functions.alpha_dropout_ if inplace else functions.alpha_dropout)(input, p, training)


def feature_alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    """`alpha_dropout` of whole channels."""
    _check_probability("feature_alpha_dropout", p)
    drop = functions.feature_alpha_dropout_ if inplace else functions.feature_alpha_dropout
    return drop(input, p, training)
