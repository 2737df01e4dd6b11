"""Rebuild the pictures of the manual: `make pictures`."""

from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import gd_regression as gd

PICTURES = Path(__file__).parent / "pictures"


def shrink(path: Path) -> None:
    with Image.open(path) as still:
        still.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(path, optimize=True)


def shoot_playground(path: Path) -> Path:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 890})
        page.goto(gd.playground().save(Path(folder, "playground.html")).as_uri())
        page.wait_for_selector("body[data-ready]", timeout=120_000)
        page.click("#pin")
        page.fill("#lr", "0.01")
        page.keyboard.press("Enter")
        page.locator("#moment").fill("4")
        page.wait_for_selector("#remedy:enabled", timeout=120_000)
        page.click("h1")
        page.screenshot(path=path)
    return path


gd.animate("learning_rates").save(PICTURES / "learning_rates.gif")
for lesson in ("four_regimes", "first_steps", "feature_scaling"):
    shrink(gd.animate(lesson).save(PICTURES / f"{lesson}.png"))
shrink(shoot_playground(PICTURES / "playground.png"))
