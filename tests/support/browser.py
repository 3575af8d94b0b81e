"""Works a page in Chromium as a reader does, at a desk or on a phone."""

import os
import shutil

import pytest

DESK, PHONE = (1280, 720), (360, 740)
_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


@pytest.fixture(scope="module")
def reader():
    """.ci/run installs Chromium, and refuses to go on without it."""
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom it has no sandbox
    for flag in (*_FLAGS, *["--no-sandbox"] * is_root):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield Reader(browser)


class Reader:
    def __init__(self, browser):
        self.browser, self.size = browser, DESK

    def open(self, path, size=DESK):
        self.size, is_phone = size, size == PHONE
        screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": is_phone}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": is_phone})
        self.medium("screen")
        self.browser.get("about:blank")
        self.browser.get(path.as_uri())

    def medium(self, name):
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": name})

    def ask(self, script, *arguments):
        return self.browser.execute_script(f"return {script}", *arguments)

    @property
    def text(self):
        return self.ask("document.body.innerText")

    def seen(self, selector):
        script = "[...document.querySelectorAll(arguments[0])].filter(it => it.checkVisibility())"
        return self.ask(script, selector)

    def is_on_screen(self, element):
        box = self.ask("arguments[0].getBoundingClientRect()", element)
        return 0 <= box["top"] < box["bottom"] <= self.size[1]

    def press(self, *keys):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.browser).send_keys(*(getattr(Keys, it, it) for it in keys)).perform()

    def tap(self, element, across=0.5):
        self.ask("arguments[0].scrollIntoView({block: 'center'})", element)
        box = self.ask("arguments[0].getBoundingClientRect()", element)
        at = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        for kind, points in (("touchStart", [at]), ("touchEnd", [])):
            touch = {"type": kind, "touchPoints": points}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        self.ask("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def faults(self):
        """What no page may do: fail, fetch anything, spill sideways, or show a wordless picture."""
        found = [entry["message"] for entry in self.browser.get_log("browser")]
        found += self.ask("performance.getEntriesByType('resource').map(it => it.name)")
        if (width := self.ask("document.documentElement.scrollWidth")) > self.size[0]:
            found.append(f"it is {width} pixels wide")
        for picture in self.seen("img"):
            self.ask("arguments[0].decode()", picture)
            if len(picture.get_attribute("alt").split()) < 4:
                found.append("a picture has no words")
        return found
