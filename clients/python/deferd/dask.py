"""Spreads a batch of jobs over a Dask cluster, with a daemon for each worker."""

from __future__ import annotations

import hashlib
import os
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import distributed

from .batch import Batch, BatchError, Progress, raise_if_failed
from .client import Server, connect
from .errors import Error, printable, reporting_io
from .job import FilePath, Job, PreparedJob
from .job_folder import RESULT_FILE, JobFolder, check_file_name, clear_staging, write_frames

__all__ = ["Batch", "BatchError", "render_batch"]

TASKS_IN_FLIGHT = 1024  # bounds the memory of a batch that comes from a generator
COPY_SECONDS = 2  # between the times that a copy gives to a model and to its textures

_servers: dict[str, Server] = {}  # of this worker, by their options
_servers_lock = threading.Lock()


def _worker_server(options: dict[str, Any]) -> Server:
    with _servers_lock:
        key = repr(sorted(options.items()))
        if key not in _servers:
            _servers[key] = connect(**options)
        return _servers[key]


@lru_cache(maxsize=4096)
def _files_of_model(server: Server, batch_id: str, base: str, name: str) -> list[str]:
    """The paths of what a model refers to, which only a render finds out. Once for each batch."""
    job = server._prepare({"width": 1, "height": 1, "scene": {"objects": [{"model": name}]}}, base)
    list(server._run(job))
    return [upload.path for known, upload in job.uploads.items() if known != name]


@dataclass
class _Task:
    """Runs on a worker. Dask may run it twice, or kill it at any point."""

    job: Job
    folder: JobFolder
    base: str
    options: dict[str, Any]
    batch_id: str

    def run(self) -> tuple[bool, list[str]]:
        """Whether the job had to be rendered, and its warnings."""
        server = _worker_server(self.options)
        job = server._prepare(self.job, self.base)
        digest = hashlib.sha256(job.text().encode()).hexdigest()
        result = self.folder.finished_result(digest)
        if result and self._has_same_references(server, job, result):
            return False, result["done"].get("warnings", [])
        own_files = job.named.union(job.hashes)
        with reporting_io(self.folder.path), self.folder.draft() as draft:
            with closing(server._run(job)) as frames:
                result = {"job_sha256": digest, **write_frames(frames, draft)}
            references = {name: job.hashes[name] for name in job.hashes if name not in own_files}
            twin = self.folder.finished_result(digest)  # of this task, if Dask runs it twice
            if not twin or twin.get("references") != references:
                self.folder.publish(draft, {**result, "references": references})
        return True, result["done"].get("warnings", [])

    def _has_same_references(
        self, server: Server, job: PreparedJob, result: dict[str, Any]
    ) -> bool:
        """Whether the files that the job's models refer to are as they were, or still missing."""
        references = result.get("references")
        if isinstance(references, dict):
            return server._look_up(job, references) == references
        try:
            return not any(self._seems_changed(server, job, name, result) for name in job.models)
        except (Error, OSError):
            return False

    def _seems_changed(
        self, server: Server, job: PreparedJob, model: str, result: dict[str, Any]
    ) -> bool:
        """For the first release's folders, which hold no references: goes by times and warnings."""
        since = (self.folder.path / RESULT_FILE).stat().st_mtime
        # The model is known to be unchanged. If it looks newer, it and its files were copied.
        if (copied := os.stat(job.models[model]).st_mtime) > since:
            since = copied + COPY_SECONDS
        warnings = " ".join(map(str, result["done"].get("warnings", [])))
        return any(
            os.stat(path).st_mtime > since or os.path.basename(path) in warnings
            for path in _files_of_model(server, self.batch_id, job.base, model)
        )


def _named(jobs: Mapping[str, Job] | Iterable[Job]) -> Iterator[tuple[str, Job]]:
    if isinstance(jobs, Mapping):
        return iter([(check_file_name(name, "invalid_job"), job) for name, job in jobs.items()])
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
    waiting, batch_id = _named(jobs), secrets.token_hex(8)
    with reporting_io(top):
        top.mkdir(parents=True, exist_ok=True)
        clear_staging(top)
    batch, meter = Batch(), Progress(len(jobs) if isinstance(jobs, Sized) else None)
    names: dict[Any, str] = {}
    running = distributed.as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for name, job in islice(waiting, count):
            # As a bound method, so that Dask does not read the job as a graph.
            task = _Task(job, JobFolder(top / name), base, options, batch_id).run
            future = client.submit(task, key=f"deferd-{batch_id}-{printable(name)}")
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
    with reporting_io(top):
        clear_staging(top)
    if progress:
        meter.show(batch, last=True)
    raise_if_failed(batch)
    return batch
