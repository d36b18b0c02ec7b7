"""Every kind of event leads to a chapter of the book that is about it."""

import re

import tensorglass as torch
from viewer_pages import ROOT

# What the title or a heading of the chapter must say: by "kind name", or kind, or else layer.
TOPICS = {
    "operator": "dispatcher",
    "dispatch": "dispatcher",
    "key AutogradCPU": "graph",
    "key AutocastCPU": "mixed precision",
    "key ADInplaceOrView": "in-place",
    "key Conjugate": "conjugate",
    "key SparseCPU": "sparse",
    "key Python": "modes",
    "transform": "levels",
    "rule": "batching rule",
    "fallback": "has no kernel",
    "kernel": "cpu kernels",
    "kernel fused relu": "fusion",
    "kernel loops y": "loop compiler",
    "segment": "segment",
    "program": "fusion",
    "compile": "first use",
    "library_plan": "cuda libraries",
    "engine_timed": "cuda libraries",
    "iterator": "tensoriterator",
    "tensor": "tensorimpl",
    "tensor_new": "intrusive_ptr",
    "tensor_free": "intrusive_ptr",
    "view": "views",
    "write": "writes",
    "counts": "count",
    "memory": "storage",
    "segment_": "segments",
    "block_": "blocks",
    "autograd": "engine",
    "node": "graph",
    "node_free": "graph",
    "save": "saves",
    "tangent": "forward mode",
    "autocast": "mixed precision",
    "data": "dataloader",
    "stream": "stream",
    "capture": "capture",
    "capture_": "capture",
    "replay": "replay",
    "module": "modules",
    "optimizer": "optimizers",
    "role": "memory",
    "distributed": "data parallelism",
    "user": "trace",
}


def documented_kinds():
    """(layer, kind) for each kind that the format's page lists."""
    kinds = (ROOT / "docs/trace-format.md").read_text().split("\n## Kinds")[1]
    for layer, text in re.findall(r"^### `(\w+)`\n(.*?)(?=^##|\Z)", kinds, re.M | re.S):
        for table in re.findall(r"^\| Kind .*?(?=\n\n|\Z)", text, re.M | re.S):
            for cell in re.findall(r"^\| (`.*?) \|", table, re.M):
                yield from ((layer, kind) for kind in re.findall(r"`(\w+)`", cell))


def test_every_kind_has_a_sentence_and_a_chapter_about_it(show, tmp_path):
    with torch.trace(tmp_path / "any.html"):
        torch.ones(1)
    page = show(tmp_path / "any.html")
    layers = {kind: layer for layer, kind in documented_kinds()}
    assert len(layers) > 50
    assert page.evaluate("(kinds) => kinds.filter((it) => !SENTENCES.has(it))", [*layers]) == []

    def headings(kind, name="", device="cpu"):
        event = {"kind": kind, "layer": layers[kind], "name": name, "args": {"device": device}}
        path = page.evaluate("chapterFor", event)
        assert path, f"{kind} has no chapter"
        return " ".join(re.findall(r"^#+ .*", (ROOT / path).read_text(), re.M)).lower()

    for kind, layer in layers.items():
        topic = TOPICS.get(kind) or TOPICS.get(kind.split("_")[0] + "_") or TOPICS[layer]
        assert topic in headings(kind), kind
    for event, topic in TOPICS.items():
        assert " " not in event or topic in headings(*event.split(" ", 1)), event
    assert "cuda kernels" in headings("kernel", "pointwise Add", "cuda:0")
