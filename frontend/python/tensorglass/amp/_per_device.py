"""The older spellings, such as `torch.cuda.amp.autocast()`, which name the device in the path."""

from typing import Any

from tensorglass import _types
from tensorglass.amp import GradScaler, autocast


def classes_for(device_type: str, usual_dtype: _types.dtype) -> tuple[Any, Any]:
    """The `autocast` and `GradScaler` of one kind of device."""

    class DeviceAutocast(autocast):
        """`torch.autocast`, on one kind of device."""

        def __init__(
            self,
            enabled: bool = True,
            dtype: _types.dtype = usual_dtype,
            cache_enabled: bool = True,
        ) -> None:
            super().__init__(device_type, dtype, enabled, cache_enabled)

    class DeviceGradScaler(GradScaler):
        """`torch.amp.GradScaler`, on one kind of device."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(device_type, *args, **kwargs)

    for made, name in ((DeviceAutocast, "autocast"), (DeviceGradScaler, "GradScaler")):
        made.__module__ = f"tensorglass.{device_type}.amp"
        made.__name__ = made.__qualname__ = name
    return DeviceAutocast, DeviceGradScaler
