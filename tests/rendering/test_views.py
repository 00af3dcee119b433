"""Several cameras in one job, and frames that change cameras, settings and effects."""

import io
import itertools

import numpy as np
import pytest

from service import fetch
from stage import AT_ORIGIN, ball, floor, job, sun, wall

CAMERAS = {
    "top": {"position": [0, 6, 0.1], "look_at": [0, 0, 0], "width": 40, "height": 56},
    "side": {"orbit": {"azimuth": 70, "elevation": 30}, "fov": 30},
    "flat": {"ortho_height": 5, "height": 20},
}
OBJECTS = [floor(6, -0.5), ball((1, 0, 0), name="ball"), {"shape": "box", "position": [-1, 0, 0]}]


def with_cameras(cameras, outputs=("color", "depth", "id"), objects=OBJECTS, **top):
    single = job(objects, outputs, size=(64, 48), top=top, lights=[sun((1, -2, -1), shadows=True)])
    del single["camera"]
    return {**single, "cameras": cameras}


def replies(client, whole):
    client.send({"op": "render", "id": 1, "job": whole})
    found = []
    while (reply := client.receive())[0]["type"] == "frame":
        found.append(reply)
    assert reply[0]["type"] == "done", reply
    return found, reply[0]


@pytest.mark.parametrize(
    "frames", [{"turntable": 2}, [{}, {"objects": {"ball": {"position": [2, 1, 0]}}}]]
)
def test_each_camera_gives_what_it_would_give_alone(client, frames):
    whole = with_cameras(CAMERAS, frames=frames)
    images, done = replies(client, whole)
    assert [(h["frame"], h["view"], h["name"]) for h, _ in images] == [
        *itertools.product((0, 1), CAMERAS, ("color", "depth", "id"))
    ]
    assert [(h["width"], h["height"]) for h, _ in images[:9:3]] == [(40, 56), (64, 48), (64, 20)]
    assert ["objects" in header for header, _ in images] == 2 * ([True] + 8 * [False])
    assert done["frames"] == 2 and not done["warnings"]
    del whole["cameras"]
    for view, camera in CAMERAS.items():
        alone = client.render({**whole, "camera": camera})
        for header, data in images:
            if header["view"] == view:
                output = alone.frames[header["frame"]][header["name"]]
                assert data == output.data and header["camera"] == output.header["camera"]
                assert "view" not in output.header


def test_cameras_that_need_the_same_shadow_map_share_it(client):
    cameras = {str(turn): {"orbit": {"azimuth": turn, "elevation": 40}} for turn in (0, 90, 200)}
    objects = [floor(6, -0.5), {"shape": "box", "rotation": [0, 12.34, 0]}]
    done = replies(client, with_cameras(cameras, objects=objects))[1]
    assert done["stats"]["shadow_maps_drawn"] == 1


def test_a_frame_changes_only_the_camera_fields_that_it_gives(client):
    lens = {"fx": 50, "fy": 50, "cx": 20}
    cameras = {
        "a": {"orbit": {"distance": 4, "target": [0, 0, 0]}, "intrinsics": lens, "width": 30},
        "b": {"position": [0, 0, 9], "look_at": [0, 0, 0], "fov": 90},
    }
    frames = [
        {"cameras": {"a": {"orbit": {"azimuth": 90}, "intrinsics": {"fx": 60, "fy": 60}}}},
        {"cameras": {"b": {"position": [0, 0, 7]}, "a": {"position": [0, 2, 3], "fov": 90}}},
        {},
    ]
    images, _ = replies(client, with_cameras(cameras, ["id"], frames=frames))
    used = [header["camera"] for header, _ in images]
    places = [np.array(camera["pose"])[:3, 3] for camera in used]
    assert np.allclose(places, [(4, 0, 0), (0, 0, 9), (0, 2, 3), (0, 0, 7), (0, 0, 4), (0, 0, 9)])
    lenses = [(camera["intrinsics"]["fx"], camera["intrinsics"]["cx"]) for camera in used]
    assert np.allclose(lenses, [(60, 20), (24, 31.5), (24, 14.5), (24, 31.5), (50, 20), (24, 31.5)])


def test_a_frame_merges_settings_and_replaces_effects(render):
    base = job(OBJECTS, ["color"], {"orbit": {"elevation": 30}}, (64, 48), {"exposure": 0.5})
    base["post"] = [{"effect": "blur", "radius": 2}]
    changes = [{"settings": {"ssao": True}}, {"post": []}, {"settings": {"exposure": 1}}, {}]
    changes.append({"post": ["fxaa"], "settings": {"compression": "small"}})
    pictures = [frame["color"].data for frame in render({**base, "frames": changes}).frames]
    assert len(set(pictures)) == len(changes)
    for change, picture in zip(changes, pictures):
        alone = {**base, **change, "settings": {**base["settings"], **change.get("settings", {})}}
        assert picture == render(alone).frames[0]["color"].data


def test_each_camera_has_its_own_stack_and_files(daemon):
    cameras = {"near": {**AT_ORIGIN, "width": 8}, "far": {**AT_ORIGIN, "position": [0, 0, 3]}}
    frames = [{"objects": {"wall": {"position": [0, 0, -depth]}}} for depth in (1, 2)]
    outputs = [{"channel": "depth", "stack": True}, "id"]
    whole = with_cameras(cameras, outputs, [wall(2, name="wall")], frames=frames)
    members = fetch(daemon, "POST", "/v1/render", whole).members
    assert list(members) == [
        "near.id.000000.npy", "far.id.000000.npy",
        "near.depth.npy", "near.id.000001.npy", "far.depth.npy", "far.id.000001.npy", "result.json",
    ]
    near, far = (np.load(io.BytesIO(members[f"{view}.depth.npy"])) for view in cameras)
    assert near.shape == (2, 48, 8) and far.shape == (2, 48, 64)
    assert np.allclose(near.T, [1, 2]) and np.allclose(far.T, [4, 5])


def test_a_stereo_pair_on_an_unseen_rig_has_the_disparity_of_its_baseline(client):
    lens = {"parent": "rig", "intrinsics": {"fx": 200, "fy": 200}, "width": 320, "height": 240}
    cameras = {name: {**lens, "position": [x, 0, 0]} for name, x in (("l", -0.05), ("r", 0.05))}
    objects = [{"name": "rig", "shape": "box", "visible": False}, ball((0, 0, -2), 0.2)]
    frames = [{}, {"objects": {"rig": {"position": [0, 0, -1]}}}]
    images, _ = replies(client, with_cameras(cameras, ["id"], objects, frames=frames))
    columns = [np.nonzero(np.load(io.BytesIO(data)) == 2)[1].mean() for _, data in images]
    assert np.allclose(columns, [159.5 + 5, 159.5 - 5, 159.5 + 10, 159.5 - 10], atol=0.2)


def test_a_camera_that_sees_nothing_is_named(client):
    away = {"position": [0, 9, 0], "look_at": [0, 20, 1]}
    done = replies(client, with_cameras({"a": {}, "sky": away}, ["id"]))[1]
    assert done["warnings"] == ["no object is in the view of cameras.sky"]


NAMESAKES = [{"channel": "id", "name": name} for name in ("c", "b.c")]


def changed(cameras, changes):
    return {"cameras": cameras, "frames": [{"cameras": changes}]}


@pytest.mark.parametrize(
    "fields, path, words",
    [
        ({"camera": {}, "cameras": {"a": {}}}, "cameras", "not both"),
        ({"cameras": {}}, "cameras", "there is none"),
        ({"cameras": {"rig/left": {}}}, "cameras.rig/left", "file name"),
        ({"cameras": {"a" * 199: {}}}, "cameras", "shorten"),
        ({"cameras": {"a": {"width": 0}}}, "cameras.a.width", "from 1"),
        (changed({"left": {}}, {"lefr": {}}), "frames[0].cameras.lefr", '"left"'),
        (changed({"a": {}}, {"a": {"width": 9}}), "frames[0].cameras.a.width", "1280x720"),
        (changed({"a": {"far": 2}}, {"a": {"near": 3}}), "frames[0].cameras.a.near", "less than"),
        ({"frames": [{"cameras": {"a": {}}}]}, "frames[0].cameras.a", 'no "cameras"'),
        ({"cameras": {"a": {}}, "frames": [{"camera": {}}]}, "frames[0].camera", "by name"),
        ({"frames": [{"camera": {"height": 9}}]}, "frames[0].camera.height", "keeps its size"),
        ({"cameras": {"a": {}, "a.b": {}}, "outputs": NAMESAKES}, "cameras", '"a.b.c"'),
    ],
)
def test_faults_in_cameras_are_named(refusal, fields, path, words):
    error = refusal(fields)
    assert error.code == "invalid_job" and words in error.message
    assert error.path.replace('["', ".").replace('"]', "") == path


def test_the_limit_on_a_frames_bytes_counts_every_camera(refusal):
    cameras = {name: {"width": 8192, "height": 8192} for name in "abc"}
    assert "frame_bytes" in refusal({"cameras": cameras, "outputs": ["normal"]}).message
