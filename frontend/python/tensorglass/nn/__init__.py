"""`torch.nn`, as far as TensorGlass has it."""

from typing import Any

from tensorglass import _missing
from tensorglass.nn import functional

__all__ = ["functional"]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
