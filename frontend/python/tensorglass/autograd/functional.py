"""Jacobians and Hessians of functions, and their products with vectors.

`inputs`, `v` and the function's result are each a tensor or a tuple of them, and what comes back is
nested likewise. With `create_graph` it can be differentiated again. With `strict`, an output that
does not depend on an input is an error, and not zeros. `vectorize` and the strategies choose among
ways to the same numbers in PyTorch; here a Jacobian always takes one backward pass for each row.
"""

from collections.abc import Callable
from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.autograd._linear_map import LinearMap, Tensors, recording, tracked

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
    value, slope = _first(func, inputs, create_graph, strict)
    return _like(value, (_like(inputs, row) for row in slope.blocks(create_graph)))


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
    _, bend = _second(func, inputs, create_graph, strict)
    return _like(inputs, (_like(inputs, row) for row in bend.blocks(create_graph)))
