"""What Jupyter shows of outputs, frames and sequences. A notebook stores it, so it is small."""

from __future__ import annotations

import base64
import html
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

from .errors import Error

MOST_FRAMES, MOST_PANELS, MOST_ROWS = 120, 16, 20
STILL_SIDE, MOVING_SIDE = 2048, 480
MEDIA_TYPES = {"png": "image/png", "jpeg": "image/jpeg", "webp": "image/webp"}
COLUMNS = ("id", "name", "label", "pixels", "box", "visible")


class Shown(Protocol):
    """An Output."""

    header: dict[str, Any]
    data: bytes

    def _decoded(self) -> Any: ...

    @property
    def json(self) -> Any: ...


def _sample(items: Any) -> list[Any]:
    count = min(len(items), MOST_FRAMES)
    return [items[index * len(items) // count] for index in range(count)]


def _table(entries: list[dict[str, Any]]) -> str:
    def row(tag: str, cells: Iterable[Any]) -> str:
        texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

    rows = [row("td", (entry.get(key) for key in COLUMNS)) for entry in entries[:MOST_ROWS]]
    more = f"and {len(entries) - MOST_ROWS} more" if len(entries) > MOST_ROWS else ""
    return f"<table>{row('th', COLUMNS)}{''.join(rows)}</table>{more}"


class Panel:
    """One output through a sequence."""

    def __init__(self, name: str, outputs: Sequence[Shown]) -> None:
        self.name, self.outputs, self.header = name, outputs, outputs[0].header
        self.is_stack = bool(self.header.get("stack"))
        self.count = self.header["frames"] if self.is_stack else len(outputs)
        self.is_file = self.count == 1 and self.header["format"] in MEDIA_TYPES

    @cached_property
    def png(self) -> bytes | None:
        """None for what is no image, or needs Pillow where there is none."""
        if self.is_file and self.header["format"] == "png":
            return self.outputs[0].data
        channel, side = self.header["channel"], MOVING_SIDE if self.count > 1 else STILL_SIDE
        try:
            from . import pictures

            arrays: Iterable[Any] = (output._decoded() for output in _sample(self.outputs))
            if self.is_stack:
                arrays = _sample(self.outputs[0]._decoded())
            small = [pictures.shrink(array, channel, side) for array in arrays]
        except (Error, ImportError):
            return None
        return pictures.png_of(pictures.draw(small, channel))

    def html(self) -> str:
        caption = self.name
        if self.header["format"] == "json":
            content = _table(self.outputs[0].json)
            caption += f", frame {self.header['frame']}" if self.count > 1 else ""
        elif self.is_file or self.png:
            kind = MEDIA_TYPES[self.header["format"] if self.is_file else "png"]
            data = base64.b64encode(self.outputs[0].data if self.is_file else self.png or b"")
            content = (
                f'<img alt="{html.escape(self.name)}" src="data:{kind};base64,{data.decode()}" '
                f'style="max-width: min(100%, {MOVING_SIDE}px)">'
            )
            caption += f", {MOST_FRAMES} of {self.count} frames" if self.count > MOST_FRAMES else ""
        else:
            content = "Install numpy and Pillow to see this."
        return (
            '<figure style="display: inline-block; vertical-align: top; margin: 0 .5em .5em 0">'
            f"{content}<figcaption>{html.escape(caption)}</figcaption></figure>"
        )


class Gallery:
    """Frames as a notebook shows them. It has both forms, and the notebook prefers the HTML."""

    def __init__(self, frames: Iterable[Mapping[str, Shown]], note: str = "") -> None:
        by_name: dict[str, list[Shown]] = {}
        for frame in frames:
            for name, output in frame.items():
                by_name.setdefault(name, []).append(output)
        self._panels = [Panel(*named) for named in list(by_name.items())[:MOST_PANELS]]
        left_out = f"{len(by_name) - MOST_PANELS} more outputs." * (len(by_name) > MOST_PANELS)
        self._note = f"{note} {left_out}".strip()

    def _repr_png_(self) -> bytes | None:
        return next((panel.png for panel in self._panels if panel.png), None)

    def _repr_html_(self) -> str | None:
        panels = self._panels
        if len(panels) < 2 and not self._note:
            if all(panel.png and panel.count <= MOST_FRAMES for panel in panels):
                return None
        note = f"<p>{html.escape(self._note)}</p>" if self._note else ""
        return f"<div>{''.join(panel.html() for panel in panels)}{note}</div>"

    def __repr__(self) -> str:
        return f"<deferd.show: {[panel.name for panel in self._panels]}>"


def show(frames: Iterable[Mapping[str, Shown] | Shown]) -> Gallery:
    """For a notebook: any frames, or an output of each, as one moving picture for each output."""
    items = [frames] if isinstance(frames, Mapping) else frames
    return Gallery(it if isinstance(it, Mapping) else {it.header["name"]: it} for it in items)
