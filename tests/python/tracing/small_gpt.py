"""A small GPT in which a test can plant a fault. As a script, it trains two layers for a step.

`small_gpt_pytorch.json.gz` is that script on PyTorch 2.14.1, as our recorder wrote it:

    python record_pytorch.py small_gpt_pytorch.json small_gpt.py
"""

import math

try:
    import tensorglass as torch
except ImportError:
    import torch

nn = torch.nn
WORDS, LENGTH, WIDTH, HEADS = 24, 8, 16, 2


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.out = nn.Linear(WIDTH, WIDTH)
        self.register_buffer("future", torch.ones(LENGTH, LENGTH).triu(1).bool())
        self.is_fused = False

    def forward(self, x):
        q, k, v = (t.unflatten(2, (HEADS, -1)).transpose(1, 2) for t in self.qkv(x).chunk(3, 2))
        if self.is_fused:
            y = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        else:
            scores = q @ k.transpose(2, 3) / math.sqrt(WIDTH // HEADS)
            y = scores.masked_fill(self.future, -math.inf).softmax(-1) @ v
        return self.out(y.transpose(1, 2).reshape(x.shape))


class MLP(nn.Module):
    def __init__(self):
        super().__init__()
        self.up = nn.Linear(WIDTH, 4 * WIDTH)
        self.down = nn.Linear(4 * WIDTH, WIDTH)
        self.fault = lambda hidden: hidden

    def forward(self, x):
        return self.down(self.fault(nn.functional.gelu(self.up(x))))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.ln_1, self.attn = nn.LayerNorm(WIDTH), Attention()
        self.ln_2, self.mlp = nn.LayerNorm(WIDTH), MLP()

    def forward(self, x):
        x = x + self.attn(self.ln_1(x))
        return x + self.mlp(self.ln_2(x))


class GPT(nn.Module):
    def __init__(self, layers=12):
        super().__init__()
        self.wte = nn.Embedding(WORDS, WIDTH)
        self.h = nn.ModuleList(Block() for _ in range(layers))
        self.ln_f = nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH, WORDS, bias=False)
        self.run_block = lambda block, x: block(x)
        with torch.no_grad():  # Both libraries get the same weights, whatever their generators.
            for number, (name, weight) in enumerate(self.named_parameters()):
                noise = (torch.arange(weight.numel()) ** 2 * 7919 + number * 31) % 1009 / 1009 - 0.5
                if "ln_" not in name:
                    weight.copy_(0.4 * noise.view_as(weight))

    def forward(self, tokens):
        x = self.wte(tokens[:, :-1])
        for block in self.h:
            x = self.run_block(block, x)
        logits = self.head(self.ln_f(x))
        return nn.functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())


def batch_of(rows):
    return (torch.arange(rows * (LENGTH + 1)) ** 2 % 97 % WORDS).view(rows, -1)


def train(model, optimizer, steps=1, rows=2, after=lambda loss: None):
    tokens = batch_of(rows).to(model.head.weight.device)
    for _ in range(steps):
        loss = model(tokens)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        after(loss)


if __name__ == "__main__":
    gpt = GPT(layers=2)
    gpt.h[1].attn.is_fused = True
    train(gpt, torch.optim.AdamW(gpt.parameters()))
