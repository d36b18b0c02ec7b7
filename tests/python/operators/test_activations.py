"""The activations' vector kernels against their definitions, on each instruction set."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest
import tensorglass as torch

nn = torch._C._nn


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def gelu_tanh(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


DEFINITIONS = {
    "elu": (lambda x: nn.elu(x, 2, 3, 0.5), lambda x: 3 * np.where(x > 0, x, 2 * np.expm1(x / 2))),
    "gelu": (nn.gelu, lambda x: x / 2 * np.vectorize(math.erfc)(-x / math.sqrt(2))),
    "gelu tanh": (lambda x: nn.gelu(x, approximate="tanh"), gelu_tanh),
    "silu": (nn.silu, lambda x: x * sigmoid(x)),
    "glu": (lambda x: nn.glu(torch.cat([x, -x])), lambda x: x * sigmoid(-x)),
    "mish": (nn.mish, lambda x: x * np.tanh(np.logaddexp(0, x))),
    "softplus": (lambda x: nn.softplus(x, 2), lambda x: np.logaddexp(0, 2 * x) / 2),
    "log_sigmoid": (nn.log_sigmoid, lambda x: -np.logaddexp(0, -x)),
    "leaky_relu": (lambda x: nn.leaky_relu(x, 0.25), lambda x: np.maximum(x, x / 4)),
    "hardtanh": (nn.hardtanh, lambda x: np.clip(x, -1, 1)),
    "relu6": (nn.relu6, lambda x: np.clip(x, 0, 6)),
    "hardsigmoid": (nn.hardsigmoid, lambda x: np.clip(x / 6 + 0.5, 0, 1)),
    "hardswish": (nn.hardswish, lambda x: x * np.clip(x / 6 + 0.5, 0, 1)),
    "threshold": (lambda x: torch.threshold(x, 1, 7), lambda x: np.where(x <= 1, 7, x)),
    "logaddexp": (lambda x: x.logaddexp(1 - x), lambda x: np.logaddexp(x, 1 - x)),
    "xlogy": (lambda x: x.xlogy(x * x + 1), lambda x: x * np.log(x * x + 1)),
    "logit": (lambda x: (x / 512 + 0.5).logit(), lambda x: np.log((256 + x) / (256 - x))),
}
# None lies on a kink, and there is a tail after any whole number of vectors.
POINTS = np.concatenate([np.arange(-64, 65) / 8 + 1 / 16, [-120, -30, 30, 120]])


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-6), (torch.float64, 1e-7)])
@pytest.mark.parametrize("name", DEFINITIONS)
def test_kernel_gives_the_definition_and_its_slope(name, dtype, tolerance):
    ours, definition = DEFINITIONS[name]
    x = torch.tensor(POINTS, dtype=dtype, requires_grad=True)
    y = ours(x)
    np.testing.assert_allclose(y.tolist(), definition(POINTS), tolerance, tolerance)
    slope = (definition(POINTS + 1e-5) - definition(POINTS - 1e-5)) / 2e-5
    np.testing.assert_allclose(
        torch.autograd.grad(y.sum(), x)[0].tolist(), slope, tolerance, 10 * tolerance
    )


@pytest.mark.parametrize("name", DEFINITIONS)
def test_kernel_keeps_nan_in_the_body_and_in_the_tail(name):
    x = torch.ones(37)
    x[[2, 36]] = math.nan
    assert DEFINITIONS[name][0](x).isnan().nonzero().flatten().tolist() == [2, 36]


@pytest.mark.parametrize("target", ["default", "avx2"])
def test_lesser_instruction_sets_agree(target):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        __file__,
        "-k",
        "test_kernel",
    ]
    result = subprocess.run(
        command,
        env={**os.environ, "ATEN_CPU_CAPABILITY": target},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout
