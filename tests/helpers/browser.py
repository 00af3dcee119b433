"""The viewer in headless Chromium and Firefox, driven as a user would."""

import base64
import io
import json
import os
import re
import shutil
import time
from contextlib import contextmanager, suppress
from urllib.parse import urljoin

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.remote.command import Command
from selenium.webdriver.support.ui import Select

PATIENCE = 120  # seconds; only there to end a test that hangs
WINDOW = (1100, 680)
CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --disable-dev-shm-usage
    --force-prefers-reduced-motion --disable-extensions --disable-breakpad
    --disable-site-isolation-trials --disable-features=BackForwardCache,RenderDocument
    --in-process-gpu --enable-features=NetworkServiceInProcess2""".split()

SIZE = (64, 36)
BOX = {"name": "box", "shape": "box", "material": {"color": "#c86432"}}
POST = {"name": "post", "shape": "box", "position": [2, 0, 1], "scale": [0.3, 2, 0.3]}


def tiny(*objects, scene={}, **fields):
    scene = {"objects": objects, "background": "#203040", **scene}
    width, height = SIZE
    return {"width": width, "height": height, "settings": {"samples": 1}, "scene": scene, **fields}


def url_of(daemon, fragment=""):
    return f"http://127.0.0.1:{daemon.ready['http_port']}/{fragment}"


def ball_job(name="ball", **material):
    ball = {"name": name, "shape": "sphere", "material": material}
    return {"width": 160, "height": 90, "settings": {"samples": 1}, "scene": {"objects": [ball]}}


class Page:
    """A browser with its one tab. `page["id"]` is an element."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        driver.set_script_timeout(PATIENCE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def __getitem__(self, name):
        return self.driver.find_element(By.ID, name)

    def visit(self, url):
        """As in a new tab, which has no job to bring back."""
        self.driver.get(urljoin(url, "icon.svg"))
        self.run("sessionStorage.clear()")
        # Firefox drops a move to where it last had the pointer, even on an earlier page.
        self.driver.execute(Command.W3C_CLEAR_ACTIONS)
        self.driver.get(url)

    def reload(self):
        """Once the page has stored its files, and so would not ask first."""
        self.until(lambda: self.run(
            "return dispatchEvent(new Event('beforeunload', {cancelable: true}))"))
        self.driver.refresh()

    @contextmanager
    def without_errors(self):
        """Those of leaving a page, which cuts off its requests and its storing, are no test's."""
        self.console_errors()
        try:
            yield self
            errors = self.console_errors()
        finally:
            self.driver.get("about:blank")
        assert errors == []

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def job_text(self):
        return self.run("return document.getElementById('job-text').value")

    def focused(self):
        return self.run("const one = document.activeElement; return one.id || one.textContent")

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"return {found}.map((element) => element.textContent)", selector)

    def until(self, condition):
        """Asks ever more rarely, since each question is work for the browser."""
        start = time.monotonic()
        while not (found := condition()):
            waited = time.monotonic() - start
            assert waited < PATIENCE, self.texts("#notice-title, #notice-detail, #banner-text")
            time.sleep(min(0.04 + waited / 3, 1))
        return found

    def shows(self, name):
        return self.run("return document.getElementById(arguments[0]).checkVisibility()", name)

    def text(self, name):
        """What the user can read in an element."""
        return self.run("""const found = document.getElementById(arguments[0]);
            return found.checkVisibility() ? found.innerText : "";""", name)

    def redraw(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def settle(self):
        """Waits until the page wants nothing more of the server."""
        self.driver.execute_async_script("""const stage = document.getElementById("stage");
            const look = () => (stage.ariaBusy === "true" ? setTimeout(look, 20) : arguments[0]());
            requestAnimationFrame(() => requestAnimationFrame(look))""")

    def wait_for_picture(self):
        self.until(lambda: self.texts("#size") != [""] or self.shows("notice"))
        self.settle()
        assert not (notice := self.text("notice")), notice

    def choose_files(self, *paths):
        self.until(lambda: self.run("return document.body.dataset.connection") == "online")
        self["chooser"].send_keys("\n".join(map(str, paths)))
        self.redraw()

    def click(self, *names):
        for name in names:
            self[name].click()
            self.redraw()

    def press(self, label):
        self.driver.find_element(By.XPATH, f"//button[normalize-space()='{label}']").click()
        self.redraw()

    def fill(self, name, text):
        self[name].send_keys(Keys.CONTROL, "a")
        self[name].send_keys(str(text), Keys.ENTER)
        self.settle()

    def select(self, name, value):
        Select(self[name]).select_by_value(value)
        self.settle()

    def perform(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.driver.execute(Command.W3C_ACTIONS, {"actions": [source]})

    def type(self, *keys, shift=False):
        """Into whatever has the focus."""
        for key in keys:
            held = [Keys.SHIFT] * shift + [key]
            self.perform("key", [{"type": "keyDown", "value": one} for one in held]
                         + [{"type": "keyUp", "value": one} for one in reversed(held)])
            self.redraw()

    def keys(self, *keys, shift=False):
        self.run("document.activeElement.blur()")
        self.type(*keys, shift=shift)
        self.settle()

    def middle(self):
        box = self["picture"].rect
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def mouse(self, *steps):
        """Each step is "Down", "Up", or an offset from the middle of the stage to move to."""
        x, y = self.middle()
        self.perform("pointer", [
            {"type": f"pointer{step}", "button": 0} if isinstance(step, str)
            else {"type": "pointerMove", "x": int(x + step[0]), "y": int(y + step[1])}
            for step in steps
        ])

    def drag(self, dx, dy, release=True):
        self.mouse((0, 0), "Down", *[(dx * part, dy * part) for part in (0.25, 0.5, 0.75, 1)])
        if release:
            self.mouse("Up")
            self.settle()

    def hover(self, dx, dy):
        """Returns the column and row that the status line gives for the pointer's place."""
        self.mouse((dx, dy))
        place = self.until(lambda: re.match(r"(\d+), (\d+):", self.text("readout")))
        return tuple(map(int, place.groups()))

    def pick(self, dx=0, dy=0):
        """Clicks, and returns the column and row that the page says it hit."""
        self.mouse((dx, dy), "Down", "Up")
        self.settle()
        return self.picked()

    def picked(self):
        return tuple(map(int, self.text("picked-place").split(",")))

    def download(self, name, *clicks):
        """A browser makes and renames files on the way, so only the whole size tells the end."""
        self.run("""const real = URL.createObjectURL;
            window.offered = 0;
            URL.createObjectURL = (file) => ((window.offered = file.size), real(file))""")
        self.click(*clicks)
        path, size = self.downloads / name, self.until(lambda: self.run("return window.offered"))

        def is_whole():
            with suppress(FileNotFoundError):
                return list(self.downloads.iterdir()) == [path] and path.stat().st_size == size

        self.until(is_whole)
        content = path.read_bytes()
        path.unlink()
        return content

    def values(self, channel):
        row = f"#pixel-values [data-channel={channel}]"
        return [float(text) for text in self.texts(f"{row} td span, {row} .byte")]

    def rows(self, table):
        return dict(zip(self.texts(f"#{table} th"), self.texts(f"#{table} td")))

    def export(self, kind="json"):
        text = self.run("""const byId = (id) => document.getElementById(id);
            for (const id of ["export", arguments[0]]) byId(id).click();
            byId("export-dialog").close();
            return byId("snippet").value""", f"as-{kind}")
        return json.loads(text) if kind == "json" else text

    def shown(self):
        """The stage's pixels."""
        url = self.run("return arguments[0].toDataURL()", self["picture"])
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))).astype(int)

    def middle_colour(self, dx=0):
        return self.run("""const canvas = document.getElementById("picture");
            const x = (canvas.width >> 1) + arguments[0], y = canvas.height >> 1;
            return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)]""", dx)

    def picture(self, width, height):
        """The job's own pixels, as RGB. The stage must show each at least three times as large."""
        pixels = self.shown()
        scale = min(pixels.shape[1] / width, len(pixels) / height)
        rows, columns = (
            (room / 2 + (np.arange(side) + 0.5 - side / 2) * scale).astype(int)
            for room, side in zip(pixels.shape, (height, width))
        )
        return pixels[np.ix_(rows, columns)][..., :3]


class Chromium(Page):
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        # Not Debian's script of that name, which would be killed in the browser's place.
        shell = shutil.which("chromium-headless-shell", path="/usr/lib/chromium")
        if program := shell or shutil.which("chromium"):
            options.binary_location = program
        for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        driver = shutil.which("chromedriver")
        assert driver, "chromedriver is not on PATH; ./dev test installs it"
        super().__init__(webdriver.Chrome(service=ChromiumService(driver), options=options), folder)
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def visit(self, url, size=WINDOW, touch=False):
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            width=size[0], height=size[1], deviceScaleFactor=1, mobile=touch,
        )
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=touch)
        super().visit(url)

    def console_errors(self):
        """But for those that the browser logs when a daemon is gone."""
        return [line["message"] for line in self.driver.get_log("browser")
                if line["level"] == "SEVERE" and "net::ERR_" not in line["message"]
                and "favicon.ico" not in line["message"]]

    def touch(self, *steps):
        """Each step lists the fingers' offsets from the middle of the stage."""
        x, y = self.middle()
        kinds = ["touchStart"] + ["touchMove"] * (len(steps) - 1) + ["touchEnd"]
        for kind, fingers in zip(kinds, [*steps, []]):
            points = [{"id": i, "x": x + dx, "y": y + dy} for i, (dx, dy) in enumerate(fingers)]
            self.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        self.settle()


class Firefox(Page):
    def __init__(self, folder, geckodriver):
        downloads, self.log, self.lines_read = folder / "downloads", folder / "log", 0
        downloads.mkdir()
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
        options.add_argument("--headless")
        for name, value in {
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
            "dom.ipc.processPrelaunch.enabled": False,
            "ui.prefersReducedMotion": 1,
            "fission.autostart": False,  # or else each visit starts a process
        }.items():
            options.set_preference(name, value)
        environment = {**os.environ, "HOME": str(folder)}
        service = FirefoxService(str(geckodriver), log_path=str(self.log), env=environment)
        super().__init__(webdriver.Firefox(service=service, options=options), downloads)
        self.driver.set_window_size(WINDOW[0], WINDOW[1] + 86)  # with its toolbars

    def console_errors(self):
        lines = self.log.read_text(errors="replace").splitlines()[self.lines_read:]
        self.lines_read += len(lines)
        return [line for line in lines if line.startswith("JavaScript error: http://127.0.0.1")
                and "due to page navigation" not in line]
