"""The daemon and the thinnest client for it, so that timings hold little but the server."""

import contextlib
import hashlib
import json
import re
import socket
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MOST_UPLOAD_ROUNDS = 8


class Refusal(Exception):
    def __init__(self, reply: Json) -> None:
        super().__init__(f"{reply['code']}: {reply['message']}")
        self.reply = reply


def render_request(job: Json) -> bytes:
    return json.dumps({"op": "render", "id": 1, "job": job}).encode() + b"\n"


def megabytes(pid: int, field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


class Client:
    def __init__(self, port: int) -> None:
        self.port = port
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def close(self) -> None:
        self.reader.close()
        self.socket.close()

    def exchange(self, request: bytes) -> tuple[dict[str, bytes], Json]:
        """Returns the first frame's images by name, and the last reply."""
        self.socket.sendall(request)
        images: dict[str, bytes] = {}
        while (reply := json.loads(self.reader.readline()))["type"] == "frame":
            images.setdefault(reply["name"], self.reader.read(reply["bytes"]))
        if reply["type"] == "error":
            raise Refusal(reply)
        return images, reply

    def status(self) -> Json:
        return self.exchange(b'{"op":"status","id":1}\n')[1]

    def put(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        header = json.dumps({"op": "put", "id": 1, "sha256": digest, "bytes": len(content)})
        self.exchange(header.encode() + b"\n" + content)
        return digest

    def warm_up(self, job: Json) -> tuple[dict[str, str], dict[str, bytes]]:
        """Renders a job of the benchmark's own, whose file names are absolute. Returns its `files`
        and its images."""
        files: dict[str, str] = {}
        for _ in range(MOST_UPLOAD_ROUNDS):
            try:
                return files, self.exchange(render_request({**job, "files": files}))[0]
            except Refusal as refusal:
                if "files" not in refusal.reply:
                    raise
                for name in refusal.reply["files"]:
                    files[name] = self.put(Path(name).read_bytes())
        raise RuntimeError("the daemon keeps asking for files")

    @contextlib.contextmanager
    def discarding_replies(self) -> Iterator[None]:
        def discard() -> None:
            with contextlib.suppress(ConnectionError):
                while self.socket.recv(1 << 20):
                    pass

        thread = threading.Thread(target=discard)
        thread.start()
        try:
            yield
        finally:
            self.socket.shutdown(socket.SHUT_RDWR)
            thread.join()

    def pids(self) -> list[int]:
        """The front's, and then the workers'."""
        status = self.status()
        return [status["pid"], *(worker["pid"] for worker in status["workers"])]

    def peak_megabytes(self, workers: bool = True) -> float:
        """The sum of the peak resident sizes of the daemon's processes."""
        return sum(megabytes(pid, "VmHWM") for pid in self.pids()[: None if workers else 1])


@contextlib.contextmanager
def fresh_daemon(build: Path, *flags: str) -> Iterator[Client]:
    """Variables such as DEFERD_WORKERS and DEFERD_DEVICE reach it."""
    command = [str(build / "deferd"), "--port=0", "--http-port=0", "--private"]
    command += ["--bind=127.0.0.1", "--no-auth", *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as daemon:
        assert daemon.stdin and daemon.stdout
        with daemon.stdin:
            port = json.loads(daemon.stdout.readline())["port"]
            with contextlib.closing(Client(port)) as client:
                yield client
