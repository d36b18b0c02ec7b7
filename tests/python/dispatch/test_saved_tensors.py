"""What a node saved: reading it, and changing how it is kept."""

import weakref

import pytest
import tensorglass as torch
from tensorglass.autograd import gradgradcheck
from tensorglass.autograd.graph import disable_saved_tensors_hooks, save_on_cpu, saved_tensors_hooks


@pytest.fixture
def x():
    return torch.tensor([[1.0, 2.0, 3.0]], dtype=torch.float64, requires_grad=True)


def test_a_saved_leaf_is_itself_and_a_saved_result_is_an_alias(x):
    assert x.pow(3).grad_fn._saved_self is x
    y = x.exp()
    saved = y.grad_fn._saved_result
    assert saved is not y and saved.data_ptr() == y.data_ptr() and saved.grad_fn is y.grad_fn
    assert (x * 2).grad_fn._saved_self is None


def test_numbers_and_sizes_have_pytorchs_names(x):
    node = x.mean(1).grad_fn
    assert (node._saved_dim, node._saved_keepdim) == ((1,), False)
    assert node._saved_self_sym_sizes == (1, 3)
    assert x.pow(3).grad_fn._saved_exponent == 3
    assert torch.nn.functional.gelu(x).grad_fn._saved_approximate == "none"
    assert x[torch.tensor([0])].grad_fn._saved_indices[0].tolist() == [0]
    names = [name for name in dir((x * x).grad_fn) if "_saved_" in name]
    assert names == ["_raw_saved_other", "_raw_saved_self", "_saved_other", "_saved_self"]
    assert not hasattr(node, "_saved_result")


def test_reading_a_freed_or_changed_tensor_is_an_error(x):
    y = x.exp()
    y.sum().backward()
    with pytest.raises(RuntimeError, match="freed"):
        _ = y.grad_fn._saved_result
    y = x.exp()
    node = y.grad_fn
    y.add_(1)
    with pytest.raises(RuntimeError, match="in place"):
        _ = node._saved_result


def test_backward_uses_what_the_unpack_hook_returns(x):
    with saved_tensors_hooks(lambda tensor: tensor.shape, torch.ones):
        y = x.float().pow(2)
    y.sum().backward()
    assert x.grad.tolist() == [[2, 2, 2]]


def test_only_the_innermost_hooks_run_and_numbers_are_not_packed(x):
    seen = []
    with saved_tensors_hooks(lambda t: seen.append("outer"), None):
        with saved_tensors_hooks(lambda t: seen.append(t is x), None):
            x.sin(), x * 2
        x.exp()
    x.exp()
    assert seen == [True, "outer"]


def test_the_tensor_is_let_go_and_the_packed_object_lives_until_backward(x):
    class Box:
        pass

    boxes = []

    def pack(tensor):
        box = Box()
        box.tensor = tensor.clone()
        boxes.append(weakref.ref(box))
        return box

    numpy = pytest.importorskip("numpy")
    array = numpy.ones(3)
    memory = weakref.ref(array)
    with saved_tensors_hooks(pack, lambda box: box.tensor):
        y = (x * torch.from_numpy(array)).sum()
    del array
    assert memory() is None and boxes[0]() is not None
    y.backward()
    assert boxes[0]() is None


def test_second_derivatives_survive_packing(x):
    def function(x):
        with saved_tensors_hooks(lambda tensor: tensor.detach().clone(), lambda tensor: tensor):
            return (x.exp() * x).sin()

    assert gradgradcheck(function, (x / 4,))


def test_a_custom_function_saves_through_the_hooks(x):
    class Square(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x * x

        @staticmethod
        def backward(ctx, grad):
            return 2 * grad * ctx.saved_tensors[0]

    with saved_tensors_hooks(lambda tensor: tensor * 10, lambda tensor: tensor):
        y = Square.apply(x)
    y.sum().backward()
    assert x.grad.tolist() == [[20, 40, 60]]


def test_hooks_can_be_set_on_one_saved_tensor_once(x):
    y = x.pow(2)
    y.grad_fn._raw_saved_self.register_hooks(lambda tensor: tensor + 1, lambda tensor: tensor)
    with pytest.raises(RuntimeError, match="already"):
        y.grad_fn._raw_saved_self.register_hooks(id, id)
    y.sum().backward()
    assert x.grad.tolist() == [[4, 6, 8]]


def test_save_on_cpu_changes_no_gradient(x):
    with save_on_cpu(pin_memory=True):
        (x * x).sum().backward()
    assert x.grad.tolist() == [[2, 4, 6]]


def test_misbehaving_hooks_are_named(x):
    changing = saved_tensors_hooks(lambda tensor: tensor.add_(1), None)
    with changing, pytest.raises(RuntimeError, match="pack hook changed"):
        (x * 1).sin()
    with saved_tensors_hooks(id, lambda packed: packed):
        y = x.sin().sum()
    with pytest.raises(TypeError, match="must return a Tensor, not int"):
        y.backward()
    with saved_tensors_hooks(id, lambda packed: z.grad_fn._saved_self):
        z = x.sin()
    with pytest.raises(RuntimeError, match="in use"):
        z.sum().backward()
    with disable_saved_tensors_hooks("not here"), pytest.raises(RuntimeError, match="not here"):
        save_on_cpu().__enter__()
