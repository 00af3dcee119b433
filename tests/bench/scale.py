"""Measures how soon jobs past a limit are refused, how time and memory grow at ten times the usual
size, what a large mesh costs in each format, and what a varied catalogue, a list of 5,000 models
and the largest frame cost. Use it through `./dev scale`."""

import argparse
import itertools
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from bare_client import Client, Json, Refusal, fresh_daemon, megabytes, render_request
from image_files import png
from limit_cases import EXACT, GREEDY, limit_of
from mesh_files import Mesh, glb, grid, npy, obj, ply, stl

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


def measure_after(warm_up: Case, case: Case) -> Cost:
    """On a fresh daemon, where a smaller job of the same kind has compiled the shaders."""
    with fresh_daemon(BUILD) as client:
        measure(client, warm_up)
        return measure(client, case)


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


def terrain(triangles: int, file_of: Callable[[Mesh], bytes], name: str) -> Case:
    return scene_job([{"model": name}]), {name: file_of(grid(triangles))}


def terrain_as_arrays(triangles: int) -> Case:
    mesh = grid(triangles)
    files = {"positions": npy(mesh.positions), "indices": npy(mesh.indices)}
    return scene_job([{"mesh": {name: name for name in files}}]), files


SCENES: dict[str, tuple[Callable[[int], Case], int]] = {
    "objects": (objects, 5000),
    "triangles as glTF": (partial(terrain, file_of=glb, name="m.glb"), 300_000),
    "triangles as .npy": (terrain_as_arrays, 300_000),
    "lights": (lights, 1000),
}


def measure_growth() -> bool:
    linear = True
    for name, (make, usual) in SCENES.items():
        costs = []
        for count in usual, 10 * usual:
            costs.append(measure_after(make(usual // 50), make(count)))
            show(f"{count:,} {name}", costs[-1])
        small, large = costs
        linear &= small.ending == large.ending == "done"
        linear &= large.cpu_seconds < MOST_GROWTH * small.cpu_seconds
        linear &= large.megabytes < MOST_GROWTH * max(small.megabytes, 4)
    return linear


def measure_formats() -> bool:
    endings = set()
    for file_of in glb, ply, stl, obj:
        name = f"m.{file_of.__name__}"
        cost = measure_after(terrain(6000, file_of, name), terrain(3_000_000, file_of, name))
        show(f"3,000,000 triangles as {file_of.__name__}", cost)
        endings.add(cost.ending)
    return endings == {"done"}


MAPS = ["color_map", "metallic_roughness_map", "normal_map", "occlusion_map", "emission_map"]


def catalogue(count: int) -> Case:
    """Each ball has another mix of maps, alpha mode, sides and opacity."""
    random = np.random.default_rng(1)
    files = {name: png(random.integers(64, 256, (64, 64, 4), np.uint8)) for name in MAPS}
    mixes = itertools.product(
        [1, 0.8], [False, True], ["opaque", "mask", "blend"], *[[None, name] for name in MAPS]
    )
    balls = []
    for place, (alpha, double_sided, mode, *maps) in zip(places(count), mixes):
        material = {"color": [1, 1, 1, alpha], "double_sided": double_sided, "alpha_mode": mode}
        material.update({name: name for name in maps if name})
        balls.append({"shape": "sphere", "scale": 0.06, "position": place, "material": material})
    return scene_job(balls), files


def measure_catalogue() -> bool:
    with (
        mock.patch.dict(os.environ, MESA_SHADER_CACHE_DISABLE="true"),
        fresh_daemon(BUILD, "--frame-timeout=600") as client,
    ):
        cold, warm = (measure(client, catalogue(300)) for _ in range(2))
    show("300 materials, no disk cache", cold)
    show("the same again", warm)
    return cold.ending == warm.ending == "done" and cold.cpu_seconds < 10


def model_list(count: int) -> Case:
    """Each frame shows another model of 5,000 triangles, with another texture."""
    mesh, random = grid(5000), np.random.default_rng(1)
    files, frames = {}, []
    for index in range(count):
        files[f"{index}.glb"] = glb(Mesh(mesh.positions + np.float32(index * 1e-5), mesh.indices))
        files[f"{index}.png"] = png(np.full((128, 128, 3), random.integers(0, 256, 3), np.uint8))
        paint = {"material": {"color_map": f"{index}.png"}}
        frames.append({"objects": {"model": {"model": f"{index}.glb"}, "box": paint}})
    box = {"name": "box", "shape": "box", "scale": 0.2}
    job = scene_job([{"name": "model", "model": "0.glb"}, box])
    return {**job, "width": 64, "height": 64, "frames": frames}, files


def measure_model_list() -> bool:
    cache_megabytes = 64
    with fresh_daemon(BUILD, f"--cache-size={cache_megabytes}") as client:
        measure(client, model_list(2))
        show("5,000 models, a cache of 64 MB", cost := measure(client, model_list(5000)))
    # The rest is the job, which is parsed whole.
    return cost.ending == "done" and cost.megabytes < cache_megabytes + 64


def measure_largest_frame() -> bool:
    veil = {"color": "#3366ff80", "alpha_mode": "blend"}
    things = [
        {"shape": "plane", "scale": 3},
        {"shape": "sphere", "scale": 0.3, "material": {"emission": [3, 1, 0]}},
        {"shape": "box", "scale": 0.3, "position": [0.3, 0.1, 0.3], "material": veil},
    ]
    job = scene_job(things, [{"type": "point", "range": 2, "position": [0, 0.6, 0.3]}])
    job["scene"]["ambient"] = [0.2, 0.2, 0.2]
    job["settings"] = {"ssao": True, "lighting": "volumes", "gbuffer": "precise96"}
    job["post"] = ["dof", "bloom", "fxaa"]
    with fresh_daemon(BUILD, "--frame-timeout=1800") as client:
        cost = measure(client, ({**job, "width": 8192, "height": 8192}, {}))
    show("8192 x 8192 with effects", cost)
    return cost.ending == "done" and cost.megabytes < 3 * 1024


def main() -> int:
    parts = {
        "refusals": measure_refusals,
        "growth": measure_growth,
        "formats": measure_formats,
        "catalogue": measure_catalogue,
        "models": measure_model_list,
        "largest": measure_largest_frame,
    }
    parser = argparse.ArgumentParser(prog="./dev scale", description=__doc__)
    parser.add_argument("only", nargs="?", choices=parts)
    only = parser.parse_args().only
    print(f"{'':<32}{'s':>8}{'CPU s':>8}{'+MB':>8}")
    passed = [part() for name, part in parts.items() if only in (None, name)]
    print("ok" if all(passed) else "FAILED")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
