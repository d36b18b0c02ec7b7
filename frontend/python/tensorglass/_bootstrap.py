"""Hands the extension the classes and constants that are defined in Python."""

import importlib
import os
from collections.abc import Sequence
from typing import Any

from tensorglass import _C, _constants, _numpy, _registered, _types, return_types
from tensorglass._tensor import Tensor
from tensorglass.autograd import graph
from tensorglass.storage import UntypedStorage


def _by_number(kind: type[_types.Constant]) -> Sequence[object]:
    known = {c._number: c for c in vars(_constants).values() if isinstance(c, kind)}
    return tuple(known.get(number) for number in range(max(known) + 1))


def _more_of_the_extension(name: str) -> Any:
    """PyTorch's `torch._C` has these too. Here they are Python, and load when one is wanted."""
    if not name.startswith("__"):
        home = importlib.import_module("tensorglass._internals")
        if name in home.__all__:
            return getattr(home, name)
    raise AttributeError(f"TensorGlass lacks torch._C.{name}")


vars(_C)["__getattr__"] = _more_of_the_extension
_registered.load_python_dispatch = lambda: importlib.import_module(
    "tensorglass.utils._python_dispatch"
)
_registered.distributed = lambda part="": importlib.import_module(f"tensorglass.distributed{part}")
_C._set_package(
    {
        "tensor": Tensor,
        "size": _types.Size,
        "device": _types.device,
        "storage": UntypedStorage,
        "cpu": _types.CPU,
        "dtypes": _by_number(_types.dtype),
        "layouts": _by_number(_types.layout),
        "memory_formats": _by_number(_types.memory_format),
        "named_tuple": return_types._named_tuple,
        "node_class": graph._node_class,
        "from_array": _numpy.read_array,
    }
)

# The CUDA backend is loaded at its first use. Tests name a build of it that needs no GPU.
_CUDA_LIBRARY = os.path.join(os.path.dirname(_C.__file__), "lib", "libtensorglass_cuda.so")
if _named := os.environ.get("TENSORGLASS_CUDA_LIBRARY"):
    _C._name_cuda_library(_named)
elif os.path.exists(_CUDA_LIBRARY):
    _C._name_cuda_library(_CUDA_LIBRARY)
