"""Times a shuffled epoch over Fashion-MNIST, under TensorGlass and under PyTorch, in turns.

python tests/bench/python_loader.py [--peer PYTHON_THAT_HAS_TORCH]
"""

import argparse
import gzip
import importlib
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np


def read_idx(path: Path, header_bytes: int) -> np.ndarray:
    """The bytes after the header."""
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header_bytes).copy()


def measure(module: str, folder: Path) -> dict[str, float]:
    """Seconds for the quicker of two epochs, in batches of 64."""
    torch = importlib.import_module(module)
    data = importlib.import_module(f"{module}.utils.data")
    pixels = torch.from_numpy(read_idx(folder / "train-images-idx3-ubyte.gz", 16))
    labels = torch.from_numpy(read_idx(folder / "train-labels-idx1-ubyte.gz", 8)).long()
    as_bytes = data.TensorDataset(pixels.view(-1, 1, 28, 28), labels)
    as_reals = data.TensorDataset(pixels.view(-1, 1, 28, 28) / 255, labels)
    cases = {
        "float32": (as_reals, 0),
        "uint8": (as_bytes, 0),
        "float32, random_split": (data.random_split(as_reals, [0.9, 0.1])[0], 0),
        "float32, 2 workers": (as_reals, 2),
    }
    seconds = dict.fromkeys(cases, float("inf"))
    for name, (dataset, workers) in [*cases.items()] * 2:
        loader = data.DataLoader(dataset, 64, shuffle=True, num_workers=workers)
        start = time.perf_counter()
        items = sum(len(targets) for _, targets in loader)
        seconds[name] = min(seconds[name], time.perf_counter() - start)
        assert items == len(dataset)
    return seconds


def main() -> None:
    """Prints the best of several rounds for each side."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has PyTorch")
    parser.add_argument("--folder", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(json.dumps(measure(args.measure, args.folder)))
        return

    sides = {"tensorglass": sys.executable} | ({"torch": args.peer} if args.peer else {})
    best: dict[str, dict[str, float]] = {}
    for _ in range(args.rounds):
        for module, python in sides.items():
            command = [python, __file__, "--folder", args.folder, "--measure", module]
            for name, seconds in json.loads(subprocess.check_output(command)).items():
                times = best.setdefault(name, {})
                times[module] = min(seconds, times.get(module, seconds))
    for name, times in best.items():
        line = f"{name:24}" + "".join(f"{side:>12} {1e3 * s:7.1f} ms" for side, s in times.items())
        print(line + (f"{times['torch'] / times['tensorglass']:8.1f}x" if args.peer else ""))


if __name__ == "__main__":
    main()
