"""Passes between tensors and images.

An image is Pillow's if that is installed, as it is in torchvision. Without Pillow, it is a uint8
tensor with sizes [channels, height, width], which the transforms accept in its place.
"""

import ctypes
import functools
import importlib
import struct
import zlib
from typing import Any

import tensorglass as torch
from tensorglass._tensor import Tensor

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
_PNG_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}


@functools.cache
def pillow() -> Any:
    """`PIL.Image`, or None."""
    try:
        return importlib.import_module("PIL.Image")
    except ModuleNotFoundError:
        return None


def need_pillow(purpose: str) -> Any:
    """`PIL.Image`, or an error that says what it was wanted for."""
    if pillow() is None:
        raise ModuleNotFoundError(f"{purpose} needs Pillow: pip install pillow", name="PIL")
    return pillow()


def is_image(value: Any) -> bool:
    """Whether `value` is what `to_image` gives."""
    if pillow() is None:
        return isinstance(value, Tensor) and value.dtype == torch.uint8 and value.dim() == 3
    return isinstance(value, pillow().Image)


def _interleaved(pixels: Tensor) -> bytes:
    if pixels.dim() != 3 or len(pixels) not in _MODES or pixels.dtype != torch.uint8:
        raise ValueError(
            "an image is uint8 with sizes [1 to 4 channels, height, width], "
            f"not {pixels.dtype} with sizes {list(pixels.shape)}"
        )
    dense = pixels.cpu().permute(1, 2, 0).contiguous()
    return ctypes.string_at(dense.data_ptr(), dense.numel())


def to_image(pixels: Tensor) -> Any:
    """An image with a copy of these uint8 pixels."""
    if pillow() is None:
        return pixels.clone()
    data = _interleaved(pixels)
    return pillow().frombytes(_MODES[len(pixels)], (pixels.size(2), pixels.size(1)), data)


def to_pixels(image: Any) -> Tensor:
    """A tensor of an image's values, with sizes [channels, height, width]."""
    if isinstance(image, Tensor):
        return image
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode.startswith("I;16"):
        image = image.convert("I")
    dtype = {"I": torch.int32, "F": torch.float32}.get(image.mode, torch.uint8)
    dense = torch.empty(image.height, image.width, len(image.getbands()), dtype=dtype, device="cpu")
    ctypes.memmove(dense.data_ptr(), image.tobytes(), dense.nbytes)
    planes: Tensor = dense.permute(2, 0, 1).clone(memory_format=torch.contiguous_format)
    return planes


def as_png(pixels: Tensor) -> bytes:
    """The bytes of a PNG file."""
    data = _interleaved(pixels)
    channels, height, width = pixels.shape
    step = width * channels
    rows = b"".join(b"\0" + data[start : start + step] for start in range(0, len(data), step))
    header = struct.pack(">IIBBxxx", width, height, 8, _PNG_COLOUR_TYPES[channels])
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
