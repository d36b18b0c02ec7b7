"""A small source tree for the generator to read."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from codegen.__main__ import generate
from codegen.derivatives import load_derivatives
from codegen.operators import load_operators

ROOT = Path(__file__).resolve().parents[2]


class Tree:
    """The real templates, with YAML files that a test writes."""

    def __init__(self, root):
        self.root = root
        self.output = root / "generated"
        self.functions_file = root / "aten/ATen/native/sums/native_functions.yaml"
        self.derivatives_file = root / "autograd/derivatives/sums/derivatives.yaml"
        shutil.copytree(ROOT / "aten/ATen/templates", root / "aten/ATen/templates")

    def write(self, functions, derivatives=""):
        for path, text in [(self.functions_file, functions), (self.derivatives_file, derivatives)]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return self

    def add_family(self, name, functions):
        folder = self.functions_file.parent.with_name(name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "native_functions.yaml").write_text(textwrap.dedent(functions), encoding="utf-8")
        return self

    def operators(self):
        return {op.schema.full_name: op for op in load_operators(self.functions_file.parents[1])}

    def derivatives(self):
        return load_derivatives(self.derivatives_file.parents[1], list(self.operators().values()))

    def code(self, prefix=""):
        """The generated files whose paths start with `prefix`, as one line."""
        texts = [text for path, text in generate(self.root).items() if path.startswith(prefix)]
        return " ".join(" ".join(texts).split())

    def run(self):
        command = [sys.executable, "-m", "codegen", "--source", self.root, "--output", self.output]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


@pytest.fixture(scope="session")
def real_operators():
    return load_operators(ROOT / "aten/ATen/native")
