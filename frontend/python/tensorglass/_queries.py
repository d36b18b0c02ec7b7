"""Functions that ask about a tensor, and the settings of printing."""

import math

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.storage import UntypedStorage

__all__ = [
    "is_complex",
    "is_floating_point",
    "is_inference",
    "is_storage",
    "is_tensor",
    "numel",
    "set_printoptions",
]

# Precision, threshold, edge items and line width.
_PROFILES = {"default": (4, 1000, 3, 80), "short": (2, 1000, 2, 80), "full": (4, math.inf, 3, 80)}


def is_tensor(obj: object) -> bool:
    """Whether `obj` is a tensor."""
    return isinstance(obj, Tensor)


def is_storage(obj: object) -> bool:
    """Whether `obj` is a storage."""
    return isinstance(obj, UntypedStorage)


def is_floating_point(input: Tensor) -> bool:
    """Whether the elements are real numbers."""
    return input.is_floating_point()


def is_complex(input: Tensor) -> bool:
    """Whether the elements are complex, which they never are."""
    return input.is_complex()


def is_inference(input: Tensor) -> bool:
    """Whether the tensor was made in inference mode."""
    return bool(input.is_inference())


def numel(input: Tensor) -> int:
    """The number of elements."""
    return input.numel()


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: float | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Changes how tensors print. `profile` is "default", "short" or "full"."""
    if profile is not None and profile not in _PROFILES:
        raise ValueError(f"set_printoptions: '{profile}' is not one of {', '.join(_PROFILES)}")
    presets = _PROFILES[profile] if profile else (None,) * 4
    given = (precision, threshold, edgeitems, linewidth)
    chosen = [
        preset if value is None else value for value, preset in zip(given, presets, strict=True)
    ]
    _C._set_print_options(*(v if v is None else int(min(v, 2**62)) for v in chosen), sci_mode)
