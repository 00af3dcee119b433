"""Whatever happens to a worker, a client or the machine, only the job concerned fails."""

import json
import os
import random
import resource
import signal
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import pytest

from service import (
    encode_form,
    endless_job,
    fetch,
    http_connect,
    is_gone,
    last_reply,
    metrics,
    process_fields,
    put_request,
    render_request,
    slow_job,
    small_job,
    status,
    suspend,
    wait_until,
    wait_until_no_jobs,
    wait_until_paused,
    worker_pid,
)
from skipping_clock import SkippingDaemon
from wire import PATIENCE, Daemon, JobError

ONE_WORKER = ("--device", "cpu", "--workers", 1)


@pytest.fixture(scope="module")
def daemon():
    with Daemon(*ONE_WORKER) as running:
        yield running


def wait_for_work(pid, ticks=30):
    """Until the process has used this many more hundredths of a second."""
    started = int(process_fields(pid)[11])
    wait_until(lambda: int(process_fields(pid)[11]) > started + ticks)


def start_slow_frame(daemon, client):
    """Returns the worker's pid once it has spent a third of a second on the frame."""
    pid = worker_pid(daemon)
    client.send(render_request(slow_job()))
    wait_for_work(pid)
    return pid


@contextmanager
def stopped_worker(daemon):
    pid = worker_pid(daemon)
    suspend(pid)
    try:
        yield pid
    finally:
        os.kill(pid, signal.SIGCONT)


def assert_renders(client):
    assert tuple(client.render(small_job())["color"][12, 16]) == (200, 100, 50, 255)


def test_a_killed_worker_fails_only_the_job_that_it_was_drawing(daemon, client):
    sequence = {**endless_job(outputs=["color:npy", "depth:npy"]), "frames": {"turntable": 60}}
    expected = client.render(sequence)
    with daemon.connect() as paused, daemon.connect() as waiting:
        paused.send(render_request(sequence))
        wait_until_paused(daemon)
        pid = start_slow_frame(daemon, client)
        waiting.send(render_request(small_job()))
        os.kill(pid, signal.SIGKILL)
        assert last_reply(client)["code"] == "worker_failed"
        assert last_reply(waiting)["type"] == "done"
        for frame in expected.frames:
            for output in frame.values():
                assert paused.receive() == (output.header, output.data)
        assert paused.receive()[0]["frames"] == 60
    assert_renders(client)
    assert worker_pid(daemon) != pid and metrics(daemon)["worker_restarts_total"] >= 1


def test_a_bad_job_is_refused_while_the_worker_is_busy(daemon, client):
    pid = start_slow_frame(daemon, client)
    with daemon.connect() as other:
        for id in range(10):
            other.send(render_request(small_job(), id))
        for connection in (client, other):
            reply = connection.ask(render_request(small_job(width=8193), "large"))
            assert (reply["id"], reply["code"], reply["path"]) == ("large", "limit", "width")
        os.kill(pid, signal.SIGKILL)
        assert last_reply(other, 9)["type"] == "done"


def test_a_late_error_ends_a_tar(daemon):
    job = slow_job()
    job["frames"] = [{"objects": {"box": {"visible": False}}, "lights": []}, {}]
    job["scene"]["objects"][0]["name"] = "box"
    job["settings"]["samples"] = 4
    connection = http_connect(daemon)
    connection.request("POST", "/v1/render", json.dumps(job))
    response = connection.getresponse()
    pid = worker_pid(daemon)
    wait_for_work(pid)  # between two frames, its death would cost the job nothing
    os.kill(pid, signal.SIGKILL)
    assert b'"error":{"type":"error","id":null,"code":"worker_failed"' in response.read()
    connection.close()


def test_many_stalled_readers_all_carry_on_where_they_were(daemon, client):
    job = {**endless_job(width=512, height=512), "frames": {"turntable": 14}}
    expected = [frame["color"].data for frame in client.render(job).frames]
    with ExitStack() as stack:
        readers = [stack.enter_context(daemon.connect()) for _ in range(18)]
        for reader in readers:
            reader.send(render_request(job))
            wait_until_paused(daemon)
        wait_until(lambda: status(daemon)["queue"] == {"waiting": 2, "running": 16})
        for reader in readers[:3]:
            assert [frame["color"].data for frame in reader.collect().frames] == expected


def test_an_http_client_that_leaves_while_it_waits_cancels_its_job(daemon):
    wait_until_no_jobs(daemon)
    with stopped_worker(daemon):
        connection = http_connect(daemon)
        connection.request("POST", "/v1/render", json.dumps(small_job()))
        wait_until(lambda: status(daemon)["queue"]["waiting"])
        connection.close()
        wait_until_no_jobs(daemon)


def test_a_stopped_worker_and_an_endless_frame_time_out():
    with Daemon(*ONE_WORKER, "--frame-timeout", 3) as daemon, daemon.connect() as client:
        pid = worker_pid(daemon)
        suspend(pid)
        assert client.ask(render_request(small_job()))["code"] == "timeout"
        assert client.ask(render_request(slow_job()))["code"] == "timeout"
        assert is_gone(pid) and worker_pid(daemon)
        assert status(daemon)["workers"][0]["restarts"] == 2


def test_frames_that_overrun_do_not_count_against_a_job_that_waits_behind_them():
    with SkippingDaemon(*ONE_WORKER, "--frame-timeout", 1000) as strict, ExitStack() as stack:
        stack.callback(strict.process.kill)  # it would wait for the last hog's frame
        *hogs, seventh = [stack.enter_context(strict.connect()) for _ in range(7)]
        turns = [(hog, slow_job(), id) for id in (1, 2) for hog in hogs]
        for connection, job, id in [*turns, (seventh, small_job(), 1)]:
            connection.send(render_request(job, id))
            assert connection.ask({"op": "status", "id": "s"})["type"] == "status"
        for hog in hogs:
            wait_for_work(worker_pid(strict))
            strict.skip(1001)
            assert hog.receive()[0]["code"] == "timeout"
        assert last_reply(seventh)["type"] == "done"  # without waiting for their next jobs


def test_a_crash_among_two_jobs_fails_neither_until_it_comes_again(daemon, client):
    wait_until_no_jobs(daemon)
    with daemon.connect() as other:
        with stopped_worker(daemon) as pid:
            # Too large for the channel, so it stays half sent while the front is stopped.
            other.send(render_request(small_job(width=2048, height=2048, outputs=["color:npy"])))
            wait_until(lambda: status(daemon)["queue"]["waiting"] == 1)
            client.send(render_request(slow_job()))
            wait_until(lambda: status(daemon)["queue"]["waiting"] == 2)
            suspend(daemon.process.pid)
        try:
            wait_for_work(pid, 150)
            os.kill(pid, signal.SIGKILL)
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        assert last_reply(other)["type"] == "done"
    assert client.ask({"op": "status"})["type"] == "status"
    wait_for_work(worker_pid(daemon))
    os.kill(worker_pid(daemon), signal.SIGKILL)
    assert last_reply(client)["code"] == "worker_failed"


def test_the_wait_behind_another_clients_frame_is_counted(daemon, client):
    wait_until_no_jobs(daemon)
    before = metrics(daemon)["queue_seconds_sum"]
    pid = start_slow_frame(daemon, client)
    with daemon.connect() as other:
        other.send(render_request(small_job()))
        assert other.ask({"op": "status", "id": 2})["queue"] == {"waiting": 1, "running": 1}
        time.sleep(0.5)
        os.kill(pid, signal.SIGKILL)
        stats = last_reply(other)["stats"]
    assert 500 <= stats["queue_ms"] < stats["job_ms"]
    assert metrics(daemon)["queue_seconds_sum"] - before >= 0.5


def test_a_job_that_does_not_wait_does_not_count_its_own_frame(daemon, client):
    assert_renders(client)  # so that the worker has started, and has nothing else to do
    stats = client.render({**slow_job(), "width": 128, "height": 128}).done["stats"]
    assert stats["queue_ms"] < stats["job_ms"] / 2


def test_a_worker_over_its_memory_cap_fails_that_job(daemon, client):
    assert_renders(client)
    cap = int(metrics(daemon)["worker_resident_bytes"]) + (250 << 20)
    large = {**slow_job(), "width": 4096, "height": 4096}
    large["outputs"] = ["radiance:npy", "position:npy", "normal:npy"]
    large["scene"]["lights"] = []
    with Daemon(*ONE_WORKER, "--limit", f"worker_bytes={cap}") as capped, capped.connect() as own:
        assert_renders(own)
        own.send(render_request(large))
        reply = last_reply(own)
        assert reply["code"] == "limit" and "worker_bytes" in reply["message"]
        assert_renders(own)
        # The first time, the memory might have been that of the job before.
        assert status(capped)["workers"][0]["restarts"] == 2


def test_workers_killed_again_and_again_under_eight_clients():
    jobs = [small_job(f"#40{30 * i:02x}80", frames={"turntable": 2 + i}) for i in range(8)]
    enough = threading.Event()

    def images(client, job):
        return [frame["color"].data for frame in client.render(job).frames]

    def keep_rendering(job, expected):
        with daemon.connect() as client:
            while not enough.is_set():
                try:
                    assert images(client, job) == expected
                except JobError as error:
                    assert error.code == "worker_failed"
            assert images(client, job) == expected

    with Daemon("--device", "cpu", "--workers", 2) as daemon, ThreadPoolExecutor(8) as pool:
        with daemon.connect() as client:
            alone = [images(client, job) for job in jobs]
        running = [pool.submit(keep_rendering, *pair) for pair in zip(jobs, alone)]
        rng = random.Random(7)
        try:
            for _ in range(6):
                time.sleep(rng.uniform(0.2, 0.8))
                busy = wait_until(
                    lambda: [w for w in status(daemon)["workers"] if w["state"] == "busy"]
                )
                pid = rng.choice(busy)["pid"]
                os.kill(pid, signal.SIGKILL)
                wait_until(lambda: pid not in [w["pid"] for w in status(daemon)["workers"]])
        finally:
            enough.set()
        for each in running:
            each.result()
        assert metrics(daemon)["worker_restarts_total"] == 6


def test_a_worker_that_cannot_start_backs_off_and_shows_in_health():
    with Daemon(*ONE_WORKER) as daemon, daemon.connect() as client:
        web = http_connect(daemon)

        def health():
            web.request("GET", "/healthz")
            response = web.getresponse()
            return response.status, json.load(response)

        pid, front = worker_pid(daemon), daemon.process.pid
        assert health()[0] == 200
        limits = resource.prlimit(front, resource.RLIMIT_FSIZE)
        resource.prlimit(front, resource.RLIMIT_FSIZE, (0, limits[1]))  # no page to share
        os.kill(pid, signal.SIGKILL)
        assert client.ask(render_request(small_job()))["code"] == "worker_failed"
        code, report = health()
        assert (code, report["status"]) == (503, "down") and 3 < report["restarts"] < 20
        resource.prlimit(front, resource.RLIMIT_FSIZE, limits)
        wait_until(lambda: health()[0] == 200)
        web.close()
        assert_renders(client)


def test_a_full_disk_fails_only_that_upload(daemon, client):
    worker_pid(daemon)
    limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    content = bytes(5 << 20)
    reply = client.ask(put_request(content), content)
    response = fetch(daemon, "PUT", "/v1/files/" + put_request(content)["sha256"], content)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
    assert reply["code"] == response.json["code"] == "limit" and "disk" in reply["message"]
    assert client.put(content)
    assert_renders(client)


def test_running_out_of_descriptors_spares_the_clients_that_it_has(daemon, client):
    assert_renders(client)
    front = daemon.process.pid
    limits = resource.prlimit(front, resource.RLIMIT_NOFILE)
    highest = max(map(int, os.listdir(f"/proc/{front}/fd")))
    resource.prlimit(front, resource.RLIMIT_NOFILE, (highest + 3, limits[1]))
    with ExitStack() as crowd:
        for port, count in (daemon.port, highest + 5), (daemon.ready["http_port"], 5):
            for _ in range(count):
                last = crowd.enter_context(socket.create_connection(("127.0.0.1", port), PATIENCE))
            with suppress(ConnectionResetError):
                assert last.recv(1) == b""
        assert_renders(client)
        assert client.ask(put_request(b"new"), b"new")["code"] == "busy"
    resource.prlimit(front, resource.RLIMIT_NOFILE, limits)
    assert client.put(b"new") and fetch(daemon, "GET", "/healthz").status == 200


def test_a_log_that_nobody_reads_does_not_stall_the_daemon():
    reader, writer = os.pipe()
    with Daemon(*ONE_WORKER, preexec_fn=lambda: os.dup2(writer, 2)) as daemon:
        with daemon.connect() as client:
            for _ in range(1000):
                assert client.ask(render_request({"x" * 200: 1}))["code"] == "invalid_job"
        os.close(reader)
    os.close(writer)


def test_sigterm_finishes_the_running_frame_and_refuses_the_rest():
    with Daemon(*ONE_WORKER) as daemon, daemon.connect() as client:
        with stopped_worker(daemon) as pid:
            client.send(render_request(small_job(), 1))
            client.send(render_request(endless_job(), 2))
            wait_until(lambda: status(daemon)["queue"]["waiting"] == 2)
            daemon.process.terminate()
            wait_until(lambda: "stopping" in daemon.log())
        assert last_reply(client, 1)["type"] == "done"
        assert last_reply(client, 2)["code"] == "busy"
        assert daemon.process.wait(PATIENCE) == 0 and is_gone(pid)


@pytest.mark.parametrize("ending", ["SIGKILL", "stdin"])
def test_nothing_outlives_the_daemon(tmp_path, ending):
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with Daemon(*ONE_WORKER, "--private", stdin=subprocess.PIPE, env=env) as daemon:
        with daemon.connect() as client:
            client.put(b"a file")
            pid = start_slow_frame(daemon, client)
            if ending == "SIGKILL":
                daemon.process.kill()
            daemon.process.stdin.close()
            assert daemon.process.wait(PATIENCE) == (0 if ending == "stdin" else -signal.SIGKILL)
        wait_until(lambda: is_gone(pid))
        assert daemon.log() == "" and not list(tmp_path.iterdir())


def test_descriptors_and_held_memory_return_to_where_they_were(daemon):
    def use():
        for width in range(1, 30):
            with daemon.connect() as client:
                client.render(small_job(width=width, comment=" " * 20000), {"a": b"same"})
            fetch(daemon, "POST", "/v1/render", small_job(outputs=["color", "id"]))
        wait_until(lambda: status(daemon)["connections"] == 1)

    def descriptors():
        return sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in processes)

    processes = daemon.process.pid, worker_pid(daemon)
    use()
    before = descriptors()
    use()
    wait_until(lambda: descriptors() <= before)
    now = metrics(daemon)
    assert (now["input_bytes"], now["output_bytes"], now["jobs_running"]) == (0, 0, 0)


def test_erratic_clients_leave_nothing_behind():
    """Each step is valid by itself; their order, and where the client breaks off, is random."""
    form, form_headers = encode_form(
        [("f", bytes(600_000), "a.bin"), ("job", json.dumps(endless_job())), ("g", b"b", "b.bin")]
    )

    def message(rng):
        job = rng.choice([small_job(), endless_job(), {"x": 1}, small_job(comment=" " * 300_000)])
        content = rng.randbytes(rng.choice([0, 10, 700_000]))
        request, payload = rng.choice(
            [
                (render_request(job, rng.randrange(6)), b""),
                (render_request(job, None), b""),
                ({"op": "cancel", "id": rng.randrange(6)}, b""),
                (put_request(content, "put"), content),
            ]
        )
        return json.dumps(request).encode() + b"\n" + payload

    def visit(seed):
        rng = random.Random(seed)
        if seed % 3:
            port, stream = daemon.port, b"".join(message(rng) for _ in range(8))
        else:
            head = "POST /v1/render HTTP/1.1\r\nHost: localhost\r\n"
            head += f"Content-Length: {len(form)}\r\n"
            head += f"Content-Type: {form_headers['Content-Type']}\r\n\r\n"
            port, stream = daemon.ready["http_port"], head.encode() + form
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
            connection.sendall(stream[: rng.choice([None, None, rng.randrange(len(stream))])])
            if rng.random() < 0.3:
                connection.shutdown(socket.SHUT_WR)
            time.sleep(rng.choice([0, 0.01, 0.1]))
        if seed % 40 == 20:
            os.kill(worker_pid(daemon), signal.SIGKILL)

    with Daemon("--device", "cpu", "--workers", 2, "--limit", "store_bytes=3M") as daemon:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(visit, range(120)))
        held = ("input_bytes", "output_bytes", "jobs_waiting", "jobs_running")
        wait_until(lambda: not any(map(metrics(daemon).get, held)))
        with daemon.connect() as client:
            assert_renders(client)
            wait_until(lambda: client.ask({"op": "status"})["connections"] == 1)
            whole_store = bytes(3 << 20)
            wait_until(lambda: client.ask(put_request(whole_store), whole_store)["type"] == "done")
        daemon.process.terminate()
        assert daemon.process.wait(PATIENCE) == 0
