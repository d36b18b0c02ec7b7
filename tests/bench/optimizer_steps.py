"""Times each optimizer's step under TensorGlass and under PyTorch, in turns.

python tests/bench/optimizer_steps.py [--peer PYTHON_THAT_HAS_TORCH]
"""

import argparse
import importlib
import json
import subprocess
import sys
import timeit

OPTIMIZERS = {
    "SGD": {"momentum": 0.9},
    "Adam": {},
    "AdamW": {"fused": True},
    "RMSprop": {},
    "Adagrad": {},
    "Adadelta": {},
}
MODELS = {"50 x 256": (50, 256), "8 x 262144": (8, 262_144)}


def measure(module: str) -> dict[str, float]:
    """Seconds for one step of each optimizer on each set of parameters."""
    torch = importlib.import_module(module)
    seconds = {}
    for model, (count, size) in MODELS.items():
        for name, settings in OPTIMIZERS.items():
            parameters = [torch.randn(size, requires_grad=True) for _ in range(count)]
            for parameter in parameters:
                parameter.grad = torch.randn(size)
            step = getattr(torch.optim, name)(parameters, lr=1e-3, **settings).step
            label = " ".join([name, *settings, "on", model])
            seconds[label] = min(timeit.repeat(step, number=10, repeat=5)) / 10
    return seconds


def main() -> None:
    """Prints the best of three rounds for each side."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default=sys.executable)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(arguments.measure)))
        return
    sides = {"tensorglass": sys.executable, "torch": arguments.peer}
    best: dict[str, dict[str, float]] = {module: {} for module in sides}
    for _ in range(3):
        for module, python in sides.items():
            output = subprocess.check_output([python, __file__, "--measure", module])
            for label, seconds in json.loads(output).items():
                best[module][label] = min(seconds, best[module].get(label, seconds))
    print(f"{'step':32}{'ours, us':>10}{'PyTorch':>10}{'ratio':>8}")
    for label, ours in best["tensorglass"].items():
        theirs = best["torch"][label]
        print(f"{label:32}{ours * 1e6:10.0f}{theirs * 1e6:10.0f}{theirs / ours:8.1f}")


if __name__ == "__main__":
    main()
