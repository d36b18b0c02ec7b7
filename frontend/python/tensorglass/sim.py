"""The simulated accelerator, `sim:0` and `sim:1`, in the shape of `torch.cuda`.

Its streams are threads that run the CPU's kernels after their operators have returned. It is no
faster than the CPU. It draws random numbers from the CPU's generator, so results are the CPU's.
"""

from types import SimpleNamespace
from typing import Any

from tensorglass import _C, _missing, _streams, random
from tensorglass._backend import Backend, Where
from tensorglass._streams import StreamContext
from tensorglass._tensor import Tensor


class Stream(_streams.Stream):
    """A stream from the pool of a simulated device. They all have one priority."""

    def __init__(self, device: Where = None, priority: int = 0) -> None:
        super().__init__(_backend.resolve(device), priority=priority)


class Event(_streams.Event):
    """A mark in a stream of a simulated device."""

    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        super().__init__(
            "sim", enable_timing=enable_timing, blocking=blocking, interprocess=interprocess
        )


_backend = Backend(lambda: "sim", Stream)

OutOfMemoryError = _C.OutOfMemoryError
stream = StreamContext
current_device = _backend.current_device
current_stream = _backend.current_stream
default_stream = _backend.default_stream
device = _backend.device
empty_cache = _backend.empty_cache
get_per_process_memory_fraction = _backend.get_per_process_memory_fraction
max_memory_allocated = _backend.max_memory_allocated
max_memory_reserved = _backend.max_memory_reserved
mem_get_info = _backend.mem_get_info
memory_allocated = _backend.memory_allocated
memory_reserved = _backend.memory_reserved
memory_snapshot = _backend.memory_snapshot
memory_stats = _backend.memory_stats
memory_summary = _backend.memory_summary
reset_accumulated_memory_stats = _backend.reset_accumulated_memory_stats
reset_peak_memory_stats = _backend.reset_peak_memory_stats
set_device = _backend.set_device
set_per_process_memory_fraction = _backend.set_per_process_memory_fraction
set_stream = _backend.set_stream
synchronize = _backend.synchronize

manual_seed = manual_seed_all = random.manual_seed
seed = seed_all = random.seed
initial_seed = random.initial_seed


def is_available() -> bool:
    """Whether tensors can be put on it. It is a part of every build."""
    return device_count() > 0


def device_count() -> int:
    """How many simulated devices there are."""
    return _C._device_count("sim")


def is_initialized() -> bool:
    """Whether this process has used one, so that a forked child could not."""
    return _C._is_initialized("sim")


def init() -> None:
    """Starts the devices, as their first use does."""
    default_stream().query()


def is_bf16_supported() -> bool:
    """Whether it has kernels for bfloat16. It has all of the CPU's."""
    return True


def get_device_name(device: Where = None) -> str:
    """What a device is called."""
    return f"Simulated device {_backend.resolve(device).index}"


def get_device_properties(device: Where = None) -> SimpleNamespace:
    """A device's `name`, and its `total_memory` in bytes."""
    return SimpleNamespace(name=get_device_name(device), total_memory=mem_get_info(device)[1])


def get_rng_state(device: Where = None) -> Tensor:
    """The state of the generator that a device draws from, which is the CPU's."""
    _backend.resolve(device)
    return random.get_rng_state()


def set_rng_state(new_state: Tensor, device: Where = None) -> None:
    """Continues from a state that `get_rng_state` gave."""
    _backend.resolve(device)
    random.set_rng_state(new_state)


def sleep(milliseconds: float) -> None:
    """Queues a kernel that keeps the current stream busy for a while, and uses no processor."""
    _C._sim_sleep(milliseconds)


def _sleep(cycles: int) -> None:
    """The same in cycles, as `torch.cuda` has it. A cycle lasts a nanosecond."""
    sleep(cycles / 1e6)


def check_streams(enabled: bool = True) -> bool:
    """Switches the race checker, as `TENSORGLASS_CHECK_STREAMS=1` does. Returns the old setting."""
    return _C._check_streams(enabled)


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
