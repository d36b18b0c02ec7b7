"""Tensors from Python's data and from NumPy's."""

import warnings
from typing import Any

from tensorglass import _C, _numpy, _types
from tensorglass._tensor import Tensor
from tensorglass._types import DeviceLike


def tensor(
    data: Any,
    *,
    dtype: _types.dtype | None = None,
    device: DeviceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A new tensor with a copy of `data`: a number, nested sequences, an array or a tensor."""
    result: Tensor
    device = _C._default_device() if device is None else device
    if isinstance(data, Tensor):
        warnings.warn("to copy a tensor, detach().clone() says more than tensor()", stacklevel=2)
        result = data.detach().to(dtype=dtype, copy=True)
    elif _numpy.is_array(data):
        result = _numpy.share_array(data).to(dtype=dtype, copy=True)
    else:
        result = _C._tensor_from_data(data, dtype)
    if device is not None or pin_memory:
        result = result.to(device=device, pin_memory=pin_memory)
    return result.requires_grad_() if requires_grad else result


def as_tensor(
    data: Any, dtype: _types.dtype | None = None, device: DeviceLike | None = None
) -> Tensor:
    """Like `tensor`, but it shares the memory of an array or a tensor if nothing must change."""
    device = _C._default_device() if device is None else device
    if _numpy.is_array(data):
        data = from_numpy(data)
    if isinstance(data, Tensor):
        return data.to(dtype=dtype, device=device)
    return tensor(data, dtype=dtype, device=device)


def asarray(
    obj: Any,
    *,
    dtype: _types.dtype | None = None,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    requires_grad: bool | None = None,
) -> Tensor:
    """Like `as_tensor`, and `copy` can demand a copy or forbid one."""
    device = _C._default_device() if device is None else device
    shared = from_numpy(obj) if _numpy.is_array(obj) else obj if isinstance(obj, Tensor) else None
    if shared is None:
        result = tensor(obj, dtype=dtype, device=device)
    else:
        result = shared.to(dtype=dtype, device=device, copy=bool(copy))
    if copy is False and result is not shared:
        raise ValueError("asarray: copy=False, but these elements cannot be shared as they are")
    if requires_grad is None or requires_grad == result.requires_grad:
        return result
    return result.requires_grad_() if requires_grad else result.detach()


def from_numpy(ndarray: Any) -> Tensor:
    """A tensor that shares the memory of an array, and keeps it alive."""
    if not _numpy.is_array(ndarray):
        raise TypeError(f"from_numpy: expected a NumPy array, not {type(ndarray).__name__}")
    if ndarray.flags.writeable:
        return _numpy.share_array(ndarray)
    # A tensor cannot be read-only, and a write to such memory could crash the process.
    _numpy.share_array(ndarray)
    warnings.warn("the array is read-only, so the tensor has a copy of it", stacklevel=2)
    return tensor(ndarray)


def frombuffer(
    buffer: Any,
    *,
    dtype: _types.dtype,
    count: int = -1,
    offset: int = 0,
    requires_grad: bool = False,
) -> Tensor:
    """A vector over the memory of a buffer, from the byte `offset`. By default it takes the rest.

    A buffer that is read-only, or whose elements would not be aligned, is copied.
    """
    import ctypes

    whole = memoryview(buffer).cast("B")
    size = len(whole) - offset if count < 0 else count * dtype.itemsize
    if offset < 0 or not 0 < size <= len(whole) - offset or size % dtype.itemsize != 0:
        raise ValueError(
            f"frombuffer: {len(whole)} bytes do not hold "
            f"{'a whole number of' if count < 0 else count} {dtype} from the offset {offset}"
        )
    part = whole[offset : offset + size]
    if part.readonly or ctypes.addressof(ctypes.c_char.from_buffer(part)) % dtype.itemsize != 0:
        warnings.warn(
            "the buffer is read-only or unaligned, so the tensor has a copy", stacklevel=2
        )
        part = memoryview(bytearray(part))
    first = ctypes.c_char.from_buffer(part)  # While this lives, the buffer cannot be resized.
    result = _C._from_address(ctypes.addressof(first), [size // dtype.itemsize], [1], dtype, first)
    return result.requires_grad_(requires_grad)
