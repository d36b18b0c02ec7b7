"""Gives an example a tab for each language.

A program's twin has its stem and its markers, in the other language. Where a chapter quotes a
program, the twin's same part becomes a second tab. Two other blocks become tabs only under the line
SAME, since Python and then C++ are often two steps, and not one example.

Until the reader chooses, an example shows the language that the chapter quotes, since that is the
one whose names the prose uses. Where the chapter has both, it shows Python.
"""

import re
from pathlib import PurePath

from quotes import DIRECTIVE, LANGUAGES, Sources

BLOCK = re.compile(rf"(?:{DIRECTIVE.pattern}\n)?^```(?P<language>\w*)\n(?s:.*?)^```$", re.M)
MARK = re.compile(r"^<!-- tabs?: (.+) -->$", re.M)
NAMES = {"python": "Python", "cpp": "C++"}
SAME = "<!-- in both languages -->\n"
PROGRAMS = "docs/book/programs/"


def markup(mark: str) -> str:
    """The HTML for what MARK matched. tabs.js adds the buttons."""
    if mark.startswith("start on "):
        return f'<div class="languages" data-first="{mark.removeprefix("start on ")}"><div>'
    return "</div></div>" if mark == "end" else f'</div><div data-language="{mark}">'


def tabbed(blocks: dict[str, str], first: str) -> str:
    panes = "".join(f"<!-- tab: {NAMES[each]} -->\n\n{blocks[each]}\n\n" for each in NAMES)
    return f"<!-- tabs: start on {NAMES[first]} -->\n\n{panes}<!-- tabs: end -->"


def twin_of(file: str) -> str:
    path = PurePath(file)
    return str(path.with_suffix(".cpp" if path.suffix == ".py" else ".py"))


def language_of(file: str) -> str:
    return LANGUAGES[PurePath(file).suffix]


def twin_has(file: str, part: str, sources: Sources) -> bool:
    path = sources.root / PROGRAMS / PurePath(twin_of(file)).name
    return path.is_file() and f"[{part}]\n" in path.read_text()


def in_python(text: str, sources: Sources) -> str:
    """The chapter, with the comment above each C++ example naming its twin, for a notebook."""

    def turned(directive: re.Match[str]) -> str:
        verb, file, part = directive["verb"], directive["file"], directive["part"]
        is_program = verb != "quote" or file.startswith(PROGRAMS)
        if is_program and file.endswith(".cpp") and twin_has(file, part, sources):
            return f"<!-- {verb}: {twin_of(file)} {part} -->"
        return directive[0]

    return DIRECTIVE.sub(turned, text)


def add(text: str, sources: Sources) -> str:
    pieces, done = [], 0
    twinned = ""  # The twin of the last example's program, if that example has tabs.
    blocks = list(BLOCK.finditer(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.start() < done:
            continue
        pieces.append(text[done : block.start()])
        done = block.end()
        verb, file, part = block["verb"], block["file"] or "", block["part"]
        first = block["language"]
        panes = {first: block[0]}

        if verb in ("output", "trace"):
            twin = twin_of(file)
            if twinned in (file, twin) and part in sources.parts(twin, traced=verb == "trace"):
                said = sources.output(twin, part, traced=verb == "trace")
                added = f"<!-- {verb}: {twin} {part} -->\n```text\n{said}\n```"
                first = language_of(file)
                panes = {first: block[0], language_of(twin): added}
        elif (
            following
            and not text[done : following.start()].strip()
            and {block["language"], following["language"]} == NAMES.keys()
            and (
                text.endswith(SAME, 0, block.start())
                or (file.startswith(PROGRAMS) and twin_of(file) == following["file"])
            )
        ):
            panes[following["language"]], first = following[0], "python"
            done, twinned = following.end(), PurePath(file).name
        elif file.startswith(PROGRAMS):
            twin, twinned = twin_of(file), ""
            if f"quote: {twin} {part} " not in text and twin_has(file, part, sources):
                language, code = language_of(twin), sources.quote(twin, part).text
                panes[language] = f"<!-- quote: {twin} {part} -->\n```{language}\n{code}\n```"
                twinned = PurePath(twin).name
        pieces.append(tabbed(panes, first) if len(panes) == 2 else block[0])
    return "".join(pieces) + text[done:]
