"""The viewer on traces that are odd, partial or full of markup."""

import json

import pytest
import tensorglass as torch
from viewer_pages import ROOT, VISIT_EVERYTHING, page_from_json

expect = pytest.importorskip("playwright.sync_api").expect


def varied_program(older):
    with torch.region("forward"):
        x = torch.randn(2, 3, 4, requires_grad=True)
        y = x.clone()
        y[0].mul_(2)
        pieces = torch.cat([y, y.flip(0)]).max(1).values.split(2)
        loss = (pieces[0] * older).sum() + torch.empty(0).sum()
    torch.autograd.grad(loss, x, create_graph=True)[0].sum().add(loss).backward()
    torch.empty(2).resize_(50).as_strided((5, 5), (1, 1)).expand(2, 5, 5).contiguous()
    torch.ones(2, device="meta") + 1
    torch.ones(4, device="sim:0").cpu()
    with pytest.raises(RuntimeError):
        x.view(5)


@pytest.mark.parametrize(
    "options",
    [{"counts": True}, {"most_events": 70}, {"layers": ["autograd"]}, {"layers": ["memory"]}],
    ids=str,
)
def test_every_panel_draws_every_kind_of_event(show, tmp_path, options):
    older = torch.ones(4, requires_grad=True).exp()
    with torch.trace(tmp_path / "varied.html", **options):
        varied_program(older)
    assert show(tmp_path / "varied.html").evaluate(VISIT_EVERYTHING) == []


def test_markup_in_labels_and_lines_stays_text(show, tmp_path):
    text = "</script><!--<img src=x onerror=document.body.remove()>&amp;"
    with torch.trace(tmp_path / "markup.html"), torch.region(text):
        torch.label(torch.ones(2, requires_grad=True), text).exp().sum().backward()  # <img src=y>
    page = show(tmp_path / "markup.html")
    expect(page.locator("[data-kind=region] b")).to_have_text(text)
    expect(page.locator("[data-kind=line] b")).to_contain_text("# <img src=y>")
    expect(page.locator(".node.leaf title")).to_contain_text(text)
    assert page.evaluate(VISIT_EVERYTHING) == []
    expect(page.locator("img")).to_have_count(0)


def test_it_says_that_events_were_dropped(show, tmp_path):
    with torch.trace(tmp_path / "full.html", most_events=5) as trace:
        torch.ones(2).exp()
    notice = show(tmp_path / "full.html").get_by_role("alert")
    expect(notice).to_contain_text(f"dropped {trace.dropped()} events")


def test_an_empty_trace_says_so(show, tmp_path):
    with torch.trace(tmp_path / "empty.html"):
        pass
    expect(show(tmp_path / "empty.html").locator(".empty")).to_contain_text("Nothing happened")


@pytest.mark.parametrize("version", [1, 2])
def test_a_kept_trace_of_each_version_still_opens(show, tmp_path, version):
    text = (ROOT / f"tests/python/tracing/version{version}.json").read_text()
    assert show(page_from_json(text, tmp_path)).evaluate(VISIT_EVERYTHING) == []


def test_markup_in_a_fused_program_stays_text(show, tmp_path):
    x = torch.ones(256, 512)
    with torch.trace(tmp_path / "fused.json"):
        torch.compile(lambda: (x * 2 + 1).relu())()
    trace = json.loads((tmp_path / "fused.json").read_text())
    text = "</script><img src=x onerror=document.body.remove()>"
    for event in trace["traceEvents"]:
        args = event["args"]
        if args.get("kind") == "segment":
            args["reason"] = text
        if args.get("kind") == "program":
            args["calls"][-1].update(op=text, arguments=[text], result=text)
            args["steps"][0].update(kernel=text, schedule=[text], loops=[text], source=[text])
    page = show(page_from_json(json.dumps(trace), tmp_path))
    page.get_by_text("What was fused?").click()
    panel = page.get_by_role("tabpanel", name="Fusion")
    for name in ("Schedule", "Loops", "Source"):
        panel.get_by_role("button", name=name).click()
        expect(panel.locator(".listing")).to_have_text(text)
    expect(panel.locator("tbody tr").last).to_contain_text(f"({text})")
    assert page.evaluate(VISIT_EVERYTHING) == []
    expect(page.locator("img")).to_have_count(0)


def test_a_newer_format_is_refused(show, tmp_path):
    about = {"format": "tensorglass-trace", "version": 3}
    page = show(page_from_json(json.dumps({"traceEvents": [], "otherData": about}), tmp_path))
    expect(page.locator(".empty")).to_contain_text("version 3, not 1 or 2")


def test_a_long_trace_has_elements_only_for_what_is_in_sight(show, tmp_path):
    with torch.trace(tmp_path / "long.html"):
        x = torch.ones(1, requires_grad=True)
        for _ in range(1000):
            x = x.neg()
    page = show(tmp_path / "long.html")
    page.keyboard.press("End")
    expect(page.locator(".tree [aria-selected=true]")).to_be_in_viewport()
    expect(page.locator("#pane-lower .tools")).to_contain_text("120 of 1,000 nodes")
    assert page.locator(".tree .row").count() < 60


def test_it_runs_inside_a_notebooks_frame(show, tmp_path):
    with torch.trace() as trace:
        torch.ones(2).exp()
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8><body data-ready>{trace._repr_html_()}", "utf-8")
    frame = show(notebook).frame_locator("iframe")
    frame.get_by_role("button", name="What happens in one call?").click()
    expect(frame.locator(".listing .marked")).to_contain_text("ones(")
