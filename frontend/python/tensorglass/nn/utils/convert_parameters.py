"""All of a model's parameters as one vector, and back."""

from collections.abc import Iterable

from tensorglass import _C
from tensorglass._tensor import Tensor

__all__ = ["parameters_to_vector", "vector_to_parameters"]


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """The elements of each parameter in turn."""
    vector: Tensor = _C._functions.cat([parameter.reshape(-1) for parameter in parameters])
    return vector


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Makes each parameter in turn look at the next stretch of `vec`, whose memory they share."""
    if not isinstance(vec, Tensor):
        raise TypeError(f"vector_to_parameters: expected a tensor, not a {type(vec).__name__}")
    parameters = list(parameters)
    counts = [parameter.numel() for parameter in parameters]
    if sum(counts) > len(vec):
        raise RuntimeError(f"vector_to_parameters: {len(vec)} elements cannot fill {sum(counts)}")
    stretches = vec.detach()[: sum(counts)].split(counts)
    for parameter, stretch in zip(parameters, stretches, strict=True):
        parameter.data = stretch.view_as(parameter)
