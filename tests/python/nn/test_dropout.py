"""`native_dropout`, and where `dropout` uses it."""

import pytest
import tensorglass as torch
import tensorglass.nn.functional as F


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
def test_native_dropout_draws_the_mask_that_dropout_draws(dtype):
    x = torch.arange(1.0, 61.0, dtype=dtype).view(6, 10).t().requires_grad_()
    torch.manual_seed(3)
    expected = F.dropout(x, 0.75)
    torch.manual_seed(3)
    y, mask = torch.native_dropout(x, 0.75, True)
    assert torch.equal(y, expected)
    assert torch.equal(mask, expected != 0)
    assert torch.equal(torch.autograd.grad(y.sum(), x)[0], 4 * mask.to(dtype))


@pytest.mark.parametrize(("p", "train", "kept"), [(0.5, False, 1), (0.0, None, 1), (1.0, True, 0)])
def test_native_dropout_of_all_or_nothing(p, train, kept):
    x = torch.ones(3, requires_grad=True)
    y, mask = torch.native_dropout(x, p, train)
    y.sum().backward()
    assert y.tolist() == mask.tolist() == x.grad.tolist() == [kept] * 3


def test_dropout_saves_a_mask_on_an_accelerator_and_factors_on_the_cpu():
    results = []
    for device in ("cpu", "sim"):
        torch.manual_seed(3)
        results.append(F.dropout(torch.ones(40, device=device, requires_grad=True)))
    assert [y.grad_fn.name() for y in results] == ["MulBackward0", "NativeDropoutBackward0"]
    assert set(results[1].tolist()) == {0, 2}
