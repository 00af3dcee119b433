"""A dataset's own record of its frames, a line of JSON for each. A frame counts once its line is
whole, and the format's index files are made from the lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import Error, reporting_io
from ..whole_files import is_held_by_another
from .images import Json


class Journal:
    """Only one may be open on a file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._end = 0  # of the last whole line
        with reporting_io(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = open(path, "a+b", buffering=0)
        with suppress(OSError):  # where files have no locks
            if is_held_by_another(self._file):
                self.close()
                raise Error(
                    "busy",
                    f"{path.parent}: another writer has it open. To render on several machines, "
                    "use deferd.dask.render_batch, and then add_batch",
                )

    @property
    def closed(self) -> bool:
        return self._file.closed

    def close(self) -> None:
        self._file.close()

    def read(self) -> Iterator[Json]:
        """Once, before anything is appended."""
        with reporting_io(self._path), open(self._path, "rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):  # its writer was killed
                    break
                try:
                    record = json.loads(line)
                except ValueError as error:
                    raise Error("io_error", f"{self._path}: line {number} is damaged") from error
                self._end += len(line)
                yield record

    def append(self, record: Json) -> None:
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        with reporting_io(self._path):
            self._file.truncate(self._end)
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
        self._end += len(line)
