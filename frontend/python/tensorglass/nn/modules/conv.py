"""Convolutions, and their transposes."""

from collections.abc import Sequence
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


def _reach(dilation: Sequence[int], kernel_size: Sequence[int]) -> list[int]:
    """How far the last tap of the kernel is from the first, along each axis."""
    return [gap * (taps - 1) for gap, taps in zip(dilation, kernel_size, strict=True)]


class _ConvNd(Module):
    """The parameters and the geometry of a convolution. Each setting has a value for each axis."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: tuple[int, ...],
        stride: tuple[int, ...],
        padding: tuple[int, ...] | str,
        dilation: tuple[int, ...],
        transposed: bool,
        output_padding: tuple[int, ...],
        groups: int,
        bias: bool,
        padding_mode: str,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size, self.stride, self.dilation = kernel_size, stride, dilation
        self.padding: Any = padding
        self.transposed, self.output_padding = transposed, output_padding
        self.padding_mode = padding_mode
        self.__check_settings()
        self._reversed_padding_repeated_twice = self.__sides()
        rows, columns = (in_channels, out_channels) if transposed else (out_channels, in_channels)
        self.weight = new_parameter((rows, columns // groups, *kernel_size), device, dtype)
        self.register_parameter("bias", new_parameter((out_channels,), device, dtype, bias))
        self.reset_parameters()

    def __check_settings(self) -> None:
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

    def __sides(self) -> list[int]:
        """The padding as `functional.pad` takes it."""
        if self.padding == "same":
            totals = _reach(self.dilation, self.kernel_size)
        elif self.padding == "valid":
            totals = [0] * len(self.kernel_size)
        else:
            totals = [2 * amount for amount in self.padding]
        return [side for total in reversed(totals) for side in (total // 2, total - total // 2)]

    def extra_repr(self) -> str:
        zeros, ones = (0,) * len(self.kernel_size), (1,) * len(self.kernel_size)
        return listed(
            self.in_channels,
            self.out_channels,
            settings(self, "kernel_size", "stride", padding=zeros, dilation=ones),
            settings(self, output_padding=zeros, groups=1),
            "bias=False" if self.bias is None else "",
            settings(self, padding_mode="zeros"),
        )


class _Conv(_ConvNd):
    """A convolution over `axes` axes, for which one number may stand for a setting of each."""

    __axes: ClassVar[int]

    def __init_subclass__(cls, axes: int = 0, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if axes:
            cls.__axes = axes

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
        taps, steps, gaps, none = (
            per_axis(value, self.__axes) for value in (kernel_size, stride, dilation, 0)
        )
        sides = padding if isinstance(padding, str) else per_axis(padding, self.__axes)
        geometry = taps, steps, sides, gaps, False, none
        super().__init__(
            in_channels, out_channels, *geometry, groups, bias, padding_mode, device, dtype
        )

    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            sides = self._reversed_padding_repeated_twice
            input, padding = F.pad(input, sides, self.padding_mode), 0
        convolve = (F.conv1d, F.conv2d, F.conv3d)[self.__axes - 1]
        return convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


class Conv1d(_Conv, axes=1):
    """Slides kernels along signals of [batch, channels, length], or with no batch."""


class Conv2d(_Conv, axes=2):
    """Slides kernels over images of [batch, channels, height, width], or with no batch."""


class Conv3d(_Conv, axes=3):
    """Slides kernels through [batch, channels, depth, height, width]. The batch is optional."""


class _ConvTransposeNd(_ConvNd):
    """A stride maps several sizes to one; `output_padding` or `output_size` picks the way back."""

    def _output_padding(
        self,
        input: Tensor,
        output_size: Sequence[int] | None,
        stride: Sequence[int],
        padding: Sequence[int],
        kernel_size: Sequence[int],
        num_spatial_dims: int,
        dilation: Sequence[int] | None = None,
    ) -> Sequence[int]:
        if output_size is None:
            return self.output_padding
        count = num_spatial_dims
        reaches = _reach(dilation or [1] * count, kernel_size)
        axes = zip(input.shape[-count:], stride, padding, reaches, strict=True)
        least = [(size - 1) * step - 2 * pad + reach + 1 for size, step, pad, reach in axes]
        if len(output_size) in (count, input.dim()):
            extra = [a - b for a, b in zip(output_size[-count:], least, strict=True)]
            if all(0 <= more < step for more, step in zip(extra, stride, strict=True)):
                return extra
        raise ValueError(
            f"{type(self).__name__}: output_size should be {least}, or less than a stride more, "
            f"not {list(output_size)}"
        )


class _ConvTranspose(_ConvTransposeNd):
    """A transposed convolution over `axes` axes."""

    __axes: ClassVar[int]

    def __init_subclass__(cls, axes: int = 0, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if axes:
            cls.__axes = axes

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
        taps, steps, sides, gaps, extra = (
            per_axis(value, self.__axes)
            for value in (kernel_size, stride, padding, dilation, output_padding)
        )
        geometry = taps, steps, sides, gaps, True, extra
        super().__init__(
            in_channels, out_channels, *geometry, groups, bias, padding_mode, device, dtype
        )

    def forward(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        window = self.stride, self.padding, self.kernel_size
        extra = self._output_padding(input, output_size, *window, self.__axes, self.dilation)
        geometry = self.stride, self.padding, extra, self.groups, self.dilation
        convolve = (F.conv_transpose1d, F.conv_transpose2d, F.conv_transpose3d)[self.__axes - 1]
        return convolve(input, self.weight, self.bias, *geometry)


class ConvTranspose1d(_ConvTranspose, axes=1):
    """Spreads each element of a signal over a window: what the backward of `Conv1d` does."""


class ConvTranspose2d(_ConvTranspose, axes=2):
    """Spreads each element of an image over a window: what the backward of `Conv2d` does."""


class ConvTranspose3d(_ConvTranspose, axes=3):
    """Spreads each element of a volume over a window: what the backward of `Conv3d` does."""
