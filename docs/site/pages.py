"""Turns Markdown that reads well in the repository into pages for Doxygen.

The pages hold no Doxygen syntax. Labels, anchors, captions and previous/next links are added here.
"""

import html
import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

import notebooks
import tabs
from measurements import measured
from problems import SiteError
from quotes import DIRECTIVE, Sources
from traces import Traces

FENCE = re.compile(r"^( *)```(\S*)\n(.*?)^ *```$", re.M | re.S)
HEADING = re.compile(r"^(#{1,4}) (.+)$", re.M)
# A code span is matched first, so that `x[0](y)` is not taken for a link.
LINK = re.compile(r"`[^`]*`|(?P<image>!?)\[(?P<text>(?:`[^`]*`|[^][`])*)\]\((?P<target>[^)\s]+)\)")
FIGURE = re.compile(r"^<!-- figure: (\S+) -->$", re.M)
# Doxygen does not see bold text that starts with a code span.
BOLD = re.compile(r"`[^`]*`|\*\*((?:`[^`]*`|[^*`])+)\*\*")
# Doxygen numbers every list from 1, even one that takes up an earlier list's count.
RESUMED_LIST = re.compile(r"^([A-Z].*:\n\n)(([2-9])\. .+(?:\n.+)*)", re.M)
# The outputs that have no trace, and their captions.
UNTRACED = re.compile(r"^<!-- (measured|pytorch): .* -->$", re.M)
CAPTIONS = {"measured": "Measured when this site was built", "pytorch": "Output, on PyTorch"}

# On the site's front page, the viewer itself takes the place of its picture.
SCREENSHOT = re.compile(r"^!\[.*\]\(docs/images/viewer\.png\)\n", re.M)

LIVE_TRACE = """<figure class="live">
<figcaption>One step of training, as TensorGlass ran it. Press <b>Step</b>,
click any call, or <a href="{link}">give it the whole window</a>.</figcaption>
<iframe src="{link}" title="The trace of one step of training"></iframe>
</figure>"""

# Only Doxygen knows what it will call a file's page. links.py replaces this afterwards.
SOURCE_LINK = "https://source.invalid/"


def raw(markup: str) -> str:
    return f"\\htmlonly[block]\n{markup}\n\\endhtmlonly"


def output_caption(words: str) -> str:
    return raw(f'<div class="caption-above output">{words}</div>')


def resumed(match: re.Match[str]) -> str:
    items = re.split(r"^\d+\. ", match[2], flags=re.M)[1:]
    rows = "".join(f"<li>{' '.join(item.split())}</li>\n" for item in items)
    return f'{match[1]}<ol start="{match[3]}">\n{rows}</ol>'


def slug(heading: str) -> str:
    """The anchor that repository browsers give a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


@dataclass(frozen=True)
class Page:
    path: Path
    label: str

    @property
    def title(self) -> str:
        first = self.path.read_text().partition("\n")[0]
        if not first.startswith("# "):
            raise SiteError(f"{self.path}:1: a page starts with `# Title`")
        # Doxygen would take a leading number for a list, and show every step as the first.
        return re.sub(r"^(\d+)\. ", r"Step \1: ", first[2:].replace("`", ""))

    def lists(self, other: "Page") -> bool:
        """Whether `other` stands under this page in the navigation tree."""
        if self.label == "book":
            return other.label.startswith("book_") or other.label == "labs"
        if self.label == "course":
            return other.label.startswith("course_")
        return self.label == "labs" and other.label.startswith("lab_")

    def link(self, text: str = "{}", attributes: str = "") -> str:
        return (
            f'<a {attributes} href="{self.label}.html">{text.format(html.escape(self.title))}</a>'
        )


@dataclass(frozen=True)
class Mention:
    """A page quotes a file from this line on. `link` leads to the quote."""

    page: Page
    line: int
    link: str


def find_listed(index: Path, label: str, prefix: str) -> list[Page]:
    """An index, and then the pages beside it in the order in which it first links to them."""
    listed = dict.fromkeys(re.findall(r"\]\((\w+)\.md[)#]", index.read_text()))
    present = {path.stem for path in index.parent.glob("*.md") if path != index}
    if odd := sorted(present ^ listed.keys()):
        raise SiteError(f"{index}: it should link to every page beside it and no others; see {odd}")
    return [Page(index, label), *(Page(index.with_name(f"{n}.md"), prefix + n) for n in listed)]


def find_book(root: Path) -> list[Page]:
    chapters = find_listed(root / "docs/book/README.md", "book", "book_")
    labs = find_listed(root / "docs/book/labs/README.md", "labs", "lab_")
    return chapters + labs + find_listed(root / "docs/course/README.md", "course", "course_")


def find_manual(root: Path) -> list[Page]:
    paths = sorted((root / "docs").glob("*.md"))
    return [Page(path, "manual_" + re.sub(r"\W", "_", path.stem)) for path in paths]


@dataclass
class Stage:
    """Writes the pages, and collects what the finished site needs on their behalf."""

    sources: Sources
    book: list[Page]
    manual: list[Page]
    problems: list[str] = field(default_factory=list)
    images: set[Path] = field(default_factory=set)  # And the scripts of the figures that move.
    quoted_in: dict[str, list[Mention]] = field(default_factory=dict)
    notebooks: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # The cells of each.
    last_quoted: dict[str, range] = field(default_factory=dict)  # Lines, by the file's name.
    traces: Traces = field(init=False)

    def __post_init__(self) -> None:
        self.traces = Traces(self.sources)

    @property
    def pages(self) -> list[Page]:
        return [Page(self.sources.root / "README.md", "index"), *self.book, *self.manual]

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for page in self.pages:
            (folder / f"{page.label}.md").write_text(self.convert(page))
        entries = "".join(f"- \\subpage {page.label}\n" for page in self.manual)
        (folder / "manual.md").write_text(f"# Manual {{#manual}}\n\n{entries}")

    def convert(self, page: Page) -> str:
        body = measured(page.path.read_text(), self.sources).partition("\n")[2]
        body = tabs.add(SCREENSHOT.sub("", body) if page.label == "index" else body, self.sources)
        pieces = FENCE.split(body)
        label = "mainpage" if page.label == "index" else page.label
        text = f"# {page.title} {{#{label}}}\n" + self.opening(page) + self.prose(page, pieces[0])
        for i in range(1, len(pieces), 4):
            indent, language, code, after = pieces[i : i + 4]
            if language in ("cpp", "python"):
                suffix = "py" if language == "python" else language
                text += f"{indent}\\code{{.{suffix}}}\n{code}{indent}\\endcode"
            else:
                text += f"{indent}\\verbatim\n{textwrap.dedent(code).rstrip()}\\endverbatim"
            text += self.prose(page, after)
        return text + self.turn(page)

    def opening(self, page: Page) -> str:
        """What stands above the text: the front page's trace, or the links to notebooks."""
        if page.label == "index":
            # With no event named, the viewer opens on its overview.
            link = (self.traces.link("front_page.py", "step", page.label) or "").partition("#")[0]
            return "\n" + raw(LIVE_TRACE.format(link=link)) + "\n"
        links, text = [], tabs.in_python(page.path.read_text(), self.sources)
        shown = (each["file"] for each in DIRECTIVE.finditer(text) if each["verb"] != "quote")
        for program in dict.fromkeys(file for file in shown if file.endswith(".py")):
            path = self.sources.root / tabs.PROGRAMS / program
            name = f"{path.stem}.ipynb"
            if cells := self.notebooks.get(name) or notebooks.cells_of(page.title, text, path):
                self.notebooks[name] = cells
                links.append(f'<a href="{name}" download>{name}</a>')
        note = f'<div class="notebook">Run the examples in Jupyter: {", ".join(links)}</div>'
        return "\n" + raw(note) + "\n" if links else ""

    def prose(self, page: Page, text: str) -> str:
        text = LINK.sub(lambda match: self.link(page, match), text)
        text = BOLD.sub(lambda match: f"<b>{match[1]}</b>" if match[1] else match[0], text)
        text = DIRECTIVE.sub(lambda match: self.caption(page, match), text)
        text = UNTRACED.sub(lambda match: output_caption(CAPTIONS[match[1]]), text)
        text = RESUMED_LIST.sub(resumed, text)
        text = FIGURE.sub(lambda match: self.figure(page, match[1]), text)
        text = tabs.MARK.sub(lambda match: raw(tabs.markup(match[1])), text)
        text = re.sub(r"^</?details>.*$", lambda match: raw(match[0]), text, flags=re.M)
        return HEADING.sub(lambda match: self.heading(page, match), text)

    def heading(self, page: Page, match: re.Match[str]) -> str:
        level = max(len(match[1]) - 1, 1)
        title, anchor = match[2].replace("`", ""), f"{page.label}-{slug(match[2])}"
        if page.label in ("index", "book", "labs", "course"):
            # In the navigation tree, their sections would stand among the pages below them.
            return raw(f'<h{level} id="{anchor}">{html.escape(title)}</h{level}>')
        return f"{'#' * level} {title} {{#{anchor}}}"

    def caption(self, page: Page, directive: re.Match[str]) -> str:
        if directive["verb"] != "quote":
            how = ", with TENSORGLASS_TRACE=-" if directive["verb"] == "trace" else ""
            program, part = directive["file"], directive["part"]
            lines = self.last_quoted.pop(program, range(0))
            address = self.traces.link(program, part, page.label, lines)
            link = f'<a class="trace" href="{html.escape(address or "")}">See it in the viewer</a>'
            link = link if address else ""
            return output_caption(f"Output{how}{link}")
        quote = self.sources.quote(directive["file"], directive["part"])
        file, line = quote.file, quote.line
        self.last_quoted[Path(file).name] = range(line, quote.last_line + 1)
        anchor = f"quote-{slug(file)}-{line}"
        back = f'<a href="{page.label}.html#{anchor}">{html.escape(page.title)}</a>'
        self.quoted_in.setdefault(file, []).append(Mention(page, line, back))
        link = f'<a href="{SOURCE_LINK}{file}#l{line:05}">{file}</a>'
        return raw(f'<div class="caption-above" id="{anchor}">{link}</div>')

    def figure(self, page: Page, name: str) -> str:
        """A figure that moves. Its script draws it, just where the script stands."""
        script = self.sources.root / "docs/book/figures" / name
        if not script.is_file():
            self.problems.append(f"{page.path}: there is no figure {name}")
            return ""
        self.images.add(script)
        return raw(f'<script src="{name}"></script>')

    def link(self, page: Page, match: re.Match[str]) -> str:
        if match["target"] is None or re.match(r"\w+:", match["target"]):
            return match[0]
        file, _, anchor = match["target"].partition("#")
        path = (page.path.parent / file).resolve() if file else page.path
        if not path.exists() or not path.is_relative_to(self.sources.root):
            self.problems.append(f"{page.path}: the link to {match['target']} is dead")
            return match["text"]
        if match["image"]:
            self.images.add(path)
            image = f'<img class="figure" src="{path.name}" alt="{html.escape(match["text"])}">'
            return raw(f'<a href="{path.name}">{image}</a>')  # A phone needs it at full size.
        for other in self.pages:
            if other.path != path:
                continue
            if page.lists(other) and not anchor:
                return f'\\subpage {other.label} "{other.title}"'
            place = f"#{other.label}-{anchor}" if anchor else ""
            return f'<a href="{other.label}.html{place}">{match["text"]}</a>'
        name = path.relative_to(self.sources.root)
        return f'<a href="{SOURCE_LINK}{name}">{match["text"]}</a>'

    def turn(self, page: Page) -> str:
        """The links to the previous and the next page of the book."""
        if page not in self.book:
            return ""
        at = self.book.index(page)
        links = [other.link("← {}", 'rel="prev"') for other in self.book[:at][-1:]]
        links += [other.link("{} →", 'rel="next"') for other in self.book[at + 1 :][:1]]
        return "\n" + raw(f'<nav class="turn">{"".join(links)}</nav>') + "\n"
