"""Steps, modules and costs, on two steps out of a longer run."""

import json
import re

import pytest
import tensorglass as torch
from viewer_pages import VISIT_EVERYTHING, chosen, page_from_json, panel
from viewer_runs import GPT, train

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("training") / "run.html"
    model = GPT()
    with torch.trace(path, steps="2-3") as trace:
        train(model, 4)
    return path, trace


def rows_under_the_chosen(page):
    return page.evaluate(
        "cursor.event.children.filter((it) => it.dur).map((it) => rowWords(it)[0])"
    )


def test_it_says_which_steps_were_kept_and_goes_to_one(show, run):
    page = show(run[0])
    expect(page.locator("body")).to_contain_text(json.loads(run[1].json())["otherData"]["kept"])
    menu = page.get_by_label("Training step")
    expect(menu.locator("option")).to_have_text(["2 of 4 steps", "Step 2", "Step 3"])
    menu.select_option("3")
    expect(chosen(page)).to_contain_text("step 3")
    assert page.evaluate("eventAtPlace(axis.from + 1).args.step") == 3
    assert page.evaluate(VISIT_EVERYTHING) == []


def test_calls_fold_by_module_in_both_passes(show, run):
    page = show(run[0], "#module=h&step=3")
    assert rows_under_the_chosen(page) == ["h.0", "h.1", "h.2"]
    page = show(run[0], "#module=h&step=3&n=2")
    expect(page.locator("p.sentence").last).to_contain_text("Backward ran")
    assert rows_under_the_chosen(page) == ["h.2", "h.1", "h.0"]
    page = show(run[0], "#op=gelu&in=h.1&step=3")
    expect(page.locator("[aria-label='This step'] nav")).to_contain_text("step 3 › GPT.h.1.mlp.1")
    misplaced = """() => trace.events.filter(({ kind, dur, args }, id) => dur && kind !== "module"
      && trace.events[id].enclosing("module")?.name !== args.module).length"""
    assert page.evaluate(misplaced) == 0


def test_the_graph_folds_by_module_and_opens_where_it_is_clicked(show, run):
    page = show(run[0], "#module=h")
    folded = panel(page, "Graph").locator(".folded .name")
    outer = ["GPT.wte", "GPT.wpe", "GPT.h.0", "GPT.h.1", "GPT.h.2", "GPT.ln_f", "GPT.head"]
    assert sorted(folded.all_text_contents()) == sorted(outer)
    page.locator(".folded", has_text="GPT.h.1").click()
    inner = [f"GPT.h.1.{name}" for name in ("ln_1", "qkv", "proj", "ln_2", "mlp")]
    assert sorted(folded.all_text_contents()) == sorted({*outer, *inner} - {"GPT.h.1"})
    page.locator(".trail").get_by_role("button", name="GPT").click()
    expect(folded.filter(has_text=re.compile(r"GPT\.h\b"))).to_have_text(["GPT.h"])
    page.get_by_role("button", name="Flat").click()
    expect(folded).to_have_count(0)
    expect(page.locator(".leaf .name", has_text="h.2.qkv.weight")).to_have_count(1)


def test_a_module_that_is_called_twice_is_two_boxes(show, tmp_path):
    shared = torch.nn.Tanh()
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), shared, torch.nn.Linear(2, 2), shared)
    with torch.trace(tmp_path / "twice.html"):
        model(torch.ones(2))
    page = show(tmp_path / "twice.html", "#module=Sequential")
    page.get_by_role("button", name="Folded").click()
    names = page.locator(".folded .name").all_text_contents()
    assert sorted(names) == [f"Sequential.{i}" for i in (0, 1, 1, 2)]


def test_the_table_of_modules_folds_and_leads_to_their_calls(show, run):
    page = show(run[0])
    modules = panel(page, "Modules")
    modules.locator("[data-module='GPT.h.2.mlp']").click()
    expect(page.locator("#pane-words h2 .title")).to_have_text("GPT.h.2.mlp")
    parameters = 4 * (8 * 32 + 32 + 32 * 8 + 8)
    expect(modules.locator(".current td").last).to_have_text(f"{parameters / 1024:.3} KiB")
    modules.locator("[data-module='GPT.h'] .twisty").click()
    expect(modules.locator("[data-module^='GPT.h.']")).to_have_count(0)


def test_memory_tells_the_optimizers_state_from_the_rest(show, run):
    size = sum(parameter.nbytes for parameter in GPT().parameters())
    page = show(run[0])
    parts = page.evaluate("memories[0].peak.parts")
    assert parts[0] == size
    assert 2 * size <= parts[2] < 2.1 * size  # Adam has two moments, and a count of steps.


def test_a_kernel_stands_where_its_work_and_its_time_put_it(show, run, tmp_path):
    trace = json.loads(run[1].json())
    trace["otherData"]["machine"] = {"cpu": {"flops": {"Float": 1e10}, "bandwidth": 1e9}}
    calls = [e for e in trace["traceEvents"] if e["name"] == "aten::addmm"]
    calls[0]["dur"] = 2.0
    calls[0]["args"].update(flops=20_000, traffic=100, roofline=1.0, bound="compute")
    page = show(page_from_json(json.dumps(trace), tmp_path), "#op=addmm")
    page.get_by_role("button", name="100% of the roofline").click()
    roofline = page.get_by_role("tabpanel", name="Roofline")
    expect(roofline.locator("svg .name")).to_have_text("addmm, 10 GFLOP/s")
    level = re.search(r"([\d.]+)H", roofline.locator(".roof").get_attribute("d"))[1]
    assert float(roofline.locator(".point.current").get_attribute("cy")) == pytest.approx(
        float(level)
    )
    name = roofline.locator("tbody td").first.text_content().split()[0]
    roofline.locator("tbody tr").first.click()
    expect(chosen(page).locator("b")).to_have_text(name)
