"""`torch.nn.functional`: the layers and losses of neural networks, as functions with no state.

A function that PyTorch binds straight from C++ is the operator itself here too. The others check
and arrange their arguments, and then call one.
"""

# ruff: noqa: F403
from types import FunctionType as _FunctionType
from typing import Any as _Any

from tensorglass import _missing
from tensorglass.nn.functional._activations import *
from tensorglass.nn.functional._dropout import *
from tensorglass.nn.functional._interpolation import *
from tensorglass.nn.functional._layers import *
from tensorglass.nn.functional._losses import *
from tensorglass.nn.functional._margin_losses import *
from tensorglass.nn.functional._normalization import *
from tensorglass.nn.functional._pooling import *
from tensorglass.nn.functional._sampling import *

# A pickled model may hold one of these, such as its activation, and must name it as PyTorch does.
for _function in list(globals().values()):
    if isinstance(_function, _FunctionType):
        _function.__module__ = __name__


def __getattr__(name: str) -> _Any:
    return _missing.submodule_or_error(__name__, name)
