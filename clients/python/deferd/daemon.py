"""A private daemon, which ends with this process however that ends."""

from __future__ import annotations

import json
import os
import secrets
import selectors
import subprocess
import tempfile
from collections.abc import Sequence

from .errors import Error

START_SECONDS = 120  # only there to end a start that hangs
STOP_SECONDS = 5
NOT_INHERITED = ("DEFERD_BIND", "DEFERD_TOKEN_FILE", "DEFERD_NO_AUTH")


def _find_program() -> tuple[str, dict[str, str]]:
    """The daemon and its environment."""
    try:
        import deferd_programs  # in a platform wheel, but not with the client alone
    except ImportError:
        program, environment = "deferd", dict(os.environ)
    else:
        program, environment = deferd_programs.path("deferd"), deferd_programs.environment()
    return os.environ.get("DEFERD_PROGRAM") or program, environment


class PrivateDaemon:
    def __init__(self, flags: Sequence[str]) -> None:
        program, inherited = _find_program()
        self.token = secrets.token_hex(16)
        self._owner = os.getpid()
        environment = {k: v for k, v in inherited.items() if k not in NOT_INHERITED}
        with tempfile.TemporaryFile() as log:
            try:
                self._process = subprocess.Popen(
                    [program, "--port", "0", "--http-port", "0", "--private", *flags],
                    stdin=subprocess.PIPE,  # the daemon exits when it ends
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env={**environment, "DEFERD_TOKEN": self.token},
                    start_new_session=True,  # Ctrl-C cancels a job, and leaves the daemon be
                )
            except OSError as error:
                raise Error(
                    "no_daemon",
                    f"cannot start {program}: {error.strerror}; install deferd, set DEFERD_PROGRAM "
                    "to its path, or set DEFERD_SERVER to a running one",
                ) from error
            self.port = 0
            try:
                self.port = self._wait_for_port()
            finally:
                if not self.port:
                    self.stop()
            if not self.port:
                log.seek(0)
                cause = " ".join(log.read().decode(errors="replace").split())[-600:]
                raise Error("no_daemon", f"{program} did not start: {cause or 'it gave no reason'}")

    def _wait_for_port(self) -> int:
        assert self._process.stdout
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            line = self._process.stdout.readline() if selector.select(START_SECONDS) else b""
        try:
            return int(json.loads(line)["port"])
        except (ValueError, KeyError, TypeError):
            return 0

    def has_died(self) -> bool:
        """Only the process that started the daemon can tell."""
        return os.getpid() == self._owner and self._process.poll() is not None

    def stop(self) -> None:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        self._process.stdout.close()
        if os.getpid() != self._owner:
            return
        self._process.terminate()  # a forked child may still hold the pipe open
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
