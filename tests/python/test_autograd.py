"""Autograd from Python: graphs, hooks, modes and custom functions."""

import gc
import threading
import traceback
import weakref

import pytest
import tensorglass as torch
from tensorglass.autograd import Function, gradcheck, gradgradcheck
from tensorglass.autograd.function import once_differentiable


@pytest.fixture
def x():
    return torch.tensor([1.0, 2.0], dtype=torch.float64, requires_grad=True)


class ScaledCube(Function):
    @staticmethod
    def forward(ctx, x, scale):
        ctx.save_for_backward(x)
        ctx.scale = scale
        return x**3 * scale

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        return grad * 3 * x**2 * ctx.scale, None


def test_graph_can_be_walked(x):
    y = (x + 1) * torch.ones(2)
    (add, _), (constant, _) = y.grad_fn.next_functions
    assert (type(y.grad_fn).__name__, add.name(), constant) == (
        "MulBackward0",
        "AddBackward0",
        None,
    )
    assert add.next_functions[0][0].variable is x
    assert y.grad_fn is y.grad_fn


def test_grad_returns_gradients_and_leaves_the_leaves_alone(x):
    unused = torch.ones(1, requires_grad=True)
    slope, nothing = torch.autograd.grad(
        (x**3).sum(), [x, unused], create_graph=True, allow_unused=True
    )
    assert (slope.tolist(), nothing, x.grad) == ([3, 12], None, None)
    assert torch.autograd.grad(slope.sum(), x)[0].tolist() == [6, 12]


def test_hooks_run_in_order_until_removed(x):
    first = x.register_hook(lambda grad: grad + 1)
    x.register_hook(lambda grad: grad * 10)
    x.sum().backward()
    first.remove()
    x.sum().backward()
    assert x.grad.tolist() == [30, 30]


def test_hook_stays_with_the_history_that_it_was_put_on(x):
    y, seen = x * 1, []
    y.register_hook(lambda grad: seen.append(("before", grad[0].item())))
    y.mul_(5)
    y.register_hook(lambda grad: seen.append(("after", grad[0].item())))
    y.sum().backward()
    assert seen == [("after", 1), ("before", 5)]


def test_node_hooks_can_replace_gradients(x):
    y = x.exp().log()
    y.grad_fn.register_prehook(lambda grads: (grads[0] * 2,))
    y.grad_fn.register_hook(lambda given, _: (given[0] * 3,))
    y.sum().backward()
    assert x.grad.tolist() == pytest.approx([6, 6])


def test_exception_in_a_hook_reaches_the_caller_with_its_traceback(x):
    def failing_hook(grad):
        raise KeyError("mine")

    x.register_hook(failing_hook)
    with pytest.raises(KeyError, match="mine") as caught:
        x.sum().backward()
    assert traceback.extract_tb(caught.tb)[-1].name == "failing_hook"
    assert torch.is_grad_enabled()


def test_hook_that_returns_something_else_is_refused(x):
    x.register_hook(lambda grad: "a")
    with pytest.raises(TypeError):
        x.sum().backward()


def test_hook_that_holds_its_tensor_is_collected(x):
    def make():
        y = x * 2
        y.register_hook(lambda grad: grad * y)
        return weakref.ref(y)

    alive = make()
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_mode_works_as_a_context_and_as_a_decorator(x, mode):
    def double():
        return x * 2

    with mode():
        assert not double().requires_grad
    assert not mode()(double)().requires_grad
    assert not mode(double)().requires_grad
    assert double().requires_grad


def test_modes_nest_and_are_restored_after_an_exception():
    with pytest.raises(ZeroDivisionError), torch.no_grad():
        with torch.enable_grad():
            assert torch.is_grad_enabled()
        assert not torch.is_grad_enabled()
        _ = 1 / 0
    with torch.set_grad_enabled(False):
        assert not torch.is_grad_enabled()
    assert torch.is_grad_enabled()


def test_decorated_generator_is_in_the_mode_and_its_consumer_is_not():
    @torch.no_grad()
    def modes():
        yield torch.is_grad_enabled()
        yield torch.is_grad_enabled()

    assert [(inside, torch.is_grad_enabled()) for inside in modes()] == [(False, True)] * 2


def test_mode_does_not_reach_another_thread():
    seen = []
    with torch.no_grad():
        thread = threading.Thread(target=lambda: seen.append(torch.is_grad_enabled()))
        thread.start()
        thread.join()
    assert seen == [True]


def test_custom_function_has_first_and_second_derivatives(x):
    assert ScaledCube.apply(x, scale=2).grad_fn.name() == "ScaledCubeBackward"
    assert gradcheck(ScaledCube.apply, (x, 2))
    assert gradgradcheck(ScaledCube.apply, (x, 2))


def test_gradcheck_finds_a_wrong_derivative(x):
    class Wrong(ScaledCube):
        @staticmethod
        def backward(ctx, grad):
            return grad, None

    assert not gradcheck(Wrong.apply, (x, 2), raise_exception=False)
    with pytest.raises(RuntimeError, match="finite differences"):
        gradcheck(Wrong.apply, (x, 2))


def test_once_differentiable_refuses_a_second_derivative(x):
    class Once(ScaledCube):
        backward = staticmethod(once_differentiable(ScaledCube.backward))

    (slope,) = torch.autograd.grad(Once.apply(x, 1).sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match="once_differentiable"):
        slope.sum().backward()


def test_custom_function_may_return_several_things(x):
    class Parts(Function):
        @staticmethod
        def forward(x):
            return x * 2, x * 3, x.sign(), "note"

        @staticmethod
        def setup_context(ctx, inputs, output):
            ctx.mark_non_differentiable(output[2])

        @staticmethod
        def backward(ctx, twice, thrice, sign, note):
            assert (thrice.tolist(), note, ctx.needs_input_grad) == ([0, 0], None, (True,))
            return twice * 2 + thrice * 3

    twice, _, sign, note = Parts.apply(x)
    twice.sum().backward()
    assert (x.grad.tolist(), sign.requires_grad, note) == ([2, 2], False, "note")


def test_custom_function_may_write_in_place(x):
    class Triple(Function):
        @staticmethod
        def forward(ctx, x):
            ctx.mark_dirty(x)
            return x.mul_(3)

        @staticmethod
        def backward(ctx, grad):
            return grad * 3

    y = x * 1
    Triple.apply(y[:1])
    y.sum().backward()
    assert x.grad.tolist() == [3, 1]


def test_context_is_freed_with_its_graph_even_if_it_holds_the_result(x):
    contexts = []

    class Keeping(Function):
        @staticmethod
        def forward(ctx, x):
            contexts.append(weakref.ref(ctx))
            ctx.result = x * 2
            return ctx.result

    Keeping.apply(x)
    gc.collect()
    assert contexts[0]() is None


def test_threads_may_run_backward_into_one_leaf(x):
    def work():
        for _ in range(50):
            ScaledCube.apply(x, 1).sum().backward()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert x.grad.tolist() == [600, 2400]


def test_anomaly_mode_names_the_node_and_the_forward_line(x):
    def forward_that_goes_wrong():
        return (x - x).sqrt() * 0

    with torch.autograd.detect_anomaly():
        y = forward_that_goes_wrong()
        with pytest.raises(RuntimeError, match=r"(?s)SqrtBackward0.*forward_that_goes_wrong"):
            y.sum().backward()
    assert not torch.is_anomaly_enabled()
    forward_that_goes_wrong().sum().backward()
    assert x.grad.isnan().all()


def test_a_node_checks_all_that_it_saved_even_if_the_pass_needs_less(x):
    a, b = x.clone(), torch.ones_like(x).requires_grad_()
    loss = (a * b).sum()
    a.add_(1)  # Only the gradient of b needs it.
    with pytest.raises(RuntimeError, match="version"):
        torch.autograd.grad(loss, [x])


def test_a_tensor_that_two_formulas_share_is_unpacked_once(x):
    unpacked = []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: t, lambda t: unpacked.append(t) or t):
        quotient = x / (x + 5)
    quotient.sum().backward()
    assert len(unpacked) == 2


def test_a_pass_spends_a_write_through_a_view_that_saved_nothing(x):
    y = x.clone()
    y[:1].add_(1)
    y.sum().backward(retain_graph=True)
    y.sum().backward()
    with pytest.raises(RuntimeError, match="retain_graph"):
        y.sum().backward()
