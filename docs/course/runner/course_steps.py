"""The steps of the course, and how a solution becomes a starting point."""

import re
from dataclasses import dataclass
from pathlib import Path

COURSE = Path(__file__).resolve().parents[1]
ROOT = COURSE.parents[1]
SOLUTIONS = COURSE / "solutions"
SOLUTION = re.compile(r"^( *)(//|#) BEGIN SOLUTION\n.*?END SOLUTION$", re.M | re.S)


@dataclass(frozen=True)
class Step:
    """Its text is NAME.md, and its check is checks/NAME.cpp."""

    name: str
    files: tuple[str, ...]  # What the reader writes.
    builds_on: tuple[str, ...] = ()
    given: tuple[str, ...] = ()  # Finished sources that it links, from the repository's root.

    @property
    def title(self) -> str:
        return (COURSE / f"{self.name}.md").read_text().partition("\n")[0].removeprefix("# ")


EMULATION = (
    "tests/emulation/device/Emulator.cpp",
    "c10/util/Exception.cpp",
    "c10/util/StringUtil.cpp",
)
STEPS = {
    step.name: step
    for step in (
        Step("pointer", ("Ref.h", "Storage.cpp")),
        Step("views", ("Views.cpp",), ("pointer",)),
        Step("loop", ("Loop.cpp", "Kernels.cpp"), ("views",)),
        Step("dispatcher", ("Dispatcher.cpp",), ("loop",)),
        Step("generator", ("generate.py",), ("dispatcher",)),
        Step("graph", ("Graph.cpp", "Derivatives.cpp"), ("generator",)),
        Step("engine", ("Engine.cpp",), ("graph",)),
        Step("allocator", ("CachingAllocator.cpp",), ("pointer",)),
        Step("reduction", ("Reduce.cu",), ("loop",), EMULATION),
        Step("matmul", ("Matmul.cu",), ("loop",), EMULATION),
        Step("fusion", ("Fusion.cpp",), ("generator",), ("docs/course/tiny/Program.cpp",)),
        Step("train", ("Train.cpp",), ("engine", "allocator", "reduction", "matmul", "fusion")),
    )
}


def with_foundations(step: Step) -> list[Step]:
    """The steps that `step` builds on, in order, and then itself."""
    below = {each for name in step.builds_on for each in with_foundations(STEPS[name])}
    return [each for each in STEPS.values() if each in below] + [step]


def starting_point(file: str) -> str:
    """The solution with its answers cut out."""
    gaps = {"//": "todo();", "#": "raise NotImplementedError"}
    return SOLUTION.sub(lambda cut: cut[1] + gaps[cut[2]], (SOLUTIONS / file).read_text())
