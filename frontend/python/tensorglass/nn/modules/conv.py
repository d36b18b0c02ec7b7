"""Convolutions, and their transposes."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn.modules._layer import (
    Device,
    DType,
    PerAxis,
    listed,
    new_parameter,
    per_axis,
    reset_affine,
    settings,
)
from tensorglass.nn.modules.module import Module

__all__ = ["Conv1d", "Conv2d", "Conv3d", "ConvTranspose1d", "ConvTranspose2d", "ConvTranspose3d"]


class _ConvNd(Module):
    """The parameters and the geometry of a convolution over `_axes` axes."""

    _axes: ClassVar[int]
    _convolve: ClassVar[Callable[..., Tensor]]
    transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        padding: PerAxis | str = 0,
        dilation: PerAxis = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = per_axis(kernel_size, self._axes)
        self.stride = per_axis(stride, self._axes)
        self.padding: Any = padding if isinstance(padding, str) else per_axis(padding, self._axes)
        self.dilation = per_axis(dilation, self._axes)
        self.output_padding = (0,) * self._axes
        self.padding_mode = padding_mode
        self._check_settings()
        self._reversed_padding_repeated_twice = self._sides()  # PyTorch's pickles need this name.
        rows, columns = (
            (in_channels, out_channels) if self.transposed else (out_channels, in_channels)
        )
        self.weight = new_parameter((rows, columns // groups, *self.kernel_size), device, dtype)
        self.register_parameter("bias", new_parameter((out_channels,), device, dtype, bias))
        self.reset_parameters()

    def _check_settings(self) -> None:
        name = type(self).__name__
        if self.groups <= 0 or self.in_channels % self.groups or self.out_channels % self.groups:
            raise ValueError(
                f"{name}: {self.in_channels} and {self.out_channels} channels "
                f"cannot both be split into {self.groups} groups"
            )
        modes = ("zeros",) if self.transposed else ("zeros", "reflect", "replicate", "circular")
        if self.padding_mode not in modes:
            raise ValueError(f"{name}: padding_mode {self.padding_mode!r} is not one of {modes}")
        if isinstance(self.padding, str) and self.padding not in ("same", "valid"):
            raise ValueError(f"{name}: padding {self.padding!r} is neither 'same' nor 'valid'")
        if self.padding == "same" and set(self.stride) != {1}:
            raise ValueError(f"{name}: padding 'same' needs a stride of 1, not {self.stride}")

    def reset_parameters(self) -> None:
        """Draws the parameters afresh."""
        reset_affine(self.weight, self.bias)

    def _reach(self) -> list[int]:
        """How far the last tap of the kernel is from the first, along each axis."""
        return [gap * (taps - 1) for gap, taps in zip(self.dilation, self.kernel_size, strict=True)]

    def _sides(self) -> list[int]:
        """The padding as `functional.pad` takes it."""
        if isinstance(self.padding, str):
            totals = self._reach() if self.padding == "same" else [0] * self._axes
        else:
            totals = [2 * amount for amount in self.padding]
        return [side for total in reversed(totals) for side in (total // 2, total - total // 2)]

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            sides = self._reversed_padding_repeated_twice
            input, padding = F.pad(input, sides, self.padding_mode), 0
        convolve = type(self)._convolve
        return convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        zeros, ones = (0,) * self._axes, (1,) * self._axes
        return listed(
            self.in_channels,
            self.out_channels,
            settings(self, "kernel_size", "stride", padding=zeros, dilation=ones),
            settings(self, output_padding=zeros, groups=1),
            "bias=False" if self.bias is None else "",
            settings(self, padding_mode="zeros"),
        )


class Conv1d(_ConvNd):
    """Slides kernels along signals of [batch, channels, length], or with no batch."""

    _axes, _convolve = 1, F.conv1d


class Conv2d(_ConvNd):
    """Slides kernels over images of [batch, channels, height, width], or with no batch."""

    _axes, _convolve = 2, F.conv2d


class Conv3d(_ConvNd):
    """Slides kernels through [batch, channels, depth, height, width]. The batch is optional."""

    _axes, _convolve = 3, F.conv3d


class _ConvTransposeNd(_ConvNd):
    """A stride maps several sizes to one; `output_padding` or `output_size` picks the way back."""

    transposed = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        output_padding: PerAxis = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: PerAxis = 1,
        padding_mode: str = "zeros",
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        geometry = kernel_size, stride, padding, dilation
        super().__init__(
            in_channels, out_channels, *geometry, groups, bias, padding_mode, device, dtype
        )
        self.output_padding = per_axis(output_padding, self._axes)

    def _padding_to_give(self, output_size: Sequence[int], input: Tensor) -> Sequence[int]:
        axes = zip(
            input.shape[-self._axes :], self.stride, self.padding, self._reach(), strict=True
        )
        least = [(size - 1) * step - 2 * pad + reach + 1 for size, step, pad, reach in axes]
        if len(output_size) in (self._axes, input.dim()):
            extra = [a - b for a, b in zip(output_size[-self._axes :], least, strict=True)]
            if all(0 <= more < step for more, step in zip(extra, self.stride, strict=True)):
                return extra
        raise ValueError(
            f"{type(self).__name__}: output_size should be {least}, or less than a stride more, "
            f"not {list(output_size)}"
        )

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        extra = (
            self.output_padding
            if output_size is None
            else self._padding_to_give(output_size, input)
        )
        geometry = self.stride, self.padding, extra, self.groups, self.dilation
        return type(self)._convolve(input, self.weight, self.bias, *geometry)


class ConvTranspose1d(_ConvTransposeNd):
    """Spreads each element of a signal over a window: what the backward of `Conv1d` does."""

    _axes, _convolve = 1, F.conv_transpose1d


class ConvTranspose2d(_ConvTransposeNd):
    """Spreads each element of an image over a window: what the backward of `Conv2d` does."""

    _axes, _convolve = 2, F.conv_transpose2d


class ConvTranspose3d(_ConvTransposeNd):
    """Spreads each element of a volume over a window: what the backward of `Conv3d` does."""

    _axes, _convolve = 3, F.conv_transpose3d
