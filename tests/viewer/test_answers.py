"""The panel of answers, and a trace of several ranks."""

import copy
import json
import subprocess
import sys

import pytest
import tensorglass as torch
from viewer_pages import VISIT_EVERYTHING, chosen, page_from_json, panel
from viewer_runs import GPT, train

expect = pytest.importorskip("playwright.sync_api").expect


def overflow(module, arguments, result):
    return (result * 1e4).exp()


def record(path, is_faulty):
    torch.manual_seed(0)
    model = GPT(layers=2)
    if is_faulty:
        model.h[1].mlp[0].register_forward_hook(overflow)
    with torch.trace(path, values=True):
        train(model, 1)
    return path


def test_each_answer_has_its_panel_and_leads_to_its_events(show, tmp_path):
    runs = [record(tmp_path / f"{is_faulty}.json", is_faulty) for is_faulty in (True, False)]
    command = [sys.executable, "-m", "tensorglass", "--ask", "differ", *runs]
    subprocess.run([*command, "--page", tmp_path / "both.html"], stdout=subprocess.DEVNULL)
    page = show(tmp_path / "both.html")
    answers = page.get_by_role("tabpanel", name="Answers")

    page.get_by_role("button", name="Where did my NaN come from?").click()
    expect(answers.locator(".card.current")).to_contain_text("GPT.h.1.mlp.0")
    expect(chosen(page)).to_contain_text("exp(")

    answers.get_by_role("button", name="Difference").click()
    answers.locator(".card").first.click()
    assert page.evaluate("cursor.event.args.module") == "GPT.h.1.mlp.0"

    answers.get_by_role("button", name="Memory").click()
    expect(answers.locator(".legend").first).to_contain_text("parametersgradients")
    answers.locator("[data-module='GPT.h.0']").first.click()
    assert page.evaluate("isWithin(cursor.event.args.module, 'GPT.h.0')")

    show(tmp_path / "both.html", "#answer=slow")
    expect(answers.locator("h2")).to_contain_text("slow")
    assert page.evaluate(VISIT_EVERYTHING) == []


def test_markup_in_an_answer_stays_text(show, tmp_path):
    with torch.trace() as trace:
        torch.ones(1)
    text = "<img src=x onerror=alert(1)>"
    finding = {"text": text, "details": [text], "remedy": text, "module": text, "event": 10**9}
    finding["site"] = {"file": text, "line": 1}
    columns = [{"name": text, "unit": "text"}, {"name": "size", "unit": "bytes"}]
    table = {"title": text, "columns": columns, "rows": [{"cells": [text, 1], "module": text}]}
    answer = dict.fromkeys(("question", "title", "summary"), text)
    answer |= {"findings": [finding], "tables": [table], "notes": [text]}
    page = show(
        page_from_json(json.dumps(json.loads(trace.json()) | {"answers": [answer]}), tmp_path)
    )
    assert panel(page, "Answers").text_content().count(text) == 11
    expect(page.locator("img")).to_have_count(0)


def test_ranks_have_their_own_lanes_graphs_and_memory(show, tmp_path):
    from tensorglass.distributed import traces

    with torch.trace() as trace:
        torch.ones(1000, requires_grad=True).exp().sum().backward()
    alone = json.loads(trace.json())
    ranks = [copy.deepcopy(alone) for _ in range(2)]
    for rank, document in enumerate(ranks):
        document["otherData"]["rank"] = rank
    traces.save_merged(tmp_path / "ranks.html", ranks)
    page = show(tmp_path / "ranks.html")
    lanes = page.evaluate("timeline.lanes.map(({ name }) => name.split(':')[0])")
    assert lanes[0] == "rank 0" and lanes[-1] == "rank 1"
    peaks = dict(page.evaluate("memories.map(({ rank, peak }) => [rank, peak.total])"))
    assert peaks[0] == peaks[1] > 4000
    for rank in (0, 1):
        show(tmp_path / "ranks.html", f"#op=sum&rank={rank}")
        assert page.evaluate("trace.rankOf(nodeInFocus().event)") == rank
    assert page.evaluate(VISIT_EVERYTHING) == []
