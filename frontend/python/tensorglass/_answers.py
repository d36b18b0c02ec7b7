"""The questions that a trace answers about a training run, whether it is in memory or in a file.

print(tensorglass.load_trace("run.html").first_nan())
"""

import os
from typing import Any, NamedTuple

from tensorglass import _C
from tensorglass._explain import Answer, Place, clean

_Path = str | os.PathLike[str]


class Finding(NamedTuple):
    """One thing that an answer points at. docs/answers.md lists the kinds."""

    kind: str
    text: str
    details: list[str]
    remedy: str = ""
    event: int | None = None
    module: str = ""
    site: Place = Place()
    bytes: int = 0
    ns: int = 0
    count: int = 0  # type: ignore[assignment]


class Table(NamedTuple):
    """Figures: for each row's name, such as a module's path, its number in each column."""

    title: str
    rows: dict[str, dict[str, int]]


class Report(Answer):
    """An answer in words, which also has its parts as data."""

    summary: str
    findings: list[Finding]
    tables: list[Table]
    notes: list[str]
    _json: str

    def json(self) -> str:
        """All of it as a JSON object."""
        return self._json


def _table(table: dict[str, Any]) -> Table:
    names = [column["name"] for column in table["columns"][1:]]
    cells = [row["cells"] for row in table["rows"]]
    return Table(table["title"], {row[0]: dict(zip(names, row[1:], strict=True)) for row in cells})


def _report(forms: tuple[str, str]) -> Report:
    import json

    report = Report(forms[0])
    report._json = forms[1]
    parts = json.loads(forms[1])
    report.summary, report.notes = parts["summary"], parts["notes"]
    report.tables = [_table(table) for table in parts["tables"]]
    report.findings = [
        Finding(**finding | {"site": Place(**finding.get("site", {}))})
        for finding in parts["findings"]
    ]
    return report


class Questions:
    """What a `Trace` and a `SavedTrace` can both be asked."""

    def _snapshot(self) -> object:
        raise NotImplementedError

    def first_nan(self) -> Report:
        """The call that made the first NaN or infinity that lasts. It needs a trace with values."""
        return _report(_C._saved_first_nan(self._snapshot()))

    def peak_memory(self) -> Report:
        """What the memory held at its peak, by purpose and by module, and what piles up."""
        return _report(_C._saved_peak_memory(self._snapshot()))

    def checkpoint_savings(self, modules: str) -> Report:
        """What checkpointing `modules` would do to the peak: "h.3", or "h.*" for each of a list."""
        return _report(_C._saved_checkpoint_savings(self._snapshot(), clean(modules)))

    def first_difference(
        self, other: "Questions | _Path", tolerance: float | None = None
    ) -> Report:
        """The first call at which shapes, dtypes or values part from those of another trace.

        `tolerance` is the share of a tensor's norm by which values may differ. Each dtype has a
        default that allows for rounding, and 0 compares bit for bit.
        """
        second = other if isinstance(other, Questions) else SavedTrace(other)
        return _report(_C._saved_first_difference(self._snapshot(), second._snapshot(), tolerance))

    def slowdowns(self) -> Report:
        """The waits, hidden copies, fallbacks, loader stalls and tiny kernels, costliest first."""
        return _report(_C._saved_slowdowns(self._snapshot()))


class SavedTrace(Questions):
    """A trace that was read from a `.json` or `.html` file, of any version."""

    def __init__(self, path: _Path) -> None:
        self._events = _C._saved_read(os.fsencode(path))
        self._path = os.path.abspath(os.fsencode(path))

    def _snapshot(self) -> object:
        return self._events

    def copies(self) -> Answer:
        """Which calls copied a tensor, and why."""
        return Answer(_C._saved_copies(self._events))

    def who_holds(self) -> Answer:
        """What keeps alive the storages that the trace saw being made and not freed."""
        return Answer(_C._saved_who_holds(self._events))

    def saved_memory(self) -> Answer:
        """Which tensors, weights apart, were saved for backward when they took the most memory."""
        return Answer(_C._saved_saved_memory(self._events))

    def modules(self, depth: int | None = None) -> Answer:
        """The time, FLOPs, bytes and memory of each module, to `depth` below the outermost."""
        if depth is not None and depth < 0:
            raise ValueError(f"a depth cannot be {depth}; leave it out for every level")
        return Answer(_C._saved_modules(self._events, -1 if depth is None else depth))

    def html(self, *answers: Report | str) -> str:
        """The viewer for its file, with a panel for each of `answers`, a `Report` or its JSON."""
        more = [each.json() if isinstance(each, Report) else each for each in answers]
        return _C._saved_html(self._events, self._path, more)


def load_trace(path: _Path) -> SavedTrace:
    """Reads a trace from a `.json` or `.html` file, to ask it questions."""
    return SavedTrace(path)
