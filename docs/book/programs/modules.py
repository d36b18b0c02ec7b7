"""The Python programs of the chapter "Modules". PyTorch runs them too.

All but the first are examples of modules.cpp too, and the site has a tab for each language.
"""

import torch  # type: ignore[import-not-found, unused-ignore]
from torch import nn  # type: ignore[import-not-found, unused-ignore]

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

print("== modes")
# [modes]
norm = nn.BatchNorm1d(1)
x = torch.tensor([[10.0], [30.0]])
print("training:", norm(x).detach().flatten(), "running mean", norm.running_mean)
norm.eval()
print("eval:    ", norm(x).detach().flatten(), "running mean", norm.running_mean)
print("eval still records a graph:", norm(x).requires_grad)
# [modes]

print("== depth")
torch.manual_seed(0)
# [depth]
for name in ("default", "kaiming"):
    x = torch.randn(64, 256)
    for _ in range(20):
        layer = nn.Linear(256, 256, bias=False)
        if name == "kaiming":
            nn.init.kaiming_normal_(layer.weight)
        x = layer(x).relu()
    print(f"{name}: about 10 ^", round(x.std().log10().item()))
# [depth]

print("== hooks")


# [hooks]
def report(module: nn.Module, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> None:
    print(type(module).__name__, list(inputs[0].shape), "->", list(output.shape))


net = nn.Sequential(nn.Conv2d(1, 4, 5), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(576, 10))
for child in net.children():
    child.register_forward_hook(report)
scores = net(torch.zeros(1, 1, 28, 28))
# [hooks]

print("== misfit")
# [misfit]
saved = nn.Sequential(nn.Linear(2, 3), nn.Linear(3, 1))
edited = nn.Sequential(nn.Linear(2, 4), nn.ReLU(), nn.Linear(4, 1))
try:
    edited.load_state_dict(saved.state_dict())
except RuntimeError as error:
    print("error:", error)
# [misfit]
