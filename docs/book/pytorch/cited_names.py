"""Looks in an installed PyTorch for the files and names that the tables "In PyTorch" cite.

An install has the headers, the Python and the generator. Of a `.cpp` file it keeps at most the
path and the symbols, inside a library. What it lacks altogether is listed in source_only.txt.
"""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

FILE = re.compile(r"[\w./*-]+\.(?:h|cpp|cu|cuh|py|yaml)|[\w.-]+(?:/[\w.-]+)+")
WORD = re.compile(rb"[A-Za-z_]\w{3,}")
# Where an install keeps the folders of the repository.
MOVED = {"aten/src/ATen/templates": "packaged/ATen/templates", "aten/src/": "", "tools/": ""}


def cited(chapter: str) -> Iterator[str]:
    """The code spans in the columns that are PyTorch's."""
    theirs: list[int] = []
    for line in chapter.partition("\n## In PyTorch\n")[2].splitlines():
        cells = line.strip("|").split("|") if line.startswith("|") else []
        if not cells:
            theirs = []
        elif not theirs:
            heads = (re.search("PyTorch|Inductor|[Tt]here", cell) for cell in cells)
            theirs = [place for place, head in enumerate(heads) if head]
        else:
            yield from re.findall(r"`([^`]+)`", " ".join(cells[place] for place in theirs))


class Install:
    def __init__(self, package: Path) -> None:
        include = package / "include"
        if not (include / "ATen").is_dir():  # Conda keeps the headers beside the libraries.
            include = package.parents[3] / "include"
        folders = [include / name for name in ("ATen", "c10", "caffe2", "torch")]
        folders += [package, package.with_name("torchgen")]
        paths = {path for folder in folders for path in folder.rglob("*")}
        self.paths = "\n".join(map(str, paths)) + "\n"
        self.words: set[bytes] = set()
        for path in paths:
            if path.suffix in (".h", ".cuh", ".py", ".pyi", ".yaml"):
                self.words.update(WORD.findall(path.read_bytes()))
        self.libraries = list((package / "lib").glob("libtorch_*.so"))

    def in_library(self, text: bytes) -> bool:
        for library in self.libraries:
            with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as it:
                if it.find(text) >= 0:
                    return True
        return False

    def has(self, span: str) -> bool:
        if not FILE.fullmatch(span):
            words = WORD.findall(span.encode())
            return all(word in self.words or self.in_library(word) for word in words)
        moved = next((span.replace(a, b) for a, b in MOVED.items() if span.startswith(a)), span)
        return f"/{moved}\n" in self.paths or self.in_library(span.encode())


def unknown_names(package: Path, chapters: list[Path]) -> list[str]:
    install = Install(package)
    known = Path(__file__).with_name("source_only.txt").read_text().splitlines()
    return [
        f"{chapter.name}: this PyTorch has no `{span}`"
        for chapter in chapters
        for span in dict.fromkeys(cited(chapter.read_text()))
        if span not in known and not install.has(span)
    ]
