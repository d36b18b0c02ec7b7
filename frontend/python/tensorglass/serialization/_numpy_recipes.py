"""The recipes for NumPy's arrays, numbers and dtypes.

NumPy's own would take a dtype of Python objects, and so read a file's bytes as pointers. These take
numbers and strings only, and check the bytes against the shape before anything is allocated.
"""

import functools
import math
import operator
import re
from typing import Any


def _tuple(value: object) -> tuple[Any, ...]:
    if not isinstance(value, tuple) or len(value) > 64:
        raise TypeError("a part of a NumPy array should be a short tuple")
    return value


def _dtype(code: Any, align: object = False, copy: object = True) -> Any:
    import numpy as np

    if not isinstance(code, str) or not re.fullmatch(r"[biufcSU]\d{1,9}", code):
        shown = repr(code[:20]) if isinstance(code, str) else type(code).__name__
        raise TypeError(f"a NumPy dtype of {shown} is not allowed; only numbers and strings are")
    return np.dtype(code, False, True)


def _set_byte_order(dtype: Any, state: Any) -> None:
    if _tuple(state)[1] not in ("<", ">", "|", "=") or any(part is not None for part in state[2:5]):
        raise TypeError("a NumPy dtype has fields, or an unknown byte order")
    dtype.__setstate__(dtype.newbyteorder(state[1]).__reduce__()[2])


def _raw(content: Any) -> Any:
    # Python 2 kept the elements in a `str`, which `encoding="latin1"` reads without loss.
    return content.encode("latin1") if isinstance(content, str) else content


def _checked_shape(content: Any, dtype: Any, shape: Any) -> tuple[int, ...]:
    import numpy as np

    if not isinstance(dtype, np.dtype) or dtype.kind not in "biufcSU":
        raise TypeError("a NumPy array has no plain dtype")
    sizes = tuple(map(operator.index, _tuple(shape)))
    if not isinstance(content, (bytes, bytearray)):
        raise TypeError(f"the elements of a NumPy array are a {type(content).__name__}")
    if any(abs(size) >= 2**63 for size in sizes) or min(sizes, default=0) < 0:
        raise ValueError("a NumPy array has a size that is out of range")
    if math.prod(sizes) * dtype.itemsize != len(content) or (dtype.itemsize == 0 and sizes):
        raise ValueError(f"a NumPy array of {dtype} with shape {sizes} has {len(content)} bytes")
    return sizes


def _empty_array(cls: Any, shape: object, code: object) -> Any:
    import numpy as np

    if cls is not np.ndarray:
        raise TypeError("only plain NumPy arrays are allowed")
    return np.empty(0, np.int8)


def _fill_array(array: Any, state: Any) -> None:
    _, shape, dtype, is_fortran_order, content = _tuple(state)
    sizes = _checked_shape(content := _raw(content), dtype, shape)
    array.__setstate__((1, sizes, dtype, bool(is_fortran_order), bytes(content)))


def _from_buffer(content: Any, dtype: Any, shape: Any, order: Any, axes: Any = None) -> Any:
    import numpy as np

    array = np.empty(0, np.int8)
    _fill_array(array, (1, shape, dtype, order == "F", content))
    return array if axes is None else array.transpose(_tuple(axes))


def _scalar(dtype: Any, content: Any) -> Any:
    import numpy as np

    _checked_shape(content := _raw(content), dtype, ())
    return np.frombuffer(content, dtype)[0] if content else dtype.type()


@functools.cache
def _table() -> dict[str, tuple[Any, ...]]:
    import numpy as np

    table: dict[str, tuple[Any, ...]] = {
        "numpy.ndarray": (np.ndarray,),
        "numpy.dtype": (np.dtype, _dtype, _set_byte_order),
    }
    for module in ("numpy._core", "numpy.core"):
        table[f"{module}.multiarray._reconstruct"] = (_empty_array, _empty_array, _fill_array)
        table[f"{module}.multiarray.scalar"] = (_scalar, _scalar)
        table[f"{module}.numeric._frombuffer"] = (_from_buffer, _from_buffer)
    return table


def find(name: str) -> tuple[Any, ...] | None:
    """The fields of the Recipe for `name`, if it is allowed."""
    return _table().get(name)
