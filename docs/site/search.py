"""Writes what the site's search looks through: every page's text, the API's names, and the source's
comments. Each is a script, since a page that is opened from disk may load nothing else."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pages import FENCE, HEADING, Page, slug

# A heading, where that is, an address and the text. search.js reads them in this order.
Entry = tuple[str, str, str, str]
QUESTION = re.compile(r"^\| (.+\?) \| \[[^|]+?\]\(([\w./-]+\.md)(?:#([\w-]+))?\)[^|]*\|$", re.M)
MARKUP = re.compile(r"<!--.*?-->|</?(?:details|summary)>|\]\([^)\s]+\)|^\|[-| ]+\|$|[`*|[]", re.M)
COMMENT = re.compile(r"(?:^ *(?://|#(?= )).*\n)+", re.M)
SHORTEST_COMMENT = 120  # A shorter one says little apart from its code.


def address(page: Page, anchor: str = "") -> str:
    return f"{page.label}.html" + (f"#{page.label}-{anchor}" if anchor else "")


def sections(page: Page) -> Iterator[Entry]:
    heading, anchor, words = page.title, "", []
    pieces = FENCE.split(page.path.read_text().partition("\n")[2])
    for prose, code in zip(pieces[::4], [*pieces[3::4], ""], strict=True):
        parts = HEADING.split(QUESTION.sub("", prose))
        words += MARKUP.sub("", parts[0]).split()
        for title, text in zip(parts[2::3], parts[3::3], strict=True):
            yield heading, page.title, address(page, anchor), " ".join(words)
            heading, anchor = title.replace("`", ""), slug(title)
            words = MARKUP.sub("", text).split()
        words += code.split()
    yield heading, page.title, address(page, anchor), " ".join(words)


def questions(pages: list[Page]) -> Iterator[Entry]:
    """A row of an index of questions leads straight to its answer."""
    by_path = {page.path: page for page in pages}
    for page in pages:
        for question, file, anchor in QUESTION.findall(page.path.read_text()):
            if answer := by_path.get((page.path.parent / file).resolve()):
                yield question.replace("`", ""), answer.title, address(answer, anchor), ""


def names(tags: Path) -> Iterator[Entry]:
    """From Doxygen's tag file. Of a name's overloads, the first stands for all."""
    found: dict[str, Entry] = {}
    for compound in ElementTree.parse(tags).iter("compound"):
        kind, scope = compound.get("kind", ""), compound.findtext("name", "")
        if kind in ("class", "struct", "namespace"):
            found[scope] = scope, kind, compound.findtext("filename", ""), ""
        for member in compound.iter("member"):
            if kind in ("class", "struct", "namespace") or member.get("kind") == "define":
                name = ("" if kind == "file" else f"{scope}::") + member.findtext("name", "")
                place = f"{member.findtext('anchorfile')}#{member.findtext('anchor')}"
                found.setdefault(name, (name, member.get("kind", ""), place, ""))
    yield from found.values()


def comments(root: Path, listings: dict[str, Path]) -> Iterator[Entry]:
    for file, listing in sorted(listings.items()):
        yield file, "file", listing.name, ""
        text = (root / file).read_text() if (root / file).is_file() else ""
        for comment in COMMENT.finditer(text):
            words = " ".join(re.sub(r"^ *(?:/+<?|#)|\\file", "", comment[0], flags=re.M).split())
            if len(words) >= SHORTEST_COMMENT:
                line = text.count("\n", 0, comment.start()) + 1
                yield file, f"line {line}", f"{listing.name}#l{line:05}", words


def write(site: Path, groups: dict[str, list[Entry]]) -> None:
    index = json.dumps(groups, separators=(",", ":"))
    (site / "search_index.js").write_text(f"var searchIndex = {index};\n")


def page_entries(pages: list[Page]) -> list[Entry]:
    return [*questions(pages), *(section for page in pages for section in sections(page))]
