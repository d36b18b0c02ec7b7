"""The CPU in the shape of `torch.cuda`, for scripts that are written for any device.

It has one stream, and finishes each operator before the call returns.
"""

from typing import Any

from tensorglass import _missing, _streams, _types
from tensorglass._backend import Where
from tensorglass._streams import StreamContext

stream = StreamContext


class Stream(_streams.Stream):
    """The CPU's only stream."""

    def __init__(self, priority: int = -1) -> None:
        super().__init__(_types.CPU, priority=priority)


class Event(_streams.Event):
    """A reading of the clock."""

    def __init__(self, enable_timing: bool = False) -> None:
        super().__init__(_types.CPU, enable_timing=enable_timing)


def is_available() -> bool:
    """Whether tensors can be put on the CPU."""
    return True


is_initialized = is_available


def device_count() -> int:
    """All the processors count as one device."""
    return 1


def current_device() -> str:
    """The name of that device."""
    return "cpu"


def set_device(device: Where) -> None:
    """Does nothing, since there is no other to choose."""


def current_stream(device: Where = None) -> Stream:
    """The CPU's only stream."""
    return Stream()


def synchronize(device: Where = None) -> None:
    """Returns at once, since nothing is ever pending."""


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
