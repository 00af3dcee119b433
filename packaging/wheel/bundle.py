"""Copies programs with their libraries, in a form that cannot meet the system's.

The system's EGL driver is loaded into our process, and with it the system's libstdc++, zlib, LLVM
and more, older or newer than ours. The loader shares libraries by name and binds symbols by name,
so ours get new names for both."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import elf

GLIBC = 2, 28
# What PEP 600's tag for that glibc lets us take from the system, and the newest versions in it.
SYSTEM_LIBRARIES = re.compile(r"(lib(c|m|dl|rt|pthread|gcc_s)|ld-linux-x86-64)\.so\.\d")
NEWEST_VERSIONS = {"GLIBC": GLIBC, "GCC": (7, 0, 0)}
PLATFORM = f"manylinux_{GLIBC[0]}_{GLIBC[1]}_x86_64"

# A process must have one libglvnd, and a driver that asks for it has to get ours.
GLVND = re.compile(r"lib(EGL|GLESv2|GLdispatch)\.so\.\d")
FOUND_WITH_DLSYM = re.compile(r"ai[A-Z]\w*|__egl_Main|__driDriver\w*")


def check_platform(file: Path) -> None:
    for library, versions in elf.needed_versions(file).items():
        for version in versions if SYSTEM_LIBRARIES.fullmatch(library) else []:
            match = re.fullmatch(r"(GLIBC|GCC)_([\d.]+)", version)
            if not match or tuple(map(int, match[2].split("."))) > NEWEST_VERSIONS[match[1]]:
                raise SystemExit(f"{file.name} needs {version}, which {PLATFORM} does not promise")


def _with_libraries(roots: list[Path], folders: list[Path]) -> list[Path]:
    files = list(roots)
    for file in files:
        for name in elf.needed_libraries(file):
            if SYSTEM_LIBRARIES.fullmatch(name) or any(known.name == name for known in files):
                continue
            found = [folder / name for folder in folders if (folder / name).exists()]
            if not found:
                raise SystemExit(f"{file.name} needs {name}, which is not among our libraries")
            files.append(found[0])
    return files


def bundle(
    prefix: Path, mark: str, programs: list[Path], plugins: list[Path], folders: list[Path]
) -> list[Path]:
    """Fills prefix/bin and prefix/lib, and returns the originals of all that it copied.

    Plugins are opened by name, so they keep theirs. Libraries are looked for in `folders`, and
    get `mark` in their names and those of their symbols."""
    originals = _with_libraries(programs + plugins, folders)
    private = [f for f in originals if f not in programs and not GLVND.fullmatch(f.name)]
    names = {f.name: f.name.replace("lib", f"lib{mark}-", 1) for f in private if f not in plugins}
    symbols = {symbol for file in private for symbol in elf.exported_symbols(file)}
    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(
            f"{name} {mark}.{name}\n" for name in symbols if not FOUND_WITH_DLSYM.fullmatch(name)
        )
        renames.flush()
        for file in originals:
            copy = prefix / ("bin" if file in programs else "lib") / names.get(file.name, file.name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
            subprocess.run(["strip", "--strip-unneeded", copy], check=True)
            # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
            rpath = "$ORIGIN/../lib" if file in programs else "$ORIGIN"
            edits = [["--remove-rpath"], ["--force-rpath", "--set-rpath", rpath]]
            edits += [
                ["--replace-needed", name, names[name]]
                for name in elf.needed_libraries(file)
                if name in names
            ]
            if file in private:
                edits.append(["--set-soname", copy.name])
            if not GLVND.fullmatch(file.name):
                edits.append(["--rename-dynamic-symbols", renames.name])
            for edit in edits:
                subprocess.run(["patchelf", *edit, copy], check=True)
            check_platform(copy)
    return originals
