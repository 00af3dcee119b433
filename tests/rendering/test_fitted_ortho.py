"""A camera's `"ortho_height": "fit"`."""

import math

import numpy as np
import pytest

from stage import job

BLOCK = {"shape": "box", "name": "block", "scale": [4, 1, 2], "position": [10, 20, 30]}
FRONT = {"orbit": {"azimuth": 0, "elevation": 0}}


def shot(camera, objects=(BLOCK,), size=(80, 60), **top):
    return job(list(objects), ["id"], {"ortho_height": "fit", **camera}, size, top=top)


def border(ids):
    return np.concatenate([ids[0], ids[-1], ids[:, 0], ids[:, -1]])


@pytest.mark.parametrize(
    "camera, size, height",
    [
        (FRONT, (80, 60), 1.1 * 4 * 60 / 80),
        (FRONT, (200, 20), 1.1),
        ({**FRONT, "margin": 0.5}, (200, 20), 1.5),
        ({"orbit": {"azimuth": 0, "elevation": 90, "distance": 9}, "margin": 0}, (200, 20), 2),
        ({"position": [10, 20, 90]}, (200, 20), 1.1),
        ({"position": [10, 21, 90], "look_at": [10, 21, 0], "margin": 0}, (200, 20), 3),
        ({"pose": [[1, 0, 0, 10], [0, 1, 0, 19], [0, 0, 1, 50], [0, 0, 0, 1]]}, (200, 20), 3.3),
    ],
)
def test_the_height_is_the_subject_s_with_the_margin(render, camera, size, height):
    result = render(shot(camera, size=size))
    assert result.camera["ortho_height"] == pytest.approx(height) and not result.warnings
    assert result["id"].any()


def test_only_the_named_objects_are_fitted_and_the_reply_gives_the_same_picture(render):
    objects = [BLOCK, {"shape": "plane", "scale": 100, "position": [10, 19.5, 30]}]
    result = render(shot({"fit": ["block"]}, objects))
    rows, columns = np.nonzero(result["id"] == 1)
    assert max(np.ptp(rows) / 60, np.ptp(columns) / 80) == pytest.approx(1 / 1.1, abs=0.03)
    assert np.array_equal(render(shot(result.camera, objects))["id"], result["id"])


MOVES = [{"objects": {"block": {"position": [x, 20, 30]}}} for x in (7, 10, 13)]


@pytest.mark.parametrize(
    "frames, height",
    [({"turntable": 7}, math.hypot(4, 2)), ({"spin": 7}, math.hypot(4, 2)), (MOVES, 10)],
)
def test_one_height_serves_a_whole_sequence(render, frames, height):
    result = render(shot(FRONT, size=(60, 60), frames=frames))
    for frame in result.frames:
        assert frame["id"].header["camera"]["ortho_height"] == pytest.approx(1.1 * height, rel=0.03)
        assert frame["id"].array.any() and not border(frame["id"].array).any()


@pytest.mark.parametrize("objects", [[], [{"mesh": {"mode": "points", "positions": [[1, 2, 3]]}}]])
def test_a_subject_without_a_size_gets_a_metre(render, objects):
    result = render(shot({}, objects))
    assert result.camera["ortho_height"] == 1 and result["id"].sum() == len(objects)


def test_another_word_is_refused(refusal):
    error = refusal(shot({"ortho_height": "auto"}))
    assert error.path == "camera.ortho_height" and "fit" in error.message
