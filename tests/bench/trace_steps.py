"""Measures what it costs to trace two steps of a long run of GPT-2.

Each round takes two steps with no trace, two while a trace waits for its steps, and two that it
records, and then writes the page. The rounds spread a change in the machine's mood over all three.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tensorglass as torch
from tensorglass import nn
from tensorglass.nn import functional as F


class Block(nn.Module):
    """Causal self-attention and a perceptron, each with a residual connection."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.ln_1, self.ln_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.c_attn, self.c_proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Maps [batch, tokens, width] to the same."""
        parts = self.c_attn(self.ln_1(x)).chunk(3, -1)
        q, k, v = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        attended = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.c_proj(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(self.ln_2(x))


class GPT2(nn.Module):
    """The model of 124 million parameters, at the default sizes."""

    def __init__(self, width: int, vocabulary: int) -> None:
        super().__init__()
        self.wte, self.wpe = nn.Embedding(vocabulary, width), nn.Embedding(1024, width)
        self.h = nn.Sequential(*(Block(width, heads=12) for _ in range(12)))
        self.ln_f = nn.LayerNorm(width)
        nn.init.normal_(self.wte.weight, std=0.02)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """The logits of each next token."""
        x = self.wte(tokens) + self.wpe(torch.arange(tokens.shape[1]))
        return F.linear(self.ln_f(self.h(x)), self.wte.weight)


def seconds(work: Callable[[], object]) -> float:
    """How long one call takes."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    """Prints the median time of each kind of step."""
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"batch": 1, "tokens": 256, "width": 768, "vocabulary": 50257, "rounds": 5}
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--values", action="store_true", help="also record what tensors hold")
    parser.add_argument("--page", type=Path, help="keep the last page in this file")
    args = parser.parse_args()

    model = GPT2(args.width, args.vocabulary)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    tokens = torch.randint(args.vocabulary, (args.batch, args.tokens + 1))

    def step() -> None:
        optimizer.zero_grad()
        F.cross_entropy(model(tokens[:, :-1]).flatten(0, 1), tokens[:, 1:].flatten()).backward()
        optimizer.step()

    step()
    step()
    untraced, waiting, recorded, writing = [], [], [], []
    with tempfile.TemporaryDirectory() as folder:
        page = args.page or Path(folder, "steps.html")
        for _ in range(args.rounds):
            untraced += [seconds(step), seconds(step)]
            trace = torch.trace(steps="3-4", values=args.values).start()
            waiting += [seconds(step), seconds(step)]
            recorded += [seconds(step), seconds(step)]
            trace.stop()
            writing.append(seconds(lambda trace=trace: trace.save(page)))
        size = page.stat().st_size

    base = statistics.median(untraced)
    print(f"{'a step':<32}{'median, ms':>12}{'least, ms':>12}{'cost':>8}")
    kinds = {"with no trace": untraced, "outside the chosen steps": waiting, "recorded": recorded}
    for name, times in kinds.items():
        middle = statistics.median(times)
        print(f"{name:<32}{middle * 1e3:>12.1f}{min(times) * 1e3:>12.1f}{middle / base - 1:>8.1%}")
    print(
        f"\nWriting the page of {len(trace.events()):,} events and {size / 1e6:.1f} MB takes "
        f"{min(writing):.2f} s, and {writing[0]:.2f} s the first time, which measures the roofline."
    )


if __name__ == "__main__":
    main()
