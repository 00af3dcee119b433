"""Batches on a real Dask cluster of two worker processes."""

import json
import os
import shutil
import signal
import struct
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster
from PIL import Image

import deferd
from deferd.dask import BatchError, render_batch
from deferd.datasets import BopWriter, CocoWriter
from python_support import GREEN, RED, middle, script_environment, small_job
from python_support import write_model, write_texture
from stored_data import VERSION_1, copy_version_1
from urdf_files import showing
from wire import PATIENCE

pytestmark = pytest.mark.once


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # Dask waits this long for a result that lay on the killed worker.
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "5s"})
    with impatient, pytest.MonkeyPatch.context() as patch:
        patch.delenv("DEFERD_SERVER", raising=False)
        for name in ("PYTHONPATH", "DEFERD_PROGRAM"):
            patch.setenv(name, script_environment()[name])
        with LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as workers, Client(workers) as client:
            yield client


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_batch_survives_a_killed_worker(cluster, daemon, tmp_path, monkeypatch):
    monkeypatch.setattr("deferd.dask.TASKS_IN_FLIGHT", 30)
    model, out = write_model(tmp_path / "model.gltf", "wood.png"), tmp_path / "out"
    write_texture(tmp_path / "wood.png", (255, 0, 0))
    jobs = [
        small_job({"model": model, "rotation": [0, 0, turn]}, outputs=["color", "depth"])
        for turn in range(80)
    ]
    victim = next(iter(cluster.run(os.getpid).values()))

    def jobs_and_a_kill():
        yield from jobs[:50]  # the next is asked for when 21 have ended
        os.kill(victim, signal.SIGKILL)
        yield from jobs[50:]

    with ThreadPoolExecutor(1) as thread:
        batch = thread.submit(render_batch, jobs_and_a_kill(), out, client=cluster).result(PATIENCE)

    names = [f"{index:06}" for index in range(80)]
    assert sorted(batch.rendered + batch.skipped) == sorted(os.listdir(out)) == names
    with deferd.connect(f"127.0.0.1:{daemon.port}") as server:
        for name, job in zip(names, jobs):
            frame = server.render(job)
            assert files_in(out / name) == ["color.png", "depth.npy", "result.json"]
            assert (out / name / "color.png").read_bytes() == frame["color"].data
            assert (out / name / "depth.npy").read_bytes() == frame["depth"].data


def test_a_second_run_renders_only_what_is_missing_or_changed(cluster, tmp_path, capsys):
    jobs = {name: small_job() for name in ("kept", "gone", "damaged", "changed")}
    render_batch(jobs, tmp_path, client=cluster)
    shutil.rmtree(tmp_path / "gone")
    (tmp_path / "damaged/color.png").write_bytes(b"")
    jobs["changed"]["frames"] = {"turntable": 2}
    (tmp_path / "changed/a.txt").write_text("mine")
    batch = render_batch(jobs, tmp_path, client=cluster)
    assert (batch.skipped, sorted(batch.rendered)) == (["kept"], ["changed", "damaged", "gone"])
    assert files_in(tmp_path / "changed") == [
        "a.txt",
        "color.000000.png",
        "color.000001.png",
        "result.json",
    ]
    assert "4/4 jobs (1 already there" in capsys.readouterr().err


def test_failed_jobs_are_reported_after_the_rest_and_destroy_nothing(cluster, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/notes.txt").write_text("mine")
    jobs = {"bad": small_job(width=0), "good": small_job(), "taken": small_job()}
    with pytest.raises(BatchError) as caught:
        render_batch(jobs, tmp_path, client=cluster)
    assert (caught.value.code, caught.value.path) == ("invalid_job", "width")
    assert caught.value.batch.failed["taken"].code == "io_error"
    assert files_in(tmp_path) == ["good/color.png", "good/result.json", "taken/notes.txt"]
    with pytest.raises(deferd.Error, match="cannot be a file's name"):
        render_batch({"../out": small_job()}, tmp_path, client=cluster)


def test_a_robot_is_rendered_again_when_a_file_of_its_package_changes(cluster, tmp_path):
    write_model(tmp_path / "hand/base.gltf", "skin.png")
    (tmp_path / "arm.urdf").write_bytes(showing("package://hand/base.gltf"))
    jobs = [small_job({"model": tmp_path / "arm.urdf", "up_axis": "y"})]
    for color, rendered in (RED, 1), (RED, 0), (GREEN, 1):
        write_texture(tmp_path / "hand/skin.png", color)
        assert len(render_batch(jobs, tmp_path / "out", client=cluster).rendered) == rendered
        assert middle(np.asarray(Image.open(tmp_path / "out/000000/color.png"))) == color


def test_a_batch_ends_as_one_dataset(cluster, tmp_path):
    def job(label):
        thing = {"shape": "box", "label": label, "scale": label}
        return small_job(thing, outputs=["color", "depth", "annotations"], frames={"turntable": 2})

    for count in 2, 3:
        render_batch([job(1 + n) for n in range(count)], tmp_path / "batch", client=cluster)
        with CocoWriter(tmp_path / "coco") as coco:
            coco.add_batch(tmp_path / "batch")
            coco.add_batch(tmp_path / "batch")
        with pytest.warns(deferd.JobWarning, match="add_models"):
            with BopWriter(tmp_path / "bop") as bop:
                bop.add_batch(tmp_path / "batch")
    found = json.loads((tmp_path / "coco/annotations.json").read_text())["annotations"]
    assert [(each["image_id"], each["category_id"]) for each in found] == list(
        enumerate([1, 1, 2, 2, 3, 3])
    )
    truths = json.loads((tmp_path / "bop/train_pbr/000000/scene_gt.json").read_text())
    assert [truth["obj_id"] for (truth,) in truths.values()] == [1, 1, 2, 2, 3, 3]
    last = (tmp_path / "batch/000002/color.000001.png").read_bytes()
    assert (tmp_path / "coco/images/000005.png").read_bytes() == last


def replace_texture(folder):
    write_texture(folder / "wood.png", GREEN)


def replace_buffer(folder):
    (folder / "model.bin").write_bytes(struct.pack("15f", -2, -1, 0, 2, -1, 0, 0, 1, 0, *[0] * 6))


def add_missing_texture(folder):
    write_texture(folder / "maps/absent.png", GREEN)


def add_better_match(folder):
    write_texture(folder / "old/wood.png", GREEN)


@pytest.mark.parametrize(
    "texture, change",
    [
        ("wood.png", replace_texture),
        ("C:/art/WOOD.png", replace_texture),
        ("wood.png", replace_buffer),
        ("wood.png", lambda folder: (folder / "wood.png").unlink()),
        ("maps/absent.png", add_missing_texture),
        ("old/wood.png", add_better_match),
    ],
)
def test_a_resumed_batch_notices_what_a_model_refers_to(cluster, tmp_path, texture, change):
    jobs = {}
    for name in "changed", "kept":
        jobs[name] = small_job({"model": write_model(tmp_path / name / "model.gltf", texture)})
        write_texture(tmp_path / name / "wood.png", RED)
    out = tmp_path / "out"
    render_batch(jobs, out, client=cluster)
    before = (out / "changed/color.png").read_bytes()
    change(tmp_path / "changed")
    batch = render_batch(jobs, out, client=cluster)
    assert (batch.rendered, batch.skipped) == (["changed"], ["kept"])
    assert (out / "changed/color.png").read_bytes() != before
    assert not render_batch(jobs, out, client=cluster).rendered


def test_a_shorter_run_removes_only_the_frames_that_are_as_written(cluster, tmp_path):
    render_batch({"job": small_job(frames={"turntable": 4})}, tmp_path, client=cluster)
    replaced = tmp_path / "job/color.000003.png"
    replaced.write_bytes(bytes(replaced.stat().st_size))
    render_batch({"job": small_job(frames={"turntable": 2})}, tmp_path, client=cluster)
    frames = [f"color.00000{index}.png" for index in (0, 1, 3)]
    assert files_in(tmp_path / "job") == [*frames, "result.json"]


def test_a_folder_that_a_killed_worker_had_set_aside_comes_back(cluster, tmp_path):
    render_batch({"job": small_job()}, tmp_path, client=cluster)
    (tmp_path / "job/notes.txt").write_text("mine")
    (tmp_path / ".partial/replaced").mkdir(parents=True)
    (tmp_path / "job").rename(tmp_path / ".partial/replaced/job")
    assert render_batch({"job": small_job()}, tmp_path, client=cluster).skipped == ["job"]
    assert files_in(tmp_path) == ["job/color.png", "job/notes.txt", "job/result.json"]


def resume_stored_batch(cluster, stored):
    jobs = {path.stem: path for path in (stored / "batch-jobs").iterdir()}
    return render_batch(jobs, stored / "batch", client=cluster)


@pytest.mark.parametrize("models_look_newer", [False, True])
def test_a_batch_of_the_first_release_is_whole(cluster, tmp_path, models_look_newer):
    stored = copy_version_1(tmp_path)
    if models_look_newer:
        now = time.time()
        for path in (stored / "models").iterdir():
            os.utime(path, (now, now))
    assert sorted(resume_stored_batch(cluster, stored).skipped) == ["box", "textured", "turn"]
    assert files_in(stored / "batch") == files_in(VERSION_1 / "batch")


def test_a_batch_of_the_first_release_resumes_with_what_has_changed(cluster, tmp_path):
    stored = copy_version_1(tmp_path)
    write_texture(stored / "models/wood.png", GREEN)
    (stored / "batch-jobs/turn.json").write_text(json.dumps(small_job()))
    batch = resume_stored_batch(cluster, stored)
    assert (sorted(batch.rendered), batch.skipped) == (["textured", "turn"], ["box"])
    assert middle(np.asarray(Image.open(stored / "batch/textured/color.png"))) == GREEN
    assert files_in(stored / "batch/turn") == ["color.png", "result.json"]


def test_a_batch_keeps_each_cameras_files(cluster, tmp_path):
    cameras = {"left": {"width": 12}, "right": {"width": 20}}
    job = {"height": 8, "scene": {"objects": [{"shape": "box"}]}, "cameras": cameras}
    jobs = {"rig": {**job, "frames": {"turntable": 2}}}
    assert render_batch(jobs, tmp_path, client=cluster, progress=False).rendered == ["rig"]
    names = [f"rig/{view}.color.00000{frame}.png" for view in cameras for frame in (0, 1)]
    assert files_in(tmp_path) == sorted([*names, "rig/result.json"])
    assert [Image.open(tmp_path / name).width for name in names] == [12, 12, 20, 20]
    assert render_batch(jobs, tmp_path, client=cluster, progress=False).skipped == ["rig"]
