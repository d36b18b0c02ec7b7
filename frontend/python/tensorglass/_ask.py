"""Answers a question about a saved trace."""

import argparse
import sys
from pathlib import Path

from tensorglass._answers import Report, SavedTrace

#: For each question: the method that answers it, its further argument if any, and what it asks.
_QUESTIONS = {
    "nan": ("first_nan", "", "Where did my NaN come from?"),
    "memory": ("peak_memory", "", "Where does my memory go?"),
    "checkpoint": ("checkpoint_savings", "MODULE", "What would checkpointing a module save?"),
    "differ": ("first_difference", "OTHER", "Why do these two runs differ?"),
    "slow": ("slowdowns", "", "Why is it slow?"),
    "modules": ("modules", "", "What does each module cost?"),
    "copies": ("copies", "", "Which calls copied behind my back?"),
    "holders": ("who_holds", "", "What keeps memory alive?"),
    "saved": ("saved_memory", "", "Which saved tensors take the memory?"),
}
_REPORTS = ("nan", "memory", "checkpoint", "differ", "slow")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tensorglass --ask", description=__doc__)
    questions = parser.add_subparsers(dest="question", required=True, metavar="QUESTION")
    for name, (_, argument, words) in _QUESTIONS.items():
        question = questions.add_parser(name, help=words, description=words)
        question.set_defaults(argument=None, json=False, page=None)
        question.add_argument("trace", metavar="TRACE", help="a .json or .html trace")
        if argument:
            what = "the trace to compare with" if name == "differ" else "a path, such as h.3 or h.*"
            question.add_argument("argument", metavar=argument, help=what)
        if name == "differ":
            question.add_argument(
                "--tolerance", type=float, help="the share of a norm by which values may differ"
            )
        if name == "modules":
            question.add_argument("--depth", type=int, help="how many levels to show")
        if name in _REPORTS:
            question.add_argument("--json", action="store_true", help="print the answer as JSON")
            question.add_argument(
                "--page", metavar="FILE", type=Path, help="also write the viewer, with the answer"
            )
    return parser


def print_recorder() -> int:
    """Prints the script that records real PyTorch, to be run where this package is not."""
    print((Path(__file__).parent / "_recorder" / "record_pytorch.py").read_text(), end="")
    return 0


def main(words: list[str]) -> int:
    """Takes what follows `--ask` on the command line, and returns the exit status."""
    args = _parser().parse_args(words)
    arguments = [] if args.argument is None else [args.argument]
    options = {name: value for name, value in vars(args).items() if name in ("tolerance", "depth")}
    try:
        if args.page is not None and args.page.suffix != ".html":
            raise ValueError(f"the name of a page should end in .html, and {args.page} does not")
        trace = SavedTrace(args.trace)
        answer = getattr(trace, _QUESTIONS[args.question][0])(*arguments, **options)
        print(answer.json() if args.json and isinstance(answer, Report) else answer.rstrip("\n"))
        if args.page is not None:
            page = trace.html(answer) if arguments else trace.html()
            args.page.write_text(page, encoding="utf-8")
    except (RuntimeError, ValueError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0
