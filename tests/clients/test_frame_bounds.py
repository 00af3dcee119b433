"""Each frame of a sequence has its own bounds, on the wire and in every client."""

import json

import numpy as np
import pytest

from command import deferctl, write
from gltf_builder import square
from service import fetch


def boxes_job(*changes):
    """Each of `changes` is a frame's fields for the second of two unit boxes."""
    objects = [{"shape": "box", "name": "still"}, {"shape": "box", "name": "mover"}]
    return {
        "width": 48,
        "height": 32,
        "camera": {"position": [0, 0, 9], "look_at": [0, 0, 0]},
        "scene": {"objects": objects, "lights": [{"type": "directional"}]},
        "frames": [{"objects": {"mover": fields}} for fields in changes],
    }


def x_range(item):
    return pytest.approx([corner[0] for corner in item["bounds"]], abs=1e-6)


def test_a_frame_lists_only_what_differs_from_the_first(render):
    job = boxes_job({}, {"position": [2, 0, 0]}, {"material": {"color": "#ff0000"}}, {"id": 9})
    result = render({**job, "outputs": ["id", "depth"]})
    listed = [frame["id"].header["objects"] for frame in result.frames]
    assert [[item["index"] for item in items] for items in listed] == [[0, 1], [1], [], [1]]
    assert x_range(listed[1][0]) == [1.5, 2.5] and listed[3][0]["id"] == 9
    assert not any("objects" in frame["depth"].header for frame in result.frames)
    assert [item["bounds"] for item in result.done["objects"]] == [i["bounds"] for i in listed[0]]


def test_python_gives_every_object_of_a_frame_as_it_arrives(server):
    turned = {"rotation": [0, 0, 45]}
    job = boxes_job({"scale": 2, "id": 7}, turned, {**turned, "position": [1, 0, 0]}, {})
    seen = [frame.objects for frame in server.stream(job)]
    half = 0.5**0.5
    expected = [[-1, 1], [-half, half], [1 - half, 1 + half], [-0.5, 0.5]]
    assert [x_range(mover) for _, mover in seen] == expected
    assert [mover["id"] for _, mover in seen] == [7, 2, 2, 2]
    still = {"id": 1, "name": "still", "bounds": [[-0.5] * 3, [0.5] * 3]}
    assert [first for first, _ in seen] == [still] * 4
    assert x_range(next(server.stream(boxes_job({"scale": 4}))).objects[1]) == [-2, 2]


def test_an_animated_model_has_the_bounds_of_each_time(server):
    gltf = square()
    gltf.animate(0, "translation", [0, 1], [[0, 0, 0], [4, 0, 0]])
    job = {"width": 8, "height": 8, "scene": {"objects": [{"model": "m.glb"}]}}
    job.update(frames={"animate": {"fps": 4}}, files={"m.glb": gltf.glb()})
    lefts = [frame.objects[0]["bounds"][0][0] for frame in server.stream(job)]
    np.testing.assert_allclose(lefts, [0, 1, 2, 3], atol=1e-5)


def test_both_kinds_of_result_file_hold_them(daemon, tmp_path):
    job = write(tmp_path / "job.json", boxes_job({}, {"position": [2, 0, 0]}))
    deferctl("render", job, "-o", tmp_path / "out", f"--server=127.0.0.1:{daemon.port}")
    in_tar = fetch(daemon, "POST", "/v1/render", job.read_bytes()).members["result.json"]
    for text in in_tar, (tmp_path / "out/result.json").read_bytes():
        assert x_range(json.loads(text)["frames"][1]["objects"][0]) == [1.5, 2.5]


def test_a_move_in_a_later_frame_is_named(daemon, tmp_path):
    arguments = ["test", tmp_path, f"--server=127.0.0.1:{daemon.port}"]
    write(tmp_path / "job.json", boxes_job({}, {"position": [2, 0, 0]}))
    deferctl(*arguments, "--update")
    deferctl(*arguments)
    write(tmp_path / "job.json", boxes_job({}, {"position": [2.5, 0, 0]}))
    said = deferctl(*arguments, status=1).out
    assert "FAIL job: `mover` moved; " in said and "1 of 2 frames, first frame 1" in said
