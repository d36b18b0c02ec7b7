"""Pointwise functions, products and signal windows."""

import math
from collections.abc import Callable
from typing import Any

from tensorglass import _C
from tensorglass._composed._forms import method, method_and_in_place, ops
from tensorglass._constants import bool as boolean
from tensorglass._constants import float64
from tensorglass._tensor import Tensor

__all__ = [
    "addbmm",
    "addr",
    "bartlett_window",
    "blackman_window",
    "conj",
    "float_power",
    "gcd",
    "ger",
    "hamming_window",
    "hann_window",
    "isreal",
    "lcm",
    "ldexp",
    "logaddexp2",
    "real",
    "renorm",
    "resolve_conj",
    "resolve_neg",
    "trapz",
]

trapz = ops.trapezoid


@method
def conj(input: Tensor) -> Tensor:
    """The tensor itself, since it is never complex."""
    return input


real = resolve_conj = resolve_neg = conj
for _name, _member in {"real": property(conj), "resolve_conj": conj, "resolve_neg": conj}.items():
    setattr(Tensor, _name, _member)


@method
def isreal(input: Tensor) -> Any:
    """True for every element."""
    return ops.ones_like(input, dtype=boolean)


@method_and_in_place
def ldexp(input: Tensor, other: Tensor) -> Any:
    """`input * 2 ** other`."""
    dtype = ops.result_type(input, other)
    return input * other.to(dtype if dtype.is_floating_point else _C.get_default_dtype()).exp2()


@method
def float_power(input: Any, exponent: Any) -> Any:
    """`pow`, in float64."""
    return ops.pow(*(x.double() if isinstance(x, Tensor) else x for x in (input, exponent)))


@method
def logaddexp2(input: Tensor, other: Tensor) -> Any:
    """`log2(2 ** input + 2 ** other)`, with no overflow."""
    return ops.logaddexp(input * math.log(2), other * math.log(2)) / math.log(2)


@method_and_in_place
def gcd(input: Tensor, other: Tensor) -> Any:
    """The greatest common divisor of each pair of integers."""
    if (dtype := ops.result_type(input, other)).is_floating_point or dtype is boolean:
        raise NotImplementedError(f"gcd and lcm are for integers, not {dtype}")
    a, b = ops.broadcast_tensors((input.to(dtype), other.to(dtype)))
    while (is_open := b != 0).any():
        a, b = b.where(is_open, a), a.fmod(b.where(is_open, 1))
    return a.abs()


@method_and_in_place
def lcm(input: Tensor, other: Tensor) -> Any:
    """The least common multiple of each pair of integers."""
    return (input // gcd(input, other).clamp_min(1) * other).abs()


@method
def ger(input: Tensor, vec2: Tensor) -> Any:
    """The old name of `outer`."""
    return ops.outer(input, vec2)


@method_and_in_place
def addr(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Any:
    """`beta * input + alpha * outer(vec1, vec2)`. With a `beta` of 0, `input` is not read."""
    product = ops.outer(vec1, vec2)
    start = input.expand_as(product)
    return (
        ops.zeros_like(start)
        .add(start if beta != 0 else False, alpha=beta)
        .add(product, alpha=alpha)
    )


@method_and_in_place
def addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Any = 1, alpha: Any = 1) -> Any:
    """`beta * input`, plus `alpha` times the sum of a batch of matrix products."""
    left, right = batch1.shape, batch2.shape
    if len(left) != 3 or len(right) != 3 or (left[0], left[2]) != right[:2]:
        raise RuntimeError(f"addbmm: batches with sizes {list(left)} and {list(right)} do not fit")
    side_by_side = batch1.transpose(0, 1).flatten(1)
    return ops.addmm(input, side_by_side, batch2.flatten(0, 1), beta=beta, alpha=alpha)


@method_and_in_place
def renorm(input: Tensor, p: float, dim: int, maxnorm: float) -> Any:
    """Scales each slice along `dim` down, if its norm of order `p` is over `maxnorm`."""
    if input.dim() < 2 or p <= 0 or maxnorm < 0:
        raise RuntimeError(
            f"renorm: expected two dimensions or more, p above 0 and maxnorm at least 0, "
            f"not sizes {list(input.shape)}, {p} and {maxnorm}"
        )
    slices = input.movedim(dim, -1)
    norms = slices.flatten(0, -2).norm(p, 0)
    return (slices * (maxnorm / (norms + 1e-7)).where(norms > maxnorm, 1)).movedim(-1, dim)


def _window(shape: Callable[[Any], Any], length: int, periodic: bool, options: Any) -> Tensor:
    """`shape` is a function of the phase, which runs from 0 to 2 pi."""
    dtype = options.pop("dtype", None) or _C.get_default_dtype()
    if length < 0 or not dtype.is_floating_point:
        raise RuntimeError(f"there is no window of {length} elements of {dtype}")
    step = math.tau / max(length if periodic else length - 1, 1)
    values = shape(ops.arange(length, dtype=float64) * step) if length != 1 else ops.ones(1)
    window: Tensor = ops.empty(length, dtype=dtype, **options)
    window.data.copy_(values)
    return window


def hamming_window(
    window_length: int,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    **options: Any,
) -> Tensor:
    """A raised cosine that stops short of 0. A `periodic` window leaves its last point out."""
    return _window(lambda phase: alpha - beta * phase.cos(), window_length, periodic, options)


def hann_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """A raised cosine from 0 to 1 and back."""
    return hamming_window(window_length, periodic, 0.5, 0.5, **options)


def blackman_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """A sum of two cosines, which leaks less than `hann_window`."""
    return _window(
        lambda t: 0.42 - t.cos() / 2 + 0.08 * (2 * t).cos(), window_length, periodic, options
    )


def bartlett_window(window_length: int, periodic: bool = True, **options: Any) -> Tensor:
    """A triangle."""
    return _window(lambda t: 1 - (t / math.pi - 1).abs(), window_length, periodic, options)
