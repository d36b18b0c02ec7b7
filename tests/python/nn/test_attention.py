"""Scaled dot-product attention, by its kernel and composed."""

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import (
    assert_close,
    assert_derivatives,
    assert_meta_agrees,
    noise,
    tensor,
)

attend = F.scaled_dot_product_attention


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
