"""PLY, text and binary."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import (
    BLUE,
    GREEN,
    RED,
    SQUARE,
    assert_color,
    assert_covers,
    assert_quadrants,
    at,
    front_job,
    look,
    warned,
)
from image_files import png
from model_files import ENCODINGS, INDICES, RGB, SRGB_128, TEXTURE, UNIT, XYZ, ply, ply_square


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("kind, full", [("uchar", 255), ("ushort", 65535), ("float", 1.0)])
def test_ply_vertex_colours_are_srgb(render, encoding, kind, full):
    properties = [*XYZ, "double quality", *(p.replace("uchar", kind) for p in RGB)]
    rows = [[*position, 7, full, type(full)(full * 0.502), 0] for position in SQUARE]
    content = ply(encoding, vertex=(properties, rows), face=([INDICES], [[(0, 1, 2, 3)]]))
    result = look(render, content, "m.PLY")
    assert_covers(result, UNIT)
    assert_color(result, 0.5, 0.5, (1, SRGB_128, 0))


def test_ply_faces_keep_their_own_colours(render):
    faces = [[(0, 1, 2), 255, 0, 0], [(0, 2, 3), 0, 0, 255]]
    content = ply(vertex=(XYZ, SQUARE), face=([INDICES, *RGB], faces))
    result = look(render, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"), "m.ply")
    assert_color(result, 0.8, 0.2, RED)
    assert_color(result, 0.2, 0.8, BLUE)


def test_ply_textures_use_the_uvs_of_vertices_or_faces(render):
    comment, face = "TextureFile a b.png", (0, 1, 2, 3)
    vertices = ([*XYZ, "float s", "float t"], [[*p, *p[:2]] for p in SQUARE])
    faces = ([INDICES, "list uchar float texcoord"], [[face, (0, 0, 1, 0, 1, 1, 0, 1)]])
    for content in (
        ply(comment=comment, vertex=vertices, face=([INDICES], [[face]])),
        ply(comment=comment, vertex=(XYZ, SQUARE), face=faces),
    ):
        assert_quadrants(look(render, content, "m.ply", TEXTURE))


@pytest.mark.parametrize("comment", ["TextureFile   a b.png ", '\tTextureFile\t"a b.png"'])
def test_a_ply_textures_name_may_be_padded(render, comment):
    vertices = ([*XYZ, "float s", "float t"], [[*p, *p[:2]] for p in SQUARE])
    content = ply(comment=comment, vertex=vertices, face=([INDICES], [[(0, 1, 2, 3)]]))
    assert_quadrants(look(render, content, "m.ply", TEXTURE))


@given(st.lists(st.integers(-1, 2), min_size=1, max_size=4), st.sampled_from(ENCODINGS))
def test_each_ply_face_has_the_texture_that_it_numbers(render, numbers, encoding):
    colors = [RED, GREEN, BLUE, (0.6, 0.6, 0.6)]
    files = {f"{i}.png": png([[255 * np.array(colors[i])]]) for i in range(3)}
    positions = [np.add(p, [x, 0, 0]) for x in range(len(numbers)) for p in SQUARE]
    rows = [[range(4 * x, 4 * x + 4), 8 * [0.5], n] for x, n in enumerate(numbers)]
    faces = ([INDICES, "list uchar float texcoord", "int texnumber"], rows)
    comment = "\ncomment ".join(f"TextureFile {name}" for name in files)
    content = ply(encoding, comment, vertex=(XYZ, positions), face=faces)
    result = look(render, content, "m.ply", files)
    for x, number in enumerate(numbers):
        assert_color(result, x + 0.5, 0.5, colors[number])


def test_each_row_of_a_text_ply_starts_on_a_new_line(render):
    content = ply(vertex=(XYZ, SQUARE), face=([INDICES], [[(0, 1, 2)], [(0, 2, 3)]]))
    header, rows = content.split(b"end_header\n")
    for change in (b"\n", b" 3 1 0\n"), (b"\n", b" "), (b" ", b"\n"):
        assert_covers(look(render, header + b"end_header\n" + rows.replace(*change), "m.ply"), UNIT)


def test_ply_strips_are_split_at_minus_one(render):
    positions = SQUARE + [[x + 2, y, z] for x, y, z in SQUARE]
    strips = ([INDICES], [[(0, 1, 3, 2, -1, 4, 5, 7, 6)]])
    result = look(render, ply(vertex=(XYZ, positions), tristrips=strips), "m.ply")
    assert_covers(result, UNIT, (2, 0, 3, 1))


@given(st.lists(st.integers(1, 3), min_size=2, max_size=4), st.integers(0, 20), st.booleans())
def test_a_concave_ply_face_covers_its_outline(render, heights, start, reverse):
    outline = [[len(heights), 0, 0], [0, 0, 0]]
    for x, height in enumerate(heights):
        outline += [[x, height, 0], [x + 1, height, 0]]
    order = np.roll(range(len(outline)), start)[:: -1 if reverse else 1]
    result = look(render, ply(vertex=(XYZ, outline), face=([INDICES], [[order]])), "m.ply")
    assert_covers(result, *[(x, 0, x + 1, height) for x, height in enumerate(heights)])


def test_a_point_cloud_has_its_colours_and_skips_holes(render):
    rows = [[1 / 16, 1 / 16, 0, 0, 255, 0], [np.nan] * 3 + [0] * 3, [33 / 16, 1 / 16, 0, 255, 0, 0]]
    result = look(render, ply(vertex=(XYZ + RGB, rows), face=([INDICES], [])), "m.ply")
    assert_color(result, 1 / 16, 1 / 16, GREEN)
    assert_color(result, 33 / 16, 1 / 16, RED)
    assert at(result["id"], 1, 1 / 16) == 0 and warned(result, "not finite")


def test_more_faces_than_the_header_declares_get_a_warning(render):
    content = ply("ascii", vertex=(XYZ, SQUARE), face=([INDICES], [[(0, 1, 2)]]))
    assert look(render, content, "m.ply").warnings == []
    assert warned(look(render, content + b"\n3 0 2 3\n", "m.ply"), "more than its header")


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_a_text_ply_file_may_have_any_line_ends(render, line_end):
    assert_covers(look(render, ply_square().replace(b"\n", line_end), "a.ply"), (0, 0, 1, 1))


def test_a_damaged_ply_header_line_is_not_taken_for_a_comment(refusal):
    content = ply_square().replace(b"property list", "property\N{NO-BREAK SPACE}list".encode())
    assert "line 9 of the PLY header" in refusal(front_job("a.ply"), {"a.ply": content}).message
