"""Part of TensorGlass's stand-in for torchvision: a few data sets of images."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tensorglass as torch
from tensorglass import _C, _missing
from tensorglass._C import Generator
from tensorglass._tensor import Tensor
from tensorglass._vision import _files, _images, transforms
from tensorglass.utils.data import Dataset
from tensorglass.utils.data._utils import fetch

_Transform = Callable[[Any], Any] | None
_DEBIAN_FASHION = Path("/usr/share/datasets/fashion-mnist")
_Folder = str | os.PathLike[str]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)


def _item(dataset: "_LabelledImages", image: Any, target: int) -> tuple[Any, Any]:
    return (
        image if dataset.transform is None else dataset.transform(image),
        target if dataset.target_transform is None else dataset.target_transform(target),
    )


class _LabelledImages(Dataset[tuple[Any, Any]]):
    def __init__(self, transform: _Transform, target_transform: _Transform) -> None:
        self.transform = transform
        self.target_transform = target_transform

    def __len__(self) -> int:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} images, TensorGlass's torchvision stand-in>"


class MNIST(_LabelledImages):
    """Handwritten digits, from the four IDX files, plain or gzipped, in `root/MNIST/raw`."""

    mirrors = ["https://ossci-datasets.s3.amazonaws.com/mnist/"]
    resources = [
        ("train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"),
        ("train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"),
        ("t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"),
        ("t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"),
    ]
    classes = [
        f"{digit} - {word}"
        for digit, word in enumerate(
            ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
        )
    ]

    def __init__(
        self,
        root: _Folder,
        train: bool = True,
        transform: _Transform = None,
        target_transform: _Transform = None,
        download: bool = False,
    ) -> None:
        super().__init__(transform, target_transform)
        self.root = os.path.expanduser(root)
        self.train = train
        if download:
            self.download()
        prefix = "train" if train else "t10k"
        self.data = self.__read(f"{prefix}-images-idx3-ubyte", 3)
        self.targets: Any = self.__read(f"{prefix}-labels-idx1-ubyte", 1).long()
        if len(self.data) != len(self.targets):
            raise RuntimeError(
                f"{self.raw_folder} has {len(self.data)} images, but {len(self.targets)} labels"
            )

    @property
    def raw_folder(self) -> str:
        """Where the files are."""
        return os.path.join(self.root, type(self).__name__, "raw")

    @property
    def class_to_idx(self) -> dict[str, int]:
        """The label of each class."""
        return {name: label for label, name in enumerate(self.classes)}

    def __find(self, name: str) -> Path | None:
        forms = (Path(self.raw_folder, name + ending) for ending in ("", ".gz"))
        return next((path for path in forms if path.exists()), None)

    def __read(self, name: str, rank: int) -> Tensor:
        path = self.__find(name)
        if path is None:
            raise RuntimeError(f"{name} is not in {self.raw_folder}; download=True fetches it")
        return _C._read_idx(str(path), rank)

    def download(self) -> None:
        """Gets the files that are missing."""
        for name, md5 in self.resources:
            if self.__find(name.removesuffix(".gz")):
                continue
            path = Path(self.raw_folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(self, FashionMNIST) and (_DEBIAN_FASHION / name).is_file():
                _files.write_whole(path, (_DEBIAN_FASHION / name).read_bytes())
            else:
                _files.download(self.mirrors, path, md5)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        return _item(self, _images.to_image(self.data[index][None]), int(self.targets[index]))

    def __len__(self) -> int:
        return len(self.data)


def _gather(dataset: MNIST, indices: Sequence[Any]) -> list[Tensor] | None:
    # See Note [Gathering a batch]. Scripts do replace `data` and `targets`.
    convert = transforms._on_batch(dataset.transform)
    if convert is None or dataset.target_transform is not None:
        return None
    if (
        not all(map(fetch.can_gather, (dataset.data, dataset.targets)))
        or dataset.targets.dim() != 1
    ):
        return None
    rows = fetch.as_rows(indices, min(len(dataset), len(dataset.targets)))
    if rows is None or dataset.data.dtype != torch.uint8 or dataset.data.dim() != 3:
        return None
    return [convert(dataset.data.index_select(0, rows).unsqueeze(1)), dataset.targets[rows].long()]


fetch.gatherers[MNIST] = _gather


class FashionMNIST(MNIST):
    """Clothes, in MNIST's format. A download copies Debian's dataset-fashion-mnist, if it can."""

    mirrors = ["http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"]
    resources = [
        ("train-images-idx3-ubyte.gz", "8d4fb7e6c68d591d4c3dfef9ec88bf0d"),
        ("train-labels-idx1-ubyte.gz", "25c81989df183df01b3e8a0aad5dffbe"),
        ("t10k-images-idx3-ubyte.gz", "bef4ecab320f06d8554ea6380940ec79"),
        ("t10k-labels-idx1-ubyte.gz", "bb300cfdad3c16e7a12a480ee83cd310"),
    ]
    classes = [
        *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
        *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
    ]


class FakeData(_LabelledImages):
    """Images of noise. Each is fixed by its index, and the default generator is left alone."""

    def __init__(
        self,
        size: int = 1000,
        image_size: Sequence[int] = (3, 224, 224),
        num_classes: int = 10,
        transform: _Transform = None,
        target_transform: _Transform = None,
        random_offset: int = 0,
    ) -> None:
        super().__init__(transform, target_transform)
        self.size = size
        self.image_size = image_size
        self.num_classes = num_classes
        self.random_offset = random_offset

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        if index >= self.size:
            raise IndexError(f"FakeData: there is no item {index} among {self.size}")
        generator = Generator().manual_seed(int(index) + self.random_offset)
        noise = torch.randn(tuple(self.image_size), generator=generator, device="cpu")
        target = int(torch.randint(self.num_classes, (1,), generator=generator, device="cpu"))
        pixels = (noise * 255).int().byte()  # It wraps round.
        return _item(self, _images.to_image(pixels.view(-1, *pixels.shape[-2:])), target)

    def __len__(self) -> int:
        return self.size


class ImageFolder(_LabelledImages):
    """The pictures under `root/CLASS/`, as RGB. It needs Pillow."""

    __ENDINGS = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}

    def __init__(
        self, root: _Folder, transform: _Transform = None, target_transform: _Transform = None
    ) -> None:
        super().__init__(transform, target_transform)
        _images.need_pillow("ImageFolder")
        self.root = os.path.expanduser(root)
        self.classes = sorted(path.name for path in Path(self.root).iterdir() if path.is_dir())
        if not self.classes:
            raise FileNotFoundError(f"ImageFolder: {self.root} needs a folder for each class")
        self.class_to_idx = {name: label for label, name in enumerate(self.classes)}
        self.samples = self.imgs = [
            (path, label) for label, name in enumerate(self.classes) for path in self.__list(name)
        ]
        self.targets = [label for _, label in self.samples]

    def __list(self, class_name: str) -> list[str]:
        top = os.path.join(self.root, class_name)
        paths = [
            os.path.join(folder, name)
            for folder, _, names in sorted(os.walk(top, followlinks=True))
            for name in sorted(names)
            if Path(name).suffix.lower() in self.__ENDINGS
        ]
        if not paths:
            raise FileNotFoundError(f"ImageFolder: there are no pictures in {top}")
        return paths

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        path, label = self.samples[index]
        with _images.pillow().open(path) as picture:
            return _item(self, picture.convert("RGB"), label)

    def __len__(self) -> int:
        return len(self.samples)
