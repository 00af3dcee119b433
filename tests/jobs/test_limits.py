"""The limits on a job, at their values and past them. Those on clients are in
test_daemon_limits.py, and that on a worker's memory in test_faults.py."""

import io
import os
import signal

import numpy as np
import pytest

from image_files import png
from limit_cases import (
    BOX,
    EXACT,
    GREEDY,
    changes,
    different_poses,
    job_of,
    limit_of,
    morphed,
    outputs,
    with_model,
    with_textures,
)
from service import last_reply, put_request, render_request, status, worker_pid
from wire import Daemon, JobError

CAP = "--limit=worker_bytes=1536M"  # less than any of the greedy jobs asks for
SMALL = {
    "draws": 150,
    "vertices": 500_010,
    "parsed_job_bytes": 1 << 20,
    "frame_bytes": 4096,
    "geometry_bytes": 4 << 20,
    "texture_bytes": 100_000,
    "store_files": 4,
}


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    return tmp_path_factory.mktemp("assets")


@pytest.fixture(scope="module")
def daemon(assets):
    with Daemon("--workers=1", CAP, "--assets", assets) as running:
        yield running


@pytest.fixture(scope="module")
def small_daemon():
    flags = [f"--limit={name}={value}" for name, value in SMALL.items()]
    with Daemon("--workers=1", CAP, *flags) as running:
        yield running


@pytest.fixture
def small(small_daemon):
    with small_daemon.connect() as connection:
        yield connection


def assert_refused(connection, limit, job, files=None):
    with pytest.raises(JobError) as caught:
        connection.render(job, files)
    message = caught.value.message
    assert caught.value.code == "limit", message
    assert f"limit {limit}" in message or f"({limit})" in message


@pytest.mark.parametrize("case", EXACT)
def test_one_past_the_default_is_refused(daemon, client, case):
    limit = limit_of(case)
    assert_refused(client, limit, *EXACT[case](status(daemon)["limits"][limit] + 1))


@pytest.mark.parametrize("case", EXACT)
def test_the_limit_itself_is_accepted(daemon, small_daemon, case):
    limit = limit_of(case)
    server = small_daemon if limit in SMALL else daemon
    job, files = EXACT[case](status(server)["limits"][limit])
    with server.connect() as connection:
        if files:
            job["files"] = {name: connection.put(content) for name, content in files.items()}
        assert connection.ask(render_request(job))["type"] == "frame"


@pytest.mark.parametrize("case", GREEDY)
@pytest.mark.once  # the sanitizers' own memory would count towards the cap
def test_a_greedy_job_is_refused_before_it_takes_the_memory(client, case):
    assert_refused(client, limit_of(case), *GREEDY[case]())


def test_changes_and_poses_count_towards_their_limits(small):
    assert_refused(small, "parsed_job_bytes", *changes(4200))
    assert_refused(small, "geometry_bytes", *different_poses(5))


def test_objects_in_one_pose_share_its_memory(small):
    assert small.render(*with_model(morphed(100_000), 5)).frames  # each pose takes 1.2 MB


def test_frame_bytes_counts_every_output(small):
    assert small.render(*outputs(2, width=512, height=1)).frames
    assert_refused(small, "frame_bytes", *outputs(2, width=513, height=1))


def test_file_bytes_holds_for_uploads_and_assets(daemon, client, assets):
    size = status(daemon)["limits"]["file_bytes"] + 1
    with (assets / "hollow.glb").open("wb") as file:
        file.truncate(size)
    assert_refused(client, "file_bytes", job_of([{"model": "hollow.glb"}]))
    reply = client.ask({**put_request(b""), "bytes": size})
    assert reply["code"] == "limit" and "file_bytes" in reply["message"]


def test_geometry_bytes_holds_for_each_mesh_and_for_all(small):
    def meshes(*sizes):
        files = {}
        for index, size in enumerate(sizes):
            np.save(file := io.BytesIO(), np.full((size // 48 * 3, 3), index, "u1"))
            files[f"{index}.npy"] = file.getvalue()
        return job_of([{"mesh": {"positions": name}, "visible": False} for name in files]), files

    most = SMALL["geometry_bytes"]
    assert small.render(*meshes(most * 9 // 10)).frames
    assert_refused(small, "geometry_bytes", *meshes(most + 48))
    assert_refused(small, "geometry_bytes", *meshes(most // 2, most // 2 + 96))


def test_texture_bytes_holds_whether_or_not_the_textures_are_cached(small):
    images = [png(np.full((100, 100, 3), shade)) for shade in (1, 2)]  # 53,333 bytes with mipmaps
    assert_refused(small, "texture_bytes", *with_textures(*images))
    for image in images:
        assert small.render(*with_textures(image)).frames
    assert_refused(small, "texture_bytes", *with_textures(*images))


def test_texture_bytes_counts_each_frame_on_its_own(small):
    files = with_textures(*(png(np.full((100, 100, 3), shade)) for shade in (1, 2, 3)))[1]
    boxes = [{**BOX, "name": name} for name in "ab"]
    frames = [{"objects": {"a": {"material": {"color_map": name}}}} for name in files]
    assert len(small.render(job_of(boxes, frames=frames, outputs=["albedo"]), files).frames) == 3
    frames[2]["objects"]["b"] = frames[0]["objects"]["a"]
    assert_refused(small, "texture_bytes", job_of(boxes, frames=frames, outputs=["albedo"]), files)


def test_store_files_is_busy_only_while_all_are_in_use(small_daemon, small):
    job, files = with_textures(*(png([[[n, 0, 0]]]) for n in range(SMALL["store_files"])))
    job["files"] = {name: small.put(content) for name, content in files.items()}
    pid = worker_pid(small_daemon)
    os.kill(pid, signal.SIGSTOP)
    small.send(render_request(job, "pinning"))
    refused = small.ask(put_request(b"one more"), b"one more")
    os.kill(pid, signal.SIGCONT)
    assert refused["code"] == "busy" and "store_files" in refused["message"]
    assert last_reply(small, "pinning")["type"] == "done"
    assert small.put(b"one more") and small.render(job_of([BOX])).frames
