"""What the chapters on kernels, devices, training and compilers say of PyTorch."""

# mypy: ignore-errors
import functools
import inspect
import io
import pickle
import re
import zipfile

import torch
import torch.nn.functional as F
from claims import PACKAGE, claim, error_of, header, inner_operators_of, leaf, operators_of
from torch import nn
from torch.export import Dim, export
from torch.utils.checkpoint import checkpoint
from torch.utils.data import BatchSampler, DataLoader, SequentialSampler, TensorDataset


@claim("kernels", "No other thread is woken for less than about 30,000 elements")
def _():
    assert re.search(r"GRAIN_SIZE = 32768", header("ATen/TensorIterator.h"))


@claim("kernels", "In PyTorch it depends on the number of threads too")
def _():
    torch.manual_seed(0)
    rows, sums, before = torch.randn(8, 1_000_003), [], torch.get_num_threads()
    for threads in (1, 2):
        torch.set_num_threads(threads)
        sums.append([row.sum().item() for row in rows])
    torch.set_num_threads(before)
    assert sums[0] != sums[1]


@claim("allocator", "`kMinBlockSize`, `kSmallSize`, `kSmallBuffer`")
def _():
    text = header("c10/core/AllocatorConfig.h")
    sizes = {"MinBlockSize": 512, "SmallSize": 2**20, "SmallBuffer": 2 * 2**20}
    sizes |= {"MinLargeAlloc": 10 * 2**20, "RoundLarge": 2 * 2**20}
    assert all(f"k{name} = {size};" in text for name, size in sizes.items())


@claim("allocator", "Its sanitizer forgets a tensor's accesses when the tensor is freed")
def _():
    from torch.cuda._sanitizer import EventHandler

    handler = EventHandler()
    for stream in (0, 1):
        handler._handle_stream_creation(stream)
        handler._handle_memory_allocation(512)
        assert not handler._handle_kernel_launch(stream, set(), {512}, {512}, "fill_", {512: []})
        handler._handle_memory_deallocation(512)


@claim("streams", "whose pools also hand out 32 streams in turn")
def _():
    assert "32 of these streams" in header("c10/cuda/CUDAStream.h")


@claim("cuda_graphs", "as conditional nodes")
def _():
    assert "begin_capture_to_if_node" in header("ATen/cuda/CUDAGraph.h")


@claim("modules", "Python's `parameters()` skips repeats and gives two")
def _():
    layer = nn.Linear(2, 2)
    assert len(list(nn.Sequential(layer, nn.ReLU(), layer).parameters())) == 2


@claim("modules", "The default of `Linear` and `Conv2d` has a sixth of that variance")
def _():
    torch.manual_seed(0)
    for layer in (nn.Linear(900, 300), nn.Conv2d(100, 300, 3)):
        assert abs(layer.weight.var().item() / (2 / 900) * 6 - 1) < 0.02


@claim("modules", "copies what fits and then raises for the rest")
def _():
    layer = nn.Linear(2, 1)
    error_of(layer.load_state_dict, {"weight": torch.ones(1, 2), "bias": torch.ones(5)})
    assert layer.weight.tolist() == [[1, 1]]


@claim("modules", "libtorch has neither hooks nor `state_dict`")
def _():
    assert not re.search("hook|state_dict", header("torch/csrc/api/include/torch/nn/module.h"))


@claim("optimizers", "shows `lerp_`, `addcmul_`, `sqrt` and `addcdiv_`")
def _():
    w = leaf(2)
    w.grad = torch.ones(2)
    assert {"lerp_", "addcmul_", "sqrt", "addcdiv_"} <= {*operators_of(torch.optim.Adam([w]).step)}
    for optimizer in (torch.optim.RMSprop, torch.optim.Adadelta):
        assert "fused" not in inspect.signature(optimizer).parameters


@claim("optimizers", "libtorch has no Adadelta, and only the step and plateau schedules")
def _():
    text = header("torch/csrc/api/include/torch/optim.h")
    assert "adadelta" not in text
    assert len(re.findall(r"schedulers/(?!lr_scheduler)", text)) == 2


@claim("autocast", "Its cache does not notice a write")
def _():
    w, x = leaf(1, 1), torch.ones(1, 1)
    with torch.autocast("cpu"):
        before = x @ w
        with torch.no_grad():
            w.add_(1)
        assert x @ w == before


@claim("autocast", "`add` has no policy, so ordinary promotion gives Float")
def _():
    a = torch.ones(2, 2)
    with torch.autocast("cpu"):
        assert (a @ a).relu().dtype == torch.bfloat16
        assert (a @ a + a).dtype == F.mse_loss(a @ a, a).dtype == torch.float32
        assert (a.double() @ a.double()).dtype == torch.float64
        assert torch.mm(a, a, out=torch.empty(2, 2)).dtype == torch.float32


@claim("dataloader", "An epoch takes two numbers from the default generator")
def _():
    for shuffle, draws in ((True, 2), (False, 1)):
        torch.manual_seed(0)
        list(DataLoader(range(4), shuffle=shuffle))
        state = torch.get_rng_state()
        torch.manual_seed(0)
        for _draw in range(draws):
            torch.empty((), dtype=torch.int64).random_()
        assert state.equal(torch.get_rng_state())


@claim("dataloader", "PyTorch does not do this for you")
def _():
    data = TensorDataset(torch.ones(8, 2))
    assert operators_of(list, DataLoader(data, batch_size=8)).count("select") == 8
    sampler = BatchSampler(SequentialSampler(data), 8, drop_last=False)
    assert "select" not in operators_of(list, DataLoader(data, batch_size=None, sampler=sampler))


@claim("dataloader", "Its workers stack a batch straight into shared memory")
def _():
    [[batch]] = DataLoader(TensorDataset(torch.ones(2, 2)), batch_size=2, num_workers=1)
    assert batch.is_shared()


@claim("checkpoints", "PyTorch adds three small records to the archive")
def _():
    torch.save(torch.ones(1000)[:3], file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    assert sum("/." in name for name in archive.namelist()) == 3
    assert archive.getinfo("archive/data/0").file_size == 4000


@claim("checkpoints", "unless you pass `weights_only=False`")
def _():
    torch.save(print, file := io.BytesIO())
    file.seek(0)
    assert error_of(torch.load, file).startswith("UnpicklingError")


@claim("capture", "PyTorch pickles a `GraphModule` as its source")
def _():
    assert b"def forward(self, x)" in pickle.dumps(torch.fx.symbolic_trace(lambda x: x + 1))


@claim("capture", "A branch on `n == 1` goes the example's way there")
def _():
    class Branch(nn.Module):
        def forward(self, x):
            return -x if x.shape[0] == 1 else x + 0

    program = export(Branch(), (torch.ones(4),), dynamic_shapes=([Dim("n")],))
    assert program.module()(torch.ones(1)).tolist() == [1]


@claim("capture", "It keeps a block under `no_grad` or autocast as a graph within the graph")
def _():
    class Frozen(nn.Module):
        def forward(self, x):
            with torch.no_grad():
                y = x.sin()
            return x * y

    assert list(export(Frozen(), (leaf(2),)).graph_module.children())


@claim("deploy", "gives the traced side's answer for every input, here as in PyTorch")
def _():
    traced = torch.jit.trace(lambda x: x + 1 if x.shape[0] > 2 else -x, torch.ones(3))
    assert traced(torch.ones(1)).tolist() == [2]


@claim("compile", "The graph ends. Python decides")
def _():
    def function(x):
        y = x.sin()
        return y + 1 if y.sum() > 0 else y - 1

    assert torch._dynamo.explain(function)(torch.ones(2)).graph_count == 2


@claim("compile", "The whole graph has one node, `CompiledFunctionBackward`, and no second")
def _():
    x = leaf(2)
    y = torch.compile(lambda x: x.sin().sin().sum(), backend="aot_eager")(x)
    assert y.grad_fn.name() == "CompiledFunctionBackward"
    error_of(lambda: torch.autograd.grad(y, x, create_graph=True)[0].sum().backward())


@claim("fusion", "When one changes, Dynamo traces again with a symbol for it")
def _():
    symbolic = []

    def backend(graph, inputs):
        symbolic.append(any(isinstance(each, torch.SymInt) for each in inputs))
        return graph

    compiled = torch.compile(lambda x: x * 2, backend=backend)
    for size in (3, 4, 5):
        compiled(torch.ones(size))
    assert symbolic == [False, True]


@claim("loops", "set `TORCH_LOGS=ir_pre_fusion,output_code`")
def _():
    known = inspect.signature(torch._logging.set_logs).parameters
    wanted = ("ir_pre_fusion", "output_code", "fusion", "graph_breaks", "guards", "aot_graphs")
    assert all(name in known for name in wanted)


@claim("memory", "Dropout on the CPU keeps its mask in the input's dtype")
def _():
    assert F.dropout(leaf(4)).grad_fn._saved_other.dtype == torch.float32
    assert torch.native_dropout(leaf(4), 0.5, True)[1].dtype == torch.bool


@claim("memory", "makes a temporary the size of all the parameters")
def _():
    weights = [leaf(2), leaf(3)]
    for w in weights:
        w.grad = torch.ones_like(w)
    assert "_foreach_sqrt" in operators_of(torch.optim.Adam(weights, foreach=True).step)


@claim("activation_checkpointing", "`activation_memory_budget`")
def _():
    assert "activation_memory_budget = 1.0" in (PACKAGE / "_functorch/config.py").read_text()


@claim("attention", "On the CPU, dropout or a mask that requires a gradient rules it out")
def _():
    def is_fused(q, **options):
        names = inner_operators_of(lambda: F.scaled_dot_product_attention(q, q, q, **options))
        return "_scaled_dot_product_flash_attention_for_cpu" in names

    q = leaf(1, 1, 8, 8)
    assert is_fused(q) and is_fused(q, is_causal=True) and is_fused(q, attn_mask=torch.ones(8, 8))
    assert not is_fused(q, dropout_p=0.1) and not is_fused(q, attn_mask=leaf(8, 8))


@claim("attention", "`need_weights=True`, which is the default of `nn.MultiheadAttention`")
def _():
    layer, x = nn.MultiheadAttention(8, 1), leaf(4, 1, 8)
    assert "_softmax" in operators_of(layer, x, x, x)
    assert "_softmax" not in operators_of(lambda: layer(x, x, x, need_weights=False))


@claim("activation_checkpointing", "If no argument requires a gradient, no node is recorded")
def _():
    layer, calls = nn.Linear(2, 2), []
    reentrant = functools.partial(checkpoint, layer, use_reentrant=True)
    assert reentrant(torch.ones(2)).grad_fn is None
    error_of(torch.autograd.grad, reentrant(leaf(2)).sum(), layer.weight)
    layer.weight.register_hook(calls.append)
    reentrant(reentrant(leaf(2))).sum().backward()
    assert len(calls) == 2


@claim("first_change", "a compiled model, which runs the decomposition")
def _():
    from torch._inductor.decomposition import select_decomp_table

    assert torch.ops.aten.softshrink.default in select_decomp_table()


@claim("first_change", "whose CPU entry is `addmm_out_cpu`")
def _():
    assert operators_of(nn.Linear(2, 2), torch.ones(3, 2)) == ["t", "addmm"]
    assert "structured_addmm_out_cpu" in header("ATen/ops/addmm_native.h")
