"""Records what the library does, and answers questions about it.

with tensorglass.trace("step.html") as trace:
    model(x).sum().backward()
print(trace.copies())
"""

import atexit
import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast, overload

from tensorglass import _C
from tensorglass._answers import Questions
from tensorglass._explain import Answer, Place, clean
from tensorglass._tensor import Tensor

if TYPE_CHECKING:
    from typing_extensions import Self

_Path = str | os.PathLike[str]
_Steps = str | int | range | None
_Function = TypeVar("_Function", bound=Callable[..., Any])
MOST_EVENTS = 200_000


class Event(NamedTuple):
    """One thing that happened. docs/trace-format.md lists the kinds and their fields."""

    id: int
    parent: int | None
    depth: int
    layer: str
    kind: str
    name: str
    time_ns: int
    duration_ns: int | None
    thread: int
    thread_name: str
    source: Place | None
    site: Place | None
    fields: dict[str, Any]


def _events_in(document: dict[str, Any]) -> list[Event]:
    sources = [Place(**place) for place in document["otherData"]["sources"]]
    sites = [Place(**place) for place in document["otherData"]["sites"]]
    thread_names = {}
    events: list[Event] = []
    for row in document["traceEvents"]:
        fields = row["args"]
        if row["ph"] == "M":
            thread_names[row["tid"]] = fields["name"]
            continue
        parent = fields.pop("parent", None)
        event = Event(
            id=fields.pop("id"),
            parent=parent,
            depth=0 if parent is None else events[parent].depth + 1,
            layer=row["cat"],
            kind=fields.pop("kind"),
            name=row["name"],
            time_ns=round(row["ts"] * 1000),
            duration_ns=round(row["dur"] * 1000) if "dur" in row else None,
            thread=row["tid"],
            thread_name=thread_names[row["tid"]],
            source=sources[fields.pop("src")] if "src" in fields else None,
            site=sites[fields.pop("site")] if "site" in fields else None,
            fields=fields,
        )
        events.append(event)
    return events


def _spelled(steps: _Steps) -> str:
    if isinstance(steps, range):
        if steps.step != 1 or not steps:
            raise ValueError(f"a trace keeps steps that follow one another, and not {steps}")
        return f"{steps[0]}-{steps[-1]}"
    if isinstance(steps, bool) or not isinstance(steps, str | int | None):
        raise TypeError(f"`steps` should be a str, an int or a range, not {type(steps).__name__}")
    return "" if steps is None else clean(str(steps))


class Trace(Questions):
    """Records the events of every thread, inside a `with` or between `start` and `stop`.

    `path` is written when it stops, and its ending picks the form: `.txt`, `.json` or `.html`.
    `layers` are those to record, by default all but "counts" and "values", which the keywords of
    those names add. `steps` are those of training to keep, from 1: "3-5", "3-", "last", "last:3",
    or "nan" for the first with a NaN and the one before. It keeps no more than `most_events`, and
    counts those that it drops. In a notebook, a trace shows as the viewer.
    """

    def __init__(
        self,
        path: _Path | None = None,
        *,
        layers: Iterable[str] | None = None,
        counts: bool = False,
        most_events: int = MOST_EVENTS,
        steps: _Steps = None,
        values: bool = False,
    ) -> None:
        names = [layers] if isinstance(layers, str) else list(layers or ())
        file = b"" if path is None else os.fsencode(path)
        self._options = (file, names, counts, most_events, _spelled(steps), values)
        self._record: object = None

    def start(self) -> "Self":
        """Starts recording. Raises at once if the path cannot be written, or an option is wrong."""
        if self._record is not None:
            raise RuntimeError("a trace records only once; make another")
        self._record = _C._trace_start(*self._options)
        return self

    def stop(self) -> None:
        """Stops recording, and writes the file if there is one. What has been recorded stays."""
        _C._trace_stop(self._started())

    def __enter__(self) -> "Self":
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _started(self) -> object:
        if self._record is None:
            raise RuntimeError("this trace has not started: use it in a `with`, or call start()")
        return self._record

    def _snapshot(self) -> object:
        return _C._saved_from(self._started())

    def events(self) -> list[Event]:
        """The events so far, in order."""
        import json

        return _events_in(json.loads(_C._trace_own_json(self._started())))

    def dropped(self) -> int:
        """How many events were recorded and not kept."""
        return _C._trace_dropped(self._started())

    def kept(self) -> Answer:
        """A sentence that says which steps were kept, and what was dropped."""
        return Answer(_C._trace_kept(self._started()))

    def text(self, *, full: bool = False) -> Answer:
        """The events as a tree. `full` adds the finer ones, sites, strides, keys and times."""
        return Answer(_C._trace_text(self._started(), full))

    def json(self) -> str:
        """The events in Chrome's trace format, which Perfetto opens."""
        return _C._trace_json(self._started())

    def html(self) -> str:
        """The viewer, as one page that holds the events."""
        return _C._trace_html(self._started())

    def save(self, path: _Path) -> None:
        """Writes one of those three, by the ending of `path`. The file is whole or not there."""
        _C._trace_save(self._started(), os.fsencode(path))

    def modules(self, depth: int | None = None) -> Answer:
        """The time, FLOPs, bytes and memory of each module, to `depth` below the outermost."""
        if depth is not None and depth < 0:
            raise ValueError(f"a depth cannot be {depth}; leave it out for every level")
        return Answer(_C._trace_modules(self._started(), -1 if depth is None else depth))

    def copies(self) -> Answer:
        """Which calls copied a tensor, and why."""
        return Answer(_C._trace_copies(self._started()))

    def why_dtype(self, subject: Tensor | str) -> Answer:
        """Why a tensor, or the one with this label, has its dtype."""
        subject = clean(subject) if isinstance(subject, str) else subject
        return Answer(_C._trace_why_dtype(self._started(), subject))

    def who_holds(self, subject: Tensor | str | int | None = None) -> Answer:
        """What keeps a storage alive: that of a tensor or a label, or the one with this number.

        With no subject, it answers for the storages that the trace saw being made and not freed.
        """
        subject = clean(subject) if isinstance(subject, str) else subject
        return Answer(_C._trace_who_holds(self._started(), subject))

    def saved_memory(self) -> Answer:
        """Which tensors, weights apart, were saved for backward when they took the most memory."""
        return Answer(_C._trace_saved_memory(self._started()))

    def __str__(self) -> str:
        return repr(self) if self._record is None else self.text()

    def _repr_html_(self) -> str | None:
        if self._record is None:
            return None
        import html

        style = "width:100%;height:720px;border:0"
        return f'<iframe srcdoc="{html.escape(self.html())}" style="{style}"></iframe>'


@overload
def trace(input: Tensor) -> Tensor: ...
@overload
def trace(
    path: _Path | None = None,
    *,
    layers: Iterable[str] | None = None,
    counts: bool = False,
    most_events: int = MOST_EVENTS,
    steps: _Steps = None,
    values: bool = False,
) -> Trace: ...
def trace(*args: Any, **kwargs: Any) -> Tensor | Trace:
    """A `Trace` for a `with` statement; or given a matrix, the sum of its diagonal, as in torch."""
    is_path = not args or args[0] is None or isinstance(args[0], str | bytes | os.PathLike)
    if is_path and "input" not in kwargs:
        return Trace(*args, **kwargs)
    return cast(Tensor, _C._functions.trace(*args, **kwargs))


def label(subject: Any, name: str = "") -> Any:
    """Names a tensor in the traces that are recording, and returns it.

    Given a module, it names each parameter and buffer, after `name` if there is one.
    """
    if isinstance(subject, Tensor):
        _C._trace_label(subject, clean(name))
    elif not hasattr(subject, "named_parameters"):
        raise TypeError(f"label: expected a Tensor or a Module, not {type(subject).__name__}")
    elif _C._trace_enabled():
        for own_name, tensor in (*subject.named_parameters(name), *subject.named_buffers(name)):
            _C._trace_label(tensor, clean(own_name))
    return subject


def note(text: str, about: Tensor | None = None, *, panel: str = "") -> None:
    """Adds a stop to the tour of the traces that are recording.

    The viewer shows `text` there, with the tensor that it is `about`, and brings forward the
    `panel` of that name, such as "Graph".
    """
    _C._trace_note(clean(text), about, clean(panel))


def end_step() -> None:
    """Ends a traced step, in a loop that has no optimizer. From then on, optimizers end none."""
    _C._trace_end_step()


class span:
    """Reports an event of the library's that lasts as long as a `with`."""

    def __init__(self, layer: str, kind: str, name: str, **fields: int | str | None) -> None:
        self._description = (layer, kind, name, fields)
        self._open: list[object] = []

    def __enter__(self) -> None:
        self._open.append(_C._trace_open(self._description) if _C._trace_enabled() else None)

    def __exit__(self, error_type: type[BaseException] | None, *rest: object) -> None:
        if (opened := self._open.pop()) is not None:
            _C._trace_close(opened, error_type not in (None, StopIteration, GeneratorExit))


class region(span):
    """Names a stretch of the program in the traces that are recording: a `with`, or a decorator."""

    def __init__(self, name: str, args: str | None = None) -> None:
        super().__init__("user", "region", clean(name), args=args and clean(args))

    def __call__(self, function: _Function) -> _Function:
        @functools.wraps(function)
        def in_region(*args: Any, **kwargs: Any) -> Any:
            with region(self._description[2]):
                return function(*args, **kwargs)

        return cast(_Function, in_region)


def interval(
    lane: str, start_ns: int, end_ns: int, layer: str, kind: str, name: str, **fields: int | str
) -> None:
    """Reports an event that another process timed with `time.monotonic_ns`."""
    if _C._trace_enabled():
        _C._trace_interval((layer, kind, name, fields), lane, start_ns, end_ns)


def set_program(name: str) -> None:
    """Says which script is running, and that call sites lie outside this package."""
    folder = os.path.dirname(os.path.abspath(name)) if os.path.isfile(name) else ""
    package = os.path.dirname(__file__) + os.sep
    _C._trace_set_program(clean(package), clean(os.path.basename(name)), os.fsencode(folder))


@atexit.register
def _write_owed_traces() -> None:
    # After a KeyboardInterrupt, Python ends by a signal, and the library's own handler never runs.
    error = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
    _C._trace_finish_all("" if error is None else clean(f"{type(error).__name__}: {error}"))


set_program(next(iter(getattr(sys, "argv", ())), "") or "python")
