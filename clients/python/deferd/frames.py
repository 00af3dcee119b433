"""What a job gives back."""

from __future__ import annotations

import copy
import importlib
import io
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import Error
from .job import FilePath
from .whole_files import write_whole

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Names that would mislead on a file of another kind.
IMAGE_SUFFIXES = ".gif .bmp .tif .tiff .tga .hdr .npz".split()

# The format that a file's suffix stands for.
FORMAT_OF_SUFFIX = {
    ".png": "png", ".npy": "npy", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp", ".exr": "exr"
}


def _decode(data: bytes, suffix: str) -> NDArray[Any]:
    import numpy

    from . import exr, png

    if suffix == ".json":
        raise Error("unsupported", "this output is not an image: use its .json")
    if suffix == ".png":
        return png.decode(data)
    if suffix == ".exr":
        return exr.decode(data)
    if suffix == ".npy":
        return numpy.asarray(numpy.load(io.BytesIO(data)))
    try:
        return numpy.array(importlib.import_module("PIL.Image").open(io.BytesIO(data)))
    except (ImportError, OSError) as error:
        raise Error("unsupported", f"a {suffix} file is decoded by Pillow: {error}") from None


class Output:
    """An image or a stack: `data` is the file, and `header` the server's description of it."""

    def __init__(self, header: dict[str, Any], data: bytes) -> None:
        self.header = header
        self.data = data
        self._array: NDArray[Any] | None = None

    @property
    def suffix(self) -> str:
        return str(self.header["suffix"])

    @property
    def array(self) -> NDArray[Any]:
        """The values, with row 0 at the top. Needs numpy."""
        if self._array is None:
            self._array = _decode(self.data, self.suffix)
        return self._array

    @cached_property
    def json(self) -> Any:
        """The content of a `json` output, such as `annotations`."""
        if self.suffix != ".json":
            raise Error("unsupported", "this output is an image: use its .array")
        return json.loads(self.data)

    @property
    def cameras(self) -> list[dict[str, Any]]:
        """The camera of each frame that it holds: one, unless it is a stack."""
        count = self.header["frames"] if self.header.get("stack") else 1
        return list(self.header.get("cameras", [self.header["camera"]] * count))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.array.astype(dtype or self.array.dtype, copy=bool(copy))

    def save(self, path: FilePath) -> None:
        """Writes `data`, whole or not at all."""
        asked = Path(path).suffix.lower()
        wanted = FORMAT_OF_SUFFIX.get(asked)
        if wanted and wanted != FORMAT_OF_SUFFIX.get(self.suffix):
            raise Error(
                "invalid_job",
                f"{path}: this output is a {self.suffix} file; "
                f'for a {asked} file, ask for "{self.header["channel"]}:{wanted}"',
                "outputs",
            )
        if asked in IMAGE_SUFFIXES and asked != self.suffix:
            raise Error("io_error", f"{path}: this output is a {self.suffix} file")
        write_whole(path, self.data)

    def __repr__(self) -> str:
        return "<deferd.Output {name!r}: {width}x{height} {format}>".format_map(self.header)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.suffix == ".png" else None

    def _repr_jpeg_(self) -> bytes | None:
        return self.data if self.suffix == ".jpg" else None


class Frame(Mapping[str, Output]):
    """A frame's outputs by name. Those of a job with `cameras` are "VIEW.NAME": see `views`.

    `done` is the job's last reply, with its warnings and stats. It is shared by the frames of a
    stream, and empty until the stream has ended.
    """

    def __init__(
        self, outputs: dict[str, Output], done: dict[str, Any], first_objects: list[dict[str, Any]]
    ) -> None:
        """`first_objects` is shared by a sequence's frames, and the first of them fills it."""
        self._outputs = outputs
        self.done = done
        header = next(iter(outputs.values())).header
        self.index: int = header["frame"]
        self.camera: dict[str, Any] = header["camera"]
        self._first_objects = first_objects
        self._listed_objects: list[dict[str, Any]] = [
            listed for output in outputs.values() for listed in output.header.get("objects", [])
        ]
        first_objects += header.get("first_objects", []) if self.index else self._listed_objects

    @cached_property
    def views(self) -> dict[str, Frame]:
        """For each of the job's `cameras`, a frame with its outputs and its `camera`."""
        views: dict[str, Frame] = {}
        for output in self._outputs.values():
            header = output.header
            if "view" not in header:
                break
            if header["view"] not in views:
                view = views[header["view"]] = copy.copy(self)
                view._outputs, view.camera = {}, header["camera"]
            views[header["view"]]._outputs[header["name"]] = output
        return views

    @cached_property
    def objects(self) -> list[dict[str, Any]]:
        """The `id`, `name` and `bounds` that each of the job's objects has in this frame."""
        objects = self._first_objects.copy()
        for listed in self._listed_objects:
            objects[listed["index"]] = listed
        return [{key: item[key] for key in item if key != "index"} for item in objects]

    @property
    def warnings(self) -> list[str]:
        return list(self.done.get("warnings", []))

    def __getitem__(self, name: str) -> Output:
        if name not in self._outputs:
            for view, frame in self.views.items():
                if name in frame._outputs:
                    raise KeyError(f"the job has cameras: use frame.views[{view!r}][{name!r}]")
        return self._outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def __repr__(self) -> str:
        return f"<deferd.Frame {self.index}: {list(self)}>"

    def _repr_png_(self) -> bytes | None:
        return next((output.data for output in self.values() if output.suffix == ".png"), None)
