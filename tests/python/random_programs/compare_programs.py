"""Runs random programs here and in PyTorch, and prints each difference as a short program.

    python tests/python/random_programs/compare_programs.py PYTHON_WITH_PYTORCH --count 5000
    python tests/python/random_programs/compare_programs.py PYTHON_WITH_PYTORCH --record

The second form rewrites the digests of PyTorch's answers that the tests compare ours with.
"""

import argparse
import hashlib
import json
import math
import os
import pathlib
import subprocess
import sys

import program_runner
import tensorglass
from program_generator import generate

DIGESTS = pathlib.Path(__file__).with_name("pytorch_digests.txt")
RECORDED_SEEDS = range(400)
CRASH = [{"error": "a crash"}]


def digest(notes):
    return hashlib.sha256(json.dumps(notes, sort_keys=True).encode()).hexdigest()[:8]


class Side:
    """A library in a process of its own, which is started again if a program crashes it."""

    def __init__(self, python, library, environment=None):
        self._command = [python, program_runner.__file__, library]
        self._environment = environment
        self._process = None

    def run(self, program):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        if self._process is None:
            self._process = subprocess.Popen(
                self._command, env=self._environment, text=True, **pipes
            )
        print(json.dumps(program), file=self._process.stdin, flush=True)
        if answer := self._process.stdout.readline():
            return json.loads(answer)
        self._process.wait()
        self._process = None
        return CRASH


def _agree(ours, theirs):
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(_agree, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        # Whole numbers this large are rounded in bfloat16.
        is_close = abs(theirs) > 256 and math.isclose(ours, theirs, rel_tol=0.02)
        return ours == theirs or is_close or (math.isnan(ours) and math.isnan(theirs))
    return ours == theirs


def first_difference(program, ours, theirs):
    """The place of the statement, the name of the fact, and our answer and theirs; or None."""
    here, there = ours.run(program), theirs.run(program)
    if here is CRASH:
        return len(program) - 1, "error", "a crash", "none"
    if there is CRASH:  # It has no answer to compare with.
        return None
    for place, (a, b) in enumerate(zip(here, there, strict=False)):
        for fact in {**a, **b}:
            if not _agree(a.get(fact), b.get(fact)):
                return place, fact, a.get(fact), b.get(fact)
    return None


def shrink(program, ours, theirs):
    """Drops each statement that the difference does not need."""
    place, fact, *_ = first_difference(program, ours, theirs)
    program = program[: place + 1]
    for i in reversed(range(place)):
        shorter = program[:i] + program[i + 1 :]
        if (found := first_difference(shorter, ours, theirs)) and found[1] == fact:
            program = shorter
    return program


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="a Python that has PyTorch")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="how many programs")
    parser.add_argument("--show", type=int, default=10, help="how many differences to print")
    parser.add_argument("--record", action="store_true", help="rewrite the digests")
    options = parser.parse_args()
    ours = Side(sys.executable, "tensorglass")
    theirs = Side(options.python, "torch", {**os.environ, "PYTHONPATH": ""})
    if theirs.run(["pass"]) != [{"error": None}]:
        sys.exit(f"{options.python} cannot import torch")

    if options.record:
        digests = [digest(theirs.run(generate(tensorglass, seed))) for seed in RECORDED_SEEDS]
        rows = [" ".join(digests[i : i + 10]) for i in range(0, len(digests), 10)]
        DIGESTS.write_text("\n".join(rows) + "\n")
        return 0

    differing = 0
    for seed in range(options.first, options.first + options.count):
        program = generate(tensorglass, seed)
        if first_difference(program, ours, theirs) is None:
            continue
        differing += 1
        if differing <= options.show:
            program = shrink(program, ours, theirs)
            _, fact, here, there = first_difference(program, ours, theirs)
            print(f"# seed {seed}, {fact}: {here} here, and {there} in PyTorch", *program, sep="\n")
    print(f"{differing} of {options.count} programs differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
