"""A frame that is drawn in bands has the whole frame's SSAO and post effects."""

import os

import numpy as np
import pytest

from stage import MATTE, ball, floor, job, wall
from wire import Daemon

pytestmark = pytest.mark.once


@pytest.fixture(scope="module")
def banded():
    env = {**os.environ, "DEFERD_BAND_ROWS": "16"}
    with Daemon("--workers", 1, env=env) as daemon, daemon.connect() as client:
        yield client


def scene(outputs, settings=(), post=(), **more):
    """All of it reaches across several bands, of which the last is short."""
    objects = [
        floor(8, material=MATTE),
        ball([0, 0.5, 0], name="ball", material=MATTE),
        wall(-1, 0.3, x=-0.5, y=0.7, material={"emission": [1e5, 3e4, 1e3]}),
    ]
    camera = {"position": [0, 1, 3], "look_at": [0, 0.4, 0]}
    return job(objects, outputs, camera, (96, 72), settings, {"post": list(post)}, **more)


def differences(banded, render, job, name):
    assert len(banded.plan(job)["views"]) == 6
    ours, whole = (each(job).frames[-1][name].array for each in (banded.render, render))
    return np.abs(ours.astype(float) - whole), whole


def test_ssao_reaches_across_bands(banded, render):
    settings = {"ssao": {"radius": 0.6}}
    shaded = scene(["color", "ssao"], settings, ambient=[1, 1, 1])
    errors, whole = differences(banded, render, shaded, "ssao")
    assert whole.min() < 0.7 and not errors.any()
    assert np.mean(differences(banded, render, shaded, "color")[0] > 1) < 0.001


@pytest.mark.parametrize(
    "post",
    [
        [{"effect": "dof", "focus": 1, "aperture": 0.2}, "bloom"],
        ["motion_blur", {"effect": "blur", "radius": 1}, "fxaa"],
    ],
    ids=["dof and bloom", "motion, blur and fxaa"],
)
def test_effects_reach_across_bands(banded, render, post):
    moving = scene(["color"], {"samples": 4}, post, environment={"visible": True})
    before = {"position": [0, 1, 3], "look_at": [0, 0.6, 0]}
    moving["frames"] = [{"objects": {"ball": {"position": [0, 1.5, 0]}}, "camera": before}, {}]
    errors, _ = differences(banded, render, moving, "color")
    assert np.mean(errors > 1) < 0.002
