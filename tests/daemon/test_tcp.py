"""The TCP protocol."""

import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service import (
    endless_job,
    fetch,
    last_reply,
    metrics,
    model_job,
    put_request,
    render_request,
    sha256,
    small_job,
    status,
    triangle_files,
    wait_until_no_jobs,
    wait_until_paused,
)
from wire import Daemon


def line(message):
    return json.dumps(message).encode() + b"\n"


def assert_usable(client):
    assert client.ask({"op": "status", "id": "still there"})["id"] == "still there"


def test_status_describes_the_server(client):
    reply = client.ask({"op": "status", "id": 3})
    assert (reply["type"], reply["id"], reply["protocol"]) == ("status", 3, 1)
    assert reply["renderer"] and reply["version"] and reply["workers"][0]["pid"] > 0
    assert reply["limits"]["job_bytes"] == 16 << 20 and reply["limits"]["connections"] == 1024
    assert "octahedral64" in json.dumps(reply["layouts"])


@given(st.none() | st.integers(0, 2**53 - 1) | st.text().filter(lambda text: "\0" not in text))
def test_an_id_comes_back_as_it_was(client, id):
    reply = client.ask({"op": "status", "id": id})
    assert reply["id"] == id and type(reply["id"]) is type(id)


@pytest.mark.parametrize(
    "text, id",
    [
        (b"hello", None),
        (b"[1]", None),
        (b"\xff\xfe{\x00}\x00", None),
        (b'{"op":"status","id":1.5}', None),
        (b'{"op":"status","id":9007199254740992}', None),
        (b'{"op":"status","id":[1]}', None),
        (b'{"id":7}', 7),
        (b'{"op":"paint","id":7}', 7),
        (b'{"op":"render","id":7}', 7),
        (b'{"op":"render","id":7,"job":{"width":1,}}', 7),
        (b'{"op":"render","id":7,"job":{"width":1', 7),
        (b'{"op":"render","id":7,"width":64,"job":{}}', 7),
        (b'{"op":"status","id":7,"op":"status"}', 7),
        (b'{"op":"status","id":7} x', 7),
        (b'{"op":"put","id":7,"sha256":"abc","bytes":3}\nabc', 7),
    ],
)
def test_a_bad_request_leaves_the_connection_usable(client, text, id):
    client.socket.sendall(text + b"\n")
    reply = client.receive()[0]
    assert (reply["code"], reply["id"]) == ("bad_request", id)
    assert_usable(client)


@pytest.mark.parametrize("size", [-1, 1.5, "3", 1e300])
def test_an_unknown_payload_length_ends_the_connection_after_the_error(client, size):
    client.send({**put_request(b""), "bytes": size}, line({"op": "status"}) * 10000)
    assert client.receive()[0]["code"] == "bad_request"
    assert client.reader.read() == b""


def test_lines_as_people_type_them(client):
    client.socket.sendall(b'\xef\xbb\xbf{"OP": "Status", "id": 1}\r\n\r\n  \n')
    client.socket.sendall(b' {"op":"status","id":2}')
    client.socket.shutdown(socket.SHUT_WR)
    assert [json.loads(reply)["id"] for reply in client.reader] == [1, 2]


@given(st.randoms(use_true_random=False))
def test_a_put_is_visible_to_the_next_request_however_the_bytes_are_cut(client, rng):
    gltf, points = triangle_files()
    gltf += b" " * rng.randrange(100) + b"\n" * rng.randrange(100)
    job = {**model_job("t.gltf"), "files": {"t.gltf": sha256(gltf), "triangle.bin": sha256(points)}}
    stream = line(put_request(gltf, 1)) + gltf + line(put_request(points, 2)) + points
    stream += line(render_request(job, 3))
    cuts = sorted(rng.sample(range(len(stream)), 8))
    for start, end in zip([0, *cuts], [*cuts, len(stream)]):
        client.socket.sendall(stream[start:end])
    replies = [client.receive()[0] for _ in range(4)]
    kinds = [(reply["type"], reply["id"]) for reply in replies]
    assert kinds == [("done", 1), ("done", 2), ("frame", 3), ("done", 3)]


def test_a_put_is_checked_against_its_hash(client, refusal):
    reply = client.ask(put_request(b"right"), b"wrong")
    assert reply["code"] == "bad_request" and sha256(b"wrong") in reply["message"]
    error = refusal({**model_job("m.glb"), "files": {"m.glb": sha256(b"right")}})
    assert (error.code, error.reply["files"]) == ("missing_files", ["m.glb"])
    assert client.put(b"") == sha256(b"")


def test_a_put_that_is_cut_short_is_refused(client):
    client.send(put_request(b"0123456789"), b"0123")
    client.socket.shutdown(socket.SHUT_WR)
    assert "6 bytes early" in client.receive()[0]["message"]


def test_a_large_job_is_followed_by_the_requests_behind_it(client):
    job = small_job(comment='}"{ ' * 500000)
    client.send(render_request(job), line({"op": "status", "id": 2}))
    kinds = sorted(client.receive()[0]["type"] for _ in range(3))
    assert kinds == ["done", "frame", "status"]


def test_pipelined_jobs_each_get_their_frames_in_order_and_one_last_reply(client):
    counts = [random.Random(id).randrange(1, 6) for id in range(30)]
    for id, count in enumerate(counts):
        job = small_job(frames={"turntable": count}, outputs=["color", "depth"])
        client.send(render_request(job, id))
    client.socket.shutdown(socket.SHUT_WR)
    seen = [[] for _ in counts]
    with pytest.raises(EOFError):
        while True:
            reply = client.receive()[0]
            done = reply["type"] == "done"
            seen[reply["id"]].append(reply["frames"] if done else (reply["frame"], reply["name"]))
    for count, replies in zip(counts, seen):
        assert replies == [(i, name) for i in range(count) for name in ("color", "depth")] + [count]


def test_done_sums_the_stages_and_gives_each_warning_once(render):
    outputs = [{"channel": "depth", "format": "npy", "range": [0, 1]}]
    one = render(small_job(outputs=outputs)).done
    many = render(small_job(outputs=outputs, frames={"turntable": 9})).done
    assert len(one["warnings"]) == 1 and many["warnings"] == one["warnings"]
    assert many["stats"]["stage_ms"].keys() == one["stats"]["stage_ms"].keys()
    assert many["frames"] == 9 and many["objects"][0]["id"] == 1


def test_a_running_id_cannot_be_used_again_and_cancel_ends_between_frames(client):
    client.send(render_request(endless_job(outputs=["color", "depth", "id"]), "a"))
    client.receive()
    client.send(render_request(small_job(), "a"))
    client.send({"op": "cancel", "id": "a"})
    replies = []
    while not replies or replies[-1].get("code") != "cancelled":
        replies.append(client.receive()[0])
    assert [reply["code"] for reply in replies if "code" in reply] == ["bad_request", "cancelled"]
    assert [reply["name"] for reply in replies if "name" in reply][-1] == "id"
    client.send({"op": "cancel", "id": "a"})
    assert_usable(client)


def test_a_stalled_reader_pauses_only_its_own_job_and_can_still_cancel(daemon, client):
    with daemon.connect() as stalled:
        stalled.send(render_request(endless_job()))
        wait_until_paused(daemon)
        assert metrics(daemon)["output_bytes"] < 8 << 20
        assert client.render(small_job()).done["frames"] == 1
        stalled.send({"op": "cancel", "id": 1})
        wait_until_no_jobs(daemon)
        assert last_reply(stalled)["code"] == "cancelled"


def test_a_long_sequence_yields_to_a_job_behind_it(client):
    client.send(render_request(endless_job(), 1))
    client.send(render_request(small_job(), 2))
    frames = 0
    while (reply := client.receive()[0])["type"] == "frame":
        frames += 1
    assert (reply["type"], reply["id"]) == ("done", 2) and frames < 1000


def test_a_client_that_vanishes_has_its_jobs_cancelled(daemon):
    wait_until_no_jobs(daemon)
    before = metrics(daemon)['jobs_total{result="cancelled"}']
    with daemon.connect() as gone:
        for id in range(10):
            gone.send(render_request(endless_job(), id))
        gone.send({"op": "status", "id": "read"})
        last_reply(gone, "read")
    wait_until_no_jobs(daemon)
    assert metrics(daemon)['jobs_total{result="cancelled"}'] == before + 10


def test_eight_clients_each_get_the_bytes_that_they_get_alone(daemon, render):
    jobs = [
        small_job(f"#{30 * i:02x}8040", width=20 + i, frames={"turntable": 3 + i}) for i in range(8)
    ]

    def images(result):
        return [frame["color"].data for frame in result.frames]

    def render_apart(job):
        with daemon.connect() as connection:
            return images(connection.render(job))

    alone = [images(render(job)) for job in jobs]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(render_apart, jobs * 3)) == alone * 3


@pytest.mark.parametrize("path", ["/", "/" + "a" * 20000])
def test_http_runs_nothing_and_is_told_the_right_port(daemon, client, path):
    content = path.encode()
    files_before = status(daemon)["store"]["files"]
    client.socket.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    client.send(put_request(content), content)
    head, body = client.reader.read().split(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 400")
    assert str(daemon.ready["http_port"]) in json.loads(body)["message"]
    assert status(daemon)["store"]["files"] == files_before


def test_a_job_leaves_one_line_of_plain_text_in_the_log(daemon, client):
    client.ask(render_request(small_job(**{"x\r\n\x1b[2J\x9b": 1}), "logged"))
    assert_usable(client)
    [entry] = [entry for entry in daemon.log().split("\n") if '"logged"' in entry]
    assert "invalid_job" in entry and "[2J" in entry and entry.isprintable()


@pytest.fixture(scope="module")
def guarded():
    with Daemon("--token", "open sesame") as running:
        yield running
        assert "sesame" not in running.log()


def test_nothing_but_auth_works_before_the_token(guarded):
    with guarded.connect() as client:
        assert client.ask({"op": "status"})["code"] == "unauthorized"
        assert client.ask(render_request(small_job()))["code"] == "unauthorized"
        assert client.ask(put_request(b"a\nb"), b"a\nb")["code"] == "unauthorized"
        assert client.ask({"op": "auth", "token": "open sesam"})["code"] == "unauthorized"
        assert client.ask({"op": "status"})["code"] == "unauthorized"
        client.send({"op": "auth", "id": 4, "token": "open sesame"}, line({"op": "status"}))
        assert client.receive()[0] == {"type": "done", "id": 4}
        assert client.receive()[0]["store"]["files"] == 0


def test_a_stranger_is_refused_before_its_line_ends(guarded):
    with guarded.connect() as client:
        client.socket.sendall(b'{"op":"render","id":5,"job":{"comment":"' + b"x" * 5000)
        reply = client.receive()[0]
        assert (reply["code"], reply["id"]) == ("unauthorized", 5)


def test_http_needs_the_same_token_except_for_health_and_the_viewer(guarded):
    for method, path in [
        ("GET", "/v1/status"),
        ("GET", "/v1/jobs"),
        ("GET", "/metrics"),
        ("POST", "/v1/render"),
        ("PUT", "/v1/files/" + sha256(b"")),
        ("POST", "/render"),
    ]:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            response = fetch(guarded, method, path, headers=headers)
            assert (response.status, response.json["code"]) == (401, "unauthorized")
    token = {"Authorization": "Bearer open sesame"}
    assert fetch(guarded, "POST", "/v1/render", small_job(), token).status == 200
    assert [fetch(guarded, "GET", path).status for path in ("/", "/healthz")] == [200, 200]


def test_the_token_is_wiped_from_the_command_line(guarded):
    with open(f"/proc/{guarded.process.pid}/cmdline") as command:
        assert "sesame" not in command.read()
