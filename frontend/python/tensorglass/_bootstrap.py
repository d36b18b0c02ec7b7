"""Hands the extension the classes and constants that are defined in Python."""

from collections.abc import Sequence

from tensorglass import _C, _constants, _numpy, _types, return_types
from tensorglass._tensor import Tensor
from tensorglass.autograd import graph
from tensorglass.storage import UntypedStorage


def _by_number(kind: type[_types.Constant]) -> Sequence[object]:
    known = {c._number: c for c in vars(_constants).values() if isinstance(c, kind)}
    return tuple(known.get(number) for number in range(max(known) + 1))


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
