"""What the viewer shows, exports and says about a picture is what the job renders."""

import io
import json
import subprocess
import tarfile

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys

from browser import BOX, POST, SIZE, ball_job, tiny
from gltf_builder import Gltf
from image_files import png
from urdf_files import arm
from wire import BUILD

pytestmark = pytest.mark.once


def sliding_square():
    gltf = Gltf()
    node = gltf.root(mesh=gltf.mesh(material=gltf.material()))
    gltf.animate(node, "translation", [0, 1], [[0, 0, 0], [3, 0, 0]], name="slide")
    gltf.animate(node, "translation", [0, 0.2], [[0, 0, 0], [0, 2, 0]], name="jump")
    return {"square.glb": gltf.glb()}


def frames_of(client, job, files={}, view=None):
    """The whole sequence, as a program gets it."""
    client.send({"op": "render", "id": 1, "job": client.with_files(job, files)})
    pictures = []
    while (reply := client.receive())[0]["type"] == "frame":
        if reply[0].get("view") == view:
            pictures.append(decoded(reply[1]))
    assert reply[0]["type"] == "done", reply
    return pictures


def decoded(file):
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB")).astype(int)


def assert_shows(page, expected):
    assert abs(page.picture(*expected.shape[1::-1]) - expected).max() <= 1


def test_frame_n_is_the_server_s_frame_n(page, show, client):
    moves = [{"objects": {"box": {"position": [x, 0, 0]}}} for x in range(3)]
    moves[1].update(background="#ff0000", settings={"exposure": 2})
    moves[2].update(camera={"orbit": {"elevation": 60}})
    side = {"orbit": {"azimuth": 80}, "fit": ["post"], "width": 48}
    cases = [
        (tiny(BOX, frames=moves, post=["motion_blur"]), {}, None),
        (tiny({"model": "square.glb"}, frames={"animate": {"fps": 3}}), sliding_square(), None),
        (tiny(BOX, POST, frames={"turntable": 3}), {}, None),
        (tiny(BOX, POST, frames={"spin": 3}, cameras={"front": {}, "2": side}), {}, "2"),
    ]
    for job, files, view in cases:
        expected = frames_of(client, job, files, view)
        assert len(expected) == 3 and abs(expected[1] - expected[2]).max() > 20
        show(job, files)
        if view:  # a name that JavaScript would put first, with its target as the pivot
            assert page["camera"].get_property("value") == "front"
            page.select("camera", view)
        assert_shows(page, expected[0])
        page.keys("b")
        assert_shows(page, expected[2])
        page.fill("frame", 1)
        assert_shows(page, expected[1])
        assert np.array_equal(frames_of(client, page.export(), files), [expected[1]])

    # A pick, too, is of the last case's frame and camera.
    surfaces = np.argwhere((expected[1] != expected[1][0, 0]).any(axis=2))
    middle = surfaces[len(surfaces) // 2] + 0.5 - np.divide(expected[1].shape[:2], 2)
    x, y = page.pick(*middle[::-1] * len(page.shown()) / SIZE[1])
    question = {"op": "pick", "id": 1, "job": job, "frame": 1, "view": view, "x": x, "y": y}
    pick = client.ask(question)["pick"]
    assert page.text("picked-name") == pick["name"]
    assert page.rows("surface")["triangle"] == str(pick["triangle"])


def test_the_user_s_camera_goes_round_with_a_turntable(page, show, client):
    show(tiny(BOX, POST, frames={"turntable": 4}))
    page.keys("n")
    before = page.picture(*SIZE)
    page.keys(Keys.RIGHT, Keys.LEFT)
    assert page["reset-camera"].get_attribute("aria-disabled") == "false"
    assert abs(page.picture(*SIZE) - before).mean() < 0.2


def test_clips_play_joints_boxes_and_flow(page, show, client):
    limit = '<limit lower="0" upper="1.5"/>'
    files = {**sliding_square(), "arm.urdf": arm("revolute", [0, 0, 1], limit)}
    square, robot = {"model": "square.glb"}, {"name": "arm", "model": "arm.urdf", "scale": 3}
    show(tiny(square, robot), files)
    assert page.texts("#clip option")[1:] == ["slide, 1 s", "jump, 0.2 s"]
    page.click("tab-settings")
    page.fill("set-time", 0.5)
    page.select("clip", "0 1")
    assert page.text("frame-count") == "of 6, 0.00 s" and "time" not in page.export()["scene"]
    page.click("play")
    page.until(lambda: page["frame"].get_property("value") != "0")
    page.click("play")
    page.driver.find_element("name", "j").send_keys(Keys.END, "g")  # a slider takes only its keys
    page.until(lambda: not page.shows("stage"))
    page.keys("g")
    page.fill("frame", 2)
    job = tiny({**square, "animation": 1}, {**robot, "joints": {"j": 1.5}}, frames={"animate": {}})
    plain = page.picture(*SIZE)
    assert_shows(page, frames_of(client, job, files)[2])

    frame = client.render({**job, "outputs": ["annotations", "flow"]}, files).frames[2]
    x, y, width, height = json.loads(frame["annotations"].data)[0]["box"]
    before = page.shown()
    page.keys("x")
    marked = (page.shown()[..., :3] == [0x5F, 0xD3, 0x9A]).all(axis=2)
    scale = min(before.shape[1] / SIZE[0], len(before) / SIZE[1])
    left, top = (np.array(before.shape[1::-1]) - np.multiply(SIZE, scale)) / 2
    bottom = round(top + (y + height) * scale)
    columns = np.flatnonzero(marked[bottom - 1:bottom + 1].any(axis=0))
    assert (columns[0] - left) / scale == pytest.approx(x, abs=0.3)
    assert (columns[:int(width * scale)][-1] - left) / scale == pytest.approx(x + width, abs=0.3)

    page.keys("x")
    page.select("channel", "flow")
    assert_shows(page, decoded(frame["flow"].data))
    assert not np.array_equal(plain, page.picture(*SIZE))


def test_what_is_exported_and_saved_is_what_is_shown(page, show, client, tmp_path):
    files = {"paint é.png": png([[[0, 255, 0], [200, 0, 90]]])}
    show(tiny({**BOX, "material": {"color_map": "paint é.png"}}, POST), files)
    page.select("channel", "metallic")
    page.keys("a")
    assert not page.picture(*SIZE).any()  # all 0, which Auto must not make white
    page.fill("black", -1)
    assert_shows(page, frames_of(client, page.export(), files)[0])
    for channel, keys, white in ("position", "", ""), ("normal", "2", "0.5"), ("color", "1", "99"):
        page.select("channel", channel)
        page.keys(*keys)
        if white:
            page.fill("white", white)
        (exported,) = frames_of(client, page.export(), files)
        assert_shows(page, exported)
        assert_shows(page, decoded(page.download(f"{channel}.png", "export", "save-png")))

    page.click("export")
    assert "only beside paint é.png" in page.text("needed-files")
    with tarfile.open(fileobj=io.BytesIO(page.download("job.tar", "save-archive"))) as archive:
        archive.extractall(tmp_path / "elsewhere")
    server = f"127.0.0.1:{client.socket.getpeername()[1]}"
    command = [BUILD / "deferctl", "render", "job.json", "-o", "out.png", "--server", server]
    subprocess.run(command, cwd=tmp_path / "elsewhere", check=True)
    assert np.array_equal(decoded((tmp_path / "elsewhere/out.png").read_bytes()), exported)


def test_a_comparison_with_the_job_as_written_counts_one_component_of_surfaces(page, show, render):
    files = {"bumps.png": png([[[128, 128, 255], [128, 220, 200]]] * 2)}
    jobs = [tiny({"shape": "box", "material": {"normal_map": "bumps.png", **flat}},
                 camera={"position": [0, 0, 3], "look_at": [0, 0, 0]}, outputs=["normal:npy"])
            for flat in ({"mapping": "flat"}, {})]
    a, b = (render(job, files)["normal"] for job in jobs)
    show(jobs[1], files)
    page.click("tab-settings")
    for name, value in ("channel", "normal"), ("set-mapping", "flat"):
        page.select(name, value)
    page.select("compare", "mapping=as written")
    page.keys("d")
    shares = []
    for component in 1, 2, 3:
        page.keys(str(component))
        told = page.text("readout")
        shares.append(0 if "identical" in told else float(told.split(": ")[1].split("%")[0]))
    assert shares == pytest.approx(100 * (a != b)[a.any(axis=2)].mean(axis=0), rel=0.005)
    assert max(shares) > 30


def test_what_cannot_be_done_gets_a_message(page, show, tmp_path):
    show(tiny(BOX))
    (tmp_path / "chair.blend").write_bytes(b"BLENDER")
    page.choose_files(tmp_path / "chair.blend")
    page.until(lambda: "chair.blend" in page.text("banner") and "glTF" in page.text("banner"))
    text = json.dumps(tiny({**BOX, "name": "boîte"}), ensure_ascii=False)
    for encoding in "latin-1", "utf-16":
        (tmp_path / f"{encoding}.json").write_text(text, encoding)
    page.choose_files(tmp_path / "latin-1.json")
    page.until(lambda: "latin-1.json is not UTF-8" in page.text("banner"))
    page.choose_files(tmp_path / "utf-16.json")
    page.until(lambda: page.job_text() == text)
    page.wait_for_picture()
    page.click("tab-job")
    page["job-text"].send_keys("}")
    page.until(lambda: page.shows("notice"))
    page.click("export")
    assert "has a fault" in page.text("export-note")


def test_the_keyboard(page, show):
    show(tiny(BOX, camera={"position": [0, 0, 4], "look_at": [0, 0, 0]}))
    page.keys("l")
    slow = page.export()["camera"]["look_at"][0]
    page.keys("l", shift=True)
    assert slow > 0 and page.export()["camera"]["look_at"][0] == pytest.approx(5 * slow, rel=1e-3)

    page.keys("p", *"++++")
    page.keys(Keys.RIGHT, Keys.RIGHT, shift=True)
    assert page.picked() == (52, 18)
    assert 48 < page.pick(0, 0)[0] <= 52  # the view has followed

    page.keys("g", Keys.RIGHT)
    second = page.focused()
    page.type(Keys.DOWN, Keys.UP, Keys.ENTER)
    assert page["channel"].get_property("value") == page.focused() == second == "albedo"
    page.run("document.querySelector('#components button').focus()")
    page.type(Keys.ENTER)
    assert page.texts("#components [aria-pressed=true]") == [page.focused()] == ["R"]


def test_a_reduced_job_reports_pixels_of_the_full_size(page, show):
    show({**ball_job(), "width": 8192, "height": 1024, "scene": {}})
    assert "reduced" in page.text("size")
    column, row = page.hover(0, 0)
    assert abs(column - 4096) < 16 and abs(row - 512) < 16
