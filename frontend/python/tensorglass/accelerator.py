"""The accelerator of this machine, for scripts that do not care which kind it is.

The simulated device is never chosen unasked. To choose it, set `TENSORGLASS_ACCELERATOR=sim`.
"""

from typing import Any

from tensorglass import _C, _missing, _types
from tensorglass._backend import Backend


def current_accelerator(check_available: bool = False) -> _types.device | None:
    """Its kind, as a device without an index; None if there is no accelerator."""
    return _C._accelerator()


def device_count() -> int:
    """How many devices it has."""
    kind = current_accelerator()
    return 0 if kind is None else _C._device_count(kind)


def is_available() -> bool:
    """Whether there is an accelerator."""
    return device_count() > 0


def empty_host_cache() -> None:
    """Gives the pinned memory that no tensor uses back to the system."""
    _C._empty_host_cache()


def _kind() -> str:
    kind = current_accelerator()
    if kind is None:
        raise RuntimeError(
            "there is no accelerator; TENSORGLASS_ACCELERATOR=sim chooses the simulated one"
        )
    return kind.type


_backend = Backend(_kind)

current_device_index = current_device_idx = _backend.current_device
set_device_index = set_device_idx = _backend.set_device
current_stream = _backend.current_stream
device_index = _backend.device
empty_cache = _backend.empty_cache
get_memory_info = _backend.mem_get_info
max_memory_allocated = _backend.max_memory_allocated
max_memory_reserved = _backend.max_memory_reserved
memory_allocated = _backend.memory_allocated
memory_reserved = _backend.memory_reserved
memory_stats = _backend.memory_stats
reset_accumulated_memory_stats = _backend.reset_accumulated_memory_stats
reset_peak_memory_stats = _backend.reset_peak_memory_stats
set_stream = _backend.set_stream
synchronize = _backend.synchronize


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
