"""Batch normalisation."""

from typing import Any

from tensorglass import _C, _constants
from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn.modules import _state, _sync_batch_norm
from tensorglass.nn.modules._layer import (
    Device,
    DType,
    add_scale_and_shift,
    check_rank,
    listed,
    reset_scale_and_shift,
    settings,
)
from tensorglass.nn.modules.module import Module

__all__ = ["BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "SyncBatchNorm"]


class _NormBase(Module):
    """A scale and a shift for each channel, and running estimates of its mean and variance."""

    _version = 2

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Device = None,
        dtype: DType = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        add_scale_and_shift(self, (num_features,), affine, bias, device, dtype)
        for name, sizes, kind in [
            ("running_mean", (num_features,), dtype),
            ("running_var", (num_features,), dtype),
            ("num_batches_tracked", (), _constants.int64),
        ]:
            made = _C._functions.zeros(sizes, device=device, dtype=kind)
            self.register_buffer(name, made if track_running_stats else None)
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        """Forgets the batches that it has seen."""
        if self.track_running_stats:
            self.running_mean.zero_()
            self.running_var.fill_(1)
            self.num_batches_tracked.zero_()

    def reset_parameters(self) -> None:
        """Makes it as it was when new."""
        self.reset_running_stats()
        reset_scale_and_shift(self.weight, self.bias)

    def _check_input_dim(self, input: Tensor) -> None:
        """Raises if the input has a number of dimensions that this layer does not take."""

    def extra_repr(self) -> str:
        return listed(
            self.num_features,
            settings(self, "eps", "momentum", "affine"),
            f"bias={self.bias is not None}",
            settings(self, "track_running_stats"),
        )


_state.added_in_version[_NormBase, "num_batches_tracked"] = 2


class _BatchNorm(_NormBase):
    """Normalises each channel: in training by the batch, and otherwise by the running estimates.

    Each batch moves those by `momentum`. If that is None, all batches count equally.
    """

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        mean, variance, momentum = self.running_mean, self.running_var, self.momentum
        if self.training and not self.track_running_stats:
            mean = variance = None
        elif self.training and (count := self.num_batches_tracked) is not None:
            count.add_(1)
            momentum = 1 / float(count) if momentum is None else momentum
        by_batch = self.training or mean is None
        return F.batch_norm(
            input, mean, variance, self.weight, self.bias, by_batch, momentum or 0.0, self.eps
        )


class BatchNorm1d(_BatchNorm):
    """Batch normalisation of [batch, channels], or of [batch, channels, length]."""

    def _check_input_dim(self, input: Tensor) -> None:
        check_rank(self, input, 2, 3)


class BatchNorm2d(_BatchNorm):
    """Batch normalisation of [batch, channels, height, width]."""

    def _check_input_dim(self, input: Tensor) -> None:
        check_rank(self, input, 4)


class BatchNorm3d(_BatchNorm):
    """Batch normalisation of [batch, channels, depth, height, width]."""

    def _check_input_dim(self, input: Tensor) -> None:
        check_rank(self, input, 5)


class SyncBatchNorm(_BatchNorm):
    """Batch normalisation by the batches of all the ranks of a group, as if they were one.

    Every rank must call it in training. In evaluation, or with one rank, it communicates nothing.
    """

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: Device = None,
        dtype: DType = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(
            num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias
        )
        self.process_group = process_group

    def _check_input_dim(self, input: Tensor) -> None:
        if input.dim() < 2:
            raise ValueError(f"SyncBatchNorm: expected 2 dimensions or more, not {input.dim()}")

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not _sync_batch_norm.has_peers(self.process_group):
            return super().forward(input)
        self._check_input_dim(input)
        return _sync_batch_norm.normalize(self, input)

    @classmethod
    def convert_sync_batchnorm(cls, module: Module, process_group: Any = None) -> Module:
        """`module` with one of these for each batch normalisation, over the same parameters."""
        converted = module
        if isinstance(module, _BatchNorm):
            options = module.eps, module.momentum, module.affine, module.track_running_stats
            converted = cls(module.num_features, *options, process_group, device="meta")
            converted._parameters.update(module._parameters)
            converted._buffers.update(module._buffers)
            converted.training = module.training
        for name, child in list(module._modules.items()):
            if child is not None:
                converted._modules[name] = cls.convert_sync_batchnorm(child, process_group)
        return converted
