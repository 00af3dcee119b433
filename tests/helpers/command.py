"""Running deferctl, and small inputs for it."""

import contextlib
import ctypes
import hashlib
import io
import json
import os
import socketserver
import subprocess
import threading

import numpy as np
from PIL import Image

from gltf_builder import write_unlit_triangles
from wire import BUILD, PATIENCE

DEFERCTL = BUILD / "deferctl"
BOX = {"width": 64, "height": 48, "scene": {"objects": [{"shape": "box"}]}}


def environment(**variables):
    ours = ("DEFERD_", "DISPLAY", "WAYLAND_DISPLAY")
    return {**{k: v for k, v in os.environ.items() if not k.startswith(ours)}, **variables}


def deferctl(*arguments, status=0, env=None, program=DEFERCTL, **options):
    """Checks the exit status. `.out` and `.err` are the text of the two streams."""
    run = subprocess.run(
        [program, *map(str, arguments)],
        env=environment(**(env or {})),
        capture_output=True,
        timeout=PATIENCE,
        **options,
    )
    run.out, run.err = run.stdout.decode(errors="replace"), run.stderr.decode()
    assert run.returncode == status, run.out + run.err
    assert "Sanitizer" not in run.err and "runtime error:" not in run.err, run.err
    return run


def all_shown(screen, terminal):
    """Closes a pty's two ends. One read may give only a part of what was written."""
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError), open(screen, "rb", 0) as reader:  # EIO ends it
        while part := reader.read(4096):
            shown += part
    return shown.decode()


def obey_permissions():
    """For preexec_fn: also root's program then keeps to a file's mode."""
    drop_capability, override_permissions = 24, 1  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def png_of(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def plain_png(color, side=4):
    return png_of(np.full((side, side, 3), color, np.uint8))


def pixels_of(path):
    return np.asarray(Image.open(path))


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def write_cube(path, color=(200, 100, 50), texture="skin.png", uri=None):
    """An unlit cube as three files: .gltf, .bin and a texture, which it calls `uri`."""
    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    write(path.parent / texture, plain_png(color))
    positions = [corners[quad[i]] for quad in quads for i in (0, 1, 2, 0, 2, 3)]
    return write_unlit_triangles(path, positions, (0.5, 0.5), uri or texture)


def centre_of(path):
    pixels = pixels_of(path)
    return tuple(pixels[len(pixels) // 2, pixels.shape[1] // 2, :3])


@contextlib.contextmanager
def scripted_server(answer):
    """A stand-in for what the real daemon never does. `answer(request)` lists the replies to a
    render: each a header, raw bytes, or None to hang up. Has `address`, `renders` and `uploads`."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with contextlib.suppress(ConnectionError):
                for line in self.rfile:
                    request = json.loads(line)
                    for reply in self.replies_to(request):
                        if reply is None:
                            return
                        if isinstance(reply, dict):
                            reply = json.dumps({"id": request["id"], **reply}).encode() + b"\n"
                        self.wfile.write(reply)

        def replies_to(self, request):
            if request["op"] == "render":
                server.renders.append(request)
                return answer(request)
            if request["op"] == "put":
                server.uploads.append(self.rfile.read(request["bytes"]))
                assert hashlib.sha256(server.uploads[-1]).hexdigest() == request["sha256"]
            return [{"type": "status" if request["op"] == "status" else "done", "http_port": 8000}]

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.address = f"127.0.0.1:{server.server_address[1]}"
        server.renders, server.uploads = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def frame(content=b"picture", name="color", index=0):
    return [{"type": "frame", "frame": index, "name": name, "bytes": len(content)}, content]


def error(code, **members):
    return {"type": "error", "code": code, "message": "the cause", **members}


DONE = {"type": "done", "warnings": []}
