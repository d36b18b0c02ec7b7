"""Computing activations again in backward, in place of keeping them."""

import pytest
import tensorglass as torch
from tensorglass import nn
from tensorglass.utils.checkpoint import CheckpointError, checkpoint, checkpoint_sequential


def gradients(call, mixed):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 4), nn.Dropout(), nn.Tanh(), nn.Linear(4, 4), nn.GELU())
    with torch.autocast("cpu", enabled=mixed):
        output = call(model, torch.randn(3, 4))
    output.sum().backward()
    return [p.grad.tolist() for p in model.parameters()], torch.rand(1).item()


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize(
    "call",
    [
        checkpoint,
        lambda model, x: checkpoint_sequential(model, 2, x, use_reentrant=False),
        lambda model, x: checkpoint(checkpoint, model, x),
    ],
)
def test_gradients_and_later_draws_are_those_of_a_plain_call(call, mixed):
    assert gradients(call, mixed) == gradients(lambda model, x: model(x), mixed)


def test_the_function_runs_once_more_and_nothing_of_its_first_run_is_used():
    runs, x = [], torch.ones(2, requires_grad=True)

    def function(x):
        runs.append(inner := x * 2)
        return inner.sin().sin()

    y = checkpoint(function, x)
    runs[0].data.fill_(torch.nan)
    y.sum().backward()
    assert len(runs) == 2 and x.grad.isfinite().all()


def test_a_second_run_that_would_differ_is_refused():
    x, steps = torch.ones(2, requires_grad=True) * 1, iter([torch.sin, torch.neg])
    with pytest.raises(CheckpointError, match="saved 1 tensors, and then 0"):
        checkpoint(lambda x: next(steps)(x), x).sum().backward()
    y = checkpoint(torch.sin, x)
    x += 1
    with pytest.raises(RuntimeError, match="in place"):
        y.sum().backward()
