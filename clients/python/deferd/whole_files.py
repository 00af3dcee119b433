"""Writing a file whole or not at all."""

from __future__ import annotations

import errno
import os
import re
import secrets
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from .errors import reporting_io
from .job import FilePath

if sys.platform != "win32":
    import fcntl

TEMPORARY_NAME = re.compile(r"\.deferd-[0-9a-f]{16}")


def is_held_by_another(file: BinaryIO) -> bool:
    """Locks it otherwise, until it is closed. Raises OSError where files have no locks."""
    if sys.platform == "win32":
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


@lru_cache(maxsize=1024)  # once is enough, and a data set's folder is slow to list
def _clear_abandoned(folder: Path) -> None:
    """A temporary file that nobody has locked was left by a process that was killed."""
    with suppress(OSError):
        for name in filter(TEMPORARY_NAME.fullmatch, os.listdir(folder)):
            with suppress(OSError), open(folder / name, "r+b") as file:
                if not is_held_by_another(file):
                    (folder / name).unlink()


def _replace(target: Path, content: bytes) -> bool:
    """False if another process cleared the temporary file away before it was locked."""
    temporary = target.with_name(f".deferd-{secrets.token_hex(8)}")
    try:
        with open(temporary, "xb") as file:
            with suppress(OSError):
                if is_held_by_another(file) or not temporary.exists():
                    return False
            file.write(content)
            file.flush()
            os.close(os.dup(file.fileno()))  # NFS reports errors on closing; this keeps the lock
            if sys.platform == "win32":  # which renames no open file
                file.close()
            temporary.replace(target)
        return True
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def write_whole(path: FilePath, content: bytes) -> None:
    """Afterwards the file has either all of `content`, or what it had before."""
    target = Path(os.path.realpath(path))
    with reporting_io(path):
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe cannot be replaced
            Path(path).write_bytes(content)
            return
        if not os.path.basename(path):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if target.exists() and not os.access(target, os.W_OK):  # a rename would replace it
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        _clear_abandoned(target.parent)
        while not _replace(target, content):
            pass
