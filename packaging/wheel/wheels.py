"""Writes the two wheels from folders of files that are ready."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import sys
import zipfile
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
CLIENT = ROOT / "clients/python"
PROJECT = tomllib.loads((CLIENT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = PROJECT["version"]
PROGRAMS = "deferd", "deferctl"

Files = dict[str, "Path | bytes"]


def files_in(folder: Path, under: str) -> Files:
    return {
        f"{under}/{path.relative_to(folder)}": path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }


def _record(contents: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()


def _write(
    out: Path, name: str, platform: str, fields: list[str], files: Files, about: Files
) -> Path:
    """`about` goes in the dist-info folder."""
    stem, tag = f"{name.replace('-', '_')}-{VERSION}", f"py3-none-{platform}"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {VERSION}", *fields]
    wheel = ["Wheel-Version: 1.0", "Generator: deferd", "Root-Is-Purelib: false", f"Tag: {tag}"]
    about = {
        **about,
        "METADATA": "\n".join([*metadata, ""]).encode(),
        "WHEEL": "\n".join([*wheel, ""]).encode(),
    }
    files = {**files, **{f"{stem}.dist-info/{key}": file for key, file in about.items()}}
    contents = {key: f if isinstance(f, bytes) else f.read_bytes() for key, f in files.items()}
    record = f"{stem}.dist-info/RECORD"
    contents[record] = _record(contents, record)
    path = out / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for key, data in contents.items():
            entry = zipfile.ZipInfo(key)
            entry.external_attr = (0o100755 if data.startswith(b"\x7fELF") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path


def write_main(out: Path, platform: str, prefix: Path, with_mesa: bool) -> Path:
    """`prefix` has the folder bin, and may have lib and licenses."""
    fields = [
        "Summary: A headless rendering server, and its clients",
        f"Requires-Python: {PROJECT['requires-python']}",
        *(f"Classifier: {classifier}" for classifier in PROJECT["classifiers"]),
        "Requires-Dist: numpy",
    ]
    if with_mesa:
        fields.append(f"Requires-Dist: deferd-mesa=={VERSION}")
    for extra, needs in PROJECT["optional-dependencies"].items():
        fields.append(f"Provides-Extra: {extra}")
        fields += [f'Requires-Dist: {need}; extra == "{extra}"' for need in needs]
    files: Files = {
        **files_in(CLIENT / "deferd", "deferd"),
        "deferd_programs/__init__.py": Path(__file__).with_name("deferd_programs.py"),
        **files_in(prefix / "bin", "deferd_programs/bin"),
        **files_in(prefix / "lib", "deferd_programs/lib"),
    }
    commands = "".join(f"{name} = deferd_programs:{name}\n" for name in PROGRAMS)
    about: Files = {
        "entry_points.txt": f"[console_scripts]\n{commands}".encode(),
        "licenses/LICENSE": ROOT / "LICENSE",
        **files_in(prefix / "licenses", "licenses"),
    }
    return _write(out, "deferd", platform, fields, files, about)


def write_mesa(out: Path, platform: str, prefix: Path) -> Path:
    fields = ["Summary: Mesa's software renderer, for deferd on a system without an EGL driver"]
    files: Files = {"deferd_mesa/__init__.py": b"", **files_in(prefix / "lib", "deferd_mesa/lib")}
    about = files_in(prefix / "licenses", "licenses")
    return _write(out, "deferd-mesa", platform, fields, files, about)
