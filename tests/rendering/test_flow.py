"""The channels flow and object_position."""

import cv2
import numpy as np
import pytest

import urdf_files
from gltf_builder import SQUARE, Gltf
from label_scenes import LENS, annotations, pixel_centres, projected, seen, transformed
from stage import ball, wall

CARD, WALL = wall(2, 1, name="card"), wall(4)


def flows(result):
    return [frame["flow"].array for frame in result.frames]


def test_flow_counts_the_object_and_the_camera(render):
    moved = {
        "objects": {"card": {"position": [0.1, 0.05, -2]}},
        "camera": {**LENS, "position": [-0.2, 0, 0], "look_at": [-0.2, 0, -1]},
    }
    result = render(seen([CARD, WALL], ["flow", "id"], [{}, moved]))
    first, last = flows(result)
    assert first.dtype == np.float32 and (result["id"] == 1).sum() == 10000
    assert np.abs(first[result["id"] == 1] - [30, -5]).max() < 0.02
    assert np.abs(first[result["id"] == 2] - [10, 0]).max() < 0.02
    assert not last.any() and not result.warnings


@pytest.mark.parametrize(
    "change, expected",
    [
        ({}, [0, 0]),
        ({"position": [9, 0, -2]}, [900, 0]),
        ({"position": [0.1, 0, -2], "visible": False}, [10, 0]),
        ({"position": [0.1, 0, -2], "shape": "sphere"}, [10, 0]),
        ({"position": [0, 0, 2]}, [0, 0]),
    ],
    ids=["at rest", "out of view", "hidden", "replaced", "behind the camera"],
)
def test_flow_follows_a_point_whether_or_not_it_is_seen(render, change, expected):
    result = render(seen([CARD], ["flow", "id"], [{}, {"objects": {"card": change}}]))
    assert np.abs(result["flow"][result["id"] == 1] - expected).max() < 0.02
    assert not result["flow"][result["id"] == 0].any()


def test_flow_takes_a_new_lens(render):
    zoomed = {**LENS, "intrinsics": {"fx": 300, "fy": 200, "cx": 159.5, "cy": 122.5}}
    flat = {"position": [0, 0, 0], "look_at": [0, 0, -1], "ortho_height": 4.8}
    frames = [{}, {"camera": zoomed}, {"camera": flat}]
    first, second, _ = flows(render(seen([WALL], ["flow"], frames)))
    right = np.arange(320) - 159.5
    assert np.abs(first[..., 0] - right / 2).max() < 0.02 and np.abs(first[..., 1] - 3).max() < 0.02
    assert np.abs(second[..., 0] + right / 3).max() < 0.02


def bending(kind, double_sided=False):
    """In one second, the unit square's right edge goes 0.2 further to the right."""
    gltf = Gltf()
    right = np.array(SQUARE)[:, 0]
    fields = {"material": gltf.material(doubleSided=double_sided)}
    if double_sided:  # one face has a twin
        fields["indices"] = [0, 1, 2, 0, 2, 3, 2, 1, 0]
    if kind == "node":
        gltf.animate(gltf.root(mesh=gltf.mesh(**fields)), "scale", [0, 1], [[1, 1, 1], [1.2, 1, 1]])
    elif kind == "morph":
        target = {"POSITION": gltf.accessor(np.outer(right, [0.2, 0, 0]))}
        node = gltf.root(mesh=gltf.mesh(targets=[target], **fields))
        gltf.animate(node, "weights", [0, 1], [0, 1])
    else:
        joints = gltf.accessor(np.outer(right, [1, 0, 0, 0]), "u1")
        mesh = gltf.mesh(JOINTS_0=joints, WEIGHTS_0=[[1, 0, 0, 0]] * 4, **fields)
        bones = [gltf.root(), gltf.root()]
        gltf.root(mesh=mesh, skin=gltf.add("skins", joints=bones))
        gltf.animate(bones[1], "translation", [0, 1], [[0, 0, 0], [0.2, 0, 0]])
    return {"m.glb": gltf.glb()}


@pytest.mark.parametrize("double_sided", [False, True])
@pytest.mark.parametrize("kind", ["node", "morph", "skin"])
def test_flow_counts_animation(render, kind, double_sided):
    thing = {"model": "m.glb", "position": [0, 0, -2]}
    frames = [{"time": 0}, {"time": 0.5}, {"time": 1}]
    result = render(seen([thing], ["flow", "id"], frames), bending(kind, double_sided))
    for frame, gain in zip(result.frames, [0.1, 0.1 / 1.1]):
        on = frame["id"].array == 1
        expected = (pixel_centres(on) - [159.5, 0]) * [gain, 0]
        assert on.sum() >= 10000 and np.abs(frame["flow"].array[on] - expected).max() < 0.02


def test_flow_of_a_turntable_leads_to_the_next_camera_s_pixels(render):
    objects = [ball([0.5, 0, 0]), {"shape": "torus", "position": [-0.6, 0, 0.3]}]
    result = render(seen(objects, ["flow", "position", "id"], {"turntable": 12}, camera={}))
    now, on = result.frames[0], result["id"] > 0
    there = projected(result.frames[1]["flow"].header["camera"], now["position"].array[on])
    assert np.abs(pixel_centres(on) + now["flow"].array[on] - there).max() < 0.02


def test_flow_of_a_spin_follows_objects_with_an_origin(render):
    thing = {"shape": "box", "origin": "bottom", "position": [0.5, -1, -4]}
    result = render(seen([thing], ["flow", "object_position", "id", "annotations"], {"spin": 12}))
    on, matrix = result["id"] == 1, annotations(result, 1)[1]["matrix"]
    there = projected(result.camera, transformed(matrix, result["object_position"][on]))
    assert np.abs(result["flow"][on]).max() > 5
    assert np.abs(pixel_centres(on) + result["flow"][on] - there).max() < 0.02


def through_opencv(lens, points):
    """Of points before a camera at the origin."""
    matrix = np.array([[lens["fx"], 0, 79.5], [0, lens["fy"], 59.5], [0, 0, 1]])
    project = cv2.fisheye.projectPoints if "model" in lens else cv2.projectPoints
    terms = np.array(lens.get("distortion", [0] * 4), float)
    pixels, _ = project((points * [1.0, -1, -1])[:, None], np.zeros(3), np.zeros(3), matrix, terms)
    return pixels[:, 0]


PINHOLE = {"fx": 100, "fy": 100}
BARREL = {**PINHOLE, "distortion": [-0.2, 0.05, 0.01, -0.01]}
FISHEYE = {"fx": 60, "fy": 60, "model": "fisheye", "distortion": [0.02, 0, 0, 0]}


@pytest.mark.parametrize(
    "now, then", [(BARREL, BARREL), (FISHEYE, FISHEYE), (PINHOLE, BARREL), (FISHEYE, PINHOLE)]
)
def test_flow_goes_through_both_lenses(render, now, then):
    step = [0.2, -0.1, 0.1]
    cameras = [{**LENS, "intrinsics": lens} for lens in (now, then)]
    moved = {"camera": cameras[1], "objects": {"card": {"position": [0.2, -0.1, -1.9]}}}
    job = seen([wall(2, 9, name="card")], ["flow", "position", "id"], [{}, moved], cameras[0])
    result = render({**job, "width": 160, "height": 120})
    on = result["id"] == 1
    points = result["position"][on].astype(float)
    expected = through_opencv(then, points + step) - through_opencv(now, points)
    assert on.mean() > 0.6 and np.abs(result["flow"][on] - expected).max() < 0.02
    assert not flows(result)[1].any()


def test_a_cut_out_shows_the_flow_behind_its_holes_even_in_its_plane(render):
    gltf = Gltf()
    holed = gltf.texture(np.array([[[255] * 4, [0] * 4]]))
    material = gltf.material(texture=holed, alphaMode="MASK")
    gltf.root(mesh=gltf.mesh(TEXCOORD_0=[[0, 1], [1, 1], [1, 0], [0, 0]], material=material))
    plain = {"mesh": {"positions": SQUARE, "indices": [0, 1, 2, 0, 2, 3]}, "position": [0, 0, -2]}
    objects = [plain, {"name": "leaf", "model": "m.glb", "position": [0, 0, -2]}]
    frames = [{}, {"objects": {"leaf": {"position": [0.1, 0, -2]}}}]
    result = render(seen(objects, ["flow", "id"], frames), {"m.glb": gltf.glb()})
    assert (result["id"] == 2).sum() == 5000
    assert np.abs(result["flow"][..., 0] - 10 * (result["id"] == 2)).max() < 0.02


def test_the_picture_of_flow_is_white_at_rest_and_red_to_the_right(render):
    frames = [{}, {"objects": {"card": {"position": [0.1, 0, -2]}}}]
    picture = render(seen([CARD, wall(4, 4)], ["flow:png"], frames))["flow"]
    assert picture[120, [160, 80, 10]].tolist() == [[255, 0, 0], [255, 255, 255], [0, 0, 0]]


def test_flow_of_one_frame_gets_a_warning(render):
    result = render(seen([CARD], ["flow"]))
    assert "one frame" in result.warnings[0] and not result["flow"].any()


def test_object_position_is_in_the_file_s_coordinates(render):
    gltf = Gltf()
    gltf.root(mesh=gltf.mesh(), translation=[5, 0, 7], scale=[4, 4, 4])
    thing = {"model": "m.glb", "normalize": True, "up_axis": "z", "rotation": [90, 0, 0]}
    job = seen([{**thing, "position": [0, 0, -2]}], ["object_position"])
    result = render(job, {"m.glb": gltf.glb()})
    corners = result["object_position"][[70, 169], [110, 209]]
    assert np.abs(corners - [[5.02, 3.98, 7], [8.98, 0.02, 7]]).max() < 1e-4
    assert not result["object_position"][0].any()


@pytest.mark.parametrize("up", ["y", "z"])
def test_the_matrix_takes_object_position_to_position(render, up):
    far = {"positions": (np.array(SQUARE) + [2e4, 0, 0]).tolist(), "indices": [0, 1, 2, 0, 2, 3]}
    veil = {"color": [1, 1, 1, 0.8], "alpha_mode": "blend"}
    both = {"double_sided": True}
    objects = [
        {"name": "base", "shape": "cone", "position": [-1, 0, -3], "scale": [1, 0.5, -0.7]},
        {"shape": "box", "parent": "base", "position": [0, 2, 0], "rotation": [10, 20, 30]},
        {"mesh": far, "position": [-2e4, -1, -3], "material": veil},
        {"model": "m.glb", "normalize": True, "position": [1, 1, -3], "material": both},
    ]
    objects[1]["origin"] = objects[3]["origin"] = "bottom"
    outputs = ["object_position", "position", "id", "annotations"]
    job = seen(objects, outputs, up=up, time=0.5, camera={**LENS, "up": [0, 1, 0]})
    result = render(job, bending("skin"))
    for number, entry in annotations(result).items():
        on = result["id"] == number
        placed = transformed(entry["matrix"], result["object_position"][on])
        rounding = 2 * np.spacing(np.abs(result["object_position"][on]).max())  # 4 mm at 20 km
        error = np.abs(placed - result["position"][on]).max()
        assert on.sum() > 200 and error < 1e-3 + rounding, number


@pytest.mark.parametrize("visible", [True, False])
def test_flow_counts_a_joint_and_what_is_mounted_on_its_link(render, visible):
    arm = {"name": "arm", "model": "arm.urdf", "position": [-0.75, 0, -2.05], "up_axis": "y"}
    tag = wall(-0.05, 0.1, y=0.3, parent={"object": "arm", "node": "tip"})
    frames = [{}, {"objects": {"arm": {"joints": {"j": 0.2}, "visible": visible}}}]
    files = {"arm.urdf": urdf_files.arm("prismatic", [0, 1, 0])}
    result = render(seen([arm, tag], ["flow", "id"], frames), files)
    for number in 1, 2:
        flow = result["flow"][result["id"] == number]
        assert len(flow) == 100 and np.abs(flow - [0, -20]).max() < 0.02


def test_a_collada_file_keeps_its_own_axes(render, data):
    link = next(data.glob("robots/panda/**/visual/link0.dae")).relative_to(data)
    thing = {"model": str(link), "label": 1}
    result = render(seen([thing], ["object_position", "position", "annotations"], None, {}))
    x, y, z = np.moveaxis(result["object_position"], -1, 0)
    assert z.max() > 0.1 and np.allclose(np.dstack([x, z, -y]), result["position"], atol=1e-4)
    assert annotations(result)[1]["bounds"][1][2] == pytest.approx(z.max(), abs=2e-3)
