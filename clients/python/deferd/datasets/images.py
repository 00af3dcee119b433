"""What the writers take from a frame: one image for each camera."""

from __future__ import annotations

import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, reporting_io
from ..frames import Frame, Origin, Output
from ..job_folder import RESULT_FILE, UNREADABLE_RESULT, check_file_name

Json = dict[str, Any]


def encode_png(pixels: NDArray[Any]) -> bytes:
    """Of uint8 or uint16, in grey, RGB or RGBA."""
    height, width = pixels.shape[:2]
    color_type = {(): 0, (3,): 2, (4,): 6}[pixels.shape[2:]]
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">")).reshape(height, -1)
    unfiltered = np.concatenate([np.zeros((height, 1), np.uint8), rows.view(np.uint8)], axis=1)
    chunks = [
        b"IHDR" + struct.pack(">IIBBxxx", width, height, 8 * pixels.itemsize, color_type),
        b"IDAT" + zlib.compress(unfiltered.tobytes(), 1),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


@dataclass
class Image:
    """One camera's outputs. `view` is its name, if the job has `cameras`."""

    view: str | None
    outputs: list[Output]
    origin: Origin

    def output(self, channel: str, *formats: str) -> Output:
        """In the first of `formats` that is there; without any, in whichever."""
        found = {o.header["format"]: o for o in self.outputs if o.header["channel"] == channel}
        for name in formats or found:
            if name in found:
                return found[name]
        wanted = f"{channel}:{formats[0]}" if formats else channel
        raise Error("invalid_job", f'a dataset needs "{wanted}" among them, unstacked', "outputs")

    @cached_property
    def annotations(self) -> list[Json]:
        """Of what has a label."""
        return [entry for entry in json.loads(self.output("annotations").data) if entry["label"]]

    @property
    def header(self) -> Json:
        return self.output("annotations").header

    def color_file(self) -> tuple[str, bytes]:
        """Its suffix and content, in a format that every loader reads."""
        color = self.output("color")
        if color.suffix in (".png", ".jpg"):
            return color.suffix, color.data
        return ".png", encode_png(color.array)


def _by_view(outputs: Iterable[Output], origin: Origin) -> list[Image]:
    views: dict[str | None, list[Output]] = {}
    for output in outputs:
        if not output.header.get("stack"):
            views.setdefault(output.header.get("view"), []).append(output)
    return [Image(*view, origin) for view in views.items()] or [Image(None, [], origin)]


def images_of(frame: Frame) -> list[Image]:
    return _by_view(frame.values(), frame._origin)


def _frames_of_job(folder: Path) -> list[list[Json]]:
    frames: dict[int, list[Json]] = {}
    try:
        for header in json.loads((folder / RESULT_FILE).read_bytes())["frames"]:
            if not header.get("stack"):
                frames.setdefault(header["frame"], []).append(header)
    except UNREADABLE_RESULT as error:
        raise Error("io_error", f"{folder / RESULT_FILE}: it is damaged: {error}") from error
    return [frames[index] for index in sorted(frames)] or [[]]


def _read_output(folder: Path, header: Json) -> Output:
    path = folder / check_file_name(header.get("file"), "io_error")
    with reporting_io(path):
        data = path.read_bytes()
    if len(data) != header.get("bytes"):
        raise Error("io_error", f"{path}: it is not as it was rendered; run the batch again")
    return Output(header, data)


def images_of_batch(top: Path) -> Iterator[tuple[Path, list[Image]]]:
    """Each frame of the finished jobs with its folder, in the order of the jobs' names."""
    with reporting_io(top):
        folders = sorted(path for path in top.iterdir() if (path / RESULT_FILE).is_file())
    if not folders:
        raise Error("io_error", f"{top}: no folder in it has a {RESULT_FILE}, as a batch's jobs do")
    for folder in folders:
        for headers in _frames_of_job(folder):
            yield folder, _by_view((_read_output(folder, each) for each in headers), Origin())
