"""Turns the windows of an image into columns, and back."""

from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn.modules._layer import PerAxis, keywords, settings
from tensorglass.nn.modules.module import Module

__all__ = ["Fold", "Unfold"]

_WINDOW = ("kernel_size", "dilation", "padding", "stride")


class _Windows(Module):
    """Where the windows of an image lie."""

    def __init__(
        self, kernel_size: PerAxis, dilation: PerAxis = 1, padding: PerAxis = 0, stride: PerAxis = 1
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride = kernel_size, stride
        self.dilation, self.padding = dilation, padding


class Unfold(_Windows):
    """Lays each window of an image out as a column."""

    def forward(self, input: Tensor) -> Tensor:
        return F.unfold(input, **keywords(self, *_WINDOW))

    def extra_repr(self) -> str:
        return settings(self, *_WINDOW)


class Fold(_Windows):
    """Adds columns back into the windows that `Unfold` would take them from."""

    def __init__(
        self,
        output_size: PerAxis,
        kernel_size: PerAxis,
        dilation: PerAxis = 1,
        padding: PerAxis = 0,
        stride: PerAxis = 1,
    ) -> None:
        super().__init__(kernel_size, dilation, padding, stride)
        self.output_size = output_size

    def forward(self, input: Tensor) -> Tensor:
        return F.fold(input, self.output_size, **keywords(self, *_WINDOW))

    def extra_repr(self) -> str:
        return settings(self, "output_size", *_WINDOW)
