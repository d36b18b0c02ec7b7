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
ANCHOR = re.compile(r' (?:id|name)="([^"]+)"')
LINK = re.compile(r' (?:href|src)="([^":]+)"')
TREE_LINK = re.compile(r'"([\w-]+\.html(?:#[^"]*)?)"')
MEMBER = re.compile(r"#(?:a[0-9a-f]{32})+$")
NOTE = re.compile(r"Note\s+\[([^]]+)\]")
NOTE_TITLE = re.compile(r"^\s*(?:///?|#)? ?Note \[([^]]+)\]$", re.M)


def without_guesses(page: str) -> str:
    """Doxygen links a word to whatever has that name: a variable `index` to the operator, `grad()`
    to any function so called, and PyTorch's files to ours."""
    page = CODE_SPAN.sub(lambda span: GUESS_IN_SPAN.sub(r"\1", span[0]), page)
    return GUESS_IN_BLOCK.sub(r"\1", page)


def find_listings(site: Path) -> dict[str, Path]:
    """The source browser's page for each file."""
    return {
        html.unescape(title[1]): path
        for path in site.glob("*_source.html")
        if (title := SOURCE_TITLE.search(path.read_text()))
    }


def join_to_source(
    site: Path, pages: list[Page], quoted_in: dict[str, list[Mention]], listings: dict[str, Path]
) -> None:
    def resolved(link: re.Match[str]) -> str:
        # A file that the site does not show, such as the licence, is known to exist by now.
        if link[1] not in listings:
            is_named = Path(link[1]).stem.lower() in link[3].lower()
            return link[3] if is_named else f"{link[3]} (<code>{link[1]}</code>)"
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


class Targets:
    """The files of a site, and the anchors in its pages."""

    def __init__(self, site: Path) -> None:
        self.anchors = {
            path.name: set(ANCHOR.findall(path.read_text())) if path.suffix == ".html" else set()
            for path in site.iterdir()
        }

    def has(self, link: str, own: str = "") -> bool:
        file, _, anchor = link.partition("#")
        anchors = self.anchors.get(file or own)
        # After the address of a trace come the viewer's settings, and not an anchor.
        return anchors is not None and (not anchor or anchor in anchors or "=" in anchor)


def mend_and_check(site: Path, targets: Targets, pages: list[Page]) -> list[str]:
    """Looks at every link of every page, and of the navigation tree.

    Doxygen itself links to members that it does not list, and to a page for `std` that it may not
    write. Those go to the top of their page, or are dropped. Any other dead link is a problem.
    """
    problems = []
    written = {f"{page.label}.html" for page in pages}
    for path in sorted([*site.glob("*.html"), *site.glob("navtree*.js")]):
        text = before = path.read_text()
        for link in sorted(set((LINK if path.suffix == ".html" else TREE_LINK).findall(text))):
            if targets.has(link, path.name):
                continue
            file = link.partition("#")[0] or path.name
            is_doxygens = path.name not in written or MEMBER.search(link)
            if is_doxygens and file not in written and targets.has(file):
                text = text.replace(f'"{link}"', f'"{file}"') if path.suffix == ".html" else text
            elif file == "namespacestd.html" and path.suffix == ".html":
                text = re.sub(rf'<a [^>]*href="{re.escape(link)}"[^>]*>(.*?)</a>', r"\1", text)
            else:
                problems.append(f"{path.name}: the link to {link} is dead")
        if text != before:
            path.write_text(text)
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
