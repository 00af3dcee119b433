"""Measures deferd on the jobs in PEERS_FOLDER/workloads.py, and on variants of them."""

import argparse
import contextlib
import importlib
import json
import math
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from bare_client import Client, Json, Refusal, fresh_daemon, render_request
from warm_job import milliseconds, single_frames, warm_job

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DEFERD_BUILD", ROOT / "build"))
COLD_RUNS = 5
PYTHON_PAIRS = 200
IDLE_CONNECTIONS = 1000
LONG_JOB_FRAMES = 10_000

# A name is a workload of the peers, and after "+" one of these changes to it.
VARIANTS: dict[str, Json] = {
    "samples-4": {"settings": {"samples": 4}},
    "blur-8": {"post": [{"effect": "blur", "radius": 8}]},
    "blur-64": {"post": [{"effect": "blur", "radius": 64}]},
    "ssao": {"settings": {"ssao": True}},
    "tiled": {"settings": {"lighting": "tiled"}},
    "volumes": {"settings": {"lighting": "volumes"}},
    "ground": {},
    "new-ground": {},
    "annotations": {},
    "shape-annotations": {},
    "python": {},
    "busy-server": {},
}
EXTRA_ROWS = [
    "product+ground",
    "product+new-ground",
    "thumbnail+samples-4",
    *(f"lights-4+{variant}" for variant in ("blur-8", "blur-64", "ssao")),
    *(f"lights-{count}+volumes" for count in (4, 64, 1024)),
    "dataset+annotations",
    "dataset+shape-annotations",
    "thumbnail+python",
    "thumbnail+busy-server",
]


@dataclass
class Row:
    name: str
    ms: float | None = None
    of_plain: float | None = None
    streamed_fps: float | None = None
    png_kb: float | None = None
    of_libpng: float | None = None
    peak_mb: float | None = None
    peer_ms: float | None = None
    speed_up: float | None = None
    peer: str = ""
    stage_ms: dict[str, float] = field(default_factory=dict)
    method: str = ""
    note: str = ""


COLUMNS = {  # a member of Row: its heading and its decimals
    "ms": ("ms", 2),
    "of_plain": ("/plain", 2),
    "streamed_fps": ("stream/s", 1),
    "png_kb": ("PNG KB", 0),
    "of_libpng": ("/libpng", 2),
    "peak_mb": ("peak MB", 0),
    "peer_ms": ("peer ms", 1),
    "speed_up": ("faster", 2),
}


def with_ten_objects(job: Json, shapes: bool) -> Json:
    """For `dataset`: labelled copies of its bottle, or shapes, in a ring on its floor."""
    bottle, floor = job["scene"]["objects"]
    things = []
    for number in range(10):
        shape = {"shape": ("box", "sphere", "cylinder", "cone")[number % 4], "scale": 0.09}
        x, z = (0.2 * wave(number * math.tau / 10) for wave in (math.sin, math.cos))
        thing = shape if shapes else {"model": bottle["model"], "scale": 0.5}
        things.append({**thing, "position": [x, -0.065, z], "id": 3 + number, "label": 1})
    return {**job, "scene": {**job["scene"], "objects": [*things, floor]}}


def on_ground(job: Json, anew: bool) -> Json:
    """For `product`: `ground` in place of its floor. With `anew`, the bottle has turned in each
    frame, so that no shadow is kept, as in a model's first picture."""
    bottle = {**job["scene"]["objects"][0], "name": "bottle"}
    turned = [
        {**frame, "objects": {"bottle": {"rotation": [0, 1 + number, 0]}}}
        for number, frame in enumerate(job["frames"])
    ]
    scene = {**job["scene"], "objects": [bottle], "ground": True}
    return {**job, "scene": scene, "frames": turned if anew else job["frames"]}


def job_named(name: str, plain: bool = False) -> Json:
    """With `plain`, what the variant is compared with."""
    workload, _, variant = name.partition("+")
    job = importlib.import_module("workloads").job(workload)
    changes = {} if plain else VARIANTS.get(variant, {})
    if variant.endswith("ground") and not plain:
        job = on_ground(job, anew=variant.startswith("new"))
    if variant.endswith("annotations"):
        job = with_ten_objects(job, variant.startswith("shape"))
        changes = {} if plain else {"outputs": [*job["outputs"], "annotations"]}
    return {**job, **changes, "settings": {**job["settings"], **changes.get("settings", {})}}


def record_images(row: Row, images: dict[str, bytes], out: Path) -> None:
    if "annotations" in images:
        (out / f"{row.name}.json").write_bytes(images.pop("annotations"))
    suffix = ".png" if all(file.startswith(b"\x89PNG") for file in images.values()) else ".npy"
    for channel, file in images.items():
        (out / f"{row.name}-{channel}{suffix}").write_bytes(file)
    if suffix != ".png":
        return
    size = sum(map(len, images.values()))
    row.png_kb = size / 1000
    with contextlib.suppress(ImportError):  # all else needs only the standard library
        from libpng_size import level_1_bytes

        row.of_libpng = size / sum(map(level_1_bytes, images.values()))


def measure_warm(row: Row, job: Json, args: argparse.Namespace) -> None:
    """A variant takes turns with its plain workload, so that the machine's drift cancels."""
    workload, _, variant = row.name.partition("+")
    steps = importlib.import_module("workloads").steps(workload)
    with contextlib.ExitStack() as stack:
        runs = [
            warm_job(stack.enter_context(fresh_daemon(BUILD)), each, steps)
            for each in ([job, job_named(row.name, plain=True)] if variant else [job])
        ]
        for run in runs * args.rounds:
            run.time_round()
        run = runs[0]
        row.ms = statistics.median(run.times)
        if variant:
            row.of_plain = statistics.median(run.times) / statistics.median(runs[1].times)
        for key in run.stages[0]:
            row.stage_ms[key] = statistics.median(stage.get(key, 0) for stage in run.stages)
        row.method, row.note = run.method, run.remark()
        row.streamed_fps = run.streamed_fps(math.ceil(args.stream / len(run.frames)) or args.rounds)
        row.peak_mb = run.client.peak_megabytes()
    record_images(row, run.images, args.out)


def measure_cold(row: Row, job: Json, args: argparse.Namespace) -> None:
    """Whole runs of deferctl, after one that fills the file and shader caches."""
    picture = args.out / f"{row.name}-color.png"
    command = [str(BUILD / "deferctl"), "render", "-", "--server=", "-o", str(picture)]
    text = json.dumps(single_frames(job)[0]).encode()
    run = partial(subprocess.run, command, input=text, check=True)
    row.ms = statistics.median([milliseconds(run) for _ in range(1 + COLD_RUNS)][1:])
    row.method = "a process for each frame"
    record_images(row, {"color": picture.read_bytes()}, args.out)


def measure_python(row: Row, job: Json, args: argparse.Namespace) -> None:
    """The two clients take turns on one frame, so that the machine's drift cancels."""
    single = single_frames(job)[0]
    with fresh_daemon(BUILD) as client:
        request = render_request({**single, "files": client.warm_up(single)[0]})
        with importlib.import_module("deferd").connect(f"127.0.0.1:{client.port}") as server:
            bare, full = partial(client.exchange, request), partial(server.render, single)
            full()
            pairs = [(milliseconds(bare), milliseconds(full)) for _ in range(PYTHON_PAIRS)]
    row.ms = statistics.median(python for _, python in pairs)
    row.note = f"the Python client adds {statistics.median(b - a for a, b in pairs):.2f} ms"


def measure_busy_server(row: Row, job: Json, args: argparse.Namespace) -> None:
    """Small jobs and `status`, beside idle connections, a stalled reader and a long job."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with fresh_daemon(BUILD) as client, contextlib.ExitStack() as stack:
        single = single_frames(job)[0]
        single["files"] = client.warm_up(single)[0]
        stalled, reading, *_ = [
            stack.enter_context(contextlib.closing(Client(client.port)))
            for _ in range(IDLE_CONNECTIONS + 2)
        ]
        for sender in stalled, reading:
            sender.socket.sendall(
                render_request({**single, "frames": {"turntable": LONG_JOB_FRAMES}})
            )
        stack.enter_context(reading.discarding_replies())
        time.sleep(args.seconds)  # for the stalled reader's buffers to fill
        small = partial(client.exchange, render_request(single))
        pairs = [(milliseconds(small), milliseconds(client.status)) for _ in job["frames"]]
        row.ms = statistics.median(render for render, _ in pairs)
        row.peak_mb = client.peak_megabytes()
        row.note = f"status at worst {max(status for _, status in pairs):.1f} ms; "
        row.note += f"the front's peak is {client.peak_megabytes(workers=False):.0f} MB"


def keep_rendering(port: int, requests: list[bytes], end: float) -> list[float]:
    times: list[float] = []
    with contextlib.closing(Client(port)) as client:
        while time.monotonic() < end:
            request = requests[len(times) % len(requests)]
            times.append(milliseconds(partial(client.exchange, request)))
    return times


def measure_clients(row: Row, job: Json, args: argparse.Namespace) -> None:
    with multiprocessing.Pool(args.clients) as pool, fresh_daemon(BUILD) as client:
        files, images = client.warm_up(single_frames(job)[0])
        requests = [render_request(single) for single in single_frames({**job, "files": files})]
        for seconds in (args.seconds / 2, args.seconds):  # the first warms every worker
            start = time.monotonic()
            work = [(client.port, requests, start + seconds)] * args.clients
            times = [ms for part in pool.starmap(keep_rendering, work, 1) for ms in part]
            row.streamed_fps = len(times) / (time.monotonic() - start)
        row.ms = statistics.median(times)
        row.peak_mb = client.peak_megabytes()
    row.method = f"{args.clients} clients at once, one frame a job"
    record_images(row, images, args.out)


def add_fastest_peer(row: Row, args: argparse.Namespace) -> None:
    command = [sys.executable, "-B", str(args.folder / "run.py"), str(args.peers), row.name]
    command += ["--out", str(args.out / "peers"), *(f"--peer={peer}" for peer in args.peer)]
    run = subprocess.run(command, capture_output=True, text=True)
    reports = [json.loads(line) for line in run.stdout.splitlines()]
    correct = [(report["ms_median"], report["peer"]) for report in reports if report["correct"]]
    if run.returncode or not correct or not row.ms:
        row.note = f"no peer gave a correct picture: {run.stderr.strip()}"
        return
    peer_ms, row.peer = min(correct)
    row.peer_ms, row.speed_up = peer_ms, peer_ms / row.ms


def measure(name: str, args: argparse.Namespace) -> Row:
    row = Row(name)
    special = {"cold": measure_cold, "python": measure_python, "busy-server": measure_busy_server}
    method = special.get(name.split("+")[-1], measure_clients if args.clients else measure_warm)
    try:
        method(row, job_named(name), args)
    except (Refusal, subprocess.CalledProcessError) as error:
        row.note = f"failed: {error}"
        return row
    if args.peers and "+" not in name:
        add_fastest_peer(row, args)
    return row


def table_line(name: str, cells: list[str]) -> str:
    return f"{name:<24}" + "".join(f"{cell:>9}" for cell in cells)


def print_row(row: Row) -> None:
    values = [(getattr(row, key), decimals) for key, (_, decimals) in COLUMNS.items()]
    cells = ["-" if value is None else f"{value:.{decimals}f}" for value, decimals in values]
    print(f"{table_line(row.name, cells)}  {row.peer}".rstrip())
    stages = ", ".join(f"{stage} {ms:.2f}" for stage, ms in row.stage_ms.items())
    for remark in filter(None, [stages, "; ".join(filter(None, [row.method, row.note]))]):
        print(f"    {remark}")
    sys.stdout.flush()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="PEERS_FOLDER")
    add("names", nargs="*", metavar="WORKLOAD", help=f"NAME, or NAME+{'|'.join(VARIANTS)}")
    add("--peers", type=Path, metavar="INSTALL_DIR", help="also run the peers installed there")
    add("--peer", action="append", default=[], help="only this peer; may be repeated")
    add("--rounds", type=int, default=1, help="passes over each workload's frames (1)")
    add("--stream", type=int, default=0, metavar="N", help="stream at least N frames in one job")
    add("--clients", type=int, metavar="N", help="measure the throughput of N clients instead")
    add("--seconds", type=float, default=4, help="the length of a run with --clients (4)")
    add("--out", type=Path, default=ROOT / "out/bench", help="for first frames and bench.json")
    args = parser.parse_intermixed_args()
    if not (args.folder / "workloads.py").is_file():
        parser.error(f"{args.folder} has no workloads.py")
    sys.path += [str(args.folder), str(ROOT / "clients/python")]
    known = importlib.import_module("workloads").NAMES
    for workload, _, variant in (name.partition("+") for name in args.names):
        if workload not in known or variant not in ("", *VARIANTS):
            parser.error(f"workloads are {', '.join(known)}; variants are {', '.join(VARIANTS)}")
    warm = [name for name in known if name != "cold"]
    args.names = args.names or (warm if args.clients else [*known, *EXTRA_ROWS])
    return args


def main() -> int:
    args = parse_arguments()
    args.out.mkdir(parents=True, exist_ok=True)
    with fresh_daemon(BUILD) as client:
        renderer = client.status()["renderer"]
    print(f"{renderer}, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}")
    print(table_line("", [heading for heading, _ in COLUMNS.values()]))
    rows = []
    for name in args.names:
        rows.append(measure(name, args))
        print_row(rows[-1])
    report = {"renderer": renderer, "rows": [asdict(row) for row in rows]}
    (args.out / "bench.json").write_text(json.dumps(report, indent=1) + "\n")
    print(f"Times are medians in milliseconds. First frames and bench.json are in {args.out}")
    return 0 if all(row.ms for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
