"""Finding what a model refers to without leaving a folder, by the rules of protocol/paths.h."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes

MOST_LISTINGS = 128  # links can make the ways to spell one name grow exponentially
LONGEST_TAIL = 16  # components
SAME_BYTES, SAME_TEXT, SAME_LETTERS = 0, 1, 1000  # distances, which add up along a path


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
    return path if path and os.path.isfile(path) else None


def _spelling(name: str) -> tuple[str, str]:
    """A name without percent-escapes and in one normal form, and that with its case folded."""
    data = unquote_to_bytes(name.encode(errors="surrogateescape"))
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    text = unicodedata.normalize("NFD", text)
    return text, unicodedata.normalize("NFD", text.casefold())


class _Search:
    def __init__(self, root: str) -> None:
        self.root = root
        self.listings = 0

    def _entries_like(self, folder: str, asked: str) -> Iterator[tuple[int, str]]:
        self.listings += 1
        path = resolve_beneath(self.root, folder)
        try:
            entries = os.listdir(path) if path and self.listings <= MOST_LISTINGS else []
        except OSError:
            return
        text, letters = _spelling(asked)
        for entry in entries:
            found = _spelling(entry)
            if entry == asked:
                yield SAME_BYTES, entry
            elif found[1] == letters:
                yield SAME_TEXT if found[0] == text else SAME_LETTERS, entry

    def files_like(self, folder: str, components: list[str]) -> Iterator[tuple[int, str]]:
        """The distance and real path of each file under `folder` that is spelt like that."""
        for distance, entry in self._entries_like(folder, components[0]):
            name = posixpath.join(folder, entry)
            if len(components) > 1:
                for further, path in self.files_like(name, components[1:]):
                    yield distance + further, path
            elif file := _file_beneath(self.root, name):
                yield distance, file


def find_repaired(root: str, relative: str, model_folder: str) -> str | None:
    """The real path of the file under `root` that a model in `model_folder` means by `relative`.

    If there is none as written: one in another letter case, normal form or percent-encoding, or
    the tail of another computer's path. None if no file fits, or several fit equally well.
    """
    if exact := _file_beneath(root, relative):
        return exact
    components = posixpath.normpath(relative).split("/")
    tails = range(max(1, len(components) - LONGEST_TAIL), len(components))
    search = _Search(root)
    for folder, start in [("", 0), *((model_folder, start) for start in tails)]:
        if found := sorted(search.files_like(folder, components[start:])):
            tied = len(found) > 1 and found[0][0] == found[1][0]
            return None if tied else found[0][1]
    return None
