"""Starting the daemon, and the limits that its front keeps."""

import json
import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from service import (
    encode_form,
    endless_job,
    fetch,
    http_connect,
    last_reply,
    metrics,
    model_job,
    put_request,
    render_request,
    sha256,
    small_job,
    status,
    suspend,
    triangle_files,
    wait_until,
    wait_until_no_jobs,
    wait_until_paused,
    worker_pid,
)
from skipping_clock import SkippingDaemon
from wire import BUILD, PATIENCE, Daemon

DEADLINE = 1000
SLOW = [f"--limit=request_seconds={DEADLINE}", "--frame-timeout=3600"]
LIMITS = {
    "job_bytes": 100_000,
    "input_bytes": 200_000,
    "output_bytes": 1,
    "file_bytes": 4000,
    "store_bytes": 10_000,
    "connections": 12,
    "client_jobs": 6,
    "queued_jobs": 8,
}


def run(*flags, **variables):
    command = [BUILD / "deferd", "--port", "0", "--http-port", "0", *map(str, flags)]
    env = {**os.environ, **variables}
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)


@pytest.mark.parametrize(
    "flags, variables, cause",
    [
        (["--prot", "1"], {}, "--prot"),
        (["--port", "65536"], {}, "--port"),
        (["--workers"], {}, "needs a value"),
        (["--device", "gpu0"], {}, "--device"),
        (["--assets", "/no/such/folder"], {}, "/no/such/folder"),
        (["--token", "a", "--no-auth"], {}, "only one"),
        (["--token", " "], {}, "--token"),
        (["--limit", "job_byte=1"], {}, "job_byte"),
        (["--limit", "frames=0"], {}, "above 0"),
        (["--bind", "0.0.0.0"], {}, "--no-auth"),
        ([], {"DEFERD_FRAME_TIMEOUT": "soon"}, "DEFERD_FRAME_TIMEOUT"),
    ],
)
def test_a_bad_option_is_named(flags, variables, cause):
    result = run(*flags, **variables)
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


def test_help_lists_every_limit(daemon):
    text = run("--help").stdout
    assert [name for name in status(daemon)["limits"] if name not in text] == ["frame_seconds"]
    assert run("--version").stdout.split() == ["deferd", status(daemon)["version"]]


@pytest.mark.parametrize("flag", ["--port", "--http-port"])
def test_a_port_in_use_ends_the_daemon(flag):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(flag, taken.getsockname()[1])
    assert (result.returncode, result.stdout) == (1, "")
    assert flag in result.stderr and "in use" in result.stderr


def test_no_usable_device_ends_the_daemon(tmp_path):
    for result in run("--device", 99), run(__EGL_VENDOR_LIBRARY_FILENAMES=str(tmp_path / "none")):
        assert (result.returncode, result.stdout) == (1, "") and "cannot render" in result.stderr


def test_variables_configure_it_and_flags_win(tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfsecret\r\n")
    env = {
        **os.environ,
        "DEFERD_TOKEN_FILE": str(tmp_path / "token"),
        "DEFERD_WORKERS": "2",
        "DEFERD_LIMIT_FILE_BYTES": "3M",
        "DEFERD_LIMIT_FRAMES": "5",
        "DEFERD_PORT": "tcp://10.0.0.1:7450",
        "TMPDIR": str(tmp_path / "not writable"),
    }
    with Daemon("--limit", "frames=7", env=env) as daemon, daemon.connect() as client:
        assert client.ask({"op": "auth", "token": "secret"})["type"] == "done"
        reply = client.ask({"op": "status"})
        assert (reply["limits"]["file_bytes"], reply["limits"]["frames"]) == (3 << 20, 7)
        assert len(reply["workers"]) == 2
        gltf, points = triangle_files()
        assert client.render(model_job("t.gltf"), {"t.gltf": gltf, "triangle.bin": points}).frames


@pytest.fixture(scope="module")
def daemon():
    flags = [f"--limit={name}={value}" for name, value in LIMITS.items()]
    with SkippingDaemon("--workers", 1, *SLOW, *flags) as running:
        yield running


def job_of_size(size):
    return small_job(comment="x" * (size - len(json.dumps(small_job(comment="")))))


def test_a_job_may_be_as_large_as_the_limit_and_no_larger(daemon, client, refusal):
    assert client.render(job_of_size(100_000)).frames
    for size in (100_001, 1_000_000):
        error = refusal(job_of_size(size))
        assert (error.code, error.reply["id"]) == ("limit", 1)
    assert client.render(small_job()).frames
    codes = [fetch(daemon, "POST", "/v1/render", job_of_size(n)).status for n in (100_000, 100_001)]
    assert codes == [200, 413]


def test_a_file_past_the_limit_is_refused_before_it_is_sent(client):
    assert client.ask(put_request(bytes(4001)))["code"] == "limit"
    client.socket.sendall(bytes(4001))
    assert client.put(bytes(4000))


def test_the_store_evicts_the_least_recently_used_but_nothing_that_a_job_names(daemon, client):
    gltf, points = triangle_files()
    files = {"t.gltf": client.put(gltf.ljust(4000)), "triangle.bin": client.put(points.ljust(3000))}
    job = {**model_job("t.gltf"), "files": files}
    for filler in b"abc":
        client.put(bytes([filler]) * 2000)
        assert client.render(job).frames

    pid = worker_pid(daemon)
    suspend(pid)
    client.send(render_request(job, "pinning"))
    for filler in b"def":
        client.put(bytes([filler]) * 3000)
    refused = client.ask(put_request(bytes(3001)), bytes(3001))
    os.kill(pid, signal.SIGKILL)
    assert refused["code"] == "busy" and last_reply(client, "pinning")["type"] == "done"

    for filler in b"ghi":
        client.put(bytes([filler]) * 3000)
    assert client.ask(render_request(job))["code"] == "missing_files"
    assert status(daemon)["store"]["size"] <= 10_000


def test_a_full_queue_is_busy(daemon, client):
    with daemon.connect() as other:
        for connection, count, limit in (client, 6, "client_jobs"), (other, 2, "queued_jobs"):
            for id in range(count + 1):
                connection.send(render_request(endless_job(), id))
            reply = last_reply(connection, count)
            assert reply["code"] == "busy" and limit in reply["message"]
        assert fetch(daemon, "POST", "/v1/render", small_job()).status == 503


def test_one_connection_too_many_is_busy(daemon, client):
    wait_until(lambda: client.ask({"op": "status"})["connections"] == 1)
    with ExitStack() as crowd:
        for _ in range(11):
            assert crowd.enter_context(daemon.connect()).ask({"op": "status"})["type"] == "status"
        assert status(daemon)["code"] == "busy"
        assert fetch(daemon, "GET", "/v1/status").json["code"] == "busy"
    wait_until(lambda: client.ask({"op": "status"})["connections"] == 1)


def test_clients_that_trickle_hold_little_memory_and_not_for_long(daemon, client, refusal):
    start = b'{"op":"render","id":1,"job":{"comment":"' + b"x" * 95_000
    with daemon.connect() as first, daemon.connect() as second:
        first.socket.sendall(start)
        second.socket.sendall(start)
        wait_until(lambda: metrics(daemon)["input_bytes"] > 190_000)
        assert refusal(job_of_size(50_000)).code == "busy"
        assert client.render(small_job()).frames
        daemon.skip(DEADLINE + 1)
        assert [first.receive()[0]["code"], second.receive()[0]["code"]] == ["timeout"] * 2
        assert client.render(job_of_size(50_000)).frames


def test_a_silent_upload_gives_its_room_back(daemon, client):
    stalled_file, other_file = b"s" * 4000, b"o" * 4000
    with daemon.connect() as first, daemon.connect() as second:
        for stalled in first, second:
            stalled.send(put_request(stalled_file), stalled_file[:-1])
        daemon.skip(DEADLINE + 1)
        for stalled in first, second:
            reply = stalled.receive()[0]
            assert reply["code"] == "timeout" and "request_seconds" in reply["message"]
        assert client.ask(put_request(other_file), other_file)["type"] == "done"
        first.socket.sendall(stalled_file[-1:])
        assert first.ask(put_request(stalled_file), stalled_file)["type"] == "done"


class Sender:
    """Sends all but the end of a 4,000-byte file at once, and the end when told to."""

    def __init__(self, daemon, way, filler):
        self.way, content = way, filler * 4000
        if way == "tcp":
            port, head = daemon.port, json.dumps(put_request(content)) + "\n"
        else:
            port, head = daemon.ready["http_port"], f"PUT /v1/files/{sha256(content)} HTTP/1.1\r\n"
            if way == "form":  # its file is whole, and what trickles is the text after the form
                parts = [("job", json.dumps(small_job())), ("f", content, "a.bin")]
                form, headers = encode_form(parts)
                content = form + b"." * 1000
                head = f"POST /v1/render HTTP/1.1\r\nContent-Type: {headers['Content-Type']}\r\n"
            head += f"Host: localhost\r\nContent-Length: {len(content)}\r\n"
            head += "Connection: close\r\n\r\n"
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.sendall(head.encode() + content[:-1000])
        self.rest = content[-1000:]

    def send(self, count):
        self.socket.sendall(self.rest[:count])
        self.rest = self.rest[count:]

    def finish(self):
        """Returns the error's code, or None."""
        with self.socket, self.socket.makefile("rb") as reader:
            self.send(len(self.rest))
            reply = reader.readline() if self.way == "tcp" else reader.read()
        return json.loads(reply.splitlines()[-1])["code"] if b'"code"' in reply else None


@pytest.mark.parametrize("way", ["tcp", "put", "form"])
def test_an_upload_that_trickles_loses_its_room_and_a_slow_one_does_not(way):
    with SkippingDaemon(*SLOW, "--limit=store_bytes=9000") as daemon, daemon.connect() as client:
        slow = Sender(daemon, "tcp" if way == "tcp" else "put", b"s")
        trickler = Sender(daemon, way, b"t")
        wait_until(lambda: status(daemon)["store"]["size"] >= 6000)
        content = bytes(4000)
        assert client.ask(put_request(content), content)["code"] == "busy"
        for _ in range(25):
            daemon.skip(DEADLINE // 20)
            slow.send(30)
            trickler.send(1)
        wait_until(lambda: client.ask(put_request(content), content)["type"] == "done")
        assert (slow.finish(), trickler.finish()) == (None, "timeout")


@pytest.mark.parametrize("door", ["tcp", "http"])
def test_a_job_that_is_never_read_gives_up_its_files_when_their_room_is_needed(door):
    held, other = b"h" * 4000, b"o" * 4000
    job = endless_job(files={"held.bin": sha256(held)})
    daemon = SkippingDaemon(*SLOW, "--limit=store_bytes=6000")
    with daemon, daemon.connect() as stalled, daemon.connect() as client:
        stalled.put(held)
        if door == "tcp":
            stalled.send(render_request(job))
        else:
            web = http_connect(daemon)
            web.request("POST", "/v1/render", json.dumps(job))
        wait_until_paused(daemon)
        assert client.ask(put_request(other), other)["code"] == "busy"
        daemon.skip(DEADLINE + 1)
        assert status(daemon)["queue"]["running"] == 1
        wait_until(lambda: client.ask(put_request(other), other)["type"] == "done")
        if door == "tcp":
            assert last_reply(stalled)["code"] == "timeout"
        else:
            assert b'"code":"timeout"' in web.getresponse().read()
            web.close()


def test_a_slow_upload_may_take_longer_than_the_deadline(daemon, client):
    content = bytes(range(30))
    client.send(put_request(content))
    for byte in content:
        daemon.skip(DEADLINE // 20)
        client.socket.sendall(bytes([byte]))
    assert client.receive()[0]["type"] == "done"


def test_a_stalled_reader_is_dropped_when_replies_take_too_much_memory(daemon, client):
    wait_until_no_jobs(daemon)
    with daemon.connect() as stalled:
        stalled.send(render_request(endless_job()))
        wait_until_paused(daemon)
        wait_until(lambda: client.render(small_job()) and not status(daemon)["queue"]["running"])
        with suppress(ConnectionResetError):
            assert b'"type":"done"' not in stalled.reader.read()


def test_a_slow_reader_of_a_large_frame_is_not_dropped():
    """The kernel times a reader, so this takes real seconds. Each of the other client's frames has
    the daemon look for stalled readers."""

    def read_slowly():
        left = json.loads(slow.reader.readline())["bytes"]
        for _ in range(150):
            left -= len(slow.reader.read(40_000))
            time.sleep(0.02)
        return len(slow.reader.read(left)) == left and slow.receive()[0]["type"] == "done"

    with Daemon("--limit=output_bytes=1") as daemon, ThreadPoolExecutor(1) as thread:
        with daemon.connect() as slow, daemon.connect() as other:
            slow.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 17)
            slow.send(render_request(small_job(width=2048, height=2048, outputs=["color:npy"])))
            reading = thread.submit(read_slowly)
            wait_until(lambda: other.render(small_job()) and reading.done())
            assert reading.result()


def test_requests_are_left_unread_while_their_replies_are(daemon, client):
    client.socket.sendall(b'{"op":"status"}\n' * 5000)
    wait_until(lambda: metrics(daemon)["output_bytes"] > 200_000)
    assert metrics(daemon)["output_bytes"] < 1 << 20
    assert all(client.receive()[0]["type"] == "status" for _ in range(5000))


def test_a_stranger_cannot_keep_a_connection():
    with SkippingDaemon("--token", "a", *SLOW) as daemon:
        with daemon.connect() as stranger, daemon.connect() as known:
            known.ask({"op": "auth", "token": "a"})
            daemon.skip(DEADLINE + 1)
            assert stranger.receive()[0]["code"] == "unauthorized"
            assert stranger.reader.read() == b""
            assert known.render(small_job()).frames


def test_the_other_variables_take_effect(tmp_path):
    (tmp_path / "t.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    variables = {"ASSETS": tmp_path, "ALLOW_HOST": "render.test", "FRAME_TIMEOUT": 77, "DEVICE": 0}
    env = {**os.environ, **{f"DEFERD_{name}": str(value) for name, value in variables.items()}}
    with Daemon(env=env) as daemon:
        assert status(daemon)["limits"]["frame_seconds"] == 77
        for host, code in ("render.test", 200), ("other.test", 403):
            job = model_job("t.obj")
            assert fetch(daemon, "POST", "/v1/render", job, {"Host": host}).status == code


@pytest.mark.parametrize("mebibytes, evicts", [(1, True), (64, False)])
def test_the_cache_keeps_to_its_size(mebibytes, evicts):
    with Daemon("--cache-size", mebibytes) as daemon, daemon.connect() as client:
        for segments in (300, 301, 302):  # each takes a few MiB
            ball = {"shape": "sphere", "segments": segments}
            client.render(small_job(scene={"objects": [ball], "lights": []}))
        assert (metrics(daemon)["cache_evictions_total"] > 0) == evicts


def test_an_open_address_is_served_with_a_token_or_by_choice(tmp_path):
    (tmp_path / "token").write_text("secret\n")
    for flags, code in (["--token-file", tmp_path / "token"], 401), (["--no-auth"], 200):
        with Daemon("--bind", "0.0.0.0", *flags) as daemon:
            assert fetch(daemon, "GET", "/v1/status", headers={"Host": "deferd"}).status == code
