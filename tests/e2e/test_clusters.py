"""A CPU draws a large mesh in parts. A square of many triangles must look like one of two."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stage import AT_ORIGIN, job, linear, png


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


def emission(render, mesh, texels, side, **material):
    thing = {"mesh": mesh, "material": {"emission_map": "glow.png", **material}}
    scene = job([thing], ["emission"], {**AT_ORIGIN, "ortho_height": 2}, (side, side))
    return render(scene, {"glow.png": png(texels)})["emission"]


def spots(side, places):
    texels = np.zeros((side, side, 3), np.uint8)
    for row, column, component in places:
        texels[row % side, column % side, component] = 255
    return texels


PLACES = st.lists(st.tuples(*[st.integers(0, 255)] * 2, st.integers(0, 2)), min_size=1, max_size=3)


@given(side=st.sampled_from([37, 128, 203]), places=PLACES)
def test_every_lit_texel_of_an_emission_map_shows(render, side, places):
    texels = spots(side, places)
    assert np.abs(emission(render, MANY, texels, side) - linear(texels)).max() < 0.01


@pytest.mark.parametrize("side", [4, 16, 64, 700])
@pytest.mark.parametrize("uv_scale", [1, 2.5])
def test_filtering_carries_a_glow_into_the_next_triangles(render, side, uv_scale):
    texels = np.zeros((256, 256, 3), np.uint8)
    texels[:8, :8] = texels[120:128, 120:128] = 255  # at the seam, and at four blocks' corner
    many, two = (emission(render, mesh, texels, side, uv_scale=uv_scale) for mesh in (MANY, TWO))
    assert two.max() > 0 and np.abs(many - two).max() <= 0.02 * two.max()


@given(x=st.floats(-0.8, 0.8), y=st.floats(-0.8, 0.8), turn=st.floats(-1, 1))
def test_no_part_in_view_is_left_out(render, x, y, turn):
    camera = {"position": [x, y, -2.8], "look_at": [x + turn, y, -3], "fov": 70, "near": 0.15}
    many, two = (render(job([{"mesh": m}], ["depth"], camera, (64, 48))) for m in (MANY, TWO))
    assert two["depth"].any()
    assert np.count_nonzero(np.abs(many["depth"] - two["depth"]) > 1e-3) <= 2
