"""Collects the licences of what is bundled."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

HEADING = """\
This folder has the licences of the work of others in this package. A package from conda-forge holds
the recipe that names its source; `apt-get source NAME` on Debian 12 fetches the others. The names
of libraries and of their symbols were changed, and their code was not. `./dev wheel` in deferd's
source builds it all again, also with a library that you have changed.

"""


def is_gpl_only(expression: str) -> bool:
    """For an SPDX expression, read as choices among sets of licences that all apply."""
    return all(
        any(
            re.search(r"\bA?GPL", licence) and " WITH " not in licence
            for licence in choice.split(" AND ")
        )
        for choice in expression.split(" OR ")
    )


class Notices:
    def __init__(self, work: Path, folder: Path) -> None:
        self._conda, self._sources, self._folder = work / "conda", work / "sources", folder
        self._packages: list[dict[str, Any]] = [
            json.loads(path.read_text()) for path in self._conda.glob("conda-meta/*.json")
        ]
        self._lines: set[str] = set()

    def _add(self, name: str, origin: str, files: list[Path]) -> None:
        if not files:
            raise SystemExit(f"{name} came without its licence")
        (self._folder / name).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(file, self._folder / name / file.name)
        self._lines.add(f"{name}: {origin}\n")
        (self._folder / "README.txt").write_text(HEADING + "".join(sorted(self._lines)))

    def add_owners_of(self, files: Iterable[Path]) -> None:
        """Those of `files` that are in the conda environment."""
        for file in files:
            if self._conda not in file.parents:
                continue
            name = str(file.resolve().relative_to(self._conda))
            (package,) = [package for package in self._packages if name in package["files"]]
            if is_gpl_only(package["license"]):
                raise SystemExit(f"{file.name} is under {package['license']}: keep it out")
            texts = [*Path(package["extracted_package_dir"]).glob("info/licenses/**/*")]
            texts += [self._conda / path for path in package["files"] if "share/licenses/" in path]
            origin = "conda-forge's {version} {build}, under {license}".format(**package)
            self._add(package["name"], origin, [text for text in texts if text.is_file()])

    def add_debian_source(self, name: str, *texts: str) -> None:
        (source,) = self._sources.glob(f"{name}-*/")
        (description,) = self._sources.glob(f"{name}_*.dsc")
        version = description.stem.partition("_")[2]
        self._add(name, f"Debian's {version}", [source / t for t in ("debian/copyright", *texts)])

    def add_parts_of_assimp(self) -> None:
        texts = [*self._sources.glob("notices/*.txt")]
        self._add("assimp-parts", "Debian's notices for the libraries inside assimp", texts)
