"""What the ranks' collectives tell about time: how their clocks differ, and who was late.

The ranks' parts in one collective have the same `group` and `sequence`.
"""

import collections
import math
from collections.abc import Iterable
from typing import Any

_Event = dict[str, Any]

# No rank can finish one of these before every rank has begun it.
_NEEDS_EVERYONE = {"all_reduce", "all_gather", "reduce_scatter", "barrier"}
_ROWS_SHOWN = 200


def _key(event: _Event) -> tuple[str, int]:
    return event["args"]["group"], event["args"]["sequence"]


def _of_kind(events: Iterable[_Event], kind: str) -> list[_Event]:
    found = (each for each in events if each["args"].get("kind") == kind)
    return [each for each in found if "sequence" in each["args"]]


def _finished(events: Iterable[_Event]) -> list[_Event]:
    found = _of_kind(events, "collective")
    return [each for each in found if not {"failed", "unfinished"} & each["args"].keys()]


# [clocks]
def clock_offsets(documents: dict[int, dict[str, Any]]) -> dict[int, float]:
    """The microseconds to add to each rank's times.

    The machines' own clocks are believed, unless by them a rank would finish a collective before
    another had begun it. Each collective bounds the offset from both sides.
    """
    origin = min(each["otherData"]["clock"]["unix_us"] for each in documents.values())
    windows: dict[tuple[str, int], tuple[float, float]] = {}  # The last start, and the first end.
    offsets = {}
    for rank, document in documents.items():
        own = [e for e in _finished(document["traceEvents"]) if e["name"] in _NEEDS_EVERYONE]
        shared = [(each, windows[_key(each)]) for each in own if _key(each) in windows]
        least = max((start - e["ts"] - e["dur"] for e, (start, _) in shared), default=-math.inf)
        most = min((end - e["ts"] for e, (_, end) in shared), default=math.inf)
        offset = document["otherData"]["clock"]["unix_us"] - origin
        offsets[rank] = offset if least <= offset <= most else (least + most) / 2
        for each in own:
            start, end = windows.get(_key(each), (-math.inf, math.inf))
            began = each["ts"] + offsets[rank]
            windows[_key(each)] = max(start, began), min(end, began + each["dur"])
    earliest = min(offsets.values())
    return {rank: offset - earliest for rank, offset in offsets.items()}


# [clocks]


def _rank(event: _Event) -> int:
    return int(event["pid"]) - 1


def _ns(microseconds: float) -> int:
    return round(microseconds * 1000)


def _mark_waits(events: list[_Event]) -> list[list[_Event]]:
    """Splits each part into the wait for the last rank and the rest. Returns the parts together."""
    parts = collections.defaultdict(list)
    for event in _finished(events):
        parts[_key(event)].append(event)
    for together in parts.values():
        last = max(together, key=lambda each: each["ts"])
        for event in together:
            if (waited := min(last["ts"] - event["ts"], event["dur"])) > 0:
                event["args"] |= {"waited_us": round(waited, 3), "waited_for": _rank(last)}
    return list(parts.values())


def _table(title: str, columns: str, rows: list[dict[str, Any]]) -> dict[str, Any]:
    named = (column.split(":") for column in columns.split(","))
    heads = [{"name": name, "unit": unit} for name, unit in named]
    return {"title": title, "columns": heads, "rows": [row | {"depth": 0} for row in rows]}


def who_waited(events: list[_Event]) -> dict[str, Any]:
    """Adds `waited_us` and `waited_for` to the collectives, and sums them up for the viewer."""
    collectives = _mark_waits(events)
    parts = [event for together in collectives for event in together]
    busy, waited, blocked, late = (collections.defaultdict[int, float](float) for _ in range(4))
    longest: dict[int, _Event] = {}
    for event in parts:
        own = event["args"].get("waited_us", 0)
        busy[_rank(event)] += event["dur"] - own
        waited[_rank(event)] += own
        if own:
            late[culprit := event["args"]["waited_for"]] += own
            if own > longest.get(culprit, {"args": {"waited_us": 0}})["args"]["waited_us"]:
                longest[culprit] = event
    for event in _of_kind(events, "collective_wait"):
        blocked[_rank(event)] += event["dur"]

    def label(event: _Event) -> str:
        return f"{event['name']} of {event['args'].get('label') or event['args']['sequence']}"

    findings = [
        {
            "kind": "wait",
            "text": f"The others waited {time / 1000:.1f} ms in all for rank {rank}.",
            "details": [
                f"The longest wait was rank {_rank(longest[rank])}'s, in the "
                f"{label(longest[rank])}: {longest[rank]['args']['waited_us'] / 1000:.1f} ms."
            ],
            "event": longest[rank]["args"]["id"],
            "ns": _ns(time),
        }
        for rank, time in sorted(late.items(), key=lambda item: -item[1])
    ]
    ranks = [
        {"cells": [f"rank {r}", *(_ns(each[r]) for each in (busy, waited, blocked, late))]}
        for r in sorted(busy)
    ]
    calls = []
    for together in collectives[:_ROWS_SHOWN]:
        first, last = (pick(together, key=lambda each: each["ts"]) for pick in (min, max))
        times = _ns(last["ts"] - first["ts"]), _ns(last["dur"])
        cells = [label(last), last["args"].get("bytes", 0), f"rank {_rank(last)}", *times]
        calls.append({"cells": cells, "event": first["args"]["id"]})
    shown = f"The table has the first {_ROWS_SHOWN} collectives."
    return {
        "question": "ranks",
        "title": "Who waited for whom?",
        "summary": f"{len(busy)} ranks made {len(collectives)} collectives. Each ends only once "
        "its last rank has begun it. A rank is blocked while its program waits for one, which "
        "on a device includes the wait for the kernels before it.",
        "findings": findings,
        "tables": [
            _table(
                "Ranks",
                "rank:text,transferring:ns,waiting for others:ns,blocked:ns,waited for:ns",
                ranks,
            ),
            _table("Collectives", "call:text,size:bytes,last:text,late by:ns,then took:ns", calls),
        ],
        "notes": [shown] if len(collectives) > _ROWS_SHOWN else [],
    }
