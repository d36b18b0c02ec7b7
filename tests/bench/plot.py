"""Draws ratios of speed as dots on a logarithmic axis, in SVG."""

import math
from html import escape

COLOURS = ("#0b6bcb", "#d9730d", "#2e8540", "#8e44ad")
LEFT, WIDTH, ROW, TOP = 250, 480, 16, 62
TICKS = (0.5, 1, 2, 4, 8, 16)


def _x(ratio: float) -> float:
    low, high = TICKS[0], TICKS[-1]
    return LEFT + WIDTH * math.log(min(max(ratio, low), high) / low) / math.log(high / low)


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def ratio_plot(series: dict[str, dict[str, float]]) -> str:
    """A row for each workload, named "group/name", and a colour for each series."""
    names = list(next(iter(series.values())))
    parts, y, group = [], TOP, ""
    for name in names:
        own_group, _, label = name.partition("/")
        if own_group != group:
            group, y = own_group, y + ROW // 2
            parts.append(_text(8, y + 4, group, 'font-weight="bold"'))
        parts.append(_text(LEFT - 10, y + 4, label, 'text-anchor="end"'))
        parts.append(f'<path d="M{LEFT} {y}h{WIDTH}" stroke="#eee"/>')
        for index, ratios in enumerate(series.values()):
            colour = COLOURS[index % len(COLOURS)]
            parts.append(f'<circle cx="{_x(ratios[name]):.1f}" cy="{y}" r="4" fill="{colour}"/>')
        y += ROW

    frame = [_text(8, 20, "Speed, with libtorch's as 1", 'font-size="14" font-weight="bold"')]
    for tick in TICKS:
        stroke = "#333" if tick == 1 else "#ddd"
        frame.append(f'<path d="M{_x(tick):.0f} {TOP - 6}V{y}" stroke="{stroke}"/>')
        frame.append(_text(_x(tick), TOP - 12, f"{tick:g}", 'text-anchor="middle"'))
    for index, label in enumerate(series):
        colour = COLOURS[index % len(COLOURS)]
        frame.append(_text(LEFT + 150 + 100 * index, 20, f"● {label}", f'fill="{colour}"'))
    size = f'width="{LEFT + WIDTH + 20}" height="{y + 8}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *frame, *parts, "</svg>\n"])
