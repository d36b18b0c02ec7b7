"""Layers that learn the size of their input from the first call, and then become ordinary ones."""

from typing import Any, ClassVar

from tensorglass._tensor import Tensor
from tensorglass.nn.modules import batchnorm, conv, instancenorm, linear
from tensorglass.nn.parameter import (
    Parameter,
    UninitializedBuffer,
    UninitializedParameter,
    is_lazy,
)

__all__ = [
    "LazyBatchNorm1d",
    "LazyBatchNorm2d",
    "LazyBatchNorm3d",
    "LazyConv1d",
    "LazyConv2d",
    "LazyConv3d",
    "LazyConvTranspose1d",
    "LazyConvTranspose2d",
    "LazyConvTranspose3d",
    "LazyInstanceNorm1d",
    "LazyInstanceNorm2d",
    "LazyInstanceNorm3d",
    "LazyLinear",
]


class LazyModuleMixin:
    """Calls `initialize_parameters` with the first input. Its class becomes `cls_to_become`."""

    cls_to_become: ClassVar[type | None] = None

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._first_call = self.register_forward_pre_hook(_on_first_call, with_kwargs=True)

    def initialize_parameters(self, *args: Any, **kwargs: Any) -> None:
        """Materialises each tensor that is still waiting, given the arguments of `forward`."""
        raise NotImplementedError(f"{type(self).__name__} defines no initialize_parameters()")

    def has_uninitialized_params(self: Any) -> bool:
        """Whether any parameter or buffer of its own is still waiting for its sizes."""
        return any(map(is_lazy, (*self._parameters.values(), *self._buffers.values())))


def _on_first_call(module: Any, args: Any, kwargs: Any) -> None:
    module.initialize_parameters(*args, **kwargs)
    if module.has_uninitialized_params():
        raise RuntimeError(f"{type(module).__name__} left some tensors without sizes")
    vars(module).pop("_first_call").remove()
    module.__class__ = module.cls_to_become or type(module)


class _Lazy(LazyModuleMixin):
    """A built-in layer, made for an input of size 0. It takes that layer's other arguments."""

    _size_name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if _Lazy in cls.__bases__:
            cls.cls_to_become = cls.__bases__[-1]

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, *args, **kwargs)
        for name, tensor in self._sized_tensors():
            kind = UninitializedParameter if isinstance(tensor, Parameter) else UninitializedBuffer
            setattr(self, name, kind(device=tensor.device, dtype=tensor.dtype))

    def _sized_tensors(self: Any) -> list[tuple[str, Any]]:
        tensors = *self.named_parameters(recurse=False), *self.named_buffers(recurse=False)
        return [(name, tensor) for name, tensor in tensors if tensor.dim() > 0]

    def _plan(self, input: Tensor) -> tuple[int, dict[str, tuple[int, ...]]]:
        """The size of this input, and the sizes of the tensors that are not vectors of that."""
        raise NotImplementedError

    def reset_parameters(self: Any) -> None:
        """Draws the parameters afresh, once they have sizes."""
        if getattr(self, self._size_name) != 0:
            super().reset_parameters()  # type: ignore[misc]

    def initialize_parameters(self: Any, input: Tensor, *args: Any, **kwargs: Any) -> None:
        size, shapes = self._plan(input)
        setattr(self, self._size_name, size)
        if self.has_uninitialized_params():  # A state_dict may have been loaded already.
            for name, tensor in self._sized_tensors():
                if is_lazy(tensor):
                    tensor.materialize(shapes.get(name, (size,)))
            self.reset_parameters()


class LazyLinear(_Lazy, linear.Linear):
    """A `Linear` with no `in_features`."""

    _size_name = "in_features"

    def _plan(self, input: Tensor) -> tuple[int, dict[str, tuple[int, ...]]]:
        size = input.shape[-1]
        return size, {"weight": (self.out_features, size), "bias": (self.out_features,)}


class _Convolution:
    _size_name = "in_channels"

    def _plan(self: Any, input: Tensor) -> tuple[int, dict[str, tuple[int, ...]]]:
        if input.dim() - self._axes not in (1, 2):
            raise RuntimeError(f"{type(self).__name__}: sizes {list(input.shape)} have no channels")
        size, outputs = input.shape[-self._axes - 1], self.out_channels
        if size % self.groups != 0:
            raise ValueError(f"{size} channels cannot be split into {self.groups} groups")
        rows, columns = (size, outputs) if self.transposed else (outputs, size)
        weight = (rows, columns // self.groups, *self.kernel_size)
        return size, {"weight": weight, "bias": (outputs,)}


class _Normalization:
    _size_name = "num_features"

    def _plan(self: Any, input: Tensor) -> tuple[int, dict[str, tuple[int, ...]]]:
        self._check_input_dim(input)
        return input.shape[1], {}


class LazyConv1d(_Convolution, _Lazy, conv.Conv1d):
    """A `Conv1d` with no `in_channels`."""


class LazyConv2d(_Convolution, _Lazy, conv.Conv2d):
    """A `Conv2d` with no `in_channels`."""


class LazyConv3d(_Convolution, _Lazy, conv.Conv3d):
    """A `Conv3d` with no `in_channels`."""


class LazyConvTranspose1d(_Convolution, _Lazy, conv.ConvTranspose1d):
    """A `ConvTranspose1d` with no `in_channels`."""


class LazyConvTranspose2d(_Convolution, _Lazy, conv.ConvTranspose2d):
    """A `ConvTranspose2d` with no `in_channels`."""


class LazyConvTranspose3d(_Convolution, _Lazy, conv.ConvTranspose3d):
    """A `ConvTranspose3d` with no `in_channels`."""


class LazyBatchNorm1d(_Normalization, _Lazy, batchnorm.BatchNorm1d):
    """A `BatchNorm1d` with no `num_features`."""


class LazyBatchNorm2d(_Normalization, _Lazy, batchnorm.BatchNorm2d):
    """A `BatchNorm2d` with no `num_features`."""


class LazyBatchNorm3d(_Normalization, _Lazy, batchnorm.BatchNorm3d):
    """A `BatchNorm3d` with no `num_features`."""


class _EachExample(_Normalization):
    def __init__(
        self: Any,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        # The defaults are those of the other lazy layers, and not those of the layer it becomes.
        base: Any = super()
        base.__init__(eps, momentum, affine, track_running_stats, *args, **kwargs)

    def _plan(self: Any, input: Tensor) -> tuple[int, dict[str, tuple[int, ...]]]:
        self._check_input_dim(input)
        return input.shape[-self._ranks[0]], {}


class LazyInstanceNorm1d(_EachExample, _Lazy, instancenorm.InstanceNorm1d):
    """An `InstanceNorm1d` with no `num_features`."""


class LazyInstanceNorm2d(_EachExample, _Lazy, instancenorm.InstanceNorm2d):
    """An `InstanceNorm2d` with no `num_features`."""


class LazyInstanceNorm3d(_EachExample, _Lazy, instancenorm.InstanceNorm3d):
    """An `InstanceNorm3d` with no `num_features`."""
