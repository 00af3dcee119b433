"""A mesh as one file, which costs the daemon less at each step than a file for each array."""

from __future__ import annotations

import json
import struct
from typing import Any

import numpy as np

from .meshes import Mesh

FLOAT, UNSIGNED_INT = 5126, 5125
MODES = {2: 1, 3: 4}  # from the corners of a line or a triangle


def glb_of(mesh: Mesh) -> bytes:
    named = {"POSITION": mesh.positions, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uvs}
    arrays = {key: np.asarray(values, "<f4") for key, values in named.items() if values is not None}
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []
    content = b""
    for values in [*arrays.values(), np.asarray(mesh.indices, "<u4").ravel()]:
        kind = (FLOAT, f"VEC{values.shape[1]}") if values.ndim == 2 else (UNSIGNED_INT, "SCALAR")
        accessor = {"bufferView": len(views), "count": len(values)}
        accessors.append({**accessor, "componentType": kind[0], "type": kind[1]})
        views.append({"buffer": 0, "byteOffset": len(content), "byteLength": values.nbytes})
        content += values.tobytes()
    positions = arrays["POSITION"]
    accessors[0].update(min=positions.min(0).tolist(), max=positions.max(0).tolist())
    primitive = {
        "attributes": {key: place for place, key in enumerate(arrays)},
        "indices": len(arrays),
        "mode": MODES[mesh.indices.shape[1]],
    }
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(content)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(content), b"BIN") + content
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
