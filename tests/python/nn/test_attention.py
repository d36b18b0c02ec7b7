"""Scaled dot-product attention, by its kernel and composed."""

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import (
    assert_close,
    assert_derivatives,
    assert_meta_agrees,
    copies_to_float32,
    noise,
    tensor,
)
from tensorglass.nn.attention import SDPBackend, sdpa_kernel
from tensorglass.nn.attention.bias import causal_lower_right, causal_upper_left

attend = F.scaled_dot_product_attention
BACKENDS = [SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]


def plain_attention(q, k, v, allowed=True):
    k, v = (t.repeat(q.shape[-3] // t.shape[-3], -3) for t in (k, v))
    weights = np.exp(q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])) * allowed
    return weights / np.maximum(weights.sum(-1, keepdims=True), 1e-300) @ v


@pytest.mark.parametrize(("queries", "keys"), [(1, 1), (1, 9), (5, 3), (70, 131), (150, 67)])
@pytest.mark.parametrize("masking", ["none", "causal", "mask"])
@pytest.mark.parametrize("key_heads", [4, 2])
def test_the_kernel_and_the_composite_agree_with_the_definition(queries, keys, masking, key_heads):
    q = noise(2, queries, 4, 5).swapaxes(1, 2)
    k, v = (noise(2, key_heads, keys, 5, seed=seed) for seed in (1, 2))
    allowed = {
        "none": True,
        "causal": np.tri(queries, keys),
        "mask": noise(2, 1, queries, keys) > 0,
    }[masking]
    mask = tensor(allowed) if masking == "mask" else None
    inputs = [tensor(array).requires_grad_() for array in (q, k, v)]
    options = {"attn_mask": mask, "is_causal": masking == "causal", "enable_gqa": True}

    by_kernel = attend(*inputs, **options)
    composed = attend(*(t[None] for t in inputs), **options)[0]  # The kernel takes only rank 4.
    assert "Flash" in by_kernel.grad_fn.name()
    assert_close(by_kernel, plain_attention(q, k, v, allowed))
    assert_close(composed, plain_attention(q, k, v, allowed))
    grad = tensor(noise(*q.shape, seed=3))
    for ours, theirs in zip(
        *(torch.autograd.grad(y, inputs, grad) for y in (by_kernel, composed)), strict=True
    ):
        assert_close(ours, theirs.numpy())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("masking", ["causal", "stored", "float32"])
@pytest.mark.parametrize(("queries", "keys"), [(1, 300), (150, 110)])
def test_16_bits_follow_the_definition_in_float64(queries, keys, masking, backend, dtype):
    # The scores are near 40, where 16 bits would leave the weights wrong by several percent.
    arrays = noise(2, 4, queries, 20) + 3, noise(2, 2, keys, 20) + 3, noise(2, 2, keys, 20, seed=1)
    narrow = [tensor(array).to(dtype).requires_grad_() for array in arrays]
    wide = [x.detach().double().requires_grad_() for x in narrow]
    mask = tensor(noise(keys, queries)).t().to(dtype if masking == "stored" else torch.float32)
    grad = tensor(noise(2, 4, queries, 20, seed=3)).to(dtype)

    def results(inputs, mask):
        options = {"is_causal": True} if masking == "causal" else {"attn_mask": mask}
        output = attend(*inputs, enable_gqa=True, **options)
        return output, *torch.autograd.grad(output, inputs, grad.to(output.dtype))

    with sdpa_kernel(backend):
        actual = results(narrow, mask)
    expected = results(wide, mask.double())
    for ours, exact, roundings in zip(actual, expected, (1, 8, 3, 3), strict=True):
        assert ours.dtype == dtype
        assert (ours - exact).norm() <= roundings * torch.finfo(dtype).eps * max(exact.norm(), 1)


@pytest.mark.parametrize("backend", BACKENDS)
def test_scores_too_large_for_half_do_not_overflow(backend):
    x = (torch.eye(4) * 1000).half()[None, None]
    with sdpa_kernel(backend):
        assert torch.equal(attend(x, x, x), x)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_value_gets_all_of_a_long_sum_of_bfloat16_gradients(backend):
    zeros = torch.zeros(1, 1, 65536, 1, dtype=torch.bfloat16)
    value = torch.ones(1, 1, 1, 1, dtype=torch.bfloat16, requires_grad=True)
    with sdpa_kernel(backend):
        attend(zeros, zeros[:, :, :1], value).backward(zeros + 1)
    assert value.grad.item() == 65536


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"is_causal": True, "dropout_p": 0.5},
        {"attn_mask": torch.ones(5, 7, dtype=torch.bool)},
        {"attn_mask": torch.ones(2, 1, 1, 7, dtype=torch.bfloat16)},
        {"attn_mask": torch.ones(7, dtype=torch.bfloat16, requires_grad=True), "dropout_p": 0.1},
    ],
)
def test_bfloat16_attention_makes_no_float_copy(options):
    sizes = [(2, 4, 5, 8), (2, 2, 7, 8), (2, 2, 7, 8)]
    x = [torch.ones(size, dtype=torch.bfloat16, requires_grad=True) for size in sizes]
    grad = x[0].detach()
    assert copies_to_float32(lambda: attend(*x, enable_gqa=True, **options).backward(grad)) == []


def test_the_weights_operator_has_its_derivatives():
    def weights(query, key, mask):
        return torch.ops.aten._attention_weights(query, key, mask, 0.7)

    assert_derivatives(weights, noise(2, 1, 3, 2), noise(2, 4, 2), noise(4))


def test_sdpa_kernel_picks_the_backend_and_puts_the_switches_back():
    x = torch.ones(1, 1, 2, 2, requires_grad=True)
    with sdpa_kernel(SDPBackend.MATH):
        assert not torch.backends.cuda.flash_sdp_enabled()
        # Only the composed one has a second derivative.
        (grad,) = torch.autograd.grad(attend(x, x, x).sum(), x, create_graph=True)
        grad.sum().backward()
    assert "Flash" in attend(x, x, x).grad_fn.name()
    with pytest.warns(FutureWarning), torch.backends.cuda.sdp_kernel(enable_flash=False):
        assert "Flash" not in attend(x, x, x).grad_fn.name()
    torch.backends.cuda.enable_flash_sdp(False)
    try:
        assert "Flash" not in attend(x, x, x).grad_fn.name()
    finally:
        torch.backends.cuda.enable_flash_sdp(True)


@pytest.mark.parametrize(
    ("backends", "dropout_p", "reason"),
    [
        (SDPBackend.FLASH_ATTENTION, 0.1, "has no dropout"),
        ([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION], 0.0, "is switched off"),
    ],
)
def test_a_call_that_no_allowed_backend_takes_is_refused(backends, dropout_p, reason):
    x = torch.ones(1, 1, 2, 2)
    with pytest.raises(RuntimeError, match=f"FLASH_ATTENTION {reason}"), sdpa_kernel(backends):
        attend(x, x, x, dropout_p=dropout_p)
    assert torch.backends.cuda.math_sdp_enabled()


@pytest.mark.parametrize(("queries", "keys"), [(2, 5), (4, 4), (5, 2)])
def test_a_causal_bias_starts_from_its_corner(queries, keys):
    q, k = noise(1, 2, queries, 3), noise(1, 2, keys, 3, seed=1)
    for make, diagonal in ((causal_upper_left, 0), (causal_lower_right, keys - queries)):
        output = attend(tensor(q), tensor(k), tensor(k), attn_mask=make(queries, keys))
        assert type(output) is torch.Tensor
        assert_close(output, plain_attention(q, k, k, np.tri(queries, keys, diagonal)))
    with pytest.raises(ValueError, match="either"):
        attend(tensor(q), tensor(k), tensor(k), causal_upper_left(queries, keys), is_causal=True)


def test_derivatives_and_meta():
    q, k, v = noise(1, 2, 3, 2), noise(1, 2, 4, 2), noise(1, 2, 4, 2, seed=1)
    assert_derivatives(lambda *qkv: attend(*qkv, scale=-0.7), q, k, v, second=False)
    assert_derivatives(attend, q[0, 0], k[0, 0], v[0, 0], noise(3, 4))
    assert_meta_agrees(attend, tensor(q), tensor(k), tensor(v))


def test_keys_that_are_expanded_or_few_need_no_copy_by_the_caller():
    q, k = noise(2, 2, 3, 4), noise(1, 1, 1, 4)
    shared = tensor(k).expand(2, 2, 5, 4)
    assert_close(attend(tensor(q), shared, shared), np.broadcast_to(k, q.shape))


@pytest.mark.parametrize("rank", [2, 4])
def test_large_scores_do_not_overflow_and_a_nan_is_kept(rank):
    x = (torch.eye(20) * 1000).view([1] * (rank - 2) + [20, 20])
    assert_close(attend(x, x, x), x.numpy())
    mask = torch.zeros(20, 20)
    mask[0, 3] = mask[1, 19] = torch.nan
    assert attend(x, x, x, mask).isnan().all(-1).flatten().tolist() == [True] * 2 + [False] * 18


def test_dropout_zeroes_weights_and_scales_the_others():
    torch.manual_seed(0)
    zeros = torch.zeros(1, 1, 16, 16)
    weights = attend(zeros, zeros, torch.eye(16)[None, None], dropout_p=0.5)
    assert set(weights.flatten().tolist()) == {0, 2 / 16}


@pytest.mark.parametrize(
    ("key", "options", "message"),
    [
        (torch.ones(1, 4, 3, 5), {}, "should end in"),
        (torch.ones(1, 4, 3, 2).double(), {}, "key"),
        (torch.ones(1, 3, 3, 2), {"enable_gqa": True}, "cannot share"),
        (torch.ones(1, 4, 3, 2), {"attn_mask": torch.ones(3, 4)}, "broadcast"),
        (torch.ones(1, 4, 3, 2), {"attn_mask": torch.ones(3, 3).long()}, "should be Bool"),
        (torch.ones(1, 4, 3, 2), {"attn_mask": torch.ones(3, 3), "is_causal": True}, "either"),
    ],
)
def test_bad_arguments_are_named(key, options, message):
    with pytest.raises(RuntimeError, match=message):
        attend(torch.ones(1, 4, 3, 2), key, key, **options)
