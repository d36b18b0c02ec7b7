"""Folds a batch normalisation into the layer before it, for inference."""

import copy
from typing import Any

from tensorglass.autograd.grad_mode import no_grad
from tensorglass.nn.parameter import Parameter

__all__ = ["fuse_conv_bn_eval", "fuse_linear_bn_eval"]


@no_grad()
def fuse_conv_bn_eval(conv: Any, bn: Any, transpose: bool = False) -> Any:
    """A copy of `conv` that gives what `bn(conv(x))` does. Both must be in evaluation mode."""
    if conv.training or bn.training or bn.running_var is None:
        raise AssertionError("only layers in eval() mode, with running statistics, can be fused")
    scale = (bn.running_var + bn.eps).rsqrt() * (1 if bn.weight is None else bn.weight)
    centred = (0 if conv.bias is None else conv.bias) - bn.running_mean
    bias = centred * scale + (0 if bn.bias is None else bn.bias)
    outputs = int(transpose)
    weight = (conv.weight.movedim(outputs, -1) * scale).movedim(-1, outputs).contiguous()
    fused = copy.deepcopy(conv)
    for name, value in (("weight", weight), ("bias", bias)):
        is_trained = getattr(getattr(conv, name), "requires_grad", False)
        setattr(fused, name, Parameter(value.type_as(conv.weight), is_trained))
    return fused


def fuse_linear_bn_eval(linear: Any, bn: Any) -> Any:
    """A copy of `linear` that gives what `bn(linear(x))` does."""
    return fuse_conv_bn_eval(linear, bn)
