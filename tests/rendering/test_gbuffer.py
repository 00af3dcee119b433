"""The layouts, their bytes and their errors, and materials as the channels show them."""

import numpy as np
import pytest

from image_files import png
from stage import (
    AT_ORIGIN,
    HEAD_ON,
    MATTE,
    MIRROR,
    ball,
    degrees_between,
    floor,
    job,
    lamp,
    linear,
    middle,
    sun,
    wall,
)

# Mean and worst error in degrees, of directions spread evenly over the sphere.
LAYOUTS = {
    "octahedral64": (64, 0.34, 0.94),
    "spherical64": (64, 0.37, 5.1),
    "xyz96": (96, 0.17, 0.39),
    "precise96": (96, 0.0013, 0.0037),
}


def measure_ball(render, layout):
    camera = {**AT_ORIGIN, "ortho_height": 1.01}
    outputs = ["normal_error", "normal", "position", "id"]
    return render(
        job([ball([0, 0, -2], segments=512)], outputs, camera, (700, 700), {"gbuffer": layout})
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_normal_error_of_each_layout(render, layout):
    bits, mean, worst = LAYOUTS[layout]
    result = measure_ball(render, layout)
    covered = result["id"] > 0
    true_normal = (result["position"][covered] - [0, 0, -2]) * 2
    error = result["normal_error"][covered]
    # A pixel near the rim stands for more of the sphere.
    by_area = np.average(error, weights=1 / np.maximum(true_normal[:, 2], 0.02))
    assert (by_area, error.max()) == pytest.approx((mean, worst), rel=0.15)
    assert np.abs(degrees_between(result["normal"][covered], true_normal) - error).max() < 0.02
    assert result.done["stats"]["bits_per_pixel"] == bits


@pytest.mark.parametrize(
    "layout, target1, target2",
    [
        ("octahedral64", [127, 127, 125, 51], [0, 0, 0, 0]),
        ("spherical64", [128, 255, 125, 51], [0, 0, 0, 0]),
        ("xyz96", [127, 127, 125, 51], [254, 0, 0, 0]),
        ("precise96", [127, 127, 125, 51], [255, 255, 0, 0]),
    ],
)
def test_the_bytes_are_as_status_describes_them(client, layout, target1, target2):
    sheet = wall(2, 1, material={"color": "#c86432", "metallic": 0.5, "roughness": 0.2})
    outputs = ["target0", "target1", "target2", "raw_depth"]
    camera = {**AT_ORIGIN, "near": 1, "far": 4}
    result = client.render(job([sheet], outputs, camera, (64, 48), {"gbuffer": layout}))
    assert middle(result["target0"]).tolist() == [200, 100, 50, 255]
    assert middle(result["target1"]).tolist() == target1
    assert middle(result["target2"]).tolist() == target2
    assert middle(result["raw_depth"]) == pytest.approx(1 / 3)  # near (far - z) / (z (far - near))
    assert not any(result[name][0, 0].any() for name in outputs)
    described = client.ask({"op": "status", "id": 2})["layouts"][layout]
    assert len(described["targets"]) * 32 == described["bits_per_pixel"] == LAYOUTS[layout][0]
    assert bool(result.warnings) == (described["bits_per_pixel"] == 64)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_light(render, layout):
    def lit(gbuffer):
        scene = job(
            [ball([0, 0, -2], material={"roughness": 0.8})],
            ["radiance"],
            size=(160, 120),
            settings={"gbuffer": gbuffer},
            lights=[sun([1, -1, -1], 1)],
        )
        return render(scene)["radiance"]

    assert np.abs(lit(layout) - lit("precise96")).max() < np.radians(LAYOUTS[layout][2]) * 0.4


def test_maps_reach_their_channels(render):
    texels = {
        "color": [200, 100, 50],
        "finish": [0, 102, 153],
        "shade": [51, 0, 0],
        "glow": [0, 188, 255],
    }
    files = {
        f"{name}.png": png(np.full((2, 2, 3), value, np.uint8)) for name, value in texels.items()
    }
    material = {
        "color": [0.5, 1, 1],
        "color_map": "color.png",
        "metallic_roughness_map": "finish.png",
        "occlusion_map": "shade.png",
        "emission_map": "glow.png",
        "emission": [4, 4, 4],
    }
    outputs = ["albedo", "metallic", "roughness", "occlusion", "emission"]
    result = render(job([wall(2, material=material)], outputs, size=(4, 4)), files)
    assert middle(result["albedo"]) == pytest.approx(linear([200, 100, 50]) * [0.5, 1, 1], rel=0.01)
    assert [middle(result[name]) for name in outputs[1:4]] == pytest.approx(
        [0.6, 0.4, 0.2], abs=1e-6
    )
    assert middle(result["emission"]) == pytest.approx(4 * linear([0, 188, 255]), rel=5e-3)


def test_occlusion_dims_ambient_light_only(render):
    files = {"shade.png": png(np.full((2, 2), 51, np.uint8))}
    for light, share in (({"ambient": [1, 1, 1]}, 0.2), ({"lights": [sun()]}, 1)):
        plain, occluded = (
            render(job([wall(2, material=material)], ["radiance"], size=(4, 4), **light), files)
            for material in ({}, {"occlusion_map": "shade.png"})
        )
        assert occluded["radiance"] == pytest.approx(plain["radiance"] * share, rel=1e-4)


def test_a_cut_out_is_a_hole_in_every_channel(render):
    files = {"mask.png": png(np.array([[[255] * 4] * 32 + [[255, 255, 255, 0]] * 32], np.uint8))}
    cut = wall(1, 2, material={"color_map": "mask.png", "alpha_mode": "mask"})
    for outputs in (["id"], ["id", "color"]):
        ids = render(job([cut, wall(2)], outputs), files)["id"]
        assert (ids[:, :320] == 1).all() and (ids[:, 320:] == 2).all()


def veil(distance, color, **fields):
    return wall(distance, material={"color": color, "alpha_mode": "blend", "unlit": True}, **fields)


@pytest.mark.parametrize("samples", [1, 4])
def test_blended_surfaces_are_laid_back_to_front(render, samples):
    layers = [veil(1, [1, 0, 0, 0.5]), veil(4, [1, 1, 1, 1]), veil(2, [0, 1, 0, 0.25])]
    solid = wall(3, material={"color": [0, 0, 1], "unlit": True})
    result = render(
        job([*layers, solid], ["radiance", "color"], size=(8, 8), settings={"samples": samples})
    )
    assert middle(result["radiance"]) == pytest.approx([0.5, 0.125, 0.375], abs=1e-3)
    assert linear(middle(result["color"])[:3]) == pytest.approx([0.5, 0.125, 0.375], abs=4e-3)


@pytest.mark.parametrize("threshold, seen", [(0.2, 1), (0.5, 2), (0.7, 3)])
def test_blended_surfaces_count_in_data_from_the_threshold(render, threshold, seen):
    objects = [veil(1, [1, 1, 1, 0.3]), veil(2, [1, 1, 1, 0.5]), wall(3)]
    result = render(
        job(objects, ["id", "depth"], size=(8, 8), settings={"alpha_threshold": threshold})
    )
    assert (result["id"] == seen).all() and result["depth"] == pytest.approx(seen)


@pytest.mark.parametrize("method", ["tiled", "volumes"])
def test_blended_surfaces_get_the_same_lights(render, method):
    lights = [sun([1, 0, -1], 1, shadows=True), lamp([0, 0, -1.5], 1, range=1)]

    def lit(mode):
        objects = [
            wall(2, material={"alpha_mode": mode, "roughness": 0.6}),
            ball([0, 0, -1.4], 0.2),
        ]
        scene = job(
            objects, ["radiance"], size=(160, 120), settings={"lighting": method}, lights=lights
        )
        return render(scene)["radiance"]

    assert np.mean(np.abs(lit("blend") - lit("opaque")) > 0.005) < 0.005


def test_an_alpha_that_has_no_effect_is_warned_of(render):
    (warning,) = render(
        job([wall(2, material={"color": "#ff000080"})], ["color"], size=(2, 2))
    ).warnings
    assert "scene.objects[0].material.color" in warning and "alpha_mode" in warning


def test_a_blended_material_that_is_opaque_needs_no_sorting(render):
    def color(mode):
        material = {"alpha_mode": mode, "roughness": 1}
        bubble = ball([0, 0, 1], 0.4, material={"color": "#ff000080", "alpha_mode": "blend"})
        objects = [
            {"shape": "torus", "material": material},
            floor(4, -0.2, material=material),
            bubble,
        ]
        camera = {"orbit": {"azimuth": 200, "elevation": 15, "distance": 2}}
        return render(job(objects, ["color"], camera, (160, 120), lights=[sun([1, -2, 1], 2)]))[
            "color"
        ]

    assert np.mean(np.abs(color("blend").astype(int) - color("opaque")) > 8) < 0.005


def test_of_two_blended_shells_the_inner_is_drawn_first(render):
    shells = [
        ball([0, 0, -3], size, material={"color": color, "alpha_mode": "blend", "unlit": True})
        for size, color in ((2, [1, 0, 0, 0.5]), (1, [0, 0, 1, 0.5]))
    ]
    result = render(job(shells, ["radiance"], size=(9, 9)))
    assert middle(result["radiance"]) == pytest.approx([0.5, 0, 0.25], abs=1e-3)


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
