"""Points, lines and edges: their sizes in pixels, and what hides them."""

import json
import math
import os

import numpy as np
import pytest
from hypothesis import example, given, strategies

import deferd
from gltf_builder import square
from gltf_cases import skinned
from stage import AT_ORIGIN, WHITE_UNLIT, job, sun
from wire import Daemon

SIDE = 96
PIXELS = {"position": [SIDE / 2, SIDE / 2, 500], "look_at": [SIDE / 2, SIDE / 2, 0]}
PIXELS["ortho_height"] = SIDE
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE]
CENTRES = np.dstack([COLUMNS + 0.5, SIDE - ROWS - 0.5])
BLACK_FACES = {"color": "#000000", "unlit": True}


def strokes(mode, positions, indices=None, **material):
    mesh = {"mode": mode, "positions": positions, **({"indices": indices} if indices else {})}
    return {"mesh": mesh, "material": {**WHITE_UNLIT, **material}}


def shot(objects, camera=PIXELS, samples=1, outputs=("radiance", "id"), **top):
    return job(objects, outputs, camera, (SIDE, SIDE), {"samples": samples}, top, lights=[])


def white(result):
    return result["radiance"][..., 0]


def distance_to(segments):
    """From each pixel's centre, in the units of PIXELS."""
    nearest = np.full((SIDE, SIDE), np.inf)
    for start, end in np.asarray(segments, float)[..., :2]:
        along = np.clip((CENTRES - start) @ (end - start) / ((end - start) ** 2).sum(), 0, 1)
        apart = np.linalg.norm(CENTRES - start - along[..., None] * (end - start), axis=-1)
        nearest = np.minimum(nearest, apart)
    return nearest


def projected(points, camera):
    """By the camera of a reply, to the units of PIXELS."""
    seen = (np.c_[points, np.ones(len(points))] @ np.linalg.inv(camera["pose"]).T)[:, :3]
    scale = SIDE / camera["ortho_height"] if "ortho_height" in camera else None
    scale = scale or camera["intrinsics"]["fx"] / -seen[:, 2:]
    return SIDE / 2 + scale * seen[:, :2]


@pytest.fixture(scope="module")
def banded():
    with Daemon(env={**os.environ, "DEFERD_BAND_ROWS": "7"}) as daemon, daemon.connect() as client:
        yield client.render


# Points


@pytest.mark.parametrize("samples", [1, 4, 9])
@pytest.mark.parametrize("size", [1, 5, 12])
def test_a_point_is_a_square_of_its_size(render, size, samples):
    at = 40 + size / 2
    result = render(shot([strokes("points", [[at, at, 0]], point_size=size)], samples=samples))
    inside = (np.abs(CENTRES - at) < size / 2).all(-1)
    assert np.array_equal(result["id"], inside) and np.allclose(white(result), inside, atol=1e-3)


def test_a_point_keeps_its_size_at_any_distance(render):
    cloud = strokes("points", [[-0.2, 0, -1], [20, 0, -100]], point_size=6)
    ids = render(shot([cloud], AT_ORIGIN))["id"]
    assert ids[:, :48].sum() == ids[:, 48:].sum() == 36


@pytest.mark.parametrize("samples", [1, 4])
def test_points_are_whole_across_bands_and_reach_in_from_outside(render, banded, samples):
    places = [[-4, 20], [100, 50], [30, 101], [60, -3], [48, 48]]
    objects = [strokes("points", [[*place, 0]], point_size=30) for place in places]
    inside = np.any([(np.abs(CENTRES - place) < 15).all(-1) for place in places], 0)
    for draw in render, banded:
        result = draw(shot(objects, samples=samples))
        assert np.array_equal(result["id"] > 0, inside)
        assert np.allclose(white(result), inside, atol=1e-3)


def test_points_of_the_default_size_are_whole_across_bands(render, banded):
    objects = [strokes("points", [[row % 90 + 3, row, 0]]) for row in range(-449, 545, 29)]
    tall = {**shot(objects, {**PIXELS, "ortho_height": 1000}, outputs=["id"]), "height": 1000}
    ids = banded(tall)["id"]
    assert (np.bincount(ids.ravel())[1:] == 9).all() and np.array_equal(ids, render(tall)["id"])


# Lines

COORDINATE = strategies.floats(-20, SIDE + 20)


@given(strategies.tuples(*[COORDINATE] * 4), strategies.floats(1, 30))
def test_a_line_covers_its_rectangle(render, banded, ends, width):
    start, end = np.reshape(ends, (2, 2))
    length = np.linalg.norm(end - start)
    if length < 1:
        return
    along = (end - start) / length
    offsets = CENTRES - (start + end) / 2
    outside = np.maximum(
        np.abs(offsets @ along) - length / 2, np.abs(offsets @ [along[1], -along[0]]) - width / 2
    )
    line = strokes("lines", [[*start, 0], [*end, -30]], line_width=width)
    for draw in render, banded:
        ids = draw(shot([line], outputs=["id"]))["id"]
        assert ids[outside < -0.02].all() and not ids[outside > 0.02].any()


@pytest.mark.parametrize("samples", [4, 16])
@pytest.mark.parametrize("width", [0.5, 1, 6])
def test_a_slanting_line_has_the_weight_of_its_width(render, width, samples):
    line = strokes("lines", [[10, 10, 0], [80, 67, 0]], line_width=width)
    weight = white(render(shot([line], samples=samples))).sum()
    assert weight == pytest.approx(width * math.hypot(70, 57), rel=0.04)


@pytest.mark.parametrize("indexed", [True, False])
def test_joints_are_round(render, indexed):
    corners = [[10, 10, 0], [50, 20, 0], [80, 70, 0], [20, 80, 0]]
    pairs = [[i, (i + 1) % 4] for i in range(4)]
    segments = np.take(corners, pairs, 0)
    loop = (corners, pairs) if indexed else (segments.reshape(-1, 3).tolist(),)
    ids = render(shot([strokes("lines", *loop, line_width=14)]))["id"]
    assert ids[distance_to(segments) < 6.4].all() and not ids[distance_to(segments) > 7.02].any()


def test_a_line_from_behind_the_camera_keeps_its_width_and_depth(render):
    rail = strokes("lines", [[0, -1, 10], [0, -1, -50]], line_width=8)
    result = render(shot([rail], AT_ORIGIN, outputs=["id", "depth"]))
    assert (result["id"][52:, 44:52] == 1).all() and result["id"][52:].sum() == 8 * 44
    expected = result.camera["intrinsics"]["fy"] / (np.arange(52, SIDE) + 0.5 - 48)
    assert np.allclose(result["depth"][52:, 44:52], expected[:, None], rtol=0.002)


@pytest.mark.parametrize("scale", [1, [-1, 1, 1]])
def test_a_model_s_lines_take_a_width_and_keep_their_light(render, scale):
    gltf = square(indices=None, mode=2, NORMAL=[[0, 0, 1]] * 4)
    thing = {"model": "a.glb", "scale": scale, "material": {"line_width": 4}}
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho_height": 2.4}
    result = render(shot([thing], camera, outputs=["id", "normal"]), {"a.glb": gltf.glb()})
    assert result["id"][28].sum() == 8 and (result["normal"][result["id"] > 0][:, 2] > 0.99).all()


def test_wide_lines_and_points_at_rest_are_not_blurred(render):
    line = strokes("lines", [[10, 10, 0], [80, 67, 0]], line_width=20)
    objects, frames = [line, strokes("points", [[25, 70, 0]], point_size=30)], [{}, {}]
    sharp, blurred = (
        render(shot(objects, outputs=["color"], frames=frames, post=post)).frames[1]["color"].array
        for post in ([], ["motion_blur"])
    )
    assert np.array_equal(sharp, blurred)


def test_the_labels_cover_a_point_s_and_a_line_s_whole_width(render):
    line = {**strokes("lines", [[10, 20, 0], [50, 20, 0]], line_width=6), "name": "line"}
    point = {**strokes("points", [[70, 70, 0]], point_size=8), "name": "point"}
    objects = [line, point, edged(shape="box", scale=10, position=[20, 70, 0])]
    moved = {"objects": {name: {"position": [3, 2, 0]} for name in ["line", "point"]}}
    result = render(shot(objects, outputs=["id", "flow", "annotations:json"], frames=[{}, moved]))
    assert np.allclose(result["flow"][np.isin(result["id"], [1, 2])], [3, -2], atol=0.01)
    entries = json.loads(result.frames[0]["annotations"].data)
    assert [(entry["pixels"], entry["full_pixels"]) for entry in entries] == [
        (240, 240), (64, 64), (100, 100)
    ]


def test_numpy_arrays_become_points_and_lines(daemon):
    segments = np.array([[[10, 20, 0], [50, 20, 0]], [[70, 10, 0], [70, 40, 0]]], np.float32)
    colors = np.uint8([[255, 0, 0]] * 2 + [[0, 255, 0]] * 2)
    lines = strokes("lines", segments, line_width=np.float64(2))
    lines["mesh"]["colors"] = colors
    points = strokes("points", np.array([[20, 80, 0], [40, 80, 0], [60, 80, 0]]), point_size=4)
    points["mesh"]["indices"] = np.array([0, 2])
    with deferd.connect(f"127.0.0.1:{daemon.port}") as server:
        frame = server.render(shot([lines, points]))
    assert not frame.warnings
    assert frame["radiance"].array.sum((0, 1)) == pytest.approx([80 + 32, 60 + 32, 32], rel=1e-3)


# Edges

CUBE = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
CUBE_EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]


def edged(width=3, angle=30, **fields):
    edges = {"color": "#ffffff", "width": width, "angle": angle}
    return {"material": {**BLACK_FACES, "edges": edges}, **fields}


def seen_edges_of_cube(camera):
    pose = np.array(camera["pose"])
    eye = pose[:3, 2] * 1e9 if "ortho_height" in camera else pose[:3, 3]
    seen = [(a, b) for a, b in CUBE_EDGES if (eye * (CUBE[a] + CUBE[b]) > 0.5).any()]
    return projected(CUBE, camera)[seen]


@given(
    strategies.floats(0, 360), strategies.floats(-80, 80), strategies.sampled_from([1, 4]),
    strategies.sampled_from([{"fov": 60}, {"fov": 2}, {"ortho_height": "fit"}]),
)
@example(2, 30, 1, {"ortho_height": "fit"})
@example(195.7, 69.6, 4, {"fov": 60})
def test_a_cube_shows_its_near_edges_and_no_others(render, azimuth, elevation, samples, lens):
    camera = {"orbit": {"azimuth": azimuth, "elevation": elevation}, **lens}
    result = render(shot([edged(4, shape="box")], camera, samples))
    apart, blur = distance_to(seen_edges_of_cube(result.camera)), 0.5 * (samples > 1)
    assert (white(result)[apart < 1.8 - blur] > 0.99).all()
    assert not white(result)[apart > 2.3 + blur].any()


def test_edges_are_in_no_data_channel_and_cast_nothing(render):
    def with_(material):
        outputs = ["depth", "id", "normal", "albedo", "radiance"]
        floor = {"shape": "plane", "scale": 4, "position": [0, -0.5, 0]}
        scene = job([{"shape": "box", "material": material}, floor], outputs, {}, (SIDE, SIDE))
        scene["scene"]["lights"] = [sun((1, -1, 0), shadows=True)]
        scene["scene"]["ambient"] = [0.2, 0.2, 0.2]
        return render(scene)

    plain, lined = with_({}), with_({"edges": True})
    assert plain.camera == lined.camera
    for channel in ["depth", "id", "normal", "albedo"]:
        assert np.array_equal(plain[channel], lined[channel]), channel
    changed = (plain["radiance"] != lined["radiance"]).any(-1)
    assert changed.sum() > 50 and not lined["radiance"][changed].any()


def folded(degrees):
    """Two faces as a soup of triangles, wound any way, that meet at x = 48."""
    rise = 30 * math.tan(math.radians(degrees / 2))
    left, middle, right = ([[x, 18, z], [x, 78, z]] for x, z in [(18, rise), (48, 0), (78, rise)])
    soup = [*left, middle[0], left[1], *middle, *middle, right[0], middle[1], right[1], right[0]]
    return {"positions": soup}


@pytest.mark.parametrize(
    "fold, angle, crease, diagonal",
    [(29, 30, 0, 0), (31, 30, 1, 0), (-31, 30, 1, 0), (99, 120, 0, 0), (0, 0, 1, 1)],
)
def test_the_angle_chooses_among_creases(render, fold, angle, crease, diagonal):
    picture = white(render(shot([edged(2, angle, mesh=folded(fold))])))
    assert (picture[24:72, 47:49] == crease).all() and picture[40:56, 26:40].max() == diagonal
    assert picture[20:76, 17:19].all()


def test_a_wall_that_is_thinner_than_a_pixel_hides_the_edge_behind_it(render):
    ridge = edged(2, mesh=folded(-90))
    wall = {"shape": "plane", "rotation": [90, 0, 0], "scale": 30, "material": BLACK_FACES}
    picture = white(render(shot([ridge, {**wall, "position": [48, 48, 0.4]}])))
    assert not picture[34:62, 40:56].any() and picture[20:32, 47:49].all()


@pytest.mark.parametrize("azimuth", [0, 1e-4, 0.3, 1, 3])
def test_faces_that_are_seen_edge_on_bring_no_hidden_edge_forward(render, azimuth):
    case = {"shape": "box", "scale": 1.2, "material": BLACK_FACES}
    camera = {"orbit": {"azimuth": azimuth, "elevation": azimuth}, "ortho_height": 1.5}
    assert not white(render(shot([edged(2, shape="box"), case], camera, 4))).any()


def test_an_edge_keeps_its_width_where_it_stands_on_a_floor(render):
    floor = {"shape": "plane", "scale": 3, "position": [0, -0.5, 0], "material": BLACK_FACES}
    camera = {"orbit": {"azimuth": 30, "elevation": 25, "distance": 3, "target": [0, 0, 0]}}
    box = edged(shape="box")
    alone, standing = (white(render(shot(objects, camera))) for objects in ([box], [box, floor]))
    assert (alone != standing).sum() < 0.01 * alone.sum()


def test_twin_faces_have_no_edge_between_them(render):
    square_ = [[18, 18, 0], [78, 18, 0], [78, 78, 0], [18, 78, 0]]
    mesh = {"positions": square_, "indices": [[0, 1, 2], [0, 2, 3], [3, 1, 0], [3, 2, 1]]}
    picture = white(render(shot([edged(2, mesh=mesh)])))
    assert picture[20:76, 20:76].max() == 0 and picture[20:76, 17:19].all()


@pytest.mark.parametrize("shape", ["sphere", "torus"])
def test_a_smooth_shape_has_no_seam(render, shape):
    assert not white(render(shot([edged(shape=shape)], {}))).any()


def test_a_cylinder_s_rim_follows_its_finer_mesh(render):
    radius = 2000
    drum = edged(2, shape="cylinder", scale=[2 * radius, 10, 2 * radius])
    drum.update(rotation=[90, 0, 5], position=[48 - radius, 48, 0])
    picture = white(render(shot([drum])))
    apart = np.abs(np.linalg.norm(CENTRES - [48 - radius, 48], axis=-1) - radius)
    assert picture[apart < 0.7].all() and not picture[apart > 1.3].any()


def test_edges_follow_a_skin_and_a_frame_s_material(render):
    gltf = skinned(2)
    gltf.animate(1, "translation", [0, 1], [[0, 0, 0], [0.5, 0.5, 0]])
    frames = [{"time": 0}, {"time": 1}, {"objects": {"a": {"material": {"edges": False}}}}]
    scene = shot([edged(model="a.glb", name="a")], {}, frames=frames)
    result = render(scene, {"a.glb": gltf.glb()})
    for frame in result.frames[:2]:
        ids, lines = frame["id"].array > 0, frame["radiance"].array[..., 0] > 0
        outline = (ids != np.roll(ids, 1, 0)) | (ids != np.roll(ids, 1, 1))
        assert outline.any() and lines[outline].all() and not lines[ids].all()
    assert not np.array_equal(*(frame["id"].array for frame in result.frames[:2]))
    assert not result.frames[2]["radiance"].array.any()


def test_edges_past_the_limit_are_refused():
    wires = edged(angle=0, shape="sphere", segments=128)
    with Daemon("--limit=geometry_bytes=4M") as daemon, daemon.connect() as client:
        reply = client.ask({"op": "render", "id": 1, "job": shot([wires], {})})
    assert (reply["code"], reply["path"]) == ("limit", "scene.objects[0]")
    assert "edges" in reply["message"]


# Mistakes


@pytest.mark.parametrize(
    "mesh, field, cause",
    [
        ({"mode": "lines", "positions": CUBE[:3].tolist()}, "positions", "each line needs 2"),
        ({"mode": "lines", "indices": [[0, 1, 2]]}, "indices", "each line needs 2"),
        ({"indices": [[0, 1], [1, 2], [2, 3]]}, "indices", '"mode" is "lines"'),
        ({"mode": "points", "indices": [8]}, "indices[0]", "from 0 to 7"),
        ({"mode": "points", "normals": "smooth"}, "normals", "only triangles"),
        ({"mode": "line"}, "mode", "lines"),
    ],
)
def test_a_mesh_that_does_not_suit_its_mode_is_explained(refusal, mesh, field, cause):
    error = refusal(shot([{"mesh": {"positions": CUBE.tolist(), **mesh}}]))
    assert error.path == f"scene.objects[0].mesh.{field}" and cause in error.message


def test_a_size_for_what_the_object_lacks_gets_a_warning(render):
    material = {"point_size": 3, "line_width": 2}
    warnings = render(shot([{"shape": "box", "material": material}], {})).warnings
    assert [text.split(":")[0].split(".")[-1] for text in warnings] == ["line_width", "point_size"]
