"""Joins the pages to the source browser in both directions, and finds the links that are dead."""

import html
import re
from pathlib import Path

from pages import SOURCE_LINK, Mention, Page

SOURCE_TITLE = re.compile(r"<title>[^:]*: (.*) Source File</title>")
TO_SOURCE = re.compile(rf'<a href="{re.escape(SOURCE_LINK)}([^"#]*)([^"]*)">(.*?)</a>', re.S)
CODE_SPAN = re.compile(r"<code>.*?</code>", re.S)
GUESS_IN_SPAN = re.compile(r'<a class="el" href="(?!(?:class|struct)[^"#]*")[^>]*>(.*?)</a>')
GUESS_IN_BLOCK = re.compile(r'<a class="code[^"]*" href="(?!class|struct)[^>]*>([a-z0-9]+)</a>')
INCLUDE_LINE = re.compile(r'<p><code>#include &lt;<a class="el" href="([^"]+)">.*?</p>')
NOTE = re.compile(r"Note\s+\[([^]]+)\]")
NOTE_TITLE = re.compile(r"^\s*(?:///?|#)? ?Note \[([^]]+)\]$", re.M)


def without_guesses(page: str) -> str:
    """Doxygen links a word to whatever has that name: a variable `index` to the operator, `grad()`
    to any function so called, and PyTorch's files to ours."""
    page = CODE_SPAN.sub(lambda span: GUESS_IN_SPAN.sub(r"\1", span[0]), page)
    return GUESS_IN_BLOCK.sub(r"\1", page)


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
        path.write_text(without_guesses(TO_SOURCE.sub(resolved, path.read_text())))

    quoted = {listings[file].name: quoted_in[file] for file in quoted_in.keys() & listings.keys()}
    for name, mentions in quoted.items():
        (site / name).write_text(with_links_back((site / name).read_text(), mentions))

    # The reference page of a class names the chapters that quote its header.
    for path in [*site.glob("class*.html"), *site.glob("struct*.html")]:
        text = path.read_text()
        if (line := INCLUDE_LINE.search(text)) and line[1] in quoted:
            path.write_text(text.replace(line[0], line[0] + explained_in(quoted[line[1]])))


def explained_in(mentions: list[Mention]) -> str:
    return f"<p>Explained in: {'; '.join(dict.fromkeys(m.page.link() for m in mentions))}</p>"


def with_links_back(listing: str, mentions: list[Mention]) -> str:
    """Names the chapters at the head of a file's listing, and above each line that they quote."""
    opening = '<div class="contents">'
    listing = listing.replace(opening, opening + explained_in(mentions))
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
