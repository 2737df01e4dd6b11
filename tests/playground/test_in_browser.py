"""The playground in Chromium, with the network off. Python takes seconds to start, so one visit makes every check."""

import json
import os
import re
import shlex
import shutil

import numpy as np
import pytest
from pictures.page_helpers import centre, chromium, numbers, opened
from playground.asking import RIGHT
from playwright.sync_api import expect

import gd_regression as gd
from gd_regression.cli.main import main
from gd_regression.pictures.playground.page import own_files

NAME = "</script><img src=x onerror=alert(1)>"
PATIENCE = 120_000
COMPILE_ALL = """\
import pathlib, gd_regression
files = list(pathlib.Path(gd_regression.__file__).parent.rglob("*.py*"))
print("compiled", len([compile(file.read_bytes(), file, "exec") for file in files if file.suffix != ".pyc"]), "files")
"""


def test_a_visit(tmp_path, monkeypatch, capsys):
    if not shutil.which("npm") and "CI" not in os.environ:
        pytest.skip("npm is not installed")
    monkeypatch.chdir(tmp_path)
    path = gd.playground({NAME: [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}, title=NAME).save(tmp_path / "page.html")
    assert path.stat().st_size < 18e6
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "offline": True, "color_scheme": "dark"}
    with chromium() as browser, opened(browser, path, **phone) as page:
        page.set_default_timeout(PATIENCE)
        shows_a_picture_while_it_loads(page)
        a_finger_drags_a_point(page)
        keys_add_and_remove_a_point(page)
        the_remedy_mends_a_run(page)
        a_refused_pair_says_why(page)
        its_numbers_are_the_commands(page, tmp_path, capsys)
        a_planted_bug_is_named(page)
        its_own_python_compiles_every_file(page)
        a_link_brings_all_back_and_runs_nothing(page)
        pasted_classes_are_fitted(page)
        a_challenge_marks_itself(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        an_endless_loop_stops_and_nothing_is_lost(page)


def comes_to_say(page, selector, words):
    expect(page.locator(selector)).to_contain_text(words, timeout=PATIENCE)


def points(page):
    return page.evaluate("import('store.js').then(({ state }) => [state.x, state.y])")


def enter(page, selector, value):
    page.fill(selector, value)
    page.keyboard.press("Enter")


def shows_a_picture_while_it_loads(page):
    assert page.locator("#loading progress").is_visible()
    assert page.locator("#data .point").count() == 5
    assert numbers(page.inner_text("#exact"))[:2] == [2.2, 0.6]
    page.wait_for_selector("body[data-ready]")
    assert page.inner_text("h1") == page.locator("#data .label").first.text_content() == NAME
    assert "NumPy Developers" in page.text_content("#licences")


def a_finger_drags_a_point(page):
    x, y = centre(page.locator("#data .point").nth(2))
    scrolled, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    for kind, drop in (("touchStart", 0), ("touchMove", 30), ("touchMove", 80)):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x + 8, "y": y + drop}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#exact")).not_to_contain_text("2.2 + 0.6")
    xs, ys = points(page)
    assert (xs[2], ys[2], len(xs)) == (pytest.approx(3, abs=0.03), pytest.approx(3.8, abs=0.4), 5)
    assert page.evaluate("scrollY") == scrolled
    comes_to_say(page, "#exact", f"= {np.polyfit(xs, ys, 1)[1]:.6g} + ")


def keys_add_and_remove_a_point(page):
    before = points(page)
    page.locator("#data .plot").press("+")
    added = points(page)[1][5]
    page.keyboard.press("ArrowUp")
    assert points(page)[1][5] > added
    page.keyboard.press("Delete")
    assert points(page) == before


def the_remedy_mends_a_run(page):
    enter(page, "#lr", "0.5")
    comes_to_say(page, "#judged .verdict", "diverged")
    legs = page.locator("#map .line:not(.ahead)").get_attribute("d").count("L")
    assert 0 < legs < 10  # the rest lie far outside, and none of them may be drawn across the map
    page.click("#remedy")
    comes_to_say(page, "#judged .verdict", "converged")


def a_refused_pair_says_why(page):
    page.click("#more summary")
    page.select_option("[name=optimizer]", "newton")
    comes_to_say(page, "#finding", "Arrived at step 1 ")
    page.select_option("[name=loss]", "mae")
    comes_to_say(page, "#trouble", "--optimizer newton cannot be used with --loss mae")
    assert not page.is_visible("#judged")
    page.select_option("[name=loss]", "mse")
    page.wait_for_selector("#trouble", state="hidden")
    page.select_option("[name=optimizer]", "gd")
    expect(page.locator("#lr")).not_to_have_value("1", timeout=PATIENCE)
    comes_to_say(page, "#judged:not(.stale) .verdict", "converged")


def its_numbers_are_the_commands(page, folder, capsys):
    page.click("#pin")
    page.select_option("[name=optimizer]", "adam")
    enter(page, "[name=steps]", "40")
    enter(page, "[name=batch_size]", "2")
    page.locator("#map .plot").tap(position={"x": 120, "y": 60})
    page.click("#share > summary")
    comes_to_say(page, "#command", "--start")
    with page.expect_download() as download:
        page.click("#table a")
    download.value.save_as(folder / "points.csv")
    assert main([*shlex.split(page.inner_text("#command"))[1:], "--json", "--no-pictures"]) == 0
    (run,) = json.loads(capsys.readouterr().out)["runs"]
    assert (run["optimizer"], run["steps"], run["batch_size"]) == ("adam", 40, 2)
    end = page.evaluate("import('store.js').then(({ picture }) => picture.runs[0].path.at(-1))")
    assert end == pytest.approx([run["intercept"], run["coefficients"]["x"]], rel=1e-12)
    comes_to_say(page, "#judged:not(.stale) .verdict", run["verdict"])
    page.click("#pins .recall")
    page.click(".forward")
    comes_to_say(page, "#update", "Update 1, from a = 0, b = 0")
    assert page.locator("#map .arrow").count() == 1


def a_planted_bug_is_named(page):
    page.click("#own > summary")
    page.fill("#code", RIGHT.replace("error * x", "error"))
    page.click("#run")
    comes_to_say(page, "#review", "Finding: missing-x")
    assert page.locator("#theirs .dot").count() == 2


def its_own_python_compiles_every_file(page):
    """It is older than ours, and a file that is imported late would otherwise fail in a student's hands."""
    page.fill("#code", COMPILE_ALL)
    page.click("#run")
    page.wait_for_selector("#review .trouble")  # it leaves no history
    assert page.text_content("#printed") == f"compiled {len(list(own_files()))} files\n", page.inner_text("#review")


def a_link_brings_all_back_and_runs_nothing(page):
    before, old = points(page), page.inner_text("#link")
    page.fill("#code", "print('it ran')")
    expect(page.locator("#link")).not_to_have_text(old)
    page.wait_for_timeout(400)  # the link follows a pause in typing
    link = page.inner_text("#link")
    page.select_option("#example", "ten-points")
    comes_to_say(page, "#pins", re.compile("^$"))
    page.fill("#code", "")
    page.wait_for_url(lambda address: address != link)
    page.go_back()
    comes_to_say(page, "#example :checked", "your own")
    assert page.url == link
    expect(page.locator("#code")).to_have_value("print('it ran')")
    assert points(page) == before
    comes_to_say(page, "#pins .verdict", "converged")  # the Python that would have run it has answered since
    assert page.inner_text("#review") == page.text_content("#printed") == ""
    page.click("#run")
    comes_to_say(page, "#printed", "it ran")


def pasted_classes_are_fitted(page):
    page.select_option("#example", "paste")
    page.fill("#paste textarea", "<b>hours</b>\tpassed\n1\tno\n2\tyes\n3\tno\n4\tyes\n5\tyes")
    page.click("#paste .main")
    minimum = gd.descend(gd.Dataset([1, 2, 3, 4, 5], [0, 1, 0, 1, 1]), 0.1, loss="logistic")[0].problem.minimum
    comes_to_say(page, "#exact", f"{minimum.coefficients[0]:.6g}·<b>hours</b>")


def a_challenge_marks_itself(page):
    before = points(page)
    page.click(".cards [value=arrive]")
    comes_to_say(page, "#challenge .mark", "After 50 steps")
    enter(page, "#lr", "0.23")
    comes_to_say(page, "#challenge .mark", "Solved.")
    page.click("#leave")
    assert points(page) == before


def an_endless_loop_stops_and_nothing_is_lost(page):
    page.fill("#code", "while True: pass")
    page.click("#run")
    page.select_option("#example", "five-points")  # the picture still follows meanwhile
    comes_to_say(page, "#exact", "y = 2.2 + 0.6·x")
    page.click("#stop")
    comes_to_say(page, "#review", "Stopped.")
    assert page.input_value("#code") == "while True: pass"
    page.fill("#code", RIGHT)
    page.click("#run")
    comes_to_say(page, "#review", "Finding: correct")
