"""Opening jobs and looking at them, in Chromium, which also has folder drops and touch."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from selenium.webdriver.common.keys import Keys

from browser import ball_job, url_of
from image_files import png
from python_support import GREEN, RED, write_model, write_texture
from service import fetch
from urdf_files import showing
from wire import ROOT

pytestmark = pytest.mark.once

SMALL = {"width": 160, "height": 90, "settings": {"samples": 1}}
CORNERS = [[-0.5, 0, 0], [0.5, 0, 0], [0.5, 1, 0], [-0.5, 1, 0]]
PYRAMID = """mtllib Pyramid.mtl
usemtl clay
v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv 0 1.5 0
f 4 3 5\nf 3 2 5\nf 2 1 5\nf 1 4 5\nf 1 2 3 4
"""


def room(faulty):
    """A job and its roughness map, with or without one of each fault that the checks know."""
    stripes = np.tile(np.repeat([60, 220], 8), (64, 4))
    zeros = np.zeros_like(stripes)
    roughness = np.dstack([stripes, zeros, zeros] if faulty else [zeros, stripes, zeros])
    quad = {"positions": CORNERS, "indices": [0, 1, 2, 0, 2, 3]}
    objects = [
        {"name": "floor", "shape": "plane", "scale": 8,
         "material": {"color": "#a08060", "metallic_roughness_map": "rough.png"}},
        {"name": "wall", "shape": "box", "position": [0, 1.5, -2], "scale": [8, 3, 0.4]},
        {"name": "poster", "id": 9, "position": [-1.5, 0, 0],
         "mesh": {**quad, "normals": [[0, 0, -1 if faulty else 1]] * 4}},
        {"name": "sign", "id": 9, "position": [1.5, 0, 0], "material": {"double_sided": False},
         "mesh": {**quad, "indices": quad["indices"][::-1 if faulty else 1]}},
        {"name": "ball", "shape": "sphere", "position": [0, 0.5, 0]},
    ]
    lights = [
        {"type": "point", "position": [1, 2, -2 if faulty else -1], "intensity": 20,
         "shadows": True},
        {"type": "point", "position": [0, 0.5, -1], "intensity": 1},
        {"type": "point", "position": [-1, 2, 2], "intensity": 15},
    ]
    scene = {"objects": objects, "lights": lights, "ambient": "#404040", "background": "#101010"}
    camera = {"position": [0, 1.5, 5], "look_at": [0, 0.9, 0]}
    return {**SMALL, "width": 320, "height": 180, "scene": scene, "camera": camera}, png(roughness)


@pytest.fixture
def page(chromium):
    with chromium.without_errors():
        yield chromium


def test_pure_modules():
    subprocess.run(["node", ROOT / "tests/unit/test_viewer.js"], check=True)


def test_every_file_of_the_viewer_is_served(daemon):
    folder = ROOT / "clients/viewer"
    for path in [*folder.rglob("*.js"), *folder.rglob("*.css")]:
        assert fetch(daemon, "GET", f"/{path.relative_to(folder)}").body == path.read_bytes()


@pytest.mark.parametrize("key", [7, "k" * 65])
def test_a_bad_watch_key_is_refused(client, key):
    reply = client.ask({"op": "render", "id": 1, "watch": key, "job": ball_job()})
    assert reply["code"] == "bad_request" and '"watch" must be' in reply["message"]


def test_open_a_model_orbit_and_pick_a_pixel(page, daemon, render, tmp_path):
    files = {"pyramid.obj": PYRAMID.encode(), "Pyramid.mtl": b"newmtl clay\nKd 0.8 0.3 0.1\n"}
    for name, content in files.items():
        (tmp_path / name.lower()).write_bytes(content)
    page.visit(url_of(daemon))
    page.choose_files(*tmp_path.iterdir())
    page.wait_for_picture()
    assert "camera" not in page.export()

    page.drag(-60, 20, release=False)
    page.until(lambda: "draft" in page.text("size"))
    page.mouse("Up")
    page.settle()
    assert page.text("size") == "1280×720"
    job = page.export()
    x, _, z = np.subtract(job["camera"]["position"], job["camera"]["look_at"])
    assert np.degrees(np.arctan2(x, z)) == pytest.approx(30 + np.degrees(60 * 0.007), abs=0.01)

    column, row = page.pick(10, 40)
    channels = """color radiance albedo normal roughness metallic occlusion emission depth position
        uv light_count id label target0 target1 raw_depth""".split()
    expected = render({**job, "outputs": [f"{name}:npy" for name in channels]}, files)
    assert page.text("picked-name") == "pyramid.obj (objects[0])"
    assert page.values("albedo") == pytest.approx([0.8, 0.3, 0.1], abs=0.25)
    for name in channels:
        values = np.atleast_1d(expected[name][row, column])
        assert np.array(page.values(name), values.dtype).tolist() == values.tolist(), name


def test_a_mirror_s_pixel_shows_the_three_targets_of_precise96(page, show, render):
    show(ball_job(metallic=1, roughness=0.05))
    column, row = page.pick(0, 0)
    targets = ["target0", "target1", "target2"]
    expected = render({**page.export(), "outputs": [f"{name}:npy" for name in targets]})
    assert "stored bytes, precise96" in page.text("pixel-values").lower()
    assert expected["target2"][row, column].any()
    for name in targets:
        assert page.values(name) == expected[name][row, column].tolist()


def test_the_automatic_layout_takes_the_job_s_own_away(page, show):
    show({**ball_job(roughness=1), "settings": {"gbuffer": "xyz96"}})
    page.click("tab-settings")
    page.select("set-gbuffer", "automatic")
    assert "gbuffer" not in page.export()["settings"]
    page.click("tab-pixel")
    page.pick(0, 0)
    assert "stored bytes, octahedral64" in page.text("pixel-values").lower()
    assert page.values("target2") == []


def test_the_channels_and_formats_are_the_server_s(page, show, client):
    status = client.ask({"op": "status", "id": 1})
    show(ball_job())
    images = {name: row for name, row in status["channels"].items() if "png" in row["formats"]}
    in_world = [f"world_{name}" for name, row in images.items() if row.get("space") == "view"]
    assert sorted(page.texts("#channel option")) == sorted([*images, *in_world])
    page.select("channel", "depth")
    page.click("export")
    titles = [status["formats"][name]["title"] for name in images["depth"]["formats"]]
    assert page.texts("#formats button") == titles


def test_channels_levels_and_components(page, show):
    show(ball_job(color="#c86432", roughness=0.2))
    page.keys("]")
    assert page.middle_colour() == [200, 100, 50]
    page.keys("2")
    assert page.middle_colour() == [100, 100, 100]
    page.press("roughness")
    page.settle()
    assert page.middle_colour() == [51, 51, 51]
    page.fill("white", 0.25)
    assert page.middle_colour() == [204, 204, 204]
    page.click("auto-levels")
    assert page.middle_colour() == [255, 255, 255]
    for channel in "id", "uv", "position":
        page.select("channel", channel)
        assert max(page.middle_colour()) > 0 and not page.shows("notice")


def test_zooming_reaches_single_pixels(page, show):
    show(ball_job())
    assert page.pick(2, 2) == (80, 45)
    page.keys(*"++++++")
    assert page.text("zoom-fit") == "16000%"
    assert page.pick(160, -160) == (81, 44)
    page.keys(Keys.ARROW_LEFT)
    assert page.text("picked-place") == "80, 44"
    page.keys("0")
    under_the_resting_pointer = page.text("readout")
    assert under_the_resting_pointer.startswith("{}, {}:".format(*page.pick(160, -160)))


def test_a_picked_pixel_goes_with_a_size_that_changes_across_a_reload(page, show):
    show(ball_job())
    page.keys("p")
    page.click("tab-job")
    page.fill("job-text", '{"width": 8, "height": 8')
    page.reload()
    page.until(lambda: page.shows("job-fault"))
    page["job-text"].send_keys("}")
    page.wait_for_picture()
    assert page.text("size") == "8×8" and not page.texts("#picked-place")


def test_wipe_and_difference_between_layouts(page, show, render):
    job = ball_job()
    show(job)
    page.select("channel", "target1")
    page.click("tab-settings")
    before = page.middle_colour(-60), page.middle_colour(60)
    page.select("compare", "gbuffer=spherical64")
    assert page.middle_colour(-60) == before[0] and page.middle_colour(60) != before[1]

    page.select("channel", "normal")
    page.click("mode-difference")
    a, b = (
        render({**job, "settings": {"gbuffer": layout}, "outputs": ["normal:npy"]})["normal"]
        for layout in ("octahedral64", "spherical64")
    )
    told = re.search(r"(\S+)% of the surfaces' pixels differ, by up to (\S+)", page.text("readout"))
    expected = [100 * (a != b).any(axis=2)[a.any(axis=2)].mean(), abs(a - b).max()]
    assert list(map(float, told.groups())) == pytest.approx(expected, rel=0.005)


def test_settings_reach_the_server_and_the_export(page, show):
    job = ball_job(height_map="bumps.png")
    job["scene"]["objects"].append({"shape": "box", "position": [2, 0, 0]})
    show(job, {"bumps.png": png(np.eye(8) * 255)})
    page.click("tab-settings")
    for name, value in ("gbuffer", "precise96"), ("lighting", "volumes"), ("mapping", "parallax"):
        page.select(f"set-{name}", value)
    page.click("set-ssao", "set-fxaa")
    page.settle()
    costs = dict(zip(page.texts("#costs th"), page.texts("#costs td:last-child")))
    assert costs["bits a pixel"] == "96" and {"geometry", "ssao", "fxaa"} <= costs.keys()
    exported = page.export()
    assert exported["settings"] == {
        "samples": 1, "gbuffer": "precise96", "lighting": "volumes", "ssao": True,
    }
    assert [one["material"].get("mapping") for one in exported["scene"]["objects"]] == [
        "parallax", None,
    ]


def test_fix_a_broken_job_in_the_editor(page, show):
    show('\ufeff{"Width": 160, "height": 90,\r\n"Scene": {"objects": [\r\n'
         '{"shape": "box", "positon": [0, 0, 0]},]}}', valid=False)
    assert re.match("line 3, column 39\n+JSON allows no trailing comma", page.text("notice"))
    page.click("show-fault")
    page["job-text"].send_keys(Keys.DELETE)
    page.until(lambda: "positon" in page.text("job-fault"))
    assert page.text("job-fault").startswith("scene.objects[0].positon, line 3: unknown field")
    assert page.texts("mark") == ['"positon": [0, 0, 0]']
    page.click("job-fault")
    page["job-text"].send_keys(Keys.RIGHT * 6, "i")
    page.until(lambda: not page.shows("notice"))
    page.wait_for_picture()
    assert page.text("size") == "160×90" and not page.texts("mark")


def test_a_missing_file_can_be_added(page, show, tmp_path):
    show(ball_job(color_map="maps/Green.png", unlit=True))
    page.click("see-findings")
    assert "maps/Green.png" in page.text("findings")
    (tmp_path / "green.png").write_bytes(png([[[0, 255, 0]]]))
    page.choose_files(tmp_path / "green.png")
    page.wait_for_picture()
    assert page.middle_colour() == [0, 255, 0] and not page.shows("see-findings")


def drop(page, path):
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for kind in "dragEnter", "dragOver", "drop":
        page.devtools("Input.dispatchDragEvent", type=kind, x=200, y=200, data=data)


def test_drop_a_folder(page, daemon, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/paint.png").write_bytes(png([[[0, 255, 0]]]))
    (tmp_path / "paint.png").write_bytes(png([[[255, 0, 0]]]))
    (tmp_path / "about.json").write_text("{}")
    (tmp_path / "job.json").write_text(json.dumps(ball_job(color_map="maps/paint.png", unlit=True)))
    page.visit(url_of(daemon))
    page.until(lambda: page.shows("empty"))
    drop(page, tmp_path)
    page.wait_for_picture()
    assert page.middle_colour() == [0, 255, 0]


def test_a_dropped_model_finds_the_best_match_of_its_texture(page, daemon, tmp_path):
    write_model(tmp_path / "meshes/a.gltf", "package://kit/Textures/red_paint.tga")
    write_texture(tmp_path / "materials/textures/Red Paint.png", GREEN)
    write_texture(tmp_path / "meshes/red_paint.tga", RED)
    write_model(tmp_path / "meshes/b.gltf", "red_paint.tga")
    page.visit(url_of(daemon))
    page.until(lambda: page.shows("empty"))
    drop(page, tmp_path)
    page.wait_for_picture()
    assert tuple(page.middle_colour()) == GREEN
    assert "first of 2 models" in page.text("banner") and "meshes/b.gltf" in page.text("banner")


def test_a_dropped_workspace_opens_its_robot(page, daemon, tmp_path):
    for folder, color in ("arm", RED), ("tools", GREEN):
        write_model(tmp_path / folder / "base.gltf", "skin.png")
        write_texture(tmp_path / folder / "skin.png", color)
    (tmp_path / "tools/package.xml").write_text("<package><name>hand</name></package>")
    (tmp_path / "arm/urdf").mkdir()
    (tmp_path / "arm/urdf/arm.urdf").write_bytes(showing("package://hand/base.gltf"))
    page.visit(url_of(daemon))
    page.until(lambda: page.shows("empty"))
    drop(page, tmp_path)
    page.wait_for_picture()
    assert tuple(page.middle_colour()) == GREEN


def test_the_checks_name_each_fault_and_no_other(page, show):
    job, roughness = room(faulty=True)
    show(job, {"rough.png": roughness})
    page.click("see-findings")
    assert sorted(page.texts(".finding h3")) == [
        "floor: its roughness map shows no pattern",
        "lights[0] is inside “wall”",
        "poster: its normals face away",
        "sign: its near side is not drawn",
    ]
    assert ["hidden" in text for text in page.texts("#lights li")] == [True, True, False]
    page.press("Inspect roughness")
    page.settle()
    assert (page.text("picked-name"), page.values("roughness")) == ("floor", [0])

    job, roughness = room(faulty=False)
    show(job, {"rough.png": roughness})
    page.click("tab-checks")
    assert page.shows("all-clear")


def test_a_script_s_job_opens_and_its_names_stay_text(page, daemon, render):
    name = '<img src=x onerror="console.error(1)">\r\n</script>\'$(exit)'
    render(ball_job(name))
    page.visit(url_of(daemon))
    page.until(lambda: page.texts("#recent span"))
    assert page.texts("#recent span")[0] == name
    page.run("document.querySelector('#recent button').click()")
    page.wait_for_picture()
    page.pick()
    assert page.texts("#picked-name") == [name]
    assert len(page.texts("img")) == 1  # the logo
    assert fetch(daemon, "GET", "/v1/jobs").json["jobs"][0]["job"] == ball_job(name)


def test_what_is_exported_renders_the_same(page, show, render, tmp_path):
    show(ball_job("it's \"$HOME\" \\ `x` é\nJOB\n", double_sided=True))
    page.drag(40, 10)
    page.select("channel", "world_normal")
    output = {"channel": "normal", "space": "world"}
    expected = render({**page.export(), "outputs": [output]}).frames[0]["normal"].data
    saved = tmp_path / "world_normal.png"
    env = {**os.environ, "PYTHONPATH": str(ROOT / "clients/python")}
    for kind, program in ("curl", "sh"), ("python", sys.executable):
        subprocess.run([program, "-c", page.export(kind)], cwd=tmp_path, env=env, check=True)
        assert saved.read_bytes() == expected
        saved.unlink()
    assert page.download(saved.name, "export", "save-png") == expected


def test_touch_on_a_phone(page, show):
    show(ball_job(), size=(390, 844), touch=True)
    assert page.run("return document.documentElement.scrollWidth") == 390

    def offset():
        camera = page.export()["camera"]
        return np.subtract(camera["position"], camera["look_at"])

    page.touch([(0, 0)], [(30, 0)], [(60, 0)])
    turned = offset()
    assert np.degrees(np.arctan2(turned[0], turned[2])) == pytest.approx(6, abs=0.1)
    page.touch([(-60, 0), (60, 0)], [(-45, 0), (45, 0)], [(-30, 0), (30, 0)])
    assert offset() == pytest.approx(2 * turned, rel=1e-3)
    page.touch([(0, 0)])
    assert page.text("picked-name") == "ball"
