"""One TCP connection, used for one request at a time."""

from __future__ import annotations

import json
import socket
from contextlib import suppress
from typing import Any

from .errors import Error, reporting_io
from .files import Upload

DEFAULT_PORT = 7450
GREETING_SECONDS = 10  # to connect, and for the replies that need no rendering
LONGEST_REPLY = 256 << 20  # the `done` of a job with the most objects is far shorter
REPLY_TYPES = ("frame", "done", "error", "status")

Reply = dict[str, Any]


def parse_address(address: str) -> tuple[str, int]:
    """HOST:PORT or HOST, with an IPv6 address in brackets."""
    host, colon, port = address.strip().rpartition(":")
    if not colon or port.endswith("]"):
        host, port = address.strip(), str(DEFAULT_PORT)
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise Error("unreachable", f'"{address}" is not an address of the form HOST:PORT')
    return host.strip("[]"), int(port)


def error_of(reply: Reply) -> Error:
    return Error(str(reply.get("code")), str(reply.get("message")), str(reply.get("path") or ""))


class Connection:
    def __init__(self, host: str, port: int, token: str | None, timeout: float | None) -> None:
        self.name = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._rendering = False
        try:
            self._socket = socket.create_connection((host, port), GREETING_SECONDS)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise Error("unreachable", f"cannot reach {self.name}: {cause}") from error
        self._reader = self._socket.makefile("rb")
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            if token:
                self.ask({"op": "auth", "token": token})
            self.ask({"op": "status"})  # whatever is not deferd shows here, within the timeout
            self._socket.settimeout(timeout)
        except BaseException:
            self.close()
            raise

    def ask(self, request: dict[str, Any]) -> Reply:
        self._send_line(json.dumps({**request, "id": 1}))
        return self._expect_success()

    def put(self, upload: Upload) -> None:
        request = {"op": "put", "id": 1, "sha256": upload.sha256, "bytes": upload.size}
        if upload.path and upload.size:
            with reporting_io(upload.path), open(upload.path, "rb") as file:
                self._send_line(json.dumps(request))
                try:
                    sent = self._socket.sendfile(file, 0, upload.size)
                except OSError as error:
                    raise self._failure_to_send(error) from error
            if sent < upload.size:
                raise Error("io_error", f"{upload.path}: was cut short while it was being sent")
        else:
            self._send_line(json.dumps(request))
            self._send(upload.content)
        self._expect_success()

    def start_render(self, job_text: str, request: dict[str, Any]) -> None:
        self._send_line(f'{json.dumps(request)[:-1]},"id":1,"job":{job_text}}}')
        self._rendering = True

    def receive(self) -> tuple[Reply, bytes]:
        """The next reply of a type that this client knows."""
        try:
            while True:
                reply, payload = self._read_message()
                if reply.get("type") in REPLY_TYPES:
                    self._rendering &= reply["type"] == "frame"
                    return reply, payload
        except OSError as error:
            raise self._lost(error) from error

    def interrupt(self) -> None:
        """Cancels a running job, and wakes a thread that waits for it. Any thread."""
        with suppress(OSError):
            if self._rendering:
                # Closing alone could pass for a client that only has nothing more to say.
                self._socket.send(b'{"op":"cancel","id":1}\n', socket.MSG_DONTWAIT)
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def _expect_success(self) -> Reply:
        reply, _ = self.receive()
        if reply["type"] == "error":
            raise error_of(reply)
        return reply

    def _read_message(self) -> tuple[Reply, bytes]:
        line = self._reader.readline(LONGEST_REPLY)
        if not line.endswith(b"\n"):
            raise ConnectionError("the server closed it")
        try:
            reply = json.loads(line)
            size = reply.get("bytes", 0)
            payload = self._reader.read(max(size, 0))
        except (ValueError, TypeError, AttributeError, OverflowError):
            raise Error(
                "bad_reply", f"{self.name} is not deferd's TCP port: it answered {line[:60]!r}"
            ) from None
        if len(payload) < size:
            raise ConnectionError("the server closed it")
        return reply, payload

    def _send_line(self, text: str) -> None:
        self._send(f"{text}\n".encode())

    def _send(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError as error:
            raise self._failure_to_send(error) from error

    def _failure_to_send(self, error: OSError) -> Error:
        """A server that refuses a request may hang up before its end, after saying why."""
        if isinstance(error, ConnectionError):
            with suppress(OSError):
                reply, _ = self._read_message()
                if reply.get("type") == "error":
                    return error_of(reply)
        return self._lost(error)

    def _lost(self, error: OSError) -> Error:
        if isinstance(error, socket.timeout) and error.errno is None:
            seconds = self._socket.gettimeout()
            return Error("timeout", f"{self.name} did not answer within {seconds:g} s")
        cause = error.strerror or error
        return Error("connection_lost", f"lost the connection to {self.name}: {cause}")
