"""The arithmetic of weight and spectral normalisation, which each come in two styles."""

from collections.abc import Callable
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.autograd.grad_mode import no_grad
from tensorglass.nn import functional as F
from tensorglass.nn.functional._operators import functions
from tensorglass.nn.parameter import Parameter


def lengths(weight: Tensor, dim: int | None) -> Tensor:
    """The norm of each slice along `dim`. With None, or -1 as in PyTorch, that of the whole."""
    norm: Callable[..., Tensor] = _C._linalg.linalg_vector_norm
    if dim is None or dim == -1:
        return norm(weight)
    others = [other for other in range(weight.dim()) if other != dim % weight.dim()]
    return norm(weight, 2, others, keepdim=True) if others else functions.abs(weight)


def with_lengths(length: Tensor, direction: Tensor, dim: int | None) -> Tensor:
    """`direction`, scaled so that its slices have the norms `length`."""
    return direction * (length / lengths(direction, dim))


def output_dim(module: Any, dim: int | None) -> int:
    """`dim`, or else the dimension of the module's weight that counts its outputs."""
    return int(getattr(module, "transposed", False)) if dim is None else dim


def as_matrix(weight: Tensor, dim: int) -> Tensor:
    """A row for each slice along `dim`."""
    return functions.reshape(weight.movedim(dim, 0), (weight.shape[dim], -1))


def first_guesses(matrix: Tensor, eps: float) -> list[Tensor]:
    """Random unit vectors, to become the first left and right singular vectors."""
    return [F.normalize(matrix.new_empty(size).normal_(), dim=0, eps=eps) for size in matrix.shape]


@no_grad()
def iterate(matrix: Tensor, first: Tensor, second: Tensor, steps: int, eps: float) -> None:
    """The power method: finds `first` from `second`, then `second` from that, in place."""
    for _ in range(steps):
        first.copy_(F.normalize(matrix.mv(second), dim=0, eps=eps))
        second.copy_(F.normalize(matrix.t().mv(first), dim=0, eps=eps))


def largest_singular_value(matrix: Tensor, left: Tensor, right: Tensor) -> Tensor:
    """The estimate from two vectors. They are copied, since the next call may move them."""
    return functions.dot(left.clone(), matrix.mv(right.clone()))


def check_iterations(count: int) -> None:
    """Refuses a power method with no steps."""
    if count <= 0:
        raise ValueError(f"spectral_norm: n_power_iterations must be positive, not {count}")


class Recompute:
    """A forward pre-hook that computes the attribute `name` from the members `name + suffix`."""

    _suffixes: tuple[str, ...]
    name: str

    def compute_weight(self, module: Any) -> Tensor:
        """The weight, as the members now make it."""
        raise NotImplementedError

    def __call__(self, module: Any, inputs: Any) -> None:
        setattr(module, self.name, self.compute_weight(module))

    @classmethod
    def find(cls, module: Any, name: str) -> Any:
        """The key of such a hook on `module`, or None."""
        hooks = module._forward_pre_hooks.items()
        return next((k for k, hook in hooks if isinstance(hook, cls) and hook.name == name), None)

    @classmethod
    def take_off(cls, module: Any, name: str) -> None:
        """Leaves a plain parameter with the weight's present value."""
        if (key := cls.find(module, name)) is None:
            raise ValueError(f"{type(module).__name__}.{name} has no {cls.__name__}")
        weight = module._forward_pre_hooks.pop(key).compute_weight(module)
        for suffix in ("", *cls._suffixes):
            delattr(module, name + suffix)
        module.register_parameter(name, Parameter(weight.detach()))
