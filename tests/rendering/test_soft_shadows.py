"""Lights that have a size, and the cascades of a large scene."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stage import MATTE, crossing, floor, from_above, job, lamp, sun

# The share of a disc's diameter over which an edge takes it from 10% to 90% covered.
TEN_TO_NINETY = 0.687


def visibility(render, objects, light, camera, size):
    """The share of the light that each pixel keeps when it casts shadows."""
    plain = {key: value for key, value in light.items() if key not in ("angle", "radius")}
    shadowed, lit = (
        render(job(objects, ["radiance"], camera, size, lights=[each]))["radiance"][..., 0]
        for each in ({**light, "shadows": True}, plain)
    )
    return np.where(lit > 0.1 * lit.max(), shadowed / np.maximum(lit, 1e-30), np.nan)


def under_a_roof(render, light, height, scale=1, roof_side=4, floor_side=20):
    """Across the floor from x = -1 to 1, at 200 pixels a unit. The roof ends at x = 0."""
    roof = floor(roof_side * scale, position=[-roof_side / 2 * scale, height * scale, 0])
    objects = [floor(floor_side * scale, material=MATTE), roof]
    camera = from_above(0.05 * scale, 0.04 * scale)
    return visibility(render, objects, light, camera, (400, 8))[4]


def penumbra(row):
    return (crossing(row, 0.9) - crossing(row, 0.1)) / 200


@pytest.mark.parametrize(
    "angle, height, scale, roof_side",
    [(10, 2, 1, 4), (10, 2, 1, 90), (10, 0.2, 1, 4), (2, 3, 1, 4), (40, 2, 1, 4)]
    + [(10, 2, scale, 4) for scale in (1e-3, 1e3)],
)
def test_a_suns_penumbra_is_as_wide_as_geometry_says(render, angle, height, scale, roof_side):
    row = under_a_roof(render, sun([0, -1, 0], angle=angle), height, scale, roof_side)
    expected = TEN_TO_NINETY * 2 * height * np.tan(np.radians(angle / 2))
    assert penumbra(row) == pytest.approx(expected, rel=0.1, abs=0.005)
    assert crossing(row, 0.5) / 200 - 1 == pytest.approx(0, abs=0.05 * expected + 0.005)
    assert row[0] < 0.01 and row[-1] > 0.99 and np.diff(row).min() > -0.02


@pytest.mark.parametrize("kind, roof_side", [("point", 2), ("point", 9), ("spot", 9)])
@pytest.mark.parametrize("height", [0.5, 2])
def test_a_lamps_penumbra_is_as_wide_as_geometry_says(render, kind, roof_side, height):
    light = lamp([0, 4, 0], 20, radius=0.3)
    if kind == "spot":
        light.update(type="spot", direction=[0, -1, 0], outer_angle=30)
    row = under_a_roof(render, light, height, roof_side=roof_side)
    assert penumbra(row) == pytest.approx(TEN_TO_NINETY * 0.6 * height / (4 - height), rel=0.12)


def test_a_shadow_is_sharp_at_contact_and_soft_far_from_it(render):
    fence = {"shape": "box", "position": [0, 1.5, -2], "scale": [0.02, 3, 4]}
    camera = {"position": [1.5, 9, 0], "look_at": [1.5, 0, 0], "ortho_height": 1}
    light = sun([1, -1, 0], angle=8)
    share = visibility(render, [floor(material=MATTE), fence], light, camera, (400, 100))
    for x in 0.2, 2:
        column = share[:, round(200 + (x - 1.5) * 100)]
        width = (crossing(column, 0.9) - crossing(column, 0.1)) / 100
        expected = TEN_TO_NINETY * 2 * x * 2**0.5 * np.tan(np.radians(4))
        assert width == pytest.approx(expected, rel=0.2, abs=0.012)


@given(
    elevation=st.floats(0.15, 1.57),
    turn=st.floats(0, 6.28),
    size=st.sampled_from([1, 10, 60]),
    is_sun=st.booleans(),
    shape=st.sampled_from(["sphere", "box", "plane"]),
)
def test_a_convex_shape_does_not_shade_itself(render, elevation, turn, size, is_sun, shape):
    to_light = np.array(
        [np.cos(elevation) * np.sin(turn), np.sin(elevation), np.cos(elevation) * np.cos(turn)]
    )
    light = sun(-to_light, angle=size) if is_sun else lamp(3 * to_light, 9, radius=size / 60)
    objects = [{"shape": shape, "segments": 128, "material": MATTE}]
    camera = {"position": (to_light * 2 + [0, 1, 0]).tolist()}
    assert np.nanmin(visibility(render, objects, light, camera, (48, 48))) > 0.95


def test_hard_and_soft_lights_add_up(render):
    lights = [sun([x / 4, -1, 0.3], shadows=True, angle=5 * (x % 2)) for x in range(6)]
    objects = [floor(material=MATTE), {"shape": "box", "position": [0, 1, 0]}]

    def lit(some):
        return render(job(objects, ["radiance"], from_above(5, 5), (48, 48), lights=some))

    apart = sum(lit([light])["radiance"] for light in lights)
    assert np.abs(lit(lights)["radiance"] - apart).max() < 0.01 * apart.max()


def test_a_size_without_shadows_gets_a_warning(render):
    result = render(job([floor()], ["id"], size=(8, 8), lights=[sun(angle=3)]))
    assert "scene.lights[0].angle" in result.warnings[0]


def avenue(side):
    """One mesh: a square floor, and a wall 1 m high along all of x = 0."""
    s = side / 2
    corners = [[-s, 0, -s], [-s, 0, s], [s, 0, s], [s, 0, -s]]
    corners += [[0, 0, -s], [0, 0, s], [0, 1, s], [0, 1, -s]]
    mesh = {"positions": corners, "indices": [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7]}
    return {"mesh": mesh, "material": {**MATTE, "double_sided": True}}


@pytest.mark.parametrize("side", [150, 4000])
@pytest.mark.parametrize("angle", [0, 0.3])
def test_a_large_scene_is_sharp_near_the_camera_and_shadowed_far_from_it(render, side, angle):
    camera = {"position": [1, 1.6, 0], "look_at": [1, 0, -8]}
    lights = [sun([1, -1, 0.37], shadows=True, angle=angle)]
    frame = render(job([avenue(side)], ["radiance", "position"], camera, (320, 240), lights=lights))
    for row in 235, 180, 120, 90, 72:
        x, lit = frame["position"][row, :, 0], frame["radiance"][row, :, 0]
        share = lit[x > 0.25] / lit[-1]
        assert np.argmax(x > 0.25) + crossing(share, 0.5) == pytest.approx(160, abs=1.5)
        assert crossing(share, 0.9) - crossing(share, 0.1) < 3
    lit_floor = frame["radiance"][75:, 170:, 0]
    assert lit_floor.min() > 0.9 * lit_floor.max()


def test_cascades_last_while_the_camera_moves_a_little(render):
    def maps_drawn(z):
        camera = {"position": [1, 1.6, z], "look_at": [1, 0, z - 8]}
        lights = [sun([1, -1, 0.31], shadows=True)]
        scene = job([avenue(900)], ["color"], camera, (64, 48), lights=lights)
        return render(scene).done["stats"]["shadow_maps_drawn"]

    assert maps_drawn(0) > 2 and sum(maps_drawn(-0.02 * step) for step in range(1, 6)) <= 1
