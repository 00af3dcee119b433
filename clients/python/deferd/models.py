"""Pictures or videos of many models in one call, as `deferctl render FOLDER` makes them."""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .batch import Batch, Progress, raise_if_failed
from .client import Server, connect
from .errors import Error, JobWarning, printable, reporting_io
from .frames import FORMAT_OF_SUFFIX, Frame
from .job import FilePath, PreparedJob
from .job_folder import JobFolder, clear_staging, write_frames
from .model_list import list_models
from .video import USUAL_FPS, USUAL_QUALITY, VIDEO_FORMATS, find_ffmpeg, save_video

USUAL_SPIN_FRAMES = 120
NAMED_COLORS = {"white": "#ffffff", "black": "#000000", "grey": "#808080", "gray": "#808080"}


def _background(value: Any) -> Any:
    if isinstance(value, (str, os.PathLike)) and Path(value).suffix:
        return {"image": value}
    return NAMED_COLORS.get(value.lower(), value) if isinstance(value, str) else value


def _with_format(output: Any, format: str | None, quality: int | None) -> dict[str, Any]:
    if isinstance(output, str):
        output = dict(zip(("channel", "format"), output.split(":", 1)))
    fields = dict(output)
    if format and ("format" not in fields or fields.get("channel") == "color"):
        fields["format"] = format
    if quality is not None and fields.get("format") in ("jpeg", "webp"):
        fields["quality"] = quality
    return fields


def _job_for(template: Mapping[str, Any], model: str) -> dict[str, Any]:
    """The first object takes the model, unless it shows something else."""
    objects = list(template["scene"].get("objects", []))
    is_blank = objects and not {"model", "shape", "mesh"} & set(objects[0])
    first = {**(objects.pop(0) if is_blank else {}), "model": model}
    return {**template, "scene": {**template["scene"], "objects": [first, *objects]}}


def _identity(path: FilePath) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None


def _files_read(job: PreparedJob) -> set[tuple[int, int] | None]:
    return {_identity(upload.path) for upload in job.uploads.values() if upload.path} - {None}


@dataclass
class _Shoot:
    server: Server
    template: Mapping[str, Any]
    video: str | None
    fps: float
    quality: int
    inputs: set[tuple[int, int] | None] = field(default_factory=set)
    job_folders: set[Path] = field(default_factory=set)

    def note_inputs(self, model: str) -> None:
        """chair.png may be a texture of any model, and only the daemon can tell."""
        with suppress(Error):  # rendering meets it again
            job = self.server._prepare(_job_for(self.template, model), None)
            try:
                self.server._ask(job, "info")
            finally:
                self.inputs |= _files_read(job)

    def render(self, model: str, stem: Path, file: Path | None) -> tuple[Path, list[str]]:
        job = self.server._prepare(_job_for(self.template, model), None)
        with closing(self.server._run(job)) as frames, reporting_io(file or stem):
            first = next(frames)
            stem.parent.mkdir(parents=True, exist_ok=True)
            everything = (frame for part in ([first], frames) for frame in part)
            if self.video:
                path = file or Path(f"{stem}.{self.video}")
                save_video(everything, path, fps=self.fps, quality=self.quality)
            elif len(first) == 1 and "frames" not in self.template:
                path = self._save_picture(first, job, stem, file)
            elif file:
                raise Error("invalid_job", f"{file}: the job has several images; give a folder")
            else:
                path, folder = stem, JobFolder(stem)
                self.job_folders.add(stem.parent)
                with folder.draft() as draft:
                    folder.publish(draft, write_frames(everything, draft))
        return path, first.warnings

    def _save_picture(self, frame: Frame, job: PreparedJob, stem: Path, file: Path | None) -> Path:
        (output,) = frame.values()
        path = file or Path(f"{stem}{output.suffix}")
        if not file and _identity(path) in self.inputs:
            path = Path(f"{stem}.render{output.suffix}")
        if _identity(path) in _files_read(job):
            raise Error("io_error", f"{path}: the job reads this file; choose another")
        output.save(path)
        return path


def _run_all(
    shoot: _Shoot, stems: dict[str, Path], file: Path | None, batch: Batch, progress: bool
) -> None:
    meter = Progress(len(stems))
    # One more than the daemon has workers, so that a job is always waiting.
    threads = ThreadPoolExecutor(len(shoot.server.status()["workers"]) + 1)
    try:
        places = {model: stem.with_name(Path(model).name) for model, stem in stems.items()}
        if not file and any(_identity(model) == _identity(places[model]) for model in stems):
            for model in stems:
                shoot.note_inputs(model)
        running = {threads.submit(shoot.render, *item, file): item[0] for item in stems.items()}
        for future in as_completed(running):
            model = running[future]
            try:
                batch.files[model], texts = future.result()
            except Error as error:
                batch.failed[model] = error
            else:
                batch.rendered.append(model)
                batch.warnings.update({model: texts} if texts else {})
            if progress:
                meter.show(batch, last=len(batch.rendered) + len(batch.failed) >= len(stems))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    batch.rendered.sort()
    for folder in shoot.job_folders:
        clear_staging(folder)


def render_models(
    models: FilePath | Iterable[FilePath],
    output: FilePath = "renders",
    *,
    format: str | None = None,
    quality: int | None = None,
    size: Sequence[int] | None = None,
    background: Any = None,
    orbit: Sequence[float] | None = None,
    environment: FilePath | None = None,
    ground: bool = False,
    up: str | None = None,
    spin: int | None = None,
    turntable: int | None = None,
    fps: float | None = None,
    job: Mapping[str, Any] | None = None,
    server: Server | None = None,
    progress: bool = True,
) -> Batch:
    """Renders a model, a folder of them, or a list of either into output/STEM.EXT.

    output: a folder; for one model also a file, whose suffix then chooses the format.
    job: all other fields. An object without a model, if it is the first, is where each one goes.
    server: by default one from connect(), for this call.
    The other keywords are deferctl's flags. Raises BatchError at the end if any model failed.
    """
    batch = Batch()
    paths = [models] if isinstance(models, (str, os.PathLike)) else list(models)
    names = list_models(paths, batch.failed)
    if not names and not batch.failed:
        raise Error("io_error", f"there is no model in {', '.join(map(str, paths)) or 'the list'}")
    suffix = "" if os.path.isdir(output) else os.path.splitext(output)[1].lower()
    named = suffix[1:] if suffix[1:] in VIDEO_FORMATS else FORMAT_OF_SUFFIX.get(suffix)
    format = format.lower().replace("jpg", "jpeg") if format else named
    if named and (len(names) != 1 or not format or not format.startswith(named)):
        raise Error("io_error", f"{output}: this is a name for one model's {named} file")
    video = format if format in VIDEO_FORMATS else None

    template = copy.deepcopy(dict(job or {}))
    given = {"background": _background(background), "environment": environment, "up": up}
    scene = template.setdefault("scene", {})
    scene.update({key: value for key, value in given.items() if value is not None})
    if ground:
        scene["ground"] = scene.get("ground") or True
    if size is not None:
        template["width"], template["height"] = size
    if orbit is not None:
        template.setdefault("camera", {})["orbit"] = dict(zip(("azimuth", "elevation"), orbit))
    turns = {key: n for key, n in (("spin", spin), ("turntable", turntable)) if n is not None}
    if turns:
        template["frames"] = turns
    if video:
        find_ffmpeg()
        frames = template.setdefault("frames", {"spin": USUAL_SPIN_FRAMES})
        fps = fps or (frames.get("animate", {}).get("fps") if isinstance(frames, dict) else None)
    outputs = template.get("outputs", ["radiance" if format == "exr" else "color"])
    format = "png" if video else format
    template["outputs"] = [_with_format(one, format, quality) for one in outputs]

    file = Path(output) if named else None
    with ExitStack() as stack:
        # A worker loads a model on the thread that draws, so it takes two to do both at once.
        flags = ["--workers", "2"] if len(names) > 2 and "DEFERD_WORKERS" not in os.environ else []
        server = server or stack.enter_context(connect(daemon_flags=flags))
        shoot = _Shoot(server, template, video, fps or USUAL_FPS, quality or USUAL_QUALITY)
        stems = {model: file or Path(output, name) for model, name in names.items()}
        _run_all(shoot, stems, file, batch, progress and len(names) > 1)
    for model, texts in sorted(batch.warnings.items()):
        for text in texts:
            warnings.warn(printable(f"{model}: {text}"), JobWarning, stacklevel=2)
    raise_if_failed(batch)
    return batch
