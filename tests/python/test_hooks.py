"""Hooks on several tensors and on nodes, and what a custom function's `ctx` leaves to its user."""

import gc
import weakref

import pytest
import tensorglass as torch
from tensorglass.autograd.graph import register_multi_grad_hook


def leaves(*numbers):
    return [torch.tensor(number, requires_grad=True) for number in numbers]


def noting(tensors):
    calls = []

    def hook(grads):
        calls.append([None if grad is None else grad.item() for grad in grads])

    return calls, register_multi_grad_hook(tensors, hook)


def test_a_multi_grad_hook_waits_for_the_gradients_that_this_pass_computes():
    a, b, unused = leaves(2.0, 3.0, 4.0)
    product = a * b
    calls, handle = noting((a, b, unused, product))
    (product * 2).backward(retain_graph=True)
    product.backward(inputs=[a], retain_graph=True)
    torch.autograd.grad(b * 5, b)
    with handle:
        unused.backward()
    product.backward()
    assert calls == [
        [6.0, 4.0, None, 2.0],
        [3.0, None, None, 1.0],
        [None, 5.0, None, None],
        [None, None, 1.0, None],
    ]


def test_it_does_not_wait_for_an_unused_result_of_a_node_that_runs():
    first, second = leaves([1.0, 2.0])[0].unbind()
    calls, _ = noting((first, second))
    (second * 3).backward()
    assert calls == [[None, 3.0]]


def test_a_failed_pass_leaves_nothing_for_the_next():
    a, b = leaves(2.0, 3.0)
    calls, _ = noting((a, b))
    inner = a * 1
    inner.register_hook(lambda grad: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        (inner * b).backward()
    (a * 7).backward()
    assert calls == [[7.0, None]]


def test_any_calls_once_in_each_pass_and_bad_arguments_are_refused():
    a, b = leaves(2.0, 2.0)
    calls = []
    register_multi_grad_hook((a, b), lambda grad: calls.append(grad.item()), mode="any")
    for _ in range(2):
        (a * b).backward()
    assert calls == [2.0, 2.0]
    with pytest.raises(ValueError, match="'most'"):
        register_multi_grad_hook((a,), print, mode="most")
    with pytest.raises(RuntimeError, match="does not require"):
        register_multi_grad_hook((a, torch.ones(1)), print)


def test_a_multi_grad_hook_keeps_no_tensor_alive():
    (a,) = leaves(2.0)
    hidden = a * a
    _, handle = noting((a, hidden))
    alive = weakref.ref(a)
    del a, hidden
    assert alive() is None
    handle.remove()


@pytest.mark.parametrize("register", ["register_hook", "register_prehook"])
def test_removed_node_hooks_leave_nothing_behind(register):
    y, order = leaves(1.0)[0] * 2, []
    getattr(y.grad_fn, register)(lambda *_: order.append("first"))
    gc.collect()
    before = len(gc.get_objects())
    for _ in range(2000):
        getattr(y.grad_fn, register)(lambda *_: order.append("removed")).remove()
    gc.collect()
    assert len(gc.get_objects()) < before + 100
    getattr(y.grad_fn, register)(lambda *_: order.append("last"))
    y.backward()
    assert order == ["first", "last"]


def test_the_metadata_of_a_node_outlives_its_object():
    y = leaves(1.0)[0] * 2
    y.grad_fn.metadata["note"] = 1
    assert y.grad_fn.metadata == {"note": 1}


def test_ctx_and_function_have_no_private_name_that_pytorchs_lack():
    seen = []

    class Spy(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.mine = 1
            ctx.save_for_backward(x)
            return x * 2

        @staticmethod
        def backward(ctx, grad):
            seen.append(ctx)
            return grad * 2

    Spy.apply(leaves(1.0)[0]).backward()
    private = {name for name in dir(seen[0]) + dir(Spy) if name[0] == "_" and "__" not in name}
    assert private == {"_forward_cls"} and vars(seen[0]) == {"mine": 1}


@pytest.mark.parametrize("inside", [True, False])
def test_derivatives_of_functions_are_right_with_inference_tensors(inside):
    with torch.inference_mode():
        x, factor = torch.tensor([1.0, 2.0]), torch.tensor([3.0, 4.0])

    def function(x):
        return (x * x * factor).sum()

    with torch.inference_mode(inside):
        assert torch.func.grad(function)(x).tolist() == [6, 16]
        assert torch.func.vjp(function, x)[1](torch.tensor(2.0))[0].tolist() == [12, 32]
        assert torch.func.jvp(function, (x,), (factor,))[1].item() == 82
        assert torch.func.hessian(function)(x).tolist() == [[6, 0], [0, 8]]
        assert torch.autograd.functional.jacobian(function, x).tolist() == [6, 16]
        assert torch.is_inference_mode_enabled() is inside
    with pytest.raises(RuntimeError, match="inference mode"):
        function(torch.ones(2, requires_grad=True))
