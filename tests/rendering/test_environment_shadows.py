"""environment.shadows: the scene blocks the sky, and the sun in the map."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stage import MATTE, ball, crossing, floor, from_above, job, sun

BLACK = {"color": [0, 0, 0], "roughness": 1}
BALL = ball([0, 0.5, 0], material=BLACK)


def hdr(radiance):
    """A grey map as a Radiance file."""
    mantissa, exponent = np.frexp(radiance)
    texels = np.stack([mantissa * 256] * 3 + [np.where(radiance > 0, exponent + 128, 0)], -1)
    file = io.BytesIO()
    file.write(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % radiance.shape)
    file.write(texels.astype(np.uint8).tobytes())
    return {"sky.hdr": file.getvalue()}


EVEN_SKY = hdr(np.ones((8, 16)))


def sunny(towards, diameter, sky=0.1):
    """A sun that gives an irradiance of about 3."""
    polar, turn = np.meshgrid(
        (np.arange(256) + 0.5) / 256 * np.pi,
        (np.arange(512) + 0.5) / 256 * np.pi - np.pi,
        indexing="ij",
    )
    rays = np.stack([np.sin(polar) * np.cos(turn), np.cos(polar), np.sin(polar) * np.sin(turn)], -1)
    radius = np.radians(diameter / 2)
    within = rays @ (np.array(towards) / np.linalg.norm(towards)) > np.cos(radius)
    return hdr(sky + within * 3 / (np.pi * radius**2))


def kept(render, objects, camera, files, size=(96, 96), settings=(), environment=(), **scene):
    """The share of its light that each pixel keeps, and the frame."""
    on, off = (
        render(
            job(
                objects,
                ["radiance", "position", "id"],
                camera,
                size,
                settings,
                environment={"map": "sky.hdr", "shadows": shadows, **dict(environment)},
                **scene,
            ),
            files,
        )
        for shadows in (True, False)
    )
    return on["radiance"][..., 1] / np.maximum(off["radiance"][..., 1], 1e-20), on


@pytest.mark.parametrize(
    "scale, side, samples, alpha",
    [(1, 8, 1, 1), (1e-3, 1000, 1, 1), (1e3, 8, 4, 1), (1, 8, 1, 0.99)],
)
def test_a_floor_loses_the_sky_that_a_ball_hides(render, scale, side, samples, alpha):
    material = {"color": [0.8, 0.8, 0.8, alpha], "roughness": 1, "alpha_mode": "blend"}
    black_ball = ball([0, scale / 2, 0], scale, material=BLACK)
    objects = [floor(side * scale, material=material), black_ball]
    camera = {"position": [0, 1.5 * scale, 3 * scale], "look_at": [0, 0, 0]}
    share, frame = kept(render, objects, camera, EVEN_SKY, (160, 120), {"samples": samples})
    ids = frame["id"]
    inside = sum(np.roll(ids, (y, x), (0, 1)) == 1 for x in (-1, 0, 1) for y in (-1, 0, 1)) == 9
    d = np.linalg.norm(frame["position"] / scale - [0, 0.5, 0], axis=-1)[inside]
    assert d.min() < 0.6
    assert np.abs(share[inside] - (1 - (0.5 / d) ** 3)).max() < (0.06 if alpha == 1 else 0.09)


def test_ambient_light_is_blocked_too_and_a_catcher_shows_it(render):
    environment = {"map": "none", "shadows": True}
    objects = [floor(shadow_catcher=True), BALL]
    scene = job(objects, ["color"], from_above(5, 3), (90, 90), ambient=[1] * 3)
    scene["scene"]["environment"] = environment
    frame = render(scene)
    x = (np.arange(63, 90) + 0.5) / 30 - 1.5
    assert np.abs(frame["color"][45, 63:, 3] / 255 - (0.5 / np.hypot(x, 0.5)) ** 3).max() < 0.04
    assert not frame.warnings


def test_a_small_thing_in_a_large_corner_has_its_own_shadow(render):
    far_wall = {"shape": "box", "position": [0, 1, -20], "scale": [40, 2, 1]}
    walls = [floor(40, material=MATTE), far_wall]
    share, frame = kept(render, walls + [ball([0, 0.05, 0], 0.1)], from_above(1, 0.3), EVEN_SKY)
    d = np.linalg.norm(frame["position"] - [0, 0.05, 0], axis=-1)
    assert np.abs(share - (1 - (0.05 / d) ** 3))[frame["id"] == 1].max() < 0.06


@given(
    shape=st.sampled_from(["sphere", "box", "plane", "cylinder"]),
    rotation=st.tuples(*[st.floats(-40, 40)] * 3),
    roughness=st.sampled_from([0.1, 1]),
)
@pytest.mark.once
def test_a_convex_shape_keeps_all_of_its_light(render, shape, rotation, roughness):
    material = {"roughness": roughness, "metallic": 1 - roughness}
    objects = [{"shape": shape, "rotation": list(rotation), "segments": 16, "material": material}]
    share, frame = kept(render, objects, {"orbit": {"elevation": 60}}, EVEN_SKY, (32, 32))
    assert np.percentile(share[frame["id"] > 0], 2) > 0.95


@pytest.mark.once
def test_cloth_takes_a_window_as_it_would_so_many_suns(render):
    count, radius = 60, np.radians(25)
    heights = 1 - (1 - np.cos(radius)) * (np.arange(count) + 0.5) / count
    turns, sines = 2.39996 * np.arange(count), np.sqrt(1 - heights**2)
    rays = np.stack([heights, sines * np.cos(turns), sines * np.sin(turns)], -1)
    irradiance = 6 * (1 - np.cos(radius)) / radius**2
    suns = [sun((-ray).tolist(), irradiance / count) for ray in rays]
    cloth = {"color": [0, 0, 0], "roughness": 0.6, "sheen_color": [1, 0, 0], "sheen_roughness": 0.7}

    def radiance(files=None, **light):
        objects, camera = [ball([0, 0, 0], material=cloth)], {"position": [-1, 0, 3]}
        return render(job(objects, ["radiance"], camera, (48, 48), **light), files)["radiance"]

    expected = radiance(lights=suns)
    summed = radiance(sunny([1, 0, 0], 50, 0), environment={"map": "sky.hdr", "shadows": True})
    for part in 0, 1:  # with sheen, and the reflection alone
        assert np.abs(summed - expected)[..., part].sum() < 0.2 * expected[..., part].sum()


def test_a_closed_room_is_dark(render):
    room = {"shape": "box", "scale": [6, 3, 6], "material": {"double_sided": True}}
    camera = {"position": [0, 0, 2], "look_at": [0, -1, -2]}
    share, _ = kept(render, [room, ball([0, -1, -2], 0.4)], camera, sunny([1, 2, -1], 3, sky=1))
    assert np.percentile(share, 99) < 0.02


@pytest.mark.parametrize("diameter, rotation, up", [(2, 0, "y"), (10, 90, "y"), (2, 0, "z")])
def test_the_sun_in_the_map_casts_a_shadow_as_soft_as_it_is_large(render, diameter, rotation, up):
    roof = {"shape": "box", "position": [-3, 2, 0], "scale": [4, 0.01, 4]}
    camera = {"position": [0, 1, 0], "look_at": [0, 0, 0], "ortho_height": 0.04}
    if up == "z":
        roof["position"], roof["scale"] = [-3, 0, 2], [4, 4, 0.01]
        camera.update(position=[0, 0, 1], up=[0, 1, 0])
    files = sunny([0, 2, -1] if rotation else [-1, 2, 0], diameter, sky=0)
    objects = [floor(material=MATTE), roof]
    share, _ = kept(render, objects, camera, files, (400, 8), (), {"rotation": rotation}, up=up)
    row = share[4]
    assert row[0] < 0.01 and row[-1] == pytest.approx(1, abs=0.06)
    assert crossing(row, 0.5) / 200 - 1 == pytest.approx(0, abs=0.03)
    width = (crossing(row, 0.9 * row[-1]) - crossing(row, 0.1)) / 200
    assert width == pytest.approx(0.687 * np.radians(diameter) * 2.5, rel=0.2)


def test_a_visible_map_keeps_its_sun(render):
    camera = {"position": [0, 0, 0], "look_at": [-1, 2, 0], "fov": 20}
    environment = {"visible": True}
    share, _ = kept(render, [], camera, sunny([-1, 2, 0], 6), (32, 32), (), environment)
    assert np.abs(share - 1).max() < 0.01


@pytest.mark.parametrize("turn", ["turntable", "spin"])
def test_the_maps_are_drawn_once_for_a_turn(render, turn):
    def maps_drawn(frames, y):
        objects = [floor(), ball([0, y, 0])]
        scene = job(objects, ["color"], {"fit": ["ball"]}, (16, 16), top={"frames": frames})
        objects[1]["name"] = "ball"
        scene["scene"]["environment"] = {"shadows": True}
        return render(scene).done["stats"]["shadow_maps_drawn"]

    assert maps_drawn({turn: 1}, 0.6) == 1 and maps_drawn({turn: 5}, 0.7) == 0
