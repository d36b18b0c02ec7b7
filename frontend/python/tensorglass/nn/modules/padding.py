"""Padding."""

from typing import ClassVar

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
    """Pads the last `_axes` dimensions, the last first. One number is for every side."""

    _axes: ClassVar[int]
    _mode: ClassVar[str] = "constant"

    def __init__(self, padding: PerAxis) -> None:
        super().__init__()
        self.padding = per_axis(padding, 2 * self._axes)
        if self._mode == "constant":
            self.value = 0.0

    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self._mode, vars(self).get("value"))

    def extra_repr(self) -> str:
        return str(self.padding)


class _ConstantPadNd(_PadNd):
    def __init__(self, padding: PerAxis, value: float) -> None:
        super().__init__(padding)
        self.value = value

    def extra_repr(self) -> str:
        return settings(self, "padding", "value")


class ZeroPad1d(_PadNd):
    """Pads a signal with zeros."""

    _axes = 1


class ZeroPad2d(_PadNd):
    """Pads an image with zeros."""

    _axes = 2


class ZeroPad3d(_PadNd):
    """Pads a volume with zeros."""

    _axes = 3


class ConstantPad1d(_ConstantPadNd):
    """Pads a signal with `value`."""

    _axes = 1


class ConstantPad2d(_ConstantPadNd):
    """Pads an image with `value`."""

    _axes = 2


class ConstantPad3d(_ConstantPadNd):
    """Pads a volume with `value`."""

    _axes = 3


class ReflectionPad1d(_PadNd):
    """Pads a signal with its mirror image."""

    _axes, _mode = 1, "reflect"


class ReflectionPad2d(_PadNd):
    """Pads an image with its mirror image."""

    _axes, _mode = 2, "reflect"


class ReflectionPad3d(_PadNd):
    """Pads a volume with its mirror image."""

    _axes, _mode = 3, "reflect"


class ReplicationPad1d(_PadNd):
    """Pads a signal by repeating its edges."""

    _axes, _mode = 1, "replicate"


class ReplicationPad2d(_PadNd):
    """Pads an image by repeating its edges."""

    _axes, _mode = 2, "replicate"


class ReplicationPad3d(_PadNd):
    """Pads a volume by repeating its edges."""

    _axes, _mode = 3, "replicate"


class CircularPad1d(_PadNd):
    """Pads a signal by wrapping it around."""

    _axes, _mode = 1, "circular"


class CircularPad2d(_PadNd):
    """Pads an image by wrapping it around."""

    _axes, _mode = 2, "circular"


class CircularPad3d(_PadNd):
    """Pads a volume by wrapping it around."""

    _axes, _mode = 3, "circular"
