"""A level of forward mode, among the other transforms."""

import contextlib
from collections.abc import Iterator
from typing import Any

from tensorglass import _C, _levels
from tensorglass._tensor import Tensor
from tensorglass.autograd import forward_ad
from tensorglass.autograd._recording import recording


@contextlib.contextmanager
def differentiating_forward() -> Iterator[None]:
    """Each level's tangents hang on its own wrappers, so one dual level serves them all."""
    records = _C.is_grad_enabled()
    with contextlib.ExitStack() as stack:
        stack.enter_context(recording())
        _C._set_grad_enabled(records)
        stack.enter_context(_levels.level(_levels.JVP))
        stack.enter_context(forward_ad._set_fwd_grad_enabled(True))
        stack.enter_context(forward_ad._shared_level())
        yield


def dual(primal: Tensor, tangent: Tensor) -> Any:
    """A tensor of this level, from two of the level outside."""
    return forward_ad.make_dual(_C._wrap_at_level(primal), _C._wrap_at_level(tangent))


def tangent_of(output: Tensor, strict: bool = False) -> Any:
    """Its tangent at this level, which is zero if it depends on no input."""
    tangent = forward_ad.unpack_dual(_levels.lift(output)).tangent
    if tangent is None and strict:
        raise RuntimeError("jvp: an output depends on no input, which strict=True forbids")
    return _C._functions.zeros_like(output) if tangent is None else tangent
