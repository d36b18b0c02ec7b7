"""Convolution, its transpose, and the columns that it is made from."""

import subprocess
import sys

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


def plain_conv2d(x, w, b, stride, padding, dilation, groups):
    x = np.pad(x, [(0, 0), (0, 0), (padding[0],) * 2, (padding[1],) * 2])
    spans = [(w.shape[2 + i] - 1) * dilation[i] + 1 for i in (0, 1)]
    windows = np.lib.stride_tricks.sliding_window_view(x, spans, (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    pairs = zip(np.split(windows, groups, 1), np.split(w, groups), strict=True)
    y = np.concatenate([np.einsum("ncyxij,fcij->nfyx", *pair) for pair in pairs], 1)
    return y if b is None else y + b[:, None, None]


def random_case(seed):
    rng = np.random.default_rng(seed)
    taps, stride, dilation = (rng.integers(1, 4, 2).tolist() for _ in range(3))
    padding = rng.integers(0, 5, 2).tolist()
    batch, groups, channels, filters = rng.integers(1, 4, 4).tolist()
    least = [max((taps[i] - 1) * dilation[i] + 1 - 2 * padding[i], 1) for i in (0, 1)]
    x = noise(batch, groups * channels, *(n + int(rng.integers(0, 12)) for n in least))
    w = noise(groups * filters, channels, *taps)
    return x, w, noise(groups * filters), (stride, padding, dilation, groups)


@pytest.mark.parametrize("seed", range(60))
def test_random_convolutions_and_their_gradients_match_the_definition(seed):
    x, w, b, options = random_case(seed)
    image = channels_last(tensor(x)) if seed % 2 else tensor(x)
    assert_close(F.conv2d(image, tensor(w), tensor(b), *options), plain_conv2d(x, w, b, *options))
    assert adjoint_gap(lambda x: F.conv2d(x, tensor(w), None, *options), image) < 1e-9
    assert adjoint_gap(lambda w: F.conv2d(image, w, None, *options), tensor(w)) < 1e-9


@pytest.mark.parametrize("seed", range(30))
def test_transposed_convolution_is_the_adjoint(seed):
    x, w, _, (stride, padding, dilation, groups) = random_case(seed)
    y = plain_conv2d(x, w, None, stride, padding, dilation, groups)
    g, b = noise(*y.shape, seed=1), noise(x.shape[1])
    extra = [
        (x.shape[2 + i] + 2 * padding[i] - (w.shape[2 + i] - 1) * dilation[i] - 1) % stride[i]
        for i in (0, 1)
    ]
    back = F.conv_transpose2d(
        tensor(g), tensor(w), tensor(b), stride, padding, extra, groups, dilation
    )
    assert_close(((back - tensor(b)[:, None, None]) * tensor(x)).sum(), (y * g).sum(), 1e-9)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(("batch", "taps", "groups"), [(1, 3, 1), (5, 3, 1), (5, 1, 1), (4, 3, 8)])
def test_images_of_many_bands_are_right_on_any_number_of_threads(threads, batch, taps, groups):
    x, w = noise(batch, 32, 53, 47), noise(8, 32 // groups, taps, taps)
    options = ((1, 1), (taps // 2,) * 2, (1, 1), groups)
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        assert_close(
            F.conv2d(tensor(x), tensor(w), None, *options), plain_conv2d(x, w, None, *options)
        )
        assert adjoint_gap(lambda x: F.conv2d(x, tensor(w), None, *options), tensor(x)) < 1e-7
        assert adjoint_gap(lambda w: F.conv2d(tensor(x), w, None, *options), tensor(w)) < 1e-7
    finally:
        torch.set_num_threads(before)


@pytest.mark.parametrize(
    ("function", "x", "w", "b"),
    [
        (lambda *a: F.conv1d(*a, 2, 1, 2, 2), (2, 4, 6), (2, 2, 2), 2),
        (lambda *a: F.conv1d(*a, padding="same"), (2, 5), (3, 2, 4), 3),
        (lambda *a: F.conv2d(*a, (2, 1), (1, 0), (1, 2), 2), (2, 2, 4, 4), (4, 1, 2, 2), 4),
        (lambda *a: F.conv_transpose1d(*a, 2, 1, 1, 2), (2, 2, 3), (2, 2, 3), 4),
        (lambda *a: F.conv_transpose2d(*a, 1, 0, 1, 1, 2), (1, 2, 2, 3), (2, 1, 2, 2), 1),
    ],
)
def test_derivatives_and_meta(function, x, w, b):
    assert_derivatives(function, noise(*x), noise(*w), noise(b))
    assert_meta_agrees(function, tensor(noise(*x)), tensor(noise(*w)), tensor(noise(b)))


def plain_conv3d(x, w, stride, padding, dilation, groups):
    x = np.pad(x, [(0, 0), (0, 0), (padding[0],) * 2, (0, 0), (0, 0)])
    options = stride[1:], padding[1:], dilation[1:], groups
    taps = range(w.shape[2])
    planes = [
        sum(plain_conv2d(x[:, :, z + t * dilation[0]], w[:, :, t], None, *options) for t in taps)
        for z in range(0, x.shape[2] - taps[-1] * dilation[0], stride[0])
    ]
    return np.stack(planes, 2)


@pytest.mark.parametrize("seed", range(40))
def test_random_volumes_and_their_gradients_match_the_definition(seed):
    rng = np.random.default_rng(seed)
    taps, stride, dilation, groups = rng.integers(1, [6, 6, 5, 3]).tolist()
    padding = int(rng.integers(0, 6))
    depth = max((taps - 1) * dilation + 1 - 2 * padding, 1) + int(rng.integers(0, 8))
    x, w = noise(2, 2 * groups, depth, 3, 4), noise(3 * groups, 2, taps, 2, 2)
    options = (stride, 1, 2), (padding, 1, 0), (dilation, 1, 1), groups
    assert_close(F.conv3d(tensor(x), tensor(w), None, *options), plain_conv3d(x, w, *options))
    assert adjoint_gap(lambda x: F.conv3d(x, tensor(w), None, *options), tensor(x)) < 1e-9
    assert adjoint_gap(lambda w: F.conv3d(tensor(x), w, None, *options), tensor(w)) < 1e-9


def test_a_long_filter_is_right_in_bands_of_one_row():
    x, w = noise(1, 1, 9001), noise(1, 1, 701)
    expected = np.correlate(np.pad(x[0, 0], 300), w[0, 0])
    assert_close(F.conv1d(tensor(x), tensor(w), padding=300)[0, 0], expected)
    assert adjoint_gap(lambda w: F.conv1d(tensor(x), w, padding=300), tensor(w)) < 1e-7


def test_a_deep_window_is_right_in_parts():
    x, w = noise(1, 1, 120, 40, 40), noise(1, 1, 41, 1, 1)
    y = np.lib.stride_tricks.sliding_window_view(x, 41, 2) @ w.ravel()
    assert_close(F.conv3d(tensor(x), tensor(w)), y)
    assert adjoint_gap(lambda x: F.conv3d(x, tensor(w)), tensor(x)) < 1e-7
    assert adjoint_gap(lambda w: F.conv3d(tensor(x), w), tensor(w)) < 1e-7


# With its patches, its stacked planes or its padding made whole, each would take 300 MB or more.
MODEST_JOBS = """
import resource
import tensorglass as torch
import tensorglass.nn.functional as F

torch.set_num_threads(2)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
wide = {"padding": 2000, "dilation": 2000}
for convolve, images, filters, options, order in [
    (F.conv1d, (1, 1, 50_000), (1, 1, 2001), {}, torch.contiguous_format),
    (F.conv_transpose1d, (1, 1, 50_000), (1, 1, 2001), {}, torch.contiguous_format),
    (F.conv3d, (1, 1, 400, 50, 50), (1, 1, 101, 1, 1), {}, torch.contiguous_format),
    (F.conv2d, (1, 8, 5, 5), (16, 8, 3, 3), wide, torch.contiguous_format),
    (F.conv2d, (1, 8, 5, 5), (16, 8, 3, 3), wide, torch.channels_last),
]:
    for dtype in (torch.float32, torch.bfloat16):
        x = torch.ones(images, dtype=dtype).contiguous(memory_format=order).requires_grad_()
        w = torch.ones(filters, dtype=dtype, requires_grad=True)
        y = convolve(x, w, **options)
        y.backward(torch.ones_like(y))
        totals = [each.double().sum().item() for each in (y, x.grad, w.grad)]
        assert 0 < 0.99 * max(totals) < min(totals), totals
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory in KiB")
def test_scratch_does_not_grow_with_taps_times_positions_or_with_padding():
    megabytes = subprocess.check_output([sys.executable, "-c", MODEST_JOBS], text=True)
    assert int(megabytes) < 200


def test_same_padding_puts_the_odd_element_at_the_end():
    x, w = noise(1, 2, 5, 6), noise(3, 2, 2, 4)
    padded = np.pad(x, [(0, 0), (0, 0), (1, 2), (1, 2)])
    expected = plain_conv2d(padded, w, None, (1, 1), (0, 0), (3, 1), 1)
    assert_close(F.conv2d(tensor(x), tensor(w), padding="same", dilation=(3, 1)), expected)


def test_either_operand_makes_the_result_channels_last():
    x, w = torch.ones(2, 4, 5, 5), torch.ones(3, 4, 2, 2)
    assert F.conv2d(x, w).stride() == (48, 16, 4, 1)
    assert F.conv2d(channels_last(x), w).stride() == (48, 1, 12, 3)
    assert F.conv2d(x, channels_last(w)).stride() == (48, 1, 12, 3)


def test_integers_are_exact_and_halves_are_summed_in_floats():
    big = 2**40 + 1
    assert (
        F.conv1d(torch.tensor([[big, 1]]), torch.tensor([[[2**20, 3]]])).item() == big * 2**20 + 3
    )
    ones = torch.ones(1, 1, 4096, dtype=torch.bfloat16)
    assert F.conv1d(ones, ones).item() == 4096


def test_an_empty_batch_gives_gradients_of_zero():
    w, b = torch.ones(3, 2, 2, requires_grad=True), torch.ones(3, requires_grad=True)
    y = F.conv1d(torch.ones(0, 2, 5), w, b)
    y.sum().backward()
    assert y.shape == (0, 3, 4)
    assert_close(w.grad, np.zeros((3, 2, 2)))
    assert_close(b.grad, np.zeros(3))


@pytest.mark.parametrize(
    ("w", "options", "message"),
    [
        ((3, 3, 2, 2), {}, "takes 3 channels"),
        ((3, 2, 2, 2), {"groups": 2}, "multiple of the 2 groups"),
        ((3, 4, 2, 2), {"groups": 0}, "should be positive"),
        ((3, 4, 6, 2), {}, "does not fit"),
        ((3, 4, 0, 2), {}, "kernel_size"),
        ((3, 4, 2), {}, "dimensions"),
        ((3, 4, 2, 2), {"stride": 0}, "stride"),
        ((3, 4, 2, 2), {"padding": -1}, "padding"),
        ((3, 4, 2, 2), {"padding": 2**62}, "padding"),
        ((3, 4, 2, 2), {"dilation": 2**62}, "dilation"),
        ((3, 4, 2, 2), {"padding": "same", "stride": 2}, "needs a stride of 1"),
        ((3, 4, 2, 2), {"padding": "full"}, "'full'"),
        ((3, 4, 2, 2), {"bias": torch.ones(2)}, "bias"),
    ],
)
def test_bad_arguments_are_named(w, options, message):
    with pytest.raises(RuntimeError, match=message):
        F.conv2d(torch.ones(1, 4, 5, 5), torch.ones(w), **options)


def test_backward_refuses_a_gradient_of_other_sizes():
    x, w = torch.ones(1, 1, 5), torch.ones(1, 1, 2)
    with pytest.raises(RuntimeError, match="grad_output"):
        torch.ops.aten.convolution_backward(
            torch.ones(1, 1, 3), x, w, None, [1], [0], [1], False, [0], 1, [True] * 3
        )


def test_unfold_gives_the_columns_of_a_convolution_and_fold_is_its_adjoint():
    x, w = noise(2, 3, 6, 7), noise(4, 3, 2, 3)
    window = {"kernel_size": (2, 3), "dilation": (2, 1), "padding": (1, 2), "stride": (1, 2)}
    columns = F.unfold(tensor(x), **window)
    expected = plain_conv2d(x, w, None, (1, 2), (1, 2), (2, 1), 1)
    assert_close(tensor(w).flatten(1) @ columns, expected.reshape(2, 4, -1))
    g = tensor(noise(*columns.shape))
    assert_close((F.fold(g, (6, 7), **window) * tensor(x)).sum(), (columns * g).sum().item())
    assert_derivatives(lambda x: F.unfold(x, 2, padding=1), noise(1, 2, 3))
    assert_meta_agrees(lambda x: F.unfold(x, **window), tensor(x))
    with pytest.raises(RuntimeError, match="positions"):
        F.fold(g, (9, 7), **window)
