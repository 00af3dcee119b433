"""Blended surfaces are composed in order at each pixel, and cut-outs keep their colour and their
coverage."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from image_files import png
from stage import WHITE_UNLIT, ball, floor, job, linear, middle, sun, wall

HEAD_ON = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho_height": 2.4}
SEE_THROUGH = {"unlit": True, "alpha_mode": "blend", "double_sided": True}
RED, BLUE = [1, 0, 0, 0.5], [0, 0, 1, 0.5]


def sheets(depths, colors, half=1):
    """One mesh of squares that face +Z."""
    corners = [(-half, -half), (half, -half), (half, half), (-half, half)]
    mesh = {
        "positions": [[x, y, z] for z in depths for x, y in corners],
        "indices": [4 * i + k for i in range(len(depths)) for k in (0, 1, 2, 0, 2, 3)],
        "colors": [list(color) for color in colors for _ in corners],
    }
    return {"mesh": mesh, "material": SEE_THROUGH}


def composed(depths, colors):
    result = np.zeros(3)
    for _, color in sorted(zip(depths, map(tuple, colors))):
        result = result * (1 - color[3]) + np.multiply(color[:3], color[3])
    return result


def head_on(objects, outputs=("radiance",), size=(320, 240), samples=1, background="#000000"):
    return job(objects, outputs, HEAD_ON, size, {"samples": samples}, background=background)


@pytest.mark.parametrize("samples", [1, 4, 9])
def test_one_mesh_is_composed_by_depth_and_not_by_its_order(render, samples):
    objects = [sheets([0.5, 0], [RED, BLUE])]
    result = render(head_on(objects, ["radiance", "color"], samples=samples))
    np.testing.assert_allclose(result["radiance"][25:215, 65:255] - [0.5, 0, 0.25], 0, atol=1e-5)
    assert linear(middle(result["color"])) == pytest.approx([0.5, 0, 0.25], abs=4e-3)


share = st.integers(1, 99).map(lambda n: n / 100)


@given(
    st.dictionaries(st.integers(-99, 99), st.tuples(share, share, share, share), min_size=1),
    st.sampled_from([1, 4]),
    st.integers(0, 3),
)
def test_any_layers_in_any_meshes_give_the_over_operator(render, layers, samples, cut):
    depths, colors = [z / 100 for z in layers], list(layers.values())
    parts = [sheets(depths[s], colors[s]) for s in (slice(cut), slice(cut, None)) if depths[s]]
    radiance = render(head_on(parts, size=(8, 6), samples=samples))["radiance"]
    assert middle(radiance) == pytest.approx(composed(depths, colors), abs=1e-4)


@pytest.mark.parametrize("count, size", [(3000, (8, 6)), (40, (320, 240))])
def test_deep_lists_and_more_fragments_than_one_buffer_holds(render, count, size):
    random = np.random.default_rng(1)
    depths = (random.permutation(count) / count).tolist()
    colors = np.c_[random.random((count, 3)), np.full(count, 3 / count)].tolist()
    result = render(head_on([sheets(depths, colors, half=2)], size=size))
    np.testing.assert_allclose(result["radiance"] - composed(depths, colors), 0, atol=1e-4)
    assert not result.warnings


def test_more_layers_than_a_list_holds_are_warned_of(render):
    depths = np.linspace(0, 1, 17000).tolist()
    result = render(head_on([sheets(depths, [RED] * len(depths))], size=(2, 2)))
    assert "more than 16384 blended surfaces" in result.warnings[0]
    assert middle(result["radiance"]) == pytest.approx([1, 0, 0], abs=1e-4)


def pane(color, turn=0, **fields):
    material = {**SEE_THROUGH, "color": color}
    return {**wall(0, 2, material=material), "rotation": [90, turn, 0], **fields}


@pytest.mark.parametrize("samples", [1, 4])
def test_panes_that_cross_change_places(render, samples):
    objects = [pane(RED, 30), pane(BLUE, -30)]
    scene = head_on(objects, size=(321, 240), samples=samples)
    row = render(scene)["radiance"][100]
    np.testing.assert_allclose(row[90:160] - [0.5, 0, 0.25], 0, atol=1e-5)
    np.testing.assert_allclose(row[161:230] - [0.25, 0, 0.5], 0, atol=1e-5)
    if samples == 4:
        assert row[160] == pytest.approx([0.375, 0, 0.375], abs=1e-5)


def test_a_shell_lies_both_before_and_behind_what_it_encloses(render):
    shell = ball([0, 0, 0], 2, material={**SEE_THROUGH, "color": RED})
    radiance = render(head_on([shell, pane(BLUE, scale=0.5)]))["radiance"]
    assert middle(radiance) == pytest.approx(composed([-1, 0, 1], [RED, BLUE, RED]), abs=1e-5)


@pytest.mark.parametrize("samples", [1, 4])
def test_decals_lie_on_their_surface_in_the_order_given(render, samples):
    base = {**pane([0, 1, 0, 1], 40), "material": {**WHITE_UNLIT, "color": [0, 1, 0]}}
    objects = [base, pane(BLUE, 40, scale=1.5), pane(RED, 40, scale=1)]
    radiance = render(head_on(objects, samples=samples))["radiance"]
    np.testing.assert_allclose(radiance[75:165, 125:195] - [0.5, 0.25, 0.25], 0, atol=1e-4)


def test_triangles_in_one_plane_of_a_mesh_lie_in_their_order(render):
    decals = sheets([0, 0], [BLUE, RED])
    decals["mesh"]["positions"][4:] = np.multiply(decals["mesh"]["positions"][4:], 0.77).tolist()
    radiance = render(head_on([{**decals, "rotation": [20, 35, 0]}]))["radiance"]
    np.testing.assert_allclose(radiance[90:150, 130:190] - [0.5, 0, 0.25], 0, atol=1e-5)


def test_an_opaque_edge_before_a_pane_leaves_no_gap(render):
    objects = [pane([1, 1, 1, 0.99]), ball([0, 0, 1], 1, material=WHITE_UNLIT)]
    color = render(head_on(objects, ["color"], samples=4, background="transparent"))["color"]
    assert color[30:210, 70:250].min() >= 252


def test_depth_is_the_same_with_and_without_color(render):
    veil = wall(1, material={**SEE_THROUGH, "color": [1, 1, 1, 0.997]})
    for outputs in (["depth"], ["depth", "color"]):
        scene = job([veil, wall(2)], outputs, size=(8, 8), settings={"alpha_threshold": 1})
        assert render(scene)["depth"] == pytest.approx(2)


def test_a_frame_without_blended_surfaces_has_no_forward_pass(render):
    hidden = ball([0, 0, 9], material={**SEE_THROUGH, "color": RED})
    stages = render(job([wall(2), hidden], ["color"], size=(8, 8))).done["stats"]["stage_ms"]
    assert "forward" not in stages and "resolve" not in stages


def bars(opaque, period, side=512):
    pixels = np.zeros((side, side, 4), np.uint8)
    pixels[:, np.arange(side) % period < opaque] = 255
    return {"bars.png": png(pixels)}


def fence(mode, distance, side=0.5):
    material = {"unlit": True, "alpha_mode": mode, "color_map": "bars.png"}
    return wall(distance, side, material=material)


@pytest.mark.parametrize("distance", [0.05, 2])
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("mode", ["mask", "blend"])
def test_clear_texels_do_not_darken(render, mode, samples, distance):
    scene = job([fence(mode, distance)], ["radiance"], size=(320, 240), background="#ffffff")
    scene["settings"]["samples"] = samples
    assert render(scene, bars(6, 8))["radiance"].min() > 0.985


@pytest.mark.parametrize("pixels", [16, 32, 45, 64])
@pytest.mark.parametrize("opaque", [5, 11])
def test_thin_bars_keep_their_coverage(render, opaque, pixels):
    """At 16 and 32 pixels, every pixel's centre has the same place among the bars."""
    scene = head_on([fence("mask", 0, pixels / 100)], ["id", "color"], background="transparent")
    result = render(scene, bars(opaque, 16))
    assert np.count_nonzero(result["id"]) / pixels**2 == pytest.approx(opaque / 16, abs=0.04)
    scene["settings"]["samples"] = 4
    alpha = render(scene, bars(opaque, 16))["color"][..., 3]
    assert alpha.sum() / 255 / pixels**2 == pytest.approx(opaque / 16, abs=0.04)


@pytest.mark.parametrize("side", [16, 200, 2048])
@pytest.mark.parametrize("gradual", [False, True])
def test_a_wide_cut_has_a_straight_edge_at_any_size(render, side, gradual):
    pixels = np.full((side, side, 4), 255, np.uint8)
    across = (np.arange(side) + 0.5) / side
    pixels[..., 3] = np.round(255 * (1 - across)) if gradual else 255 * (across < 0.5)
    scene = head_on([{**fence("mask", 0, 2), "position": [0.003, 0, 0]}], ["id"])
    ids = render(scene, {"bars.png": png(pixels)})["id"][25:215]
    assert (ids[:, 70:160] == 1).all() and not ids[:, 161:250].any()
    assert len(set(ids[:, 160])) == 1


def test_an_opacity_map_keeps_hidden_colours_out_too(render):
    stripes = png(np.tile(np.uint8(255 * (np.arange(512) % 8 < 6)), (512, 1)))
    corners = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
    files = {
        "leaf.obj": f"mtllib leaf.mtl\nusemtl leaf\n{corners}f 1/1 2/2 3/3 4/4\n".encode(),
        "leaf.mtl": b"newmtl leaf\nmap_Kd color.png\nmap_d shape.png\n",
        "color.png": stripes,
        "shape.png": stripes,
    }
    leaf = {"model": "leaf.obj", "material": {"unlit": True}}
    result = render(head_on([leaf], ["radiance", "id"], background="#ffffff"), files)
    assert result["radiance"].min() > 0.985
    assert np.count_nonzero(result["id"]) == pytest.approx(7500, abs=300)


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
