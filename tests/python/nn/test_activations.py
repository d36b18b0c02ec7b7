"""The Python side of the activations and of dropout: arguments, and working in place."""

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import (
    assert_close,
    tensor,
)

X = np.linspace(-7, 7, 15) + 0.25
ACTIVATIONS = {
    "relu": ((), np.maximum(X, 0)),
    "relu6": ((), X.clip(0, 6)),
    "leaky_relu": ((0.2,), np.maximum(X, 0.2 * X)),
    "elu": ((0.5,), np.where(X > 0, X, 0.5 * np.expm1(X))),
    "selu": ((), 1.0507009873554805 * np.where(X > 0, X, 1.6732632423543772 * np.expm1(X))),
    "silu": ((), X / (1 + np.exp(-X))),
    "mish": ((), X * np.tanh(np.log1p(np.exp(X)))),
    "hardsigmoid": ((), (X / 6 + 0.5).clip(0, 1)),
    "hardswish": ((), X * (X / 6 + 0.5).clip(0, 1)),
    "hardtanh": ((-2.0, 3.0), X.clip(-2, 3)),
}


@pytest.mark.parametrize("name", ACTIVATIONS)
@pytest.mark.parametrize("inplace", [False, True])
def test_an_activation_writes_to_its_input_only_when_asked(name, inplace):
    arguments, expected = ACTIVATIONS[name]
    x = tensor(X)
    y = getattr(F, name)(x, *arguments, inplace=inplace)
    assert_close(y, expected)
    assert_close(x, expected if inplace else X)
    assert (y is x) == inplace


def test_softmax_warns_when_it_guesses_the_dimension():
    with pytest.warns(UserWarning, match="dim"):
        assert F.softmax(torch.zeros(2, 4))[0, 0].item() == 0.25
    with pytest.warns(UserWarning, match="dim"):
        assert F.softmin(torch.zeros(2, 4, 8))[0, 0, 0].item() == 0.5
    assert_close(F.log_softmax(torch.zeros(2), 0, dtype=torch.float64), np.log([0.5, 0.5]))


@pytest.mark.parametrize(
    ("dropout", "sizes", "together"),
    [
        (F.dropout, (64,), 1),
        (F.dropout1d, (64, 3), 3),
        (F.dropout1d, (8, 8, 3), 3),
        (F.dropout2d, (8, 8, 2, 3), 6),
    ],
)
@pytest.mark.parametrize("inplace", [False, True])
def test_dropout_drops_whole_channels_and_only_in_training(dropout, sizes, together, inplace):
    torch.manual_seed(0)
    x = torch.ones(sizes)
    assert_close(dropout(x, 0.75, training=False), np.ones(sizes))
    y = dropout(x, 0.75, inplace=inplace)
    assert (y is x) == inplace
    assert {tuple(row) for row in y.view(64, -1).tolist()} == {(0,) * together, (4,) * together}
    with pytest.raises(ValueError, match="1.5"):
        dropout(x, 1.5)
