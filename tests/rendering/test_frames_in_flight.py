"""A device that is given frames before the earlier ones are read gives each its own pixels."""

import os

import pytest

from service import last_reply, render_request
from stage import MATTE, ball, floor, job, lamp, sun
from wire import Daemon, JobError

CAMERA = {"position": [1, 2, 3], "look_at": [0, 0.3, 0]}


@pytest.fixture(scope="module")
def daemon():
    with Daemon("--workers=1", env={**os.environ, "DEFERD_TUNE_FOR_GPU": "1"}) as running:
        yield running


def rolling(count, **fields):
    objects = [floor(8, material=MATTE), ball([0, 0.5, 0], name="ball")]
    frames = [{"objects": {"ball": {"position": [i / 20 - 1, 0.5, 0]}}} for i in range(count)]
    outputs = ["color:png", "depth", "normal"]
    return job(objects, outputs, CAMERA, (64, 48), top={"frames": frames}, **fields)


def files(frame):
    return {name: output.data for name, output in frame.items()}


@pytest.mark.parametrize("light", [sun([1, -2, -1], shadows=True), lamp([0, 2, 1], 5, range=4)])
def test_a_sequence_has_the_bytes_of_its_single_frames(render, light):
    sequence = rolling(30, lights=[light])
    result = render(sequence)
    for frame, changes in zip(result.frames, sequence["frames"], strict=True):
        assert files(frame) == files(render({**sequence, "frames": [changes]}).frames[0])
    assert result.done["stats"]["stage_ms"]["geometry"] > 0


def test_frames_before_a_failure_arrive(client):
    sequence = rolling(6, lights=[sun()])
    sequence["frames"][5]["camera"] = {"from_model": "absent"}
    client.send(render_request(sequence))
    arrived = [client.receive()[0]["frame"] for _ in range(15)]
    assert arrived == sorted([*range(5)] * 3)
    with pytest.raises(JobError):
        client.collect()


def test_a_job_that_runs_ahead_lets_its_clients_next_job_in(client):
    endless = {**rolling(1, lights=[sun()]), "frames": {"turntable": 100000}}
    client.send(render_request(endless))
    for _ in range(100):
        client.receive()
    client.send(render_request(rolling(3, lights=[sun()]), id=2))
    assert last_reply(client, id=2)["type"] == "done"
    client.send({"op": "cancel", "id": 1})
    assert last_reply(client)["code"] == "cancelled"
