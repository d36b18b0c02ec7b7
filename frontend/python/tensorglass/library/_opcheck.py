"""`opcheck`: tests an operator against what was registered for it."""

from collections.abc import Callable, Sequence
from typing import Any

from tensorglass._dispatch_keys import DispatchKey
from tensorglass._ops import OpOverload
from tensorglass._tensor import Tensor
from tensorglass.library._custom_op import _storages
from tensorglass.library._registering import overload_of
from tensorglass.utils._pytree import tree_leaves, tree_map_only


class OpCheckError(Exception):
    """An operator does not do what its registrations say."""


def _tensors(values: Any) -> list[Tensor]:
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


def _test_schema(op: OpOverload, args: Any, kwargs: Any) -> None:
    args, kwargs = tree_map_only(Tensor, lambda x: x.detach().clone(), (args, kwargs))
    values = op._schema.bind(args, kwargs)
    before = tree_map_only(Tensor, lambda x: x.clone(), values)
    result = op(*args, **kwargs)
    for argument, now, old in zip(op._schema.arguments, values, before, strict=True):
        pairs = zip(_tensors(now), _tensors(old), strict=True)
        if not argument.is_write and not all(((a == b) | (a != a)).all() for a, b in pairs):
            raise OpCheckError(f"it writes to {argument.name}, which its schema denies")
        if argument.alias_info is None and set(_storages(now)) & set(_storages(result)):
            raise OpCheckError(f"a result is an alias of {argument.name}, which its schema denies")


def _test_autograd_registration(op: OpOverload, args: Any, kwargs: Any) -> None:
    keys = [key for key in DispatchKey if "Autograd" in key.name and "Explicit" not in key.name]
    wants_gradient = any(x.requires_grad for x in _tensors((args, kwargs)))
    if wants_gradient and not any(map(op.has_kernel_for_dispatch_key, keys)):
        raise OpCheckError("an argument requires a gradient, and it has no autograd kernel")


def _layout(x: Tensor) -> tuple[Any, ...]:
    """The stride of a dimension that is never stepped along makes no difference."""
    if x.is_sparse or x.numel() == 0:
        return ()
    return tuple(step if size > 1 else None for size, step in zip(x.shape, x.stride(), strict=True))


def _test_faketensor(op: OpOverload, args: Any, kwargs: Any) -> None:
    def described(convert: Callable[[Tensor], Tensor]) -> list[Any]:
        given, named = tree_map_only(Tensor, convert, (args, kwargs))
        return [(tuple(x.shape), _layout(x), x.dtype) for x in _tensors(op(*given, **named))]

    real, fake = described(lambda x: x.detach().clone()), described(lambda x: x.detach().to("meta"))
    if real != fake:
        raise OpCheckError(f"it gives the sizes, strides and dtypes {real}, and its fake {fake}")


_TESTS = {
    test.__name__[1:]: test
    for test in (_test_schema, _test_autograd_registration, _test_faketensor)
}


def opcheck(
    op: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any] | None = None,
    *,
    test_utils: str | Sequence[str] = tuple(_TESTS),
    raise_exception: bool = True,
) -> dict[str, Any]:
    """Runs the tests on these arguments, and says "SUCCESS" for each that passes."""
    overload = overload_of(getattr(op, "default", op))
    outcomes: dict[str, Any] = {}
    for name in [test_utils] if isinstance(test_utils, str) else test_utils:
        if name not in _TESTS:
            raise ValueError(f"opcheck has no test {name!r}; there are {', '.join(_TESTS)}")
        try:
            _TESTS[name](overload, args, kwargs or {})
            outcomes[name] = "SUCCESS"
        except Exception as error:
            if raise_exception:
                raise OpCheckError(f"{overload} fails {name}: {error}") from error
            outcomes[name] = error
    return outcomes
