"""Proximal policy optimisation: a point must reach the origin, choosing a gear and a push."""

import torch
from torch import nn
from torch.distributions import Categorical, Normal, TransformedDistribution, kl_divergence
from torch.distributions.transforms import TanhTransform
from torch.nn.utils import parameters_to_vector
from torch.utils.data import BatchSampler, SubsetRandomSampler

torch.manual_seed(1)
WORLDS, STEPS, GAMMA, LAMBDA = 16, 12, 0.95, 0.9
GEARS = torch.tensor([0.05, 0.15, 0.4])


def layer(inputs, outputs, gain=2**0.5):
    linear = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(linear.weight, gain)
    nn.init.constant_(linear.bias, 0.0)
    return linear


class Agent(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(layer(2, 32), nn.Tanh(), layer(32, 32), nn.Tanh())
        self.gear, self.push, self.value = layer(32, 3, 0.01), layer(32, 2, 0.01), layer(32, 1, 1)
        self.log_std = nn.Parameter(torch.full((2,), -0.5))

    def forward(self, state):
        hidden = self.body(state)
        push = Normal(self.push(hidden), self.log_std.exp())
        return (
            Categorical(logits=self.gear(hidden)),
            TransformedDistribution(push, [TanhTransform(cache_size=1)]),
            self.value(hidden).squeeze(-1),
        )


@torch.no_grad()
def roll_out(agent):
    state = torch.rand(WORLDS, 2) * 2 - 1
    records = []
    for _ in range(STEPS):
        gears, pushes, value = agent(state)
        gear, push = gears.sample(), pushes.sample()
        log_prob = gears.log_prob(gear) + pushes.log_prob(push).sum(-1)
        after = (state + GEARS[gear].unsqueeze(-1) * push).clamp(-2, 2)
        records.append((state, gear, push, log_prob, value, -after.norm(dim=-1)))
        state = after
    states, gears, pushes, log_probs, values, rewards = map(torch.stack, zip(*records, strict=True))
    advantages = torch.zeros_like(rewards)
    running, following = 0, agent(state)[2]
    for step in reversed(range(STEPS)):
        delta = rewards[step] + GAMMA * following - values[step]
        advantages[step] = running = delta + GAMMA * LAMBDA * running
        following = values[step]
    batch = (states, gears, pushes, log_probs, advantages, advantages + values)
    return [part.flatten(0, 1) for part in batch], rewards.sum(0).mean()


agent = Agent().share_memory()
optimizer = torch.optim.Adam(agent.parameters(), lr=5e-3, eps=1e-5)
for update in range(5):
    (states, gears, pushes, old_log_probs, advantages, returns), score = roll_out(agent)
    std, mean = torch.std_mean(advantages)
    advantages = (advantages - mean) / (std + 1e-8)
    with torch.no_grad():
        before = agent(states)[0]
    for rows in BatchSampler(SubsetRandomSampler(range(len(states))), 48, drop_last=True):
        gear, push, value = agent(states[rows])
        log_prob = gear.log_prob(gears[rows]) + push.log_prob(pushes[rows]).sum(-1)
        ratio = (log_prob - old_log_probs[rows]).exp()
        gain = torch.min(ratio * advantages[rows], ratio.clip(0.8, 1.2) * advantages[rows])
        entropy = gear.entropy() + push.base_dist.entropy().sum(-1)
        loss = 0.5 * nn.functional.huber_loss(value, returns[rows]) - (gain + 0.01 * entropy).mean()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
        optimizer.step()
    moved = kl_divergence(before, agent(states)[0]).mean().item()
    print(f"update {update} return {score:.4f} loss {loss.item():.4f} kl {moved:.5f}")
print(f"weights {parameters_to_vector(agent.parameters()).norm().item():.4f}")
