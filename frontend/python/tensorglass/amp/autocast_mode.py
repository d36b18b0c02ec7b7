"""Regions in which operators pick their own precision. The casting is done by the dispatcher."""

import copy
import functools
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

from tensorglass import _C, _types
from tensorglass._constants import bfloat16, float16, float64
from tensorglass._tensor import Tensor

_Function = TypeVar("_Function", bound=Callable[..., Any])


def is_autocast_available(device_type: str) -> bool:
    """Whether this kind of device has autocast."""
    return _C._is_autocast_available(device_type)


def _lacks_device(device_type: str) -> bool:
    is_cuda = _types.device(device_type).type == "cuda"
    return is_cuda and _C._gpu_count() == 0


class autocast:
    """Runs matrix products and convolutions in `dtype`, and losses in float32, on this thread.

    It is a context manager and a decorator. Wrap the forward pass and the loss, and not backward.
    """

    def __init__(
        self,
        device_type: str,
        dtype: _types.dtype | None = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        if not isinstance(device_type, str):
            raise ValueError(f"device_type should be a string such as 'cpu', not {device_type!r}")
        standing_dtype = _C.get_autocast_dtype(device_type)
        self.device = device_type
        self.fast_dtype = standing_dtype if dtype is None else dtype
        if not isinstance(self.fast_dtype, _types.dtype):
            raise TypeError(f"dtype should be a torch.dtype, not {dtype!r}")
        if enabled and _lacks_device(device_type):
            warnings.warn("there is no CUDA device, so autocast for it stays off", stacklevel=2)
            enabled = False
        if enabled and self.fast_dtype not in (bfloat16, float16):
            message = f"autocast stays off: it casts to bfloat16 or float16, not to {dtype}"
            warnings.warn(message, stacklevel=2)
            enabled = False
        if not self.fast_dtype.is_floating_point:
            self.fast_dtype = standing_dtype
        self._enabled = bool(enabled)
        self._cache_enabled = (
            _C.is_autocast_cache_enabled() if cache_enabled is None else bool(cache_enabled)
        )
        self._outer = None

    # These are in C++, where Ctrl-C cannot come between the switch and the `with` block.
    __enter__ = _C._enter_autocast
    __exit__ = _C._exit_autocast

    def __call__(self, function: _Function) -> _Function:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            with copy.copy(self):  # Several threads may be in the function.
                return function(*args, **kwargs)

        return cast("_Function", wrapper)


def _cast_all(value: Any, device_type: str, dtype: _types.dtype) -> Any:
    if isinstance(value, Tensor):
        is_real = value.is_floating_point() and value.dtype is not float64
        return value.to(dtype) if is_real and value.device.type == device_type else value
    if type(value) is dict:
        return {key: _cast_all(item, device_type, dtype) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_cast_all(item, device_type, dtype) for item in value)
    return value


def custom_fwd(
    fwd: Callable[..., Any] | None = None,
    *,
    device_type: str,
    cast_inputs: _types.dtype | None = None,
) -> Any:
    """Decorates the `forward` of an autograd Function, and notes the autocast state for `backward`.

    With `cast_inputs`, under autocast the arguments are cast to that, and autocast is off inside.
    """
    if fwd is None:
        return functools.partial(custom_fwd, device_type=device_type, cast_inputs=cast_inputs)

    @functools.wraps(fwd)
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        is_on = _C._is_autocast_enabled(device_type)
        ctx._dtype = _C.get_autocast_dtype(device_type)  # These two names are PyTorch's.
        ctx._fwd_used_autocast = is_on and cast_inputs is None
        if not is_on or cast_inputs is None:
            return fwd(ctx, *args, **kwargs)
        args, kwargs = _cast_all((args, kwargs), device_type, cast_inputs)
        with autocast(device_type, enabled=False):
            return fwd(ctx, *args, **kwargs)

    return forward


def custom_bwd(bwd: Callable[..., Any] | None = None, *, device_type: str) -> Any:
    """Decorates `backward`, which then runs in the autocast state that `forward` ran in."""
    if bwd is None:
        return functools.partial(custom_bwd, device_type=device_type)

    @functools.wraps(bwd)
    def backward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        with autocast(device_type, ctx._dtype, ctx._fwd_used_autocast):
            return bwd(ctx, *args, **kwargs)

    return backward
