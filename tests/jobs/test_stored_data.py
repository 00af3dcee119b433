"""Jobs, baselines and output folders of the first release, opened by today's programs."""

import json

import numpy as np
import pytest

import deferd
from command import deferctl, names_in, plain_png, write
from stored_data import VERSION_1, copy_version_1

JOBS = ["animated", "capitals", "listed", "shapes"]
HEADER_FIELDS = "file frame frames name channel format width height".split()


@pytest.fixture
def stored(tmp_path):
    return copy_version_1(tmp_path)


@pytest.fixture
def ctl(daemon, stored):
    def run(*arguments, **options):
        return deferctl(*arguments, f"--server=127.0.0.1:{daemon.port}", cwd=stored, **options)

    return run


def read(path):
    return json.loads(path.read_text())


def assert_same_objects(objects, stored_objects):
    assert len(objects) == len(stored_objects)
    for new, old in zip(objects, stored_objects):
        assert (new["id"], new["name"]) == (old["id"], old["name"])
        np.testing.assert_allclose(new["bounds"] or [], old["bounds"] or [], atol=1e-5)


@pytest.mark.parametrize("name", JOBS)
def test_a_job_gives_the_same_images_cameras_and_objects(ctl, stored, name):
    ctl("render", f"jobs/{name}.json", "-o", "out/")
    result, then = read(stored / "out/result.json"), read(stored / f"results/{name}.json")
    assert len(result["frames"]) == len(then["frames"])
    for new, old in zip(result["frames"], then["frames"]):
        assert [new[key] for key in HEADER_FIELDS] == [old[key] for key in HEADER_FIELDS]
        np.testing.assert_allclose(new["camera"]["pose"], old["camera"]["pose"], atol=1e-5)
    assert len(result["done"]["warnings"]) == len(then["done"]["warnings"])
    assert_same_objects(result["done"]["objects"], then["done"]["objects"])


@pytest.mark.parametrize("name", JOBS)
def test_python_renders_the_job_too(daemon, name):
    with deferd.connect(f"127.0.0.1:{daemon.port}") as server:
        frames = list(server.stream(VERSION_1 / f"jobs/{name}.json"))
    then = read(VERSION_1 / f"results/{name}.json")
    images = [(frame.index, output) for frame in frames for output in frame]
    assert images == [(header["frame"], header["name"]) for header in then["frames"]]
    assert_same_objects(frames[0].objects, then["done"]["objects"])


def test_the_baselines_pass(ctl):
    assert ctl("test", "renders").out == "ok moves\nok room\nok turn\n3 passed, 0 failed\n"


def test_changes_are_found_against_the_baselines(ctl, stored):
    room, moves = read(stored / "renders/room.json"), read(stored / "renders/moves.json")
    room["scene"]["objects"][2]["position"][0] += 0.3
    moves["frames"][1]["objects"]["door"]["material"] = {"color": "#0000ff"}
    write(stored / "renders/room.json", room)
    write(stored / "renders/moves.json", moves)
    write(stored / "models/wedge.mtl", b"newmtl paint\nKd 1 0 0\n")
    said = ctl("test", "renders", status=1).out
    assert "FAIL room: `ball` moved; " in said
    assert "FAIL moves: albedo changed on `door`" in said and "first frame 1" in said
    assert "FAIL turn: albedo changed on `../models/wedge.obj`" in said


def test_a_shorter_update_removes_the_baselines_other_frames(ctl, stored):
    write(stored / "renders/moves.json", read(stored / "renders/room.json"))
    ctl("test", "renders", "--update")
    baselines = stored / "renders/baselines"
    assert names_in(baselines / "moves") == names_in(VERSION_1 / "renders/baselines/room")


def test_a_new_run_replaces_the_output_folder_but_for_the_users_files(ctl, stored):
    same_size = stored / "frames/color.000002.png"
    same_size.write_bytes(bytes(same_size.stat().st_size))
    write(stored / "frames/color.000003.png", plain_png((1, 2, 3)))
    said = ctl("render", "renders/room.json", "--turntable=1", "-o", "frames").err
    kept = [f"color.00000{index}.png" for index in (0, 2, 3)]
    assert names_in(stored / "frames") == [*kept, "result.json"]
    assert "color.000002.png and 1 more" in said
