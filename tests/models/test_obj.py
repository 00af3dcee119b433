"""OBJ and MTL lines as exporters and people write them."""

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
    quadrants,
)
from image_files import png

UNIT = (0, 0, 1, 1)
UVS = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


def vertices(corners):
    return "".join(f"v {x} {y} {z}\n" for x, y, z in corners)


def tile(x):
    return vertices(np.add(SQUARE, [x, 0, 0])) + "f -4 -3 -2 -1\n"


def labels(render, headings, parts):
    """A row of squares, each after its heading."""
    text = "".join(f"{heading}\n{tile(x - 4)}" for x, heading in enumerate(headings))
    parts = {name: {"label": label} for name, label in parts.items()}
    image = look(render, text, "m.obj", outputs=["label"], parts=parts)["label"]
    return [at(image, x - 3.5, 0.5) for x in range(len(headings))]


@given(
    names=st.lists(st.sampled_from(["Dining Chair", "Dining Table", "é"]), min_size=1, max_size=8)
)
def test_objects_keep_their_whole_names_and_may_be_opened_again(render, names):
    parts = {name: 1 + names.index(name) for name in names}
    assert labels(render, [f"o {name}" for name in names], parts) == [parts[n] for n in names]


@pytest.mark.parametrize(
    "parts, expected",
    [({"A": 1, "B": 2}, [1, 1, 2, 0]), ({"A": 1, "wood": 3, "layer": 4}, [3, 1, 0, 4])],
)
def test_an_object_holds_its_groups(render, parts, expected):
    assert labels(render, ["o A\ng wood", "g steel", "o B", "g layer\no C"], parts) == expected


def test_a_material_and_a_line_go_on_across_what_interrupts_them(render):
    text = "mtllib m.mtl\nusemtl grey\no A\ng b\n" + tile(0).replace(" -2", " \\\n-2")
    result = look(render, text, "m.obj", {"m.mtl": b"newmtl grey\nKd 0.2\n"})
    assert_covers(result, UNIT)
    assert_color(result, 0.5, 0.5, [0.2] * 3)


@pytest.mark.parametrize(
    "libraries, library, written, stored",
    [
        ("mats/m.mtl", "mats/m.mtl", "-bm 1 t.png", "mats/t.png"),
        ("mats\\m.mtl", "mats/m.mtl", "..\\t.png", "t.png"),
        ("other.mtl my m.MTL", "my m.MTL", '"my t.png"', "my t.png"),
        ('"my m.mtl" # exported', "my m.mtl", "t.png # wood", "t.png"),
        ("m.mtl", "m.mtl", "tile #2.png", "tile #2.png"),
    ],
)
def test_libraries_and_maps_are_found(render, libraries, library, written, stored):
    text = f"mtllib {libraries}\n{vertices(SQUARE)}{UVS}usemtl a\nf 1/1 2/2 3/3 4/4\n"
    files = {
        "other.mtl": b"newmtl b\n",
        library: f"newmtl a\nmap_Kd {written}\n".encode(),
        stored: png(quadrants()),
    }
    result = look(render, text, "m.obj", files)
    assert_quadrants(result)
    assert result.warnings == []


def test_map_coordinates_keep_their_detail(render):
    origin = np.array([500_000.3, -50_000_000.7, 0])
    text = vertices(origin + SQUARE) + "f 1 2 3 4\n"
    assert_covers(look(render, text, "m.obj", position=list(-origin)), UNIT)


def tube(headings):
    """12 sides of radius 1, with a vertex at +Z. Each side comes after its heading."""
    angles = np.radians(30 * np.arange(12))
    text = vertices((np.sin(a), y, np.cos(a)) for a in angles for y in (-1, 1))
    for i, heading in enumerate(headings):
        a, b = 2 * i + 1, (2 * i + 2) % 24 + 1
        text += f"{heading}\nf {a} {b} {b + 1} {a + 1}\n"
    return text


@pytest.mark.parametrize(
    "headings, expected",
    [
        (["s 2"] * 12, [1, 27]),
        (["s on"] + [""] * 11, [1, 27]),
        (["s 1\nusemtl a", "g other\nusemtl b"] * 6, [1, 27]),
        (["s off"] * 12, [15, 15]),
        ([""] * 12, [15, 15]),
        (["s 1", "s 2"] * 6, [15, 15]),
        (["s 0"] * 2 + ["s 1"] * 10, [15, 15]),
        (["s 1"] * 11 + ["s 2"], [15, 29]),
        (["vn 1 0 0\ns 1"] * 12, [1, 27]),
    ],
)
def test_faces_of_one_smoothing_group_share_their_normals(render, headings, expected):
    job = {**front_job("m.obj", ["normal"]), "width": 320, "height": 240}
    job["camera"]["ortho_height"] = 2.4
    normals = render(job, {"m.obj": tube(headings).encode()})["normal"][120, [161, 205]]
    angles = np.degrees(np.arctan2(normals[:, 0], normals[:, 2]))
    np.testing.assert_allclose(angles, expected, atol=1)


def test_a_files_own_normals_and_uvs_outlast_smoothing(render):
    text = f"mtllib m.mtl\nusemtl a\ns 1\n{vertices(SQUARE)}{UVS}f 1/1 2/2 3/3 4/4\n"
    text += "vn 0.6 0 0.8\n" + vertices(np.add(SQUARE, [2, 0, 0])) + "f 5/1/1 6/2/-1 7/3/1 8/4/1\n"
    files = {"m.mtl": b"newmtl a\nmap_Kd t.png\n", "t.png": png(quadrants())}
    result = look(render, text, "m.obj", files)
    assert_quadrants(result)
    np.testing.assert_allclose(at(result["normal"], 0.5, 0.5), [0, 0, 1], atol=0.02)
    np.testing.assert_allclose(at(result["normal"], 2.5, 0.5), [0.6, 0, 0.8], atol=0.02)


GREY = (0.6, 0.6, 0.6)


@pytest.mark.parametrize("heading", ["", "g second\n"])
@pytest.mark.parametrize(
    "endings, comment, expected",
    [
        (["", "0 1 0"], "", [GREY, GREEN]),
        (["0 255 0", ""], "", [GREEN, GREY]),
        (["1 1 1", "255 0 0"], "", [(0, 0, 0), RED]),
        (["1 0 0 1", "1 1 0 1"], "", [RED, (1, 1, 0)]),
        (["255 0 0 255", "0 0 255 128"], "", [RED, BLUE]),
        (["1.0 0 1 0", "1.0 0 0 1"], "", [GREEN, BLUE]),
        (["1 0 1 0 1", "1 1 0 0 1"], "", [GREEN, RED]),
        (["1.0", "0.5"], "", [GREY, GREY]),
        (["", ""], "#MRGB " + 4 * "ffff0000" + "\n#MRGB " + 4 * "000000FF", [RED, BLUE]),
        (["", ""], "#MRGB " + 4 * "ff00ff00", [GREY, GREEN]),
    ],
)
def test_vertex_colours_however_they_are_written(render, heading, endings, comment, expected):
    text = "".join(
        f"v {x + 2 * i} {y} {z} {end}\n" for i, end in enumerate(endings) for x, y, z in SQUARE
    )
    result = look(render, f"{text}{comment}\nf 1 2 3 4\n{heading}f 5 6 7 8\n", "m.obj")
    assert_covers(result, UNIT, (2, 0, 3, 1))
    assert_color(result, 0.5, 0.5, expected[0])
    assert_color(result, 2.5, 0.5, expected[1])


def test_the_maps_of_used_materials_are_asked_for_together(refusal):
    text = f"mtllib m.mtl\n{vertices(SQUARE)}{UVS}usemtl a\nf 1/1 2/2 3/3 4/4\n"
    library = b"newmtl a\nmap_Kd -s 2 2 a.png\nbump b.png\nnewmtl unused\nmap_Kd c.png\n"
    error = refusal(front_job("m.obj"), {"m.obj": text.encode(), "m.mtl": library})
    assert sorted(error.reply["files"]) == ["a.png", "b.png"]
