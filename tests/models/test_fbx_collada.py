"""FBX and Collada: units, axes, names, textures, skins and instances."""

import numpy as np
import pytest

from gltf_builder import assert_covers, assert_quadrants, at, bounds, front_job, look
from model_files import SHAPES, UNIT, collada, fbx, instancing_collada


@pytest.mark.parametrize("z_up", [False, True])
def test_fbx_has_its_unit_its_up_axis_and_its_names(render, z_up):
    result = look(render, fbx(unit=200, z_up=z_up), "m.fbx", parts={"tile": {"id": 9}})
    assert_covers(result, (0, 0, 2, 2))
    assert at(result["id"], 1, 1) == 9


def test_fbx_shows_its_embedded_texture(render):
    assert_quadrants(look(render, fbx(), "m.fbx"))


def test_in_fbx_a_colour_maps_alpha_counts_only_as_a_cut_out(render):
    assert_covers(look(render, fbx(image=SHAPES["leaf.png"]), "m.fbx"), (0, 0, 0.5, 1))
    assert_covers(look(render, fbx(image=SHAPES["veil.png"]), "m.fbx"), UNIT)


def test_collada_has_its_unit_its_up_axis_and_its_names(render):
    result = look(render, collada(), "m.dae", parts={"my tile": {"id": 9}})
    assert_covers(result, UNIT)
    assert at(result["id"], 0.5, 0.5) == 9


@pytest.mark.parametrize("name", ["m.dae", "m.fbx"])
def test_up_axis_replaces_what_the_file_says(render, name):
    content = collada() if name == "m.dae" else fbx(z_up=True)
    for up_axis, far_corner in ("z", [1, 1, 0]), ("y", [1, 0, 1]):
        result = look(render, content, name, up_axis=up_axis)
        np.testing.assert_allclose(bounds(result), [[0, 0, 0], far_corner], atol=1e-6)


def test_a_collada_skin_follows_its_animated_bone(render):
    content = collada('<instance_controller url="#skin"/>')
    result = look(render, content, "m.dae", scene={"time": 0.5})
    np.testing.assert_allclose(bounds(result), [[0, 0, 0], [2, 1, 0]], atol=1e-4)


def test_collada_nodes_may_be_instanced_within_limits(render, refusal):
    assert_covers(look(render, instancing_collada(3), "m.dae"), UNIT)
    assert refusal(front_job("m.dae"), {"m.dae": instancing_collada(40)}).code == "limit"
