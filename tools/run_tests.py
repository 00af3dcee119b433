"""Runs the cmocka programs and pytest on an optimised and a sanitized build, and adds up the
results. Use it through `./dev test`."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]
SANITIZER_OPTIONS = {
    "LSAN_OPTIONS": f"suppressions='{ROOT}/tools/leaks.supp':print_suppressions=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


def tally(status: int, reports: Path) -> Counter[str]:
    """Counts a run's JUnit files. A crash, a leak or a run without tests is a failure too."""
    counts = Counter(
        outcome(case)
        for report in reports.iterdir()
        for case in ElementTree.parse(report).iter("testcase")
    )
    if (status != 0 or not counts) and not counts["failed"]:
        counts["failed"] = 1
    return counts


def run_unit_program(program: Path, env: dict[str, str]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as reports:
        env = {**env, "CMOCKA_MESSAGE_OUTPUT": "xml", "CMOCKA_XML_FILE": f"{reports}/%g.xml"}
        status = subprocess.run([program], env=env).returncode
        counts = tally(status, Path(reports))
        print(f"{'FAILED' if counts['failed'] else 'ok'} {program} ({counts.total()} tests)")
        if counts["failed"]:
            for report in Path(reports).iterdir():
                print(report.read_text(errors="replace"))
    return counts


def run_pytest(selection: list[str], env: dict[str, str]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as reports:
        # Three for CI's two cores, which browsers, installers and time-outs leave idle.
        command = [sys.executable, "-m", "pytest", "-q", "-n", "3", "--dist", "loadfile"]
        command += ["--durations", "10", f"--junitxml={reports}/pytest.xml", *selection]
        return tally(subprocess.run(command, cwd=ROOT, env=env).returncode, Path(reports))


def run_build(build: Path, selection: list[str]) -> Counter[str]:
    print(f"Testing {build}", flush=True)
    env = {**SANITIZER_OPTIONS, **os.environ, "DEFERD_BUILD": str(build.resolve())}
    make = ["make", "-s", "-C", str(build)]
    programs = subprocess.check_output([*make, "print-check_PROGRAMS"], text=True).split()
    subprocess.run([*make, f"-j{os.cpu_count()}", *programs], check=True)
    counts: Counter[str] = Counter()
    for program in programs:
        counts += run_unit_program(build / program, env)
    sys.stdout.flush()
    return counts + run_pytest(selection, env)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("optimised", type=Path)
    parser.add_argument("sanitized", type=Path)
    args = parser.parse_args()
    counts = run_build(args.optimised, []) + run_build(args.sanitized, ["-m", "not once"])
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
