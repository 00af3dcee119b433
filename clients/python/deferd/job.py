"""A user's job, made ready to send: JSON text, and the uploads that its names stand for."""

from __future__ import annotations

import hashlib
import io
import json
import math
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Union

from .errors import Error, reporting_io
from .files import Upload, check_size, upload_of_bytes, upload_of_file
from .paths import Offer

FilePath = Union[str, "os.PathLike[str]"]
Job = Union[Mapping[str, Any], FilePath]

BUILT_IN_ENVIRONMENTS = ("studio", "none")

# Where a job names files: under each key ("*" for any key or index), more keys or a file's role.
_MATERIAL = dict.fromkeys(
    (
        f"{slot}_map"
        for slot in "color normal metallic_roughness occlusion emission height depth".split()
    ),
    "file",
)
_OBJECT = {
    "model": "model",
    "mesh": dict.fromkeys(("positions", "indices", "normals", "uvs", "colors"), "array"),
    "material": _MATERIAL,
    "parts": {"*": {"material": _MATERIAL}},
}
_SCENE = {
    "objects": {"*": _OBJECT},
    "materials": {"*": _MATERIAL},
    "environment": "environment",
    "background": {"image": "file"},
}
FILE_FIELDS = {"scene": _SCENE, "frames": {"*": _SCENE}}
NOT_ARRAYS = ("color", "annotations")  # the channels that keep the server's default format


def _key_of(mapping: Mapping[Any, Any], key: str) -> Any:
    """`key` as the mapping spells it, in any letter case, or None."""
    return next((spelt for spelt in mapping if str(spelt).lower() == key), None)


def _is_list(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, (str, bytes, bytearray))


def _file_fields(value: Any, places: Any) -> Iterator[tuple[str, Any]]:
    """The role and the value of each field in `value` that may name a file."""
    is_mapping = isinstance(value, (dict, Mapping))
    if places == "environment" and is_mapping:
        yield places, value.get(_key_of(value, "map"))
    elif isinstance(places, str):
        yield places, value
    elif "*" in places:
        for item in value.values() if is_mapping else value if _is_list(value) else ():
            yield from _file_fields(item, places["*"])
    elif is_mapping:
        for key, item in value.items():
            if inner := places.get(str(key).lower()):
                yield from _file_fields(item, inner)


def _with_default_format(output: Any) -> Any:
    if isinstance(output, str):
        return output if ":" in output or output.lower() in NOT_ARRAYS else f"{output}:npy"
    if not isinstance(output, Mapping) or _key_of(output, "format"):
        return output
    channel = str(output.get(_key_of(output, "channel"))).lower()
    return output if channel in NOT_ARRAYS else {**output, "format": "npy"}


def _is_stacked(output: Any) -> bool:
    return isinstance(output, Mapping) and bool(output.get(_key_of(output, "stack")))


def _plain(value: Any) -> Any:
    """What JSON holds in place of a Python value that it does not know."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if _is_list(value):
        return list(value)
    raise TypeError(f"a job cannot hold a value of type {type(value).__name__}")


def _refuse_unwritable(value: Any, path: str = "", depth: int = 0) -> None:
    """Raises for the first value that JSON cannot hold, with its path."""
    if depth > 64:
        raise Error("invalid_job", "the job contains itself, or is nested too deeply", path)
    if isinstance(value, float) and not math.isfinite(value):
        raise Error("invalid_job", "the number is not finite", path)
    if isinstance(value, dict):
        for key, item in value.items():
            _refuse_unwritable(item, f"{path}.{key}" if path else str(key), depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            _refuse_unwritable(item, f"{path}[{index}]", depth + 1)
    elif value is not None and not isinstance(value, (str, int, float)):
        try:
            _refuse_unwritable(_plain(value), path, depth + 1)
        except TypeError as error:
            raise Error("invalid_job", str(error), path) from None


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f'duplicate key "{key}"')
        members[key] = value
    return members


def _read_job(path: FilePath) -> Any:
    with reporting_io(path), open(path, "rb") as file:
        content = file.read()
    try:
        return json.loads(content, object_pairs_hook=_without_duplicates)
    except (ValueError, RecursionError) as error:
        raise Error("invalid_job", f"{path}: {error}") from None


def files_entry(answer: Upload | Offer | None) -> Any:
    """The value in a job's `files`."""
    if isinstance(answer, Offer):
        return {"names": list(answer.paths), "folder": answer.folder}
    return answer.sha256 if answer else None


class PreparedJob:
    """A snapshot: changing the job or its arrays afterwards does not change it."""

    def __init__(self, job: Job, base: FilePath | None, file_limit: float) -> None:
        self.base = os.path.abspath(base or "")
        if isinstance(job, (str, os.PathLike)):
            path = os.path.join(self.base, job)
            job, self.base = _read_job(path), os.path.dirname(path)
        if not isinstance(job, Mapping):
            raise Error("invalid_job", "a job is a dict, or the path of a JSON file with one")
        self.file_limit = file_limit
        self.named: set[str] = set()  # every file that the job itself names
        self.hashes: dict[str, Any] = {}  # the job's `files`
        self.uploads: dict[str, Upload] = {}  # by name
        self.models: dict[str, str] = {}  # the local ones: name to path
        self._array_names: dict[int, str] = {}

        fields = dict(job)
        self._take_given_files(fields)
        self._given = list(self.hashes)
        for role, value in _file_fields(fields, FILE_FIELDS):
            self._note_file(role, value)
        outputs = fields.get(key := _key_of(fields, "outputs"), ["color"])
        if key and _is_list(outputs):
            fields[key] = [_with_default_format(output) for output in outputs]
        cameras = fields.get(_key_of(fields, "cameras"))
        views = len(cameras) if isinstance(cameras, Mapping) else 1
        self.output_count = views * (len(outputs) if _is_list(outputs) else 1)
        self.stack_count = views * (sum(map(_is_stacked, outputs)) if _is_list(outputs) else 0)
        self._members = self._to_json(fields)[1:-1]

    @cached_property
    def models_digest(self) -> bytes:
        """The same for jobs that have the same local models."""
        models = sorted((name, path, self.hashes[name]) for name, path in self.models.items())
        return hashlib.sha256(ascii(models).encode()).digest()

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(json.loads(f"{{{self._members}}}"))

    def cut_to(self, frame: int) -> tuple[PreparedJob, int]:
        """A job with the same objects as this frame, which costs no more for a long list of frames
        than for a short one; and the frame's number in it."""
        key = _key_of(self._fields, "frames")
        if not _is_list(self._fields.get(key)) or _key_of(self._fields, "only_frame"):
            return self, frame
        fields = {**self._fields, key: [self._fields[key][frame]]}
        named = [value for _, value in _file_fields(fields, FILE_FIELDS) if isinstance(value, str)]
        names = [name for name in self._given + named if name in self.hashes]
        cut = PreparedJob({}, self.base, self.file_limit)
        cut._members, cut.named = self._to_json(fields)[1:-1], self.named.intersection(named)
        cut.hashes = {name: self.hashes[name] for name in names}
        cut.uploads = {name: self.uploads[name] for name in names if name in self.uploads}
        cut.models = {name: self.models[name] for name in names if name in self.models}
        return cut, 0

    def add(self, name: str, upload: Upload | Offer | None) -> None:
        self.hashes[name] = files_entry(upload)
        if isinstance(upload, Upload):
            check_size(name, upload.size, self.file_limit)
            self.uploads[name] = upload

    def text(self) -> str:
        files = f'"files":{json.dumps(self.hashes)}' if self.hashes else ""
        return f"{{{self._members}{',' if files and self._members else ''}{files}}}"

    def _take_given_files(self, fields: dict[str, Any]) -> None:
        key = _key_of(fields, "files")
        if not isinstance(fields.get(key), Mapping):
            return
        for name, value in fields.pop(key).items():
            if isinstance(value, (bytes, bytearray, memoryview)):
                self.add(str(name), upload_of_bytes(bytes(value)))
            elif value is None or isinstance(value, (str, dict)):
                self.hashes[str(name)] = value
            else:
                raise Error("invalid_job", "expected bytes, a SHA-256 or None", f"{key}.{name}")

    def _note_file(self, role: str, value: Any) -> None:
        numpy = sys.modules.get("numpy")
        if role == "array" and numpy and isinstance(value, numpy.ndarray):
            self._note_array(numpy, value)
        if not isinstance(value, (str, os.PathLike)):
            return
        name = os.fsdecode(value)
        if role == "environment" and name.lower() in BUILT_IN_ENVIRONMENTS:
            return
        if name not in self.named:
            self.named.add(name)
            self._hash_local_file(name)
        if role == "model" and name in self.uploads and self.uploads[name].path:
            self.models[name] = self.uploads[name].path

    def _hash_local_file(self, name: str) -> None:
        if name in self.uploads:
            return
        upload = upload_of_file(os.path.join(self.base, name), self.file_limit)
        # A hash that the job gives itself stands.
        if upload and str(self.hashes.get(name, upload.sha256)).lower() == upload.sha256:
            self.add(name, upload)

    def _note_array(self, numpy: Any, array: Any) -> None:
        if id(array) in self._array_names or array.dtype.hasobject:
            return
        file = io.BytesIO()
        numpy.save(file, array)
        upload = upload_of_bytes(file.getvalue())
        self._array_names[id(array)] = name = f"array-{upload.sha256[:16]}.npy"
        self.add(name, upload)

    def _to_json(self, fields: dict[str, Any]) -> str:
        def convert(value: Any) -> Any:
            return self._array_names.get(id(value)) or _plain(value)

        try:
            return json.dumps(fields, separators=(",", ":"), allow_nan=False, default=convert)
        except (TypeError, ValueError, RecursionError) as error:
            _refuse_unwritable(fields)
            raise Error("invalid_job", str(error)) from None
