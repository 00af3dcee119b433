"""What deferctl leaves where it writes, when runs follow each other, overlap, fail or die."""

import contextlib
import hashlib
import json
import os
import resource
import signal
import subprocess
import threading

import pytest

from command import DEFERCTL, centre_of, deferctl, environment, names_in, obey_permissions
from command import plain_png, write
from python_support import relay_to
from service import small_job, wait_until
from wire import PATIENCE, Daemon

RED, GREEN = (255, 0, 0), (0, 255, 0)


def frames_named(count, channel="color", extension="png"):
    return [f"{channel}.{index:06}.{extension}" for index in range(count)]


def contents_of(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


class Runs:
    """Renders a box of one colour to `out`."""

    def __init__(self, folder, port):
        self.folder, self.port, self.out = folder, port, folder / "out"

    def arguments(self, color, frames, port, output):
        job = small_job("#%02x%02x%02x" % color, **({"frames": [{}] * frames} if frames else {}))
        path = write(self.folder / f"{color}-{frames}.json", job)
        return ["render", path, "-o", output or f"{self.out}/", f"--server=127.0.0.1:{port}"]

    def finish(self, color, frames, *flags, output=None, **options):
        return deferctl(*self.arguments(color, frames, self.port, output), *flags, **options)

    @contextlib.contextmanager
    def stalled(self, color, frames, after, output=None):
        """A run that has been sent `after` images. Unless it was ended, it then goes on."""
        resume = threading.Event()

        def stall(reply):
            if reply.get("frame") == after or reply["type"] == "done":
                resume.wait(PATIENCE)

        pattern = "*" if self.out.exists() else "*.png"  # in a new folder they get their names

        def images():
            files = [path for path in self.out.rglob(pattern) if path.is_file()]
            with contextlib.suppress(FileNotFoundError):
                return sum(path.read_bytes().startswith(b"\x89PNG") for path in files)

        expected = images() + after
        with relay_to(self.port) as relay:
            relay.cut = stall
            command = [DEFERCTL, *self.arguments(color, frames, relay.server_address[1], output)]
            with subprocess.Popen(command, env=environment()) as process:
                try:
                    wait_until(lambda: images() == expected)
                    yield process
                finally:
                    resume.set()

    def end(self, number, *arguments, **options):
        with self.stalled(*arguments, **options) as process:
            process.send_signal(number)
            assert process.wait(PATIENCE) == -number

    def assert_holds(self, color, count, beside=()):
        assert names_in(self.out) == sorted([*frames_named(count), "result.json", *beside])
        result = result_in(self.out)
        assert [entry["file"] for entry in result["frames"]] == frames_named(count)
        assert result["done"]["frames"] == count
        for entry in result["frames"]:
            path = self.out / entry["file"]
            assert centre_of(path) == color
            assert hashlib.sha256(path.read_bytes()).hexdigest() == entry["sha256"]


@pytest.fixture
def runs(daemon, tmp_path):
    return Runs(tmp_path, daemon.port)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_run_leaves_the_earlier_one_as_it_was(runs, number):
    runs.finish(RED, 3)
    before = contents_of(runs.out)
    runs.end(number, GREEN, 9, after=6)
    left = contents_of(runs.out)
    if number == signal.SIGKILL:
        left = {name: content for name, content in left.items() if name[0] != "."}
    assert left == before
    runs.finish(GREEN, 2)
    runs.assert_holds(GREEN, 2)


def test_an_interrupted_first_run_keeps_its_frames_and_says_so(runs):
    runs.end(signal.SIGINT, RED, 9, after=4)
    assert names_in(runs.out) == [*frames_named(4), "result.json"]
    result = result_in(runs.out)
    assert result["error"]["code"] == "interrupted" and "done" not in result
    assert [entry["file"] for entry in result["frames"]] == frames_named(4)
    runs.finish(GREEN, 2)
    runs.assert_holds(GREEN, 2)


def test_the_frames_of_a_killed_first_run_go_with_the_next_that_succeeds(runs):
    runs.end(signal.SIGKILL, RED, 9, after=4)
    runs.end(signal.SIGINT, GREEN, 9, after=6)
    assert {centre_of(path) for path in runs.out.glob("*.png")} == {RED}
    assert not (runs.out / "result.json").exists()
    assert runs.finish(GREEN, 2).err == ""
    runs.assert_holds(GREEN, 2)


def test_a_run_takes_the_place_of_other_lengths_channels_and_formats(runs):
    runs.finish(RED, 4, "--channel=color,depth:npy,id")
    assert runs.finish(GREEN, 2, "--channel=depth:png16").err == ""
    assert names_in(runs.out) == [*frames_named(2, "depth"), "result.json"]
    runs.finish(GREEN, None)
    assert names_in(runs.out) == ["color.png", "result.json"]
    write(runs.out / "result.json", json.dumps(result_in(runs.out), indent=2).encode())
    runs.finish(RED, 1)
    runs.assert_holds(RED, 1)


def test_a_failed_run_loses_nothing_and_adds_nothing(runs):
    runs.finish(RED, 2)
    (runs.out / "color.000003.png").mkdir()
    before = contents_of(runs.out)
    assert "color.000003.png: Is a directory" in runs.finish(GREEN, 5, status=2).err
    assert contents_of(runs.out) == before

    def leave_no_room_for_the_result():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))

    run = runs.finish(GREEN, 3, preexec_fn=leave_no_room_for_the_result, status=2)
    assert "result.json" in run.err and contents_of(runs.out) == before


def test_only_files_that_are_as_deferctl_wrote_them_are_removed(runs, tmp_path):
    runs.finish(RED, 6)
    replaced, linked, protected = (runs.out / name for name in frames_named(5)[2:])
    written = replaced.stat()
    replaced.write_bytes(bytes(written.st_size))
    os.utime(replaced, ns=(written.st_atime_ns, written.st_mtime_ns))
    linked.symlink_to(linked.rename(tmp_path / "kept.png"))
    protected.chmod(0o444)
    own = ["color.000006.png", "notes.txt", ".deferctl-config"]
    for name in own:
        write(runs.out / name, b"mine")
    said = runs.finish(GREEN, 1, preexec_fn=obey_permissions).err
    runs.assert_holds(GREEN, 1, beside=[*own, *frames_named(5)[2:]])
    assert "color.000002.png and 3 more are not from this run" in said


def test_an_earlier_frame_that_the_job_reads_stays(runs, tmp_path):
    runs.finish(RED, 2)
    job = small_job()
    job["scene"]["objects"][0]["material"]["color_map"] = "out/color.000001.png"
    server = f"--server=127.0.0.1:{runs.port}"
    assert deferctl("render", write(tmp_path / "job.json", job), "-o", runs.out, server).err == ""
    assert names_in(runs.out) == ["color.000001.png", "color.png", "result.json"]


def test_an_edited_result_cannot_have_other_files_removed(runs, tmp_path):
    names = ["../outside.png", str(tmp_path / "absolute.png"), "sub/a.png", "notes.txt", "b.png"]
    paths = [write(runs.out / name, b"mine") for name in names]
    claim = {"id": 0, "frame": 0, "bytes": 4, "sha256": hashlib.sha256(b"mine").hexdigest()}
    entries = [{**claim, "file": name, "name": name[:-4]} for name in names]
    entries[-1]["name"] = "color"
    for text in {"frames": [*entries, 1, {"file": 2}]}, {"frames": 1}, [], b"{", b"":
        write(runs.out / "result.json", text)
        runs.finish(GREEN, 1)
        assert all(path.exists() for path in paths)


def test_a_second_run_at_once_is_refused_and_harms_nothing(runs):
    runs.finish(RED, 2)
    with runs.stalled(GREEN, 4, after=3) as first:
        assert "another deferctl is writing" in runs.finish(RED, 5, status=2).err
        runs.finish(RED, None, output=runs.out / "single.png")
    assert first.returncode == 0
    runs.assert_holds(GREEN, 4, beside=["single.png"])


def test_single_files_clear_a_killed_runs_temporary_files_and_not_a_live_ones(runs):
    old = write(runs.out / "a.png", b"old")
    runs.end(signal.SIGKILL, RED, None, after=1, output=old)
    assert len(names_in(runs.out)) == 2 and old.read_bytes() == b"old"
    write(runs.out / ".deferctl-Xy12zA", plain_png(RED))
    runs.finish(RED, None, output=runs.out / "b.png")
    assert names_in(runs.out) == ["a.png", "b.png"]
    with runs.stalled(GREEN, None, after=1, output=old):
        runs.finish(RED, None, output=runs.out / "b.png")
    assert names_in(runs.out) == ["a.png", "b.png"] and centre_of(old) == GREEN


def test_an_update_removes_only_the_baselines_own_files(daemon, tmp_path):
    arguments = ["test", tmp_path, f"--server=127.0.0.1:{daemon.port}"]
    baseline = tmp_path / "baselines/job"
    write(tmp_path / "job.json", small_job(frames={"turntable": 4}))
    deferctl(*arguments, "--update")
    own = ["color.png", "color.000004.png", "depth.000003.png"]
    for name in own:
        write(baseline / name, plain_png(RED))
    write(baseline / ".deferctl-exclusive/7", b"of a killed update")
    write(tmp_path / "job.json", small_job(frames={"turntable": 2}))
    deferctl(*arguments, "--update")
    left = [name for name in names_in(baseline) if name[-10:-4] not in ("000000", "000001")]
    assert left == sorted([*own, "manifest.json"])
    deferctl(*arguments)


@contextlib.contextmanager
def endless_run(daemon, folder):
    job = write(folder / "job.json", small_job(frames={"turntable": 100000}))
    command = [DEFERCTL, "render", job, "-o", folder / "out", f"--server=127.0.0.1:{daemon.port}"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until((folder / "out/color.000002.png").exists)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_daemon_that_stops_is_tried_again_and_the_frame_is_named(tmp_path, number):
    with Daemon() as daemon, endless_run(daemon, tmp_path) as process:
        daemon.process.send_signal(number)
        said = process.communicate(timeout=PATIENCE)[1]
    count = len(list((tmp_path / "out").glob("*.png")))
    assert process.returncode == 2 and said.count("\n") == 1
    assert f"stopped at frame {count} of 100000" in said and "tried 6 more times" in said
    result = result_in(tmp_path / "out")
    assert len(result["frames"]) == count and result["error"]["message"] in said
