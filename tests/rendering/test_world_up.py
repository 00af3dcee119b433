"""A world with Z up is the one with Y up, turned a quarter about X."""

import numpy as np
import pytest

from gltf_builder import SQUARE, square
from image_files import png
from model_files import collada
from stage import job

SMALL = (64, 48)
Y_TO_Z = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
SKY = png(np.random.default_rng(1).integers(0, 255, (8, 16, 3)))


def still_life(up, camera, **top):
    turn = Y_TO_Z if up == "z" else np.eye(3)

    def placed(position, scale=(1, 1, 1), **fields):
        position, scale = turn @ position, abs(turn) @ scale
        return {"position": position.tolist(), "scale": scale.tolist(), **fields}

    objects = [
        placed([0, -0.5, 0], [4, 1, 3], shape="plane"),
        placed([1, 0.5, 0], [1, 2, 1], shape="cone"),
        placed([-1, 0, 0.5], shape="torus"),
        placed([0, 0, -1], model="m.glb"),
    ]
    camera = {k: (turn @ v).tolist() if isinstance(v, list) else v for k, v in camera.items()}
    scene = {
        "up": up,
        "ambient": {"sky": [0, 0, 1], "ground": [1, 0, 0]},
        "environment": {"map": "sky.png", "rotation": 40, "visible": True},
    }
    return job(objects, ["radiance", "id"], camera, SMALL, top=top, **scene)


@pytest.mark.parametrize(
    "camera",
    [
        {},
        {"orbit": {"azimuth": 110, "elevation": 90}},
        {"position": [3, 2, 4]},
        {"position": [0, -6, 0], "look_at": [0, 0, 0]},
    ],
)
def test_shapes_light_cameras_and_turntables_follow_it(render, camera):
    files = {"m.glb": square().glb(), "sky.png": SKY}
    y, z = (render(still_life(up, camera, frames={"turntable": 3}), files).frames for up in "yz")
    for ours, theirs in zip(y, z):
        assert len(np.unique(ours["id"].array)) >= 3
        assert (ours["id"].array != theirs["id"].array).mean() < 0.002
        assert np.quantile(abs(ours["radiance"].array - theirs["radiance"].array), 0.99) < 0.03


MODELS = {
    "m.glb": square().glb(),
    "m.obj": "".join(f"v {x} {y} {z}\n" for x, y, z in SQUARE).encode() + b"f 1 2 3 4\n",
    "m.dae": collada(),
}
AS_WRITTEN, Y_STOOD_ON_Z, Z_STOOD_ON_Y = [1, 1, 0], [1, 0, 1], [1, 0, 1]


@pytest.mark.parametrize(
    "name, up, up_axis, size",
    [
        ("m.glb", "z", None, Y_STOOD_ON_Z),
        ("m.glb", "z", "y", Y_STOOD_ON_Z),
        ("m.glb", "z", "z", AS_WRITTEN),
        ("m.obj", "y", None, AS_WRITTEN),
        ("m.obj", "z", None, AS_WRITTEN),
        ("m.obj", "z", "y", Y_STOOD_ON_Z),
        ("m.obj", "y", "z", Z_STOOD_ON_Y),
        # This file declares Z up, and its square stands in XZ.
        ("m.dae", "z", None, [1, 0, 1]),
        ("m.dae", "z", "z", [1, 0, 1]),
        ("m.dae", "z", "y", [1, 1, 0]),
    ],
)
def test_a_files_up_axis_is_turned_to_the_worlds_once(render, name, up, up_axis, size):
    model = {"model": name, **({"up_axis": up_axis} if up_axis else {})}
    result = render(job([model], ["id"], {}, SMALL, up=up), {name: MODELS[name]})
    low, high = np.array(result.done["objects"][0]["bounds"])
    np.testing.assert_allclose(high - low, size, atol=1e-6)
