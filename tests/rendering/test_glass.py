"""Glass: Fresnel's, Beer's and Snell's laws, and what is seen through it."""

import math
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import Gltf
from image_files import png
from stage import HEAD_ON, WHITE_UNLIT, ball, crossing, job, linear, middle, sun, wall
from wire import Daemon

CLEAR = {"transmission": 1, "roughness": 0}
GLOWING = {"color": [0, 0, 0], "specular": 0, "emission": [1, 1, 1]}
PIXELS_A_METRE = 100


def pane(distance=1, side=None, x=0, **material):
    return wall(distance, side, x, material={**CLEAR, **material})


def slab(degrees, metres, **material):
    """Turned about the vertical. It is a thousand times as large as its mesh."""
    body = {**CLEAR, "thickness": metres / 1000, **material}
    half = math.radians(degrees) / 2
    turn = np.array([math.cos(half), math.sin(half), -math.sin(half), math.cos(half)]) / 2**0.5
    return {**wall(0, 1000, material=body), "rotation": list(turn)}


def half_lit(material=GLOWING):
    """Far behind the glass, bright where x is positive."""
    black = {"color": [0, 0, 0], "unlit": True}
    return [wall(50, 20, x=10, material=material), wall(51, 40, material=black)]


def view(objects, outputs=("radiance",), settings=(), size=(240, 8), **scene):
    camera = {**HEAD_ON, "ortho_height": size[1] / PIXELS_A_METRE}
    return job(objects, list(outputs), camera, size, settings, **{"lights": [], **scene})


def edge(row):
    """In metres from the middle."""
    return (crossing(row, row.max() / 2) - len(row) / 2) / PIXELS_A_METRE


def snell_shift(degrees, thickness, ior):
    angle = math.radians(degrees)
    return thickness * math.sin(angle - math.asin(math.sin(angle) / ior))


shares = st.lists(st.floats(0.1, 1), min_size=3, max_size=3)


@given(color=shares, left=shares, metres=st.floats(0.01, 2), ior=st.floats(1.1, 2.5))
def test_a_body_passes_what_fresnel_and_beer_leave(render, color, left, metres, ior):
    body = slab(0, metres, color=color, ior=ior, attenuation_color=left, attenuation_distance=0.5)
    radiance = render(view([body, *half_lit()]))["radiance"][4, 200]
    expected = (1 - ((ior - 1) / (ior + 1)) ** 2) * np.multiply(color, np.power(left, metres / 0.5))
    np.testing.assert_allclose(radiance, expected, rtol=0.005, atol=1e-4)


@given(degrees=st.floats(-60, 60), metres=st.floats(0.1, 1), ior=st.floats(1.1, 2.5))
def test_a_tilted_slab_shifts_what_is_behind_it_by_snells_law(render, degrees, metres, ior):
    row = render(view([slab(degrees, metres, ior=ior), *half_lit()]))["radiance"][4, :, 1]
    assert edge(row) == pytest.approx(snell_shift(degrees, metres, ior), abs=0.003)


@pytest.mark.once
def test_dispersion_bends_blue_most(render):
    row = render(view([slab(50, 1, ior=2, dispersion=8), *half_lit()]))["radiance"][4]
    for component, ior in enumerate([1.8, 2, 2.2]):
        assert edge(row[:, component]) == pytest.approx(snell_shift(50, 1, ior), abs=0.008)


@pytest.mark.once
def test_roughness_blurs_unless_the_index_is_that_of_air(render):
    def blurred_pixels(**material):
        scene = view([pane(**material), *half_lit()], size=(240, 240))
        row = render(scene)["radiance"][120, :, 1]
        assert abs(edge(row)) < 0.03 and np.all(np.diff(row) > -1e-3)
        return np.sum((row > 0.1) & (row < 0.85))

    assert blurred_pixels(roughness=0.6, ior=1) == 0
    assert 2 <= 3 * blurred_pixels(roughness=0.3) < blurred_pixels(roughness=0.6)


@pytest.mark.parametrize("samples", [1, 4, pytest.param(16, marks=pytest.mark.once)])
def test_glass_shows_glass_and_blended_surfaces_behind_it_and_under_them(render, samples):
    def veil(distance, x):
        blue = {"color": [0, 0, 1, 0.5], "unlit": True, "alpha_mode": "blend"}
        return wall(distance, 0.4, x, material=blue)

    near, far = np.array([1, 0.5, 0.5]), np.array([0.5, 0.5, 1])
    objects = [pane(1, color=list(near)), pane(2, 0.4, -0.9, color=list(far))]
    objects += [veil(2, 0), veil(0.5, 0.9), wall(3, material=WHITE_UNLIT)]
    result = render(view(objects, ["radiance", "color"], {"samples": samples}))
    near, far = 0.96 * near, 0.96 * far
    expected = [near * far, near, near * [0.5, 0.5, 1], 0.5 * near + [0, 0, 0.5]]
    places = 4, [30, 75, 120, 210]
    np.testing.assert_allclose(result["radiance"][places], expected, atol=0.003)
    np.testing.assert_allclose(linear(result["color"][places][:, :3]), expected, atol=0.008)


def test_rough_glass_blurs_the_glass_behind_it(render):
    objects = [pane(roughness=0.6), pane(2, 20, 10, color=[1, 0, 0]), wall(3, material=WHITE_UNLIT)]
    row = render(view(objects, size=(240, 240)))["radiance"][120, :, 1]
    assert row[0] > 0.9 and row[-1] < 0.02 and np.sum((row > 0.1) & (row < 0.85)) > 10


def test_glass_is_counted_once_beside_glass_that_is_drawn_in_layers(render):
    layered = [pane(1, 0.8, 0.6, roughness=0.5), pane(2, 0.8, 0.6)]
    objects = [pane(1, 0.8, -0.6, color=[0.5] * 3), *layered, wall(3, material=WHITE_UNLIT)]
    np.testing.assert_allclose(render(view(objects))["radiance"][4, 60], 0.48, atol=0.003)


def test_what_stands_in_front_of_glass_does_not_show_in_it(render):
    post = wall(-4, 0.2, material={"color": "#ff0000", "unlit": True})
    row = render(view([slab(45, 1), post, wall(50, material=GLOWING)]))["radiance"][4]
    assert np.array_equal(np.flatnonzero(row[:, 1] < 0.5), np.arange(110, 130))


@pytest.mark.once
def test_alpha_blends_and_masks_glass_itself(render):
    halves = png([[[255, 0, 0, 0], [255, 0, 0, 255]]] * 2)
    faint = pane(1, 0.8, -0.6, color=[1, 0, 0, 0.5], alpha_mode="blend")
    cut = pane(1, 0.8, 0.6, color_map="halves.png", alpha_mode="mask")
    scene = view([faint, cut], ["radiance", "id"], background="#ffffff")
    result = render(scene, {"halves.png": halves})
    expected = [[0.98, 0.5, 0.5], [1, 1, 1], [0.96, 0, 0]]
    np.testing.assert_allclose(result["radiance"][4, [60, 160, 200]], expected, atol=0.01)
    assert list(result["id"][4, [160, 200]]) == [0, 2]


@pytest.mark.once
def test_over_a_transparent_background_clear_glass_is_clear_and_others_keep_their_look(render):
    looks = {-0.8: {}, 0: {"color": [0.9, 0.1, 0.1]}, 0.8: {"roughness": 1}}
    panes = [pane(1, 0.6, x, **look) for x, look in looks.items()]

    def colors(**background):
        scene = view(panes, ["color"], {"tone_map": "neutral"}, ambient=[0.5] * 3, **background)
        return render(scene)["color"][4, [40, 120, 200]].astype(float)

    clear, red, frosted = colors()
    assert 3 < clear[3] < 40 and red[3] > 200 and frosted[3] > 200
    assert red[0] > 2 * red[1] and frosted[:3].min() > 150
    on_white = 255 + (clear[:3] - 255) * clear[3] / 255
    np.testing.assert_allclose(on_white, colors(background="#ffffff")[0, :3], atol=2)
    assert on_white.min() > 245


@pytest.mark.once
def test_the_sky_is_seen_through_glass_and_tinted_before_the_tone_map(render):
    sky = {"environment": {"map": "sky.png", "visible": True, "intensity": 4}}
    files, settings = {"sky.png": png(np.full((4, 8, 3), 255))}, {"tone_map": "aces"}
    tinted = view([pane(color=[0.25] * 3, specular=0)], ["color"], settings, **sky)
    dimmed = view([], ["color"], {**settings, "exposure": 0.25}, **sky)
    seen, expected = (middle(render(scene, files)["color"]) for scene in (tinted, dimmed))
    np.testing.assert_allclose(seen, expected, atol=1)


@pytest.mark.once
def test_a_light_behind_frosted_glass_makes_it_glow_by_the_transmission_lobe(render):
    radiance = render(view([pane(roughness=0.5)], lights=[sun([0, 0, 1], 1)]))["radiance"]
    np.testing.assert_allclose(radiance, 0.96 / (4 * math.pi * 0.25**2), rtol=0.01)


def test_a_model_keeps_its_tint_at_any_scale(render):
    gltf = Gltf()
    volume = {"thicknessFactor": 1, "attenuationColor": [0.5] * 3, "attenuationDistance": 1}
    glass = {"KHR_materials_transmission": {"transmissionFactor": 1}}
    glass["KHR_materials_volume"] = volume
    gltf.root(mesh=gltf.mesh(material=gltf.material(extensions=glass)), translation=[-0.5, -0.5, 0])
    for scale in 1, 10:
        model = {"model": "glass.glb", "scale": scale, "material": {"roughness": 0}}
        scene = view([model, wall(50, material=GLOWING)])
        radiance = render(scene, {"glass.glb": gltf.glb()})["radiance"]
        np.testing.assert_allclose(middle(radiance), 0.48, atol=0.005)


@pytest.mark.once
def test_glass_bends_and_blurs_across_bands(render):
    stripes = png(np.repeat([[0], [255]] * 4, 4, 0) * np.ones((1, 4)))
    lens = ball([0, 0, 0], 0.5, material={**CLEAR, "thickness": 1, "roughness": 0.3})
    inner = ball([0, 0.1, -0.5], 0.2, material={**CLEAR, "color": "#ff8080"})
    back = wall(2, 0.8, material={"color_map": "stripes.png"})
    scene = view([lens, inner, back], ["color"], {"samples": 4}, (72, 72), lights=[sun()])
    env = {**os.environ, "DEFERD_BAND_ROWS": "16"}
    with Daemon("--workers", 1, env=env) as daemon, daemon.connect() as client:
        banded = client.render(scene, {"stripes.png": stripes})["color"]
    whole = render(scene, {"stripes.png": stripes})["color"]
    assert np.ptp(whole[20:52, 36, 1]) > 100
    assert np.mean(np.abs(banded.astype(int) - whole) > 1) < 0.01


def test_the_rim_of_glass_is_no_darker_in_a_small_picture_than_in_a_reduced_one(render):
    def shade(side):
        objects = [{"shape": "sphere", "material": {"transmission": 1, "roughness": 0}}]
        scene = {"objects": objects, "background": "#ffffff", "lights": []}
        return render({"width": side, "height": side, "scene": scene})["color"][..., 1]

    reduced = shade(256).reshape(64, 4, 64, 4).mean(axis=(1, 3))
    assert shade(64).min() > reduced.min() - 12 and reduced.min() < 220
