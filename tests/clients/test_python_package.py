"""The package as users get it: installed away from the checkout, and as its manual shows it."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from python_support import PACKAGE, script_environment, small_job, write_model, write_texture
from wire import ROOT

pytestmark = pytest.mark.once

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-build-isolation", "--no-index", "--no-cache-dir"]
MAIN_JOB = """
import deferd, importlib.util, sys
assert not importlib.util.find_spec("numpy")
with deferd.connect() as server:
    server.render("job.json")["color"].save("out.png")
"""


def as_wheel(source):
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", source, source / "clients/python"], check=True)
    (wheel,) = source.glob("deferd-*-py3-none-any.whl")
    version = re.search(r"AC_INIT\(\[deferd\], \[(.*?)\]", (ROOT / "configure.ac").read_text())[1]
    assert wheel.name.split("-")[1] == version
    return wheel


def as_git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the package"]):
        subprocess.run([*git, *command], check=True)
    return f"git+file://{source}#subdirectory=clients/python"


@pytest.mark.parametrize("offer", [as_wheel, as_git_url])
def test_the_installed_package_renders_with_the_standard_library_alone(offer, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(PACKAGE, source / "clients/python", ignore=shutil.ignore_patterns("__py*"))
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, offer(source)], check=True)
    shutil.rmtree(source)
    assert (site / "deferd/py.typed").exists()

    write_model(tmp_path / "model.gltf", "wood.png")
    write_texture(tmp_path / "wood.png", (9, 9, 9))
    (tmp_path / "job.json").write_text(json.dumps(small_job({"model": "model.gltf"})))
    environment = {**script_environment(), "PYTHONPATH": str(site)}
    command = [sys.executable, "-S", "-W", "error", "-c", MAIN_JOB]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "snippet",
    re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S),
    ids=lambda snippet: snippet.split()[1],
)
def test_the_manuals_snippets_run(snippet, tmp_path):
    (tmp_path / "snippet.py").write_text(snippet)
    command = [sys.executable, "snippet.py"]
    subprocess.run(command, cwd=tmp_path, env=script_environment(), check=True)
    assert "assert" in snippet or len(list(tmp_path.rglob("*.png"))) >= 3
