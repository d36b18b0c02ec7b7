"""Normalisation and losses in 16 bits: they sum in float32, and copy no operand to it."""

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import noise, tensor

NARROW = [torch.float16, torch.bfloat16]


def batch_norm(x, weight, bias, training=True):
    running = weight.detach().abs() + 1
    return F.batch_norm(x, running - 1.5, running, weight, bias, training)


# Each takes [batch, channels, channels], a weight and a bias.
NORMS = {
    "batch": batch_norm,
    "running": lambda x, w, b: batch_norm(x, w, b, training=False),
    "batch of rows": lambda x, w, b: batch_norm(x.flatten(0, 1), w, b),
    "group": lambda x, w, b: F.group_norm(x, 2, w, b),
    "layer": lambda x, w, b: F.layer_norm(x, w.shape, w, b),
    "rms": lambda x, w, b: F.rms_norm(x, w.shape, w, 1e-6),
}


def classes_for(x):
    return (torch.arange(len(x)) % x.size(1)).to(x.device)


def targets_for(x):
    return (torch.arange(x.numel()) % 3 / 2).view(x.shape).to(x.device, x.dtype)


def lists_for(x):
    return torch.tensor([2, 0] + [-1] * (x.size(1) - 2)).repeat(len(x), 1).to(x.device)


# Each takes [rows, classes], and the targets that its second function makes.
LOSSES = {
    "cross_entropy": (F.cross_entropy, classes_for),
    "smoothed": (lambda x, t: F.cross_entropy(x, t, label_smoothing=0.25), classes_for),
    "probabilities": (F.cross_entropy, targets_for),
    "mse": (F.mse_loss, targets_for),
    "smooth_l1": (F.smooth_l1_loss, targets_for),
    "huber": (F.huber_loss, targets_for),
    "bce": (lambda x, t: F.binary_cross_entropy((x / 4).sigmoid(), t), targets_for),
    "logits": (F.binary_cross_entropy_with_logits, targets_for),
    "soft_margin": (F.soft_margin_loss, targets_for),
    "multi_margin": (lambda x, t: F.multi_margin_loss(x, t, p=2), classes_for),
    "multilabel_margin": (F.multilabel_margin_loss, lists_for),
}


def with_gradients(function, *inputs, scale=1.0):
    leaves = [x.detach().requires_grad_() for x in inputs]
    y = function(*leaves)
    g = tensor(scale * (1 + np.round(noise(*y.shape) * 4) / 16), y.dtype)
    return [y, *torch.autograd.grad(y, leaves, g, allow_unused=True, materialize_grads=True)]


def assert_rounded(actual, expected, roundings):
    """They differ by so many roundings of the largest element."""
    error = (actual.double() - expected).abs().max().item()
    assert error <= roundings * torch.finfo(actual.dtype).eps * expected.abs().max().item()


def float_copies(run):
    """The sizes of the 16-bit tensors that `run` converts."""
    with torch.trace() as trace:
        run()
    events = trace.events()
    assert any(e.kind == "kernel" for e in events)
    copies = [e.fields["inputs"] for e in events if e.name == "aten::copy_"]
    return [
        copy["src"]["sizes"]
        for copy in copies
        if copy["src"]["dtype"] in ("Half", "BFloat16") and copy["self"].get("dtype") == "Float"
    ]


def test_a_float_copy_would_be_seen():
    assert float_copies(lambda: torch.ones(2, 3).bfloat16().float()) == [[2, 3]]


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize("name", NORMS)
@pytest.mark.parametrize("sizes", [(1, 1030, 1030), (1000, 6, 6)])
def test_large_normalisations_are_rounded_once(dtype, name, sizes):
    inputs = [
        tensor(100 * noise(*sizes) + 300, dtype),
        tensor(np.round(noise(sizes[1]) * 8) / 8, dtype),
        tensor(noise(sizes[1], seed=1), dtype),
    ]
    scale = 1 / 128 if name == "running" else 1  # Or the weight's gradient would overflow.
    actual = with_gradients(NORMS[name], *inputs, scale=scale)
    expected = with_gradients(NORMS[name], *(x.double() for x in inputs), scale=scale)
    for got, wanted in zip(actual, expected, strict=True):
        assert got.dtype == dtype
        assert_rounded(got, wanted, 1)


@pytest.mark.parametrize("name", NORMS)
@pytest.mark.parametrize("parameters", [torch.bfloat16, torch.float32])
def test_normalisation_copies_nothing_to_float(name, parameters):
    x = tensor(noise(3, 4, 4), torch.bfloat16)
    weight, bias = torch.ones(2, 4, dtype=parameters)
    assert float_copies(lambda: with_gradients(NORMS[name], x, weight, bias)) == []


@pytest.mark.parametrize("function", [torch.softmax, torch.log_softmax])
@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("dtype", [None, torch.float32])
def test_softmax_copies_nothing_to_float(function, dim, dtype):
    x = tensor(noise(3, 4), torch.bfloat16)
    assert float_copies(lambda: with_gradients(lambda x: function(x, dim, dtype=dtype), x)) == []


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize("name", LOSSES)
def test_means_of_more_losses_than_half_can_count(dtype, name):
    loss, make_targets = LOSSES[name]
    x = tensor(noise(70_000, 3), dtype)
    actual = with_gradients(lambda x: loss(x, make_targets(x)), x, scale=1024)
    expected = with_gradients(lambda x: loss(x, make_targets(x)), x.double(), scale=1024)
    for got, wanted in zip(actual, expected, strict=True):
        assert got.dtype == dtype
        assert_rounded(got, wanted, 3)


@pytest.mark.parametrize("name", LOSSES)
def test_losses_copy_nothing_to_float(name):
    loss, make_targets = LOSSES[name]
    x = tensor(noise(5, 3), torch.bfloat16)
    targets = make_targets(x)
    assert float_copies(lambda: with_gradients(lambda x: loss(x, targets), x)) == []


@pytest.mark.parametrize("dtype", NARROW)
def test_ctc_loss_follows_its_paths_in_float(dtype):
    def loss(x):
        return F.ctc_loss(x, torch.tensor([[1, 2, 2, 3] * 10]), [300], [40], reduction="sum")

    x = tensor(noise(300, 1, 4)).log_softmax(2).to(dtype)
    for got, wanted in zip(with_gradients(loss, x), with_gradients(loss, x.double()), strict=True):
        assert_rounded(got, wanted, 1)
    assert float_copies(lambda: with_gradients(loss, x)) == []


def test_rms_norm_has_a_second_derivative_through_its_kernel():
    inputs = tuple(tensor(x).requires_grad_() for x in (noise(3, 2, 2), noise(2, 2)))

    def fused(x, weight):
        return torch._fused_rms_norm(x, [2, 2], weight, 0.1)[0]

    assert torch.allclose(fused(*inputs), F.rms_norm(inputs[0], [2, 2], inputs[1], 0.1))
    assert torch.autograd.gradcheck(fused, inputs)
    assert torch.autograd.gradgradcheck(fused, inputs)
