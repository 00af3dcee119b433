"""Lenses with distortion, against OpenCV's own projections."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from image_files import png
from stage import AT_ORIGIN, WHITE_UNLIT, ball, degrees_between, in_space, job, wall

SIZE = (160, 120)
PINHOLE = {"fx": 130, "fy": 124, "cx": 83.2, "cy": 57.6}
BARREL = {**PINHOLE, "distortion": [-0.3, 0.1, 0.002, -0.003, -0.01]}
WIDE = {"fx": 40, "fy": 41, "model": "fisheye", "distortion": [0.01, -0.004, 0.001, -0.0001]}
LENSES = {
    "barrel": BARREL,
    "pincushion": {**PINHOLE, "distortion": [0.4, 0.1, 0, 0]},
    "rational": {**PINHOLE, "fx": 70, "fy": 70, "distortion": [0.6, -0.1, 0, 0, 0, 0.95, 0, -0.03]},
    "prism and tilt": {
        **PINHOLE,
        "distortion": [[-0.1, 0, 0, 0, 0, 0, 0, 0, 0.01, -0.004, 0.02, 0.003, 0.05, -0.08]],
    },
    "fisheye": {**PINHOLE, "model": "fisheye", "distortion": [[0.05], [-0.02], [0.01], [-0.002]]},
    "fisheye of 170 degrees": {**WIDE, "fx": 68, "fy": 68},
}
ROOM = {"shape": "box", "scale": [6, 5, 8], "material": {"double_sided": True}}


def through(lens, objects, outputs, **fields):
    return job(objects, outputs, {**AT_ORIGIN, "intrinsics": lens}, SIZE, **fields)


def project(lens, points):
    """Points in view space, in front of the camera."""
    centre = lens.get("cx", (SIZE[0] - 1) / 2), lens.get("cy", (SIZE[1] - 1) / 2)
    matrix = np.array([[lens["fx"], 0, centre[0]], [0, lens["fy"], centre[1]], [0, 0, 1]], float)
    model = cv2.fisheye if lens.get("model") == "fisheye" else cv2
    seen = (np.reshape(points, (-1, 1, 3)) * [1, -1, -1]).astype(float)
    terms = np.ravel(lens["distortion"]).astype(float)
    pixels = model.projectPoints(seen, np.zeros(3), np.zeros(3), matrix, terms)[0]
    return pixels.reshape(*np.shape(points)[:-1], 2)


def project_all_around(lens, points):
    """The fisheye's formula, which OpenCV applies only in front of the camera."""
    across = np.hypot(points[..., 0], points[..., 1])
    angle = np.arctan2(across, -points[..., 2])
    radius = angle * np.polyval([*lens["distortion"][::-1], 1], angle**2)
    scale = np.array([lens["fx"], -lens["fy"]]) * (radius / across)[..., None]
    return points[..., :2] * scale + (np.array(SIZE) - 1) / 2


def misses(pixels):
    return np.linalg.norm(pixels - np.dstack(np.meshgrid(*map(range, SIZE))), axis=-1)


@pytest.mark.parametrize("name", LENSES)
def test_every_pixel_is_filled_with_the_point_that_projects_to_it(render, name):
    result = render(through(LENSES[name], [ROOM], ["position", "depth", "id"]))
    assert result["id"].all() and not result.warnings
    assert misses(project(LENSES[name], result["position"])).max() < 0.25
    assert np.allclose(result["depth"], -result["position"][..., 2], atol=1e-4)
    assert np.allclose(np.abs(result["position"] / [3, 2.5, 4]).max(-1), 1, atol=1e-3)


@settings(max_examples=12)
@given(st.floats(-0.5, 0.5), st.floats(-0.2, 0.2), st.floats(-0.02, 0.02), st.floats(60, 400))
def test_any_lens_is_right_wherever_it_is_filled(render, k1, k2, p, focal):
    lens = {**PINHOLE, "fx": focal, "fy": focal, "distortion": [k1, k2, p, -p]}
    result = render(through(lens, [ROOM], ["position", "id"]))
    seen = result["id"] > 0
    assert seen[40:80, 60:100].all() and seen.all() == (not result.warnings)
    assert misses(project(lens, result["position"]))[seen].max() < 0.25


def test_a_fisheye_sees_behind_itself_in_the_cameras_own_axes(render):
    outputs = [in_space("position", "view"), in_space("normal", "view"), "depth", "distance"]
    whole = through(WIDE, [ROOM], outputs)
    whole["camera"]["look_at"] = [1, 0, 0]
    result = render(whole)
    points = result["position_view"]
    assert misses(project_all_around(WIDE, points)).max() < 0.25 and not result.warnings
    assert np.allclose(result["depth"], -points[..., 2], atol=1e-4) and result["depth"].min() < -2
    assert np.allclose(result["distance"], np.linalg.norm(points, axis=-1), rtol=1e-5)
    walls = points / [4, 2.5, 3]
    clear = np.sort(np.abs(walls))[..., 1] < 0.98
    inwards = np.where(np.abs(walls) > 0.99, -np.sign(walls), 0)
    assert degrees_between(result["normal_view"], inwards)[clear].max() < 2


@pytest.mark.parametrize("lens", [BARREL, WIDE])
def test_ids_and_depth_are_never_blended_and_one_sample_agrees_with_them(render, lens):
    black = {"color": "#000000", "unlit": True}
    objects = [wall(2, 1, 0.4, 0.3, id=100, material=WHITE_UNLIT), wall(4, 6, material=black, id=7)]
    result = render(through(lens, objects, ["id", "depth", "color"]))
    ids = result["id"]
    assert {7, 100} <= set(ids.flat) <= {0, 7, 100}
    assert np.allclose(result["depth"], np.select([ids == 100, ids == 7], [2, 4]), atol=1e-3)
    assert (result["color"][..., 0] == 255 * (ids == 100)).all()


@pytest.mark.parametrize("lens", [BARREL, WIDE])
def test_a_smooth_picture_covers_what_opencv_projects(render, lens):
    card = wall(2, 1, 0.5, 0.3, material={"color": "#ff8000", "unlit": True})
    result = render(through(lens, [card], ["color", "radiance"], settings={"samples": 4}))
    side = np.linspace(-0.5, 0.5, 50)
    ends = np.full(50, 0.5)
    outline = np.hstack([[side, -ends], [ends, side], [-side, ends], [-ends, -side]]).T + [0.5, 0.3]
    corners = project(lens, np.column_stack([outline, np.full(200, -2)]))
    expected = cv2.moments(corners.astype(np.float32))
    alpha = result["color"][..., 3] / 255
    for coverage in alpha, result["radiance"][..., 0].astype(float):
        found = cv2.moments(coverage)
        assert found["m00"] == pytest.approx(expected["m00"], rel=0.02)
        for axis in "m10", "m01":
            middle = expected[axis] / expected["m00"]
            assert found[axis] / found["m00"] == pytest.approx(middle, abs=0.1)
    assert (result["color"][alpha > 0][:, :3] == (255, 128, 0)).all()
    assert ((alpha > 0.1) & (alpha < 0.9)).sum() > 10


@pytest.mark.parametrize("name", ["barrel", "prism and tilt", "wide"])
def test_a_background_image_fills_the_frame_as_it_is(render, name):
    x, y = np.meshgrid(*map(range, SIZE))
    photo = np.dstack([x * 1.5, y * 2, 128 + 100 * np.sin(x / 9) * np.sin(y / 9)]).astype("u1")
    whole = through(LENSES.get(name, WIDE), [], ["color"], background={"image": "photo.png"})
    picture = render(whole, {"photo.png": png(photo)})["color"]
    assert np.abs(picture.astype(int) - photo).max() <= 3


def test_a_model_that_folds_over_leaves_the_pixels_beyond_empty(render):
    lens = {"fx": 100, "fy": 100, "distortion": [-0.3, 0, 0, 0]}
    result = render(through(lens, [ROOM], ["position", "id"]))
    radii = misses((np.array(SIZE) - 1) / 2)
    fold = 100 * 2 / 3 / np.sqrt(0.9)  # the greatest of r - 0.3 r^3
    assert result["id"][radii < fold - 0.1].all() and not result["id"][radii > fold].any()
    assert misses(project(lens, result["position"]))[result["id"] > 0].max() < 0.25
    assert len(result.warnings) == 1 and "folds over" in result.warnings[0]


def test_the_camera_of_the_reply_gives_the_same_image_and_zeros_are_a_pinhole(render):
    whole = job([ball((1, 0, 0)), ball((0, 0, 2))], ["depth"], {"intrinsics": WIDE}, SIZE)
    first = render(whole)
    again = render({**whole, "camera": first.camera})
    assert np.allclose(again["depth"], first["depth"], atol=1e-5)
    plain, zeros = ({**PINHOLE, **terms} for terms in ({}, {"distortion": [0] * 5}))
    depths = [render({**whole, "camera": {"intrinsics": lens}})["depth"] for lens in (plain, zeros)]
    assert np.array_equal(*depths)


def test_points_and_lines_keep_their_size_in_pixels(render):
    def stroke(mode, positions, **material):
        return {"mesh": {"mode": mode, "positions": positions}, "material": material}

    objects = [
        stroke("points", [[0, 0, -2]], point_size=8),
        stroke("lines", [[-0.3, 0.2, -2], [0.3, 0.2, -2]], line_width=5),
        stroke("lines", [[-0.3, -0.2, -2], [0.3, -0.25, -2]]),
    ]
    ids = render(through(BARREL, objects, ["id"]))["id"]
    assert (ids == 1).any(0).sum() == pytest.approx(8, abs=1)
    widths = [(ids[:, 70:95] == line).sum(0).mean() for line in (2, 3)]
    assert widths == pytest.approx([5, 1], rel=0.15)


def test_a_blur_keeps_its_radius(render):
    lens = {**PINHOLE, "distortion": [-0.01, 0, 0, 0]}
    whole = through(lens, [wall(2, 9, 4.5, material=WHITE_UNLIT)], ["color"])
    alpha = render({**whole, "post": [{"effect": "blur", "radius": 5}]})["color"][60, :, 3] / 255
    assert np.diff(alpha).max() == pytest.approx(1 / 11, rel=0.1)


@pytest.mark.parametrize(
    "lens, post, code, words",
    [
        ({**PINHOLE, "distortion": [0.1, 0.2]}, [], "invalid_job", "not 2: k1, k2, p1, p2"),
        ({**WIDE, "distortion": [0] * 5}, [], "invalid_job", "a fisheye has 4 terms"),
        ({**WIDE, "cx": 5000}, [], "invalid_job", "no direction lands"),
        ({**PINHOLE, "distortion": [-1e18, 1e18, 1e18, 0]}, [], "invalid_job", "check the terms"),
        (WIDE, ["bloom"], "unsupported", "seams bloom would show"),
    ],
)
def test_a_lens_that_cannot_be_drawn_is_refused(refusal, lens, post, code, words):
    error = refusal(through(lens, [ROOM], ["color"], top={"post": post}))
    assert (error.code, error.path) == (code, "camera.intrinsics.distortion")
    assert words in error.message
