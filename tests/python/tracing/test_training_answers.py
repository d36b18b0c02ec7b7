"""Plants faults in a GPT of 12 layers, and sees that each answer names the module and the line."""

import base64
import contextlib
import gc
import gzip
import json
import math
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import tensorglass as torch
from tensorglass.utils.checkpoint import checkpoint

HERE = Path(__file__).parent
gpt = SimpleNamespace(**runpy.run_path(str(HERE / "small_gpt.py")))
on_each_device = pytest.mark.parametrize("device", ["cpu", "sim"])


def planted(fault=None, layer=2, device="cpu", layers=12):
    model = gpt.GPT(layers).to(device)
    if fault is not None:
        model.h[layer].mlp.fault = fault
    return model


def traced(model, values=True, lr=1e-3, **how):
    optimizer = torch.optim.AdamW(model.parameters(), lr=lr)
    with torch.trace(values=values) as trace:
        gpt.train(model, optimizer, **how)
    return trace


def line_of(function, offset=0):
    return function.__code__.co_firstlineno + offset


def assert_names(finding, kind, module, line):
    assert (finding.kind, finding.module, finding.site.line) == (kind, module, line), finding
    assert finding.site.file.endswith(Path(__file__).name)
    assert f"{module} at {finding.site.file}:{line}".strip() in finding.text


def kinds(report):
    return [finding.kind for finding in report.findings]


def ask(*words):
    command = [sys.executable, "-m", "tensorglass", "--ask", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


# Where did my NaN come from?


def overflow(hidden):
    return (hidden * 1e4).exp()


def write_infinity(hidden):
    hidden[0, 3, 5] = math.inf
    return hidden


def steep_at_zero(hidden):
    return hidden.relu().sqrt() * hidden.detach() + (hidden - hidden.detach()).abs().sqrt()


@on_each_device
@pytest.mark.parametrize("fault", [overflow, write_infinity])
def test_an_infinity_in_layer_2_is_blamed_on_its_line(fault, device):
    report = traced(planted(fault, device=device)).first_nan()
    assert_names(report.findings[0], "origin", "GPT.h.2.mlp", line_of(fault, 1))
    assert len(report.findings) == 1
    assert ("aten::exp" if fault is overflow else "was told to write") in report.findings[0].text
    assert "input self: Float[2, 8, 64]" in report or fault is write_infinity


@on_each_device
def test_a_nan_in_backward_is_blamed_on_the_forward_line(device):
    finding = traced(planted(steep_at_zero, 7, device)).first_nan().findings[0]
    assert_names(finding, "origin", "GPT.h.7.mlp", line_of(steep_at_zero, 1))
    assert "SqrtBackward0" in finding.text
    assert "in backward" in finding.text


def test_masks_and_unwritten_memory_are_not_blamed():
    def scratch(hidden):
        torch.full_like(hidden, math.nan).copy_(hidden.detach())
        out = torch.empty_like(hidden)
        out[:1], out[1:] = hidden[:1], hidden[1:]
        return torch.minimum(out, torch.full((), math.inf))

    report = traced(planted(scratch)).first_nan()
    assert report.findings == []
    assert "GPT.h.0.attn" in report.notes[0]


def test_a_row_that_is_all_masked_is_blamed_on_the_softmax():
    model = planted(layers=5)
    model.h[3].attn.future[2] = True
    finding = traced(model).first_nan().findings[0]
    assert (finding.module, "softmax" in finding.text) == ("GPT.h.3.attn", True)
    assert any("mask from aten::masked_fill" in line for line in finding.details)


def test_a_spoiled_weight_or_input_is_named():
    model = planted(layers=3)
    model.h[2].mlp.up.weight.data[1, 1] = math.inf
    assert "which is GPT.h.2.mlp.up.weight" in traced(model).first_nan().findings[0].text
    data = torch.tensor([1.0, math.nan] * 50)
    with torch.trace(values=True) as trace:
        data.exp().sum()
    assert "found NaN already in its input `self`" in trace.first_nan()


def test_a_nan_that_where_hides_is_found_when_backward_reads_it():
    x = torch.tensor([-1.0, 4.0], requires_grad=True)
    with torch.trace(values=True) as trace:
        y = torch.where(x > 0, x.sqrt(), 0.0).sum()
        assert trace.first_nan().findings == []
        y.backward()
    assert trace.first_nan().findings[0].text.startswith("aten::sqrt at ")


def test_an_overflow_that_the_scaler_catches_is_no_fault():
    layer = torch.nn.Linear(4, 4)
    optimizer = torch.optim.SGD(layer.parameters())
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**20)
    with torch.trace(values=True) as trace:
        with torch.autocast("cpu", torch.float16):
            loss = layer(torch.ones(2, 4)).float().sum()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
    assert kinds(trace.first_nan()) == ["overflow"]


def test_a_trace_without_values_says_so():
    assert "has no values" in traced(planted(layers=1), values=False).first_nan()


# Where does my memory go?


def peak_of(report):
    return report.tables[0].rows["all"]


@on_each_device
def test_the_peak_is_split_by_purpose_and_by_module(device):
    model = planted(device=device)
    optimizer = torch.optim.AdamW(model.parameters())
    gpt.train(model, optimizer)
    with torch.trace() as trace:  # The gradients and Adam's state are older than it.
        gpt.train(model, optimizer, rows=16)
    report = trace.peak_memory()
    weights = sum(4 * weight.numel() for weight in model.parameters())
    peak = peak_of(report)
    assert peak["parameters"] == weights + 12 * gpt.LENGTH**2
    assert peak["gradients"] == weights
    assert 2 * weights <= peak["optimizer"] <= 2 * weights + 4 * len(optimizer.state)
    assert peak["other"] == 0
    assert peak["total"] == sum(peak.values()) - peak["total"]
    # GELU saves its input and `down` saves GELU's result.
    mlp = report.tables[0].rows["GPT.h.5.mlp"]
    assert mlp["activations"] == 2 * 16 * gpt.LENGTH * 4 * gpt.WIDTH * 4
    assert "leak" not in kinds(report)
    assert report.findings[1].module == "GPT.h.*"


@pytest.mark.parametrize("modules", ["h.*", "GPT.h.3"])
def test_checkpointing_saves_what_was_foretold(modules):
    model = planted()
    before = traced(model, values=False, rows=32)
    foretold = before.checkpoint_savings(modules).findings[0].bytes
    model = planted()
    model.run_block = lambda block, x: (
        checkpoint(block, x, use_reentrant=False)
        if modules == "h.*" or block is model.h[3]
        else block(x)
    )
    after = traced(model, values=False, rows=32)
    saved = peak_of(before.peak_memory())["total"] - peak_of(after.peak_memory())["total"]
    assert foretold == pytest.approx(saved, rel=0.05)
    with pytest.raises(ValueError, match='no module called "h.12"'):
        before.checkpoint_savings("h.12")


@on_each_device
def test_a_leaked_graph_is_blamed_on_the_line_that_made_its_root(device):
    kept = []

    def watch(hidden):
        kept.append(hidden.square().mean())
        return hidden

    trace = traced(planted(watch, 5, device), values=False, steps=3)
    finding = trace.peak_memory().findings[0]
    assert_names(finding, "leak", "GPT.h.5.mlp", line_of(watch, 1))
    assert finding.count == 3
    assert finding.bytes >= 3 * 2 * gpt.LENGTH * 4 * gpt.WIDTH * 4


@pytest.mark.parametrize("steps", [2, 4])
def test_a_sum_of_losses_leaks_unless_they_are_detached(steps):
    totals = [torch.zeros(()), torch.zeros(())]

    def add_up(loss):
        totals[0] = totals[0] + loss

    def add_up_detached(loss):
        totals[1] = totals[1] + loss.detach()

    leaky = traced(planted(layers=1), values=False, steps=steps, after=add_up)
    assert_names(leaky.peak_memory().findings[0], "leak", "", line_of(add_up, 1))
    sound = traced(planted(layers=1), values=False, steps=steps, after=add_up_detached)
    assert "leak" not in kinds(sound.peak_memory())


def test_an_evaluation_with_gradients_leaks_and_one_backward_over_many_calls_does_not():
    model, tokens = planted(layers=1), gpt.batch_of(2)
    with torch.trace() as evaluation:
        losses = [model(tokens) for _ in range(4)]
    assert "no_grad" in evaluation.peak_memory().findings[0].remedy
    with torch.trace() as accumulation:
        losses = [model(tokens) for _ in range(4)]
        sum(losses).backward()
    assert "leak" not in kinds(accumulation.peak_memory())


def test_collected_outputs_are_named():
    layer, outputs = torch.nn.Linear(4, 4096), []
    with torch.trace() as trace, torch.no_grad():
        outputs += [layer(torch.ones(4, 4)) for _ in range(4)]
    finding = trace.peak_memory().findings[0]
    assert (finding.kind, finding.bytes) == ("growth", 4 * 4 * 4096 * 4)


@pytest.mark.parametrize("is_traced", [True, False])
def test_an_out_of_memory_error_has_the_table(is_traced):
    gc.collect()
    model = planted(device="sim")
    optimizer = torch.optim.AdamW(model.parameters())
    with torch.trace(steps="last") if is_traced else contextlib.nullcontext():
        gpt.train(model, optimizer)
        model.h[9].mlp.fault = lambda hidden: hidden.new_empty(1 << 40)
        with pytest.raises(torch.OutOfMemoryError, match="sim:0 is out of memory") as error:
            gpt.train(model, optimizer)
    rows = {line.split()[0]: line.split()[1:] for line in str(error.value).splitlines() if line}
    assert " ".join(rows["module"]).startswith("total parameters gradients optimizer activations")
    assert rows["GPT.h.8"].count("-") == 2  # It has all but temporaries and other tensors.
    assert rows["GPT.h.10"].count("-") == 3  # It has not run, and has no activations either.
    assert ("The trace knows of" in str(error.value)) == is_traced


def test_saved_memory_leaves_weights_out():
    layer = torch.nn.Linear(100, 100, bias=False)
    with torch.trace() as trace:
        layer(torch.ones(1, 100, requires_grad=True).exp()).sum().backward()
    assert "saved tensors held 400 bytes in 1 storage" in trace.saved_memory()


# Why do these two runs differ?


def scale(hidden):
    return hidden * 1.001


@pytest.fixture(scope="module")
def reference():
    return traced(planted())


def test_like_runs_agree_bit_for_bit(reference):
    assert "bit for bit" in reference.first_difference(traced(planted()), tolerance=0).summary


@on_each_device
def test_a_diverging_layer_is_named(reference, device):
    other = traced(planted(scale, 7, device))
    for report in (reference.first_difference(other), other.first_difference(reference)):
        assert_names(report.findings[0], "operator", "GPT.h.7.mlp", line_of(scale, 1))
        assert len(report.findings) == 1


def test_a_device_and_another_way_to_attend_are_not_blamed(reference):
    model = planted(device="sim")
    for block in model.h:
        block.attn.is_fused = True
    assert set(kinds(reference.first_difference(traced(model)))) <= {"drift"}


def first_difference(change, **how):
    model = planted(layers=3)
    change(model)
    return traced(planted(layers=3)).first_difference(traced(model, **how)).findings[0]


def test_each_way_to_differ_has_its_kind():
    finding = first_difference(lambda model: model.h[1].attn.out.bias.data[3].add_(0.01))
    assert (finding.kind, finding.module) == ("weight", "GPT.h.1.attn.out")
    finding = first_difference(lambda model: setattr(model.h[2].ln_1, "eps", 1e-3))
    assert (finding.kind, finding.module) == ("argument", "GPT.h.2.ln_1")
    assert "eps=1e-05" in finding.text
    assert first_difference(lambda model: model.double()).kind == "dtype"
    assert first_difference(lambda model: None, rows=3).kind == "shape"
    assert "AdamW" in first_difference(lambda model: None, lr=2e-3).text


def test_a_wrong_gradient_is_blamed_on_its_node():
    def with_slope(slope):
        class Leaky(torch.autograd.Function):
            forward = staticmethod(lambda ctx, x: x.clone())
            backward = staticmethod(lambda ctx, grad: grad * slope)

        return traced(planted(Leaky.apply, 1, layers=3))

    finding = with_slope(1.0).first_difference(with_slope(1.01)).findings[0]
    assert (finding.module, "LeakyBackward" in finding.text) == ("GPT.h.1.mlp", True)


def test_dropout_with_other_seeds_is_told_as_chance():
    def with_seed(seed):
        torch.manual_seed(seed)
        return traced(planted(torch.nn.Dropout(0.1).forward, 1, layers=3))

    assert kinds(with_seed(0).first_difference(with_seed(0))) == []
    assert kinds(with_seed(0).first_difference(with_seed(1))) == ["random"]


def test_compiled_code_is_compared_by_the_values_that_reach_memory():
    def run(factor, compiles):
        model = planted(lambda hidden: (hidden * factor).tanh(), 1, layers=2)
        return traced(torch.compile(model) if compiles else model)

    eager = run(2.0, compiles=False)
    assert set(kinds(eager.first_difference(run(2.0, compiles=True)))) <= {"drift"}
    finding = eager.first_difference(run(2.02, compiles=True)).findings[0]
    assert (finding.module, "aten::mul" in finding.text) == ("GPT.h.1.mlp", True)


def test_a_run_of_real_pytorch_is_compared(tmp_path):
    pytorch = tmp_path / "pytorch.json"
    pytorch.write_bytes(gzip.decompress((HERE / "small_gpt_pytorch.json.gz").read_bytes()))

    def compare(fault):
        with torch.trace(values=True) as trace:
            model = planted(fault, 1, layers=2)
            model.h[1].attn.is_fused = True
            gpt.train(model, torch.optim.AdamW(model.parameters()))
        return trace.first_difference(pytorch)

    assert set(kinds(compare(None))) <= {"drift"}
    assert_names(compare(scale).findings[0], "operator", "GPT.h.1.mlp", line_of(scale, 1))


# Why is it slow?


def of_kind(report, kind):
    return [finding for finding in report.findings if finding.kind == kind]


@on_each_device
def test_an_item_in_the_loop_is_named(device):
    def peek(hidden):
        return hidden if hidden.max().item() < 1e9 else None

    report = traced(planted(peek, 4, device), values=False, steps=2).slowdowns()
    kind = "wait" if device == "sim" else "read"
    finding = next(each for each in of_kind(report, kind) if "item" in each.text)
    assert_names(finding, kind, "GPT.h.4.mlp", line_of(peek, 1))
    assert finding.count == 2
    assert [each.ns for each in report.findings] == sorted(
        (each.ns for each in report.findings), reverse=True
    )


def test_measuring_values_is_not_blamed_for_waits():
    x = torch.ones(100, device="sim")
    with torch.trace(values=True) as trace:
        x.exp().sum()
    assert trace.slowdowns().findings == []


def test_copies_loaders_and_tiny_kernels_are_named():
    def work():
        for (batch,) in torch.utils.data.DataLoader([(torch.ones(64, 64),)] * 3):
            rows = batch[0].t().reshape(-1)
        for i in range(20):
            rows[i] += 1

    with torch.trace() as trace:
        work()
    report = trace.slowdowns()
    for kind, offset, count in (("loader", 1, 3), ("copy", 2, 3), ("tiny", 4, 20)):
        (finding,) = of_kind(report, kind)
        assert_names(finding, kind, "", line_of(work, offset))
        assert finding.count >= count
        assert finding.remedy


def test_a_fallback_is_charged_once(tmp_path):
    def event(number, kind, name, duration, **fields):
        args = {"kind": kind, "id": number, **fields}
        return {"name": name, "ph": "X", "ts": number, "dur": duration, "tid": 0, "args": args}

    events = [
        event(0, "op", "aten::linalg_eig", 100, site=0),
        event(1, "fallback", "aten::linalg_eig", 90, parent=0, device="cuda:0", reason="no kernel"),
        event(2, "sync", "stream", 50, parent=1, device="cuda:0"),
    ]
    other = {"format": "tensorglass-trace", "version": 2, "sites": [{"file": "a.py", "line": 7}]}
    (tmp_path / "gpu.json").write_text(json.dumps({"traceEvents": events, "otherData": other}))
    (finding,) = torch.load_trace(tmp_path / "gpu.json").slowdowns().findings
    assert (finding.kind, finding.ns, finding.site.line) == ("fallback", 90_000, 7)


# Saved traces


@pytest.mark.parametrize("name", ["run.json", "run.html"])
def test_a_saved_trace_gives_the_same_answers(tmp_path, name):
    trace = traced(planted(write_infinity, 1, layers=2))
    trace.save(tmp_path / name)
    saved = torch.load_trace(tmp_path / name)
    for question in ("first_nan", "peak_memory", "slowdowns"):
        assert getattr(saved, question)().json() == getattr(trace, question)().json()
    assert trace.first_difference(saved, tolerance=0).findings == []


def test_the_command_answers_and_writes_a_page(tmp_path):
    first, second, page = tmp_path / "a.json", tmp_path / "b.json", tmp_path / "out.html"
    traced(planted(layers=2)).save(first)
    traced(planted(scale, 1, layers=2)).save(second)
    done = ask("differ", first, second, "--json", "--page", page)
    assert json.loads(done.stdout)["findings"][0]["module"] == "GPT.h.1.mlp"

    packed = page.read_text().partition('id="trace">')[2].partition("<")[0]
    answers = json.loads(gzip.decompress(base64.b64decode(packed)))["answers"]
    assert [answer["question"] for answer in answers] == ["nan", "memory", "slow", "differ"]
    done = ask("memory", tmp_path / "none.json")
    assert (done.returncode, "none.json: No such file" in done.stderr) == (2, True)


def test_a_trace_of_version_1_is_read():
    saved = torch.load_trace(HERE / "version1.json")
    assert peak_of(saved.peak_memory())["total"] > 0
    assert "agree in the shapes and dtypes" in saved.first_difference(saved)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "cut short"),
        ('{"traceEvents": [{"args": {"kind": "op"', "cut short"),
        ("[1]", "some other kind"),
        ("[" * 1000, "nested too deeply"),
        ('{"otherData": {"format": "tensorglass-trace", "version": 99}}', "version 99"),
        ('{"traceEvents": [{"args": {"kind": "op", "id": 0, "parent": 0}}]}', "before its parent"),
        ("<html></html>", "not the viewer's"),
        ('<script type="text/plain" id="trace">H4sI</script>', "damaged"),
    ],
)
def test_what_is_no_trace_is_refused_by_name(tmp_path, text, complaint):
    (tmp_path / "odd.json").write_text(text)
    with pytest.raises(ValueError, match=f"odd.json as a trace: .*{complaint}"):
        torch.load_trace(tmp_path / "odd.json")
