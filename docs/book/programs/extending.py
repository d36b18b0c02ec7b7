"""The programs of the chapter "Modes, subclasses and custom operators". They run on PyTorch too."""

# mypy: ignore-errors
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.flop_counter import FlopCounterMode

print("== two_modes")


# [two_modes]
class Functions(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        print("function", func.__name__)
        return func(*args, **kwargs or {})


class Operators(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        print("    operator", func)
        return func(*args, **kwargs or {})


x, weight = torch.ones(2, 3), torch.ones(4, 3, requires_grad=True)
with Functions(), Operators():
    torch.nn.functional.linear(x, weight).sum().backward()
# [two_modes]

print("== subclass")


# [subclass]
class Tagged(torch.Tensor):
    """An ordinary tensor that hands a tag on to whatever is computed from it."""

    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        result = super().__torch_function__(func, types, args, kwargs)
        if isinstance(result, cls):
            result.tag = next(each.tag for each in tree_leaves(args) if isinstance(each, cls))
        return result


class Plain(torch.Tensor):
    pass


for kind in (Plain, Tagged):
    image = torch.ones(2).as_subclass(kind)
    image.tag = "cat"
    brighter = torch.cat([image * 2, torch.ones(1)])
    print(type(brighter).__name__, getattr(brighter, "tag", "has lost its tag"))
# [subclass]

print("== nested")


# [nested]
class Named(TorchDispatchMode):
    def __init__(self, name):
        super().__init__()
        self.name = name

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        print(self.name, "sees", func)
        return func(*args, **kwargs or {})


with Named("outer"), Named("inner"):
    x.neg()
# [nested]

print("== wrapper")


# [wrapper]
class Int8(torch.Tensor):
    """Looks like float32, and keeps a byte for each element."""

    def __new__(cls, values):
        self = torch.Tensor._make_wrapper_subclass(cls, values.shape, dtype=torch.float32)
        self.scale = values.abs().max() / 127
        self.codes = (values / self.scale).round().to(torch.int8)
        return self

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        print("decoding for", func)
        args = tree_map_only(cls, lambda t: t.codes * t.scale, args)
        return func(*args, **kwargs or {})


packed, row = Int8(torch.tensor([[1.0], [-1.0]])), torch.ones(1, 2, requires_grad=True)
(row @ packed).backward()
print(packed.dtype, packed.codes.dtype, row.grad)
# [wrapper]

print("== custom_op")


# [custom_op]
@torch.library.custom_op("book::cube", mutates_args=())
def cube(x: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(x.numpy() ** 3)


cube.register_fake(torch.empty_like)
cube.register_autograd(
    lambda ctx, grad: grad * 3 * ctx.saved_tensors[0] ** 2,
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
)
print(torch.ops.book.cube.default._schema)
print(cube(torch.ones(1000, 1000, device="meta")).shape)
with Operators():
    cube(torch.empty(2, device="meta"))
# [custom_op]

print("== flops")
# [flops]
with torch.device("meta"):
    model, batch = torch.nn.Linear(4096, 4096), torch.empty(512, 4096)
with FlopCounterMode(display=False) as counter:
    model(batch).sum().backward()
print(counter.get_total_flops() / (2 * 512 * 4096 * 4096))
# [flops]

print("== profiler")
# [profiler]
layer = torch.nn.Linear(3, 4)
with torch.profiler.profile() as profile:
    layer(x)
linear = next(event for event in profile.events() if event.name == "aten::linear")
print([child.name for child in linear.cpu_children])
# [profiler]
