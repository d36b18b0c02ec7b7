"""Turns functions into their derivatives. Arguments and results may be nested containers.

Each call runs the function at a new level, on wrappers that ordinary autograd then works on.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tensorglass import _C, _levels
from tensorglass._tensor import Tensor
from tensorglass._vmap import vmap
from tensorglass.autograd._forward_level import differentiating_forward, dual, tangent_of
from tensorglass.autograd._linear_map import (
    blocks_by_column,
    blocks_by_row,
    unit_vectors,
)
from tensorglass.autograd._recording import recording
from tensorglass.utils._pytree import TreeSpec, tree_flatten, tree_map, tree_unflatten

_Function = Callable[..., Any]
_Places = int | tuple[int, ...]


def _tensors_in(tree: Any, what: str) -> tuple[list[Any], TreeSpec]:
    leaves, shape = tree_flatten(tree)
    for leaf in leaves:
        if not isinstance(leaf, Tensor):
            raise RuntimeError(f"{what} should hold only tensors, not a {type(leaf).__name__}")
    return leaves, shape


def _vector(tree: Any, shape: TreeSpec, partners: Sequence[Tensor]) -> list[Any]:
    leaves, given = _tensors_in(tree, "the vector")
    wanted = [list(partner.shape) for partner in partners]
    if given != shape or [list(leaf.shape) for leaf in leaves] != wanted:
        raise RuntimeError(f"the vector should be nested as its partner, with sizes {wanted}")
    return leaves


def _split(result: Any, has_aux: bool) -> tuple[list[Any], TreeSpec, list[Any]]:
    """The outputs as tensors of this level, their nesting, and any unwrapped auxiliary result."""
    if has_aux and not (isinstance(result, tuple) and len(result) == 2):
        raise RuntimeError("with has_aux, the function should return a pair")
    outputs, shape = _tensors_in(result[0] if has_aux else result, "the result")
    aux = [tree_map(_levels.unwrap, result[1])] if has_aux else []
    return list(map(_levels.lift, outputs)), shape, aux


class _Recorded:
    """One call of a function, with a graph that belongs to its level alone."""

    def __init__(self, func: _Function, primal: Any, has_aux: bool) -> None:
        self.primals, self.in_shape = _tensors_in(primal, "an argument to differentiate by")
        outside = _C.is_grad_enabled()
        with recording():
            _C._set_grad_enabled(outside)  # The level notes whether those outside it record.
            with _levels.level(_levels.GRAD):
                _C._set_grad_enabled(True)
                self.inputs = [_C._wrap_at_level(x).requires_grad_() for x in self.primals]
                result = func(tree_unflatten(self.inputs, self.in_shape))
                self.outputs, self.out_shape, self.aux = _split(result, has_aux)
                self.values = list(map(_levels.unwrap, self.outputs))
        self.value = tree_unflatten(self.values, self.out_shape)

    def pull(
        self, weights: Sequence[Any], keeps_graph: bool, create_graph: bool | None = None
    ) -> list[Any]:
        """A backward pass. The level has ended, so only those outside it see the calls."""
        records = _C.is_grad_enabled() if create_graph is None else create_graph
        pairs = [
            (y, w)
            for y, w in zip(self.outputs, weights, strict=True)
            if y.requires_grad and w is not None
        ]
        found: Sequence[Any] = [None] * len(self.inputs)
        if pairs:
            outputs, weights = zip(*pairs, strict=True)
            with recording():
                found = _C._grad(outputs, tuple(self.inputs), weights, keeps_graph, records, True)
        both = zip(self.primals, found, strict=True)
        return [
            _C._functions.zeros_like(x) if g is None else _C._unwrap_if_dead(g) for x, g in both
        ]


def _of_chosen(func: _Function, argnums: _Places, args: Any, kwargs: Any) -> tuple[_Function, Any]:
    """`func` as a function of the arguments `argnums` alone, and those arguments."""
    places = argnums if isinstance(argnums, tuple) else (argnums,)
    if not places or len({k % len(args) for k in places if -len(args) <= k < len(args)}) != len(
        places
    ):
        raise RuntimeError(f"argnums {argnums} does not pick among {len(args)} arguments")
    others = [None if k in places or k - len(args) in places else x for k, x in enumerate(args)]

    def of_chosen(chosen: Any) -> Any:
        # The other arguments join the level too, so that the function may write to them.
        given, named = tree_map(_levels.wrap, (others, kwargs))
        for k, value in zip(places, chosen if places is argnums else [chosen], strict=True):
            given[k] = value
        return func(*given, **named)

    picked = tuple(args[k] for k in places)
    return of_chosen, picked if places is argnums else picked[0]


def _check_real(name: str, tensors: Sequence[Tensor]) -> None:
    if any(tensor.is_complex() for tensor in tensors):
        raise RuntimeError(f"{name}: the inputs and outputs must be real; see view_as_real")


def vjp(func: _Function, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """The result at `primals`, and a function that multiplies a vector by the Jacobian there."""
    call = _Recorded(lambda given: func(*given), primals, has_aux)

    def pull(cotangents: Any, retain_graph: bool = True, create_graph: bool | None = None) -> Any:
        weights = _vector(cotangents, call.out_shape, call.values)
        return tree_unflatten(call.pull(weights, retain_graph, create_graph), call.in_shape)

    return call.value, pull, *call.aux


def grad_and_value(func: _Function, argnums: _Places = 0, has_aux: bool = False) -> _Function:
    """A function that gives the gradient of `func` by the arguments `argnums`, and its result."""

    @functools.wraps(func, updated=())
    def both(*args: Any, **kwargs: Any) -> Any:
        call = _Recorded(*_of_chosen(func, argnums, args, kwargs), has_aux)
        if not isinstance(call.value, Tensor) or call.value.dim() != 0:
            raise RuntimeError("grad: the function should return a 0-dim tensor; see jacrev")
        if call.value.is_complex():
            raise RuntimeError("grad: the function should return a real number; see vjp")
        found = call.pull([_C._functions.ones_like(call.value)], keeps_graph=False)
        return tree_unflatten(found, call.in_shape), (
            call.value,
            *call.aux,
        ) if has_aux else call.value

    return both


def grad(func: _Function, argnums: _Places = 0, has_aux: bool = False) -> _Function:
    """A function that gives the gradient of `func` by the arguments `argnums`."""
    both = grad_and_value(func, argnums, has_aux)

    @functools.wraps(func, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        found, result = both(*args, **kwargs)
        return (found, result[1]) if has_aux else found

    return gradient


def _push(
    func: _Function, primal: Any, tangent: Any, strict: bool, has_aux: bool
) -> tuple[Any, ...]:
    primals, in_shape = _tensors_in(primal, "an argument to differentiate by")
    tangents = _vector(tangent, in_shape, primals)
    with differentiating_forward():
        result = func(tree_unflatten(map(dual, primals, tangents), in_shape))
        outputs, shape, aux = _split(result, has_aux)
        slopes = [tangent_of(output, strict) for output in outputs]
        return *(tree_unflatten(map(_levels.unwrap, x), shape) for x in (outputs, slopes)), *aux


def jvp(
    func: _Function, primals: Any, tangents: Any, *, strict: bool = False, has_aux: bool = False
) -> tuple[Any, ...]:
    """The result at `primals`, and the Jacobian there times `tangents`, by forward mode."""
    if not isinstance(primals, tuple):
        raise RuntimeError(f"jvp: primals should be a tuple, not a {type(primals).__name__}")
    return _push(lambda given: func(*given), primals, tangents, strict, has_aux)


def jacrev(
    func: _Function, argnums: _Places = 0, *, has_aux: bool = False, chunk_size: int | None = None
) -> _Function:
    """A function that gives the Jacobian of `func` by the arguments `argnums`.

    It is a backward pass under vmap, over all the rows or `chunk_size` of them at a time.
    """
    if chunk_size is not None and chunk_size <= 0:
        raise ValueError(f"jacrev: chunk_size should be None or above 0, not {chunk_size}")

    @functools.wraps(func, updated=())
    def jacobian(*args: Any, **kwargs: Any) -> Any:
        call = _Recorded(*_of_chosen(func, argnums, args, kwargs), has_aux)
        _check_real("jacrev", call.primals + call.values)
        rows = blocks_by_row(lambda *w: call.pull(w, True), call.values, call.primals, chunk_size)
        found = tree_unflatten((tree_unflatten(row, call.in_shape) for row in rows), call.out_shape)
        return (found, *call.aux) if has_aux else found

    return jacobian


def jacfwd(
    func: _Function, argnums: _Places = 0, has_aux: bool = False, *, randomness: str = "error"
) -> _Function:
    """The same Jacobian as `jacrev` gives, by forward mode under vmap: a column for each input."""

    @functools.wraps(func, updated=())
    def jacobian(*args: Any, **kwargs: Any) -> Any:
        of_chosen, primal = _of_chosen(func, argnums, args, kwargs)
        primals, in_shape = _tensors_in(primal, "an argument to differentiate by")
        _check_real("jacfwd", primals)

        def push(*tangents: Tensor) -> Any:
            return _push(of_chosen, primal, tree_unflatten(tangents, in_shape), False, has_aux)[1:]

        slopes, *aux = vmap(push, randomness=randomness)(*unit_vectors(primals))
        columns, out_shape = tree_flatten(slopes)
        _check_real("jacfwd", columns)
        rows = (tree_unflatten(row, in_shape) for row in blocks_by_column(columns, primals))
        found = tree_unflatten(rows, out_shape)
        return (found, tree_map(lambda each: each[0], aux[0])) if has_aux else found

    return jacobian


def hessian(func: _Function, argnums: _Places = 0) -> _Function:
    """A function that gives the second derivatives of `func`: forward mode over reverse mode."""
    return jacfwd(jacrev(func, argnums), argnums)
