"""Batch normalisation."""

from typing import Any

from tensorglass import _C, _constants
from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn.modules import _state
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
    """Batch normalisation over all the processes of a group, of which there is only ever one."""

    def __init__(self, *args: Any, process_group: None = None, **kwargs: Any) -> None:
        super().__init__(*args[:5], *args[6:], **kwargs)  # The sixth is the group.
        self.process_group = process_group

    @classmethod
    def convert_sync_batchnorm(cls, module: Module, process_group: None = None) -> Module:
        """Turns each batch normalisation in `module` into one of these, and returns `module`."""
        for each in module.modules():
            if isinstance(each, _BatchNorm):
                each.__class__, each.process_group = cls, process_group
        return module
