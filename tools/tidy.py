"""Runs clang-tidy over the project's C++, or over the files named.

Nearly all of clang-tidy's time goes on the standard library's headers, once for each file. So files
with the same flags are checked in batches, as one translation unit that includes them all, and a
batch that does not compile is split. A clean verdict is remembered under ~/.cache/tensorglass by a
hash of the file, the project's headers that it includes, its flags and the configuration.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / ".clang-tidy"
CLANG_TIDY = "clang-tidy-19"
LARGEST_BATCH = 64
EXTRA_FLAGS = (
    "-DHWY_COMPILE_ONLY_STATIC",  # One SIMD target shows the same source as three.
    "-Wno-return-type",  # In a batch, main() is an ordinary function.
    "-fno-caret-diagnostics",  # This drops the count of warnings in system headers.
    "-Wno-bitwise-instead-of-logical",  # As in cmake/Layers.cmake.
    "-Wno-absolute-value",
)

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
DEFINITION = re.compile(
    r"^(?=[\w\[])(?!template|static_assert).*?(\w*[a-z]\w*) ?(?:[({=;]|\[\w|: )", re.MULTILINE
)
DIAGNOSTIC = re.compile(r"^(?:(\S+):\d+:\d+: )?(?:error|warning): .*$", re.MULTILINE)


@cache
def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def direct_includes(path: Path, folders: tuple[Path, ...]) -> dict[str, Path]:
    """The project's files that `path` includes, by the names that it gives them."""
    found = {}
    for name in INCLUDE.findall(read(path)):
        for folder in (path.parent, *folders):
            if (folder / name).is_file():
                found[name] = (folder / name).resolve()
                break
    return found


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]

    def inputs(self) -> dict[Path, str]:
        """This file and every header of the project that it reaches, each with its name."""
        folders = tuple(Path(flag[2:]) for flag in self.flags if flag.startswith("-I"))
        reached = {self.path: str(self.path.relative_to(ROOT))}
        pending = [self.path]
        while pending:
            for name, path in direct_includes(pending.pop(), folders).items():
                if path not in reached:
                    reached[path] = name
                    pending.append(path)
        return reached

    def is_program(self) -> bool:
        """Whether it only uses namespaces, and so can be put whole inside one of its own."""
        in_library = "-DTENSORGLASS_BUILDING_LIBRARY" in self.flags
        return not in_library and not re.search(r"^namespace \w", read(self.path), re.MULTILINE)

    def private_names(self) -> set[str]:
        """Roughly, the names that another file of a batch must not define as well."""
        if self.is_program():
            return set()
        blocks = UNNAMED_NAMESPACE.findall(read(self.path))
        return {name for block in blocks for name in DEFINITION.findall(block)}


def flags_for_clang(command: str) -> tuple[str, ...]:
    """Keeps the flags that decide what the source means, and none that is about code or GCC."""
    kept = []
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            kept += [word, next(words)]
        elif word in ("-o", "-c", "-x", "-include", "-Xclang"):  # CMake's precompiled headers too.
            next(words)
        elif re.match(r"-(I|D(?!NDEBUG$)|U|std=|W(all|extra)$|fopenmp$)", word):
            kept.append(word)
    return (*kept, *EXTRA_FLAGS)


def load_sources(build: Path) -> list[Source]:
    sources = {}
    for entry in json.loads(read(build / "compile_commands.json")):
        path = Path(entry["file"]).resolve()
        if path.suffix == ".cu":  # Clang cannot parse the headers of every CUDA.
            continue
        if path.is_relative_to(ROOT) and not path.is_relative_to(build) and path.is_file():
            sources[path] = Source(path, flags_for_clang(entry["command"]))
    return list(sources.values())


def select(sources: list[Source], files: list[Path]) -> list[Source]:
    """The sources named, and for each header one source that includes it."""
    paths = {file.resolve() for file in files}
    chosen = [source for source in sources if source.path in paths]
    for path in sorted(paths):
        if not any(path in source.inputs() for source in chosen):
            user = next((source for source in sources if path in source.inputs()), None)
            if user is None:
                sys.exit(f"tidy: the build neither compiles nor includes {path}")
            chosen.append(user)
    return chosen


class Verdicts:
    """Which sources are known to be clean. Each verdict is an empty file, named by a hash."""

    def __init__(self, build: Path) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        self.folder = Path(home) / "tensorglass" / "tidy"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.build = build
        about = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
        self.setup = [re.findall(r"version \S+", about), read(CONFIG)]

    def file(self, source: Source) -> Path:
        flags = " ".join(source.flags).replace(str(self.build), "BUILD").replace(str(ROOT), "ROOT")
        texts = [(name, read(path)) for path, name in source.inputs().items()]
        return self.folder / hashlib.sha256(repr((self.setup, flags, texts)).encode()).hexdigest()


def make_batches(sources: list[Source]) -> list[list[Source]]:
    batches: list[tuple[list[Source], set[str]]] = []
    for source in sources:
        names = source.private_names()
        for batch, taken in batches:
            if batch[0].flags == source.flags and len(batch) < LARGEST_BATCH and not names & taken:
                batch.append(source)
                taken |= names
                break
        else:
            batches.append(([source], names))
    return sorted((batch for batch, _ in batches), key=len, reverse=True)


def joined(batch: list[Source]) -> str:
    """One translation unit that holds all of `batch`."""
    headers: dict[str, None] = {}
    bodies = []
    for number, source in enumerate(batch):
        body = f'#include "{source.path}"'
        if source.is_program():
            # Its headers go first, so that they stay outside its namespace.
            for name in INCLUDE.findall(read(source.path)):
                beside = source.path.parent / name
                headers[f'#include "{beside if beside.is_file() else name}"'] = None
            body = f"namespace program{number} {{\n{body}\n}}"
        bodies.append(body)
    return "\n".join([*headers, *bodies, ""])


def run_clang_tidy(batch: list[Source]) -> tuple[bool, str]:
    """Whether `batch` is clean, and what was said about it."""
    with tempfile.TemporaryDirectory() as folder:
        unit = batch[0].path
        if len(batch) > 1:
            unit = Path(folder) / "batch.cpp"
            unit.write_text(joined(batch), encoding="utf-8")
        command = [CLANG_TIDY, "--quiet", f"--config-file={CONFIG}", str(unit), "--"]
        result = subprocess.run([*command, *batch[0].flags], capture_output=True, text=True)
    return result.returncode == 0, result.stdout + result.stderr


def split(batch: list[Source], output: str) -> list[list[Source]]:
    """Parts the files that did not compile from the rest, or else makes halves."""
    blamed = {m[1] for m in DIAGNOSTIC.finditer(output) if "[clang-diagnostic-error]" in m[0]}
    apart = [source for source in batch if str(source.path) in blamed]
    if len(apart) in (0, len(batch)):
        apart = batch[: len(batch) // 2]
    return [apart, [source for source in batch if source not in apart]]


def unblamed(batch: list[Source], output: str) -> list[Source]:
    """The files of a failed batch that include nothing that was complained of."""
    places = [Path(match[1] or "").resolve() for match in DIAGNOSTIC.finditer(output)]
    known = {path for source in batch for path in source.inputs()}
    if not places or not known.issuperset(places):
        return []
    return [source for source in batch if source.inputs().keys().isdisjoint(places)]


def check(sources: list[Source], verdicts: Verdicts, jobs: int) -> bool:
    # Hashes are taken first, so that an edit made during the run is not taken for clean.
    marks = {source: verdicts.file(source) for source in sources}
    stale = [source for source in sources if not marks[source].exists()]
    print(f"clang-tidy: {len(stale)} of {len(sources)} files to check", flush=True)
    passed = True
    with ThreadPoolExecutor(jobs) as pool:
        running = {pool.submit(run_clang_tidy, batch): batch for batch in make_batches(stale)}
        while running:
            done = wait(running, return_when=FIRST_COMPLETED).done.pop()
            batch = running.pop(done)
            clean, output = done.result()
            if len(batch) > 1 and "[clang-diagnostic-error]" in output:
                parts = split(batch, output)
                print(f"  {describe(parts[0])}: must be checked apart from others", flush=True)
                running |= {pool.submit(run_clang_tidy, part): part for part in parts}
                continue
            for source in batch if clean else unblamed(batch, output):
                marks[source].touch()
            print(f"  {describe(batch)}: " + ("clean" if clean else f"\n{output}"), flush=True)
            passed &= clean
    return passed


def describe(batch: list[Source]) -> str:
    others = f" and {len(batch) - 1} more" if len(batch) > 1 else ""
    return f"{batch[0].path.relative_to(ROOT)}{others}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="sources or headers; by default, all")
    parser.add_argument("-p", "--build", type=Path, default=ROOT / "build" / "release")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count() or 1)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    if not shutil.which(CLANG_TIDY):
        parser.error(f"{CLANG_TIDY} is not installed")
    if not (build / "compile_commands.json").is_file() or not (build / "codegen.stamp").is_file():
        parser.error(f"configure {build} with a preset, and build tensorglass_codegen there")
    sources = load_sources(build)
    if arguments.files:
        sources = select(sources, arguments.files)
    elif not sources:
        parser.error(f"{build} was configured from another checkout")
    return 0 if check(sources, Verdicts(build), arguments.jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
