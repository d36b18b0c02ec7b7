"""Runs a Python program of the book, with a trace for each part that it announces by `== NAME`.

It does what run_parts in docs/book/programs/book.h does for C++, and reads the same variables.
"""

import contextlib
import io
import os
import re
import runpy
import sys
from pathlib import Path

import tensorglass


class Listener(io.TextIOWrapper):
    """Standard output, which starts a new trace at each announcement."""

    def __init__(self, recording: contextlib.ExitStack) -> None:
        super().__init__(io.FileIO(sys.stdout.fileno(), "w", closefd=False), write_through=True)
        self.recording = recording
        self.unfinished_line = ""
        self.process = os.getpid()  # A forked rank announces the same parts.

    def write(self, text: str) -> int:
        *lines, self.unfinished_line = (self.unfinished_line + text).split("\n")
        for line in lines:
            heading = re.fullmatch(r"== (\w+)", line)
            if heading and os.getpid() == self.process:
                self.recording.close()
                page = Path(os.environ["BOOK_TRACES"], f"{heading[1]}.html")
                most_events = int(os.environ["BOOK_TRACE_EVENTS"])
                self.recording.enter_context(tensorglass.trace(page, most_events=most_events))
        return super().write(text)


if __name__ == "__main__":
    program = Path(sys.argv[1])
    sys.argv, sys.path[0] = [str(program)], str(program.parent)
    with contextlib.ExitStack() as stack, contextlib.redirect_stdout(Listener(stack)):
        runpy.run_path(str(program), run_name="__main__")
