"""Deadlines that pass when a test says so, and never because the machine is slow."""

import ctypes
import mmap
import os
import subprocess
import tempfile
from pathlib import Path

from service import status
from wire import Daemon


class SkippingDaemon(Daemon):
    """Give it deadlines that are longer than PATIENCE."""

    def __init__(self, *flags):
        self.folder = tempfile.TemporaryDirectory()
        library, counter = Path(self.folder.name, "clock.so"), Path(self.folder.name, "seconds")
        source = Path(__file__).with_suffix(".c")
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
        counter.write_bytes(bytes(4))
        with counter.open("r+b") as file:
            self.skipped = ctypes.c_int32.from_buffer(mmap.mmap(file.fileno(), 4))
        variables = {
            "LD_PRELOAD": str(library),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "SKIPPED_SECONDS": str(counter),
        }
        super().__init__(*flags, env={**os.environ, **variables})

    def skip(self, seconds):
        status(self)  # so that it has read what was sent before
        self.skipped.value += seconds
        status(self)  # so that it wakes, and sees the time

    def stop(self):
        with self.folder:
            super().stop()
