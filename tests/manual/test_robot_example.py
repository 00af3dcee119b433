"""examples/robot.py runs as it stands."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from python_support import script_environment
from wire import ROOT


@pytest.mark.once
def test_the_wrist_camera_closes_in_on_the_cube(daemon, tmp_path):
    script = ROOT / "examples/robot.py"
    environment = {**script_environment(), "DEFERD_SERVER": f"127.0.0.1:{daemon.port}"}
    command = [sys.executable, "-W", "error::UserWarning", script]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    def blue_share(name):
        red, _, blue, _ = np.asarray(Image.open(tmp_path / "robot" / name), int).T
        return (blue > red + 60).mean()

    assert len(script.read_text().splitlines()) < 40
    assert blue_share("wrist.23.png") > 0.02 > blue_share("wrist.00.png")
    assert blue_share("fixed.00.png") > 0
    # The hand ends pointing down, 0.24 m up, so its camera is 0.2 m above the floor.
    assert np.median(np.load(tmp_path / "robot/wrist.23.npy")) == pytest.approx(0.21, abs=0.03)
