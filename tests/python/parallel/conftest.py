"""Runs a test that is marked `ranks(n)` in each of n processes, which share an empty folder."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "ranks(count): run in each process of a Gloo group")


def run_on_ranks(count, file, name, arguments, folder):
    command = [sys.executable, Path(__file__).with_name("launch.py"), file, name, str(count)]
    done = subprocess.run(
        [*command, repr(arguments)], cwd=folder, capture_output=True, text=True, timeout=600
    )
    if done.returncode != 0:
        pytest.fail(done.stdout + done.stderr, pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if (mark := pyfuncitem.get_closest_marker("ranks")) is None:
        return None
    arguments = pyfuncitem.callspec.params if hasattr(pyfuncitem, "callspec") else {}
    with tempfile.TemporaryDirectory() as folder:
        run_on_ranks(mark.args[0], pyfuncitem.path, pyfuncitem.originalname, arguments, folder)
    return True


@pytest.fixture
def on_ranks(request, tmp_path):
    """`on_ranks(count, function, **arguments)`, for a test with several jobs in `tmp_path`."""

    def run(count, function, **arguments):
        run_on_ranks(count, request.path, function.__name__, arguments, tmp_path)

    return run
