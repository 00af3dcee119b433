"""Decodes the OpenEXR files that deferd writes (floats, in ZIP scan lines) with numpy alone."""

from __future__ import annotations

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

ROWS_IN_CHUNK = 16
CHANNEL_BYTES = 18  # in the header, with a name of one letter


def _read_header(data: bytes) -> tuple[dict[bytes, bytes], int]:
    """The attributes by name, and the offset of the table of chunks."""
    attributes, offset = {}, 8
    while data[offset]:
        name_end = data.index(0, offset)
        start = data.index(0, name_end + 1) + 5
        end = start + struct.unpack_from("<I", data, start - 4)[0]
        attributes[data[offset:name_end]], offset = data[start:end], end
    return attributes, offset + 1


def _unpack(chunk: bytes) -> bytes:
    """Before deflate, even and odd bytes were set apart, and each stored as a difference."""
    differences = np.frombuffer(zlib.decompress(chunk), np.uint8).copy()
    differences[1:] ^= 128
    return np.cumsum(differences, dtype=np.uint8).reshape(2, -1).T.tobytes()


def decode(data: bytes) -> NDArray[np.float32]:
    """Height x width, and x RGB or RGBA unless the image is grey."""
    attributes, table = _read_header(data)
    width, height = (last + 1 for last in struct.unpack_from("<2i", attributes[b"dataWindow"], 8))
    channels = len(attributes[b"channels"]) // CHANNEL_BYTES
    values = np.empty((height, width, channels), np.float32)
    for offset in struct.unpack_from(f"<{-(-height // ROWS_IN_CHUNK)}Q", data, table):
        top, size = struct.unpack_from("<2i", data, offset)
        rows, chunk = values[top:top + ROWS_IN_CHUNK], data[offset + 8:offset + 8 + size]
        planes = np.frombuffer(chunk if size == rows.nbytes else _unpack(chunk), "<f4")
        # Channels are stored by the alphabet: A, B, G, R.
        rows[:] = planes.reshape(-1, channels, width)[:, ::-1].transpose(0, 2, 1)
    return values[..., 0] if channels == 1 else values
