"""The flags that change a job, and deferctl info."""

import json

import numpy as np
import pytest
from PIL import Image

from command import BOX, DONE, deferctl, frame, pixels_of, plain_png, scripted_server, write
from command import write_cube


def sent(tmp_path, *flags, job=BOX):
    with scripted_server(lambda _: [*frame(), DONE]) as server:
        source = write(tmp_path / "jobs/job.json", job)
        deferctl("render", source, "--server", server.address, "-o", "-", *flags, cwd=tmp_path)
    return server.renders[-1]["job"]


@pytest.mark.parametrize(
    "typed, meant",
    [
        ("#102030", "#102030"),
        ("f0E0d0", "#f0E0d0"),
        ("fa0", "#ffaa00"),
        ("White", "#ffffff"),
        ("transparent", "transparent"),
        ("[0.5,0.5,1]", [0.5, 0.5, 1]),
    ],
)
def test_a_background_as_people_type_it(tmp_path, typed, meant):
    assert sent(tmp_path, "--background", typed)["scene"]["background"] == meant


def test_flags_keep_what_they_do_not_replace(tmp_path):
    scene = {**BOX["scene"], "environment": {"map": "none", "rotation": 9}}
    job = {"Scene": scene, "camera": {"position": [1, 2, 3], "fov": 20}}
    flags = ["--orbit", "-30,12.5", "--environment", "studio", "--up", "z", "--ground"]
    assert sent(tmp_path, *flags, job=job) == {
        "Scene": {
            **scene, "environment": {"map": "studio", "rotation": 9}, "up": "z", "ground": True
        },
        "camera": {"fov": 20, "orbit": {"azimuth": -30, "elevation": 12.5}},
    }


def test_set_makes_and_expands_what_lies_on_its_path(tmp_path):
    job = {**BOX, "scene": {**BOX["scene"], "environment": "studio"}, "post": ["blur"]}
    assignments = [
        "scene.objects[0].material.color=#ff0000",
        'scene.objects.1={"shape":"cone","name":"a=b"}',
        'scene.materials["Oak.001"].roughness=1',
        "scene.environment.intensity=2",
        "post[0].radius=2",
        "outputs[0].format=webp",
        "width=null",
    ]
    assert sent(tmp_path, *(f"--set={one}" for one in assignments), job=job) == {
        "height": 48,
        "scene": {
            "objects": [
                {"shape": "box", "material": {"color": "#ff0000"}},
                {"shape": "cone", "name": "a=b"},
            ],
            "materials": {"Oak.001": {"roughness": 1}},
            "environment": {"map": "studio", "intensity": 2},
        },
        "post": [{"effect": "blur", "radius": 2}],
        "outputs": [{"channel": "color", "format": "webp"}],
    }


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--set", "width"], "PATH=JSON"),
        (["--set", "scene..x=1"], "not a path"),
        (["--set", "scene.objects[5].id=1"], "a list of 1"),
        (["--set", "scene.objects[99999999999999999999]=1"], "a list of 1"),
        (["--set", "width.x=1"], "not an object"),
        (["--set", "camera={bad"], "the value for camera"),
        (["--set", "setings.samples=1"], 'did you mean "settings"'),
        (["--orbit", "30"], "AZIMUTH,ELEVATION"),
        (["--orbit", "nan,0"], "AZIMUTH,ELEVATION"),
        (["--up", "x"], "scene.up"),
        (["--format", "bmp"], "format"),
        (["--background", "mauve"], "scene.background"),
        (["--quality", "101"], "1 to 100"),
        (["--spin", "2", "--turntable", "2"], "not both"),
        (["--fps", "10"], "for a video"),
        (["--format", "jpeg", "-o", "a.png"], "must end in .jpg"),
        (["--format", "jpeg", "-o", "a.mp4"], "names a video"),
        (["--format", "gif", "-o", "a.mp4"], "must end in .gif"),
        (["--channel", "color,id", "-o", "a.mp4"], "one output"),
    ],
)
def test_a_wrong_flag_is_named(tmp_path, flags, words):
    job = write(tmp_path / "job.json", BOX)
    run = deferctl("render", job, "--server", "127.0.0.1:1", *flags, status=2, cwd=tmp_path)
    assert words in run.err


@pytest.fixture
def at(daemon):
    return ["--server", f"127.0.0.1:{daemon.port}"]


@pytest.mark.parametrize("flag", ["--background=é b.png", "--set=scene.background.image=é b.png"])
def test_a_typed_file_is_in_the_current_folder(tmp_path, at, flag):
    model = write_cube(tmp_path / "models/cube.gltf")
    write(tmp_path / "é b.png", plain_png((0, 0, 255)))
    write(tmp_path / "models/é b.png", plain_png((255, 0, 0)))
    deferctl("render", model, *at, "--size", "32x32", flag, "-o", "out.png", cwd=tmp_path)
    assert tuple(pixels_of(tmp_path / "out.png")[0, 0]) == (0, 0, 255)


def test_quality_reaches_the_format_that_the_name_chooses(tmp_path, at):
    job = write(tmp_path / "job.json", BOX)
    for quality in (10, 95):
        flags = ["--quality", quality, "-o", tmp_path / f"{quality}.jpg"]
        assert not deferctl("render", job, *at, *flags).err
    coarse, fine = (Image.open(tmp_path / f"{q}.jpg").quantization[0] for q in (10, 95))
    assert (np.array(coarse) > fine).all()


def test_info_describes_a_model(tmp_path, at):
    model = write_cube(tmp_path / "cube.gltf")
    (tmp_path / "skin.png").unlink()
    info = json.loads(deferctl("info", model, "--json", *at).out)
    assert (info["size"], info["triangles"]) == ([2, 2, 2], 12)
    assert info["missing_files"] == ["skin.png"] and "skin.png" in info["warnings"][0]
    text = deferctl("info", model, *at).out
    assert "missing files: 1\n  skin.png\n" in text and "nodes: 1\n  (1 without a name)\n" in text


@pytest.mark.parametrize("name", ["Fox/Fox.glb", "GlamVelvetSofa/GlamVelvetSofa.glb"])
def test_info_lists_what_the_file_names(data, at, name):
    path = data / "models" / name
    content = path.read_bytes()
    gltf = json.loads(content[20:20 + int.from_bytes(content[12:16], "little")])
    info = json.loads(deferctl("info", path, "--json", *at).out)
    variants = gltf.get("extensions", {}).get("KHR_materials_variants", {}).get("variants", [])
    assert info["variants"] == [variant["name"] for variant in variants]
    assert [a["name"] for a in info["animations"]] == [
        animation["name"] for animation in gltf.get("animations", [])
    ]
    for key in ("nodes", "materials"):
        assert sorted(info[key]) == sorted(item["name"] for item in gltf[key])


def test_info_lists_a_robots_links_and_joints(tmp_path, at):
    shape = '<visual><geometry><box size="1 2 3"/></geometry></visual>'
    urdf = f"""<robot name="r"><link name="a">{shape}</link><link name="b"/><link name="c"/>
        <joint name="slide" type="prismatic"><parent link="a"/><child link="b"/>
          <limit lower="-1" upper="0.5"/></joint>
        <joint name="wheel" type="continuous"><parent link="b"/><child link="c"/>
          <mimic joint="slide"/></joint></robot>"""
    out = deferctl("info", write(tmp_path / "r.urdf", urdf.encode()), *at).out
    assert ": 2\n  slide, prismatic, from -1 to 0.5\n  wheel, continuous, follows slide" in out
    assert "nodes: 3\n  a\n  b\n  c\nmaterials" in out
