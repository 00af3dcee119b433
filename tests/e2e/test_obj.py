"""OBJ and MTL lines as exporters and people write them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gltf_builder import (
    SQUARE,
    assert_color,
    assert_covers,
    assert_quadrants,
    at,
    look,
    png,
    quadrants,
)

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
