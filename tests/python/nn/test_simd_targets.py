"""Runs the tests of the vectorised kernels again on each lesser instruction set."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from tensorglass import _C

LESSER_TARGETS = {
    "AVX512": ["AVX2", "SSE4", "DEFAULT"],
    "AVX2": ["SSE4", "DEFAULT"],
    "SSE4": ["DEFAULT"],
    "NEON": [],
}
FILES = (
    "test_attention.py",
    "test_losses.py",
    "test_margin_and_ctc_losses.py",
    "test_normalization.py",
    "test_softmax.py",
    "test_pooling.py",
    "test_products.py",
    "test_resizing.py",
)


@pytest.mark.parametrize("target", LESSER_TARGETS.get(_C._get_cpu_capability(), []))
def test_kernels_match_their_definitions(target):
    files = [str(Path(__file__).with_name(name)) for name in FILES]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *files]
    result = subprocess.run(
        [*command, "-k", "definition or nan or large"],
        env=os.environ | {"ATEN_CPU_CAPABILITY": target},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
