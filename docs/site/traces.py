"""Gives each example a page of the viewer, and finds the event at which that should open.

Nearly all of such a page is the viewer and the source that it quotes. The site keeps that frame
once, in a script, and an example's page holds only its trace.
"""

import base64
import gzip
import json
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from problems import SiteError
from quotes import Sources

Event = dict[str, Any]
PACKED_TRACE = re.compile(r'(?<=<script type="text/plain" id="trace">)[^<]*')
FRAME = "trace_frame.js"
PAGE = f"""<!DOCTYPE html>
<meta charset="utf-8">
<script src="{FRAME}"></script>
<script>document.write(traceFrame.join("%s"))</script>
"""
# What a chapter is about: the kinds of event, the best first, and the panel that pictures them.
SUBJECTS = {
    "book_allocator": (("block_defer", "block_new"), "Allocator"),
    "book_autocast": (("cast",), ""),
    "book_compile": (("segment",), "Fusion"),
    "book_dataloader": (("batch",), ""),
    "book_ddp": (("collective",), ""),
    "book_dispatcher": (("key",), ""),
    "book_engine": (("node_run",), "Graph"),
    "book_forward_mode": (("tangent",), ""),
    "book_fusion": (("segment",), "Fusion"),
    "book_graph": (("node",), "Graph"),
    "book_iterator": (("plan",), "Elements"),
    "book_sharding": (("collective",), ""),
    "book_streams": (("race", "enqueue"), "Streams"),
    "book_tensorimpl": (("copy", "op"), "Elements"),
    "book_views": (("write",), "Graph"),
    "book_vmap": (("rule",), ""),
}
# The viewer leaves these panels out of a trace that has no such event.
PANEL_NEEDS = {
    "Allocator": "block_new",
    "Elements": "op",
    "Fusion": "segment",
    "Graph": "node",
    "Streams": "enqueue",
}


def opening_event(trace: Event, kinds: tuple[str, ...], lines: range) -> Event | None:
    """The first event of the best kind, by preference from the quoted lines and past the set-up."""
    events = [event["args"] for event in trace["traceEvents"] if event["ph"] != "M"]
    sites = trace["otherData"]["sites"]
    calls: dict[int, Event] = {}  # For each event, the outermost call that it is in.
    for event in events:
        outer = calls.get(event.get("parent", -1), {})
        calls[event["id"]] = outer if outer.get("kind") in ("op", "backward") else event

    def rank(event: Event) -> tuple[bool, int, bool]:
        call = calls[event["id"]]
        is_quoted = "site" in call and sites[call["site"]].get("line") in lines
        is_factory = call["kind"] == "op" and '"tensor"' not in json.dumps(call.get("inputs"))
        return not is_quoted, (*kinds, "op").index(event["kind"]), is_factory

    # A chapter's own subject is worth showing even if it happens in a helper that is not quoted.
    subjects = [event for event in events if event["kind"] in kinds]
    return min(subjects or [e for e in events if e["kind"] == "op"], key=rank, default=None)


@dataclass
class Traces:
    sources: Sources
    recorded: dict[str, dict[str, Event]] = field(default_factory=dict)  # By program and part.
    pages: dict[str, Event] = field(default_factory=dict)
    frame: list[str] = field(default_factory=list)

    def record(self, program: str) -> dict[str, Event]:
        found = {}
        with tempfile.TemporaryDirectory() as folder:
            try:
                self.sources.run(program, "", parts_into=Path(folder))
            except SiteError as error:
                raise SiteError(f"{program}, when traced: {error}") from error
            for page in Path(folder).glob("*.html"):
                text = page.read_text()
                if not (packed := PACKED_TRACE.search(text)):
                    raise SiteError("the viewer's page keeps its trace where traces.py cannot see")
                self.frame = [text[: packed.start()], text[packed.end() :]]
                found[page.stem] = json.loads(gzip.decompress(base64.b64decode(packed[0])))
        return found

    def link(self, program: str, part: str, chapter: str, lines: range = range(0)) -> str | None:
        """The address of the example's trace, or None if it called no operator."""
        if program not in self.recorded:
            self.recorded[program] = self.record(program)
        if (trace := self.recorded[program].get(part)) is None:
            raise SiteError(f"{program}: it wrote no trace of its part {part}")
        kinds, panel = SUBJECTS.get(chapter, ((), ""))
        if (event := opening_event(trace, kinds, lines)) is None:
            return None
        trace["otherData"]["program"] = f"{program}: {part}"
        page = f"trace_{program.replace('.', '_')}_{part}.html"
        self.pages[page] = trace
        present = {each["args"].get("kind") for each in trace["traceEvents"]}
        shown = f"&panel={panel}" if panel and PANEL_NEEDS[panel] in present else ""
        return f"{page}#event={event['id']}{shown}"

    def write(self, site: Path) -> None:
        (site / FRAME).write_text(f"const traceFrame = {json.dumps(self.frame)};\n")
        for page, trace in self.pages.items():
            packed = base64.b64encode(gzip.compress(json.dumps(trace).encode(), mtime=0))
            (site / page).write_text(PAGE % packed.decode())
