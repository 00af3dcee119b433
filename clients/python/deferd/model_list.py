"""The models of a batch, and the name that each one's picture gets."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import Error
from .job import FilePath

MODEL_SUFFIXES = (".gltf", ".glb", ".obj", ".ply", ".stl", ".fbx", ".dae", ".urdf")
MOST_LEVELS = 128


def _search(folder: Path, above: set[Path], unreadable: dict[str, Error]) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link that leads in a circle
        return
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        unreadable[str(folder)] = Error("io_error", f"{folder}: {error.strerror}")
        return
    for path in paths:
        if os.path.isdir(path):
            yield from _search(path, above | {real}, unreadable)
        elif path.suffix.lower() in MODEL_SUFFIXES:
            yield path


def _name_at_level(identity: Path, name: Path, level: int) -> Path:
    """Each odd level adds the model's suffix, and each even one a folder in its place."""
    if level > 1:
        name = Path(*identity.parts[1:][-len(name.parts) - level // 2:])
    return name if level % 2 else name.with_suffix("")


def list_models(paths: Iterable[FilePath], unreadable: dict[str, Error]) -> dict[str, Path]:
    """From each model's path to a name of its own, without a suffix. Searches folders."""
    found: dict[Path, tuple[Path, Path]] = {}
    for given in map(Path, paths):
        top = given if os.path.isdir(given) else given.parent
        for path in _search(given, set(), unreadable) if top == given else [given]:
            found.setdefault(path.parent.resolve() / path.name, (path, path.relative_to(top)))
    levels = dict.fromkeys(found, 0)
    for _ in range(MOST_LEVELS):
        names = {key: _name_at_level(key, found[key][1], level) for key, level in levels.items()}
        uses = Counter(names.values())
        if len(uses) == len(names):
            return {str(found[key][0]): name for key, name in names.items()}
        levels = {key: level + (uses[names[key]] > 1) for key, level in levels.items()}
    raise Error("io_error", "two of the models would be written to one file")
