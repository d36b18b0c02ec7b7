"""Operators and kernels that are written in Python."""

import gc
from collections.abc import Sequence

import pytest
import tensorglass as torch
from tensorglass import Tensor
from tensorglass.library import Library, _scoped_library, custom_op
from tensorglass.utils._python_dispatch import TorchDispatchMode


class Names(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.seen.append(str(func))
        return func(*args, **kwargs or {})


def make_power(name):
    @custom_op(f"tests::{name}", mutates_args=())
    def power(x: Tensor, n: int = 3, *, scale: float = 1.0) -> Tensor:
        return scale * x**n

    def setup_context(ctx, inputs, keyword_only_inputs, output):
        ctx.save_for_backward(inputs[0])
        ctx.n, ctx.scale = inputs[1], keyword_only_inputs["scale"]

    def backward(ctx, grad):
        return grad * power(ctx.saved_tensors[0], ctx.n - 1, scale=ctx.scale * ctx.n), None

    power.register_autograd(backward, setup_context=setup_context)
    return power


def test_a_custom_operator_is_one_call_to_a_mode_forward_and_backward():
    power, x = make_power("opaque"), torch.tensor([2.0], requires_grad=True)
    with Names() as mode:
        power(x, scale=0.5).backward(torch.tensor([1.0]))
    assert mode.seen.count("tests.opaque.default") == 2
    assert not any("pow" in name for name in mode.seen)
    assert x.grad.item() == 6


def test_its_derivative_can_be_differentiated():
    power = make_power("twice_over")
    x = torch.tensor([0.5, 2.0], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradgradcheck(lambda x: power(x, 4), (x,))


def test_lists_of_tensors_get_lists_of_gradients():
    @custom_op("tests::scaled", mutates_args=())
    def scaled(xs: Sequence[Tensor], factors: Sequence[float]) -> list[Tensor]:
        return [x * factor for x, factor in zip(xs, factors, strict=True)]

    def setup_context(ctx, inputs, output):
        ctx.factors = inputs[1]

    def backward(ctx, grads):
        return scaled(grads, ctx.factors), None

    scaled.register_autograd(backward, setup_context=setup_context)
    xs = [torch.ones(2, requires_grad=True) for _ in range(2)]
    torch.cat(scaled(xs, [2.0, 3.0])).sum().backward()
    assert [x.grad.tolist() for x in xs] == [[2, 2], [3, 3]]


def test_what_was_not_registered_is_an_error():
    @custom_op("tests::bare", mutates_args=())
    def bare(x: Tensor) -> Tensor:
        return x + 1

    with pytest.raises(RuntimeError, match="register_autograd"):
        bare(torch.ones(1, requires_grad=True)).backward()
    with pytest.raises(RuntimeError, match="register_fake"):
        bare(torch.ones(1, device="meta"))
    bare.register_fake(lambda x: x.new_empty(x.shape))
    assert bare(torch.ones(2, 3, device="meta")).shape == (2, 3)


def test_a_result_may_not_be_an_argument():
    @custom_op("tests::same", mutates_args=())
    def same(x: Tensor) -> Tensor:
        return x.view(-1)

    with pytest.raises(RuntimeError, match="clone"):
        same(torch.ones(2))


def test_a_write_is_counted_so_that_backward_notices():
    @custom_op("tests::clear_", mutates_args=["x"])
    def clear_(x: Tensor) -> None:
        x.numpy()[:] = 0

    x, w = torch.ones(2), torch.ones(2, requires_grad=True)
    loss = (x * w).sum()
    clear_(x)
    assert x.tolist() == [0, 0]
    with pytest.raises(RuntimeError, match="version"):
        loss.backward()


def test_a_factory_chooses_its_kernel_by_its_device():
    @custom_op("tests::sevens", mutates_args=(), device_types="cpu")
    def sevens(n: int, device: torch.device) -> Tensor:
        return torch.full((n,), 7)

    sevens.register_fake(lambda n, device: torch.empty(n, device=device))
    assert sevens(2, torch.device("cpu")).tolist() == [7, 7]
    assert sevens(2, torch.device("meta")).is_meta


def test_defining_a_name_again_replaces_it():
    @custom_op("tests::again", mutates_args=())
    def first(x: Tensor) -> Tensor:
        return x + 1

    assert torch.ops.tests.again(torch.zeros(())).item() == 1

    @custom_op("tests::again", mutates_args=())
    def second(x: Tensor, by: int) -> Tensor:
        return x + by

    assert torch.ops.tests.again(torch.zeros(()), 5).item() == 5


def test_autocast_casts_the_arguments():
    @custom_op("tests::product", mutates_args=())
    def product(x: Tensor) -> Tensor:
        return x * x

    product.register_autocast("cpu", torch.bfloat16)
    with torch.autocast("cpu"):
        assert product(torch.ones(1)).dtype is torch.bfloat16
    assert product(torch.ones(1)).dtype is torch.float32


def test_annotations_become_a_schema():
    def function(
        x: Tensor,
        sizes: list[int] | None = None,
        dtype: torch.dtype = torch.float32,
        device: torch.device = torch.device("cpu"),  # noqa: B008
        value: torch.types.Number = 1,
        *,
        mode: str = "a, b",
    ) -> tuple[Tensor, list[Tensor]]: ...

    schema = torch.library.infer_schema(function, mutates_args=["x"])
    assert schema == (
        '(Tensor(a0!) x, SymInt[]? sizes=None, ScalarType dtype=float32, Device device="cpu", '
        'Scalar value=1, *, str mode="a, b") -> (Tensor, Tensor[])'
    )
    with _scoped_library("tests", "FRAGMENT") as library:
        library.define("spelled" + schema)
        arguments = torch.ops.tests.spelled.default._schema.arguments
        assert [argument.name for argument in arguments][3:] == ["device", "value", "mode"]
        assert arguments[-1].default_value == "a, b"


def test_a_function_without_annotations_is_refused():
    with pytest.raises(ValueError, match="annotation"):
        custom_op("tests::vague", lambda x: x, mutates_args=())


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("int[][]", [[1, 2], [], [3]]),
        ("str[]", ["a", "b"]),
        ("float?[]", [0.5, None]),
        ("Dict(str, int)", {"a": 1, "b": 2}),
        ("Dict(int, float[])", {3: [0.5]}),
        ("SymInt", 5),
        ("Device", torch.device("meta")),
    ],
)
def test_values_pass_through_the_dispatcher_unchanged(kind, value):
    with _scoped_library("echoes", "FRAGMENT") as library:
        library.define(f"echo({kind} x) -> {kind}")
        library.impl("echo", lambda x: x, "CompositeExplicitAutograd")
        assert torch.ops.echoes.echo(value) == value
        with pytest.raises((TypeError, RuntimeError)):
            torch.ops.echoes.echo({object(): [None]})


def test_a_mark_alone_says_that_a_tensor_is_written():
    with _scoped_library("tests", "FRAGMENT") as library:
        library.define("marked(Tensor! x) -> ()")
        assert torch.ops.tests.marked.default._schema.is_mutable


def test_a_library_takes_its_kernels_back_when_it_goes():
    x = torch.ones(2)
    library = Library("aten", "IMPL")
    library.impl("sin", lambda x: x * 7, "CPU")
    assert x.sin().tolist() == [7, 7]
    del library
    gc.collect()
    assert x.sin().max() < 1


def test_a_kernel_can_pass_the_call_on():
    def doubling(keys, x):
        return 2 * torch.ops.aten.neg.default.redispatch(keys & torch._C._after_autograd_keyset, x)

    with _scoped_library("aten", "IMPL") as library:
        library.impl("neg", doubling, "AutogradCPU", with_keyset=True)
        assert torch.ones(()).neg().item() == -2


def test_a_kernel_s_exception_and_a_wrong_result_reach_the_caller():
    with _scoped_library("tests", "FRAGMENT") as library:
        library.define("odd(Tensor x) -> Tensor")
        library.impl("odd", lambda x: {}[x.numel()] if x.numel() else "text", "CPU")
        with pytest.raises(KeyError):
            torch.ops.tests.odd(torch.ones(1))
        with pytest.raises(RuntimeError):
            torch.ops.tests.odd(torch.ones(0))


def test_opcheck_compares_the_strides_that_matter():
    @torch.library.custom_op("opcheck_strides::doubled", mutates_args=())
    def doubled(x: torch.Tensor) -> torch.Tensor:
        return x * 2

    doubled.register_fake(lambda x: x.new_empty(x.shape))
    for sample in (torch.ones(2, 3), torch.ones(3, 1).t(), torch.ones(3, 0).t()):
        torch.library.opcheck(doubled, (sample,), test_utils="test_faketensor")
    with pytest.raises(Exception, match="sizes, strides and dtypes"):
        torch.library.opcheck(doubled, (torch.ones(3, 2).t(),), test_utils="test_faketensor")


def test_opcheck_finds_a_hidden_write_and_a_wrong_fake():
    @custom_op("tests::sloppy", mutates_args=())
    def sloppy(x: Tensor) -> Tensor:
        return x.add_(1).sum()

    sloppy.register_fake(lambda x: torch.empty_like(x))
    tests = ("test_schema", "test_autograd_registration", "test_faketensor")
    found = torch.library.opcheck(sloppy, (torch.ones(2),), test_utils=tests, raise_exception=False)
    assert [found[test] == "SUCCESS" for test in tests] == [False, True, False]
