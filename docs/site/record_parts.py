"""Runs a Python program of the book, with a trace for each part that it announces by `== NAME`.

It does what run_parts in docs/book/programs/book.h does for C++, and reads the same variables.
"""

import builtins
import contextlib
import os
import re
import runpy
import sys
from pathlib import Path
from typing import Any

import tensorglass


def main(program: Path) -> None:
    folder, most_events = Path(os.environ["BOOK_TRACES"]), int(os.environ["BOOK_TRACE_EVENTS"])
    plain_print = builtins.print
    with contextlib.ExitStack() as recording:

        def watched_print(*words: object, **options: Any) -> None:
            if words and isinstance(words[0], str) and words[0].startswith("=="):
                heading = re.fullmatch(r"== (\w+)", " ".join(map(str, words)))
                if heading:
                    recording.close()
                    page = folder / f"{heading[1]}.html"
                    recording.enter_context(tensorglass.trace(page, most_events=most_events))
            plain_print(*words, **options)

        builtins.print = watched_print
        sys.argv, sys.path[0] = [str(program)], str(program.parent)
        runpy.run_path(str(program), run_name="__main__")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
