"""Embeddings and one-hot rows."""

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

INDICES = torch.tensor([[0, 2, 2], [3, 2, 0]])


def test_rows_are_looked_up_and_repeats_add_their_gradients():
    table = noise(4, 2)
    assert_close(F.embedding(INDICES.int(), tensor(table)), table[INDICES.numpy()])
    assert_derivatives(lambda table: F.embedding(INDICES, table), table)
    assert_meta_agrees(F.embedding, INDICES, tensor(table))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [2, 0, 3, 1]),
        ({"padding_idx": -2}, [2, 0, 0, 1]),
        ({"scale_grad_by_freq": True}, [1, 0, 1, 1]),
    ],
)
def test_padding_and_frequency_shape_the_gradient(options, expected):
    table = tensor(noise(4, 1)).requires_grad_()

    def gradient(grad):
        return torch.autograd.grad(
            F.embedding(INDICES, table, **options), table, grad, create_graph=True
        )[0]

    assert_close(gradient(torch.ones(2, 3, 1, dtype=torch.float64)).flatten(), expected)
    assert_derivatives(gradient, noise(2, 3, 1))


def test_many_repeats_are_summed_in_floats():
    table = torch.ones(1, 1, dtype=torch.bfloat16, requires_grad=True)
    F.embedding(torch.zeros(1024, dtype=torch.int64), table).sum().backward()
    assert table.grad.item() == 1024


def test_max_norm_shrinks_only_the_long_rows_that_are_used_and_each_once():
    table = torch.tensor([[0.3, 0.4], [6.0, 8.0], [3.0, 4.0], [0.0, 2.0]], requires_grad=True)
    F.embedding(INDICES, table, max_norm=1.0)
    assert_close(table, [[0.3, 0.4], [6, 8], [0.6, 0.8], [0, 1]], 1e-6)


@pytest.mark.parametrize("index", [-1, 4, 2**62])
def test_an_index_outside_the_table_is_refused(index):
    with pytest.raises(IndexError):
        F.embedding(torch.tensor([index]), torch.ones(4, 2))
    with pytest.raises((IndexError, RuntimeError)):
        torch.ops.aten.embedding_dense_backward(
            torch.ones(1, 2), torch.tensor([index]), 4, -1, False
        )


def test_one_hot():
    assert_close(F.one_hot(INDICES), np.eye(4)[INDICES.numpy()])
    assert F.one_hot(torch.tensor(1), 3).tolist() == [0, 1, 0]
    assert (
        F.one_hot(INDICES[:0], 5).shape == F.one_hot(INDICES[:0].to("meta"), 5).shape == (0, 3, 5)
    )
    for classes, count, message in [
        (INDICES, 3, "not one of"),
        (-INDICES, -1, "negative"),
        (INDICES[:0], -1, "infer"),
        (INDICES.float(), 4, "Long"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            F.one_hot(classes, count)
