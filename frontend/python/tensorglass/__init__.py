"""TensorGlass: PyTorch's tensor core, written afresh. This package mirrors `torch`.

`python -m tensorglass script.py` runs a script that imports `torch` on it, unchanged.
"""

# ruff: noqa: F401, F403
# The order matters: later names override the generated ones, and many hide Python's builtins.
# isort: skip_file
import sys as _sys
from math import e, inf, nan, pi
from typing import Any as _Any

from tensorglass import _C, _bootstrap, _missing
from tensorglass._operators import *
from tensorglass._C import (
    Generator,
    OutOfMemoryError,
    get_default_dtype,
    get_num_threads,
    is_grad_enabled,
    is_inference_mode_enabled,
    set_default_dtype,
    set_num_threads,
)
from tensorglass._C import _make_dual as _make_dual, _unpack_dual as _unpack_dual
from tensorglass._constants import *
from tensorglass._types import Size, device, dtype, layout, memory_format, qscheme
from tensorglass._limits import finfo, iinfo
from tensorglass._tensor import Tensor
from tensorglass._creation import as_tensor, asarray, from_file, from_numpy, frombuffer, tensor
from tensorglass.sparse._coo import sparse_coo_tensor
from tensorglass._legacy import *
from tensorglass._queries import *
from tensorglass._assertions import *
from tensorglass._default_device import *
from tensorglass._precision import *
from tensorglass._streams import Event, Stream
from tensorglass._switches import *
from tensorglass.storage import _STORAGE_CLASSES, TypedStorage, UntypedStorage
from tensorglass.random import (
    default_generator,
    get_rng_state,
    initial_seed,
    manual_seed,
    seed,
    set_rng_state,
)
from tensorglass.autograd import enable_grad, inference_mode, no_grad, set_grad_enabled
from tensorglass.autograd.anomaly_mode import is_anomaly_check_nan_enabled, is_anomaly_enabled
from tensorglass.amp import GradScaler, autocast
from tensorglass.amp._switches import *
from tensorglass.utils.backend_registration import _register_device_module
from tensorglass.utils.dlpack import from_dlpack, to_dlpack
from tensorglass._ops import Tag, ops
from tensorglass.torch_version import __version__
from tensorglass.serialization import load, save
from tensorglass._answers import load_trace
from tensorglass._explain import explain, graph
from tensorglass._tracing import Trace, end_step, label, note, region, trace
from tensorglass.functional import *
from tensorglass._lowrank import *

newaxis = None
globals().update({_class.__name__: _class for _class in _STORAGE_CLASSES.values()})


def __getattr__(name: str) -> _Any:
    if name == "torch":  # PyTorch's own package imports itself, and annotations rely on that.
        return _sys.modules[__name__]
    if name == "compile":
        return __getattr__("compiler").compile
    if name == "vmap":
        return __getattr__("func").vmap
    if name in ("SymBool", "SymFloat", "SymInt"):
        from tensorglass._symbolic import numbers

        return globals().setdefault(name, getattr(numbers, name))
    return _missing.submodule_or_error(__name__, name)
