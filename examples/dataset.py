#!/usr/bin/env python3
"""Renders a labelled dataset of random table-top scenes on a Dask cluster.

Each sample is a folder with color.png, depth.npy (metres), normal.npy, id.png (one number for
each object), label.png (its class) and result.json, which holds the camera and the objects' names,
ids and bounds. Run it again to finish an interrupted dataset, or to make it larger.
"""

import argparse
import math
import random
from typing import Any

from distributed import Client

from deferd.dask import render_batch

CLASSES = {"box": 1, "sphere": 2, "cylinder": 3, "cone": 4}
FLOOR_LABEL = 5
PLACES = [(x, z) for x in (-1.5, 0, 1.5) for z in (-1.5, 0, 1.5)]


def random_object(dice: random.Random, number: int, place: tuple[float, float]) -> dict[str, Any]:
    shape, size = dice.choice(list(CLASSES)), dice.uniform(0.5, 1)
    return {
        "name": f"{shape}-{number}",
        "shape": shape,
        "label": CLASSES[shape],
        "position": [place[0], size / 2, place[1]],
        "rotation": [0, dice.uniform(0, 90), 0],
        "scale": size,
        "material": {
            "color": [dice.uniform(0.05, 0.9) for _ in range(3)],
            "roughness": dice.uniform(0.2, 0.9),
        },
    }


def random_job(seed: int, width: int, height: int) -> dict[str, Any]:
    dice = random.Random(seed)
    places = dice.sample(PLACES, dice.randint(3, 7))
    objects = [random_object(dice, number, place) for number, place in enumerate(places)]
    floor = {
        "name": "floor",
        "shape": "plane",
        "label": FLOOR_LABEL,
        "scale": 30,
        "material": {"color": "#a0a0a0", "roughness": 0.9},
    }
    bearing = dice.uniform(0, math.tau)
    sun = [math.cos(bearing), -1.5, math.sin(bearing)]
    return {
        "width": width,
        "height": height,
        "scene": {
            "objects": [*objects, floor],
            "lights": [{"type": "directional", "direction": sun, "intensity": 2, "shadows": True}],
            "ambient": [0.3, 0.3, 0.35],
            "background": "#c8d2dc",
        },
        "camera": {
            "orbit": {"azimuth": dice.uniform(0, 360), "elevation": dice.uniform(20, 60)},
            "fit": [item["name"] for item in objects],
        },
        "outputs": ["color", "depth", "normal", "id:png16", "label:png16"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--size", type=int, nargs=2, default=[640, 480], metavar=("W", "H"))
    parser.add_argument("--scheduler", help="a Dask scheduler's address; by default, run here")
    arguments = parser.parse_args()

    jobs = [random_job(seed, *arguments.size) for seed in range(arguments.samples)]
    local = {"n_workers": 1, "threads_per_worker": 4, "dashboard_address": None}
    with Client(arguments.scheduler) if arguments.scheduler else Client(**local) as client:
        render_batch(jobs, arguments.folder, client=client)


if __name__ == "__main__":
    main()
