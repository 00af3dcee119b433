"""A workload on a daemon that has rendered it once, and the ways to time its frames."""

import statistics
import time
from collections.abc import Callable

from bare_client import Client, Json, render_request


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def single_frames(job: Json) -> list[Json]:
    """A job of its own for each frame."""
    rest = {key: value for key, value in job.items() if key != "frames"}
    return [
        {**rest, "frames": [frame]} if "objects" in frame else {**rest, **frame}
        for frame in job["frames"]
    ]


class WarmJob:
    """Requests are written before the clock starts, as the peers' inputs are. It stops when the
    client holds every byte of the reply."""

    method = "a job for each frame"

    def __init__(self, client: Client, job: Json, steps: list[list[Json]]) -> None:
        files, self.images = client.warm_up(single_frames(job)[0])
        self.client = client
        self.job: Json = {**job, "files": files}
        self.steps = steps
        self.frames = [frame for step in steps for frame in step] if steps[0][1:] else job["frames"]
        self.times: list[float] = []
        self.stages: list[dict[str, float]] = []

    def time_job(self, job: Json) -> tuple[float, dict[str, float]]:
        """Its milliseconds, and those of its stages."""
        request = render_request(job)
        start = time.perf_counter()
        done = self.client.exchange(request)[1]
        return 1000 * (time.perf_counter() - start), done["stats"]["stage_ms"]

    def record(self, ms: float, stages: dict[str, float]) -> None:
        self.times.append(ms)
        self.stages.append(stages)

    def time_round(self) -> None:
        for single in single_frames(self.job):
            self.record(*self.time_job(single))

    def streamed_fps(self, rounds: int) -> float:
        """From the request of one long job, whose parsing and loading count."""
        frames = self.frames * rounds
        return 1000 * len(frames) / self.time_job({**self.job, "frames": frames})[0]

    def remark(self) -> str:
        return ""


class WarmSequence(WarmJob):
    """A peer keeps its scene and moves objects in it, as a sequence does. The gaps between replies
    would flatter a daemon that works ahead, so this compares two whole jobs."""

    method = "the mean of the frames that a sequence adds to its first"

    def __init__(self, client: Client, job: Json, steps: list[list[Json]]) -> None:
        super().__init__(client, job, steps)
        self.first_times: list[float] = []

    def time_round(self) -> None:
        first, count = self.frames[:1], len(self.frames)
        alone = min(self.time_job({**self.job, "frames": first})[0] for _ in range(3))
        ms, stages = self.time_job({**self.job, "frames": first + self.frames})
        self.first_times.append(alone)
        self.record((ms - alone) / count, {key: stages[key] / (count + 1) for key in stages})

    def remark(self) -> str:
        return f"a job of one frame takes {statistics.median(self.first_times):.1f} ms"


class WarmSteps(WarmJob):
    method = "a job for each step, with stacked arrays"

    def __init__(self, client: Client, job: Json, steps: list[list[Json]]) -> None:
        super().__init__(client, job, steps)
        self.job["outputs"] = [{**output, "stack": True} for output in job["outputs"]]

    def time_round(self) -> None:
        for frames in self.steps:
            self.record(*self.time_job({**self.job, "frames": frames}))


def warm_job(client: Client, job: Json, steps: list[list[Json]]) -> WarmJob:
    """`steps` are the workload's frames in the groups that the peers time."""
    if len(steps[0]) > 1:
        return WarmSteps(client, job, steps)
    return (WarmSequence if "objects" in steps[0][0] else WarmJob)(client, job, steps)
