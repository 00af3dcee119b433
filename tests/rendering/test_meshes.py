"""Shapes against their geometry, and inline meshes in every form."""

import io

import numpy as np
import pytest

from flat_scenes import SQUARE, SQUARE_INDICES, head_on, largest_difference

MESH_PATH = "scene.objects[0].mesh"


def npy_file(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def mesh_job(outputs=("depth:npy",), **lists):
    return head_on({"mesh": {"positions": SQUARE, "indices": SQUARE_INDICES, **lists}}, outputs)


# Each is 0 on the shape's surface and negative inside.
SURFACES = {
    "box": lambda x, y, z: np.abs([x, y, z]).max(axis=0) - 0.5,
    "sphere": lambda x, y, z: np.sqrt(x * x + y * y + z * z) - 0.5,
    "cylinder": lambda x, y, z: np.maximum(np.hypot(x, z), abs(y)) - 0.5,
    "cone": lambda x, y, z: np.maximum(np.hypot(x, z) - (0.5 - y) / 2, -0.5 - y),
    "torus": lambda x, y, z: np.hypot(np.hypot(x, z) - 0.35, y) - 0.15,
}


@pytest.mark.parametrize("elevation", [35, -50])
@pytest.mark.parametrize("shape", SURFACES)
def test_a_shape_lies_on_its_surface_and_faces_outwards(render, shape, elevation):
    normals = {"channel": "normal", "format": "npy", "space": "world"}
    thing = {"shape": shape} if shape == "box" else {"shape": shape, "segments": 128}
    job = head_on(thing, ["position:npy", normals, "id:npy"], 64, 64)
    job["camera"] = {"orbit": {"azimuth": 160, "elevation": elevation}}
    result = render(job)
    covered = result["id"] > 0
    points, surface = np.float64(result["position"][covered]), SURFACES[shape]
    assert covered.sum() > 300 and np.abs(surface(*points.T)).max() < 0.002
    slopes = np.array([surface(*(points + d).T) - surface(*points.T) for d in np.eye(3) * 1e-6])
    cosines = (slopes.T * result["normal"][covered]).sum(axis=1) / np.linalg.norm(slopes, axis=0)
    assert np.mean(cosines > 0.999) > 0.98  # all but points on a sharp edge


@pytest.mark.parametrize("shape", ["box", "sphere", "cylinder", "cone"])
def test_a_texture_stands_upright_with_its_middle_towards_z(render, shape):
    uv = render(head_on({"shape": shape}, ["uv:npy"], 33, 33))["uv"]
    assert uv[16, 16] == pytest.approx([0.5, 0.5], abs=0.01)
    assert uv[16, 18, 0] > 0.52 and uv[18, 16, 1] > 0.52


def test_flat_nested_and_unindexed_lists_are_the_same_mesh(render):
    triangles = np.array(SQUARE)[np.ravel(SQUARE_INDICES)]
    for mesh in [
        {"positions": SQUARE, "indices": SQUARE_INDICES},
        {"positions": np.ravel(SQUARE).tolist(), "indices": np.ravel(SQUARE_INDICES).tolist()},
        {"positions": triangles.tolist()},
    ]:
        result = render(head_on({"mesh": mesh}, ["depth:npy", "normal:npy"]))
        assert largest_difference(result["depth"], 3) < 1e-4
        assert largest_difference(result["normal"], (0, 0, 1)) < 0.01


@pytest.mark.parametrize(
    "real, whole, order, version",
    [
        ("<f4", "<u4", "C", (1, 0)),
        (">f8", ">i8", "F", (2, 0)),
        ("<f2", "u1", "F", (3, 0)),
        ("i1", ">u2", "C", None),
        (">i2", "<f8", "C", None),
        ("<i4", "<i4", "F", None),
        ("<i8", "<u8", "C", None),
    ],
)
def test_npy_files_of_any_type_equal_lists(render, real, whole, order, version):
    positions = [[-1, -1, 0], [2, -1, 1], [1, 1, -2], [-1, 0, 0]]
    files = {
        "p.npy": npy_file(np.array(positions, real, order=order), version),
        "i.npy": npy_file(np.array(SQUARE_INDICES, whole, order=order), version),
    }
    expected = render(mesh_job(positions=positions))["depth"]
    assert expected.any()
    assert (render(mesh_job(positions="p.npy", indices="i.npy"), files)["depth"] == expected).all()


def test_an_array_of_triangles_in_fortran_order(render):
    triangles = np.asfortranarray(np.float32(SQUARE)[SQUARE_INDICES, :])
    job = head_on({"mesh": {"positions": "p.npy"}}, ["depth:npy"])
    assert largest_difference(render(job, {"p.npy": npy_file(triangles)})["depth"], 3) < 1e-4


def test_colours_are_linear_unless_they_are_bytes(render):
    for color in [[0.5, 0, 1], [0.5, 0, 1, 1]]:
        albedo = render(mesh_job(["albedo"], colors=[color] * 4))["albedo"]
        assert largest_difference(albedo, (188, 0, 255)) <= 1
    files = {"c.npy": npy_file(np.full((4, 3), (200, 100, 50), np.uint8))}
    assert (render(mesh_job(["albedo"], colors="c.npy"), files)["albedo"] == (200, 100, 50)).all()


@pytest.mark.parametrize("given, used", [([0, 0, 0], (0, 0, 1)), ([0, 30, 40], (0, 0.6, 0.8))])
def test_normals_of_any_length_become_directions(render, given, used):
    normals = render(mesh_job(["normal:npy"], normals=[given] * 4))["normal"]
    assert largest_difference(normals, used) < 0.02


@pytest.mark.parametrize(
    "lists, place, cause",
    [
        ({"indices": [[0, 1, 2], [0, 4, 3]]}, "indices[1][1]", "0 to 3"),
        ({"indices": [0, 1, 1.5]}, "indices[2]", "whole"),
        ({"indices": [0, 1, 2, 3]}, "indices", "3"),
        ({"indices": []}, "indices", "empty"),
        ({"positions": [0, 1, 2, 3]}, "positions", "3"),
        ({"normals": [[0, 0, 1]] * 3}, "normals", "4 positions"),
        ({"uvs": [[0, 0, 1]] * 4}, "uvs", "2"),
        ({"colors": [[255, 0, 0]] * 4}, "colors[0][0]", "0 to 1"),
    ],
)
def test_a_fault_in_a_list_names_its_place(refusal, lists, place, cause):
    error = refusal(mesh_job(**lists))
    assert (error.code, error.path) == ("invalid_job", f"{MESH_PATH}.{place}")
    assert cause in error.message


BAD_FILES = {
    "[1][2] is nan": npy_file([[0, 0, 0], [1, 0, np.nan], [1, 1, 0], [0, 1, 0]]),
    "32-bit float": npy_file(np.full((4, 3), 1e39)),
    "rows of 2": npy_file(np.zeros((6, 2))),
    "empty": npy_file(np.zeros((0, 3))),
    "11 of its 12": npy_file(np.float32(SQUARE))[:-1],
    "cut short in its header": npy_file(SQUARE)[:40],
    "<c16": npy_file(np.zeros((4, 3), complex)),
    "records": npy_file(np.zeros(4, [("x", "f4")])),
    "ZIP archive": b"PK\x03\x04" + bytes(30),
    "no valid shape": npy_file(SQUARE).replace(b"(4, 3)", b"(-4,3)"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_fault_in_a_file_names_the_file(refusal, cause):
    error = refusal(mesh_job(positions="p.npy"), {"p.npy": BAD_FILES[cause]})
    assert (error.code, error.path) == ("bad_asset", f"{MESH_PATH}.positions")
    assert "p.npy" in error.message and cause in error.message


def test_all_of_a_meshs_files_are_asked_for_at_once(refusal):
    error = refusal(mesh_job(positions="p.npy", indices="i.npy"))
    assert (error.code, sorted(error.reply["files"])) == ("missing_files", ["i.npy", "p.npy"])
