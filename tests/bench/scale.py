"""Measures how soon jobs past a limit are refused, and how time and memory grow at ten times the
usual size. Use it through `./dev scale`."""

import argparse
import io
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from bare_client import Client, Json, Refusal, fresh_daemon, megabytes, render_request
from gltf_builder import Gltf
from limit_cases import EXACT, GREEDY, limit_of

BUILD = Path(os.environ.get("DEFERD_BUILD", Path(__file__).resolve().parents[2] / "build"))
MOST_GROWTH = 15  # at ten times the work, with room for noise and for caches that no longer fit

Case = tuple[Json, dict[str, bytes]]


@dataclass
class Cost:
    ending: str
    seconds: float
    cpu_seconds: float
    megabytes: float


def cpu_seconds(pids: list[int]) -> float:
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def measure(client: Client, case: Case) -> Cost:
    """From the request to its last reply, with the files already uploaded."""
    job, files = case
    hashes = {name: client.put(content) for name, content in files.items()}
    request = render_request({**job, "files": hashes} if files else job)
    pids = client.pids()
    for pid in pids:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # restarts the peak
    resident = sum(megabytes(pid, "VmRSS") for pid in pids)
    start, cpu_start = time.perf_counter(), cpu_seconds(pids)
    try:
        ending = client.exchange(request)[1]["type"]
    except Refusal as refusal:
        ending = refusal.reply["code"]
    seconds, cpu = time.perf_counter() - start, cpu_seconds(pids) - cpu_start
    return Cost(ending, seconds, cpu, client.peak_megabytes() - resident)


def show(name: str, cost: Cost) -> None:
    figures = f"{cost.seconds:>8.3f}{cost.cpu_seconds:>8.2f}{cost.megabytes:>8.0f}"
    print(f"{name:<32}{figures}  {cost.ending}", flush=True)


def measure_refusals() -> bool:
    with fresh_daemon(BUILD) as client:
        limits = client.status()["limits"]
    cases: dict[str, Callable[[], Case]] = {
        **{name: partial(make, limits[limit_of(name)] + 1) for name, make in EXACT.items()},
        **GREEDY,
    }
    endings = set()
    for name, make in cases.items():
        with fresh_daemon(BUILD) as client:
            show(name, cost := measure(client, make()))
            endings.add(cost.ending)
    return endings == {"limit"}


def scene_job(objects: list[Json], lights: list[Json] | None = None) -> Json:
    scene = {"objects": objects, "lights": lights or [{"type": "directional"}]}
    camera = {"position": [0, 1, 1.2], "look_at": [0, 0, 0]}
    return {"width": 640, "height": 480, "scene": scene, "camera": camera}


def places(count: int) -> list[list[float]]:
    return [[x, 0.03, z] for x, z in np.random.default_rng(1).uniform(-0.5, 0.5, (count, 2))]


def objects(count: int) -> Case:
    boxes = [{"shape": "box", "scale": 0.004, "position": place} for place in places(count)]
    return scene_job(boxes), {}


def lights(count: int) -> Case:
    lamps = [{"type": "point", "range": 0.05, "position": place} for place in places(count)]
    return scene_job([{"shape": "plane"}], lamps), {}


def terrain(triangles: int, as_gltf: bool) -> Case:
    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.meshgrid(*[np.linspace(-0.5, 0.5, side)] * 2)
    positions = np.stack([x, 0.02 * np.sin(40 * x * z), z], -1).reshape(-1, 3).astype("f4")
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    indices = (corners + np.array([0, side, 1, 1, side, side + 1])).ravel().astype("u4")
    if not as_gltf:
        files = {}
        for name, values in ("positions", positions), ("indices", indices):
            np.save(file := io.BytesIO(), values)
            files[name] = file.getvalue()
        return scene_job([{"mesh": {name: name for name in files}}]), files
    gltf = Gltf()
    for values, code, kind in (positions, 5126, "VEC3"), (indices, 5125, "SCALAR"):
        view = gltf.view(values.tobytes())
        gltf.add("accessors", bufferView=view, componentType=code, type=kind, count=len(values))
    gltf.root(mesh=gltf.mesh(0, 1))
    return scene_job([{"model": "m.glb"}]), {"m.glb": gltf.glb()}


SCENES: dict[str, tuple[Callable[[int], Case], int]] = {
    "objects": (objects, 5000),
    "triangles as glTF": (partial(terrain, as_gltf=True), 300_000),
    "triangles as .npy": (partial(terrain, as_gltf=False), 300_000),
    "lights": (lights, 1000),
}


def measure_growth() -> bool:
    linear = True
    for name, (make, usual) in SCENES.items():
        costs = []
        for count in usual, 10 * usual:
            with fresh_daemon(BUILD) as client:
                measure(client, make(usual // 50))  # compiles the shaders
                costs.append(measure(client, make(count)))
                show(f"{count:,} {name}", costs[-1])
        small, large = costs
        linear &= small.ending == large.ending == "done"
        linear &= large.cpu_seconds < MOST_GROWTH * small.cpu_seconds
        linear &= large.megabytes < MOST_GROWTH * max(small.megabytes, 4)
    return linear


def main() -> int:
    parts = {"refusals": measure_refusals, "growth": measure_growth}
    parser = argparse.ArgumentParser(prog="./dev scale", description=__doc__)
    parser.add_argument("only", nargs="?", choices=parts)
    only = parser.parse_args().only
    print(f"{'':<32}{'s':>8}{'CPU s':>8}{'+MB':>8}")
    passed = [part() for name, part in parts.items() if only in (None, name)]
    print("ok" if all(passed) else "FAILED")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
