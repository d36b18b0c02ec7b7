"""Seeded programs of views, in-place writes and backward, against PyTorch 2.14.1's answers."""

import pytest
import tensorglass as torch
from compare_programs import DIGESTS, RECORDED_SEEDS, digest
from program_generator import generate
from program_runner import run

RECORDED = dict(zip(RECORDED_SEEDS, DIGESTS.read_text().split(), strict=True))
AT_ONCE = 50


@pytest.mark.parametrize("first", RECORDED_SEEDS[::AT_ONCE])
def test_programs_leave_all_that_can_be_seen_as_in_pytorch(first):
    seeds = range(first, first + AT_ONCE)
    differing = [s for s in seeds if digest(run(torch, generate(torch, s))) != RECORDED[s]]
    assert not differing, "compare_programs.py, given one of these seeds, shows the difference"
