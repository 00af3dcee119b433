"""Broken and oversized glTF files."""

import copy
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gltf_builder import (
    SQUARE,
    SQUARE_UVS,
    Gltf,
    draco_square,
    draco_stream,
    front_job,
    look,
    quadrants,
    square,
)
from image_files import png
from limit_cases import zeros
from wire import JobError

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12345\n"
PRIMITIVE = ("meshes", 0, "primitives", 0)


def rich():
    """Accessors: 0 positions, 1 UVs, 2 joints, 3 weights, 4 indices, 5 target, 6 and 7 keys."""
    gltf = Gltf()
    positions, uvs = gltf.accessor(SQUARE), gltf.accessor(SQUARE_UVS)
    joints, weights = gltf.accessor([[1, 0, 0, 0]] * 4, "u1"), gltf.accessor([[1, 0, 0, 0]] * 4)
    mesh = gltf.mesh(positions, TEXCOORD_0=uvs, JOINTS_0=joints, WEIGHTS_0=weights, material=0)
    gltf["meshes"][mesh]["primitives"][0]["targets"] = [{"POSITION": gltf.accessor(SQUARE)}]
    gltf.animate(1, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    gltf.material(texture=gltf.texture(quadrants()))
    gltf.root(mesh=mesh, skin=gltf.add("skins", joints=[0, 1]), children=[1], weights=[0.5])
    camera = gltf.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    gltf.add("nodes", camera=camera, translation=[0, 0, 0])
    return gltf


def change(gltf, path, value):
    holder = gltf.json
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return gltf


def assert_refused(refusal, content, code, *words, name="broken.glb", files=None):
    error = refusal(front_job(name), {name: content, **(files or {})})
    assert error.code == code, error.message
    for word in name, *words:
        assert word in error.message


@pytest.mark.parametrize(
    "path, value, place",
    [
        (("accessors", 0, "count"), 5, "accessors[0]"),
        (("accessors", 0, "count"), 2**40, "accessors[0]"),
        (("accessors", 0, "count"), -1, "accessors[0]"),
        (("accessors", 0, "byteOffset"), 4, "accessors[0]"),
        (("accessors", 0, "type"), "VEC2", "POSITION"),
        (("accessors", 0, "componentType"), 5124, "accessors[0]"),
        (("accessors", 0, "bufferView"), 99, "bufferViews[99]"),
        (("accessors", 0, "sparse"), {"count": 1}, "accessors[0].sparse"),
        (("accessors", 1, "count"), 3, "TEXCOORD_0"),
        (("accessors", 4, "componentType"), 5122, "accessors[4]"),
        (("accessors", 5, "count"), 3, "accessors[5]"),
        (("accessors", 7, "count"), 1, "animations[0].samplers[0]"),
        (("bufferViews", 0, "byteLength"), 10**6, "bufferViews[0]"),
        (("bufferViews", 0, "byteStride"), 8, "byteStride"),
        ((*PRIMITIVE, "mode"), 7, "meshes[0].primitives[0]"),
        ((*PRIMITIVE, "material"), 1, "materials[1]"),
        ((*PRIMITIVE, "attributes", "WEIGHTS_0"), None, "WEIGHTS_0"),
        (("nodes", 1, "children"), [0], "cycle"),
        (("nodes", 1, "children"), [1], "cycle"),
        (("nodes", 0, "children"), [2], "nodes[2]"),
        (("nodes", 0, "weights"), [1, 1], "nodes[0]"),
        (("nodes", 1, "translation"), [0, 0], "nodes[1]"),
        (("nodes", 1, "translation"), [0, 0, 1e300], "nodes[1]"),
        (("nodes", 0, "matrix"), [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "nodes[0]"),
        (("skins", 0, "joints"), [0], "skins[0]"),
        (("textures", 0, "source"), 1, "images[1]"),
        (("materials", 0, "alphaMode"), "CLEAR", "materials[0]"),
        (("cameras", 0, "perspective", "yfov"), 0, "cameras[0]"),
        (("scene",), 1, "scenes[1]"),
        (("asset",), None, "asset"),
    ],
)
def test_an_inconsistency_names_its_place(refusal, path, value, place):
    assert_refused(refusal, change(rich(), path, value).glb(), "bad_asset", place)


def test_bad_numbers_in_buffers_are_named(refusal):
    assert_refused(refusal, square(indices=[0, 1, 4]).glb(), "bad_asset", "accessors[1]", "index 4")
    gltf = square(positions=[[np.nan, 0, 0], *SQUARE[1:]])
    assert_refused(refusal, gltf.glb(), "bad_asset", "meshes[0].primitives[0]", "not finite")
    gltf = square()
    gltf.animate(0, "scale", [1, 0], [[1, 1, 1]] * 2)
    assert_refused(refusal, gltf.glb(), "bad_asset", "accessors[2]")


@pytest.mark.parametrize(
    "path, value, word",
    [
        (("extensionsRequired",), ["ACME_materials_fur"], "ACME_materials_fur"),
        (("asset", "version"), "1.0", "1.0"),
        (("asset", "minVersion"), "2.1", "2.1"),
    ],
)
def test_what_a_file_requires_is_named(refusal, path, value, word):
    assert_refused(refusal, change(square(), path, value).glb(), "unsupported", word)


@pytest.mark.parametrize("name", ["m.glb", "m.gltf", "m.obj", "m.ply", "m.stl", "m.fbx", "m.dae"])
def test_an_impostor_is_named(refusal, name):
    impostors = {
        LFS_POINTER: "LFS",
        b"<!DOCTYPE html>\n<html>404</html>": "HTML",
        png(quadrants()): "PNG",
        b"": "empty",
        b"Not Found": "is not",
    }
    for content, word in impostors.items():
        assert_refused(refusal, content, "bad_asset", word, name=name)


@pytest.mark.parametrize(
    "content, word", [(None, "m.bin"), (bytes(20), "truncated"), (LFS_POINTER, "LFS")]
)
def test_a_bad_buffer_file_is_named(refusal, content, word):
    text, files = square().text(uri="m.bin"), {"m.bin": content}
    assert_refused(refusal, text, "bad_asset", "m.bin", word, name="m.gltf", files=files)


@given(st.floats(0.01, 0.99))
def test_a_truncated_file_is_refused(refusal, fraction):
    for content in rich().glb(), rich().text():
        assert_refused(refusal, content[: int(len(content) * fraction)], "bad_asset")


def test_damaged_draco_is_refused(refusal):
    stream = draco_stream(SQUARE, [0, 1, 2])
    for damaged in stream[:-4], b"not draco", draco_stream(SQUARE, [0, 1, 9]):
        assert_refused(refusal, draco_square(damaged).glb(), "bad_asset", "primitives[0]")


def instanced(vertices, copies):
    gltf = Gltf()
    extension = {"attributes": {"TRANSLATION": zeros(gltf, copies)}}
    mesh = gltf.mesh(zeros(gltf, vertices), None)
    gltf.root(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": extension})
    return gltf


def shared_by_many():
    gltf = Gltf()
    gltf.root(mesh=gltf.add("meshes", primitives=[gltf.primitive(zeros(gltf, 10**6), None)] * 200))
    return gltf


def huge_meshopt_view():
    gltf, count = square(), 10**9
    fields = {"mode": "ATTRIBUTES", "count": count, "byteStride": 12, **gltf["bufferViews"][0]}
    gltf["bufferViews"][0].update(
        byteLength=12 * count, extensions={"EXT_meshopt_compression": fields}
    )
    return gltf


def huge_draco_claim():
    billion = b"\x80\x94\xeb\xdc\x03"
    return draco_square(b"DRACO" + struct.pack("<4BH", 2, 2, 1, 0, 0) + billion + billion)


@pytest.mark.parametrize(
    "gltf, limit",
    [
        (instanced(10**9, 1), "geometry_bytes"),
        (instanced(3, 10**6 + 1), "draws"),
        (instanced(3000, 10**5), "vertices"),
        (shared_by_many(), "geometry_bytes"),
        (huge_meshopt_view(), "geometry_bytes"),
        (huge_draco_claim(), "geometry_bytes"),
    ],
)
def test_a_small_file_that_asks_for_too_much_meets_its_limit(refusal, gltf, limit):
    assert_refused(refusal, gltf.glb(), "limit", limit)


def paths_in(value, path=()):
    if path:
        yield path
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*path, key))


RICH = rich()
ODD_VALUES = [None, True, "", "VEC4", [], [0], {}, [{}], -1, 0, 1, 2, 0.5, 5121, 2**32, 1e38]


@settings(max_examples=300)
@given(st.sampled_from(list(paths_in(RICH.json))), st.sampled_from(ODD_VALUES))
def test_any_changed_field_gives_finite_depth_or_a_clear_error(render, path, value):
    gltf = change(copy.deepcopy(RICH), path, value)
    try:
        result = look(render, gltf, outputs=["depth"], scene={"time": 0.5})
    except JobError as error:
        assert error.code in ("bad_asset", "unsupported", "limit"), error.message
        assert "model.glb" in error.message
    else:
        assert np.isfinite(result["depth"]).all()
