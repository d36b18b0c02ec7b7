"""`Stream` and `Event`, for every kind of device."""

import threading
from typing import Any, TypeVar

from tensorglass import _C, _types
from tensorglass._types import DeviceLike

_AnyStream = TypeVar("_AnyStream", bound="Stream")


class _Displaced(threading.local):
    """For each `with stream:` that this thread is in, the device and the stream to go back to."""

    def __init__(self) -> None:
        self.stack: list[tuple[_types.device, Stream]] = []


_displaced = _Displaced()


def _or_accelerator(device: DeviceLike | None) -> _types.device:
    return _C._accelerator() or _types.CPU if device is None else _types.device(device)


class Stream:
    """A queue of work on a device. Inside `with stream:`, operators are queued on it.

    A new one comes from the device's pool, so after 32 they repeat. `priority` is ignored by the
    devices that have none.
    """

    __module__ = "tensorglass"
    device: _types.device
    stream_id: int

    def __init__(self, device: DeviceLike | None = None, *, priority: int = 0) -> None:
        self.device = _C._resolve_device(_or_accelerator(device))
        self.stream_id = _C._new_stream(self.device, priority)

    @classmethod
    def _of(cls: type[_AnyStream], device: _types.device, stream_id: int) -> _AnyStream:
        stream = object.__new__(cls)
        stream.device, stream.stream_id = device, stream_id
        return stream

    @classmethod
    def _current(cls: type[_AnyStream], device: _types.device) -> _AnyStream:
        return cls._of(_C._resolve_device(device), _C._current_stream(device))

    @property
    def device_index(self) -> int:
        """The index of its device, or -1."""
        return -1 if self.device.index is None else self.device.index

    def query(self) -> bool:
        """Whether all that has been queued has finished."""
        return _C._query_stream(self)

    def synchronize(self) -> None:
        """Waits until it has. Raises the error of any kernel that has failed on the device."""
        _C._synchronize_stream(self)

    def record_event(self, event: "Event | None" = None) -> "Event":
        """Marks the end of what has been queued so far, with `event` or a new one."""
        event = Event(self.device) if event is None else event
        event.record(self)
        return event

    def wait_event(self, event: "Event") -> None:
        """Makes later work on this stream wait for the event's mark. The caller goes on."""
        if not isinstance(event, Event):
            raise TypeError(f"wait_event: expected an Event, not {type(event).__name__}")
        event.wait(self)

    def wait_stream(self, stream: "Stream") -> None:
        """Makes later work on this stream wait for all that `stream` has queued so far."""
        _C._wait_stream(self, stream)

    def __enter__(self: _AnyStream) -> _AnyStream:
        previous = Stream._of(self.device, _C._exchange_stream(self))
        _displaced.stack.append((_C._exchange_device(self.device), previous))
        return self

    def __exit__(self, *error: object) -> None:
        device, stream = _displaced.stack.pop()
        _C._exchange_stream(stream)
        _C._exchange_device(device)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Stream):
            return NotImplemented
        return (self.device, self.stream_id) == (other.device, other.stream_id)

    def __hash__(self) -> int:
        return hash((self.device, self.stream_id))

    def __repr__(self) -> str:
        return (
            f"torch.Stream device_type={self.device.type}, device_index={self.device_index}, "
            f"stream_id={self.stream_id}"
        )


class Event:
    """A mark in a stream, which the host or another stream can wait for.

    Given no device, it is for the kind on which it is first recorded: by default the accelerator,
    or else the simulated device if that is in use. `blocking` changes nothing, since the host
    always sleeps while it waits.
    """

    __module__ = "tensorglass"

    def __init__(
        self,
        device: DeviceLike | None = None,
        *,
        enable_timing: bool = False,
        blocking: bool = False,
        interprocess: bool = False,
    ) -> None:
        if interprocess:
            raise NotImplementedError("Event: TensorGlass cannot share events between processes")
        self._is_bound = device is not None
        self._is_timed = enable_timing
        self.device = _types.device(_or_accelerator(device).type)
        self._handle: Any = _C._new_event(self.device, enable_timing)

    def record(self, stream: Stream | None = None) -> None:
        """Moves the mark to the end of what `stream`, or the current stream, has queued."""
        if stream is None:
            in_use = not self._is_bound and self.device == _types.CPU and _C._is_initialized("sim")
            stream = Stream._current(_types.device("sim" if in_use else self.device.type))
        if not self._is_bound and isinstance(stream, Stream):
            self._handle = _C._new_event(stream.device, self._is_timed)
        _C._record_event(self._handle, stream)
        self.device, self._is_bound = stream.device, True

    def wait(self, stream: Stream | None = None) -> None:
        """Makes later work on `stream`, or on the current stream, wait for the mark."""
        if self._is_bound:
            current = Stream._current(_types.device(self.device.type))
            _C._wait_event(self._handle, current if stream is None else stream)

    def query(self) -> bool:
        """Whether the work before the mark has finished."""
        return _C._query_event(self._handle)

    def synchronize(self) -> None:
        """Waits until it has."""
        _C._synchronize_event(self._handle)

    def elapsed_time(self, end_event: "Event") -> float:
        """The milliseconds from this event to another. Both must be timed, and be reached."""
        if not isinstance(end_event, Event):
            raise TypeError(f"elapsed_time: expected an Event, not {type(end_event).__name__}")
        return _C._elapsed_time(self._handle, end_event._handle)

    def __repr__(self) -> str:
        index = -1 if self.device.index is None else self.device.index
        return f"torch.Event device_type={self.device.type}, device_index={index}"


class StreamContext:
    """Makes a stream current inside a `with`. Given None, it does nothing."""

    def __init__(self, stream: Stream | None) -> None:
        if not isinstance(stream, Stream | None):
            raise TypeError(f"expected a Stream or None, not {type(stream).__name__}")
        self.stream = stream

    def __enter__(self) -> None:
        if self.stream is not None:
            self.stream.__enter__()

    def __exit__(self, *error: object) -> None:
        if self.stream is not None:
            self.stream.__exit__(*error)
