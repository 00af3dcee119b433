"""Faces that a file holds twice, wound both ways, show the side that faces the camera."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flat_scenes import SQUARE
from gltf_builder import BLUE, GREEN, RED, Gltf

MTL = b"newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\nnewmtl green\nKd 0 1 0\n"
FRONT, BACK = [[0, 1, 2], [0, 2, 3]], [[2, 1, 0], [3, 2, 0]]
OTHER_DIAGONAL = [[3, 2, 1], [3, 1, 0]]


def both_sides(render, thing, files=None, channel="albedo", **scene):
    """The values of the covered pixels, from in front and from behind."""
    job = {
        "width": 96,
        "height": 72,
        "scene": {"objects": [thing], **scene},
        "settings": {"samples": 1, "tone_map": "none"},
        "outputs": ["id:npy", {"channel": channel, "format": "npy"}],
        "frames": [{"camera": {"orbit": {"azimuth": a, "elevation": 20}}} for a in (25, 205)],
    }
    frames = render(job, files).frames
    return [frame[channel].array[frame["id"].array > 0] for frame in frames]


def colors(pixels):
    return {tuple(color) for color in np.round(pixels[:, :3], 1).tolist()}


def seen(render, thing, files=None, **scene):
    return [colors(pixels) for pixels in both_sides(render, thing, files, **scene)]


def obj(positions, groups, heading=""):
    """`groups` are pairs of a material and its faces."""
    text = f"mtllib m.mtl\n{heading}\n" + "".join(f"v {x} {y} {z}\n" for x, y, z in positions)
    for name, faces in groups:
        text += f"g {name}\nusemtl {name}\n"
        text += "".join(f"f {' '.join(str(i + 1) for i in face)}\n" for face in faces)
    return {"m.obj": text.encode(), "m.mtl": MTL}


OBJ = {"model": "m.obj"}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("back", [BACK, np.add(BACK, 4), OTHER_DIAGONAL, [[7, 6, 5, 4]]])
def test_each_side_shows_its_own_material(render, order, back):
    files = obj(2 * SQUARE, [("red", FRONT), ("blue", back)][::order])
    assert seen(render, OBJ, files) == [{RED}, {BLUE}]


@given(
    corners=st.integers(3, 9),
    start=st.integers(0, 8),
    warp=st.sampled_from([0, 0.02]),
    order=st.sampled_from([1, -1]),
)
def test_a_polygon_is_matched_however_it_is_cut(render, corners, start, warp, order):
    angles = 2 * np.pi * np.arange(corners) / corners
    positions = np.stack([np.cos(angles), np.sin(angles), warp * np.sin(angles**2)], 1)
    back = np.roll(range(corners), start)[::-1]
    files = obj(positions, [("red", [range(corners)]), ("blue", [back])][::order])
    assert seen(render, OBJ, files) == [{RED}, {BLUE}]


def test_a_face_with_no_twin_is_drawn_from_behind_beside_those_with_one(render):
    positions = SQUARE + [[3, -1, 0], [3, 1, 0]]
    groups = [("red", FRONT + [[1, 4, 5, 2]]), ("blue", OTHER_DIAGONAL)]
    front, back = both_sides(render, OBJ, obj(positions, groups))
    assert colors(front) == {RED} and colors(back) == {RED, BLUE}
    assert back[:, 0].mean() == pytest.approx(0.5, abs=0.15)
    assert np.all(back[:, 0] == np.round(back[:, 0]))


def test_a_hidden_part_is_nobodys_twin(render):
    files = obj(SQUARE, [("red", FRONT), ("blue", BACK)])
    assert seen(render, {**OBJ, "parts": {"blue": {"visible": False}}}, files) == [{RED}, {RED}]


def test_an_inside_out_solid_has_no_twins(render):
    positions = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
    faces = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]
    outward, inward = (
        both_sides(render, OBJ, obj(positions, [("red", np.array(faces)[:, ::way])]), "depth")
        for way in (1, -1)
    )
    np.testing.assert_allclose(inward[0], outward[0], atol=1e-3)


@pytest.mark.parametrize("normals", ["smoothed", "shared"])
def test_twins_that_share_vertices_are_lit_on_both_sides(render, normals):
    files = obj(SQUARE, [("red", FRONT), ("blue", BACK)], "s 1")
    if normals == "shared":
        lines = files["m.obj"].decode().splitlines()
        faces = [" ".join(["f", *(i + "//1" for i in x.split()[1:])]) for x in lines]
        lines = [face if line[:2] == "f " else line for line, face in zip(lines, faces)]
        files["m.obj"] = "\n".join(["vn 0 0 1", *lines, ""]).encode()
    facing = np.cos(np.radians(25)) * np.cos(np.radians(20))
    for side in both_sides(render, OBJ, files, "normal"):
        np.testing.assert_allclose(side[:, 2], facing, atol=0.02)


def test_ply_and_stl_twins_keep_their_colours(render):
    rows = [f"{x} {y} {z}" for x, y, z in SQUARE] + ["4 0 1 2 3 255 0 0", "4 3 2 1 0 0 0 255"]
    header = ["ply", "format ascii 1.0", "element vertex 4"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += ["element face 2", "property list uchar int vertex_indices"]
    header += [f"property uchar {name}" for name in ("red", "green", "blue")]
    ply = "\n".join([*header, "end_header", *rows, ""]).encode()
    facets = np.zeros(4, [("normal", "f4", 3), ("corners", "f4", (3, 3)), ("color", "u2")])
    facets["corners"] = np.array(SQUARE)[FRONT + BACK]
    facets["color"] = [0xFC00, 0xFC00, 0x801F, 0x801F]
    stl = bytes(80) + np.uint32(4).tobytes() + facets.tobytes()
    for name, content in ("m.ply", ply), ("m.stl", stl):
        assert seen(render, {"model": name}, {name: content}) == [{RED}, {BLUE}]


def test_collada_twins_as_sketchup_writes_them(render):
    """One list of triangles for each side, in inches, in a component that is placed twice."""
    effects = materials = lists = bindings = ""
    for name, color, faces in ("red", "1 0 0", FRONT), ("blue", "0 0 1", np.add(BACK, 4)):
        effects += f"""<effect id="{name}-e"><profile_COMMON><technique sid="COMMON"><lambert>
          <diffuse><color>{color} 1</color></diffuse></lambert></technique></profile_COMMON>
          </effect>"""
        materials += f'<material id="{name}"><instance_effect url="#{name}-e"/></material>'
        lists += f"""<triangles count="2" material="{name}">
          <input offset="0" semantic="VERTEX" source="#v"/>
          <p>{" ".join(map(str, np.ravel(faces)))}</p></triangles>"""
        bindings += f'<instance_material symbol="{name}" target="#{name}"/>'
    numbers = " ".join(map(str, 40 * np.ravel(2 * SQUARE)))
    placed = "".join(
        f'<node><translate>{x} 0 0</translate><instance_node url="#component"/></node>'
        for x in (20000, 20100)
    )
    text = f"""<COLLADA version="1.4.1"><asset><unit meter="0.0254"/></asset>
      <library_effects>{effects}</library_effects><library_materials>{materials}</library_materials>
      <library_geometries><geometry id="g"><mesh><source id="xyz">
        <float_array id="a" count="24">{numbers}</float_array>
        <technique_common><accessor count="8" source="#a" stride="3"><param name="X" type="float"/>
          <param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common>
        </source><vertices id="v"><input semantic="POSITION" source="#xyz"/></vertices>
        {lists}</mesh></geometry></library_geometries>
      <library_nodes><node id="component"><instance_geometry url="#g"><bind_material>
        <technique_common>{bindings}</technique_common></bind_material></instance_geometry></node>
      </library_nodes><library_visual_scenes><visual_scene id="s">{placed}</visual_scene>
      </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
    assert seen(render, {"model": "m.dae"}, {"m.dae": text.encode()}) == [{RED}, {BLUE}]


def card(double_sided=True, **placement):
    """A red square, and a blue one that `placement` turns to face the other way."""
    gltf = Gltf()
    for color, fields in (RED, {}), (BLUE, placement):
        material = gltf.material(color, doubleSided=double_sided)
        gltf.root(mesh=gltf.mesh(SQUARE, np.ravel(FRONT), material=material), **fields)
    return gltf


GLB = {"model": "m.glb"}


@pytest.mark.parametrize("placement", [{"rotation": [0, 1, 0, -4e-8]}, {"scale": [1, 1, -1]}])
def test_twins_may_meet_through_their_nodes(render, placement):
    assert seen(render, GLB, {"m.glb": card(**placement).glb()}) == [{RED}, {BLUE}]


def test_a_jobs_material_does_not_make_twins_fight(render):
    files = {"m.glb": card(False, scale=[1, 1, -1]).glb()}
    assert seen(render, {**GLB, "material": {"double_sided": True}}, files) == [{RED}, {BLUE}]


def test_blended_twins_are_one_layer(render):
    material = {"color": [1, 1, 1, 0.5], "alpha_mode": "blend", "unlit": True}
    files = obj(SQUARE, [("red", FRONT), ("blue", BACK)])
    for side in both_sides(render, {**OBJ, "material": material}, files, "color"):
        np.testing.assert_allclose(side[:, 3], 128, atol=1)


def test_faces_that_an_animation_parts_are_drawn_from_behind(render):
    gltf = card(scale=[1, 1, -1])
    gltf.animate(1, "translation", [0, 1], [[0, 0, 0], [4, 0, 0]])
    assert seen(render, GLB, {"m.glb": gltf.glb()}, time=1) == [{RED, BLUE}, {RED, BLUE}]


def test_a_copy_without_a_twin_keeps_its_back(render):
    gltf = card(scale=[1, 1, -1])
    gltf.root(mesh=0, translation=[3, 0, 0])
    front, back = both_sides(render, GLB, {"m.glb": gltf.glb()})
    assert colors(front) == {RED}
    assert back[:, 0].mean() == pytest.approx(0.5, abs=0.15)


def test_twins_follow_their_morph_target(render):
    gltf = Gltf()
    positions = 2 * SQUARE + np.add(SQUARE, [3, 0, 0]).tolist()
    mesh = gltf.mesh(
        positions,
        np.ravel([FRONT, np.add(BACK, 4), np.add(FRONT, 8)]),
        COLOR_0=np.repeat([RED, BLUE, GREEN], 4, axis=0),
        material=gltf.material(doubleSided=True),
        targets=[{"POSITION": gltf.accessor(np.tile([0, 50, 0], (12, 1)))}],
    )
    gltf.root(mesh=mesh, weights=[1])
    assert seen(render, GLB, {"m.glb": gltf.glb()}) == [{RED, GREEN}, {BLUE, GREEN}]


@pytest.mark.parametrize(
    "material, behind",
    [({}, {RED}), ({"double_sided": True}, {RED}), ({"double_sided": False}, set())],
)
def test_an_inline_mesh_is_drawn_from_behind_unless_it_says_not(render, material, behind):
    mesh = {"positions": SQUARE, "indices": FRONT, "colors": 4 * [RED]}
    assert seen(render, {"mesh": mesh, "material": material}) == [{RED}, behind]


def test_an_inline_mesh_may_have_twins_beside_lone_faces(render):
    mesh = {
        "positions": 2 * SQUARE + np.add(SQUARE, [3, 0, 0]).tolist(),
        "indices": FRONT + np.add(OTHER_DIAGONAL, 4).tolist() + np.add(FRONT, 8).tolist(),
        "colors": 4 * [RED] + 4 * [BLUE] + 4 * [GREEN],
    }
    assert seen(render, {"mesh": mesh}) == [{RED, GREEN}, {BLUE, GREEN}]
