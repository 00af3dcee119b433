#!/usr/bin/python3
"""Prints docs/images/speed.svg from the bench.json files of runs of `./dev bench --peers`."""

import json
import sys
from html import escape
from itertools import chain
from pathlib import Path
from statistics import median, mode
from typing import Any

LEFT, WIDTH, ROW = 100, 440, 40
TITLE = "Time for a frame, or a step of envs, beside the fastest correct peer"
AHEAD, BEHIND, PEER = "#1f6fb2", "#c2452d", "#b8bcc2"


def bar(y: int, share: float, color: str, label: str) -> str:
    return (
        f'<rect x="{LEFT}" y="{y}" width="{WIDTH * share:.0f}" height="14" fill="{color}"/>'
        f'<text x="{LEFT + WIDTH * share + 6:.0f}" y="{y + 12}">{escape(label)}</text>'
    )


def duration(ms: float) -> str:
    return f"{ms:,.0f} ms" if ms >= 100 else f"{ms:.1f} ms"


def main() -> None:
    runs = [json.loads(Path(file).read_text())["rows"] for file in sys.argv[1:]]
    rows: dict[str, list[dict[str, Any]]] = {}
    for row in chain(*runs):
        if row["peer_ms"]:
            rows.setdefault(row["name"], []).append(row)
    size = f'width="{LEFT + WIDTH + 240}" height="{ROW * len(rows) + 40}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    print(f'<rect {size} fill="white"/>')
    print(f'<text x="8" y="20">{TITLE}</text>')
    for i, repeats in enumerate(rows.values()):
        ms, peer_ms = (median(row[key] for row in repeats) for key in ("ms", "peer_ms"))
        peer = mode(row["peer"] for row in repeats)
        y, longest = 36 + ROW * i, max(ms, peer_ms)
        print(f'<text x="8" y="{y + 20}">{escape(repeats[0]["name"])}</text>')
        speed_up = median(row["speed_up"] for row in repeats)
        label = f"deferd {duration(ms)}, {speed_up:.1f} times as fast"
        print(bar(y, ms / longest, AHEAD if speed_up >= 1 else BEHIND, label))
        print(bar(y + 16, peer_ms / longest, PEER, f"{peer} {duration(peer_ms)}"))
    print("</svg>")


if __name__ == "__main__":
    main()
