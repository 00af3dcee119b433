"""deferctl test: baselines, what it says has changed, and its reports."""

import base64
import copy
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from command import deferctl, names_in, pixels_of, plain_png, png_of, write

ROOM = {
    "width": 160,
    "height": 120,
    "camera": {"position": [0, 1.5, 4], "look_at": [0, 0.5, 0]},
    "scene": {
        "objects": [
            {"name": "floor", "shape": "plane", "scale": 6},
            {
                "name": "door",
                "shape": "box",
                "position": [-0.8, 0.75, 0],
                "scale": [1, 1.5, 0.1],
                "material": {"color": "#a06030", "normal_map": "normals.png"},
            },
            {"name": "ball", "shape": "sphere", "position": [0.9, 0.5, 0], "material": {}},
        ],
        "lights": [{"type": "directional", "direction": [-1, -2, -2], "intensity": 2}],
        "ambient": [0.1, 0.1, 0.1],
    },
}


class Suite:
    def __init__(self, folder, port):
        self.folder, self.port = folder, port
        self.job = copy.deepcopy(ROOM)
        self.floor, self.door, self.ball = self.job["scene"]["objects"]
        self.baseline = folder / "baselines/room"
        write(folder / "normals.png", plain_png((128, 128, 255)))

    def run(self, *flags, status=0):
        write(self.folder / "room.json", self.job)
        server = f"--server=127.0.0.1:{self.port}"
        return deferctl("test", self.folder, server, *flags, status=status)

    def failure(self, *flags):
        return re.match("FAIL room: (.*)", self.run(*flags, status=1).out)[1]


@pytest.fixture
def suite(daemon, tmp_path):
    suite = Suite(tmp_path / "renders", daemon.port)
    assert suite.run("--update").out == "updated room\n1 updated, 0 failed\n"
    return suite


def test_a_lobe_is_named_when_it_comes_changes_and_goes(suite):
    plain_files = sorted(suite.baseline.iterdir())
    rest = " changed on `ball`; albedo, normals and depth did not"
    suite.ball["material"] = {"clearcoat": 1, "ior": 1.8}
    assert suite.failure() == "ior, clearcoat and clearcoat_normal" + rest
    suite.run("--update")
    suite.run()
    suite.ball["material"]["clearcoat_roughness"] = 0.2
    assert suite.failure("--report", suite.folder / "report") == "clearcoat_roughness" + rest
    suite.ball["material"] = {}
    assert suite.failure() == "ior, clearcoat and clearcoat_normal" + rest
    suite.run("--update")
    assert sorted(suite.baseline.iterdir()) == plain_files


def test_a_lobe_of_an_early_frame_is_compared_too(suite):
    def frames(roughness):
        velvet = {"sheen_color": [1, 0, 0], "sheen_roughness": roughness}
        return [{"objects": {"ball": {"material": velvet}}}, {}]

    suite.job["frames"] = frames(0.3)
    suite.run("--update")
    suite.job["frames"] = frames(0.6)
    assert suite.failure().startswith("sheen_roughness changed on `ball`")


def test_a_normal_map_then_a_light_then_a_place(suite):
    assert suite.run().out == "ok room\n1 passed, 0 failed\n"
    write(suite.folder / "normals.png", plain_png((148, 128, 253)))
    assert suite.failure() == "normals changed on `door`; albedo and depth did not"
    suite.run("--update")

    suite.job["scene"]["lights"][0]["intensity"] *= 1.1
    said = suite.failure()
    assert said.startswith("lighting or effects: color changed on `floor`")
    assert said.endswith("; albedo, normals and depth did not")
    suite.run("--update")

    suite.ball["position"][0] += 0.2
    assert suite.failure() == "`ball` moved; normals and depth changed on `ball`"


@pytest.mark.parametrize(
    "fields, words",
    [
        ({"material": {"color": "#f0f0f0"}}, "albedo changed on `ball`;"),
        ({"material": {"roughness": 0.55}}, "roughness changed on `ball`;"),
        ({"material": {"metallic": 0.1}}, "metallic changed on `ball`;"),
        ({"material": {"emission": [0.05, 0, 0]}}, "emission changed on `ball`;"),
        ({"label": 7}, "label changed on `ball`;"),
        ({"position": [0.915, 0.5, 0]}, "`ball` moved;"),
        ({"name": "globe"}, "`globe` appeared; `ball` disappeared"),
        ({"scale": 0.9}, "`ball` moved or changed size;"),
    ],
)
def test_a_small_change_is_named(suite, fields, words):
    suite.ball.update(fields)
    assert suite.failure().startswith(words)


def test_objects_are_matched_by_name(suite):
    suite.job["scene"]["objects"].reverse()
    suite.run()


def test_each_object_has_its_own_fault(suite):
    suite.door["material"]["color"] = "#0000ff"
    suite.ball["material"]["roughness"] = 0.9
    both = "albedo changed on `door`; roughness changed on `ball`"
    assert suite.failure() == both
    suite.job["scene"]["lights"][0]["intensity"] *= 1.2
    assert suite.failure() == both + "; only color changed on `floor`"


def test_what_the_sentence_leaves_out_gets_a_line(suite):
    def boxes(**material):
        box = {"shape": "box", "scale": 0.4, "material": material}
        return [{**box, "name": f"b{i}", "position": [i / 2 - 1.25, 0.5, 0]} for i in range(6)]

    suite.job["scene"]["objects"] = boxes()
    suite.run("--update")
    suite.job["scene"]["objects"] = boxes(roughness=1)
    said = suite.run(status=1).out
    assert " and 2 more; " in said
    assert all(f"    `b{i}`: roughness changed\n" in said for i in range(6))


def test_unnamed_objects_are_told_by_what_they_are(suite):
    for thing in suite.floor, suite.door, suite.ball:
        del thing["name"]
    objects = suite.job["scene"]["objects"]
    objects.append({"shape": "sphere", "position": [0, 0.2, 1], "scale": 0.4})
    suite.run("--update")
    objects.reverse()
    suite.run()
    suite.ball["material"]["metallic"] = 1
    assert suite.failure().startswith("metallic changed on the sphere with id 2;")
    suite.ball["material"] = {}
    objects.remove(suite.door)
    assert suite.failure() == "the box disappeared"


def test_a_moved_camera_is_reported_as_that(suite):
    suite.job["camera"] = {"position": [0.25, 1.5, 4], "look_at": [0.25, 0.5, 0]}
    moved = "the camera moved by 0.25 m and turned by 0.0 degrees"
    assert suite.failure() == f"{moved}; the scene did not change"
    suite.job["camera"] = {**ROOM["camera"], "fov": 50}
    assert suite.failure() == "the camera's lens changed; the scene did not change"


@pytest.mark.parametrize("sequence", ["turntable", "spin"])
def test_a_camera_that_follows_the_scene_does_not_hide_the_cause(suite, sequence):
    suite.job.update(camera={}, frames={sequence: 2})
    suite.run("--update")
    suite.ball["position"][1] += 2
    assert re.fullmatch("the camera moved .*; from where it was, `ball` moved", suite.failure())


def test_a_sequence_names_its_frame_and_leaves_no_stale_files(suite):
    single = names_in(suite.baseline)
    suite.job["frames"] = [{}, {}, {}]
    assert suite.failure() == "the number of frames changed from 1 to 3"
    suite.run("--update")
    assert len(names_in(suite.baseline)) == 31
    suite.job["frames"][2] = {"objects": {"door": {"visible": False}}}
    assert "1 of 3 frames, first frame 2" in suite.run(status=1).out
    del suite.job["frames"]
    suite.run("--update")
    assert names_in(suite.baseline) == single


def test_the_tolerance_is_a_share_of_the_pixels_and_the_jobs_own_wins(suite):
    suite.ball["material"]["color"] = "#ff0000"  # the ball covers about 5% of the picture
    suite.run("--tolerance", 0.1)
    suite.job["test"] = {"tolerance": 0.02}
    suite.run("--tolerance", 0.1, status=1)
    suite.job["test"] = {"tolerance": 0.1}
    suite.run()


def test_the_baseline_holds_the_values_as_documented(suite, render):
    outputs = [
        "color",
        "depth:npy",
        "id:npy",
        {"channel": "normal", "format": "npy", "space": "world"},
    ]
    files = {"normals.png": (suite.folder / "normals.png").read_bytes()}
    real = render({**ROOM, "outputs": outputs}, files)
    stored = {name: pixels_of(suite.baseline / f"{name}.png") for name in real.frames[0]}
    assert (stored["depth"].copy().view(">f4")[..., 0] == real["depth"]).all()
    assert (stored["color"] == real["color"]).all() and (stored["id"] == real["id"]).all()
    assert np.abs(stored["normal"] / 127 - 1 - real["normal"]).max() < 0.004
    manifest = json.loads((suite.baseline / "manifest.json").read_text())
    assert manifest["version"] == 1
    assert np.allclose(manifest["frames"][0]["camera"]["pose"], real.camera["pose"])
    assert [entry["name"] for entry in manifest["objects"]] == ["floor", "door", "ball"]


def test_a_baseline_from_another_rasteriser_passes(suite):
    random = np.random.default_rng(2)
    flipped = random.random((120, 160)) < 0.15
    flipped[:, 0] = False
    for path in suite.baseline.glob("*.png"):
        pixels = pixels_of(path)
        layers = pixels.reshape(120, 160, -1).astype(int)
        layers[flipped] = np.roll(layers, 1, axis=1)[flipped]
        if path.stem in ("color", "albedo", "roughness"):
            layers[..., :3] = (layers + random.integers(-2, 3, layers.shape))[..., :3].clip(0, 255)
        wide = path.stem in ("id", "label")
        write(path, png_of(layers.reshape(pixels.shape).astype(np.uint16 if wide else np.uint8)))
    suite.run()


@pytest.mark.parametrize("channel, grain", [("normal", 7), ("roughness", 4)])
@pytest.mark.parametrize(
    "grainy, features, height, status",
    [(True, 1, 45, 0), (False, 1, 45, 1), (True, 1, 110, 1), (True, 9, 45, 1)],
    ids=["seam", "no other grain around it", "foreign to the texture", "too many"],
)
def test_a_gpus_seam_between_mipmaps(suite, channel, grain, grainy, features, height, status):
    """A GPU reads the next mipmap in a strip of a few rows, where a feature may come or go."""
    stripes = np.full((8, 2, 3), (128, 128, 255), np.uint8)
    stripes[4:, :, 1] = 200
    write(suite.folder / "normals.png", png_of(stripes))
    maps = {"normal_map": "normals.png", "metallic_roughness_map": "normals.png"}
    suite.floor["material"] = {**maps, "roughness": 1, "uv_scale": 8}
    suite.job["scene"]["objects"] = [suite.floor]
    suite.job["camera"] = {"position": [0, 3, 0], "look_at": [0, 0, 0], "up": [0, 0, -1]}
    suite.run("--update")

    path = suite.baseline / f"{channel}.png"
    pixels = pixels_of(path).astype(int)
    values = pixels[..., 0] if channel == "normal" else pixels
    values[60:64] += grainy * grain * (np.indices((4, 160)).sum(axis=0) % 2 * 2 - 1)
    for left in range(20, 20 + 15 * features, 15):
        values[60:63, left:left + 4] -= height
    write(path, png_of(pixels.astype(np.uint8)))
    assert (f"    {channel}: " in suite.run(status=status).out) == bool(status)


@pytest.mark.once
def test_mesas_other_software_rasteriser_passes(suite):
    softpipe = {"DEFERD_DEVICE": "cpu", "GALLIUM_DRIVER": "softpipe"}
    if "softpipe" not in deferctl("status", env=softpipe).out:
        pytest.skip("this Mesa has no softpipe")
    bumps = np.random.default_rng(3).integers((90, 90, 240), (166, 166, 256), (64, 64, 3), np.uint8)
    write(suite.folder / "normals.png", png_of(bumps))
    suite.floor["material"] = {"color_map": "normals.png", "uv_scale": 4}
    suite.run("--update")
    deferctl("test", suite.folder, env=softpipe)


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("depth.png", b"\x89PNG\r\n\x1a\n", "ends too early"),
        ("depth.png", plain_png(0), "size or type"),
        ("color.png", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("manifest.json", b"<<<<<<< HEAD\n", "line 1"),
        ("manifest.json", {"version": 2}, "newer deferctl"),
        ("manifest.json", {"version": 1, "frames": [7]}, "lacks"),
    ],
)
def test_a_corrupt_baseline_is_an_error_and_update_mends_it(suite, name, content, cause):
    write(suite.baseline / name, content)
    said = suite.run(status=2).err
    assert name in said and cause in said and said.count("\n") == 1
    suite.run("--update")
    suite.run()


def test_a_failed_update_keeps_the_baseline(suite):
    write(suite.folder / "sky.hdr", b"not a picture")
    suite.job["scene"]["environment"] = "sky.hdr"
    before = {path: path.read_bytes() for path in suite.baseline.iterdir()}
    assert "sky.hdr" in suite.run("--update", status=2).err
    assert {path: path.read_bytes() for path in suite.baseline.iterdir()} == before


def test_a_folder_without_jobs_is_an_error(tmp_path):
    assert "no job" in deferctl("test", tmp_path, status=2).err


def test_the_reports_hold_every_job_and_keep_names_as_text(suite, tmp_path):
    suite.ball["name"] = '<script>&"\r\n\x01`'
    suite.run("--update")
    before = pixels_of(suite.baseline / "albedo.png")
    suite.ball["material"]["color"] = "#0000ff"
    write(suite.folder / "<new>.JSON", ROOM)
    write(suite.folder / "broken.json", {"widht": 1})
    report = tmp_path / "report"
    suite.run("--junit", tmp_path / "xml/junit.xml", "--report", report, status=2)

    root = ElementTree.parse(tmp_path / "xml/junit.xml").getroot()
    assert [root.get(count) for count in ("tests", "failures", "errors")] == ["3", "2", "1"]
    said = {case.get("name"): case[0].get("message") for case in root.iter("testcase")}
    assert "missing" in said["<new>"] and "widht" in said["broken"]
    assert 'albedo changed on `<script>&"\\x0d\\x0a\\x01``' in said["room"]

    page = (report / "index.html").read_text()
    assert names_in(report) == ["index.html"] and "<script" not in page and "<new>" not in page
    assert "on <code>&lt;script&gt;&amp;&quot;\\x0d\\x0a\\x01`</code>" in page
    assert "`" not in page.replace("\\x01`</code>", "")
    sources = re.findall('src="data:image/png;base64,([^"]*)"', page)
    assert len(sources) == page.count("src=") == 6
    old, new, marked = [pixels_of(io.BytesIO(base64.b64decode(text))) for text in sources[3:]]
    ball = (new == (0, 0, 255)).all(axis=2)
    assert (old == before).all() and ball.sum() > 500
    assert ((marked == (255, 0, 0)).all(axis=2) <= ball).all() and (
        marked[ball] == (255, 0, 0)
    ).any()


def test_no_job_loses_its_file_or_shares_its_baseline(tmp_path):
    saved = write(tmp_path / "a.json", {}).read_bytes()
    assert "--junit" in deferctl("test", tmp_path, "--junit", tmp_path / "a.json", status=2).err
    assert (tmp_path / "a.json").read_bytes() == saved
    write(tmp_path / "a.JSON", {})
    message = deferctl("test", tmp_path, "--update", status=2).err
    assert "a.json" in message and "a.JSON" in message
