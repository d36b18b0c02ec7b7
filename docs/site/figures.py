"""Draws the book's figures. Each SVG is kept beside its source, so that the repository shows it."""

import hashlib
import subprocess
from pathlib import Path

from problems import SiteError

# What every figure starts with.
STYLE = """
graph [fontname="Helvetica,Arial,sans-serif", fontsize=11, bgcolor=white, pad=0.15];
node [fontname="Helvetica,Arial,sans-serif", fontsize=11, shape=box, style=filled,
      fillcolor="#f3f5f8", color="#8793a3", margin="0.2,0.07", height=0.3];
edge [fontname="Helvetica,Arial,sans-serif", fontsize=10, color="#566170", arrowsize=0.7];
"""


def stamp(source: Path) -> str:
    """Names what was drawn. The drawing itself differs from one Graphviz to the next."""
    digest = hashlib.sha256(source.read_bytes() + STYLE.encode()).hexdigest()
    return f"<!-- Drawn from {source.name}, {digest[:16]} -->\n"


def is_stale(source: Path) -> bool:
    drawing = source.with_suffix(".svg")
    return not drawing.is_file() or not drawing.read_text().endswith(stamp(source))


def draw(source: Path) -> None:
    graph = source.read_text().replace("{", "{" + STYLE, 1)
    done = subprocess.run(
        ["dot", "-Tsvg"], input=graph, capture_output=True, text=True, check=False
    )
    if done.returncode != 0 or done.stderr:
        raise SiteError(f"{source}: {done.stderr}")
    source.with_suffix(".svg").write_text(done.stdout + stamp(source))
