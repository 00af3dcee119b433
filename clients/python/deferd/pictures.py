"""Values as a picture in the colours of the server's `png`, and pictures as a PNG that plays."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

NAMES = ("id", "label")
METRES = ("depth", "distance")
DIRECTIONS = ("normal", "clearcoat_normal", "anisotropy_direction")
LINEAR_COLORS = ("radiance", "albedo", "emission")
FRACTIONS = ("metallic", "roughness", "occlusion", "ssao")
NAME_STEPS = (3518319155, 2882110345, 2360945575)  # of 2^32, for red, green and blue
HUES = np.array([[1, -0.5, -0.5], [0, 0.866025, -0.866025]])  # red, green and blue's directions
DARKEST = 40 / 255


def _spread(values: NDArray[Any], counted: NDArray[np.bool_]) -> NDArray[Any]:
    """From 0 to 1 over the counted ones, or 1 if they are all equal."""
    low, high = (values[counted].min(), values[counted].max()) if counted.any() else (0, 0)
    return np.asarray((values - low) / (high - low) if high > low else counted)


def to_srgb(linear: NDArray[Any]) -> NDArray[Any]:
    linear = linear.clip(0, 1)
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def _flow(motion: NDArray[Any]) -> NDArray[Any]:
    speed = np.linalg.norm(motion, axis=-1, keepdims=True)
    hue = (0.5 + motion @ HUES / np.where(speed, speed, 1)).clip(0, 1)
    return np.asarray(1 - speed / (speed.max() or 1) * (1 - hue))


def _levels(values: NDArray[Any], channel: str) -> NDArray[Any]:
    if channel == "color":  # EXR's is linear, and multiplied by its alpha if it has one
        alpha = values[..., 3:] if values.shape[-1] == 4 else np.ones_like(values[..., :1])
        return np.concatenate([to_srgb(values[..., :3] / np.where(alpha, alpha, 1)), alpha], -1)
    values = values[..., :3]
    if channel in NAMES:
        phases = (values.astype(np.int64) * NAME_STEPS + (np.arange(3) << 30)) % 2**32
        return np.where(values, 48 + ((phases >> 16) * 208 >> 16), 0) / 255
    values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    surface = np.broadcast_to(values.any(axis=-1, keepdims=True), values.shape)
    if channel in METRES:
        return np.where(surface, DARKEST + (1 - DARKEST) * _spread(-values, surface), 0)
    if channel in DIRECTIONS:
        return np.where(surface, values / 2 + 0.5, 0)
    if channel in LINEAR_COLORS or channel.endswith("_color"):
        return to_srgb(values)
    if channel == "flow":
        return _flow(values[..., :2])
    if channel == "uv":
        return np.where((values < 0) | (values > 1), values % 1, values)
    if channel in FRACTIONS or (values.min() >= 0 and values.max() <= 1):
        return values
    return np.where(surface, _spread(values, surface), 0)


def _is_picture(values: NDArray[Any], channel: str) -> bool:
    return bool(values.dtype == np.uint8 and not channel.startswith("target"))


def shrink(values: NDArray[Any], channel: str, longest_side: int) -> NDArray[Any]:
    """By a whole factor, with a last axis. Pictures are averaged, and data is never mixed."""
    values = values.reshape(*values.shape[:2], -1)
    step = -(-max(values.shape[:2]) // longest_side)
    height, width = values.shape[0] // step, values.shape[1] // step
    if step == 1 or not (height and width and _is_picture(values, channel)):
        return values[::step, ::step].copy()
    total = np.zeros((height, width, values.shape[2]), np.float32)
    has_alpha = values.shape[2] == 4
    for row, column in np.ndindex(step, step):
        part = values[row::step, column::step][:height, :width].astype(np.float32)
        if has_alpha:
            part[..., :3] *= part[..., 3:]
        total += part
    if has_alpha:
        total[..., :3] *= step**2 / np.maximum(total[..., 3:], 1)
    return np.asarray(np.rint(total / step**2), np.uint8)


def _rgba(pixels: Pixels) -> Pixels:
    rgba = np.full((*pixels.shape[:2], 4), (0, 0, 0, 255), np.uint8)
    rgba[..., :3 if pixels.shape[2] == 1 else pixels.shape[2]] = pixels
    return rgba


def _stacked(frames: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Smaller ones are filled up with zeros."""
    shape = np.max([frame.shape for frame in frames], axis=0)
    return np.stack([np.pad(one, [(0, more) for more in shape - one.shape]) for one in frames])


def draw(frames: Sequence[NDArray[Any]], channel: str) -> list[Pixels]:
    """RGBA pictures of what `shrink` gave, all on one scale."""
    if _is_picture(frames[0], channel):
        return list(_stacked([_rgba(frame) for frame in frames]))
    levels = _levels(_stacked(frames), channel)
    return [_rgba(np.rint(255.0 * frame.clip(0, 1)).astype(np.uint8)) for frame in levels]


def _chunk(kind: bytes, content: bytes) -> bytes:
    checksum = struct.pack(">I", zlib.crc32(kind + content))
    return struct.pack(">I", len(content)) + kind + content + checksum


def _deflate(pixels: Pixels) -> bytes:
    rows = pixels.reshape(len(pixels), -1)
    filtered = np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1]))
    return zlib.compress(np.insert(filtered, 0, 2, axis=1).tobytes())  # filter 2: up


def png_of(pictures: Sequence[Pixels]) -> bytes:
    """Several make an animated PNG: 30 a second, or slower so that a loop is not a flicker."""
    height, width = pictures[0].shape[:2]
    chunks = [_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))]
    if len(pictures) > 1:
        chunks.append(_chunk(b"acTL", struct.pack(">II", len(pictures), 0)))
    per_second = min(max(len(pictures) // 2, 2), 30)
    for index, picture in enumerate(pictures):
        if len(pictures) > 1:
            control = (max(2 * index - 1, 0), width, height, 0, 0, 1, per_second, 0, 0)
            chunks.append(_chunk(b"fcTL", struct.pack(">5I2H2B", *control)))
        number = struct.pack(">I", 2 * index) if index else b""
        chunks.append(_chunk(b"fdAT" if index else b"IDAT", number + _deflate(picture)))
    return b"".join([b"\x89PNG\r\n\x1a\n", *chunks, _chunk(b"IEND", b"")])
