"""The camera and the lights of an MjvScene, as a job's."""

from __future__ import annotations

import math
from typing import Any

import mujoco
import numpy as np

from .meshes import Array

UNLIT_AMBIENT = 0.3  # of a scene without lights


def camera_of(scene: Any, width: int, height: int) -> dict[str, Any]:
    camera = mujoco.mjv_averageCamera(*scene.camera)
    forward, up, right = camera.forward.astype(float), camera.up.astype(float), np.empty(3)
    mujoco.mju_cross(right, forward, up)
    pose = np.eye(4)
    pose[:3].T[:] = right, up, -forward, camera.pos
    near, top = camera.frustum_near, camera.frustum_top
    tall = top - camera.frustum_bottom
    fields = {"pose": pose.tolist(), "near": near, "far": camera.frustum_far}
    if camera.orthographic:
        return {**fields, "ortho_height": tall}
    wide = 2 * camera.frustum_width or tall * width / height
    intrinsics = {
        "fx": width * near / wide,
        "fy": height * near / tall,
        "cx": width * (0.5 - camera.frustum_center / wide) - 0.5,
        "cy": height * top / tall - 0.5,
    }
    return {**fields, "intrinsics": intrinsics}


def rays_of(camera: dict[str, Any], rows: Array, columns: Array) -> Array:
    """The direction in the world in which each of these pixels looks."""
    lens = camera.get("intrinsics") or {"fx": math.inf, "fy": math.inf, "cx": 0, "cy": 0}
    x, y = (columns - lens["cx"]) / lens["fx"], (lens["cy"] - rows) / lens["fy"]
    return np.asarray(np.stack([x, y, -np.ones_like(x)], -1) @ np.array(camera["pose"])[:3, :3].T)


def _cone(cutoff: float, exponent: float) -> dict[str, float]:
    """glTF's cone that is half as bright where cos ** exponent is, or just short of the end."""
    end = math.cos(math.radians(min(max(cutoff, 0.1), 90)))
    half = max(0.5 ** (1 / exponent) if exponent > 0 else 0, end + (1 - end) / 20)
    outer = max(end, 1 - (1 - half) / (1 - 0.5**0.5))
    inner = min(outer + (half - outer) / 0.5**0.5, 1)
    return {
        "inner_angle": math.degrees(math.acos(inner)),
        "outer_angle": min(math.degrees(math.acos(outer)), 90),
    }


def _light(light: Any, model: Any, casts: bool) -> dict[str, Any]:
    kinds, color = mujoco.mjtLightType, np.maximum(light.diffuse, 0).tolist()
    fields = {"color": color, "intensity": math.pi, "shadows": casts and bool(light.castshadow)}
    if light.type == kinds.mjLIGHT_DIRECTIONAL.value:
        return {**fields, "type": "directional", "direction": light.dir.tolist()}
    # One that is not even fades with the square of the distance, and agrees at the model's middle.
    is_even = light.type == kinds.mjLIGHT_SPOT.value and not light.attenuation[1:].any()
    distance = 1 if is_even else max(math.dist(model.stat.center, light.pos), model.stat.extent / 4)
    attenuation = float(light.attenuation @ [1, distance, distance**2])
    fields.update(position=light.pos.tolist(), intensity=math.pi * distance**2 / (attenuation or 1))
    if light.type == kinds.mjLIGHT_POINT.value:
        return {**fields, "type": "point"}
    cone = _cone(light.cutoff, light.exponent)
    return {**fields, "type": "spot", "direction": light.dir.tolist(), "even": is_even, **cone}


def settings_of(model: Any, longest_side: int) -> dict[str, Any]:
    """Our shadow maps cover only what casts a shadow, so they need no more texels than pixels."""
    shadow_size = next((side for side in (256, 512, 1024) if side >= longest_side), 2048)
    samples = 4 if model.vis.quality.offsamples else 1
    return {"samples": samples, "tone_map": "none", "shadow_size": shadow_size}


def lighting_of(scene: Any, model: Any) -> dict[str, Any]:
    """A scene's `lights` and `ambient`."""
    image = mujoco.mjtLightType.mjLIGHT_IMAGE.value
    lights = [light for light in scene.lights[:scene.nlight] if light.type != image]
    casts = bool(scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] and model.vis.quality.shadowsize)
    ambient = sum((light.ambient for light in lights), np.full(3, 0 if lights else UNLIT_AMBIENT))
    return {
        "lights": [_light(light, model, casts) for light in lights if light.diffuse.any()],
        "ambient": np.maximum(ambient, 0).tolist(),
    }
