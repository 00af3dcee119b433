"""Drake's glTF render client API."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from service import encode_form, fetch

LENS = {"focal_x": 579.411, "focal_y": 579.411, "center_x": 319.5, "center_y": 239.5}
FORM = {"width": 640, "height": 480, "near": 0.01, "far": 10, "fov_x": 1, "fov_y": 1, **LENS}


def request(daemon, scene, image_type, **fields):
    fields = {"scene_sha256": "unchecked", "image_type": image_type, **FORM, **fields}
    parts = [(name, value) for name, value in fields.items() if value is not None]
    parts += [("scene", scene, "0001-color.gltf"), ("submit", "Render")]
    return fetch(daemon, "POST", "/render", *encode_form(parts))


def image(daemon, scene, image_type, **fields):
    response = request(daemon, scene, image_type, **fields)
    assert (response.status, response.headers["Content-Type"]) == (200, "image/png"), response.body
    return np.asarray(Image.open(io.BytesIO(response.body))).astype(int)


def wall(factor=(1, 1, 1, 1), edge=0.0, **changes):
    """A triangle 2 m in front of the camera, which fills the view to the left of X = `edge`."""
    points = np.array([[edge, -9, -2], [edge, 9, -2], [-9, 0, -2]], "<f4")
    data = points.tobytes() + np.full((3, 3), 0.5, "<f4").tobytes()
    accessor = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    gltf = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"camera": 0}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.1, "znear": 5}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": factor}}],
        "accessors": [{**accessor, **bounds}, {**accessor, "byteOffset": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 12}],
        "buffers": [{"uri": uri, "byteLength": len(data)}],
    }
    return json.dumps({**gltf, **changes}).encode()


@pytest.mark.parametrize("limits, expected", [((1, 3), 2000), ((2.5, 3), 0), ((1, 1.5), 65535)])
def test_depth_is_millimetres_within_the_range_of_the_sensor(daemon, limits, expected):
    # The edge projects to 319.5 + 0.75, so the last pixel centre before it is 319.5.
    scene = wall(edge=0.75 * 2 / LENS["focal_x"])
    depth = image(daemon, scene, "depth", min_depth=limits[0], max_depth=limits[1])
    assert (depth[:, :320] == expected).all() and (depth[:, 320:] == 65535).all()


@pytest.mark.parametrize(
    "metres, limits, expected",
    [(80, (1, 100), 80), (65.535, (1, 65.6), 65.535), (80, (90, 100), 0), (80, (1, 70), np.inf)],
)
def test_depth_beyond_16_bits_is_a_float_tiff_of_metres(daemon, metres, limits, expected):
    # A quarter turn puts the wall in the upper half of the image.
    turned = {"mesh": 0, "scale": [metres / 2] * 3, "rotation": [0, 0, -(0.5**0.5), 0.5**0.5]}
    sensor = {"far": 200, "min_depth": limits[0], "max_depth": limits[1], "center_y": 240}
    response = request(daemon, wall(nodes=[turned, {"camera": 0}]), "depth", **sensor)
    tiff = Image.open(io.BytesIO(response.body))
    assert (response.headers["Content-Type"], tiff.format, tiff.mode) == ("image/tiff", "TIFF", "F")
    depth = np.asarray(tiff)
    assert depth.shape == (480, 640) and np.isposinf(depth[240:]).all()
    np.testing.assert_allclose(depth[:240], expected, atol=0.001)


def test_a_world_with_only_a_camera_is_all_too_far(daemon):
    scene = wall(scenes=[{"nodes": [1]}])
    assert (image(daemon, scene, "depth", min_depth=1, max_depth=3) == 65535).all()


@pytest.mark.parametrize("image_type", ["color", "depth", "label"])
@pytest.mark.parametrize("changes", [{}, {"cameras": []}], ids=["not placed", "none"])
def test_a_scene_without_a_camera_is_told_what_it_needs(daemon, image_type, changes):
    scene = wall(scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}], **changes)
    message = request(daemon, scene, image_type, min_depth=1, max_depth=3).json["message"]
    assert message.startswith("scene: the glTF file has no camera") and '"camera": 0' in message


def test_every_label_byte_is_exact(daemon):
    small = {"width": 8, "height": 2, "center_x": 4, "center_y": 1}
    for first in range(0, 256, 3):
        label = [first, (first + 1) % 256, (first + 2) % 256]
        pixels = image(daemon, wall([byte / 255 for byte in label] + [1]), "label", **small)
        assert (pixels[:, :4] == [*label, 255]).all() and (pixels[:, 4:] == 255).all()


@pytest.mark.parametrize(
    "scene, image_type, fields, cause",
    [
        (wall(), "normal", {}, "image_type"),
        (wall(), "depth", {}, "min_depth"),
        (wall(), "color", {"focal_x": None}, "focal_x"),
        (wall(), "color", {"focal_y": -1}, "focal_y"),
        (wall(), "color", {"near": "nan"}, "near"),
        (wall(buffers=[{"uri": "a.bin", "byteLength": 72}]), "color", {}, "embed"),
        (wall(), "color", {"width": 100000}, "width"),
        (b"not glTF", "color", {}, "scene"),
        (b"not glTF", "label", {}, "scene"),
        (b"", "label", {}, "scene"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_has_drakes_form(daemon, scene, image_type, fields, cause):
    response = request(daemon, scene, image_type, **fields)
    assert (response.status, response.json["error"], response.json["code"]) == (400, True, 400)
    assert cause in response.json["message"]


@pytest.mark.parametrize(
    "reference, image_type, fields, tolerance",
    [
        ("depth.png", "depth", {"min_depth": 0.01, "max_depth": 10}, 1),
        ("depth_clipped.png", "depth", {"min_depth": 0.32, "max_depth": 0.33}, 1),
        ("label.png", "label", {}, 0),
    ],
)
def test_drakes_reference_images(daemon, data, reference, image_type, fields, tolerance):
    ours = image(daemon, (data / "drake/two_rgba_boxes.gltf").read_bytes(), image_type, **fields)
    theirs = np.asarray(Image.open(data / "drake" / reference)).astype(int)
    assert ours.shape == theirs.shape
    assert (np.atleast_3d(abs(ours - theirs)).max(2) > tolerance).mean() <= 0.0005


def test_drakes_textured_scene_renders_in_colour(daemon, data):
    scene = (data / "drake/one_rgba_one_texture_boxes.gltf").read_bytes()
    color, label = image(daemon, scene, "color"), image(daemon, scene, "label")
    depth = image(daemon, scene, "depth", min_depth=0.01, max_depth=10)
    red_box = (label == [255, 64, 64, 255]).all(2)
    red, green, _ = color[red_box].mean(0)
    textured = color[(depth < 65535) & ~red_box]
    assert red > green + 40 and np.ptp(textured, axis=1).max() > 40
