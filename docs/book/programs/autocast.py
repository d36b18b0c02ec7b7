"""Those examples of autocast.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def dtypes() -> None:
    # [dtypes]
    w = torch.ones(2, 2, requires_grad=True)
    x = torch.ones(1, 2)
    with torch.autocast("cpu", torch.bfloat16):
        product = x.mm(w)
        hidden = product.relu()
        loss = torch.nn.functional.mse_loss(hidden, x)
        print("mm:", product.dtype, " relu:", hidden.dtype, " mse_loss:", loss.dtype)
    loss.backward()
    print("w:", w.dtype, " its gradient:", w.grad.dtype)
    # [dtypes]


def ranges() -> None:
    # [ranges]
    numbers = torch.tensor([1e-8, 1.001, 1e5])
    print(numbers.half())
    print(numbers.bfloat16())
    # [ranges]


def scaling() -> None:
    # [scaling]
    w = torch.ones(1, 1, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.1)

    def forward() -> torch.Tensor:
        with torch.autocast("cpu", torch.float16):
            return torch.ones(1, 1).mm(w).float().sum() * 1e-8

    forward().backward()
    print(f"plain:  {w.grad.item():g}")

    scaler = torch.amp.GradScaler("cpu")
    optimizer.zero_grad()
    scaler.scale(forward()).backward()
    scaler.unscale_(optimizer)
    print(f"scaled: {w.grad.item():g}")
    # [scaling]


def search() -> None:
    w = torch.ones(1, 1, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.1)

    def forward() -> torch.Tensor:
        with torch.autocast("cpu", torch.float16):
            return torch.ones(1, 1).mm(w).float().sum() * 2

    # [search]
    scaler = torch.amp.GradScaler("cpu", growth_interval=3)
    for _ in range(7):
        optimizer.zero_grad()
        scaler.scale(forward()).backward()
        before = w.item()
        scaler.step(optimizer)
        print(f"scale {scaler.get_scale():g}", "skipped" if w.item() == before else "stepped")
        scaler.update()
    # [search]


def untouched() -> None:
    # [untouched]
    a = torch.ones(2, 2)
    wide = a.double()
    out = torch.empty(2, 2)
    with torch.autocast("cpu"):
        print((a.mm(a) + a).dtype, wide.mm(wide).dtype, torch.mm(a, a, out=out).dtype)
    # [untouched]


def lost_update() -> None:
    # [lost_update]
    for dtype in (torch.float32, torch.bfloat16):
        w = torch.ones(1, dtype=dtype)
        w.grad = torch.ones_like(w)
        optimizer = torch.optim.SGD([w], lr=0.001)
        for _ in range(500):
            optimizer.step()
        print(w)
    # [lost_update]


for part in (dtypes, ranges, scaling, search, untouched, lost_update):
    print("==", part.__name__)
    part()
