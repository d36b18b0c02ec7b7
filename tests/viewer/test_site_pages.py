"""The site's search, tabs and traces, opened from disk as a reader would."""

import html
import re
import shutil
import sys
from pathlib import Path

import pytest
import tensorglass

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "docs/site"
sys.path.insert(0, str(SITE))
import search  # noqa: E402
import tabs  # noqa: E402
from pages import Page, Stage, find_book, find_manual  # noqa: E402
from quotes import Sources  # noqa: E402

PROGRAM = """\
import torch

print("== first")
torch.ones(2).exp()
print("== second")
w = torch.ones(2, requires_grad=True).neg()
# [second]
x = torch.zeros(2)
(x * w).sum().backward()
# [second]
print("== idle")
"""


@pytest.fixture
def visit(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    page.set_default_timeout(60_000)
    problems = []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda note: note.type == "error" and problems.append(note.text))

    def load(address):
        page.goto("about:blank")
        page.goto(f"{tmp_path.as_uri()}/{address}")
        return page

    yield load
    page.close()
    assert problems == []


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "docs/book/programs").mkdir(parents=True)
    package = Path(tensorglass.__file__).absolute().parents[1]
    return Sources(tmp_path, tmp_path / "generated", tmp_path, package)


def write_html(folder, script, body):
    shutil.copy(SITE / script, folder)
    (folder / "page.html").write_text(
        f'<meta charset="utf-8"><script src="{script}"></script>{body}'
    )


def test_search_finds_words_in_the_text_and_the_code_of_the_real_pages(visit, tmp_path):
    entries = search.page_entries(find_book(ROOT) + find_manual(ROOT))
    search.write(tmp_path, {"Pages": entries, "Names": [("at::sum", "function", "at.html", "")]})
    write_html(tmp_path, "search.js", '<button id="MSearchBox">Search</button>')
    page = visit("page.html")
    page.keyboard.press("/")

    def found(query):
        page.fill("#search input", query)
        page.wait_for_selector("#search > div:not(:empty)")
        return [link.get_attribute("href") for link in page.locator("#search a").all()]

    assert any(link.startswith("book_allocator.html#") for link in found("Fragmentation"))
    assert "fragmentation" in page.locator("#search a mark").first.inner_text().lower()
    assert any(link.startswith("book_engine.html#") for link in found("retain_graph"))
    assert found("Why does a second backward() fail?")[0].startswith("book_engine.html#")
    assert "at.html" in found("at::sum")
    assert found("fragmentation xylophone (<b>") == []


@pytest.mark.parametrize("by_key", [False, True])
def test_search_result_leads_to_its_page(visit, tmp_path, by_key):
    search.write(tmp_path, {"Pages": [("Blocks", "Memory", "found.html", "On fragmentation.")]})
    (tmp_path / "found.html").write_text("<h1>Found</h1>")
    write_html(tmp_path, "search.js", '<button id="MSearchBox">Search</button>')
    page = visit("page.html")
    page.click("#MSearchBox")
    page.keyboard.type("fragmentation")
    result = page.wait_for_selector("#search a")
    if by_key:
        page.keyboard.press("Enter")
    else:
        result.click()
    assert page.inner_text("h1") == "Found"


@pytest.mark.parametrize(
    ("chapter", "opens_at"), [("page", "mul"), ("book_engine", "SumBackward0")]
)
def test_each_example_opens_its_own_trace_at_its_subject(visit, sources, chapter, opens_at):
    (sources.root / "docs/book/programs/p.py").write_text(PROGRAM)
    path = sources.root / "page.md"
    blocks = ["output: p.py first", "quote: docs/book/programs/p.py second", "output: p.py second"]
    path.write_text(
        "# Title\n" + "".join(f"\n<!-- {x} -->\n" for x in [*blocks, "output: p.py idle"])
    )
    stage = Stage(sources, [], [])
    links = re.findall(r'class="trace" href="(.*?)"', stage.convert(Page(path, chapter)))
    stage.traces.write(sources.root)

    assert len(links) == 2  # Nothing happens in the third part.
    for link, name, other in zip(links, ("exp", opens_at), ("mul.Tensor", "exp"), strict=True):
        page = visit(html.unescape(link))
        page.wait_for_selector("body[data-ready]")
        assert name in page.evaluate("cursor.event.name")
        assert not page.evaluate(f"trace.events.some((e) => e.name === 'aten::{other}')")
        assert page.inner_text("#notices") == ""


def test_choice_of_language_holds_for_every_example_and_the_next_visit(visit, sources, tmp_path):
    pair = tabs.SAME + "```cpp\nin C++\n```\n\n```python\nin Python\n```\n\n"
    marked = tabs.add(pair + "Between.\n\n" + pair, sources)
    write_html(tmp_path, "tabs.js", tabs.MARK.sub(lambda mark: tabs.markup(mark[1]), marked))

    def shown(page):
        return re.findall(r"in (\S+)", page.inner_text("body"))

    page = visit("page.html")
    assert shown(page) == ["Python", "Python"]
    page.get_by_role("button", name="C++").last.click()
    assert shown(page) == shown(visit("page.html")) == ["C++", "C++"]
