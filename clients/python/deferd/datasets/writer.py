"""What the writers share: numbering frames, knowing them again, and keeping the index valid."""

from __future__ import annotations

import hashlib
import json
import warnings
from abc import ABC, abstractmethod
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, TypeVar

from ..errors import Error, JobWarning, reporting_io
from ..frames import Frame
from ..job import FilePath
from ..whole_files import write_whole
from .images import Image, Json, images_of, images_of_batch
from .journal import Journal

Self = TypeVar("Self", bound="Writer")


def write_file(path: Path, content: bytes) -> None:
    with reporting_io(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)


def read_json(path: Path) -> Json:
    """Empty if there is no such file."""
    with reporting_io(path):
        text = path.read_bytes() if path.exists() else b"{}"
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise Error("io_error", f"{path}: it is not a JSON object: {error}") from error


def to_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _digest(images: list[Image]) -> str:
    digest = hashlib.sha256()
    for image in images:
        digest.update(to_json([image.view, image.header["camera"]]).encode())
        digest.update(image.output("annotations").data)
        digest.update(image.output("color").data)
    return digest.hexdigest()[:32]


class Writer(ABC):
    """A frame's files come first, then its line in the journal, and the index files last."""

    def __init__(self, journal: Path, existing: list[Path]) -> None:
        """`existing` is what the folder already has in the places that we write to."""
        if existing and not journal.exists():
            raise Error(
                "io_error",
                f"{existing[0]}: it would be replaced, and there is no {journal.name} to show "
                "that this writer made it; use another folder",
            )
        self._journal = Journal(journal)
        self._digests: dict[str, str] = {}  # by the frames' names
        self._unnamed: Counter[str] = Counter()  # frames, by their digest
        # By digest, the indices of earlier runs' frames that this run has not met yet.
        self._not_met: dict[str, list[int]] = defaultdict(list)
        self._from_batches: set[tuple[Path, int, str]] = set()  # in this run
        self._added_any = self._added_labels = False
        try:
            for record in self._journal.read():
                self._take(record)
                if "index" in record:
                    insort(self._not_met[record["digest"]], record["index"])
            self._save()
        except BaseException:
            self._journal.close()
            raise

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """How many frames the dataset has, with those of earlier runs."""
        return len(self._digests)

    def __contains__(self, name: object) -> bool:
        return str(name) in self._digests

    def add(self, frame: Frame, name: object = None) -> None:
        """Adds an image for each camera, unless an earlier run added this frame.

        name: by which the frame is known, such as its seed; by default, its content is.
        """
        images = images_of(frame)
        self._add(images, _digest(images), name)

    def add_batch(self, folder: FilePath) -> None:
        """Adds the frames of all finished jobs in a folder of deferd.dask.render_batch."""
        for job, images in images_of_batch(Path(folder).resolve()):
            digest = _digest(images)
            if (source := (job, images[0].header["frame"], digest)) not in self._from_batches:
                self._add(images, digest, None)
                self._from_batches.add(source)

    def close(self) -> None:
        """Brings the index files up to date."""
        if self._journal.closed:
            return
        try:
            self._save()
        finally:
            self._journal.close()
        if self._added_any and not self._added_labels:
            message = 'the new images have no annotations: no object has a "label"'
            warnings.warn(message, JobWarning, stacklevel=3)

    def _add(self, images: list[Image], digest: str, name: object) -> None:
        if self._journal.closed:
            raise Error("io_error", "the writer is closed")
        index = images[0].header["frame"]
        if name is None and self._meet_earlier(digest, index):
            return
        key = f"{digest}-{self._unnamed[digest]}" if name is None else str(name)
        if key not in self._digests:
            record = {"name": key, "digest": digest, "images": self._write_images(images)}
            record |= {"index": index} if name is None else {}
            self._journal.append(record)
            self._take(record)
            self._added_any = True
            self._added_labels |= any(image.annotations for image in images)
        elif self._digests[key] != digest:
            raise Error("io_error", f"the dataset already has another frame called {key!r}")
        if self._is_due():
            self._save()

    def _meet_earlier(self, digest: str, index: int) -> bool:
        """Whether an earlier run added this frame. Equal frames are all kept, as in a video in
        which nothing moves, so one that comes later in its job than all of those is new."""
        indices = self._not_met.get(digest, [])
        place = bisect_left(indices, index)
        if is_known := place < len(indices):
            del indices[place]
        return is_known

    def _is_due(self) -> bool:
        return len(self) > self._saved * 1.25  # so that all saves together take linear time

    def _take(self, record: Json) -> None:
        self._index_images(record["images"])
        self._digests[record["name"]] = record["digest"]
        self._unnamed[record["digest"]] += "index" in record

    def _save(self) -> None:
        self._write_index()
        self._saved = len(self)

    @abstractmethod
    def _write_images(self, images: list[Image]) -> list[Json]:
        """Writes the files of frame number len(self), and returns what the index needs."""

    @abstractmethod
    def _index_images(self, records: list[Json]) -> None:
        """Takes note of what _write_images returned, in this run or an earlier one."""

    @abstractmethod
    def _write_index(self) -> None:
        """Of all that has been noted."""
