"""Jacobians and Hessians of functions, and their products with vectors.

`inputs`, `v` and the function's result are each a tensor or a tuple of them, and what comes back is
nested likewise. With `create_graph` it can be differentiated again. With `strict`, an output that
does not depend on an input is an error, and not zeros. A Jacobian takes a backward pass for each
row, or with `vectorize` one pass under vmap. The strategy "forward-mode" finds its columns instead.
"""

from collections.abc import Callable
from typing import Any

from tensorglass import _levels
from tensorglass._tensor import Tensor
from tensorglass._vmap import vmap
from tensorglass.autograd._forward_level import differentiating_forward, dual, tangent_of
from tensorglass.autograd._linear_map import (
    LinearMap,
    Tensors,
    blocks_by_column,
    tracked,
    unit_vectors,
)
from tensorglass.autograd._recording import recording

__all__ = ["hessian", "hvp", "jacobian", "jvp", "vhp", "vjp"]

_Function = Callable[..., Any]


def _tensors(value: Any, what: str) -> Tensors:
    items = value if isinstance(value, tuple) else (value,)
    for item in items:
        if not isinstance(item, Tensor):
            raise TypeError(
                f"{what} should be a tensor or a tuple of them, not a {type(item).__name__}"
            )
    return items


def _like(pattern: Any, items: Any) -> Any:
    return tuple(items) if isinstance(pattern, tuple) else next(iter(items))


def _vector(v: Any, partners: Tensors) -> Tensors:
    if v is None and len(partners) == 1 and partners[0].numel() == 1:
        return (partners[0].new_ones(partners[0].shape),)
    given, wanted = () if v is None else _tensors(v, "v"), [list(t.shape) for t in partners]
    if [list(t.shape) for t in given] != wanted:
        raise RuntimeError(
            f"v should have the sizes {wanted}, not {[list(t.shape) for t in given]}"
        )
    return given


def _first(func: _Function, inputs: Any, create_graph: bool, strict: bool) -> tuple[Any, LinearMap]:
    """The function's result, and its derivative."""
    with recording():
        arguments = [tracked(x, create_graph) for x in _tensors(inputs, "inputs")]
        result = func(*arguments)
        outputs = _tensors(result, "the function's result")
        value = result if create_graph else _like(result, (output.detach() for output in outputs))
        return value, LinearMap(outputs, arguments, strict)


def _second(
    func: _Function, inputs: Any, create_graph: bool, strict: bool
) -> tuple[Any, LinearMap]:
    """The function's one number, and the derivative of its gradient."""
    with recording():
        value, first = _first(func, inputs, create_graph, strict)
        if isinstance(value, tuple) or value.numel() != 1:
            raise RuntimeError(
                "only a function that returns one tensor of one element has a Hessian"
            )
        return value, LinearMap(
            first.pull(_vector(None, first.outputs), True), first.inputs, strict
        )


def _check_strategy(strategy: str, strict: bool, vectorize: bool) -> None:
    if strategy not in ("reverse-mode", "forward-mode"):
        raise ValueError(f"the strategy is 'reverse-mode' or 'forward-mode', not {strategy!r}")
    if strict and vectorize:
        raise RuntimeError("ask for strict or for vectorize, not both")
    if strategy == "forward-mode" and not vectorize:
        raise NotImplementedError("the strategy 'forward-mode' needs vectorize=True")


def _by_columns(func: _Function, inputs: Any, create_graph: bool) -> Any:
    """The Jacobian by forward mode."""
    with recording():
        primals = [x if create_graph else x.detach() for x in _tensors(inputs, "inputs")]
        results = []

        def push(*tangents: Tensor) -> Tensors:
            with differentiating_forward():
                results.append(func(*map(dual, primals, tangents)))
                outputs = _tensors(results[0], "the function's result")
                return tuple(_levels.unwrap(tangent_of(output)) for output in outputs)

        columns = vmap(push)(*unit_vectors(primals))
        rows = blocks_by_column(columns if create_graph else [c.detach() for c in columns], primals)
    return _like(results[0], (_like(inputs, row) for row in rows))


def vjp(
    func: _Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """The function's result, and `v` times its Jacobian."""
    value, slope = _first(func, inputs, create_graph, strict)
    return value, _like(inputs, slope.pull(_vector(v, slope.outputs), create_graph))


def jvp(
    func: _Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """The function's result, and its Jacobian times `v`."""
    value, slope = _first(func, inputs, create_graph, strict)
    return value, _like(value, slope.push(_vector(v, slope.inputs), create_graph))


def vhp(
    func: _Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """The function's result, and `v` times its Hessian."""
    value, bend = _second(func, inputs, create_graph, strict)
    return value, _like(inputs, bend.pull(_vector(v, bend.inputs), create_graph))


def hvp(
    func: _Function, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False
) -> tuple[Any, Any]:
    """The function's result, and its Hessian times `v`. If that is symmetric, `vhp` is quicker."""
    value, bend = _second(func, inputs, create_graph, strict)
    return value, _like(inputs, bend.push(_vector(v, bend.inputs), create_graph))


def jacobian(
    func: _Function,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: str = "reverse-mode",
) -> Any:
    """The derivative of each element of the result by each element of the inputs."""
    _check_strategy(strategy, strict, vectorize)
    if strategy == "forward-mode":
        return _by_columns(func, inputs, create_graph)
    value, slope = _first(func, inputs, create_graph, strict)
    return _like(value, (_like(inputs, row) for row in slope.blocks(create_graph, vectorize)))


def hessian(
    func: _Function,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: str = "reverse-mode",
) -> Any:
    """The second derivatives of a function that returns one number."""
    _check_strategy(outer_jacobian_strategy, strict, vectorize)
    if outer_jacobian_strategy == "forward-mode":

        def gradient(*given: Tensor) -> Any:
            leaves = tuple(x.requires_grad_() for x in given)  # A detach would lose the tangents.
            return _like(inputs, _second(func, leaves, True, strict)[1].outputs)

        return _by_columns(gradient, inputs, create_graph)
    _, bend = _second(func, inputs, create_graph, strict)
    return _like(inputs, (_like(inputs, row) for row in bend.blocks(create_graph, vectorize)))
