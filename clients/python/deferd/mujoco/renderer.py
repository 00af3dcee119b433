"""The calls of mujoco.Renderer. MuJoCo lists what there is to draw, and deferd draws it."""

from __future__ import annotations

import json
import os
import threading
import warnings
import weakref
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from ..client import Server, connect
from ..errors import JobWarning
from ..files import Upload
from ..frames import Frame
from ..job import PreparedJob
from .meshes import Array
from .objects import Objects
from .surroundings import camera_of, lighting_of, rays_of, settings_of
from .textures import FROM_SRGB, sample_sky, sky_texels

DATA_TYPES = {"depth": "<f4", "id": "<u2"}
NOT_DRAWN = ("FOG", "WIREFRAME", "ADDITIVE", "SEGMENT")

_shared_servers: weakref.WeakValueDictionary[str, Server] = weakref.WeakValueDictionary()
_shared_servers_lock = threading.Lock()


def _shared_server() -> Server:
    """One for all of a process's renderers. It is closed with the last."""
    with _shared_servers_lock:
        key = os.environ.get("DEFERD_SERVER", "")
        server = _shared_servers[key] = _shared_servers.get(key) or connect()
        return server


class _WrittenJob(PreparedJob):
    """For objects that are JSON already, and files whose hashes are known."""

    def __init__(
        self, fields: dict[str, Any], scene: dict[str, Any], objects: str, files: dict[str, Upload]
    ) -> None:
        super().__init__(fields, None, float("inf"))
        members = [f'"objects":{objects}', json.dumps(scene)[1:-1]]
        self._members += f',"scene":{{{",".join(filter(None, members))}}}'
        self.uploads = files
        self.hashes = {name: upload.sha256 for name, upload in files.items()}


class Renderer:
    """Takes the place of mujoco.Renderer, and needs no OpenGL in this process.

    server: one from deferd.connect(). By default, all renderers share one that is made that way.
    font_scale is accepted for a script's sake: no text is drawn.
    """

    def __init__(
        self,
        model: Any,
        height: int = 240,
        width: int = 320,
        max_geom: int = 10000,
        font_scale: Any = None,
        *,
        server: Server | None = None,
    ) -> None:
        self._model, self._height, self._width = model, int(height), int(width)
        self._scene = mujoco.MjvScene(model=model, maxgeom=max_geom)
        self._scene_option = mujoco.MjvOption()
        self._geoms = self._scene.geoms  # each look at this would wrap all of them anew
        self._channel = "color"
        self._data_channels: set[str] = set()  # all that have been asked for
        self._last_data: tuple[str, Frame] | None = None  # with its job
        self._server: Server | None = server or _shared_server()
        self.reload_assets()

    @property
    def model(self) -> Any:
        return self._model

    @property
    def scene(self) -> Any:
        """The MjvScene. Its flags, and geoms that are added after update_scene(), count."""
        return self._scene

    @property
    def height(self) -> int:
        return self._height

    @property
    def width(self) -> int:
        return self._width

    def enable_depth_rendering(self) -> None:
        self._channel = "depth"

    def disable_depth_rendering(self) -> None:
        self._channel = "color" if self._channel == "depth" else self._channel

    def enable_segmentation_rendering(self) -> None:
        self._channel = "id"

    def disable_segmentation_rendering(self) -> None:
        self._channel = "color" if self._channel == "id" else self._channel

    def reload_assets(self) -> None:
        """Call it after changing the model's meshes, height fields or textures."""
        self._objects = Objects(self._model)
        skies = np.flatnonzero(self._model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX.value)
        self._sky = sky_texels(self._model, int(skies[0])) if len(skies) else None
        self._seen_sky: tuple[object, Array, Array] | None = None

    def _camera_for(self, camera: Any) -> Any:
        if isinstance(camera, mujoco.MjvCamera):
            return camera
        index = camera
        if isinstance(camera, str):
            index = mujoco.mj_name2id(self._model, mujoco.mjtObj.mjOBJ_CAMERA, camera)
            if index < 0:
                raise ValueError(f'The camera "{camera}" does not exist.')
        if not -1 <= index < self._model.ncam:
            raise ValueError(f"The camera id {index} is out of range [-1, {self._model.ncam}).")
        chosen = mujoco.MjvCamera()
        if index < 0:
            mujoco.mjv_defaultFreeCamera(self._model, chosen)
        else:
            chosen.type, chosen.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, index
        return chosen

    def update_scene(self, data: Any, camera: Any = -1, scene_option: Any = None) -> None:
        """camera: a name, an index, -1 for the free one, or an MjvCamera."""
        option, everything = scene_option or self._scene_option, mujoco.mjtCatBit.mjCAT_ALL.value
        chosen = self._camera_for(camera)
        mujoco.mjv_updateScene(self._model, data, option, None, chosen, everything, self._scene)

    def render(self, *, out: Array | None = None) -> Array:
        """RGB as uint8; or metres as float32; or each pixel's object id and type as int32."""
        if not self._server:
            raise RuntimeError("render cannot be called after close.")
        shape = (self._height, self._width, *([] if self._channel == "depth" else [3]))
        if out is not None and out.shape != shape:
            raise ValueError(f"Expected `out.shape == {shape}`. Got `out.shape={out.shape}`.")
        geoms = self._geoms[:self._scene.ngeom]
        if self._scene.camera[0].frustum_near <= 0:  # before the first update_scene()
            camera = {"pose": np.eye(4).tolist(), "far": 1, "ortho_height": 1}
        else:
            camera = camera_of(self._scene, self._width, self._height)
        image = self._draw(self._server, geoms, camera)
        if self._channel == "id":
            named = [(-1, -1)] * (len(geoms) + 1)
            for geom in geoms:
                if (segid := geom.segid) >= 0:
                    named[segid + 1] = geom.objid, geom.objtype
            return np.array(named, np.int32).take(image, 0)
        if self._channel == "depth":
            image = np.where(image == 0, np.float32(camera["far"]), image)
        else:
            image = self._finish_picture(image, camera)
        if out is not None:
            out[...] = image
        return image if out is None else out

    def _has_flag(self, name: str) -> bool:
        return bool(self._scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{name}")])

    def _draw(self, server: Server, geoms: Sequence[Any], camera: dict[str, Any]) -> Array:
        is_color, setting = self._channel == "color", {}
        if is_color:
            setting = lighting_of(self._scene, self._model)
            if self._sky is None or not self._has_flag("SKYBOX"):
                setting["background"] = np.clip(self._model.vis.rgba.fog[:3], 0, 1).tolist()
            for flag in filter(self._has_flag, NOT_DRAWN):
                warnings.warn(f"deferd ignores the flag mjRND_{flag}", JobWarning, stacklevel=3)
        else:  # depth and segments come at the price of one, so a script that wants both gets both
            self._data_channels.add(self._channel)
        fields = {
            "width": self._width,
            "height": self._height,
            "camera": camera,
            "settings": settings_of(self._model, max(self._width, self._height)),
            "outputs": ["color:npy"] if is_color else sorted(self._data_channels),
        }
        eye = np.array(camera["pose"])[:3, 3]
        objects, files = self._objects.describe(self._scene, geoms, eye, is_color)
        job = _WrittenJob(fields, setting, objects, files)
        if is_color:
            (frame,) = server._run(job)
            return frame["color"].array
        if not self._last_data or self._last_data[0] != job._members:
            (frame,) = server._run(job)
            self._last_data = job._members, frame
        # Its shape and type are known, and numpy's reader is slow to parse them.
        kind, content = DATA_TYPES[self._channel], self._last_data[1][self._channel].data
        values = np.frombuffer(content, kind)[-self._height * self._width:]
        return values.reshape(self._height, self._width)

    def _finish_picture(self, image: Array, camera: dict[str, Any]) -> Array:
        """An environment would light the scene too, so the sky is laid behind it here. What a
        camera has seen of it is kept for as long as it does not turn."""
        picture: Array = FROM_SRGB.take(image[..., :3])
        if self._sky is None or image.shape[2] == 3:
            return picture
        view = [row[:3] for row in camera["pose"]], camera.get("intrinsics")
        if not self._seen_sky or self._seen_sky[0] != view:
            self._seen_sky = view, np.empty_like(picture), np.zeros(picture.shape[:2], bool)
        _, sky, is_known = self._seen_sky
        alpha = image[..., 3]
        new = np.nonzero((alpha < 255) & ~is_known)
        sky[new], is_known[new] = sample_sky(self._sky, rays_of(camera, *new)), True
        np.copyto(picture, sky, where=(alpha == 0)[..., None])
        edge = np.nonzero((alpha > 0) & (alpha < 255))
        share = alpha[edge][:, None] / 255
        picture[edge] = picture[edge] * share + sky[edge] * (1 - share) + 0.5
        return picture

    def close(self) -> None:
        self._server = None

    def __enter__(self) -> Renderer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
