"""Times a DistributedDataParallel step on two processes, beside PyTorch's.

python tests/bench/ddp_step.py PYTHON_THAT_HAS_TORCH

The two libraries take turns. Each process has one thread. A step is forward, backward and AdamW,
with every default left as it is.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any


def mlp(torch: Any) -> tuple[Any, Any, Any]:
    """1.9 million parameters, and 128 examples for each rank."""
    nn = torch.nn
    layers = nn.Linear(784, 1024), nn.ReLU(), nn.Linear(1024, 1024), nn.ReLU(), nn.Linear(1024, 10)
    return nn.Sequential(*layers), torch.randn(128, 784), torch.randint(10, (128,))


def gpt(torch: Any) -> tuple[Any, Any, Any]:
    """4 layers of width 256, 4.2 million parameters, and 4 runs of 128 tokens for each rank."""
    nn, width, heads, words, length = torch.nn, 256, 4, 2048, 128

    class Block(nn.Module):  # type: ignore[name-defined, misc]
        def __init__(self) -> None:
            super().__init__()
            self.qkv = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
            self.out = nn.Linear(width, width)
            up, down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
            self.mlp = nn.Sequential(nn.LayerNorm(width), up, nn.GELU(), down)

        def forward(self, x: Any) -> Any:
            q, k, v = (t.unflatten(2, (heads, -1)).transpose(1, 2) for t in self.qkv(x).chunk(3, 2))
            mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + self.out(mixed.transpose(1, 2).flatten(2))
            return x + self.mlp(x)

    class GPT(nn.Module):  # type: ignore[name-defined, misc]
        def __init__(self) -> None:
            super().__init__()
            self.words, self.places = nn.Embedding(words, width), nn.Embedding(length, width)
            blocks = (Block() for _ in range(4))
            self.rest = nn.Sequential(*blocks, nn.LayerNorm(width), nn.Linear(width, words))

        def forward(self, tokens: Any) -> Any:
            return self.rest(self.words(tokens) + self.places(torch.arange(length))).flatten(0, 1)

    return GPT(), torch.randint(words, (4, length)), torch.randint(words, (4 * length,))


MODELS: dict[str, Callable[[Any], tuple[Any, Any, Any]]] = {"MLP": mlp, "GPT": gpt}


def run_rank(library: str, rank: int, store: str, seconds: float) -> None:
    """Prints, for each model, the median seconds of a step and the loss after four steps."""
    torch, dist = map(importlib.import_module, (library, f"{library}.distributed"))
    torch.set_num_threads(1)
    dist.init_process_group("gloo", f"file://{store}", world_size=2, rank=rank)
    results = {}
    for name, make in MODELS.items():
        torch.manual_seed(rank)
        module, inputs, targets = make(torch)
        model = torch.nn.parallel.DistributedDataParallel(module)
        optimizer = torch.optim.AdamW(model.parameters(), 1e-4)
        times: list[float] = []
        losses, count = [], torch.tensor(4)
        while len(times) < count:
            start = time.perf_counter()
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(inputs), targets)
            loss.backward()
            optimizer.step()
            times.append(time.perf_counter() - start)
            losses.append(loss.item())
            if len(times) == 4:  # Those were to warm up.
                dist.broadcast(count.add_(3 + int(seconds / times[-1])), 0)
        results[name] = statistics.median(times[4:]), losses[3]
    print(json.dumps(results))
    dist.barrier()
    dist.destroy_process_group()


def run_job(python: str, library: str, seconds: float) -> dict[str, list[float]]:
    """What rank 0 of one job prints."""
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        command = [python, __file__, "--rank", library, f"{folder}/store", str(seconds)]
        ranks = [
            subprocess.Popen([*command, str(rank)], stdout=subprocess.PIPE, env=environment)
            for rank in range(2)
        ]
        outputs = [rank.communicate()[0] for rank in ranks]
    if any(rank.returncode for rank in ranks):
        sys.exit(f"a rank of {library} failed")
    return dict(json.loads(outputs[0].splitlines()[-1]))


def main() -> None:
    """Prints a row for each model."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="a Python that has PyTorch")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1.5, help="for each model in each round")
    arguments = parser.parse_args()
    jobs = [(sys.executable, "tensorglass"), (arguments.peer, "torch")] * arguments.rounds
    results = [run_job(*job, arguments.seconds) for job in jobs]
    print(f"{'':5}{'ours, ms':>10}{'PyTorch, ms':>13}{'speed':>7}   losses after four steps")
    for name in MODELS:
        ours, theirs = (statistics.median(r[name][0] for r in results[i::2]) for i in (0, 1))
        losses = f"{results[0][name][1]:.4f} {results[1][name][1]:.4f}"
        print(f"{name:5}{ours * 1e3:10.1f}{theirs * 1e3:13.1f}{theirs / ours:7.2f}   {losses}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--rank"]:
        run_rank(sys.argv[2], int(sys.argv[5]), sys.argv[3], float(sys.argv[4]))
    else:
        main()
