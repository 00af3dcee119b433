"""Where things land in the image, and what the data channels say about them."""

import os
import shutil
import tempfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wire
from image_files import png
from stage import (
    AT_ORIGIN,
    HEAD_ON,
    WHITE_UNLIT,
    ball,
    degrees_between,
    floor,
    in_space,
    job,
    lamp,
    wall,
)

IDENTITY = np.eye(4).tolist()
RECONSTRUCTIONS = ["inverse-projection", "frustum"]
LENSES = [
    {"fov": 70},
    {"intrinsics": {"fx": 410, "fy": 530, "cx": 201.25, "cy": 300}},
    {"ortho_height": 6},
]


def project(points, camera, size):
    """Pixel coordinates by the contract's own definition of a frame's camera."""
    pose = np.array(camera["pose"])
    local = (points - pose[:3, 3]) @ pose[:3, :3]
    if camera["axes"] == "opengl":
        local = local * [1, -1, -1]
    if "ortho_height" in camera:
        return local[:, :2] * size[1] / camera["ortho_height"] + (np.array(size) - 1) / 2
    lens = camera["intrinsics"]
    return local[:, :2] / local[:, 2:] * [lens["fx"], lens["fy"]] + [lens["cx"], lens["cy"]]


def test_renders_with_no_display_no_variables_and_no_home(monkeypatch):
    nameless_user = {"user": 54321, "group": 54321} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        shutil.copy(wire.BUILD / "deferd", folder)
        monkeypatch.setattr(wire, "BUILD", wire.Path(folder))
        # The leak checker cannot follow a process that has changed its user.
        bare = {"ASAN_OPTIONS": "detect_leaks=0"}
        with wire.Daemon(env=bare, cwd="/", **nameless_user) as daemon, daemon.connect() as client:
            assert client.ask({"op": "status", "id": 1})["renderer"]
            assert client.render(job([wall(2)], ["depth"]))["depth"] == pytest.approx(2)


@pytest.mark.parametrize("reconstruct", RECONSTRUCTIONS)
@pytest.mark.parametrize("distance", [0.02, 100, 900])
def test_depth_is_exact_across_five_decades(render, distance, reconstruct):
    camera = {**AT_ORIGIN, "near": 0.01, "far": 1000}
    result = render(job([wall(distance)], ["depth"], camera, settings={"reconstruct": reconstruct}))
    assert np.abs(result["depth"] - distance).max() < min(1e-3, 1e-5 * distance)


@pytest.mark.parametrize("planes", [{}, {"near": 0.01, "far": 1000}, {"near": -5, "far": 5}])
def test_orthographic_depth_is_the_same_everywhere(render, planes):
    result = render(job([wall(3)], ["depth"], {**AT_ORIGIN, "ortho_height": 2, **planes}))
    assert np.abs(result["depth"] - 3).max() < 1e-4


def test_png16_depth_saturates_with_a_warning(render):
    beyond, within = (render(job([wall(metres)], ["depth:png16"])) for metres in (70, 65))
    assert (beyond["depth"] == 65535).all() and len(beyond.warnings) == 1
    assert (within["depth"] == 65000).all() and not within.warnings


@pytest.mark.parametrize("edge, last_column", [(0.0015, 320), (0.0005, 319), (-0.0015, 318)])
def test_pixel_centres_follow_opencv(render, edge, last_column):
    camera = {**AT_ORIGIN, "intrinsics": {"fx": 500, "fy": 500, "cx": 319.5, "cy": 239.5}}
    covered = render(job([wall(1, 4, x=edge - 2)], ["id"], camera))["id"] > 0
    assert (covered == (np.arange(640) <= last_column)).all()


def test_opencv_axes_look_down_z_with_y_down(render):
    lens = {"fx": 500, "fy": 500, "cx": 320, "cy": 240}
    camera = {"pose": IDENTITY, "axes": "opencv", "intrinsics": lens}
    rows, columns = np.nonzero(render(job([ball([0.1, 0.2, 1], 0.03)], ["id"], camera))["id"])
    assert (columns.mean(), rows.mean()) == pytest.approx((370, 340), abs=0.1)


@pytest.mark.parametrize("lens", LENSES)
def test_positions_project_onto_their_pixels(render, lens):
    camera = {"position": [3, 2.5, 4], "look_at": [0, 0.2, 0], "up": [0.2, 1, 0], **lens}
    depths = []
    for reconstruct in RECONSTRUCTIONS:
        outputs = ["position", "depth", "distance", "id", "position_error"]
        scene = job([floor(8), ball([0, 1, 0], 2)], outputs, camera)
        scene["settings"]["reconstruct"] = reconstruct
        result = render(scene)
        rows, columns = np.nonzero(result["id"])
        points = result["position"][rows, columns].astype(float)
        assert len(points) > 50000
        pixels = project(points, result.camera, (640, 480))
        assert np.abs(pixels - np.c_[columns, rows]).max() < 0.01
        assert np.abs(result["position"][result["id"] == 1][:, 1]).max() < 1e-4
        from_eye = np.linalg.norm(points - camera["position"], axis=1)
        assert np.abs(result["distance"][rows, columns] - from_eye).max() < 1e-4
        assert 0 < np.percentile(result["position_error"][rows, columns], 99) < 1e-3
        assert not result["position"][result["id"] == 0].any()
        depths.append(result["depth"])
    assert np.allclose(*depths, rtol=1e-4, atol=0)


@given(azimuth=st.floats(-360, 360), elevation=st.floats(3, 90))
def test_a_floor_faces_up_from_any_angle(render, azimuth, elevation):
    camera = {"orbit": {"azimuth": azimuth, "elevation": elevation, "distance": 3}}
    outputs = ["id", in_space("normal", "world"), in_space("normal", "view")]
    result = render(job([floor()], outputs, camera, (64, 48)))
    covered = result["id"] > 0
    up_in_view = np.array(result.camera["pose"])[1, :3]
    assert covered.sum() > 500
    assert degrees_between(result["normal_world"][covered], [0, 1, 0]).max() < 1
    assert degrees_between(result["normal_view"][covered], up_in_view).max() < 1


@pytest.mark.parametrize("scale", [[3, 1, 0.5], [-3, 1, 0.5], [1e-4, 2e-4, 1e-4]])
def test_normals_of_a_stretched_or_mirrored_ball(render, scale):
    shape = {"shape": "sphere", "segments": 128, "scale": scale}
    outputs = ["id", "position", in_space("normal", "world")]
    result = render(job([shape], outputs, {}, (160, 120), {"gbuffer": "precise96"}))
    covered = result["id"] > 0
    gradient = result["position"][covered] / np.square(scale)
    assert degrees_between(result["normal_world"][covered], gradient).max() < 0.5


def test_data_channels_are_never_blended(render):
    near = wall(1, 0.4, id=1, label=7, rotation=[90, 0, 20])
    scene = job([near, wall(2, 1.2, id=60000)], ["color", "id", "label", "depth"])
    single = render(scene)
    scene["settings"]["samples"] = 4
    result = render(scene)
    assert set(np.unique(result["id"])) == {0, 1, 60000}
    assert ((result["label"] == 7) == (result["id"] == 1)).all()
    assert set(np.unique(result["depth"].round(4))) == {0, 1, 2}
    assert (result["depth"] == single["depth"]).all()


@pytest.mark.parametrize("samples", [4, 9, 16])
def test_an_edge_pixel_is_as_opaque_as_it_is_covered(render, samples):
    camera = {**AT_ORIGIN, "ortho_height": 32}  # a metre is a pixel
    for share in (0.25, 0.5, 0.75):
        sheet = wall(1, 40, x=share - 20, material=WHITE_UNLIT)
        alpha = render(job([sheet], ["color"], camera, (32, 32), {"samples": samples}))["color"]
        assert (alpha[:, 15, 3] == 255).all() and (alpha[:, 17, 3] == 0).all()
        assert alpha[:, 16, 3] / 255 == pytest.approx(share, abs=0.5 / samples + 1 / 255)


def test_a_line_thinner_than_a_pixel_keeps_its_weight(render):
    thread = wall(1, material=WHITE_UNLIT, rotation=[90, 0, 3], scale=[200, 1, 0.25])
    camera = {**AT_ORIGIN, "ortho_height": 32}
    alpha = render(job([thread], ["color"], camera, (128, 32), {"samples": 4}))["color"][..., 3]
    weights = alpha.sum(axis=0) / 255
    assert weights.mean() == pytest.approx(0.25, abs=0.01) and (weights > 0).mean() > 0.9


def test_map_coordinates_keep_their_millimetres(render):
    def seen_from(origin):
        east, up, north = origin
        camera = {"position": [east, up, north], "look_at": [east, up, north - 1]}
        return render(job([ball([east + 0.1, up, north - 2])], ["depth"], camera))["depth"]

    assert np.abs(seen_from([451234.5, 300, 5411234.25]) - seen_from([0, 0, 0])).max() < 1e-4


def test_only_a_double_sided_surface_shows_its_back(render):
    turned = wall(2, rotation=[-90, 0, 0])
    assert not render(job([turned], ["id"]))["id"].any()
    result = render(job([{**turned, "material": {"double_sided": True}}], ["normal"]))
    assert (result["normal"] == [0, 0, 1]).all()


def test_what_is_out_of_view_is_not_drawn(render):
    row = [ball([x, 0, -5]) for x in range(-50, 51, 10)] + [ball([0, 0, 5])]
    result = render(job(row, ["id"]))
    assert set(np.unique(result["id"])) == {0, 6} and result.done["stats"]["draws"] == 1


def test_objects_are_reported_with_tight_bounds(render):
    turned = ball([1, 2, 3], 2, name="ball", rotation=[20, 45, 0], segments=128)
    first, second = render(job([turned, floor(visible=False)], ["id"])).done["objects"]
    assert (first["id"], first["name"], second["bounds"]) == (1, "ball", None)
    assert np.allclose(first["bounds"], [[0, 1, 2], [2, 3, 4]], atol=2e-3)


@pytest.mark.parametrize("size", [(1, 1), (3, 8192), (8191, 2)])
def test_extreme_shapes_of_image(render, size):
    camera = {**AT_ORIGIN, "ortho_height": size[1] / 1000}
    result = render(job([wall(2, material=WHITE_UNLIT)], ["color:png", "depth"], camera, size))
    assert result["color"].shape == (size[1], size[0], 4) and (result["color"] == 255).all()
    assert result["depth"] == pytest.approx(2)


@pytest.mark.parametrize("edge", ["objects", "crease", "step", "colours", "cut-out"])
def test_edges_within_the_picture_are_anti_aliased(render, edge):
    def halves(left_z, right_z):
        strips = [(-20, 0.5, *left_z), (0.5, 20, *right_z)]
        corners = [(0, -20), (1, -20), (1, 20), (0, -20), (1, 20), (0, 20)]
        return [[strip[side], y, strip[2 + side]] for strip in strips for side, y in corners]

    flat = halves((-9, -9), (-9, -9))
    mask = np.array([[[255] * 4] * 512 + [[255, 255, 255, 0]] * 512], np.uint8)
    cut = {"color_map": "mask.png", "alpha_mode": "mask"}
    objects = {
        "objects": [wall(9, 40, x=-19.5), wall(9, 40, x=20.5, material={"emission": [1, 1, 1]})],
        "crease": [{"mesh": {"positions": halves((-29.5, -9), (-9, -28.5))}}],
        "step": [{"mesh": {"positions": halves((-9, -9), (-90, -90))}}],
        "colours": [{"mesh": {"positions": flat, "colors": [[1, 1, 1]] * 6 + [[0.2] * 3] * 6}}],
        "cut-out": [wall(9, 40, x=0.5, material=cut), wall(90)],
    }[edge]
    camera = {**AT_ORIGIN, "ortho_height": 4}
    lights = [lamp([-100, 0, 200], 1e5)]
    scene = job(objects, ["radiance"], camera, (8, 4), {"samples": 4}, lights=lights)
    left, between, right = render(scene, {"mask.png": png(mask)})["radiance"][2, 3:6, 0]
    assert abs(left - right) > 0.1
    assert (between - left) / (right - left) == pytest.approx(0.5, abs=0.05)


def test_a_very_large_frame_is_drawn_in_bands_that_join(render):
    size = (4100, 4100)
    camera = {**AT_ORIGIN, "ortho_height": 4.1}  # a pixel is a millimetre
    objects = [ball([0, 0, -9], 2, segments=512), wall(12, 3, material={"roughness": 1})]
    lights = [{"type": "directional", "direction": [0, -0.1, -1], "intensity": 2, "shadows": True}]
    result = render(job(objects, ["color", "id", "depth"], camera, size, lights=lights))
    assert result.done["stats"]["gbuffer_bytes"] < size[0] * size[1] * 3
    y, x = (
        np.arange(4100, dtype="f4").reshape(shape) / 1000 - 2.0495 for shape in ((-1, 1), (1, -1))
    )
    inside, ids = x * x + y * y < 0.98, result["id"]
    assert (ids[inside] == 1).all() and (ids[x * x + y * y > 1.001] != 1).all()
    assert np.abs(result["depth"][inside] - (9 - np.sqrt(1 - (x * x + y * y)[inside]))).max() < 1e-3
    # The shadow is the ball's outline, 0.3 m lower and a little longer.
    column = result["color"][3060:3500, 2050, 0]
    assert 3060 + np.argmax(column > 100) == pytest.approx(2050 + 300 + 1005, abs=4)


def test_something_far_away_in_view_leaves_what_is_near(render):
    objects = [floor(200, -1), ball([0, 0, -3]), ball([0, 3e11, -1e12], 1e11)]
    result = render(job(objects, ["id", "depth"], size=(64, 48)))
    assert set(np.unique(result["id"])) == {0, 1, 2, 3} and result["id"][-1].all()


@pytest.mark.parametrize(
    "thing, cause",
    [
        ({"shape": "box", "scale": 0}, "a scale of zero"),
        ({"shape": "plane", "scale": [0, 1, 1], "rotation": [20, 30, 40]}, "a scale of zero"),
        ({"mesh": {"positions": [0, 0, 0, 1, 1, 1, 2, 2, 2]}}, "its faces have no area"),
    ],
)
def test_an_object_without_area_is_warned_of(render, thing, cause):
    (warning,) = render(job([thing], ["id"], HEAD_ON, (8, 8))).warnings
    assert "scene.objects[0]" in warning and cause in warning


def test_a_flattened_box_is_still_seen(render):
    result = render(job([{"shape": "box", "scale": [1, 1, 0]}], ["id"], HEAD_ON, (8, 8)))
    assert result["id"].any() and not result.warnings


@pytest.mark.once
def test_bands_report_the_counts_of_a_whole_frame(render):
    objects = [wall(3), ball([0, 0, -2], segments=16), ball([0, 0, 9])]
    banded, whole = (
        render(job(objects, ["id:png16"], size=(side, side))).done["stats"] for side in (4100, 64)
    )
    assert (banded["draws"], banded["vertices"]) == (2, whole["vertices"])
