"""A shape without `segments` gets as many as make it look round."""

import numpy as np
import pytest

from stage import HEAD_ON, ball, job


@pytest.mark.parametrize("shape, turn", [("sphere", 0), ("cylinder", 90), ("torus", 90)])
def test_a_default_shape_is_round_at_1024_pixels(render, shape, turn):
    camera = {**HEAD_ON, "ortho_height": 1.024}
    scene = job([{"shape": shape, "rotation": [turn, 0, 0]}], ["id"], camera, (1024, 1024))
    ids = render(scene)["id"]
    radius = np.hypot(*(np.mgrid[:1024, :1024] - 511.5))
    assert ids[(radius > 490) & (radius < 499.7)].all() and not ids[radius > 500.01].any()


def test_small_spheres_and_those_with_segments_stay_coarse(render):
    def vertices(size, **fields):
        scene = job([ball([0, 0, 0], size, **fields)], ["id"], HEAD_ON, (1024, 1024))
        return render(scene).done["stats"]["vertices"]

    assert vertices(0.1) == vertices(2, segments=32) < vertices(2)
