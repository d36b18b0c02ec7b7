"""Gives an example a tab for each language.

A program's twin has its stem and its markers, in the other language. Where a chapter quotes a
program, the twin's same part becomes a second tab. Two other blocks become tabs only under the line
SAME, since Python and then C++ are often two steps, and not one example.
"""

import re
from pathlib import PurePath

from quotes import DIRECTIVE, LANGUAGES, Sources

BLOCK = re.compile(rf"(?:{DIRECTIVE.pattern}\n)?^```(?P<language>\w*)\n(?s:.*?)^```$", re.M)
MARK = re.compile(r"^<!-- tabs?: (\S+) -->$", re.M)
NAMES = {"python": "Python", "cpp": "C++"}
SAME = "<!-- in both languages -->\n"
PROGRAMS = "docs/book/programs/"


def markup(mark: str) -> str:
    """The HTML for what MARK matched. tabs.js adds the buttons."""
    return {"start": '<div class="languages"><div>', "end": "</div></div>"}.get(
        mark, f'</div><div data-language="{mark}">'
    )


def tabbed(blocks: dict[str, str]) -> str:
    panes = "".join(f"<!-- tab: {NAMES[each]} -->\n\n{blocks[each]}\n\n" for each in NAMES)
    return f"<!-- tabs: start -->\n\n{panes}<!-- tabs: end -->"


def twin_of(file: str) -> str:
    path = PurePath(file)
    return str(path.with_suffix(".cpp" if path.suffix == ".py" else ".py"))


def language_of(file: str) -> str:
    return LANGUAGES[PurePath(file).suffix]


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
        panes = {block["language"]: block[0]}

        if verb in ("output", "trace"):
            twin = twin_of(file)
            if twinned in (file, twin) and part in sources.parts(twin, traced=verb == "trace"):
                said = sources.output(twin, part, traced=verb == "trace")
                added = f"<!-- {verb}: {twin} {part} -->\n```text\n{said}\n```"
                panes = {language_of(file): block[0], language_of(twin): added}
        elif (
            following
            and not text[done : following.start()].strip()
            and {block["language"], following["language"]} == NAMES.keys()
            and (
                text.endswith(SAME, 0, block.start())
                or (file.startswith(PROGRAMS) and twin_of(file) == following["file"])
            )
        ):
            panes[following["language"]] = following[0]
            done, twinned = following.end(), PurePath(file).name
        elif file.startswith(PROGRAMS):
            twin, twinned = twin_of(file), ""
            path = sources.root / twin
            if (
                f"quote: {twin} " not in text
                and path.is_file()
                and f"[{part}]\n" in path.read_text()
            ):
                language, code = language_of(twin), sources.quote(twin, part).text
                panes[language] = f"<!-- quote: {twin} {part} -->\n```{language}\n{code}\n```"
                twinned = path.name
        pieces.append(tabbed(panes) if len(panes) == 2 else block[0])
    return "".join(pieces) + text[done:]
