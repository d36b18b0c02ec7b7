"""`repr`. The expected texts are what PyTorch prints."""

import pytest
import tensorglass as torch


@pytest.fixture(autouse=True)
def default_options():
    yield
    torch.set_printoptions(profile="default")


@pytest.mark.parametrize(
    ("options", "values", "text"),
    [
        ({}, [0.5, 501.0], "tensor([5.0000e-01, 5.0100e+02])"),
        ({"precision": 2}, [0.126, 1.0], "tensor([0.13, 1.00])"),
        ({"sci_mode": False}, [1.0, 1e5], "tensor([     1., 100000.])"),
        ({"threshold": 3, "edgeitems": 1}, [0, 1, 2, 3], "tensor([0,  ..., 3])"),
        ({"threshold": 1, "edgeitems": 0}, [[0, 1]], "tensor([...], size=(1, 2))"),
        ({"sci_mode": True}, [0.0], "tensor([0.])"),
        ({"linewidth": 13}, [1, 2, 3], "tensor([1, 2,\n        3])"),
    ],
)
def test_options_change_the_text(options, values, text):
    torch.set_printoptions(**options)
    assert repr(torch.tensor(values)) == text


def test_notes_follow_the_elements():
    x = torch.ones(1, dtype=torch.half, requires_grad=True)
    assert repr(x * 2) == "tensor([2.], dtype=torch.float16, grad_fn=<MulBackward0>)"
    assert repr(torch.empty(0, 3).long()) == "tensor([], size=(0, 3), dtype=torch.int64)"
    assert repr(torch.ones(1, device="meta")) == "tensor(..., device='meta', size=(1,))"


def test_bad_options_are_refused():
    for options in ({"profile": "tiny"}, {"precision": -1}):
        with pytest.raises(ValueError, match="set_printoptions"):
            torch.set_printoptions(**options)
