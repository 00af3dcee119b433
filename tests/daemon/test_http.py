"""The HTTP routes."""

import io
import json
import random
import socket

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from service import (
    encode_form,
    endless_job,
    fetch,
    http_connect,
    metrics,
    model_job,
    sha256,
    small_job,
    status,
    triangle_files,
    wait_until_no_jobs,
    wait_until_paused,
)
from wire import PATIENCE, ROOT, Daemon

TAR = {"Accept": "application/x-tar"}


def post(daemon, body, headers=None):
    return fetch(daemon, "POST", "/v1/render", body, headers)


def post_form(daemon, job, *files):
    return post(daemon, *encode_form([("job", json.dumps(job)), *files]))


def test_one_image_has_the_bytes_that_tcp_gives(daemon, render):
    expected = render(small_job())
    as_saved = b"\xef\xbb\xbf" + json.dumps(small_job(), indent=2).replace("\n", "\r\n").encode()
    response = post(daemon, as_saved, {"Content-Type": "application/x-www-form-urlencoded"})
    assert (response.status, response.headers["Content-Type"]) == (200, "image/png")
    assert response.body == expected.frames[0]["color"].data
    result = json.loads(response.headers["Deferd-Result"])
    assert (result["camera"], result["warnings"]) == (expected.camera, [])


def test_a_connection_serves_one_request_after_another(daemon):
    connection = http_connect(daemon)
    for outputs in (["color"], ["color", "depth"], ["colour?"], ["depth:npy"]):
        connection.request("POST", "/v1/render", json.dumps(small_job(outputs=outputs)))
        response = connection.getresponse()
        body = response.read()
        assert not response.will_close
    connection.close()
    assert np.load(io.BytesIO(body)).shape == (24, 32)


def test_a_name_cannot_split_the_result_header(daemon):
    name = "<script>\r\nSet-Cookie: é=\U0001f600\x7f"
    response = post(daemon, small_job(scene={"objects": [{"shape": "box", "name": name}]}))
    header = response.headers["Deferd-Result"]
    assert header.isascii() and header.isprintable() and "Set-Cookie" not in response.headers
    assert json.loads(header)["objects"][0]["name"] == name


def test_the_result_header_stays_small(daemon, render):
    lights = [{"type": "directional", "range": 1 + i} for i in range(90)]
    job = small_job(scene={"objects": [{"shape": "box"}] * 200, "lights": lights})
    warnings = render(job).warnings
    header = post(daemon, job).headers["Deferd-Result"]
    result = json.loads(header)
    assert len(header) <= 4096 and "camera" in result and "objects" not in result
    assert result["warnings"] == warnings[: len(warnings) - result.get("warnings_omitted", 0)]


def test_several_images_come_as_a_tar_that_ends_in_the_result(daemon, render):
    long_name = "é" * 90
    outputs = ["color", {"channel": "depth", "format": "npy", "name": long_name}]
    job = small_job(frames={"turntable": 3}, outputs=outputs)
    response = post(daemon, job)
    members = response.members
    assert response.headers["Content-Type"] == "application/x-tar"
    assert list(members)[-1] == "result.json"
    result = json.loads(members.pop("result.json"))
    assert members == {
        f"{name}.{i:06}.{output.header['format']}": output.data
        for i, frame in enumerate(render(job).frames)
        for name, output in frame.items()
    }
    assert [header["file"] for header in result["frames"]] == list(members)
    assert result["done"]["frames"] == 3


def test_a_tar_can_be_asked_for(daemon):
    assert list(post(daemon, small_job(), TAR).members) == ["color.png", "result.json"]


def test_a_result_too_large_for_memory_is_whole(daemon):
    outputs = [{"channel": "id", "format": "npy", "name": f"{i:0200}"} for i in range(40)]
    job = small_job(width=1, height=1, frames={"turntable": 60}, outputs=outputs)
    members = post(daemon, job).members
    text = members.pop("result.json")
    assert len(text) > 1 << 20
    assert [header["file"] for header in json.loads(text)["frames"]] == list(members)


@pytest.mark.parametrize(
    "body, code, error",
    [
        (b"", 400, "bad_request"),
        (b'{\n"width": 3,\n}', 400, "invalid_job"),
        (small_job(widht=3), 400, "invalid_job"),
        (small_job(width=8193), 413, "limit"),
        (model_job("nowhere.glb"), 422, "missing_files"),
        (b" " * ((16 << 20) + 1), 413, "limit"),
        ([b" " * (1 << 20)] * 17, 413, "limit"),
    ],
    ids=["empty", "syntax", "field", "side", "file", "long", "chunked"],
)
def test_an_error_has_its_status_and_the_error_object(daemon, body, code, error):
    response = post(daemon, body, TAR)
    assert (response.status, response.json["type"], response.json["code"]) == (code, "error", error)


def test_an_oversized_file_is_refused_from_its_headers(daemon):
    headers = {"Content-Length": str((1 << 30) + 1)}
    response = fetch(daemon, "PUT", "/v1/files/" + "0" * 64, b"", headers)
    assert (response.status, response.json["code"]) == (413, "limit")


def test_wrong_routes_and_methods_are_explained(daemon):
    assert fetch(daemon, "GET", "/v2/render").status == 404
    response = fetch(daemon, "GET", "/v1/render")
    assert (response.status, response.headers["Allow"]) == (405, "POST")
    assert fetch(daemon, "PUT", "/v1/files/abc", b"abc").status == 400
    assert fetch(daemon, "PUT", "/v1/files/" + sha256(b"abc"), b"abd").status == 400
    assert fetch(daemon, "HEAD", "/healthz").status == 200


def test_a_100_mb_file_is_uploaded_and_rendered(daemon):
    gltf, points = triangle_files()
    points += random.Random(1).randbytes(1_000_000) * 100
    assert fetch(daemon, "PUT", "/v1/files/" + sha256(points), points).json["type"] == "done"
    job = {**model_job("t.gltf"), "files": {"triangle.bin": sha256(points)}}
    by_hash = post_form(daemon, job, ("file", gltf, "t.gltf"))
    attached = post_form(daemon, model_job("t.gltf"), ("t.gltf", gltf), ("triangle.bin", points))
    assert (by_hash.status, attached.status) == (200, 200) and by_hash.body == attached.body


@given(st.integers(0, 100_000), st.permutations(range(4)))
def test_a_form_works_in_any_order_with_files_of_any_size(daemon, render, padding, order):
    gltf, points = triangle_files("data/tri%C3%A1ngulo.bin")
    points += (b"\r\n--a-bound" * 10000)[:padding]
    job = model_job("models/t.gltf")
    parts = [
        ("job", json.dumps(job), "job.json"),
        ("file", gltf, "t.gltf"),
        ("file", points, "triángulo.bin"),
        ("file", b"", "empty.txt"),
    ]
    response = post(daemon, *encode_form([parts[i] for i in order]))
    expected = render(job, {"models/t.gltf": gltf, "models/data/triángulo.bin": points})
    assert response.body == expected.frames[0]["color"].data


def test_two_attachments_of_one_name_are_not_guessed_between(daemon):
    gltf, points = triangle_files()
    files = [("f", gltf, "t.gltf"), ("f", points, "triangle.bin"), ("f", b"x", "triangle.bin")]
    error = post_form(daemon, model_job("t.gltf"), *files).json
    assert error["files"] == ["triangle.bin"] and "share a name" in error["message"]


def test_an_attachment_is_found_in_another_case_and_normal_form(daemon):
    gltf, points = triangle_files("\u00e1.bin")
    files = [("f", gltf, "t.gltf"), ("f", points, "A\u0301.bin")]
    assert post_form(daemon, model_job("t.gltf"), *files).status == 200


def test_a_broken_form_is_refused(daemon):
    job = ("job", json.dumps(small_job()))
    body, headers = encode_form([job, ("f", b"0123456789" * 10, "a.bin")])
    for request in [
        (body[:-40], headers),
        (body, {"Content-Type": "multipart/form-data"}),
        encode_form([("f", b"x", "a.bin")]),
        encode_form([job, job]),
        encode_form([job, ("width", 64)]),
    ]:
        response = post(daemon, *request)
        assert (response.status, response.json["code"]) == (400, "bad_request")


def test_an_upload_that_is_abandoned_is_dropped_at_once():
    with Daemon("--limit", "request_seconds=100000") as daemon:
        with socket.create_connection(("127.0.0.1", daemon.ready["http_port"])) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_CORK, 1)  # the end comes with it
            head = f"PUT /v1/files/{sha256(b'')} HTTP/1.1\r\nHost: localhost\r\n"
            connection.sendall(head.encode() + b"Content-Length: 9\r\n\r\n")
            connection.shutdown(socket.SHUT_WR)
            connection.settimeout(PATIENCE)
            assert b"200 OK" not in connection.makefile("rb").read()
        assert status(daemon)["store"]["files"] == 0


def test_a_stalled_tar_pauses_and_a_client_that_leaves_cancels(daemon):
    connection = http_connect(daemon)
    connection.request("POST", "/v1/render", json.dumps(endless_job()))
    response = connection.getresponse()
    wait_until_paused(daemon)
    assert metrics(daemon)["output_bytes"] < 8 << 20
    assert fetch(daemon, "GET", "/v1/jobs").json["jobs"][0]["state"] == "running"
    assert len(response.read(30 << 20)) == 30 << 20
    connection.sock.shutdown(socket.SHUT_RDWR)
    response.close()
    connection.close()
    wait_until_no_jobs(daemon)
    assert fetch(daemon, "GET", "/v1/jobs").json["jobs"][0]["error"]["code"] == "cancelled"


@pytest.mark.parametrize(
    "headers, code",
    [
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:7451", "Origin": "http://localhost:8000"}, 403),
        ({"Host": "localhost:7451", "Origin": "http://localhost:7451"}, 200),
        ({"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}, 403),
        ({"Host": "127.0.0.1.elsewhere.example"}, 403),
        ({"Host": "[::1]:7451"}, 200),
        ({"Host": "LOCALHOST"}, 200),
    ],
)
def test_a_web_page_cannot_drive_the_daemon(daemon, headers, code):
    assert post(daemon, small_job(), headers).status == code


def test_an_allowed_host_is_accepted():
    with Daemon("--allow-host", "deferd,render.example:80") as daemon:
        hosts = ("deferd:7451", "Render.Example", "other")
        codes = [fetch(daemon, "GET", "/healthz", headers={"Host": host}).status for host in hosts]
        assert codes == [200, 200, 403]


def test_recent_jobs_can_be_opened_again_and_are_bounded(daemon, render):
    for width in range(1, 61):
        render(small_job(width=width))
    post(daemon, b"{not JSON")
    fetch(daemon, "POST", "/v1/render?unlisted", small_job(width=99))
    jobs = fetch(daemon, "GET", "/v1/jobs").json["jobs"]
    assert (jobs[0]["state"], jobs[0]["job"]) == ("error", None)
    assert [entry["job"] for entry in jobs[1:]] == [small_job(width=w) for w in range(60, 11, -1)]


def test_status_health_and_metrics_agree(daemon, render):
    wait_until_no_jobs(daemon)
    before = metrics(daemon)
    render(small_job(frames={"turntable": 5}))
    after = metrics(daemon)
    names = ('jobs_total{result="done"}', "job_seconds_count", "frames_total")
    assert [after[name] - before[name] for name in names] == [1, 1, 5]
    assert fetch(daemon, "GET", "/v1/status").json["limits"] == status(daemon)["limits"]
    assert fetch(daemon, "GET", "/healthz").json["workers"] == after["workers"]


def test_the_viewer_and_the_examples_are_built_in(daemon):
    page = fetch(daemon, "GET", "/")
    assert page.body == (ROOT / "clients/viewer/index.html").read_bytes()
    assert page.headers["Content-Type"].startswith("text/html")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for name in fetch(daemon, "GET", "/examples/index.json").json:
        example = fetch(daemon, "GET", f"/examples/{name}")
        assert example.body == (ROOT / "examples" / name).read_bytes()
