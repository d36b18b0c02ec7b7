"""Each way in which the book can go stale is noticed."""

import json
import re
from pathlib import Path

import links
import pytest
import search
from compare_values import differences
from pages import Page, Stage
from problems import SiteError
from quotes import MOST_EVENTS, Sources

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


def test_link_to_missing_heading_is_reported(tmp_path: Path) -> None:
    (tmp_path / "page.html").write_text('<a id="here" href="#here"><a href="page.html#gone">')
    dead = links.dead_links(tmp_path, [Page(Path("page.md"), "page")])
    assert dead == ["page.md: the link to page.html#gone is dead"]


def test_cited_note_must_have_a_title(tmp_path: Path) -> None:
    path = tmp_path / "a.h"
    path.write_text("/// Note [Is here]\n/// See Note [Is\n/// here] and Note [Gone].\n")
    assert links.dead_notes([path]) == [f"{path}: Note [Gone] is cited, and written nowhere"]


def test_trace_is_shown_in_step_with_the_output(sources: Sources) -> None:
    write_program(sources, 'echo == a; [ -z "$TENSORGLASS_TRACE" ] || echo call >&2; echo result')
    assert sources.output("p.cpp", "a", traced=True) == "call\nresult"
    assert sources.output("p.cpp", "a") == "result"


def test_output_links_to_a_trace_that_must_be_written(sources: Sources, tmp_path: Path) -> None:
    stage = Stage(sources, [], [])
    text = stage.convert(write_page(sources, "<!-- output: p.cpp a -->"))
    assert f'href="{stage.traces["p.cpp"]}"' in text

    viewer = tmp_path / "viewer.html"
    write_program(sources, "echo == a")
    with pytest.raises(SiteError, match="no trace"):
        sources.record("p.cpp", viewer)
    write_program(sources, 'echo "$TENSORGLASS_TRACE_EVENTS" > "$TENSORGLASS_TRACE"')
    sources.record("p.cpp", viewer)
    assert int(viewer.read_text()) == MOST_EVENTS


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


def test_search_finds_headings_terms_and_questions_by_any_word(sources: Sources) -> None:
    page = write_page(
        sources,
        "## The `no_grad` <guard>\n\nIt is *nested*.\n\n```py\n# Not a heading\n```\n\n## Next\n\n"
        "| Why no graph? | [There](page.md#there) |",
    )
    folder = sources.root / "search"
    folder.mkdir()
    (folder / "searchdata.js").write_text('0: "gn",')
    search.add_pages(sources.root, [page])

    def found(file: str) -> dict[str, str]:
        rows = re.search(r"concat\((.*)\)\.sort", (folder / file).read_text())
        assert rows
        assert "<" not in rows[1]
        return {key: shown[1][0] for key, shown in json.loads(rows[1])}

    section = "../page.html#page-the-no_grad-guard"
    assert found("all_0.js") == {"guard_3e_0": section, "graph_3f_0": "../page.html#page-there"}
    assert found("all_1.js") == {"no_5fgrad_20_3cguard_3e_0": section, "nested_0": section}


def test_missing_figure_is_reported(sources: Sources) -> None:
    stage = Stage(sources, [], [])
    stage.convert(write_page(sources, "<!-- figure: gone.js -->"))
    assert stage.problems == [f"{sources.root}/page.md: there is no figure gone.js"]


def test_values_may_differ_from_libtorch_only_by_rounding() -> None:
    assert differences("Float[2] 0.333333 1\n", "Float[2] 0.333334 0.999999\n") == []
    for theirs in ["Float[1] 100001", "Double[1] 100000", "Float[1] 100000 2", "Float[1] nan", ""]:
        assert len(differences("Float[1] 100000", theirs)) == 1
