"""`torch.compiler`. Nothing is compiled, so its markers leave code as it is."""

from typing import Any

from tensorglass import _missing
from tensorglass._missing import compile

__all__ = ["compile", "disable", "is_compiling"]


def is_compiling() -> bool:
    """Whether the caller is being compiled, which it never is."""
    return False


def disable(fn: Any = None, recursive: bool = True, *, reason: str | None = None) -> Any:
    """A decorator that keeps a function from being compiled."""
    return disable if fn is None else fn


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
