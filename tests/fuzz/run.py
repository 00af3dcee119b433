"""Runs the libFuzzer targets, all at once. Use it through `./dev fuzz`."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import seeds

# A target's seeds, and the sources whose string literals are its dictionary.
REWRITES = ["checks", "collada", "mtl", "obj", "origins"]
TARGETS = {
    "framing": (seeds.streams, ["protocol/message.c"]),
    "form": (seeds.forms, ["server/http/http_fields.c", "server/http/transfer_encoding.c"]),
    "job": (seeds.jobs, ["protocol/*_fields.c", "base/json.c"]),
    "gltf": (seeds.models, ["renderer/assets/models/gltf/*.c"]),
    "arrays": (seeds.arrays, ["renderer/assets/models/ply/*.c", "renderer/assets/meshes/npy.c"]),
    "rewrite": (seeds.imports, [f"renderer/assets/models/assimp/{name}*.c" for name in REWRITES]),
    "urdf": (seeds.robots, ["renderer/assets/models/urdf/*.c"]),
    "images": (seeds.images, ["renderer/assets/images/dds.c"]),
    "ktx2": (seeds.ktx2_textures, ["renderer/assets/images/ktx2/*.c"]),
}
BRIEF_RUNS = 10_000


def start(name: str, program: Path, folder: Path, flags: list[str]) -> subprocess.Popen[bytes]:
    make_seeds, sources = TARGETS[name]
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(make_seeds()):
        (corpus / f"seed-{index}").write_bytes(seed)
    text = "".join(path.read_text() for source in sources for path in seeds.ROOT.glob(source))
    words = sorted(set(re.findall(r'"\w{2,48}"', text, re.ASCII)))
    (folder / "dictionary").write_text("\n".join(words) + "\n")
    command = [str(program), str(corpus), f"-dict={folder}/dictionary", "-max_len=8192", *flags]
    command += [f"-artifact_prefix={program}-", "-timeout=60", "-print_final_stats=1"]
    with (folder / "log").open("w") as log:
        return subprocess.Popen(command, stderr=log)


def report(name: str, process: subprocess.Popen[bytes], folder: Path) -> bool:
    _, status, usage = os.wait4(process.pid, 0)
    log = (folder / "log").read_text(errors="replace")
    if status:
        print(*log.splitlines()[-80:], f"FAILED {name}", sep="\n")
        return False
    runs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", log)[-1]
    seconds = usage.ru_utime + usage.ru_stime
    print(f"ok {name}: {int(runs):,} inputs in {seconds:.0f} s of CPU, {edges} edges", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    add = parser.add_argument
    add("seconds", type=int, nargs="?", default=1200, help="how long they run (1200)")
    add("--only", choices=TARGETS, action="append", help="this target; may be repeated")
    add("--brief", action="store_true", help=f"{BRIEF_RUNS} seeded inputs each, on a fresh corpus")
    args = parser.parse_args()
    build = seeds.ROOT / "build-fuzz"
    brief = ["-seed=1", f"-runs={BRIEF_RUNS}"]
    flags = brief if args.brief else [f"-max_total_time={args.seconds}"]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch) if args.brief else build / "runs"
        running = {
            name: start(name, build / f"fuzz-{name}", work / name, flags)
            for name in args.only or TARGETS
        }
        passed = [report(name, process, work / name) for name, process in running.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
