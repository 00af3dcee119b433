"""Four samples are shaded once for each surface that they show, and a cut-out cuts each of them."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from image_files import png
from stage import AT_ORIGIN, WHITE_UNLIT, job, linear, sun, wall

FOUR = {"samples": 4}
BYTES = st.tuples(*[st.sampled_from([0, 1, 127, 128, 254, 255]) | st.integers(0, 255)] * 3)


def across_a_seam(render, left, right):
    """Two walls in one plane meet in the middle of the second of three pixels."""
    walls = [wall(9, 40, x=-20, material=left), wall(9, 40, x=20, material=right)]
    camera = {**AT_ORIGIN, "ortho_height": 1}
    scene = job(walls, ["radiance"], camera, (3, 1), FOUR, lights=[sun([0.6, 0, -1], 2)])
    return render(scene)["radiance"][0]


@given(left=BYTES, right=BYTES)
@example(left=(255, 0, 0), right=(0, 0, 0))
@example(left=(0, 255, 0), right=(0, 0, 1))
def test_a_seam_between_any_two_colours_shows_their_mean(render, left, right):
    colours = [{"color": "#%02x%02x%02x" % side, "unlit": True} for side in (left, right)]
    seam = across_a_seam(render, *colours)[1]
    mean = (linear(left) + linear(right)) / 2
    alike = abs(np.subtract(left, right)).max() < 6  # one of these may stand for both
    slack = abs(linear(left) - mean) if alike else 0
    assert (abs(seam - mean) <= slack + 1e-3).all()


@pytest.mark.parametrize(
    "difference",
    [{"roughness": 1}, {"metallic": 1}, {"unlit": True}, {"emission": [0, 0.5, 0]},
     {"sheen_color": [1, 1, 1], "sheen_roughness": 1}],
)
def test_one_property_is_enough_to_make_a_seam(render, difference):
    plain = {"color": "#808080", "roughness": 0.5}
    left, seam, right = across_a_seam(render, plain, {**plain, **difference})
    assert abs(left - right).max() > 0.005
    assert seam == pytest.approx((left + right) / 2, abs=5e-4)


@pytest.mark.parametrize("source", ["vertices", "gradual map", "sharp map"])
def test_a_slanting_cut_covers_the_samples_that_an_edge_would(render, source):
    def coverage(left, right, material, **attributes):
        corners = [[left, -20, 0], [right, -20, 0], [right, 20, 0], [left, 20, 0]]
        mesh = {"positions": corners, "indices": [0, 1, 2, 0, 2, 3], **attributes}
        sheet = {"mesh": mesh, "material": material, "position": [0.1, 0, -5],
                 "rotation": [0, 0, 38]}
        camera = {**AT_ORIGIN, "ortho_height": 16}
        scene = job([sheet], ["color"], camera, (16, 16), FOUR, background="transparent")
        return np.round(render(scene, {"cut.png": png(pixels)})["color"][..., 3] / 63.75)

    pixels = np.full((64, 64, 4), 255, np.uint8)
    step = 5 if source == "gradual map" else 255
    pixels[..., 3] = np.clip(127.5 + step * (31.5 - np.arange(64)), 0, 255)
    cut = {**WHITE_UNLIT, "alpha_mode": "mask"}
    if source == "vertices":
        found = coverage(-20, 20, cut, colors=[[1, 1, 1, alpha] for alpha in (1, 0, 0, 1)])
    else:
        uvs = [[0, 1], [1, 1], [1, 0], [0, 0]]
        found = coverage(-20, 20, {**cut, "color_map": "cut.png"}, uvs=uvs)
    expected = coverage(-20, 0, WHITE_UNLIT)
    assert set(np.unique(expected)) == {0, 1, 2, 3, 4}
    # A map's cut may be off by a tenth of a texel.
    assert abs(found - expected).max() <= 1 and np.count_nonzero(found != expected) <= 6
