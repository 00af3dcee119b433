"""The viewer loses no text, file or camera, and says when it has lost its server."""

import io
import json
import os
import signal
import subprocess
import tarfile
import time
from contextlib import contextmanager

import pytest
from selenium.webdriver.common.keys import Keys

from browser import ball_job, url_of
from image_files import png
from service import fetch
from wire import BUILD, Daemon

pytestmark = pytest.mark.once

RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]
PAINTED = ball_job(color_map="paint.png", unlit=True)


def same_ports(daemon):
    return "--port", daemon.port, "--http-port", daemon.ready["http_port"], "--workers", 1


def type_in_name(page, keys):
    page.click("tab-job")
    page.run("""const area = document.getElementById("job-text");
        const at = area.value.indexOf('"name": "') + 9;
        area.focus(); area.setSelectionRange(at, at)""")
    page.type(*keys)


@contextmanager
def viewing(path, *flags):
    unset = {"DISPLAY", "WAYLAND_DISPLAY", "DEFERD_SERVER"}
    env = {name: value for name, value in os.environ.items() if name not in unset}
    command = [BUILD / "deferctl", "view", path, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as view:
        try:
            yield view, view.stdout.readline().strip()
        finally:
            view.terminate()


def test_work_outlasts_a_reload_a_restart_and_a_hang(page, show, tmp_path):
    with Daemon("--workers", 1) as first:
        show(PAINTED, {"paint.png": png([[GREEN]])}, on=first)
        page.drag(30, 10)
        camera = page.export()["camera"]
    page.until(lambda: "Disconnected" in page.text("notice"))
    page.keys("s")
    assert "Nothing was saved" in page.text("banner")

    with Daemon(*same_ports(first)):
        type_in_name(page, "big")
        text = page.job_text()
        page.driver.refresh()
        page.wait_for_picture()
        assert page.job_text() == text and '"bigball"' in text
        assert page.export()["camera"] == camera and page.middle_colour() == GREEN
        # The next restart is to pass unnoticed, as a quick one does.
        page.run("""const real = window.fetch;
            window.fetch = (url, init) => (url.includes("status") && window.deaf
                ? Promise.resolve(Response.json({})) : real(url, init));
            window.deaf = true""")

    with Daemon(*same_ports(first)) as third:
        page.select("channel", "albedo")
        assert page.middle_colour() == GREEN and not page.shows("notice")
        page.run("""window.deaf = false;
            const {timeout} = AbortSignal;
            AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms / 10)""")
        third.process.send_signal(signal.SIGSTOP)
        try:
            page.until(lambda: "does not answer" in page.text("notice"))
        finally:
            third.process.send_signal(signal.SIGCONT)
        page.until(lambda: not page.shows("notice"))


def test_typing_outlasts_the_job_being_sent_and_another_being_opened(page, show):
    show(ball_job("", unlit=True), valid=False)
    type_in_name(page, "a")
    # A key between the pause's end and the next drawing is the one that an old text would erase.
    page.run("""const real = window.fetch;
        let keys = [..."bc"];
        window.fetch = (url, init) => {
            if (url.includes("render") && keys.length && !window.typed) {
                window.typed = setTimeout(() => (window.typed = 0), 400);
                queueMicrotask(() => document.execCommand("insertText", false, keys.shift()));
            }
            return real(url, init);
        }""")
    page.until(lambda: '"abc"' in page.job_text())
    for key in "de":
        time.sleep(0.45)
        page.type(key)
    assert json.loads(page.job_text()) == ball_job("abcde", unlit=True)

    show(ball_job("other", unlit=True))
    page.click("bring-back")
    assert json.loads(page.job_text()) == ball_job("abcde", unlit=True)


def test_deferctl_view_tells_the_page_everything(page, tmp_path):
    path, texture = tmp_path / "job.json", tmp_path / "paint.png"
    path.write_text(json.dumps(PAINTED))
    texture.write_bytes(png([[RED]]))
    first = Daemon("--workers", 1)
    with viewing(path, "--server", f"127.0.0.1:{first.port}") as (view, url):
        with first:
            page.visit(url)
            page.wait_for_picture()
            assert page.middle_colour() == RED and page.shows("watching")
            page.drag(30, 0)
            camera = page.export()["camera"]
            path.write_text(json.dumps(PAINTED).replace("unlit", "unlitt"))
            page.until(lambda: "material.unlitt" in page.text("banner"))
            path.write_text(json.dumps(PAINTED))
            texture.write_bytes(png([[GREEN]]))
            page.until(lambda: page.middle_colour() == GREEN and not page.shows("banner"))

            page.click("export")
            page["archive-chooser"].send_keys(str(texture))
            page.until(lambda: ".tar" in page.text("save-archive"))
            with tarfile.open(fileobj=io.BytesIO(page.download("job.tar", "save-archive"))) as tar:
                assert tar.extractfile("paint.png").read() == texture.read_bytes()
            page.type(Keys.ESCAPE)

        with Daemon(*same_ports(first)) as second:
            page.until(lambda: any(
                not job.get("error") for job in fetch(second, "GET", "/v1/jobs").json["jobs"]))
            type_in_name(page, "my")
            page.until(lambda: page.shows("watching") and not page.shows("notice"))
            path.write_text(json.dumps(ball_job(color="#0000ff", unlit=True)))
            page.until(lambda: page.shows("load-version"))
            page.wait_for_picture()
            assert '"myball"' in page.job_text() and page.middle_colour() == GREEN
            page.click("load-version")
            page.until(lambda: page.middle_colour() == BLUE)
            assert page.export()["camera"] == camera

            view.kill()
            page.until(lambda: "has ended" in page.text("banner"))
            assert not page.shows("watching")


def test_deferctl_view_with_its_own_daemon(chromium, tmp_path):
    path = tmp_path / "job.json"
    path.write_text(json.dumps(ball_job(color="#ff0000", unlit=True)))
    with viewing(path) as (_, url):
        chromium.visit(url)
        chromium.wait_for_picture()
        chromium.drag(30, 0)
        camera = chromium.export()["camera"]
        chromium.driver.refresh()
        chromium.wait_for_picture()
        assert chromium.export()["camera"] == camera and chromium.shows("watching")
        path.write_text(json.dumps({"scene": {"objects": [{"model": "gone.glb"}]}}))
        chromium.until(lambda: "gone.glb" in chromium.text("notice") + chromium.text("banner"))
    chromium.until(lambda: "deferctl view has ended" in chromium.text("notice"))
    assert not chromium.shows("watching")
    chromium.driver.get("about:blank")
    assert chromium.console_errors() == []


def test_the_token(page):
    with Daemon("--token", "a&b+c", "--workers", 1) as daemon:
        page.visit(url_of(daemon))
        page.until(lambda: "needs its token" in page.text("notice"))
        page.type("x", Keys.ENTER)
        page.until(lambda: "The token is wrong" in page.text("notice"))
        page.type(*"a&b+c", Keys.ENTER)  # over the wrong one
        page.until(lambda: page.shows("empty"))
        page.visit(url_of(daemon, "#token=a%26b%2Bc"))
        page.until(lambda: "demo" in page.texts("#examples button"))
        assert page.driver.current_url == url_of(daemon)
        page.driver.refresh()
        page.until(lambda: page.shows("empty"))
        page.click("tab-job")
        page["job-text"].send_keys('{"width": 8, "height": 8}')
        page.wait_for_picture()
        command = page.export("curl")
        assert "$DEFERD_TOKEN" in command and "a&b" not in command
