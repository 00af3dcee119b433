"""Skins, morph targets and key frames."""

import numpy as np
import pytest

from gltf_builder import EYE, assert_covers, at, bounds, front_job, look, square
from gltf_cases import morphing, skinned


def pose(render, gltf, time, **fields):
    return look(render, gltf, scene={} if time is None else {"time": time}, **fields)


def about_z(degrees):
    return [0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)]


@pytest.mark.parametrize(
    "interpolation, keys, expected",
    [
        ("LINEAR", [1, 3], {None: 0, 0: 1, 1.5: 1.5, 3: 3, 9: 3}),
        ("STEP", [1, 3], {1: 1, 2.9: 1, 3: 3}),
        # Half way, a Hermite curve is at the mean plus duration * (leaving - arriving) / 8.
        ("CUBICSPLINE", [9, 1, 2, -1, 3, 9], {0: 1, 2: 2.75, 4: 3}),
    ],
)
def test_interpolations(render, interpolation, keys, expected):
    gltf = square()
    gltf.animate(0, "translation", [1, 3], [[x, 0, 0] for x in keys], interpolation)
    for time, x in expected.items():
        assert bounds(pose(render, gltf, time))[0, 0] == pytest.approx(x, abs=1e-5)


def test_a_step_is_reached_at_the_time_that_was_typed(render):
    gltf = square()
    gltf.animate(0, "scale", [0, 0.1], [[1, 1, 1], [2, 2, 2]], "STEP")
    assert_covers(pose(render, gltf, 0.1), (0, 0, 2, 2))


@pytest.mark.parametrize("sign", [1, -1])
def test_rotation_takes_the_short_way_at_an_even_pace(render, sign):
    gltf = square()
    gltf.animate(0, "rotation", [0, 1], [about_z(0), sign * np.array(about_z(120))])
    low, high = bounds(pose(render, gltf, 0.25))
    assert (low[0], high[0]) == pytest.approx((-0.5, 0.75**0.5), abs=1e-5)


def test_frames_step_through_the_named_animation(render):
    gltf = square()
    gltf.animate(0, "translation", [0, 9], [[0, 0, 0], [0, 9, 0]])
    gltf.animate(0, "translation", [0, 3], [[0, 0, 0], [3, 0, 0]], name="slide")
    job = {**front_job("m.glb", ["id"], animation="slide"), "frames": {"animate": {"fps": 1}}}
    frames = render(job, {"m.glb": gltf.glb()}).frames
    assert len(frames) == 3
    for x, frame in enumerate(frames):
        assert_covers({"id": frame["id"].array}, (x, 0, x + 1, 1))


def test_a_time_gets_a_warning_only_if_no_frame_has_an_animated_model(render):
    moved = square()
    moved.animate(0, "translation", [0], [[1, 0, 0]])
    files = {"still.glb": square().glb(), "moved.glb": moved.glb()}
    assert pose(render, moved, 1).warnings == []
    job = front_job("still.glb", scene={"time": 1})
    job["scene"]["objects"][0]["name"] = "tile"
    assert render(job, files).warnings == ["scene.time has no effect: no model is animated"]
    job["frames"] = [{}, {"objects": {"tile": {"model": "moved.glb"}}}]
    assert render(job, files).warnings == []


def test_morph_weights_come_from_the_mesh_the_node_and_the_animation(render):
    gltf = morphing()
    gltf["meshes"][0]["weights"] = [0.5, 2]
    result = pose(render, gltf, None)
    assert_covers(result, (0, 0, 2, 1))
    assert at(result["depth"], 1.5, 0.5) == pytest.approx(EYE - 2, abs=1e-3)
    np.testing.assert_allclose(at(result["normal"], 1.5, 0.5), [0.707, 0, 0.707], atol=0.02)

    gltf["nodes"][0]["weights"] = [1, 0]
    gltf.animate(0, "weights", [0, 1], [0, 0, 1, 4])
    assert_covers(pose(render, gltf, None), (0, 0, 3, 1))
    np.testing.assert_allclose(bounds(pose(render, gltf, 0.25)), [[0, 0, 1], [1.5, 1, 1]])


@pytest.mark.parametrize("sets", [1, 2])
def test_joints_alone_place_a_skinned_mesh_at_rest(render, sets):
    assert_covers(pose(render, skinned(sets), None), (0, 0, 2, 1))


def test_depth_and_normals_follow_a_turning_joint(render):
    gltf = skinned()
    gltf["skins"][0] = {"joints": [0, 0]}
    gltf.animate(0, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0.5**0.5, 0, 0.5**0.5]])
    result = pose(render, gltf, 2 / 3)  # 60 degrees about Y
    assert_covers(result, (0, 0, 0.5, 1))
    np.testing.assert_allclose(at(result["normal"], 5 / 16, 0.5), [0.866, 0, 0.5], atol=0.02)
    assert at(result["depth"], 5 / 16, 0.5) == pytest.approx(EYE + 5 / 16 * 3**0.5, abs=0.01)


def test_a_mirrored_skeleton_keeps_its_front(render):
    gltf = skinned()
    gltf["scenes"][0]["nodes"] = []
    gltf.root(children=[0, 1, 2], scale=[-1, 1, 1])
    result = pose(render, gltf, None)
    assert_covers(result, (-2, 0, 0, 1))
    np.testing.assert_allclose(at(result["normal"], -1, 0.5), [0, 0, 1], atol=0.02)
