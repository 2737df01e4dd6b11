"""The pages on a phone: real touches, and text that is measured."""

import numpy as np
import pytest
from pictures.page_helpers import Plot, centre, chromium, fields, opened

import gd_regression as gd

YEARS = np.arange(1980.0, 2020)
TABLE = {"year of the measurement": YEARS, "carbon dioxide": 1e5 * (338 + 1.8 * (YEARS - 1980) + np.sin(YEARS))}
FAULTS = """() => {
  document.querySelectorAll("details").forEach(each => each.open = true);
  document.querySelectorAll(".transport, .dial, .score").forEach(each => each.style.position = "static");
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), words = [], faults = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement;
    if (parent.closest("svg, script, select, pre, noscript") || !parent.checkVisibility()) continue;
    for (const word of node.data.matchAll(/-?\\d[\\d.,]*(e-?\\d+)?|[^\\s\\d-]+/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const boxes = [...range.getClientRects()].filter(box => box.width);
      if (boxes.length > 1 && /\\d/.test(word[0])) faults.push(`broken: ${word[0]}`);
      words.push(...boxes.map(box => [word[0], box]));
    }
  }
  words.forEach(([word, a], place) => {
    if (a.left < 0 || a.right > document.documentElement.clientWidth) faults.push(`cut off: ${word}`);
    for (const [other, b] of words.slice(0, place)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      if (across > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4) faults.push(`${word} over ${other}`);
    }
  });
  return words.length > 100 ? faults : ["next to no text"];
}"""


def phone(browser, path, width=360):
    return opened(browser, path, viewport={"width": width, "height": 740}, has_touch=True, is_mobile=True)


def swipe(page, start, by):
    """Returns how far the page scrolled."""
    finger, before = page.context.new_cdp_session(page), page.evaluate("scrollY")
    for kind, share in [("touchStart", 0), *(("touchMove", share) for share in (0.25, 0.5, 0.75, 1))]:
        point = {"x": start[0] + share * by[0], "y": start[1] + share * by[1]}
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return page.evaluate("scrollY") - before


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    entries = [
        {"lr": 0.3, "name": "a rate that is about right for these data"},
        {"lr": 1.3, "schedule": "cosine"},
        {"lr": 9},
    ]
    result = gd.run(TABLE, runs=entries, scale="standard", steps=150)
    return result.animation.save(tmp_path_factory.mktemp("page") / "report.html")


@pytest.mark.parametrize("width", [360, 390])
def test_no_text_is_overprinted_cut_off_or_broken(browser, report, width):
    with phone(browser, report, width) as page:
        page.fill("#player .scrub", "30")
        page.locator("#hand input").last.fill("-98765432")
        assert page.evaluate(FAULTS) == []
        assert page.locator("#player .scrub").bounding_box()["width"] > 0.85 * width
        assert page.locator(".outcome code span:visible", has_text="--scale standard").count() == 1
        assert page.locator(".comparison tr:last-child td:visible").count() == 7


def test_fits_page_suits_a_phone(browser, tmp_path):
    gd.fit("houses", test_size=0.2, at="1500,3,10,Urban", lr=0.1, scale="standard", out=tmp_path / "fit")
    with phone(browser, tmp_path / "fit" / "report.html") as page:
        assert page.evaluate(FAULTS) == []


def test_a_finger_drags_the_line_and_scrolls_the_rest(browser, report):
    with phone(browser, report) as page:
        fit, handles = Plot(page, "hand", 0), page.locator(".handle")
        for target in (handles.first, handles.nth(1), page.locator(".grip"), handles.last):
            before, start = fields(page), centre(target)
            assert swipe(page, start, (0, -50)) == 0
            assert centre(target)[1] == pytest.approx(start[1], abs=60)
            assert fields(page)[0] != before[0]
            assert 0 <= page.locator(".score").bounding_box()["y"] < 740
        assert handles.last.evaluate("handle => handle === document.activeElement")

        before, (x, y) = fields(page), centre(fit.marks)
        assert swipe(page, (x - 150, y + 140), (0, -100)) > 0
        assert (fields(page) == before).all()


def test_the_hand_frames_the_data_and_not_zero(browser, report):
    with phone(browser, report) as page:
        heights = page.evaluate(
            """() => [...document.querySelector("#hand .sticks").getAttribute("d").matchAll(/,([\\d.]+)V/g)]
                .map(found => Number(found[1]))"""
        )
        window = page.get_attribute(f"#{page.get_attribute('#hand .marks', 'data-window')} rect", "height")
        assert np.ptp(heights) > 0.75 * float(window)
