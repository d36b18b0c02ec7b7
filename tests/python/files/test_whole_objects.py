"""Objects that are saved whole: modules, optimizers, schedulers, distributions and the rest."""

import os
import subprocess
import sys
from pathlib import Path

import tensorglass as torch

FIXTURES = Path(__file__).parents[2] / "formats" / "fixtures"


def objects(action, archive):
    """The lines that objects.py prints."""
    environment = os.environ | {"PYTHONPATH": str(Path(torch.__file__).parents[1])}
    command = [sys.executable, "-B", "-m", "tensorglass", FIXTURES / "objects.py", action, archive]
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout.splitlines()


def test_objects_that_our_first_version_saved_go_on_as_they_did():
    assert objects("check", FIXTURES / "glass01_objects.tar.xz") == ["343"]
