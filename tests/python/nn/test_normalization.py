"""Batch, group, layer and RMS normalisation, and the measures that divide by a norm."""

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


def standardised(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


# Each kind for [batch, 4, height, width]: our function, and its definition.
NORMS = {
    "batch": (
        lambda x, w=None, b=None: F.batch_norm(x, None, None, w, b, training=True),
        lambda x: standardised(x, (0, 2, 3)),
    ),
    "group": (
        lambda x, w=None, b=None: F.group_norm(x, 2, w, b),
        lambda x: standardised(x.reshape(len(x), 2, -1), 2).reshape(x.shape),
    ),
    "layer": (
        lambda x, w=None, b=None: F.layer_norm(x, x.shape[2:], w, b),
        lambda x: standardised(x, (2, 3)),
    ),
}


def parameters(kind, sizes):
    shape = sizes[2:] if kind == "layer" else sizes[1:2]
    return noise(*shape, seed=1), noise(*shape, seed=2)


@pytest.mark.parametrize("kind", NORMS)
@pytest.mark.parametrize("sizes", [(3, 4, 1, 1), (2, 4, 1, 3), (2, 4, 5, 7), (9, 4, 61, 67)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-10), (torch.float32, 1e-4)])
def test_norms_and_their_gradients_match_the_definition_in_either_order(
    kind, sizes, dtype, tolerance
):
    norm, plain = NORMS[kind]
    x, g, step = noise(*sizes), noise(*sizes, seed=3), noise(*sizes, seed=4)
    w, b = parameters(kind, sizes)
    spread = (...,) if kind == "layer" else (..., None, None)
    others = (0, 1) if kind == "layer" else (0, 2, 3)
    slope = (g * w[spread] * (plain(x + 1e-6 * step) - plain(x - 1e-6 * step))).sum() / 2e-6
    for image in (tensor(x, dtype), channels_last(tensor(x, dtype))):
        inputs = [t.requires_grad_() for t in (image, tensor(w, dtype), tensor(b, dtype))]
        y = norm(*inputs)
        assert_close(y, plain(x) * w[spread] + b[spread], tolerance)
        grad_x, grad_w, grad_b = torch.autograd.grad(y, inputs, tensor(g, dtype))
        assert_close((grad_x * tensor(step)).sum(), slope, 1e-3)
        assert_close(grad_w, (g * plain(x)).sum(others), tolerance)
        assert_close(grad_b, g.sum(others), tolerance)


@pytest.mark.parametrize("kind", NORMS)
@pytest.mark.parametrize(("dtype", "mean"), [(torch.float32, 1e6), (torch.float64, 1e14)])
def test_a_large_mean_costs_no_precision(kind, dtype, mean):
    norm, plain = NORMS[kind]
    small = (noise(3, 4, 9, 11) * 8).round() / 8  # These stay exact when the mean is added.
    for image in (tensor(small + mean, dtype), channels_last(tensor(small + mean, dtype))):
        assert_close(norm(image), plain(small), 1e-5)


@pytest.mark.parametrize("kind", NORMS)
def test_derivatives_and_meta(kind):
    norm, sizes = NORMS[kind][0], (2, 4, 1, 3)
    arrays = (noise(*sizes), *parameters(kind, sizes))
    assert_derivatives(norm, *arrays)
    assert_derivatives(norm, arrays[0])
    assert_derivatives(lambda b: norm(tensor(arrays[0]), None, b) ** 2, arrays[2])
    assert_meta_agrees(norm, *map(tensor, arrays))


@pytest.mark.parametrize("kind", NORMS)
def test_third_derivatives_are_right_too(kind):
    def gradient(x):
        return torch.autograd.grad(
            NORMS[kind][0](x), x, tensor(noise(2, 4, 1, 3, seed=5)), create_graph=True
        )[0]

    assert_derivatives(gradient, noise(2, 4, 1, 3))


@pytest.mark.parametrize("kind", NORMS)
def test_a_half_input_takes_float_parameters_but_not_doubles(kind):
    norm, plain = NORMS[kind]
    x = tensor(noise(2, 4, 3, 3) * 300, torch.float16)
    ones = tensor(np.ones_like(parameters(kind, x.shape)[0]))
    assert_close(norm(x, ones.float()), plain(x.double().numpy()), 2e-3)
    with pytest.raises(RuntimeError, match="weight"):
        norm(x, ones)
    with pytest.raises(RuntimeError, match="weight"):
        norm(x, torch.ones(7))


@pytest.mark.parametrize("kind", NORMS)
def test_an_empty_batch_gives_gradients_of_zero(kind):
    w = tensor(parameters(kind, (0, 4, 2, 2))[0]).requires_grad_()
    NORMS[kind][0](torch.ones(0, 4, 2, 2, dtype=torch.float64), w).sum().backward()
    assert_close(w.grad, np.zeros(tuple(w.shape)))


def test_batch_norm_passes_an_empty_vector_through():
    assert F.batch_norm(torch.ones(0), None, None, training=True).shape == (0,)


def test_training_moves_the_running_statistics_even_through_strides():
    x, running = noise(5, 3, 2), torch.ones(3, 2, dtype=torch.float64)
    F.batch_norm(tensor(x), running[:, 0], running[:, 1], training=True, momentum=0.25)
    assert_close(running, 0.75 + 0.25 * np.stack([x.mean((0, 2)), x.var((0, 2), ddof=1)], 1))


def test_evaluation_uses_the_running_statistics_as_constants():
    x, mean, variance = noise(4, 3), noise(3), np.array([0.5, 1.0, 4.0])

    def norm(x, w=None, b=None):
        return F.batch_norm(x, tensor(mean), tensor(variance), w, b)

    assert_close(norm(tensor(x)), (x - mean) / np.sqrt(variance + 1e-5))
    assert_derivatives(norm, x, noise(3, seed=1), noise(3, seed=2))


def test_a_refused_call_leaves_the_running_statistics_alone():
    mean = torch.zeros(3)
    with pytest.raises(RuntimeError, match="running_var"):
        F.batch_norm(torch.ones(4, 3), mean, torch.ones(2), training=True)
    assert mean.tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: F.batch_norm(x, None, None), RuntimeError, "when not training"),
        (lambda x: F.batch_norm(x[:1], None, None, training=True), ValueError, "one value"),
        (lambda x: F.group_norm(x, 4), RuntimeError, "shared equally"),
        (lambda x: F.layer_norm(x, (5,)), RuntimeError, "should end in"),
        (lambda x: F.layer_norm(x.long(), (6,)), NotImplementedError, "reals"),
        (lambda x: F.rms_norm(x, ()), RuntimeError, "at least one"),
        (lambda x: torch.native_group_norm(x, None, None, 2, 6, 9, 2, 0.1), RuntimeError, "hold"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call(torch.ones(2, 6))


def test_rms_norm():
    x, w = noise(2, 3, 4), noise(3, 4)
    expected = x / np.sqrt((x * x).mean((1, 2), keepdims=True) + 0.1) * w
    assert_close(F.rms_norm(tensor(x), (3, 4), tensor(w), 0.1), expected)
    assert_derivatives(lambda x, w: F.rms_norm(x, (3, 4), w), x, w)
    assert F.rms_norm(torch.full((2,), 1000.0).half(), (2,)).tolist() == [1, 1]


def test_cosine_similarity_broadcasts_and_is_zero_for_a_zero_vector():
    a, b = noise(3, 4), noise(4)
    assert_derivatives(F.cosine_similarity, a, b)
    expected = a @ b / np.linalg.norm(a, axis=1) / np.linalg.norm(b)
    assert_close(F.cosine_similarity(tensor(a), tensor(b)), expected)
    assert F.cosine_similarity(torch.zeros(1, 4), torch.ones(1, 4)).item() == 0


def test_normalize_leaves_a_zero_vector_alone():
    x = torch.tensor([[3.0, -4.0], [0.0, 0.0]], dtype=torch.float64)
    assert_close(F.normalize(x), [[0.6, -0.8], [0, 0]])
    assert_close(F.normalize(x, p=1), [[3 / 7, -4 / 7], [0, 0]])
