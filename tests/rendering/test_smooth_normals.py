"""A mesh's `"normals": "smooth"`."""

import numpy as np
import pytest

import deferd
from stage import HEAD_ON, degrees_between, job

LONGITUDE, LATITUDE = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0, np.pi, 13))
# Its seam and its poles repeat their vertices, and the seam faces the camera.
GLOBE = np.dstack(
    [np.sin(LATITUDE) * np.sin(LONGITUDE), np.cos(LATITUDE), np.sin(LATITUDE) * np.cos(LONGITUDE)]
).reshape(-1, 3)
CORNERS = (np.arange(12)[:, None] * 25 + np.arange(24)).reshape(-1, 1)
TRIANGLES = (CORNERS + [0, 25, 26, 0, 26, 1]).reshape(-1, 3)


def normals_of(server, **mesh):
    scene = job([{"mesh": mesh}], ["normal", "position", "id"], HEAD_ON, (64, 64))
    scene["settings"]["gbuffer"] = "precise96"
    frame = server.render(scene)
    covered = frame["id"].array > 0
    return frame["normal"].array[covered], frame["position"].array[covered]


@pytest.fixture
def server(daemon):
    with deferd.connect(f"127.0.0.1:{daemon.port}") as connected:
        yield connected


@pytest.mark.parametrize("word", ["smooth", "Smooth"])
@pytest.mark.parametrize(
    "mesh", [{"positions": GLOBE, "indices": TRIANGLES}, {"positions": GLOBE[TRIANGLES]}]
)
def test_a_globe_gets_the_normals_of_a_sphere_across_its_seam(server, mesh, word):
    assert degrees_between(*normals_of(server, **mesh, normals=word)).max() < 1.5
    assert degrees_between(*normals_of(server, **mesh)).max() > 6


def test_a_corner_does_not_lean_to_the_face_with_more_triangles(server):
    roof = [[0, -1, 1], [0, 1, 1], [-1, 0, 0], [1, -1, 0], [1, 0, 0], [1, 1, 0], [-1, -1, 0]]
    roof += [[-1, 1, 0]]
    faces = [[0, 1, 7], [0, 7, 6], [0, 3, 4], [0, 4, 1], [1, 4, 5]]
    normals, at = normals_of(server, positions=roof, indices=faces, normals="smooth")
    assert np.abs(normals[np.abs(at[:, 0]) < 0.03].mean(0) - [0, 0, 1]).max() < 0.01


def test_vertices_that_were_split_at_a_crease_keep_it(server):
    left = [[-1, -1, 0], [0, -1, 1], [0, 1, 1], [-1, 1, 0]]
    right = [[0, -1, 1], [1, -1, 0], [1, 1, 0], [0, 1, 1]]
    faces = [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]]
    normals, at = normals_of(server, positions=left + right, indices=faces, normals="smooth")
    assert degrees_between(normals, np.sign(at) * [1, 0, 0] + [0, 0, 1]).max() < 0.5
