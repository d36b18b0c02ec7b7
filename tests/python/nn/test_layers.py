"""Every module, against what PyTorch 2.14.1 gave for the same expression and seed."""

import json

import module_cases
import pytest
import tensorglass as torch

RECORDED = json.loads(module_cases.RECORD.read_text())


@pytest.mark.parametrize("case", module_cases.CASES + module_cases.EXPRESSIONS)
def test_agrees_with_pytorch(case):
    expected = [
        pytest.approx(item, rel=2e-4, abs=1e-4) if isinstance(item, float) else item
        for item in RECORDED[case]
    ]
    assert module_cases.observe(torch, case) == expected
