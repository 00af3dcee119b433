"""deferd.mujoco.Renderer beside the real one, in the Python that has MuJoCo."""

import os
import subprocess

import pytest

from wire import PATIENCE, ROOT


@pytest.mark.once
@pytest.mark.parametrize("check", ["humanoid", "panda", "flex", "every_geom", "calls"])
def test_it_stands_in_for_mujocos_renderer(conda_python, daemon, request, check):
    if check == "panda":
        request.getfixturevalue("data")
    variables = {
        "PYTHONPATH": str(ROOT / "clients/python"),
        "DEFERD_SERVER": f"127.0.0.1:{daemon.port}",
    }
    command = [conda_python, "-s", ROOT / "tests/helpers/mujoco_checks.py", check]
    subprocess.run(command, env={**os.environ, **variables}, check=True, timeout=PATIENCE)
