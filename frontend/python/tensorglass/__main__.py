"""Runs a script that was written for PyTorch on TensorGlass, without changing it."""

import argparse
import os
import runpy
import sys
import types
from pathlib import Path

from tensorglass import _C, _alias, _lacking, _tracing

_OWN_FILES = (__file__, runpy.run_path.__code__.co_filename)


def _report_lacking(script: str) -> int:
    try:
        lacking = _lacking.lacking_names(Path(script).read_bytes(), script)
    except (SyntaxError, ValueError) as error:
        print(f"{script} is not valid Python: {error}", file=sys.stderr)
        return 2
    for line, name in lacking:
        print(f"{script}:{line}: TensorGlass lacks {name}")
    if not lacking:
        print(f"{script}: TensorGlass has every name under torch that this uses")
    return 1 if lacking else 0


def _start_trace(path: str, layers: list[str], most_events: int, steps: str) -> None:
    if not path:
        raise ValueError("--trace needs the name of a file")
    named = [layer for layer in layers if layer not in ("", "+counts", "+values")]
    counts, values = "+counts" in layers, "+values" in layers
    _C._trace_until_exit(os.fsencode(path), named, counts, most_events, steps, values)


def _run(kind: str, program: str, arguments: list[str]) -> int:
    """`kind` is "-m", "-c", or empty for a script. Each gets the `sys.argv` that Python gives."""
    _tracing.set_program("python -c" if kind == "-c" else program)
    sys.argv = [kind or program, *arguments]
    if kind != "-m":
        sys.path[0] = "" if kind else str(Path(program).resolve().parent)
    _alias.install()
    try:
        if kind == "-m":
            runpy.run_module(program, run_name="__main__", alter_sys=True)
        elif kind == "-c":
            main_module = sys.modules["__main__"] = types.ModuleType("__main__")
            exec(compile(program, "<string>", "exec"), vars(main_module))
        else:
            runpy.run_path(program, run_name="__main__")
    except Exception as error:
        # The traceback starts at the program, as it would under plain Python.
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename in _OWN_FILES:
            frames = frames.tb_next
        sys.last_value = error  # As plain Python does. A trace reports it.
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        return 1
    return 0


def _change_alias(installs: bool) -> int:
    from tensorglass import _install_alias

    try:
        print(_install_alias.install() if installs else _install_alias.remove())
    except (RuntimeError, OSError) as error:
        print(f"the alias is unchanged: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tensorglass", description=__doc__)
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--install-alias",
        action="store_true",
        help="make plain `import torch` give TensorGlass in this environment",
    )
    action.add_argument("--remove-alias", action="store_true", help="undo that")
    action.add_argument("-m", action="store_true", help="run a module, as `python -m` does")
    action.add_argument("-c", action="store_true", help="run a string, as `python -c` does")
    action.add_argument(
        "--check",
        action="store_true",
        help="list the names that the script uses and we lack; do not run it",
    )
    action.add_argument(
        "--ask",
        nargs=argparse.REMAINDER,
        help="answer a question about a saved trace: nan, memory, differ, slow; --ask -h lists all",
    )
    action.add_argument(
        "--recorder",
        action="store_true",
        help="print a script that records a run of real PyTorch, for --ask differ",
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
        help="record only these layers, such as operator,memory; +counts adds reference counts,"
        " and +values what tensors hold",
    )
    parser.add_argument(
        "--trace-steps",
        metavar="STEPS",
        default="",
        help="keep these steps of the optimizer, from 1: 3-5, 3-, last, last:3, or nan for the"
        " first with a NaN (default: all while they fit, and then the latest)",
    )
    parser.add_argument(
        "--trace-events",
        metavar="N",
        type=int,
        default=_tracing.MOST_EVENTS,
        help="keep at most N events (default: %(default)s)",
    )
    parser.add_argument("program", nargs=argparse.REMAINDER, help="a script and its arguments")
    return parser


def main() -> int:
    """Reads the command line, and returns the exit status."""
    parser = _parser()
    args = parser.parse_args()
    if args.ask is not None or args.recorder:
        if args.program or args.trace is not None:
            parser.error("--ask and --recorder are commands of their own")
        from tensorglass import _ask

        return _ask.print_recorder() if args.recorder else _ask.main(args.ask)
    if args.install_alias or args.remove_alias:
        if args.program or args.trace is not None:
            parser.error("the alias is changed by a command of its own")
        return _change_alias(args.install_alias)
    kind = "-m" if args.m else "-c" if args.c else ""
    words = args.program[1:] if args.program[:1] == ["--"] else args.program
    if not words:
        parser.error("name a script to run")
    program, *arguments = words
    try:
        if not kind:
            Path(program).open("rb").close()
    except OSError as error:
        parser.error(f"cannot read {program}: {error.strerror}")
    if args.check:
        return _report_lacking(program)
    if args.trace is None and args.trace_steps:
        parser.error("--trace-steps needs --trace FILE")
    if args.trace is not None:
        try:
            layers = args.trace_layers.split(",")
            _start_trace(args.trace, layers, args.trace_events, args.trace_steps)
        except (RuntimeError, ValueError, OverflowError) as error:
            parser.error(str(error))
    return _run(kind, program, arguments)


if __name__ == "__main__":
    sys.exit(main())
