"""Small programs whose operators below autograd are compared with PyTorch's.

Each takes the package, `torch` or `tensorglass`, and the tensors of `inputs`. To record PyTorch's
lists in `pytorch_operators.json`, run this file with an interpreter that has PyTorch.
"""

import importlib
import json
from pathlib import Path
from types import SimpleNamespace

FIXTURE = Path(__file__).with_name("pytorch_operators.json")
SNIPPETS = {}


def snippet(function):
    SNIPPETS[function.__name__] = function
    return function


def inputs(torch):
    torch.manual_seed(0)
    sizes = {"x": (4, 3), "y": (4, 3), "w": (5, 3), "b": (5,), "v": (3,), "cube": (2, 4, 3)}
    sizes |= {"image": (2, 1, 6, 6), "filters": (3, 1, 3, 3), "heads": (1, 2, 4, 8)}
    leaves = {name: torch.randn(size, requires_grad=True) for name, size in sizes.items()}
    return SimpleNamespace(
        **leaves,
        F=importlib.import_module(f"{torch.__name__}.nn.functional"),
        plain=torch.randn(4, 3),
        labels=torch.tensor([0, 2, 1, 2]),
        mask=torch.randn(4, 3) > 0,
        mean=torch.zeros(3),
        var=torch.ones(3),
    )


@snippet
def factories(torch, t):
    torch.zeros(2, 3), torch.ones_like(t.plain), torch.arange(5), torch.randn(3), torch.eye(2)
    torch.full((2,), 7.0), torch.linspace(0, 1, 5), torch.empty(2).uniform_()


@snippet
def numbers_as_operands(torch, t):
    t.plain + 1, 2 * t.plain, 1 - t.plain, t.plain / 2, 2 / t.plain, t.plain**2, t.plain > 0


@snippet
def views(torch, t):
    t.plain.view(3, 4).t().unsqueeze(0).expand(2, 4, 3).permute(2, 0, 1).transpose(0, 1).squeeze()


@snippet
def reshapes_that_copy(torch, t):
    t.plain.reshape(12), t.plain.t().reshape(12), t.plain.t().contiguous(), t.plain.flatten()


@snippet
def indexing(torch, t):
    t.plain[1], t.plain[1:, 0], t.plain[None, ..., ::2], t.plain[t.labels], t.plain[t.mask]


@snippet
def assignment(torch, t):
    t.plain[0] = t.mean
    t.plain[t.labels] = t.var
    t.plain[:, 1] += t.plain[:, 2]


@snippet
def conversions(torch, t):
    t.plain.double(), t.plain.float(), t.labels.to(torch.float32), t.plain.sum().item()


@snippet
def literals(torch, t):
    torch.tensor([1.0, 2.0]) + 1


@snippet
def in_place_and_out(torch, t):
    t.plain.add_(1).mul_(t.var).clamp_(min=0).zero_().fill_(2)
    torch.add(t.mean, t.var, out=t.mean)


@snippet
def matmul_by_rank(torch, t):
    with torch.no_grad():
        t.v @ t.v, t.x @ t.v, t.x @ t.w.t(), t.cube @ t.cube.transpose(1, 2)


@snippet
def sorting_and_counting(torch, t):
    t.plain.sort(), t.plain.topk(2), t.plain.argmax(1), t.plain.cumsum(0), t.mask.nonzero()


@snippet
def sum_backward(torch, t):
    t.x.sum().backward()


@snippet
def broadcast_backward(torch, t):
    (t.x * t.v + t.y).sum().backward()


@snippet
def shared_input_backward(torch, t):
    (t.x * t.x - t.y).mean().backward()


@snippet
def accumulation_and_update(torch, t):
    (t.v * 2).sum().backward()
    (t.v * 3).sum().backward()
    with torch.no_grad():
        t.v -= 0.1 * t.v.grad
    t.v.grad.zero_()


@snippet
def pointwise_backward(torch, t):
    t.x.exp().log().sin().tanh().sigmoid().neg().sum().backward()


@snippet
def power_backward(torch, t):
    ((t.x - t.plain) ** 2).sum().backward()


@snippet
def linear_backward(torch, t):
    t.F.linear(t.x, t.w, t.b).sum().backward()


@snippet
def classifier_backward(torch, t):
    t.F.cross_entropy(t.F.relu(t.F.linear(t.plain, t.w, t.b)), t.labels).backward()


@snippet
def regression_backward(torch, t):
    t.F.mse_loss(t.F.gelu(t.x), t.plain).backward()


@snippet
def convolution_backward(torch, t):
    t.F.max_pool2d(t.F.conv2d(t.image, t.filters, t.v), 2).flatten(1).sum().backward()


@snippet
def layer_norm_backward(torch, t):
    t.F.layer_norm(t.x, (3,), t.v).softmax(-1).sum().backward()


@snippet
def batch_norm_backward(torch, t):
    t.F.batch_norm(t.x, t.mean, t.var, t.v, training=True).sum().backward()


@snippet
def embedding_backward(torch, t):
    t.F.embedding(t.labels, t.w).sum().backward()


@snippet
def dropout_backward(torch, t):
    t.F.dropout(t.x, 0.5).sum().backward()


@snippet
def attention_backward(torch, t):
    t.F.scaled_dot_product_attention(t.heads, t.heads * 2, t.heads * 3).sum().backward()


@snippet
def batched_product_backward(torch, t):
    torch.bmm(t.cube, t.cube.transpose(1, 2)).sum().backward()


@snippet
def slices_backward(torch, t):
    t.x[1:, 0].unsqueeze(0).sum(1).sum().backward()


@snippet
def joining_backward(torch, t):
    torch.stack(torch.cat([t.x, t.y]).chunk(2)).sum().backward()


@snippet
def masking_backward(torch, t):
    torch.where(t.mask, t.x, t.y).masked_fill(t.mask, 0).sum().backward()


@snippet
def gathering_backward(torch, t):
    t.x[t.labels].gather(1, t.labels.view(4, 1)).sum().backward()


@snippet
def maximum_backward(torch, t):
    t.x.max(1).values.sum().backward()


@snippet
def second_derivative(torch, t):
    (slope,) = torch.autograd.grad(t.v.sin().sum(), t.v, create_graph=True)
    slope.sum().backward()


@snippet
def write_to_a_view_backward(torch, t):
    copy = t.x.clone()
    copy[0].mul_(2)
    copy.sum().backward()


@snippet
def custom_function(torch, t):
    class Square(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x * x

        @staticmethod
        def backward(ctx, grad):
            return 2 * grad * ctx.saved_tensors[0]

    Square.apply(t.v).sum().backward()


def seen_by_mode(torch, function):
    """The operators that a TorchDispatchMode is given while `function` runs."""
    seen = []

    class Log(
        importlib.import_module(f"{torch.__name__}.utils._python_dispatch").TorchDispatchMode
    ):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            # PyTorch names a type only for a detach that it has made up for the mode's benefit.
            seen.append(func.__name__.removesuffix(".default") + (" (for the mode)" * bool(types)))
            return func(*args, **kwargs)

    tensors = inputs(torch)
    with Log():
        function(torch, tensors)
    return seen


if __name__ == "__main__":
    import torch

    lists = {"version": torch.__version__}
    lists |= {name: ", ".join(seen_by_mode(torch, function)) for name, function in SNIPPETS.items()}
    FIXTURE.write_text(json.dumps(lists, indent=1) + "\n")
