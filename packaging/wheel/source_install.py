"""pip's build backend (PEP 517): a wheel for this machine alone, on the system's libraries."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import NoReturn

import wheels

TOOLS = "gcc", "g++", "make", "autoreconf", "automake", "pkg-config"
SMALL_JOB = '{"width": 8, "height": 8, "scene": {"objects": [{"shape": "sphere"}]}}'


def _fail(cause: str) -> NoReturn:
    lines = (wheels.ROOT / "packaging/build-packages").read_text().splitlines()
    packages = " ".join(line for line in lines if not line.startswith("#"))
    sys.exit(
        f"deferd: {cause}. On Debian or Ubuntu, this installs all that it needs:\n\n"
        f"    sudo apt-get install {packages}\n"
    )


def _compile(work: Path) -> Path:
    """Returns the installation's prefix."""
    subprocess.run(["autoreconf", "--force", "--install"], cwd=wheels.ROOT, check=True)
    flags = [f"{name}={os.environ.get(name, '-O2')}" for name in ("CFLAGS", "CXXFLAGS")]
    configure = [str(wheels.ROOT / "configure"), "--quiet", "--prefix=/", *flags]
    if subprocess.run(configure, cwd=work).returncode:
        _fail("configure failed, for the reason above")
    make = ["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "install", "DESTDIR=./prefix"]
    subprocess.run(make, cwd=work, check=True)
    return work / "prefix"


def _renders(prefix: Path, work: Path) -> bool:
    (work / "job.json").write_text(SMALL_JOB)
    environment = {k: v for k, v in os.environ.items() if not k.startswith("DEFERD_")}
    command = [str(prefix / "bin/deferctl"), "render", "job.json"]
    return subprocess.run(command, cwd=work, env=environment).returncode == 0


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if sys.platform != "linux":
        sys.exit("deferd: the daemon runs on Linux. The client alone is in clients/python")
    missing = [tool for tool in TOOLS if not shutil.which(tool)]
    if missing:
        _fail(f"building it takes {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as work:
        prefix = _compile(Path(work))
        if not _renders(prefix, Path(work)):
            _fail("it was built but cannot render, for the reason above")
        platform = sysconfig.get_platform().replace("-", "_")
        return wheels.write_main(Path(wheel_directory), platform, prefix, with_mesa=False).name


class UnsupportedOperation(Exception):
    """What PEP 517 has a backend raise if it makes no source archive."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("`make dist` makes the source archive")
