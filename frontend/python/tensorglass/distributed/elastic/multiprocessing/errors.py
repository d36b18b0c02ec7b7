"""How `torchrun` says that a rank failed."""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


class ChildFailedError(Exception):
    """The message names the rank that failed first, and holds its traceback."""


def record(fn: _Function) -> _Function:
    """Returns `fn`. The launcher has every rank's traceback without it."""
    return fn
