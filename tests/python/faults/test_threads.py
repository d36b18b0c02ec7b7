"""Python threads that share tensors and modules. Backward and large kernels let go of the GIL."""

import concurrent.futures
import threading

import tensorglass as torch
from tensorglass import nn

THREADS, ROUNDS = 4, 100


def race(body):
    start = threading.Barrier(THREADS)

    def run(thread):
        start.wait()
        for _ in range(ROUNDS):
            body(thread)

    with concurrent.futures.ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(run, range(THREADS)))


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, gradient):
        return gradient * 2


def test_gradients_of_all_threads_are_summed_through_hooks_and_functions():
    layer = nn.Linear(2, 1)
    layer.weight.register_hook(lambda gradient: gradient * 3)
    race(lambda thread: Double.apply(layer(torch.ones(2))).backward())
    assert layer.weight.grad.tolist() == [[6 * THREADS * ROUNDS] * 2]


def test_gradient_may_be_dropped_while_another_thread_adds_to_it():
    x = torch.ones(100_000, requires_grad=True)

    def body(thread):
        x.sum().backward()
        if thread % 2:
            x.grad = None
        elif (gradient := x.grad) is not None:
            assert gradient[-1].item() >= 1

    race(body)


def test_one_decorated_function_serves_every_thread():
    weight = torch.ones(200, 200, requires_grad=True)

    @torch.no_grad()
    @torch.autocast("cpu")
    def product():
        return weight @ weight

    def body(thread):
        with torch.set_grad_enabled(thread % 2 == 0):
            result = product()
            assert (result.dtype, result.requires_grad) == (torch.bfloat16, False)
            assert torch.is_grad_enabled() == (thread % 2 == 0)
            assert not torch.is_autocast_enabled("cpu")

    race(body)
