"""Renders the views of the Khronos render-fidelity suite and scores them against its images."""

import argparse
import html
import io
import json
import os
import statistics
import sys
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import deferd
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.float64]

VIEWER = "gltf-sample-viewer"
RASTERISERS = ("filament", "babylon", "model-viewer")
SUITE_LIMIT_DB = -22.0
APART = {
    "InterpolationTest": "the model has changed since",
    "SheenCloth": "the references show baked occlusion, which this model lacks",
}
# The views of scenarios.json that are judged with those of materials.json too.
WITH_EXTENSIONS = ("ClearCoatTest", "SpecularTest", "ToyCar", "TransmissionTest")
# These are drawn with `environment.shadows` too, and compared with a path tracer.
WITH_SHADOWS = ("GlamVelvetSofa", "SheenCloth")
PATH_TRACER = "blender-cycles"
RGB_TO_YIQ = np.array(
    [
        [0.29889531, 0.58662247, 0.11448223],
        [0.59597799, -0.27417610, -0.32180189],
        [0.21147017, -0.52261711, 0.31114694],
    ]
)
YIQ_WEIGHTS = np.array([0.5053, 0.299, 0.1957])
LARGEST_DIFFERENCE = 35215
IDENTICAL_DB = -100.0


@dataclass
class Score:
    name: str
    apart: str  # why the scenario is not judged, or ""
    to_viewer: float
    to_reference: float  # which is the Sample Viewer unless the scenario names another
    limit: float | None  # for that, in a view of materials
    nearest: str
    to_nearest: float
    overlap: float


@dataclass
class ShadowScore:
    name: str
    to_path_tracer: float
    rasteriser: str  # the one that is nearest to the path tracer
    its_distance: float


def read_pixels(path: Path) -> Pixels:
    return np.asarray(Image.open(path).convert("RGBA"), dtype=np.float64)


def over_white(image: Pixels) -> Pixels:
    return 255 + (image[..., :3] - 255) * image[..., 3:] / 255


def distance_db(candidate: Pixels, golden: Pixels) -> float:
    """The suite's metric, which skips the pixels that the candidate leaves transparent."""
    yiq = (over_white(candidate) - over_white(golden)) @ RGB_TO_YIQ.T
    differences = (yiq**2 @ YIQ_WEIGHTS)[candidate[..., 3] > 0]
    if not differences.size:
        return 0.0
    rms = np.sqrt(np.mean(differences**2))
    return float(10 * np.log10(rms / LARGEST_DIFFERENCE)) if rms else IDENTICAL_DB


def overlap(candidate: Pixels, golden: Pixels) -> float:
    """Intersection over union of the pixels that are at least half covered."""
    ours, theirs = candidate[..., 3] >= 128, golden[..., 3] >= 128
    return float((ours & theirs).sum() / max((ours | theirs).sum(), 1))


def job_for(scenario: dict[str, Any], scale: int) -> dict[str, Any]:
    width, height = scenario["goldenSize"]
    return {
        "width": width * scale,
        "height": height * scale,
        "scene": {
            "objects": [{"model": scenario["model"]}],
            "environment": {"map": scenario["environment"], "visible": scenario["renderSkybox"]},
        },
        "camera": {
            "position": scenario["eye"],
            "look_at": np.add(scenario["eye"], scenario["forward"]).tolist(),
            "up": scenario["up"],
            "fov": scenario["verticalFoV"],
        },
        "settings": {"tone_map": "aces", "samples": 4 if scale > 1 else 16},
    }


def read_scenarios(data: Path) -> list[dict[str, Any]]:
    """Both lists, in the form of materials.json. Only the views of materials have a `limit`."""
    scenarios: list[dict[str, Any]] = json.loads((data / "fidelity/scenarios.json").read_bytes())
    for scenario in scenarios:
        others = scenario["dbVersusSampleViewer"]
        scenario.update(reference=VIEWER, dbVersusReference=others)
        if scenario["name"] in WITH_EXTENSIONS:
            middle = statistics.median(others[name] for name in RASTERISERS)
            scenario["limit"] = max(middle, SUITE_LIMIT_DB)
    materials: list[dict[str, Any]] = json.loads((data / "fidelity/materials.json").read_bytes())
    return scenarios + materials


def score(scenario: dict[str, Any], picture: Path, data: Path) -> Score:
    ours = read_pixels(picture)
    goldens = {name: read_pixels(data / path) for name, path in scenario["goldens"].items()}
    distances = {name: distance_db(ours, golden) for name, golden in goldens.items()}
    nearest = min(distances, key=lambda name: distances[name])
    return Score(
        name=scenario["name"],
        apart=APART.get(scenario["name"], ""),
        to_viewer=distances[VIEWER],
        to_reference=distances[scenario["reference"]],
        limit=scenario.get("limit"),
        nearest=nearest,
        to_nearest=distances[nearest],
        overlap=max(overlap(ours, golden) for golden in goldens.values()),
    )


def shadow_score(scenario: dict[str, Any], picture: Path, data: Path) -> ShadowScore:
    paths = scenario["goldens"]
    traced = read_pixels(data / paths[PATH_TRACER])
    distance, nearest = min(
        (distance_db(read_pixels(data / paths[name]), traced), name)
        for name in (VIEWER, *RASTERISERS)
    )
    ours = distance_db(read_pixels(picture), traced)
    return ShadowScore(scenario["name"], ours, nearest, distance)


def shadows_table(scores: list[ShadowScore]) -> str:
    lines = ["| With shadows | dB from Cycles | Nearest rasteriser | Its dB |", "|---|---|---|---|"]
    for s in scores:
        lines.append(
            f"| {s.name} | {s.to_path_tracer:.1f} | {s.rasteriser} | {s.its_distance:.1f} |"
        )
    return "\n".join(lines)


def table(scores: list[Score]) -> str:
    lines = [
        "| Scenario | dB from the Sample Viewer | Nearest reference | dB from it | Overlap |",
        "|---|---|---|---|---|",
    ]
    for s in scores:
        name = f"{s.name} ({s.apart})" if s.apart else s.name
        lines.append(
            f"| {name} | {s.to_viewer:.1f} | {s.nearest} | {s.to_nearest:.1f} | {s.overlap:.1%} |"
        )
    return "\n".join(lines)


def materials_table(scenarios: dict[str, Any], scores: list[Score]) -> str:
    lines = ["| Material | Reference | dB from it | Limit | Within |", "|---|---|---|---|---|"]
    for s in scores:
        reference, limit = scenarios[s.name]["reference"], scenarios[s.name]["limit"]
        within = "yes" if s.to_reference <= limit else "NO"
        lines.append(f"| {s.name} | {reference} | {s.to_reference:.1f} | {limit:.1f} | {within} |")
    return "\n".join(lines)


def medians(scenarios: dict[str, Any], scores: list[Score], title: str) -> str:
    """Ours beside the other renderers', over the same scenarios."""
    distances = {"deferd": [s.to_reference for s in scores]}
    for s in scores:
        for renderer, distance in scenarios[s.name]["dbVersusReference"].items():
            distances.setdefault(renderer, []).append(distance)
    figures = [
        f"{renderer} {statistics.median(values):.1f}"
        for renderer, values in distances.items()
        if values and len(values) == len(scores)
    ]
    return f"Median dB from the reference, {len(scores)} {title}: {', '.join(figures)}"


def summary(scenarios: dict[str, Any], scores: list[Score]) -> list[str]:
    suite = [s for s in scores if "dbVersusSampleViewer" in scenarios[s.name]]
    materials = [s for s in scores if s.limit is not None]
    return [
        medians(scenarios, suite, "views of the suite"),
        medians(scenarios, materials, "views of materials"),
    ]


def report(scenarios: dict[str, Any], scores: list[Score]) -> str:
    materials = materials_table(scenarios, [s for s in scores if s.limit is not None])
    return "\n\n".join([table(scores), materials, *summary(scenarios, scores)]) + "\n"


def figure(path: Path, caption: str, output: Path) -> str:
    source = html.escape(os.path.relpath(path, output))
    return f'<figure><img src="{source}" alt=""><figcaption>{html.escape(caption)}</figure>'


def page(scenarios: dict[str, Any], scores: list[Score], data: Path, output: Path) -> str:
    parts = [
        '<!doctype html><meta charset="utf-8"><title>deferd fidelity</title>',
        "<style>body{font-family:sans-serif}div{display:flex;overflow-x:auto}figure{margin:4px}"
        "img{width:256px;border:1px solid #ccc}</style>",
        "<h1>deferd beside the references</h1>",
        *(f"<p>{html.escape(line)}" for line in summary(scenarios, scores)),
    ]
    for s in scores:
        scenario = scenarios[s.name]
        title = f"{s.name} (listed apart: {s.apart})" if s.apart else s.name
        caption = f"deferd: {s.to_reference:.1f} dB, overlap {s.overlap:.1%}"
        figures = [figure(output / f"{s.name}.png", caption, output)]
        for renderer, path in scenario["goldens"].items():
            distance = scenario["dbVersusReference"].get(renderer)
            caption = renderer if distance is None else f"{renderer}: {distance:.1f} dB"
            figures.append(figure(data / path, caption, output))
        parts.append(f"<h2>{html.escape(title)}</h2><div>{''.join(figures)}</div>")
    return "\n".join(parts) + "\n"


def run(data: Path, output: Path, only: list[str], scale: int) -> None:
    scenarios = {s["name"]: s for s in read_scenarios(data) if not only or s["name"] in only}
    output.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", deferd.JobWarning)
    with deferd.connect() as server:

        def draw(scenario: dict[str, Any], shadows: bool) -> Path:
            job = job_for(scenario, scale)
            job["scene"]["environment"]["shadows"] = shadows
            image = Image.open(io.BytesIO(server.render(job, base=data)["color"].data))
            picture = output / f"{Path(scenario['name']).name}{'-shadows' if shadows else ''}.png"
            image.resize(scenario["goldenSize"], Image.Resampling.LANCZOS).save(picture)
            return picture

        scores = [score(s, draw(s, shadows=False), data) for s in scenarios.values()]
        shadowed = [
            shadow_score(s, draw(s, shadows=True), data)
            for name, s in scenarios.items()
            if name in WITH_SHADOWS
        ]
    text = report(scenarios, scores) + (f"\n{shadows_table(shadowed)}\n" if shadowed else "")
    (output / "shadows.json").write_text(json.dumps([asdict(s) for s in shadowed], indent=1))
    (output / "table.md").write_text(text, encoding="utf-8")
    (output / "scores.json").write_text(json.dumps([asdict(s) for s in scores], indent=1))
    (output / "index.html").write_text(page(scenarios, scores, data, output), encoding="utf-8")
    print(f"{text}\nThe page is {output / 'index.html'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fidelity", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with fidelity/, or fidelity/ itself")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "out/fidelity")
    parser.add_argument("--only", nargs="+", default=[], metavar="SCENARIO")
    parser.add_argument(
        "--scale",
        type=int,
        default=2,
        choices=range(1, 5),
        help="render this many times larger and reduce, as the references were (default: 2)",
    )
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    if (data / "scenarios.json").exists():
        data = data.parent
    try:
        run(data, arguments.output.resolve(), arguments.only, arguments.scale)
    except (OSError, deferd.Error) as error:
        sys.exit(f"fidelity: {error}")


if __name__ == "__main__":
    main()
