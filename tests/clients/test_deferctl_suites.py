"""deferctl test: which files of a folder are jobs, choosing among them, and models' nodes."""

import json
import re
import shutil

import pytest

from command import BOX, deferctl, names_in, pixels_of, write
from gltf_builder import Gltf
from urdf_files import link, robot, tag, visual


def chair(seat=(1, 0, 0), names=("Seat", "Back", "Leg")):
    gltf = Gltf()
    for name, place in zip(names, ([0, 0, 0], [4, 0, 0], [2, 0, 0])):
        material = gltf.material(seat if name == "Seat" else (0.5, 0.5, 0.5))
        gltf.root(name=name, translation=place, mesh=gltf.mesh(material=material))
    return gltf.glb()


def job_with(*objects):
    return {**BOX, "scene": {"objects": objects}}


@pytest.fixture
def run(daemon, tmp_path):
    def run(*words, status=0):
        server = f"--server=127.0.0.1:{daemon.port}"
        return deferctl("test", tmp_path, server, *words, status=status)

    return run


def jobs_in(result):
    """Of a run that has no baselines."""
    return re.findall("^FAIL (.*?): the baseline is missing", result.out, re.M)


def test_one_change_is_accepted_alone(run, tmp_path):
    for name in "a", "b":
        write(tmp_path / f"{name}.json", BOX)
    run("--update")
    for name in "a", "b":
        write(tmp_path / f"{name}.json", job_with({"shape": "box", "material": {"metallic": 1}}))
    assert run("a", "--update").out == "updated a\n1 updated, 0 failed\n"
    assert run(status=1).out.startswith("ok a\nFAIL b: metallic changed on the box;")


@pytest.mark.parametrize(
    "words, chosen",
    [
        (["room"], ["room"]),
        (["room.json", "room"], ["room"]),
        (["room*"], ["room 2", "room", "room[2]"]),
        (["room[2]"], ["room[2]"]),
        (["?oom", "*é*"], ["room", "café <b>"]),
        (["{folder}/room.json"], ["room"]),
        (["{folder}/../{folder.name}/room.json", "./room 2"], ["room", "room 2"]),
        (["ROOM", "cafe\u0301 <b>.json"], ["room", "café <b>"]),
    ],
)
def test_words_choose_jobs(run, tmp_path, words, chosen):
    for name in "room", "room 2", "room[2]", "café <b>":
        write(tmp_path / f"{name}.json", BOX)
    result = run(*(word.format(folder=tmp_path) for word in words), status=1)
    assert sorted(jobs_in(result)) == sorted(chosen)


def test_a_word_that_matches_nothing_stops_everything(run, tmp_path):
    write(tmp_path / "room.json", BOX)
    said = run("room", "rom*", "--update", status=2).err
    assert '"rom*"' in said and said.endswith("has room\n")
    assert names_in(tmp_path) == ["room.json"]
    assert "not a folder" in deferctl("test", tmp_path / "room.json", status=2).err


def test_which_models_are_bare(run, tmp_path):
    """Empty files fail at once, and each is named."""
    def mesh(name):
        return tag("mesh", filename=name)

    bare = ["chair.glb", "chair.OBJ", "oak/é <1>.stl", "other/meshes/base.stl"]
    pieces = ["used.ply", "bot/meshes/base.stl", "bot/hull.stl", ".old/a.glb", "inner/a.glb"]
    for name in bare + pieces:
        write(tmp_path / name, b"")
    (tmp_path / "inner/baselines").mkdir()
    hull = tag("collision", tag("geometry", mesh("../hull.stl")))
    base = link("base", visual(mesh("package://bot/meshes/base.stl")), hull)
    write(tmp_path / "bot/urdf/bot.urdf", robot(base))
    write(tmp_path / "chair.json", job_with({"model": "./used.ply", "widht": 1}))
    write(tmp_path / "prices.json", {"chair": 40})

    def tried(*words):
        return sorted(re.findall("^deferctl: (?!warning)(.*?): ", run(*words, status=2).err, re.M))

    assert tried() == sorted([*bare, "bot/urdf/bot.urdf", "chair"])
    assert tried("chair") == ["chair"]
    assert tried("chair.*") == ["chair", "chair.OBJ", "chair.glb"]
    assert tried("oak", "other/meshes/base", "used.ply") == [*bare[2:], "used.ply"]
    assert "prices.json has no scene" in run(status=2).err


@pytest.mark.once
def test_a_bare_model_is_seen_from_all_round_and_its_nodes_are_named(run, tmp_path):
    write(tmp_path / "oak/chair.glb", chair())
    write(tmp_path / "broken.glb", b"glTF")
    result = run("--update", status=2)
    assert result.out == "updated oak/chair.glb\n1 updated, 1 failed\n" and "broken" in result.err
    baseline = tmp_path / "baselines/oak/chair.glb"
    frames = json.loads((baseline / "manifest.json").read_text())["frames"]
    eyes = [[row[3] for row in frame["camera"]["pose"]] for frame in frames]
    assert len({(x > 2.5, y > 0.5, z > 0) for x, y, z, _ in eyes}) == 4
    assert pixels_of(baseline / "id.000000.png").any()

    write(tmp_path / "oak/chair.glb", chair(seat=(0, 0, 1), names=("Seat", "Back")))
    assert run("oak", status=1).out.startswith(
        "FAIL oak/chair.glb: `Leg` disappeared; albedo changed on `Seat`\n"
    )


def test_a_jobs_nodes_are_named_but_not_compared(run, tmp_path):
    write(tmp_path / "chair.glb", chair())
    write(tmp_path / "job.json", job_with({"model": "chair.glb", "parts": {"Seat": {"id": 9}}}))
    assert run("--update").out == "updated job\n1 updated, 0 failed\n"
    assert set(pixels_of(tmp_path / "baselines/job/id.png").flat) == {0, 1, 9}
    write(tmp_path / "chair.glb", chair(names=("Seat", "comment", "COMMENT")))
    run()
    write(tmp_path / "chair.glb", chair(seat=(0, 1, 0)))
    fault = "FAIL job: albedo changed on `Seat` of `chair.glb`; normals and depth did not\n"
    assert run(status=1).out.startswith(fault)

    path = tmp_path / "baselines/job/manifest.json"
    manifest = json.loads(path.read_text())
    del manifest["nodes"], manifest["objects"][0]["model"]  # as the first release wrote it
    write(path, manifest)
    assert run(status=1).out.startswith(fault)


def test_baselines_whose_job_has_gone_are_reported_and_kept(run, tmp_path):
    write(tmp_path / "rig.json", {**BOX, "cameras": {"a": {}, "b": {}}})
    write(tmp_path / "plain.json", BOX)
    assert "stale" not in run("--update").out + run().out
    baselines = tmp_path / "baselines"
    shutil.copytree(baselines / "plain", baselines / "oak/<gone>.glb")
    write(tmp_path / "rig.json", {**BOX, "cameras": {"a": {}}})
    said = run("--report", tmp_path / "report", "--junit", tmp_path / "junit.xml").out
    assert re.findall("^stale (.*?): ", said, re.M) == ["oak/<gone>.glb", "rig/b"]
    for report in "report/index.html", "junit.xml":
        assert "oak/&lt;gone&gt;.glb: no job" in (tmp_path / report).read_text()
    assert "stale" not in run("plain").out
    assert "stale rig/b" in run("rig", "--update").out
    assert names_in(baselines / "rig") == ["a", "b"]
