"""The programs of the chapter "How a trace is recorded"."""

import torch  # type: ignore[import-not-found, unused-ignore]
from torch import nn  # type: ignore[import-not-found, unused-ignore]

print("== steps")
# [steps]
torch.manual_seed(0)
model = nn.Sequential(nn.Linear(8, 16), nn.Tanh(), nn.Linear(16, 1))
optimizer = torch.optim.Adam(model.parameters())

with torch.trace(steps="3") as trace:
    for _ in range(100):
        optimizer.zero_grad()
        model(torch.randn(4, 8)).sum().backward()
        optimizer.step()

print(trace.kept())
for event in trace.events():
    if "flops" in event.fields and "module" in event.fields:
        phase, module = event.fields.get("phase", "forward"), event.fields["module"]
        print(f"{phase:<10}{module:<14}{event.name:<22}{event.fields['flops']:>5} FLOPs")
# [steps]

print("== nodes")
# [nodes]
for event in trace.events():
    if event.kind in ("node", "node_run") and event.name == "AddmmBackward0":
        print(f"{event.kind:<10}#{event.fields['node']:<4}{event.fields['module']}")
# [nodes]

print("== roles")
# [roles]
for event in trace.events():
    if event.kind == "storage_new" and event.fields.get("owner") == "Sequential.0":
        print(event.fields["bytes"], "bytes:", event.fields.get("role", "temporary"))
# [roles]

print("== values")
# [values]
x = torch.tensor([1.0, 2.0], requires_grad=True)
with torch.trace(values=True) as trace:
    (x * 3).square().sum().backward()
for event in trace.events():
    if event.kind == "node_run":
        print(event.name, "is given", event.fields["grads"][0]["values"])
# [values]
