"""What the tests of the daemon's own behaviour share."""

import hashlib
import http.client
import io
import json
import os
import signal
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wire import PATIENCE


def small_job(color="#c86432", **fields):
    box = {"shape": "box", "material": {"color": color, "unlit": True}}
    scene = {"objects": [box], "lights": []}
    return {"width": 32, "height": 24, "scene": scene, "settings": {"samples": 1}, **fields}


def endless_job(**fields):
    """Far more output than any buffer holds, so it cannot end unless it is read."""
    fields = {"width": 256, "height": 256, "outputs": ["color:npy"], **fields}
    return small_job(frames={"turntable": 100000}, **fields)


def slow_job():
    """One frame that takes a CPU many seconds."""
    lights = [{"type": "point", "position": [i / 100, 2, 2]} for i in range(2000)]
    scene = {"objects": [{"shape": "box"}], "lights": lights}
    return {"width": 2048, "height": 2048, "scene": scene, "settings": {"samples": 16}}


def model_job(name):
    return small_job(scene={"objects": [{"model": name}], "lights": []})


def triangle_files(buffer_name="triangle.bin"):
    """A glTF file and the buffer that it refers to."""
    points = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], "<f4").tobytes()
    accessor = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    gltf = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{**accessor, "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": len(points)}],
        "buffers": [{"uri": buffer_name, "byteLength": len(points)}],
    }
    return json.dumps(gltf).encode(), points


def render_request(job, id=1):
    return {"op": "render", "id": id, "job": job}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def put_request(content, id=1):
    return {"op": "put", "id": id, "sha256": sha256(content), "bytes": len(content)}


def last_reply(connection, id=1):
    while True:
        reply = connection.receive()[0]
        if reply["id"] == id and reply["type"] != "frame":
            return reply


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def status(daemon):
    with daemon.connect() as connection:
        return connection.ask({"op": "status"})


def worker_pid(daemon):
    """Of the first worker, once it can render."""

    def ready():
        worker = status(daemon)["workers"][0]
        return worker["state"] in ("idle", "busy") and worker["pid"]

    return wait_until(ready)


def process_fields(pid):
    """The fields of /proc/PID/stat from the state on, or None."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None


def suspend(pid):
    """Each thread runs on until it is scheduled and sees the signal."""
    os.kill(pid, signal.SIGSTOP)

    def has_stopped(thread):
        fields = process_fields(f"{pid}/task/{thread}")
        return not fields or fields[0] == "T"

    wait_until(lambda: all(map(has_stopped, os.listdir(f"/proc/{pid}/task"))))


def is_gone(pid):
    fields = process_fields(pid)
    return not fields or fields[0] == "Z"


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def members(self):
        with tarfile.open(fileobj=io.BytesIO(self.body), mode="r|") as tar:
            return {member.name: tar.extractfile(member).read() for member in tar}


def http_connect(daemon):
    return http.client.HTTPConnection("127.0.0.1", daemon.ready["http_port"], timeout=PATIENCE)


def fetch(daemon, method, path, body=None, headers=None):
    connection = http_connect(daemon)
    try:
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read())
    finally:
        connection.close()


def encode_form(parts):
    """Each part is (field, content) or (field, content, file name). Returns body and headers."""
    body = b""
    for field, content, *name in parts:
        heading = f'name="{field}"' + (f'; filename="{name[0]}"' if name else "")
        body += f"--a-boundary\r\nContent-Disposition: form-data; {heading}\r\n\r\n".encode()
        body += (content if isinstance(content, bytes) else str(content).encode()) + b"\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=a-boundary"}
    return body + b"--a-boundary--\r\n", headers


def metrics(daemon):
    lines = fetch(daemon, "GET", "/metrics").body.decode().splitlines()
    pairs = (line.removeprefix("deferd_").split() for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in pairs}


def wait_until_paused(daemon):
    """Until a job is open, its replies are backed up and no worker has anything to do."""

    def paused():
        now = status(daemon)
        idle = all(worker["state"] == "idle" for worker in now["workers"])
        return idle and now["queue"]["running"] and metrics(daemon)["output_bytes"]

    wait_until(paused)


def wait_until_no_jobs(daemon):
    wait_until(lambda: status(daemon)["queue"] == {"waiting": 0, "running": 0})
