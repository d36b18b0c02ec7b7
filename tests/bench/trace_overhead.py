"""Measures what tracing costs: while off, against a build without the hooks, and while on.

`./dev overhead` builds both programs and runs this.
"""

import argparse
import statistics
import subprocess

ROUNDS = 9


def run(program: str, mode: str) -> dict[str, float]:
    """The figures that one run prints."""
    output = subprocess.run([program, mode], check=True, capture_output=True, text=True).stdout
    return {name: float(figure) for name, figure in map(str.split, output.splitlines())}


def best(runs: list[dict[str, float]]) -> dict[str, float]:
    """The least of each figure."""
    return {name: min(each[name] for each in runs) for name in runs[0]}


def main() -> None:
    """Prints both comparisons."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("with_hooks")
    parser.add_argument("without_hooks")
    args = parser.parse_args()
    if run(args.without_hooks, "cnn")["events"] > 0:
        parser.error(f"{args.without_hooks} was built with the hooks")

    # By turns, so that a change in the machine's mood falls on both.
    pairs = [
        (run(args.with_hooks, "small"), run(args.without_hooks, "small")) for _ in range(ROUNDS)
    ]
    off, bare = best([pair[0] for pair in pairs]), best([pair[1] for pair in pairs])
    print(f"{'4x4 tensors, ns':<18}{'no hooks':>10}{'hooks, off':>12}{'cost':>8}")
    for name in off:
        print(f"{name:<18}{bare[name]:>10.1f}{off[name]:>12.1f}{off[name] / bare[name] - 1:>8.1%}")
    mean = statistics.geometric_mean(off[name] / bare[name] for name in off)
    print(f"{'geometric mean':<40}{mean - 1:>8.1%}")

    cnn = best([run(args.with_hooks, "cnn") for _ in range(3)])
    print(
        f"\nA CNN step: {cnn['off'] / 1e6:.2f} ms, and {cnn['on'] / 1e6:.2f} ms while its "
        f"{cnn['events']:.0f} events are recorded: {cnn['on'] / cnn['off'] - 1:.1%} more"
    )


if __name__ == "__main__":
    main()
