"""The recurrent and packing operators, against one sequence at a time and finite differences."""

import pytest
import tensorglass as torch

GATES = {"rnn_tanh": 1, "rnn_relu": 1, "gru": 3, "lstm": 4}


def noise(*sizes):
    return torch.rand(*sizes, dtype=torch.float64).sub(0.5).requires_grad_()


@pytest.mark.parametrize("name", GATES)
def test_packed_sequences_give_what_each_gives_alone(name):
    torch.manual_seed(0)
    run, rows, lengths = getattr(torch, name), GATES[name] * 3, [4, 2, 1]
    weights = [noise(*sizes) for sizes in [(rows, 2), (rows, 3), (rows,), (rows,)] * 2]
    x, first = noise(4, 3, 2), noise(2, 3, 3)

    def state(tensor):
        return (tensor, -tensor) if name == "lstm" else tensor

    data, counts = torch._pack_padded_sequence(x, torch.tensor(lengths), False)
    output, *last = run(data, counts, state(first), weights, True, 1, 0.0, False, True)
    padded, recovered = torch._pad_packed_sequence(output, counts, False, 0, 0)
    assert recovered.tolist() == lengths
    for i, length in enumerate(lengths):
        alone, *alone_last = run(
            x[:length, [i]], state(first[:, [i]]), weights, True, 1, 0.0, False, True, False
        )
        assert torch.allclose(padded[:length, [i]], alone)
        assert all(torch.allclose(a[:, [i]], b) for a, b in zip(last, alone_last, strict=True))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: torch._pack_padded_sequence(x, torch.tensor([3, 1]), True)[0],
        lambda x: torch.prelu(x, x[0, :, 0, 0]),
        lambda x: torch.celu(x, 0.3),
        lambda x: torch.hardshrink(x, 0.2),
        lambda x: torch._C._nn.softshrink(x, 0.2),
        lambda x: torch.pixel_shuffle(x, 2),
        lambda x: torch.pixel_unshuffle(x, 2),
    ],
)
def test_gradients_match_finite_differences(function):
    torch.manual_seed(0)
    assert torch.autograd.gradcheck(function, (noise(2, 4, 2, 2),))
