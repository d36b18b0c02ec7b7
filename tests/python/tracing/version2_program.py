"""The program that version2.json is a trace of. Keep that file as it is: it must always open."""

import torch

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(2, 1, bias=False), torch.nn.Tanh())
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
for _ in range(2):
    optimizer.zero_grad()
    with torch.region("forward"):
        loss = model(torch.ones(1, 2)).sum()
    torch.note("The loss.", loss, panel="Graph")
    loss.backward()
    optimizer.step()
