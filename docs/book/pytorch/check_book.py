"""Holds what the book says of PyTorch against the PyTorch of the Python that runs this script.

It runs the claims, runs the programs that print the same there, looks up the files and names that
the chapters cite, and compares each block marked `pytorch:` with what its program prints today.
"""

# mypy: ignore-errors
import argparse
import re
import subprocess
import sys
import traceback
import warnings
from functools import cache
from pathlib import Path

import claims_core  # noqa: F401
import claims_training  # noqa: F401
from cited_names import unknown_names
from claims import CLAIMS, PACKAGE

HERE = Path(__file__).resolve().parent
BOOK = HERE.parent
BLOCK = re.compile(
    r"^<!-- (output|pytorch): (\S+) (\w+) -->(?:\n```text\n(.*?)\n```$)?", re.M | re.S
)
# The programs that print the same on PyTorch, each with the parts that print an error's wording.
SAME_OUTPUT = {
    "activation_checkpointing.py": (),
    "attention.py": (),
    "engine.py": ("weights", "twice", "carried"),
    "extending.py": (),
    "first_change.py": (),
    "from_python.py": ("errors",),
    "generated.py": ("no_out",),
    "graph.py": (),
    "loading.py": ("death",),
    "map.py": (),
    "modules.py": (),
    "tutorial.py": (),
    "views.py": ("broken", "refused", "pairs", "early_step"),
}


def false_claims() -> list[str]:
    problems = []
    for claim in CLAIMS:
        where = f'{claim.chapter}.md: "{claim.passage}"'
        if claim.passage not in " ".join((BOOK / f"{claim.chapter}.md").read_text().split()):
            problems.append(f"{where} is no longer in the chapter")
        try:
            claim.check()
        except Exception:
            problems.append(f"{where} does not hold:\n{traceback.format_exc(limit=-2)}")
    return problems


@cache
def parts_of(program: Path) -> dict[str, str]:
    done = subprocess.run([sys.executable, "-B", program], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{program} failed:\n{done.stderr}")
    pieces = re.split(r"^== (\w+)\n", re.sub(r" +$", "", done.stdout, flags=re.M), flags=re.M)
    return {name: text.rstrip() for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}


def other_outputs(chapter: Path, *, refresh: bool) -> list[str]:
    problems = []

    def check(block: re.Match[str]) -> str:
        verb, program, part, kept = block.groups()
        if verb == "output" and (program not in SAME_OUTPUT or part in SAME_OUTPUT[program]):
            return block[0]
        printed = parts_of((HERE if verb == "pytorch" else BOOK / "programs") / program)[part]
        if refresh and verb == "pytorch":
            return f"<!-- {verb}: {program} {part} -->\n```text\n{printed}\n```"
        if printed != kept:
            problems.append(f"{chapter.name}: for {program} {part}, PyTorch prints\n{printed}")
        return block[0]

    text = BLOCK.sub(check, chapter.read_text())
    if refresh:
        chapter.write_text(text)
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refresh", action="store_true", help="rewrite the `pytorch:` blocks")
    options = parser.parse_args()

    warnings.simplefilter("ignore")
    chapters = sorted(BOOK.glob("*.md"))
    problems = false_claims() + unknown_names(PACKAGE, chapters)
    for chapter in chapters:
        problems += other_outputs(chapter, refresh=options.refresh)
    print(*problems, f"{len(CLAIMS)} claims were run; {len(problems)} problems", sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
