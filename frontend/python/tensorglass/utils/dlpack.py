"""Shares memory with any library that speaks DLPack."""

from typing import Any

from tensorglass import _C, _types
from tensorglass._tensor import Tensor


def to_dlpack(tensor: Tensor) -> Any:
    """A capsule that one consumer can turn into an array over the tensor's memory."""
    return _C._to_dlpack(tensor, False)


def from_dlpack(
    ext_tensor: Any, *, device: _types.DeviceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A tensor over the memory of a capsule, or of an object that has `__dlpack__`."""
    capsule = ext_tensor
    if hasattr(ext_tensor, "__dlpack__"):
        try:
            capsule = ext_tensor.__dlpack__(max_version=(1, 0))
        except TypeError:
            capsule = ext_tensor.__dlpack__()  # It is older than the versioned protocol.
    return _C._from_dlpack(capsule).to(device=device, copy=bool(copy))
