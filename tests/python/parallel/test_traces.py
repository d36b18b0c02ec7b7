"""The trace of all ranks."""

import copy
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tensorglass as torch
import tensorglass.distributed as dist
from tensorglass import nn
from tensorglass.distributed import traces


def events_of(document, kind):
    return [each for each in document["traceEvents"] if each["args"].get("kind") == kind]


@pytest.mark.ranks(2)
def test_it_shows_buckets_inside_backward_and_who_was_late():
    layers = nn.Sequential(*(nn.Linear(4, 4, bias=False) for _ in range(3))).to("sim")
    model = nn.parallel.DistributedDataParallel(layers, bucket_cap_mb=0)
    model(torch.ones(4, device="sim")).sum().backward()
    store = dist.FileStore("signal", 2)

    def signal_once_sending(grad):
        while not any(each.kind == "collective" for each in own.events()):
            time.sleep(0.01)
        store.set("started", "yes")

    with traces.trace_ranks("all.json") as own:
        loss = model(torch.ones(4, device="sim")).sum()
        if dist.get_rank() == 0:
            layers[0].weight.register_hook(signal_once_sending)
        else:  # Rank 1 starts backward once rank 0 has sent its first buckets.
            store.get("started")
        loss.backward()
    if dist.get_rank() == 1:
        return
    merged = json.loads(Path("all.json").read_text())
    events = [each for each in merged["traceEvents"] if each["ph"] != "M"]
    assert [each["args"]["id"] for each in events] == list(range(len(events)))
    for event in events:
        if "parent" in event["args"]:
            assert events[event["args"]["parent"]]["tid"] == event["tid"]
    made = [each["args"]["storage"] for each in events_of(merged, "storage_new")]
    assert len(made) == len(set(made))
    for pid in (1, 2):
        buckets = [each for each in events_of(merged, "bucket") if each["pid"] == pid]
        assert [each["args"]["parameters"] for each in buckets] == [[f"{n}.weight"] for n in "210"]
        assert {each["args"]["phase"] for each in buckets} == {"backward"}
    first = events_of(merged, "collective")[0]
    assert (first["pid"], first["args"]["label"], first["args"]["waited_for"]) == (1, "bucket 0", 1)
    assert any("for rank 1" in each["text"] for each in merged["answers"][0]["findings"])


def trace_of(rank, unix_us, *spans):
    fields = {"kind": "collective", "group": "0"}
    rows = [
        {"name": "all_reduce", "ph": "X", "ts": ts, "dur": dur, "tid": 0}
        | {"args": fields | {"id": n, "sequence": n + 1}}
        for n, (ts, dur) in enumerate(spans)
    ]
    other = {"format": "tensorglass-trace", "rank": rank, "clock": {"unix_us": unix_us}}
    return {"traceEvents": rows, "otherData": other | {"sources": [], "sites": [], "dropped": 0}}


@pytest.mark.parametrize("error_us", [0, 5e6, -3600e6])
def test_a_wrong_clock_is_put_right_by_the_collectives(error_us):
    # Rank 1 began 400 after rank 0, and is 300 late for the first and 100 early for the second.
    given = [
        trace_of(1, 400 + error_us, (900, 10), (1500, 110)),
        trace_of(0, 0, (1000, 310), (2000, 10)),
    ]
    untouched = copy.deepcopy(given)
    merged = traces.merge(given)
    assert given == untouched
    assert merged["otherData"]["ranks"] == [
        {"rank": 0, "offset_us": 0},
        {"rank": 1, "offset_us": 400},
    ]
    waits = [(e["pid"], e["args"].get("waited_us")) for e in events_of(merged, "collective")]
    assert waits == [(1, 300), (2, None), (2, 100), (1, None)]


def test_what_cannot_be_merged_is_refused(tmp_path):
    for given, message in [([], "no traces"), ([{}], "single rank"), ([trace_of(0, 0)] * 2, "two")]:
        with pytest.raises(ValueError, match=message):
            traces.merge(given)
    with pytest.raises(ValueError, match=".json or .html"):
        traces.save_merged(tmp_path / "all.txt", [trace_of(0, 0)])


def test_torchrun_traces_an_unchanged_script(tmp_path):
    script = "import torch, torch.distributed as d; d.init_process_group('gloo')\n"
    (tmp_path / "job.py").write_text(script + "d.all_reduce(torch.ones(2))")
    command = [sys.executable, "-m", "tensorglass.distributed.run", "--standalone"]
    command += ["--nproc-per-node=2", "--trace=all.json", "job.py"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=600)
    merged = json.loads((tmp_path / "all.json").read_text())
    sums = [each for each in events_of(merged, "collective") if each["name"] == "all_reduce"]
    assert sorted(each["pid"] for each in sums) == [1, 2]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["all.json", "job.py"]
