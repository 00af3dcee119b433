"""OpenEXR files as environments and as textures."""

import struct

import numpy as np
import pytest

from exr_files import COMPRESSIONS, exr_file
from flat_scenes import largest_difference, texture_job
from image_files import image_file
from stage import AT_ORIGIN, job

X, Y = np.meshgrid(np.linspace(0, 1, 64), np.linspace(0, 1, 32))
SKY = np.dstack([1 + 40 * X * Y, 0.5 + Y, 3 - 2 * X])


def looking_at(name):
    sky = {"map": name, "visible": True}
    return job([], ["radiance"], {**AT_ORIGIN, "fov": 120}, (24, 16), environment=sky)


@pytest.fixture
def seen(render):
    return lambda content: render(looking_at("sky.exr"), {"sky.exr": content})["radiance"]


def with_attribute(content, name_and_type, value):
    start = content.index(name_and_type) + len(name_and_type) + 4
    return content[:start] + value + content[start + len(value):]


def test_rows_columns_and_colours_are_those_of_a_png(seen):
    levels = np.uint8(np.dstack([255 * X, 255 * Y, 60 + 0 * X]))
    c = levels / 255
    light = np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)
    assert largest_difference(seen(exr_file(light)), seen(image_file(levels))) < 0.003


@pytest.mark.parametrize("half", [False, True])
def test_every_compression_is_read(seen, half):
    expected = seen(exr_file(SKY, "no"))
    assert expected.max() > 10
    for compression in COMPRESSIONS[1:]:
        error = np.abs(seen(exr_file(SKY, compression, half)) / expected - 1)
        assert error.max() < (0.1 if compression[0] in "bd" else 0.03), compression


def test_a_sun_beyond_half_floats_keeps_its_light(seen):
    assert np.allclose(seen(exr_file(np.full((8, 16, 3), 3e5), "piz")), 3e5, rtol=0.01)


def test_a_grey_map_lights_all_three_colours(seen):
    assert np.allclose(seen(exr_file(np.full((8, 16), 2.0))), 2, rtol=0.01)


def test_values_that_are_no_light_do_not_spread(render):
    sky = np.ones((32, 64, 3))
    sky[3, 5], sky[10, 20], sky[20, 40] = np.nan, np.inf, -50
    lit = job([{"shape": "sphere", "position": [0, 0, -2]}], ["radiance"], size=(24, 16))
    lit["scene"]["environment"] = "sky.exr"
    ball = render(lit, {"sky.exr": exr_file(sky, half=True)})["radiance"][6:10, 10:14]
    assert np.isfinite(ball).all() and ball.min() > 0.3


def test_a_texture_is_linear(render):
    texels = np.random.default_rng(1).random((4, 4, 3))
    job = {**texture_job("wood.exr"), "outputs": ["albedo:npy"]}
    assert largest_difference(render(job, {"wood.exr": exr_file(texels)})["albedo"], texels) < 0.01


@pytest.mark.parametrize("size", [6, 40, 400, -30])
def test_a_truncated_map_is_refused_by_name(refusal, size):
    error = refusal(looking_at("sky.exr"), {"sky.exr": exr_file(SKY, "piz")[:size]})
    assert error.code == "bad_asset" and error.message.startswith("sky.exr: the OpenEXR image")


def test_a_side_past_the_limit_is_refused_from_the_header(refusal):
    window = struct.pack("<4i", 0, 0, 63, 99_999_999)
    huge = with_attribute(exr_file(SKY), b"dataWindow\0box2i\0", window)
    error = refusal(looking_at("sky.exr"), {"sky.exr": huge})
    assert error.code == "limit" and "64x100000000" in error.message
