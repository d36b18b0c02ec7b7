"""Compiles the course's programs with Ninja, from the reader's files or from ours."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from course_steps import COURSE, ROOT

WARNINGS = "-Wall -Wextra -Wno-unused -Wno-unused-parameter -Werror=return-type"
# A check names the line of a bad access. Training needs speed.
CHECKED = "-O0 -g1 -fsanitize=address -D_GLIBCXX_ASSERTIONS"
OPTIMISED = "-O3 -DNDEBUG"
RULES = """\
rule compile
  command = $cxx $flags $precompiled -MMD -MF $out.d -x $language -c $in -o $out
  depfile = $out.d
  deps = gcc
  description = compiling $in
rule forward
  command = echo '#include <tiny/Support.h>' > $out
  description = writing $out
rule link
  command = $cxx $flags $in -o $out $libraries
  description = linking $out
rule generate
  command = $python -B $in generated
  restat = 1
  description = generating Operators.h and Operators.cpp
"""


def escaped(path: Path) -> str:
    return str(path).replace("$", "$$").replace(" ", "$ ").replace(":", "$:")


def quoted(word: object) -> str:
    return shlex.quote(str(word)).replace("$", "$$")


def write_if_changed(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


@dataclass(frozen=True)
class Program:
    name: str
    files: list[Path]  # Sources, with Ref.h and perhaps generate.py.
    is_optimised: bool = False

    def build(self, folder: Path) -> Path | None:
        """Returns the program, or None once the compiler has said what is wrong."""
        pointer = next(file for file in self.files if file.name == "Ref.h")
        write_if_changed(folder / "generated/Ref.h", f'#include "{pointer}"\n')
        write_if_changed(folder / "build.ninja", self.description())
        quiet = [] if sys.stdout.isatty() else ["--quiet"]
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        done = subprocess.run(["ninja", "-j", jobs, *quiet], cwd=folder, check=False)
        return folder / self.name if done.returncode == 0 else None

    def description(self) -> str:
        kind, flags = ("optimised", OPTIMISED) if self.is_optimised else ("checked", CHECKED)
        includes = " ".join(f"-I{quoted(path)}" for path in ("generated", COURSE, ROOT))
        lines = [
            f"cxx = {os.environ.get('CXX', 'c++')}",
            f"python = {quoted(sys.executable)}",
            f"flags = -std=c++20 {flags} {WARNINGS} {includes}",
            f"libraries = -ldl{' -lz' if self.is_optimised else ''}",
            "language = c++",
            f"precompiled = -include {kind}/Support.h",
            RULES,
            f"build {kind}/Support.h: forward",
            f"build {kind}/Support.h.gch: compile {kind}/Support.h",
            "  language = c++-header\n  precompiled =",
        ]
        sources = [file for file in self.files if file.suffix in (".cpp", ".cu")]
        first = ""
        for generator in (file for file in self.files if file.suffix == ".py"):
            inputs = f"{escaped(generator)} {escaped(COURSE / 'tiny/operators.yaml')}"
            lines.append(f"build generated/Operators.h generated/Operators.cpp: generate {inputs}")
            sources.append(Path("generated/Operators.cpp"))
            first = "|| generated/Operators.h"
        # The reader's file and ours compile to different objects, so a skip rebuilds nothing else.
        objects = [escaped(Path(kind, file.parent.name, file.name + ".o")) for file in sources]
        for source, made in zip(sources, objects, strict=True):
            lines.append(f"build {made}: compile {escaped(source)} | {kind}/Support.h.gch {first}")
        lines.append(f"build {self.name}: link {' '.join(objects)}")
        return "\n".join(lines) + "\n"
