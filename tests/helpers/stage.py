"""Small scenes whose right answers follow from geometry."""

import math

import numpy as np

AT_ORIGIN = {"position": [0, 0, 0], "look_at": [0, 0, -1]}
MATTE = {"color": [0.5, 0.5, 0.5], "roughness": 1}
WHITE_UNLIT = {"color": "#ffffff", "unlit": True}


def job(objects, outputs, camera=AT_ORIGIN, size=(640, 480), settings=(), top=(), **scene):
    """One sample, no tone map, and npy for each output that names no format."""
    return {
        "width": size[0],
        "height": size[1],
        "scene": {"objects": objects, **scene},
        "camera": camera,
        "settings": {"samples": 1, "tone_map": "none", **dict(settings)},
        "outputs": [f"{o}:npy" if isinstance(o, str) and ":" not in o else o for o in outputs],
        **dict(top),
    }


def wall(distance, side=None, x=0, y=0, **fields):
    """A square that faces the camera at the origin, with u to the right and v downwards."""
    return {
        "shape": "plane",
        "position": [x, y, -distance],
        "rotation": [90, 0, 0],
        "scale": side or 10 * distance,
        **fields,
    }


def floor(side=20, height=0, **fields):
    return {"shape": "plane", "position": [0, height, 0], "scale": side, **fields}


def ball(position, diameter=1, **fields):
    return {"shape": "sphere", "position": list(position), "scale": diameter, **fields}


def sun(direction=(0, 0, -1), intensity=math.pi, **fields):
    return {"type": "directional", "direction": list(direction), "intensity": intensity, **fields}


def lamp(position, intensity, **fields):
    return {"type": "point", "position": list(position), "intensity": intensity, **fields}


def from_above(height, span):
    """Orthographic, with +X to the right and +Z downwards."""
    return {"position": [0, height, 0], "look_at": [0, 0, 0], "ortho_height": span}


def in_space(channel, space):
    return {"channel": channel, "format": "npy", "space": space, "name": f"{channel}_{space}"}


def middle(image):
    return image[image.shape[0] // 2, image.shape[1] // 2]


def degrees_between(a, b):
    a, b = np.asarray(a, float), np.asarray(b, float)
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))


def linear(srgb_bytes):
    c = np.asarray(srgb_bytes) / 255
    return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)


def crossing(profile, level):
    """Where the profile first passes the level, counting from the first sample's left edge."""
    above = np.asarray(profile) > level
    i = np.flatnonzero(above[1:] != above[:-1])[0]
    return i + 0.5 + (level - profile[i]) / (profile[i + 1] - profile[i])


HEAD_ON = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho_height": 2.4}
MIRROR = {"metallic": 1, "roughness": 0.05}
