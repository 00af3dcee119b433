"""What a server that asks for a model's file may have: that file, or the names of its namesakes.

The server chooses among those names. Nothing here leaves the model's folder, the package around a
URDF, and the root.
"""

from __future__ import annotations

import os
import posixpath
import threading
import time
import unicodedata
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from .packages import MANIFEST, Package, package_around

IMAGE_SUFFIXES = frozenset(
    "png tga tif tiff bmp webp jpg jpeg jfif dds psd gif ppm pgm pbm pnm hdr exr ktx2 ktx".split()
)
# Only these are looked for beyond the model's folder, so a server cannot search for anything else.
SHARED_KINDS = ("image", "mtl", "bin")
ROBOT_KINDS = (*SHARED_KINDS, "stl", "dae", "obj", "ply", "glb", "gltf", "fbx")
# In entries. If the first walk does not see the whole root, each further model gets a short one.
FIRST_WALK, FURTHER_WALK, FOLDER_COST = 200_000, 5000, 10
MOST_NAMESAKES = 256
# Reading more entries than this takes longer than a small job, so they are kept for a while.
LARGE_LISTING, LARGE_LISTING_SECONDS = 10_000, 30


def is_inside(path: str, folder: str) -> bool:
    """Both are absolute and normalized."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _is_plain(relative: str) -> bool:
    """Whether a normalized name stays inside its folder and has no hidden component."""
    return relative == "." or not (relative.startswith(("/", ".")) or "/." in relative)


def resolve_beneath(root: str, relative: str) -> str | None:
    """The real path of `relative` under the real path `root`, unless it is hidden or leads out."""
    name = posixpath.normpath(relative)
    if "\0" in name or not _is_plain(name):
        return None
    path = root
    for component in name.split("/"):
        path = os.path.normpath(os.path.join(path, component))
        if os.path.islink(path):
            path = os.path.realpath(path)
            if not is_inside(path, root) or not _is_plain(os.path.relpath(path, root)):
                return None
    return path


def _file_beneath(root: str, relative: str) -> str | None:
    path = resolve_beneath(root, relative)
    return path if path and os.path.isfile(path) and os.access(path, os.R_OK) else None


def _text_of(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _key_of(name: str) -> tuple[str, str]:
    """A file's kind, and the letters and digits of its stem, which every spelling of it shares."""
    base = name.replace("\\", "/").rpartition("/")[2]
    if "%" in base or not base.isascii():
        base = _text_of(unquote_to_bytes(base.encode(errors="surrogateescape")))
        base = unicodedata.normalize("NFD", base)
    stem, dot, suffix = base.casefold().strip(" \t\r\n\"'").rpartition(".")
    kind = "image" if suffix in IMAGE_SUFFIXES else suffix
    return (kind, "".join(filter(str.isalnum, stem))) if dot else ("", suffix.replace("_", " "))


class _Listing:
    """The files under one real path, read outwards from the models' folders and only so far."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.made = time.monotonic()
        self.entries = 0
        self._paths: dict[tuple[str, str], set[str]] = {}
        self._starts: set[str] = set()
        self._complete = False
        self._lock = threading.Lock()

    def namesakes(self, name: str, folder: str, shared_kinds: tuple[str, ...]) -> list[str]:
        """The paths that a model in `folder` could mean by `name`, the nearest first."""
        start = folder if is_inside(folder, self.top) else self.top
        key = _key_of(name)
        with self._lock:
            if not self._complete and start not in self._starts:
                self._spread_from(start, FURTHER_WALK if self._starts else FIRST_WALK)
                self._starts.add(start)
            paths = sorted(self._paths.get(key, ()))
        if key[0] not in shared_kinds:
            paths = [path for path in paths if is_inside(path, folder)]
        paths.sort(key=lambda path: -len(os.path.commonpath([path, folder])))
        return [
            path
            for path in paths[:MOST_NAMESAKES]
            if _file_beneath(self.top, os.path.relpath(path, self.top))
        ]

    def _spread_from(self, start: str, budget: int) -> None:
        """Reads all that is under `start`, then under its parent, and so on up to the top."""
        end, done = self.entries + budget, ""
        while self.entries < end and not self._complete:
            hidden = not _is_plain(os.path.relpath(start, self.top))
            folders = deque([] if hidden else [start])
            while folders and self.entries < end:
                folders += (path for path in self._read(folders.popleft(), end) if path != done)
            self._complete = self.entries < end and start == self.top
            start, done = os.path.dirname(start), start

    def _read(self, folder: str, end: int) -> list[str]:
        """Notes a folder's files, and returns its folders."""
        self.entries += FOLDER_COST
        folders = []
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if self.entries >= end:
                    break
                if entry.name.startswith("."):
                    continue
                self.entries += 1
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    self._paths.setdefault(_key_of(entry.name), set()).add(entry.path)
        return folders


@dataclass(frozen=True)
class Offer:
    """Files that a missing name may stand for."""

    folder: str  # the model's, as the names spell it
    paths: dict[str, str]  # by name


def _folder_of(name: str) -> str:
    return posixpath.normpath(posixpath.dirname(name.replace("\\", "/")))


def _beginnings(name: str) -> list[str]:
    """The name and the folders that it starts with, the longest first."""
    parts = name.split("/")
    folders = ["/".join(parts[:count]) or "/" for count in range(len(parts), 0, -1)]
    return folders if name.startswith("/") else [*folders, "."]


class Root:
    """The folder that all models may take files from. Any thread."""

    def __init__(self, path: str) -> None:
        self.path = os.path.realpath(path)
        self._last = _Listing(self.path)

    def listing(self) -> _Listing:
        last = self._last
        if last.entries < LARGE_LISTING or time.monotonic() - last.made > LARGE_LISTING_SECONDS:
            self._last = last = _Listing(self.path)
        return last


class Finder:
    """For one job. `models` gives the local path for each model's name."""

    def __init__(self, models: dict[str, str], root: Root | None) -> None:
        self._folders = {_folder_of(name): os.path.dirname(path) for name, path in models.items()}
        self._first_under: dict[str, str] = {}  # for each beginning, one of those folders
        for folder in self._folders:
            for beginning in _beginnings(folder):
                self._first_under.setdefault(beginning, folder)
        self._robots = {_folder_of(name) for name in models if name.lower().endswith(".urdf")}
        self._packages: dict[str, Package | None] = {}
        self._root = root.path if root else None
        self._listings = {root.path: root.listing()} if root else {}
        self._offered: dict[str, str] = {}

    def find(self, name: str) -> str | Offer | None:
        """The real path of the file that the server calls `name`, or else what to offer for it."""
        if name in self._offered:
            return self._offered[name]
        # Only the nearest model is asked, so that one's missing texture is not found in another's.
        spelt = self._nearest_folder(name)
        if not spelt or "\0" in name:
            return None
        folder = os.path.realpath(self._folders[spelt])
        # Enough folders above both for every "..", wherever the process stands.
        anchor = "/" + "_/" * (name.count("..") + spelt.count(".."))
        relative = posixpath.relpath(posixpath.join(anchor, name), posixpath.join(anchor, spelt))
        meant = os.path.normpath(os.path.join(folder, relative))
        package = self._package(spelt, folder)
        if package and (rest := package.place_of(name)):
            meant = os.path.join(package.folder, rest)
        is_for_robots = _key_of(name)[0] in ROBOT_KINDS or posixpath.basename(name) == MANIFEST
        around = package.folder if package and is_for_robots else None
        for top in filter(None, (self._root, folder, around)):
            if path := _file_beneath(top, os.path.relpath(meant, top)):
                return path
        return self._offer(name, spelt, folder, around or folder)

    def _nearest_folder(self, name: str) -> str | None:
        """The deepest model's folder around `name`, or else one that starts most like it."""
        beginnings = _beginnings(name)
        for around in beginnings[:-1] if name.startswith("../") else beginnings:
            if around in self._folders:
                return around
        return next(filter(None, map(self._first_under.get, beginnings)), None)

    def _package(self, spelt: str, folder: str) -> Package | None:
        if spelt in self._robots and spelt not in self._packages:
            self._packages[spelt] = package_around(folder)
        return self._packages.get(spelt)

    def _offer(self, name: str, spelt: str, folder: str, own_top: str) -> Offer | None:
        tops = [self._root] if self._root else []
        if not self._root or not _is_plain(os.path.relpath(own_top, self._root)):
            tops.append(own_top)
        kinds = ROBOT_KINDS if self._robots else SHARED_KINDS
        paths = [path for top in tops for path in self._listing(top).namesakes(name, folder, kinds)]
        if not paths:
            return None
        # Names climb out of the root and back, to show the folders that a reference may end with.
        above = os.path.dirname(os.path.commonpath(tops))
        climb = posixpath.join(spelt, os.path.relpath(above, folder))

        def name_of(path: str) -> str:
            return posixpath.join(climb, _text_of(os.fsencode(os.path.relpath(path, above))))

        offer = Offer(name_of(folder), {name_of(path): path for path in paths})
        self._offered.update(offer.paths)
        return offer

    def _listing(self, top: str) -> _Listing:
        return self._listings.setdefault(top, _Listing(top))
