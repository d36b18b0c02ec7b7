"""The losses."""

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

REDUCTIONS = {"none": lambda losses: losses, "mean": np.mean, "sum": np.sum}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def binary_entropy(p, t, positive=1):
    return -(positive * t * np.log(p) + (1 - t) * np.log(1 - p))


WEIGHT = np.array([0.5, 2.0, 3.0])
ELEMENT_LOSSES = {
    "l1": (F.l1_loss, {}, lambda x, t: abs(x - t)),
    "mse": (F.mse_loss, {}, lambda x, t: (x - t) ** 2),
    "smooth_l1": (
        F.smooth_l1_loss,
        {"beta": 0.3},
        lambda x, t: np.where(abs(x - t) < 0.3, (x - t) ** 2 / 0.6, abs(x - t) - 0.15),
    ),
    "huber": (
        F.huber_loss,
        {"delta": 0.3},
        lambda x, t: np.where(abs(x - t) < 0.3, (x - t) ** 2 / 2, 0.3 * (abs(x - t) - 0.15)),
    ),
    "bce": (F.binary_cross_entropy, {"weight": WEIGHT}, lambda x, t: WEIGHT * binary_entropy(x, t)),
    "logits": (F.binary_cross_entropy_with_logits, {}, lambda x, t: binary_entropy(sigmoid(x), t)),
    "weighted logits": (
        F.binary_cross_entropy_with_logits,
        {"weight": WEIGHT, "pos_weight": 1 / WEIGHT},
        lambda x, t: WEIGHT * binary_entropy(sigmoid(x), t, 1 / WEIGHT),
    ),
    "soft margin": (F.soft_margin_loss, {}, lambda x, t: np.log1p(np.exp(-x * t))),
    "kl": (F.kl_div, {}, lambda x, t: t * (np.log(t) - x)),
    "kl of logs": (F.kl_div, {"log_target": True}, lambda x, t: np.exp(t) * (t - x)),
}


@pytest.mark.filterwarnings("ignore:kl_div")
@pytest.mark.parametrize("name", ELEMENT_LOSSES)
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_element_losses_match_their_definitions(name, reduction):
    function, options, plain = ELEMENT_LOSSES[name]

    def loss(x, t):
        weights = {k: tensor(v).to(x.device) for k, v in options.items() if "weight" in k}
        return function(x, t, reduction=reduction, **(options | weights))

    x, t = sigmoid(noise(3, 3)), sigmoid(noise(3, 3, seed=1))
    assert_close(loss(tensor(x), tensor(t)), REDUCTIONS[reduction](plain(x, t)))
    assert_derivatives(loss, x, t)
    assert_meta_agrees(loss, tensor(x), tensor(t))


@pytest.mark.parametrize("loss", ["mse_loss", "huber_loss", "smooth_l1_loss", "soft_margin_loss"])
def test_large_strided_and_broadcast_operands_pair_up_as_dense_ones(loss):
    function = getattr(torch._C._nn, loss)
    x, t = tensor(noise(300, 130)).t().requires_grad_(), tensor(noise(300)).requires_grad_()
    dense = x.contiguous(), t.expand_as(x).contiguous()
    g = tensor(noise(130, 300, seed=1))
    assert function(x, t, 0).stride() == x.stride()
    assert_close(function(x, t, 1), function(*dense, 0).mean().item())
    for got, expected in zip(
        torch.autograd.grad(function(x, t, 0), (x, t), g),
        torch.autograd.grad(function(*dense, 0), (x, t), g),
        strict=True,
    ):
        assert_close(got, expected.numpy())


def test_the_operator_pairs_a_column_of_probabilities_with_a_vector_of_targets():
    p, t = sigmoid(noise(4, 1)), sigmoid(noise(4))
    operator = torch._C._nn.binary_cross_entropy
    assert_close(operator(tensor(p), tensor(t), None, 0), binary_entropy(p, t[:, None]))
    assert_derivatives(operator, p, t)
    with pytest.raises(RuntimeError, match="target"):
        operator(tensor(p), tensor(t).view(2, 2))


def test_half_losses_do_not_overflow_on_the_way():
    x = torch.zeros(100_000, dtype=torch.float16)
    x[0] = 1000
    assert F.mse_loss(x, torch.zeros_like(x)).item() == 10


def test_certainty_gives_finite_binary_losses():
    wrong = torch.tensor([1.0, 0.0])
    assert F.binary_cross_entropy(1 - wrong, wrong, reduction="none").tolist() == [100, 100]
    logits = torch.tensor([-1e4, 1e4], requires_grad=True)
    loss = F.binary_cross_entropy_with_logits(logits, wrong, reduction="sum")
    loss.backward()
    assert (loss.item(), logits.grad.tolist()) == (2e4, [-1, 1])


@pytest.mark.parametrize("bad", [-0.1, 1.1, float("nan")])
def test_binary_cross_entropy_refuses_what_is_no_probability(bad):
    with pytest.raises(RuntimeError, match="probabilities"):
        F.binary_cross_entropy(torch.tensor([0.5, bad]), torch.ones(2))


def test_kl_div_counts_nothing_for_an_impossible_class():
    loss = F.kl_div(torch.full((2, 2), -1.0), torch.eye(2), reduction="batchmean")
    assert loss.item() == 1


def test_broadcasting_and_the_old_spelling_of_reduction_warn():
    with pytest.warns(UserWarning, match="broadcast"):
        assert F.mse_loss(torch.ones(3, 1), torch.zeros(3), reduction="sum").item() == 9
    with pytest.warns(UserWarning, match="reduction='sum'"):
        assert F.l1_loss(torch.ones(3), torch.zeros(3), size_average=False).item() == 3


@pytest.mark.parametrize("sizes", [(4, 3), (2, 3, 4), (2, 3, 2, 2), (2, 3, 2, 1, 2)])
@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("smoothing", [0.0, 0.2])
@pytest.mark.parametrize("weight", [None, WEIGHT])
def test_cross_entropy_of_any_rank(sizes, reduction, smoothing, weight):
    x = noise(*sizes)
    classes = (np.arange(x.size // 3) % 4).reshape(sizes[0], *sizes[2:])  # The class 3 is ignored.
    log_p = np.moveaxis(x - np.log(np.exp(x).sum(1, keepdims=True)), 1, -1)
    hot = classes[..., None] == np.arange(3)
    w = np.ones(3) if weight is None else weight
    losses = -(log_p * w * (hot * (1 - smoothing) + smoothing / 3)).sum(-1)

    def loss(x, target):
        weights = None if weight is None else tensor(weight).to(x.device)
        ignored = -100 if target.is_floating_point() else 3
        return F.cross_entropy(
            x, target, weights, ignore_index=ignored, reduction=reduction, label_smoothing=smoothing
        )

    kept = losses * (classes != 3)
    expected = kept.sum() / (hot * w).sum() if reduction == "mean" else REDUCTIONS[reduction](kept)
    assert_close(loss(tensor(x), tensor(classes)), expected)
    assert_close(
        loss(tensor(x), tensor(np.moveaxis(hot, -1, 1) * 1.0)), REDUCTIONS[reduction](losses)
    )
    assert_derivatives(lambda x: loss(x, tensor(classes)), x)
    assert_meta_agrees(loss, tensor(x), tensor(classes))


@pytest.mark.parametrize(
    ("target", "options", "error"),
    [
        (torch.full((2, 4), 3), {}, IndexError),
        (torch.full((2, 4), -1), {"label_smoothing": 0.1}, IndexError),
        (torch.zeros(3, 4).long(), {}, ValueError),
        (torch.zeros(2, 5).long(), {}, RuntimeError),
        (torch.zeros(2, 3, 4).long(), {}, RuntimeError),
        (torch.zeros(2, 4).long(), {"weight": torch.ones(4)}, RuntimeError),
        (torch.zeros(2, 4).long(), {"weight": torch.ones(3, requires_grad=True)}, RuntimeError),
        (torch.zeros(2, 4).long(), {"label_smoothing": 1.5}, RuntimeError),
        (torch.zeros(2, 4).long(), {"reduction": "max"}, ValueError),
    ],
)
def test_bad_targets_and_options_are_refused(target, options, error):
    with pytest.raises(error):
        F.cross_entropy(torch.ones(2, 3, 4), target, **options)
