"""How a draw of a beta distribution moves with its parameters, by continued fractions."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import tensorglass as torch
from tensorglass import Tensor

_SETTLED = 1e-15
_TINY = 1e-300
_MOST_TERMS = 100_000  # The terms needed grow as the root of the parameters.


def _fraction(first: Tensor, terms: Iterator[tuple[Any, Any]]) -> Any:
    """`first + a1 / (b1 + a2 / (b2 + ...))` for the pairs (a, b), by Lentz's method."""
    value, upper, lower = first, first, torch.zeros_like(first)
    is_open = torch.ones_like(first, dtype=torch.bool)
    for a, b in itertools.islice(terms, _MOST_TERMS):
        upper, lower = b + a / upper + _TINY, 1 / (b + a * lower + _TINY)
        factor = (upper * lower).where(is_open, 1)
        value, is_open = value * factor, (factor - 1).abs() > _SETTLED
        if not is_open.any():
            return value
    raise RuntimeError("an incomplete beta function did not converge: a parameter is huge")


def _slope(function: Callable[[Tensor], Tensor], at: Tensor) -> Any:
    step = 1e-5 * at.minimum(at.sqrt())
    return (function(at + step) - function(at - step)) / (2 * step)


def _beta_tail(a: Tensor, b: Tensor, x: Tensor) -> Tensor:
    """The share below `x`, over `x * (1 - x)` times the density."""

    def numerator(n: int) -> Tensor:
        m = n // 2
        return x * (-(a + m) * (a + b + m) if n % 2 else m * (b - m)) / ((a + n - 1) * (a + n))

    return 1 / (a * _fraction(torch.ones_like(x), ((numerator(n), 1) for n in itertools.count(1))))


def beta_quantile_slope(a: Tensor, b: Tensor, x: Tensor) -> Any:
    """How fast the draw `x` of a beta distribution moves with `a`, if it keeps its quantile."""
    is_lower = x * (a + b + 2) < a + 1

    def tail(a: Tensor) -> Tensor:
        return _beta_tail(a.where(is_lower, b), b.where(is_lower, a), x.where(is_lower, 1 - x))

    change = _slope(tail, a) + tail(a) * (x.log() - a.digamma() + (a + b).digamma())
    return x * (1 - x) * (-change).where(is_lower, change)
