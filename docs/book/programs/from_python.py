"""The programs of the chapter "From Python to C++". They run on PyTorch too."""

import torch  # type: ignore[import-not-found, unused-ignore]

# [setup]
x = torch.ones(3, requires_grad=True)
y = torch.ones(3)
# [setup]

print("== classes")
# [classes]
print([cls.__name__ for cls in type(x).__mro__])
print("add" in vars(torch.Tensor), "add" in vars(torch._C.TensorBase))
# [classes]

print("== number")
# [number]
shifted = 2 + y
# [number]

print("== errors")
# [errors]
try:
    x + torch.ones(4)
except RuntimeError as error:
    print("RuntimeError:", error)
try:
    x.sum(dim=5)
except IndexError as error:
    print("IndexError:", error)
# [errors]

print("== identity")
# [identity]
print(y.contiguous() is y, y.view(3) is y)

(x + y).sum().backward()
x.grad.note = "written on an object that nobody kept"
print(x.grad.note)
# [identity]

print("== declined")


# [declined]
class Metres:
    def __radd__(self, other: object) -> str:
        return "Metres was asked"


print(y + Metres())
# [declined]

print("== in_place")
# [in_place]
a = b = torch.zeros(1)
a += 1
a = a + 1
print(a is b, b)
# [in_place]

print("== quiet")
# [quiet]
sizes, count = y.shape, y.dim()
first = y[0]
value = first.item()
# [quiet]

print("== end")
