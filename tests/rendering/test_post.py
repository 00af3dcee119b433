"""The post chain. The orthographic camera here makes a metre one pixel."""

import itertools

import numpy as np
import pytest

from stage import AT_ORIGIN, WHITE_UNLIT, ball, crossing, job, linear, wall

PIXELS = {**AT_ORIGIN, "ortho_height": 120}
RIGHT_HALF = wall(1, 1000, x=500, material=WHITE_UNLIT)
BLACK = {"background": "#000000"}


def processed(render, objects, post, camera=PIXELS, size=(320, 120), frames=None, **scene):
    """The last frame's colour, linear; with alpha if the background is transparent."""
    top = {"post": post, **({"frames": frames} if frames else {})}
    color = (
        render(job(objects, ["color"], camera, size, top=top, **scene)).frames[-1]["color"].array
    )
    return np.dstack([linear(color[..., :3]), color[..., 3:] / 255])


def blur(radius):
    return {"effect": "blur", "radius": radius}


@pytest.mark.parametrize("radius", [0, 1, 2.5, 8, 64])
def test_blur_is_an_exact_box(render, radius):
    row = processed(render, [RIGHT_HALF], [blur(radius)], **BLACK)[60, :, 0]
    expected = np.clip(0.5 + (np.arange(320) - 159.5) / (2 * radius + 1), 0, 1)
    assert row == pytest.approx(expected, abs=0.005)


def test_blur_spreads_alike_on_both_axes(render):
    image = processed(
        render, [wall(1, 20, material=WHITE_UNLIT)], [blur(5)], size=(120, 120), **BLACK
    )
    assert 0 < image[48, 48, 0] < 0.2 and np.abs(image - image.transpose(1, 0, 2)).max() < 0.005


@pytest.mark.parametrize(
    "post", [[blur(3)], [blur(4096)], [blur(9)] * 20, ["fxaa"], ["dof"], ["bloom"]]
)
def test_flat_areas_keep_their_value(render, post):
    sheet = wall(1, 1000, material={"color": "#c80132", "unlit": True})
    color = render(job([sheet], ["color"], PIXELS, (70, 50), top={"post": post}))["color"]
    assert (color == [200, 1, 50, 255]).all()


def test_effects_touch_only_color(render):
    scene = job([ball([0, 0, -3])], ["color", "radiance", "depth"], size=(64, 48))
    plain, blurred = render(scene), render({**scene, "post": [blur(4), "bloom"]})
    assert (plain["color"] != blurred["color"]).any()
    assert (plain["radiance"] == blurred["radiance"]).all() and (
        plain["depth"] == blurred["depth"]
    ).all()


def glow(render, emission, **options):
    lantern = wall(1, 8, material={"color": [0, 0, 0], "emission": [emission, emission / 2, 0]})
    return processed(
        render, [lantern], [{"effect": "bloom", **options}], size=(120, 120), lights=[]
    )


def test_bloom_surrounds_what_passes_the_threshold(render):
    assert not glow(render, 3, threshold=3)[:50, :, 3].any()
    halo = glow(render, 9, threshold=3)
    alpha = halo[60, 64:, 3]
    assert alpha[0] > 0.2 and alpha[30] > 0 and (np.diff(alpha) <= 0).all()
    assert np.abs(halo[..., 3] - halo[::-1, ::-1, 3]).max() < 0.02
    assert halo[60, 80, :3] == pytest.approx([1, 0.5, 0], abs=0.03)


def test_bloom_adds_its_strength_times_the_excess(render):
    sheet = wall(1, 1000, material={"color": [0, 0, 0], "emission": [0.5, 0, 0]})
    post = [{"effect": "bloom", "threshold": 0.2, "strength": 2}]
    screened = 1 - (1 - 0.5) * np.exp(-2 * (0.5 - 0.2))
    assert processed(render, [sheet], post, lights=[])[..., 0] == pytest.approx(screened, abs=0.005)


LENS = {**AT_ORIGIN, "intrinsics": {"fx": 400, "fy": 400}}


def edge_width(row):
    """Of the ramp of a disc across an edge, whose middle 80% is 0.687 of the disc's diameter."""
    return (crossing(row, 0.9) - crossing(row, 0.1)) / 0.687


@pytest.mark.parametrize("distance", [1, 2, 4, 8])
def test_dof_blurs_by_the_thin_lens_formula(render, distance):
    halves = [
        wall(distance, 40, x=20, material=WHITE_UNLIT),
        wall(distance, 40, x=-20, material={"color": "#000000", "unlit": True}),
    ]
    row = processed(render, halves, [{"effect": "dof", "focus": 2, "aperture": 0.1}], LENS)[
        60, :, 0
    ]
    diameter = 0.1 * 400 * abs(1 / 2 - 1 / distance)
    if diameter:
        assert edge_width(row) == pytest.approx(diameter, rel=0.15)
    else:
        assert set(row) == {0, 1}


def test_a_blurred_background_stays_behind_what_is_in_focus(render):
    objects = [
        wall(2, 0.3, material={"color": "#ff0000", "unlit": True}),
        wall(9, material=WHITE_UNLIT),
    ]
    for dof in ({"focus": 2}, {}):  # without a focus, it takes what is in the middle
        image = processed(render, objects, [{"effect": "dof", "aperture": 0.1, **dof}], LENS)
        assert (image[30:90, 130:190] == [1, 0, 0, 1]).all()


def test_a_blurred_foreground_spills_over_what_is_in_focus(render):
    objects = [
        wall(1, 4, x=2, material=WHITE_UNLIT),
        wall(2, material={"color": "#000000", "unlit": True}),
    ]
    row = processed(render, objects, [{"effect": "dof", "focus": 2, "aperture": 0.1}], LENS)[
        60, :, 0
    ]
    assert crossing(row, 0.5) == pytest.approx(160, abs=1)
    assert edge_width(row) == pytest.approx(20, rel=0.15)


@pytest.mark.parametrize("shutter, step", [(1, 30), (0.5, 30), (0.5, 80)])
@pytest.mark.parametrize("mover", ["object", "camera"])
def test_a_streak_is_as_long_as_the_motion_times_the_shutter(render, mover, shutter, step):
    before = {"objects": {"sheet": {"position": [-step, 0, -1]}}}
    if mover == "camera":
        before = {"camera": {**PIXELS, "position": [step, 0, 0], "look_at": [step, 0, -1]}}
    sheet = wall(1, 60, name="sheet", material=WHITE_UNLIT)
    image = processed(
        render,
        [sheet],
        [{"effect": "motion_blur", "shutter": shutter}],
        frames=[before, {}],
        **BLACK
    )
    expected = np.clip(0.5 + (30 - np.abs(np.arange(320) - 159.5)) / (shutter * step), 0, 1)
    assert image[50:70, :, 0].mean(axis=0) == pytest.approx(expected, abs=0.04)
    assert not image[:30].any()


def test_what_stands_still_in_front_of_motion_stays_sharp(render):
    post = wall(1, 20, material={"color": "#ff0000", "unlit": True})
    sheet = wall(2, 60, name="sheet", material=WHITE_UNLIT)
    frames = [{"objects": {"sheet": {"position": [-30, 0, -2]}}}, {}]
    image = processed(render, [post, sheet], ["motion_blur"], frames=frames, **BLACK)
    assert (image[50:70, 150:170] == [1, 0, 0]).all()


def test_fxaa_brings_a_stepped_edge_closer_to_its_true_coverage(render):
    slanted = wall(1, 1000, y=-500, material=WHITE_UNLIT, rotation=[90, 0, 7])
    columns, rows = np.meshgrid(np.arange(320) - 159.5, 59.5 - np.arange(120))
    angle = np.radians(7)
    truth = np.clip(0.5 + columns * np.tan(angle) - 500 + 500 / np.cos(angle) - rows, 0, 1)
    stepped, smoothed = (
        np.abs(processed(render, [slanted], post, **BLACK)[..., 0] - truth).sum()
        for post in ([], ["fxaa"])
    )
    assert smoothed < 0.5 * stepped


EFFECTS = [blur(3), {"effect": "dof", "focus": 1, "aperture": 0.05}, "motion_blur", "fxaa"]


@pytest.mark.parametrize(
    "post", [[effect] for effect in EFFECTS] + [EFFECTS, EFFECTS[::-1]], ids=str
)
def test_effects_leave_no_fringe_on_a_transparent_background(render, post):
    frames = [{"objects": {"ball": {"position": [0.3, 0, -3]}}}, {}]
    image = processed(
        render,
        [ball([0, 0, -3], 0.5, name="ball", material=WHITE_UNLIT)],
        post,
        LENS,
        frames=frames,
    )
    seen = image[..., 3] > 0
    assert (seen & (image[..., 3] < 1)).sum() > 50 and image[seen][:, :3].min() > 0.99


def test_effects_apply_in_order(render):
    lantern = wall(1, 8, material={"emission": [9, 9, 9]})
    first, second = (
        processed(render, [lantern], list(post), lights=[], **BLACK)[60, 160, 0]
        for post in itertools.permutations([blur(20), "bloom"])
    )
    assert first > 0.5 > second  # the glow comes from the radiance, which no blur has touched


@pytest.mark.parametrize(
    "effect, path", [(blur(-1), "post[0].radius"), ({"effect": "sepia"}, "post[0].effect")]
)
def test_a_bad_effect_is_refused_with_its_path(refusal, effect, path):
    error = refusal(job([], ["color"], top={"post": [effect]}))
    assert (error.code, error.path) == ("invalid_job", path)


def test_an_anti_aliased_object_in_focus_has_no_halo(render):
    post = [{"effect": "dof", "focus": 2.8, "aperture": 0.05}]
    scene = job(
        [ball([0, 0, -3], 0.6, material=WHITE_UNLIT)],
        ["color"],
        LENS,
        (120, 120),
        {"samples": 4},
        {"post": post},
    )
    outside = np.hypot(*np.mgrid[-59.5:60, -59.5:60]) > 40.2 + 2
    assert render(scene)["color"][outside, 3].max() < 8


def test_a_background_colour_does_not_bloom(render):
    scene = job(
        [],
        ["color"],
        size=(32, 32),
        settings={"exposure": 4},
        top={"post": ["bloom"]},
        background="#c0c0c0",
    )
    assert (render(scene)["color"] == 192).all()


@pytest.mark.parametrize("mode", ["opaque", "blend"])
def test_exposure_makes_lit_surfaces_bloom_and_not_unlit_ones(render, mode):
    def glow(material):
        objects = [ball([0, 0, -3], material={**material, "alpha_mode": mode})]
        scene = job(objects, ["color"], size=(64, 64), settings={"exposure": 8}, lights=[])
        return render({**scene, "post": ["bloom"]})["color"][32, 12:17, 3].max()

    assert glow({"color": [0.9, 0.9, 0.9, 0.9], "unlit": True}) == 0
    assert glow({"color": [0, 0, 0, 0.9], "emission": [0.9] * 3}) > 20
