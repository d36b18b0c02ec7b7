"""The viewer's formulas are evaluated, and held against the operators and against autograd."""

import functools
import itertools
import math
import operator

import numpy as np
import pytest
import tensorglass as torch

expect = pytest.importorskip("playwright.sync_api").expect

INFIX = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"@": operator.matmul, "⊙": operator.mul, "==": operator.eq},
    **{"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    "^": lambda a, b: np.linalg.inv(a) if np.ndim(a) == 2 else a**b,
    **{"()": lambda a: a, "[]": lambda a: a * 1.0, "negative": operator.neg, "'": np.transpose},
}
FUNCTIONS = {
    "max": lambda *a: np.maximum(*a) if a[1:] else np.max(*a),
    "min": lambda *a: np.minimum(*a) if a[1:] else np.min(*a),
    "atan2": np.arctan2,
    "erf": np.vectorize(math.erf),
    "det": np.linalg.det,
    "rowsum": lambda a: a.sum(-1, keepdims=True),
    "softmax": lambda a: np.exp(a) / np.exp(a).sum(-1, keepdims=True),
}
N = 4  # The length of every dimension that an index runs over.


def evaluate(formula, known):
    head, *parts = formula
    if head == "number":
        return float(parts[0])
    if head == "name":
        return known[parts[0]]
    if head == "at":
        array, index = known[parts[0]], tuple(int(evaluate(i, known)) for i in parts[1:])
        return array[index] if index in np.ndindex(array.shape) else 0.0
    if head != "call":
        return INFIX[head](*(evaluate(part, known) for part in parts))
    name, *arguments = parts
    if name == "sum":
        return sum(evaluate(arguments[-1], at) for at in places(arguments[:-1], known))
    function = FUNCTIONS.get(name) or getattr(np, name)
    return function(*(evaluate(argument, known) for argument in arguments))


def places(indices, known, shape=None):
    for index in itertools.product(*map(range, shape or [N] * len(indices))):
        yield known | {name: i for (_, name), i in zip(indices, index, strict=True)}


def random(*shape, low=-1.0):
    return torch.empty(shape, dtype=torch.float64).uniform_(low, 1)


def special_arguments(name):
    """Those that are not a vector, or for a capital letter a matrix, of numbers from -1 to 1."""
    index, mask = torch.tensor([2, 0, 2, 3]), torch.tensor([True, False, False, True])
    row, column = {"input": random(1, N)}, {"input": random(N, 1)}
    one = {"weight": random(1), "bias": random(1), "eps": 0.1}
    batch = column | one | {"running_mean": random(1), "running_var": random(1), "momentum": 0.1}
    heads = {part: random(1, 1, N, N) for part in ("query", "key", "value")}
    heads |= {"is_causal": False, "attn_mask": random(1, 1, N, N), "scale": 0.7}
    stem, _, overload = name.partition(".")
    if stem in ("pow", "sqrt", "rsqrt", "log", "logit"):
        number = {"Scalar": {"self": 0.6}, "Tensor_Scalar": {"exponent": 2.5}}.get(overload, {})
        return {"self": random(N, low=0.1)} | number
    if stem in ("add", "sub", "rsub", "mul", "div") and overload == "Scalar":
        return {"other": 0.3}
    if overload.startswith("dim") or stem in ("cumsum", "logsumexp", "_safe_softmax"):
        return {"dim": 0}
    return {
        "lerp.Scalar": {"weight": 0.3},
        "where.self": {"condition": mask},
        "masked_fill.Scalar": {"mask": mask},
        "elu": {"scale": 1, "input_scale": 1},
        "convolution": {"input": random(1, N, N), "weight": random(N, N, 2), "stride": [1]}
        | {"padding": [0], "dilation": [1], "output_padding": [0], "groups": 1},
        "_softmax": {"dim": 0, "half_to_float": False},
        "_log_softmax": {"dim": 0, "half_to_float": False},
        "embedding": {"indices": index},
        "index_select": {"dim": 0, "index": index},
        "gather": {"dim": 0, "index": index},
        "select.int": {"dim": 0, "index": 2},
        "bmm": {"self": random(1, N, N), "mat2": random(1, N, N)},
        "baddbmm": {"batch1": random(1, N, N), "batch2": random(1, N, N)},
        "binary_cross_entropy": {"self": random(N, low=0.1), "target": random(N, low=0.1)},
        "expand": {"self": random(1), "size": [N]},
        "native_layer_norm": row | {"normalized_shape": [N], "eps": 0.1},
        "_fused_rms_norm": row | {"normalized_shape": [N], "eps": 0.1},
        "native_group_norm": row | {"N": 1, "C": N, "HxW": 1, "group": 1, "eps": 0.1},
        "native_batch_norm": batch,
        "_native_batch_norm_legit": batch,
        "_scaled_dot_product_flash_attention_for_cpu": heads,
        "_attention_by_blocks": heads | {"block": 2},
        "_attention_weights": {"attn_mask": random(N, N), "scale": 0.7},
        "nll_loss_forward": {"self": random(N, N), "target": index, "ignore_index": -100},
    }.get(name, {})


NUMBERS = {"alpha": 0.7, "beta": 1.3, "negative_slope": 0.2, "p": 0.4}
NUMBERS |= {"min": -0.3, "max": 0.4, "min_val": -0.3, "max_val": 0.4}


def literal(text):
    words = {"None": None, "true": True, "false": False}
    return int(text) if text.isdigit() else words.get(text, text)


def check(name, entry):
    """Asserts the result and each gradient."""
    symbols = entry["symbols"]
    arguments = {
        argument: NUMBERS.get(argument) or random(*[N] * (1 + symbol.isupper()))
        for symbol, argument in symbols.items()
    }
    if name == "masked_fill.Scalar":
        arguments["value"] = 0.3
    arguments |= special_arguments(name)
    arguments |= {k: literal(v) for k, v in entry["conditions"].items() if k != "left"}
    leaves = {s: arguments[a] for s, a in symbols.items() if torch.is_tensor(arguments[a])}
    leaves = {s: leaf.requires_grad_() for s, leaf in leaves.items() if leaf.is_floating_point()}
    results = functools.reduce(getattr, name.split("."), torch.ops.aten)(**arguments)
    result, *others = results if isinstance(results, tuple) else [results]
    arriving = torch.randn_like(result)
    result.backward(arriving)

    def plain(value):
        return value.detach().double().squeeze().numpy() if torch.is_tensor(value) else value

    known = {"e": math.e, "π": math.pi, "n": N, "g": plain(arriving), "G": plain(arriving)}
    known |= {"c": arguments.get("scale", 1), "M": plain(arguments.get("attn_mask"))}
    known |= {"m": plain(others[0])} if name == "native_dropout" else {}
    known |= {symbol: plain(arguments[argument]) for symbol, argument in symbols.items()}
    checked = []
    for _, left, right in entry["formulas"]:
        is_gradient = left[0] == "∂"
        _, symbol, *indices = left[1] if is_gradient else left
        if is_gradient and symbol not in leaves:
            continue
        if not is_gradient and symbol not in "yY":
            known[symbol] = evaluate(right, known)
            continue
        expected = plain(leaves[symbol].grad if is_gradient else result)
        if indices:
            value = [evaluate(right, at) for at in places(indices, known, expected.shape)]
            value = np.reshape(value, expected.shape)
        else:
            value = evaluate(right, known)
        if is_gradient and expected.ndim == 0:  # It was broadcast.
            value = np.sum(value)
        np.testing.assert_allclose(value, expected, atol=1e-9, err_msg=f"{name}: {left}")
        checked.append(is_gradient)
        if not is_gradient:
            known[symbol] = expected
    assert set(checked) == {False, True}, name


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    path = tmp_path_factory.mktemp("mathematics") / "layers.html"
    linear, x = torch.nn.Linear(3, 5), torch.ones(2, 3)
    with torch.trace(path):
        y = torch.nn.functional.layer_norm(linear(x).tanh_(), [5])
        (torch.sub(x[:, :1], y, alpha=2) * 1j).exp().abs().sum().backward()
    return path


def test_every_formula_agrees_with_its_operator_and_with_autograd(show, layers):
    entries = show(layers).evaluate("parseDerivatives(DERIVATIVES)")
    assert len(entries) > 80
    torch.manual_seed(0)
    for entry in entries:
        for name in entry["operators"]:
            check(name, entry)


@pytest.mark.parametrize(
    ("node", "lines"),
    [
        ("TanhBackward0", ["y=tanh(x)", "∂L∂x=g·(1−y2)"]),
        ("AddmmBackward0", ["Y=AB+C", "∂L∂B=ATG", "∂L∂C=G"]),  # The input needs no gradient.
        ("SubBackward0", ["y=a−α·b", "∂L∂b=−α·g"]),
        ("ExpBackward0", []),  # It is complex.
    ],
)
def test_a_node_shows_the_formulas_that_its_call_needs(show, layers, node, lines):
    page = show(layers, f"#node_run={node}")
    expect(page.locator("#pane-words h2 .title")).to_have_text(node)
    expect(page.locator(".mathematics math")).to_have_text(lines)


def test_a_missing_weight_and_bias_are_left_out(show, layers):
    page = show(layers, "#node=NativeLayerNormBackward0")
    expect(page.locator(".mathematics")).to_contain_text("y=zbackwardh=g∂L∂x=")
    expect(page.locator(".mathematics")).not_to_contain_text("γ")
