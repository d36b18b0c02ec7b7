"""Small training runs for the viewer to show."""

import tensorglass as torch

nn = torch.nn
F = nn.functional


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.ln_1, self.ln_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
        )

    def forward(self, x):
        qkv = self.qkv(self.ln_1(x)).unflatten(2, (3, self.heads, -1))
        mixed = F.scaled_dot_product_attention(*qkv.permute(2, 0, 3, 1, 4), is_causal=True)
        x = x + self.proj(mixed.transpose(1, 2).flatten(2))
        return x + self.mlp(self.ln_2(x))


class GPT(nn.Module):
    def __init__(self, layers=3, width=8, heads=2, words=16, context=4):
        super().__init__()
        self.wte, self.wpe = nn.Embedding(words, width), nn.Embedding(context, width)
        self.h = nn.ModuleList(Block(width, heads) for _ in range(layers))
        self.ln_f, self.head = nn.LayerNorm(width), nn.Linear(width, words, bias=False)

    def forward(self, tokens):
        x = self.wte(tokens) + self.wpe(torch.arange(tokens.size(1)))
        for block in self.h:
            x = block(x)
        return self.head(self.ln_f(x))


def train(model, steps):
    optimizer = torch.optim.AdamW(model.parameters())
    tokens = torch.randint(model.wte.num_embeddings, (2, model.wpe.num_embeddings + 1))
    for _ in range(steps):
        logits = model(tokens[:, :-1])
        loss = F.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def lesson():
    """A gradient to follow by eye, with a tour."""
    x = torch.label(torch.tensor([[1.0, 2.0], [-3.0, 0.5]]), "x")
    w = torch.label(torch.tensor([[0.5], [-1.0]], requires_grad=True), "w")
    hidden = torch.label(x @ w, "hidden")
    torch.note("Each row of x meets w, and gives one number.", hidden, panel="Values")
    loss = (hidden * 3 + hidden.square()).sum()
    torch.note("The graph now leads from the loss back to w.", panel="Graph")
    loss.backward()
    torch.note("This is how the loss moves with each weight.", w.grad, panel="Values")
