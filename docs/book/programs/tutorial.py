"""The programs of the chapter "First steps". tutorial.cpp has the same, and prints the same."""

import torch  # type: ignore[import-not-found, unused-ignore]

print("== make")
# [make]
x = torch.ones(2, 3)
print(x)
print(x.dim(), x.size(0), x.size(1), x.numel())
print(torch.arange(4))
# [make]

print("== arithmetic")
# [arithmetic]
prices = torch.tensor([2.0, 0.5, 4.0])
counts = torch.tensor([3.0, 10.0, 1.0])
print(prices * counts)
print((prices * counts).sum())
print(prices > 1)
# [arithmetic]

print("== table")
# [table]
table = torch.arange(6.0).reshape(2, 3)
print(table)
print(table[1])
print(table[:, 2])
print(table.sum(0))
print(table.sum(1))
# [table]

print("== products")
# [products]
print(table * prices)
print(table @ prices)
# [products]

print("== sharing")
# [sharing]
grid = torch.zeros(2, 3)
grid[0].add_(1)
grid[1].add(1)
print(grid)
# [sharing]

print("== gradient")
# [gradient]
t = torch.tensor(3.0, requires_grad=True)
height = t * t + 2 * t
height.backward()
print(t.grad)
# [gradient]

print("== fit")
# [data]
torch.manual_seed(0)
x = torch.randn(100, 2)
y = x @ torch.tensor([2.0, -3.0]) + 0.5 + 0.1 * torch.randn(100)
# [data]
# [fit]
w = torch.zeros(2, requires_grad=True)
b = torch.zeros(1, requires_grad=True)
for step in range(51):
    loss = (x @ w + b - y).pow(2).mean()
    loss.backward()
    with torch.no_grad():
        for p in (w, b):
            p.sub_(0.1 * p.grad)
            p.grad.zero_()
    if step % 10 == 0:
        print(f"step {step} loss {loss.item():.3f}")
print(w.detach(), b.detach())
# [fit]

print("== library")
# [library]
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(51):
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(x), y.unsqueeze(1)).backward()
    optimizer.step()
print(model.weight.detach(), model.bias.detach())
# [library]

print("== centre")
# [centre]
print(table - table.mean(1, keepdim=True))
# [centre]

print("== twice")
# [twice]
t = torch.tensor(3.0, requires_grad=True)
(t * t).backward()
(t * t).backward()
print(t.grad)
# [twice]

print("== end")
