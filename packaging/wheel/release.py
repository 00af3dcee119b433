"""release.py WORK OUT: packs what `compile WORK` built, as two wheels and a tarball."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import wheels
from bundle import PLATFORM, bundle
from notices import Notices

VENDORS = {"nvidia": "libEGL_nvidia.so.0", "mesa": "libEGL_deferd.so.0"}


def gather_programs(work: Path, prefix: Path) -> None:
    libraries = work / "conda/lib"
    programs = [work / "deferd-installed/bin" / name for name in wheels.PROGRAMS]
    (assimp,) = re.findall(r'ASSIMP_SONAME "(.*)"', (work / "deferd/config.h").read_text())
    copied = bundle(prefix, "deferd", programs, [libraries / assimp], [libraries])
    for vendor, library in VENDORS.items():  # for server/ipc/egl_vendors.c
        pointer = prefix / "lib/deferd-egl" / vendor / "vendor.json"
        pointer.parent.mkdir(parents=True)
        description = {"file_format_version": "1.0.0", "ICD": {"library_path": library}}
        pointer.write_text(json.dumps(description))
    notices = Notices(work, prefix / "licenses")
    notices.add_owners_of([*copied, libraries / "libdraco.a"])
    notices.add_parts_of_assimp()
    notices.add_debian_source("libmicrohttpd", "COPYING")
    for name in "cjson", "libsquish", "libstb":
        notices.add_debian_source(name)


def gather_mesa(work: Path, prefix: Path) -> None:
    mesa, libraries = work / "mesa-installed/lib", work / "conda/lib"
    plugins = [mesa / VENDORS["mesa"], mesa / "swrast_dri.so"]
    copied = bundle(prefix, "deferdmesa", [], plugins, [mesa, libraries])
    notices = Notices(work, prefix / "licenses")
    notices.add_owners_of([*copied, libraries / "libLLVMCore.a", libraries / "libstdc++.so"])
    notices.add_debian_source("mesa", "docs/license.rst")


def write_tarball(work: Path, out: Path, programs: Path, mesa: Path) -> Path:
    folder = programs.with_name(f"deferd-{wheels.VERSION}")
    shutil.copytree(programs, folder)
    shutil.copytree(mesa / "lib", folder / "lib", dirs_exist_ok=True)
    shutil.copytree(mesa / "licenses", folder / "licenses/software-mesa")
    shutil.copytree(work / "deferd-installed/share", folder / "share")
    shutil.copy(wheels.ROOT / "LICENSE", folder)
    tarball = out / f"{folder.name}-linux-x86_64.tar.gz"
    anonymous = ["--owner=0", "--group=0", "--numeric-owner", "--mode=go=u-w"]
    subprocess.run(["tar", "-czf", tarball, *anonymous, folder.name], cwd=folder.parent, check=True)
    return tarball


def main(work: Path, out: Path) -> None:
    os.environ["PATH"] = f"{work}/conda/bin:{os.environ['PATH']}"
    staged = work / "staged"
    shutil.rmtree(staged, ignore_errors=True)
    out.mkdir(parents=True, exist_ok=True)
    programs, mesa = staged / "programs", staged / "mesa"
    gather_programs(work, programs)
    gather_mesa(work, mesa)
    for earlier in out.glob("deferd[-_]*"):
        earlier.unlink()
    for made in (
        wheels.write_main(out, PLATFORM, programs, with_mesa=True),
        wheels.write_mesa(out, PLATFORM, mesa),
        write_tarball(work, out, programs, mesa),
    ):
        print(f"{made}: {made.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
