"""Runs programs that were built against TensorGlass and against libtorch, and compares the output.

The CMake target `compare_with_libtorch` runs this.
"""

import argparse
import math
import re
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

REAL = re.compile(r"-?\d+(?:\.\d*)?(?:e[-+]?\d+)?")


def same_number(a: str, b: str) -> bool:
    """Two integers must be equal. Reals may differ as sums taken in another order do."""
    if a.lstrip("-").isdigit() and b.lstrip("-").isdigit():
        return int(a) == int(b)
    return math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=1e-6)


def differences(ours: str, theirs: str) -> list[str]:
    found = []
    for a, b in zip_longest(ours.splitlines(), theirs.splitlines(), fillvalue="(no more lines)"):
        same_words = REAL.split(a) == REAL.split(b)
        if not same_words or not all(map(same_number, REAL.findall(a), REAL.findall(b))):
            found.append(f"  TensorGlass: {a}\n  libtorch:    {b}")
    return found


def output(program: Path) -> str:
    done = subprocess.run([program], stdout=subprocess.PIPE, text=True, timeout=300, check=False)
    if done.returncode != 0:
        sys.exit(f"{program} exited with status {done.returncode}")
    return done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", type=Path, help="the folder of those built against TensorGlass")
    parser.add_argument("theirs", type=Path, help="the folder of those built against libtorch")
    parser.add_argument("programs", nargs="+")
    options = parser.parse_args()

    status = 0
    for name in options.programs:
        ours = output(options.ours / name)
        found = differences(ours, output(options.theirs / name))
        print(f"{name}: {len(found)} of {len(ours.splitlines())} lines differ", *found, sep="\n")
        status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main())
