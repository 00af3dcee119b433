"""Instancing, and a scene that lasts from frame to frame, change no pixel."""

import math
import random

import numpy as np
import pytest

from gltf_builder import quadrants, square
from image_files import png
from stage import MATTE, floor, job, sun, wall

CHANNELS = ["color", "albedo", "emission", "roughness", "normal", "depth", "id", "label"]
CAMERA = {"position": [1, 4, 6], "look_at": [0, 0, 0]}
SUN = sun([1, -2, -1], 2, shadows=True)


def sliding_square():
    model = square()
    model.animate(0, "translation", [0, 1], [[0, 0, 0], [1, 1, 0]])
    return model.glb()


def square_with_lamp():
    model = square()
    model.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    model.root(translation=[0, 1, 1], extensions={"KHR_lights_punctual": {"light": 0}})
    return model.glb()


FILES = {"m.png": png(quadrants()), "sliding.glb": sliding_square(), "lamp.glb": square_with_lamp()}


def any_place(draw):
    return [draw.uniform(-2, 2), draw.uniform(0, 1), draw.uniform(-2, 2)]


def any_material(draw):
    color = [draw.random() for _ in range(3)]
    return draw.choice(
        [
            {"color": color, "roughness": draw.uniform(0.5, 1)},
            {"color": color, "emission": color, "metallic": draw.random()},
            {"color": color, "unlit": True},
            {"color": color, "color_map": "m.png"},
            {"color": [*color, 0.5], "alpha_mode": "blend"},
        ]
    )


def any_thing(draw):
    return {
        "shape": draw.choice(["box", "sphere"]),
        "segments": 8,
        "position": any_place(draw),
        "rotation": [draw.uniform(0, 360) for _ in range(3)],
        "scale": [draw.choice([-0.5, 0.3, 0.6]) for _ in range(3)],
        "label": draw.randrange(65536),
        "material": any_material(draw),
    }


def one_by_one(objects):
    """Surfaces that differ are not instanced, and without a height map this difference is idle."""
    return [
        {**thing, "material": {**thing.get("material", {}), "height_scale": 0.001 * (1 + place)}}
        for place, thing in enumerate(objects)
    ]


def assert_same_frame(actual, expected):
    for name in expected:
        assert np.array_equal(actual[name].array, expected[name].array), name


@pytest.mark.parametrize("samples, post", [(1, []), (4, []), (1, ["motion_blur"])])
def test_instances_look_like_single_draws(render, samples, post):
    draw = random.Random(samples)
    things = [{**any_thing(draw), "name": f"{place}"} for place in range(60)]
    for thing in things[::2]:  # with motion, only equal materials are instanced
        thing["material"] = MATTE
    things += [floor(6), floor(3, 0.1, shadow_catcher=True)]
    moves = {f"{place}": {"position": any_place(draw)} for place in range(20)}
    top = {"post": post, "frames": [{}, {"objects": moves}]}
    together, apart = (
        render(
            job(objects, CHANNELS, CAMERA, (96, 72), {"samples": samples}, top, lights=[SUN]), FILES
        )
        for objects in (things, one_by_one(things))
    )
    assert len(np.unique(apart["id"])) > 30
    assert_same_frame(together.frames[1], apart.frames[1])


def test_the_last_of_surfaces_at_one_depth_shows_whatever_is_instanced(render):
    cards = [
        wall(4, 1, x=0.25 * place, material={"double_sided": place % 2 == 0}) for place in range(6)
    ]
    camera = {"position": [0.625, 0, 0], "look_at": [0.625, 0, -1], "ortho_height": 0.5}
    row = render(job(cards, ["id"], camera, (72, 16)))["id"][8]
    assert list(row[4::8]) == [1, 2, 3, 4, 5, 6, 6, 6, 6]


def any_change(draw, thing):
    changes = [
        {"position": any_place(draw)},
        {"scale": [-1, 0.5, 0.7]},
        {"visible": not thing["visible"]},
        {"id": 1000 + draw.randrange(1000)},
        {"material": any_material(draw)},
    ]
    if "shape" in thing:
        changes += [{"shape": "torus"}, {"model": draw.choice(["sliding.glb", "lamp.glb"])}]
    return draw.choice(changes)


def bounds_by_place(frame):
    listed = next(iter(frame.values())).header["objects"]
    return {entry["index"]: (entry["id"], entry["bounds"]) for entry in listed}


@pytest.mark.parametrize("seed", range(6))
def test_a_frame_does_not_depend_on_those_before_it(render, seed):
    draw = random.Random(seed)
    kinds = [{"shape": "box"}, {"shape": "sphere"}] * 3
    kinds += [{"model": "sliding.glb"}, {"model": "lamp.glb"}] * (seed % 2)
    things = [
        {**kind, "name": f"{place}", "position": any_place(draw), "visible": place != 2}
        for place, kind in enumerate(kinds)
    ]
    frames = [
        {
            "objects": {
                thing["name"]: any_change(draw, thing)
                for thing in draw.sample(things, draw.randrange(4))
            },
            "time": draw.choice([0, 0, 0.5]),
            "camera": {**CAMERA, "position": [math.sin(number // 3), 4, 6]},
        }
        for number in range(12)
    ]

    def film(listed):
        outputs, top = ["color", "depth", "id"], {"frames": listed}
        scene = job([*things, floor(8)], outputs, CAMERA, (64, 48), top=top, lights=[SUN])
        return render(scene, FILES).frames

    whole = film(frames)
    for frame, changes in zip(whole, frames):
        alone = film([changes, changes])[0]  # only a sequence lists its frames' objects
        assert_same_frame(frame, alone)
        assert bounds_by_place(whole[0]) | bounds_by_place(frame) == bounds_by_place(alone)


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 9}])
def test_a_camera_that_frames_the_scene_does_so_in_any_order_of_frames(render, lens):
    things = [{"shape": "box", "name": "box"}, floor(8, name="floor")]
    moves = [
        {"box": {"position": [0, 3, 0]}},
        {},
        {"floor": {"visible": False}},
        {"floor": {"shadow_catcher": True}},
    ]
    frames = [{"objects": move} for move in moves]
    frames += [{"camera": {**lens, "orbit": {"azimuth": 80}}}]
    forwards, backwards = (
        render(job(things, ["depth"], lens, (32, 24), top={"frames": [{}, *listed]})).frames[1:]
        for listed in (frames, frames[::-1])
    )
    for one, other in zip(forwards, backwards[::-1]):
        assert one["depth"].header["camera"] == other["depth"].header["camera"]


def test_thousands_that_are_placed_on_several_threads_keep_their_places(render):
    """Each tile is one pixel, and has its own id and grey."""
    columns, rows = 70, 50
    places = np.arange(columns * rows).reshape(rows, columns)
    tiles = [
        {
            "shape": "plane",
            "rotation": [90, 0, 0],
            "position": [x - (columns - 1) / 2, (rows - 1) / 2 - y, -int(place % 7)],
            "material": {"color": "#" + f"{place % 256:02x}" * 3},
        }
        for (y, x), place in np.ndenumerate(places)
    ]
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho_height": rows}
    scene = {"scene": {"objects": tiles}, "camera": camera, "outputs": ["id:npy", "albedo:png"]}
    result = render({**scene, "width": columns, "height": rows})
    assert np.array_equal(result["id"], places + 1)
    assert np.array_equal(result["albedo"][..., 0], places % 256)
