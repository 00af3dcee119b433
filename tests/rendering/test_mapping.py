"""Normal and parallax mapping."""

import math

import numpy as np
import pytest

from image_files import png
from stage import (
    MATTE,
    crossing,
    degrees_between,
    floor,
    from_above,
    in_space,
    job,
    lamp,
    middle,
    sun,
)

FILES = {
    "white.png": png(np.full((4, 4), 255, np.uint8)),
    "grey.png": png(np.full((4, 4), 102, np.uint8)),
    "tilt.png": png(np.full((4, 4, 3), [191, 159, 233], np.uint8)),
    "ramp.png": png(np.tile(np.linspace(0, 65535, 256).astype(np.uint16), (4, 1))),
    # High where u < 0.5, and at the bottom of the relief beyond.
    "cliff.png": png(np.repeat([[255] * 256 + [0] * 256], 512, axis=0).astype(np.uint8)),
}
TILT = np.array([191, 159, 233]) / 127.5 - 1
SQUARE = {
    "positions": [[-0.5, 0, -0.5], [-0.5, 0, 0.5], [0.5, 0, 0.5], [0.5, 0, -0.5]],
    "indices": [0, 1, 2, 0, 2, 3],
    "uvs": [[0, 0], [0, 1], [1, 1], [1, 0]],
}
SOURCES = {
    "shape": ({"shape": "plane"}, 1),
    "stretched": ({"shape": "plane", "scale": [3, 1, 1]}, 1),
    "mirrored": ({"shape": "plane", "scale": [-1, 1, 1]}, -1),
    "mesh": ({"mesh": SQUARE}, 1),
    "mirrored uvs": ({"mesh": {**SQUARE, "uvs": [[1, 0], [1, 1], [0, 1], [0, 0]]}}, -1),
}


def uv_seen_from(render, source, material, azimuth, elevation):
    camera = {
        "orbit": {"azimuth": azimuth, "elevation": elevation, "distance": 3},
        "ortho_height": 0.1,
    }
    return middle(
        render(job([{**source, "material": material}], ["uv"], camera, (33, 33)), FILES)["uv"]
    )


@pytest.mark.parametrize("source, u_along_x", SOURCES.values(), ids=SOURCES)
def test_a_normal_map_has_red_along_u_and_green_up_the_image(render, source, u_along_x):
    scene = job(
        [{**source, "material": {"normal_map": "tilt.png"}}],
        [in_space("normal", "world")],
        {"orbit": {"azimuth": 40, "elevation": 50}},
        (33, 33),
    )
    normal = middle(render(scene, FILES)["normal_world"])
    assert degrees_between(normal, [u_along_x * TILT[0], TILT[2], -TILT[1]]) < 1


@pytest.mark.parametrize("source, u_along_x", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("mapping", ["parallax", "pom", "pom_shadow"])
def test_a_constant_depth_shifts_the_texture_away_from_the_eye(render, source, u_along_x, mapping):
    material = {"depth_map": "white.png", "height_scale": 0.05, "mapping": mapping}
    for azimuth, elevation, shift in (
        (0, 45, [0, -0.05]),
        (90, 45, [-0.05 * u_along_x, 0]),
        (0, 90, [0, 0]),
    ):
        uv = uv_seen_from(render, source, material, azimuth, elevation)
        assert uv - 0.5 == pytest.approx(shift, abs=2e-4)


@pytest.mark.parametrize("elevation", [60, 20, 8])
def test_the_shift_grows_with_depth_and_angle(render, elevation):
    for key, depth in (("depth_map", 0.4), ("height_map", 0.6)):
        uv = uv_seen_from(render, {"shape": "plane"}, {key: "grey.png"}, 0, elevation)
        assert 0.5 - uv[1] == pytest.approx(
            0.05 * depth / math.tan(math.radians(elevation)), rel=0.01
        )


@pytest.mark.parametrize("mapping", ["flat", "normal"])
def test_flat_and_normal_mapping_shift_nothing(render, mapping):
    material = {
        "depth_map": "white.png",
        "normal_map": "tilt.png",
        "mapping": mapping,
        "uv_scale": [2, 4],
    }
    scene = job(
        [floor(1, material=material)],
        ["uv", in_space("normal", "world")],
        {"orbit": {"elevation": 45}},
        (33, 33),
    )
    result = render(scene, FILES)
    assert middle(result["uv"]) == pytest.approx([1, 2], abs=1e-3)
    assert (degrees_between(middle(result["normal_world"]), [0, 1, 0]) < 1) == (mapping == "flat")


def test_marching_finds_the_slope_that_one_offset_misses(render):
    # The depth is u. A ray from u = 0.5 at 45 degrees meets it where 0.5 - u = 0.3 u.
    material = {"depth_map": "ramp.png", "height_scale": 0.3}
    marched, offset = (
        uv_seen_from(render, {"shape": "plane"}, {**material, "mapping": mapping}, 90, 45)[0]
        for mapping in ("pom", "parallax")
    )
    assert (marched, offset) == pytest.approx((0.5 / 1.3, 0.5 - 0.15), abs=1e-3)


def test_a_relief_without_a_normal_map_is_shaded_by_its_slope(render):
    relief = floor(1, material={"height_map": "ramp.png", "height_scale": 0.3})
    result = render(
        job([relief], [in_space("normal", "world")], from_above(2, 0.5), (33, 33)), FILES
    )
    assert degrees_between(middle(result["normal_world"]), [-0.3, 1, 0]) < 1


def cliff_light(render, mapping, lights):
    relief = floor(
        1, material={**MATTE, "height_map": "cliff.png", "height_scale": 0.1, "mapping": mapping}
    )
    result = render(
        job([relief], ["radiance"], from_above(2, 0.05), (400, 20), lights=lights), FILES
    )
    return result["radiance"][10], result.warnings


@pytest.mark.parametrize(
    "light",
    [
        sun([2, -1, 0]),
        lamp([-40, 20, 0], 5000),
        lamp([-40, 20, 0], 5000, range=200),
        {**lamp([-40, 20, 0], 5000), "type": "spot", "direction": [2, -1, 0]},
    ],
)
def test_a_cliff_in_the_relief_casts_a_soft_shadow_of_the_right_length(render, light):
    shadowed, plain = (
        cliff_light(render, mapping, [light])[0][:, 0] for mapping in ("pom_shadow", "pom")
    )
    assert shadowed[10:190] == pytest.approx(plain[10:190])
    share = shadowed[205:395] / plain[205:395]
    assert (205 + crossing(share, 0.5)) / 400 - 0.5 == pytest.approx(0.2, abs=0.015)
    assert share[0] < 0.01 and share[-1] > 0.99 and np.sum((share > 0.1) & (share < 0.9)) > 10


def test_the_four_strongest_lights_cast_relief_shadows(render):
    weak = sun([2, -1, 0], 0.1, color=[1, 0, 0])
    shadowed, warnings = cliff_light(
        render, "pom_shadow", [weak] + [sun([2, -1, 0], color=[0, 1, 0])] * 4
    )
    assert shadowed[220, 1] == 0 and shadowed[380, 1] > 0
    assert shadowed[220, 0] > 0 and "four strongest" in warnings[0]


@pytest.mark.parametrize("mapping", ["normal", "parallax", "pom", "pom_shadow"])
def test_a_mapping_without_its_map_is_refused(refusal, mapping):
    error = refusal(job([floor(material={"mapping": mapping})], ["color"]))
    assert (error.code, error.path) == ("invalid_job", "scene.objects[0].material.mapping")


@pytest.mark.parametrize("samples", [1, 4, 9])
@pytest.mark.parametrize("roll", [0, 45])
def test_a_floor_stays_sharp_at_a_grazing_angle(render, samples, roll):
    lanes = np.tile(np.uint8(255 * (np.arange(1024) // 16 % 2)), (1024, 1))
    up = [np.sin(np.radians(roll)), np.cos(np.radians(roll)), 0]
    camera = {"position": [0, 1, 19], "look_at": [0, 1, 0], "up": up}
    road = floor(40, material={"unlit": True, "color_map": "lanes.png"})
    scene = job([road], ["radiance", "position"], camera, (320, 240), {"samples": samples})
    result = render(scene, {"lanes.png": png(lanes)})
    x, _, z = np.moveaxis(result["position"], -1, 0)
    row = result["radiance"][(np.abs(z - 0.3) < 1) & (np.abs(x) < 2) & (x != 0)]
    assert row.max() > 0.95 and row.min() < 0.05
