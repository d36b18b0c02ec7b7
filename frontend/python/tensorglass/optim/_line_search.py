"""Finds a step along a line that meets the strong Wolfe conditions.

The loss must fall by a fair part of what its slope promised, and the slope must have flattened.
The search strides outwards until it has passed such a step, and then narrows in on it.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from tensorglass._tensor import Tensor

_ENOUGH_DESCENT = 1e-4
_ENOUGH_FLATTENING = 0.9
_MARGIN = 0.1  # Trials this near to an end of the bracket hardly narrow it.


class Trial(NamedTuple):
    """What was found at `step` along the line."""

    step: float
    loss: float
    slope: float
    gradient: Tensor


def _cubic_minimum(a: Trial, b: Trial, low: float, high: float) -> float:
    """Where the cubic through both trials is least, kept within the bounds; else their middle."""
    try:
        width = b.step - a.step
        bend = a.slope + b.slope - 3 * (b.loss - a.loss) / width
        root = math.copysign(math.sqrt(bend * bend - a.slope * b.slope), width)
        best = b.step - width * (b.slope + root - bend) / (b.slope - a.slope + 2 * root)
    except (ValueError, ZeroDivisionError):
        best = math.nan
    return (low + high) / 2 if math.isnan(best) else min(max(best, low), high)


def strong_wolfe(
    attempt: Callable[[float], Trial], start: Trial, step: float, finest: float, retries: int
) -> Trial:
    """The best trial, from one at `step` and at most `retries` more, to a width of `finest`."""

    def is_too_high(trial: Trial) -> bool:
        return not trial.loss <= start.loss + _ENOUGH_DESCENT * trial.step * start.slope

    def is_flat(trial: Trial) -> bool:
        return abs(trial.slope) <= _ENOUGH_FLATTENING * -start.slope

    # Stride outwards.
    near, far, used = start, attempt(step), 0
    while used < retries and not (is_too_high(far) or (used > 1 and far.loss >= near.loss)):
        if is_flat(far):
            return far
        if far.slope >= 0:
            break
        least = far.step + (far.step - near.step) / 100
        near, far, used = far, attempt(_cubic_minimum(near, far, least, 10 * far.step)), used + 1
    if used >= retries:
        near = start

    # Narrow in. `best` has the lower loss, and a good step lies between it and `other`.
    best, other = (far, near) if far.loss < near.loss else (near, far)
    was_at_edge = False
    for _ in range(retries - used):
        low, high = sorted((best.step, other.step))
        if high - low < finest:
            break
        step, margin = _cubic_minimum(best, other, low, high), _MARGIN * (high - low)
        is_at_edge = not low + margin <= step <= high - margin
        if is_at_edge and (was_at_edge or step in (low, high)):
            step, is_at_edge = min(max(step, low + margin), high - margin), False
        was_at_edge = is_at_edge

        trial = attempt(step)
        if is_too_high(trial) or trial.loss >= best.loss:
            best, other = (trial, best) if trial.loss < best.loss else (best, trial)
        elif is_flat(trial):
            return trial
        else:
            best, other = trial, best if trial.slope * (other.step - best.step) >= 0 else other
    return best
