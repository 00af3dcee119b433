"""A job with several cameras, through each client."""

import json

import numpy as np
import pytest

from command import deferctl, names_in, write
from stage import AT_ORIGIN, wall

BACK = {"position": [0, 0, 3], "look_at": [0, 0, 0]}
RIG = {
    "width": 32,
    "height": 24,
    "scene": {"objects": [wall(2, 1, name="card")]},
    "cameras": {"near": {**AT_ORIGIN, "width": 16}, "far": BACK},
    "outputs": ["color", "depth:npy"],
}
MOVES = [{}, {"objects": {"card": {"position": [0, 0, -3]}}}]


def test_python_gives_each_camera_as_a_frame(server):
    frames = list(server.stream({**RIG, "frames": MOVES}))
    assert list(frames[1]) == ["near.color", "near.depth", "far.color", "far.depth"]
    for frame, depth in zip(frames, (2, 3), strict=True):
        near, far = frame.views.values()
        assert list(frame.views) == ["near", "far"] and list(far) == ["color", "depth"]
        assert near["depth"].array.shape == (24, 16) and far["depth"].array.shape == (24, 32)
        assert np.allclose([view["depth"].array.max() for view in (near, far)], [depth, depth + 3])
        assert far.camera["pose"][2][3] == 3 and far.index == frame.index
        assert far.objects[0]["bounds"][0][2] == pytest.approx(-depth)
    with pytest.raises(KeyError, match=r"frame.views\['near'\]\['depth'\]"):
        frames[0]["depth"]
    stacks = server.render({**RIG, "frames": MOVES, "outputs": [{"channel": "id", "stack": True}]})
    assert stacks.views["near"]["id"].array.shape == (2, 24, 16)


def test_deferctl_names_files_after_cameras_and_clears_an_earlier_run(daemon, tmp_path):
    def run(job, output="out", **options):
        address = f"127.0.0.1:{daemon.port}"
        path = write(tmp_path / "rig.json", job)
        return deferctl("render", path, "-o", tmp_path / output, "--server", address, **options)

    run({**RIG, "frames": MOVES, "outputs": ["id", {"channel": "depth", "stack": True}]})
    assert names_in(tmp_path / "out") == [
        "far.depth.npy", "far.id.000000.png", "far.id.000001.png",
        "near.depth.npy", "near.id.000000.png", "near.id.000001.png", "result.json",
    ]
    assert np.load(tmp_path / "out/far.depth.npy").max((1, 2)) == pytest.approx([5, 6])
    assert not run({**RIG, "outputs": ["color"]}).err
    assert names_in(tmp_path / "out") == ["far.color.png", "near.color.png", "result.json"]
    assert "several images" in run({**RIG, "outputs": ["color"]}, "one.png", status=2).err


def test_deferctl_test_says_which_camera_changed(daemon, tmp_path):
    def run(job, *flags, **options):
        write(tmp_path / "rig.json", job)
        address = f"127.0.0.1:{daemon.port}"
        return deferctl("test", tmp_path, *flags, "--server", address, **options)

    job = {**RIG, "frames": [{}, {"cameras": {"far": {"fov": 20}}}]}
    run(job, "--update")
    assert names_in(tmp_path / "baselines/rig") == ["far", "near"]
    assert json.loads((tmp_path / "baselines/rig/near/manifest.json").read_text())["width"] == 16
    assert "ok rig" in run(job).out
    job["cameras"] = {**RIG["cameras"], "far": {**BACK, "position": [0, 0, 1]}}
    said = run(job, "--report", tmp_path / "report", status=1).out
    assert "FAIL rig: camera far: " in said and "the scene did not change" in said
    assert "near" not in said
    assert "camera far: color" in (tmp_path / "report/index.html").read_text()
