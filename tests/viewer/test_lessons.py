"""Values and tours."""

import pytest
import tensorglass as torch
from viewer_pages import VISIT_EVERYTHING, panel
from viewer_runs import lesson

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("lesson") / "lesson.html"
    with torch.trace(path, values=True):
        lesson()
    return path


def test_a_tour_goes_through_the_notes_with_their_tensors_and_panels(show, path):
    page = show(path)
    tour, values = page.get_by_label("Tour"), page.get_by_role("tabpanel", name="Values")
    tour.get_by_role("button", name="Start the tour").click()
    expect(tour).to_contain_text("Each row of x meets w, and gives one number.1 of 3")
    expect(values.locator(".value")).to_have_text(["−1.5", "−2"])
    panel(page, "Time")
    page.keyboard.press("]")
    expect(page.get_by_role("tabpanel", name="Graph")).to_be_visible()
    tour.get_by_role("button", name="Next").click()
    expect(values.locator(".value")).to_have_text(["3", "−0.5"])
    expect(tour.get_by_role("button", name="Next")).to_be_disabled()
    assert page.evaluate(VISIT_EVERYTHING) == []


def test_a_gradient_flows_through_the_graph(show, path):
    page = show(path, "#node_run=PowBackward0&panel=Values")
    product = page.locator(".node", has_text="MmBackward0")
    expect(product.locator(".datum")).to_have_text("= [−1.5, −2]")
    expect(product.locator(".gradient")).to_have_count(0)
    values = page.get_by_role("tabpanel", name="Values")
    expect(values.locator(".tensor").nth(-2).locator(".value")).to_have_text(["−3", "−4"])
    expect(values.locator(".tensor").last).to_contain_text("to MmBackward0, in all")
    expect(page.locator(".yours").last).to_contain_text("hidden.square()")
    show(path, "#node_run=MmBackward0")
    expect(product.locator(".gradient")).to_have_text("grad [0, −1]")
    arriving, saved, onward = values.locator(".flow > div").all()
    expect(arriving.locator(".value")).to_have_text(["0", "−1"])
    expect(saved.locator(".value")).to_have_text(["1", "2", "−3", "0.5"])
    expect(onward.locator("b")).to_have_text("to w")
    expect(onward.locator(".value")).to_have_text(["3", "−0.5"])


def test_large_complex_empty_and_infinite_tensors_are_shown(show, tmp_path):
    with torch.trace(tmp_path / "odd.html", values=True):
        torch.arange(100.0).log()
        torch.tensor([1 - 2j]).neg()
        torch.empty(0, 3).exp()
    page = show(tmp_path / "odd.html", "#op=log&panel=Values")
    values = page.get_by_role("tabpanel", name="Values")
    expect(values.locator(".stats").last).to_contain_text("1 −infmin 0mean 3.63max 4.6")
    show(tmp_path / "odd.html", "#op=neg")
    expect(values.locator(".value")).to_have_text(["1 − 2i", "−1 + 2i"])
    show(tmp_path / "odd.html", "#op=exp")
    assert page.evaluate(VISIT_EVERYTHING) == []


def test_markup_in_notes_and_module_names_stays_text(show, tmp_path):
    text = "<img src=x onerror=alert(1)>&amp;']"
    model = torch.nn.Sequential()
    model.add_module(text, torch.nn.Linear(2, 2))
    with torch.trace(tmp_path / "markup.html", values=True):
        torch.note(text, panel=text)
        (model(torch.ones(2)) / 0).sum().backward()
    page = show(tmp_path / "markup.html", "#note")
    expect(page.get_by_label("Tour").locator("p")).to_have_text(text)
    expect(panel(page, "Modules").locator(".name").last).to_have_text(text)
    assert page.evaluate(VISIT_EVERYTHING) == []
    expect(page.locator("img")).to_have_count(0)
