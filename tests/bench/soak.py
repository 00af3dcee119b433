"""Renders small jobs with changing scenes, sizes and assets, and fails if the daemon's memory or
descriptors grow. Use it through `./dev soak`."""

import argparse
import contextlib
import json
import os
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from bare_client import Client, Refusal, fresh_daemon, megabytes, render_request
from soak_scenes import ASSETS, Scenes

BUILD = Path(os.environ.get("DEFERD_BUILD", Path(__file__).resolve().parents[2] / "build"))
# Small, so that both are full and evicting before the warm-up ends.
FLAGS = ["--cache-size=4", "--limit=store_files=48"]
SAMPLES, WARM_UP_SAMPLES, WINDOW_SAMPLES = 100, 10, 5
MOST_GROWTH = 0.05


def misbehave(client: Client, scenes: Scenes) -> None:
    """Jobs that end in each way but `done`."""
    job = scenes.job()
    for wrong in {"model": "skin.png"}, {"model": "absent.glb"}, {"shap": "box"}:
        scene = {"objects": [*job["scene"]["objects"], wrong]}
        with contextlib.suppress(Refusal):
            client.exchange(render_request({**job, "scene": scene}))
            sys.exit(f"FAILED: {wrong} was accepted")
    endless = render_request({**job, "frames": {"turntable": 100_000}})
    with contextlib.suppress(Refusal):
        client.exchange(endless + b'{"op":"cancel","id":1}\n')
    with contextlib.closing(Client(client.port)) as leaving:
        leaving.socket.sendall(endless)
        leaving.reader.readline()


def ask(client: Client, scenes: Scenes) -> None:
    job = scenes.job()
    x, y = (scenes.random.randrange(job[side]) for side in ("width", "height"))
    model = scenes.random.choice(["model.glb", "model.obj", "robot.urdf"])
    about_model = {"scene": {"objects": [{"model": model}]}, "files": scenes.files}
    for question in (
        {"op": "pick", "job": job, "x": x, "y": y},
        {"op": "plan", "job": job},
        {"op": "outline", "job": job},
        {"op": "info", "job": about_model},
    ):
        client.exchange(json.dumps(question).encode() + b"\n")


def render_batch(client: Client, scenes: Scenes, start: int, end: int) -> None:
    for index in range(start, end):
        if index % 20 == 0:
            scenes.renew(client, *ASSETS)
        if index % 100 == 0:
            if index % 2000 == 0:
                scenes.renew(client, "sky.png")
            misbehave(client, scenes)
        if index % 10 == 0:
            ask(client, scenes)
        client.exchange(render_request(scenes.job()))


@dataclass
class Sample:
    megabytes: list[float]
    descriptors: int


def take_sample(pids: list[int]) -> Sample:
    descriptors = sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids)
    return Sample([megabytes(pid, "VmRSS") for pid in pids], descriptors)


def judge(samples: list[Sample]) -> bool:
    """Compares medians, since one sample may catch a job that is being closed."""
    windows = samples[WARM_UP_SAMPLES:][:WINDOW_SAMPLES], samples[-WINDOW_SAMPLES:]
    before, after = (statistics.median(sum(s.megabytes) for s in window) for window in windows)
    first, last = (statistics.median(s.descriptors for s in window) for window in windows)
    growth = after / before - 1
    print(f"Memory: {before:.1f} MB after the warm-up, {after:.1f} MB at the end ({growth:+.1%})")
    print(f"Descriptors: {first}, and then {last}")
    return growth < MOST_GROWTH and last <= first


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("renders", type=int, nargs="?", default=140_000)
    renders = parser.parse_args().renders
    scenes, samples = Scenes(), []
    with fresh_daemon(BUILD, *FLAGS) as client:
        pids = client.pids()
        for step in range(SAMPLES):
            done = renders * (step + 1) // SAMPLES
            render_batch(client, scenes, renders * step // SAMPLES, done)
            if client.pids() != pids:
                sys.exit("FAILED: a worker was replaced")
            samples.append(sample := take_sample(pids))
            sizes = " + ".join(f"{size:.1f}" for size in sample.megabytes)
            print(f"{done:>8} renders: {sizes} MB, {sample.descriptors} descriptors", flush=True)
    flat = judge(samples)
    print("ok" if flat else "FAILED")
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
