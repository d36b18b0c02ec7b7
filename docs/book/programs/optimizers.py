"""Those examples of optimizers.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def one_step() -> None:
    # [one_step]
    w = torch.zeros(3, requires_grad=True)
    optimizer = torch.optim.Adam([w], lr=0.1)

    (w * torch.tensor([1000.0, 0.001, -5.0])).sum().backward()
    print("gradient:", w.grad)
    optimizer.step()
    print("weights: ", w)
    # [one_step]


def state() -> None:
    # [state]
    w = torch.ones(2, requires_grad=True)
    optimizer = torch.optim.Adam([w], lr=0.1)
    print("entries before:", len(optimizer.state))

    w.square().sum().backward()
    optimizer.step()

    for name, value in optimizer.state[w].items():
        print(f"{name}:", value)
    # [state]


def schedule() -> None:
    # [schedule]
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=4)
    for epoch in range(4):
        print(f"epoch {epoch} runs at {optimizer.param_groups[0]['lr']:g}")
        optimizer.step()
        schedule.step()
    # [schedule]


def decay() -> None:
    # [decay]
    a = torch.tensor([1.0, 100.0], requires_grad=True)
    b = torch.tensor([1.0, 100.0], requires_grad=True)
    (0 * (a + b)).sum().backward()
    torch.optim.Adam([a], lr=0.1, weight_decay=0.1).step()
    torch.optim.AdamW([b], lr=0.1, weight_decay=0.1).step()
    print(a.detach(), b.detach())
    # [decay]


def resting() -> None:
    for set_to_none in (True, False):
        # [resting]
        w = torch.zeros(1, requires_grad=True)
        optimizer = torch.optim.SGD([w], lr=1, momentum=0.5)
        w.sum().backward()
        optimizer.step()
        optimizer.zero_grad(set_to_none)
        optimizer.step()
        print("set_to_none:", set_to_none, w.detach())
        # [resting]


for part in (one_step, state, schedule, decay, resting):
    print("==", part.__name__)
    part()
