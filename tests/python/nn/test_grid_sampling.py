"""Grid sampling, unpooling and the channel shuffle, which put elements where indices say."""

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import (
    assert_close,
    assert_derivatives,
    assert_meta_agrees,
    channels_last,
    noise,
    tensor,
)

MODES = [(2, "bilinear"), (2, "nearest"), (2, "bicubic"), (3, "bilinear"), (3, "nearest")]


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize(("axes", "mode"), MODES)
def test_the_kernel_and_the_composed_gradients_agree_and_are_right(axes, mode, padding, corners):
    def sample(x, grid):
        return F.grid_sample(x, grid, mode, padding, corners)

    x = tensor(noise(2, 11, *[4, 1, 3][-axes:])).requires_grad_()
    grid = tensor(noise(2, *[5] * axes, axes) * 2).requires_grad_()
    y = sample(x, grid)
    grad = tensor(noise(*y.shape))
    composed = torch.autograd.grad(y, (x, grid), grad, create_graph=True)
    for of_kernel, other in zip(torch.autograd.grad(y, (x, grid), grad), composed, strict=True):
        assert_close(of_kernel, other.detach().numpy())
    few = noise(1, *[1] * (axes - 1), 2, axes)
    assert_derivatives(sample, noise(1, 1, *[2] * axes), few, second=padding == "reflection")
    assert_meta_agrees(sample, x, grid)


@pytest.mark.parametrize("axes", [2, 3])
def test_sampling_is_one_operator_and_one_node(axes):
    x = tensor(noise(1, 2, *[3] * axes)).requires_grad_()
    grid = F.affine_grid(torch.eye(axes, axes + 1).double().requires_grad_()[None], x.shape)
    with torch.trace() as trace:
        y = F.grid_sample(x, grid)
    assert_close(y, x.detach().numpy())
    assert [event.name for event in trace.events() if event.kind == "kernel"] == [
        "grid_sample Samples"
    ]
    assert y.grad_fn.name() == f"GridSampler{axes}DBackward0"
    assert grid.grad_fn.name() == "AffineGridGeneratorBackward0"


@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_no_point_reads_outside_the_image(mode, padding):
    points = [[value, 0] for value in (np.nan, np.inf, -np.inf, 1e30, -1e30)]
    x = torch.ones(1, 1, 5, 5, requires_grad=True)
    y = F.grid_sample(x, torch.tensor([[points]], dtype=torch.float32), mode, padding)
    y.sum().backward()
    assert set(y.nan_to_num().flatten().tolist()) <= {0.0, 1.0}


@pytest.mark.parametrize(("batch", "channels", "points"), [(0, 2, 3), (2, 0, 3), (2, 2, 0)])
def test_nothing_to_sample_gives_gradients_of_zero(batch, channels, points):
    x = torch.ones(batch, channels, 3, 3, requires_grad=True)
    grid = torch.zeros(batch, points, 2, 2, requires_grad=True)
    y = F.grid_sample(x, grid)
    y.sum().backward()
    assert y.shape == (batch, channels, points, 2)
    assert not x.grad.any()
    assert not grid.grad.any()


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_unpooling_puts_the_maxima_back_among_zeros(axes):
    pool, unpool = (getattr(F, f"max_{name}{axes}d") for name in ("pool", "unpool"))
    x = tensor(noise(2, 2, *[4] * axes))
    maxima, indices = pool(x, 2, return_indices=True)
    back = unpool(maxima, indices, 2)
    assert torch.equal(back, x * torch.isin(x, maxima))
    assert_derivatives(lambda m: unpool(m, indices[:1, :1], 2), maxima[:1, :1].numpy())
    with pytest.raises((IndexError, RuntimeError)):
        unpool(maxima, indices + 4**axes, 2)
    with pytest.raises(RuntimeError, match="Long"):
        unpool(maxima, indices.int(), 2)


def test_unpooling_and_shuffling_keep_channels_last():
    x = channels_last(tensor(noise(2, 6, 4, 4))).requires_grad_()
    back = F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2)
    assert (back.stride(), back.grad_fn.name()) == (x.stride(), "MaxUnpool2DBackward0")
    assert torch.equal(back, x * (back != 0))
    assert back.count_nonzero() == x.numel() // 4
    dealt = F.channel_shuffle(x, 2)
    assert (dealt.stride(), dealt.grad_fn.name()) == (x.stride(), "ChannelShuffleBackward0")
    assert torch.equal(dealt, x[:, [0, 3, 1, 4, 2, 5]])
    assert torch.equal(dealt, F.native_channel_shuffle(x, 2))
    with pytest.raises(RuntimeError, match="6 channels do not make 4"):
        F.channel_shuffle(x, 4)
