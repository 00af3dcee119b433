"""Outputs with `stack`, in deferctl and the Python package."""

import json

import numpy as np

from command import BOX, deferctl, write
from deferd.job_folder import write_frames

DEPTHS = {"channel": "depth", "stack": True}
TURNING = {**BOX, "settings": {"samples": 1}, "frames": {"turntable": 3}}
MIXED = {**TURNING, "outputs": [DEPTHS, "color", {"channel": "id", "stack": True}]}
MIXED_FILES = [*(f"color.{index:06}.png" for index in range(3)), "depth.npy", "id.npy"]


def test_render_gives_the_arrays_and_cameras(server):
    frames = list(server.stream({**TURNING, "outputs": ["color:npy", "depth"]}))
    stacks = server.render({**TURNING, "outputs": [{"channel": "color", "stack": True}, DEPTHS]})
    for name in "color", "depth":
        assert np.array_equal(stacks[name].array, [frame[name].array for frame in frames])
        assert stacks[name].cameras == [frame.camera for frame in frames]
    assert stacks.objects == frames[0].objects


def test_a_camera_that_stays_is_given_for_each_frame(server):
    frame = server.render({**TURNING, "frames": [{}, {}], "outputs": [DEPTHS]})
    assert frame["depth"].cameras == [frame.camera] * 2


def test_in_a_stream_the_last_frame_has_the_stacks(server):
    frames = list(server.stream(MIXED))
    assert [list(frame) for frame in frames] == [["color"], ["color"], ["depth", "color", "id"]]
    assert frames[2]["id"].array.shape == (3, 48, 64) and len(frames[2].objects) == 1


def test_a_batch_folder_has_one_file_for_a_stack(server, tmp_path):
    write_frames(server.stream(MIXED), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == MIXED_FILES


def test_deferctl_writes_a_stack_as_one_file(daemon, tmp_path):
    job = write(tmp_path / "job.json", {**TURNING, "outputs": [DEPTHS]})
    command = ["render", job, f"--server=127.0.0.1:{daemon.port}", "-o"]
    deferctl(*command, tmp_path / "all.npy")
    assert np.load(tmp_path / "all.npy").shape == (3, 48, 64)
    assert "npy" in deferctl(*command, tmp_path / "all.png", status=2).err


def test_deferctl_writes_stacks_beside_frames(daemon, tmp_path):
    job, out = write(tmp_path / "job.json", MIXED), tmp_path / "out"
    deferctl("render", job, f"--server=127.0.0.1:{daemon.port}", "-o", out)
    assert sorted(path.name for path in out.iterdir()) == [*MIXED_FILES, "result.json"]
    assert len(json.loads((out / "result.json").read_text())["frames"][-1]["cameras"]) == 3


def test_deferctl_test_compares_a_stacked_job_frame_by_frame(daemon, tmp_path):
    write(tmp_path / "job.json", MIXED)
    command = ["test", tmp_path, f"--server=127.0.0.1:{daemon.port}"]
    deferctl(*command, "--update")
    write(tmp_path / "job.json", TURNING)
    deferctl(*command)
