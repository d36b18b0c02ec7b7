"""Convolution, pooling and resampling take narrow dtypes as they are stored, and round once."""

import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import channels_last, noise, tensor

NARROW = pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
IMAGES, VOLUMES = (2, 4, 19, 23), (2, 4, 7, 6, 5)

# Each has the sizes of its operands. Many sum hundreds of terms, forward or backward.
LAYERS = {
    "conv1d": (lambda x, w: F.conv1d(x, w, None, 2, 3), (2, 3, 900), (4, 3, 301)),
    "conv2d": (lambda x, w, b: F.conv2d(x, w, b, 1, 2, 2), IMAGES, (8, 4, 5, 5), (8,)),
    "depthwise": (lambda x, w: F.conv2d(x, w, None, 1, 1, 1, 4), IMAGES, (4, 1, 3, 3)),
    "transposed": (lambda x, w, b: F.conv_transpose2d(x, w, b, 2, 1), IMAGES, (4, 3, 4, 4), (3,)),
    "conv3d": (lambda x, w, b: F.conv3d(x, w, b, 1, 2), VOLUMES, (3, 4, 5, 3, 3), (3,)),
    "transposed3d": (lambda x, w: F.conv_transpose3d(x, w, None, 2), VOLUMES, (4, 2, 5, 2, 2)),
    "unfold": (lambda x: F.unfold(x, 9, 1, 4), IMAGES),
    "max_pool": (lambda x: F.max_pool2d(x, 17, 1, 8), IMAGES),
    "max_pool3d": (lambda x: F.max_pool3d(x, 2), VOLUMES),
    "avg_pool": (lambda x: F.avg_pool2d(x, 17, 1, 8), IMAGES),
    "avg_pool3d": (lambda x: F.avg_pool3d(x, 5, 1, 2), VOLUMES),
    "adaptive": (lambda x: F.adaptive_avg_pool2d(x, (2, 1)), IMAGES),
    "nearest": (lambda x: F.interpolate(x, scale_factor=20), (1, 2, 3, 4)),
    "bilinear": (lambda x: F.interpolate(x, (70, 90), mode="bilinear"), (1, 2, 3, 4)),
    "bicubic": (lambda x: F.interpolate(x, (70, 90), mode="bicubic"), (1, 2, 3, 4)),
    "trilinear": (lambda x: F.interpolate(x, (15, 4, 9), mode="trilinear"), VOLUMES),
    "replicate": (lambda x: F.pad(x, (30, 1, 2, 30), "replicate"), IMAGES),
    "grid": (lambda x, g: F.grid_sample(x, g, "bicubic", "border"), (2, 9, 3, 4), (2, 30, 20, 2)),
    "grid3d": (F.grid_sample, VOLUMES, (2, 9, 8, 7, 3)),
}


def with_gradients(layer, operands, dtype):
    operands = [x.detach().requires_grad_() for x in operands]
    y = layer(*operands)
    grad = tensor(noise(*y.shape, seed=1) + 1, dtype).to(y.dtype)
    return [y.detach(), *torch.autograd.grad(y, operands, grad)]


def assert_rounded_once(layer, operands):
    dtype = operands[0].dtype
    exact = with_gradients(layer, [x.double() for x in operands], dtype)
    for actual, wanted in zip(with_gradients(layer, operands, dtype), exact, strict=True):
        assert (actual.dtype, actual.shape) == (dtype, wanted.shape)
        allowed = wanted.abs() * torch.finfo(dtype).eps / 2 + 2e-5 * wanted.abs().max()
        assert ((actual.double() - wanted).abs() <= allowed).all()


@NARROW
@pytest.mark.parametrize("is_last", [False, True], ids=["contiguous", "channels_last"])
@pytest.mark.parametrize("name", LAYERS)
def test_results_and_gradients_are_the_exact_ones_rounded_once(name, is_last, dtype):
    layer, *sizes = LAYERS[name]
    x, *rest = (tensor(noise(*each), dtype) for each in sizes)
    assert_rounded_once(
        layer, [x.movedim(1, -1).contiguous().movedim(-1, 1) if is_last else x, *rest]
    )


@NARROW
@pytest.mark.parametrize("name", LAYERS)
def test_no_operator_sees_a_float32_tensor(name, dtype):
    layer, *sizes = LAYERS[name]
    operands = [tensor(noise(*each), dtype).requires_grad_() for each in sizes]
    with torch.trace() as trace:
        y = layer(*operands)
        y.backward(torch.ones_like(y))
    assert "aten::" in trace.text()
    assert "Float[" not in trace.text()


# Each is too large for one tile of the kernel: by its rows, its columns or its examples.
@pytest.mark.parametrize("is_last", [False, True], ids=["contiguous", "channels_last"])
@pytest.mark.parametrize(
    ("images", "filters", "options"),
    [
        ((1, 2, 700, 600), (2, 2, 3, 3), {"padding": 1}),
        ((1, 4, 1301, 500), (4, 1, 3, 2), {"stride": (5, 2), "dilation": (1, 3), "groups": 4}),
        ((2, 3, 2, 400_001), (2, 3, 2, 5), {"stride": (1, 2), "padding": (0, 7), "dilation": 1}),
        ((1, 1, 3, 700), (2, 1, 2, 1), {"padding": (1500, 0)}),
        ((37, 4, 90, 80), (2, 4, 1, 1), {}),
    ],
)
def test_tiles_of_a_convolution_meet_without_a_seam(images, filters, options, is_last):
    x, w, b = (tensor(noise(*each), torch.bfloat16) for each in (images, filters, filters[:1]))
    assert_rounded_once(
        lambda x, w, b: F.conv2d(x, w, b, **options), [channels_last(x) if is_last else x, w, b]
    )


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int8, torch.int16, torch.int32], ids=str)
def test_narrow_integers_give_what_long_does(dtype):
    x, w = (tensor(noise(*each) * 40).long().to(dtype) for each in (IMAGES, (3, 4, 2, 2)))
    for layer in (
        lambda x: F.conv2d(channels_last(x), w.to(x.dtype), None, 1, 1),
        lambda x: F.max_pool2d(x, 3),
        lambda x: F.pad(x, (2, 1, 0, 3), "reflect"),
    ):
        assert torch.equal(layer(x), layer(x.long()).to(dtype))
    only_padding = F.max_pool2d(x[:1, :1, :1, :1], 2, 1, 1, 2)
    assert only_padding.item() == torch.iinfo(dtype).min
