"""One trace of all the ranks, on one clock.

    python -m tensorglass.distributed.traces all.html run.rank0.json run.rank1.json

Each rank records its own trace. Merging renumbers their events, aligns their clocks, and works out
for each collective who waited for whom. `torchrun --trace` and `trace_ranks` do it all.
"""

import argparse
import contextlib
import heapq
import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tensorglass import _C
from tensorglass import distributed as dist
from tensorglass._tracing import Trace
from tensorglass.distributed import _waits

__all__ = ["merge", "save_merged", "trace_ranks"]

_Document = dict[str, Any]
_Path = str | os.PathLike[str]

# The fields whose numbers each rank counts from 1, and what they count.
_COUNTED = {
    **dict.fromkeys(("tensor", "alias_of", "of"), "tensor"),
    **dict.fromkeys(("node", "wraps", "roots"), "node"),
    **{name: name for name in ("storage", "work", "mark")},
}


class _Numbers:
    """Gives each rank's objects numbers above those of the ranks before it."""

    def __init__(self) -> None:
        self._highest = dict.fromkeys(_COUNTED.values(), 0)
        self._base, self._suffix = dict(self._highest), ""

    def begin(self, rank: int, is_first: bool) -> None:
        self._base, self._suffix = dict(self._highest), "" if is_first else f" of rank {rank}"

    def shifted(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            # An operator's arguments have names of their own, such as `device`.
            return {
                name: self.shifted(item, "" if key == "inputs" else name)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.shifted(item, key) for item in value]
        if key in _COUNTED and type(value) is int and value > 0:
            kind = _COUNTED[key]
            value += self._base[kind]
            self._highest[kind] = max(self._highest[kind], value)
        elif key == "device" and isinstance(value, str) and ":" in value:
            value += self._suffix  # Each process has a `sim:0` of its own.
        return value


def _in_rank_order(documents: Sequence[_Document]) -> dict[int, _Document]:
    by_rank = {}
    for document in documents:
        other = document.get("otherData", {}) if isinstance(document, dict) else {}
        if other.get("format") != "tensorglass-trace" or "rank" not in other:
            raise ValueError("merge: each trace must be one that a single rank has recorded")
        if other["rank"] in by_rank:
            raise ValueError(f"merge: there are two traces of rank {other['rank']}")
        by_rank[other["rank"]] = document
    if not by_rank:
        raise ValueError("merge: there are no traces")
    return dict(sorted(by_rank.items()))


def merge(documents: Sequence[_Document]) -> _Document:
    """One trace out of the ranks' own, each as `json.load` gives it.

    The tables of steps and modules are those of the first rank.
    """
    by_rank = _in_rank_order(documents)
    offsets, numbers = _waits.clock_offsets(by_rank), _Numbers()
    first = next(iter(by_rank))
    other = {k: v for k, v in by_rank[first]["otherData"].items() if k not in ("rank", "clock")}
    other |= {"sources": [], "sites": [], "dropped": 0, "ranks": []}
    if "steps" in other:
        other["steps"] = [step | {"ts": step["ts"] + offsets[first]} for step in other["steps"]]
    names: list[_Document] = []
    lanes, streams = 0, []
    for rank, document in by_rank.items():
        own, pid, first_lane = document["otherData"], rank + 1, lanes
        numbers.begin(rank, rank == first)
        name = {"name": f"rank {rank}"}
        names.append({"name": "process_name", "ph": "M", "pid": pid, "args": name})
        events = []
        for row in document["traceEvents"]:
            if "tid" not in row:
                continue
            row = row | {"pid": pid, "tid": first_lane + row["tid"]}
            lanes = max(lanes, row["tid"] + 1)
            if row["ph"] == "M":
                if row["name"] == "thread_name":
                    names.append(row | {"args": {"name": f"rank {rank}: {row['args']['name']}"}})
                continue
            row |= {"ts": round(row["ts"] + offsets[rank], 3), "args": numbers.shifted(row["args"])}
            for key, table in (("src", "sources"), ("site", "sites")):
                if key in row["args"]:
                    row["args"][key] += len(other[table])
            events.append(row)
        streams.append(events)
        for key in ("sources", "sites", "dropped"):
            other[key] += own[key]
        other["ranks"].append({"rank": rank, "offset_us": round(offsets[rank], 3)})
        if "failure" in own and "failure" not in other:
            other["failure"] = f"rank {rank}: {own['failure']}"

    events = list(heapq.merge(*streams, key=lambda event: event["ts"]))
    ids = {(event["pid"], event["args"]["id"]): new for new, event in enumerate(events)}
    for event in events:
        for key in {"id", "parent"} & event["args"].keys():
            event["args"][key] = ids[event["pid"], event["args"][key]]
    answers = [_waits.who_waited(events)]
    merged = {"traceEvents": names + events, "otherData": other, "answers": answers}
    return merged | {"displayTimeUnit": "ns"}


def _check_path(path: _Path) -> Path:
    if Path(path).suffix not in (".json", ".html"):
        raise ValueError(f"a trace of all ranks is written as .json or .html, not as {path}")
    if not Path(path).absolute().parent.is_dir():
        raise FileNotFoundError(f"there is no folder for the trace {path}")
    return Path(path)


def save_merged(path: _Path, documents: Sequence[_Document]) -> None:
    """Merges, and writes JSON or the viewer's page. The file is whole or not there."""
    path, text = _check_path(path), json.dumps(merge(documents), separators=(",", ":"))
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(_C._viewer_page(text) if path.suffix == ".html" else text, "utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def trace_ranks(path: _Path, **options: Any) -> Iterator[Trace]:
    """Traces a `with` on every rank, and then rank 0 writes them as one. Options are `Trace`'s."""
    rank, size = dist.get_rank(), dist.get_world_size()
    if rank == 0:
        _check_path(path)
    with Trace(**options) as own:
        yield own
    document = json.loads(own.json())
    document["otherData"] |= {"rank": rank, "world_size": size}
    documents: Any = [None] * size if rank == 0 else None
    dist.gather_object(document, documents, 0)
    if rank == 0:
        save_merged(path, documents)


@contextlib.contextmanager
def _gathering(path: str | None, is_whole_job: bool) -> Iterator[str | None]:
    """For `torchrun --trace`: gives the ranks a name to write to, and merges what they wrote.

    A job that fails leaves a trace too. On several machines, each rank's own file is left.
    """
    if path is None:
        yield None
    elif not is_whole_job:
        yield str(_check_path(path).absolute().with_suffix(".rank{rank}.json"))
    else:
        _check_path(path)
        with tempfile.TemporaryDirectory() as folder:
            try:
                yield os.path.join(folder, "rank{rank}.json")
            finally:
                if files := list(Path(folder).glob("rank*.json")):
                    save_merged(path, [json.loads(each.read_bytes()) for each in files])


def _main() -> None:
    parser = argparse.ArgumentParser(description="Merges the traces of a job's ranks into one.")
    parser.add_argument("output", help="a .html page or a .json file")
    parser.add_argument("traces", nargs="+", type=Path, help="each rank's .json")
    arguments = parser.parse_args()
    try:
        save_merged(arguments.output, [json.loads(each.read_bytes()) for each in arguments.traces])
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    _main()
