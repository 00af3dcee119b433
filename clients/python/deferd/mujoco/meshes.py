"""The triangles of MuJoCo's shapes and assets, with their corners where its renderer has them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Mesh:
    positions: Array
    normals: Array | None  # flat without
    indices: Array  # a row for each triangle, or for each line
    uvs: Array | None = None
    mapped: Array | None = None  # what a texture is projected from, if not the positions


def flat(positions: Array, indices: Array | None = None) -> Mesh:
    indices = np.arange(len(positions)) if indices is None else indices
    return Mesh(positions, None, indices.reshape(-1, 3))


def _grid_indices(rows: int, columns: int) -> Array:
    """Anticlockwise, if columns run to the right and rows upwards."""
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return np.reshape(corner + [0, 1, columns + 1, 0, columns + 1, columns], (-1, 3))


def _revolve(slices: int, *profiles: Any) -> Mesh:
    """A profile is smooth, and rises. Its rows are a radius, a height, and their normal."""
    angles = np.linspace(0, 2 * np.pi, slices, endpoint=False)
    around = np.stack([np.cos(angles), np.sin(angles), np.ones(slices)], -1)
    rings = np.concatenate(profiles)
    positions = (rings[:, None, [0, 0, 1]] * around).reshape(-1, 3)
    normals = (rings[:, None, [2, 2, 3]] * around).reshape(-1, 3)
    ring, step = np.divmod(_grid_indices(len(rings), slices + 1), slices + 1)
    creases = np.cumsum([len(profile) for profile in profiles])
    has_area = (rings[ring, 0] == 0).sum(1) < 2
    kept = has_area & ~np.isin(ring.max(1), creases)
    return Mesh(positions, normals, (ring * slices + step % slices)[kept])


def _dome(stacks: int, side: int) -> Array:
    """The profile of a unit sphere's upper half, or with a side of -1 its lower."""
    angles = np.linspace(0, np.pi / 2, max(stacks // 2, 1) + 1)[::side]
    return np.tile(np.stack([np.cos(angles).round(12), side * np.sin(angles)], -1), 2)


def sphere(slices: int, stacks: int) -> Mesh:
    return _revolve(slices, np.concatenate([_dome(stacks, -1), _dome(stacks, 1)[1:]]))


def dome(slices: int, stacks: int) -> Mesh:
    return _revolve(slices, _dome(stacks, 1))


def capsule(slices: int, stacks: int, half_length: float) -> Mesh:
    """Of radius 1. A texture lies on it as if its half length were 1 too."""
    ends = [_dome(stacks, side) + [0, side, 0, 0] for side in (-1, 1)]
    mesh = _revolve(slices, np.concatenate(ends))
    stretch = np.sign(mesh.positions) * [0, 0, half_length - 1]
    return replace(mesh, positions=mesh.positions + stretch, mapped=mesh.positions)


_WALL = [[1, -1, 1, 0], [1, 1, 1, 0]]


def tube(slices: int) -> Mesh:
    return _revolve(slices, _WALL)


def cylinder(slices: int) -> Mesh:
    return _revolve(slices, [[0, -1, 0, -1], [1, -1, 0, -1]], _WALL, [[1, 1, 0, 1], [0, 1, 0, 1]])


def cone(slices: int) -> Mesh:
    slope = [0.5**0.5] * 2
    return _revolve(slices, [[0, 0, 0, -1], [1, 0, 0, -1]], [[1, 0, *slope], [0, 1, *slope]])


def rectangle(half_width: float, half_height: float) -> Mesh:
    corners = np.array([[-1, -1, 0], [1, -1, 0], [-1, 1, 0], [1, 1, 0]])
    return flat(corners * [half_width, half_height, 0], _grid_indices(2, 2))


def box() -> Mesh:
    top = (rectangle(1, 1).positions + [0, 0, 1])[_grid_indices(2, 2).ravel()]
    ends = np.concatenate([top, top * [1, -1, -1]])
    return flat(np.concatenate([np.roll(ends, shift, 1) for shift in range(3)]))


def triangle() -> Mesh:
    return flat(np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]))


def line() -> Mesh:
    return Mesh(np.array([[0.0, 0, 0], [0, 0, 1]]), None, np.array([[0, 1]]))


def box_edges() -> Mesh:
    corners = (np.arange(8)[:, None] >> np.arange(3) & 1) * 2.0 - 1
    edges = [(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit]
    return Mesh(corners, None, np.array(edges))


def height_field(model: Any, index: int) -> Mesh:
    rows, columns = model.hfield_nrow[index], model.hfield_ncol[index]
    half_x, half_y, height, base = model.hfield_size[index]
    heights = model.hfield_data[model.hfield_adr[index]:][:rows * columns].reshape(rows, columns)
    x, y = np.meshgrid(np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows))
    top = np.stack([x, y, heights * height], -1)
    rim = np.concatenate([top[0, :-1], top[:-1, -1], top[-1, :0:-1], top[::-1, 0]])
    walls = np.concatenate([rim * [1, 1, 0] - [0, 0, base], rim])
    bottom = rectangle(half_x, -half_y).positions - [0, 0, base]
    indices = [
        _grid_indices(rows, columns),
        _grid_indices(2, len(rim)) + rows * columns,
        _grid_indices(2, 2) + rows * columns + len(walls),
    ]
    return flat(np.concatenate([top.reshape(-1, 3), walls, bottom]), np.concatenate(indices))


def welded(positions: Array, normals: Array | None, uvs: Array | None) -> Mesh:
    """From the values at each corner of each triangle."""
    given = [values for values in (positions, normals, uvs) if values is not None]
    rows = np.ascontiguousarray(np.concatenate(given, 1), np.float32)
    keys = rows.view(f"V{rows.strides[0]}").ravel()
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)  # neighbours stay together
    kept = firsts[order]
    return Mesh(
        positions[kept],
        None if normals is None else normals[kept],
        np.argsort(order)[places].reshape(-1, 3),
        None if uvs is None else uvs[kept],
    )


def asset(model: Any, index: int) -> Mesh:
    faces = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + model.mesh_facenum[index])
    corners = model.mesh_vert[model.mesh_vertadr[index] + model.mesh_face[faces]]
    normals = model.mesh_normal[model.mesh_normaladr[index] + model.mesh_facenormal[faces]]
    first_uv, uvs = model.mesh_texcoordadr[index], None
    if first_uv >= 0:
        uvs = model.mesh_texcoord[first_uv + model.mesh_facetexcoord[faces]].reshape(-1, 2)
    else:  # a corner whose normal strays this far from its face's is a sharp one
        across = np.cross(corners[:, 1:2] - corners[:, :1], corners[:, 2:] - corners[:, :1])
        across /= np.maximum(np.linalg.norm(across, axis=-1, keepdims=True), 1e-30)
        normals = np.where((normals * across).sum(-1, keepdims=True) < 0.8, across, normals)
    return welded(corners.reshape(-1, 3), normals.reshape(-1, 3), uvs)


def convex_hull(model: Any, index: int) -> Mesh:
    graph = model.mesh_graph[model.mesh_graphadr[index]:]
    vertices, faces = graph[:2]
    corners = graph[2 + 3 * vertices + 3 * faces:][:3 * faces]
    return flat(model.mesh_vert[model.mesh_vertadr[index] + corners])


def skin(model: Any, scene: Any, index: int) -> Mesh:
    start, count = scene.skinvertadr[index], scene.skinvertnum[index]
    first_uv = model.skin_texcoordadr[index]
    return Mesh(
        scene.skinvert.reshape(-1, 3)[start:start + count],
        scene.skinnormal.reshape(-1, 3)[start:start + count],
        model.skin_face[model.skin_faceadr[index]:][:model.skin_facenum[index]],
        model.skin_texcoord[first_uv:first_uv + count] if first_uv >= 0 else None,
    )


def flex_faces(scene: Any, index: int, has_uvs: bool) -> Mesh:
    start = 3 * scene.flexfaceadr[index]
    corners = slice(start, start + 3 * scene.flexfaceused[index])
    positions = scene.flexface.reshape(-1, 3)[corners]
    return Mesh(
        positions,
        scene.flexnormal.reshape(-1, 3)[corners],
        np.arange(len(positions)).reshape(-1, 3),
        scene.flextexcoord.reshape(-1, 2)[corners] if has_uvs else None,
    )
