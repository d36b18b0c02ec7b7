"""Times torch.save and torch.load under TensorGlass and under PyTorch, in turns.

python tests/bench/python_checkpoints.py [--peer PYTHON_THAT_HAS_TORCH]

Files go to the folder for temporary files, and are read back from the system's cache. Our save
also waits for the disk, and our load also verifies checksums.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import timeit

SHAPES = {"100 x 4 MiB": (100, 2**20), "5000 x 1 KiB": (5000, 256)}


def measure(module: str) -> dict[str, float]:
    """Seconds to save and to load a dict of tensors of each shape."""
    torch = importlib.import_module(module)
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (count, numel) in SHAPES.items():
            tensors = {f"layer{i}.weight": torch.rand(numel) for i in range(count)}
            names = {"torch": torch, "tensors": tensors, "path": os.path.join(folder, "a.pt")}
            calls = {"save": "torch.save(tensors, path)", "load": "torch.load(path)"}
            for verb, call in calls.items():
                times = timeit.repeat(call, globals=names, number=1, repeat=3)
                seconds[f"{verb} {name}"] = min(times)
    return seconds


def main() -> None:
    """Prints the times of each side."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has PyTorch")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(json.dumps(measure(args.measure)))
        return

    sides = {"tensorglass": sys.executable} | ({"torch": args.peer} if args.peer else {})
    results = [
        json.loads(subprocess.check_output([python, __file__, "--measure", module]))
        for module, python in sides.items()
    ]
    print(f"{'milliseconds':20}" + "".join(f"{module:>14}" for module in sides))
    for name in results[0]:
        ratio = f"{results[1][name] / results[0][name]:8.1f}x" if args.peer else ""
        print(f"{name:20}" + "".join(f"{side[name] * 1e3:14.1f}" for side in results) + ratio)


if __name__ == "__main__":
    main()
