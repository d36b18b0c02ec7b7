"""The switches and probes that scripts aim at PyTorch's vendor libraries.

A probe for a library that this build lacks says so. The switches of precision are obeyed.
"""

import sys
import types
from typing import Any

from tensorglass import _missing, _precision


class _Switches(types.ModuleType):
    fp32_precision = _precision.precision_property("all")


sys.modules[__name__].__class__ = _Switches


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
