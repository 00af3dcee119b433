"""A picture of a frame's boxes and masks, to check labels by eye."""

from __future__ import annotations

import colorsys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..frames import Frame
from ..job import FilePath
from ..whole_files import write_whole
from .images import Image, encode_png, images_of
from .masks import decode_mask

GOLDEN_RATIO = 0.618034


def _outline(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    around = np.pad(mask, 1)
    inner = around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    return np.asarray(mask & ~inner)


def _draw(image: Image) -> NDArray[Any]:
    pixels = image.output("color").array.astype(np.float32)
    if pixels.shape[2] == 4:
        pixels = 255 + (pixels[..., :3] - 255) * pixels[..., 3:] / 255
    lines = []
    for entry in image.annotations:
        color = 255 * np.array(colorsys.hsv_to_rgb(entry["id"] * GOLDEN_RATIO % 1, 0.9, 1))
        seen, box = decode_mask(entry["mask"]), np.zeros(pixels.shape[:2], bool)
        pixels[seen] = (pixels[seen] + color) / 2
        x, y, width, height = entry["box"] or (0, 0, 0, 0)
        box[y:y + height, x:x + width] = True
        lines.append((np.nonzero(_outline(box) | _outline(decode_mask(entry["full_mask"]))), color))
    for line, color in lines:
        pixels[line] = color
    return np.asarray(np.rint(pixels), np.uint8)


def save_preview(frame: Frame, path: FilePath) -> None:
    """Writes a PNG of `color` with each labelled object's mask, box and whole outline.

    Several cameras stand side by side.
    """
    pictures = [_draw(image) for image in images_of(frame)]
    height = max(len(picture) for picture in pictures)
    padded = [np.pad(picture, ((0, height - len(picture)), (0, 0), (0, 0))) for picture in pictures]
    write_whole(path, encode_png(np.concatenate(padded, axis=1)))
