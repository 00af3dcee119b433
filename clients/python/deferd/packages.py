"""The ROS package that a URDF lies in, whose meshes and textures it may use."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass

MANIFEST = "package.xml"
MANIFEST_BYTES = 1 << 16  # that are read; the name comes first


@dataclass(frozen=True)
class Package:
    folder: str  # a real path
    names: tuple[str, ...]

    def place_of(self, name: str) -> str | None:
        """REST, if the server's name for a file ends in package:/NAME/REST for this package."""
        match = re.search(r"(?:^|/)package:/([^/]+)/(.+)", name)
        return match[2] if match and match[1] in self.names else None


def _name_in_manifest(folder: str) -> str | None:
    path = os.path.join(folder, MANIFEST)
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            text = re.sub(r"<!--.*?(-->|\Z)", "", file.read(MANIFEST_BYTES), flags=re.DOTALL)
            if match := re.search(r"<name>([^<]*)", text):
                return match[1].strip()
    return None


def package_around(folder: str) -> Package | None:
    """The nearest with a package.xml, from this real path up; or else the one around "urdf"."""
    above = folder
    while above != "/":
        if name := _name_in_manifest(above):
            return Package(above, (name, os.path.basename(above)))
        above = os.path.dirname(above)
    above, last = os.path.split(folder)
    return Package(above, (os.path.basename(above),)) if last.lower() == "urdf" else None
