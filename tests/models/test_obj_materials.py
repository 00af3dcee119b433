"""OBJ with MTL: colours, maps and opacity, and what is missing."""

import numpy as np
import pytest

from gltf_builder import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    assert_color,
    assert_covers,
    assert_quadrants,
    at,
    front_job,
    look,
    warned,
)
from image_files import png
from model_files import OBJ, SHAPES, SRGB_128, TEXTURE, UNIT, untidy

ELL = [[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0]]


def look_at_obj(render, material, files=None, **fields):
    library = {"my square.mtl": f"newmtl paint\n{material}\n".encode()}
    return look(render, OBJ, "m.obj", {**library, **(files or {})}, **fields)


def test_obj_textures_are_upright_and_tr_1_is_opaque(render):
    result = look_at_obj(render, "Kd 0.8 0.8 0.8\nTr 1.000\nmap_Kd a b.png", TEXTURE)
    assert_covers(result, UNIT)
    assert_quadrants(result)
    assert result.warnings == []


def test_an_untidy_obj_reads_like_a_clean_one(render):
    files = {"my square.mtl": untidy("newmtl paint\nmap_Kd a b.png"), **TEXTURE}
    text = OBJ.replace("v 1 1 0", "v 1 1 0 # a corner")
    assert_quadrants(look(render, untidy(text), "M.OBJ", files))


@pytest.mark.parametrize(
    "options, colors",
    [
        ("-s 1 0.5", [BLUE, WHITE, BLUE, WHITE]),
        ("-blendu on -o 0.5 0 0", [GREEN, RED, WHITE, BLUE]),
        ("-o 0.5 0 0 -clamp on", [GREEN, GREEN, WHITE, WHITE]),
    ],
)
def test_mtl_options_place_a_map(render, options, colors):
    assert_quadrants(look_at_obj(render, f"map_Kd {options} a b.png", TEXTURE), colors)


def test_phong_becomes_a_non_metal(render):
    channels = ["albedo", "metallic", "roughness", "emission"]
    result = look_at_obj(render, "Kd 0.5 0 1\nKs 1 1 1\nNs 30\nKe 0 1 0", outputs=channels)
    for channel, value in zip(channels, [(0.5, 0, 1), 0, 0.5, GREEN]):
        assert_color(result, 0.5, 0.5, value, channel)


def test_mtl_may_give_roughness_and_metal(render):
    result = look_at_obj(render, "Pr 0.25\nPm 1", outputs=["metallic", "roughness"])
    assert_color(result, 0.5, 0.5, 1, "metallic")
    assert_color(result, 0.5, 0.5, 0.25, "roughness")


@pytest.mark.parametrize("line", ["d 0.25", "Tr 0.75"])
def test_obj_transparency_blends(render, line):
    color = look_at_obj(render, line, outputs=["color"])["color"]
    assert at(color, 0.5, 0.5)[3] == pytest.approx(64, abs=1)


@pytest.mark.parametrize(
    "lines",
    [
        *(f"map_d {name}.png" for name in ("grey", "white", "black", "full", "unset")),
        "map_Kd leaf.png",
        "map_Kd leaf.png\nmap_d leaf.png",
        "map_Kd grey.png\nmap_d white.png",
    ],
)
def test_the_shape_in_a_colour_or_opacity_map_cuts_out(render, lines):
    assert_covers(look_at_obj(render, lines, SHAPES), (0, 0, 0.5, 1))


def test_an_alpha_that_is_empty_throughout_is_no_opacity(render):
    assert_covers(look_at_obj(render, "map_Kd unset.png", SHAPES), UNIT)


@pytest.mark.parametrize("keyword", ["map_Kd", "map_d"])
def test_a_partly_clear_map_blends(render, keyword):
    color = look_at_obj(render, f"{keyword} veil.png", SHAPES, outputs=["color"])["color"]
    assert at(color, 0.5, 0.5)[3] == pytest.approx(64, abs=1)


@pytest.mark.parametrize("keyword", ["map_Kd", "map_d", "bump"])
def test_a_map_that_cannot_be_read_costs_only_itself(render, keyword):
    result = look_at_obj(render, f"{keyword} broken.png", SHAPES)
    assert_covers(result, UNIT)
    assert warned(result, "broken.png")


@pytest.mark.parametrize(
    "pixels, slopes",
    [
        (np.full((8, 8, 3), (204, 128, 230)), (0.75, 0)),
        # A rise of 32/255 of the depth, 4 texels, for each texel rightwards; then downwards.
        (np.tile(32 * np.arange(8), (8, 1)), (-0.5, 0)),
        (np.tile(32 * np.arange(8), (8, 1)).T, (0, 0.5)),
    ],
)
def test_a_bump_map_may_hold_normals_or_heights(render, pixels, slopes):
    result = look_at_obj(render, "map_Bump bump.png", {"bump.png": png(pixels)})
    normal = at(result["normal"], 0.5, 0.5)
    np.testing.assert_allclose(normal[:2] / normal[2], slopes, atol=0.04)


def test_a_missing_mtl_is_asked_for_and_then_a_warning(render, refusal):
    error = refusal(front_job("m.obj"), {"m.obj": OBJ.encode()})
    assert (error.code, error.reply["files"]) == ("missing_files", ["my square.mtl"])
    result = look(render, OBJ, "m.obj", {"my square.mtl": None})
    assert_covers(result, UNIT)
    assert warned(result, "my square.mtl")


def test_what_an_obj_lacks_gets_a_warning(render):
    files = {"my square.mtl": b"newmtl other\n"}
    assert warned(look(render, OBJ, "m.obj", files), '"paint"')
    assert warned(look(render, OBJ.partition("usemtl")[0], "m.obj", files), "no faces")


def test_obj_objects_are_parts(render):
    result = look_at_obj(render, "Kd 1 1 1", parts={"tile": {"id": 9}})
    assert at(result["id"], 0.5, 0.5) == 9


def test_obj_vertex_colours_are_srgb_and_concave_faces_keep_their_shape(render):
    text = "".join(f"v {x} {y} {z} 1 0.502 0\n" for x, y, z in np.roll(ELL, -2, axis=0))
    result = look(render, text + "f -6 -5 -4 -3 -2 -1", "m.obj")
    assert_covers(result, (0, 0, 2, 1), (0, 0, 1, 2))
    assert_color(result, 0.5, 0.5, (1, SRGB_128, 0))
