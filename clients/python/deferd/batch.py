"""What became of a batch's jobs, and its progress on the way."""

from __future__ import annotations

import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from .errors import Error


@dataclass
class Batch:
    """The names of the jobs, by what became of them."""

    rendered: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: dict[str, Error] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)  # of render_models(), by model


class BatchError(Error):
    """Some jobs failed. It has the code and path of the first; the others were still rendered."""

    batch: Batch


def raise_if_failed(batch: Batch) -> None:
    if batch.failed:
        name, first = min(batch.failed.items())
        message = f"job {name}: {first.message} ({len(batch.failed)} failed in all)"
        error = BatchError(first.code, message, first.path)
        error.batch = batch
        raise error


class Progress:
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
