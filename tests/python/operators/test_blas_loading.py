"""The BLAS is loaded at first use, and keeps to the threads that it is given."""

import ctypes.util
import os
import subprocess
import sys

import pytest

PRELUDE = """
import os, tensorglass as torch
torch.set_num_threads(1)  # No pool is started yet.
matrix = torch.eye(500) + 0.001
"""


def run(program, **environment):
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + program],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_it_is_loaded_once_by_the_first_factorisation():
    program = """
before = open("/proc/self/maps").read()
for _ in range(2):
    with torch.trace() as trace:
        torch.linalg.inv(matrix)
    paths = [event.fields["path"] for event in trace.events() if event.kind == "load"]
    print([os.path.realpath(path) in before for path in paths])
"""
    assert run(program).split() == ["[False]", "[]"]


@pytest.mark.parametrize(
    ("library", "message"),
    [("/nowhere/libblas.so", "Install OpenBLAS"), (ctypes.util.find_library("m"), "lacks sgemm_")],
)
def test_without_it_only_what_needs_it_fails_and_says_why(library, message):
    program = """
print(round(matrix[0].dot(matrix[0]).item()), round(matrix.mv(matrix[0])[0].item()))
for _ in range(2):
    try:
        torch.linalg.inv(matrix)
    except RuntimeError as error:
        print(error)
"""
    output = run(program, TENSORGLASS_BLAS_LIBRARY=library)
    assert output.startswith("1 1")
    assert output.count(message) == 2
    assert library in output


def test_linalg_obeys_set_num_threads():
    program = """
before = len(os.listdir("/proc/self/task"))
torch.linalg.inv(matrix), torch.linalg.cholesky(matrix), torch.linalg.svdvals(matrix)
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert run(program, OMP_NUM_THREADS="4") == "0\n"


@pytest.mark.parametrize(
    "limit", [{"OMP_THREAD_LIMIT": "1"}, {"OMP_DYNAMIC": "true"}, {"OMP_MAX_ACTIVE_LEVELS": "0"}]
)
def test_cholesky_ends_when_openmp_grants_fewer_threads_than_were_asked_for(limit):
    program = """
torch.set_num_threads(4)
factor = torch.linalg.cholesky(matrix)
print(torch.allclose(factor @ factor.mT, matrix, atol=1e-5))
"""
    assert run(program, OMP_NUM_THREADS="4", **limit) == "True\n"
