"""Global switches that scripts set. They keep their values, and no CPU kernel depends on them."""

from typing import Any

from tensorglass import _C

__all__ = [
    "are_deterministic_algorithms_enabled",
    "get_float32_matmul_precision",
    "get_num_interop_threads",
    "is_deterministic_algorithms_warn_only_enabled",
    "set_float32_matmul_precision",
    "set_flush_denormal",
    "set_num_interop_threads",
    "use_deterministic_algorithms",
]

_values: dict[str, Any] = {"precision": "highest", "deterministic": False, "warn_only": False}
_values["interop_threads"] = 1


def set_float32_matmul_precision(precision: str) -> None:
    """Permits products of float32 to be less precise. Only a GPU's are, by rounding to TF32."""
    if precision not in ("highest", "high", "medium"):
        raise ValueError(f"the precision {precision!r} is not 'highest', 'high' or 'medium'")
    _values["precision"] = precision
    _C._set_products_allow_tf32(precision != "highest")


def get_float32_matmul_precision() -> str:
    """What `set_float32_matmul_precision` was last given."""
    return str(_values["precision"])


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """Records that a script wants repeatable results. It selects no other kernels."""
    _values.update(deterministic=mode, warn_only=warn_only)


def are_deterministic_algorithms_enabled() -> bool:
    """What `use_deterministic_algorithms` was last given."""
    return bool(_values["deterministic"])


def is_deterministic_algorithms_warn_only_enabled() -> bool:
    """The `warn_only` that it was last given."""
    return bool(_values["warn_only"])


def set_flush_denormal(mode: bool) -> bool:
    """Returns False, which says that tiny numbers cannot be flushed to zero."""
    return False


def set_num_interop_threads(count: int) -> None:
    """Records a size for the pool that runs TorchScript's tasks, of which there are none."""
    if count < 1:
        raise RuntimeError(f"set_num_interop_threads: expected at least 1, not {count}")
    _values["interop_threads"] = count


def get_num_interop_threads() -> int:
    """What `set_num_interop_threads` was last given."""
    return int(_values["interop_threads"])
