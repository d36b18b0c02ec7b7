"""Timings in the book: the blocks marked `measured:`, and the roofline that is drawn from one.

Timings differ from run to run, so the Markdown keeps those of one run, and the site shows those of
its own build. A kept block is stale only if its words differ.
"""

import math
import re

from quotes import Sources

BLOCK = re.compile(r"^(<!-- measured: (\S+) (\w+) -->)(?:\n```text\n(.*?)^```$)?", re.M | re.S)
MACHINE_OR_NUMBER = re.compile(r"^on .*|[\d.\s]+", re.M)
ROW = re.compile(r"^(.+?) +([\d.]+) +([\d.]+) +[\d.]+%$", re.M)


def measured(text: str, sources: Sources, *, keeps_numbers: bool = False) -> str:
    """`text`, with today's timings. With `keeps_numbers`, only in the blocks that are stale."""

    def filled(block: re.Match[str]) -> str:
        fresh = sources.output(block[2], block[3]) + "\n"
        words = MACHINE_OR_NUMBER.sub("", fresh)
        if keeps_numbers and words == MACHINE_OR_NUMBER.sub("", block[4] or ""):
            return block[0]
        return f"{block[1]}\n```text\n{fresh}```"

    return BLOCK.sub(filled, text)


def roofline(text: str) -> str:
    """An SVG of the table that roofline.cpp prints, which `text` holds. Both axes are in logs."""
    limits = re.search(r"arithmetic: (\d+) GFLOP/s, memory: (\d+) GB/s", text)
    assert limits is not None
    peak, bandwidth = (max(1.0, float(limit)) for limit in limits.groups())

    def at(intensity: float, speed: float) -> tuple[int, int]:
        x, y = math.log10(intensity / 0.05), math.log10(max(speed, 0.1) / 0.1)
        return round(60 + 140 * x), round(350 - 80 * y)

    def label(x: int, y: int, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'

    marks = [label(360, 388, "arithmetic intensity, in flops for each byte of memory traffic")]
    marks.append(label(10, 16, "GFLOP/s", "start"))
    for power in (0.1, 1, 10, 100, 1000):
        x, y = at(power, power)
        marks.append(f'<path d="M{x} 30V350M60 {y}H662" stroke="#e3e7ec"/>')
        marks += [label(x, 367, f"{power:g}"), label(52, y + 4, f"{power:g}", "end")]
    corners = [at(0.05, 0.05 * bandwidth), at(peak / bandwidth, peak), at(1000, peak)]
    points = " ".join(f"{x},{y}" for x, y in corners)
    marks.append(f'<polyline points="{points}" fill="none" stroke="#b3402f" stroke-width="2"/>')
    marks.append(label(662, corners[2][1] - 8, f"compute-bound: {peak:g} GFLOP/s", "end"))
    x, y = at(0.5, 0.5 * bandwidth)
    marks.append(label(x, y - 10, f"memory-bound: {bandwidth:g} GB/s", "end"))
    for name, intensity, speed in ROW.findall(text):
        x, y = at(float(intensity), float(speed))
        marks.append(f'<circle cx="{x}" cy="{y}" r="4" fill="#2b6cb0"/>')
        leftward = name.endswith("batch 64")  # Its neighbour on the right is as high.
        marks.append(
            label(x + (4 if leftward else 6), y + 16, name, "end" if leftward else "start")
        )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 690 400" width="690" height="400" '
        'font-family="Helvetica,Arial,sans-serif" font-size="13">\n'
        '<rect width="690" height="400" fill="white"/>\n' + "\n".join(marks) + "\n</svg>\n"
    )
