"""The Python program of the chapter "Modules". PyTorch runs it too."""

import torch  # type: ignore[import-not-found, unused-ignore]

print("== members")
# [members]
net = torch.nn.Module()
net.shift = torch.nn.Parameter(torch.zeros(1))
net.scale = torch.ones(1, requires_grad=True)
net.layer = torch.nn.Linear(1, 1, bias=False)
net.listed = [torch.nn.Linear(1, 1, bias=False)]
net.held = torch.nn.ModuleList([torch.nn.Linear(1, 1, bias=False)])

print("parameters:", [name for name, _ in net.named_parameters()])
print("attributes:", [name for name in vars(net) if not name.startswith("_")])
# [members]
