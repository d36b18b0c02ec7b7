"""Instance normalisation."""

import warnings

from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn.modules._layer import Device, DType, check_rank
from tensorglass.nn.modules.batchnorm import _NormBase

__all__ = ["InstanceNorm1d", "InstanceNorm2d", "InstanceNorm3d"]


class _InstanceNorm(_NormBase):
    """Normalises each channel of each example by itself. By default it has no state."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: Device = None,
        dtype: DType = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(
            num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias
        )

    def _get_no_batch_dim(self) -> int:
        """How many dimensions one example has."""
        raise NotImplementedError

    def _check_input_dim(self, input: Tensor) -> None:
        check_rank(self, input, self._get_no_batch_dim(), self._get_no_batch_dim() + 1)

    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        is_batch = input.dim() > self._get_no_batch_dim()
        batch = input if is_batch else input.unsqueeze(0)
        if batch.shape[1] != self.num_features:
            problem = f"expected {self.num_features} channels, not {batch.shape[1]}"
            if self.affine:
                raise ValueError(problem)
            warnings.warn(problem, stacklevel=3)
        state = self.running_mean, self.running_var, self.weight, self.bias
        by_input = self.training or not self.track_running_stats
        result = F.instance_norm(batch, *state, by_input, self.momentum or 0.0, self.eps)
        return result if is_batch else result.squeeze(0)


class InstanceNorm1d(_InstanceNorm):
    """Instance normalisation of signals, with a batch or without."""

    def _get_no_batch_dim(self) -> int:
        return 2


class InstanceNorm2d(_InstanceNorm):
    """Instance normalisation of images, with a batch or without."""

    def _get_no_batch_dim(self) -> int:
        return 3


class InstanceNorm3d(_InstanceNorm):
    """Instance normalisation of volumes, with a batch or without."""

    def _get_no_batch_dim(self) -> int:
        return 4
