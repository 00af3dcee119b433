"""The real daemon and a bare TCP client for it, independent of the clients that we ship."""

import hashlib
import io
import json
import os
import socket
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DEFERD_BUILD", ROOT / "build")).resolve()
PATIENCE = 180  # seconds; only there to end a test that hangs


class JobError(Exception):
    def __init__(self, reply):
        super().__init__(reply)
        self.reply = reply
        self.code, self.path, self.message = reply["code"], reply.get("path"), reply["message"]


@dataclass
class Output:
    header: dict
    data: bytes

    @property
    def array(self):
        if self.header["format"] == "npy":
            return np.load(io.BytesIO(self.data))
        return np.asarray(Image.open(io.BytesIO(self.data)))


@dataclass
class Result:
    """`result["depth"]` is the first frame's array; `frames[i]["depth"]` is an Output."""

    frames: list = field(default_factory=list)
    done: dict = field(default_factory=dict)

    def __getitem__(self, name):
        return self.frames[0][name].array

    @property
    def camera(self):
        return next(iter(self.frames[0].values())).header["camera"]

    @property
    def warnings(self):
        return self.done["warnings"]


class Connection:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.reader.close()
        self.socket.close()

    def send(self, message, payload=b""):
        self.socket.sendall(json.dumps(message).encode() + b"\n" + payload)

    def receive(self):
        line = self.reader.readline()
        if not line:
            raise EOFError("the daemon closed the connection")
        reply = json.loads(line)
        return reply, self.reader.read(reply.get("bytes", 0))

    def ask(self, message, payload=b""):
        self.send(message, payload)
        return self.receive()[0]

    def put(self, content):
        digest = hashlib.sha256(content).hexdigest()
        reply = self.ask({"op": "put", "id": 0, "sha256": digest, "bytes": len(content)}, content)
        if reply["type"] == "error":
            raise JobError(reply)
        return digest

    def with_files(self, job, files):
        """Uploads `files`: name to bytes, or to None for a file that does not exist."""
        if not files:
            return job
        hashes = {name: None if data is None else self.put(data) for name, data in files.items()}
        return {**job, "files": hashes}

    def render(self, job, files=None):
        self.send({"op": "render", "id": 1, "job": self.with_files(job, files)})
        return self.collect()

    def plan(self, job, files=None):
        return self.ask({"op": "plan", "id": 1, "job": self.with_files(job, files)})["plan"]

    def collect(self):
        result = Result()
        while True:
            reply, data = self.receive()
            if reply["type"] == "error":
                raise JobError(reply)
            if reply["type"] == "done":
                result.done = reply
                return result
            if reply["frame"] == len(result.frames):
                result.frames.append({})
            result.frames[reply["frame"]][reply["name"]] = Output(reply, data)


class Daemon:
    def __init__(self, *flags, **popen):
        self.log_file = tempfile.TemporaryFile("a+", errors="replace")
        command = [BUILD / "deferd", "--port", "0", "--http-port", "0", *map(str, flags)]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self.log_file, **popen
        )
        line = self.process.stdout.readline()
        assert line, f"the daemon did not start:\n{self.log()}"
        self.ready = json.loads(line)
        self.port = self.ready["port"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def connect(self):
        return Connection(self.port)

    def log(self):
        self.log_file.seek(0)
        return self.log_file.read()

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE)
        self.process.stdout.close()
        log = self.log()
        self.log_file.close()
        assert "Sanitizer" not in log and "runtime error:" not in log, log
