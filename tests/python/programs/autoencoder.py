"""A convolutional variational autoencoder that learns to draw blobs."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.distributions import Independent, Normal, kl_divergence
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, TensorDataset, random_split

torch.manual_seed(0)


def blobs(count, size=16):
    axis = torch.linspace(-1, 1, size)
    grid = torch.stack(torch.meshgrid(axis, axis, indexing="ij"), dim=-1)
    centres = torch.empty(count, 1, 1, 2).uniform_(-0.5, 0.5)
    return torch.exp(-8 * torch.linalg.norm(grid - centres, dim=-1).square()).unsqueeze(1)


class VAE(nn.Module):
    def __init__(self, latent=4):
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Conv2d(1, 8, 4, stride=2, padding=1),
            nn.GroupNorm(2, 8),
            nn.SiLU(),
            nn.Conv2d(8, 16, 4, stride=2, padding=1),
            nn.SiLU(),
            nn.Flatten(),
            nn.LazyLinear(2 * latent),
        )
        self.decoder = nn.Sequential(
            nn.Linear(latent, 16 * 4 * 4),
            nn.Unflatten(1, (16, 4, 4)),
            nn.ConvTranspose2d(16, 8, 4, stride=2, padding=1),
            nn.ELU(),
            nn.utils.parametrizations.weight_norm(nn.Conv2d(8, 4, 3, padding=1)),
            nn.PixelShuffle(2),
        )

    def forward(self, images):
        mean, scale = self.encoder(images).chunk(2, dim=1)
        posterior = Independent(Normal(mean, F.softplus(scale) + 1e-4), 1)
        return self.decoder(posterior.rsample()), posterior


def negative_elbo(model, images):
    logits, posterior = model(images)
    prior = Independent(Normal(torch.zeros(4), torch.ones(4)), 1)
    error = F.binary_cross_entropy_with_logits(logits, images, reduction="none")
    return (error.flatten(1).sum(1) + kl_divergence(posterior, prior)).mean()


train, test = random_split(TensorDataset(blobs(80)), [0.8, 0.2])
loader = DataLoader(train, batch_size=16, shuffle=True, drop_last=True)
model = VAE()
model(blobs(1))
averaged = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(0.5))
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, epochs=4, steps_per_epoch=4)

for epoch in range(4):
    losses = []
    for (images,) in loader:
        loss = negative_elbo(model, images)
        optimizer.zero_grad(set_to_none=True)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 50.0)
        optimizer.step()
        schedule.step()
        averaged.update_parameters(model)
        losses.append(loss.detach())
    print(f"epoch {epoch} loss {torch.stack(losses).mean():.4f}")

averaged.eval()
with torch.inference_mode():
    (images,) = next(iter(DataLoader(test, batch_size=len(test))))
    print(f"held out {negative_elbo(averaged, images):.4f}")
    ends = averaged(images[:2])[1].mean
    path = torch.lerp(ends[0], ends[1], torch.linspace(0, 1, 5)[:, None])
    drawn = averaged.module.decoder(path).sigmoid()
    print("brightness", *(f"{value:.4f}" for value in drawn.mean((1, 2, 3)).tolist()))
print(*model.decoder[4].state_dict())
