"""An object's origin, a spin, and a background image."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from image_files import image_file, png
from stage import MATTE, WHITE_UNLIT, job, linear, sun, wall

CORNERS = np.array([[3, 1, 2], [5, 1.5, 2], [3, 4, 2.5], [3.5, 1, 6]])
SHARD = {"mesh": {"positions": CORNERS.tolist(), "indices": [0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2]}}
FOX = "models/Fox/Fox.glb"


def bounds(result, place=0):
    return np.array(result.done["objects"][place]["bounds"])


def placed(render, *objects, **scene):
    return render(job(list(objects), ["id"], camera={}, size=(8, 8), **scene))


def triples(low, high):
    return st.lists(st.floats(low, high), min_size=3, max_size=3)


@given(triples(-9, 9), triples(-180, 180), triples(-3, 3), st.sampled_from(["center", "bottom"]))
def test_the_origin_goes_to_the_position(render, position, rotation, scale, origin):
    shard = {**SHARD, "position": position, "rotation": rotation, "scale": scale}
    result = placed(render, {**shard, "origin": origin}, shard)
    low, high = bounds(result)
    point = (low + high) / 2
    if origin == "bottom":
        point[1] = low[1]
    assert point == pytest.approx(position, abs=1e-5)
    assert high - low == pytest.approx(np.diff(bounds(result, 1), axis=0)[0], abs=1e-5)


def test_a_tilted_model_stands_on_its_lowest_vertex(render, data):
    fox = {"model": FOX, "normalize": True, "rotation": [30, 0, 20], "origin": "bottom"}
    low, high = bounds(placed(render, fox))
    assert [low[0] + high[0], low[1], low[2] + high[2]] == pytest.approx([0, 0, 0], abs=1e-6)


def test_an_animation_moves_about_an_origin_that_stays(render, data):
    def shift(**scene):
        result = placed(render, {"model": FOX, "origin": "bottom"}, {"model": FOX}, **scene)
        return bounds(result) - bounds(result, 1)

    assert shift(time=1.3) == pytest.approx(shift(), abs=1e-4)


def test_a_matrix_gives_the_position_too(render):
    matrix = [[2, 0, 0, 7], [0, 2, 0, 8], [0, 0, 2, 9], [0, 0, 0, 1]]
    result = placed(render, {"shape": "box", "matrix": matrix, "origin": "bottom"})
    assert bounds(result).tolist() == [[6, 8, 8], [8, 10, 10]]


def sequence(render, frames, outputs, objects, camera=(), **scene):
    result = render(job(objects, outputs, dict(camera), (64, 48), top={"frames": frames}, **scene))
    return result.frames


@pytest.mark.parametrize("camera", [{}, {"position": [4, 5, 14], "look_at": [3, 2, 3]}])
def test_a_spin_shows_a_turntables_sides_from_one_camera(render, camera):
    objects = [{**SHARD, "origin": "bottom", "position": [4, 0, 3]}, {"shape": "box"}]
    spun, orbited = (
        sequence(render, {kind: 5}, ["depth"], objects, camera) for kind in ("spin", "turntable")
    )
    for a, b in zip(spun, orbited, strict=True):
        assert a["depth"].header["camera"]["pose"] == spun[0]["depth"].header["camera"]["pose"]
        assert (a["depth"].array > 0).sum() > 30
        assert np.isclose(a["depth"].array, b["depth"].array, atol=1e-3).mean() > 0.998


def test_the_light_stays_while_the_objects_spin(render):
    camera = {"position": [0, 0, 3], "look_at": [0, 0, 0]}
    box = {"shape": "box", "material": MATTE}
    frames = sequence(render, {"spin": 4}, ["radiance"], [box], camera, lights=[sun()])
    centres = [frame["radiance"].array[24, 32, 0] for frame in frames]
    assert centres == pytest.approx([0.5] * 4, abs=0.02)


def test_each_frame_of_a_spin_reports_its_bounds(render):
    bar = {"shape": "box", "scale": [4, 1, 2]}
    header = sequence(render, {"spin": 4}, ["id"], [bar])[1]["id"].header
    assert np.allclose(header["objects"][0]["bounds"], [[-1, -0.5, -2], [1, 0.5, 2]])


NOISE = np.random.default_rng(1).integers(0, 256, (48, 64, 3), np.uint8)


def before(render, file, size, objects=(), outputs=("color",), **more):
    background = {"image": "back.png"}
    scene = job(list(objects), outputs, size=size, background=background, **more)
    return render(scene, {"back.png": file})


def test_a_background_image_skips_exposure_and_the_tone_map(render):
    card = wall(2, 0.5, material=WHITE_UNLIT)
    settings = {"tone_map": "aces", "exposure": 3}
    outputs = ["color", "radiance", "id"]
    result = before(render, png(NOISE), (64, 48), [card], outputs, settings=settings)
    clear = result["id"] == 0
    assert (result["color"][clear] == NOISE[clear]).all()
    assert (result["color"][~clear] == 255).all() and not clear.all()
    assert np.allclose(result["radiance"][clear][:, :3], linear(NOISE[clear]), atol=2e-3)


@pytest.mark.parametrize("size, part", [((32, 48), np.s_[:, 16:48]), ((64, 20), np.s_[14:34])])
def test_it_is_cropped_about_its_middle(render, size, part):
    assert (before(render, png(NOISE), size)["color"] == NOISE[part]).all()


@pytest.mark.parametrize("side", [16, 50, 37])
def test_fine_stripes_shrink_to_grey(render, side):
    stripes = np.tile(np.uint8([0, 255]), (200, 100))
    assert np.abs(before(render, png(stripes), (side, side))["color"] - 127.5).max() < 4


@pytest.mark.parametrize("tag", range(1, 9))
def test_a_photograph_is_turned_upright(render, tag):
    exif = Image.Exif()
    exif[0x112] = tag
    file = image_file(NOISE, "JPEG", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    assert np.abs(before(render, file, upright.size)["color"] - np.int16(upright)).max() <= 1


def test_its_clear_parts_are_white(render):
    image = png(np.uint8([[[0, 0, 0, 0], [255, 0, 0, 51]]]))
    assert before(render, image, (2, 1))["color"].tolist() == [[[255] * 3, [255, 204, 204]]]


def test_each_frame_may_have_its_own(render):
    frames = [{}, {"background": "#0000ff"}, {"background": {"image": "green.png"}}, {}]
    files = {"red.png": png([[[255, 0, 0]]]), "green.png": png([[[0, 255, 0]]])}
    scene = job([], ["color"], size=(2, 2), top={"frames": frames}, background={"image": "red.png"})
    colors = [frame["color"].array[0, 0].argmax() for frame in render(scene, files).frames]
    assert colors == [0, 2, 1, 0]


@pytest.mark.parametrize("content", [None, b"not an image"])
def test_a_missing_or_broken_one_is_refused(refusal, content):
    error = refusal(job([], ["color"], background={"image": "back.png"}), {"back.png": content})
    assert (error.code, error.path) == ("bad_asset", "scene.background.image")
    assert "back.png" in error.message


def test_origin_and_spin_follow_a_world_with_z_up(render):
    bar = {"shape": "box", "scale": [4, 2, 1], "origin": "bottom"}
    first, second = sequence(render, {"spin": 4}, ["id"], [bar], up="z")[:2]
    assert np.allclose(first["id"].header["objects"][0]["bounds"], [[-2, -1, 0], [2, 1, 1]])
    assert np.allclose(second["id"].header["objects"][0]["bounds"], [[-1, -2, 0], [1, 2, 1]])


def test_a_background_image_shows_through_glass(render):
    pane = wall(2, 1, material={"transmission": 1, "roughness": 0, "ior": 1})
    result = before(render, png([[[200, 40, 90]]]), (16, 16), [pane], lights=[])
    assert np.abs(result["color"][8, 8] - np.int16([200, 40, 90])).max() <= 2


@pytest.mark.parametrize("frames", [{"spin": 1}, {"turntable": 3}, [{}, {}]])
def test_aiming_below_a_products_middle_shows_it_larger_above_its_shadow(render, frames):
    def areas(**orbit):
        camera = {"orbit": {"elevation": 20, **orbit}}
        shots = sequence(render, frames, ["id"], [{"shape": "cylinder"}], camera, ground=True)
        assert not any(shot["id"].array[[0, -1]].any() for shot in shots)
        return [np.count_nonzero(shot["id"].array) for shot in shots]

    lowered = areas()
    assert min(lowered) > 1.1 * max(areas(target=[0, 0, 0])) and np.ptp(lowered) < 8


@given(triples(0.1, 3), st.floats(0, 360), st.floats(5, 60), st.sampled_from("yz"))
def test_a_product_on_the_ground_is_whole_and_centred(render, scale, azimuth, elevation, up):
    camera = {"orbit": {"azimuth": azimuth, "elevation": elevation}}
    box = {"shape": "box", "scale": scale}
    ids = render(job([box], ["id"], camera, (128, 96), ground=True, up=up))["id"]
    assert not ids[[0, -1]].any() and not ids[:, [0, -1]].any()
    columns = np.flatnonzero(ids.any(axis=0))
    assert (columns[0] + columns[-1]) / 2 == pytest.approx(63.5, abs=4)


@pytest.mark.parametrize(
    "camera, ground, fov",
    [({}, True, 30), ({}, False, 45), ({"fov": 50}, True, 50), ({"position": [0, 1, 3]}, True, 45)],
)
def test_only_a_fitted_camera_above_a_ground_takes_the_longer_lens(render, camera, ground, fov):
    (frame,) = sequence(render, [{}], ["id"], [{"shape": "box"}], camera, ground=ground)
    focal_length = frame["id"].header["camera"]["intrinsics"]["fy"]
    assert focal_length == pytest.approx(24 / np.tan(np.radians(fov / 2)))
