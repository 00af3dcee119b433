"""Radiance against glTF's BRDF and KHR_lights_punctual, by both lighting methods."""

import math
import os
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from image_files import png
from stage import HEAD_ON, MATTE, WHITE_UNLIT, ball, floor, in_space, job, lamp, middle, sun, wall
from wire import Daemon

METHODS = ["tiled", "volumes"]
OVER_THE_FIELD = {"position": [0, 7, 9], "look_at": [0, 0, 0]}
FIELD = [floor(material=MATTE)] + [ball([x, 0.5, z]) for x in (-3, 0, 3) for z in (-3, 0, 3)]


def radiance(render, lights, method="auto", objects=(wall(2, material=MATTE),), **options):
    scene = job(
        list(objects), ["radiance"], settings={"lighting": method}, lights=lights, **options
    )
    return render(scene)["radiance"]


def scattered_lights(count):
    draw = random.Random(count).uniform
    lights = []
    for i in range(count):
        light = lamp([draw(-5, 5), draw(0.3, 2), draw(-5, 5)], 2, range=draw(2, 3))
        light["color"] = [draw(0, 1), draw(0, 1), draw(0, 1)]
        if i % 4 == 3:
            light.update(type="spot", direction=[draw(-1, 1), -1, 0], outer_angle=draw(10, 90))
        lights.append(light)
    return lights


def gltf_brdf(base, metallic, roughness, normal, to_eye, to_light):
    """Appendix B of the glTF 2.0 specification, times the cosine."""
    halfway = (to_eye + to_light) / np.linalg.norm(to_eye + to_light)
    n_l, n_v, n_h, v_h = normal @ to_light, normal @ to_eye, normal @ halfway, to_eye @ halfway
    a2 = roughness**4
    d = a2 / (math.pi * (n_h**2 * (a2 - 1) + 1) ** 2)
    v = 0.5 / (
        n_l * math.sqrt(n_v**2 * (1 - a2) + a2) + n_v * math.sqrt(n_l**2 * (1 - a2) + a2)
    )
    fresnel = 0.04 + 0.96 * (1 - v_h) ** 5
    dielectric = (1 - fresnel) * base / math.pi + fresnel * d * v
    metal = (base + (1 - base) * (1 - v_h) ** 5) * d * v
    return ((1 - metallic) * dielectric + metallic * metal) * n_l


def test_a_directional_light_of_pi_head_on(render):
    assert middle(radiance(render, [sun()])) == pytest.approx(0.49, abs=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("reach", [{}, {"range": 1000}])
def test_a_point_light_falls_off_with_the_square(render, method, reach):
    for distance, expected in ((2, 0.49), (4, 0.49 / 4)):  # the second is behind the camera
        light = lamp([0, 0, distance - 2], 4 * math.pi, **reach)
        assert middle(radiance(render, [light], method)) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("lens", [{"fov": 60}, {"ortho_height": 4}, {"near": 1.9, "far": 2.1}])
@pytest.mark.parametrize("z", [-1.5, -0.2, 0.5])
def test_a_range_holds_with_the_camera_inside_it_or_ahead_of_it(render, method, lens, z):
    camera = {"position": [0, 0, 0], "look_at": [0, 0, -1], **lens}
    unlimited, limited = (
        render(
            job(
                [wall(2, material=MATTE)],
                ["radiance", "position"],
                camera,
                (160, 120),
                {"lighting": method},
                lights=[lamp([0.3, 0, z], 5, **reach)],
            )
        )
        for reach in ({}, {"range": 2.7})
    )
    distance = np.linalg.norm(limited["position"] - [0.3, 0, z], axis=-1, keepdims=True)
    expected = unlimited["radiance"] * np.clip(1 - (distance / 2.7) ** 4, 0, 1)
    assert expected.max() > 0.01 and np.allclose(limited["radiance"], expected, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_spot_fades_between_its_angles(render, method):
    point = lamp([0, 0, 0], 5, range=9)
    spot = {**point, "type": "spot", "direction": [0, 0, -1], "inner_angle": 10, "outer_angle": 20}
    share = (radiance(render, [spot], method) / radiance(render, [point], method))[240, :, 0]
    cosine = np.cos(np.arctan((np.arange(640) - 319.5) / 240 * math.tan(math.radians(22.5))))
    inner, outer = math.cos(math.radians(10)), math.cos(math.radians(20))
    assert share == pytest.approx(np.clip((cosine - outer) / (inner - outer), 0, 1) ** 2, abs=1e-3)


@given(
    metallic=st.sampled_from([0, 0.4, 1]),
    roughness=st.integers(50, 255),
    angles=st.tuples(st.floats(0, 1.3), st.floats(0, 6.28)),
)
def test_the_brdf_is_gltfs(render, metallic, roughness, angles):
    tilt, turn = angles
    to_light = np.array(
        [math.sin(tilt) * math.cos(turn), math.sin(tilt) * math.sin(turn), math.cos(tilt)]
    )
    material = {"color": "#c86432", "metallic": metallic, "roughness": roughness / 255}
    camera = {"position": [0, 0, 0], "look_at": [0, 0, -1], "fov": 110}
    scene = job(
        [wall(2, material=material)],
        ["radiance", "position", "albedo"],
        camera,
        (8, 6),
        lights=[sun(-to_light, 1)],
    )
    result = render(scene)
    for pixel in [(0, 0), (3, 4), (5, 6)]:
        to_eye = -result["position"][pixel] / np.linalg.norm(result["position"][pixel])
        expected = gltf_brdf(
            result["albedo"][pixel],
            metallic,
            roughness / 255,
            np.array([0, 0, 1]),
            to_eye,
            to_light,
        )
        assert result["radiance"][pixel] == pytest.approx(expected, rel=5e-3)


@pytest.mark.parametrize("method", METHODS)
def test_1024_lights_are_the_sum_of_their_groups(render, method):
    lights = scattered_lights(1024)
    options = {"objects": FIELD, "camera": OVER_THE_FIELD, "size": (160, 120)}
    groups = sum(radiance(render, lights[i::8], method, **options) for i in range(8))
    assert np.allclose(radiance(render, lights, method, **options), groups, rtol=1e-3, atol=1e-5)


def test_volumes_and_tiles_agree_with_four_samples_in_one_gbuffer(render):
    def lit(method):
        settings, lights = {"samples": 4, "lighting": method}, scattered_lights(64)
        return render(job(FIELD, ["radiance"], OVER_THE_FIELD, (160, 120), settings, lights=lights))

    tiled, volumes = map(lit, METHODS)
    assert volumes.done["stats"]["lighting"] == "volumes"
    assert volumes.done["stats"]["gbuffer_bytes"] == 160 * 120 * 4 * 12
    assert tiled["radiance"].max() > 0.02
    np.testing.assert_allclose(volumes["radiance"], tiled["radiance"], rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("count", [1, 64, 1024])
def test_volumes_and_tiles_agree(render, count):
    options = {"objects": FIELD, "camera": OVER_THE_FIELD, "size": (320, 240)}
    tiled, volumes = (radiance(render, scattered_lights(count), m, **options) for m in METHODS)
    assert tiled.max() > 0.02 and np.allclose(tiled, volumes, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("reach", [{}, {"range": 500}])
def test_every_one_of_the_most_lights_counts(render, reach):
    lights = [lamp([0, 0, 0], 4 * math.pi / 16384, **reach)] * 16384
    result = render(
        job([wall(2, material=MATTE)], ["radiance", "light_count"], size=(17, 17), lights=lights)
    )
    assert middle(result["radiance"]) == pytest.approx(0.49, abs=0.01)
    assert (result["light_count"] == 16384).all()


@pytest.mark.parametrize("method", METHODS)
def test_light_count_covers_a_lights_range_and_little_more(render, method):
    lights = [sun(), lamp([0, 0, -1.9], 1, range=0.3), lamp([0, 0, -1], 1, range=0.3)]
    scene = job(
        [wall(2)], ["light_count", "position"], settings={"lighting": method}, lights=lights
    )
    result = render(scene)
    distance = np.linalg.norm(result["position"] - [0, 0, -1.9], axis=-1)
    assert (result["light_count"][distance < 0.3] == 2).all()
    assert (result["light_count"][distance > 0.4] == 1).all()
    assert result.done["stats"]["lighting"] == method


@pytest.mark.parametrize("tone_map", ["none", "neutral", "aces"])
@pytest.mark.parametrize("samples", [1, 9])
def test_unlit_and_background_colours_are_exact(render, tone_map, samples):
    sheet = wall(2, 1, material={"color": "#c86432", "unlit": True})
    settings = {"tone_map": tone_map, "samples": samples, "exposure": 3}
    color = render(job([sheet], ["color"], size=(64, 48), settings=settings, background="#01fe80"))[
        "color"
    ]
    assert middle(color).tolist() == [200, 100, 50] and color[0, 0].tolist() == [1, 254, 128]


def test_every_srgb_byte_survives_the_pipeline(render):
    ramp = np.arange(256, dtype=np.uint8)
    sheets = [
        wall(1, 1, x=i - 127.5, material={"color": "#" + f"{i:02x}" * 3, "unlit": True})
        for i in range(256)
    ]
    camera = {"position": [0, 0, 0], "look_at": [0, 0, -1], "ortho_height": 1}
    result = render(job(sheets, ["color", "albedo:png"], camera, (256, 1)))
    assert (result["color"][0, :, 0] == ramp).all() and (result["albedo"][0, :, 0] == ramp).all()


def test_edges_on_a_transparent_background_have_no_dark_fringe(render):
    scene = job([ball([0, 0, -3], material=WHITE_UNLIT)], ["color:png"], settings={"samples": 4})
    color = render(scene)["color"]
    edge = (color[..., 3] > 0) & (color[..., 3] < 255)
    assert edge.sum() > 300 and (color[color[..., 3] > 0][:, :3] == 255).all()


def khronos_neutral(c):
    darkest = c.min()
    c = c - (darkest - 6.25 * darkest**2 if darkest < 0.08 else 0.04)
    peak = c.max()
    if peak < 0.76:
        return c
    new_peak = 1 - 0.24**2 / (peak + 0.24 - 0.76)
    whitening = 1 - 1 / (0.15 * (peak - new_peak) + 1)
    return c * new_peak / peak * (1 - whitening) + new_peak * whitening


def hill_aces(c):
    v = (
        np.array(
            [[0.59719, 0.35458, 0.04823], [0.076, 0.90834, 0.01566], [0.0284, 0.13383, 0.83777]]
        )
        @ c
        / 0.6
    )
    v = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081)
    return (
        np.array(
            [
                [1.60475, -0.53108, -0.07367],
                [-0.10208, 1.10813, -0.00605],
                [-0.00327, -0.07276, 1.07602],
            ]
        )
        @ v
    )


@pytest.mark.parametrize(
    "name, curve", [("neutral", khronos_neutral), ("aces", hill_aces), ("none", np.array)]
)
@given(emission=st.tuples(*[st.integers(0, 96)] * 3))
def test_tone_maps_follow_their_definitions(render, name, curve, emission):
    light = np.array(emission) / 64
    sheet = wall(2, material={"emission": light.tolist()})
    result = render(
        job([sheet], ["color"], size=(2, 2), settings={"tone_map": name, "exposure": 2}, lights=[])
    )
    shown = np.clip(curve(2 * light), 0, 1)
    expected = 255 * np.where(shown < 0.0031308, 12.92 * shown, 1.055 * shown ** (1 / 2.4) - 0.055)
    assert middle(result["color"])[:3] == pytest.approx(expected, abs=0.6)  # as GPUs round


@pytest.mark.parametrize("metallic, roughness", [(0, 0), (0, 1), (1, 0.1), (1, 0.6), (1, 1)])
@pytest.mark.parametrize("light", [{"ambient": [1, 1, 1]}, {"environment": "white.png"}])
def test_a_white_ball_vanishes_in_uniform_light(render, metallic, roughness, light):
    white = ball([0, 0, -2], material={"metallic": metallic, "roughness": roughness})
    files = {"white.png": png(np.full((8, 16), 255, np.uint8))}
    result = render(job([white], ["radiance", "id"], size=(64, 48), **light), files)
    assert result["radiance"][result["id"] > 0] == pytest.approx(1, abs=0.01)


def test_sky_light_comes_from_above(render):
    matte = ball([0, 0, -3], 2, material={"roughness": 1})
    ambient = {"sky": [1, 0, 0], "ground": [0, 0, 1]}
    result = render(job([matte], ["radiance", "id", in_space("normal", "world")], ambient=ambient))
    up = result["normal_world"][result["id"] > 0][:, 1]
    assert result["radiance"][result["id"] > 0][:, 0] == pytest.approx((1 + up) / 2, abs=0.04)


@pytest.mark.parametrize("rotation, towards", [(0, [1, 0, 0]), (90, [0, 0, -1])])
def test_an_environment_has_x_in_its_middle_and_turns_about_y(render, rotation, towards):
    panorama = np.zeros((64, 128, 3), np.uint8)
    panorama[24:40, 56:72, 0] = panorama[:8, :, 1] = 255
    files = {"sky.png": png(panorama)}
    environment = {"map": "sky.png", "rotation": rotation, "intensity": 2, "visible": True}
    mirror = ball([0, 0, 0], material={"metallic": 1, "roughness": 0})
    for direction, expected in ((towards, [2, 0, 0]), ([0, 1, 0], [0, 2, 0])):
        place = (3 * np.array(direction)).tolist()
        for objects, camera in (
            ([], {"position": [0, 0, 0], "look_at": place}),
            ([mirror], {"position": place}),
        ):
            result = render(
                job(objects, ["radiance"], camera, (33, 33), environment=environment), files
            )
            assert middle(result["radiance"]) == pytest.approx(expected, abs=0.03)


def test_the_studio_lights_only_a_job_that_gives_no_light(render):
    def lit(**scene):
        return render(job([wall(2)], ["radiance"], size=(8, 8), **scene))["radiance"].max() > 0

    assert lit() and lit(lights=[], environment="studio")
    assert not lit(lights=[]) and not lit(ambient=[0, 0, 0]) and not lit(environment="none")


def test_a_white_box_with_no_options_shows_three_faces_on_a_white_page(render):
    scene = {"objects": [{"shape": "box", "material": {"color": "#ffffff"}}]}
    outputs = ["color", {"channel": "normal", "space": "world", "format": "npy"}]
    result = render({"width": 96, "height": 96, "scene": scene, "outputs": outputs})
    side, top, front = (
        np.median(result["color"][result["normal"][..., axis] > 0.9, 1]) for axis in range(3)
    )
    assert min(-np.diff([255, top, front, side])) >= 12 and side > 128


@pytest.mark.parametrize("samples", [4, 9])
@pytest.mark.parametrize("method", METHODS)
def test_more_samples_change_only_the_edges(render, samples, method):
    def lit(count):
        settings = {"samples": count, "lighting": method, "ssao": True, "gbuffer": "precise96"}
        lights = scattered_lights(16) + [sun([1, -2, 0], 1, shadows=True)]
        options = {"lights": lights, "ambient": [0.2] * 3, "background": "#336699"}
        return render(job(FIELD, ["radiance"], OVER_THE_FIELD, settings=settings, **options))

    single, several = lit(1)["radiance"], lit(samples)["radiance"]
    assert np.mean(np.abs(several - single) > 0.01) < 0.02
    assert several.mean() == pytest.approx(single.mean(), rel=1e-3)


@pytest.fixture(scope="module")
def tuned_for_gpu():
    with Daemon(env={**os.environ, "DEFERD_TUNE_FOR_GPU": "1"}) as daemon:
        with daemon.connect() as client:
            yield client


@pytest.mark.parametrize("count, samples", [(0, 4), (3, 9), (70, 1), (70, 4), (1024, 1)])
def test_the_ways_meant_for_a_gpu_give_the_same_picture(render, tuned_for_gpu, count, samples):
    lights = [{**light, "intensity": 100 / (count + 30)} for light in scattered_lights(count)]
    lights += [sun([1, -2, i], 0.1, shadows=i == 0) for i in range(5)]
    options = {"lights": lights, "background": "#336699"}
    scene = job(FIELD, ["color"], OVER_THE_FIELD, (203, 101), {"samples": samples}, **options)
    usual, other = render(scene)["color"], tuned_for_gpu.render(scene)["color"]
    assert usual.std() > 20 and np.abs(usual.astype(int) - other).max() <= 1


@pytest.mark.parametrize("copies, size", [(1, (64, 48)), (20, (40, 30)), (2, (200, 150))])
def test_frames_in_flight_keep_their_own_mapped_memory(tuned_for_gpu, copies, size):
    """Each frame has its own depth. Twenty copies are more than there are buffers."""
    outputs = [
        {"channel": channel, "format": "npy", "name": f"{channel}{i}"}
        for i in range(copies)
        for channel in ("depth", "position")
    ]
    frames = [{"objects": {"wall": {"position": [0, 0, -z]}}} for z in range(1, 13)]
    scene = job([wall(1, side=99, name="wall")], outputs, size=size, top={"frames": frames})
    for z, frame in enumerate(tuned_for_gpu.render(scene).frames, 1):
        for i in range(copies):
            np.testing.assert_allclose(frame[f"depth{i}"].array, z, rtol=1e-4)
            np.testing.assert_allclose(frame[f"position{i}"].array[..., 2], -z, rtol=1e-4)


def roughness_of(image, apart=4):
    """How far each pixel of a ball of 100 pixels' radius is from the mean of two beside it."""
    grey = image.mean(-1)
    beside = (np.roll(grey, apart, 1) + np.roll(grey, -apart, 1)) / 2
    y, x = np.mgrid[:240, :320]
    inside = np.hypot(x - 159.5, y - 119.5) < 90
    return np.abs(grey[inside] / beside[inside] - 1).max()


@pytest.mark.parametrize("rotation", [0, 45, 90, 200, 300])
def test_a_sunny_map_lights_a_matte_ball_smoothly(render, data, rotation):
    sky = {"map": "environments/noon_grass_1k.hdr", "rotation": rotation}
    matte = ball([0, 0, 0], 2, segments=256, material={"roughness": 1})
    result = render(job([matte], ["radiance"], HEAD_ON, (320, 240), environment=sky))
    assert roughness_of(result["radiance"]) < 0.02
