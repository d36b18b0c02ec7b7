"""The programs of the chapter "FlashAttention". They run on PyTorch too."""

# mypy: ignore-errors
import math

import torch
import torch.nn.functional as F
from torch.autograd.graph import saved_tensors_hooks

torch.manual_seed(0)


def saved_kib(attend, tokens):
    """The size of the storages that a call saves for backward, apart from its arguments."""
    q, k, v = (torch.randn(1, 1, tokens, 64, requires_grad=True) for _ in range(3))
    storages = {}

    def note(tensor):
        storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with saved_tensors_hooks(note, lambda tensor: tensor):
        attend(q, k, v)
    arguments = [each.data_ptr() for each in (q, k, v)]
    return sum(size for address, size in storages.items() if address not in arguments) // 1024


print("== plain")


# [plain]
def plain(q, k, v):
    scores = q @ k.mT / math.sqrt(q.size(-1))  # [tokens, tokens]
    return scores.softmax(-1) @ v


for tokens in (512, 1024, 2048):
    print(
        f"{tokens:4} tokens: plain saves {saved_kib(plain, tokens):5} KiB, and the operator",
        f"{saved_kib(F.scaled_dot_product_attention, tokens)} KiB",
    )
# [plain]

print("== online")
# [online]
scores = torch.tensor([1.0, 3.0, 2.0, 5.0, 4.0, 0.0])
largest, total = -math.inf, 0.0
for tile in scores.split(2):
    now = max(largest, tile.max().item())
    total = total * math.exp(largest - now) + (tile - now).exp().sum().item()
    largest = now
    print(f"largest {largest}, total {total:.4f}")
print(f"in one go:   total {(scores - scores.max()).exp().sum().item():.4f}")
# [online]

print("== forward")


# [forward]
def flash_forward(q, k, v, tile=32):
    outputs, logsumexps = [], []
    for queries in (q / math.sqrt(q.size(-1))).split(tile):  # Each can go to another core.
        largest = torch.full((len(queries), 1), -math.inf)
        total, output = 0, 0
        for keys, values in zip(k.split(tile), v.split(tile), strict=True):
            scores = queries @ keys.T  # [tile, tile]
            now = largest.maximum(scores.amax(1, keepdim=True))
            shrink, weights = (largest - now).exp(), (scores - now).exp()
            total = total * shrink + weights.sum(1, keepdim=True)
            output = output * shrink + weights @ values
            largest = now
        outputs.append(output / total)
        logsumexps.append(largest + total.log())
    return torch.cat(outputs), torch.cat(logsumexps)


q, k, v = torch.randn(3, 100, 16)
output, logsumexp = flash_forward(q, k, v)
print(torch.allclose(output, plain(q, k, v), atol=1e-5))
# [forward]

print("== backward")


# [backward]
def flash_backward(grad, q, k, v, output, logsumexp, tile=32):
    scale = 1 / math.sqrt(q.size(-1))
    dq, dk, dv = torch.zeros_like(q), torch.zeros_like(k), torch.zeros_like(v)
    delta = (grad * output).sum(1, keepdim=True)
    for j in (slice(first, first + tile) for first in range(0, len(k), tile)):
        for i in (slice(first, first + tile) for first in range(0, len(q), tile)):
            weights = (q[i] @ k[j].T * scale - logsumexp[i]).exp()  # Computed again.
            dscores = weights * (grad[i] @ v[j].T - delta[i]) * scale
            dv[j] += weights.T @ grad[i]
            dk[j] += dscores.T @ q[i]
            dq[i] += dscores @ k[j]
    return dq, dk, dv


grad = torch.randn(100, 16)
ours = flash_backward(grad, q, k, v, output, logsumexp)
autograds = torch.func.vjp(plain, q, k, v)[1](grad)
print([torch.allclose(a, b, atol=1e-5) for a, b in zip(ours, autograds, strict=True)])
# [backward]

print("== chosen")
# [chosen]
x = torch.randn(1, 1, 8, 8, requires_grad=True)
for options in ({}, {"is_causal": True}, {"dropout_p": 0.1}):
    print(options, F.scaled_dot_product_attention(x, x, x, **options).grad_fn.name())
# [chosen]

print("== halves")
# [halves]
(a, log_a), (b, log_b) = flash_forward(q, k[:50], v[:50]), flash_forward(q, k[50:], v[50:])
share = (log_a - log_b).sigmoid()  # The first half's share of the total.
print(torch.allclose(share * a + (1 - share) * b, output, atol=1e-5))
# [halves]
