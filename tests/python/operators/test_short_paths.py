"""The CPU's short paths, held against the plain ones and against NumPy."""

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F

REALS = [torch.float32, torch.bfloat16, torch.float16]
SPECIAL = [0.0, -0.0, float("inf"), -float("inf"), float("nan"), 65504.0, 6e-8, 3.3e38, 1e-39]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def normal(*sizes, dtype=torch.float32, special=False):
    values = torch.randn(sizes) * 3
    if special:
        places = torch.randint(values.numel(), (values.numel() // 8,))
        values.view(-1)[places] = torch.tensor(SPECIAL)[places % len(SPECIAL)]
    return values.to(dtype)


def with_gaps(tensor):
    """The same values with a stride of 2, which no short path takes."""
    return torch.stack([tensor, tensor], -1)[..., 0]


def assert_same(actual, expected):
    assert actual.dtype == expected.dtype
    if actual.is_floating_point():
        numbers = ~expected.isnan()
        assert torch.equal(actual.signbit() & numbers, expected.signbit() & numbers)
        actual, expected = actual.double(), expected.double()
    np.testing.assert_array_equal(actual.detach().numpy(), expected.detach().numpy())


POINTWISE = """\
a.abs(); -a; a.square(); a.reciprocal(); a.sqrt(); a.rsqrt(); a.floor(); a.ceil(); a.trunc()
a.round(); a.copysign(b); a + b; a.sub(b, alpha=0.3); a * b; a / b; a * 0.3; 0.3 - a; b / a
a.addcmul(a, b, value=0.7); a.lerp(b, 0.3); a.maximum(b); a.minimum(b); a.clamp(-0.3, 1.1); a.relu()
F.leaky_relu(a); F.hardtanh(a); F.hardswish(a); F.silu(a); F.gelu(a); a.clone().mul_(b)
ops.threshold_backward(b, a, 0); ops.sigmoid_backward(b, a); ops.tanh_backward(b, a)
ops.hardswish_backward(b, a); ops.hardtanh_backward(b, a, -1, 1); a.sigmoid()
ops.silu_backward(b, a); ops.logit_backward(b, a); ops.log_sigmoid_backward(b, a, a)"""


@pytest.mark.parametrize("dtype", REALS, ids=str)
@pytest.mark.parametrize("expression", [e.strip() for e in POINTWISE.replace("\n", ";").split(";")])
def test_loops_over_stored_elements_give_what_tiles_do(expression, dtype):
    def run(a, b):
        return eval(expression, {"a": a, "b": b, "F": F, "ops": torch.ops.aten})

    for sizes in [(2500,), (3, 9, 32), (2, 5, 77), (300, 17)]:
        a, b = (normal(*sizes, dtype=dtype, special=True) for _ in "ab")
        for other in (b, b[..., :1].expand(sizes), b[:1].expand(sizes)):
            assert_same(run(a, other), run(with_gaps(a), with_gaps(other)))


def test_erf_is_within_two_units_in_the_last_place():
    x = torch.cat(
        [torch.linspace(-5, 5, 100001), torch.logspace(-37, 0, 999), normal(9, special=True)]
    )
    expected = x.double().erf().float().numpy()
    np.testing.assert_array_max_ulp(x.erf().numpy(), expected, 2)
    assert_same(torch.tensor(SPECIAL[:5]).erf(), torch.tensor([0.0, -0.0, 1, -1, float("nan")]))


def test_erfc_is_within_four_units_in_the_last_place_far_into_its_tail():
    x = torch.cat([torch.linspace(-5, 11, 100001), torch.logspace(-37, 0, 999)])
    np.testing.assert_array_max_ulp(x.erfc().numpy(), x.double().erfc().float().numpy(), 4)
    assert_same(torch.tensor(SPECIAL[:5]).erfc(), torch.tensor([1.0, 1, 0, 2, float("nan")]))


@pytest.mark.parametrize("dtype", [*REALS, torch.float64], ids=str)
def test_a_real_number_becomes_a_complex_one_with_a_positive_zero(dtype):
    x = normal(70, 99, dtype=dtype, special=True)
    for source in (x, x.t(), x[:, :1].expand(70, 99), x[0, :5]):
        assert_same(source.cfloat().real, source.float())
        assert_same(source.cfloat().imag, torch.zeros(source.shape))


@pytest.mark.parametrize("dtype", [torch.float32, torch.int8, torch.complex128], ids=str)
@pytest.mark.parametrize(
    ("sizes", "dim"),
    [((30011, 3), 1), ((700, 9, 7), 2), ((700, 9, 7), 1), ((41, 1500), 0), ((40, 1500), 1)],
)
def test_large_joins_put_each_element_where_numpy_does(sizes, dim, dtype):
    parts = [(normal(*sizes) * 9).to(dtype) for _ in range(3)]
    parts[1] = with_gaps(parts[1])
    arrays = [part.numpy() for part in parts]
    np.testing.assert_array_equal(torch.stack(parts, dim + 1), np.stack(arrays, dim + 1))
    parts += [parts[0].narrow(dim, 0, 1), *parts[1].chunk(20, dim)]
    np.testing.assert_array_equal(torch.cat(parts, dim), np.concatenate(parts, dim))


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_splitting_heads_copies_in_the_order_of_the_source(dtype):
    x = normal(3, 150, 12, 64, dtype=dtype).transpose(1, 2)
    assert_same(x.contiguous(), torch.tensor(x.float().numpy().copy()).to(dtype))


@pytest.mark.parametrize("length", [0, 1, 2, 7, 8, 33])
@pytest.mark.parametrize("side", ["left", "right"])
def test_search_finds_what_numpy_does(side, length):
    edges, x = torch.randint(9, (length,)).sort().values, torch.arange(-1, 11)
    expected = np.searchsorted(edges.numpy(), x.numpy(), side)
    np.testing.assert_array_equal(torch.searchsorted(edges, x, side=side), expected)


def test_threads_count_a_long_histogram_together():
    x = torch.randint(300, (200003,))
    np.testing.assert_array_equal(x.bincount(), np.bincount(x.numpy()))
    np.testing.assert_array_equal(x.float().histc(300, -0.5, 299.5), np.bincount(x.numpy()))


@pytest.mark.parametrize("dtype", REALS[1:], ids=str)
@pytest.mark.parametrize(("length", "count"), [(50, 3000), (5000, 40), (9, 9)])
@pytest.mark.parametrize("dim", [0, 1])
def test_lines_of_16_bits_are_scattered_as_floats_and_rounded_once(dim, length, count, dtype):
    def turned(x):
        return x if dim == 1 else x.t().contiguous()

    x, values = (turned(normal(21, n, dtype=dtype)) for n in (length, count))
    index = turned(torch.randint(length, (21, count)) // 8 * 8)
    expected = x.float().scatter_add(dim, index, values.float()).to(dtype)
    assert_same(x.scatter_add(dim, index, values), expected)
    factors = 1 + values / 64
    expected = x.float().scatter_reduce(dim, index, factors.float(), "prod").to(dtype)
    assert_same(x.scatter_reduce(dim, index, factors, "prod"), expected)
    index[-1, -1] = length
    for scatter in (x.scatter_add, x.float().scatter_add):
        with pytest.raises(RuntimeError, match="out of range"):
            scatter(dim, index, values.to(scatter.__self__.dtype))


@pytest.mark.parametrize("spread", [3, 900])
def test_rows_are_added_whether_their_indices_crowd_or_spread(spread):
    table, rows = normal(900, 40), normal(5000, 40)
    index = torch.randint(spread, (5000,))
    expected = table.numpy().copy()
    np.add.at(expected, index.numpy(), rows.numpy())
    np.testing.assert_array_equal(table.index_add(0, index, rows), expected)


@pytest.mark.parametrize("order", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize("dtype", REALS[1:], ids=str)
@pytest.mark.parametrize(
    ("groups", "ins", "outs"), [(1, 16, 16), (1, 3, 40), (1, 34, 3), (3, 6, 18), (2, 5, 7)]
)
def test_16_bit_convolutions_are_those_of_floats_rounded_once(groups, ins, outs, dtype, order):
    def whole(*sizes):  # Their sums are exact in any order.
        return torch.randint(-3, 4, sizes).float().contiguous(memory_format=order)

    for stride, padding, dilation in [(1, 0, 1), (1, 1, 1), (1, 2, 2), (2, 1, 1)]:
        x, w = whole(3, groups * ins, 13, 21), whole(groups * outs, ins, 3, 3)
        results = []
        for kind in (torch.float32, dtype):
            inputs = [each.detach().to(kind).requires_grad_() for each in (x, w)]
            y = F.conv2d(*inputs, None, stride, padding, dilation, groups)
            seed = (torch.arange(y.numel()).view(y.shape) % 5 - 2).to(kind)
            results.append([y, *torch.autograd.grad(y, inputs, seed)])
        for wide, narrow in zip(*results, strict=True):
            assert_same(narrow + 0, wide.to(dtype) + 0)


@pytest.mark.parametrize("dtype", REALS, ids=str)
@pytest.mark.parametrize(
    "sizes", [(70001,), (3, 530), (5000, 4), (2100, 37), (130, 20), (2, 40, 600)]
)
def test_reductions_of_long_and_narrow_arrays(sizes, dtype):
    x = torch.randint(-8, 9, sizes).to(dtype)  # Their sums are exact in any order.
    exact = x.double().numpy()
    for dim in range(len(sizes)):
        for source in (x, with_gaps(x)):
            assert_same(source.sum(dim), torch.tensor(exact.sum(dim)).to(dtype))
            assert_same(source.amax(dim) + 0, torch.tensor(exact.max(dim)).to(dtype))
            assert_same(source.argmin(dim), torch.tensor(exact.argmin(dim)))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.int64], ids=str)
@pytest.mark.parametrize("sizes", [(7, 33), (2, 270001)])
def test_running_sums_of_lines_together_and_in_blocks(sizes, dtype):
    x = torch.randint(-8, 9, sizes).to(dtype)
    expected = torch.tensor(np.cumsum(x.numpy(), 1)) + 0
    assert_same(x.cumsum(1), expected)
    assert_same(x.cumsum_(1), expected)


def test_a_long_running_sum_of_probabilities_never_falls():
    x = torch.rand(300000, dtype=torch.float64) * (torch.rand(300000) > 0.7)
    assert (x.cumsum(0).diff() >= 0).all()


@pytest.mark.parametrize("dtype", [*REALS, torch.float64, torch.int64, torch.int8], ids=str)
@pytest.mark.parametrize("length", [63, 64, 1000, 70000])
@pytest.mark.parametrize("kind", ["random", "ties", "rising", "constant"])
def test_selection_agrees_with_a_stable_sort(kind, length, dtype):
    x = {
        "random": normal(length, special=dtype.is_floating_point),
        "ties": torch.randint(3, (length,)),
        "rising": torch.arange(length) / length * 100,
        "constant": torch.full((length,), float("nan") if dtype.is_floating_point else 127),
    }[kind].to(dtype)
    rising = np.argsort(x.double().numpy(), kind="stable")
    assert_same(x.argsort(), torch.tensor(rising))
    falling = x.argsort(descending=True)
    for k in (1, 2, length // 32, length // 9, length // 2):
        assert_same(x.topk(k).indices, falling[:k])
        assert_same(with_gaps(x).topk(k, largest=False).indices, torch.tensor(rising[:k]))
        assert x.kthvalue(k).indices.item() == rising[k - 1]


@pytest.mark.parametrize("sizes", [(5000,), (70, 3, 11), (3, 4099), (2, 1, 64, 64)])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_masks_pick_what_numpy_does(sizes, share):
    x = normal(*sizes)
    mask = torch.rand(sizes) < share
    assert_same(mask.nonzero(), torch.tensor(np.argwhere(mask.numpy())))
    for source in (x, with_gaps(x), x.transpose(0, -1).contiguous().transpose(0, -1)):
        assert_same(source[mask], torch.tensor(x.numpy()[mask.numpy()]))


@pytest.mark.parametrize("dtype", [*REALS, torch.int64, torch.int8], ids=str)
@pytest.mark.parametrize("rows", [20, 5000])
@pytest.mark.parametrize("width", [1, 20, 256])
def test_scattered_sums_and_means_match_numpy(width, rows, dtype):
    index = torch.randint(20, (150,)) * (rows // 20)
    source = torch.randint(-3, 4, (150, width)).to(dtype)
    start = torch.ones(rows, width, dtype=dtype)
    sums = np.ones((rows, width))
    np.add.at(sums, index.numpy(), source.double().numpy())
    means = sums / (1 + np.bincount(index.numpy(), minlength=rows))[:, None]
    means = torch.tensor(means if dtype.is_floating_point else np.floor(means)).to(dtype)
    each = index[:, None].expand(150, width).contiguous()
    for target in (start, with_gaps(start)):
        for places in (each, each.int(), each[:, :1].expand(150, width)):
            found = target.clone().scatter_add_(0, places, source)
            assert_same(found, torch.tensor(sums).to(dtype))
            torch.testing.assert_close(target.scatter_reduce(0, places, source, "mean"), means)
        assert_same(target.index_add_(0, index, source), torch.tensor(sums).to(dtype))


@pytest.mark.parametrize("bad", [-1, 300, 2**62, -(2**63)])
def test_a_bad_index_leaves_the_tensor_as_it_was(bad):
    x = torch.zeros(300, 300)
    index = torch.randint(300, (300, 300))
    index[-1, -1] = bad
    with pytest.raises(RuntimeError, match=f"index {bad} is out of range"):
        x.scatter_(1, index, 1.0)
    assert not x.any()
    with pytest.raises(RuntimeError, match=f"index {bad} is out of range"):
        x.gather(1, index)


def test_indices_of_empty_slices_are_checked():
    with pytest.raises(IndexError, match="index 5 is out of range"):
        torch.empty(3, 0).index_select(0, torch.tensor([5]))


def with_gradient(function, x):
    x = x.detach().requires_grad_()
    results = function(x)
    results = list(results) if isinstance(results, tuple) else [results]
    seed = (torch.arange(results[0].numel()) % 5).view(results[0].shape).to(x.dtype)
    return [*results, *torch.autograd.grad(results[0], x, seed)]


@pytest.mark.parametrize("dtype", [*REALS, torch.float64], ids=str)
@pytest.mark.parametrize("channels", [3, 16, 37])
def test_pooling_and_padding_do_not_depend_on_the_layout(channels, dtype):
    x = normal(2, channels, 13, 11, dtype=dtype, special=True)
    for function in (
        lambda x: F.max_pool2d(x, 3, 2, 1, return_indices=True),
        lambda x: F.max_pool2d(x, (2, 3), 1, 1, 2, ceil_mode=True, return_indices=True),
        lambda x: F.adaptive_max_pool2d(x, (4, 15), return_indices=True),
        lambda x: F.pad(x, (2, 3, -1, 4), "reflect"),
        lambda x: F.interpolate(x, (30, 7)),
    ):
        last = with_gradient(function, x.contiguous(memory_format=torch.channels_last))
        for actual, expected in zip(last, with_gradient(function, x), strict=True):
            assert_same(actual, expected)


@pytest.mark.parametrize("size", [(1, 1), (4, 15), (13, 3)])
def test_adaptive_pooling_of_images_gives_what_that_of_volumes_does(size):
    x = torch.randint(4, (2, 19, 13, 11)).float()
    maxima, places = F.adaptive_max_pool2d(x, size, return_indices=True)
    expected = F.adaptive_max_pool3d(x.unsqueeze(2), (1, *size), return_indices=True)
    assert_same(maxima, expected[0].squeeze(2))
    assert_same(places, expected[1].squeeze(2))


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float16, torch.int32, torch.int64], ids=str)
@pytest.mark.parametrize("channels", [1, 2, 3, 7, 20])
def test_padding_copies_pixels_of_any_width(channels, dtype):
    x = torch.randint(99, (2, channels, 5, 9)).to(dtype)
    expected = torch.tensor(np.pad(x.numpy(), [(0, 0), (0, 0), (1, 4), (3, 2)], "edge"))
    last = x.contiguous(memory_format=torch.channels_last)
    assert_same(F.pad(last, (3, 2, 1, 4), "replicate"), expected)


@pytest.mark.parametrize("channels", [3, 16, 600])
def test_batch_norm_joins_short_rows(channels):
    x = normal(3, channels, 9, 11, dtype=torch.float64)
    weight = normal(channels, dtype=torch.float64)

    def normalize(x):
        return F.batch_norm(x, None, None, weight, training=True)

    last = with_gradient(normalize, x.contiguous(memory_format=torch.channels_last))
    torch.testing.assert_close(last, with_gradient(normalize, x))


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize(("groups", "filters"), [(5, 1), (37, 2), (61, 1)])
@pytest.mark.parametrize(
    ("stride", "padding", "dilation"), [(1, 1, 1), ((2, 3), (0, 4), 1), (2, 7, (4, 3)), (4, 0, 2)]
)
def test_depthwise_convolution_is_a_sum_over_patches(
    stride, padding, dilation, groups, filters, layout
):
    x = normal(2, groups, 41, 30, dtype=torch.float64).contiguous(memory_format=layout)
    weight = normal(groups * filters, 1, 3, 2, dtype=torch.float64)
    bias = normal(groups * filters, dtype=torch.float64)
    leaves = [each.requires_grad_() for each in (x, weight, bias)]
    actual = F.conv2d(x, weight, bias, stride, padding, dilation, groups)
    patches = F.unfold(x, (3, 2), dilation, padding, stride).view(2, groups, 6, -1)
    expected = (weight.view(groups, filters, 6) @ patches).view(actual.shape) + bias[:, None, None]
    torch.testing.assert_close(actual, expected)
    seed = torch.randn_like(actual)
    torch.testing.assert_close(
        torch.autograd.grad(actual, leaves, seed), torch.autograd.grad(expected, leaves, seed)
    )
