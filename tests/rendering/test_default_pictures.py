"""Pictures that must be right without any option, and whatever else the job holds."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stage import MATTE, ball, floor, job, lamp, png, sun, wall

HEAD_ON = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho_height": 2.4}
MIRROR = {"metallic": 1, "roughness": 0.05}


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


def stats_of(render, material, files=None, **scene):
    objects = [ball([0, 0, -3], material=material)]
    return render(job(objects, ["color"], size=(8, 8), **scene), files).done["stats"]


def test_a_mirror_gets_fine_normals_unless_the_job_names_a_layout(render):
    def picture(**layout):
        objects = [ball([0, 0, 0], 2, material=MIRROR)]
        return render(job(objects, ["color"], HEAD_ON, (320, 240), layout))["color"]

    assert np.array_equal(picture(), picture(gbuffer="precise96"))
    assert not np.array_equal(picture(), picture(gbuffer="octahedral64"))
    assert stats_of(render, MIRROR)["gbuffer"] == "precise96"


@pytest.mark.parametrize("green, bits", [(10, 96), (128, 64)])
def test_a_roughness_map_decides_by_its_texels(render, green, bits):
    files = {"finish.png": png(np.full((4, 4, 3), [0, green, 255], np.uint8))}
    stats = stats_of(render, {"metallic_roughness_map": "finish.png"}, files)
    assert stats["bits_per_pixel"] == bits


@pytest.mark.parametrize("material", [{}, MATTE, {"metallic": 1}, {**MIRROR, "unlit": True}])
def test_other_scenes_keep_64_bits(render, material):
    assert stats_of(render, material)["bits_per_pixel"] == 64


@pytest.mark.parametrize("extra", [{}, {"outputs": ["color", "radiance"]}, {"post": []}])
@pytest.mark.parametrize("samples", [4, 16])
@pytest.mark.parametrize("background", [(255, 255, 255), (200, 40, 90)])
def test_a_background_is_the_transparent_picture_laid_over_it(render, background, samples, extra):
    objects = [ball([0, 0.5, 0], material={"color": "#202020"}), floor(9, shadow_catcher=True)]
    camera = {"orbit": {"elevation": 30}}

    def picture(color):
        lights = [sun([1, -2, 0], 2, shadows=True)]
        scene = job(objects, ["color"], camera, (96, 96), {"samples": samples}, lights=lights)
        scene["scene"] |= {"background": color, "ambient": [0.5] * 3}
        return render({**scene, **extra})["color"].astype(float)

    clear = picture("transparent")
    alpha = clear[..., 3:] / 255
    assert ((alpha > 0.1) & (alpha < 0.9)).sum() > 100
    expected = clear[..., :3] * alpha + np.multiply(background, 1 - alpha)
    assert np.abs(picture("#%02x%02x%02x" % background) - expected).max() < 1.5


@pytest.mark.parametrize("shape, turn", [("sphere", 0), ("cylinder", 90), ("torus", 90)])
def test_a_default_shape_is_round_at_1024_pixels(render, shape, turn):
    camera = {**HEAD_ON, "ortho_height": 1.024}
    scene = job([{"shape": shape, "rotation": [turn, 0, 0]}], ["id"], camera, (1024, 1024))
    ids = render(scene)["id"]
    radius = np.hypot(*(np.mgrid[:1024, :1024] - 511.5))
    assert ids[(radius > 490) & (radius < 499.7)].all() and not ids[radius > 500.01].any()


def test_small_spheres_and_those_with_segments_stay_coarse(render):
    def vertices(size, **fields):
        scene = job([ball([0, 0, 0], size, **fields)], ["id"], HEAD_ON, (1024, 1024))
        return render(scene).done["stats"]["vertices"]

    assert vertices(0.1) == vertices(2, segments=32) < vertices(2)


STILL_LIFE = [
    floor(6, material=MATTE),
    ball([-0.6, 0.5, 0], material={"metallic": 1, "emission": [0.1, 0, 0]}),
    {"shape": "box", "position": [0.7, 0.3, 0], "scale": 0.6, "material": {"color_map": "m.png"}},
]
PANE = wall(-1, 1, y=0.5, material={"color": "#3366ff80", "alpha_mode": "blend"})
LIGHTS = [sun([1, -2, -1], 2, shadows=True), lamp([1, 2, 1], 3, shadows=True)]
LIGHTS += [lamp([0, 1, 1], 1, range=2)]
CAMERA = {"position": [1, 3, 3], "look_at": [0, 0, 0]}
MAP = {"m.png": png(np.random.default_rng(1).integers(0, 255, (16, 16, 4), np.uint8))}
CHANNELS = ["color", "radiance", "albedo", "emission", "ssao", "normal", "depth", "id", "uv"]
CHANNELS += ["light_count", "target1", "normal_error"]


def still_life(objects, outputs, samples, lights=LIGHTS):
    options = {"samples": samples, "ssao": True, "tone_map": "neutral"}
    return job(objects, outputs, CAMERA, (96, 72), options, lights=lights, environment="studio")


@settings(max_examples=10)
@given(st.lists(st.sampled_from(CHANNELS), min_size=1, max_size=2, unique=True), st.booleans())
@pytest.mark.parametrize("samples", [1, 4])
def test_no_channel_depends_on_which_others_are_asked_for(render, samples, asked, blended):
    objects = STILL_LIFE + [PANE] * blended
    everything = render(still_life(objects, CHANNELS, samples, LIGHTS[2:]), MAP)
    few = render(still_life(objects, asked, samples, LIGHTS[2:]), MAP)
    for name in asked:
        assert np.array_equal(few[name], everything[name]), name


UNSEEN = {
    "blended": [{"shape": "box", "position": [2, 3, 9], "material": PANE["material"]}],
    "mirror": [ball([2, 3, 9], material=MIRROR)],
    "stray": [{"shape": "box", "position": [1e12, 0, 0]}],
    "stray on the left": [{"shape": "box", "position": [-1e12, 0, 0]}],
    "mapped": [ball([40, 9, 60], 50, material={"color_map": "m.png"})] * 9,
}


@pytest.mark.parametrize("lights", [LIGHTS, LIGHTS[2:]], ids=["shadows", "multisampled"])
@pytest.mark.parametrize("unseen", UNSEEN)
def test_an_object_that_nothing_sees_changes_nothing(render, unseen, lights):
    alone, together = (
        render(still_life(STILL_LIFE + more, ["color", "depth"], 4, lights), MAP)
        for more in ([], UNSEEN[unseen])
    )
    assert np.count_nonzero(alone["depth"]) > 3000
    assert np.array_equal(alone["color"], together["color"])
    assert np.array_equal(alone["depth"], together["depth"])


def test_something_far_away_in_view_leaves_what_is_near(render):
    objects = [floor(200, -1), ball([0, 0, -3]), ball([0, 3e11, -1e12], 1e11)]
    result = render(job(objects, ["id", "depth"], size=(64, 48)))
    assert set(np.unique(result["id"])) == {0, 1, 2, 3} and result["id"][-1].all()


@pytest.mark.parametrize(
    "thing, cause",
    [
        ({"shape": "box", "scale": 0}, "a scale of zero"),
        ({"shape": "plane", "scale": [0, 1, 1], "rotation": [20, 30, 40]}, "a scale of zero"),
        ({"mesh": {"positions": [0, 0, 0, 1, 1, 1, 2, 2, 2]}}, "its faces have no area"),
    ],
)
def test_an_object_without_area_is_warned_of(render, thing, cause):
    (warning,) = render(job([thing], ["id"], HEAD_ON, (8, 8))).warnings
    assert "scene.objects[0]" in warning and cause in warning


def test_a_flattened_box_is_still_seen(render):
    result = render(job([{"shape": "box", "scale": [1, 1, 0]}], ["id"], HEAD_ON, (8, 8)))
    assert result["id"].any() and not result.warnings


@pytest.mark.parametrize("mode", ["opaque", "blend"])
def test_exposure_makes_lit_surfaces_bloom_and_not_unlit_ones(render, mode):
    def glow(material):
        objects = [ball([0, 0, -3], material={**material, "alpha_mode": mode})]
        scene = job(objects, ["color"], size=(64, 64), settings={"exposure": 8}, lights=[])
        return render({**scene, "post": ["bloom"]})["color"][32, 12:17, 3].max()

    assert glow({"color": [0.9, 0.9, 0.9, 0.9], "unlit": True}) == 0
    assert glow({"color": [0, 0, 0, 0.9], "emission": [0.9] * 3}) > 20


@pytest.mark.once
def test_bands_report_the_counts_of_a_whole_frame(render):
    objects = [wall(3), ball([0, 0, -2], segments=16), ball([0, 0, 9])]
    banded, whole = (
        render(job(objects, ["id:png16"], size=(side, side))).done["stats"] for side in (4100, 64)
    )
    assert (banded["draws"], banded["vertices"]) == (2, whole["vertices"])
