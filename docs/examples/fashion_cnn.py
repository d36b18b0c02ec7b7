"""Trains a small convolutional network on Fashion-MNIST. If it is stopped, it resumes."""

import argparse
import gzip
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import tensorglass as torch
from tensorglass import Tensor, nn
from tensorglass.utils.data import DataLoader, TensorDataset

Batch = list[Tensor]


def network() -> nn.Module:
    def block(inputs: int, outputs: int) -> nn.Module:
        convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.MaxPool2d(2), nn.ReLU())

    head = nn.Linear(32 * 7 * 7, 128), nn.ReLU(), nn.Linear(128, 10)
    return nn.Sequential(block(1, 16), block(16, 32), nn.Flatten(), *head)


def read(folder: Path, part: str, limit: int | None) -> TensorDataset:
    def numbers(name: str, header: int) -> Tensor:
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.frombuffer(bytearray(content), dtype=torch.uint8, offset=header)

    images = numbers("images-idx3", 16).view(-1, 1, 28, 28)[:limit]
    return TensorDataset(images / 255, numbers("labels-idx1", 8)[:limit].long())


def on_device(batches: Iterable[Batch], device: torch.device) -> Iterator[Batch]:
    """On an accelerator, a second stream copies each batch while the one before it is in use."""
    if device.type == "cpu":
        yield from batches
        return
    compute, copy = torch.get_device_module(device).current_stream(device), torch.Stream(device)
    arrived = None
    for batch in batches:
        with copy:
            coming = [tensor.pin_memory().to(device, non_blocking=True) for tensor in batch]
        if arrived is not None:
            yield arrived
        compute.wait_stream(copy)  # What is queued from now on waits for the copy.
        for tensor in coming:
            tensor.record_stream(compute)  # Its memory is not reused while `compute` may read it.
        arrived = coming
    if arrived is not None:
        yield arrived


def show_progress(label: str, done: int, total: int, loss: Tensor) -> None:
    """A terminal sees the bar grow, a file only its end. Reading `loss` waits for the device."""
    is_terminal = sys.stdout.isatty()
    if done == total or (is_terminal and done % 10 == 0):
        line = f"{label} [{'#' * (30 * done // total):30}] loss {loss.item() / done:.3f}"
        print("\r" * is_terminal + line, end="\n" if done == total else "", flush=True)


@torch.no_grad()
def percent_right(model: nn.Module, data: TensorDataset, device: torch.device) -> float:
    model.eval()
    batches = on_device(DataLoader(data, 250), device)
    return 100 * sum(int((model(x).argmax(1) == y).sum()) for x, y in batches) / len(data)


def run(args: argparse.Namespace) -> None:
    torch.manual_seed(0)
    loader = DataLoader(read(args.data, "train", args.limit), batch_size=64, shuffle=True)
    test_data = read(args.data, "t10k", args.limit)
    model = network().to(args.device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, args.epochs * len(loader))

    # To go on as if it had never stopped, it needs all of these, and the generator that shuffles.
    parts: dict[str, Any] = {"model": model, "optimizer": optimizer, "schedule": schedule}
    plan, epochs_done = {"epochs": args.epochs, "limit": args.limit}, 0
    if args.checkpoint.exists():
        saved = torch.load(args.checkpoint, map_location="cpu")
        if saved["plan"] != plan:
            sys.exit(f"{args.checkpoint} is of a run with {saved['plan']}; name another checkpoint")
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        torch.set_rng_state(saved["generator"])
        epochs_done = saved["epochs_done"]
        print(f"Resuming from {args.checkpoint} after epoch {epochs_done}")

    for epoch in range(epochs_done + 1, args.epochs + 1):
        model.train()
        total_loss = torch.zeros((), device=args.device)
        for step, (images, labels) in enumerate(on_device(loader, args.device), 1):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
            schedule.step()
            total_loss += loss.detach()
            show_progress(f"epoch {epoch}/{args.epochs}", step, len(loader), total_loss)
        saved = {name: part.state_dict() for name, part in parts.items()}
        saved.update(plan=plan, epochs_done=epoch, generator=torch.get_rng_state())
        torch.save(saved, args.checkpoint)  # It replaces the old file in one step.
    print(f"Test accuracy: {percent_right(model, test_data, args.device):.2f}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--device", type=torch.device, default="cpu", help="such as sim:0")
    parser.add_argument("--checkpoint", type=Path, default="fashion_cnn.pt")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--limit", type=int, help="use only this many images")
    args = parser.parse_args()
    if not (args.data / "train-images-idx3-ubyte.gz").exists():
        parser.error(f"{args.data} lacks Fashion-MNIST; Debian has it as dataset-fashion-mnist")
    try:
        run(args)
    except KeyboardInterrupt:
        sys.exit("\nStopped. The same command resumes after the last whole epoch.")


if __name__ == "__main__":
    main()
