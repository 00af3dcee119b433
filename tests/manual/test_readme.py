"""Runs the README's commands and snippets as they stand, in a folder that has a chair.glb."""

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
from wire import BUILD, PATIENCE, ROOT

pytestmark = pytest.mark.once

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
USERS_PATH = {"PYTHONPATH": str(ROOT / "clients/python"), "DEFERD_PROGRAM": str(BUILD / "deferd")}


def block(containing):
    (text,) = [text for _, text in BLOCKS if containing in text]
    return text


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "chair.glb").write_bytes(square().glb())
    (tmp_path / "job.json").write_text(block('"shadow_catcher"'))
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
    assert [language for language, _ in BLOCKS] == "sh sh json python sh sh sh".split()


def test_the_demo_is_the_picture_that_the_readme_shows():
    assert "out/demo.png" in shell(block("./dev demo"), ROOT, os.environ)
    shell("build/deferctl diff out/demo.png docs/images/demo.png", ROOT)


def test_rendering_a_model(folder):
    shell(block("--turntable"), folder)
    assert picture(folder / "chair.png")[360, 640, 3] == 255
    assert len(list((folder / "turn").glob("*.png"))) == 3 * 36


def test_the_python_snippet(folder):
    metres = float(run([sys.executable, "-c", block("import deferd")], folder).split()[0])
    assert metres > 1 and picture(folder / "chair.png").shape == (480, 640, 4)


def test_curl(folder, daemon):
    shell(block("curl").replace("7451", str(daemon.ready["http_port"])), folder)
    assert picture(folder / "color.png")[240, 320, 3] == 255 and (folder / "depth.png").exists()


def test_regression_tests(folder):
    shell(block("--junit"), folder)
    assert 'failures="0"' in (folder / "results.xml").read_text()
    assert list((folder / "report").glob("*.html"))


def test_the_viewer_gets_the_job(folder):
    command = block("deferctl view").split()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment(), **pipes) as view:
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


def test_links_between_the_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
