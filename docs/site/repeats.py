"""Finds a listing that two chapters quote. One should quote it, and the other link to that."""

from pathlib import Path

from quotes import BLOCK

FEWEST_LINES = 4  # Anything shorter is quicker to read again than to look up.


def repeated_listings(chapters: list[Path]) -> list[str]:
    problems = []
    first_in: dict[tuple[str, ...], Path] = {}
    for chapter in chapters:
        for block in BLOCK.finditer(chapter.read_text()):
            lines = tuple(block[0].splitlines()[2:-1])
            if block["verb"] != "quote" or len(lines) < FEWEST_LINES:
                continue
            if (first := first_in.setdefault(lines, chapter)) != chapter:
                what = f"{block['file']} {block['part']}"
                problems.append(f"{chapter}: {first.name} quotes {what} already; link to it")
    return problems
