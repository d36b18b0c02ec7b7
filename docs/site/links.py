"""Joins the pages to the source browser in both directions, and finds the links that are dead."""

import html
import re
from pathlib import Path

from pages import SOURCE_LINK, Mention, Page

SOURCE_TITLE = re.compile(r"<title>[^:]*: (.*) Source File</title>")
TO_SOURCE = re.compile(rf'<a href="{re.escape(SOURCE_LINK)}([^"#]*)([^"]*)">(.*?)</a>', re.S)
# Doxygen takes `grad()` for any function of that name, and PyTorch's file names for ours.
GUESSED = re.compile(r'(?<=<code>)<a class="el" href="(?!(?:class|struct)[^"#]*")[^>]*>(.*?)</a>')
NOTE = re.compile(r"Note\s+\[([^]]+)\]")
NOTE_TITLE = re.compile(r"^\s*(?:///?|#)? ?Note \[([^]]+)\]$", re.M)


def join_to_source(site: Path, pages: list[Page], quoted_in: dict[str, list[Mention]]) -> None:
    listings = {
        html.unescape(title[1]): path
        for path in site.glob("*_source.html")
        if (title := SOURCE_TITLE.search(path.read_text()))
    }

    def resolved(link: re.Match[str]) -> str:
        # A file that the site does not show, such as the licence, is known to exist by now.
        if link[1] not in listings:
            return link[3]
        return f'<a href="{listings[link[1]].name}{link[2]}">{link[3]}</a>'

    for page in pages:
        path = site / f"{page.label}.html"
        path.write_text(GUESSED.sub(r"\1", TO_SOURCE.sub(resolved, path.read_text())))

    for file in quoted_in.keys() & listings.keys():
        listings[file].write_text(with_links_back(listings[file].read_text(), quoted_in[file]))


def with_links_back(listing: str, mentions: list[Mention]) -> str:
    """Names the chapters at the head of a file's listing, and above each line that they quote."""
    chapters = "; ".join(dict.fromkeys(mention.page.link() for mention in mentions))
    opening = '<div class="contents">'
    listing = listing.replace(opening, f"{opening}<p>Explained in: {chapters}</p>")
    for mention in dict.fromkeys(mentions):
        line = f'<div class="line"><a id="l{mention.line:05}"'
        listing = listing.replace(line, f'<div class="explained">{mention.link}</div>{line}')
    return listing


def dead_links(site: Path, pages: list[Page]) -> list[str]:
    """Looks at the links that we wrote. Doxygen warns about those that it makes."""
    problems = []
    anchors: dict[str, set[str]] = {}
    for page in pages:
        own = f"{page.label}.html"
        for link in re.findall(r'(?:href|src)="([^":]+)"', (site / own).read_text()):
            file, _, anchor = link.partition("#")
            file = file or own
            if anchor and file not in anchors and (site / file).is_file():
                anchors[file] = set(re.findall(r'(?:id|name)="([^"]+)"', (site / file).read_text()))
            if not (site / file).is_file() or (anchor and anchor not in anchors[file]):
                problems.append(f"{page.path}: the link to {link} is dead")
    return problems


def dead_notes(files: list[Path]) -> list[str]:
    """A Note is titled by a comment line that holds nothing else, and cited anywhere."""
    texts = {path: path.read_text() for path in files}
    titles = {title for text in texts.values() for title in NOTE_TITLE.findall(text)}
    return [
        f"{path}: Note [{title}] is cited, and written nowhere"
        for path, text in texts.items()
        for title in NOTE.findall(re.sub(r"\s*\n\s*(?:///?|#)?\s*", " ", text))
        if title not in titles
    ]
