"""Times small calls, and the import, under TensorGlass and under PyTorch, in turns.

python tests/bench/python_calls.py [--peer PYTHON_THAT_HAS_TORCH]
"""

import argparse
import importlib
import json
import subprocess
import sys
import time
import timeit

CALLS = ("a + b", "a[1, 2]", "a.view(2, 8)", "a.sum()", "a * 2.5", "a.add_(b)", "torch.zeros(4, 4)")


def measure(module: str) -> dict[str, float]:
    """Seconds for the import, and for each call on 4x4 tensors."""
    start = time.perf_counter()
    torch = importlib.import_module(module)
    seconds = {"import": time.perf_counter() - start}
    names = {"torch": torch, "a": torch.ones(4, 4), "b": torch.zeros(4, 4)}
    for call in CALLS:
        seconds[call] = min(timeit.repeat(call, globals=names, number=10_000, repeat=5)) / 10_000
    return seconds


def main() -> None:
    """Prints the best of several rounds for each side."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has PyTorch")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(json.dumps(measure(args.measure)))
        return

    sides = {"tensorglass": sys.executable} | ({"torch": args.peer} if args.peer else {})
    best: dict[str, dict[str, float]] = {}
    for _ in range(args.rounds):
        for module, python in sides.items():
            output = subprocess.check_output([python, __file__, "--measure", module])
            for name, seconds in json.loads(output).items():
                row = best.setdefault(name, {})
                row[module] = min(seconds, row.get(module, seconds))
    print(f"{'microseconds':20}" + "".join(f"{module:>14}" for module in sides))
    for name, row in best.items():
        ratio = f"{row['torch'] / row['tensorglass']:8.1f}x" if args.peer else ""
        print(f"{name:20}" + "".join(f"{seconds * 1e6:14.2f}" for seconds in row.values()) + ratio)


if __name__ == "__main__":
    main()
