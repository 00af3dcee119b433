"""Folders of models, and videos: each test holds for deferctl and for the Python package."""

import json
import pty
import signal
import subprocess
import warnings

import numpy as np
import pytest
from PIL import Image

import deferd
from command import DEFERCTL, all_shown, centre_of, deferctl, environment, names_in
from command import write, write_cube
from service import wait_until
from wire import PATIENCE

RED, GREEN, BLUE = (220, 30, 30), (30, 200, 60), (20, 40, 230)


@pytest.fixture(params=["deferctl", "python"])
def shoot(request, daemon, server, tmp_path, monkeypatch):
    """Renders with keywords for flags, checks whether that `fails`, and returns what was said."""
    monkeypatch.chdir(tmp_path)

    def by_command(models, output, size=(32, 24), fails=False, **flags):
        words = [f"--{key}={value}" for key, value in flags.items()]
        words += ["--server", f"127.0.0.1:{daemon.port}", "--size", "{}x{}".format(*size)]
        return deferctl("render", *models, "-o", output, *words, status=2 * fails).err

    def by_call(models, output, size=(32, 24), fails=False, **flags):
        said = []
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                deferd.render_models(models, output, size=size, server=server, **flags)
            except deferd.BatchError as error:
                said = [f"{model}: {cause}" for model, cause in error.batch.failed.items()]
            except deferd.Error as error:
                said = [str(error)]
        assert bool(said) == fails, said
        return "\n".join(said + [str(warning.message) for warning in caught])

    return by_command if request.param == "deferctl" else by_call


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_folder_keeps_its_shape_and_a_broken_model_stops_nothing(shoot, tmp_path):
    write_cube(tmp_path / "shop/a.v2.gltf", RED)
    write_cube(tmp_path / "shop/chairs é/-b $x.GLTF", GREEN)
    write_cube(tmp_path / "shop/.hidden/c.gltf")
    write(tmp_path / "shop/broken.glb", b"<html>")
    (tmp_path / "shop/chairs é/loop").symlink_to("..")
    kept = write(tmp_path / "shots/broken.jpg", b"earlier")
    said = shoot(["shop"], "shots", format="jpeg", fails=True)
    assert "shop/broken.glb: " in said and "a.v2" not in said
    assert files_under(tmp_path / "shots") == ["a.v2.jpg", "broken.jpg", "chairs é/-b $x.jpg"]
    assert kept.read_bytes() == b"earlier"
    assert np.allclose(centre_of(tmp_path / "shots/chairs é/-b $x.jpg"), GREEN, atol=8)
    assert np.allclose(centre_of(tmp_path / "shots/a.v2.jpg"), RED, atol=8)


def test_models_of_one_name_get_a_picture_each(shoot, tmp_path):
    write_cube(tmp_path / "a/scene.gltf", RED)
    write_cube(tmp_path / "b/scene.gltf", GREEN)
    write_cube(tmp_path / "b/cube.gltf", GREEN)
    write(tmp_path / "b/cube.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    shoot(["a/scene.gltf", "b", "b/../b/cube.obj"], "out")
    expected = ["a/scene.png", "b/scene.png", "cube.gltf.png", "cube.obj.png"]
    assert files_under(tmp_path / "out") == expected
    assert centre_of(tmp_path / "out/a/scene.png") == RED
    assert centre_of(tmp_path / "out/b/scene.png") == GREEN


def test_no_picture_replaces_a_texture_of_any_model(shoot, tmp_path):
    write_cube(tmp_path / "shop/chair.gltf", RED, texture="wood.png")
    write_cube(tmp_path / "shop/table.gltf", GREEN, texture="chair.png")
    before = (tmp_path / "shop/chair.png").read_bytes()
    for _ in range(2):
        shoot(["shop"], "shop")
    assert (tmp_path / "shop/chair.png").read_bytes() == before
    assert centre_of(tmp_path / "shop/chair.render.png") == RED
    assert centre_of(tmp_path / "shop/table.png") == GREEN


def test_a_sequence_gets_a_folder_and_a_warning_names_its_model(shoot, tmp_path):
    write_cube(tmp_path / "shop/a.gltf")
    write_cube(tmp_path / "shop/b.gltf", uri="lost.png")
    said = shoot(["shop"], "out", spin=2)
    assert "shop/b.gltf: " in said and "lost.png" in said
    assert names_in(tmp_path / "out") == ["a", "b"]
    assert names_in(tmp_path / "out/a") == ["color.000000.png", "color.000001.png", "result.json"]


def test_what_cannot_be_a_batch_is_refused(shoot, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no model" in shoot(["empty"], "out", fails=True)
    models = [write_cube(tmp_path / f"{name}.gltf") for name in "ab"]
    assert "both.png" in shoot(models, "both.png", fails=True)
    assert not (tmp_path / "out").exists() and not (tmp_path / "both.png").exists()


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json"]
    return json.loads(subprocess.check_output([*command, f"file:{path}"]))["streams"][0]


def first_frame(path):
    subprocess.run(["ffmpeg", "-v", "error", "-i", f"file:{path}", "-vframes", "1", f"{path}.png"])
    return np.asarray(Image.open(f"{path}.png").convert("RGB"), int)


@pytest.mark.once
@pytest.mark.parametrize("suffix, codec", [("mp4", "h264"), ("webm", "vp9"), ("gif", "gif")])
def test_a_video_of_an_odd_size_plays_on_a_phone(shoot, tmp_path, suffix, codec):
    name = f"-a:b %d $(x).{suffix}"
    shoot([write_cube(tmp_path / "cube.gltf", RED)], f"./{name}", size=(65, 49), spin=6, fps=10)
    stream = probe(tmp_path / name)
    assert (stream["codec_name"], stream["nb_read_frames"]) == (codec, "6")
    assert stream["r_frame_rate"] == "10/1"
    shape = (65, 49, "bgra") if suffix == "gif" else (66, 50, "yuv420p")
    assert (stream["width"], stream["height"], stream["pix_fmt"]) == shape
    picture = first_frame((tmp_path / name).rename(tmp_path / f"plain.{suffix}"))
    assert picture[-1].min() > 245 and picture[:, -1].min() > 245
    assert np.abs(picture[24, 32] - RED).max() <= 6
    if suffix == "mp4":
        content = (tmp_path / "plain.mp4").read_bytes()
        assert content.index(b"moov") < content.index(b"mdat")


@pytest.mark.once
def test_a_video_too_wide_for_a_phone_shrinks(shoot, tmp_path):
    said = shoot([write_cube(tmp_path / "cube.gltf")], "a.mp4", size=(5000, 5), spin=1)
    assert (probe("a.mp4")["width"], probe("a.mp4")["height"]) == (4096, 4) and "4096x4" in said


def test_each_model_gets_its_video(shoot, tmp_path):
    for name in "ab":
        write_cube(tmp_path / f"shop/{name}.gltf")
    shoot(["shop"], "out", format="gif", turntable=2)
    assert names_in(tmp_path / "out") == ["a.gif", "b.gif"]
    assert Image.open(tmp_path / "out/b.gif").n_frames == 2


@pytest.mark.parametrize(
    "program, words",
    [
        (None, "install"),
        ('for last; do :; done; echo x >"${last#file:}"; echo no x264; exit 1', "no x264"),
    ],
)
def test_a_video_that_fails_leaves_the_old_one(shoot, tmp_path, monkeypatch, program, words):
    if program:
        write(tmp_path / "bin/ffmpeg", f"#!/bin/sh\n{program}\n".encode()).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    old = write(tmp_path / "out/a.mp4", b"earlier")
    said = shoot([write_cube(tmp_path / "cube.gltf")], old, spin=2, fails=True)
    assert "ffmpeg" in said and words in said
    assert old.read_bytes() == b"earlier" and names_in(old.parent) == ["a.mp4"]


def test_frames_with_and_without_alpha_make_one_video(daemon, tmp_path):
    colors = ["#0000ff", "transparent", "#00000080"]
    job = {"width": 8, "height": 8, "frames": [{"background": color} for color in colors]}
    source, video = write(tmp_path / "job.json", job), tmp_path / "a.gif"
    deferctl("render", source, "-o", video, "--server", f"127.0.0.1:{daemon.port}")
    with Image.open(video) as gif:
        seen = [gif.seek(i) or gif.convert("RGB").getpixel((4, 4)) for i in range(gif.n_frames)]
    assert np.allclose(seen, [(0, 0, 255), (255, 255, 255), (127, 127, 127)], atol=2)


def test_one_private_daemon_serves_a_batch_under_a_progress_bar(tmp_path):
    for name in "abc":
        write_cube(tmp_path / f"shop/{name}.gltf")
    script = f'#!/bin/sh\necho >>starts\nexec "{DEFERCTL.with_name("deferd")}" "$@"\n'
    program = write(tmp_path / "deferd", script.encode())
    program.chmod(0o755)
    screen, terminal = pty.openpty()
    command = [DEFERCTL, "render", "shop", "--size", "8x8"]
    variables = environment(DEFERD_PROGRAM=str(program))
    out = subprocess.check_output(command, stderr=terminal, cwd=tmp_path, env=variables)
    shown = all_shown(screen, terminal)
    assert all(f"] {done}/3 models" in shown for done in range(4))
    assert (out, (tmp_path / "starts").read_text()) == (b"renders\n", "\n")
    assert names_in(tmp_path / "renders") == ["a.png", "b.png", "c.png"]


def test_an_interrupted_batch_leaves_nothing_unfinished(daemon, tmp_path):
    for name in "abc":
        write_cube(tmp_path / f"shop/{name}.gltf")
    old = write(tmp_path / "out/a.mp4", b"earlier")
    flags = ["--format=mp4", "--spin=9999", "--size=64x64", f"--server=127.0.0.1:{daemon.port}"]
    run = subprocess.Popen([DEFERCTL, "render", "shop", "-o", "out", *flags], cwd=tmp_path)
    wait_until(lambda: len(names_in(old.parent)) >= 3 or run.poll() is not None)
    run.terminate()
    assert run.wait(PATIENCE) == -signal.SIGTERM
    assert names_in(old.parent) == ["a.mp4"] and old.read_bytes() == b"earlier"


def test_python_describes_a_model_and_films_a_stream(server, tmp_path):
    model = write_cube(tmp_path / "cube.gltf", BLUE)
    assert (server.info(model)["size"], server.info(model)["triangles"]) == ([2, 2, 2], 12)
    job = {"width": 16, "height": 16, "scene": {"objects": [{"model": model}]}}
    deferd.save_video(server.stream({**job, "frames": {"turntable": 3}}), tmp_path / "a.gif")
    assert Image.open(tmp_path / "a.gif").convert("RGB").getpixel((8, 8)) == BLUE
