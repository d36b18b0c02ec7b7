"""Part of TensorGlass's stand-in for torchvision: a batch of images as one picture."""

import io
import os
from pathlib import Path
from typing import Any

import tensorglass as torch
from tensorglass import _missing
from tensorglass._tensor import Tensor
from tensorglass._vision import _files, _images


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)


def _stretched(values: Tensor, value_range: tuple[float, float] | None) -> Tensor:
    low, high = value_range or (float(values.min()), float(values.max()))
    clamped: Tensor = values.clamp(low, high)
    return (clamped - low) / max(high - low, 1e-5)


def make_grid(
    tensor: Tensor | list[Tensor],
    nrow: int = 8,
    padding: int = 2,
    normalize: bool = False,
    value_range: tuple[float, float] | None = None,
    scale_each: bool = False,
    pad_value: float = 0.0,
) -> Tensor:
    """Lays images out with `nrow` in a row. Grey ones get three channels.

    With `normalize`, `value_range` becomes 0 to 1. By default that is the range of the whole batch,
    or with `scale_each` of each image.
    """
    images = torch.stack(tensor) if isinstance(tensor, list) else tensor
    if not isinstance(images, Tensor):
        raise TypeError(f"make_grid: expected a tensor or a list, not a {type(tensor).__name__}")
    if not 2 <= images.dim() <= 4 or images.numel() == 0:
        raise ValueError(f"make_grid: a tensor with sizes {list(images.shape)} holds no images")
    if nrow < 1 or padding < 0:
        raise ValueError(f"make_grid: there is no grid with nrow={nrow} and padding={padding}")
    images = images.detach()[(None,) * (4 - images.dim())]
    if images.size(1) == 1:
        images = images.repeat(1, 3, 1, 1)
    if normalize:
        groups = images.split(1) if scale_each else [images]
        images = torch.cat([_stretched(group, value_range) for group in groups])
    count, channels, height, width = images.shape
    if count == 1:
        only: Tensor = images[0]
        return only

    columns = min(nrow, count)
    down, across = height + padding, width + padding
    sizes = (channels, -(-count // columns) * down + padding, columns * across + padding)
    grid: Tensor = images.new_full(sizes, pad_value)
    for place, image in enumerate(images):
        top, left = place // columns * down + padding, place % columns * across + padding
        grid[:, top : top + height, left : left + width] = image
    return grid


def save_image(
    tensor: Tensor | list[Tensor], fp: Any, format: str | None = None, **kwargs: Any
) -> None:
    """Saves `make_grid(tensor, **kwargs)`, with values from 0 to 1, to a path or a file object.

    Formats other than PNG need Pillow.
    """
    pixels = (make_grid(tensor, **kwargs) * 255 + 0.5).clamp(0, 255).to("cpu", torch.uint8)
    is_path = isinstance(fp, (str, os.PathLike))
    ending = Path(fp if is_path else str(getattr(fp, "name", ""))).suffix.lower()
    if not format and not ending:
        raise ValueError(f"save_image: {fp!r} has no ending such as .png, so give a format")
    if (format or ending[1:]).lower() == "png":
        content = _images.as_png(pixels)
    else:
        known = _images.need_pillow(
            f"saving an image as {format or ending}"
        ).registered_extensions()
        if not format and ending not in known:
            raise ValueError(f"save_image: no format of images has the ending {ending}")
        _images.to_image(pixels).save(buffer := io.BytesIO(), format or known[ending])
        content = buffer.getvalue()
    if is_path:
        _files.write_whole(Path(fp), content)
    else:
        fp.write(content)
