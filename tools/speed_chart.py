#!/usr/bin/python3
"""Prints docs/images/speed.svg from the bench.json files of runs of `./dev bench --peers`."""

import json
import sys
from html import escape
from pathlib import Path
from statistics import median, mode

LEFT, WIDTH, ROW = 100, 440, 40


def bar(y: int, share: float, color: str, label: str) -> str:
    return (
        f'<rect x="{LEFT}" y="{y}" width="{WIDTH * share:.0f}" height="14" fill="{color}"/>'
        f'<text x="{LEFT + WIDTH * share + 6:.0f}" y="{y + 12}">{escape(label)}</text>'
    )


def main() -> None:
    runs = [json.loads(Path(file).read_text())["rows"] for file in sys.argv[1:]]
    rows = [repeats for repeats in zip(*runs, strict=True) if repeats[0]["peer_ms"]]
    size = f'width="{LEFT + WIDTH + 160}" height="{ROW * len(rows) + 40}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    print(f'<rect {size} fill="white"/>')
    print('<text x="8" y="20">Time for a frame, beside the fastest correct peer</text>')
    for i, repeats in enumerate(rows):
        ms, peer_ms = (median(row[key] for row in repeats) for key in ("ms", "peer_ms"))
        peer = mode(row["peer"] for row in repeats)
        y, longest = 36 + ROW * i, max(ms, peer_ms)
        print(f'<text x="8" y="{y + 20}">{escape(repeats[0]["name"])}</text>')
        print(bar(y, ms / longest, "#1f6fb2", f"deferd {ms:.0f} ms"))
        print(bar(y + 16, peer_ms / longest, "#b8bcc2", f"{peer} {peer_ms:.0f} ms"))
    print("</svg>")


if __name__ == "__main__":
    main()
