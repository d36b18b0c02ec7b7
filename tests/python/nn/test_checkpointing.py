"""Computing activations again in backward, in place of keeping them."""

import contextlib
import functools
import gc
import weakref

import pytest
import tensorglass as torch
from tensorglass import _C, nn
from tensorglass.autograd.graph import saved_tensors_hooks
from tensorglass.utils._python_dispatch import TorchDispatchMode
from tensorglass.utils.checkpoint import (
    CheckpointError,
    checkpoint,
    checkpoint_sequential,
    create_selective_checkpoint_contexts,
    set_checkpoint_early_stop,
)

aten = torch.ops.aten
both_forms = pytest.mark.parametrize("reentrant", [False, True])


def leaf():
    return torch.tensor([0.5, 1.5], requires_grad=True)


def keeping(*operators):
    return functools.partial(create_selective_checkpoint_contexts, list(operators))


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
        lambda model, x: checkpoint(model, x.requires_grad_(), use_reentrant=True),
        lambda model, x: checkpoint(lambda batch: model(batch["x"][0]), batch={"x": [x]}),
        lambda model, x: checkpoint(use_reentrant=False, early_stop=False)(model.forward)(input=x),
        lambda model, x: checkpoint(model, x, debug=True),
        lambda model, x: checkpoint(model, x, context_fn=keeping(aten.addmm.default)),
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


def test_what_differs_is_named_unless_the_check_is_off():
    def run(**options):
        dtypes = iter([torch.float32, torch.float64])
        checkpoint(lambda x: x.to(next(dtypes)).sin(), leaf(), **options).sum().backward()

    with pytest.raises(CheckpointError, match=r"(?s)float32.*float64.*sin.*second.*_to_copy"):
        run(debug=True)
    run(determinism_check="none")
    with pytest.raises(ValueError, match="'some'"):
        run(determinism_check="some")


def write_inside(x):
    saved = x.exp()
    result = saved * 1
    saved.add_(1)
    return result


def test_a_write_inside_gives_the_right_gradient_or_an_error():
    checkpoint(write_inside, x := leaf()).sum().backward()  # It stops before the write.
    assert x.grad.equal(x.exp())
    for options in ({"early_stop": False}, {"use_reentrant": True}):
        with pytest.raises(RuntimeError, match="in place"):
            checkpoint(write_inside, leaf(), **options).sum().backward()
    with pytest.raises(RuntimeError, match="in place"):
        checkpoint(lambda x: write_inside(x).sin(), leaf()).sum().backward()


def test_a_later_write_to_a_nested_argument_or_a_parameter_is_refused():
    layer, offset = nn.Linear(2, 2), torch.ones(2)
    for written in (offset, layer.weight):
        y = checkpoint(lambda x, more: layer(x + more["offset"]), leaf(), more={"offset": offset})
        with torch.no_grad():
            written += 1
        with pytest.raises(RuntimeError, match="in place"):
            y.sum().backward()


def test_the_second_run_stops_early_unless_told_not_to():
    def ends(around=contextlib.nullcontext(), **options):  # noqa: B008
        reached = []

        def function(x):
            with contextlib.suppress(Exception):
                y = x.sin()
            reached.append(1)
            return y

        with around:
            y = checkpoint(function, leaf(), **options)
        y.sum().backward()
        return len(reached)

    assert [ends(), ends(early_stop=False), ends(set_checkpoint_early_stop(False))] == [1, 2, 2]


@pytest.mark.parametrize("early_stop", [False, True])
def test_grad_inside_and_second_derivatives_are_those_of_a_plain_call(early_stop):
    def force(x):
        (slope,) = torch.autograd.grad(x.sin().pow(2).sum(), x, create_graph=True)
        return slope * x

    def derivatives(function):
        (first,) = torch.autograd.grad(function(x := leaf()).sum(), x, create_graph=True)
        return first.tolist(), torch.autograd.grad(first.sum(), x)[0].tolist()

    assert derivatives(lambda x: checkpoint(force, x, early_stop=early_stop)) == derivatives(force)


@both_forms
def test_outer_hooks_are_given_the_arguments_and_nothing_else(reentrant):
    packed, x = [], leaf()
    with saved_tensors_hooks(lambda t: packed.append(t.tolist()) or t.tolist(), torch.tensor):
        y = checkpoint(lambda x: x.sin().sin(), x * 2, use_reentrant=reentrant)
    y.sum().backward()
    assert packed == [[1.0, 3.0]]
    assert x.grad.allclose(2 * (2 * x).cos() * (2 * x).sin().cos())


@both_forms
@pytest.mark.parametrize("runs_backward", [False, True])
def test_nothing_is_left_for_the_collector(reentrant, runs_backward):
    made = []

    def function(x):
        hidden = x.exp()
        made.extend(map(weakref.ref, (x, hidden)))
        return hidden.sin().exp()

    gc.disable()
    try:
        y = checkpoint(function, leaf() * 1, use_reentrant=reentrant)
        assert made[0]() is not None and made[1]() is None
        if runs_backward:
            y.sum().backward()
        else:
            del y
        assert [alive() for alive in made] == [None] * len(made)
    finally:
        gc.enable()


def gpu_position():
    return _C._gpu_random_state(torch.device("cuda:1"))[1]


def draw_on_gpu():
    """What a launch does to its generator, which lives on the host."""
    seed, position = _C._gpu_random_state(torch.device("cuda:1"))
    _C._set_gpu_random_state(torch.device("cuda:1"), seed, position + 4)
    return seed, position


@both_forms
def test_the_second_run_finds_the_generators_of_gpus_and_the_default_device(reentrant):
    seen = []

    def function(x):
        seen.append((draw_on_gpu(), torch.ones(1).device.type))
        return x.sin()

    x = leaf()
    with torch.device("meta"):
        y = checkpoint(function, x, use_reentrant=reentrant)
    later = draw_on_gpu()[1] + 4
    y.sum().backward()
    assert seen[0] == seen[1] and seen[0][1] == "meta" and gpu_position() == later


@pytest.mark.parametrize(
    "options, cpu, gpu",
    [
        ({}, True, True),
        ({"devices": [1]}, True, True),
        ({"devices": [0]}, True, False),
        ({"enabled": False}, False, False),
    ],
)
def test_fork_rng_puts_back_the_generators_that_it_is_asked_to(options, cpu, gpu):
    state, position = torch.get_rng_state(), gpu_position()
    with pytest.raises(KeyError), torch.random.fork_rng(**options):
        torch.rand(1), draw_on_gpu()
        raise KeyError
    assert (state.equal(torch.get_rng_state()), position == gpu_position()) == (cpu, gpu)


def test_the_reentrant_form_refuses_what_it_would_get_wrong():
    x = leaf()
    with pytest.raises(RuntimeError, match="use_reentrant=False"):
        torch.autograd.grad(checkpoint(torch.sin, x, use_reentrant=True).sum(), x)
    checkpoint(torch.sin, x, use_reentrant=True).sum().backward(create_graph=True)
    assert x.grad.equal(x.cos())
    with pytest.raises(RuntimeError, match="cannot be differentiated"):
        x.grad.sum().backward()
    with pytest.raises(ValueError, match="use_reentrant=False"):
        checkpoint(torch.add, x, other=1, use_reentrant=True)
    with pytest.warns(UserWarning, match="no argument requires"):
        checkpoint(torch.sin, torch.ones(1), use_reentrant=True)


def test_a_selective_checkpoint_skips_what_it_kept_and_later_draws_still_match():
    seen = []

    class Log(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            seen.append(func)
            return func(*args, **kwargs)

    def function(x):
        return (x * torch.rand_like(x)).exp() * torch.randn_like(x)

    def gradient(call):
        torch.manual_seed(0)
        y = call(x := leaf()).sum()
        with Log():
            y.backward()
        return x.grad.tolist()

    kept = keeping(aten.rand_like.default, aten.exp.default)
    assert gradient(lambda x: checkpoint(function, x, context_fn=kept)) == gradient(function)
    assert aten.randn_like.default in seen and aten.exp.default not in seen


@pytest.mark.parametrize("respects", [False, True])
def test_what_a_selective_checkpoint_keeps_can_go_through_outer_hooks(respects):
    packed, x = [], leaf()
    options = {"context_fn": keeping(aten.exp.default), "respect_saved_tensors_hooks": respects}
    with saved_tensors_hooks(lambda t: packed.append(1) or t.detach(), lambda t: t):
        y = checkpoint(torch.exp, x, **options)
    y.sum().backward()
    assert len(packed) == 1 + respects and x.grad.equal(x.exp())
