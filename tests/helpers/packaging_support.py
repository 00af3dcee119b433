"""Running the tools that make packages and roots."""

import re
import subprocess

TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def output_of(*command, **options):
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert run.returncode == 0, run.stdout[-4000:] + run.stderr[-4000:]
    return run.stdout


def mmdebstrap(*arguments):
    """Without documentation, and through this machine's proxy."""
    apt_options = output_of("apt-config", "dump", "--no-empty", "Acquire").splitlines()
    options = [f"--aptopt={line}" for line in apt_options if re.search("Proxy|Check-", line)]
    options += [f"--dpkgopt=path-exclude=/usr/share/{name}/*" for name in ("doc", "man", "locale")]
    output_of("mmdebstrap", *options, *arguments)
