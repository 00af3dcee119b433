"""BOP's scene-wise format for 6D poses: docs/bop_datasets_format.md in thodan/bop_toolkit."""

from __future__ import annotations

import json
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, JobWarning, reporting_io
from ..frames import Frame
from ..job import FilePath
from ..job_folder import check_file_name
from . import bop_poses as poses
from .bop_models import model_files
from .images import Image, Json, encode_png, images_of
from .masks import decode_mask
from .writer import Writer, read_json, to_json, write_file

IMAGES_PER_SCENE = 1000
INDEX_FILES = ("scene_gt_info", "scene_camera", "scene_gt")  # loaders go by the last
FARTHEST = 65535
NO_BOX = [-1, -1, -1, -1]
NO_SERVER = (
    "meshes come from the frame's server, which must still be open. Render any job that has "
    "these objects, and give its frame to add_models"
)


class Depth(NamedTuple):
    steps: NDArray[Any]
    mm_per_step: float
    png: bytes


def _depth_of(image: Image) -> Depth:
    """What is too far for 16 bits becomes 0, which is BOP's "not measured"."""
    output = image.output("depth", "png16", "npy")
    if output.header["format"] == "npy":
        steps, mm_per_step = np.rint(output.array * poses.MM_PER_METRE), 1.0
    else:
        steps, mm_per_step = output.array, output.header["unit"] * poses.MM_PER_METRE
        if steps.max() < FARTHEST:
            return Depth(steps, mm_per_step, output.data)
    steps = np.where(steps < FARTHEST, steps, 0).astype(np.uint16)
    return Depth(steps, mm_per_step, encode_png(steps))


def _ground_truth_info(entry: Json, valid_pixels: int) -> Json:
    """As the toolkit counts: a silhouette goes on beyond the image's edges."""
    return {
        "bbox_obj": entry["uncropped_box"] if entry["pixels"] else NO_BOX,
        "bbox_visib": entry["box"] or NO_BOX,
        "px_count_all": entry["uncropped_pixels"],
        "px_count_valid": valid_pixels,
        "px_count_visib": entry["pixels"],
        "visib_fract": entry["pixels"] / entry["uncropped_pixels"],
    }


def _write_files(files: dict[Path, bytes]) -> None:
    for path, content in files.items():
        write_file(path, content)


def _ending(view: str | None) -> str:
    """Of the files and folders of one of several cameras."""
    return "" if view is None else f"_{check_file_name(view, 'bad_reply')}"


class BopWriter(Writer):
    """Writes a split of a BOP dataset. Frames need `color`, `annotations` and `depth` as png16 or
    npy. An object's label is its obj_id.

    split: the folder for these frames, such as "train_pbr" or "test".
    """

    def __init__(self, folder: FilePath, split: str = "train_pbr") -> None:
        self._folder = Path(folder).absolute()
        self._split = self._folder / check_file_name(split, "invalid_job")
        self._models_file = self._folder / "models/models_info.json"
        self._models = read_json(self._models_file)
        self._has_new_models = False
        self._lacks_mesh: dict[int, Error | None] = {}  # by label; None: no server to ask
        # The members of each index file, as JSON.
        self._index: dict[Path, list[str]] = defaultdict(list)
        self._stale: dict[Path, None] = {}  # in the order in which they are written
        super().__init__(self._split / ".bop-journal", list(self._split.glob("[0-9]*")))
        # What an interrupted run wrote of its last frame: another frame may have fewer masks.
        scene, number = self._scene_and_number()
        with reporting_io(scene):
            for path in scene.glob(f"*/{number:06}[._]*"):
                path.unlink()

    def add_models(self, frame: Frame) -> None:
        """Adds only the models of a frame's labelled objects, seen or not, as a batch needs."""
        models, files = dict[str, Json](), dict[Path, bytes]()
        image = images_of(frame)[0]
        for entry in image.annotations:
            if entry["bounds"]:
                self._add_model(image, entry, poses.split_placement(entry)[1], models, files)
        _write_files(files)
        self._take_models(models)
        self._write_index()

    def close(self) -> None:
        super().close()
        lacking, self._lacks_mesh = self._lacks_mesh, {}
        if lacking:
            label = min(lacking)
            more = f" and {len(lacking) - 1} more" if len(lacking) > 1 else ""
            cause = lacking[label] or NO_SERVER
            message = f"{self._mesh_file(label)}{more} could not be written: {cause}"
            warnings.warn(message, JobWarning, stacklevel=3)

    def _mesh_file(self, label: int) -> Path:
        return self._models_file.with_name(f"obj_{label:06}.ply")

    def _add_model(
        self, image: Image, entry: Json, scale: poses.Matrix, models: Json, files: dict[Path, bytes]
    ) -> None:
        label, model = entry["label"], poses.model_info(entry, scale)
        known = self._models.get(str(label)) or models.setdefault(str(label), model)
        poses.check_same_model(entry, model, known)
        path = self._mesh_file(label)
        if path in files or self._lacks_mesh.get(label) or path.exists():
            return
        try:
            mesh = image.origin.mesh(image.header["frame"], entry["id"])
        except Error as error:
            self._lacks_mesh[label] = error
            return
        if mesh is None:
            self._lacks_mesh[label] = None
            return
        self._lacks_mesh.pop(label, None)
        for name, content in model_files(mesh, scale, path.stem).items():
            files[path.with_name(name)] = content

    def _scene_and_number(self) -> tuple[Path, int]:
        scene, number = divmod(len(self), IMAGES_PER_SCENE)
        return self._split / f"{scene:06}", number

    def _write_images(self, images: list[Image]) -> list[Json]:
        # Whatever is refused is refused before anything is written.
        models, files = dict[str, Json](), dict[Path, bytes]()
        records = [self._convert(image, models, files) for image in images]
        _write_files(files)
        records[0] |= {"models": models} if models else {}
        return records

    def _take_models(self, models: Json) -> None:
        for label, model in models.items():
            self._has_new_models |= self._models.setdefault(label, model) is model

    def _convert(self, image: Image, models: Json, files: dict[Path, bytes]) -> Json:
        """Adds new `models` and `files`, and returns the image's member of each index file."""
        scene, number = self._scene_and_number()
        ending, depth = _ending(image.view), _depth_of(image)
        lens = poses.pinhole_of(image.header["camera"])
        to_camera = poses.world_to_camera(image.header["camera"])
        if number == 0:  # loaders take every folder for a scene
            files |= {scene / f"{stem}{ending}.json": b"{}\n" for stem in INDEX_FILES}
        suffix, color = image.color_file()
        files[scene / f"rgb{ending}/{number:06}{suffix}"] = color
        files[scene / f"depth{ending}/{number:06}.png"] = depth.png
        if not (sensor_file := self._folder / f"camera{ending}.json").exists():
            size = {key: image.header[key] for key in ("width", "height")}
            files[sensor_file] = to_json(lens | size | {"depth_scale": depth.mm_per_step}).encode()

        truths, infos = [], []
        for place, entry in enumerate(each for each in image.annotations if each["full_pixels"]):
            rigid, scale = poses.split_placement(entry)
            self._add_model(image, entry, scale, models, files)
            pose = poses.rotation_and_shift(to_camera @ rigid, "m2c")
            truths.append({"obj_id": entry["label"], **pose})

            name, whole = f"{number:06}_{place:06}.png", decode_mask(entry["full_mask"])
            png = files[scene / f"mask{ending}" / name] = encode_png(whole * np.uint8(255))
            if entry["mask"] != entry["full_mask"]:
                png = encode_png(decode_mask(entry["mask"]) * np.uint8(255))
            files[scene / f"mask_visib{ending}" / name] = png
            infos.append(_ground_truth_info(entry, int(np.count_nonzero(depth.steps[whole]))))
        if any(info["px_count_valid"] < info["px_count_visib"] for info in infos):
            warnings.warn(
                "an object is too far for a depth image of 16 bits, which is 0 there; "
                'ask for depth as png16 with a larger "unit"',
                JobWarning,
                stacklevel=6,
            )
        camera = {
            "cam_K": [lens["fx"], 0, lens["cx"], 0, lens["fy"], lens["cy"], 0, 0, 1],
            "depth_scale": depth.mm_per_step,
            **poses.rotation_and_shift(to_camera, "w2c"),
        }
        return {"view": image.view, **dict(zip(INDEX_FILES, (infos, camera, truths)))}

    def _index_images(self, records: list[Json]) -> None:
        scene, number = self._scene_and_number()
        for record in records:
            self._take_models(record.get("models", {}))
            for stem in INDEX_FILES:
                path = scene / f"{stem}{_ending(record['view'])}.json"
                self._index[path].append(f'"{number}":{to_json(record[stem])}')
                self._stale[path] = None

    def _write_index(self) -> None:
        if self._has_new_models:
            self._models |= read_json(self._models_file)  # what another split's writer has added
            ordered = sorted(self._models.items(), key=lambda item: (len(item[0]), item[0]))
            write_file(self._models_file, json.dumps(dict(ordered), indent=2).encode())
            self._has_new_models = False
        for path in list(self._stale):
            write_file(path, ("{\n" + ",\n".join(self._index[path]) + "\n}\n").encode())
            del self._stale[path]
            if len(self._index[path]) == IMAGES_PER_SCENE:
                del self._index[path]

    def _is_due(self) -> bool:
        """Also when a scene is full."""
        return len(self) % IMAGES_PER_SCENE == 0 or super()._is_due()
