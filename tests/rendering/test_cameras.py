"""Placing the camera, framing, and sequences of frames."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stage import AT_ORIGIN, WHITE_UNLIT, ball, floor, job, middle, sun, wall

CRATE = {"shape": "box", "scale": [2, 1, 0.5], "position": [4, 1, -2], "name": "crate"}


def extent(ids):
    """How far the objects reach from the image's middle, where its border is 1."""
    rows, columns = np.nonzero(ids)
    height, width = ids.shape
    return (
        max(np.abs((columns + 0.5) / width - 0.5).max(), np.abs((rows + 0.5) / height - 0.5).max())
        * 2
    )


@pytest.mark.parametrize(
    "camera, field",
    [
        ({"position": [1, 2, 3], "look_at": [1, 2, 3]}, ("camera.look_at", "camera.position")),
        ({"pose": np.diag([1, 0, 1, 1]).tolist()}, ("camera.pose",)),
        ({"pose": np.diag([1, -1, 1, 1]).tolist()}, ("camera.pose",)),
        ({"from_model": 0}, ("camera.from_model",)),
    ],
)
def test_a_camera_that_cannot_be_names_its_field(refusal, camera, field):
    error = refusal(job([CRATE], ["color"], camera))
    assert error.code == "invalid_job" and error.path in field


@pytest.mark.parametrize("side", [1, -1])
def test_looking_straight_down_or_up_needs_no_up(render, side):
    camera = {"position": [0, 5 * side, 0], "look_at": [0, 0, 0]}
    ids = render(job([ball([0, 0, 0]), ball([1.5, 0, 0])], ["id"], camera))["id"]
    assert middle(ids) == 1 and np.nonzero(ids == 2)[1].min() > 320


def test_the_smallest_job_is_framed_lit_and_anti_aliased(render):
    color = render({"scene": {"objects": [CRATE]}})["color"]
    assert color.shape == (720, 1280, 4)
    assert extent(color[..., 3]) == pytest.approx(1 / 1.1, abs=0.01)
    assert {0, 64, 127, 128, 191, 255} >= set(np.unique(color[..., 3])) > {0, 255}
    assert 120 < color[color[..., 3] == 255][:, :3].mean() < 250


@given(
    scale=st.sampled_from([1e-5, 1, 3e4]),
    azimuth=st.floats(0, 360),
    elevation=st.floats(-90, 90),
    margin=st.floats(0.05, 1),
    size=st.sampled_from([(200, 100), (100, 200)]),
)
def test_framing_leaves_just_the_margin(render, scale, azimuth, elevation, margin, size):
    camera = {"orbit": {"azimuth": azimuth, "elevation": elevation}, "margin": margin}
    ids = render(job([ball([3 * scale, 0, 0], scale)], ["id"], camera, size))["id"]
    assert extent(ids) == pytest.approx(1 / (1 + margin), abs=0.025)


def test_fit_names_what_is_framed_and_catchers_are_left_out(render):
    alone = render(job([CRATE], ["id"], {})).camera["pose"]
    assert render(job([CRATE, floor(90)], ["id"], {"fit": ["crate"]})).camera["pose"] == alone
    assert render(job([CRATE, floor(shadow_catcher=True)], ["id"], {})).camera["pose"] == alone
    assert render(job([CRATE, floor(90)], ["id"], {})).camera["pose"] != alone


def test_an_orbit_turns_from_z_towards_x(render):
    orbit = {"azimuth": 90, "elevation": 30, "distance": 2, "target": [1, 1, 1]}
    pose = np.array(render(job([CRATE], ["id"], {"orbit": orbit})).camera["pose"])
    assert pose[:3, 3] == pytest.approx([1 + 3**0.5, 2, 1])


@pytest.mark.parametrize(
    "camera",
    [
        {},
        {"ortho_height": 3},
        {"position": [7, 3, 1], "intrinsics": {"fx": 90, "fy": 110, "cx": 60, "cy": 70}},
        {
            "pose": [
                [0.7071, 0, -0.7071, 7],
                [0, -1, 0, 1],
                [-0.7071, 0, -0.7071, 1],
                [0, 0, 0, 1],
            ],
            "axes": "opencv",
        },
    ],
)
def test_a_frames_camera_sent_back_gives_the_same_bytes(render, camera):
    scene = job([CRATE], ["color:png", "depth"], camera, (160, 120), {"samples": 4})
    frame = render({**scene, "frames": {"turntable": 7}}).frames[3]
    again = render({**scene, "camera": frame["color"].header["camera"]}).frames[0]
    assert frame["depth"].array.any()
    assert (again["color"].data, again["depth"].data) == (frame["color"].data, frame["depth"].data)


def test_a_turntable_keeps_the_object_in_view_at_one_distance(render):
    result = render(job([CRATE], ["id"], {}, (160, 120), top={"frames": {"turntable": 36}}))
    assert len(result.frames) == result.done["frames"] == 36
    extents = [extent(frame["id"].array) for frame in result.frames]
    assert 0.85 < max(extents) < 0.92
    eyes = np.array([f["id"].header["camera"]["pose"] for f in result.frames])[:, :3, 3] - [
        4,
        1,
        -2,
    ]
    assert np.linalg.norm(eyes, axis=1) == pytest.approx(np.linalg.norm(eyes[0]))
    azimuths = np.degrees(np.unwrap(np.arctan2(eyes[:, 0], eyes[:, 2])))
    assert np.diff(azimuths) == pytest.approx(10)


def test_moving_objects_are_framed_once_for_the_sequence(render):
    frames = [{"objects": {"ball": {"position": [x, 0, 0]}}} for x in (-3, 0, 5)]
    result = render(job([ball([0, 0, 0], name="ball")], ["id"], {}, top={"frames": frames}))
    assert len({str(frame["id"].header["camera"]["pose"]) for frame in result.frames}) == 1
    assert all(0 < extent(frame["id"].array) < 0.95 for frame in result.frames)


def test_each_frame_changes_the_job_and_not_the_frame_before(render):
    frames = [
        {"objects": {"sheet": {"material": {"color": "#ff0000"}}}},
        {},
        {"objects": {"sheet": {"visible": False}}, "background": "#0000ff"},
        {"objects": {"sheet": {"material": {"unlit": False}}}, "lights": []},
        {"objects": {"sheet": {"material": {"unlit": False}}}, "lights": [sun(intensity=100)]},
        {"camera": {**AT_ORIGIN, "look_at": [0, 0, 1]}},
    ]
    sheet = wall(2, name="sheet", material=WHITE_UNLIT)
    result = render(
        job([sheet], ["color"], size=(8, 8), background="#00ff00", top={"frames": frames})
    )
    assert [middle(frame["color"].array).tolist() for frame in result.frames] == [
        [255, 0, 0],
        [255, 255, 255],
        [0, 0, 255],
        [0, 0, 0],
        [255, 255, 255],
        [0, 255, 0],
    ]


def test_files_of_later_frames_are_asked_for_before_the_first(refusal):
    frames = [
        {},
        {"objects": {"crate": {"material": {"color_map": "a.png"}}}, "environment": "b.hdr"},
    ]
    error = refusal(job([CRATE], ["color"], top={"frames": frames}))
    assert error.code == "missing_files" and sorted(error.reply["files"]) == ["a.png", "b.hdr"]


def test_animating_a_scene_without_animation_says_so(refusal):
    error = refusal(job([CRATE], ["id"], top={"frames": {"animate": {"fps": 30}}}))
    assert (error.code, error.path) == ("invalid_job", "frames.animate")


def test_an_empty_scene_shows_its_background(render):
    result = render(job([], ["color", "depth"], {}, (8, 8), {"ssao": True}, background="#10203080"))
    assert (result["color"] == [16, 32, 48, 128]).all() and not result["depth"].any()


def test_a_fitted_orthographic_camera_stands_clear_of_the_floor(render):
    camera = {"ortho_height": 3, "fit": ["ball"]}
    assert render(job([ball([0, 0.5, 0], name="ball"), floor(99)], ["id"], camera))["id"].all()
