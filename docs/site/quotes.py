"""Fills the fenced blocks of a page from the real source, and from the output of real programs.

A comment on the line above a block says what belongs in it. docs/book/README.md lists the forms.
"""

import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from problems import SiteError

DIRECTIVE = re.compile(r"^<!-- (?P<verb>quote|output|trace): (?P<file>\S+) (?P<part>.+) -->$", re.M)
BLOCK = re.compile(DIRECTIVE.pattern + r"(?:\n```\w*\n(?s:.*?)^```$)?", re.M)
MARKER = re.compile(r"\s*(?://|#) \[(\w+)\]")
# In a quote that does not open the namespace, this would be a stray brace.
NAMESPACE_END = re.compile(r"\n+\}  // namespace.*")
LINTER_COMMENT = re.compile(r"  (?:# type: ignore|# noqa|// NOLINT).*")
# The one thing in a trace that differs from machine to machine.
SIMD_TARGET = re.compile(r"^( *kernel .*) \(.*\)$", re.M)
# Keeps the trace of an example that loops small enough to open at once.
MOST_EVENTS = 20_000
LANGUAGES = dict.fromkeys((".h", ".cpp", ".cuh", ".cu"), "cpp") | {".py": "python", ".yaml": "yaml"}


@dataclass(frozen=True)
class Quote:
    text: str
    file: str
    line: int
    last_line: int


def marked_region(lines: list[str], name: str) -> range:
    """The lines between the two `// [name]` markers."""
    found = [i for i, line in enumerate(lines) if (m := MARKER.fullmatch(line)) and m[1] == name]
    if len(found) != 2:
        raise SiteError(f"the marker [{name}] should stand twice, and stands {len(found)} times")
    return range(found[0] + 1, found[1])


def definition(lines: list[str], opening: str) -> range:
    """The one definition whose first line holds `opening`, with the comment above it."""
    found = [i for i, line in enumerate(lines) if opening in line]
    if len(found) != 1:
        raise SiteError(f'"{opening}" should stand on one line, and stands on {len(found)}')
    start, stop = found[0], found[0] + 1
    deeper = " " * (len(lines[start]) - len(lines[start].lstrip()) + 1)
    while stop < len(lines) and (not lines[stop] or lines[stop].startswith(deeper)):
        stop += 1
    if stop < len(lines) and lines[stop].startswith(deeper[1:] + "}"):
        stop += 1
    while start > 0 and lines[start - 1].lstrip().startswith(("//", "template <")):
        start -= 1
    return range(start, stop)


@dataclass
class Sources:
    """Where quotes and outputs come from."""

    root: Path
    generated: Path
    programs: Path
    python_package: Path
    outputs: dict[tuple[str, bool], dict[str, str]] = field(default_factory=dict)

    def quote(self, file: str, part: str) -> Quote:
        # A pattern stands for whichever of the generator's shards holds the definition.
        base = self.generated.parent if file.startswith("generated/") else self.root
        paths = [p for p in base.glob(file) if "*" not in file or part[1:-1] in p.read_text()]
        if len(paths) != 1:
            raise SiteError(f"one file should hold {part}, and {len(paths)} do")
        path = paths[0]
        lines = path.read_text().splitlines()
        span = definition(lines, part[1:-1]) if part[0] == '"' else marked_region(lines, part)
        text = "\n".join(lines[i] for i in span if not MARKER.fullmatch(lines[i]))
        if not re.search(r"^namespace ", text, re.M):
            text = NAMESPACE_END.sub("", text)
        text = textwrap.dedent(LINTER_COMMENT.sub("", text)).strip("\n")
        return Quote(text, str(path.relative_to(base)), span.start + 1, span.stop)

    def parts(self, program: str, *, traced: bool = False) -> dict[str, str]:
        """What `program` prints between each line `== part` and the next such line."""
        if (program, traced) not in self.outputs:
            pieces = re.split(r"^== (\w+)\n", self.run(program, "-" if traced else ""), flags=re.M)
            self.outputs[program, traced] = dict(zip(pieces[1::2], pieces[2::2], strict=True))
        return self.outputs[program, traced]

    def output(self, program: str, part: str, *, traced: bool = False) -> str:
        parts = self.parts(program, traced=traced)
        if part not in parts:
            raise SiteError(f'it prints no line "== {part}"')
        return "\n".join(line.rstrip() for line in SIMD_TARGET.sub(r"\1", parts[part]).splitlines())

    def environment(self) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("TENSORGLASS_", "BOOK_"))}
        return kept | {"PYTHONPATH": str(self.python_package)}

    def run(self, program: str, trace: str, *, parts_into: Path | None = None) -> str:
        """With `parts_into`, each part also writes the viewer's page for itself in that folder."""
        source = self.root / "docs/book/programs" / program
        if not source.is_file():
            raise SiteError("there is no such program")
        if source.suffix == ".py":
            recorder = [str(Path(__file__).with_name("record_parts.py"))] if parts_into else []
            command = [sys.executable, "-B", "-u", "-m", "tensorglass", *recorder, str(source)]
        else:
            command = [str(self.programs / f"book_{source.stem}")]
        environment = self.environment() | {"TENSORGLASS_TRACE": trace}
        if parts_into:
            environment |= {"BOOK_TRACES": str(parts_into), "BOOK_TRACE_EVENTS": str(MOST_EVENTS)}
        try:
            done = subprocess.run(
                command,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if trace or parts_into else subprocess.PIPE,
                text=True,
                timeout=300,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SiteError(str(error)) from error
        if done.returncode != 0 or done.stderr:
            said = done.stderr or done.stdout
            raise SiteError(f"it exited with status {done.returncode}, and said:\n{said}")
        return done.stdout

    def fill(self, page: Path) -> str:
        """The text of `page`, with every block as it should be today."""
        text = page.read_text()

        def filled(block: re.Match[str]) -> str:
            verb, file, part = block["verb"], block["file"], block["part"]
            try:
                if verb == "quote":
                    body = self.quote(file, part).text
                else:
                    body = self.output(file, part, traced=verb == "trace")
            except SiteError as error:
                line = text.count("\n", 0, block.start()) + 1
                raise SiteError(f"{page}:{line}: {file}: {error}") from error
            language = LANGUAGES.get(Path(file).suffix, "text") if verb == "quote" else "text"
            return f"<!-- {verb}: {file} {part} -->\n```{language}\n{body}\n```"

        return BLOCK.sub(filled, text)
