"""Interpolation and padding."""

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


def plain_resize(x, axis, size, mode, align_corners):
    old, index = x.shape[axis], np.arange(size)
    if mode.startswith("nearest"):
        return x.take((2 * index + (mode == "nearest-exact")) * old // (2 * size), axis)
    places = np.linspace(0, old - 1, size) if align_corners else (index + 0.5) * old / size - 0.5
    return np.apply_along_axis(lambda line: np.interp(places, np.arange(old), line), axis, x)


MODES = [("nearest", None), ("nearest-exact", None), ("bilinear", False), ("bilinear", True)]


@pytest.mark.parametrize(("mode", "corners"), MODES)
@pytest.mark.parametrize("size", [(1, 1), (2, 16), (5, 7), (8, 4), (10, 14)])
def test_resizing_matches_the_definition(mode, corners, size):
    x = noise(2, 9, 5, 7)
    wide = plain_resize(x, 3, size[1], mode, corners)
    line = F.interpolate(tensor(x[0]), size[1], mode=mode.removeprefix("bi"), align_corners=corners)
    assert_close(line, wide[0])

    def resize(x):
        return F.interpolate(x, size, mode=mode, align_corners=corners)

    for image in (tensor(x), channels_last(tensor(x))):
        assert_close(resize(image), plain_resize(wide, 2, size[0], mode, corners))
        assert adjoint_gap(resize, image) < 1e-9


@pytest.mark.parametrize(("mode", "corners"), MODES)
def test_resizing_has_derivatives_and_runs_on_meta(mode, corners):
    def resize(x):
        return F.interpolate(x, scale_factor=(1.7, 0.6), mode=mode, align_corners=corners)

    assert_derivatives(resize, noise(1, 2, 3, 4))
    assert_meta_agrees(resize, channels_last(tensor(noise(2, 2, 3, 4))))


def test_the_factor_places_the_samples_unless_it_is_recomputed():
    x = torch.arange(3.0, dtype=torch.float64).view(1, 1, 3)
    assert_close(F.interpolate(x, scale_factor=1.5, mode="linear"), [[[0, 0.5, 7 / 6, 11 / 6]]])
    again = F.interpolate(x, scale_factor=1.5, mode="linear", recompute_scale_factor=True)
    assert_close(again, [[[0, 0.625, 1.375, 2]]])


@pytest.mark.parametrize("scale", [1e-320, 1e300, float("nan"), -1.0])
def test_no_scale_reads_outside_the_input(scale):
    x = torch.ones(1, 1, 3)
    assert torch.ops.aten.upsample_nearest1d(x, [5], scale).tolist() == [[[1.0] * 5]]
    assert_close(torch.ops.aten.upsample_linear1d(x, [5], False, scale), np.ones((1, 1, 5)), 1e-6)


def test_bytes_are_rounded_to_the_nearest():
    x = torch.tensor([[[[0, 255]]]], dtype=torch.uint8)
    assert F.interpolate(x, (1, 4), mode="bilinear").tolist() == [[[[0, 64, 191, 255]]]]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({}, ValueError),
        ({"size": 2, "scale_factor": 2}, ValueError),
        ({"size": (2, 2)}, ValueError),
        ({"size": 2, "align_corners": True}, ValueError),
        ({"size": 2.5}, TypeError),
        ({"size": 0}, RuntimeError),
        ({"scale_factor": 0.1}, RuntimeError),
        ({"size": 2, "mode": "bilinear"}, NotImplementedError),
    ],
)
def test_bad_resizing_is_refused(options, error):
    with pytest.raises(error):
        F.interpolate(torch.ones(1, 1, 4), **options)


NUMPY_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


@pytest.mark.parametrize("mode", NUMPY_MODES)
@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("leading", [(2,), (2, 3)])
def test_padding_matches_numpy(mode, axes, leading):
    x = noise(*leading, *(3, 4, 5)[-axes:])
    pairs = [(4, 1), (0, 3), (2, 2)][:axes]
    amounts = sum(pairs, ())
    expected = np.pad(x, [(0, 0)] * len(leading) + pairs[::-1], NUMPY_MODES[mode])
    assert_close(F.pad(tensor(x), amounts, mode), expected)
    assert adjoint_gap(lambda x: F.pad(x, amounts, mode), tensor(x)) < 1e-9
    assert_meta_agrees(lambda x: F.pad(x, amounts, mode), tensor(x))


@pytest.mark.parametrize("mode", ["constant", *NUMPY_MODES])
def test_padding_has_derivatives(mode):
    assert_derivatives(lambda x: F.pad(x, (2, -1, 1, 1), mode), noise(1, 2, 4))


@pytest.mark.parametrize(
    ("mode", "amounts", "expected"),
    [
        ("reflect", (-3, 4), [3, 4, 3, 2, 1, 0]),
        ("replicate", (-6, 4), [4, 4, 4]),
        ("circular", (-2, 2), [2, 3, 4, 2, 3]),
        ("circular", (2, -2), [1, 2, 0, 1, 2]),
    ],
)
def test_negative_padding_crops_and_large_integers_stay_exact(mode, amounts, expected):
    x = torch.arange(5)[None] + 2**60
    assert (F.pad(x, amounts, mode) - 2**60).tolist() == [expected]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (((5, 0), "reflect"), "only 4 elements to reflect"),
        (((6, 0), "circular"), "too short"),
        (((-3, -2), "replicate"), "leaves nothing"),
        (((2**63 - 1, 2**63 - 1), "replicate"), "too large"),
        (((1, 1, 1), "reflect"), "pairs"),
        (((1, 1, 1, 1), "reflect"), "cannot pad 2"),
        (((1, 1), "reflect", 2.0), "takes a value"),
        (((1, 1), "mirror"), "'mirror'"),
    ],
)
def test_bad_padding_is_named(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        F.pad(torch.ones(2, 5), *arguments)


def test_backward_operators_refuse_a_gradient_of_other_sizes():
    grad, x = torch.ones(1, 1, 4), torch.ones(1, 1, 3)
    with pytest.raises(RuntimeError, match="grad_output"):
        torch.ops.aten.reflection_pad1d_backward(grad, x, [1, 1])
    with pytest.raises(RuntimeError, match="grad_output"):
        torch.ops.aten.upsample_linear1d_backward(grad, [6], [1, 1, 3], False)
