"""Decodes the PNGs that deferd writes (no palette, no interlacing) with numpy alone."""

from __future__ import annotations

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

COMPONENTS = {0: 1, 2: 3, 4: 2, 6: 4}  # by colour type
FILTER_UP = 2


def _inflate(data: bytes) -> bytes:
    chunks, offset = [], 8
    while offset < len(data):
        size, kind = struct.unpack_from(">I4s", data, offset)
        start, offset = offset + 8, offset + 12 + size
        if kind == b"IDAT":
            chunks.append(data[start:start + size])
    return zlib.decompress(b"".join(chunks))


def _unfilter(filters: NDArray[np.uint8], pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A pixel depends on those to its left and above, so each diagonal is one vector step."""
    height, width, pixel_bytes = pixels.shape
    stride = width + 1
    padded = np.zeros((height + 1, stride, pixel_bytes), np.int16)
    padded[1:, 1:] = pixels
    flat = padded.reshape(-1, pixel_bytes)
    for diagonal in range(height + width - 1):
        top, bottom = max(0, diagonal - width + 1), min(height, diagonal + 1)
        first = (top + 1) * stride + diagonal - top + 1
        here, left, up, corner = (
            flat[first - back::width][:bottom - top] for back in (0, 1, stride, stride + 1)
        )
        to_left, to_up = abs(up - corner), abs(left - corner)
        to_corner = abs(left + up - 2 * corner)
        paeth = np.where(to_up <= to_corner, up, corner)
        paeth = np.where(to_left <= np.minimum(to_up, to_corner), left, paeth)
        here += np.choose(filters[top:bottom, None], (0 * up, left, up, (left + up) >> 1, paeth))
        here &= 255
    return padded[1:, 1:].astype(np.uint8)


def decode(data: bytes) -> NDArray[Any]:
    """Height x width, and x components unless the image is grey; uint8 or uint16."""
    width, height, bits, color_type = struct.unpack_from(">IIBB", data, 16)
    rows = np.frombuffer(_inflate(data), np.uint8).reshape(height, -1)
    filters, pixels = rows[:, 0], rows[:, 1:].reshape(height, width, -1)
    if (filters == FILTER_UP).all():
        pixels = pixels.copy()
        for above, row in zip(pixels, pixels[1:]):
            row += above
    else:
        pixels = _unfilter(filters, pixels)
    values: NDArray[Any] = pixels.view(">u2").astype(np.uint16) if bits == 16 else pixels
    return values[..., 0] if COMPONENTS[color_type] == 1 else values
