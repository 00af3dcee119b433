"""Requests as other people's clients write them: RFC 7578, and RFC 9110 to 9112."""

import base64
import binascii
import http.client
import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service import Response, fetch, model_job, sha256, small_job, triangle_files
from wire import PATIENCE

JOB = json.dumps(small_job()).encode()
FORM = "multipart/form-data; boundary=X"
END = b"--X--\r\n"


def part(disposition, content, *headers):
    lines = [b"--X", b"Content-Disposition: " + disposition, *headers, b"", content]
    return b"\r\n".join(lines) + b"\r\n"


JOB_PART = part(b'form-data; name="job"', JOB)
EMPTY_INPUT = part(b'form-data; name="f"; filename=""', b"", b"Content-Type: application/x")


def post(daemon, body, content_type=FORM):
    return fetch(daemon, "POST", "/v1/render", body, {"Content-Type": content_type})


def files_received(daemon):
    return fetch(daemon, "GET", "/v1/jobs").json["jobs"][0].get("files", {})


def send(daemon, head, body=b""):
    with socket.create_connection(("127.0.0.1", daemon.ready["http_port"]), PATIENCE) as connection:
        connection.sendall("\r\n".join([*head, "", ""]).encode() + body)
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            return Response(response.status, response.headers, response.read())


@pytest.fixture(scope="module")
def picture(daemon):
    return fetch(daemon, "POST", "/v1/render", JOB).body


@pytest.mark.parametrize(
    "content_type",
    [
        "multipart/form-data; boundary=X; charset=UTF-8",
        "multipart/form-data; charset=ISO-8859-1; boundary=X",
        "Multipart/Form-Data; Boundary=X",
        'multipart/form-data;boundary="X"',
        'multipart/form-data ; note="; boundary=Y" ;; boundary=X ',
    ],
)
def test_the_boundary_is_one_parameter_among_others(daemon, picture, content_type):
    assert post(daemon, JOB_PART + END, content_type).body == picture


def test_a_quoted_boundary_may_hold_separators(daemon, picture):
    boundary = "a b:c=(d),?'/"
    body = (JOB_PART + END).replace(b"--X", b"--" + boundary.encode())
    assert post(daemon, body, f'multipart/form-data; boundary="{boundary}"').body == picture


FORMS = {
    "no quotes": part(b"form-data; name=job", JOB) + END,
    "no space": part(b'form-data;name="job"', JOB) + END,
    "file name first": part(b'form-data; filename="a; name=b"; name="job"', JOB) + END,
    "folded": part(b'form-data;\r\n\tname="job"', JOB) + END,
    "letter case": b"--X\r\ncontent-DISPOSITION:Form-Data; NAME=job\r\n\r\n%b\r\n--X--" % JOB,
    ".NET": b"--X\r\nContent-Type: text/plain; charset=utf-8\r\n"
    b"Content-Disposition: form-data; name=job\r\n\r\n%b\r\n--X--\r\n" % JOB,
    "Apache": part(
        b'form-data; name="job"',
        JOB,
        b"Content-Type: text/plain; charset=ISO-8859-1",
        b"Content-Transfer-Encoding: 8bit",
    )
    + END,
    "preamble": b"This is a form.\r\n--Xylophone\r\n" + JOB_PART + END,
    "blank line first": b"\r\n" + JOB_PART + END,
    "epilogue": JOB_PART + END + b"Thanks.\r\n" + JOB_PART,
    "padding": JOB_PART.replace(b"--X", b"--X \t ") + b"--X-- \t\r\n",
    "empty file input": JOB_PART + EMPTY_INPUT + END,
    "empty file inputs first": EMPTY_INPUT * 2 + JOB_PART + END,
    "no content at all": JOB_PART + EMPTY_INPUT[:-2] + END,
    "_charset_": part(b'form-data; name="_charset_"', b"UTF-8") + JOB_PART + END,
}


@pytest.mark.parametrize("name", FORMS)
def test_a_valid_form_is_rendered(daemon, picture, name):
    assert post(daemon, FORMS[name]).body == picture
    assert files_received(daemon) == {}


@pytest.mark.parametrize(
    "names",
    [
        'name=f; filename="á b.bin"'.encode(),
        'name=f; filename="á b.bin"'.encode("latin-1"),
        b'name=f; filename="%C3%A1%20b.bin"',
        b"name=f; filename=\"? b.bin\"; filename*=UTF-8''%C3%A1%20b.bin",
        b"name=f; filename*=iso-8859-1'es'%E1%20b.bin",
        b'name="=?utf-8?B?w6EgYi5iaW4=?="',
    ],
)
def test_a_name_is_read_however_it_is_encoded(daemon, names):
    gltf, points = triangle_files("%C3%A1%20b.bin")
    body = part(b"form-data; name=job", json.dumps(model_job("t.gltf")).encode())
    body += part(b"form-data; name=m; filename=t.gltf; filename*=utf-8''t.gltf", gltf)
    assert post(daemon, body + part(b"form-data; " + names, points) + END).status == 200
    assert files_received(daemon)["á b.bin"] == sha256(points)


@pytest.mark.parametrize(
    "written, name", [(rb'"a\"b;.c"', 'a"b;.c'), (b'"a%22b.c"', 'a"b.c'), (rb'"C:\a.b"', r"C:\a.b")]
)
def test_quotes_and_backslashes_in_a_file_name(daemon, written, name):
    post(daemon, JOB_PART + part(b"form-data; name=f; filename=" + written, b"x") + END)
    assert files_received(daemon)[name] == sha256(b"x")


@pytest.mark.parametrize(
    "label, codec",
    [("ISO-8859-1", "latin-1"), ("ISO-8859-1", "utf-8"), ("utf-16", "utf-16-le"), ("UTF-16",) * 2],
)
def test_a_job_is_read_in_the_charset_that_its_type_names(daemon, label, codec):
    job = small_job(scene={"objects": [{"shape": "box", "name": "café"}]})
    text = json.dumps(job, ensure_ascii=False).encode(codec)
    kind = f"application/json; charset={label}"
    form = part(b"form-data; name=job", text, b"Content-Type: " + kind.encode()) + END
    for response in post(daemon, form), post(daemon, text, kind):
        assert json.loads(response.headers["Deferd-Result"])["objects"][0]["name"] == "café"


def test_the_files_of_one_field_may_be_nested(daemon, picture):
    files = part(b'file; filename="a.bin"', b"a") + part(b'file; filename="b.bin"', b"b") + END
    kind = b"Content-Type: multipart/mixed; boundary=Y"
    nested = part(b"form-data; name=f", files.replace(b"--X", b"--Y"), kind)
    assert post(daemon, nested + JOB_PART + END).body == picture
    assert files_received(daemon) == {"a.bin": sha256(b"a"), "b.bin": sha256(b"b")}


ENCODERS = {
    b"binary": bytes,
    b"BASE64": lambda data: base64.encodebytes(data).replace(b"\n", b"\r\n"),
    b"quoted-printable": lambda data: binascii.b2a_qp(data, istext=False),
}
NEAR_MISSES = [b"\r", b"\n", b"\r\n", b"-", b"\r\n--", b"\r\n--Xy", b"\r\n--X -", b"\n--X\r\n"]
CONTENTS = st.lists(st.sampled_from(NEAR_MISSES) | st.binary(max_size=40)).map(b"".join)


@given(
    st.lists(st.tuples(CONTENTS, st.sampled_from(list(ENCODERS))), min_size=1, max_size=4),
    st.lists(st.integers(1, 30), min_size=1, max_size=8),
)
def test_files_arrive_whole_however_the_form_is_cut(daemon, picture, files, sizes):
    body, expected = JOB_PART, {}
    for index, (content, encoding) in enumerate(files):
        content = b"." + content.replace(b"\r\n--X\r\n", b".")
        heading = b"Content-Transfer-Encoding: " + encoding
        body += part(b"form-data; name=%d.bin" % index, ENCODERS[encoding](content), heading)
        expected[f"{index}.bin"] = sha256(content)
    body, chunks = body + END, []
    while body:
        size = sizes[len(chunks) % len(sizes)]
        chunks.append(body[:size])
        body = body[size:]
    assert post(daemon, chunks).body == picture
    assert files_received(daemon) == expected


@pytest.mark.parametrize(
    "body, cause",
    [
        (JOB_PART, "cut short"),
        (JOB_PART.replace(b"--X", b"--Y") + b"--Y--", '"--X"'),
        (part(b"form-data", JOB) + END, "Content-Disposition"),
        (part(b"form-data; name=job", JOB, b"Content-Transfer-Encoding: rot13") + END, "rot13"),
        (part(b"form-data; name=job", JOB, b"Content-Transfer-Encoding: base64") + END, '"job"'),
        (part(b"form-data; name=job", JOB, b"Note: " + b"x" * 9000) + END, "bytes of headers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_wrong_with_a_form_is_named(daemon, body, cause):
    assert cause in post(daemon, body).json["message"]


@pytest.mark.parametrize(
    "accept, expected",
    [
        (["application/x-tar;q=0"], "image/png"),
        (["*/*, application/x-tar ; Q=0.000"], "image/png"),
        (["image/png, application/x-tar;q=0.5"], "image/png"),
        (["application/x-tarball"], "image/png"),
        (['text/html;note=",application/x-tar,"'], "image/png"),
        (["*/*"], "image/png"),
        (["image/*;q=0.4, Application/X-Tar;q=0.5"], "application/x-tar"),
        (["application/x-tar, */*"], "application/x-tar"),
        (["image/png;q=0, */*"], "application/x-tar"),
        (["text/html", "application/x-tar"], "application/x-tar"),
    ],
)
def test_accept_is_weighed(daemon, accept, expected):
    head = ["POST /v1/render HTTP/1.1", "Host: localhost", f"Content-Length: {len(JOB)}"]
    response = send(daemon, head + [f"Accept: {line}" for line in accept], JOB)
    assert response.headers["Content-Type"] == expected


@pytest.mark.parametrize(
    "head, code",
    [
        (["GET http://localhost:7451/v1/status?a=b HTTP/1.1", "Host: localhost:7451"], 200),
        (["GET HTTP://[::1] HTTP/1.1", "Host: [::1]"], 200),
        (["GET http://localhost/healthz HTTP/1.1", "Host: elsewhere.example"], 200),
        (["GET http://elsewhere.example/healthz HTTP/1.1", "Host: localhost"], 403),
        (["GET http://localhost:1@elsewhere.example/ HTTP/1.1", "Host: localhost"], 400),
        (["GET /healthz HTTP/1.0"], 200),
        (["GET /healthz HTTP/1.1", "Host: localhost "], 200),
        (["GET /healthz HTTP/1.1"], 400),
        (["GET /healthz HTTP/1.1", "Host: localhost", "Host: elsewhere.example"], 400),
        (["GET / HTTP/1.1", "Host: localhost", "Content-Length: 0", "Content-Length: 5"], 400),
        (["GET / HTTP/1.1", "Host: localhost", "Transfer-Encoding: gzip"], 400),
    ],
)
def test_the_target_the_host_and_the_framing_follow_rfc_9112(daemon, head, code):
    assert send(daemon, head).status == code


def test_a_job_can_be_posted_to_an_absolute_target(daemon, picture):
    assert fetch(daemon, "POST", "http://localhost:7451/v1/render", JOB).body == picture


def test_an_unknown_content_encoding_is_an_unsupported_media_type(daemon):
    gzip = {"Content-Encoding": "gzip"}
    for method, path in ("POST", "/v1/render"), ("PUT", f"/v1/files/{sha256(JOB)}"):
        response = fetch(daemon, method, path, JOB, gzip)
        assert (response.status, response.json["code"]) == (415, "bad_request")
        assert response.headers["Accept-Encoding"] == "identity"
        assert fetch(daemon, method, path, JOB, {"Content-Encoding": "Identity"}).status == 200
    assert fetch(daemon, "POST", "/v1/render?always_ok", JOB, gzip).status == 200
    assert fetch(daemon, "POST", "/render", JOB, gzip).json["code"] == 400
