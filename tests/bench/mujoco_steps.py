"""Times a step of deferd.mujoco.Renderer beside MuJoCo's own, and compares their images.

    DEFERD_PROGRAM=build/deferd build-conda/bin/python tests/bench/mujoco_steps.py DATA_FOLDER
"""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests/helpers"), str(ROOT / "clients/python")]

import mujoco_scenes as scenes  # noqa: E402

import deferd  # noqa: E402
from deferd.mujoco import Renderer  # noqa: E402

POSES, ROUNDS = 10, 5
NOT_IN_DEFERD = ("mjRND_REFLECTION", "mjRND_HAZE")  # so MuJoCo spends no time on them
MODES = ("colour", "depth", "segmentation")
STEPS = [*((mode,) for mode in MODES), MODES]  # the images that a step renders


def cpu_seconds(server: deferd.Server) -> float:
    """Of this process, the daemon's workers and their front."""
    workers = [Path("/proc", str(worker["pid"])) for worker in server.status()["workers"]]
    front = Path("/proc", (workers[0] / "stat").read_text().rpartition(")")[2].split()[1])
    threads = [path for process in [front, *workers] for path in process.glob("task/*/schedstat")]
    return time.process_time() + sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def time_steps(
    renderer: Any, modes: tuple[str, ...], poses: list[Any], server: deferd.Server
) -> list[float]:
    """Milliseconds for a step, on the clock and on the processors."""
    cpu, start = cpu_seconds(server), time.perf_counter()
    for data in poses:
        renderer.update_scene(data)
        for mode in modes:
            if mode != "colour":
                getattr(renderer, f"enable_{mode}_rendering")()
            renderer.render()
            renderer.disable_depth_rendering()
            renderer.disable_segmentation_rendering()
    spent = time.perf_counter() - start, cpu_seconds(server) - cpu
    return [1000 * seconds / len(poses) for seconds in spent]


def compare(name: str, model: Any, size: list[int], server: deferd.Server) -> None:
    poses = [scenes.posed(model, seed) for seed in range(POSES)]
    with scenes.mujoco.Renderer(model, *size) as theirs:
        for flag in NOT_IN_DEFERD:
            theirs.scene.flags[getattr(scenes.mujoco.mjtRndFlag, flag)] = False
        with Renderer(model, *size, server=server) as ours:
            pairs = [(scenes.images(theirs, data), scenes.images(ours, data)) for data in poses]
        depth = min(np.isclose(a[1], b[1], rtol=1e-3).mean() for a, b in pairs)
        ids = min((a[2] == b[2]).all(-1).mean() for a, b in pairs)
        print(f"{name}: at worst, depth agrees on {depth:.3%} of pixels, and segments on {ids:.3%}")
        for modes in STEPS:
            with Renderer(model, *size, server=server) as ours:
                _, *rounds = [
                    [time_steps(renderer, modes, poses, server) for renderer in (theirs, ours)]
                    for _ in range(1 + ROUNDS)
                ]
            for clock, (a, b) in zip(("wall", "CPU"), np.median(rounds, 0).T):
                times = f"MuJoCo {a:.1f} ms, deferd {b:.1f} ms, {a / b:.1f}x"
                print(f"  {' + '.join(modes)}, {clock}: {times}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder that DEFERD_TEST_DATA names")
    parser.add_argument("--size", type=int, nargs=2, default=[240, 320], metavar=("H", "W"))
    arguments = parser.parse_args()
    with deferd.connect() as server:
        compare("humanoid", scenes.humanoid(), arguments.size, server)
        compare("Panda", scenes.panda(arguments.data), arguments.size, server)


if __name__ == "__main__":
    main()
