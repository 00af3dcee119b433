"""Writes small glTF files, and looks at them through a lens that makes answers easy to state."""

import base64
import json
import struct

import numpy as np

from image_files import png

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

# The unit square at z = 0, facing +Z, with the image's top row at its top.
SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
SQUARE_UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
SQUARE_INDICES = [0, 1, 2, 0, 2, 3]
RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)

SIZE, SPAN, EYE = 64, 8, 10  # pixels and metres across the view; the camera's z


def quadrants(side=8):
    """Red and green above, blue and white below."""
    return np.kron(255 * np.array([[RED, GREEN], [BLUE, WHITE]]), np.ones((side, side, 1)))


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


class Gltf:
    """`gltf["nodes"]` is that list of the document, and each method returns a place in one."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.binary = bytearray()

    def __getitem__(self, key):
        return self.json.setdefault(key, [])

    def add(self, key, **fields):
        self[key].append(fields)
        return len(self[key]) - 1

    def view(self, content, **fields):
        self.binary += bytes(-len(self.binary) % 4)
        offset = len(self.binary)
        self.binary += content
        return self.add(
            "bufferViews", buffer=0, byteOffset=offset, byteLength=len(content), **fields
        )

    def accessor(self, values, dtype="f4", padding=0, **fields):
        rows = np.asarray(values).astype(dtype).reshape(len(values), -1)
        content = b"".join(row.tobytes() + b"\xff" * padding for row in rows)
        stride = {"byteStride": rows[0].nbytes + padding} if padding else {}
        return self.add(
            "accessors",
            bufferView=self.view(content, **stride),
            componentType=COMPONENT_TYPES[dtype],
            type=TYPES[rows.shape[1]],
            count=len(rows),
            **fields,
        )

    def primitive(self, positions=SQUARE, indices=SQUARE_INDICES, **fields):
        """Upper-case fields are attributes. Each is an accessor's number or its values."""
        given = {"POSITION": positions, **{k: fields.pop(k) for k in list(fields) if k.isupper()}}
        fields["attributes"] = {
            name: values if isinstance(values, int) else self.accessor(values)
            for name, values in given.items()
        }
        if isinstance(indices, int):
            fields["indices"] = indices
        elif indices is not None:
            fields["indices"] = self.accessor(indices, "u2")
        return fields

    def mesh(self, *arguments, **fields):
        return self.add("meshes", primitives=[self.primitive(*arguments, **fields)])

    def root(self, **fields):
        self["scenes"][0]["nodes"].append(self.add("nodes", **fields))
        return len(self["nodes"]) - 1

    def texture(self, pixels, **fields):
        """Returns a texture info."""
        image = self.add("images", bufferView=self.view(png(pixels)), mimeType="image/png")
        sampler = self.add("samplers", magFilter=9728, minFilter=9728)
        return {"index": self.add("textures", source=image, sampler=sampler), **fields}

    def material(self, color=WHITE, **fields):
        pbr = {"baseColorFactor": [*color, 1][:4], "metallicFactor": 0}
        if "texture" in fields:
            pbr["baseColorTexture"] = fields.pop("texture")
        return self.add("materials", pbrMetallicRoughness=pbr, **fields)

    def animate(self, node, path, times, values, interpolation="LINEAR", **fields):
        sampler = {"input": self.accessor(times), "output": self.accessor(values)}
        return self.add(
            "animations",
            samplers=[{**sampler, "interpolation": interpolation}],
            channels=[{"sampler": 0, "target": {"node": node, "path": path}}],
            **fields,
        )

    def text(self, **buffer):
        buffers = [{"byteLength": len(self.binary), **buffer}, *self.json.get("buffers", [])]
        return json.dumps({**self.json, "buffers": buffers}).encode()

    def glb(self):
        text = self.text()
        chunks = b""
        for kind, content, pad in (b"JSON", text, b" "), (b"BIN\0", self.binary, b"\0"):
            content = bytes(content) + pad * (-len(content) % 4)
            chunks += struct.pack("<I", len(content)) + kind + content
        return b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks


def square(**fields):
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(**fields))
    return gltf


def write_unlit_triangles(path, positions, uv, texture_uri):
    """Writes a .gltf and its .bin. Every corner shows the texture at `uv`."""
    points = np.array(positions, "<f4")
    content = points.tobytes() + np.array([uv] * len(points), "<f4").tobytes()
    floats = {"bufferView": 0, "componentType": 5126, "count": len(points)}
    box = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{**material, "extensions": {"KHR_materials_unlit": {}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": texture_uri}],
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": len(content)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(content)}],
        "accessors": [
            {**floats, "type": "VEC3", **box},
            {**floats, "type": "VEC2", "byteOffset": points.nbytes},
        ],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".bin").write_bytes(content)
    path.write_text(json.dumps(document))
    return path


def draco_stream(positions, indices):
    """Draco's sequential encoding, with its compression switched off. Under 128 of each."""
    header = b"DRACO" + bytes([2, 2, 1, 0, 0, 0])
    faces = bytes([len(indices) // 3, len(positions), 1, *indices])
    # One decoder with one attribute: a position, three floats, id 0, stored as it is.
    attributes = bytes([1, 1, 0, 9, 3, 0, 0, 0])
    return header + faces + attributes + np.asarray(positions, "f4").tobytes()


def draco_square(stream=None):
    gltf = Gltf()
    view = gltf.view(stream or draco_stream(SQUARE, SQUARE_INDICES))
    gltf.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    draco = {"bufferView": view, "attributes": {"POSITION": 0}}
    mesh = gltf.mesh(
        gltf.add("accessors", componentType=5126, type="VEC3", count=4),
        gltf.add("accessors", componentType=5123, type="SCALAR", count=6),
        extensions={"KHR_draco_mesh_compression": draco},
    )
    gltf.root(mesh=mesh)
    return gltf


def front_job(name, outputs=("id", "albedo", "depth", "normal"), scene=None, **fields):
    """Looks down -Z at the square from -4 to 4, with 8 pixels to the metre."""
    return {
        "width": SIZE,
        "height": SIZE,
        "scene": {"objects": [{"model": name, **fields}], **(scene or {})},
        "camera": {"position": [0, 0, EYE], "look_at": [0, 0, 0], "ortho_height": SPAN},
        "settings": {"samples": 1, "tone_map": "none"},
        "outputs": [f"{channel}:npy" for channel in outputs],
    }


def look(render, model, name="model.glb", files=None, **fields):
    content = model.glb() if isinstance(model, Gltf) else model
    content = content.encode() if isinstance(content, str) else content
    return render(front_job(name, **fields), {name: content, **(files or {})})


def at(image, x, y):
    """The pixel that holds this point."""
    return image[int((SPAN / 2 - y) * SIZE / SPAN), int((x + SPAN / 2) * SIZE / SPAN)]


def rectangle(left, bottom, right, top):
    centres = (np.arange(SIZE) + 0.5) * SPAN / SIZE - SPAN / 2
    x, y = centres[None, :], -centres[:, None]
    return (left < x) & (x < right) & (bottom < y) & (y < top)


def assert_covers(result, *rectangles):
    expected = np.any([rectangle(*sides) for sides in rectangles], axis=0)
    np.testing.assert_array_equal(result["id"] > 0, expected)


def assert_color(result, x, y, color, channel="albedo"):
    np.testing.assert_allclose(at(result[channel], x, y), color, atol=0.01)


def assert_quadrants(result, colors=(RED, GREEN, BLUE, WHITE), channel="albedo"):
    """The unit square's colours: top left, top right, bottom left, bottom right."""
    for (x, y), color in zip([(0.2, 0.8), (0.8, 0.8), (0.2, 0.2), (0.8, 0.2)], colors):
        assert_color(result, x, y, color, channel)


def bounds(result):
    return np.array(result.done["objects"][0]["bounds"])


def warned(result, text):
    return any(text in warning for warning in result.warnings)
