"""The Python programs in docs/examples, on small data that the tests make."""

import gzip
import os
import runpy
import struct
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import tensorglass as torch

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(os.fspath(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture
def stripes(tmp_path):
    """Images in which the class says which row is bright."""
    torch.manual_seed(1)
    for part, count in (("train", 320), ("t10k", 50)):
        labels, images = torch.randint(10, (count,)), torch.randint(60, (count, 28, 28))
        images[torch.arange(count), 2 * labels + 4] = 255
        for name, values in (("images-idx3", images), ("labels-idx1", labels)):
            header = struct.pack(f">{1 + values.dim()}I", 0x800 + values.dim(), *values.shape)
            content = gzip.compress(header + bytes(values.flatten().tolist()), 1)
            (tmp_path / f"{part}-{name}-ubyte.gz").write_bytes(content)
    return "fashion_cnn.py", "--data", tmp_path


def test_regression_finds_the_line_and_plots_a_falling_loss(run):
    words = run("linear_regression.py", "plot.svg")[0].split()
    assert (float(words[2]), float(words[5].rstrip(","))) == pytest.approx((2, 1), abs=0.15)
    curve = ElementTree.parse("plot.svg").find("{*}polyline").get("points")
    depths = [float(point.split(",")[1]) for point in curve.split()]
    assert depths == sorted(depths) and depths[-1] > depths[0] + 200


def test_the_cnn_learns_and_resumes_to_the_same_weights(run, stripes, monkeypatch):
    whole = run(*stripes, "--checkpoint", "whole.pt")
    assert float(whole[0].split()[-1]) > 2 * float(whole[1].split()[-1])

    def save_and_stop(*arguments, save=torch.save):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="Stopped"):
        patch.setattr(torch, "save", save_and_stop)
        run(*stripes)
    assert run(*stripes)[-3:] == ["Resuming from fashion_cnn.pt after epoch 1", *whole[1:]]
    a, b = (torch.load(name)["model"] for name in ("whole.pt", "fashion_cnn.pt"))
    assert all(torch.equal(a[key], b[key]) for key in a)
    with pytest.raises(SystemExit, match="another checkpoint"):
        run(*stripes, "--epochs", 3)


def test_the_cnn_gives_the_same_on_an_accelerator(run, stripes):
    on_cpu = run(*stripes, "--limit", 150)
    assert run(*stripes, "--limit", 150, "--device", "sim:0", "--checkpoint", "sim.pt") == on_cpu


def test_the_llama_says_with_its_cache_what_it_says_of_the_whole_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "torch.nn", torch.nn)
    monkeypatch.setitem(sys.modules, "torch.nn.functional", torch.nn.functional)
    llama = runpy.run_path(os.fspath(EXAMPLES / "llama.py"))["Llama"]
    torch.manual_seed(0)
    rows = {"self_attn.k_proj": 8, "self_attn.v_proj": 8}
    rows |= dict.fromkeys(["self_attn.q_proj", "self_attn.o_proj"], 16)
    rows |= dict.fromkeys(["mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"], 16)
    layer = {name: (count, 16) for name, count in rows.items()}
    layer |= dict.fromkeys(["input_layernorm", "post_attention_layernorm"], (16,))
    sizes = {f"model.layers.{n}.{name}": each for n in (0, 1) for name, each in layer.items()}
    sizes |= {"model.embed_tokens": (50, 16), "lm_head": (50, 16), "model.norm": (16,)}
    config = {
        "model_type": "llama",
        "num_hidden_layers": 2,
        "rms_norm_eps": 1e-5,
        "rope_theta": 100,
    }
    config |= {"num_attention_heads": 4, "num_key_value_heads": 2}
    model = llama(
        config, {f"{name}.weight": torch.randn(each).double() for name, each in sizes.items()}
    )
    said = list(model.generate([3, 1, 4], 8))
    assert said == [next(model.generate([3, 1, 4, *said[:n]], 1)) for n in range(8)]
    assert len(set(said)) > 3
