"""What the chapters on tensors, the dispatcher and autograd say of PyTorch."""

# mypy: ignore-errors
import gc
import re
import types
import warnings
import weakref

import torch
import torch.nn.functional as F
from claims import (
    PACKAGE,
    claim,
    error_of,
    header,
    inner_operators_of,
    kernel_of,
    leaf,
    operators_of,
)
from torch.autograd import forward_ad


@claim("tensorimpl", "`fill_` and `zero_` are let through")
def _():
    wide = torch.zeros(1).expand(3)
    assert "single memory location" in error_of(wide.add_, 1)
    assert "single memory location" in error_of(wide.copy_, torch.ones(3))
    assert wide.fill_(7).tolist() == [7, 7, 7] and wide.zero_().tolist() == [0, 0, 0]
    torch.arange(5).as_strided((3, 3), (1, 1)).add_(1)


@claim("tensorimpl", "So does `flip`, since strides may not be negative")
def _():
    x = torch.arange(3)
    assert x.flip(0).untyped_storage().data_ptr() != x.data_ptr()
    error_of(x.as_strided, (3,), (-1,), 2)


@claim("tensorimpl", "also inline up to 5 dimensions")
def _():
    assert "MAX_INLINE_SIZE 5" in header("c10/core/impl/SizesAndStrides.h")


@claim("storage", "`numpy()` marks the storage as not resizable")
def _():
    x = torch.ones(3)
    x.numpy()
    assert not x.untyped_storage().resizable()


@claim("storage", "Its CPU allocator aligns to 64 bytes too")
def _():
    assert all(tensor.data_ptr() % 64 == 0 for tensor in [torch.empty(n) for n in range(1, 50)])


@claim("scalar", "PyTorch has more than forty dtypes")
def _():
    assert len({each for each in vars(torch).values() if isinstance(each, torch.dtype)}) > 40


@claim("scalar", "PyTorch never widens a floating-point dtype on account of an integer")
def _():
    for dtype in (torch.float16, torch.bfloat16, torch.float32):
        assert torch.promote_types(torch.int64, dtype) == dtype


@claim("iterator", "pass unchecked, here and in PyTorch")
def _():
    x = torch.arange(8)
    x[2::2].add_(x[:-2:2])
    error_of(x[1:].add_, x[:-1])


@claim("iterator", "it converts an operand of another dtype into a temporary tensor")
def _():
    assert "_to_copy" in inner_operators_of(torch.mul, torch.ones(9), torch.ones(9).half())


@claim("dispatcher", "`torch._C._dispatch_keys(x)` prints the same sets as above")
def _():
    keys = "DispatchKeySet(CPU, ADInplaceOrView, AutogradCPU, AutocastCPU)"
    assert str(torch._C._dispatch_keys(torch.ones(2))) == keys
    assert str(torch._C._dispatch_keys(leaf(2))) == keys
    with torch.inference_mode():
        assert str(torch._C._dispatch_keys(torch.ones(2))) == "DispatchKeySet(CPU, AutocastCPU)"


@claim("dispatcher", "those are generated files, such as `RegisterCPU_0.cpp`")
def _():
    assert re.search(r"/RegisterCPU_\d+\.cpp", kernel_of("aten::mm", "CPU"))
    assert "/generated/VariableType_" in kernel_of("aten::mm", "AutogradCPU")
    assert not list(PACKAGE.rglob("RegisterCPU*"))


@claim("dispatcher", "It sees the same three operators")
def _():
    x, w, bias = torch.ones(2, 3), torch.ones(4, 3), torch.ones(4)
    assert operators_of(lambda: F.linear(x, w, bias).relu()) == ["t", "addmm", "relu"]


@claim("dispatcher", "has no autograd kernel gives a warning there")
def _():
    library = torch.library.Library("claims", "FRAGMENT")
    library.define("bare(Tensor x) -> Tensor")
    library.impl("bare", lambda x: x.detach().clone(), "CPU")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.ops.claims.bare(leaf(2)).sum().backward()
    assert "autograd kernel" in str(caught[0].message)


@claim("codegen", "`AddmmBackward0` for a matrix and a bias, and `ViewBackward0`")
def _():
    w, bias = torch.ones(4, 3), torch.ones(4)
    assert F.linear(leaf(2, 3), w, bias).grad_fn.name() == "AddmmBackward0"
    assert F.linear(leaf(5, 2, 3), w, bias).grad_fn.name() == "ViewBackward0"


@claim("codegen", "the node of `mul.Scalar` is `MulBackward1`")
def _():
    assert torch.ops.aten.mul.Scalar(leaf(2), 2).grad_fn.name() == "MulBackward1"


@claim("codegen", "with 2,585 entries")
def _():
    path = PACKAGE.with_name("torchgen") / "packaged/ATen/native/native_functions.yaml"
    assert len(re.findall(r"^- func:", path.read_text(), re.M)) == 2585


@claim("python", "`x + y`, `x.add(y)` and `2 + x` all reach one C++ function")
def _():
    for name in ("add", "__add__", "__radd__"):
        assert isinstance(getattr(torch.Tensor, name), types.MethodDescriptorType)
    assert isinstance(torch.Tensor.__rsub__, types.FunctionType)
    assert torch.ones(1).__add__("one") is NotImplemented


@claim("python", "the parser wraps the number in a 0-dim tensor")
def _():
    x = torch.ones(3)
    with torch.profiler.profile(record_shapes=True) as profile:
        x + 2
    assert profile.events()[0].input_dtypes[:2] == ["float", "long int"]


@claim("graph", "`torch.jit.trace`, shown the start 4, keeps one product")
def _():
    def grow(x):
        while x < 10:
            x = x * x
        return x

    assert torch.jit.trace(grow, torch.tensor(4.0))(torch.tensor(2.0)) == 4


@claim("graph", "`torch.compile` reads the function's bytecode")
def _():
    seen = []

    def function(x):
        return x + 1 if torch.compiler.is_dynamo_compiling() else x

    def backend(graph, inputs):
        seen.append(graph)
        return graph

    assert torch.compile(function, backend=backend)(torch.zeros(())) == 1 and len(seen) == 1


@claim("graph", "Tensors made under it have no version counter at all")
def _():
    with torch.inference_mode():
        x = torch.ones(2)
    error_of(getattr, x, "_version")
    assert "saved for backward" in error_of(torch.mul, x, leaf(2))


@claim("graph", "`x += x.sin()` makes a cycle there")
def _():
    x = leaf(2).clone()
    x += x.sin()
    storage = weakref.ref(x.untyped_storage())
    del x
    gc.collect()
    assert storage() is not None


@claim("engine", "In the first program PyTorch fills `a.grad` first")
def _():
    a, b, order = leaf(), leaf(), []
    a.register_post_accumulate_grad_hook(lambda _: order.append("a"))
    b.register_post_accumulate_grad_hook(lambda _: order.append("b"))
    ((a + b) * (b + 1)).backward()
    assert order == ["a", "b"]


@claim("engine", "An `AccumulateGrad` has the highest number there is")
def _():
    assert (leaf() * 2).grad_fn.next_functions[0][0]._sequence_nr() == 2**64 - 1


@claim("engine", "sends one and the same tensor along both its edges")
def _():
    c, d, seen = leaf(2) * 2, leaf(2) * 3, []
    c.register_hook(seen.append)
    d.register_hook(seen.append)
    (c + d).backward(torch.ones(2))
    assert seen[0] is seen[1]


@claim("views", "that is the writer, if the write was recorded")
def _():
    def message(*, saves_result, records):
        h = leaf(2) + 1
        y = h.exp() if saves_result else h.sin()
        with torch.set_grad_enabled(records):
            (y if saves_result else h).mul_(2)
        return error_of(y.sum().backward)

    assert "output 0 of Mul," in message(saves_result=False, records=True)
    assert "output 0 of Add," in message(saves_result=False, records=False)
    assert "output 0 of Exp," in message(saves_result=True, records=True)


@claim("views", "makes it clone a saved tensor just before a write")
def _():
    x = leaf(2)
    with torch.autograd.graph.allow_mutation_on_saved_tensors():
        h = x.clone()
        y = h * h
        h.mul_(10)
        y.sum().backward()
    assert x.grad.tolist() == [2, 2]


@claim("forward_mode", "even if it is the tensor that you gave to `make_dual`")
def _():
    tangent = torch.ones(2)
    with forward_ad.dual_level():
        forward_ad.make_dual(torch.ones(2), tangent).mul_(3)
    assert tangent.tolist() == [3, 3]


@claim("forward_mode", "`no_grad` stops the nodes and not the tangents")
def _():
    with forward_ad.dual_level(), torch.no_grad():
        x = forward_ad.make_dual(torch.ones(2), torch.ones(2))
        assert forward_ad.unpack_dual(x * 2).tangent is not None
        assert forward_ad.unpack_dual(x.detach()).tangent is None


@claim("complex", "Its matrix products take a lazy conjugate as it is")
def _():
    assert "fallthrough" in kernel_of("aten::mm", "Conjugate")
    assert "fallthrough" not in kernel_of("aten::exp", "Conjugate")


@claim("complex", "`z.grad` packs those two into one number")
def _():
    z = torch.tensor(3 + 4j, requires_grad=True)
    assert torch.autograd.grad(z.abs().square(), z)[0] == 6 + 8j


@claim("sparse", "It does not check the indices of a new tensor unless asked")
def _():
    torch.sparse_coo_tensor([[5]], [1.0], (2,))
    error_of(torch.sparse_coo_tensor, [[5]], [1.0], (2,), check_invariants=True)


@claim("sparse", "`torch.mm` takes the first view, and `torch.sparse.mm` the second")
def _():
    for product, layout in ((torch.mm, torch.strided), (torch.sparse.mm, torch.sparse_coo)):
        graph = torch.eye(2).to_sparse().requires_grad_()
        product(graph, torch.ones(2, 1)).sum().backward()
        assert graph.grad.layout == layout


@claim("sparse", "SGD refuses `weight_decay` with a sparse gradient, and Adam refuses")
def _():
    table = torch.nn.Embedding(3, 2, sparse=True)
    table(torch.tensor([1])).sum().backward()
    error_of(torch.optim.SGD(table.parameters(), weight_decay=0.1).step)
    error_of(torch.optim.Adam(table.parameters()).step)


@claim("vmap", "Its batch may be any dimension of the wrapped tensor")
def _():
    def batch_dimension(x):
        return torch.tensor(torch._C._functorch.maybe_get_bdim(x))

    assert torch.vmap(batch_dimension, in_dims=1)(torch.ones(2, 3)).tolist() == [1, 1, 1]


@claim("extending", "PyTorch offers properties such as `shape` to `__torch_function__` too")
def _():
    seen = []

    class Log(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            seen.append(func.__name__)
            return func(*args, **kwargs or {})

    x = torch.ones(2)
    with Log():
        assert x.shape == (2,)
    assert seen == ["__get__"]


@claim("tensorbody", "it defines the methods inline, at the end of the file")
def _():
    text = header("ATen/core/TensorBody.h")
    assert text.index("inline at::Tensor Tensor::mul(") > text.index("class TORCH_API Tensor")
    assert "at::Tensor & mul_(const at::Tensor & other) const;" in text
