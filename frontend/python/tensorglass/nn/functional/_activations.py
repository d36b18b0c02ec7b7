"""Activations."""

import warnings

from tensorglass import _types
from tensorglass._tensor import Tensor
from tensorglass.nn.functional._operators import functions, nn

__all__ = [
    "celu",
    "celu_",
    "elu",
    "elu_",
    "gelu",
    "glu",
    "gumbel_softmax",
    "hardshrink",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "hardtanh_",
    "leaky_relu",
    "leaky_relu_",
    "log_softmax",
    "logsigmoid",
    "mish",
    "prelu",
    "relu",
    "relu6",
    "relu_",
    "rrelu",
    "rrelu_",
    "selu",
    "selu_",
    "sigmoid",
    "silu",
    "softmax",
    "softmin",
    "softplus",
    "softshrink",
    "softsign",
    "tanh",
    "tanhshrink",
    "threshold",
    "threshold_",
]

celu_ = functions.celu_
elu_ = nn.elu_
gelu = nn.gelu
hardshrink = functions.hardshrink
hardtanh_ = nn.hardtanh_
leaky_relu_ = nn.leaky_relu_
logsigmoid = nn.log_sigmoid
prelu = functions.prelu
relu_ = functions.relu_
rrelu_ = functions.rrelu_
selu_ = functions.selu_
softplus = nn.softplus
softshrink = nn.softshrink
threshold_ = functions.threshold_


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Zero in place of each negative element."""
    return (functions.relu_ if inplace else functions.relu)(input)


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """Each element, held between 0 and 6."""
    return (nn.relu6_ if inplace else nn.relu6)(input)


def rrelu(
    input: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = False,
    inplace: bool = False,
) -> Tensor:
    """`leaky_relu`, with a slope that in training is drawn for each element."""
    return (functions.rrelu_ if inplace else functions.rrelu)(input, lower, upper, training)


def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """Multiplies the negative elements by `negative_slope`."""
    return (nn.leaky_relu_ if inplace else nn.leaky_relu)(input, negative_slope)


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """`alpha * (exp(x) - 1)` in place of each negative `x`."""
    return (nn.elu_ if inplace else nn.elu)(input, alpha)


def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """`alpha * (exp(x / alpha) - 1)` in place of each negative `x`."""
    return (functions.celu_ if inplace else functions.celu)(input, alpha)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """`value` in place of each element that is not above `threshold`."""
    return (functions.threshold_ if inplace else functions.threshold)(input, threshold, value)


def softsign(input: Tensor) -> Tensor:
    """`x / (1 + |x|)`."""
    return functions.div(input, input.abs() + 1)


def tanhshrink(input: Tensor) -> Tensor:
    """`x - tanh(x)`."""
    return functions.sub(input, input.tanh())


def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """`elu`, scaled so that it keeps a mean of 0 and a variance of 1."""
    return (functions.selu_ if inplace else functions.selu)(input)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`x * sigmoid(x)`."""
    return (nn.silu_ if inplace else nn.silu)(input)


def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """`x * tanh(softplus(x))`."""
    return (nn.mish_ if inplace else nn.mish)(input)


def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """A ramp from 0 at -3 to 1 at 3."""
    return (nn.hardsigmoid_ if inplace else nn.hardsigmoid)(input)


def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """`x * hardsigmoid(x)`."""
    return (nn.hardswish_ if inplace else nn.hardswish)(input)


def hardtanh(
    input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> Tensor:
    """Each element, held between `min_val` and `max_val`."""
    if min_val > max_val:
        raise ValueError(f"hardtanh: min_val, {min_val}, is above max_val, {max_val}")
    return (nn.hardtanh_ if inplace else nn.hardtanh)(input, min_val, max_val)


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """The first half of `dim`, times the sigmoid of the second."""
    if input.dim() == 0:
        raise RuntimeError("glu: a 0-dim tensor cannot be halved")
    return nn.glu(input, dim)


def sigmoid(input: Tensor) -> Tensor:
    """`1 / (1 + exp(-x))`."""
    return functions.sigmoid(input)


def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent."""
    return functions.tanh(input)


def _softmax_dim(name: str, input: Tensor, dim: int | None, stacklevel: int) -> int:
    if dim is not None:
        return dim
    guess = 0 if input.dim() in (0, 1, 3) else 1
    warnings.warn(f"{name}: no dim was given, so it is taken as {guess}", stacklevel=stacklevel)
    return guess


def softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: _types.dtype | None = None
) -> Tensor:
    """The exponentials, scaled to sum to 1 along `dim`."""
    return functions.softmax(input, _softmax_dim("softmax", input, dim, _stacklevel), dtype)


def softmin(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: _types.dtype | None = None
) -> Tensor:
    """The softmax of the negated input."""
    return functions.softmax(
        functions.neg(input), _softmax_dim("softmin", input, dim, _stacklevel), dtype
    )


def log_softmax(
    input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: _types.dtype | None = None
) -> Tensor:
    """The logarithm of the softmax, with no overflow or underflow on the way."""
    return functions.log_softmax(input, _softmax_dim("log_softmax", input, dim, _stacklevel), dtype)


def gumbel_softmax(
    logits: Tensor, tau: float = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1
) -> Tensor:
    """A random choice by `logits`, softened by `tau` so that it has a gradient.

    With `hard` the values are one-hot, and the gradient is still that of the soft choice.
    """
    noise = logits.new_empty(logits.shape).exponential_().log().neg()
    soft = functions.softmax((logits + noise) / tau, dim)
    if not hard:
        return soft
    one_hot = functions.zeros_like(soft).scatter_(dim, soft.argmax(dim, keepdim=True), 1.0)
    return functions.add(one_hot - soft.detach(), soft)
