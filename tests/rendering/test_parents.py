"""Objects and cameras that are placed relative to other objects."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import Gltf
from stage import ball, job

SMALL = (32, 24)
LENS = {"intrinsics": {"fx": 200, "fy": 200}}
QUARTER_ABOUT_Y = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])


def centres(objects):
    return np.array([np.mean(entry["bounds"], axis=0) for entry in objects])


def header(frame):
    return next(iter(frame.values())).header


def rig(**fields):
    return {"name": "rig", "shape": "box", "visible": False, **fields}


def arm():
    """Its node "hand" slides from (1, 0, 0) to (1, 2, 0) in a second."""
    gltf = Gltf()
    gltf.root(name="hand", mesh=gltf.mesh(), translation=[1, 0, 0])
    gltf.animate(0, "translation", [0, 1], [[1, 0, 0], [1, 2, 0]])
    return {"arm.glb": gltf.glb()}


def test_two_cameras_on_an_unseen_rig_see_the_disparity_of_their_baseline(render):
    objects = [rig(position=[5, 1, 0], rotation=[0, 90, 0]), ball([3, 1, 0], 0.2)]
    columns = []
    for x in -0.05, 0.05:
        camera = {"parent": "rig", "position": [x, 0, 0], **LENS}
        result = render(job(objects, ["id"], camera, (320, 240)))
        assert result.warnings == []
        columns.append(np.nonzero(result["id"])[1].mean())
    assert columns[0] - columns[1] == pytest.approx(10, abs=0.1)


@given(st.permutations(range(6)), st.lists(st.integers(0, 5), min_size=6, max_size=6))
def test_any_tree_in_any_order_follows_its_root_from_frame_to_frame(render, order, picks):
    parents = [None, *(picks[i] % i for i in range(1, 6))]
    step = {"shape": "box", "position": [1, 0.5, 0], "rotation": [0, 90, 0]}
    links = [{"parent": f"o{parents[i]}"} if i else {} for i in range(6)]
    objects = [{"name": f"o{i}", **step, **links[i]} for i in order]
    frames = [{}, {"objects": {"o0": {"position": [1, 7.5, 0]}}}]
    result = render(job(objects, ["id"], {}, SMALL, top={"frames": frames}))
    depths = [0]
    for parent in parents[1:]:
        depths.append(depths[parent] + 1)
    turned = [np.linalg.matrix_power(QUARTER_ABOUT_Y, n) @ [1, 0.5, 0] for n in range(6)]
    expected = np.array([sum(turned[: depths[i] + 1]) for i in order])
    for frame, lift in zip(result.frames, (0, 7)):
        found = centres(header(frame)["objects"])
        np.testing.assert_allclose(found, expected + [0, lift, 0], atol=1e-6)


def test_an_object_and_a_camera_ride_on_an_animated_node(render):
    hand = {"object": "arm", "node": "hand"}
    objects = [ball([0, 0, -1], parent=hand), {"name": "arm", "model": "arm.glb", "scale": 2}]
    frames = [{"time": 0}, {"time": 1}]
    scene = job(objects, ["id"], {"parent": hand}, SMALL, top={"frames": frames})
    for frame, y in zip(render(scene, arm()).frames, (0, 4)):
        bounds = header(frame)["objects"][0]["bounds"]
        np.testing.assert_allclose(bounds, [[1, y - 1, -3], [3, y + 1, -1]], atol=1e-6)
        pose = np.array(header(frame)["camera"]["pose"])
        np.testing.assert_allclose(pose[:3], np.c_[np.eye(3), [2, y, 0]], atol=1e-9)


def test_a_frame_hands_an_object_to_another_parent(render):
    objects = [ball([0, 1, 0], name="cup"), rig(position=[4, 0, 0])]
    frames = [{}, {"objects": {"cup": {"parent": "rig"}}}, {}]
    shown = render(job(objects, ["id"], {}, SMALL, top={"frames": frames})).frames
    np.testing.assert_allclose(centres(header(shown[1])["objects"]), [[4, 1, 0]], atol=1e-6)
    assert header(shown[2])["objects"] == []
    assert np.array_equal(shown[0]["id"].array, shown[2]["id"].array)


@pytest.mark.parametrize(
    "camera, eye, forward",
    [
        ({}, [0, 0, 0], [0, 0, -1]),
        ({"axes": "opencv"}, [0, 0, 0], [0, 0, 1]),
        ({"position": [0, 0, 3], "look_at": [4, 0, 0]}, [0, 0, 3], [0.8, 0, -0.6]),
        ({"orbit": {"azimuth": 90, "distance": 2}}, [2, 0, 0], [-1, 0, 0]),
        ({"pose": [[1, 0, 0, 1], [0, 0, -1, 2], [0, 1, 0, 3], [0, 0, 0, 1]]}, [1, 2, 3], [0, 1, 0]),
    ],
)
def test_every_placement_of_a_camera_is_in_its_parents_space(render, camera, eye, forward):
    objects = [rig(position=[5, 1, 0], rotation=[0, 90, 0])]
    result = render(job(objects, ["id"], {"parent": "rig", **camera}, SMALL))
    pose = np.array(result.camera["pose"])
    ahead = pose[:3, 2] if "axes" in camera else -pose[:3, 2]
    np.testing.assert_allclose(pose[:3, 3], QUARTER_ABOUT_Y @ eye + [5, 1, 0], atol=1e-9)
    np.testing.assert_allclose(ahead, QUARTER_ABOUT_Y @ forward, atol=1e-9)
    assert result.warnings == []


def on_node(name, node):
    return {"camera": {"parent": {"object": name, "node": node}}}


A_ON_B = [ball([0, 0, 0], name="a", parent="b"), ball([0, 0, 0], name="b")]
ARM = [{"name": "arm", "model": "arm.glb"}]


@pytest.mark.parametrize(
    "objects, top, path, words",
    [
        ([rig(parent="rig")], {}, "scene.objects[0].parent", 'cycle: "rig" is on "rig"'),
        (
            A_ON_B,
            {"frames": [{}, {"objects": {"b": {"parent": "a"}}}]},
            "frames[1].objects.b.parent",
            '"b" is on "a", which is on "b"',
        ),
        ([rig(), ball([0, 0, 0], parent="rug")], {}, "scene.objects[1].parent", 'mean "rig"'),
        ([], {"camera": {"parent": "rig"}}, "camera.parent", 'unknown object "rig"'),
        ([rig(scale=0)], {"camera": {"parent": "rig"}}, "camera.parent", "scale of zero"),
        (ARM, {"camera": {"parent": "arm", "from_model": 0}}, "camera.parent", "not both"),
        (ARM, on_node("arm", "x"), "camera.parent", 'has "hand"'),
        ([rig()], on_node("rig", "x"), "camera.parent", "not a model"),
    ],
)
def test_a_parent_that_cannot_be_is_refused(refusal, objects, top, path, words):
    error = refusal(job(objects, ["id"], size=SMALL, top=top), arm())
    assert (error.code, error.reply["path"]) == ("invalid_job", path)
    assert words in error.reply["message"]
