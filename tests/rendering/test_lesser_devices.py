"""A device that lacks an optional extension, or has few draw buffers, gives the same pictures."""

import os

import numpy as np
import pytest

from image_files import png
from stage import AT_ORIGIN, MATTE, ball, floor, job, lamp, sun, wall
from wire import Daemon

pytestmark = pytest.mark.once

LACKING = {
    "clip control": "GL_EXT_clip_control GL_ARB_clip_control",
    "float blend": "GL_EXT_float_blend",
    "float filter": "GL_OES_texture_float_linear",
    "sample variables": "GL_OES_sample_variables",
    "conveniences": "GL_EXT_disjoint_timer_query GL_EXT_buffer_storage",
    "draw buffers": "",
}


@pytest.fixture(scope="module", params=LACKING)
def lesser(request):
    override = " ".join(f"-{name}" for name in LACKING[request.param].split())
    env = {"MESA_EXTENSION_OVERRIDE": override} if override else {"DEFERD_FOUR_TARGETS": "1"}
    with Daemon("--workers", 1, env={**os.environ, **env}) as daemon, daemon.connect() as client:
        yield client.render


def test_depth_keeps_its_millimetres(lesser):
    camera = {**AT_ORIGIN, "near": 1e-4, "far": 90}
    result = lesser(job([floor(200, -1)], ["depth"], camera, (320, 240)))
    expected = result.camera["intrinsics"]["fy"] / (np.arange(120, 240) - 119.5)
    seen = expected < 90
    np.testing.assert_allclose(result["depth"][120:, 160][seen], expected[seen], rtol=2e-3)
    np.testing.assert_allclose(result["depth"][180:, 160], expected[60:], atol=2e-4)
    assert not result["depth"][120:][~seen].any()


@pytest.mark.parametrize("samples, method", [(1, "volumes"), (9, "auto")])
def test_radiance_is_not_cut_off(lesser, samples, method):
    veil = wall(1, material={"color": [0, 0, 0, 0.5], "unlit": True, "alpha_mode": "blend"})
    settings = {"samples": samples, "lighting": method}

    def radiance(intensity):
        lights = [lamp([0, 0, -1], intensity, range=50)]
        objects = [veil, wall(2, material=MATTE)]
        return lesser(job(objects, ["radiance"], size=(4, 4), settings=settings, lights=lights))

    np.testing.assert_allclose(radiance(1e7)["radiance"], 1e7 * radiance(1)["radiance"], rtol=1e-4)


@pytest.mark.parametrize("samples", [1, 4])
def test_a_scene_that_uses_every_target(render, lesser, samples):
    bumps = np.uint8(128 + 100 * np.sin(np.arange(32) * np.pi / 8)) * np.ones((32, 1), np.uint8)
    objects = [
        floor(8, material={**MATTE, "height_map": "bumps.png", "mapping": "pom_shadow"}),
        ball([0, 0.5, 0], material={"roughness": 0.3, "emission": [0.2, 0, 0]}),
        wall(-1, 0.8, x=1, y=0.4, material={"color": "#3366ffaa", "alpha_mode": "blend"}),
    ]
    lights = [sun([1, -2, -1], 2, shadows=True), lamp([-1, 2, 1], 3, shadows=True)]
    outputs = ["color", "id", "uv", "emission", "normal", "depth", "position_error"]
    camera = {"position": [1, 2, 3], "look_at": [0, 0.3, 0]}
    scene = job(objects, outputs, camera, (160, 120), {"samples": samples}, lights=lights)
    scene["post"] = ["bloom", {"effect": "blur", "radius": 1}]
    usual, other = (each(scene, {"bumps.png": png(bumps)}) for each in (render, lesser))
    assert np.mean(np.abs(usual["color"].astype(int) - other["color"]) > 4) < 0.01
    assert np.array_equal(usual["id"], other["id"])
    for name in outputs[2:]:
        assert np.mean(np.abs(usual[name] - other[name]) > 0.01) < 0.005, name
