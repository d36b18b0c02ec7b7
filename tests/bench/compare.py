"""Runs two builds of the benchmarks in turns, and prints their times side by side as Markdown.

python tests/bench/compare.py OURS LIBTORCHS [--only REGEX] [--threads 1 2] [--plot FILE.svg]
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from plot import ratio_plot

Results = dict[str, dict[str, Any]]


def run(binary: Path, only: str, threads: int) -> Results:
    """What one run measured, by name."""
    flags = [f"--benchmark_filter={only}", "--benchmark_format=json", "--benchmark_min_time=0.05"]
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    done = subprocess.run([binary, *flags], env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{binary} failed for the workloads that match {only!r}")
    rows = json.loads(done.stdout)["benchmarks"]
    return {row["name"].removesuffix("/real_time"): row for row in rows}


def best_of(args: argparse.Namespace, threads: int) -> tuple[Results, Results]:
    """Each side's quickest time for each workload."""
    sides: tuple[Results, Results] = ({}, {})
    for _ in range(args.rounds):
        for best, binary in zip(sides, (args.ours, args.theirs), strict=True):
            only = args.only + ("|^limits/" if binary == args.ours else "")
            for name, row in run(binary, only, threads).items():
                best[name] = min(row, best.get(name, row), key=lambda kept: kept["real_time"])
    return sides


def share_of_limit(row: dict[str, Any], ours: Results) -> str:
    """A workload's rate over the machine's best: of arithmetic, or of moving as many bytes."""
    unit = "flops" if row["flops"] else "bytes"
    limits = [limit for name, limit in ours.items() if name.startswith("limits/") and unit in limit]
    if not row[unit]:
        return ""
    nearest = min(limits, key=lambda limit: abs(math.log(limit[unit] / row[unit])))[unit]
    rate = max(nearest / limit["real_time"] for limit in limits if limit[unit] == nearest)
    return f"{row[unit] / row['real_time'] / rate:.0%}"


def print_times(ours: Results, theirs: Results) -> dict[str, float]:
    """Prints a row for each workload, and returns the ratios."""
    print("| Workload | libtorch, µs | TensorGlass, µs | Ratio | Of the limit |")
    print("|---|---:|---:|---:|---:|")
    ratios, groups = {}, defaultdict(list)
    for name, row in ours.items():
        if name.startswith("limits/"):
            continue
        other = theirs[name]
        if not math.isclose(row["checksum"], other["checksum"], rel_tol=2e-3):
            raise SystemExit(f"{name} gives {row['checksum']} here, but {other['checksum']} there")
        ratio = other["real_time"] / row["real_time"]
        times = f"{other['real_time']:.2f} | {row['real_time']:.2f}"
        print(f"| {name} | {times} | {ratio:.2f} | {share_of_limit(row, ours)} |")
        if not name.startswith("growth/"):
            ratios[name] = ratio
            groups[name.split("/")[0]].append(ratio)
    means = (f"{group} {statistics.geometric_mean(all):.2f}" for group, all in groups.items())
    print("\nGeometric means:", ", ".join(means))
    rates = (
        f"{name[7:]}: {row.get('flops', row.get('bytes')) / row['real_time'] / 1e3:.0f}"
        for name, row in ours.items()
        if name.startswith("limits/")
    )
    print("\nLimits, in GFLOP/s and in GB/s over so many MiB:", ", ".join(rates))
    return ratios


def print_memory(args: argparse.Namespace, names: list[str]) -> None:
    """Prints what each workload, alone in a process, adds to the peak of one that does little."""
    print("\n| Peak memory above an idle run | libtorch, MiB | TensorGlass, MiB |\n|---|---:|---:|")

    def mebibytes(name: str) -> list[float]:
        runs = (run(binary, f"^{name}/", args.threads[-1]) for binary in (args.theirs, args.ours))
        return [results[name]["peak_kib"] / 1024 for results in runs]

    idle = mebibytes("overhead/sum")
    for name in names:
        peaks = mebibytes(name)
        print(f"| {name} | {peaks[0] - idle[0]:.0f} | {peaks[1] - idle[1]:.0f} |")


def main() -> None:
    """Compares the times for each number of threads, and then the memory."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", type=Path)
    parser.add_argument("theirs", type=Path)
    parser.add_argument("--only", default="^(overhead|kernels|products|training|inference|growth)/")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--plot", type=Path, help="where to write the ratios as an SVG picture")
    args = parser.parse_args()

    series = {}
    for threads in args.threads:
        label = "1 thread" if threads == 1 else f"{threads} threads"
        print(f"\n## {label}\n")
        ours, theirs = best_of(args, threads)
        series[label] = print_times(ours, theirs)
        sys.stdout.flush()
    print_memory(args, [name for name in ours if re.match("training/|growth/", name)])
    if args.plot:
        args.plot.write_text(ratio_plot(series), encoding="utf-8")


if __name__ == "__main__":
    main()
