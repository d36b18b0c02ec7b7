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


def lstm_by_cells(x, h, c, weights, reverse):
    outputs = []
    for step in x.flip(0) if reverse else x:
        h, c = torch.lstm_cell(step, (h, c), *weights)
        outputs.append(h)
    return torch.stack(outputs[::-1] if reverse else outputs), h, c


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("batch", "width"), [(1, 1), (3, 17), (26, 70)])
def test_an_lstm_layer_gives_what_its_cells_give(dtype, batch, width):
    torch.manual_seed(0)
    layer = torch.nn.LSTM(5, width, bidirectional=True, dtype=dtype)
    sizes = (6, batch, 5), (2, batch, width), (2, batch, width)
    x, h, c = (torch.randn(each, dtype=dtype, requires_grad=True) for each in sizes)
    weights = list(layer.parameters())
    with torch.profiler.profile() as profile:
        output, last = layer(x, (h, c))
    assert "aten::_lstm_layer" in {event.key for event in profile.key_averages()}
    ways = [lstm_by_cells(x, h[d], c[d], weights[4 * d : 4 * d + 4], d) for d in (0, 1)]
    outputs, hidden, cells = zip(*ways, strict=True)
    wanted = torch.cat(outputs, 2), torch.stack(hidden), torch.stack(cells)
    for result, expected in zip((output, *last), wanted, strict=True):
        torch.testing.assert_close(result, expected)
        seed, sources = torch.randn_like(result), (x, h, c, *weights)
        both = (
            torch.autograd.grad(y, sources, seed, retain_graph=True) for y in (result, expected)
        )
        torch.testing.assert_close(*both, atol=1e-4 if dtype == torch.float32 else 1e-10, rtol=0)


def test_an_lstm_layer_has_batched_forward_and_second_derivatives():
    torch.manual_seed(0)

    def run(x, h, c, *weights):
        return torch.lstm(x, (h, c), weights, False, 1, 0.0, False, True, False)

    inputs = [noise(4, 2, 1), noise(2, 2, 2), noise(2, 2, 2)]
    inputs += [noise(8, columns) for columns in (1, 2, 1, 2)]
    assert torch.autograd.gradcheck(run, inputs, check_forward_ad=True)
    jacobian = torch.autograd.functional.jacobian
    torch.testing.assert_close(*(jacobian(run, tuple(inputs), vectorize=v) for v in (True, False)))
    assert torch.autograd.gradgradcheck(run, inputs)
