"""Short runs that give the same numbers on TensorGlass and on PyTorch.

Run with a Python that has PyTorch, this rewrites pytorch_results.json. Each scenario is a function
of the `torch` module.
"""

import copy
import functools
import json
import warnings
from pathlib import Path

RESULTS = Path(__file__).with_name("pytorch_results.json")

OPTIMIZERS = [
    "SGD(p, lr=0.1)",
    "SGD(p, lr=0.1, momentum=0.9, dampening=0.3, weight_decay=0.1)",
    "SGD(p, lr=0.05, momentum=0.8, nesterov=True, maximize=True, weight_decay=0.1)",
    "Adam(p, lr=0.1)",
    "Adam(p, lr=0.1, betas=(0.3, 0.5), eps=0.01, weight_decay=0.2, amsgrad=True)",
    "Adam(p, lr=torch.tensor(0.125), maximize=True, weight_decay=0.1, decoupled_weight_decay=True)",
    "AdamW(p, lr=0.1)",
    "AdamW(p, lr=0.1, weight_decay=0.3, amsgrad=True, maximize=True, foreach=True)",
    "RMSprop(p)",
    "RMSprop(p, alpha=0.8, centered=True, weight_decay=0.1)",
    "RMSprop(p, momentum=0.5, maximize=True, eps=0.1)",
    "RMSprop(p, momentum=0.5, centered=True)",
    "Adagrad(p)",
    "Adagrad(p, 0.3, lr_decay=0.2, weight_decay=0.1, initial_accumulator_value=2, maximize=True)",
    "Adadelta(p)",
    "Adadelta(p, lr=0.5, rho=0.6, eps=0.01, weight_decay=0.1, maximize=True)",
]

SCHEDULES = [
    "StepLR(o, 3, 0.5)",
    "MultiStepLR(o, [0, 2, 5, 5], 0.5)",
    "ExponentialLR(o, 0.9)",
    "ConstantLR(o, 0.25, 7)",
    "LinearLR(o, 0.25, 0.75, 8)",
    "PolynomialLR(o, 8, 2.0)",
    "LambdaLR(o, lambda n: 1 / (n + 2))",
    "MultiplicativeLR(o, [lambda n: 0.9, lambda n: 1 - 0.01 * n])",
    "CosineAnnealingLR(o, 3, 0.01)",
    "CosineAnnealingWarmRestarts(o, 2, 2, 0.01)",
    "CosineAnnealingWarmRestarts(o, 4)",
    "OneCycleLR(o, [2, 3], total_steps=12)",
    "OneCycleLR(o, 2, epochs=3, steps_per_epoch=4, three_phase=True, anneal_strategy='linear')",
    "CyclicLR(o, 0.1, [1, 2], 2, 3, 'triangular2')",
    "CyclicLR(o, 0.1, 1, 2, mode='exp_range', gamma=0.9, cycle_momentum=False)",
    "ReduceLROnPlateau(o, factor=0.5, patience=1, threshold=0.1, cooldown=1, min_lr=[0.2, 0])",
    "ReduceLROnPlateau(o, 'max', patience=2, threshold=0.5, threshold_mode='abs')",
    "SequentialLR(o, [LinearLR(o, 0.1, 1, 3), CosineAnnealingLR(o, 5), StepLR(o, 2)], [3, 7])",
    "SequentialLR(o, [ConstantLR(o), LambdaLR(o, lambda n: 2 - 0.1 * n)], [2])",
    "SequentialLR(o, [ExponentialLR(o, 0.5), CosineAnnealingWarmRestarts(o, 3)], [4])",
    "ChainedScheduler([ConstantLR(o, 0.5, 4), ExponentialLR(o, 0.9), CosineAnnealingLR(o, 20)])",
]
MEASURES = [5, 4, 3.9, 3.8, 3.7, 3.7, 3.7, 1, 1, 6, 1, 1]

# In these, `a` is a 4 by 4 tensor of the dtype under test, and `w` a float32 one.
CALLS = """
a @ w; a @ w[0]; a[0] @ w[0]; a[None] @ w; torch.mm(a, w); torch.addmm(w, a, w); a.mv(a[0])
torch.bmm(a[None], w[None]); torch.baddbmm(w[None], a[None], w[None]); F.linear(a, w, w[0])
torch.einsum('ij,jk', a, w); torch.tensordot(a, a, 1); torch.outer(a[0], w[0]); a[0].dot(a[0])
torch.addmv(a[0], a, a[0]); F.bilinear(a, a, a[None]); torch.mm(a, a, out=a.detach().clone())
F.conv1d(a[None], w[..., None], w[0]); F.conv1d(a[None], w[..., None], padding='same')
F.conv2d(a[None], w[None, None], w[0, :1]); F.conv2d(a[None], w[None, None, :3, :3], padding='same')
F.conv_transpose1d(a[None], w[..., None]); F.conv_transpose2d(a[None], w[None, None])
F.scaled_dot_product_attention(a[None, None], w[None, None], w[None, None], is_causal=True)
F.scaled_dot_product_attention(a[None], w[None], w[None], attn_mask=w); F.prelu(a, w[0])
a + w; a * 2; a.relu(); a.exp(); a.pow(2); a.sum(); a.mean(); a.cumsum(0); a.softmax(0); a.norm()
a.log_softmax(0); a.logsumexp(0); a.var(); a.prod(); a.prod(0); a.prod(dtype=torch.half); a.trace()
F.gelu(a); F.softplus(a); F.normalize(a); F.cosine_similarity(a, w); F.dropout(a, 0.0)
F.layer_norm(a, (4,), w[0], w[1]); F.group_norm(a, 2, w[0], w[1]); F.rms_norm(a, (4,), w[0])
F.batch_norm(a, None, None, w[0], w[1], True); F.instance_norm(a[None], weight=w[0], bias=w[1])
F.batch_norm(a, w[0].detach(), w[1].detach(), w[0], w[1]); F.embedding(i, a)
F.max_pool2d(a[None], 2); F.avg_pool2d(a[None], 2); F.adaptive_avg_pool2d(a[None], 1)
F.interpolate(a[None, None], scale_factor=2); F.interpolate(a[None], 5, mode='linear')
F.pad(a, (1, 1)); F.pad(a, (1, 1), 'reflect'); F.pad(a[None], (1, 1, 1, 1), 'reflect')
F.pad(a, (1, 1), 'replicate'); F.pad(a[None], (1, 1, 1, 1), 'replicate')
F.pad(a, (1, 1), 'circular')
F.pad(a[None, None], (0,) * 6, 'replicate'); F.pad(a[None, None], (0,) * 6, 'reflect')
F.cross_entropy(a, i); F.cross_entropy(a, i, w[0].detach(), label_smoothing=0.1); F.nll_loss(a, i)
F.nll_loss(a[..., None], i[:, None]); F.mse_loss(a, w); F.l1_loss(a, w); F.huber_loss(a, w)
F.smooth_l1_loss(a, w); F.kl_div(a, w, reduction='sum'); F.binary_cross_entropy(a, w)
F.binary_cross_entropy_with_logits(a, w); F.pairwise_distance(a, a)
torch.cat([a, a]); torch.cat([w, a]); torch.stack([a, w]); torch.hstack([a, w])
torch.cat([i, a[0]])
a.index_copy(0, i, w); w.index_copy(0, i, a); torch.addcmul(a, w, w); torch.where(w > 0.5, a, w)
torch.rnn_tanh_cell(a, w, w, w, w[0], w[1]); torch.gru_cell(a, w, w.repeat(3, 1), w.repeat(3, 1))
torch.lstm_cell(a, (w, w), w.repeat(4, 1), w.repeat(4, 1))[0]
torch.gru(a[None], w[None], [w.repeat(3, 1)] * 2, False, 1, 0.0, True, False, False)[0]
torch.rnn_tanh(a[None], w[None], [w, w], False, 1, 0.0, True, False, False)[0]
"""
CALLS = [call for line in CALLS.strip().splitlines() for call in line.split("; ")]


def plain(value):
    """`value` as JSON holds it."""
    if hasattr(value, "tolist"):
        return {"dtype": str(value.dtype), "values": plain(value.tolist())}
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return float(f"{value:.11g}") if isinstance(value, float) else value


def descend(torch, text):
    """Six steps in two groups, with a parameter that sits out some and one that has no gradient."""
    x, late, idle = (
        torch.tensor(values, dtype=torch.float64, requires_grad=True)
        for values in ([1.0, -2.0, 0.5], [3.0], [7.0])
    )
    p = [{"params": [x, idle]}, {"params": late, "lr": 0.02}]
    optimizer = eval(text, vars(torch.optim) | {"p": p, "torch": torch})
    for step in range(6):
        optimizer.zero_grad()
        (
            (x * (step + 1)).sin().sum() + (late.square().sum() if step in (2, 3, 5) else 0)
        ).backward()
        optimizer.step()
    return plain({"parameters": [x, late, idle], "saved": optimizer.state_dict()})


def two_groups(torch, kind="SGD"):
    groups = [{"params": torch.zeros(1), "lr": rate} for rate in (1.0, 0.3)]
    return torch.optim.SGD(groups, momentum=0.5) if kind == "SGD" else torch.optim.Adam(groups)


def schedule_of(torch, text, optimizer):
    return eval(text, vars(torch.optim.lr_scheduler) | {"o": optimizer})


def advance(schedule, steps):
    seen = []
    for step in steps:
        schedule.optimizer.step()
        schedule.step(*[MEASURES[step]] * (type(schedule).__name__ == "ReduceLROnPlateau"))
        group = schedule.optimizer.param_groups[-1]
        seen.append([*schedule.get_last_lr(), group.get("momentum") or group["betas"][0]])
    return seen


def follow(torch, text):
    """A schedule's rates: straight through, resumed from `last_epoch`, and after jumps."""
    optimizer = two_groups(torch, "Adam" if "three_phase" in text else "SGD")
    schedule = schedule_of(torch, text, optimizer)
    result = {"rates": [schedule.get_last_lr(), *advance(schedule, range(6))]}
    result["halfway"] = copy.deepcopy(schedule.state_dict())
    result["groups"] = optimizer.state_dict()["param_groups"]
    copied = copy.deepcopy(optimizer)
    result["rates"] += advance(schedule, range(6, 11))
    if not text.startswith(("Reduce", "Sequential", "Chained")):
        resumed = schedule_of(torch, text[:-1] + ", last_epoch=3)", copied)
        result["resumed"] = [resumed.get_last_lr(), *advance(resumed, range(2))]
        for epoch in (9, 1, 7.5 if "Restarts" in text else 7):
            schedule.step(epoch)
            result["rates"].append(schedule.get_last_lr())
    return plain(result)


def cast(torch, text):
    """The dtypes of a call's result and of its gradient, for each region and kind of argument."""
    seen = []
    for lower, own in [("bfloat16", "float32"), ("float16", "float16"), ("bfloat16", "bfloat16")]:
        w = torch.linspace(0.1, 0.9, 16).view(4, 4).requires_grad_("out=" not in text)
        names = {"torch": torch, "F": torch.nn.functional, "w": w, "i": torch.arange(4)}
        try:
            with torch.autocast("cpu", getattr(torch, lower)):
                result = eval(text, names | {"a": w.t().to(getattr(torch, own))})
            if result.requires_grad:
                result.sum().backward()
            seen.append([str(result.dtype), round(result.double().abs().mean().item(), 4)])
        except RuntimeError:
            seen.append(["error", 0])
    return seen


def scale_losses(torch):
    """Training in float16, from a scale so large that the first steps overflow."""
    w = torch.linspace(-1, 1, 8).view(4, 2).requires_grad_()
    optimizer = torch.optim.SGD([w], lr=0.1)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**18, growth_interval=3)
    seen = []
    for _ in range(12):
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.float16):
            loss = torch.nn.functional.mse_loss(torch.ones(3, 4) @ w, torch.ones(3, 2))
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        seen.append([scaler.get_scale(), loss.item()])
    return plain({"seen": seen, "saved": scaler.state_dict()})


def record(torch):
    scenarios = {"scaler": scale_losses}
    for run, texts in ((descend, OPTIMIZERS), (follow, SCHEDULES), (cast, CALLS)):
        scenarios |= {text: functools.partial(run, text=text) for text in texts}
    lines = [f"{json.dumps(name)}: {json.dumps(run(torch))}" for name, run in scenarios.items()]
    RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    record(__import__("torch"))
