"""The folder of one job in a batch: its outputs and result.json, which appear together."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .errors import Error
from .frames import Frame

RESULT_FILE = "result.json"
STAGING_FOLDER = ".partial"
REPLACED_FOLDER = "replaced"  # in that, where an earlier run is while the new one takes its name

UNREADABLE_RESULT = (OSError, ValueError, KeyError, TypeError, AttributeError)


def check_file_name(name: object, code: str) -> str:
    if not isinstance(name, str) or not name or name[0] == "." or "/" in name or "\0" in name:
        raise Error(code, f"{name!r} cannot be a file's name")
    return name


def write_frames(frames: Iterator[Frame], draft: Path) -> dict[str, Any]:
    """Returns the `frames` and `done` of result.json."""
    first = list(islice(frames, 2))
    headers = []
    for frame in chain(first, frames):
        for name, output in frame.items():
            is_numbered = len(first) > 1 and not output.header.get("stack")
            number = f".{frame.index:06}" if is_numbered else ""
            file = check_file_name(name, "bad_reply") + number + output.suffix
            (draft / file).write_bytes(output.data)
            sha256 = hashlib.sha256(output.data).hexdigest()
            headers.append({**output.header, "file": file, "sha256": sha256})
    return {"frames": headers, "done": first[0].done if first else {}}


def _is_as_written(folder: Path, header: dict[str, Any]) -> bool:
    path = folder / header["file"]
    if path.is_symlink() or not path.is_file() or path.stat().st_size != header["bytes"]:
        return False
    if "sha256" in header:
        return bool(hashlib.sha256(path.read_bytes()).hexdigest() == header["sha256"])
    # The first release stored no hashes, but wrote result.json last.
    return bool(path.stat().st_mtime_ns <= (folder / RESULT_FILE).stat().st_mtime_ns)


def _copy_users_files(folder: Path, draft: Path) -> None:
    """Carries over what was put beside the outputs of an earlier run, or in the place of one."""
    ours = set(os.listdir(draft))
    with suppress(*UNREADABLE_RESULT):
        for header in json.loads((folder / RESULT_FILE).read_bytes())["frames"]:
            if header["file"] not in ours and _is_as_written(folder, header):
                ours.add(header["file"])
    shutil.copytree(
        folder,
        draft,
        symlinks=True,
        ignore=lambda where, _: ours if Path(where) == folder else (),
        dirs_exist_ok=True,
    )


@dataclass
class JobFolder:
    """Its process may be killed at any point."""

    path: Path

    @property
    def _staging(self) -> Path:
        return self.path.parent / STAGING_FOLDER

    def finished_result(self, job_sha256: str) -> dict[str, Any] | None:
        """What an earlier run of the same job left, if all of it is still there."""
        with suppress(*UNREADABLE_RESULT):
            result: dict[str, Any] = json.loads((self.path / RESULT_FILE).read_bytes())
            if result["job_sha256"] == job_sha256 and all(
                (self.path / header["file"]).stat().st_size == header["bytes"]
                for header in result["frames"]
            ):
                return result
        return None

    @contextmanager
    def draft(self) -> Iterator[Path]:
        draft = self._staging / secrets.token_hex(8)
        draft.mkdir(parents=True)
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def publish(self, draft: Path, result: dict[str, Any]) -> None:
        (draft / RESULT_FILE).write_text(json.dumps(result))
        replaced = self._staging / REPLACED_FOLDER / self.path.name
        # Without a result file the folder is not ours, and the rename refuses to replace it.
        if (self.path / RESULT_FILE).exists():
            _copy_users_files(self.path, draft)
            shutil.rmtree(replaced, ignore_errors=True)
            replaced.parent.mkdir(exist_ok=True)
            self.path.rename(replaced)
        elif replaced.exists():
            _copy_users_files(replaced, draft)
        draft.rename(self.path)
        shutil.rmtree(replaced, ignore_errors=True)


def clear_staging(top: Path) -> None:
    """A folder that a killed worker had set aside, and not yet replaced, is put back."""
    for replaced in (top / STAGING_FOLDER / REPLACED_FOLDER).glob("*"):
        if not (top / replaced.name).exists():
            replaced.rename(top / replaced.name)
    shutil.rmtree(top / STAGING_FOLDER, ignore_errors=True)
