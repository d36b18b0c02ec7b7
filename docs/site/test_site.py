"""Each way in which the book can go stale is noticed."""

import re
from pathlib import Path

import links
import pytest
from compare_values import differences
from pages import Page, Stage
from problems import SiteError
from quotes import Sources

CODE = """\
// [whole]
// Doubles.
int twice(int x) {
  // [body]
  return 2 * x;
  // [body]
}
// [whole]
// [lonely]
"""


@pytest.fixture
def sources(tmp_path: Path) -> Sources:
    (tmp_path / "a.cpp").write_text(CODE)
    (tmp_path / "docs/book/programs").mkdir(parents=True)
    return Sources(tmp_path, tmp_path / "generated", tmp_path, tmp_path)


def write_page(sources: Sources, text: str) -> Page:
    path = sources.root / "page.md"
    path.write_text(f"# Title\n\n{text}\n")
    return Page(path, "page")


def write_program(sources: Sources, script: str) -> None:
    (sources.root / "docs/book/programs/p.cpp").touch()
    (sources.programs / "book_p").write_text(f"#!/bin/sh\n{script}\n")
    (sources.programs / "book_p").chmod(0o755)


@pytest.mark.parametrize("part", ["whole", '"int twice("'])
def test_quote_leaves_out_markers(sources: Sources, part: str) -> None:
    assert (
        sources.quote("a.cpp", part).text == "// Doubles.\nint twice(int x) {\n  return 2 * x;\n}"
    )


def test_quote_leaves_out_comments_for_linters(sources: Sources) -> None:
    (sources.root / "a.cpp").write_text("int x;  // NOLINT(misc): why\n")
    assert sources.quote("a.cpp", '"int x"').text == "int x;"


def test_numbers_of_steps_and_of_resumed_lists_survive_doxygen(sources: Sources) -> None:
    page = write_page(sources, "1. a\n\nIn another file:\n\n2. b,\n   and more\n3. c")
    page.path.write_text(page.path.read_text().replace("# Title", "# 7. Title"))
    text = Stage(sources, [], []).convert(page)
    assert text.startswith("# Step 7: Title")
    assert '<ol start="2">\n<li>b, and more</li>\n<li>c</li>\n</ol>' in text


def test_stale_block_is_replaced_and_its_neighbour_kept(sources: Sources) -> None:
    template = "<!-- quote: a.cpp body -->\n```cpp\n{}\n```\n\n```sh\nls\n```"
    page = write_page(sources, template.format("return x;"))
    assert template.format("return 2 * x;") in sources.fill(page.path)


@pytest.mark.parametrize("what", ["a.cpp absent", "a.cpp lonely", 'a.cpp "thrice"', "b.cpp body"])
def test_missing_snippet_is_reported_with_its_line(sources: Sources, what: str) -> None:
    with pytest.raises(SiteError, match=r"page\.md:3"):
        sources.fill(write_page(sources, f"<!-- quote: {what} -->").path)


def test_output_is_one_part_and_the_same_on_every_machine(sources: Sources) -> None:
    write_program(sources, "printf '== a\\n  kernel gemm (AVX2)\\n== b\\nother\\n'")
    assert sources.output("p.cpp", "a") == "  kernel gemm"


@pytest.mark.parametrize("script", ["echo == a; exit 3", "echo == a; echo oh >&2", "echo == b"])
def test_failing_program_is_reported(sources: Sources, script: str) -> None:
    write_program(sources, script)
    with pytest.raises(SiteError):
        sources.output("p.cpp", "a")


def test_link_to_missing_file_is_reported_unless_it_is_code(sources: Sources) -> None:
    stage = Stage(sources, [], [])
    assert "`f[0](gone.md)`" in stage.convert(write_page(sources, "`f[0](gone.md)`"))
    assert stage.problems == []
    stage.convert(write_page(sources, "[`f`](gone.md)"))
    assert stage.problems == [f"{sources.root}/page.md: the link to gone.md is dead"]


def test_dead_link_on_any_page_or_in_the_tree_is_reported(tmp_path: Path) -> None:
    sound = '<a id="here" href="#here"><a href="class.html#event=3"><a href="https://a.b/c">'
    (tmp_path / "page.html").write_text(sound + '<a href="page.html#gone">')
    (tmp_path / "class.html").write_text('<img src="gone.svg">')
    (tmp_path / "navtreedata.js").write_text('[["A", "page.html#here"], ["B", "lost.html"]]')
    ours = [Page(Path("page.md"), "page")]
    assert links.mend_and_check(tmp_path, links.Targets(tmp_path), ours) == [
        "class.html: the link to gone.svg is dead",
        "navtreedata.js: the link to lost.html is dead",
        "page.html: the link to page.html#gone is dead",
    ]


def test_doxygens_own_dead_links_are_mended(tmp_path: Path) -> None:
    page, member = tmp_path / "page.html", "#a" + "0" * 32
    page.write_text(f'<a class="el" href="namespacestd.html">std</a> <a href="page.html{member}">')
    assert links.mend_and_check(tmp_path, links.Targets(tmp_path), []) == []
    assert page.read_text() == 'std <a href="page.html">'


def test_cited_note_must_have_a_title(tmp_path: Path) -> None:
    path = tmp_path / "a.h"
    path.write_text("/// Note [Is here]\n/// See Note [Is\n/// here] and Note [Gone].\n")
    assert links.dead_notes([path]) == [f"{path}: Note [Gone] is cited, and written nowhere"]


def test_trace_is_shown_in_step_with_the_output(sources: Sources) -> None:
    write_program(sources, 'echo == a; [ -z "$TENSORGLASS_TRACE" ] || echo call >&2; echo result')
    assert sources.output("p.cpp", "a", traced=True) == "call\nresult"
    assert sources.output("p.cpp", "a") == "result"


def test_quoted_line_links_back_to_its_quote(sources: Sources) -> None:
    stage = Stage(sources, [], [])
    text = stage.convert(write_page(sources, "<!-- quote: a.cpp body -->"))
    listing = '<div class="line"><a id="l00004"></div><div class="line"><a id="l00005"></div>'
    marked = links.with_links_back(listing, stage.quoted_in["a.cpp"])
    back = re.search(r'l00004.*href="page.html#([^"]+)".*l00005', marked)
    assert back and f'id="{back[1]}"' in text


def test_quote_leaves_out_the_end_of_a_namespace_that_it_did_not_open(sources: Sources) -> None:
    whole = "namespace {\nint a;\n\n}  // namespace\n\nint b;"
    marked = whole.replace("int a;", "// [part]\nint a;")
    (sources.root / "b.cpp").write_text(f"// [whole]\n{marked}\n// [part]\n// [whole]\n")
    assert sources.quote("b.cpp", "part").text == "int a;\n\nint b;"
    assert sources.quote("b.cpp", "whole").text == whole


def test_bare_words_in_code_are_not_linked_to_their_namesakes() -> None:
    def link(kind: str, page: str, text: str) -> str:
        return f'<a class="{kind}" href="{page}.html#a1">{text}</a>'

    sure = link("code", "namespacetorch", "torch::ones") + link("code", "classat_1_1Tensor", "sum")
    guessed = link("code", "namespaceat", "index")
    guessed += f"<code>x.{link('el', 'namespaceat', 'sin()')}</code>"
    assert links.without_guesses(sure + guessed) == sure + "index<code>x.sin()</code>"


def test_missing_figure_is_reported(sources: Sources) -> None:
    stage = Stage(sources, [], [])
    stage.convert(write_page(sources, "<!-- figure: gone.js -->"))
    assert stage.problems == [f"{sources.root}/page.md: there is no figure gone.js"]


def test_values_may_differ_from_libtorch_only_by_rounding() -> None:
    assert differences("Float[2] 0.333333 1\n", "Float[2] 0.333334 0.999999\n") == []
    for theirs in ["Float[1] 100001", "Double[1] 100000", "Float[1] 100000 2", "Float[1] nan", ""]:
        assert len(differences("Float[1] 100000", theirs)) == 1
