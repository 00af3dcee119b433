"""Jobs and their files as people save and arrange them, through deferctl."""

import json

import pytest

from command import centre_of, deferctl, write, write_cube

ORANGE, BLUE = (200, 100, 50), (20, 40, 220)
NAME = "Mes modèles/crème brûlée.gltf"
JOB = {"width": 32, "height": 24, "scene": {"objects": [{"model": NAME}]}}
TEXT = json.dumps(JOB, indent=2, ensure_ascii=False) + "\n"


@pytest.fixture
def run(daemon, tmp_path):
    def render_job(job, output="out.png", status=0):
        server = f"--server=127.0.0.1:{daemon.port}"
        path = write(tmp_path / "Ma scène.JSON", job)
        return deferctl("render", path, server, "-o", tmp_path / output, status=status)

    return render_job


SAME = {
    "clean": TEXT.encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR and tabs": TEXT.replace("\n", "\r").replace("  ", "\t").encode(),
    "escapes": json.dumps(JOB).replace("/", "\\/").encode(),
    "letter case": TEXT.replace("scene", "Scene").replace('"model"', '"MODEL"').encode(),
    "real sizes": TEXT.replace("32", "32.0").replace("24", "2.4e1").encode(),
}


@pytest.mark.parametrize("form", SAME)
def test_the_way_a_job_is_saved_does_not_change_its_picture(run, tmp_path, form):
    write_cube(tmp_path / NAME, ORANGE)
    run(SAME[form])
    assert centre_of(tmp_path / "out.png") == ORANGE


REFUSED = {
    "UTF-16": (TEXT.encode("utf-16"), ["UTF-16"]),
    "Latin-1": (TEXT.encode("latin-1"), ["UTF-8", "line 7"]),
    "trailing comma": (TEXT.replace('gltf"', 'gltf",').encode(), ["comma", "line", "column"]),
    "comment": (TEXT.replace("32,", "32, // wide").encode(), ["comment", "line 2"]),
    "number in quotes": (TEXT.replace("32", '"32"').encode(), ["width", "quotes"]),
    "duplicate key": (TEXT.replace("height", "Width").encode(), ["width", "duplicate"]),
}


@pytest.mark.parametrize("form", REFUSED)
def test_a_job_that_cannot_be_read_names_the_cause(run, form):
    content, words = REFUSED[form]
    message = run(content, status=2).err
    assert all(word in message for word in words), message


@pytest.mark.parametrize("other", ["outer/a.gltf", "outer/beside/a.gltf"])
def test_a_missing_texture_is_not_taken_from_another_model(run, tmp_path, other):
    write_cube(tmp_path / other, BLUE)
    write_cube(tmp_path / "outer/inner/b.gltf", ORANGE)
    (tmp_path / "outer/inner/skin.png").unlink()
    objects = [{"model": "outer/inner/b.gltf"}, {"model": other, "visible": False}]
    assert "outer/inner/skin.png" in run({**JOB, "scene": {"objects": objects}}).err
    assert centre_of(tmp_path / "out.png") == (255, 255, 255)


def test_a_model_that_only_a_frame_names_finds_its_files(run, tmp_path):
    write_cube(tmp_path / "first/a.gltf", BLUE)
    write_cube(tmp_path / "second/b.gltf", ORANGE)
    scene = {"objects": [{"name": "cube", "model": "first/a.gltf"}]}
    frames = [{}, {"objects": {"cube": {"model": "second/b.gltf"}}}]
    run({**JOB, "scene": scene, "frames": frames}, "out")
    assert [centre_of(tmp_path / f"out/color.00000{n}.png") for n in (0, 1)] == [BLUE, ORANGE]
