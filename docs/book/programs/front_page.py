"""One step of training, whose trace is on the site's front page."""

import torch  # type: ignore[import-not-found, unused-ignore]

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.ReLU(), torch.nn.Linear(8, 3))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
images, labels = torch.randn(5, 4), torch.tensor([0, 2, 1, 0, 2])

print("== step")
scores = model(images)
loss = torch.nn.functional.cross_entropy(scores, labels)
loss.backward()
optimizer.step()
