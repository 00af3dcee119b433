"""scene.ground: the soft shadow under what stands on it."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stage import MATTE, ball, crossing, from_above, job, lamp, sun
from wire import Daemon

BALL = ball([0, 0.5, 0], material=MATTE)
CUBE = {"shape": "box", "position": [0, 0.5, 0], "material": MATTE}
EVEN_SKY = {"ambient": [1, 1, 1]}


def shot(objects, camera=None, size=(160, 160), top=(), outputs=("color", "id"), **scene):
    return job(objects, outputs, camera or {}, size, top=top, **{"ground": True, **scene})


def shadow_of(frame):
    """Alpha from 0 to 1, and NaN on the objects."""
    return np.where(frame["id"] == 0, frame["color"][..., 3] / 255, np.nan)


def border(image):
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def test_a_ball_stands_on_a_smooth_shadow_that_no_edge_cuts(render):
    scene = {"width": 320, "height": 240, "outputs": ["color:npy", "id:npy"]}
    frame = render({**scene, "scene": {"objects": [{"shape": "sphere"}], "ground": True}})
    assert set(np.unique(frame["id"])) == {0, 1} and not frame.warnings
    assert not border(frame["color"][..., 3]).any()
    near_ball = sum(np.roll(frame["id"], (y, x), (0, 1)) for x in (-2, 0, 2) for y in (-2, 0, 2))
    shadow = np.where(near_ball == 0, shadow_of(frame), np.nan)
    assert np.nanmax(shadow) > 0.5 and np.sum(shadow > 0.05) > 1500
    assert np.nanmax(np.abs(np.diff(shadow, axis=1))) < 0.04
    assert np.nanmax(np.abs(np.diff(shadow, 2, axis=0))) < 0.03
    assert not frame["color"][near_ball == 0][:, :3].any()


@pytest.mark.parametrize("scale, place", [(1, 0), (1e-3, 0), (1e3, 0), (1, 5e6)])
def test_near_a_ball_it_is_as_dark_as_the_sky_is_hidden(render, scale, place):
    camera = {"position": [place, 0.1 * scale, 0], "look_at": [place, 0, 0], "near": 0.099 * scale}
    camera.update(ortho_height=3 * scale, far=scale)  # the ball is clipped away
    objects = [ball([place, 0.5 * scale, 0], scale)]
    row = shadow_of(render(shot(objects, camera, (150, 150), **EVEN_SKY)))[75, 75:]
    x = np.arange(75) / 50
    hidden = (0.5 / np.hypot(x, 0.5)) ** 3
    assert np.nanmax(np.abs(row - hidden)[x < 0.4]) < 0.07
    assert np.all(np.diff(row[5:]) <= 1 / 255) and row[x > 1.25].max() == 0


def test_it_is_in_no_data_channel(render):
    channels = ["depth", "normal", "position", "albedo", "id"]
    camera = {"position": [2, 2, 3], "look_at": [0, 0.5, 0]}
    on, off = (render(shot([BALL], camera, outputs=channels, ground=g)) for g in (True, False))
    assert all(np.array_equal(on[c], off[c], equal_nan=True) for c in channels)


@pytest.mark.parametrize("samples", [1, 4])
def test_a_background_gives_the_transparent_picture_shown_on_it(render, samples):
    def color(**background):
        scene = shot([BALL], **background)
        scene["settings"]["samples"] = samples
        return render(scene)["color"].astype(float)

    clear, solid = color(), color(background="#ffcc99")
    alpha = clear[..., 3:] / 255
    assert np.abs(clear[..., :3] * alpha + (1 - alpha) * [255, 204, 153] - solid[..., :3]).max() < 2
    assert np.sum((alpha > 0.1) & (alpha < 0.9)) > 200


@pytest.mark.parametrize("light", [sun([1, -1, 0]), lamp([-3, 3, 0], 30)])
def test_it_falls_away_from_a_light(render, light):
    shadow = shadow_of(render(shot([CUBE], from_above(5, 4), lights=[light])))[80]
    assert shadow[102] > 0.7 and shadow[:56].max() < 0.03


@pytest.mark.parametrize("angle, least, most", [(0, 0, 0.08), (10, 0.15, 0.32)])
def test_a_light_with_shadows_casts_its_own(render, angle, least, most):
    lights = [sun([1, -1, 0], np.pi * 2**0.5, shadows=True, angle=angle)]
    row = shadow_of(render(shot([CUBE], from_above(5, 5), (200, 200), lights=lights)))[100, 125:]
    assert (25 + crossing(row, 0.5)) / 40 == pytest.approx(1.5, abs=0.05)
    assert least < (crossing(row, 0.1) - crossing(row, 0.9)) / 40 < most


def test_height_and_shadow_say_where_and_how_dark(render):
    def shadow(ground, y=0.5):
        camera = {"position": [2, 2, 4], "look_at": [0, 0, 0]}
        return shadow_of(render(shot([ball([0, y, 0])], camera, ground=ground, **EVEN_SKY)))

    plain = shadow(True)
    assert np.nanmax(np.abs(shadow({"height": 0}) - plain)) < 0.01
    assert np.nanmax(np.abs(shadow({"shadow": 0.5}) - plain / 2)) < 0.01
    assert np.nanmax(shadow({"height": 0}, y=1)) == pytest.approx(0.25, abs=0.04)
    assert np.nanmax(shadow({"height": 2})) == np.nanmax(shadow({"shadow": 0})) == 0


@given(
    size=st.tuples(*[st.sampled_from([0.05, 0.3, 1])] * 3),
    elevation=st.floats(5, 90),
    image=st.sampled_from([(96, 96), (128, 48), (48, 128)]),
)
def test_a_fitted_camera_shows_the_shadow_and_the_border_is_clear(render, size, elevation, image):
    camera = {"orbit": {"azimuth": 30, "elevation": elevation}}
    frame = render(shot([{"shape": "box", "scale": list(size)}], camera, image))
    alpha = frame["color"][..., 3]
    beside = np.where(frame["id"] == 0, alpha, 0)
    assert not border(alpha).any() and border(beside[3:-3, 3:-3]).max() < 38 and frame["id"].any()


def test_from_below_there_is_none(render):
    frame = render(shot([BALL], {"orbit": {"elevation": -30}}))
    assert np.nanmax(shadow_of(frame)) == 0


def test_it_follows_the_worlds_up(render):
    y, z = (render(shot([{"shape": "cone"}], up=up))["color"].astype(int) for up in "yz")
    assert np.sum((y[..., 3] > 20) & (y[..., 3] < 200)) > 200
    assert np.mean(np.abs(y - z)[..., 3] > 4) < 0.002


def test_it_stays_put_under_what_moves(render):
    frames = [{"objects": {"ball": {"position": [0, y, 0]}}} for y in (1, 0.5)]
    camera = {"position": [2, 2, 4], "look_at": [0, 0, 0]}
    scene = shot([{**BALL, "name": "ball"}], camera, top={"frames": frames}, **EVEN_SKY)
    aloft, down = (
        np.max(frame["color"].array[frame["id"].array == 0][:, 3]) / 255
        for frame in render(scene).frames
    )
    assert aloft == pytest.approx(0.25, abs=0.04) and down > 0.6


def test_glass_casts_a_paler_one_and_shows_it(render):
    def picture(objects, **scene):
        return render(shot(objects, from_above(5, 4), **EVEN_SKY, **scene))

    glass = {**CUBE, "material": {"transmission": 1, "roughness": 0}}
    solid, clear = (shadow_of(picture([cube]))[80, 103] for cube in (CUBE, glass))
    assert solid > 0.25 and clear == pytest.approx(0.45 * solid, abs=0.02)
    on, off = (picture([glass], background="#808080", ground=g)["color"] for g in (True, False))
    assert on[80, 80, 0] < off[80, 80, 0] - 20


def test_without_light_an_even_sky_stands_in(render):
    dark, even = (shadow_of(render(shot([CUBE], **light))) for light in ({"lights": []}, EVEN_SKY))
    assert np.nanmax(dark) > 0.3 and np.nanmax(np.abs(dark - even)) < 0.01


@pytest.mark.parametrize("turn", ["turntable", "spin"])
def test_a_turn_draws_it_once(render, turn):
    def maps_drawn(frames, x):
        scene = shot([CUBE, ball([x, 0.5, 0])], size=(32, 32), top={"frames": frames})
        return render(scene).done["stats"]["shadow_maps_drawn"]

    assert maps_drawn({turn: 1}, 1.1) == 1 and maps_drawn({turn: 7}, 1.2) == 0


def test_in_a_spin_the_shape_turns_and_the_light_stays(render):
    def bar(turn):
        return [{"shape": "box", "scale": [1.5, 1, 0.2], "rotation": [0, turn, 0]}]

    scene = {"camera": from_above(5, 4), "lights": [sun([1, -1, 0])], "ambient": [0.3] * 3}
    spun = render(shot(bar(0), top={"frames": {"spin": 4}}, **scene)).frames[1]
    turned = render(shot(bar(-90), **scene))["color"][..., 3].astype(int)
    assert turned[80, 90] > 150 and np.abs(spun["color"].array[..., 3] - turned).max() < 20


@pytest.mark.parametrize("lens", [{}, {"model": "fisheye", "distortion": [0, 0, 0, 0]}])
def test_the_edge_fades_it_where_a_camera_would_cut_it(render, lens):
    camera = {"position": [0, 0.4, 0.8], "look_at": [0, 0, 0]}
    camera["intrinsics"] = {"fx": 50, "fy": 50, **lens}
    scene = shot([ball([0, 2.5, 0], 4)], camera, (96, 96), ground={"height": 0}, **EVEN_SKY)
    shadow = shadow_of(render(scene))[48:]
    assert shadow[10, 48] > 0.5 and not shadow[-1].any() and not shadow[:, [0, -1]].any()
    assert np.abs(np.diff(shadow[:25, 35:60], axis=1)).max() < 0.02


@pytest.mark.once
def test_bands_and_whole_meshes_give_the_same_shadows(render):
    """A CPU casts with fewer triangles, and a GPU with all."""
    ring = {"shape": "torus", "segments": 64, "rotation": [40, 0, 0], "material": MATTE}
    scene = shot([ring], size=(64, 64), environment={"shadows": True})
    env = {**os.environ, "DEFERD_TUNE_FOR_GPU": "1", "DEFERD_BAND_ROWS": "24"}
    with Daemon(env=env) as daemon, daemon.connect() as client:
        plain = client.render(scene)
    difference = np.abs(render(scene)["color"].astype(int) - plain["color"])
    assert np.nanmax(shadow_of(plain)) > 0.3 and difference.max() < 12 and difference.mean() < 0.3


def test_several_cameras_share_it(render):
    cameras = {"front": {"position": [0, 2, 4]}, "above": from_above(5, 4)}
    scene = shot([ball([0, 0.55, 0])], size=(48, 48), outputs=["color"])
    del scene["camera"]
    both = render({**scene, "cameras": cameras})
    assert both.done["stats"]["shadow_maps_drawn"] == 1
    assert np.array_equal(both["color"], render({**scene, "camera": cameras["above"]})["color"])
