"""The server as scripts see it: jobs, uploads and retries."""

from __future__ import annotations

import math
import operator
import os
import random
import time
import warnings
import weakref
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from .connection import Connection, Reply, error_of
from .errors import Error, JobWarning, printable
from .files import Upload, is_unchanged, upload_of_file
from .frames import Frame, Origin, Output, Stream
from .job import FilePath, Job, PreparedJob, files_entry
from .paths import Finder, Offer, Root
from .pool import Pool

RETRIED_CODES = ("busy", "connection_lost", "unreachable")
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.05, 2.0
MOST_UPLOAD_ROUNDS = 32  # a few for each level of references: model, MTL file, textures
MOST_REMEMBERED_JOBS = 1024


class Server:
    """Made by connect(). Any number of threads may use one at once."""

    def __init__(self, pool: Pool, root: FilePath | None, retries: int) -> None:
        self._pool = pool
        self._root = Root(os.fsdecode(root)) if root is not None else None
        if self._root and not os.path.isdir(self._root.path):
            raise Error("io_error", f"{root}: the root is not a folder")
        self._retries = retries
        self._close = weakref.finalize(self, pool.close)
        # For a job's models: what they were found to refer to, which saves asking again.
        self._references: dict[bytes, dict[str, Upload | None]] = {}
        try:
            limits = self._status(("busy", "connection_lost")).get("limits", {})
        except BaseException:
            self.close()
            raise
        self._file_limit: float = limits.get("file_bytes", math.inf)

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels what is running, and ends a private daemon."""
        self._close()

    def status(self) -> dict[str, Any]:
        """The server's version, renderer, workers and limits."""
        return self._status(RETRIED_CODES)

    def render(self, job: Job, *, base: FilePath | None = None) -> Frame:
        """Renders a job of one frame, or of stacks alone: a dict, or the path of a JSON file.

        File names are relative to the job's file, or else to `base` or the current folder.
        """
        with closing(self._run(self._prepare(job, base))) as frames:
            frame = next(frames, None)
            if frame is None or next(frames, None) is not None:
                raise Error("invalid_job", "render() is for one frame; use stream()", "frames")
        _warn(frame.done, stacklevel=3)
        return frame

    def stream(self, job: Job, *, base: FilePath | None = None, first_frame: int = 0) -> Stream:
        """Yields each frame from `first_frame` on, as it arrives.

        Closing or dropping the stream cancels the job.
        """
        prepared = self._prepare(job, base)

        def frames() -> Generator[Frame, None, None]:
            try:
                done = yield from self._run(prepared, first_frame=first_frame)
            except Error as error:
                if (error.code, error.path) == ("bad_request", "first_frame"):
                    return  # past the end, as when a finished script runs again
                raise
            _warn(done, stacklevel=4)

        return Stream(frames())

    def info(self, model: FilePath) -> dict[str, Any]:
        """A model's size, triangles, nodes, materials, animations, variants and missing files."""
        done = self._ask(self._prepare({"scene": {"objects": [{"model": model}]}}, None), "info")
        return dict(done["info"])

    def pick(
        self,
        job: Job,
        x: int,
        y: int,
        frame: int = 0,
        view: str | None = None,
        base: FilePath | None = None,
    ) -> dict[str, Any]:
        """What a pixel shows, and each light's share of it."""
        members: Reply = {"x": x, "y": y, "frame": frame}
        members = {name: operator.index(number) for name, number in members.items()}
        if view is not None:
            members["view"] = view
        done = self._ask(self._prepare(job, base), "pick", **members)
        _warn(done, stacklevel=3)
        return dict(done["pick"])

    def _ask(self, job: PreparedJob, question: str, **members: Any) -> Reply:
        try:
            next(self._run(job, question, **members))
        except StopIteration as end:
            return dict(end.value)
        raise Error("bad_reply", f"the server answered {question} with an image")

    def _origin_of(self, job: PreparedJob) -> Origin:
        weak = weakref.ref(self)  # a frame does not keep a private daemon running

        def mesh(frame: int, of: int) -> Reply | None:
            if not (server := weak()) or not server._close.alive:
                return None
            cut, frame = job.cut_to(frame)
            return dict(server._ask(cut, "mesh", frame=frame, of=of)["mesh"])

        return Origin(mesh)

    def _prepare(self, job: Job, base: FilePath | None) -> PreparedJob:
        return PreparedJob(job, base, self._file_limit)

    def _run(
        self, job: PreparedJob, op: str = "render", first_frame: int = 0, **members: Any
    ) -> Generator[Frame, None, Reply]:
        """Each frame once, whatever is retried. Returns the `done` reply."""
        finder = Finder(job.models, self._root)
        self._add_known_references(job, finder)
        done: Reply = {}
        request: Reply = {"op": op, **members}
        if first_frame:
            request["first_frame"] = operator.index(first_frame)
        delivered = failures = 0
        early_warnings: list[str] = []
        while True:
            try:
                with self._pool.connection() as connection:
                    for frame in self._attempt(connection, job, finder, done, request):
                        if frame.index >= delivered:
                            delivered, failures = frame.index + 1, 0
                            header = list(frame.values())[-1].header
                            early_warnings += header.get("warnings", [])
                            # If only `done` is lost, the last frame is drawn again for it.
                            if not job.stack_count and delivered < header.get("frames", 0):
                                request["first_frame"] = delivered
                            yield frame
                if early_warnings:
                    done["warnings"] = list(dict.fromkeys(early_warnings + done["warnings"]))
                return done
            except Error as error:
                failures += 1
                self._pause_or_raise(error, failures, RETRIED_CODES)

    def _status(self, retried: Sequence[str]) -> Reply:
        failures = 0
        while True:
            try:
                with self._pool.connection() as connection:
                    return connection.ask({"op": "status"})
            except Error as error:
                failures += 1
                self._pause_or_raise(error, failures, retried)

    def _pause_or_raise(self, error: Error, failures: int, retried: Sequence[str]) -> None:
        if error.code == "connection_lost":
            self._pool.drop_idle()  # they most likely went the same way
        if error.code not in retried or failures > self._retries:
            raise error
        pause = min(FIRST_PAUSE_SECONDS * 2 ** min(failures - 1, 16), LONGEST_PAUSE_SECONDS)
        # Its own generator, so that a user's seeded sequence is left alone.
        time.sleep(pause * random.SystemRandom().uniform(0.75, 1.25))

    def _attempt(
        self, connection: Connection, job: PreparedJob, finder: Finder, done: Reply, request: Reply
    ) -> Iterator[Frame]:
        sent: set[str] = set()
        origin = self._origin_of(job)
        for _ in range(MOST_UPLOAD_ROUNDS):
            connection.start_render(job.text(), request)
            outputs: dict[str, Output] = {}
            first_objects: list[Reply] = []
            reply, data = connection.receive()
            while reply["type"] == "frame":
                view = f"{reply['view']}." if "view" in reply else ""
                outputs[view + reply["name"]] = Output(reply, data)
                is_last = reply.get("frames") == reply["frame"] + 1
                expected = job.output_count - (0 if is_last else job.stack_count)
                is_only = reply.get("frames") == 1 or job.stack_count == job.output_count
                if len(outputs) == expected and not is_only:
                    yield Frame(outputs, done, first_objects, origin)
                    outputs = {}
                reply, data = connection.receive()
            if reply["type"] == "done":
                done.update(reply)
                if outputs:  # an only frame has waited for its objects
                    yield Frame(outputs, done, reply.get("objects", []), origin)
                return
            if reply.get("code") != "missing_files":
                break
            if not self._supply(connection, job, finder, reply.get("files", []), sent):
                break
        raise error_of(reply)

    def _supply(
        self,
        connection: Connection,
        job: PreparedJob,
        finder: Finder,
        names: list[str],
        sent: set[str],
    ) -> bool:
        """Answers `missing_files`. False if there is nothing new to say."""
        progress = False
        for name in map(str, names):
            if name not in job.hashes:
                job.add(name, self._find(job, finder, name))
                progress = True
                continue
            upload = job.uploads.get(name) or self._find(job, finder, name)
            if not isinstance(upload, Upload):
                continue
            if upload.sha256 == job.hashes[name] and upload.sha256 not in sent:
                connection.put(upload)
                sent.add(upload.sha256)
                progress = True
        return progress

    def _find(self, job: PreparedJob, finder: Finder, name: str) -> Upload | Offer | None:
        if name in job.named or not job.models:
            return None
        found = finder.find(name)
        answer = upload_of_file(found, job.file_limit) if isinstance(found, str) else found
        if len(self._references) >= MOST_REMEMBERED_JOBS:
            self._references.clear()
        # A file that stood in for another name is looked for anew, since that one may turn up.
        is_as_written = found == os.path.normpath(os.path.join(job.base, name))
        known = self._references.setdefault(job.models_digest, {})
        known[name] = answer if is_as_written and isinstance(answer, Upload) else None
        return answer

    def _look_up(self, job: PreparedJob, names: Iterable[str]) -> dict[str, Any]:
        """What the job's `files` would now say of the names that its models refer to."""
        finder = Finder(job.models, self._root)
        return {name: files_entry(self._find(job, finder, name)) for name in names}

    def _add_known_references(self, job: PreparedJob, finder: Finder) -> None:
        for name, upload in self._references.get(job.models_digest, {}).copy().items():
            if name not in job.hashes and name not in job.named:
                is_current = upload and is_unchanged(upload)
                job.add(name, upload if is_current else self._find(job, finder, name))


def _warn(done: Reply, stacklevel: int) -> None:
    for text in done.get("warnings", []):
        warnings.warn(printable(str(text)), JobWarning, stacklevel)


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    root: FilePath | None = None,
    retries: int = 10,
    timeout: float | None = None,
    daemon_flags: Sequence[str] = (),
) -> Server:
    """Connects to "HOST:PORT", or to DEFERD_SERVER, or else starts a private daemon.

    token: for a server that wants one; DEFERD_TOKEN by default.
    root: a folder around the models, if they refer to files outside their own folders.
    retries: how often in a row a busy server or a lost connection is tried again.
    timeout: the seconds to wait for any one reply; by default the server's own limit decides.
    daemon_flags: more flags for a private daemon, such as ["--device", "cpu"].
    """
    address = address or os.environ.get("DEFERD_SERVER")
    token = token or os.environ.get("DEFERD_TOKEN")
    pool = Pool(address, token, timeout, [str(flag) for flag in daemon_flags])
    return Server(pool, root, retries)
