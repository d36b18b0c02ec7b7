"""A tensor's Python object lives as long as its TensorImpl, and freeing is safe at any scale."""

import gc
import subprocess
import sys
import textwrap
import threading
import weakref

import pytest
import tensorglass as torch
from tensorglass.autograd.graph import saved_tensors_hooks


def leaf(size=2):
    return torch.ones(size, requires_grad=True)


def tagged(deaths):
    class Tagged(torch.Tensor):
        __slots__ = ("tag",)

        def __del__(self):
            deaths.append(self.tag)

    tensor = torch.ones(2).as_subclass(Tagged)
    tensor.tag, tensor.note = 7, "kept"
    return tensor


@pytest.mark.parametrize("in_garbage", [False, True])
def test_an_object_that_only_cpp_holds_is_untouched_and_dies_once(in_garbage):
    deaths, owner = [], leaf()
    holder = [tagged(deaths)]
    if in_garbage:
        holder.append(holder)
    owner.grad = holder[0]
    alive, address = weakref.ref(holder[0]), id(holder[0])
    del holder
    gc.collect()
    assert (id(owner.grad), owner.grad.tag, owner.grad.note) == (address, 7, "kept")
    assert alive() is owner.grad and deaths == []
    owner.grad = None
    assert alive() is None and deaths == [7]


def test_the_ids_of_gradients_are_distinct_and_stable():
    leaves = [leaf() for _ in range(50)]
    sum(leaves).sum().backward()
    ids = [id(x.grad) for x in leaves]
    assert len(set(ids)) == 50 and ids == [id(x.grad) for x in leaves]


def test_a_cycle_is_collected_once_cpp_lets_go():
    deaths, owner = [], leaf()
    owner.grad = tagged(deaths)
    owner.grad.itself = owner.grad
    gc.collect()
    assert owner.grad.itself is owner.grad
    del owner
    gc.collect()
    assert deaths == [7]


def test_a_node_keeps_the_very_input_until_it_has_run():
    x = leaf() * 1
    x.note, alive = "kept", weakref.ref(x)
    y = x.sin()
    del x
    assert y.grad_fn._saved_self is alive() and alive().note == "kept"
    seen = []
    y.grad_fn.next_functions[0][0].register_prehook(lambda _: seen.append(alive()))
    y.sum().backward()
    assert seen == [None]


@pytest.mark.parametrize(
    "write",
    [
        lambda x: x.add_(x.sin()),
        lambda x: x.add_(x[:1].sin()),
        lambda x: x[:1].add_(x.sin()[1:]),
        lambda x: [x.add_(y) for y in [x.sin() for _ in range(9)]],
    ],
)
def test_a_write_to_a_saved_input_makes_no_cycle_and_is_still_noticed(write):
    x = leaf() * 1
    write(x)
    with pytest.raises(RuntimeError, match="changed in place"):
        x.sum().backward(retain_graph=True)
    alive = weakref.ref(x)
    del x
    assert alive() is None


def test_a_leaf_takes_over_a_gradient_that_python_has_let_go_of_and_no_other():
    kept, addresses = [], []

    class Give(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, keeps):
            ctx.keeps = keeps
            return x.clone()

        @staticmethod
        def backward(ctx, grad):
            result = grad * 2
            addresses.append(result.data_ptr())
            kept.extend([result] * ctx.keeps)
            return result, None

    for keeps in (False, True):
        Give.apply(x := leaf(), keeps).sum().backward()
        assert (x.grad.data_ptr() == addresses[-1]) is not keeps


def test_threads_that_share_tensors_leave_their_counts_as_they_were():
    # Large enough for operators to let go of the GIL.
    weight, constant = leaf(1 << 16), torch.ones(1 << 16)
    before = sys.getrefcount(weight), sys.getrefcount(constant)

    def work():
        for step in range(40):
            hidden = (weight * constant).view(-1)
            hidden.retain_grad()
            loss = (hidden.sin() * constant[step:][:1]).sum()
            del hidden
            loss.backward()
            if step % 10 == 0:
                gc.collect(0)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (sys.getrefcount(weight), sys.getrefcount(constant)) == before
    assert weight.grad[0].item() == pytest.approx(160 * 0.5403023, rel=1e-4)


class Keep(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, others):
        ctx.save_for_backward(*others)
        return x.clone()


def link_by_grad(previous):
    tensor = torch.ones(2)
    tensor.grad = previous
    return tensor


def link_by_hook(previous):
    tensor = leaf() * 1
    tensor.grad_fn.register_hook(previous.__add__)
    return tensor


def link_by_packed_tensor(previous):
    with saved_tensors_hooks(lambda _: previous, lambda packed: packed):
        return leaf().sin()


LINKS = {
    "grad": link_by_grad,
    "dlpack": torch.from_dlpack,
    "numpy": lambda previous: torch.from_numpy(previous.numpy()),
    "node hook": link_by_hook,
    "saved tensor": lambda previous: Keep.apply(leaf(), [previous]),
    "packed tensor": link_by_packed_tensor,
    "history": lambda previous: previous.requires_grad_().sin(),
}


@pytest.mark.parametrize("name", LINKS)
def test_a_long_chain_is_freed_on_a_small_stack(name):
    freed = []

    def work():
        import numpy as np

        first = np.ones(2, np.float32)
        alive, tensor = weakref.ref(first), torch.from_numpy(first)
        del first
        for _ in range(10000):
            tensor = LINKS[name](tensor)
        was_held = alive() is not None
        del tensor
        freed.append(was_held and alive() is None)

    usual = threading.stack_size(512 << 10)
    try:
        thread = threading.Thread(target=work)
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert freed == [True]


@pytest.mark.skipif("libasan" in open("/proc/self/maps").read(), reason="another malloc")  # noqa: SIM115
@pytest.mark.parametrize("count, elements", [(150_000, 100), (40_000, 1000)])
def test_freeing_many_small_tensors_gives_their_memory_back(count, elements):
    script = f"""
        import tensorglass as torch
        resident = lambda: int(open("/proc/self/statm").read().split()[1]) * 4096 >> 20
        source = torch.ones({elements})
        start = resident()
        tensors = [source.clone() for _ in range({count})]
        peak, last = resident(), source.clone()
        del tensors
        print(peak - start, resident() - start)
    """
    output = subprocess.check_output([sys.executable, "-c", textwrap.dedent(script)])
    peak, kept = map(int, output.split())
    assert peak > 120 and kept < 60
