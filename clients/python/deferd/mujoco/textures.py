"""MuJoCo's textures as images, and its projections of them as UVs.

MuJoCo lights the numbers that a picture holds, and not linear light. So those numbers are given to
deferd as if they were linear, and what comes back is decoded from sRGB."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import mujoco
import numpy as np

from .meshes import Array, Mesh, welded

_LEVELS = np.arange(256) / 255
_CURVE = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
FROM_SRGB = np.rint(255 * _CURVE).astype(np.uint8)
_TO_SRGB = np.abs(_CURVE - _LEVELS[:, None]).argmin(1).astype(np.uint8)

# OpenGL's cube faces: for each, the directions of its right, its down and its middle.
_X, _Y, _Z = np.eye(3)
_FACES = np.array(
    [[-_Z, -_Y, _X], [_Z, -_Y, -_X], [_X, _Z, _Y], [_X, -_Z, -_Y], [_X, -_Y, _Z], [-_X, -_Y, -_Z]]
)
_WIDEST_EDGE = np.cos(np.radians(18))  # as seen from a cube map's middle
_REACH = 1.625  # of an atlas's tile, in half faces: enough for a triangle with such edges
_MOST_SPLITS = 16


def _texels(model: Any, index: int) -> Array:
    shape = model.tex_height[index], model.tex_width[index], model.tex_nchannel[index]
    texels = model.tex_data[model.tex_adr[index]:][:np.prod(shape)].reshape(shape)
    return np.asarray(texels[..., [0, 1, 2] if shape[2] >= 3 else [0, 0, 0]])


def _is_srgb(model: Any, index: int) -> bool:
    return bool(model.tex_colorspace[index] == mujoco.mjtColorSpace.mjCOLORSPACE_SRGB)


def _face_of(directions: Array) -> Array:
    return np.asarray((directions @ _FACES[:, 2].T).argmax(-1))


def _on_face(directions: Array, faces: Array) -> Array:
    """Right and down from the face's middle, with its sides at 1."""
    turned = np.einsum("...ij,...j->...i", _FACES[faces], directions)
    return np.asarray(turned[..., :2] / np.maximum(turned[..., 2:], 1e-30))


def _sample_cube(texels: Array, directions: Array) -> Array:
    """Six faces one below the other, or one for all. Bilinear."""
    side, faces = texels.shape[1], _face_of(directions)
    at = np.clip((_on_face(directions, faces) + 1) * (side / 2) - 0.5, 0, side - 1)
    low = at.astype(int)
    high, weight = np.minimum(low + 1, side - 1), (at - low).astype(np.float32)
    top = faces * side % len(texels)
    upper, lower = (
        texels[top + y, low[..., 0]] * (1 - weight[..., :1])
        + texels[top + y, high[..., 0]] * weight[..., :1]
        for y in (low[..., 1], high[..., 1])
    )
    return np.asarray(upper + (lower - upper) * weight[..., 1:] + 0.5, np.uint8)


def sky_texels(model: Any, index: int) -> Array:
    texels = _texels(model, index)
    return np.asarray(FROM_SRGB[texels]) if _is_srgb(model, index) else texels


def sample_sky(texels: Array, directions: Array) -> Array:
    return _sample_cube(texels, directions[..., [0, 2, 1]] * [1, 1, -1])


def _atlas(texels: Array) -> Array:
    """Three tiles by two. Each goes on beyond its face, so that a triangle needs only one."""
    side = round(texels.shape[1] * _REACH)
    steps = ((np.arange(side) + 0.5) / side * 2 - 1) * _REACH
    across = np.stack([*np.meshgrid(steps, steps), np.ones((side, side))], -1)
    tiles = [_sample_cube(texels, across @ face) for face in _FACES]
    return np.vstack([np.hstack(tiles[:3]), np.hstack(tiles[3:])])


def image_file(model: Any, index: int, is_cube: bool) -> bytes:
    texels = _atlas(_texels(model, index)) if is_cube else _texels(model, index)
    encoded = texels if _is_srgb(model, index) else _TO_SRGB[texels]
    return b"P6 %d %d 255\n" % encoded.shape[1::-1] + bytes(np.ascontiguousarray(encoded))


def _source(mesh: Mesh) -> Array:
    return mesh.positions if mesh.mapped is None else mesh.mapped


def projected_from_above(mesh: Mesh, repeats: tuple[float, ...]) -> Mesh:
    return replace(mesh, uvs=_source(mesh)[:, :2] * [repeats[0] / 2, -repeats[1] / 2] - 0.5)


def _split_wide(corners: Array) -> Array:
    """Halves edges until each is narrow. A corner's first three numbers are its direction."""
    finished = []
    for _ in range(_MOST_SPLITS):
        rays = corners[..., :3]
        rays = rays / np.maximum(np.linalg.norm(rays, axis=-1, keepdims=True), 1e-30)
        cosines = (rays * np.roll(rays, -1, 1)).sum(-1)
        is_wide = cosines.min(1) < _WIDEST_EDGE
        finished.append(corners[~is_wide])
        order = (cosines[is_wide].argmin(1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(corners[is_wide], order[..., None], 1).swapaxes(0, 1)
        middle = (a + b) / 2
        corners = np.concatenate([np.stack([a, middle, c], 1), np.stack([middle, b, c], 1)])
    return np.concatenate([*finished, corners])


def projected_from_middle(mesh: Mesh, stretch: tuple[float, ...]) -> Mesh:
    """With UVs into the atlas of a cube map."""
    values = [_source(mesh) * stretch, mesh.positions]
    values += [] if mesh.normals is None else [mesh.normals]
    corners = _split_wide(np.concatenate(values, 1)[mesh.indices])
    faces = _face_of(corners[..., :3].sum(1))[:, None].repeat(3, 1)
    within = np.clip(_on_face(corners[..., :3], faces) / _REACH, -1, 1) / 2 + 0.5
    uvs = (np.stack([faces % 3, faces // 3], -1) + within) / [3, 2]
    rows = corners.reshape(-1, corners.shape[-1])
    return welded(rows[:, 3:6], None if mesh.normals is None else rows[:, 6:], uvs.reshape(-1, 2))
