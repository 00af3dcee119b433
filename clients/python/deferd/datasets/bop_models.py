"""BOP's obj_NNNNNN.ply, from the server's answer to the question `mesh`."""

from __future__ import annotations

import base64
import io
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..pictures import to_srgb
from .bop_poses import MM_PER_METRE, Matrix
from .images import Json, encode_png

Array = NDArray[Any]


class Piece(NamedTuple):
    vertices: Array  # x y z nx ny nz red green blue texture_u texture_v
    triangles: Array


def _rows(holder: Json, key: str, width: int, kind: str = "<f4") -> Array:
    return np.frombuffer(base64.b64decode(holder.get(key, "")), kind).reshape(-1, width)


def _linear(encoded: Array) -> Array:
    values = encoded / 255
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def _encoded(linear: Array) -> Array:
    return np.asarray(np.rint(to_srgb(linear) * 255), np.uint8)


def _normals_of_faces(points: Array, triangles: Array) -> Array:
    """Around each vertex, weighted by their areas."""
    first, second, third = points[triangles.T]
    normals = np.zeros_like(points)
    np.add.at(normals, triangles, np.cross(second - first, third - first)[:, None])
    return normals


def _convert(piece: Json, scale: Matrix, images: list[Array]) -> Piece:
    matrix = np.array(piece["matrix"])[:3] * scale[:, None] * MM_PER_METRE
    points = _rows(piece, "positions", 3) @ matrix[:, :3].T + matrix[:, 3]
    x, y, z = matrix[:, :3].T
    side = -1 if np.cross(x, y) @ z < 0 else 1
    triangles = _rows(piece, "triangles", 3, "<u4")[:, ::side]
    if "normals" in piece:  # by cofactors, which a flattened model has too
        normals = _rows(piece, "normals", 3) @ np.cross([y, z, x], [z, x, y]) * side
    else:
        normals = _normals_of_faces(points, triangles)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)

    colors, uvs = np.tile(piece["color"][:3], (len(points), 1)), np.zeros((len(points), 2))
    if "colors" in piece:
        colors = colors * _rows(piece, "colors", 4)[:, :3]
    if "image" in piece:
        image, to_image = images[piece["image"]], np.array(piece["uv_matrix"])
        uvs = _rows(piece, "uvs", 2) @ to_image[:, :2].T + to_image[:, 2]
        within = np.where(uvs == 1, 1, uvs % 1)  # an image's far edge is not its near one
        column, row = np.rint(within * (np.array(image.shape[1::-1]) - 1)).astype(int).T
        colors = colors * _linear(image[row, column])
    upright_uvs = uvs * [1, -1] + [0, 1]
    return Piece(np.hstack([points, normals, _encoded(colors), upright_uvs]), triangles)


def _ply(pieces: list[Piece], texture_file: str | None) -> bytes:
    starts = np.cumsum([0] + [len(piece.vertices) for piece in pieces])
    triangles = np.vstack([piece.triangles + start for piece, start in zip(pieces, starts)])
    floats = ["x", "y", "z", "nx", "ny", "nz"]
    properties = [f"float {name}" for name in floats] + ["uchar red", "uchar green", "uchar blue"]
    properties += ["float texture_u", "float texture_v"] if texture_file else []
    header = [
        "ply",
        "format ascii 1.0",
        *([f"comment TextureFile {texture_file}"] if texture_file else []),
        f"element vertex {starts[-1]}",
        *(f"property {each}" for each in properties),
        f"element face {len(triangles)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    text = io.BytesIO()
    text.write("\n".join(header).encode())
    for piece in pieces:
        np.savetxt(text, piece.vertices[:, : len(properties)], "%.7g")
    np.savetxt(text, triangles, "3 %d %d %d")
    return text.getvalue()


def model_files(mesh: Json, scale: Matrix, stem: str) -> dict[str, bytes]:
    """By name, with the PLY last. It has colours at its vertices, and also the texture if one
    covers all of it, since the format has room for no more."""
    images = [
        _rows(image, "pixels", 4, "u1").reshape(image["height"], image["width"], 4)[..., :3]
        for image in mesh["images"]
    ]
    pieces = [_convert(piece, scale, images) for piece in mesh["pieces"]]
    looks = {(piece.get("image"), tuple(piece["color"][:3])) for piece in mesh["pieces"]}
    image, color = looks.pop()
    if looks or image is None:
        return {f"{stem}.ply": _ply(pieces, None)}
    tinted = _encoded(_linear(np.arange(256))[:, None] * color)
    texture = encode_png(tinted[images[image], range(3)])
    return {f"{stem}.png": texture, f"{stem}.ply": _ply(pieces, f"{stem}.png")}
