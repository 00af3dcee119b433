"""The viewer loses no text, file or camera, and says when it has lost its server."""

import io
import json
import os
import signal
import socket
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


@pytest.fixture
def restartable():
    """Starts daemons on the same two ports, which no other test is given in between."""
    with socket.socket() as tcp, socket.socket() as http:
        for holder in tcp, http:
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
        ports = "--port", tcp.getsockname()[1], "--http-port", http.getsockname()[1]
        yield lambda: Daemon(*ports, "--workers", 1)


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


def test_work_outlasts_a_reload_a_restart_and_a_hang(page, show, restartable):
    with restartable() as first:
        show(PAINTED, {"paint.png": png([[GREEN]])}, on=first)
        page.drag(30, 10)
        camera = page.export()["camera"]
    page.until(lambda: "Disconnected" in page.text("notice"))
    page.keys("s")
    assert "Nothing was saved" in page.text("banner")

    with restartable():
        type_in_name(page, "big")
        text = page.job_text()
        page.reload()
        page.wait_for_picture()
        assert page.job_text() == text and '"bigball"' in text
        assert page.export()["camera"] == camera and page.middle_colour() == GREEN
        # The next restart is to pass unnoticed, as a quick one does.
        page.run("""const real = window.fetch;
            window.fetch = (url, init) => (url.includes("status") && window.deaf
                ? Promise.resolve(Response.json({asked: ++window.deaf})) : real(url, init));
            window.deaf = 1""")
        page.until(lambda: page.run("return window.deaf > 1"))  # so no real one is under way

    with restartable() as third:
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


def test_a_page_that_is_slow_itself_says_that_it_is_busy_and_blames_no_server(page, show, tmp_path):
    show(ball_job(color="#ff0000", unlit=True))
    page.run("""const real = window.fetch, {timeout} = AbortSignal;
        window.states = [];
        new MutationObserver(() => states.push(document.body.dataset.connection))
            .observe(document.body, {attributeFilter: ["data-connection"]});
        AbortSignal.timeout = () => ((AbortSignal.timeout = timeout), AbortSignal.abort());
        window.fetch = (url, init) => {
            window.askedAgain ||= url.includes("status") && window.late && !init.signal.aborted;
            window.late ||= url.includes("status") && init.signal.aborted;
            return real(url, init);
        };
        const read = Blob.prototype.arrayBuffer;
        Blob.prototype.arrayBuffer = function () {
            return new Promise((go) => (window.finishReading = go)).then(() => read.call(this));
        }""")
    (tmp_path / "blue.json").write_text(json.dumps(ball_job(color="#0000ff", unlit=True)))
    page.choose_files(tmp_path / "blue.json")
    page.until(lambda: page.run("return window.askedAgain"))
    page.until(lambda: page.text("activity") == "Reading the files")
    page.run("finishReading()")
    page.settle()
    assert page.middle_colour() == BLUE and set(page.run("return states")) == {"online"}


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


def test_deferctl_view_tells_the_page_everything(page, restartable, tmp_path):
    path, texture = tmp_path / "job.json", tmp_path / "paint.png"
    path.write_text(json.dumps(PAINTED))
    texture.write_bytes(png([[RED]]))
    first = restartable()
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

        with restartable() as second:
            page.until(lambda: any(
                job["state"] == "done" for job in fetch(second, "GET", "/v1/jobs").json["jobs"]))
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


@pytest.mark.parametrize("page", ["chromium"], indirect=True)
def test_deferctl_view_with_its_own_daemon(page, tmp_path):
    path = tmp_path / "job.json"
    path.write_text(json.dumps(ball_job(color="#ff0000", unlit=True)))
    with viewing(path) as (_, url):
        page.visit(url)
        page.wait_for_picture()
        page.drag(30, 0)
        camera = page.export()["camera"]
        page.reload()
        page.wait_for_picture()
        assert page.export()["camera"] == camera and page.shows("watching")
        path.write_text(json.dumps({"scene": {"objects": [{"model": "gone.glb"}]}}))
        page.until(lambda: "gone.glb" in page.text("notice") + page.text("banner"))
    page.until(lambda: "deferctl view has ended" in page.text("notice"))
    assert not page.shows("watching")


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
