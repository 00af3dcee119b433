"""A CPU draws a large mesh in parts. A square of many triangles must look like one of two."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from image_files import png
from stage import AT_ORIGIN, job


def square(cells):
    """Two metres wide and three in front of the camera, with its triangles in blocks of 4×8."""
    steps = np.linspace(0, 1, cells + 1)
    uvs = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    positions = np.c_[2 * uvs[:, 0] - 1, 1 - 2 * uvs[:, 1], np.full(len(uvs), -3)]
    order = sorted(np.ndindex(cells, cells), key=lambda cell: (cell[0] // 4, cell[1] // 8))
    corners = np.array([0, cells + 1, 1, 1, cells + 1, cells + 2])
    indices = np.concatenate([row * (cells + 1) + column + corners for row, column in order])
    return {"positions": positions.tolist(), "uvs": uvs.tolist(), "indices": indices.tolist()}


MANY, TWO = square(32), square(1)


@pytest.mark.parametrize("side", [4, 64, 700])
def test_the_parts_show_the_same_texture(render, side):
    texels = np.zeros((256, 256, 3), np.uint8)
    texels[:8, :8] = texels[120:128, 120:128] = 255  # at the seam, and at four blocks' corner
    camera = {**AT_ORIGIN, "ortho_height": 2}
    things = ({"mesh": mesh, "material": {"emission_map": "glow.png"}} for mesh in (MANY, TWO))
    many, two = (
        render(job([thing], ["emission"], camera, (side, side)), {"glow.png": png(texels)})[
            "emission"
        ]
        for thing in things
    )
    assert two.max() > 0 and np.abs(many - two).max() <= 0.02 * two.max()


@given(x=st.floats(-0.8, 0.8), y=st.floats(-0.8, 0.8), turn=st.floats(-1, 1))
def test_no_part_in_view_is_left_out(render, x, y, turn):
    camera = {"position": [x, y, -2.8], "look_at": [x + turn, y, -3], "fov": 70, "near": 0.15}
    many, two = (render(job([{"mesh": m}], ["depth"], camera, (64, 48))) for m in (MANY, TWO))
    assert two["depth"].any()
    assert np.count_nonzero(np.abs(many["depth"] - two["depth"]) > 1e-3) <= 2
