"""Trains with Accelerate or Lightning, as one of two processes that `torchrun` has started.

two_processes.py LIBRARY FOLDER. The first process leaves its losses in FOLDER/losses.json.
"""

import json
import sys
from pathlib import Path

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


def model_and_loader():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.GELU(), nn.Linear(16, 1))
    x = torch.randn(64, 4)
    return model, DataLoader(TensorDataset(x, x.sin().sum(1, keepdim=True)), 8, shuffle=True)


def accelerate(folder):
    from accelerate import Accelerator

    accelerator = Accelerator(cpu=True, gradient_accumulation_steps=2)
    model, loader = model_and_loader()
    optimizer = torch.optim.SGD(model.parameters(), 0.05, momentum=0.9)
    model, optimizer, loader = accelerator.prepare(model, optimizer, loader)
    assert isinstance(model, nn.parallel.DistributedDataParallel)
    losses = []
    for _ in range(2):
        for x, y in loader:
            with accelerator.accumulate(model):
                accelerator.backward(loss := nn.functional.mse_loss(model(x), y))
                if accelerator.sync_gradients:
                    accelerator.clip_grad_norm_(model.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
            losses.append(accelerator.gather(loss.detach()[None]).mean().item())
        accelerator.save_state(folder / "state")
        accelerator.wait_for_everyone()
        accelerator.load_state(folder / "state")
    return losses


def lightning(folder):
    import lightning

    network, loader = model_and_loader()
    losses = []

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.network = network

        def training_step(self, batch, _):
            assert isinstance(self.trainer.strategy.model, nn.parallel.DistributedDataParallel)
            loss = nn.functional.mse_loss(self.network(batch[0]), batch[1])
            losses.append(self.all_gather(loss.detach()).mean().item())
            return loss

        def validation_step(self, batch, _):
            self.log(
                "loss", nn.functional.mse_loss(self.network(batch[0]), batch[1]), sync_dist=True
            )

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.05, momentum=0.9)

    trainer = lightning.Trainer(
        accelerator="cpu",
        devices=2,
        strategy="ddp",
        max_epochs=2,
        accumulate_grad_batches=2,
        gradient_clip_val=1.0,
        default_root_dir=folder,
        logger=False,
        enable_progress_bar=False,
    )
    trainer.fit(Model(), loader, DataLoader(loader.dataset, 16))
    return [*losses, trainer.callback_metrics["loss"].item()]


if __name__ == "__main__":
    library, folder = sys.argv[1], Path(sys.argv[2])
    found = {"accelerate": accelerate, "lightning": lightning}[library](folder)
    assert torch.distributed.get_world_size() == 2
    if torch.distributed.get_rank() == 0:
        (folder / "losses.json").write_text(json.dumps(found))
