"""The version that scripts compare against, and the switches of precision."""

import pytest
import tensorglass as torch
from tensorglass import _C, _precision, backends
from tensorglass.torch_version import TorchVersion


def test_the_version_compares_as_a_version():
    version = torch.__version__
    assert "2.2" < version < "10.0"
    assert (2, 9) < version <= (2, 14, 1)
    assert version == "2.14.1" and version != "2.14"
    assert version.startswith("2.14.1+") and {version: 1}[str(version)] == 1
    assert version != "parrot" and version != 2


def test_a_checkpoint_that_notes_the_version_loads_by_default(tmp_path):
    torch.save({"version": torch.__version__}, tmp_path / "noted.pt")
    version = torch.load(tmp_path / "noted.pt")["version"]
    assert (type(version), str(version)) == (TorchVersion, str(torch.__version__))


def test_releases_come_between_their_candidates_and_their_corrections():
    ordered = ["1.13.1", "2.0.dev3", "2.0a1", "2.0.0rc1", "2.0rc10", "2", "2.0.post1", "2.0.1+cpu"]
    assert sorted(map(TorchVersion, reversed(ordered))) == ordered


@pytest.fixture
def kernels(monkeypatch):
    """What the GPU's kernels were last told."""
    told = {}
    with _precision.restored(), monkeypatch.context() as patch:
        patch.setattr(_C, "_set_products_allow_tf32", lambda on: told.update(products=on))
        patch.setattr(_C, "_set_convolution_switches", lambda *both: told.update(conv=both))
        yield told


def test_every_spelling_of_precision_reaches_the_kernels_and_the_other_spellings(kernels):
    backends.cuda.matmul.allow_tf32 = True
    assert (torch.get_float32_matmul_precision(), kernels["products"]) == ("high", True)
    backends.cudnn.conv.fp32_precision = "ieee"
    assert (backends.cudnn.allow_tf32, kernels["conv"]) == (False, (False, False))
    backends.fp32_precision = "tf32"
    assert kernels == {"products": True, "conv": (True, False)}
    torch.set_float32_matmul_precision("highest")
    assert (backends.cuda.matmul.allow_tf32, kernels["products"]) == (False, False)
    with pytest.raises(RuntimeError, match="fp32_precision"):
        backends.cudnn.fp32_precision = "fp8"


def test_turning_cudnn_off_gives_exact_and_repeatable_convolutions(kernels):
    with backends.cudnn.flags(enabled=False, benchmark=True):
        assert (kernels["conv"], backends.cudnn.benchmark) == ((False, True), True)
    assert (kernels["conv"], backends.cudnn.benchmark) == ((True, False), False)
