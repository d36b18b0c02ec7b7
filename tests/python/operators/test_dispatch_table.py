"""What the dispatcher's table says of the operators, and how their `out=` forms write."""

import math

import pytest
import tensorglass as torch

aten, Tag = torch.ops.aten, torch.Tag


def test_tags_follow_the_form():
    assert aten.add.Tensor.tags == [Tag.core, Tag.pointwise]
    assert aten.add_.Tensor.tags == [Tag.inplace, Tag.pointwise]
    assert aten.add.out.tags == [Tag.out, Tag.pointwise]
    assert Tag.inplace_view in aten.t_.default.tags
    assert Tag.reduction in aten.sum.dim_IntList.tags
    assert Tag.nondeterministic_seeded in aten.rand.default.tags
    assert Tag.dynamic_output_shape in aten.nonzero.default.tags
    assert Tag.view_copy in aten.narrow_copy.default.tags


OUT_FORMS = {
    "sinc": lambda x, out: torch.sinc(x, out=out),
    "mm": lambda x, out: torch.mm(x, x, out=out),
    "sum": lambda x, out: torch.sum(x, 0, out=out),
    "cumsum": lambda x, out: torch.cumsum(x, 1, out=out),
    "softmax": lambda x, out: torch._softmax(x, 1, False, out=out),
    "cat": lambda x, out: torch.cat([x, x], out=out),
}


@pytest.mark.parametrize("name", OUT_FORMS)
def test_out_form_allocates_no_result_of_its_own(name):
    x = torch.rand(40, 40)
    out = OUT_FORMS[name](x, torch.empty(0))
    with torch.trace() as trace:
        OUT_FORMS[name](x, out)
    assert "new storage" not in trace.text()


@pytest.mark.parametrize("name", ["mm", "cumsum", "softmax"])
def test_out_form_reaches_a_tensor_that_lies_otherwise_through_a_proxy(name):
    x = torch.rand(4, 4)
    out = torch.zeros(8, 4).t()[:, ::2]
    assert OUT_FORMS[name](x, out) is out
    assert out.stride() == (1, 8)
    assert torch.equal(out, OUT_FORMS[name](x, torch.empty(0)))


@pytest.mark.parametrize("device", ["cpu", "sim"])
@pytest.mark.parametrize("scale", [100000.0, 100000])
def test_factor_of_one_element_is_not_narrowed_before_the_arithmetic(device, scale):
    halves = torch.tensor([2048.0, 4096.0], dtype=torch.half, device=device)
    factor = torch.tensor(scale, device=device)
    assert (halves / factor).tolist() == [0.020477294921875, 0.04095458984375]
    assert (halves / 2**20).mul_(factor).tolist() == [195.25, 390.5]


@pytest.mark.parametrize("name", ["log", "sin", "cos", "tan", "asin", "acos", "atan"])
def test_float64_functions_are_within_one_ulp(name):
    x = torch.linspace(0.001, 1, 4001, dtype=torch.float64) * (1 if name[0] == "a" else 7)
    for number, ours in zip(x.tolist(), getattr(torch, name)(x).tolist(), strict=True):
        wanted = getattr(math, name)(number)
        assert abs(ours - wanted) <= math.ulp(wanted)


def test_log_of_e_is_one_and_atan_of_one_is_a_quarter_of_pi():
    pi = torch.tensor(math.pi)
    assert torch.tensor(1.0).atan() * 4 == torch.tensor(1.0).asin() * 2 == pi
    assert torch.tensor(-1.0).acos() == pi
    assert torch.tensor(math.e, dtype=torch.float64).log().item() == 1


def test_floating_point_power_takes_an_exponent_that_its_dtype_cannot_hold():
    assert torch.tensor([0.5, 2.0]).pow(1e300).tolist() == [0, math.inf]
