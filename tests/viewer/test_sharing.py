"""Links to events, the axis by order, and pictures that are saved."""

import xml.etree.ElementTree as ElementTree

import pytest
import tensorglass as torch
from PIL import Image
from viewer_pages import chosen, panel

expect = pytest.importorskip("playwright.sync_api").expect

ODD_NAME = "a & b=c#d, 50% <i>"


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    path = tmp_path_factory.mktemp("sharing") / "sums.html"
    x = torch.label(torch.ones(1, requires_grad=True), ODD_NAME)
    with torch.trace(path):
        torch.label(x, ODD_NAME)
        y = x + torch.ones(2)
        with torch.region(ODD_NAME):
            y = y.sum() + torch.ones(3)
        y = y.sum() + torch.ones(4)
        y.sum().backward()
    return path


def follow(page, fragment):
    page.evaluate(
        """(hash) => new Promise((done) => {
          addEventListener("hashchange", () => setTimeout(done));
          location.hash = hash;
        })""",
        fragment,
    )


def test_a_link_leads_to_a_call_by_its_name_and_occurrence(show, sums):
    page = show(sums, "#op=add&n=2&panel=Elements,memory&axis=order")
    expect(chosen(page)).to_contain_text("→ Float[3]")
    for name in ("This step", "Elements", "Memory"):
        expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
    expect(page.get_by_role("button", name="Order")).to_have_attribute("aria-pressed", "true")
    line = page.evaluate("trace.ofKind('backward')[0].site.line")
    for fragment, text in {
        "op=aten::add.Tensor": "→ Float[2]",
        "op=add&n=-1": "→ Float[4]",
        "op=ones&in=a+%26+b%3Dc%23d,+50%25+<i>": "→ Float[3]",
        "node_run=SumBackward0&n=3": "SumBackward0",
        "backward": "backward 7 nodes",
        "kernel=pointwise": "pointwise",
        f"line={line}": "y.sum().backward()",
        "event=0": "label",
    }.items():
        follow(page, fragment)
        expect(chosen(page)).to_contain_text(text)
        expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


def test_a_link_that_leads_nowhere_says_why(show, sums):
    page = show(sums, "#op=add&n=4")
    expect(page.get_by_role("alert")).to_contain_text("no such event: 3 events match")
    for fragment in ("op=ad", "op=add&n=0", "op=add&n=x", "event=length", "panel=<b>", "axis=%"):
        follow(page, fragment)
        expect(page.get_by_role("alert").locator("p")).to_contain_text(["leads nowhere"])
        expect(page.get_by_role("alert").locator("p")).to_have_count(1)


def test_every_event_has_an_address_that_leads_back_to_it(show, sums):
    page = show(sums)
    lost = """() => [...trace.byKind.values()].flat()
      .filter((event) => eventAt(new URLSearchParams(String(addressOf(event)))) !== event).length"""
    assert page.evaluate(lost) == 0
    follow(page, "op=add&n=3")
    panel(page, "Time")
    page.keyboard.press("s")
    link = f"{sums.as_uri()}#op=add.Tensor&n=3&panel=Time"
    expect(page.get_by_label("Link to this event")).to_have_value(link)


def test_by_order_each_event_has_an_equal_share_of_the_timeline(show, sums):
    page = show(sums)
    page.keyboard.press("o")
    count, wanted = page.evaluate("[trace.events.length, trace.ofKind('node_run')[2].id]")
    canvas = page.locator("#timeline canvas")
    canvas.click(position={"x": canvas.bounding_box()["width"] * (wanted + 0.5) / count, "y": 5})
    assert page.evaluate("cursor.event.id") == wanted


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


def test_a_panel_is_saved_whole_as_a_picture(show, sums):
    page = show(sums, "#node_run=AddBackward0")
    page.get_by_role("button", name="Share").click()
    drawing = ElementTree.parse(saved(page, "Graph as SVG"))
    assert {"AddBackward0", ODD_NAME} <= {text.text for text in drawing.iterfind(".//{*}text")}
    assert "rgb(201, 97, 10)" in {box.get("fill") for box in drawing.iterfind(".//{*}rect")}

    # The node that is running is orange, and so is backward on the timeline's canvas.
    for name, body in {"Graph": "[aria-label=Graph]", "Timeline": "#timeline"}.items():
        picture = Image.open(saved(page, f"{name} as PNG")).convert("RGB")
        assert picture.height == 2 * page.locator(body).evaluate("(body) => body.scrollHeight")
        assert {rgb: count for count, rgb in picture.getcolors(1 << 20)}[201, 97, 10] > 100
