"""Jobs that show a texture or a mesh head-on, and the files that go with them."""

import numpy as np

SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
SQUARE_INDICES = [[0, 1, 2], [0, 2, 3]]


def head_on(thing, outputs, width=16, height=16):
    """Looks along -Z from 3 m at a view that is 2 m high."""
    return {
        "width": width,
        "height": height,
        "scene": {"objects": [thing], "lights": []},
        "camera": {"position": [0, 0, 3], "look_at": [0, 0, 0], "ortho_height": 2},
        "settings": {"samples": 1, "tone_map": "none"},
        "outputs": outputs,
    }


def texture_job(name, width=4, height=4):
    """One texel to a pixel, in the output `albedo`."""
    plane = {
        "shape": "plane",
        "rotation": [90, 0, 0],
        "scale": [2 * width / height, 1, 2],
        "material": {"color_map": name},
    }
    return head_on(plane, ["albedo"], width, height)


def largest_difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).max()
