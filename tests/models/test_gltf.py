"""glTF containers, accessors, meshes and nodes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import (
    EYE,
    SQUARE,
    SQUARE_INDICES,
    Gltf,
    assert_color,
    assert_covers,
    at,
    bounds,
    data_uri,
    draco_square,
    front_job,
    look,
    rectangle,
    square,
    warned,
)
from gltf_cases import meshopt_square

UNIT = (0, 0, 1, 1)
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]


@pytest.mark.parametrize("name", ["model.glb", "model.gltf", "MODEL.OBJ", "model"])
def test_the_container_is_told_from_the_content(render, name):
    gltf = square()
    text = b"\xef\xbb\xbf\r\n" + gltf.text(uri=data_uri(gltf.binary))
    for content in gltf.glb(), text:
        result = look(render, content, name)
        assert_covers(result, UNIT)
        assert result.warnings == []


def test_a_changed_buffer_changes_the_picture(render):
    for shift in 0, 2:
        gltf = square(positions=np.add(SQUARE, [shift, 0, 0]))
        files = {"a/é b.bin": bytes(gltf.binary)}
        result = look(render, gltf.text(uri="%C3%A9%20b.bin"), "a/model.gltf", files)
        assert_covers(result, (shift, 0, shift + 1, 1))


def test_buffers_and_images_are_asked_for_together(refusal):
    gltf = square()
    gltf.add("images", uri="wood.png")
    error = refusal(front_job("m.gltf"), {"m.gltf": gltf.text(uri="m.bin")})
    assert error.code == "missing_files"
    assert sorted(error.reply["files"]) == ["m.bin", "wood.png"]


@given(
    dtype=st.sampled_from(["i1", "u1", "i2", "u2"]),
    normalized=st.booleans(),
    padding=st.sampled_from([0, 1, 2, 10]),
    fractions=st.lists(st.floats(0, 1), min_size=9, max_size=9),
)
def test_quantized_positions_have_their_values(render, dtype, normalized, padding, fractions):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    stored = np.round(low + np.reshape(fractions, (3, 3)) * (high - low))
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(gltf.accessor(stored, dtype, padding, normalized=normalized), None))
    values = np.maximum(stored / high, -1) if normalized else stored
    expected = [values.min(axis=0), values.max(axis=0)]
    np.testing.assert_allclose(bounds(look(render, gltf, outputs=["id"])), expected, atol=1e-5)


@pytest.mark.parametrize("has_view", [True, False])
def test_sparse_values_replace_stored_ones_or_zeros(render, has_view):
    gltf = square(positions=[[0, 0, 0]] + [[9, 9, 9]] * 3)
    accessor = gltf["accessors"][0]
    if not has_view:
        del accessor["bufferView"]
    accessor["sparse"] = {
        "count": 3,
        "indices": {"bufferView": gltf.view(bytes([1, 2, 3])), "componentType": 5121},
        "values": {"bufferView": gltf.view((2 * np.array(SQUARE[1:], "f4")).tobytes())},
    }
    assert_covers(look(render, gltf), (0, 0, 2, 2))


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", None])
@pytest.mark.parametrize("mode, order", [(4, SQUARE_INDICES), (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_lists_strips_and_fans_face_the_front(render, dtype, mode, order):
    gltf = Gltf()
    if dtype:
        gltf.root(mesh=gltf.mesh(SQUARE, gltf.accessor(order, dtype), mode=mode))
    else:
        gltf.root(mesh=gltf.mesh([SQUARE[i] for i in order], None, mode=mode))
    assert_covers(look(render, gltf), UNIT)


@pytest.mark.parametrize(
    "mode, sides", [(0, [0, 0, 0, 0]), (1, [1, 0, 1, 0]), (2, [1, 1, 1, 1]), (3, [1, 1, 1, 0])]
)
def test_points_and_lines_join_the_right_corners(render, mode, sides):
    corners = 2 * np.array(SQUARE) + 1 / 16  # on pixel centres
    ids = look(render, square(positions=corners, indices=None, mode=mode))["id"]
    middles = (corners + np.roll(corners, -1, axis=0)) / 2
    assert [at(ids, x, y) for x, y, _ in middles] == sides
    assert at(ids, 1, 1) == 0
    assert mode != 0 or all(at(ids, x, y) for x, y, _ in corners)


def test_primitives_that_share_vertices_keep_only_their_own(render):
    gltf = Gltf()
    shared = gltf.accessor([*SQUARE, *np.add(SQUARE, [2, 0, 0]), [50, 50, 50]])
    primitives = [gltf.primitive(shared, np.add(SQUARE_INDICES, first)) for first in (0, 4)]
    gltf.root(mesh=gltf.add("meshes", primitives=primitives))
    result = look(render, gltf)
    assert_covers(result, UNIT, (2, 0, 3, 1))
    np.testing.assert_allclose(bounds(result), [[0, 0, 0], [3, 1, 0]])


@given(st.permutations(range(16)))
def test_welding_and_reordering_keep_each_cell_its_colour(render, shades):
    cells = [(x, y) for x in range(4) for y in range(4)]
    positions = [np.add(SQUARE[i], [x, y, 0]) for x, y in cells for i in SQUARE_INDICES]
    colors = np.repeat([[shade // 4 / 4, 0, 0] for shade in shades], 6, axis=0)
    result = look(render, square(positions=positions, indices=None, COLOR_0=colors))
    for (x, y), shade in zip(cells, shades):
        assert_color(result, x + 0.5, y + 0.5, [shade // 4 / 4, 0, 0])


@pytest.mark.parametrize("bad", [0, np.nan])
@pytest.mark.parametrize("count", [1, 4])
def test_normals_with_no_direction_come_from_the_faces(render, bad, count):
    normals = [[bad] * 3] * count + [[0, 0, 5]] * (4 - count)
    result = look(render, square(NORMAL=normals, TANGENT=[[bad] * 4] * 4))
    np.testing.assert_allclose(result["normal"][rectangle(*UNIT)], [[0, 0, 1]] * 64, atol=0.02)


def test_transforms_compose_from_the_leaf_up(render):
    gltf = Gltf()
    matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 2, 1]
    leaf = gltf.add("nodes", mesh=gltf.mesh(), matrix=matrix)
    gltf.root(children=[leaf], translation=[0, -3, 0], rotation=QUARTER_TURN, scale=[2, 1, 1])
    result = look(render, gltf)
    assert_covers(result, (-1, -1, 0, 1))
    assert at(result["depth"], -0.5, 0) == pytest.approx(EYE - 2, abs=1e-3)


def test_a_mirrored_node_keeps_its_front(render):
    gltf = square()
    gltf["nodes"][0]["scale"] = [-1, 1, 1]
    result = look(render, gltf)
    assert_covers(result, (-1, 0, 0, 1))
    np.testing.assert_allclose(at(result["normal"], -0.5, 0.5), [0, 0, 1], atol=0.02)


def test_a_very_deep_tree_is_read(render):
    gltf, depth = Gltf(), 50_000
    gltf.add("nodes", mesh=gltf.mesh())
    for child in range(depth):
        gltf.add("nodes", children=[child], translation=[1 / depth, 0, 0])
    gltf.root(children=[depth])
    assert_covers(look(render, gltf), (1, 0, 2, 1))


def test_only_the_default_scene_is_shown(render):
    gltf = square()
    other = gltf.add("nodes", mesh=0, translation=[2, 0, 0])
    gltf.json["scene"] = gltf.add("scenes", nodes=[other])
    assert_covers(look(render, gltf), (2, 0, 3, 1))


def test_an_empty_scene_gets_a_warning(render):
    gltf = square()
    gltf["scenes"][0]["nodes"] = []
    assert warned(look(render, gltf), "nothing to draw")


def test_parts_reach_a_named_nodes_children(render):
    gltf = square()
    gltf.root(name="arm", children=[gltf.add("nodes", mesh=0, translation=[2, 0, 0])])
    ids = look(render, gltf, parts={"arm": {"id": 7}})["id"]
    assert (at(ids, 0.5, 0.5), at(ids, 2.5, 0.5)) == (1, 7)


def test_instances_are_placed_inside_their_node(render):
    gltf = square()
    attributes = {
        "TRANSLATION": gltf.accessor([[0, 0, 0], [-2, 0, 0]]),
        "ROTATION": gltf.accessor([[0, 0, 0, 1], QUARTER_TURN]),
        "SCALE": gltf.accessor([[1, 1, 1], [2, 1, 1]]),
    }
    extensions = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf["nodes"][0].update(translation=[0, 1, 0], extensions=extensions)
    assert_covers(look(render, gltf), (0, 1, 1, 2), (-3, 1, -2, 3))


def test_the_models_camera_is_placed_by_its_node(render):
    gltf = square()
    lens = {"xmag": 4, "ymag": 4, "znear": 0.5, "zfar": 20}
    camera = gltf.add("cameras", name="top", type="orthographic", orthographic=lens)
    gltf.root(camera=camera, translation=[1, 0, 3])
    result = render({**front_job("m.glb"), "camera": {"from_model": "top"}}, {"m.glb": gltf.glb()})
    assert_covers(result, (-1, 0, 0, 1))
    assert at(result["depth"], -0.5, 0.5) == pytest.approx(3, abs=1e-3)


@pytest.mark.parametrize(
    "light",
    [
        {"type": "directional", "intensity": np.pi},
        {"type": "point", "intensity": 4 * np.pi},
        {"type": "spot", "intensity": 4 * np.pi, "spot": {"innerConeAngle": 0.2}},
    ],
)
def test_the_models_lights_have_their_units(render, light):
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(material=gltf.material([0.5] * 3)))
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    gltf.root(translation=[9 / 16, 9 / 16, 2], extensions={"KHR_lights_punctual": {"light": 0}})
    result = look(render, gltf, outputs=["radiance"], scene={"lights": []})
    assert_color(result, 9 / 16, 9 / 16, [0.49] * 3, "radiance")


def test_draco_gives_the_plain_shape(render):
    assert_covers(look(render, draco_square()), UNIT)


def test_meshopt_gives_the_plain_shape(render):
    assert_covers(look(render, meshopt_square()), (0, 0, 2, 2))


def test_a_name_ends_at_a_nul(render):
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(), name="tile\0\1Model")
    assert at(look(render, gltf, parts={"tile": {"id": 9}})["id"], 0.5, 0.5) == 9
