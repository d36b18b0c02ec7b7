"""The losses with a margin, and connectionist temporal classification."""

import itertools

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import assert_close, assert_derivatives, assert_meta_agrees, noise, tensor

REDUCTIONS = {"none": lambda losses: losses, "mean": np.mean, "sum": np.sum}


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("p", [1, 2])
def test_multi_margin_loss_matches_its_definition(reduction, p):
    x, right, weight = noise(4, 5), np.array([0, 4, 2, 2]), np.arange(1.0, 6)
    gaps = np.maximum(0.7 - x[range(4), right, None] + x, 0) * (np.arange(5) != right[:, None])

    def loss(x, right):
        weights = tensor(weight).to(x.device)
        return F.multi_margin_loss(x, right, p, 0.7, weights, reduction=reduction)

    expected = REDUCTIONS[reduction]((gaps**p).mean(1) * weight[right])
    assert_close(loss(tensor(x), tensor(right)), expected)
    assert_derivatives(lambda x: loss(x, tensor(right)), x, second=False)
    assert_meta_agrees(loss, tensor(x), tensor(right))


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_multilabel_margin_loss_matches_its_definition(reduction):
    x = noise(4, 4)
    lists = np.array([[3, 0, -1, 1], [-1, 2, 2, 2], [1, 1, 2, -1], [0, 1, 2, 3]])
    losses = [
        sum(max(0, 1 - row[j] + row[i]) for j in right for i in range(4) if i not in right) / 4
        for row, right in zip(x, [[3, 0], [], [1, 1, 2], [0, 1, 2, 3]], strict=True)
    ]

    def loss(x, lists):
        return F.multilabel_margin_loss(x, lists, reduction=reduction)

    assert_close(loss(tensor(x), tensor(lists)), REDUCTIONS[reduction](np.array(losses)))
    assert_derivatives(lambda x: loss(x, tensor(lists)), x, second=False)
    assert_meta_agrees(loss, tensor(x), tensor(lists))


def test_multilabel_margin_loss_stores_no_pairs():
    x, lists = torch.ones(2, 500, requires_grad=True), torch.zeros(2, 500, dtype=torch.int64)
    with torch.trace() as trace:
        F.multilabel_margin_loss(x, lists).backward()
    assert max(e.fields["bytes"] for e in trace.events() if e.kind == "storage_new") == x.nbytes


@pytest.mark.parametrize(
    "call",
    [
        lambda x: F.multi_margin_loss(x, torch.tensor([0, 3])),
        lambda x: F.multi_margin_loss(x, torch.tensor([0, -1])),
        lambda x: F.multilabel_margin_loss(x, torch.tensor([[0, 1, 2], [0, -1, 3]])),
        lambda x: F.multilabel_margin_loss(x, torch.tensor([[0, 1, 2], [0, -2, 0]])),
    ],
)
def test_a_target_that_is_no_class_is_named(call):
    with pytest.raises(RuntimeError, match="in row 1 is not one of the 3 classes"):
        call(torch.ones(2, 3))


def test_a_ctc_label_that_is_no_class_is_named():
    with pytest.raises(IndexError, match="in row 1 is not one of the 3 classes"):
        F.ctc_loss(torch.ones(4, 2, 3), torch.tensor([[1], [3]]), [4, 4], [1, 1])


def test_cosine_embedding_loss_of_tiny_vectors_is_pytorchs():
    a, b = torch.tensor([[3.0, 4.0]]), torch.tensor([[4.0, 3.0]])
    cosine = 24e-6 / np.sqrt((25e-12 + 1e-12) * 25)
    assert_close(F.cosine_embedding_loss(a * 1e-6, b, torch.ones(1)), 1 - cosine, 1e-6)


@pytest.mark.parametrize(
    "loss",
    [
        lambda x: F.soft_margin_loss(x, x),
        lambda x: F.margin_ranking_loss(x, x, x),
        lambda x: F.hinge_embedding_loss(x, x),
        lambda x: F.poisson_nll_loss(x, x),
        lambda x: F.cosine_embedding_loss(x, x, x[0]),
        lambda x: F.triplet_margin_loss(x, x, x),
        lambda x: F.multi_margin_loss(x, x[0].long()),
        lambda x: F.multilabel_margin_loss(x, x.long()),
    ],
)
def test_autocast_runs_them_in_float(loss):
    x = torch.ones(2, 2, dtype=torch.bfloat16)
    assert loss(x).dtype == torch.bfloat16
    with torch.autocast("cpu"):
        assert loss(x).dtype == torch.float32


def sum_over_paths(log_probs, labels, blank):
    """The loss, by trying every path."""
    frames, classes = log_probs.shape
    total = 0.0
    for path in itertools.product(range(classes), repeat=frames):
        if [c for c, _ in itertools.groupby(path) if c != blank] == labels:
            total += np.exp(log_probs[range(frames), path].sum())
    return -np.log(total)


@pytest.mark.parametrize("is_padded", [True, False])
def test_ctc_loss_matches_its_definition(is_padded):
    scores, frames = noise(5, 4, 3), [5, 4, 3, 0]
    labels = [[0, 2, 2], [2], [], []]
    padded = [row + [0] * (3 - len(row)) for row in labels]
    targets = torch.tensor(padded if is_padded else [c for row in labels for c in row])

    def loss(x, reduction="none"):
        return F.ctc_loss(x.log_softmax(2), targets, frames, [3, 1, 0, 0], 1, reduction)

    log_probs = tensor(scores).log_softmax(2).numpy()
    expected = [sum_over_paths(log_probs[: frames[i], i], labels[i], 1) for i in range(3)] + [0]
    assert_close(loss(tensor(scores)), expected)
    assert_close(loss(tensor(scores), "mean"), np.mean(np.divide(expected, [3, 1, 1, 1])))
    assert_derivatives(loss, scores, second=False)
    assert_meta_agrees(loss, tensor(scores))


def test_ctc_loss_of_a_target_that_is_too_long_may_count_as_zero():
    x = tensor(noise(2, 2, 3)).log_softmax(2).requires_grad_()
    arguments = (x, torch.tensor([[1, 1], [1, 2]]), [2, 2], [2, 2])
    assert F.ctc_loss(*arguments, reduction="none").isinf().tolist() == [True, False]
    losses = F.ctc_loss(*arguments, reduction="none", zero_infinity=True)
    losses.sum().backward()
    assert losses[0].item() == 0
    assert x.grad.isfinite().all()
    assert x.grad.any(2).any(0).tolist() == [False, True]


def test_ctc_loss_is_one_kernel_each_way():
    x = torch.zeros(50, 2, 3, requires_grad=True)
    targets, g = torch.ones(2, 4, dtype=torch.int64), torch.ones(2)
    with torch.trace() as trace:
        torch.autograd.grad(F.ctc_loss(x, targets, [50, 50], [4, 4], reduction="none"), x, g)
    kernels = [e.name for e in trace.events() if e.kind == "kernel"]
    assert kernels == ["ctc_loss", "ctc_loss backward"]
