"""deferctl render and status, against the real daemon."""

import json
import os
import pty
import resource
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from command import BOX, DEFERCTL, centre_of, deferctl, environment, names_in, pixels_of
from command import all_shown, obey_permissions, write, write_cube
from wire import BUILD, Daemon


@pytest.fixture
def ctl(daemon, tmp_path):
    def run(*arguments, **options):
        return deferctl(*arguments, f"--server=127.0.0.1:{daemon.port}", cwd=tmp_path, **options)

    write(tmp_path / "box.json", BOX)
    return run


def test_a_model_alone_gives_a_picture_through_a_private_daemon(tmp_path):
    write_cube(tmp_path / "modèles 3D/cube.gltf")
    spy = write(tmp_path / "spy", f'#!/bin/sh\necho $$ >pid\nexec "{BUILD}/deferd" "$@"\n'.encode())
    spy.chmod(0o755)
    public = {"DEFERD_BIND": "not an address", "DEFERD_TOKEN_FILE": "absent", "DEFERD_NO_AUTH": "1"}
    env = {**public, "DEFERD_PROGRAM": str(spy)}
    run = deferctl("render", "modèles 3D/cube.gltf", cwd=tmp_path, env=env)
    assert (run.out, run.err) == ("cube.png\n", "")
    assert pixels_of(tmp_path / "cube.png").shape == (720, 1280, 4)
    assert centre_of(tmp_path / "cube.png") == (200, 100, 50)
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()


def test_a_private_daemon_that_cannot_start_says_why(tmp_path):
    failed = deferctl("status", env={"DEFERD_WORKERS": "many"}, status=2)
    assert "DEFERD_WORKERS" in failed.err and failed.err.count("\n") == 1
    alone = shutil.copy(DEFERCTL, tmp_path)
    assert "--server" in deferctl("status", program=alone, env={"PATH": ""}, status=2).err


def test_every_way_in_and_out_gives_the_bytes_of_the_protocol(ctl, render, tmp_path):
    expected = render(BOX).frames[0]["color"].data
    typed = b"\xef\xbb\xbf" + json.dumps(BOX, indent=1).replace("\n", "\r\n").encode()
    assert ctl("render", "-", "-o", "-", input=typed).stdout == expected
    assert ctl("render", write(tmp_path / "job.txt", typed), "-o", "/dev/stdout").stdout == expected
    os.mkfifo(tmp_path / "fifo")
    with ThreadPoolExecutor() as pool:
        piped = pool.submit((tmp_path / "fifo").read_bytes)
        ctl("render", "box.json", "-o", "fifo")
        assert piped.result() == expected
    write(tmp_path / "real.png", b"old").chmod(0o640)
    (tmp_path / "link.png").symlink_to("real.png")
    ctl("render", "box.json", "-o", "link.png")
    assert (tmp_path / "real.png").read_bytes() == expected
    assert (tmp_path / "real.png").stat().st_mode & 0o777 == 0o640


def test_options_replace_keys_in_any_letter_case(ctl, tmp_path):
    job = {"WIDTH": 9, "Height": 9, "Scene": BOX["scene"], "Outputs": ["id"], "FRAMES": [{}]}
    flags = ["--size", "32X24", "--channel", "color,Depth:NPY", "--turntable", 2]
    ctl("render", write(tmp_path / "job.json", job), *flags, "-o", "a/b")
    files = [
        f"{name}.00000{i}.{ext}"
        for i in (0, 1)
        for name, ext in [("color", "png"), ("depth", "npy")]
    ]
    assert names_in(tmp_path / "a/b") == sorted([*files, "result.json"])
    assert np.load(tmp_path / "a/b/depth.000001.npy").shape == (24, 32)
    result = json.loads((tmp_path / "a/b/result.json").read_text())
    assert [header["file"] for header in result["frames"]] == files
    assert result["done"]["frames"] == 2 and "pose" in result["frames"][0]["camera"]


def test_the_extension_chooses_the_format(ctl, tmp_path):
    ctl("render", "box.json", "--channel", "depth", "-o", "depth.NPY")
    assert np.load(tmp_path / "depth.NPY").dtype == np.float32
    ctl("render", "box.json", "-o", "color.npy")
    assert np.load(tmp_path / "color.npy").shape == (48, 64, 4)
    assert ctl("render", "box.json", "--channel", "id:npy").out == "box.npy\n"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["render", "box.json", "-o", "a.tif"], ".png, .npy, .jpg"),
        (["render", "box.json", "-o", "a.png", "--channel", "depth:npy"], "must end in .npy"),
        (["render", "box.json", "-o", "a.png", "--turntable", "2"], "folder"),
        (["render", "box.json", "-o", "-", "--channel", "color,id"], "folder"),
        (["render", "box.json", "-o", "absent/a.png"], "absent/a.png: No such file"),
        (["render", "box.json", "--channel", "depht"], "depth"),
        (["render", "box.json", "--size", "64"], "WxH"),
        (["render", "box.json", "--size", "64x48x2"], "WxH"),
        (["render", "box.json", "--size", "9000x9"], "[limit]"),
        (["render", "box.json", "--turntable", "0"], "--turntable"),
        (["render", "box.json", "--root", "box.json"], "not a folder"),
        (["render", "box.json", "--update"], "does not take --update"),
        (["render", "box.json", "--colour"], "--colour"),
        (["render", "absent.json"], "absent.json: No such file"),
        (["render", "absent.glb"], "absent.glb"),
        (["render", "/dev/zero"], "limit"),
        (["render"], "one job or model"),
        (["paint"], "paint"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(ctl, tmp_path, arguments, cause):
    run = ctl(*arguments, status=2)
    assert cause in run.err and run.err.count("\n") == 1
    assert names_in(tmp_path) == ["box.json"]


def test_a_failure_keeps_the_existing_output(ctl, tmp_path):
    old = write(tmp_path / "out/old.png", b"old")
    write(tmp_path / "cut.glb", b"glTF\2\0\0\0\xff\xff\0\0")
    assert "cut.glb" in ctl("render", "cut.glb", "-o", old, status=2).err

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    assert "old.png" in ctl("render", "box.json", "-o", old, preexec_fn=fill_disk, status=2).err
    assert names_in(old.parent) == ["old.png"] and old.read_bytes() == b"old"


def test_an_input_is_never_overwritten(ctl, tmp_path):
    write_cube(tmp_path / "cube.gltf", texture="cube.png")
    assert ctl("render", "cube.gltf", "--size=32x32").out == "cube.render.png\n"
    assert "reads" in ctl("render", "cube.gltf", "--size=32x32", "-o", "cube.png", status=2).err
    assert pixels_of(tmp_path / "cube.png").shape == (4, 4, 3)
    for name, output in ("job", "job"), ("result.json", "."):
        saved = write(tmp_path / name, BOX).read_bytes()
        assert "reads" in ctl("render", name, "-o", output, status=2).err
        assert (tmp_path / name).read_bytes() == saved


def test_a_read_only_output_is_kept(ctl, tmp_path):
    old = write(tmp_path / "old.png", b"old")
    old.chmod(0o444)
    run = ctl("render", "box.json", "-o", old, preexec_fn=obey_permissions, status=2)
    assert "Permission denied" in run.err and old.read_bytes() == b"old"


def test_a_model_needs_no_suffix(ctl, tmp_path):
    write(tmp_path / "shape", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    ctl("render", "shape", "--size=32x32")
    assert pixels_of(tmp_path / "shape.png")[..., 3].any()


@pytest.mark.parametrize(
    "uri", ["SKIN%20A.PNG", "C:\\Users\\me\\maps\\skin a.png", "../skin a.png"]
)
def test_a_misspelt_reference_is_repaired(ctl, tmp_path, uri):
    write_cube(tmp_path / "models/cube.gltf", (1, 200, 3), "skin a.png", uri)
    job = {**BOX, "scene": {"objects": [{"model": "../models/cube.gltf"}]}}
    ctl("render", write(tmp_path / "jobs/job.json", job))
    assert centre_of(tmp_path / "job.png") == (1, 200, 3)


def test_root_lets_a_model_reach_beyond_its_folder(ctl, tmp_path):
    model = write_cube(tmp_path / "kit/models/cube.gltf", (9, 8, 200), "../maps/skin.png")
    ctl("render", model, "--size=32x32", "--root", "kit")
    assert centre_of(tmp_path / "cube.png") == (9, 8, 200)


def test_a_model_that_is_not_here_comes_from_the_assets(tmp_path):
    write_cube(tmp_path / "assets/props/cube.gltf", (5, 6, 7))
    with Daemon("--assets", tmp_path / "assets") as daemon:
        env = {"DEFERD_SERVER": f"127.0.0.1:{daemon.port}"}
        deferctl("render", "props/cube.gltf", "--size=32x32", cwd=tmp_path, env=env)
        assert centre_of(tmp_path / "cube.png") == (5, 6, 7)
        write_cube(tmp_path / "props/cube.gltf", (70, 60, 50))
        deferctl("render", "props/cube.gltf", "--size=32x32", cwd=tmp_path, env=env)
        assert centre_of(tmp_path / "cube.png") == (70, 60, 50)


def test_the_servers_token_and_limits_are_the_ones_that_count(tmp_path):
    with Daemon("--token", "secret", "--limit", "outputs=70", "--limit", "file_bytes=99") as daemon:
        env = {"DEFERD_SERVER": f"127.0.0.1:{daemon.port}", "DEFERD_TOKEN": "wrong"}
        assert "unauthorized" in deferctl("status", env=env, status=2).err
        assert "unauthorized" in deferctl("status", "--token=", env=env, status=2).err
        status = json.loads(deferctl("status", "--token", "secret", env=env).out)
        assert status["http_port"] == daemon.ready["http_port"] and status["renderer"]

        env["DEFERD_TOKEN"] = "secret"
        many = {**BOX, "outputs": [{"channel": "id", "name": f"id{i}"} for i in range(70)]}
        deferctl("render", write(tmp_path / "many.json", many), cwd=tmp_path, env=env)
        assert len(names_in(tmp_path / "many")) == 71
        for size in 20 << 20, 1 << 40:
            os.truncate(write(tmp_path / "big.glb", b""), size)
            refused = deferctl("render", "big.glb", cwd=tmp_path, env=env, status=2)
            assert "big.glb" in refused.err and "[limit]" in refused.err


def test_a_wrong_address_is_named(daemon):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert (
            f"{address}: Connection refused"
            in deferctl("status", "--server", address, status=2).err
        )
    assert "HOST:PORT" in deferctl("status", "--server", "http://127.0.0.1:1", status=2).err
    http = f"127.0.0.1:{daemon.ready['http_port']}"
    message = deferctl("status", "--server", http, status=2).err
    assert http in message and "TCP" in message


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(ctl, daemon, tmp_path):
    arguments = ["render", "box.json", "--turntable=3", "-o", "frames"]
    assert ctl(*arguments).err == ""
    screen, terminal = pty.openpty()
    env = environment(DEFERD_SERVER=f"127.0.0.1:{daemon.port}")
    subprocess.run([DEFERCTL, *arguments], cwd=tmp_path, env=env, stderr=terminal, check=True)
    assert "3/3 frames" in all_shown(screen, terminal)
