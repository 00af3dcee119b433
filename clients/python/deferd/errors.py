"""What the package raises and warns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """A refusal by the server, or a fault on the way to it.

    `path` is the place in the job, such as "scene.objects[0].position", or "".
    """

    def __init__(self, code: str, message: str, path: str = "") -> None:
        super().__init__(code, message, path)
        self.code = code
        self.message = message
        self.path = path

    def __str__(self) -> str:
        return printable(": ".join(part for part in (self.code, self.path, self.message) if part))


class JobWarning(UserWarning):
    """The job was rendered, but something in it was skipped or had no effect."""


def printable(text: str) -> str:
    """Escapes what a terminal would obey or break a line at: names come from models and jobs."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


@contextmanager
def reporting_io(what: object) -> Iterator[None]:
    """Turns a failure of the file system into an Error that names `what`."""
    try:
        yield
    except OSError as error:
        raise Error("io_error", f"{what}: {error.strerror or error}") from error
