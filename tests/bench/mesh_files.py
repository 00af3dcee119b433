"""A mesh of any size, written in each format that the scale benchmark loads."""

import io
from typing import NamedTuple

import numpy as np
from gltf_builder import Gltf
from numpy.typing import ArrayLike, NDArray


class Mesh(NamedTuple):
    positions: NDArray[np.float32]
    indices: NDArray[np.uint32]


def grid(triangles: int) -> Mesh:
    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.meshgrid(*[np.linspace(-0.5, 0.5, side)] * 2)
    positions = np.stack([x, 0.02 * np.sin(40 * x * z), z], -1).reshape(-1, 3).astype("f4")
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    indices = (corners + np.array([0, side, 1, 1, side, side + 1])).ravel().astype("u4")
    return Mesh(positions, indices)


def npy(values: ArrayLike) -> bytes:
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def glb(mesh: Mesh) -> bytes:
    gltf = Gltf()
    for values, code, kind in (mesh.positions, 5126, "VEC3"), (mesh.indices, 5125, "SCALAR"):
        view = gltf.view(values.tobytes())
        gltf.add("accessors", bufferView=view, componentType=code, type=kind, count=len(values))
    gltf.root(mesh=gltf.mesh(0, 1))
    return bytes(gltf.glb())


def ply(mesh: Mesh) -> bytes:
    faces = np.zeros(len(mesh.indices) // 3, [("count", "u1"), ("corners", "<u4", 3)])
    faces["count"], faces["corners"] = 3, mesh.indices.reshape(-1, 3)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.positions)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"element face {len(faces)}", "property list uchar uint vertex_indices"]
    text = "\n".join([*header, "end_header", ""])
    return text.encode() + mesh.positions.tobytes() + faces.tobytes()


def stl(mesh: Mesh) -> bytes:
    layout = [("normal", "<f4", 3), ("corners", "<f4", 9), ("color", "<u2")]
    facets = np.zeros(len(mesh.indices) // 3, layout)
    facets["corners"] = mesh.positions[mesh.indices].reshape(-1, 9)
    return bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


def obj(mesh: Mesh) -> bytes:
    file = io.BytesIO()
    np.savetxt(file, mesh.positions, "v %.6f %.6f %.6f")
    np.savetxt(file, mesh.indices.reshape(-1, 3) + 1, "f %d %d %d")
    return file.getvalue()
