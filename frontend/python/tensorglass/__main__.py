"""Runs a script that was written for PyTorch on TensorGlass, without changing it."""

import argparse
import os
import runpy
import sys
from pathlib import Path

from tensorglass import _C, _alias, _check, _tracing


def _report_lacking(script: str) -> int:
    try:
        lacking = _check.lacking_names(Path(script).read_bytes(), script)
    except (SyntaxError, ValueError) as error:
        print(f"{script} is not valid Python: {error}", file=sys.stderr)
        return 2
    for line, name in lacking:
        print(f"{script}:{line}: TensorGlass lacks {name}")
    if not lacking:
        print(f"{script}: TensorGlass has every name under torch that this uses")
    return 1 if lacking else 0


def _start_trace(path: str, layers: list[str], most_events: int) -> None:
    if not path:
        raise ValueError("--trace needs the name of a file")
    named = [layer for layer in layers if layer not in ("", "+counts")]
    _C._trace_until_exit(os.fsencode(path), named, "+counts" in layers, most_events)


def _run(script: str, arguments: list[str]) -> int:
    _tracing.set_program(script)
    sys.argv = [script, *arguments]
    sys.path[0] = str(Path(script).resolve().parent)
    _alias.install()
    try:
        runpy.run_path(script, run_name="__main__")
    except Exception as error:
        # The traceback starts at the script, as it would under plain Python.
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_code.co_filename != script:
            frames = frames.tb_next
        sys.last_value = error  # As plain Python does. A trace reports it.
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 1
    return 0


def main() -> int:
    """Reads the command line, and returns the exit status."""
    parser = argparse.ArgumentParser(prog="python -m tensorglass", description=__doc__)
    parser.add_argument(
        "--check",
        action="store_true",
        help="list the names that the script uses and we lack; do not run it",
    )
    parser.add_argument(
        "--trace",
        metavar="FILE",
        help="record what the script does in a .txt, .json or .html file, or with - on stderr",
    )
    parser.add_argument(
        "--trace-layers",
        metavar="A,B",
        default="",
        help="record only these layers, such as operator,memory; +counts adds reference counts",
    )
    parser.add_argument(
        "--trace-events",
        metavar="N",
        type=int,
        default=_tracing.MOST_EVENTS,
        help="keep the first N events (default: %(default)s)",
    )
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the script")
    args = parser.parse_args()
    try:
        Path(args.script).open("rb").close()
    except OSError as error:
        parser.error(f"cannot read {args.script}: {error.strerror}")
    if args.check:
        return _report_lacking(args.script)
    if args.trace is not None:
        try:
            _start_trace(args.trace, args.trace_layers.split(","), args.trace_events)
        except (RuntimeError, ValueError, OverflowError) as error:
            parser.error(str(error))
    # argparse would drop a "--" that is meant for the script.
    return _run(args.script, sys.argv[sys.argv.index(args.script, 1) + 1 :])


if __name__ == "__main__":
    sys.exit(main())
