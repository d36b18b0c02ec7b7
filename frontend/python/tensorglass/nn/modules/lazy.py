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
        self._initialize_hook = self.register_forward_pre_hook(
            self._infer_parameters, with_kwargs=True
        )

    def initialize_parameters(self, *args: Any, **kwargs: Any) -> None:
        """Materialises each tensor that is still waiting, given the arguments of `forward`."""
        raise NotImplementedError(f"{type(self).__name__} defines no initialize_parameters()")

    def has_uninitialized_params(self: Any) -> bool:
        """Whether any parameter or buffer of its own is still waiting for its sizes."""
        return any(map(is_lazy, (*self._parameters.values(), *self._buffers.values())))

    def _infer_parameters(self, module: Any, args: Any, kwargs: Any = None) -> None:
        module.initialize_parameters(*args, **kwargs or {})
        if module.has_uninitialized_params():
            raise RuntimeError(f"{type(module).__name__} left some tensors without sizes")
        for name in ("_initialize_hook", "_load_hook"):  # PyTorch's pickles have the second.
            if name in vars(module):
                vars(module).pop(name).remove()
        module.__class__ = module.cls_to_become or type(module)


def _size_name(layer: Any) -> str:
    """The setting that the first input decides."""
    if isinstance(layer, linear.Linear):
        return "in_features"
    return "in_channels" if isinstance(layer, conv._ConvNd) else "num_features"


def _plan(layer: Any, input: Tensor) -> tuple[int, dict[str, tuple[int, ...]]]:
    """The size of this input, and the sizes of the tensors that are not vectors of that."""
    if isinstance(layer, linear.Linear):
        size = input.shape[-1]
        return size, {"weight": (layer.out_features, size), "bias": (layer.out_features,)}
    if isinstance(layer, conv._ConvNd):
        axes = len(layer.kernel_size)
        if input.dim() - axes not in (1, 2):
            raise RuntimeError(
                f"{type(layer).__name__}: sizes {list(input.shape)} have no channels"
            )
        size, outputs = input.shape[-axes - 1], layer.out_channels
        if size % layer.groups != 0:
            raise ValueError(f"{size} channels cannot be split into {layer.groups} groups")
        rows, columns = (size, outputs) if layer.transposed else (outputs, size)
        weight = (rows, columns // layer.groups, *layer.kernel_size)
        return size, {"weight": weight, "bias": (outputs,)}
    layer._check_input_dim(input)
    may_lack_batch = isinstance(layer, instancenorm._InstanceNorm)
    return input.shape[-layer._get_no_batch_dim() if may_lack_batch else 1], {}


def _sized_tensors(layer: Any) -> list[tuple[str, Any]]:
    tensors = *layer.named_parameters(recurse=False), *layer.named_buffers(recurse=False)
    return [(name, tensor) for name, tensor in tensors if tensor.dim() > 0]


class _Lazy(LazyModuleMixin):
    """A built-in layer, made for an input of size 0. It takes that layer's other arguments."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if _Lazy in cls.__bases__:
            cls.cls_to_become = cls.__bases__[-1]

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(0, *args, **kwargs)
        for name, tensor in _sized_tensors(self):
            kind = UninitializedParameter if isinstance(tensor, Parameter) else UninitializedBuffer
            setattr(self, name, kind(device=tensor.device, dtype=tensor.dtype))

    def reset_parameters(self: Any) -> None:
        """Draws the parameters afresh, once they have sizes."""
        if getattr(self, _size_name(self)) != 0:
            super().reset_parameters()  # type: ignore[misc]

    def initialize_parameters(self: Any, input: Tensor, *args: Any, **kwargs: Any) -> None:
        size, shapes = _plan(self, input)
        setattr(self, _size_name(self), size)
        if self.has_uninitialized_params():  # A state_dict may have been loaded already.
            for name, tensor in _sized_tensors(self):
                if is_lazy(tensor):
                    tensor.materialize(shapes.get(name, (size,)))
            self.reset_parameters()


class LazyLinear(_Lazy, linear.Linear):
    """A `Linear` with no `in_features`."""


class LazyConv1d(_Lazy, conv.Conv1d):
    """A `Conv1d` with no `in_channels`."""


class LazyConv2d(_Lazy, conv.Conv2d):
    """A `Conv2d` with no `in_channels`."""


class LazyConv3d(_Lazy, conv.Conv3d):
    """A `Conv3d` with no `in_channels`."""


class LazyConvTranspose1d(_Lazy, conv.ConvTranspose1d):
    """A `ConvTranspose1d` with no `in_channels`."""


class LazyConvTranspose2d(_Lazy, conv.ConvTranspose2d):
    """A `ConvTranspose2d` with no `in_channels`."""


class LazyConvTranspose3d(_Lazy, conv.ConvTranspose3d):
    """A `ConvTranspose3d` with no `in_channels`."""


class LazyBatchNorm1d(_Lazy, batchnorm.BatchNorm1d):
    """A `BatchNorm1d` with no `num_features`."""


class LazyBatchNorm2d(_Lazy, batchnorm.BatchNorm2d):
    """A `BatchNorm2d` with no `num_features`."""


class LazyBatchNorm3d(_Lazy, batchnorm.BatchNorm3d):
    """A `BatchNorm3d` with no `num_features`."""


class _EachExample:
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


class LazyInstanceNorm1d(_EachExample, _Lazy, instancenorm.InstanceNorm1d):
    """An `InstanceNorm1d` with no `num_features`."""


class LazyInstanceNorm2d(_EachExample, _Lazy, instancenorm.InstanceNorm2d):
    """An `InstanceNorm2d` with no `num_features`."""


class LazyInstanceNorm3d(_EachExample, _Lazy, instancenorm.InstanceNorm3d):
    """An `InstanceNorm3d` with no `num_features`."""
