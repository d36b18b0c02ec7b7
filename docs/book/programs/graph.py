"""The programs of the chapter "Recording the graph". PyTorch runs them too."""

# mypy: allow-subclassing-any

import threading

import torch  # type: ignore[import-not-found, unused-ignore]


# [show]
def show(node: torch.autograd.graph.Node | None, depth: int = 0) -> None:
    if node is None:
        print("  " * depth + "(nowhere)")
    elif hasattr(node, "variable"):
        print("  " * depth + "AccumulateGrad into", node.variable.tolist())
    else:
        print("  " * depth + node.name())
        for following, _ in node.next_functions:
            show(following, depth + 1)


# [show]


def example() -> None:
    # [example]
    a = torch.tensor(2.0, requires_grad=True)
    b = torch.tensor(1.0, requires_grad=True)
    e = (a + b) * (b + 1)
    print(e)
    show(e.grad_fn)

    e.backward()
    print(a.grad, b.grad)
    # [example]


def saved() -> None:
    # [saved]
    def report(call: str, result: torch.Tensor) -> None:
        node = result.grad_fn
        names = [name for name in dir(node) if name.startswith("_saved_")]
        tensors = [name for name in names if torch.is_tensor(getattr(node, name))]
        print(f"{call:10}{type(node).__name__:15}", *tensors)

    x = torch.ones(2, 2, requires_grad=True)
    y = torch.ones(2, 2, requires_grad=True)
    fixed = torch.ones(2, 2)
    report("x + y", x + y)
    report("x.sum()", x.sum())
    report("x.sin()", x.sin())
    report("x.exp()", x.exp())
    report("x * y", x * y)
    report("x * fixed", x * fixed)
    # [saved]


def lifetime() -> None:
    # [lifetime]
    x = torch.zeros(3, requires_grad=True)
    y = x.exp()
    address = y.data_ptr()
    loss = y.sum()
    del y
    kept = loss.grad_fn.next_functions[0][0]._saved_result
    print(kept.tolist(), "is where y was:", kept.data_ptr() == address)
    # [lifetime]


def dynamic() -> None:
    # [dynamic]
    def grow(x: torch.Tensor) -> torch.Tensor:
        while x < 10:
            x = x * x
        return x

    for start in (20.0, 4.0, 2.0):
        x = torch.tensor(start, requires_grad=True)
        y = grow(x)
        y.backward()
        print(f"grow({start}) = {y.item()}, with the slope {x.grad.item()}")
    # [dynamic]


def cuts() -> None:
    # [cuts]
    for name in ("detach()", "data"):
        x = torch.zeros(2, requires_grad=True)
        y = x.exp()
        cut = y.detach() if name == "detach()" else y.data
        cut.add_(100)
        try:
            y.sum().backward()
            print(f"{name:9} version {y._version}, gradient", x.grad.tolist())
        except RuntimeError:
            print(f"{name:9} version {y._version}, and backward refuses")
    # [cuts]


def threads() -> None:
    # [threads]
    w = torch.ones(2, requires_grad=True)

    def work(where: str) -> None:
        print(where, w * 2)

    with torch.no_grad():
        work("this thread:")
        other = threading.Thread(target=work, args=("another one:",))
        other.start()
        other.join()
    # [threads]


def custom() -> None:
    # [custom]
    class RoundThrough(torch.autograd.Function):
        @staticmethod
        def forward(ctx: object, x: torch.Tensor) -> torch.Tensor:
            return x.round()

        @staticmethod
        def backward(ctx: object, grad: torch.Tensor) -> torch.Tensor:
            return grad

    x = torch.tensor([0.4, 1.6], requires_grad=True)
    for y in (x.round(), RoundThrough.apply(x)):
        print(y, torch.autograd.grad(y.sum(), x)[0])
    # [custom]


def not_a_leaf() -> None:
    # [not_a_leaf]
    w = torch.ones(2, requires_grad=True) * 0.5
    (w * w).sum().backward()
    # [not_a_leaf]
    print("w.is_leaf:", w.is_leaf)
    show(w.grad_fn)


def running_total() -> None:
    # [running_total]
    w = torch.tensor(1.0, requires_grad=True)
    total = torch.zeros(())
    for _ in range(3):
        loss = w.exp()
        total += loss
    # [running_total]
    show(total.grad_fn)


def half_cut() -> None:
    # [half_cut]
    x = torch.tensor(3.0, requires_grad=True)
    y = x * x.detach()
    y.backward()
    # [half_cut]
    show(y.grad_fn)
    print(x.grad)


for part in (
    *(example, saved, lifetime, dynamic, cuts, threads, custom),
    *(not_a_leaf, running_total, half_cut),
):
    print("==", part.__name__)
    part()
