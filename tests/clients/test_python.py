"""The Python client: frames, errors, retries and its private daemon."""

import fcntl
import io
import json
import multiprocessing
import os
import pickle
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import deferd
import deferd.png
from python_support import script_environment, small_job
from service import wait_until
from wire import BUILD, PATIENCE, Daemon

ENDLESS = small_job(frames={"turntable": 100_000})


@pytest.fixture
def private(monkeypatch):
    monkeypatch.delenv("DEFERD_SERVER", raising=False)
    monkeypatch.setenv("DEFERD_PROGRAM", str(BUILD / "deferd"))


def failure(function, *arguments, **keywords):
    with pytest.raises(deferd.Error) as caught:
        function(*arguments, **keywords)
    return caught.value


def process_state(pid):
    """Its state letter and its parent."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return "X", 0
    return state, int(parent)


def has_ended(pid):
    return process_state(pid)[0] in "XZ"


def test_a_data_channel_comes_as_its_values_and_color_as_a_picture(server, tmp_path):
    wall = {"shape": "box", "scale": np.float32(2), "position": np.array([0, 0, -4])}
    outputs = ("color", "Depth", {"channel": "id"}, "normal:png")
    job = small_job(wall, camera={"pose": np.eye(4)}, outputs=outputs)
    frame = server.render(job)
    assert [output.header["format"] for output in frame.values()] == ["png", "npy", "npy", "png"]
    assert frame["depth"].array[8, 12] == pytest.approx(3, abs=1e-4)
    assert frame["depth"].array.flags.writeable and np.asarray(frame["id"])[8, 12] == 1
    assert frame.done["objects"][0]["id"] == 1 and frame.camera == frame["id"].header["camera"]
    assert job["outputs"] is outputs and outputs[2] == {"channel": "id"}

    frame["color"].save(tmp_path / "é 1.png")
    assert (tmp_path / "é 1.png").read_bytes() == frame._repr_png_() == frame["color"].data
    assert "depth:png" in failure(frame["depth"].save, tmp_path / "depth.png").message
    assert failure(frame["color"].save, tmp_path / "absent" / "a.png").code == "io_error"
    assert os.listdir(tmp_path) == ["é 1.png"]


@pytest.mark.parametrize("compression", ["fast", "small"])
def test_the_array_of_a_png_is_what_pillow_reads(server, compression):
    outputs = ["color", "normal:png", "depth:png16", "roughness:png", "id:png"]
    frame = server.render(small_job(outputs=outputs, settings={"compression": compression}))
    for output in frame.values():
        assert np.array_equal(output.array, Image.open(io.BytesIO(output.data)))


@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from([(), (3,), (4,)]), st.integers(0, 99))
def test_any_mix_of_png_filters_decodes(height, width, components, seed):
    steps = np.random.default_rng(seed).integers(0, 40, (height, width, *components))
    pixels, file = steps.cumsum(seed % 2).astype(np.uint8), io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", optimize=True)
    assert np.array_equal(deferd.png.decode(file.getvalue()), pixels)


@pytest.mark.parametrize(
    "fields, path, words",
    [
        ({"positon": [0, 0, 0]}, "positon", "did you mean"),
        ({"position": np.array([0, np.nan, 0])}, "position[1]", "not finite"),
        ({"name": object()}, "name", "type object"),
    ],
)
def test_an_error_has_its_code_and_path(server, fields, path, words):
    error = failure(server.render, small_job({"shape": "box", **fields}))
    error = pickle.loads(pickle.dumps(error))
    assert (error.code, error.path) == ("invalid_job", f"scene.objects[0].{path}")
    assert words in str(error)
    assert server.render(small_job())["color"].array.any()


def test_a_warning_is_issued_as_text(server):
    job = small_job()
    job["scene"]["materials"] = {"\x1b[2J\n": {"alpha_mode": "blend", "alpha_cutoff": 0}}
    with pytest.warns(deferd.JobWarning, match="alpha_cutoff has no effect") as issued:
        assert len(server.render(job).warnings) == 1
    assert str(issued[0].message).isprintable() and issued[0].filename == __file__


def test_a_stream_yields_each_frame_once_across_lost_connections(server, relay):
    job = small_job({"shape": "box"}, frames={"turntable": 7}, outputs=["color", "depth"])
    cuts = [(2, "depth"), (2, "color"), (5, "color")]
    relay.cut = lambda reply: [(reply.get("frame"), reply.get("name"))] == cuts[:1] and cuts.pop(0)
    with deferd.connect(relay.address, retries=2) as flaky:
        frames = list(flaky.stream(job))
    assert not cuts and [frame.index for frame in frames] == list(range(7))
    assert frames[0].done["frames"] == 7
    assert [request.get("first_frame") for request in relay.sent("render")] == [None, 2, 2, 5]
    for frame, expected in zip(frames, server.stream(job)):
        assert [item.data for item in frame.values()] == [item.data for item in expected.values()]
    assert "stream()" in failure(server.render, job).message


def test_a_resumed_stream_keeps_its_objects_and_the_warnings_of_earlier_frames(relay):
    moves = [{"objects": {"a": {"position": [x, 0, 0]}}} for x in range(5)]
    moves[1]["camera"] = {"position": [0, 9, 0], "look_at": [0, 20, 1]}
    job = small_job(frames=moves)
    job["scene"]["objects"] = [{"shape": "box", "name": name} for name in "ab"]
    cuts = [3]
    relay.cut = lambda reply: [reply.get("frame")] == cuts and cuts.pop()
    with deferd.connect(relay.address) as flaky, pytest.warns(deferd.JobWarning, match="no object"):
        frames = list(flaky.stream(job, first_frame=np.int64(1)))
        assert not list(flaky.stream(job, first_frame=5))
    lefts = [[item["bounds"][0][0] for item in frame.objects] for frame in frames]
    assert not cuts and lefts == [[x - 0.5, -0.5] for x in range(1, 5)]


@pytest.mark.parametrize("refusals", [2, 3])
def test_busy_is_retried_up_to_a_bound(relay, refusals):
    busy = {"type": "error", "code": "busy", "message": "later"}
    with deferd.connect(relay.address, retries=2) as server:
        relay.answer = lambda ask: ask["op"] == "render" and (
            busy if len(relay.sent("render")) <= refusals else None
        )
        if refusals > 2:
            assert failure(server.render, small_job()).code == "busy"
        else:
            assert server.render(small_job())["color"].array.any()
    assert len(relay.sent("render")) == 3


def test_a_silent_server_times_out(relay):
    with deferd.connect(relay.address, timeout=0.05) as server:
        relay.answer = lambda request: {"type": "something_new"}
        assert failure(server.render, small_job()).code == "timeout"


def test_dropping_a_stream_cancels_its_job(relay):
    with deferd.connect(relay.address) as server:
        for _ in server.stream(ENDLESS):
            break
        wait_until(lambda: relay.sent("cancel"))
        assert server.render(small_job())["color"].array.any()


def test_ctrl_c_cancels_the_job(relay):
    script = f"import deferd; deferd.connect({relay.address!r}).render({{}})"
    relay.answer = lambda request: request["op"] == "render" and {"type": "something_new"}
    with subprocess.Popen(
        [sys.executable, "-c", script],
        env=script_environment(),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: relay.sent("render") and process_state(process.pid)[0] == "S")
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=PATIENCE)[1]
    wait_until(lambda: relay.sent("cancel"))


def test_threads_and_forked_processes_share_a_server(server):
    def depth_at(metres):
        wall = {"shape": "box", "position": [0, 0, -metres - 0.5], "scale": [999, 999, 1]}
        job = small_job(wall, camera={"pose": np.eye(4)}, outputs=["depth"])
        return round(float(server.render(job)["depth"].array.mean()), 2)

    def depths_are_right(first):
        return all(depth_at(metres) == metres for metres in range(first, first + 10))

    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not depths_are_right(90))
    )
    child.start()
    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(depths_are_right, range(1, 60, 10)))
    child.join(PATIENCE)
    assert child.exitcode == 0


def test_a_wrong_address_or_token_is_named(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        error = failure(deferd.connect, address)
    assert error.code == "unreachable" and address in error.message
    with Daemon("--token", "sesame", "--workers", 1) as guarded:
        monkeypatch.setenv("DEFERD_SERVER", f"127.0.0.1:{guarded.port}")
        assert failure(deferd.connect).code == "unauthorized"
        assert failure(deferd.connect, token="wrong").code == "unauthorized"
        monkeypatch.setenv("DEFERD_TOKEN", "sesame")
        with deferd.connect() as server:
            assert server.status()["protocol"] == 1


def test_a_private_daemon_comes_back_and_ends_with_its_server(private):
    with deferd.connect(daemon_flags=["--workers", 1]) as server:
        first = process_state(server.status()["workers"][0]["pid"])[1]
        assert process_state(first)[1] == os.getpid()
        os.kill(first, signal.SIGKILL)
        assert server.render(small_job())["color"].array.any()
        second = process_state(server.status()["workers"][0]["pid"])[1]
    assert first != second and has_ended(second)
    assert failure(server.render, small_job()).code == "cancelled"


def test_a_private_daemon_does_not_outlive_a_killed_script():
    script = (
        "import deferd, json, os; server = deferd.connect();"
        "print(json.dumps(server.status()), flush=True); os.kill(os.getpid(), 9)"
    )
    command = [sys.executable, "-c", script]
    ran = subprocess.run(command, env=script_environment(), stdout=subprocess.PIPE)
    workers = [worker["pid"] for worker in json.loads(ran.stdout)["workers"]]
    assert workers
    wait_until(lambda: all(map(has_ended, workers)))


def test_a_daemon_that_cannot_start_says_why(private, monkeypatch, tmp_path):
    error = failure(deferd.connect, daemon_flags=["--assets", tmp_path / "nowhere"])
    assert error.code == "no_daemon" and "nowhere" in error.message
    monkeypatch.setenv("DEFERD_PROGRAM", str(tmp_path / "deferd"))
    assert "DEFERD_PROGRAM" in failure(deferd.connect).message


@pytest.mark.parametrize("name", ["picture.jpg", "folder/"])
def test_save_refuses_a_misleading_name(tmp_path, name):
    output = deferd.Output({"format": "png", "suffix": ".png", "channel": "color"}, b"picture")
    with pytest.raises(deferd.Error, match=name):
        output.save(f"{tmp_path}/{name}")
    assert not list(tmp_path.iterdir())


def test_save_clears_what_a_killed_script_left_and_nothing_else(tmp_path):
    script = (
        "import deferd, os, pathlib, sys\n"
        "pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)\n"
        "deferd.Output({'suffix': '.png'}, b'new').save(sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.png"], env=script_environment())
    assert len(os.listdir(tmp_path)) == 1
    kept = [".deferd-" + "0" * 16, ".deferd-notes", "a.png"]
    (tmp_path / kept[1]).touch()
    with open(tmp_path / kept[0], "wb") as being_written:
        fcntl.flock(being_written, fcntl.LOCK_EX)
        deferd.Output({"suffix": ".png"}, b"picture").save(tmp_path / "a.png")
    assert sorted(os.listdir(tmp_path)) == kept
