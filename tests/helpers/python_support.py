"""For the tests of clients/python: a small model, and servers that misbehave on request."""

import json
import os
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from PIL import Image

from gltf_builder import write_unlit_triangles
from wire import BUILD, ROOT

PACKAGE = ROOT / "clients/python"
RED, GREEN, WHITE = (255, 0, 0), (0, 255, 0), (255, 255, 255)


def script_environment():
    """For a Python process that imports the checkout's package and starts the built daemon."""
    inherited = {key: value for key, value in os.environ.items() if key != "DEFERD_SERVER"}
    return {**inherited, "PYTHONPATH": str(PACKAGE), "DEFERD_PROGRAM": str(BUILD / "deferd")}


def small_job(*objects, **fields):
    objects = objects or [{"shape": "sphere"}]
    scene = {"objects": objects, "lights": [{"type": "directional"}]}
    return {"width": 24, "height": 16, "scene": scene, "settings": {"samples": 1}, **fields}


def write_texture(path, color):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (1, 1), color).save(path, "PNG")


def write_model(path, texture):
    """An unlit triangle around the origin, with its buffer and its texture in other files."""
    return write_unlit_triangles(path, [(-1, -1, 0), (1, -1, 0), (0, 1, 0)], (0, 0), texture)


def middle(picture):
    return tuple(picture[picture.shape[0] // 2, picture.shape[1] // 2, :3])


def read_message(file):
    line = file.readline()
    header = json.loads(line) if line else None
    return header, line + (file.read(header.get("bytes", 0)) if header else b"")


class Relay(socketserver.ThreadingTCPServer):
    """Passes messages between clients and a daemon, and notes the requests.

    `answer(request)` may give a reply in the daemon's place, and `cut(reply)` may say to hang up
    in the middle of that reply.
    """

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.address = port, f"127.0.0.1:{self.server_address[1]}"
        self.requests = []
        self.answer = self.cut = lambda message: None

    def sent(self, op):
        return [request for request in self.requests if request["op"] == op]

    def finish_request(self, client, _):
        with socket.create_connection(("127.0.0.1", self.port)) as upstream:
            threading.Thread(target=self.pass_replies, args=(upstream, client), daemon=True).start()
            with suppress(OSError), client.makefile("rb") as requests:
                while (message := read_message(requests))[0]:
                    self.requests.append(message[0])
                    if reply := self.answer(message[0]):
                        client.sendall(json.dumps({"id": 1, **reply}).encode() + b"\n")
                    else:
                        upstream.sendall(message[1])
            with suppress(OSError):
                upstream.shutdown(socket.SHUT_RDWR)

    def pass_replies(self, upstream, client):
        with suppress(OSError, ValueError), upstream.makefile("rb") as replies:
            while (message := read_message(replies))[0] and not self.cut(message[0]):
                client.sendall(message[1])
            client.sendall(message[1][:-5])
            client.shutdown(socket.SHUT_RDWR)


@contextmanager
def relay_to(port):
    with Relay(port) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
