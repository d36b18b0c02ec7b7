"""NVIDIA's GPUs, their streams and their memory.

In a build without the CUDA backend, each function does what it does in a PyTorch without CUDA.
"""

# ruff: noqa: F403

from types import SimpleNamespace
from typing import Any

from tensorglass import _C, _missing, _streams
from tensorglass._backend import Where
from tensorglass._streams import StreamContext
from tensorglass.cuda._gpus import NO_BACKEND as _NO_BACKEND
from tensorglass.cuda._gpus import Stream as Stream
from tensorglass.cuda._gpus import backend as _backend
from tensorglass.cuda.random import *


class Event(_streams.Event):
    """A mark in a stream of a GPU."""

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if not _C._has_cuda():
            raise RuntimeError(_NO_BACKEND)
        super().__init__(
            "cuda", enable_timing=enable_timing, blocking=blocking, interprocess=interprocess
        )


OutOfMemoryError = _C.OutOfMemoryError
stream = StreamContext
current_device = _backend.current_device
current_stream = _backend.current_stream
default_stream = _backend.default_stream
device = _backend.device
get_per_process_memory_fraction = _backend.get_per_process_memory_fraction
memory_snapshot = _backend.memory_snapshot
memory_summary = _backend.memory_summary
reset_accumulated_memory_stats = _backend.reset_accumulated_memory_stats
reset_peak_memory_stats = _backend.reset_peak_memory_stats
set_device = _backend.set_device
set_per_process_memory_fraction = _backend.set_per_process_memory_fraction
set_stream = _backend.set_stream
synchronize = _backend.synchronize


def is_available() -> bool:
    """Whether tensors can be put on a GPU."""
    return device_count() > 0


def device_count() -> int:
    """How many GPUs this build can use. Without a driver, there are none."""
    return _C._gpu_count()


def is_initialized() -> bool:
    """Whether this process has used one, so that a forked child could not."""
    return _C._is_initialized("cuda")


def init() -> None:
    """Starts the current GPU, as its first use does."""
    default_stream().query()


def get_device_properties(device: Where = None) -> SimpleNamespace:
    """A GPU's `name`, `major`, `minor`, `multi_processor_count`, and `total_memory` in bytes."""
    place = _backend.resolve(device)
    name, major, minor, multiprocessors = _C._gpu_properties(place)
    return SimpleNamespace(
        name=name,
        major=major,
        minor=minor,
        multi_processor_count=multiprocessors,
        total_memory=_C._memory_capacity(place),
    )


def get_device_name(device: Where = None) -> str:
    """What a GPU is called."""
    return str(get_device_properties(device).name)


def get_device_capability(device: Where = None) -> tuple[int, int]:
    """Its compute capability, such as (9, 0)."""
    properties = get_device_properties(device)
    return properties.major, properties.minor


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Whether the current GPU can multiply matrices of bfloat16."""
    return is_available() and get_device_capability() >= (8, 0)


def mem_get_info(device: Where = None) -> tuple[int, int]:
    """The bytes of a GPU that no process has taken, and all its bytes."""
    place = _backend.resolve(device)
    return _C._gpu_free_memory(place), _C._memory_capacity(place)


def empty_cache() -> None:
    """Gives the cached memory that no tensor uses back to the driver."""
    if is_initialized():
        _backend.empty_cache()


def memory_stats(device: Where = None) -> dict[str, int]:
    """The figures of a GPU's allocator. There are none until a GPU has been used."""
    return _backend.memory_stats(device) if is_initialized() else {}


def memory_allocated(device: Where = None) -> int:
    """The bytes that tensors hold."""
    return memory_stats(device).get("allocated_bytes.all.current", 0)


def max_memory_allocated(device: Where = None) -> int:
    """The most bytes that tensors have held."""
    return memory_stats(device).get("allocated_bytes.all.peak", 0)


def memory_reserved(device: Where = None) -> int:
    """The bytes that the allocator has taken from the driver, cached ones included."""
    return memory_stats(device).get("reserved_bytes.all.current", 0)


def max_memory_reserved(device: Where = None) -> int:
    """The most bytes that the allocator has had."""
    return memory_stats(device).get("reserved_bytes.all.peak", 0)


def _sleep(cycles: int) -> None:
    """Keeps the current stream busy. A cycle lasts a nanosecond."""
    init()
    _C._gpu_sleep(int(cycles))


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
