"""Checks that the Python package's imports point down its floors only, and make no circle.

An import inside a function counts, and so does `importlib.import_module`. One under
`if TYPE_CHECKING:` does not, since it never runs.
"""

import argparse
import ast
import graphlib
import sys
from collections.abc import Container, Iterator
from pathlib import Path

PACKAGE = "tensorglass"
# From the bottom up. A name stands for a module and all below it. What is not named is on top.
FLOORS = {
    "tensor and operators": (
        "_lowrank",
        "_assertions",
        "_compiled",
        "_constants",
        "_creation",
        "_dispatch_keys",
        "_function_modes",
        "_gpu_sharing",
        "_legacy",
        "_levels",
        "_limits",
        "_missing",
        "_module_paths",
        "_numpy",
        "_operators",
        "_ops",
        "_placeholders",
        "_precision",
        "_queries",
        "_registered",
        "_schema",
        "_shared_memory",
        "_streams",
        "_switches",
        "_tensor",
        "_tensor_str",
        "_tensor_lists",
        "_types",
        "_vmap",
        "functional",
        "random",
        "return_types",
        "storage",
        "utils._pytree",
        "utils.backend_registration",
        "utils.dlpack",
        "utils.hooks",
    ),
    "autograd": ("autograd",),
    "nn and optim": ("nn", "optim"),
    "the rest": (),
}
# PyTorch's path for these lies in a lower floor's package, which never imports them.
ON_TOP = (f"{PACKAGE}.autograd.profiler",)
EXTENSION = f"{PACKAGE}._C"  # It imports nothing, and so is below every floor.
IMPORTERS = ("import_module", "__import__")


def floor_of(module: str) -> int:
    """The number of a module's floor, from 0 at the bottom."""
    if module in ON_TOP:
        return len(FLOORS) - 1
    for number, members in enumerate(FLOORS.values()):
        if any(f"{module}.".startswith(f"{PACKAGE}.{member}.") for member in members):
            return number
    return len(FLOORS) - 1


def running_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """`node` and all within it, but for what only a type checker sees."""
    yield node
    children = list(ast.iter_child_nodes(node))
    if (
        isinstance(node, ast.If)
        and ast.unparse(node.test).removeprefix("typing.") == "TYPE_CHECKING"
    ):
        children = list(node.orelse)
    for child in children:
        yield from running_nodes(child)


def imported_by(node: ast.AST, folder: list[str], modules: Container[str]) -> Iterator[str]:
    """The modules that one statement or call imports, in a file of the package `folder`."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = folder[: len(folder) - node.level + 1] if node.level else []
        source = ".".join([*start, *filter(None, [node.module])])
        for alias in node.names:
            member = f"{source}.{alias.name}"
            yield member if member in modules or member == EXTENSION else source
    elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(IMPORTERS):
        # A computed name such as f"tensorglass.{kind}" may be any module, and so is on top.
        yield from (ast.unparse(name).removeprefix("f").strip("'") for name in node.args[:1])


def problems(package: Path) -> Iterator[str]:
    files = {
        ".".join([PACKAGE, *path.relative_to(package).with_suffix("").parts]).removesuffix(
            ".__init__"
        ): path
        for path in sorted(package.rglob("*.py"))
    }
    floors = list(FLOORS)
    graph: dict[str, dict[str, int]] = {module: {} for module in files}  # With each import's line.
    for module, path in files.items():
        folder = [PACKAGE, *path.relative_to(package).parent.parts]
        for node in running_nodes(ast.parse(path.read_bytes(), path)):
            for target in imported_by(node, folder, files):
                if target.partition(".")[0] == PACKAGE and target != EXTENSION:
                    graph[module].setdefault(target, getattr(node, "lineno", 0))
        for target, line in graph[module].items():
            if floor_of(target) > floor_of(module):
                yield (
                    f"{path}:{line}: error: may not import {target}: "
                    f"'{floors[floor_of(target)]}' is above '{floors[floor_of(module)]}'"
                )

    # The sorter names one circle at a time. Cutting that one lets it find the next.
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            line = graph[circle[0]].pop(circle[1])
            yield f"{files[circle[0]]}:{line}: error: a circle of imports: {' -> '.join(circle)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = Path(__file__).resolve().parents[1] / "frontend" / "python" / PACKAGE
    parser.add_argument("package", nargs="?", type=Path, default=usual)
    package = parser.parse_args().package
    if not (package / "__init__.py").is_file():
        parser.error(f"{package} is not a package")
    found = list(problems(package))
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
