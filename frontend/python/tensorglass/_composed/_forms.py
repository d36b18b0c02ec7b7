"""Gives a composed function the other forms that an operator has."""

from collections.abc import Callable
from typing import Any, TypeVar

from tensorglass import _C
from tensorglass._tensor import Tensor

_Function = TypeVar("_Function", bound=Callable[..., Any])
ops = _C._functions


def method(function: _Function) -> _Function:
    """Makes it a method of Tensor too."""
    setattr(Tensor, function.__name__, function)
    return function


def method_and_in_place(function: _Function) -> _Function:
    """Makes it a method, with a twin that writes the result into the tensor."""

    def in_place(self: Tensor, *args: Any, **kwargs: Any) -> Any:
        # Backward may need the old elements, which the write replaces.
        result = function(self.clone() if _C.is_grad_enabled() else self, *args, **kwargs)
        if result.shape != self.shape or not ops.can_cast(result.dtype, self.dtype):
            raise RuntimeError(
                f"{in_place.__name__}: a result of {result.dtype} with sizes {list(result.shape)} "
                f"does not fit a tensor of {self.dtype} with sizes {list(self.shape)}"
            )
        return self.copy_(result)

    in_place.__name__, in_place.__doc__ = f"{function.__name__}_", function.__doc__
    method(in_place)
    return method(function)
