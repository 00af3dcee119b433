#!/usr/bin/env python3
"""dataset.py [FOLDER [FRAMES]]: random table tops as COCO and BOP. Run it again to go on."""

import random
import sys
from typing import Any

import deferd
from deferd.datasets import BopWriter, CocoWriter, save_preview

SHAPES = {1: "box", 2: "sphere", 3: "cylinder", 4: "cone"}  # by label
PLACES = [(x / 7, 0.05, z / 7) for x in range(-2, 3) for z in range(-1, 2)]
TABLE = {"shape": "plane", "scale": 9, "material": {"color": "#a0a0a0", "roughness": 0.9}}


def random_job(dice: random.Random) -> dict[str, Any]:
    things = [{"shape": SHAPES[label], "label": label, "scale": 0.1, "position": place,
               "rotation": [0, dice.uniform(0, 360), 0],
               "material": {"color": [dice.random() for _ in "rgb"], "roughness": dice.random()}}
              for label, place in zip(dice.choices(list(SHAPES), k=10), dice.sample(PLACES, 10))]
    sun = {"type": "directional", "direction": [dice.uniform(-1, 1), -1, dice.uniform(-1, 1)],
           "intensity": dice.uniform(1, 3), "shadows": True}
    orbit = {"azimuth": dice.uniform(0, 360), "elevation": dice.uniform(22, 60),
             "distance": dice.uniform(0.6, 1), "target": [0, 0, 0]}
    return {"width": 640, "height": 480, "camera": {"orbit": orbit},
            "scene": {"objects": [*things, TABLE], "lights": [sun], "ambient": [0.3, 0.3, 0.35],
                      "background": "#c8d2dc"},
            "outputs": ["color", "depth:png16", "annotations"]}


folder, count = (sys.argv[1:] or ["dataset"])[0], int((sys.argv[2:] or ["1000"])[0])
with deferd.connect() as server, CocoWriter(f"{folder}/coco", SHAPES) as coco, \
        BopWriter(f"{folder}/bop") as bop:
    save_preview(server.render(random_job(random.Random(0))), f"{folder}/preview.png")
    for seed in range(min(len(coco), len(bop)), count):
        frame = server.render(random_job(random.Random(seed)))
        coco.add(frame, name=seed)
        bop.add(frame, name=seed)
