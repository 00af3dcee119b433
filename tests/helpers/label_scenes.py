"""Scenes for labels, seen from the origin through a lens of 200 pixels, and checks of masks."""

import json

import numpy as np

from stage import AT_ORIGIN, job

SIZE = (320, 240)
LENS = {**AT_ORIGIN, "intrinsics": {"fx": 200, "fy": 200}}


def seen(objects, outputs, frames=None, camera=LENS, size=SIZE, **more):
    outputs = ["annotations:json" if each == "annotations" else each for each in outputs]
    return job(objects, outputs, camera, size, top={"frames": frames} if frames else {}, **more)


def annotations(result, frame=0):
    """By id."""
    return {entry["id"]: entry for entry in json.loads(result.frames[frame]["annotations"].data)}


def box_of(mask):
    rows, columns = np.nonzero(mask)
    if not len(rows):
        return None
    return [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


def transformed(matrix, points):
    matrix = np.array(matrix, float)
    return np.asarray(points, float) @ matrix[:3, :3].T + matrix[:3, 3]


def projected(camera, points):
    """Of points in the world, by a reply's camera."""
    x, y, z = np.moveaxis(transformed(np.linalg.inv(camera["pose"]), points), -1, 0)
    lens = camera["intrinsics"]
    return np.stack([lens["cx"] - lens["fx"] * x / z, lens["cy"] + lens["fy"] * y / z], -1)


def pixel_centres(mask):
    return np.argwhere(mask)[:, ::-1]
