"""Runs the README's commands and the recipes as they stand, in a folder that has a chair.glb."""

import json
import os
import re
import subprocess
import sys
import urllib.request

import numpy as np
import pytest
from PIL import Image

from command import environment
from gltf_builder import square
from service import wait_until
from wire import BUILD, PATIENCE, ROOT, Daemon

pytestmark = pytest.mark.once

PAGES = (ROOT / "README.md").read_text() + (ROOT / "docs/recipes.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGES, re.M | re.S)
BLOCK_LANGUAGES = "sh sh sh python sh json sh sh python python python sh sh sh"
USERS_PATH = {"PYTHONPATH": str(ROOT / "clients/python"), "PATH": f"{BUILD}:{os.environ['PATH']}"}


def block(containing):
    (text,) = [text for _, text in BLOCKS if containing in text]
    return text


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "chair.glb").write_bytes(square().glb())
    (tmp_path / "job.json").write_text(block('"ground": true'))
    return tmp_path


def run(command, cwd, env=None):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE}
    finished = subprocess.run(command, cwd=cwd, env=env or environment(**USERS_PATH), **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def shell(text, cwd, env=None):
    return run(["bash", "-euo", "pipefail", "-c", text], cwd, env)


def picture(path):
    return np.asarray(Image.open(path))


def test_every_block_has_a_test_here():
    assert [language for language, _ in BLOCKS] == BLOCK_LANGUAGES.split()


def test_the_demo_is_the_picture_that_the_readme_shows():
    assert "out/demo.png" in shell(block("./dev demo"), ROOT, os.environ)
    shell("build/deferctl diff out/demo.png docs/images/demo.png", ROOT)


def test_rendering_a_model(folder):
    shell(block("chair.png"), folder)
    assert picture(folder / "chair.png")[360, 640, 3] == 255


def test_the_first_script(folder):
    run([sys.executable, "-c", block("torus.png")], folder)
    red, _, blue, alpha = picture(folder / "torus.png").reshape(-1, 4).T
    assert red[alpha == 255].mean() > 2 * blue[alpha == 255].mean()


def test_a_product_shot(folder):
    shell(block("shot.png"), folder)
    shot = picture(folder / "shot.png")
    assert shot.shape == (480, 640, 3) and shot[0, 0].min() == 255 and shot[240, 320].min() < 255


def test_a_shops_pictures_and_video(folder):
    (folder / "shop").mkdir()
    (folder / "shop/stool.glb").write_bytes(square().glb())
    shell(block("--format jpeg") + block("chair.mp4"), folder)
    assert picture(folder / "shots/stool.webp")[[0, 400], 400, 3].tolist() == [0, 255]
    shot = picture(folder / "shots/stool.jpg")
    assert shot[0, 0].min() == 255 and shot[360, 640].min() < 255
    assert (folder / "chair.mp4").read_bytes()[4:8] == b"ftyp"


def test_a_model_from_all_round(folder):
    shell(block("--channel"), folder)
    assert len(list((folder / "views").glob("*.png"))) == 3 * 36


def test_a_labelled_dataset(folder):
    assert len(run([sys.executable, "-c", block("server.stream")], folder).splitlines()) == 8
    labels = picture(folder / "label-0.png")
    assert set(np.unique(labels)) == {0, 1, 2}
    assert np.array_equal(np.load(folder / "depth-0.npy") > 0, labels > 0)
    assert picture(folder / "color-7.png").shape == (240, 320, 4)


def test_a_robots_camera(folder):
    assert float(run([sys.executable, "-c", block("opencv")], folder)) == pytest.approx(2.5)


def test_a_batch_of_small_scenes(folder):
    run([sys.executable, "-c", block('"stack"')], folder)


def test_a_server(folder):
    with Daemon("--token", "secret") as daemon:
        ports = {"7450": daemon.port, "7451": daemon.ready["http_port"]}
        shell(re.sub("745[01]", lambda port: str(ports[port[0]]), block("curl")), folder)
    assert picture(folder / "http.png")[240, 320].min() < 255
    assert np.array_equal(picture(folder / "http.png"), picture(folder / "tcp.png"))


def test_the_curl_commands_of_the_http_page(folder, daemon):
    (folder / "examples").symlink_to(ROOT / "examples")
    (commands,) = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/http.md").read_text(), re.M | re.S)
    shell(commands.replace("7451", str(daemon.ready["http_port"])), folder)
    assert picture(folder / "out.png").any() and picture(folder / "color.png")[240, 320].min() < 255
    assert "done" in json.loads((folder / "result.json").read_text())


def test_regression_tests(folder):
    shell(block("--junit"), folder)
    assert 'failures="0"' in (folder / "results.xml").read_text()
    assert list((folder / "report").glob("*.html"))


def test_the_viewer_gets_the_job(folder):
    command = block("deferctl view").split()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment(**USERS_PATH), **pipes) as view:
        try:
            address, token = re.match(r"(.*)#token=([^&]*)", view.stdout.readline()).groups()
            assert "watching" in view.stderr.readline()
            bearer = {"Authorization": f"Bearer {token}"}
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            request = urllib.request.Request(f"{address}v1/jobs", None, bearer)
            jobs = wait_until(lambda: json.load(opener.open(request))["jobs"])  # listed once done
        finally:
            view.terminate()
    assert "chair.glb" in json.dumps(jobs)
