"""The viewer in headless Chromium, driven as a user would."""

import base64
import io
import json
import os
import shutil

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

PATIENCE = 60  # seconds; only there to end a test that hangs
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage""".split()


def start_chromium():
    options = webdriver.ChromeOptions()
    if program := shutil.which("chromium"):
        options.binary_location = program
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = shutil.which("chromedriver")
    assert driver, "chromedriver is not on PATH; ./dev test installs it"
    return webdriver.Chrome(service=Service(driver), options=options)


class Page:
    """`page["id"]` is an element."""

    def __init__(self, driver):
        self.driver = driver

    def __getitem__(self, name):
        return self.driver.find_element(By.ID, name)

    def visit(self, url, size=(1366, 768), touch=False):
        self.driver.get("about:blank")
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            width=size[0], height=size[1], deviceScaleFactor=1, mobile=touch,
        )
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=touch)
        self.driver.get(url)

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def console_errors(self):
        return [line["message"] for line in self.driver.get_log("browser")
                if line["level"] == "SEVERE"]

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"return {found}.map((element) => element.textContent)", selector)

    def until(self, condition):
        return WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: condition())

    def redraw(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def settle(self):
        """Waits until the page wants nothing more of the server."""
        self.redraw()
        self.until(lambda: self["stage"].get_attribute("aria-busy") == "false")

    def wait_for_picture(self):
        self.until(lambda: self.texts("#size") != [""] or self["notice"].is_displayed())
        self.settle()
        assert not self["notice"].is_displayed(), self["notice"].text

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

    def select(self, name, value):
        Select(self[name]).select_by_value(value)
        self.settle()

    def keys(self, *keys):
        self.run("document.activeElement.blur()")
        for key in keys:
            webdriver.ActionChains(self.driver).send_keys(key).perform()
            self.redraw()
        self.settle()

    def middle(self):
        box = self["picture"].rect
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def mouse(self, kind, dx, dy, **more):
        """An event at this offset from the middle of the stage."""
        x, y = self.middle()
        self.devtools("Input.dispatchMouseEvent", type=kind, x=x + dx, y=y + dy, **more)

    def drag(self, dx, dy, release=True):
        self.mouse("mousePressed", 0, 0, button="left", clickCount=1)
        for step in (0.25, 0.5, 0.75, 1):
            self.mouse("mouseMoved", dx * step, dy * step, button="left", buttons=1)
        if release:
            self.mouse("mouseReleased", dx, dy, button="left")
            self.settle()

    def touch(self, *steps):
        """Each step lists the fingers' offsets from the middle of the stage."""
        x, y = self.middle()
        kinds = ["touchStart"] + ["touchMove"] * (len(steps) - 1) + ["touchEnd"]
        for kind, fingers in zip(kinds, [*steps, []]):
            points = [{"id": i, "x": x + dx, "y": y + dy} for i, (dx, dy) in enumerate(fingers)]
            self.devtools("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        self.settle()

    def pick(self, dx=0, dy=0):
        """Clicks, and returns the column and row that the page says it hit."""
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, dx, dy, button="left", clickCount=1)
        self.settle()
        return tuple(map(int, self["picked-place"].text.split(",")))

    def values(self, channel):
        row = f"#pixel-values [data-channel={channel}]"
        return [float(text) for text in self.texts(f"{row} td span, {row} .byte")]

    def export(self, kind="json"):
        self.click("export", f"as-{kind}")
        text = self["snippet"].get_property("value")
        self.driver.find_element(By.CSS_SELECTOR, "#export-dialog .close").click()
        return json.loads(text) if kind == "json" else text

    def shown(self):
        """The stage's pixels."""
        url = self.run("return arguments[0].toDataURL()", self["picture"])
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1])))).astype(int)

    def middle_colour(self, dx=0):
        pixels = self.shown()
        return pixels[len(pixels) // 2, pixels.shape[1] // 2 + dx, :3].tolist()
