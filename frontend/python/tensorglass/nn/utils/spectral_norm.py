"""Spectral normalisation by a hook. `parametrizations.spectral_norm` is the newer way."""

from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.nn.parameter import is_lazy
from tensorglass.nn.utils import _weights

__all__ = ["remove_spectral_norm", "spectral_norm"]


class SpectralNorm(_weights.Recompute):
    """Divides a weight by its largest singular value before each call."""

    _suffixes = ("_orig", "_u", "_v")

    def __init__(self, name: str, n_power_iterations: int, dim: int, eps: float) -> None:
        _weights.check_iterations(n_power_iterations)
        self.name, self.n_power_iterations, self.dim, self.eps = name, n_power_iterations, dim, eps

    def compute_weight(self, module: Any, do_power_iteration: bool = False) -> Tensor:
        weight, left, right = (getattr(module, self.name + suffix) for suffix in self._suffixes)
        matrix = _weights.as_matrix(weight, self.dim)
        if do_power_iteration:
            _weights.iterate(matrix.t(), right, left, self.n_power_iterations, self.eps)
        scaled: Tensor = weight / _weights.largest_singular_value(matrix, left, right)
        return scaled

    def __call__(self, module: Any, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module, module.training))


def spectral_norm(
    module: Any,
    name: str = "weight",
    n_power_iterations: int = 1,
    eps: float = 1e-12,
    dim: int | None = None,
) -> Any:
    """Keeps a weight's largest singular value at 1. Each call in training refines the estimate."""
    if SpectralNorm.find(module, name) is not None:
        raise RuntimeError(f"spectral_norm: {name} is normalised already")
    if (weight := module._parameters[name]) is None or is_lazy(weight):
        raise ValueError(f"spectral_norm: {name} has no elements")
    hook = SpectralNorm(name, n_power_iterations, _weights.output_dim(module, dim), eps)
    left, right = _weights.first_guesses(_weights.as_matrix(weight, hook.dim), eps)
    delattr(module, name)
    setattr(module, name, weight.detach())
    module.register_parameter(f"{name}_orig", weight)
    module.register_buffer(f"{name}_u", left)
    module.register_buffer(f"{name}_v", right)
    module.register_forward_pre_hook(hook)
    return module


def remove_spectral_norm(module: Any, name: str = "weight") -> Any:
    """Undoes `spectral_norm`, keeping the weight's present value."""
    SpectralNorm.take_off(module, name)
    return module
