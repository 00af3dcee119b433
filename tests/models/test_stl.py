"""STL, text and binary."""

import numpy as np
import pytest

from gltf_builder import BLUE, GREEN, RED, assert_color, assert_covers, at, look
from model_files import UNIT, binary_stl, text_stl, untidy


@pytest.mark.parametrize(
    "content",
    [
        binary_stl(),
        binary_stl(b"{"),
        binary_stl(b"") + b"\n",
        text_stl(),
        untidy(text_stl().upper()),
    ],
    ids=["binary", "brace", "padded", "text", "untidy"],
)
def test_stl_is_shaded_by_its_faces_and_not_its_stated_normals(render, content):
    result = look(render, content, "m.STL")
    assert_covers(result, UNIT)
    np.testing.assert_allclose(at(result["normal"], 0.5, 0.5), [0, 0, 1], atol=0.02)


@pytest.mark.parametrize(
    "header, stored, color",
    [
        (b"VisCAM", 0x8000 | 31 << 10, RED),
        (b"COLOR=\0\xff\0\xff", 31 << 10, BLUE),
        (b"COLOR=\0\xff\0\xff", 0x8000, GREEN),
    ],
)
def test_stl_colours_follow_either_convention(render, header, stored, color):
    assert_color(look(render, binary_stl(header, stored), "m.stl"), 0.5, 0.5, color)
