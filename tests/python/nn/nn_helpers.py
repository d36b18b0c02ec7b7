"""What the tests of neural-network operators share."""

import numpy as np
import tensorglass as torch


def noise(*sizes, seed=0):
    return np.random.default_rng([seed, *sizes]).standard_normal(sizes)


def tensor(array, dtype=None):
    if array is None:
        return None
    result = torch.from_numpy(np.array(array))
    return result if dtype is None else result.to(dtype)


def channels_last(image):
    return image.contiguous(memory_format=torch.channels_last)


def assert_close(actual, expected, tolerance=1e-10):
    assert tuple(actual.shape) == np.shape(expected)
    values = actual.detach().double().numpy()
    np.testing.assert_allclose(values, expected, rtol=tolerance, atol=tolerance)


def assert_derivatives(function, *arrays, second=True):
    """Holds the first and second derivatives to finite differences."""
    inputs = tuple(tensor(array).requires_grad_() for array in arrays)
    assert torch.autograd.gradcheck(function, inputs)
    if second:
        assert torch.autograd.gradgradcheck(function, inputs)


def copies_to_float32(body):
    """The sizes of each float32 tensor that `body` makes by copying another."""
    with torch.trace() as trace:
        body()
    copies = [e for e in trace.events() if e.name in ("aten::_to_copy", "aten::copy_")]
    results = [event.fields["outputs"][0] for event in copies if event.kind == "op"]
    return [result["sizes"] for result in results if result["dtype"] == "Float"]


def assert_meta_agrees(function, *inputs):
    """Checks that Meta gives the sizes, strides and dtype that the CPU does, and backward too."""
    real = function(*inputs)
    ghosts = [x.detach().to("meta").requires_grad_(x.is_floating_point()) for x in inputs]
    ghost = function(*ghosts)
    assert ghost.is_meta
    assert (ghost.shape, ghost.stride(), ghost.dtype) == (real.shape, real.stride(), real.dtype)
    sources = [x for x in ghosts if x.requires_grad]
    gradients = torch.autograd.grad(ghost, sources, torch.ones_like(ghost))
    assert [gradient.shape for gradient in gradients] == [source.shape for source in sources]


def adjoint_gap(function, x):
    """For a linear function, <f(x), g> less <x, backward(g)>, which should be nothing."""
    x = x.detach().requires_grad_()
    y = function(x)
    g = tensor(noise(*y.shape, seed=9), y.dtype)
    (back,) = torch.autograd.grad(y, x, g)
    return abs(((y * g).sum() - (x * back).sum()).item())
