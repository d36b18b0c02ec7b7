"""What `gradcheck` asks of a derivative beside its values. Each check returns a fault, or None."""

from collections.abc import Callable, Sequence
from typing import Any

from tensorglass import _C, _levels, _vmap
from tensorglass._tensor import Tensor
from tensorglass.autograd._forward_level import differentiating_forward, dual, tangent_of
from tensorglass.autograd.function import Function

_functions = _C._functions


def noise_like(tensor: Tensor, generator: Any, *batch: int) -> Tensor:
    """Numbers from -1 to 1. With a generator of its own, a check leaves the caller's as it was."""
    values: Tensor = tensor.new_empty((*batch, *tensor.shape), device="cpu")
    moved: Tensor = values.uniform_(-1, 1, generator=generator).to(tensor.device)
    return moved


def _pull(output: Tensor, source: Tensor, weight: Tensor) -> Tensor | None:
    gradient: Tensor | None = _C._grad([output], [source], [weight], True, False, True)[0]
    return gradient


def repeats(output: Tensor, source: Tensor, tolerance: float, same_dtype: bool) -> str | None:
    """Two backward passes give the same, to within `tolerance`."""
    weight = noise_like(output, _C.Generator())
    first, second = _pull(output, source, weight), _pull(output, source, weight)
    if first is None or second is None:
        return None if first is second else "has a gradient in only one of two backward passes"
    if same_dtype and first.dtype != source.dtype:
        return f"has a gradient of {first.dtype}, for an input of {source.dtype}"
    if _functions.allclose(first.to_dense(), second.to_dense(), 0, tolerance, equal_nan=True):
        return None
    return (
        f"has gradients that differ between two backward passes by more than nondet_tol={tolerance}"
    )


class _Withhold(Function):
    """Passes a tensor on, and no gradient back."""

    @staticmethod
    def forward(ctx: Any, value: Tensor) -> Tensor:
        copy: Tensor = value.clone()
        return copy

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> None:
        return None


def takes_no_gradient(output: Tensor, source: Tensor) -> str | None:
    """An undefined gradient stands for zeros, and must lead to zeros or to None."""
    gradient = _pull(_Withhold.apply(output), source, output.new_zeros(output.shape))
    # Zero times an infinite slope is NaN, which is no sign of this fault.
    if gradient is None or not (gradient.to_dense().abs() > 0).any():
        return None
    return "has a gradient that is not zero when that of the output is undefined"


def _batches(function: Callable[[Tensor], list[Tensor]], like: Tensor, what: str) -> str | None:
    examples = noise_like(like, _C.Generator(), 2)
    one_by_one = [function(example) for example in examples]
    try:
        together = _vmap.vmap(function)(examples)
    except RuntimeError as error:
        return f"has {what} that cannot run under vmap: {error}"
    for batch, *singles in zip(together, *one_by_one, strict=True):
        if not _functions.allclose(batch, _functions.stack(singles), equal_nan=True):
            return f"has {what} that gives other values under vmap than in a loop"
    return None


def batches_backward(output: Tensor, source: Tensor) -> str | None:
    """vmap over the backward pass gives what a loop does."""

    def pull(weight: Tensor) -> list[Tensor]:
        gradient = _pull(output, source, weight)
        return [_functions.zeros_like(source) if gradient is None else gradient]

    return _batches(pull, output, "a backward pass")


def batches_forward(outputs_at: Callable[[Tensor], Sequence[Tensor]], source: Tensor) -> str | None:
    """vmap over the tangents gives what a loop does."""

    def push(direction: Tensor) -> list[Tensor]:
        with differentiating_forward():
            outputs = outputs_at(dual(source.detach(), direction))
            return [_levels.unwrap(tangent_of(output)) for output in outputs]

    return _batches(push, source, "a forward mode")
