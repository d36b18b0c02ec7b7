"""The incomplete gamma and beta functions, by series and continued fractions in float64."""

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
    raise RuntimeError("an incomplete gamma or beta function did not converge: a parameter is huge")


def _gamma_tail(a: Tensor, x: Tensor, is_lower: Tensor) -> Any:
    """The share below `x` where `is_lower` and above it elsewhere, over `x` times the density."""
    # Each form converges quickly on its own side, and is given a harmless `x` on the other.
    low, high = x.where(is_lower, 0), x.where(~is_lower, 4 * a + 50)
    below = ((low * (n // 2 if n % 2 == 0 else -a - n // 2), a + n) for n in itertools.count(1))
    above = ((n * (a - n), high + 2 * n + 1 - a) for n in itertools.count(1))
    return 1 / _fraction(a, below).where(is_lower, _fraction(high + 1 - a, above))


def _gamma_front(a: Tensor, x: Tensor) -> Any:
    """The logarithm of `x` times the density."""
    return a * x.log() - x - a.lgamma()


def gamma_share(a: Tensor, x: Tensor, lower: bool) -> Any:
    """The share of a gamma distribution that lies below `x`, or else above."""
    a, x = torch.broadcast_tensors(a.double(), x.double())
    is_lower = x < a + 1
    tail = (_gamma_tail(a, x, is_lower) * _gamma_front(a, x).exp()).masked_fill(x == torch.inf, 0)
    tail = tail.masked_fill((a == 0) & (x > 0), 1).masked_fill((a == 0) & ~is_lower, 0)
    return tail.where(is_lower == lower, 1 - tail).masked_fill((a < 0) | (x < 0), torch.nan)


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
