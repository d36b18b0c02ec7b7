import html
import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import tensorglass as torch
from tensorglass import _tracing

HERE = Path(__file__).parent


def test_call_site_is_the_users_line_even_through_a_module():
    layer, x = torch.nn.Linear(2, 2), torch.ones(2)
    with torch.trace() as trace:
        layer(x).sum().backward()
    outermost = [e for e in trace.events() if e.site is not None]
    assert {e.kind for e in outermost} == {"module", "op", "backward"}
    assert {(e.site.file, e.site.text) for e in outermost} == {
        (__file__, "layer(x).sum().backward()")
    }


def test_call_site_is_found_while_the_gil_is_released_on_another_thread():
    large = torch.ones(1 << 20)
    with torch.trace(layers=["operator"]) as trace:
        thread = threading.Thread(target=lambda: large.exp())
        thread.start()
        thread.join()
    assert [e.site.function for e in trace.events()] == ["<lambda>"]


def test_trace_of_a_matrix_is_still_the_operator():
    assert torch.trace(torch.eye(3)).item() == torch.trace(input=torch.eye(3)).item() == 3
    with pytest.raises(TypeError):
        torch.trace([[1.0]])


def test_regions_nest_decorate_and_mark_failure():
    @torch.region("inner")
    def fail():
        raise KeyError

    with torch.trace() as trace, pytest.raises(KeyError), torch.region("outer"):
        fail()
    outer, inner = trace.events()
    assert (inner.name, inner.parent, inner.fields) == ("inner", outer.id, {"failed": True})
    assert inner.site.text == "fail()"


def test_region_of_a_generator_may_end_inside_another():
    def steps():
        with torch.region("first"):
            yield

    with torch.trace(layers=["user"]) as trace:
        running = steps()
        next(running)
        with torch.region("second"):
            running.close()
        with torch.region("third"):
            pass
    assert [e.depth for e in trace.events()] == [0, 1, 0]


def test_label_names_a_modules_parameters():
    layer = torch.nn.Linear(2, 3)
    with torch.trace() as trace:
        assert torch.label(layer, "fc") is layer
    sizes = {e.name: e.fields["target"]["sizes"] for e in trace.events()}
    assert sizes == {"fc.weight": [3, 2], "fc.bias": [3]}
    with pytest.raises(TypeError, match="Tensor or a Module"):
        torch.label(3, "three")


def test_work_timed_elsewhere_gets_a_lane():
    with torch.trace() as trace:
        _tracing.interval("worker 3", 2**61, 2**61 + 5000, "data", "batch", "load", batch=7)
    (event,) = trace.events()
    assert (event.thread_name, event.duration_ns, event.fields) == ("worker 3", 5000, {"batch": 7})


def test_json_is_strict_whatever_the_values():
    name = '</script><!-- "\\\n\u2028é'
    with torch.trace() as trace:
        torch.label(torch.full((1,), float("nan")).clamp(-float("inf"), 0.1), name)
        torch.label(torch.ones(1), "é" * 9999 + "x")
    assert "<" not in trace.json()
    rows = json.loads(trace.json(), parse_constant=pytest.fail)["traceEvents"]
    assert name in [row["name"] for row in rows]
    assert next(r for r in rows if r["name"] == "aten::clamp")["args"]["inputs"]["min"] == "-inf"


def test_notebook_gets_the_viewer_in_a_frame():
    with torch.trace() as trace:
        torch.ones(1)
    page = re.fullmatch(r'<iframe srcdoc="([^"]*)" [^>]*></iframe>', trace._repr_html_())[1]
    assert html.unescape(page) == trace.html()


def test_misuse_is_explained(tmp_path):
    with pytest.raises(RuntimeError, match="has not started"):
        torch.trace().text()
    with pytest.raises(RuntimeError, match="No such file"), torch.trace(tmp_path / "no/t.json"):
        pytest.fail("it should not start")
    with pytest.raises(ValueError, match="cannot keep -1"):
        torch.trace(most_events=-1).start()
    with torch.trace() as trace, pytest.raises(RuntimeError, match="only once"):
        trace.start()


def test_exception_in_the_block_still_leaves_the_file(tmp_path):
    with pytest.raises(RuntimeError), torch.trace(tmp_path / "t.txt"):
        torch.ones(2, 3).mm(torch.ones(2, 3))
    assert re.search(r"aten::mm\(.* FAILED", (tmp_path / "t.txt").read_text())


def run(folder, source, *arguments, **environment):
    (folder / "script.py").write_text(source)
    package = str(Path(torch.__file__).parent.parent)
    return subprocess.run(
        [sys.executable, *arguments, "script.py"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": package, **environment},
        capture_output=True,
        text=True,
    )


def test_command_line_traces_a_script_that_fails(tmp_path):
    source = "import torch\nx = torch.ones(2).exp()\nraise KeyError('k')"
    done = run(tmp_path, source, "-m", "tensorglass", "--trace", "t.json")
    other = json.loads((tmp_path / "t.json").read_text())["otherData"]
    assert (done.returncode, other["program"], other["failure"]) == (
        1,
        "script.py",
        "KeyError: 'k'",
    )
    assert [site["text"] for site in other["sites"]] == ["x = torch.ones(2).exp()"]


def test_command_line_refuses_a_bad_path_before_the_script_runs(tmp_path):
    done = run(tmp_path, "print('ran')", "-m", "tensorglass", "--trace", "no/t.html")
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot write a trace to no/t.html" in done.stderr


def test_variable_leaves_a_trace_after_an_interrupt(tmp_path):
    source = "import tensorglass\ntensorglass.ones(2)\nraise KeyboardInterrupt"
    run(tmp_path, source, TENSORGLASS_TRACE="t.txt")
    text = (tmp_path / "t.txt").read_text()
    assert "script.py:2\naten::ones(" in text
    assert 'ended with "KeyboardInterrupt' in text


SCRIPT = """
import ctypes, os, signal, time, torch
weight = torch.ones(2, requires_grad=True)
optimizer = torch.optim.SGD([weight])
for step in range(1, 9):
    weight.sum().backward()
    if step == 6:
        {}
        time.sleep(60)
    optimizer.step()
"""


@pytest.mark.parametrize(
    ("ending", "status", "failure"),
    [
        ("raise KeyError", 1, "KeyError: "),
        ("os.abort()", -signal.SIGABRT, "the signal SIGABRT"),
        ("ctypes.string_at(0)", -signal.SIGSEGV, "the signal SIGSEGV"),
        ("os.kill(os.getpid(), signal.SIGTERM)", -signal.SIGTERM, "the signal SIGTERM"),
    ],
)
def test_last_step_before_a_crash_is_written(tmp_path, ending, status, failure):
    source = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))" + SCRIPT
    done = run(
        tmp_path,
        source.format(ending),
        "-m",
        "tensorglass",
        "--trace",
        "t.json",
        "--trace-steps",
        "last",
    )
    about = json.loads((tmp_path / "t.json").read_text())["otherData"]
    assert about["failure"] == failure
    assert done.returncode == status or "Sanitizer" in done.stderr
    assert [(row["step"], row["whole"]) for row in about["steps"]] == [(5, True), (6, False)]
    assert "the trace in t.json kept step 5 of 5 and what came after; dropped" in done.stderr


def test_range_is_written_while_the_run_goes_on_and_each_rank_has_its_file(tmp_path):
    source = SCRIPT.format("os.kill(os.getpid(), signal.SIGKILL)")
    variables = {
        "TENSORGLASS_TRACE": "t.json",
        "TENSORGLASS_TRACE_STEPS": "2-3",
        "RANK": "1",
        "WORLD_SIZE": "2",
    }
    run(tmp_path, source, "-m", "tensorglass", **variables)
    document = json.loads((tmp_path / "t.rank1.json").read_text())
    assert [row["step"] for row in document["otherData"]["steps"]] == [2, 3]
    assert (document["otherData"]["rank"], document["traceEvents"][0]["pid"]) == (1, 2)


def test_process_that_inherits_the_variable_leaves_the_file_alone(tmp_path):
    source = SCRIPT.format(
        "subprocess.run([sys.executable, '-c', 'import tensorglass'], check=True); os._exit(0)"
    )
    variables = {"TENSORGLASS_TRACE": "t.json", "TENSORGLASS_TRACE_STEPS": "2"}
    done = run(tmp_path, "import subprocess, sys" + source, "-m", "tensorglass", **variables)
    assert (done.returncode, done.stderr.count("the trace in")) == (0, 1)
    assert json.loads((tmp_path / "t.json").read_text())["otherData"]["steps"][0]["step"] == 2


def test_what_is_shared_names_no_home_folder(tmp_path):
    home = tmp_path / "ada lovelace"
    project, packages = home / "project", home / "venv/site-packages"
    for folder in (project / ".git", project / "runs", packages):
        folder.mkdir(parents=True)
    (packages / "library.py").write_text("import tensorglass\ntensorglass.ones(1)")
    (home / "helper.py").write_text("import tensorglass\ntensorglass.ones(1)")
    source = f"""import sys, tensorglass as torch
sys.path += [{str(packages)!r}, {str(home)!r}]
import library, helper
with torch.trace("t.txt"), torch.region("/home/grace/data and a/b / c"):
    torch.ones(1)
open({str(home / "missing")!r})
"""
    run(project / "runs", source, TENSORGLASS_TRACE="t.json", HOME=str(home))
    about = json.loads((project / "runs/t.json").read_text())["otherData"]
    files = {site["file"] for site in about["sites"]}
    assert files == {"site-packages/library.py", "~/helper.py", "runs/script.py"}
    assert about["failure"].endswith("'~/missing'")
    for name in ("t.json", "t.txt"):
        text = (project / "runs" / name).read_text()
        assert "~/data and a/b / c" in text
        assert not any(word in text for word in ("lovelace", "grace", str(tmp_path)))


def shape_of(events):
    """The fields that each kind always has."""
    fields = {}
    for event in events:
        fields[event.kind] = fields.get(event.kind, set(event.fields)) & set(event.fields)
    return fields


@pytest.mark.parametrize(("version", "layers"), [(1, "+counts"), (2, "+values")])
def test_todays_traces_have_all_that_each_version_had(tmp_path, version, layers):
    old = json.loads((HERE / f"version{version}.json").read_text())
    source = (HERE / f"version{version}_program.py").read_text()
    run(tmp_path, source, "-m", "tensorglass", "--trace", "t.json", "--trace-layers", layers)
    new = json.loads((tmp_path / "t.json").read_text())
    assert (old["otherData"]["version"], new["otherData"]["version"]) == (version, 2)
    assert old["otherData"].keys() <= new["otherData"].keys()
    before, now = shape_of(_tracing._events_in(old)), shape_of(_tracing._events_in(new))
    assert len(before) >= 20
    assert {kind: fields - now.get(kind, set()) for kind, fields in before.items()} == {
        kind: set() for kind in before
    }

    manual = (HERE.parents[2] / "docs/trace-format.md").read_text()
    names = {name for kind, fields in now.items() for name in (kind, *fields)}
    assert {name for name in names if not re.search(rf"`(args\.)?{name}`", manual)} == set()
