"""The files of a job: hashing them, and deciding what a server that asks for one may have."""

from __future__ import annotations

import hashlib
import os
import posixpath
import stat
import time
from dataclasses import dataclass
from functools import lru_cache, partial

from .errors import Error, reporting_io
from .paths import find_repaired, is_inside

CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Upload:
    """Content that can be sent: a local file with its stamp when it was hashed, or bytes."""

    sha256: str
    size: int
    path: str = ""
    stamp: tuple[int, ...] = ()  # empty if a change might not show in it
    content: bytes = b""


def _stamp_of(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _may_change_unseen(status: os.stat_result) -> bool:
    """File times move in steps, so a file written within the present one can keep its stamp."""
    step_ns = 20_000_000 if status.st_ctime_ns % 10**9 else 2 * 10**9
    return 0 <= time.time_ns() - status.st_ctime_ns < step_ns


def _hash_file(path: str, stamp: tuple[int, ...]) -> Upload:
    digest, size = hashlib.sha256(), 0
    with reporting_io(path), open(path, "rb", buffering=0) as file:
        for chunk in iter(partial(file.read, CHUNK_BYTES), b""):
            digest.update(chunk)
            size += len(chunk)
    return Upload(digest.hexdigest(), size, path, stamp)


_hash_file_once = lru_cache(maxsize=65536)(_hash_file)


def _regular_file(path: str) -> os.stat_result | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def check_size(name: str, size: int, limit: float) -> None:
    if size > limit:
        raise Error("limit", f"{name}: has {size} bytes; the limit file_bytes is {limit:.0f}")


def upload_of_file(path: str, limit: float) -> Upload | None:
    """None if there is no such file. A file that has not changed is not read again."""
    status = _regular_file(path)
    if not status:
        return None
    check_size(path, status.st_size, limit)
    if _may_change_unseen(status):
        return _hash_file(path, ())
    return _hash_file_once(path, _stamp_of(status))


def upload_of_bytes(content: bytes) -> Upload:
    return Upload(hashlib.sha256(content).hexdigest(), len(content), content=content)


def is_unchanged(upload: Upload) -> bool:
    status = _regular_file(upload.path)
    return status is not None and _stamp_of(status) == upload.stamp


def _folder_of(name: str) -> str:
    return posixpath.normpath(posixpath.dirname(name.replace("\\", "/")))


def _find_near_model(name: str, model: str, model_path: str, root: str | None) -> str | None:
    if name.startswith("/") != model.startswith("/"):
        return None  # not something that a reference joined with this model's folder can give
    # Enough folders above both for every "..", wherever the process stands.
    anchor = "/" + "_/" * (name.count("..") + model.count(".."))
    relative = posixpath.relpath(
        posixpath.join(anchor, name), posixpath.join(anchor, _folder_of(model))
    )
    folder = os.path.realpath(os.path.dirname(model_path))
    meant = os.path.normpath(os.path.join(folder, relative))
    if root and is_inside(meant, root):
        model_folder = os.path.relpath(folder, root) if is_inside(folder, root) else ""
        if found := find_repaired(root, os.path.relpath(meant, root), model_folder):
            return found
    return find_repaired(folder, relative, "")


def find_reference(name: str, models: dict[str, str], root: str | None) -> str | None:
    """The path of what one of `models` (name to local path) refers to as `name`, or None.

    Only a model's folder and `root` are searched.
    """

    def closeness(model: str) -> int:
        folder = _folder_of(model)
        if folder == ".":
            return -1 if name.startswith(("/", "../")) else 0
        return len(folder) if is_inside(name, folder) else -1

    # Asking only the nearest models keeps one's missing texture from being found in another's.
    best = max(map(closeness, models), default=0)
    nearest = {_folder_of(model): model for model in models if closeness(model) == best}
    found = {_find_near_model(name, model, models[model], root) for model in nearest.values()}
    found.discard(None)
    return found.pop() if len(found) == 1 else None
