"""A CPU drops triangles that cannot be seen, and a GPU draws them all. The bytes are the same."""

import io
import os

import numpy as np
import pytest

from stage import AT_ORIGIN, ball, job, wall
from wire import Daemon

# With radiance, the daemon that is tuned for a GPU finds edges as the other does.
CHANNELS = ["color", "radiance", "raw_depth", "albedo", "id"]


@pytest.fixture(scope="module")
def unculled():
    with Daemon(env={**os.environ, "DEFERD_TUNE_FOR_GPU": "1"}) as daemon:
        with daemon.connect() as client:
            yield client.render


def npy(array):
    file = io.BytesIO()
    np.save(file, np.asarray(array, np.float32))
    return file.getvalue()


def grid(points):
    """The triangles between rows and columns of points."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[:-1, 1:], points[1:, 1:]
    return np.stack([a, b, c, c, b, d], 2).reshape(-1, 3, 3)


def sheet(cells, side=1):
    steps = np.linspace(-side / 2, side / 2, cells + 1)
    x, y = np.meshgrid(steps, -steps)
    return np.stack([x, y, 0 * x], -1)


def confetti(random):
    """From specks to some that cross the whole view."""
    count = random.integers(600, 3000)
    sizes = 10 ** random.uniform(-3, random.uniform(-1, 0), (count, 1, 1))
    return random.uniform(-0.5, 0.5, (count, 1, 3)) + sizes * random.normal(size=(count, 3, 3))


def needles(random):
    triangles = confetti(random)
    along = random.choice([0, 0.5, 1], (len(triangles), 1))
    off = random.normal(size=(len(triangles), 3)) * 10 ** random.uniform(-8, -2, along.shape)
    triangles[:, 2] = along * triangles[:, 0] + (1 - along) * triangles[:, 1] + off
    return triangles


def lump(random):
    cells = random.integers(17, 70)
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, cells), np.linspace(0, np.pi, cells))
    unit = np.stack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)], 2)
    return grid(unit * (0.5 + 0.1 * np.sin(5 * unit[..., :1])))


def decals(random):
    """Layers whose depths are equal, or differ by rounding."""
    gaps = [0, 0, *10 ** random.uniform(-8, -3, 2)]
    return np.concatenate([grid(sheet(random.integers(1, 20)) + [0, 0, gap]) for gap in gaps] * 2)


def painted(triangles, random, files, **fields):
    """An object in which each triangle has its own colour and alpha."""
    name = f"mesh{len(files)}"
    files[f"{name}.npy"] = npy(triangles.reshape(-1, 3))
    files[f"{name}-colors.npy"] = npy(np.repeat(random.random((len(triangles), 4)), 3, 0))
    return {"mesh": {"positions": f"{name}.npy", "colors": f"{name}-colors.npy"}, **fields}


def random_object(random, files, origin):
    material = {
        "unlit": True,
        "double_sided": bool(random.random() < 0.4),
        "alpha_mode": random.choice(["opaque"] * 4 + ["mask", "blend"]),
    }
    scale = random.uniform(0.5, 2, 3) * random.choice([1, 1, 1, -1], 3)
    return painted(
        random.choice([confetti, needles, lump, decals])(random),
        random,
        files,
        material=material,
        position=(origin + random.uniform(-0.4, 0.4, 3)).tolist(),
        rotation=random.uniform(-180, 180, 3).tolist(),
        scale=scale.tolist(),
    )


def assert_same_bytes(render, unculled, scene, files):
    culled, whole = render(scene, files), unculled(scene, files)
    assert whole["id"].any()
    for channel in CHANNELS:
        assert np.count_nonzero(culled[channel] != whole[channel]) == 0, channel


@pytest.mark.parametrize("seed", range(32))
def test_culling_changes_no_byte_of_a_random_scene(render, unculled, seed):
    random, files = np.random.default_rng(seed), {}
    origin = random.choice([0, 1000]) * random.normal(size=3)
    objects = [random_object(random, files, origin) for _ in range(random.integers(2, 5))]
    objects.append({"shape": "box", "position": origin.tolist(), "scale": [0.8, 0.6, 0.05]})
    away = random.normal(size=3)
    distance = random.choice([0.5, 1.5, 4, 12])
    camera = {
        "position": (origin + away / np.linalg.norm(away) * distance).tolist(),
        "look_at": origin.tolist(),
        **({"ortho_height": distance} if seed % 5 == 0 else {"fov": random.uniform(20, 110)}),
        **({"near": 0.7 * distance, "far": distance + 0.5} if seed % 3 == 0 else {}),
    }
    size = random.integers(20, 150, 2).tolist()
    samples = [1, 4, 1, 4, 9, 4, 1, 16][seed % 8]
    scene = job(objects, CHANNELS, camera, size, {"samples": samples})
    assert_same_bytes(render, unculled, scene, files)


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("shift", [0, 1 / 1024, -1 / 512, 1 / 300, 1 / 8])
def test_edges_through_the_samples_leave_no_gaps(render, unculled, samples, shift):
    """A metre is a pixel, and the corners lie on the samples or within rounding of them."""
    random, files = np.random.default_rng(1), {}
    triangles = grid(sheet(96, 12) + [shift, shift, 0])
    holed = triangles[random.random(len(triangles)) < 0.7]
    objects = [
        painted(layer, random, files, position=[0, 0, -depth], material={"unlit": True})
        for depth, layer in enumerate([holed, triangles], 1)
    ]
    camera = {**AT_ORIGIN, "ortho_height": 16}
    scene = job(objects, CHANNELS, camera, (16, 16), {"samples": samples})
    assert_same_bytes(render, unculled, scene, files)


def test_each_band_keeps_its_own_triangles():
    balls = [ball([0, y / 2, y - 4], segments=128) for y in (-1, 0, 1)]
    scene = job(balls, CHANNELS, size=(64, 64))
    banded = {**os.environ, "DEFERD_BAND_ROWS": "24"}
    with Daemon(env=banded) as cpu, Daemon(env={**banded, "DEFERD_TUNE_FOR_GPU": "1"}) as gpu:
        with cpu.connect() as culled, gpu.connect() as whole:
            assert_same_bytes(culled.render, whole.render, scene, None)


def test_more_triangles_than_one_round_holds(render, unculled):
    """Five spheres of a quarter of a million triangles, partly behind a wall."""
    balls = [ball([x, 0, -5], segments=512) for x in range(-2, 3)]
    scene = job([*balls, wall(3, 1, y=0.5)], CHANNELS, size=(96, 64))
    assert_same_bytes(render, unculled, scene, None)
