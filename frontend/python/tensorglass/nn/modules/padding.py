"""Padding."""

from typing import Any, ClassVar

from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn.modules._layer import PerAxis, per_axis, settings
from tensorglass.nn.modules.module import Module

__all__ = [
    "CircularPad1d",
    "CircularPad2d",
    "CircularPad3d",
    "ConstantPad1d",
    "ConstantPad2d",
    "ConstantPad3d",
    "ReflectionPad1d",
    "ReflectionPad2d",
    "ReflectionPad3d",
    "ReplicationPad1d",
    "ReplicationPad2d",
    "ReplicationPad3d",
    "ZeroPad1d",
    "ZeroPad2d",
    "ZeroPad3d",
]


class _PadNd(Module):
    """Pads the last `axes` dimensions, the last first. One number is for every side."""

    __axes: ClassVar[int]
    __mode: ClassVar[str] = "constant"

    def __init_subclass__(cls, axes: int = 0, mode: str = "constant", **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if axes:
            cls.__axes, cls.__mode = axes, mode

    def __init__(self, padding: PerAxis) -> None:
        super().__init__()
        self.padding = per_axis(padding, 2 * self.__axes)
        if self.__mode == "constant":
            self.value = 0.0

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self.__mode, vars(self).get("value"))

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPadNd(_PadNd):
    def __init__(self, padding: PerAxis, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def extra_repr(self) -> str:
        return settings(self, "padding", "value")


class ZeroPad1d(_PadNd, axes=1):
    """Pads a signal with zeros."""


class ZeroPad2d(_PadNd, axes=2):
    """Pads an image with zeros."""


class ZeroPad3d(_PadNd, axes=3):
    """Pads a volume with zeros."""


class ConstantPad1d(_ConstantPadNd, axes=1):
    """Pads a signal with `value`."""


class ConstantPad2d(_ConstantPadNd, axes=2):
    """Pads an image with `value`."""


class ConstantPad3d(_ConstantPadNd, axes=3):
    """Pads a volume with `value`."""


class ReflectionPad1d(_PadNd, axes=1, mode="reflect"):
    """Pads a signal with its mirror image."""


class ReflectionPad2d(_PadNd, axes=2, mode="reflect"):
    """Pads an image with its mirror image."""


class ReflectionPad3d(_PadNd, axes=3, mode="reflect"):
    """Pads a volume with its mirror image."""


class ReplicationPad1d(_PadNd, axes=1, mode="replicate"):
    """Pads a signal by repeating its edges."""


class ReplicationPad2d(_PadNd, axes=2, mode="replicate"):
    """Pads an image by repeating its edges."""


class ReplicationPad3d(_PadNd, axes=3, mode="replicate"):
    """Pads a volume by repeating its edges."""


class CircularPad1d(_PadNd, axes=1, mode="circular"):
    """Pads a signal by wrapping it around."""


class CircularPad2d(_PadNd, axes=2, mode="circular"):
    """Pads an image by wrapping it around."""


class CircularPad3d(_PadNd, axes=3, mode="circular"):
    """Pads a volume by wrapping it around."""
