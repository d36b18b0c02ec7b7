"""The layers, a family to a file, under the paths that PyTorch has."""

# ruff: noqa: F403
from typing import Any as _Any

from tensorglass import _missing
from tensorglass.nn.modules.container import *
from tensorglass.nn.modules.linear import *
from tensorglass.nn.modules.module import Module as Module

__all__ = [name for name in dir() if name[0].isupper()]


def __getattr__(name: str) -> _Any:
    return _missing.submodule_or_error(__name__, name)
