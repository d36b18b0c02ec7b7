"""Global switches that scripts set. They keep their values, and no CPU kernel depends on them."""

from typing import Any

__all__ = [
    "are_deterministic_algorithms_enabled",
    "get_num_interop_threads",
    "is_deterministic_algorithms_warn_only_enabled",
    "set_flush_denormal",
    "set_num_interop_threads",
    "use_deterministic_algorithms",
]

_values: dict[str, Any] = {"deterministic": False, "warn_only": False}
_values["interop_threads"] = 1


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
