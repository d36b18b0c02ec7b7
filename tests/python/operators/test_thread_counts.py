"""A kernel gives the same bits however many threads share it."""

import functools

import pytest
import tensorglass as torch
import tensorglass.nn.functional as F

# Each is large enough to be split, and has sizes that no count of threads divides. x is
# [523, 1031], i has an index into either dimension for each element, and rows has one for each row.
# image is [3, 40, 37, 35], and last is the same with the channels last.
CASES = """\
x + x.flip(0); x * x[:, :1]; x * x[0]; x.t() + 1; F.gelu(x); x.view(-1)[1:].exp(); last * gain
x.sum(); x.sum(0); x.sum(1); x.view(-1)[:-1].view(-1, 4).sum(0); x[:, ::2].sum(0); x.mean(0)
x.view(-1)[:520000].view(-1, 40).sum(0); x.view(-1)[:520000].view(2, -1).sum(1); x.amax(0)
x.argmax(); x.argmax(0); (1 + x / 999).prod(); x.norm(); x.norm(dim=0); x.norm(3); x.logsumexp(0)
x.logsumexp((0, 1)); x.var(); x.var(0); x.std(1); last.sum((0, 2, 3)); image.sum((0, 2, 3))
x.cumsum(0); x.cumsum(1); x.view(-1).cumsum(0); x.cummax(0); x.softmax(0); x.log_softmax(1)
x.sort(1); x.view(-1)[:99999].sort(); x.topk(9); x.median(1); x[x > 1]; (x > 1).nonzero()
x.gather(1, i); x.gather(0, i); x.scatter_add(1, i, x); x.scatter_add(0, i, x); x.scatter(0, i, x)
x.scatter_reduce(1, i, x, "mean"); x.index_add(0, rows, x); x.index_copy(0, rows, x); x[rows]
x[:, :40].index_add(0, rows, x[:, 40:80]); F.embedding(i[:, :9], x[:, :64]); x[i, i.flip(1)]
F.layer_norm(x, (1031,), x[0], x[1]); F.rms_norm(x, (1031,), x[0]); F.group_norm(image, 4)
F.batch_norm(image, None, None, gain.flatten(), training=True); F.mse_loss(x, x.flip(0))
F.batch_norm(last, None, None, gain.flatten(), training=True); F.cross_entropy(x, rows)
F.cross_entropy(last.repeat(4, 1, 1, 1), i.view(-1)[:15540].view(12, 37, 35) % 40)
F.max_pool2d(image, 3, 2, 1); F.max_pool2d(last, 3, 2, 1); F.adaptive_max_pool2d(last, 8)
F.avg_pool2d(last, 3, 1, 1); F.interpolate(image, scale_factor=1.5, mode="bilinear")
F.interpolate(last, scale_factor=2); F.pad(image, (2, 2, 2, 2), "reflect")
F.conv2d(last, x[:40, :9].reshape(40, 1, 3, 3), padding=1, groups=40)
F.conv2d(image, x[:6, :360].reshape(6, 40, 3, 3), padding=1); i.view(-1).bincount()
torch.fft.fft(x.view(-1)[: 1 << 17].cfloat()).real; torch.cat([last, last], 1)
F.conv2d(image, x[:40, :9].reshape(40, 1, 3, 3), stride=2, groups=40)"""


@functools.cache
def operands(dtype):
    generator = torch.Generator().manual_seed(0)

    def normal(*sizes):
        return torch.randn(sizes, generator=generator).to(dtype)

    names = {"x": normal(523, 1031), "image": normal(3, 40, 37, 35), "gain": normal(40, 1, 1)}
    names["last"] = names["image"].contiguous(memory_format=torch.channels_last)
    for leaf in names.values():
        leaf.requires_grad_()
    names["i"] = torch.randint(523, (523, 1031), generator=generator)
    return names | {"rows": names["i"][:, 0] // 8}


def bytes_of(expression, names):
    """Those of the results, and of the gradients of the first."""
    results = eval(expression, {"F": F, "torch": torch}, names)
    results = list(results) if isinstance(results, tuple) else [results]
    if results[0].requires_grad:
        leaves = [value for value in names.values() if value.requires_grad]
        grads = torch.autograd.grad(results[0], leaves, results[0].detach(), allow_unused=True)
        results += [grad for grad in grads if grad is not None]
    return [each.detach().double().numpy().tobytes() for each in results]


@pytest.fixture
def restores_threads():
    count = torch.get_num_threads()
    yield
    torch.set_num_threads(count)


# Sums of floats are mostly kept in doubles, which would hide a change of order. Doubles show it,
# and bfloat16 takes the paths that convert.
@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16], ids=str)
@pytest.mark.parametrize(
    "expression", [case.strip() for case in CASES.replace("\n", ";").split(";")]
)
@pytest.mark.usefixtures("restores_threads")
def test_results_do_not_depend_on_the_number_of_threads(expression, dtype):
    names = operands(dtype)
    torch.set_num_threads(1)
    expected = bytes_of(expression, names)
    for count in (2, 3, 64):
        torch.set_num_threads(count)
        is_same = bytes_of(expression, names) == expected
        assert is_same, f"with {count} threads"
