#!/usr/bin/python3
"""Makes the examples' maps, then renders the pictures under docs/images with build/deferctl."""

import argparse
import io
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES, IMAGES = ROOT / "examples", ROOT / "docs" / "images"
TILE = (400, 225)
# Khronos's sample models in the README, and how many of each picture's middle columns it shows.
PRODUCTS = {"GlamVelvetSofa": 1280, "GlassHurricaneCandleHolder": 720, "StainedGlassLamp": 640}
Job = dict[str, Any]


def make_cobbles(side: int = 256, rows: int = 5) -> None:
    """A Voronoi pattern that tiles, with each cell a dome."""
    random = np.random.default_rng(5)
    grid = np.stack(np.meshgrid(range(rows), range(rows)), -1).reshape(-1, 2)
    seeds = (grid + random.uniform(0.15, 0.85, grid.shape)) / rows
    uv = np.stack(np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2), -1)
    distances = np.linalg.norm((uv[:, :, None] - seeds + 0.5) % 1 - 0.5, axis=-1)
    nearest = np.sort(distances, axis=-1)
    inside = -np.log(np.exp(-35 * (nearest[..., 1:5] - nearest[..., :1])).sum(-1)) / 35
    height = np.sin(np.clip((inside - 0.008) * 9, 0, 1) * np.pi / 2)
    tints = random.uniform(0.7, 1, (len(seeds), 1)) * random.normal(
        [205, 180, 150], 6, (rows**2, 3)
    )
    mortar = np.array([95, 88, 78])
    color = mortar + np.clip(height[..., None] * 4, 0, 1) * (tints[distances.argmin(-1)] - mortar)
    slopes = [(np.roll(height, -1, a) - np.roll(height, 1, a)) * side / 2 * 0.05 for a in (1, 0)]
    normal = np.dstack([-slopes[0], slopes[1], np.ones_like(height)])
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    for name, pixels in (
        ("color", color),
        ("height", height * 255),
        ("normal", normal * 127.5 + 127.5),
    ):
        image = Image.fromarray(np.round(pixels).astype(np.uint8))
        image.save(EXAMPLES / "maps" / f"cobbles-{name}.png", optimize=True)


def example(name: str, **changes: Any) -> Job:
    job: Job = json.loads((EXAMPLES / f"{name}.json").read_text())
    return {**job, **changes}


def render(job: Job) -> list[Image.Image]:
    """Every output of every frame."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(ROOT / "build" / "deferctl"), "render", "-", "-o", f"{folder}/"]
        subprocess.run(command, input=json.dumps(job), text=True, cwd=EXAMPLES, check=True)
        paths = sorted(Path(folder).glob("*.png"))
        return [Image.open(io.BytesIO(path.read_bytes())).convert("RGBA") for path in paths]


def sheet(name: str, tiles: dict[str, Image.Image], columns: int = 3) -> None:
    page = Image.new("RGB", (TILE[0] * columns, TILE[1] * -(-len(tiles) // columns)), "white")
    pen = ImageDraw.Draw(page)
    for i, (label, tile) in enumerate(tiles.items()):
        x, y = i % columns * TILE[0], i // columns * TILE[1]
        tile = tile.resize(TILE, Image.Resampling.BOX)
        page.paste(tile, (x, y), tile)
        pen.rectangle((x, y, x + 10 + pen.textlength(label), y + 16), "black")
        pen.text((x + 5, y + 3), label, "white")
    page.save(IMAGES / f"{name}.jpg", quality=88, subsampling=0)


def products(models: Path) -> None:
    page, left = Image.new("RGB", (sum(PRODUCTS.values()), 720)), 0
    with tempfile.TemporaryDirectory() as shots:
        folders = [str(models / name) for name in PRODUCTS]
        flags = ["--ground", "--format", "jpeg", "-o", shots]
        subprocess.run([str(ROOT / "build" / "deferctl"), "render", *folders, *flags], check=True)
        for name, width in PRODUCTS.items():
            with Image.open(Path(shots, f"{name}.jpg")) as shot:
                start = (shot.width - width) // 2
                page.paste(shot.crop((start, 0, start + width, shot.height)), (left, 0))
            left += width
    page.thumbnail((1760, 720), Image.Resampling.LANCZOS)
    page.save(IMAGES / "products.jpg", quality=88, subsampling=0, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help=f"a folder with {', '.join(PRODUCTS)}")
    if models := parser.parse_args().models:
        products(models)
    make_cobbles()
    render(example("demo"))[0].save(IMAGES / "demo.png", optimize=True)
    mappings = example("mapping")
    names = [frame["objects"]["ground"]["material"]["mapping"] for frame in mappings["frames"]]
    tiles = dict(zip(names, render(mappings)))
    sheet("mapping", {**tiles, "uv": render(example("mapping", outputs=["uv"]))[-1]})
    names = "light-volumes shadows shadow-catcher ssao blur bloom dof motion-blur fxaa".split()
    sheet("techniques", {name: render(example(name))[-1] for name in names})
    layouts = ["octahedral64", "spherical64", "xyz96", "precise96"]
    errors = {name: render(example("layouts", settings={"gbuffer": name}))[0] for name in layouts}
    sheet("layouts", errors, 2)


if __name__ == "__main__":
    main()
