"""What a job's object can change in its model."""

import numpy as np
import pytest

from gltf_builder import (
    BLUE,
    GREEN,
    RED,
    SQUARE,
    SQUARE_UVS,
    Gltf,
    assert_color,
    assert_covers,
    at,
    bounds,
    front_job,
    look,
    square,
    warned,
)
from image_files import png


def test_up_axis_z_stands_a_model_upright(render):
    leaning = square(positions=[[x, y, 2 * y] for x, y, _ in SQUARE])
    assert bounds(look(render, leaning, up_axis="z")).tolist() == [[0, 0, -1], [1, 2, 0]]


def test_normalize_fits_a_unit_cube_before_the_placement(render):
    wide = square(positions=np.multiply(SQUARE, [400, 200, 1]) + 1000)
    assert_covers(look(render, wide, normalize=True, scale=4, position=[1, 0, 0]), (-1, -1, 3, 1))


@pytest.mark.parametrize(
    "placement",
    [
        {"matrix": [[0, -1, 0, 1], [2, 0, 0, -3], [0, 0, 1, 0], [0, 0, 0, 1]]},
        {"rotation": [0, 0, 0.5**0.5, 0.5**0.5], "scale": [2, 1, 1], "position": [1, -3, 0]},
    ],
)
def test_a_matrix_and_a_quaternion_place_it(render, placement):
    assert_covers(look(render, square(), **placement), (0, -3, 1, -1))


def family():
    """Red squares at x = 0 and x = 2, the second a child of the first, and one at x = -2."""
    gltf = Gltf()
    mesh = gltf.mesh(material=gltf.material(RED))
    child = gltf.add("nodes", name="child", mesh=mesh, translation=[2, 0, 0])
    gltf.root(name="parent", mesh=mesh, children=[child])
    gltf.root(name="other", mesh=mesh, translation=[-2, 0, 0])
    return gltf


def along_the_row(result, channel):
    return [at(result[channel], x, 0.5).tolist() for x in (-1.5, 0.5, 2.5)]


def test_a_material_replaces_only_the_fields_that_it_gives(render):
    scene = {"materials": {"polished": {"roughness": 0.2}}}
    result = look(
        render, family(), outputs=["albedo", "roughness"], scene=scene, material="polished"
    )
    assert_color(result, 0.5, 0.5, RED)
    assert_color(result, 0.5, 0.5, 0.2, "roughness")


def test_a_part_hands_its_fields_down_to_its_children(render):
    parts = {"parent": {"label": 7, "material": {"color": GREEN}}, "child": {"id": 9}}
    result = look(render, family(), outputs=["id", "label", "albedo"], label=3, parts=parts)
    assert along_the_row(result, "id") == [1, 1, 9]
    assert along_the_row(result, "label") == [3, 7, 7]
    np.testing.assert_allclose(along_the_row(result, "albedo"), [RED, GREEN, GREEN], atol=0.01)
    assert_covers(look(render, family(), parts={"parent": {"visible": False}}), (-2, 0, -1, 1))


def test_an_unknown_part_is_told_the_nodes(refusal):
    error = refusal(front_job("m.glb", parts={"kid": {"id": 2}}), {"m.glb": family().glb()})
    assert error.code == "invalid_job"
    assert all(f'"{name}"' in error.reply["message"] for name in ("kid", "child", "other"))


@pytest.mark.parametrize(
    "fields, radiance",
    [
        ({}, 0.49),
        ({"scale": 2}, 0.49),
        ({"lights": False}, 0),
        ({"parts": {"lamp": {"visible": False}}}, 0),
    ],
)
def test_its_lights_scale_with_it_and_can_be_switched_off(render, fields, radiance):
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(material=gltf.material([0.5] * 3)))
    light = {"type": "point", "intensity": 4 * np.pi}
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    lamp = {"KHR_lights_punctual": {"light": 0}}
    gltf.root(name="lamp", translation=[0.5, 0.5, 2], extensions=lamp)
    result = look(render, gltf, outputs=["radiance"], scene={"lights": []}, **fields)
    centre = 0.5 * fields.get("scale", 1)
    assert_color(result, centre, centre, [radiance] * 3, "radiance")


def test_a_variant_is_chosen_by_number_and_a_part_changes_it(render):
    gltf = Gltf()
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": n} for n in "ab"]}}
    variants = {"mappings": [{"material": gltf.material(BLUE), "variants": [1]}]}
    mesh = gltf.mesh(material=gltf.material(RED), extensions={"KHR_materials_variants": variants})
    gltf.root(name="tile", mesh=mesh)
    parts = {"tile": {"material": {"metallic": 1}}}
    result = look(render, gltf, outputs=["albedo", "metallic"], variant=1, parts=parts)
    assert_color(result, 0.5, 0.5, BLUE)
    assert_color(result, 0.5, 0.5, 1, "metallic")


def test_an_animation_is_chosen_by_number_and_played_from_start_to_end(render):
    gltf = square()
    gltf.animate(0, "translation", [0, 3], [[0, 0, 0], [0, 3, 0]])
    gltf.animate(0, "translation", [0, 3], [[0, 0, 0], [3, 0, 0]])
    frames = {"animate": {"fps": 2, "start": 1, "end": 2}}
    job = {**front_job("m.glb", ["id"], animation=1), "frames": frames}
    shown = render(job, {"m.glb": gltf.glb()}).frames
    assert [frame["id"].array.any(axis=0).argmax() for frame in shown] == [40, 44]


def test_a_camera_is_chosen_by_number_with_its_field_of_view(render):
    gltf = square()
    for distance, yfov in (3, 1), (8, 2 * np.arctan(0.5)):
        lens = {"yfov": yfov, "znear": 0.1}
        camera = gltf.add("cameras", type="perspective", perspective=lens)
        gltf.root(camera=camera, translation=[0, 0, distance])
    result = render({**front_job("m.glb"), "camera": {"from_model": 1}}, {"m.glb": gltf.glb()})
    assert_covers(result, (0, 0, 1, 1))


@pytest.mark.parametrize("uvs", [{}, {"TEXCOORD_0": SQUARE_UVS}])
def test_nothing_glows_for_want_of_an_emission_map(render, uvs):
    gltf = Gltf()
    texture = {"index": gltf.add("textures", source=gltf.add("images", uri="glow.png"))}
    material = gltf.material(emissiveFactor=[1, 1, 1], emissiveTexture=texture)
    gltf.root(mesh=gltf.mesh(material=material, **uvs))
    files = {"glow.png": None if uvs else png(np.zeros((2, 2, 3)))}
    result = look(render, gltf, files=files, outputs=["id", "emission"])
    assert result["id"].any() and not result["emission"].any()
    assert warned(result, "glow.png" if uvs else "no texture coordinates")


@pytest.mark.parametrize(
    "kind, lens",
    [
        ("perspective", {"yfov": 2 * np.arctan(0.1), "aspectRatio": 2}),
        ("orthographic", {"xmag": 2, "ymag": 1, "zfar": 20}),
    ],
)
@pytest.mark.parametrize(
    "width, height, covered", [(128, 64, (32, 32)), (64, 64, (16, 16)), (256, 64, (32, 32))]
)
def test_a_models_camera_is_never_cropped(render, kind, lens, width, height, covered):
    """It sees 4 m by 2 m, with the unit square in its top right corner."""
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(), translation=[1, 0, 0])
    camera = gltf.add("cameras", type=kind, **{kind: {**lens, "znear": 0.1}})
    gltf.root(camera=camera, translation=[0, 0, 10])
    job = {**front_job("m.glb"), "camera": {"from_model": 0}, "width": width, "height": height}
    ids = render(job, {"m.glb": gltf.glb()})["id"]
    assert (ids.any(axis=0).sum(), ids.any(axis=1).sum()) == covered
