"""Turns functions into their derivatives. Arguments and results may be nested containers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.autograd._linear_map import LinearMap, recording, tracked
from tensorglass.utils._pytree import tree_flatten, tree_leaves, tree_map_only, tree_unflatten

_Function = Callable[..., Any]
_Places = int | tuple[int, ...]


def _reaches_outside(tensors: Iterable[Any], own: Sequence[Tensor]) -> bool:
    """Whether any history leads to a leaf that needs a gradient and is not one of `own`."""
    known = {id(leaf) for leaf in own}
    wanted = [t for t in tensors if isinstance(t, Tensor) and t.requires_grad]
    if any(t.is_leaf and id(t) not in known for t in wanted):
        return True
    seen = {t.grad_fn for t in wanted if t.grad_fn is not None}
    waiting = list(seen)
    while waiting:
        node = waiting.pop()
        if node._leaf is not None and id(node._leaf) not in known:
            return True
        for following, _ in node.next_functions:
            if following is not None and following not in seen:
                seen.add(following)
                waiting.append(following)
    return False


def _tensors_in(tree: Any, what: str) -> Any:
    leaves, shape = tree_flatten(tree)
    for leaf in leaves:
        if not isinstance(leaf, Tensor):
            raise RuntimeError(f"{what} should hold only tensors, not a {type(leaf).__name__}")
    return leaves, shape


class _Call:
    """One recorded call of a function.

    What it gives out has a history only if something outside can use one: an enclosing derivative,
    or a parameter that the function reads.
    """

    def __init__(self, func: _Function, primal: Any, has_aux: bool) -> None:
        leaves, self.in_shape = _tensors_in(primal, "an argument to differentiate by")
        keeps_history = _C.is_grad_enabled()
        with recording():
            inputs = [tracked(leaf, keeps_history) for leaf in leaves]
            result = func(tree_unflatten(inputs, self.in_shape))
        if has_aux and not (isinstance(result, tuple) and len(result) == 2):
            raise RuntimeError("with has_aux, the function should return a pair")
        outputs, self.out_shape = _tensors_in(result[0] if has_aux else result, "the result")
        self.slope = LinearMap(outputs, inputs)
        self.records = _C.is_grad_enabled() and _reaches_outside(tree_leaves(result), inputs)
        result = result if self.records else tree_map_only(Tensor, _C._functions.detach, result)
        self.aux: list[Any]
        self.value, *self.aux = result if has_aux else (result,)

    def _vector(self, tree: Any, shape: Any, partners: Sequence[Tensor]) -> tuple[Any, bool]:
        leaves, given = _tensors_in(tree, "the vector")
        wanted = [list(partner.shape) for partner in partners]
        if given != shape or [list(leaf.shape) for leaf in leaves] != wanted:
            raise RuntimeError(f"the vector should be nested as its partner, with sizes {wanted}")
        return leaves, _C.is_grad_enabled() and (self.records or _reaches_outside(leaves, ()))

    def pull(self, weights: Any) -> Any:
        vector = self._vector(weights, self.out_shape, self.slope.outputs)
        return tree_unflatten(self.slope.pull(*vector), self.in_shape)

    def push(self, tangents: Any) -> Any:
        vector = self._vector(tangents, self.in_shape, self.slope.inputs)
        return tree_unflatten(self.slope.push(*vector), self.out_shape)


def _call_by(func: _Function, argnums: _Places, has_aux: bool, args: Any, kwargs: Any) -> _Call:
    places = argnums if isinstance(argnums, tuple) else (argnums,)
    if len({k % len(args) for k in places if -len(args) <= k < len(args)}) != len(places):
        raise RuntimeError(f"argnums {argnums} does not pick among {len(args)} arguments")

    def of_chosen(chosen: Any) -> Any:
        given = list(args)
        for k, value in zip(places, chosen if places is argnums else [chosen], strict=True):
            given[k] = value
        return func(*given, **kwargs)

    picked = tuple(args[k] for k in places)
    return _Call(of_chosen, picked if places is argnums else picked[0], has_aux)


def vjp(func: _Function, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """The result at `primals`, and a function that multiplies a vector by the Jacobian there."""
    call = _Call(lambda given: func(*given), primals, has_aux)
    return call.value, call.pull, *call.aux


def jvp(
    func: _Function, primals: Any, tangents: Any, *, strict: bool = False, has_aux: bool = False
) -> tuple[Any, ...]:
    """The result at `primals`, and the Jacobian there times `tangents`."""
    if not isinstance(primals, tuple):
        raise RuntimeError(f"jvp: primals should be a tuple, not a {type(primals).__name__}")
    call = _Call(lambda given: func(*given), primals, has_aux)
    if strict and not all(output.requires_grad for output in call.slope.outputs):
        raise RuntimeError("jvp: an output depends on no input, which strict=True forbids")
    return call.value, call.push(tangents), *call.aux


def grad_and_value(func: _Function, argnums: _Places = 0, has_aux: bool = False) -> _Function:
    """A function that gives the gradient of `func` by the arguments `argnums`, and its result."""

    def both(*args: Any, **kwargs: Any) -> Any:
        call = _call_by(func, argnums, has_aux, args, kwargs)
        if not isinstance(call.value, Tensor) or call.value.dim() != 0:
            raise RuntimeError("grad: the function should return a 0-dim tensor; see jacrev")
        return call.pull(call.value.new_ones(())), (
            call.value,
            *call.aux,
        ) if has_aux else call.value

    return both


def grad(func: _Function, argnums: _Places = 0, has_aux: bool = False) -> _Function:
    """A function that gives the gradient of `func` by the arguments `argnums`."""

    def gradient(*args: Any, **kwargs: Any) -> Any:
        found, result = grad_and_value(func, argnums, has_aux)(*args, **kwargs)
        return (found, result[1]) if has_aux else found

    return gradient


def jacrev(
    func: _Function, argnums: _Places = 0, *, has_aux: bool = False, chunk_size: int | None = None
) -> _Function:
    """A function that gives the Jacobian of `func` by the arguments `argnums`."""

    def jacobian(*args: Any, **kwargs: Any) -> Any:
        call = _call_by(func, argnums, has_aux, args, kwargs)
        rows = (tree_unflatten(row, call.in_shape) for row in call.slope.blocks(call.records))
        found = tree_unflatten(rows, call.out_shape)
        return (found, *call.aux) if has_aux else found

    return jacobian


def jacfwd(
    func: _Function, argnums: _Places = 0, has_aux: bool = False, *, randomness: str = "error"
) -> _Function:
    """The same as `jacrev`, since there is no forward mode."""
    return jacrev(func, argnums, has_aux=has_aux)


def hessian(func: _Function, argnums: _Places = 0) -> _Function:
    """A function that gives the second derivatives of `func`."""
    return jacrev(jacrev(func, argnums), argnums)
