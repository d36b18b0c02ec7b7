"""What the built-in layers share."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from tensorglass import _C, _types
from tensorglass._tensor import Tensor
from tensorglass.nn import init
from tensorglass.nn.parameter import Parameter

Device: TypeAlias = _types.DeviceLike | None
DType: TypeAlias = _types.dtype | None
#: A value for each axis, or one for all.
PerAxis: TypeAlias = int | Sequence[int]


def new_parameter(sizes: Sequence[int], device: Device, dtype: DType, wanted: bool = True) -> Any:
    """A parameter whose elements are not set, or None if it is not `wanted`."""
    return Parameter(_C._functions.empty(sizes, device=device, dtype=dtype)) if wanted else None


def reset_affine(weight: Tensor, bias: Tensor | None) -> None:
    """Draws a weight and then its bias, evenly within 1 over the root of the fan-in."""
    if weight.numel() > 0:
        init.kaiming_uniform_(weight, a=math.sqrt(5))
    if bias is not None:
        fan_in = math.prod(weight.shape[1:])
        bound = 1 / math.sqrt(fan_in) if fan_in else 0
        init.uniform_(bias, -bound, bound)


def per_axis(value: Any, axes: int) -> tuple[Any, ...]:
    """A tuple as it is, and anything else once for each axis."""
    return tuple(value) if isinstance(value, Iterable) else (value,) * axes


def check_rank(module: Any, input: Tensor, *ranks: int) -> None:
    """Raises unless the input has one of these numbers of dimensions."""
    if input.dim() not in ranks:
        raise ValueError(
            f"{type(module).__name__}: expected {' or '.join(map(str, ranks))} dimensions, "
            f"not the sizes {list(input.shape)}"
        )


def settings(module: Any, *always: str, **unless: Any) -> str:
    """`name=value` for the attributes `always`, and for the others if not at the value given."""
    changed = (name for name, usual in unless.items() if getattr(module, name) != usual)
    return ", ".join(f"{name}={getattr(module, name)}" for name in (*always, *changed))


def keywords(module: Any, *names: str) -> dict[str, Any]:
    """These attributes, for a function whose arguments have the same names."""
    return {name: getattr(module, name) for name in names}


def listed(*parts: object) -> str:
    """The parts that are not empty, with commas."""
    return ", ".join(str(part) for part in parts if part != "")


def add_scale_and_shift(
    module: Any, sizes: Sequence[int], affine: bool, bias: bool, device: Device, dtype: DType
) -> None:
    """Gives a normalisation its `weight` and `bias`, or None for either."""
    module.register_parameter("weight", new_parameter(sizes, device, dtype, affine))
    module.register_parameter("bias", new_parameter(sizes, device, dtype, affine and bias))


def reset_scale_and_shift(weight: Tensor | None, bias: Tensor | None) -> None:
    """Makes them the identity."""
    if weight is not None:
        init.ones_(weight)
    if bias is not None:
        init.zeros_(bias)
