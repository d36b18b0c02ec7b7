"""The old spellings that tutorials still use, such as `FloatTensor([1, 2])`."""

from typing import Any

from tensorglass import _C, _constants, _types
from tensorglass._tensor import Tensor, construct

__all__ = [
    "BFloat16Tensor",
    "BoolTensor",
    "ByteTensor",
    "CharTensor",
    "DoubleTensor",
    "FloatTensor",
    "HalfTensor",
    "IntTensor",
    "LongTensor",
    "ShortTensor",
    "set_default_tensor_type",
]


class _TensorType(type):
    """A class that makes plain tensors of one dtype, and counts all of those as its instances."""

    dtype: _types.dtype

    def __call__(cls, *args: Any, device: _types.DeviceLike | None = None) -> Tensor:
        return construct(args, cls.dtype, device)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, Tensor) and value.dtype is cls.dtype and value.is_cpu


def set_default_tensor_type(t: Any) -> None:
    """The old way to set the default dtype: to that of a class such as `DoubleTensor`."""
    kind = globals().get(t.removeprefix("torch.")) if isinstance(t, str) else t
    if not isinstance(kind, _TensorType):
        raise TypeError(f"set_default_tensor_type: {t!r} is not a class such as FloatTensor")
    _C.set_default_dtype(kind.dtype)


def _tensor_type(dtype: _types.dtype) -> _TensorType:
    members = {"dtype": dtype, "layout": _constants.strided, "is_cuda": False}
    return _TensorType(f"{dtype._legacy_name}Tensor", (), {"__module__": "tensorglass", **members})


BFloat16Tensor = _tensor_type(_constants.bfloat16)
BoolTensor = _tensor_type(_constants.bool)
ByteTensor = _tensor_type(_constants.uint8)
CharTensor = _tensor_type(_constants.int8)
DoubleTensor = _tensor_type(_constants.float64)
FloatTensor = _tensor_type(_constants.float32)
HalfTensor = _tensor_type(_constants.float16)
IntTensor = _tensor_type(_constants.int32)
LongTensor = _tensor_type(_constants.int64)
ShortTensor = _tensor_type(_constants.int16)
