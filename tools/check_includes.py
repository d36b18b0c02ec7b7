"""Checks that includes point down the layers only, and that Highway stays in its folder."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("c10", "aten", "autograd", "frontend")
# The layer that the first folder of an included path belongs to.
OWNERS = {"ATen": "aten", "torch": "frontend", "glass": "frontend"} | {x: x for x in LAYERS}
HIGHWAY_FOLDER = "aten/ATen/native/cpu/simd"
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]')


def objection(file: Path, included: str) -> str | None:
    """Why `file`, a path from the root, may not include `included`; None if it may."""
    folders = included.split("/")[:-1]
    if ".." in folders:
        return "name a header by its path from the top of its layer"
    top = folders[0] if folders else ""
    if top == "hwy" and not file.is_relative_to(HIGHWAY_FOLDER):
        return f"Highway belongs in {HIGHWAY_FOLDER}"
    if included.endswith("-inl.h") and "/simd/" in included and not file.match("simd/*"):
        return f"it brings in Highway, which belongs in {HIGHWAY_FOLDER}"
    layer = file.parts[0]
    if top in OWNERS and LAYERS.index(OWNERS[top]) > LAYERS.index(layer):
        return f"{OWNERS[top]} is above {layer}"
    return None


def problems(root: Path) -> Iterator[str]:
    for layer in LAYERS:
        for path in sorted((root / layer).rglob("*")):
            if path.suffix not in (".h", ".cpp", ".cu", ".cuh"):
                continue
            file = path.relative_to(root)
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                if (match := INCLUDE.match(line)) and (why := objection(file, match[1])):
                    yield f"{file}:{number}: error: may not include {match[1]}: {why}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).resolve().parents[1])
    root = parser.parse_args().root
    if not any((root / layer).is_dir() for layer in LAYERS):
        parser.error(f"{root} holds none of {', '.join(LAYERS)}")
    found = list(problems(root))
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
