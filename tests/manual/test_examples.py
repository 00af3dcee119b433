"""Every example job renders through deferctl, from a clean checkout and without a warning."""

import subprocess

import numpy as np
import pytest
from PIL import Image

from wire import BUILD, ROOT


@pytest.mark.once
@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples").glob("*.json")), ids=lambda p: p.stem
)
def test_an_example_renders(daemon, example, tmp_path):
    server = f"127.0.0.1:{daemon.port}"
    command = [BUILD / "deferctl", "render", example, "--server", server, "-o", f"{tmp_path}/"]
    finished = subprocess.run([*command, "--size", "240x135"], capture_output=True, text=True)
    assert finished.returncode == 0 and "warning" not in finished.stderr, finished.stderr
    pictures = [np.asarray(Image.open(path)) for path in tmp_path.glob("*.png")]
    assert pictures and all(len(np.unique(picture)) > 40 for picture in pictures)
