"""The stand-in for torchvision. The numbers were recorded from torchvision 0.29."""

import gzip
import hashlib
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
import tensorglass as torch
from tensorglass._vision import _images, datasets, transforms, utils
from tensorglass.utils.data import DataLoader, default_collate
from tensorglass.utils.data._utils import fetch

FILES = {
    "images-idx3-ubyte": struct.pack(">4I", 0x803, 3, 2, 2) + bytes(range(0, 240, 20)),
    "labels-idx1-ubyte": struct.pack(">2I", 0x801, 3) + bytes([7, 0, 9]),
}


@pytest.fixture(params=["with Pillow", "without"])
def either_way(request, monkeypatch):
    if request.param == "without":
        monkeypatch.setattr(_images, "pillow", lambda: None)
    else:
        pytest.importorskip("PIL")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "MNIST/raw").mkdir(parents=True)
    for name, content in FILES.items():
        (tmp_path / f"MNIST/raw/train-{name}").write_bytes(content)
        (tmp_path / f"MNIST/raw/t10k-{name}.gz").write_bytes(gzip.compress(content))
    return tmp_path


@pytest.mark.parametrize("train", [True, False])
def test_mnist_gives_scaled_images_one_by_one_or_gathered(root, train, either_way):
    steps = transforms.Compose([transforms.ToTensor(), transforms.Normalize((0.5,), (0.25,))])
    mnist = datasets.MNIST(root, train, steps)
    image, label = mnist[2]
    assert (len(mnist), label) == (3, 9)
    assert torch.equal(image, (torch.tensor([[[160, 180], [200, 220]]]) / 255 - 0.5) / 0.25)
    for got, stacked in zip(
        fetch.gather(mnist, [2, 0]), default_collate([mnist[2], mnist[0]]), strict=True
    ):
        assert (got.tolist(), got.stride()) == (stacked.tolist(), stacked.stride())


def test_other_transforms_see_each_item(root, either_way):
    steps = transforms.Compose([transforms.ToTensor(), transforms.Lambda(torch.Tensor.dim)])
    assert next(iter(DataLoader(datasets.MNIST(root, True, steps), 2)))[0].tolist() == [3, 3]
    labelled = datasets.MNIST(root, True, transforms.ToTensor(), target_transform=str)
    assert next(iter(DataLoader(labelled, 2)))[1] == ("7", "0")


def test_missing_and_damaged_files_are_named(root):
    with pytest.raises(RuntimeError, match="FashionMNIST/raw; download=True"):
        datasets.FashionMNIST(root)
    (root / "MNIST/raw/train-images-idx3-ubyte").write_bytes(FILES["images-idx3-ubyte"][:-1])
    with pytest.raises(RuntimeError, match="train-images.* truncated"):
        datasets.MNIST(root)


def test_download_takes_the_first_sound_copy(tmp_path):
    packed = {f"train-{name}.gz": gzip.compress(content) for name, content in FILES.items()}
    for mirror, ending in (("bad", b"x"), ("good", b"")):
        (tmp_path / mirror).mkdir()
        for name, content in packed.items():
            (tmp_path / mirror / name).write_bytes(content + ending)

    class Local(datasets.MNIST):
        mirrors = [(tmp_path / mirror).as_uri() + "/" for mirror in ("absent", "bad")]
        resources = [(name, hashlib.md5(content).hexdigest()) for name, content in packed.items()]

    with pytest.raises(RuntimeError, match="(?s)cannot download.*absent.*checksum is wrong"):
        Local(tmp_path, download=True)
    assert list((tmp_path / "Local/raw").iterdir()) == []
    Local.mirrors.append((tmp_path / "good").as_uri() + "/")
    assert Local(tmp_path, download=True).targets.tolist() == [7, 0, 9]


def test_fake_data_is_torchvisions_and_draws_nothing(either_way):
    state = torch.get_rng_state()
    image, label = datasets.FakeData(5, (3, 4, 6), transform=transforms.ToTensor())[3]
    assert ((image[0, 0] * 255).round().tolist(), label) == ([237, 91, 57, 18, 169, 183], 2)
    assert torch.equal(state, torch.get_rng_state())


def test_resize_crop_and_flip_work_alike_on_images_and_tensors(either_way):
    pixels = torch.tensor([[[0, 40, 80, 240]] * 2], dtype=torch.uint8)
    for source in (pixels, _images.to_image(pixels)):

        def after(transform, source=source):
            return _images.to_pixels(transform(source))[0].tolist()

        assert after(transforms.Resize(1)) == [[29, 143]]
        assert after(transforms.Resize((1, 8))) == [[0, 10, 30, 50, 70, 120, 200, 240]]
        assert after(transforms.CenterCrop((3, 2))) == [[40, 80], [40, 80], [0, 0]]
        assert after(transforms.RandomHorizontalFlip(1))[0] == [240, 80, 40, 0]


def test_save_image_writes_the_grid_as_a_png(tmp_path):
    images = torch.tensor([-1.0, 0.0, 3.0]).view(3, 1, 1, 1)
    utils.save_image(images, tmp_path / "a.png", nrow=2, padding=0, normalize=True, pad_value=0.5)
    content = (tmp_path / "a.png").read_bytes()
    assert content[12:26] == b"IHDR" + struct.pack(">IIBB", 2, 2, 8, 2)
    rows = zlib.decompress(content[41:-16])
    assert list(rows) == [0, 0, 0, 0, 64, 64, 64, 0, 255, 255, 255, 128, 128, 128]
    assert utils.make_grid(torch.ones(5, 1, 2, 3), nrow=2).shape == (3, 14, 12)
    with pytest.raises(FileNotFoundError, match="absent/a.png"):
        utils.save_image(images, tmp_path / "absent/a.png")
    assert os.listdir(tmp_path) == ["a.png"]


def test_image_folder_reads_what_save_image_wrote(tmp_path):
    pytest.importorskip("PIL")
    picture = torch.arange(18.0).view(3, 2, 3) / 255
    for name in ("dog/1.png", "cat/2.bmp"):
        (tmp_path / name).parent.mkdir()
        utils.save_image(picture, tmp_path / name)
    folder = datasets.ImageFolder(tmp_path, transforms.ToTensor())
    assert (folder.classes, folder.targets) == (["cat", "dog"], [0, 1])
    assert all(torch.equal(image, picture) for image, _ in folder)


def test_it_answers_only_under_the_runner_and_says_what_it_lacks(tmp_path):
    def python(*arguments):
        path = str(Path(torch.__file__).parent.parent.absolute())
        environment = {**os.environ, "PYTHONPATH": path}
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    (tmp_path / "a.py").write_text(
        "import torchvision.transforms as T, torchvision\n"
        "print(torchvision.__version__, T.ToTensor())\n"
        "torchvision.datasets.LSUN\n"
    )
    done = python("-m", "tensorglass", "a.py")
    assert "stand.in ToTensor()" in done.stdout
    assert "TensorGlass lacks torchvision.datasets.LSUN" in done.stderr
    checked = python("-m", "tensorglass", "--check", "a.py")
    assert checked.stdout == "a.py:3: TensorGlass lacks torchvision.datasets.LSUN\n"
    plain = python("-S", "-c", "import tensorglass.utils.data, torchvision")
    assert "No module named 'torchvision'" in plain.stderr
