"""Replicas behind the real HAProxy, with the configuration that docker/ ships."""

import contextlib
import hashlib
import json
import select
import socket
import subprocess
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import deferd
import pytest

from command import DEFERCTL, centre_of, deferctl, environment, write, write_cube
from service import status
from wire import PATIENCE, ROOT, Daemon


pytestmark = pytest.mark.once
HAPROXY = ["/usr/sbin/haproxy", "-f", ROOT / "docker/haproxy.cfg", "-f"]
LARGE_FRAMES = ["--turntable=32", "--size=1024x1024", "--channel=depth:npy", "-o", "-"]


@contextlib.contextmanager
def proxy_for(replicas, folder):
    """Yields its two ports, which listen before HAProxy has started."""
    lines = []
    for line in (ROOT / "docker/replicas.cfg").read_text().split("\nresolvers")[0].splitlines():
        if "server-template" not in line:
            lines.append(line)
            continue
        for i, replica in enumerate(replicas):
            http = replica.ready["http_port"]
            port = replica.port if ":7450" in line else http
            lines.append(f"    server replica{i} 127.0.0.1:{port} port {http}")
    listed = write(folder / "replicas.cfg", "\n".join([*lines, ""]).encode())
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.create_server(
        ("127.0.0.1", 0)
    ) as web:
        env = environment(PROXY_TCP=f"fd@{tcp.fileno()}", PROXY_HTTP=f"fd@{web.fileno()}")
        sockets = [tcp.fileno(), web.fileno()]
        with subprocess.Popen([*HAPROXY, listed, "-db"], env=env, pass_fds=sockets) as proxy:
            try:
                yield tcp.getsockname()[1], web.getsockname()[1]
            finally:
                proxy.terminate()


def test_the_compose_files_configuration_is_valid():
    env = environment(PROXY_TCP="127.0.0.1:7450", PROXY_HTTP="127.0.0.1:7451")
    subprocess.run([*HAPROXY, ROOT / "docker/replicas.cfg", "-c"], env=env, check=True)


def test_a_batch_survives_a_killed_replica(daemon, tmp_path):
    jobs = []
    for i in range(200):
        model = write_cube(tmp_path / f"{i}/cube.gltf", (i, 255 - i, 7))
        scene = {"objects": [{"model": str(model), "rotation": [0, i, 0]}]}
        jobs.append({"width": 48, "height": 48, "scene": scene})
    with deferd.connect(f"127.0.0.1:{daemon.port}") as alone:
        expected = [alone.render(job)["color"].data for job in jobs]
    assert len(set(expected)) == 200

    out = tmp_path / "out"
    out.mkdir()
    halfway = threading.Event()
    with Daemon() as victim, Daemon() as survivor, proxy_for([victim, survivor], tmp_path) as ports:
        address = f"127.0.0.1:{ports[0]}"

        def render(i):
            if i == 80:
                halfway.set()
            if i % 2:
                server.render(jobs[i])["color"].save(out / f"{i}.png")
            else:
                text = json.dumps(jobs[i]).encode()
                deferctl("render", "-", "--server", address, "-o", out / f"{i}.png", input=text)

        with deferd.connect(address) as server, ThreadPoolExecutor(6) as pool:
            finished = pool.map(render, range(200))
            assert halfway.wait(PATIENCE)
            assert status(victim)["store"]["files"] > 0
            victim.process.kill()
            list(finished)
        with urllib.request.urlopen(f"http://127.0.0.1:{ports[1]}/v1/status") as reply:
            assert json.load(reply)["pid"] == survivor.process.pid

    assert len(list(out.iterdir())) == 200
    assert [(out / f"{i}.png").read_bytes() for i in range(200)] == expected
    assert centre_of(out / "199.png") == (199, 56, 7)


@contextlib.contextmanager
def stalled_turntable(model, address):
    """deferctl after its first byte. The frames outgrow every buffer, so it cannot finish until
    they are read."""
    command = [DEFERCTL, "render", model, *LARGE_FRAMES, "--server", address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(), **pipes) as process:
        try:
            assert select.select([process.stdout], [], [], PATIENCE)[0]
            yield process
        finally:
            process.kill()


def test_a_sequence_survives_a_killed_replica(tmp_path):
    model = write_cube(tmp_path / "cube.gltf")
    with Daemon() as one, Daemon() as other, proxy_for([one, other], tmp_path) as ports:
        with stalled_turntable(model, f"127.0.0.1:{ports[0]}") as process:
            chosen = status(one)["store"]["files"] > 0
            victim, survivor = (one, other) if chosen else (other, one)
            victim.process.kill()
            frames, said = process.communicate(timeout=PATIENCE)
        assert (process.returncode, said) == (0, b"")
        assert status(survivor)["store"]["files"] > 0
        alone = deferctl("render", model, *LARGE_FRAMES, "--server", f"127.0.0.1:{survivor.port}")
    assert len(frames) > 32 * 1024 * 1024 * 4
    assert hashlib.sha256(frames).digest() == hashlib.sha256(alone.stdout).digest()


def test_without_another_replica_the_loss_is_named(tmp_path):
    model = write_cube(tmp_path / "cube.gltf")
    with Daemon() as only, stalled_turntable(model, f"127.0.0.1:{only.port}") as process:
        only.process.kill()
        only.process.wait()
        said = process.communicate(timeout=PATIENCE)[1].decode()
    assert process.returncode == 2 and said.count("\n") == 1
    assert "connection was lost" in said and "refused" in said
