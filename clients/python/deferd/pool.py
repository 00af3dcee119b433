"""Connections shared by threads."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from .connection import Connection, parse_address
from .daemon import PrivateDaemon
from .errors import Error


class Pool:
    """Connections to one address, or to a private daemon that is started again if it dies."""

    def __init__(
        self, address: str | None, token: str | None, timeout: float | None, flags: Sequence[str]
    ) -> None:
        self._address = parse_address(address) if address else None
        self._token, self._timeout, self._flags = token, timeout, flags
        self._daemon: PrivateDaemon | None = None
        self._closed = False
        self._forget_connections()

    def _forget_connections(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.RLock()  # a dropped stream can be collected while it is held
        self._idle: list[Connection] = []
        self._busy: set[Connection] = set()

    def _endpoint(self) -> tuple[str, int, str | None]:
        if self._address:
            return *self._address, self._token
        if self._daemon and self._daemon.has_died():
            self._daemon.stop()
            self._daemon = None
        self._daemon = self._daemon or PrivateDaemon(self._flags)
        return "127.0.0.1", self._daemon.port, self._daemon.token

    def _take(self) -> Connection:
        if self._pid != os.getpid():  # forked: those sockets are the parent's
            self._forget_connections()
        with self._lock:
            if self._closed:
                raise Error("cancelled", "the connection to the server has been closed")
            if self._idle:
                return self._idle.pop()
            endpoint = self._endpoint()
        return Connection(*endpoint, self._timeout)

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Leaving by any exception, a dropped generator's too, cancels the request."""
        connection = self._take()
        pid, reusable = self._pid, False
        try:
            with self._lock:
                self._busy.add(connection)
            yield connection
            reusable = True
        finally:
            if pid == os.getpid():
                self._give_back(connection, reusable)

    def _give_back(self, connection: Connection, reusable: bool) -> None:
        with self._lock:
            self._busy.discard(connection)
            if reusable and not self._closed:
                self._idle.append(connection)
                return
        connection.interrupt()
        connection.close()

    def drop_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        if self._pid != os.getpid():
            self._forget_connections()
        with self._lock:
            self._closed = True
            self.drop_idle()
            for connection in list(self._busy):
                connection.interrupt()
            if self._daemon:
                self._daemon.stop()
