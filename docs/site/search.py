"""Puts the book into Doxygen's search, which finds only names and the starts of titles."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path

from pages import FENCE, HEADING, Page, slug
from problems import SiteError

QUESTION = re.compile(r"^\| (.+\?) \| \[.+\]\((\w+)\.md(?:#(.+))?\) \|$", re.M)
# A chapter puts a word in italics where it explains it.
TERM = re.compile(r"(?<![*\w])\*([A-Za-z][a-z -]+)\*(?![*\w])")
IN_EVERY_CHAPTER = ("Exercises", "In PyTorch", "Next", "Steps", "Afterwards")
FILLER = frozenset(
    ("and", "are", "can", "does", "for", "from", "has", "how", "its", "not", "that", "the", "this")
)
# Sorts as Doxygen does, by a row's id less the number at its end.
MERGE = """
searchData = searchData.concat(%s).sort((a, b) => {
  const [x, y] = [a, b].map((row) => row[0].replace(/_\\d+$/, ""));
  return (x > y) - (x < y);
});
"""


def address(page: Page, anchor: str = "") -> str:
    return f"{page.label}.html" + (f"#{page.label}-{anchor}" if anchor else "")


def entries(pages: list[Page]) -> Iterator[tuple[str, str, str]]:
    """The text, address and chapter of each title, heading, explained term and question."""
    by_path = {page.path: page for page in pages}
    for page in pages:
        text = FENCE.sub("", page.path.read_text())
        pieces = HEADING.split(text)
        yield page.title, address(page), ""
        yield from ((term, address(page), page.title) for term in TERM.findall(pieces[3]))
        for heading, body in zip(pieces[5::3], pieces[6::3], strict=True):
            if heading not in IN_EVERY_CHAPTER:
                for found in dict.fromkeys([heading, *TERM.findall(body)]):
                    yield found, address(page, slug(heading)), page.title
        for question, name, anchor in QUESTION.findall(text):
            if answer := by_path.get(page.path.with_name(f"{name}.md")):
                yield question, address(answer, anchor), answer.title


def add_pages(site: Path, pages: list[Page]) -> None:
    """Doxygen matches the start of a row's id, so an entry gets a row for each of its words."""
    listed = re.search(r'0: "(.*)"', (site / "search/searchdata.js").read_text())
    if not listed:
        raise SiteError("this Doxygen writes its search index in a form that search.py cannot read")
    rows: dict[int, list[object]] = {}
    for marked, url, chapter in entries(pages):
        text = marked.replace("`", "")
        for word in re.finditer(r"\w{3,}", text.lower()):
            if word[0] in FILLER or word[0][0] not in listed[1]:
                continue
            key = re.sub(r"[^a-z0-9]", lambda c: f"_{ord(c[0]):02x}", word.string[word.start() :])
            shown = [html.escape(text), [f"../{url}", 1, html.escape(chapter)]]
            rows.setdefault(listed[1].index(word[0][0]), []).append([f"{key}_0", shown])
    for number, added in rows.items():
        with (site / f"search/all_{number:x}.js").open("a") as index:
            index.write(MERGE % json.dumps(added))
