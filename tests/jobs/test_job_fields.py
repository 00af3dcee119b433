"""Fields of a job that no technique's own tests show at work."""

import numpy as np
import pytest

from image_files import png
from stage import AT_ORIGIN, WHITE_UNLIT, ball, floor, in_space, job, middle, wall

SMALL = (64, 48)
CORNER = [floor(), wall(2)]
INTO_THE_CORNER = {"position": [0, 1, 0], "look_at": [0, 0, -2]}


def test_fov_is_vertical(render):
    result = render(job([wall(2, side=2)], ["id"], {**AT_ORIGIN, "fov": 90}, SMALL))
    assert result["id"].sum() == 24 * 24
    assert result.camera["intrinsics"]["fy"] == pytest.approx(24)


def test_a_view_space_position_is_relative_to_the_camera(render):
    camera = {"position": [5, 1, 0], "look_at": [0, 1, 0]}
    thing = {"shape": "box", "position": [0, 1, 0]}
    result = render(job([thing], [in_space("position", "view")], camera, (65, 49)))
    assert middle(result["position_view"]) == pytest.approx([0, 0, -4.5], abs=1e-4)


@pytest.mark.parametrize("cutoff, kept", [(0.29, True), (0.31, False)])
def test_alpha_cutoff_decides_what_a_mask_keeps(render, cutoff, kept):
    material = {"color": [1, 1, 1, 0.3], "alpha_mode": "mask", "alpha_cutoff": cutoff}
    assert render(job([wall(2, material=material)], ["id"], size=SMALL))["id"].all() == kept


def test_a_frame_replaces_ambient_environment_and_background(render):
    """A white surface under uniform light reflects all of it."""
    green = png(np.full((8, 16, 3), (0, 255, 0), np.uint8))
    frames = [
        {},
        {"ambient": [0, 0, 0.5], "background": "transparent"},
        {"ambient": [0, 0, 0], "environment": "green.png"},
    ]
    scene = job([ball([0, 0, -3])], ["radiance", "color"], size=SMALL, top={"frames": frames})
    scene["scene"].update(ambient=[1, 0, 0], background="#000000")
    shown = render(scene, {"green.png": green}).frames
    lit = [middle(frame["radiance"].array) for frame in shown]
    np.testing.assert_allclose(lit, [[1, 0, 0], [0, 0, 0.5], [0, 1, 0]], atol=0.03)
    assert [frame["color"].array[0, 0].tolist() for frame in shown] == [[0] * 3, [0] * 4, [0] * 3]


def test_more_ssao_samples_and_the_blur_each_lessen_its_noise(render):
    def noise(**ssao):
        settings = {"ssao": {"radius": 0.4, **ssao}}
        image = render(job(CORNER, ["ssao"], INTO_THE_CORNER, (160, 120), settings))["ssao"]
        return image[:, 40:120].std(axis=1).max()  # the corner is the same all along a row

    few = noise(samples=8, blur=False)
    assert noise(samples=128, blur=False) < few / 2 and noise(samples=8, blur=True) < few / 2


def test_a_mesh_in_map_coordinates_keeps_its_detail(render):
    corners = np.array([[0, 0, -3], [1.25, 0, -3], [0, 0.75, -3]])
    origin = np.array([500_000.3, 50_000_000.7, 0])
    near, far = (
        render(job([{"mesh": {"positions": (corners + o).tolist()}, "position": list(-o)}], ["id"]))
        for o in (np.zeros(3), origin)
    )
    assert near["id"].any() and np.array_equal(near["id"], far["id"])


def test_a_small_thing_on_a_vast_floor_is_not_clipped(render):
    thing = ball([0, 0.005, 0], 0.01, material=WHITE_UNLIT)
    small, vast = (
        render(job([thing, floor(side, shadow_catcher=True)], ["id"], {}, SMALL))["id"] == 1
        for side in (1, 100_000)
    )
    assert small.any() and abs(vast.sum() - small.sum()) < 0.05 * small.sum()


def test_a_camera_that_sees_nothing_gets_a_warning(render):
    assert render(job([ball([0, 0, 3])], ["id"], size=SMALL)).warnings == [
        "no object is in the camera's view"
    ]
    assert render(job([], ["id"], size=SMALL)).warnings == []
