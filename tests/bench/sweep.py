"""Times every operator, small and large, forward and backward, here and under PyTorch.

python tests/bench/sweep.py --peer PYTHON_THAT_HAS_TORCH [--only REGEX] [--below 0.8]

A case's name starts with its group: small, shape, or one of LARGE.
"""

import argparse
import importlib
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from sweep_cases import OPERATORS, SHAPES

Names = dict[str, Any]

# The groups of large cases: the dtype of the real operands, and whether images are channels-last.
LARGE = {
    "large": ("float32", False),
    "bfloat16": ("bfloat16", False),
    "half": ("float16", False),
    "last": ("float32", True),
    "last-bfloat16": ("bfloat16", True),
    "last-half": ("float16", True),
}


def operands(torch: Any, n: int, dtype: str = "float32", channels_last: bool = False) -> Names:
    """The tensors that the expressions of OPERATORS refer to."""
    torch.manual_seed(0)
    side = min(n, 64)
    reals = {name: torch.rand(n, n) * 0.98 + 0.01 for name in "xy"}
    reals |= {"z": torch.randn(n, n), "v": torch.rand(n), "filters": torch.randn(16, 16, 3, 3)}
    reals |= {"image": torch.randn(max(n // 64, 1), 16, side, side), "gain": torch.rand(16)}
    names = {name: value.to(getattr(torch, dtype)) for name, value in reals.items()}
    if channels_last:
        names["image"] = names["image"].contiguous(memory_format=torch.channels_last)
    names |= {"x64": reals["x"].double()}
    names |= {name: torch.randn(n, n, dtype=torch.complex64) for name in "cd"}
    names |= {"i": torch.randint(n, (n, n)), "j": torch.randint(4, (n, n))}
    names["photo"] = torch.randint(256, (1, 3, n, n), dtype=torch.uint8)
    names["pixels"] = names["photo"].contiguous(memory_format=torch.channels_last)
    return names | {"mask": names["z"] > 0, "rows": torch.randint(n, (n,)), "n": n}


def cases(torch: Any, only: str) -> Iterator[tuple[str, str, Names]]:
    """The name, the expression and the operands of each case."""
    for group in ("small", *LARGE):
        dtype, channels_last = LARGE.get(group, LARGE["large"])
        names = operands(torch, 4 if group == "small" else 1024, dtype, channels_last)
        # A group leaves out the cases that its dtype or layout would not change.
        changed = "image" if channels_last else "" if dtype == "float32" else "[xyzv]|image"
        for expression in map(str.strip, OPERATORS):
            name = f"{group} {expression}"
            if re.search(only, name) and re.search(rf"\b({changed})\b", expression):
                yield name, expression, names

    def last(*sizes: int) -> Any:
        return torch.randn(sizes).contiguous(memory_format=torch.channels_last)

    for name, (making, expression) in SHAPES.items():
        if re.search(only, f"shape {name}"):
            a, b = eval(making, {"r": torch.randn, "last": last})
            yield f"shape {name}", expression, {"a": a, "b": b}


def best_seconds(work: Callable[[], object]) -> float:
    """The best of five batches of calls, each of about a millisecond, or of two slow calls."""
    best, calls = 1e9, 1
    for batch in range(5):
        if batch >= 2 and best > 0.01:
            break
        start = time.perf_counter()
        for _ in range(calls):
            work()
        best = min(best, (time.perf_counter() - start) / calls)
        calls = min(1 + int(1e-3 / best), 500)
    return best


def time_case(torch: Any, expression: str, names: Names) -> Iterator[tuple[str, float]]:
    """Seconds for the forward pass, and for the backward pass if there is one."""
    modules = {"torch": torch, "F": torch.nn.functional}
    try:
        yield "", best_seconds(eval(f"lambda: {expression}", names | modules))
    except RuntimeError:
        if "x" in names and names["x"].element_size() == 2:
            return  # Not every operator takes 16-bit values.
        raise
    leaves = {
        name: value.detach().requires_grad_()
        for name, value in names.items()
        if torch.is_tensor(value) and (value.is_floating_point() or value.is_complex())
    }
    result = eval(expression, names | leaves | modules)
    result = result[0] if isinstance(result, tuple | list) else result
    if torch.is_tensor(result) and result.requires_grad:
        inputs = [leaf for name, leaf in leaves.items() if re.search(rf"\b{name}\b", expression)]
        grad = torch.ones_like(result)

        def backward() -> None:
            torch.autograd.grad(result, inputs, grad, retain_graph=True, allow_unused=True)

        try:
            backward()
        except RuntimeError:  # Some operators record a node that has no derivative.
            return
        yield " backward", best_seconds(backward)


def measure(module: str, only: str) -> dict[str, float]:
    """Seconds for each case, under one library."""
    torch = importlib.import_module(module)
    return {
        name + suffix: seconds
        for name, expression, names in cases(torch, only)
        for suffix, seconds in time_case(torch, expression, names)
    }


def main() -> None:
    """Prints the cases whose ratio is below a bound, and each group's geometric mean."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python that has PyTorch")
    parser.add_argument("--only", default="", help="keep the cases whose names match")
    parser.add_argument("--below", type=float, default=float("inf"), help="list only these ratios")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        print(json.dumps(measure(args.measure, args.only)))
        return
    if not args.peer:
        parser.error("--peer is required")

    best: dict[str, dict[str, float]] = {}
    for _ in range(args.rounds):
        for module, python in (("torch", args.peer), ("tensorglass", sys.executable)):
            command = [python, __file__, "--measure", module, "--only", args.only]
            for name, seconds in json.loads(subprocess.check_output(command)).items():
                row = best.setdefault(name, {})
                row[module] = min(seconds, row.get(module, seconds))

    groups: dict[str, list[float]] = {}
    print(f"{'microseconds':64}{'PyTorch':>11}{'TensorGlass':>12}{'ratio':>7}")
    for name, row in best.items():
        if "tensorglass" not in row:
            print(f"{name:64} only PyTorch runs it")
        elif "torch" in row:
            theirs, ours = row["torch"], row["tensorglass"]
            groups.setdefault(name.split()[0], []).append(theirs / ours)
            if theirs / ours < args.below:
                print(f"{name:64}{theirs * 1e6:11.1f}{ours * 1e6:12.1f}{theirs / ours:7.2f}")
    for group, ratios in groups.items():
        mean, slow = statistics.geometric_mean(ratios), sum(ratio < 0.8 for ratio in ratios)
        print(f"{group}: {len(ratios)} cases, geometric mean {mean:.2f}, {slow} below 0.8")


if __name__ == "__main__":
    main()
