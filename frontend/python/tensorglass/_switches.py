"""Global switches that scripts set."""

from tensorglass import _C

__all__ = [
    "are_deterministic_algorithms_enabled",
    "get_deterministic_debug_mode",
    "get_num_interop_threads",
    "is_deterministic_algorithms_warn_only_enabled",
    "set_deterministic_debug_mode",
    "set_flush_denormal",
    "set_num_interop_threads",
    "use_deterministic_algorithms",
]

_values = {"interop_threads": 1}
_DEBUG_MODES = ("default", "warn", "error")


def use_deterministic_algorithms(mode: bool, *, warn_only: bool = False) -> None:
    """Makes every operator give the same bits each time for the same arguments.

    On the CPU they do anyway. On a GPU an operator takes a slower, ordered kernel. One that has
    none raises a RuntimeError, or with `warn_only` warns. New memory is filled too: see
    `torch.utils.deterministic`.
    """
    for name, value in (("mode", mode), ("warn_only", warn_only)):
        if not isinstance(value, bool):
            raise TypeError(f"use_deterministic_algorithms: {name} should be a bool, not {value!r}")
    _C._set_deterministic_algorithms(mode, warn_only)


def are_deterministic_algorithms_enabled() -> bool:
    """What `use_deterministic_algorithms` was last given."""
    return _C._get_deterministic_algorithms()


def is_deterministic_algorithms_warn_only_enabled() -> bool:
    """The `warn_only` that it was last given."""
    return _C._get_deterministic_algorithms_warn_only()


def set_deterministic_debug_mode(debug_mode: int | str) -> None:
    """The same switch as one value: 0 or "default", 1 or "warn", 2 or "error"."""
    if not isinstance(debug_mode, int | str):
        raise TypeError(f"the debug mode should be an int or a str, not {debug_mode!r}")
    level = _DEBUG_MODES.index(debug_mode) if debug_mode in _DEBUG_MODES else debug_mode
    if level not in (0, 1, 2):
        raise RuntimeError(f"the debug mode {debug_mode!r} is not 0, 1, 2 or one of {_DEBUG_MODES}")
    _C._set_deterministic_algorithms(level != 0, level == 1)


def get_deterministic_debug_mode() -> int:
    """0 if deterministic algorithms are off, 1 if they only warn, and else 2."""
    if not are_deterministic_algorithms_enabled():
        return 0
    return 1 if is_deterministic_algorithms_warn_only_enabled() else 2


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
    return _values["interop_threads"]
