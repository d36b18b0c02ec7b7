"""`profile`: starts and stops a trace by a schedule, and shows it in PyTorch's terms."""

import collections
import enum
import gzip
import json
import os
import socket
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tensorglass import _C, _registered
from tensorglass._tracing import Trace, region
from tensorglass._waiting import wait_for_devices
from tensorglass.profiler._event_list import EventList
from tensorglass.profiler._events import Wanted, function_events
from tensorglass.profiler._schedule import ProfilerAction, _default_schedule_fn

_MOST_EVENTS = 2_000_000
_RECORDING = (ProfilerAction.RECORD, ProfilerAction.RECORD_AND_SAVE)


class ProfilerActivity(enum.Enum):
    """Whose time to measure. Any but `CPU` adds the work that operators queue on a device."""

    CPU = 0
    XPU = 1
    CUDA = 2
    MTIA = 3
    HPU = 4
    PrivateUse1 = 5


def supported_activities() -> set[ProfilerActivity]:
    """Those that there is a device for."""
    return {ProfilerActivity.CPU, *([ProfilerActivity.CUDA] if _C._gpu_count() else [])}


record_function = region


class profile:
    """Records inside a `with`. Under a `schedule`, call `step()` after each step of the run."""

    def __init__(
        self,
        *,
        activities: Iterable[ProfilerActivity] | None = None,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Callable[["profile"], object] | None = None,
        record_shapes: bool = False,
        profile_memory: bool = False,
        with_stack: bool = False,
        with_flops: bool = False,
        with_modules: bool = False,
        acc_events: bool = False,
    ) -> None:
        # `with_modules` is about TorchScript's modules, of which there are none.
        self.activities = set(activities or supported_activities())
        self.schedule, self.on_trace_ready = schedule or _default_schedule_fn, on_trace_ready
        self.record_steps, self.acc_events = schedule is not None, acc_events
        self.step_num = 0
        self.current_action = self.schedule(0)
        self._wanted = Wanted(record_shapes or with_flops, profile_memory, with_stack, with_flops)
        self._layers = ["operator", "autograd", "data", "user", *["memory"] * profile_memory]
        self._layers += (
            ["stream"] if self.activities != {ProfilerActivity.CPU} or not activities else []
        )
        self._traces: list[Trace] = []
        self._is_recording = False
        self._step: region | None = None
        self._events: EventList | None = None
        self._metadata: dict[str, Any] = {}

    def _begin_step(self) -> None:
        if self.current_action in _RECORDING and not self._is_recording:
            kept = self._traces if self.acc_events else []
            trace = Trace(layers=self._layers, most_events=_MOST_EVENTS, steps="1-")
            self._traces = [*kept, trace.start()]
            self._is_recording = True
        if self.record_steps and self._is_recording:
            self._step = region(f"ProfilerStep#{self.step_num}")
            self._step.__enter__()

    def _end_step(self, ends_cycle: bool) -> None:
        if self._step is not None:
            self._step.__exit__(None)
            self._step = None
        if not (ends_cycle and self._is_recording):
            return
        if "stream" in self._layers:
            wait_for_devices()
        self._traces[-1].stop()
        self._is_recording, self._events = False, None
        if dropped := self._traces[-1].dropped():
            message = f"the profile keeps {_MOST_EVENTS} events and lacks the last {dropped}"
            warnings.warn(f"{message}; give it a schedule", stacklevel=3)
        if self.on_trace_ready is not None:
            self.on_trace_ready(self)

    def start(self) -> None:
        """Begins the first step."""
        _registered.profilers.append(self)
        self._begin_step()

    def step(self) -> None:
        """Ends one step, and begins the next."""
        ended, self.step_num = self.current_action, self.step_num + 1
        self.current_action = self.schedule(self.step_num)
        self._end_step(ended is not ProfilerAction.RECORD or self.current_action not in _RECORDING)
        self._begin_step()

    def stop(self) -> None:
        """Ends the last step."""
        if self in _registered.profilers:
            _registered.profilers.remove(self)
        self._end_step(ends_cycle=True)

    def __enter__(self) -> "profile":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _finished(self) -> list[Trace]:
        if self._is_recording:
            raise RuntimeError("the profiler is still recording; ask once it has stopped")
        return self._traces

    def events(self) -> EventList:
        """The calls of the last cycle, or with `acc_events` of all."""
        traces = self._finished()
        if self._events is None:
            calls = (function_events(trace.events(), self._wanted) for trace in traces)
            self._events = EventList(call for cycle in calls for call in cycle)
        return self._events

    def key_averages(
        self,
        group_by_input_shape: bool = False,
        group_by_stack_n: int = 0,
        group_by_overload_name: bool = False,
    ) -> EventList:
        """See `EventList.key_averages`."""
        return self.events().key_averages(
            group_by_input_shape, group_by_stack_n, group_by_overload_name
        )

    def add_metadata(self, key: str, value: str) -> None:
        """Adds a text to the files that `export_chrome_trace` writes."""
        self._metadata[key] = value

    def add_metadata_json(self, key: str, value: str) -> None:
        """The same, for a value that is spelled as JSON."""
        self._metadata[key] = json.loads(value)

    def export_chrome_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the last cycle in the trace's format. A name that ends in .gz is compressed."""
        if not (traces := self._finished()):
            raise RuntimeError("the profiler has recorded no step")
        text = traces[-1].json()
        if self._metadata:
            text = json.dumps(self._metadata | json.loads(text))
        data = text.encode()
        Path(path).write_bytes(gzip.compress(data) if os.fspath(path).endswith(".gz") else data)

    def export_stacks(
        self, path: str | os.PathLike[str], metric: str = "self_cpu_time_total"
    ) -> None:
        """Writes the folded stacks that a flame graph is drawn from."""
        totals: collections.Counter[str] = collections.Counter()
        for event in self.events():
            names, call = [], event
            while call is not None:
                names.append(call.key)
                call = call.cpu_parent
            frames = ("_".join(n.replace(";", " ").split()) for n in [*event.stack, *names[::-1]])
            totals[";".join(frames)] += round(getattr(event, metric.replace("cuda", "device")))
        Path(path).write_text("".join(f"{stack} {n}\n" for stack, n in totals.items() if n > 0))


def tensorboard_trace_handler(
    dir_name: str, worker_name: str | None = None, use_gzip: bool = False
) -> Callable[[profile], None]:
    """An `on_trace_ready` that writes each cycle to a new file in a folder."""

    def write(profiler: profile) -> None:
        os.makedirs(dir_name, exist_ok=True)
        worker = worker_name or f"{socket.gethostname()}_{os.getpid()}"
        name = f"{worker}.{time.time_ns()}.pt.trace.json" + (".gz" if use_gzip else "")
        profiler.export_chrome_trace(os.path.join(dir_name, name))

    return write
