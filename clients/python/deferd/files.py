"""The files of a job: hashing them, and noticing when they change."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from dataclasses import dataclass
from functools import lru_cache, partial

from .errors import Error, reporting_io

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
