"""Weight normalisation by a hook. `parametrizations.weight_norm` is the newer way."""

from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.nn.parameter import Parameter, is_lazy
from tensorglass.nn.utils import _weights

__all__ = ["remove_weight_norm", "weight_norm"]


class WeightNorm(_weights.Recompute):
    """Makes a weight from its length and its direction before each call."""

    _suffixes = ("_g", "_v")

    def __init__(self, name: str, dim: int | None) -> None:
        self.name, self.dim = name, -1 if dim is None else dim

    def compute_weight(self, module: Any) -> Tensor:
        length, direction = (getattr(module, self.name + suffix) for suffix in self._suffixes)
        return _weights.with_lengths(length, direction, self.dim)


def weight_norm(module: Any, name: str = "weight", dim: int | None = 0) -> Any:
    """Trains a weight as `name_g`, the norm of each slice along `dim`, and `name_v`."""
    if WeightNorm.find(module, name) is not None:
        raise RuntimeError(f"weight_norm: {name} is normalised already")
    if is_lazy(weight := getattr(module, name)):
        raise ValueError("weight_norm: call a lazy module once first")
    length = _weights.lengths(weight.detach(), dim)
    delattr(module, name)
    module.register_parameter(f"{name}_g", Parameter(length))
    module.register_parameter(f"{name}_v", Parameter(weight.detach()))
    module.register_forward_pre_hook(hook := WeightNorm(name, dim))
    hook(module, None)
    return module


def remove_weight_norm(module: Any, name: str = "weight") -> Any:
    """Undoes `weight_norm`, keeping the weight's present value."""
    WeightNorm.take_off(module, name)
    return module
