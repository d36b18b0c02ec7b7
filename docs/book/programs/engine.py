"""The programs of the chapter "The engine". PyTorch runs them too."""

import torch  # type: ignore[import-not-found, unused-ignore]


# [watch]
def watch(name: str, tensor: torch.Tensor) -> torch.Tensor:
    tensor.register_hook(lambda grad: print(name, "gets", grad.tolist()))
    return tensor


# [watch]


def order() -> None:
    # [order]
    a = torch.tensor(2.0, requires_grad=True)
    b = watch("b", torch.tensor(1.0, requires_grad=True))
    c = watch("c", a + b)
    d = watch("d", b + 1)
    e = watch("e", c * d)
    e.backward()
    # [order]


def weights() -> None:
    # [weights]
    x = torch.tensor([1.0, 2.0, 3.0], requires_grad=True)
    try:
        (x * x).backward()
    except RuntimeError as error:
        print("error:", error)
    (x * x).backward(torch.tensor([1.0, 0.0, 10.0]))
    print(x.grad)
    # [weights]


def broadcast() -> None:
    # [broadcast]
    bias = torch.zeros(3, requires_grad=True)
    y = torch.ones(4, 3, dtype=torch.float64) + bias
    y.sum().backward()
    print(bias.grad, bias.grad.dtype)
    # [broadcast]


def adds_up() -> None:
    # [adds_up]
    w = torch.tensor(1.0, requires_grad=True)
    for _ in range(3):
        (w * 10).backward()
        print(w.grad)
    # [adds_up]


def twice() -> None:
    # [twice]
    x = torch.zeros(2, requires_grad=True)
    loss = x.exp().sum()
    loss.backward()
    print("the graph is still there:", loss.grad_fn.next_functions[0][0].name())
    try:
        loss.backward()
    except RuntimeError as error:
        print("error:", error)
    # [twice]


def hooks() -> None:
    # [hooks]
    x = torch.tensor(1.0, requires_grad=True)
    y = x * 10
    y.grad_fn.register_hook(lambda out, into: print("after the node: ", out[0]))
    y.grad_fn.register_prehook(lambda into: print("before the node:", into[0], "y.grad:", y.grad))
    y.retain_grad()
    y.register_hook(lambda grad: grad.clamp(max=2))
    (y * 7).backward()
    print("x.grad:", x.grad)
    # [hooks]


def pruned() -> None:
    # [pruned]
    a = torch.tensor(2.0, requires_grad=True)
    b = torch.tensor(1.0, requires_grad=True)
    e = watch("c", a + b) * watch("d", b + 1)
    print(torch.autograd.grad(e, a), a.grad)
    # [pruned]


def higher() -> None:
    # [higher]
    x = torch.tensor(2.0, requires_grad=True)
    y = x * x * x
    for _ in range(3):
        (y,) = torch.autograd.grad(y, x, create_graph=True)
        print(y)
    # [higher]


def branches() -> None:
    # [branches]
    x = watch("x", torch.tensor(1.0, requires_grad=True))
    p1 = watch("p1", x * 2)
    q1 = watch("q1", x * 3)
    q2 = watch("q2", q1 * 5)
    p2 = watch("p2", p1 * 7)
    (p2 + q2).backward()
    # [branches]


def nothing_saved() -> None:
    # [nothing_saved]
    x = torch.zeros(2, requires_grad=True)
    loss = (x + 1).sum()
    loss.backward()
    loss.backward()
    # [nothing_saved]
    print(x.grad)


def carried() -> None:
    try:
        # [carried]
        w = torch.tensor(0.5, requires_grad=True)
        state = torch.tensor(1.0)
        for step in range(2):
            state = (state * w).tanh()
            state.backward()
            print("step", step, "is done")
        # [carried]
    except RuntimeError as error:
        print("error:", error)


for part in (
    *(order, weights, broadcast, adds_up, twice, hooks, pruned, higher),
    *(branches, nothing_saved, carried),
):
    print("==", part.__name__)
    part()
