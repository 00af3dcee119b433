"""An even spot, and the size of shadow maps."""

import math

import numpy as np
import pytest

from stage import MATTE, ball, floor, from_above, job, middle, sun, wall


@pytest.mark.parametrize("reach", [{}, {"range": 100}])
@pytest.mark.parametrize("distance", [0.5, 7])
def test_an_even_spot_is_as_bright_at_any_distance(render, distance, reach):
    spot = {"type": "spot", "intensity": math.pi, "inner_angle": 20, "even": True, **reach}
    scene = job([wall(distance, material=MATTE)], ["radiance"], size=(9, 9), lights=[spot])
    assert middle(render(scene)["radiance"])[0] == pytest.approx(0.5, abs=0.02)


def test_a_small_shadow_map_gives_the_same_shadow(client):
    objects = [floor(material=MATTE), ball((1, 1, 0))]
    lights = [sun((-1, -1, 0), shadows=True)]
    settings = {"shadow_size": 256}
    scene = job(objects, ["radiance"], from_above(9, 2), (100, 100), settings, lights=lights)
    maps = [t for t in client.plan(scene)["targets"] if t["name"].startswith("shadow maps")]
    assert [target["width"] for target in maps] == [256]
    left = client.render(scene)["radiance"][:, :50, 0]
    half_ellipse = math.pi * 25 * 25 * math.sqrt(2) / 2
    assert np.sum(left < left.max() / 2) == pytest.approx(half_ellipse, rel=0.05)
