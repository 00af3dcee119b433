"""Renders small jobs with changing scenes, sizes and assets, and fails if the daemon's memory or
descriptors grow. Use it through `./dev soak`."""

import argparse
import contextlib
import os
import random
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bare_client import Client, Json, Refusal, fresh_daemon, megabytes, render_request
from gltf_builder import SQUARE_UVS, square
from image_files import png
from mesh_files import npy

BUILD = Path(os.environ.get("DEFERD_BUILD", Path(__file__).resolve().parents[2] / "build"))
# Small, so that both are full and evicting before the warm-up ends.
FLAGS = ["--cache-size=4", "--limit=store_files=48"]
SAMPLES, WARM_UP_SAMPLES, WINDOW_SAMPLES = 100, 10, 5
MOST_GROWTH = 0.05
# A job's features are one of this many sets; its numbers, sizes and assets are always new. Each new
# shader takes a few megabytes, and the warm-up must meet them all.
RECIPES = 24
SHAPES = ["box", "sphere", "cylinder", "cone", "torus", "plane"]
OUTPUTS = [["color"]] * 2 + [["depth:npy"], ["id:png16"], ["color", "normal"]]


class Scenes:
    def __init__(self) -> None:
        self.random = random.Random(1)
        self.files: dict[str, str] = {}

    def point(self, reach: float = 1) -> list[float]:
        return [self.random.uniform(-reach, reach) for _ in range(3)]

    def new_content(self, name: str) -> bytes:
        points = [self.point() for _ in range(6)]
        side = self.random.randint(2, 48)
        pixels = np.frombuffer(self.random.randbytes(6 * side * side), "u1").reshape(side, -1, 3)
        if name.endswith(".png"):
            return bytes(png(pixels))
        if name.endswith(".obj"):
            return ("".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f 1 2 3 4\n").encode()
        if name.endswith(".npy"):
            return npy(points)
        gltf = square(positions=points[:4], TEXCOORD_0=SQUARE_UVS, material=0)
        gltf.material(texture=gltf.texture(pixels))
        gltf.animate(0, "translation", [0, 1], points[4:])
        return bytes(gltf.glb())

    def renew(self, client: Client, *names: str) -> None:
        self.files.update({name: client.put(self.new_content(name)) for name in names})

    def thing(self, recipe: random.Random, name: str) -> Json:
        shape = {"shape": recipe.choice(SHAPES), "segments": self.random.randint(3, 12)}
        sources: list[Json] = [
            {**shape, "material": {"color": [abs(value) for value in self.point()]}},
            {**shape, "material": {"color_map": "skin.png"}},
            {"shape": "box", "material": {"color": "#80808080", "alpha_mode": "blend"}},
            {"model": "model.glb"},
            {"model": "model.obj"},
            {"mesh": {"positions": "mesh.npy"}},
            {"mesh": {"positions": [self.point() for _ in range(3)]}},
        ]
        return {**recipe.choice(sources), "name": name, "position": self.point()}

    def job(self) -> Json:
        draw = self.random
        kind = draw.randrange(RECIPES)
        recipe, rarely = random.Random(kind), [kind == feature for feature in range(5)]
        light: Json = {"type": "spot", "position": [0, 3, 0], "direction": [0, -1, 0]}
        lights = [{"type": "point", "position": self.point(3)} for _ in range(recipe.randint(1, 2))]
        scene = {
            "objects": [self.thing(recipe, f"{draw.random()}") for _ in range(1 + kind % 3)],
            "lights": [{**light, "shadows": True}] if rarely[0] else lights,
            "environment": "sky.png" if rarely[1] else "none",
            "time": draw.random(),
        }
        return {
            "width": draw.randint(1, 40),
            "height": draw.randint(1, 40),
            "scene": scene,
            "settings": {"samples": 4 if rarely[2] else 1, "ssao": rarely[3]},
            "post": ["blur", "bloom"] if rarely[4] else [],
            "outputs": ["color"] if any(rarely) else recipe.choice(OUTPUTS),
            "files": self.files,
        }


def misbehave(client: Client, scenes: Scenes) -> None:
    """Jobs that end in each way but `done`."""
    job = scenes.job()
    for wrong in {"model": "skin.png"}, {"model": "absent.glb"}, {"shap": "box"}:
        scene = {"objects": [*job["scene"]["objects"], wrong]}
        with contextlib.suppress(Refusal):
            client.exchange(render_request({**job, "scene": scene}))
            sys.exit(f"FAILED: {wrong} was accepted")
    endless = render_request({**job, "frames": {"turntable": 100_000}})
    with contextlib.suppress(Refusal):
        client.exchange(endless + b'{"op":"cancel","id":1}\n')
    with contextlib.closing(Client(client.port)) as leaving:
        leaving.socket.sendall(endless)
        leaving.reader.readline()


def render_batch(client: Client, scenes: Scenes, start: int, end: int) -> None:
    for index in range(start, end):
        if index % 20 == 0:
            scenes.renew(client, "skin.png", "model.glb", "model.obj", "mesh.npy")
        if index % 100 == 0:
            if index % 2000 == 0:
                scenes.renew(client, "sky.png")
            misbehave(client, scenes)
        client.exchange(render_request(scenes.job()))


@dataclass
class Sample:
    megabytes: list[float]
    descriptors: int


def take_sample(pids: list[int]) -> Sample:
    descriptors = sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids)
    return Sample([megabytes(pid, "VmRSS") for pid in pids], descriptors)


def judge(samples: list[Sample]) -> bool:
    """Compares medians, since one sample may catch a job that is being closed."""
    windows = samples[WARM_UP_SAMPLES:][:WINDOW_SAMPLES], samples[-WINDOW_SAMPLES:]
    before, after = (statistics.median(sum(s.megabytes) for s in window) for window in windows)
    first, last = (statistics.median(s.descriptors for s in window) for window in windows)
    growth = after / before - 1
    print(f"Memory: {before:.1f} MB after the warm-up, {after:.1f} MB at the end ({growth:+.1%})")
    print(f"Descriptors: {first}, and then {last}")
    return growth < MOST_GROWTH and last <= first


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("renders", type=int, nargs="?", default=140_000)
    renders = parser.parse_args().renders
    scenes, samples = Scenes(), []
    with fresh_daemon(BUILD, *FLAGS) as client:
        pids = client.pids()
        for step in range(SAMPLES):
            done = renders * (step + 1) // SAMPLES
            render_batch(client, scenes, renders * step // SAMPLES, done)
            if client.pids() != pids:
                sys.exit("FAILED: a worker was replaced")
            samples.append(sample := take_sample(pids))
            sizes = " + ".join(f"{size:.1f}" for size in sample.megabytes)
            print(f"{done:>8} renders: {sizes} MB, {sample.descriptors} descriptors", flush=True)
    flat = judge(samples)
    print("ok" if flat else "FAILED")
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
