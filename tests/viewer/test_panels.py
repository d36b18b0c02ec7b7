"""Each panel, on the trace of one small training step."""

import re

import pytest
import tensorglass as torch
from viewer_pages import chosen, panel

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def training_step(tmp_path_factory):
    path = tmp_path_factory.mktemp("viewer") / "step.html"
    with torch.trace(path):
        x = torch.label(torch.ones(40, 3), "x")
        weight = torch.label(torch.ones(3, 50, requires_grad=True), "weight")
        hidden = x.mm(weight).exp()
        loss = hidden.t().reshape(-1).sum()
        del hidden
        loss.backward()
        corner = torch.label(x[1:3, 1:].t(), "corner")
        corner.add_(torch.ones(2, dtype=torch.int64))
    return path


@pytest.fixture
def page(show, training_step):
    return show(training_step)


def go_to(page, query, match=1):
    page.keyboard.press("/")
    page.keyboard.type(query)
    for _ in range(match):
        page.keyboard.press("Enter")
    page.keyboard.press("Escape")


def test_it_opens_on_questions_and_a_call_that_shows_every_layer(page):
    overview = page.get_by_role("tabpanel", name="Overview")
    expect(overview).to_contain_text("1 hidden copy, 7.81 KiB in all")
    expect(overview).to_contain_text("The first turned Long into Float")
    expect(chosen(page)).to_contain_text("mm(x, weight) → Float[40, 50]")
    for kind in ("line", "key", "kernel", "node"):
        expect(page.locator(f".tree [data-kind={kind}]").first).to_be_attached()


def test_keys_step_down_to_the_kernel_and_back(page):
    page.keyboard.press("ArrowRight")
    expect(chosen(page)).to_contain_text("AutogradCPU")
    step = page.get_by_role("tabpanel", name="This step")
    expect(step.locator(".yours")).to_contain_text("hidden = x.mm(weight).exp()")
    expect(step.locator(".chip.current")).to_have_text("AutogradCPU")
    expect(step.locator(".listing .marked")).to_contain_text("Autograd_mm(")
    page.keyboard.press("ArrowLeft")
    expect(step.locator(".sentence")).to_contain_text("Your program called aten::mm")
    page.keyboard.press("n")
    expect(chosen(page)).to_contain_text("exp(")
    page.keyboard.press("Home")
    expect(chosen(page)).to_contain_text("torch.ones(40, 3)")


def test_the_mouse_opens_branches_and_moves_along_the_timeline(page):
    page.locator(".tree [data-kind=line]", has_text="loss.backward()").click()
    page.locator(".tree [data-kind=backward]").click()
    expect(page.locator(".tree [data-kind=node_run]").first).to_have_text(re.compile("^SumBack"))
    page.locator("#timeline canvas").click(position={"x": 1, "y": 5})
    expect(chosen(page)).to_contain_text("ones(")
    page.get_by_role("button", name="Operators").click()
    expect(page.locator(".tree [data-kind=key]")).to_have_count(0)


def test_an_operator_shows_its_source_and_its_chapter(page):
    go_to(page, "aten::exp")
    step = page.get_by_role("tabpanel", name="This step")
    expect(step.locator(".listing .marked")).to_contain_text("exp(const Tensor& self")
    step.get_by_role("button", name="Gradient").click()
    expect(step.locator(".listing")).to_contain_text("self: grad * result")
    step.locator(".chapter button").click()
    expect(page.locator("dialog h1")).to_have_text("The dispatcher")
    expect(page.locator("dialog img").first).not_to_have_js_property("naturalWidth", 0)


@pytest.mark.parametrize(
    ("kind", "name", "chapter"),
    [
        ("key", "AutogradCPU", "Recording the graph"),
        ("node", "ExpBackward0", "Recording the graph"),
        ("save", "result", "Recording the graph"),
        ("node_run", "ExpBackward0", "The engine"),
        ("grad", "grad", "The engine"),
        ("key", "ADInplaceOrView", "Views, in-place writes and versions"),
        ("write", "aten::add_", "Views, in-place writes and versions"),
    ],
)
def test_an_event_of_autograd_opens_its_chapter(page, kind, name, chapter):
    page.evaluate(
        "([kind, name]) => select(trace.events.find(e => e.kind === kind && e.name === name))",
        [kind, name],
    )
    page.get_by_role("tabpanel", name="This step").locator(".chapter button").click()
    expect(page.locator("dialog h1")).to_have_text(chapter)
    expect(page.locator("dialog img").first).not_to_have_js_property("naturalWidth", 0)


def test_a_click_in_a_dialog_or_by_the_keyboard_keeps_its_effect(page):
    page.evaluate("showDialog('Title', html('input', {type: 'checkbox'}))")
    box = page.locator("dialog input")
    box.click()
    expect(box).to_be_checked()
    box.evaluate("box => box.click()")  # As a key's, this click has a detail of 0.
    expect(box).not_to_be_checked()


def test_objects_shows_aliases_and_what_holds_them(page):
    go_to(page, "aten::t")
    objects = panel(page, "Objects")
    expect(objects.locator(".storage")).to_have_count(1)
    expect(objects.locator(".storage")).to_contain_text("count 3")
    expect(objects.locator(".impl.new")).to_contain_text("strides [1, 50]")
    expect(objects.locator(".handle.saved")).to_contain_text("ExpBackward0.result")
    expect(objects.locator(".handle.base")).to_have_count(1)


def test_elements_lie_where_the_strides_say(page):
    go_to(page, "aten::add_")
    elements = panel(page, "Elements")
    expect(elements.locator(".cells:not(.strip) .cell")).to_have_text(["4", "7", "5", "8"])
    expect(elements.locator(".strip .used")).to_have_text(["4", "5", "7", "8"])
    elements.locator(".strip [data-place='7']").hover()
    expect(elements.locator(".formula")).to_have_text("corner[0, 1] lies at 4 + 0×1 + 1×3 = 7")


def test_the_graph_grows_in_forward_and_lights_up_in_backward(page):
    graph = panel(page, "Graph")
    expect(graph.locator(".node.future .name").first).to_have_text("ExpBackward0")
    expect(graph.locator(".node.ran, .node.running")).to_have_count(0)
    exp = graph.locator(".node", has_text="ExpBackward0")
    exp.click()
    expect(exp).to_have_class(re.compile("new|recorded"))
    exp.click()
    expect(graph.locator(".node.running .name")).to_have_text("ExpBackward0")
    expect(graph.locator(".node.ran", has_text="SumBackward0")).to_have_count(1)
    expect(graph.locator(".node.recorded", has_text="MmBackward0")).to_have_count(1)
    expect(exp.locator(".released")).to_have_text("saves result")


def test_memory_names_who_holds_it(page):
    memory = panel(page, "Memory")
    go_to(page, "aten::ones_like")
    memory.get_by_role("button", name="Now").click()
    expect(memory.locator("tbody tr").first).to_have_text(
        re.compile("7.81 KiB.*exp.*saved by ExpBackward0")
    )
    expect(memory.locator("tr", has_text="weight").first).to_contain_text("a parameter")
    expect(memory.locator(".legend")).to_contain_text("saved for backward 8.28 KiB")
    page.keyboard.press("End")
    expect(memory.locator(".legend")).to_contain_text("saved for backward 0 B")
    expect(memory.locator(".legend")).to_contain_text("gradients 600 B")


def test_time_counts_calls_and_goes_to_the_next(page):
    row = panel(page, "Time").locator("tr", has=page.get_by_text("mm", exact=True))
    expect(row.locator("td").last).to_have_text("2")
    row.click()
    expect(chosen(page)).to_contain_text("mm(Float[3, 40], Float[40, 50])")
    expect(row).to_have_class(re.compile("current"))


def test_search_finds_labels_and_lines(page):
    go_to(page, "corner")
    expect(chosen(page)).to_contain_text("corner = torch.label")
    page.keyboard.press("/")
    page.keyboard.type("nothing is called this")
    expect(page.locator("#matches")).to_have_text("0 matches")


def test_the_theme_follows_the_system_and_can_be_switched(page):
    page.emulate_media(color_scheme="dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(12, 16, 23)")
    page.get_by_role("button", name="Theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(236, 239, 244)")


def test_streams_have_lanes_and_arrows_and_the_allocator_has_blocks(show, tmp_path):
    side = torch.Stream("sim:0")
    torch.sim.empty_cache()
    with torch.trace(tmp_path / "streams.html"):
        with side:
            made = torch.ones(1000, device="sim:0")
        torch.sim.current_stream().wait_stream(side)
        used = made.exp()
        torch.sim.synchronize()
    page = show(tmp_path / "streams.html")
    panel(page, "Streams")
    lanes, arrows = page.evaluate(
        """() => [streamLanes().map((lane) => lane.name),
                  waitArrows().map(({from, to}) => [from.args.stream, to.args.stream])]"""
    )
    assert lanes == ["sim:0 stream 0", f"sim:0 stream {side.stream_id}"]
    assert [side.stream_id, 0] in arrows
    go_to(page, "aten::exp")
    allocator = panel(page, "Allocator")
    expect(allocator.locator(".block")).to_have_count(2)
    expect(allocator.locator(".block.new")).to_have_count(1)
    assert used.numel() == 1000
