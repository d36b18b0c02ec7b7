"""`--install-alias`, in an environment that each test makes; and the runner's `-m` and `-c`."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import tensorglass


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder = folder
        self.site = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        (self.site / "build.pth").write_text(
            str(Path(tensorglass.__file__).parent.parent.absolute())
        )

    def run(self, *arguments):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [self.folder / "bin" / Path(sys.executable).name, *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True
        )

    def printed(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def add_package(self, name, source):
        (self.site / name).mkdir(exist_ok=True)
        (self.site / name / "__init__.py").write_text(source)


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


def test_the_alias_is_torch_to_imports_and_to_metadata_until_it_is_removed(environment):
    before = set(environment.site.rglob("*"))
    for _ in range(2):
        environment.printed("-m", "tensorglass", "--install-alias")
    program = """from torch.nn.functional import relu
import importlib.metadata as m, importlib.util, sys, tensorglass, torch
assert torch is tensorglass and sys.modules["torch.nn.modules.linear"].Linear is torch.nn.Linear
assert importlib.util.find_spec("torchvision") is None
assert {"jinja2", "sympy"} < set(m.requires("torch"))
print(m.version("torch"), relu(torch.tensor(-1)).item())"""
    for runner in ((), ("-m", "tensorglass")):
        assert environment.printed(*runner, "-c", program) == "2.14.1+tensorglass 0"
    torchrun = environment.site.parents[2] / "bin/torchrun"
    assert "-m tensorglass.distributed.run" in torchrun.read_text()
    assert "--nproc-per-node" in environment.printed("-m", "torch.distributed.run", "--help")
    environment.printed("-m", "tensorglass", "--remove-alias")
    assert not torchrun.exists()
    assert set(environment.site.rglob("*")) == before
    assert "No module named 'torch'" in environment.run("-c", "import torch").stderr


def test_pytorch_is_neither_replaced_nor_removed(environment):
    environment.printed("-m", "tensorglass", "--install-alias")
    environment.add_package("torch", "NAME = 'PyTorch'")  # As pip would, over the alias.
    for _ in range(2):
        environment.printed("-m", "tensorglass", "--remove-alias")
        done = environment.run("-m", "tensorglass", "--install-alias")
        assert done.returncode == 1 and "PyTorch is installed here" in done.stderr
    assert environment.printed("-c", "import torch; print(torch.NAME)") == "PyTorch"


def test_the_stand_in_for_torchvision_steps_aside(environment):
    command = "-m", "tensorglass", "-c", "import torchvision; print(torchvision.__name__)"
    assert environment.printed(*command) == "tensorglass._vision"
    environment.add_package("torchvision", "import torch")
    assert environment.printed(*command) == "torchvision"


def test_the_runner_takes_a_module_or_a_string_with_arguments(environment):
    program = "import sys, torch; print(__name__, sys.argv[1:], torch.ones(2).sum().item())"
    (environment.folder / "tool.py").write_text(program)
    for how in (("-m", "tool"), ("-c", program)):
        printed = environment.printed("-m", "tensorglass", *how, "--trace", "-c", "--", "x")
        assert printed == "__main__ ['--trace', '-c', '--', 'x'] 2.0"
    assert "No module named absent" in environment.run("-m", "tensorglass", "-m", "absent").stderr
