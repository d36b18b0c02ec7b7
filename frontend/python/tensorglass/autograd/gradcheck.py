"""Holds the gradients that autograd gives against finite differences."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.autograd import _gradient_contracts as contracts
from tensorglass.autograd import forward_ad

_functions = _C._functions


class GradcheckError(RuntimeError):
    """A gradient differs from its finite difference."""


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)


def _is_wanted(value: object) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _inexact_outputs(func: Callable[..., Any], inputs: Sequence[Any]) -> list[Tensor]:
    return [
        out
        for out in _as_tuple(func(*inputs))
        if isinstance(out, Tensor) and (out.is_floating_point() or out.is_complex())
    ]


def _as_reals(tensor: Tensor) -> Tensor:
    """A new vector on the CPU, in which a complex number counts as its two parts."""
    values = tensor.detach().resolve_conj()
    reals = _functions.view_as_real(values) if values.is_complex() else values
    vector: Tensor = reals.double().flatten().cpu().clone()
    return vector


def _directions(tensor: Tensor, seed: int | None) -> Iterator[Tensor]:
    """A step along each axis in which an element can move, or with a seed one random unit step."""
    if seed is not None:
        step = contracts.noise_like(tensor, _C.Generator().manual_seed(seed))
        yield step / step.norm()
        return
    for place, axis in itertools.product(
        range(tensor.numel()), (1, 1j) if tensor.is_complex() else (1,)
    ):
        step = tensor.new_zeros(tensor.shape)
        step.view(-1)[place] = axis
        yield step


def _along(slopes: Tensor, seed: int | None) -> Tensor:
    """The part of `slopes` along each of the directions for that seed."""
    reals = _as_reals(slopes)
    part: Tensor = (
        reals if seed is None else (reals @ _as_reals(next(_directions(slopes, seed))))[None]
    )
    return part


class _Jacobians:
    """The slopes of a function's outputs by one of its inputs, found in three ways.

    Each is a matrix with a row for each direction of the input and a column for each of an output.
    Those are all the axes, or with `fast` one random direction on each side.
    """

    def __init__(
        self, func: Callable[..., Any], inputs: tuple[Any, ...], source: Tensor, fast: bool
    ) -> None:
        self.func, self.inputs, self.source = func, inputs, source
        # The two sides take different directions, or a transposed Jacobian would pass.
        self.input_seed = 1 if fast else None
        self.output_seed = 2 if fast else None

    def outputs_at(self, value: Tensor) -> list[Tensor]:
        return _inexact_outputs(self.func, [value if x is self.source else x for x in self.inputs])

    def _by_rows(self, slopes: Callable[[Tensor], list[Tensor]]) -> list[Tensor]:
        rows = [
            [_along(each, self.output_seed) for each in slopes(step)]
            for step in _directions(self.source, self.input_seed)
        ]
        return [_functions.stack(each) for each in zip(*rows, strict=True)]

    def numerical(self, eps: float) -> list[Tensor]:
        """It moves `source` in place, since the function may hold that itself."""
        memory = self.source.data
        original = memory.clone()

        def slopes(step: Tensor) -> list[Tensor]:
            # Only the elements that move are written, in case others share their memory.
            moves, sides = step != 0, []
            try:
                for distance in (eps, -eps):
                    memory[moves] = (original + distance * step)[moves]
                    sides.append([out.detach().clone() for out in self.outputs_at(self.source)])
            finally:
                memory[moves] = original[moves]
            return [(above - below) / (2 * eps) for above, below in zip(*sides, strict=True)]

        return self._by_rows(slopes)

    def forward(self) -> list[Tensor]:
        def tangents(step: Tensor) -> list[Tensor]:
            with forward_ad.dual_level():
                outputs = self.outputs_at(forward_ad.make_dual(self.source.clone(), step))
                parts = [forward_ad.unpack_dual(output) for output in outputs]
            return [_functions.zeros_like(y) if t is None else t for y, t in parts]

        return self._by_rows(tangents)

    def backward(self, output: Tensor) -> Tensor:
        zeros, columns = _functions.zeros_like(self.source), []
        for weight in _directions(output, self.output_seed):
            gradient = None
            if output.requires_grad:
                (gradient,) = _C._grad([output], [self.source], [weight], True, False, True)
            columns.append(
                _along(zeros if gradient is None else gradient.to_dense(), self.input_seed)
            )
        matrix: Tensor = _functions.stack(columns, 1)
        return matrix


def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    check_batched_grad: bool = False,
    check_batched_forward_grad: bool = False,
    check_forward_ad: bool = False,
    check_backward_ad: bool = True,
    fast_mode: bool = False,
) -> bool:
    """Whether the gradient of `func` is right at each input that requires one. Use float64.

    With `check_forward_ad`, its tangents are held against the same finite differences. `fast_mode`
    compares one random projection of each Jacobian, in place of all its elements. Two backward
    passes must agree within `nondet_tol`. The other checks ask that backward takes an undefined
    gradient, that it keeps the input's dtype, and that either mode runs under vmap.
    """
    if not (check_forward_ad or check_backward_ad):
        raise ValueError("gradcheck: check_forward_ad and check_backward_ad are both off")
    if check_batched_grad and not check_backward_ad:
        raise ValueError("gradcheck: check_batched_grad needs check_backward_ad")
    if check_batched_forward_grad and not check_forward_ad:
        raise ValueError("gradcheck: check_batched_forward_grad needs check_forward_ad")
    arguments = _as_tuple(inputs)
    if not any(map(_is_wanted, arguments)):
        raise ValueError("gradcheck: no input requires a gradient")
    if any(_is_wanted(x) and x.is_sparse for x in arguments):
        raise NotImplementedError("gradcheck: sparse inputs are not supported; check their values")
    outputs = _inexact_outputs(func, arguments)
    any_recorded = any(output.requires_grad for output in outputs)
    checked = {
        j: y for j, y in enumerate(outputs) if y.numel() and (y.requires_grad or not any_recorded)
    }

    def faults(source: Tensor) -> Iterator[tuple[str, str | None]]:
        jacobians = _Jacobians(func, arguments, source, fast_mode)
        found = [
            (j, "Jacobian", jacobians.backward(y)) for j, y in checked.items() if check_backward_ad
        ]
        tangents = jacobians.forward() if check_forward_ad else []
        found += [(j, "forward-mode Jacobian", t) for j, t in enumerate(tangents) if j in checked]
        expected = jacobians.numerical(eps)
        for j, what, matrix in found:
            if not _functions.allclose(matrix, expected[j], rtol, atol):
                yield (
                    f"the {what} of output {j}",
                    f"is\n{matrix}\nbut finite differences give\n{expected[j]}",
                )
        for j, output in checked.items():
            if check_backward_ad and output.requires_grad:
                yield (
                    f"output {j}",
                    contracts.repeats(output, source, nondet_tol, check_grad_dtypes),
                )
                if check_undefined_grad:
                    yield f"output {j}", contracts.takes_no_gradient(output, source)
                if check_batched_grad:
                    yield f"output {j}", contracts.batches_backward(output, source)
        if check_batched_forward_grad:
            yield "the function", contracts.batches_forward(jacobians.outputs_at, source)

    for i, source in enumerate(arguments):
        for subject, fault in faults(source) if _is_wanted(source) and source.numel() else ():
            if fault is not None and raise_exception:
                raise GradcheckError(f"{subject} at input {i} {fault}")
            if fault is not None:
                return False
    return True


def gradgradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    grad_outputs: Tensor | Sequence[Tensor] | None = None,
    *,
    gen_non_contig_grad_outputs: bool = False,
    check_fwd_over_rev: bool = False,
    check_rev_over_rev: bool = True,
    **options: Any,
) -> bool:
    """`gradcheck` for the backward pass of `func`, and so for its second derivatives."""
    if not (check_fwd_over_rev or check_rev_over_rev):
        raise ValueError("gradgradcheck: check_fwd_over_rev and check_rev_over_rev are both off")
    arguments = _as_tuple(inputs)

    def recorded(values: Sequence[Any]) -> list[Tensor]:
        return [output for output in _inexact_outputs(func, values) if output.requires_grad]

    if grad_outputs is None:
        own = _C.Generator()
        weights = [contracts.noise_like(out, own) for out in recorded(arguments)]
        if gen_non_contig_grad_outputs:
            weights = [_functions.stack([each, each], -1)[..., 0] for each in weights]
        grad_outputs = [each.requires_grad_() for each in weights]

    def gradients(*values: Any) -> Any:
        primal, weights = values[: len(arguments)], values[len(arguments) :]
        return _C._grad(
            recorded(primal), list(filter(_is_wanted, primal)), weights, True, True, True
        )

    return gradcheck(
        gradients,
        arguments + _as_tuple(grad_outputs),
        check_forward_ad=check_fwd_over_rev,
        check_backward_ad=check_rev_over_rev,
        **options,
    )
