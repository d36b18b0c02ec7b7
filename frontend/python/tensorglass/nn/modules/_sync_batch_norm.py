"""The arithmetic of SyncBatchNorm: one all-gather forward, and one all-reduce backward."""

from typing import Any

from tensorglass import _C, _constants, _registered
from tensorglass._tensor import Tensor
from tensorglass.autograd.function import Function, once_differentiable
from tensorglass.autograd.grad_mode import no_grad
from tensorglass.nn import functional as F

ops = _C._functions


def has_peers(group: Any) -> bool:
    """Whether there is a process group, with other ranks in it."""
    dist = _registered.distributed()
    return bool(dist.is_initialized() and dist.get_world_size(group) > 1)


def _widened(tensor: Tensor) -> Tensor:
    return tensor.to(ops.promote_types(tensor.dtype, _constants.float32))


def _all_but_channels(tensor: Tensor) -> list[int]:
    return [0, *range(2, tensor.dim())]


def _moments(input: Tensor, group: Any) -> tuple[Tensor, Tensor, Tensor]:
    """Each channel's count, mean and biased variance over the batches of all the ranks."""
    dist = _registered.distributed()
    channels = input.shape[1]
    own = input.new_zeros((3, channels), dtype=_constants.float64)
    if input.numel():  # A rank with an empty batch takes part, and weighs nothing.
        own[0] = input.numel() // channels
        own[2], own[1] = ops.var_mean(_widened(input), _all_but_channels(input), correction=0)
    gathered = own.new_empty((dist.get_world_size(group) * 3, channels))
    dist.all_gather_into_tensor(gathered, own, group)

    # The variance within the ranks, and that between them. Sums of squares would cancel.
    counts, means, variances = gathered.view(-1, 3, channels).unbind(1)
    count = counts.sum(0).clamp(min=1)
    mean = (counts * means).sum(0) / count
    return count, mean, (counts * (variances + (means - mean).square())).sum(0) / count


class SyncBatchNorm(Function):
    """Normalises by moments that depend on every rank's input."""

    @staticmethod
    def forward(ctx: Any, input: Tensor, weight: Any, bias: Any, *rest: Any) -> Any:
        count, mean, variance, eps, ctx.group = rest
        ctx.save_for_backward(input, weight, count, mean, (variance + eps).rsqrt())
        scale, shift = (None if each is None else each.to(mean.dtype) for each in (weight, bias))
        return F.batch_norm(input, mean, variance, scale, shift, False, 0.0, eps)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Any:
        # With x̂ = (x - mean) / σ:  dx = (g - mean(g) - x̂ · mean(g · x̂)) · weight / σ,
        # where the means are over all ranks. The parameters' gradients stay this rank's own.
        input, weight, count, mean, inverse = ctx.saved_tensors
        shape, dims = (-1, *[1] * (input.dim() - 2)), _all_but_channels(input)
        grad = _widened(grad)
        normal = (input - mean.view(shape)) * inverse.view(shape)
        grad_bias, grad_weight = grad.sum(dims), (grad * normal).sum(dims)
        grad_input = None
        if ctx.needs_input_grad[0]:
            sums = ops.stack([grad_bias, grad_weight])
            _registered.distributed().all_reduce(sums, group=ctx.group)
            level, slope = (each.view(shape) for each in sums / count)
            scale = inverse if weight is None else inverse * weight
            grad_input = (grad - level - normal * slope) * scale.view(shape)
        _, wants_weight, wants_bias, *rest = ctx.needs_input_grad
        own = grad_weight if wants_weight else None, grad_bias if wants_bias else None
        return grad_input, *own, *[None] * len(rest)


def normalize(layer: Any, input: Tensor) -> Tensor:
    """A training call of `layer`, which moves its running estimates too."""
    if input.shape[1] != layer.num_features:
        raise RuntimeError(
            f"SyncBatchNorm: the input has {input.shape[1]} channels, not {layer.num_features}"
        )
    with no_grad():
        dtype = ops.promote_types(input.dtype, _constants.float32)
        count, mean, variance = (each.to(dtype) for each in _moments(input, layer.process_group))
        if layer.track_running_stats and layer.running_mean is not None:
            seen = layer.num_batches_tracked.add_(1)
            momentum = 1 / float(seen) if layer.momentum is None else layer.momentum
            unbiased = variance * count / (count - 1).clamp(min=1)
            for running, now in ((layer.running_mean, mean), (layer.running_var, unbiased)):
                running.lerp_(now.to(running.dtype), momentum)
    moments = count, mean, variance, layer.eps, layer.process_group
    output: Tensor = SyncBatchNorm.apply(input, layer.weight, layer.bias, *moments)
    return output
