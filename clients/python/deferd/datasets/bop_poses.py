"""Cameras, poses and models as BOP has them: rigid, in millimetres and with OpenCV's axes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error
from .images import Json

MM_PER_METRE = 1000

Matrix = NDArray[np.float64]


def describe_entry(entry: Json) -> str:
    return repr(entry["name"]) if entry["name"] else f"the object with id {entry['id']}"


def pinhole_of(camera: Json) -> Json:
    lens: Json | None = camera.get("intrinsics")
    if not lens or any(lens.get("distortion", ())) or lens.get("model") == "fisheye":
        kind = "has distortion" if lens else "is orthographic"
        raise Error("unsupported", f"BOP has only pinhole cameras, and this one {kind}", "camera")
    return {key: lens[key] for key in ("fx", "fy", "cx", "cy")}


def world_to_camera(camera: Json) -> Matrix:
    flip = 1 if camera["axes"] == "opencv" else -1
    return np.asarray(np.linalg.inv(np.array(camera["pose"], float) * [1, flip, flip, 1]))


def rotation_and_shift(matrix: Matrix, ending: str) -> dict[str, list[float]]:
    return {
        f"cam_R_{ending}": matrix[:3, :3].ravel().tolist(),
        f"cam_t_{ending}": (matrix[:3, 3] * MM_PER_METRE).tolist(),
    }


def split_placement(entry: Json) -> tuple[Matrix, Matrix]:
    """The entry's matrix as a rigid one, after a scale along the model's axes."""
    matrix: Any = np.array(entry["matrix"], float)
    linear = matrix[:3, :3].copy()
    scale = np.linalg.norm(linear, axis=0)
    if np.linalg.det(linear) < 0:
        scale[0] *= -1
    # The nearest rotation, which also finds the axis that a scale of 0 has lost.
    left, _, right = np.linalg.svd(linear / np.where(scale == 0, 1, scale))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    matrix[:3, :3] = left @ right
    if np.abs(matrix[:3, :3] * scale - linear).max() > 1e-4 * np.abs(scale).max():
        raise Error("unsupported", f"{describe_entry(entry)} is sheared, and BOP's poses are rigid")
    return matrix, scale


def model_info(entry: Json, scale: Matrix) -> dict[str, float]:
    """An entry of models_info.json. The scale is part of the model."""
    low, high = np.sort(np.array(entry["bounds"]) * scale * MM_PER_METRE, axis=0)
    info = {"diameter": entry["diameter"] * MM_PER_METRE}
    for prefix, values in ("min", low), ("size", high - low):
        info |= {f"{prefix}_{axis}": float(value) for axis, value in zip("xyz", values)}
    return info


def check_same_model(entry: Json, info: dict[str, float], known: Json) -> None:
    for key, value in info.items():
        if not abs(known.get(key, np.inf) - value) <= 1e-3 * info["diameter"]:
            raise Error(
                "unsupported",
                f"BOP has one rigid model for each label, but {describe_entry(entry)} has the "
                f"{key} {value:.6g} mm, and label {entry['label']} had {known.get(key, 0):.6g}; "
                "give each model and each scale a label of its own, and none to what joints or "
                "an animation move",
            )
