"""What an ELF file needs and offers."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path


def _readelf(option: str, file: Path) -> str:
    command = ["readelf", "--wide", option, str(file)]
    return subprocess.check_output(command, text=True, env={"PATH": "/usr/bin:/bin"})


def needed_libraries(file: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", _readelf("--dynamic", file))


def needed_versions(file: Path) -> dict[str, list[str]]:
    """By library, such as {"libc.so.6": ["GLIBC_2.14"]}."""
    needs = _readelf("--version-info", file).partition("Version needs section")[2]
    return {
        part.split()[0]: re.findall(r"Name: (\S+)", part) for part in needs.split("File: ")[1:]
    }


def exported_symbols(file: Path) -> set[str]:
    """Without those that only stand for a version, and the copies of a library's variables that
    a program holds."""
    rows = (line.split() for line in _readelf("--dyn-syms", file).splitlines())
    return {
        row[7].partition("@")[0]
        for row in rows
        if len(row) == 8 and row[4] != "LOCAL" and row[6].isdigit()
    }
