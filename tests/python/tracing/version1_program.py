"""The program that version1.json is a trace of. Keep that file as it is: it must always open."""

import torch

x = torch.label(torch.ones(2, 3, requires_grad=True), "x")
with torch.region("forward"):
    y = x.t().reshape(6) * 2
    y[1:].relu_()
y.sum().backward()
torch.zeros(1).resize_(2)
del y
