"""The programs in a wheel, where this is the package that holds them.

It stands apart from the package deferd so that the commands start without importing the client."""

from __future__ import annotations

import importlib.util
import os
import signal
import sys


def path(program: str) -> str:
    return os.path.join(os.path.dirname(__file__), "bin", program)


def environment() -> dict[str, str]:
    """This process's, which also tells the daemon where the package deferd-mesa is."""
    mesa = importlib.util.find_spec("deferd_mesa")
    if not mesa or not mesa.origin:
        return dict(os.environ)
    library = os.path.join(os.path.dirname(mesa.origin), "lib", "libEGL_deferd.so.0")
    return {"DEFERD_MESA": library, **os.environ}


def _become(program: str) -> None:
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(path(program), [program, *sys.argv[1:]], environment())


def deferd() -> None:
    _become("deferd")


def deferctl() -> None:
    _become("deferctl")
