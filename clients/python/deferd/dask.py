"""Spreads a batch of jobs over a Dask cluster, with a daemon for each worker."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import shutil
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import distributed

from .client import Server, connect
from .errors import Error, printable, reporting_io
from .frames import Frame
from .job import FilePath, Job

__all__ = ["Batch", "BatchError", "render_batch"]

RESULT_FILE = "result.json"
STAGING_FOLDER = ".partial"
TASKS_IN_FLIGHT = 1024  # bounds the memory of a batch that comes from a generator

_servers: dict[str, Server] = {}  # of this worker, by their options
_servers_lock = threading.Lock()


@dataclass
class Batch:
    """The names of the jobs, by what became of them."""

    rendered: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: dict[str, Error] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)


class BatchError(Error):
    """Some jobs failed. It has the code and path of the first; the others were still rendered."""

    batch: Batch


def _check_file_name(name: object, code: str) -> str:
    if not isinstance(name, str) or not name or name[0] == "." or "/" in name or "\0" in name:
        raise Error(code, f"{name!r} cannot be a file's name")
    return name


def _worker_server(options: dict[str, Any]) -> Server:
    with _servers_lock:
        key = repr(sorted(options.items()))
        if key not in _servers:
            _servers[key] = connect(**options)
        return _servers[key]


def _finished_result(folder: Path, digest: str) -> dict[str, Any] | None:
    """What an earlier run of the same job left, if all of it is still there."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        result: dict[str, Any] = json.loads((folder / RESULT_FILE).read_bytes())
        if result["job_sha256"] == digest and all(
            (folder / header["file"]).stat().st_size == header["bytes"]
            for header in result["frames"]
        ):
            return result
    return None


def _write_frames(frames: Iterator[Frame], folder: Path, digest: str) -> dict[str, Any]:
    first = list(islice(frames, 2))
    headers = []
    for frame in chain(first, frames):
        number = f".{frame.index:06}" if len(first) > 1 else ""
        for name, output in frame.items():
            file = _check_file_name(name, "bad_reply") + number + output.suffix
            (folder / file).write_bytes(output.data)
            headers.append({**output.header, "file": file})
    result = {"job_sha256": digest, "frames": headers, "done": first[0].done if first else {}}
    (folder / RESULT_FILE).write_text(json.dumps(result))
    return result


def _copy_users_files(folder: Path, draft: Path) -> None:
    """Carries over what was put beside the outputs of an earlier run."""
    ours = set(os.listdir(draft))
    with suppress(ValueError, KeyError, TypeError):
        ours.update(h["file"] for h in json.loads((folder / RESULT_FILE).read_bytes())["frames"])
    shutil.copytree(
        folder,
        draft,
        symlinks=True,
        ignore=lambda where, _: ours if Path(where) == folder else (),
        dirs_exist_ok=True,
    )


@dataclass
class _Task:
    """Runs on a worker. Dask may run it twice, or kill it at any point."""

    job: Job
    folder: Path
    staging: Path
    base: str
    options: dict[str, Any]

    def run(self) -> tuple[bool, list[str]]:
        """Whether the job had to be rendered, and its warnings."""
        server = _worker_server(self.options)
        job = server._prepare(self.job, self.base)
        digest = hashlib.sha256(job.text().encode()).hexdigest()
        result = earlier = _finished_result(self.folder, digest)
        if result is None:
            draft = self.staging / secrets.token_hex(8)
            with reporting_io(self.folder), closing(server._run(job)) as frames:
                draft.mkdir(parents=True)
                try:
                    result = _write_frames(frames, draft, digest)
                    self._publish(draft, digest)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
        return earlier is None, result["done"].get("warnings", [])

    def _publish(self, draft: Path, digest: str) -> None:
        if _finished_result(self.folder, digest):
            return
        # Without a result file the folder is not ours, and the rename refuses to replace it.
        if (self.folder / RESULT_FILE).exists():
            _copy_users_files(self.folder, draft)
            self.folder.rename(draft.with_suffix(".old"))
        draft.rename(self.folder)
        shutil.rmtree(draft.with_suffix(".old"), ignore_errors=True)


class _Progress:
    """One line on stderr: redrawn on a terminal, and now and then in a log."""

    def __init__(self, total: int | None) -> None:
        self._total = f"/{total}" if total is not None else ""
        self._redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._shown = time.monotonic()

    def show(self, batch: Batch, last: bool = False) -> None:
        if not last and time.monotonic() - self._shown < (0.1 if self._redraws else 10):
            return
        self._shown = time.monotonic()
        skipped, failed = len(batch.skipped), len(batch.failed)
        line = (
            f"deferd: {len(batch.rendered) + skipped + failed}{self._total} jobs "
            f"({skipped} already there, {failed} failed, {len(batch.warnings)} with warnings)"
        )
        print(line, end="\r" if self._redraws and not last else "\n", file=sys.stderr, flush=True)


def _named(jobs: Mapping[str, Job] | Iterable[Job]) -> Iterator[tuple[str, Job]]:
    if isinstance(jobs, Mapping):
        return iter([(_check_file_name(name, "invalid_job"), job) for name, job in jobs.items()])
    return ((f"{index:06}", job) for index, job in enumerate(jobs))


def _record(batch: Batch, name: str, future: Any) -> None:
    try:
        rendered, warnings = future.result()
    except Error as error:
        batch.failed[name] = error
        return
    except distributed.KilledWorker as error:
        batch.failed[name] = Error("worker_failed", str(error))
        return
    (batch.rendered if rendered else batch.skipped).append(name)
    if warnings:
        batch.warnings[name] = warnings


def render_batch(
    jobs: Mapping[str, Job] | Iterable[Job],
    folder: FilePath,
    *,
    client: Any = None,
    progress: bool = True,
    **options: Any,
) -> Batch:
    """Renders each job into folder/NAME/, and skips those that are already there.

    jobs: name to job, or any iterable of jobs, which are then called 000000, 000001 and so on.
    folder: like the jobs' files, the workers must see it under the same path.
    client: a distributed.Client; by default the current one.
    options: for deferd.connect() on each worker.

    Raises BatchError at the end if any job failed.
    """
    client = client or distributed.get_client()
    top, base = Path(folder).absolute(), os.getcwd()
    if options.get("root") is not None:
        options["root"] = os.path.abspath(options["root"])
    waiting, run = _named(jobs), secrets.token_hex(8)
    with reporting_io(top):
        top.mkdir(parents=True, exist_ok=True)
    batch, meter = Batch(), _Progress(len(jobs) if isinstance(jobs, Sized) else None)
    names: dict[Any, str] = {}
    running = distributed.as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for name, job in islice(waiting, count):
            # As a bound method, so that Dask does not read the job as a graph.
            task = _Task(job, top / name, top / STAGING_FOLDER, base, options).run
            future = client.submit(task, key=f"deferd-{run}-{printable(name)}")
            names[future] = name
            running.add(future)

    try:
        submit(TASKS_IN_FLIGHT)
        for future in running:
            _record(batch, names.pop(future), future)
            submit(1)
            if progress:
                meter.show(batch)
    finally:
        if names:
            client.cancel(list(names))
    shutil.rmtree(top / STAGING_FOLDER, ignore_errors=True)
    if progress:
        meter.show(batch, last=True)
    if batch.failed:
        name, first = min(batch.failed.items())
        message = f"job {name}: {first.message} ({len(batch.failed)} failed in all)"
        error = BatchError(first.code, message, first.path)
        error.batch = batch
        raise error
    return batch
