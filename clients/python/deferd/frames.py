"""What a job gives back."""

from __future__ import annotations

import copy
import importlib
import io
import json
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import Error
from .job import FilePath
from .notebook import MOST_FRAMES, Gallery
from .whole_files import write_whole

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Names that would mislead on a file of another kind.
IMAGE_SUFFIXES = ".gif .bmp .tif .tiff .tga .hdr .npz".split()

MOST_SHOWN_BYTES = 256 << 20  # of a stream's frames, held for a notebook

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
        self._array = self._decoded()
        return self._array

    def _decoded(self) -> NDArray[Any]:
        return _decode(self.data, self.suffix) if self._array is None else self._array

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
        return None if self.suffix == ".jpg" else self._gallery._repr_png_()

    def _repr_html_(self) -> str | None:
        return None if self.suffix == ".jpg" else self._gallery._repr_html_()

    @property
    def _gallery(self) -> Gallery:
        return Gallery([{self.header["name"]: self}])

    def _repr_jpeg_(self) -> bytes | None:
        return self.data if self.suffix == ".jpg" else None


class Origin:
    """The job that a frame came from. `mesh(frame, id)` asks that question of its server, and is
    None unless that is open in this process."""

    def __init__(self, mesh: Callable[[int, int], dict[str, Any] | None] = lambda *_: None) -> None:
        self.mesh = mesh

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, ()


class Frame(Mapping[str, Output]):
    """A frame's outputs by name. Those of a job with `cameras` are "VIEW.NAME": see `views`.

    `done` is the job's last reply, with its warnings and stats. It is shared by the frames of a
    stream, and empty until the stream has ended.
    """

    def __init__(
        self,
        outputs: dict[str, Output],
        done: dict[str, Any],
        first_objects: list[dict[str, Any]],
        origin: Origin,
    ) -> None:
        """`first_objects` is shared by a sequence's frames, and the first of them fills it."""
        self._outputs = outputs
        self.done = done
        # It keeps the job's arrays alive, so only frames that can go into a dataset have it.
        is_annotated = any(each.header["channel"] == "annotations" for each in outputs.values())
        self._origin = origin if is_annotated else Origin()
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
        return Gallery([self])._repr_png_()

    def _repr_html_(self) -> str | None:
        return Gallery([self])._repr_html_()


class Stream(Generator[Frame, None, None]):
    """A job's frames, as they arrive. Closing or dropping it cancels the job.

    A notebook shows the next ones, which are then still to be read.
    """

    def __init__(self, frames: Generator[Frame, None, None]) -> None:
        self._frames = frames
        self._ahead: deque[Frame] = deque()
        self._failure: Error | None = None  # met while reading ahead

    def __next__(self) -> Frame:
        if self._ahead:
            return self._ahead.popleft()
        if self._failure:
            failure, self._failure = self._failure, None
            raise failure
        return next(self._frames)

    def send(self, value: None) -> Frame:
        return next(self)

    def throw(self, *exception: Any) -> Frame:
        self._ahead.clear()
        self._failure = None
        return self._frames.throw(*exception)

    def _read_ahead(self) -> str:
        """Returns what is to be said about the rest."""
        held = sum(len(output.data) for frame in self._ahead for output in frame.values())
        try:
            while not self._failure and len(self._ahead) < MOST_FRAMES and held < MOST_SHOWN_BYTES:
                self._ahead.append(next(self._frames))
                held += sum(len(output.data) for output in self._ahead[-1].values())
        except StopIteration:
            return "" if self._ahead else "No frame is left."
        except Error as error:
            self._failure = error
        if self._failure:
            return f"The job failed: {self._failure}"
        first, last = self._ahead[0], self._ahead[-1]
        count = next(iter(last.values())).header["frames"]
        return f"Frames {first.index} to {last.index} of {count}." if last.index + 1 < count else ""

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        gallery = Gallery(self._ahead, self._read_ahead())
        page = gallery._repr_html_()
        return {"text/html": page} if page else {"image/png": gallery._repr_png_()}

    def __repr__(self) -> str:
        return "<deferd.Stream>"
