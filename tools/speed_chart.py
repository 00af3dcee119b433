#!/usr/bin/python3
"""Prints docs/images/speed.svg from the bench.json of `./dev bench --peers`."""

import json
import sys
from html import escape
from pathlib import Path

LEFT, WIDTH, ROW = 100, 440, 40


def bar(y: int, share: float, color: str, label: str) -> str:
    return (
        f'<rect x="{LEFT}" y="{y}" width="{WIDTH * share:.0f}" height="14" fill="{color}"/>'
        f'<text x="{LEFT + WIDTH * share + 6:.0f}" y="{y + 12}">{escape(label)}</text>'
    )


def main() -> None:
    rows = [row for row in json.loads(Path(sys.argv[1]).read_text())["rows"] if row["peer_ms"]]
    size = f'width="{LEFT + WIDTH + 160}" height="{ROW * len(rows) + 40}"'
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    print(f'<rect {size} fill="white"/>')
    print('<text x="8" y="20">Time for a frame, beside the fastest correct peer</text>')
    for i, row in enumerate(rows):
        y, longest = 36 + ROW * i, max(row["ms"], row["peer_ms"])
        print(f'<text x="8" y="{y + 20}">{escape(row["name"])}</text>')
        print(bar(y, row["ms"] / longest, "#1f6fb2", f"deferd {row['ms']:.0f} ms"))
        peer = f"{row['peer']} {row['peer_ms']:.0f} ms"
        print(bar(y + 16, row["peer_ms"] / longest, "#b8bcc2", peer))
    print("</svg>")


if __name__ == "__main__":
    main()
