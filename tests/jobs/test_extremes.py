"""Numbers at the ends of their ranges give a picture or a refusal that names a field: never a
crash, a driver's error, a NaN or a reply that is not JSON."""

import json
import math
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gltf_builder import quadrants
from image_files import png
from wire import JobError

EXAMPLES = int(os.environ.get("DEFERD_TEST_EXAMPLES", 150))
CHANNELS = ["radiance", "emission", "ssao", "normal", "depth", "distance", "position", "uv"]

MAGNITUDES = [1e-30, 1e-18, 1e-9, 1e-3, 1e3, 1e9, 1e17, 1e18, 1e30]
extremes = st.sampled_from([0, *MAGNITUDES, *MAGNITUDES[1:-1], -1e-18, -1, -1e9, -1e18])


def ordinary_job(camera):
    """One set of shaders draws it whatever its numbers are."""
    relief = {"height_map": "map.png", "height_scale": 0.05, "uv_scale": [1, 1]}
    glowing = {"emission": [1, 1, 1], "roughness": 0.5, "metallic": 0.5}
    spot = {"position": [0, 3, 1], "direction": [0, -1, 0], "inner_angle": 5, "outer_angle": 40}
    return {
        "width": 16,
        "height": 12,
        "scene": {
            "objects": [
                {"shape": "plane", "scale": [4, 1, 4], "position": [0, -1, 0], "material": relief},
                {"shape": "sphere", "segments": 6, "scale": 1, "rotation": [1, 2, 3]},
                {"mesh": {"positions": [0, 0, 1, 1, 0, 1, 0, 1, 1]}, "material": glowing},
            ],
            "lights": [
                {"type": "directional", "direction": [1, -1, 0], "intensity": 1, "shadows": True},
                {"type": "point", "position": [1, 1, 1], "range": 5, "intensity": 1},
                {"type": "spot", **spot, "color": [1, 1, 1], "intensity": 9, "shadows": True},
            ],
            "ambient": [0.1, 0.1, 0.1],
            "environment": {"map": "studio", "intensity": 1, "rotation": 0},
        },
        "camera": camera,
        "settings": {"samples": 1, "exposure": 1, "ssao": {"samples": 4, "radius": 0.5}},
        "post": [
            {"effect": "bloom", "threshold": 1, "strength": 0.5},
            {"effect": "dof", "focus": 3, "aperture": 0.1},
            {"effect": "blur", "radius": 1},
        ],
        "outputs": [
            "color",
            "depth:png16",
            {"channel": "distance", "name": "ranged", "range": [0, 9]},
            {"channel": "position", "name": "fitted"},
            *({"channel": name, "format": "npy", "name": f"{name} values"} for name in CHANNELS),
        ],
    }


CAMERAS = [
    {"margin": 0.1, "fov": 45},
    {"position": [0, 1, 4], "look_at": [0, 0, 0], "up": [0, 1, 0], "near": 0.1, "far": 20},
    {"orbit": {"azimuth": 9, "distance": 4, "target": [0, 0, 0]}, "ortho_height": 4, "near": 0},
    {"intrinsics": {"fx": 16, "fy": 16, "cx": 8, "cy": 6}},
]


def places(value):
    """Each number of a job, as its container and its key."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, (dict, list)):
            yield from places(item)
        elif type(item) in (int, float) and key not in ("width", "height", "samples", "segments"):
            yield value, key


@st.composite
def extreme_jobs(draw):
    job = json.loads(json.dumps(ordinary_job(draw(st.sampled_from(CAMERAS)))))
    numbers, camera = list(places(job)), list(places(job["camera"]))
    for choices in [numbers, camera, numbers, numbers][: draw(st.integers(1, 4))]:
        container, key = choices[draw(st.integers(0, len(choices) - 1))]
        container[key] = draw(extremes)
    return job


def is_finite(value):
    """cJSON writes a number that is not finite as null."""
    if isinstance(value, (dict, list)):
        return all(map(is_finite, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) or (value is not None and math.isfinite(value))


def check(render, job):
    try:
        result = render(job, {"map.png": png(quadrants(2))})
    except JobError as error:
        assert error.code == "invalid_job" and error.path, error.reply
        return
    assert is_finite(result.camera), result.camera
    assert is_finite([thing["bounds"] for thing in result.done["objects"]])
    assert [name for name in result.frames[0] if not np.isfinite(result[name]).all()] == []


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_job_that_is_varied_shows_something(render, camera):
    assert render(ordinary_job(camera), {"map.png": png(quadrants(2))})["radiance values"].any()


@settings(max_examples=EXAMPLES)
@given(job=extreme_jobs())
def test_extreme_numbers_give_finite_values_or_a_clear_refusal(render, job):
    check(render, job)
