"""What scripts ask of `torch.cuda` before they settle for the CPU. There is no CUDA backend.

Each function does what it does in a PyTorch that was built without CUDA.
"""

from typing import Any, NoReturn

from tensorglass import _C, _missing, _streams
from tensorglass._backend import Backend, Where
from tensorglass._streams import StreamContext
from tensorglass._tensor import Tensor

_NO_BACKEND = "this build of TensorGlass has no CUDA backend; torch.sim simulates an accelerator"


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    """Raises, since this needs a GPU."""
    raise AssertionError(_NO_BACKEND)


_backend = Backend(_refuse)

OutOfMemoryError = _C.OutOfMemoryError
stream = StreamContext
current_device = _backend.current_device
current_stream = _backend.current_stream
default_stream = _backend.default_stream
device = _backend.device
mem_get_info = _backend.mem_get_info
reset_peak_memory_stats = _backend.reset_peak_memory_stats
set_device = _backend.set_device
set_stream = _backend.set_stream
synchronize = _backend.synchronize
init = get_device_name = get_device_capability = get_device_properties = get_rng_state = _refuse


class Stream(_streams.Stream):
    """A stream of a GPU. None can be made."""

    def __init__(self, device: Where = None, priority: int = 0) -> None:
        raise RuntimeError(_NO_BACKEND)


class Event(_streams.Event):
    """A mark in a stream of a GPU. None can be made."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise RuntimeError(_NO_BACKEND)


def is_available() -> bool:
    """Whether tensors can be put on a GPU."""
    return device_count() > 0


is_initialized = is_available


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Whether a GPU can compute in bfloat16."""
    return is_available()


def device_count() -> int:
    """How many GPUs this build can use."""
    return 0


def manual_seed(seed: int) -> None:
    """Seeds the generator of a GPU. As in PyTorch, it does nothing where there is none."""


def seed() -> None:
    """The same, with a seed that the system picks."""


manual_seed_all = manual_seed
seed_all = seed


def get_rng_state_all() -> list[Tensor]:
    """The state of each GPU's generator."""
    return []


def set_rng_state_all(new_states: list[Tensor]) -> None:
    """Continues from states that `get_rng_state_all` gave. Those of absent GPUs are passed over."""


def empty_cache() -> None:
    """Gives the GPUs' cached memory back. There is none."""


def memory_stats(device: Where = None) -> dict[str, int]:
    """The figures of a GPU's allocator."""
    return {}


def memory_allocated(device: Where = None) -> int:
    """The bytes in use on a GPU."""
    return 0


max_memory_allocated = memory_reserved = max_memory_reserved = memory_allocated


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
