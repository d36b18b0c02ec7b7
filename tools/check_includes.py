"""Checks that includes point down the layers only, that no headers include each other in a circle,
and that Highway stays in its folder."""

import argparse
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up, each with its folder.
LAYERS = {
    "c10": "c10",
    "aten": "aten",
    "autograd": "autograd",
    "torch": "frontend/torch",
    "glass": "frontend/glass",
    "compiler": "compiler",
    "distributed": "distributed",
    "python": "frontend/python",
}
# The layer that the first folder of an included path belongs to.
OWNERS = {"ATen": "aten"} | {layer: layer for layer in LAYERS}
INCLUDE_FOLDERS = (".", "aten", "frontend")
HIGHWAY_FOLDER = "aten/ATen/native/cpu/simd"
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]')


def includes(path: Path) -> Iterator[tuple[int, str]]:
    """The number of each line of a file that includes something, and what it includes."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            yield number, match[1]


def sources(root: Path) -> Iterator[tuple[str, Path]]:
    """Every C++ and CUDA file, after its layer."""
    for layer, folder in LAYERS.items():
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in (".h", ".cpp", ".cu", ".cuh"):
                yield layer, path


def objection(layer: str, file: Path, included: str) -> str | None:
    """Why `file`, a path from the root, may not include `included`; None if it may."""
    folders = included.split("/")[:-1]
    if ".." in folders:
        return "name a header by its path from the top of its layer"
    top = folders[0] if folders else ""
    if top == "hwy" and not file.is_relative_to(HIGHWAY_FOLDER):
        return f"Highway belongs in {HIGHWAY_FOLDER}"
    if included.endswith("-inl.h") and "/simd/" in included and not file.match("simd/*"):
        return f"it brings in Highway, which belongs in {HIGHWAY_FOLDER}"
    if top == "frontend":
        return "name a header by its path from the top of its layer"
    order = list(LAYERS)
    if top in OWNERS and order.index(OWNERS[top]) > order.index(layer):
        return f"{OWNERS[top]} is above {layer}"
    return None


def forbidden_includes(root: Path) -> Iterator[str]:
    for layer, path in sources(root):
        file = path.relative_to(root)
        for number, included in includes(path):
            if why := objection(layer, file, included):
                yield f"{file}:{number}: error: may not include {included}: {why}"


def include_graph(root: Path, generated: Path | None) -> dict[Path, list[Path]]:
    """The files of the project that each file includes, through generated headers too."""
    folders = [root / folder for folder in INCLUDE_FOLDERS] + ([generated] if generated else [])
    graph: dict[Path, list[Path]] = {}
    waiting = [path for _, path in sources(root)]
    while waiting:
        path = waiting.pop()
        if path in graph:
            continue
        graph[path] = []
        for _, included in includes(path):
            places = (folder / included for folder in (*folders, path.parent))
            if found := next((place for place in places if place.is_file()), None):
                graph[path].append(found.resolve())
        waiting += graph[path]
    return graph


def circles(root: Path, generated: Path | None) -> Iterator[str]:
    graph = include_graph(root, generated)
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]  # Each file now includes the next.
        names = [str(p.relative_to(root) if p.is_relative_to(root) else p) for p in circle]
        yield f"{names[0]}: error: a circle of includes: {' -> '.join(names)}"
        # With this circle cut, the search goes on to the others.
        graph[circle[0]] = [path for path in graph[circle[0]] if path != circle[1]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).resolve().parents[1])
    parser.add_argument("--generated", type=Path, help="a build's folder of generated headers")
    options = parser.parse_args()
    root = options.root.resolve()
    if not any((root / folder).is_dir() for folder in LAYERS.values()):
        parser.error(f"{root} holds none of {', '.join(LAYERS.values())}")
    if options.generated and not options.generated.is_dir():
        parser.error(f"{options.generated} is not a folder")
    found = [*forbidden_includes(root), *circles(root, options.generated)]
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
