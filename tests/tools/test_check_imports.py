"""The lint step that keeps the Python package's floors."""

import subprocess
import sys
from pathlib import Path

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tools" / "check_imports.py"


def run(*arguments):
    done = subprocess.run([sys.executable, TOOL, *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def check(tmp_path):
    def check(files):
        usual = ("__init__.py", "_tensor.py", "autograd/__init__.py", "nn/__init__.py")
        for name, text in (dict.fromkeys(usual, "") | files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return run(tmp_path)

    return check


def test_the_package_keeps_its_floors():
    assert run() == (0, "")


@pytest.mark.parametrize(
    "text",
    [
        "import tensorglass.autograd",
        "import tensorglass as torch",
        "from tensorglass import autograd",
        "from tensorglass import zeros",
        "from tensorglass.nn import Module",
        "from . import autograd",
        "from .nn import Module",
        "def f():\n    from tensorglass.autograd import backward",
        "importlib.import_module('tensorglass.nn')",
        "importlib.import_module(f'tensorglass.{kind}')",
        "if TYPE_CHECKING:\n    pass\nelse:\n    import tensorglass.nn",
    ],
)
def test_an_upward_import_fails(check, text):
    status, output = check({"_tensor.py": text})
    assert status == 1
    assert f"_tensor.py:{len(text.splitlines())}: error: may not import" in output
    assert "is above 'tensor and operators'" in output


def test_every_circle_within_a_floor_fails(check):
    status, output = check(
        {
            "nn/a.py": "from . import b",
            "nn/b.py": "def f():\n    from tensorglass.nn.c import g",
            "nn/c.py": "from ..nn.a import h",
            "nn/__init__.py": "from tensorglass.nn.d import Module",
            "nn/d.py": "from tensorglass.nn import Module",
        }
    )
    assert status == 1
    assert output.count("a circle of imports") == 2
    assert "tensorglass.nn.a -> tensorglass.nn.b" in output
    assert "tensorglass.nn.d -> tensorglass.nn" in output


def test_downward_imports_and_those_for_type_checkers_pass(check):
    files = {
        "_tensor.py": "from tensorglass import _C\nif TYPE_CHECKING:\n    import tensorglass.nn",
        "nn/__init__.py": "import os\nfrom tensorglass import _tensor, autograd",
        "testing.py": "import tensorglass as torch",
    }
    assert check(files) == (0, "")


def test_a_folder_that_is_no_package_is_refused(tmp_path):
    status, output = run(tmp_path)
    assert status == 2
    assert "is not a package" in output
