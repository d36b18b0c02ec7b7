"""The programs of the chapter "Code generation". They run on PyTorch too."""

import torch  # type: ignore[import-not-found, unused-ignore]

x = torch.ones(3)
y = torch.ones(3)
out = torch.empty(3)

print("== forms")
# [forms]
z = torch.mul(x, y)
x.mul_(y)
torch.mul(x, y, out=out)
# [forms]

print("== node")
# [node]
w = torch.ones(3, requires_grad=True)
node = (w * y).grad_fn
print(node.name())
# [node]

print("== no_out")
# [no_out]
try:
    torch.mul(w, y, out=out)
except RuntimeError as error:
    print(error)
# [no_out]

print("== saved")
# [saved]
h = w.clone()
product = h * y
h.zero_()
product.sum().backward()
print(w.grad)
# [saved]

print("== end")
