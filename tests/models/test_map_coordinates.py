"""Models that lie millions of metres from the origin."""

import numpy as np
import pytest

from gltf_builder import SQUARE, assert_covers, bounds, look
from model_files import INDICES, MAP_FILES, MAP_POINT, UNIT, XYZ, ply


def test_a_scan_in_map_coordinates_keeps_its_detail(render):
    origin = np.array([500_000.3, 50_000_000.7, 0])
    vertices = ([p.replace("float", "double") for p in XYZ], origin + SQUARE)
    content = ply("binary_little_endian", vertex=vertices, face=([INDICES], [[(0, 1, 2, 3)]]))
    assert_covers(look(render, content, "m.ply", position=list(-origin)), UNIT)


@pytest.mark.parametrize("name", MAP_FILES)
def test_map_coordinates_keep_their_millimetres(render, name):
    parts = {"parts": {"tile": {"id": 9}}} if name[-3:] in ("dae", "fbx") else {}
    result = look(render, MAP_FILES[name], name, position=list(-MAP_POINT), **parts)
    np.testing.assert_allclose(bounds(result), [[0, 0, 0], [1, 1, 0]], atol=1e-4)
    assert_covers(result, UNIT)
