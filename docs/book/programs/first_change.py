"""The programs of the chapter "A first change to PyTorch" that run on both libraries."""

# mypy: ignore-errors
import torch
import torch.nn.functional as F
from torch.utils._python_dispatch import TorchDispatchMode

print("== operators")


# [operators]
class Log(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        print(func._schema)
        return func(*args, **kwargs or {})


x = torch.ones(3)
with Log():
    torch.nn.Softshrink(0.5)(x)
# [operators]

print("== agree")
# [agree]
for device in ("cpu", "meta"):
    y = F.softshrink(torch.ones(2, 3, device=device).t())
    print(f"{device:4}", list(y.shape), y.stride(), y.dtype, end=" ")
    try:
        F.softshrink(y, lambd=-1.0)
    except RuntimeError:
        print("and refuses a negative lambd")
# [agree]

print("== opcheck")


# [opcheck]
@torch.library.custom_op("book::doubled", mutates_args=())
def doubled(x: torch.Tensor) -> torch.Tensor:
    return x * 2


@doubled.register_fake
def _(x):
    return x.new_empty(x.shape)


for sample in (torch.ones(2, 3), torch.ones(3, 2).t()):
    try:
        torch.library.opcheck(doubled, (sample,), test_utils="test_faketensor")
        print("strides", sample.stride(), "pass")
    except Exception:
        print("strides", sample.stride(), "fail")
# [opcheck]
