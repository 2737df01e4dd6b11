"""Open pages in Debian's Chromium, and read what they show."""

import json
import os
import re
import shutil
import zlib
from base64 import b64decode
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    assert path, "Chromium must be installed in CI"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def opened(browser, path, **options):
    """The page, which must cause no error, no message on the console and no request for anything but itself."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}, "reduced_motion": "reduce"} | options)
    context.set_default_timeout(15_000)
    page, trouble = context.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda ask: ask.url.startswith((path.as_uri(), "data:", "blob:")) or trouble.append(ask.url))
    try:
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True):
            (page.main_frame.child_frames or [page])[-1].wait_for_selector("body.live")
        yield page
    finally:
        context.close()
    assert trouble == []


def packed(html):
    return json.loads(zlib.decompress(b64decode(re.search(r'id="packed">(.*?)</script>', html)[1])))


def numbers(text):
    return [float(word) for word in re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", text.replace("−", "-"))]


def step(page, figure="player"):
    return float(page.input_value(f"#{figure} .counter input").replace(",", ""))


def go_to(page, moment):
    page.fill("#player .counter input", str(moment))
    page.keyboard.press("Enter")


def centre(locator):
    locator.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def fields(page):
    return np.array([float(field.input_value()) for field in page.locator("#hand input").all()])


class Plot:
    """One panel on screen. Places become values by its own tick marks and labels, as a reader would have it."""

    def __init__(self, page, figure, place):
        self.marks = page.locator(f"#{figure} .marks").nth(place)
        name = self.marks.get_attribute("data-window").removesuffix("-window")
        ticks = page.evaluate(
            """name => [...document.querySelectorAll(`#${name} text`)].flatMap(text => {
                const tick = text.parentNode.previousElementSibling?.querySelector(":scope > g > use");
                if (!tick || text.parentNode.parentNode.querySelectorAll("text").length > 1) return [];
                return [[text.style.textAnchor, text.textContent, tick.x.baseVal.value, tick.y.baseVal.value]];
            })""",
            name,
        )
        self.lines = []
        for side, anchor in enumerate(("middle", "end")):
            own = [tick for tick in ticks if tick[0] == anchor]
            values = [numbers(tick[1].replace(",", ""))[0] for tick in own]
            self.lines.append(np.polyfit([tick[2 + side] / 0.72 for tick in own], values, 1))
        self.pixel = np.abs([line[0] for line in self.lines])

    def values(self, selector):
        """The points of a mark, in the data's units."""
        places = np.reshape(numbers(self.marks.locator(selector).get_attribute("d")), (-1, 2))
        return np.column_stack([np.polyval(line, at) for line, at in zip(self.lines, places.T, strict=True)])

    def on_screen(self, *values):
        self.marks.scroll_into_view_if_needed()
        box, zoom = self.marks.bounding_box(), self.marks.evaluate("svg => svg.getScreenCTM().a")
        places = ((value - shift) / slope for value, (slope, shift) in zip(values, self.lines, strict=True))
        return [box[side] + zoom * place for side, place in zip("xy", places, strict=True)]

    def shows_point(self, selector, point):
        return (np.abs(self.values(selector)[-1] - point) < 0.3 * self.pixel).all()

    def shows_line(self, selector, intercept, slope):
        x, y = self.values(selector).T
        return (np.abs(intercept + slope * x - y) < 0.3 * (self.pixel[1] + abs(slope) * self.pixel[0])).all()
