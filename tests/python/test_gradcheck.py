"""Each of gradcheck's checks finds the fault that it is for, and only when it is on."""

import itertools

import pytest
import tensorglass as torch
from tensorglass.autograd import gradcheck, gradgradcheck
from tensorglass.autograd.gradcheck import GradcheckError

EVERYTHING = {"check_batched_grad": True, "check_grad_dtypes": True}


def leaf(dtype=torch.float64):
    values = torch.randn(3, dtype=dtype, generator=torch.Generator().manual_seed(0))
    return values.requires_grad_()


def custom(forward=lambda x: x * 2, backward=lambda g: g * 2, jvp=None, materializes=True):
    class Custom(torch.autograd.Function):
        generate_vmap_rule = True

        @staticmethod
        def forward(x):
            return forward(x)

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.set_materialize_grads(materializes)

        @staticmethod
        def backward(ctx, grad):
            return backward(grad)

        @staticmethod
        def jvp(ctx, tangent):
            return jvp(tangent)

    return Custom.apply


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128], ids=str)
@pytest.mark.parametrize("fast_mode", [False, True])
def test_a_right_function_passes_every_check_and_draws_no_random_number(fast_mode, dtype):
    def function(x, y):
        return x.sin() * y.conj(), x.abs().sum(), y[:0]

    inputs, state = (leaf(dtype), leaf(dtype)), torch.get_rng_state()
    forward = {"check_forward_ad": True, "check_batched_forward_grad": True}
    assert gradcheck(function, inputs, fast_mode=fast_mode, **forward, **EVERYTHING)
    assert gradgradcheck(
        function, inputs, fast_mode=fast_mode, gen_non_contig_grad_outputs=True, **EVERYTHING
    )
    assert torch.equal(state, torch.get_rng_state())
    assert torch.equal(inputs[0], leaf(dtype))


@pytest.mark.parametrize("fast_mode", [False, True])
def test_a_jacobian_that_is_scaled_or_transposed_fails(fast_mode):
    for wrong in (custom(backward=lambda g: g * 2.1), custom(*[lambda x: x.roll(1)] * 2)):
        with pytest.raises(GradcheckError, match="finite differences"):
            gradcheck(wrong, leaf(), fast_mode=fast_mode)


def test_fast_mode_calls_the_function_three_times():
    calls = []
    x = torch.ones(1000, dtype=torch.float64, requires_grad=True)
    assert gradcheck(lambda x: calls.append(1) or x.exp(), x, fast_mode=True)
    assert len(calls) == 3


def test_backward_passes_must_agree_within_the_tolerance():
    counter = itertools.count()
    drifting = custom(backward=lambda g: g * (2 + 1e-9 * next(counter)))
    with pytest.raises(GradcheckError, match="nondet_tol"):
        gradcheck(drifting, leaf())
    assert not gradcheck(drifting, leaf(), raise_exception=False)
    assert gradcheck(drifting, leaf(), nondet_tol=1e-6)


def test_an_undefined_gradient_must_lead_to_zeros():
    wrong = custom(backward=lambda g: leaf().detach() if g is None else g * 2, materializes=False)
    with pytest.raises(GradcheckError, match="undefined"):
        gradcheck(wrong, leaf())
    assert gradcheck(wrong, leaf(), check_undefined_grad=False)


def test_code_that_reads_elements_fails_only_the_batched_checks():
    def by_lists(x):
        return torch.tensor(x.tolist(), dtype=x.dtype) * 2

    batched = {"check_batched_grad": True, "check_batched_forward_grad": True}
    assert gradcheck(custom(jvp=lambda t: t * 2), leaf(), check_forward_ad=True, **batched)
    function = custom(backward=by_lists, jvp=by_lists)
    assert gradcheck(function, leaf(), check_forward_ad=True)
    with pytest.raises(GradcheckError, match="backward pass that cannot run under vmap"):
        gradcheck(function, leaf(), check_batched_grad=True)
    with pytest.raises(GradcheckError, match="forward mode that cannot run under vmap"):
        gradcheck(function, leaf(), check_forward_ad=True, check_batched_forward_grad=True)


def test_options_that_cannot_be_obeyed_are_refused():
    with pytest.raises(ValueError, match="needs check_forward_ad"):
        gradcheck(torch.sin, leaf(), check_batched_forward_grad=True)
    with pytest.raises(NotImplementedError, match="sparse"):
        gradcheck(torch.Tensor.to_dense, torch.eye(2).double().to_sparse().requires_grad_())
