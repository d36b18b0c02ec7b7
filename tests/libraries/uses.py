"""A short, seeded use of each of several other libraries."""

import functools
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from architectures import fingerprint, summary
from torch import nn


def einops():
    from einops import reduce
    from einops.layers.torch import EinMix

    model = EinMix("b t c -> b s c", weight_shape="t s", t=4, s=3)
    return summary(model, reduce(model(torch.randn(2, 4, 6)), "b s (c 2) -> b s c", "max"))


def gpytorch():
    import gpytorch

    class Process(gpytorch.models.ExactGP):
        def __init__(self, x, y):
            super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
            self.mean = gpytorch.means.ConstantMean()
            self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.MaternKernel())

        def forward(self, x):
            return gpytorch.distributions.MultivariateNormal(self.mean(x), self.kernel(x))

    x = torch.linspace(0, 1, 20)
    y = (6 * x).sin() + torch.randn(20) / 10
    model = Process(x, y)
    evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    optimizer = torch.optim.Adam(model.parameters(), 0.1)
    for _ in range(5):
        optimizer.zero_grad()
        (-evidence(model(x), y)).backward()
        optimizer.step()
    with torch.no_grad():
        predicted = model.eval().likelihood(model(x + 0.02))
        return [*fingerprint(predicted.mean), *fingerprint(predicted.variance)]


def ignite():
    from ignite.engine import create_supervised_evaluator, create_supervised_trainer
    from ignite.metrics import Accuracy, Loss

    model, loss = nn.Linear(4, 3), nn.CrossEntropyLoss()
    rows = torch.utils.data.TensorDataset(torch.randn(32, 4), torch.randint(3, (32,)))
    loader = torch.utils.data.DataLoader(rows, 8, shuffle=True)
    create_supervised_trainer(model, torch.optim.SGD(model.parameters(), 0.5), loss).run(loader, 3)
    evaluator = create_supervised_evaluator(model, {"accuracy": Accuracy(), "loss": Loss(loss)})
    return list(evaluator.run(loader).metrics.values())


def kornia():
    import kornia

    images = torch.rand(2, 3, 24, 24, requires_grad=True)
    turned = kornia.geometry.rotate(images, torch.tensor([20.0, -35.0]))
    blurred = kornia.filters.gaussian_blur2d(kornia.color.rgb_to_lab(turned), (5, 5), (1.0, 1.0))
    edges = kornia.augmentation.RandomAffine(15.0, p=1.0)(kornia.filters.sobel(blurred))
    (edges.mean() + kornia.losses.ssim_loss(turned, images, 5)).backward()
    return [*fingerprint(edges), *fingerprint(images.grad)]


def lightning():
    import lightning

    class Model(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = nn.Linear(4, 1)

        def training_step(self, x, _):
            self.log("loss", loss := self.layer(x).square().mean())
            return loss

        def configure_optimizers(self):
            return torch.optim.AdamW(self.parameters(), 0.1)

    with tempfile.TemporaryDirectory() as folder:
        options = {"gradient_clip_val": 0.5, "profiler": "pytorch", "enable_progress_bar": False}
        trainer = lightning.Trainer(max_epochs=2, default_root_dir=folder, **options)
        loader = torch.utils.data.DataLoader(
            torch.randn(32, 4), 4, num_workers=1, persistent_workers=True
        )
        trainer.fit(Model(), loader)
        saved = Model.load_from_checkpoint(trainer.checkpoint_callback.best_model_path)
    return fingerprint(saved.layer.weight)


def sentence_transformers():
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    vectors = model.encode(["A cat sat.", "The kitten rests.", "Prices rose."])
    return model.similarity(vectors, vectors)[0, 1:].tolist()


def skorch():
    from skorch import NeuralNetClassifier

    layers = nn.Sequential(nn.Linear(5, 8), nn.ReLU(), nn.Dropout(), nn.Linear(8, 2), nn.Softmax(1))
    x = np.random.randn(60, 5).astype("float32")
    net = NeuralNetClassifier(layers, max_epochs=3, lr=0.3, verbose=0).fit(
        x, (x[:, 0] > 0).astype("int64")
    )
    return fingerprint(net.predict_proba(x))


def stable_baselines3():
    from stable_baselines3 import PPO

    agent = PPO("MlpPolicy", "CartPole-v1", n_steps=32, batch_size=16, n_epochs=2, seed=0).learn(64)
    with tempfile.TemporaryDirectory() as folder:
        agent.save(f"{folder}/agent")
        return fingerprint(PPO.load(f"{folder}/agent").policy.action_net.weight)


def torch_geometric():
    from torch_geometric.data import Batch, Data
    from torch_geometric.nn import GATConv, GCNConv, SAGEConv, global_max_pool

    graphs = Batch.from_data_list(
        [Data(torch.randn(6, 4), torch.randint(6, (2, 14))) for _ in range(3)]
    )
    layers = nn.ModuleList([GCNConv(4, 8), GATConv(8, 4, heads=2), SAGEConv(8, 3)])
    x = graphs.x
    for layer in layers:
        x = layer(x, graphs.edge_index).tanh()
    return summary(layers, global_max_pool(x, graphs.batch))


def torchdiffeq():
    from torchdiffeq import odeint_adjoint

    class Field(nn.Linear):
        def forward(self, t, y):
            return super().forward(y).tanh()

    field = Field(3, 3)
    return summary(
        field, odeint_adjoint(field, torch.randn(2, 3), torch.linspace(0, 1, 4), rtol=1e-6)
    )


def torchvision():
    import torchvision.models.feature_extraction
    from torchvision.transforms import v2

    steps = [v2.ToImage(), v2.RandomResizedCrop(32), v2.ColorJitter(0.3, 0.3, 0.3, 0.1)]
    steps += [v2.RandomRotation(20), v2.ToDtype(torch.float32, scale=True), v2.GaussianBlur(3)]
    image = v2.Compose(steps)(torch.randint(255, (3, 48, 40), dtype=torch.uint8))
    model = torchvision.models.squeezenet1_1(num_classes=5)
    features = torchvision.models.feature_extraction.create_feature_extractor(model, ["features.0"])
    assert torch.equal(features(image[None])["features.0"], model.features[0](image[None]))
    return summary(model, model(image[None]))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def on_two_processes(library):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
        command += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
        command += [Path(__file__).with_name("two_processes.py")]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
        done = subprocess.run([*command, library, folder], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(Path(folder, "losses.json").read_text())


_USES = [einops, gpytorch, ignite, kornia, lightning, sentence_transformers, skorch]
_USES += [stable_baselines3, torch_geometric, torchdiffeq, torchvision]
WORKLOADS = {f"{use.__name__}/use": use for use in _USES}
WORKLOADS |= {
    f"{library}/two_processes": functools.partial(on_two_processes, library)
    for library in ("accelerate", "lightning")
}
