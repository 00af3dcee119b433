"""Outputs with `stack`, through TCP and HTTP."""

import io
import json
import os
import signal

import numpy as np
import pytest

from gltf_builder import square
from service import fetch, last_reply, render_request, small_job
from service import wait_until, wait_until_paused, worker_pid
from skipping_clock import SkippingDaemon
from wire import JobError, Output

LIMIT = 48 << 20


@pytest.fixture(scope="module")
def daemon():
    limits = [f"--limit=stack_bytes={LIMIT}", "--limit=request_seconds=1000"]
    with SkippingDaemon("--workers=1", "--frame-timeout=3600", *limits) as running:
        yield running


def stacked(channel):
    return {"channel": channel, "stack": True}


def replies(client, id=1):
    """Each `frame` reply up to the job's `done`."""
    while (reply := client.receive())[0]["type"] == "frame":
        if reply[0]["id"] == id:
            yield Output(*reply)
    if reply[0]["type"] == "error":
        raise JobError(reply[0])


def outputs_of(client, job):
    client.send(render_request(job))
    return list(replies(client))


def singly(client, job, channel):
    return outputs_of(client, {**job, "outputs": [f"{channel}:npy"]})


def paused_job(frames=300):
    """Its unstacked output is more than the buffers hold, so it stops unless that is read."""
    outputs = [stacked("id"), "normal:npy"]
    return small_job(width=128, height=128, frames={"turntable": frames}, outputs=outputs)


@pytest.mark.parametrize("frames", [{}, {"frames": {"turntable": 5}}])
def test_a_stack_holds_the_frames_and_their_cameras(client, frames):
    channels = ["color", "depth", "id", "normal"]
    job = small_job(**frames)
    stacks = outputs_of(client, {**job, "outputs": [stacked(channel) for channel in channels]})
    for stack, channel in zip(stacks, channels, strict=True):
        single = singly(client, job, channel)
        assert np.array_equal(stack.array, [output.array for output in single])
        assert stack.array.dtype == single[0].array.dtype
        assert (stack.header["stack"], stack.header["frame"]) == (True, len(single) - 1)
        cameras = stack.header.get("cameras", [stack.header["camera"]])
        assert cameras == [output.header["camera"] for output in single]


def test_a_camera_that_stays_is_listed_once(client):
    (stack,) = outputs_of(client, small_job(frames=[{}] * 3, outputs=[stacked("id")]))
    assert len(stack.array) == 3 and "cameras" not in stack.header


def test_other_outputs_come_with_each_frame_and_list_its_objects(client):
    job = small_job(frames={"turntable": 3}, outputs=[stacked("depth"), "color"])
    headers = [output.header for output in outputs_of(client, job)]
    order = [(header["frame"], header["name"]) for header in headers]
    assert order == [(0, "color"), (1, "color"), (2, "depth"), (2, "color")]
    assert len(headers[0]["objects"]) == 1


@pytest.mark.parametrize(
    "second, components",
    [
        ({"background": "#000000"}, 3),
        ({"background": "transparent"}, 4),
        ({"background": "transparent", "environment": {"visible": True}}, 3),
    ],
)
def test_one_transparent_frame_gives_all_an_alpha(client, second, components):
    job = small_job(frames=[{"background": "#336699"}, second])
    (stack,) = outputs_of(client, {**job, "outputs": [stacked("color")]})
    assert stack.array.shape == (2, 24, 32, components)
    for layer, output in zip(stack.array, singly(client, job, "color")):
        own = output.array.shape[2]
        assert np.array_equal(layer[..., :own], output.array) and (layer[..., own:] == 255).all()


def test_only_npy_is_stacked(refusal):
    error = refusal(small_job(outputs=[{**stacked("color"), "format": "png"}]))
    assert (error.code, error.path) == ("invalid_job", "outputs[0].stack")


def test_a_stack_past_the_limit_is_refused_before_files_are_asked_for(refusal):
    job = small_job(frames={"turntable": 20000}, outputs=[stacked("depth")])
    error = refusal({**job, "scene": {"objects": [{"model": "missing.glb"}]}})
    assert error.code == "limit" and "(stack_bytes)" in error.message


def test_an_animation_past_the_limit_is_refused(refusal):
    gltf = square()
    gltf.animate(0, "translation", [0, 1000], [[0, 0, 0], [1, 0, 0]])
    job = small_job(frames={"animate": {"fps": 30}}, outputs=[stacked("depth")])
    error = refusal({**job, "scene": {"objects": [{"model": "m.glb"}]}}, {"m.glb": gltf.glb()})
    assert error.code == "limit" and "(stack_bytes)" in error.message


def test_jobs_share_the_limit_and_an_unread_one_loses_its_share(daemon, client):
    large = {**paused_job(), "frames": {"turntable": 200}, "outputs": [stacked("normal")]}
    with daemon.connect() as stalled:
        stalled.send(render_request(paused_job(1200)))
        wait_until_paused(daemon)

        def ending():
            client.send(render_request(large))
            return last_reply(client).get("code", "done")

        assert ending() == "busy"
        wait_until(lambda: daemon.skip(1001) or ending() == "done")
        assert last_reply(stalled)["code"] == "timeout"
    assert ending() == "done"


def test_a_stack_outlasts_its_worker_and_the_turns_of_other_jobs(daemon, client):
    job = paused_job()
    expected = [output.array for output in singly(client, job, "id")]
    client.send(render_request(job))
    wait_until_paused(daemon)
    with daemon.connect() as other:
        (between,) = outputs_of(other, small_job(frames=[{}] * 2, outputs=[stacked("id")]))
    os.kill(worker_pid(daemon), signal.SIGKILL)
    (stack,) = [output for output in replies(client) if output.header["name"] == "id"]
    assert np.array_equal(stack.array, expected) and between.array.shape == (2, 24, 32)
    assert len(stack.header["cameras"]) == len(expected)


@pytest.mark.parametrize("count", [2, 40])
def test_over_http_one_stack_is_the_body(daemon, count):
    job = small_job(frames={"turntable": count}, outputs=[stacked("depth")])
    response = fetch(daemon, "POST", "/v1/render", job)
    assert np.load(io.BytesIO(response.body)).shape == (count, 24, 32)
    result = json.loads(response.headers["Deferd-Result"])
    assert len(result["cameras"]) == 2 if count == 2 else result["cameras_omitted"]


def test_in_a_tar_a_stack_has_no_number(daemon):
    job = small_job(frames={"turntable": 2}, outputs=["color", stacked("depth")])
    members = fetch(daemon, "POST", "/v1/render", job).members
    assert list(members) == ["color.000000.png", "color.000001.png", "depth.npy", "result.json"]
    assert len(json.loads(members["result.json"])["frames"][-1]["cameras"]) == 2
