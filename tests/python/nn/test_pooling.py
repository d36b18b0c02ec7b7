"""Max, average and adaptive pooling."""

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import (
    adjoint_gap,
    assert_close,
    assert_derivatives,
    assert_meta_agrees,
    channels_last,
    noise,
    tensor,
)


def starts(size, taps, stride, padding, dilation, ceil_mode):
    """Where the windows start. The last may overhang in ceil mode, if it starts in the image."""
    span = (taps - 1) * dilation + 1
    fitting = list(range(-padding, size + padding - span + 1, stride))
    following = fitting[-1] + stride if fitting else -padding
    leaves_some = following - stride + span < size + padding
    return fitting + [following] * (ceil_mode and leaves_some and following < size)


def random_case(seed, most_dilation):
    rng = np.random.default_rng(seed)
    taps, stride = rng.integers(1, 5, 2).tolist(), rng.integers(1, 4, 2).tolist()
    padding = [int(rng.integers(0, n // 2 + 1)) for n in taps]
    dilation = rng.integers(1, most_dilation + 1, 2).tolist()
    sizes = [(taps[i] - 1) * dilation[i] + int(rng.integers(1, 24)) for i in (0, 1)]
    ceil_mode = seed % 3 == 0
    rows, columns = (
        starts(*axis, ceil_mode)
        for axis in zip(sizes, taps, stride, padding, dilation, strict=True)
    )
    x = noise(2, int(rng.integers(1, 12)), *sizes)
    return x, rows, columns, taps, stride, padding, dilation, ceil_mode


@pytest.mark.parametrize("seed", range(40))
def test_random_max_pools_match_the_definition(seed):
    x, rows, columns, taps, stride, padding, dilation, ceil_mode = random_case(seed, 2)
    x = x.round()  # For ties, which the first element wins.
    image = tensor(x, torch.float32)
    image = (channels_last(image) if seed % 2 else image).requires_grad_()
    maxima, indices = F.max_pool2d(image, taps, stride, padding, dilation, ceil_mode, True)
    maxima.sum().backward()

    height, width = x.shape[2:]
    planes = x.reshape(*x.shape[:2], -1)
    expected = np.zeros((*x.shape[:2], len(rows), len(columns)), np.int64)
    for i, j in np.ndindex(len(rows), len(columns)):
        ys = [y for y in rows[i] + np.arange(taps[0]) * dilation[0] if 0 <= y < height]
        xs = [x for x in columns[j] + np.arange(taps[1]) * dilation[1] if 0 <= x < width]
        pixels = np.array([y * width + x for y in ys for x in xs])
        expected[..., i, j] = pixels[planes[..., pixels].argmax(-1)]
    assert_close(indices, expected)
    winners = expected.reshape(*x.shape[:2], -1)
    assert_close(maxima.flatten(2), np.take_along_axis(planes, winners, -1))
    assert_close(image.grad.flatten(2), (winners[..., None] == np.arange(height * width)).sum(2))


@pytest.mark.parametrize("seed", range(40))
def test_random_average_pools_match_the_definition(seed):
    x, rows, columns, taps, stride, padding, _, ceil_mode = random_case(seed, 1)
    counts_padding, divisor = seed % 4 < 2, -3 if seed % 5 == 0 else None
    expected = np.zeros((*x.shape[:2], len(rows), len(columns)))
    for i, j in np.ndindex(len(rows), len(columns)):
        top, left = rows[i], columns[j]
        window = x[..., max(top, 0) : top + taps[0], max(left, 0) : left + taps[1]]
        padded = min(taps[0], x.shape[2] + padding[0] - top) * min(
            taps[1], x.shape[3] + padding[1] - left
        )
        count = padded if counts_padding else window[0, 0].size
        expected[..., i, j] = window.sum((2, 3)) / (divisor or count)

    def pool(x):
        return F.avg_pool2d(x, taps, stride, padding, ceil_mode, counts_padding, divisor)

    image = channels_last(tensor(x)) if seed % 2 else tensor(x)
    assert_close(pool(image), expected)
    assert adjoint_gap(pool, image) < 1e-9


@pytest.mark.parametrize("place", range(38))
def test_max_pool_keeps_a_nan_anywhere_in_a_row(place):
    x = torch.arange(38.0)[None]
    x[0, place] = torch.nan
    maxima, indices = F.max_pool1d(x, 2, return_indices=True)
    assert maxima[0].isnan().nonzero().tolist() == [[place // 2]]
    assert indices[0, place // 2].item() == place


def test_a_window_of_minus_infinity_reports_its_first_pixel_and_not_the_padding():
    _, indices = F.max_pool1d(torch.full((1, 3), -torch.inf), 3, 1, 1, return_indices=True)
    assert indices.tolist() == [[0, 0, 1]]


def test_a_dilated_window_that_sees_only_padding_passes_no_gradient():
    x = torch.ones(1, 1, 1, 1, requires_grad=True)
    y = F.max_pool2d(x, 2, 1, 1, 2)
    y.sum().backward()
    assert (y.item(), x.grad.item()) == (-torch.inf, 0)
    assert F.max_pool2d(x.short(), 2, 1, 1, 2).item() == -32768


@pytest.mark.parametrize("index", [-2, 4, 2**40])
def test_backward_refuses_an_index_outside_the_plane(index):
    x, grad = torch.ones(1, 2, 2), torch.ones(1, 1, 1)
    with pytest.raises(IndexError, match="pixels"):
        torch.ops.aten.max_pool2d_with_indices_backward(
            grad, x, [2], [2], [0], [1], False, torch.tensor([[[index]]])
        )


def test_integer_means_round_towards_zero():
    assert F.avg_pool1d(torch.tensor([[1, 2, -1, -2, 2**60, 2**60 + 2]]), 2).tolist() == [
        [1, -1, 2**60 + 1]
    ]


@pytest.mark.parametrize("parts", [1, 2, 3, 7, 10])
def test_adaptive_windows_are_equal_parts_widened_to_whole_elements(parts):
    x = noise(2, 3, 7)
    means = [x[..., i * 7 // parts : -(-(i + 1) * 7 // parts)].mean(-1) for i in range(parts)]
    assert_close(F.adaptive_avg_pool1d(tensor(x), parts), np.stack(means, -1))
    assert_close(F.adaptive_avg_pool2d(tensor(x).mT, (parts, None)), np.stack(means, -2))


@pytest.mark.parametrize(
    "pool",
    [
        lambda x: F.max_pool2d(x, 3, 2, 1, ceil_mode=True),
        lambda x: F.max_pool1d(x[0], 2, 1, 1, 2),
        lambda x: F.avg_pool2d(x, (3, 2), 2, 1, True, False),
        lambda x: F.avg_pool1d(x[0], 3),
        lambda x: F.adaptive_avg_pool2d(x, (3, 6)),
        lambda x: F.adaptive_avg_pool2d(channels_last(x), 1),
    ],
)
def test_derivatives_and_meta(pool):
    assert_derivatives(pool, noise(1, 2, 4, 5))
    assert_meta_agrees(pool, tensor(noise(1, 2, 4, 5)).requires_grad_())


@pytest.mark.parametrize("pool", [F.max_pool2d, F.avg_pool2d])
def test_only_the_batch_may_be_empty_and_windows_must_fit(pool):
    assert pool(torch.ones(0, 2, 4, 4), 2).shape == (0, 2, 2, 2)
    for sizes, arguments, message in [
        ((1, 0, 4, 4), (2,), "only the batch"),
        ((4, 4), (2,), "dimensions"),
        ((1, 4, 4), (5,), "does not fit"),
        ((1, 4, 4), (0,), "kernel_size"),
        ((1, 4, 4), (2, 0), "stride"),
        ((1, 4, 4), (3, 1, 2), "at most half"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            pool(torch.ones(sizes), *arguments)
