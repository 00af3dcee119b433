"""Frames as a video that phones play, through the ffmpeg program."""

from __future__ import annotations

import itertools
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from .errors import Error, JobWarning, reporting_io
from .frames import Frame, Output
from .job import FilePath
from .whole_files import write_whole

USUAL_FPS, USUAL_QUALITY = 30, 80
MOST_GIF_FPS = 50  # browsers show a shorter frame for a tenth of a second
MOST_SIDE, MOST_MACROBLOCKS = 4096, 36864  # H.264's level 5.2, which phones decode

_SRGB_TAGS = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
VIDEO_FORMATS = {
    "mp4": f"-c:v libx264 -movflags +faststart {_SRGB_TAGS}",
    "webm": f"-c:v libvpx-vp9 -b:v 0 -cpu-used 4 -row-mt 1 {_SRGB_TAGS}",
    "gif": "-loop 0",
}
# The first filter lets frames with and without alpha follow each other.
_OVER_WHITE = (
    "scale,format=rgba,split[a][b];[a]lutrgb=r=255:g=255:b=255:a=255[white];"
    "[white][b]overlay=format=rgb"
)


def find_ffmpeg() -> str:
    program = shutil.which("ffmpeg")
    if not program:
        raise Error(
            "no_ffmpeg",
            "a video needs the program ffmpeg, which is not on the PATH; "
            'install it, as in "apt install ffmpeg"',
        )
    return program


def _size_for_phones(width: int, height: int) -> tuple[int, int]:
    size, side = (width, height), MOST_SIDE
    while max(size) > MOST_SIDE or -(-size[0] // 16) * -(-size[1] // 16) > MOST_MACROBLOCKS:
        half = 0.5 * side / max(width, height)
        size, side = (2 * max(1, round(half * width)), 2 * max(1, round(half * height))), side - 2
    return size


def _yuv_filters(width: int, height: int) -> str:
    """Colour is stored for 2x2 pixels, so an odd side gets its last row or column twice."""
    shown = _size_for_phones(width, height)
    right, bottom = shown[0] % 2, shown[1] % 2
    even = f"{shown[0] + right}:{shown[1] + bottom}"
    if shown != (width, height):
        text = f"the video is {shown[0]}x{shown[1]}, since phones play none of {width}x{height}"
        warnings.warn(text, JobWarning, stacklevel=4)
    padding = f",format=gbrp,pad={even},fillborders=right={right}:bottom={bottom}:mode=smear"
    return (
        f"{padding if right or bottom else ''},scale={even}:out_color_matrix=bt709:out_range=tv"
        ":flags=bicubic+accurate_rnd,setsar=1,format=yuv420p"
    )


def _arguments(kind: str, first: Output, fps: float, quality: int) -> list[str]:
    options = VIDEO_FORMATS[kind].split()
    if kind == "gif":
        filters = f",fps={MOST_GIF_FPS}" if fps > MOST_GIF_FPS else ""
        filters += ",split[c][d];[c]palettegen[palette];[d][palette]paletteuse"
    else:
        filters = _yuv_filters(first.header["width"], first.header["height"])
        options += ["-crf", str(51 - quality * 2 // 5)]  # never 0, whose profile phones lack
    source = f"-v error -xerror -reinit_filter 0 -f image2pipe -c:v png -framerate {fps:.9g}"
    filtering = ["-filter_complex", _OVER_WHITE + filters]
    return [*source.split(), "-i", "pipe:0", *filtering, *options, "-f", kind]


def _picture_of(frame: Frame | Output) -> Output:
    if isinstance(frame, Frame):
        names = ["color"] if "color" in frame else list(frame)
        if len(names) != 1:
            raise Error("invalid_job", "a video shows one output; give that of each frame")
        frame = frame[names[0]]
    if frame.header["format"] != "png":
        wanted = f"{frame.header['channel']}:png"
        raise Error("invalid_job", f'a video is made of PNG files; ask for "{wanted}"', "outputs")
    return frame


def _run(command: list[str], pictures: Iterator[Output]) -> None:
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        assert process.stdin
        try:
            with suppress(BrokenPipeError):
                process.stdin.writelines(picture.data for picture in pictures)
        except BaseException:
            process.kill()
            raise
        finally:
            process.communicate()
        if process.returncode:
            log.seek(0)
            words = " ".join(log.read().decode(errors="replace").split())[-400:]
            raise Error("io_error", f"ffmpeg failed: {words or 'it ended without a message'}")


def save_video(
    frames: Iterable[Frame | Output],
    path: FilePath,
    *,
    fps: float = USUAL_FPS,
    quality: int = USUAL_QUALITY,
) -> None:
    """Writes an .mp4, .webm or .gif, whole or not at all. What is transparent becomes white."""
    kind = Path(path).suffix.lower()[1:]
    if kind not in VIDEO_FORMATS:
        raise Error("io_error", f"{path}: a video's name ends in .mp4, .webm or .gif")
    if not (0.01 <= fps <= 1000 and 1 <= quality <= 100):
        raise Error("invalid_job", "fps goes from 0.01 to 1000, and quality from 1 to 100")
    program = find_ffmpeg()
    pictures = map(_picture_of, frames)
    first = next(pictures, None)
    if first is None:
        raise Error("invalid_job", f"{path}: a video needs at least one frame")
    arguments = _arguments(kind, first, fps, int(quality))
    with reporting_io(path), tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "video")
        _run([program, *arguments, f"file:{video}"], itertools.chain([first], pictures))
        write_whole(path, video.read_bytes())
