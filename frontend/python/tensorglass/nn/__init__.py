"""`torch.nn`: the layers, losses and containers that models are built from."""

# ruff: noqa: F401, F403
from typing import Any as _Any

from tensorglass import _missing
from tensorglass.nn import functional, init, utils
from tensorglass.nn.modules import *
from tensorglass.nn.parallel import DataParallel as DataParallel
from tensorglass.nn.parameter import Buffer as Buffer
from tensorglass.nn.parameter import Parameter as Parameter
from tensorglass.nn.parameter import UninitializedBuffer as UninitializedBuffer
from tensorglass.nn.parameter import UninitializedParameter as UninitializedParameter


def __getattr__(name: str) -> _Any:
    return _missing.submodule_or_error(__name__, name)
