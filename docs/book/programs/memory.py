"""The programs of the chapter "Where training's memory goes"."""

# mypy: ignore-errors
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint_sequential

MIB = 2**20


# [model]
def make_model(blocks=4):
    def block():
        return nn.LayerNorm(256), nn.Linear(256, 1024), nn.GELU(), nn.Linear(1024, 256)

    return nn.Sequential(*(nn.Sequential(*block()) for _ in range(blocks))).to("sim")


def show(label):
    now, peak = torch.sim.memory_allocated(), torch.sim.max_memory_allocated()
    print(f"{label:<22} now {now / MIB:3.0f} MiB, peak {peak / MIB:3.0f} MiB")
    torch.sim.reset_peak_memory_stats()
    # [model]


def phases():
    # [phases]
    model, batch = make_model(), torch.ones(1024, 256, device="sim")
    optimizer = torch.optim.AdamW(model.parameters())
    show("model and batch")
    for step in (1, 2):
        loss = model(batch).sum()
        show(f"forward {step}")
        loss.backward()
        show(f"backward {step}")
        optimizer.step()
        show(f"step {step}")
        optimizer.zero_grad()
    # [phases]


def saved():
    # [saved]
    block, seen = make_model()[0], set()
    seen.update(p.untyped_storage().data_ptr() for p in block.parameters())

    def note(tensor):
        storage = tensor.untyped_storage()
        if storage.data_ptr() not in seen:
            seen.add(storage.data_ptr())
            print(f"{type(layer).__name__:<10} {list(tensor.shape)!s:<13}", storage.nbytes() >> 10)
        return tensor.detach()

    x = torch.ones(1024, 256, device="sim")
    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        for layer in block:
            x = layer(x)
    # [saved]


def remedies():
    model, batch = make_model(), torch.ones(1024, 256, device="sim")

    # [remedies]
    def plain():
        model(batch).sum().backward()

    def accumulated():
        for part in batch.chunk(4):
            model(part).sum().backward()

    def mixed_precision():
        with torch.autocast("sim", torch.bfloat16):
            loss = model(batch).sum()
        loss.backward()

    def checkpointed():
        checkpoint_sequential(model, 4, batch, use_reentrant=False).sum().backward()

    def no_grad():
        with torch.no_grad():
            model(batch)

    # [remedies]
    for run in (plain, accumulated, mixed_precision, checkpointed, no_grad):
        torch.sim.reset_peak_memory_stats()
        run()
        print(f"{run.__name__:<16} peak {torch.sim.max_memory_allocated() / MIB:3.0f} MiB")
        model.zero_grad()


def leak():
    model, batch = make_model(), torch.ones(1024, 256, device="sim")
    # [leak]
    model.eval()
    scores = []
    for number in range(3):
        scores.append(model(batch).mean())
        show(f"validation batch {number}")
    # [leak]


def frozen():
    batch = torch.ones(1024, 256, device="sim")
    # [frozen]
    for trained in (0, 3):
        model = make_model().requires_grad_(False)
        model[trained].requires_grad_(True)
        before = torch.sim.memory_allocated()
        loss = model(batch).sum()
        print(
            f"block {trained} learns:", (torch.sim.memory_allocated() - before) // MIB, "MiB saved"
        )
        del loss
    # [frozen]


def segments():
    # [segments]
    layers = [nn.Tanh() for _ in range(64)]  # Each saves its result, which has 1 MiB.
    for count in (1, 2, 4, 8, 16, 32, 64):
        x = torch.ones(512, 512, device="sim", requires_grad=True)
        torch.sim.reset_peak_memory_stats()
        checkpoint_sequential(layers, count, x, use_reentrant=False).sum().backward()
        print(f"{count:2} segments: peak {torch.sim.max_memory_allocated() // MIB} MiB")
    # [segments]


for part in (phases, saved, remedies, leak, frozen, segments):
    print("==", part.__name__)
    torch.sim.empty_cache()
    torch.sim.reset_peak_memory_stats()
    part()
