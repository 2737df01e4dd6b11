"""Work every control of the report in a real browser, and hold what it shows against a textbook loop."""

import re
import tomllib

import numpy as np
import pytest
from pictures.page_helpers import Plot, centre, chromium, fields, go_to, numbers, opened, step

import gd_regression as gd

X, Y = np.arange(10.0), np.array([1, 3, 2, 5, 7, 8, 8, 9, 10, 12.0])
DESIGN = np.column_stack([np.ones(10), X])
BEST = np.linalg.lstsq(DESIGN, Y)[0]
LIMIT = 2 / np.linalg.eigvalsh(2 * DESIGN.T @ DESIGN / 10).max()
RATES, STEPS = (0.001, 0.015, 0.035), 400
NASTY = "</script><img src=x onerror=alert(1)> $a_b$ & #ffffff {{7*7}}"


def textbook(lr, steps, beta=0.0):
    params, velocity = np.zeros(2), 0
    for _ in range(int(steps)):
        velocity = beta * velocity + 2 * DESIGN.T @ (DESIGN @ params - Y) / 10
        params = params - lr * velocity
    return params


def sse(params):
    return ((DESIGN @ params - Y) ** 2).sum()


def assert_readings(shown, params):
    gap = np.sqrt(np.mean((DESIGN @ (params - BEST)) ** 2)) / Y.std()
    assert shown[:2] == pytest.approx(params, rel=1e-5)
    assert shown[2] == pytest.approx(sse(params) / 10, rel=1e-5 if shown[2] < 1e15 else 0.05)  # a runaway has 2 digits
    assert shown[3] == pytest.approx(gap, rel=0.05)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def by_hand(page):
    """The line in the fields, which must be the line that is drawn and scored."""
    params = fields(page)
    assert float(page.inner_text(".sse")) == pytest.approx(sse(params), rel=1e-4)
    assert Plot(page, "hand", 0).shows_line(".line", *params)
    assert float(page.inner_text(".loss")) == pytest.approx(sse(params) / 10, rel=1e-4)
    assert centre(page.locator(".handle").last) == pytest.approx(Plot(page, "hand", 1).on_screen(*params), abs=1)
    return params


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def runs():
    return gd.descend(gd.Dataset(X, Y), lr=RATES, steps=STEPS, tolerance=0.01)


@pytest.fixture(scope="module")
def report(runs, tmp_path_factory):
    return gd.animate(runs).save(tmp_path_factory.mktemp("page") / "report.html")


@pytest.fixture
def page(browser, report):
    with opened(browser, report) as page:
        yield page


def test_every_panel_and_number_follows_the_step(page):
    fit, contours = Plot(page, "player", 0), Plot(page, "player", 1)
    page.click("summary")
    for frame in (0, 1, 2, 333, STEPS):
        go_to(page, frame)
        assert step(page) == frame
        for pen, lr in enumerate(RATES):
            params = textbook(lr, step(page))
            assert_readings(
                numbers(" ".join(page.locator(f"[data-pen='{pen}'] [data-label]").all_inner_texts())), params
            )
            if lr < LIMIT or frame <= 2:
                assert fit.shows_line(f".line.pen-{pen}", *params)
                assert contours.shows_point(f".dots.pen-{pen}", params)
                assert contours.shows_point(f":is(.trail, .scribble).pen-{pen}", params)
    assert step(page) == STEPS
    assert len(contours.values(".arrows.pen-2"))


def test_the_player_works_by_keyboard(page):
    page.clock.install()
    page.clock.pause_at(4e9)
    page.focus("#player .back")
    page.keyboard.press("Enter")
    assert step(page) == STEPS - 1
    for key in ("Tab", "Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    assert step(page) == STEPS
    for key in ("Tab", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    assert step(page) == STEPS - 2
    for key in ("Home", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert step(page) == 2

    page.keyboard.press("Space")
    page.clock.run_for(1000)
    page.focus("#player .pause")
    page.keyboard.press("Enter")
    paused = step(page)
    page.clock.run_for(1000)
    assert 2 < paused == step(page) < 20
    page.keyboard.press("Enter")  # the focus has passed to the play button
    page.clock.run_for(20_000)
    assert step(page) == STEPS
    assert page.is_visible("#player .play")


def test_it_plays_unasked_only_where_motion_is_welcome(browser, report, page):
    with opened(browser, report, reduced_motion="no-preference") as moving:
        moving.click("#player .pause")
        assert step(moving) < STEPS
    assert step(page) == STEPS
    assert page.is_visible("#player .play")


def test_runs_switch_off_and_on(page):
    before = page.locator("#player .marks .pen-1").count()
    page.uncheck(".chip input[value='1']")
    assert page.locator("#player .marks .pen-1").count() == 0 < page.locator("#player .marks .pen-0").count()
    page.keyboard.press("Space")
    assert page.locator("#player .marks .pen-1").count() == before > 0


def test_hovering_shows_the_step_under_the_pointer(page):
    page.uncheck(".chip input[value='0']")
    page.uncheck(".chip input[value='2']")
    page.mouse.move(*Plot(page, "player", 1).on_screen(*textbook(RATES[1], 1)))
    assert page.inner_text("#player .tip b") == "lr=0.015"
    shown = numbers(" ".join(page.locator("#player .tip dd").all_inner_texts()))
    assert shown[0] == 1
    assert_readings(shown[1:], textbook(RATES[1], 1))
    page.mouse.move(0, 0)
    assert page.is_hidden("#player .tip")


@pytest.mark.parametrize(("optimizer", "beta"), [("gradient descent", 0.0), ("momentum", 0.9)])
def test_the_slider_shows_the_run_at_each_rate(page, optimizer, beta):
    fit, contours, verdicts = Plot(page, "slider", 0), Plot(page, "slider", 1), set()
    page.select_option("#slider select", optimizer)
    assert numbers(page.locator(".landmark").last.inner_text()) == pytest.approx([(1 + beta) * LIMIT], rel=1e-3)
    for stop in np.linspace(0, int(page.get_attribute("#rate", "max")), 6).astype(int):
        page.fill("#rate", str(stop))
        lr, verdict = float(page.inner_text(".rate")), page.inner_text("#slider .verdict")
        params = textbook(lr, re.search(r"--steps (\d+)", page.inner_text(".outcome code"))[1], beta)
        verdicts.add(verdict)
        assert (verdict == "diverged") == (lr > (1 + beta) * LIMIT)
        if verdict != "diverged":
            assert_readings(numbers(page.inner_text(".now")), params)
            assert fit.shows_line(".line", *params)
            assert contours.shows_point(".dots", params)
    assert verdicts >= {"slow", "converged", "diverged"}
    page.fill("#slider .scrub", "1")
    assert_readings(numbers(page.inner_text(".now")), textbook(lr, 1, beta))


def test_the_slider_passes_its_marks_where_they_stand(page):
    start = centre(page.locator("#rate"))
    for landmark, rate in zip(page.locator(".landmark").all(), (LIMIT / 2, LIMIT), strict=True):
        tick = landmark.bounding_box()["x"] + landmark.evaluate(
            "el => parseFloat(getComputedStyle(el, '::before').left)"
        )
        drag(page, start, (tick - 12, start[1]))
        below = float(page.inner_text(".rate"))
        drag(page, start, (tick + 12, start[1]))
        assert 0.85 * rate < below < rate < float(page.inner_text(".rate")) < 1.15 * rate


def test_a_line_can_be_fitted_by_hand(page):
    fit, contours, handles = Plot(page, "hand", 0), Plot(page, "hand", 1), page.locator(".handle")
    assert float(page.inner_text(".least")) == pytest.approx(sse(BEST) / 10, rel=1e-5)
    assert by_hand(page).tolist() == [Y.mean(), 0]

    drag(page, centre(handles.nth(0)), fit.on_screen(1, 1))
    assert handles.first.evaluate("handle => handle === document.activeElement")
    drag(page, centre(handles.nth(1)), fit.on_screen(8, 6))
    tilted = by_hand(page)
    assert tilted == pytest.approx([2 / 7, 5 / 7], abs=0.1)
    drag(page, fit.on_screen(4.5, tilted @ [1, 4.5]), fit.on_screen(4.5, tilted @ [1, 4.5] + 1))
    assert by_hand(page) == pytest.approx([tilted[0] + 1, tilted[1]], abs=0.06)
    page.locator("#hand input").first.fill("0.5")
    assert by_hand(page) == pytest.approx([0.5, tilted[1]], rel=1e-4)

    drag(page, centre(handles.last), contours.on_screen(1, 2))
    assert (np.abs(by_hand(page) - [1, 2]) < 1.5 * contours.pixel).all()
    page.mouse.click(*contours.on_screen(0.5, 1))
    before = by_hand(page)
    assert (np.abs(before - [0.5, 1]) < 1.5 * contours.pixel).all()
    handles.last.press("ArrowUp")
    assert by_hand(page) == pytest.approx([before[0], before[1] + 2 * contours.pixel[1]], rel=1e-3)

    page.click(".solve")
    assert by_hand(page) == pytest.approx(BEST, rel=1e-5)
    slope = page.locator("#hand input").last
    for typed in ("", "1e300"):
        slope.fill(typed)
        assert page.inner_text(".loss") == page.inner_text(".sse") == "–"
        slope.blur()
        assert by_hand(page) == pytest.approx(BEST, rel=1e-5)
    slope.press("ArrowUp")
    assert by_hand(page)[1] == pytest.approx(BEST[1] + 0.01, rel=1e-5)
    assert page.locator(".unit").all_inner_texts() == ["y at x = 0", "y per x"]
    page.click(".reset")
    assert by_hand(page).tolist() == [Y.mean(), 0]


WEIGHTS = np.arange(1.0, 11)


@pytest.mark.parametrize(
    ("options", "loss"),
    [
        ({"scale": "standard", "loss": "sse", "ridge": 3, "lasso": 2}, lambda r, b: r @ r + 3 * b**2 + 2 * abs(b)),
        (
            {"loss": "huber:delta=1", "weights": "w"},
            lambda r, _: np.average(np.where(abs(r) < 1, r**2 / 2, abs(r) - 0.5), weights=WEIGHTS),
        ),
    ],
    ids=["penalties", "weighted huber"],
)
def test_the_hand_is_scored_by_the_pages_own_loss(browser, tmp_path, options, loss):
    result = gd.run({"x": X, "y": Y, "w": WEIGHTS}, x="x", y="y", lr=0.01, steps=5, panels="gap", **options)
    with opened(browser, result.animation.save(tmp_path / "page.html")) as page:
        for params in ([2, 0.5], [30, -4]):
            for field, value in zip(page.locator("#hand input").all(), params, strict=True):
                field.fill(str(value))
            assert float(page.inner_text(".loss")) == pytest.approx(loss(DESIGN @ params - Y, params[1]), rel=1e-4)
        assert Plot(page, "hand", 0).shows_line(".line", 30, -4)
        page.click(".solve")
        assert fields(page) == pytest.approx(result.minimum.params, rel=1e-5)


def test_a_sigmoid_can_be_fitted_by_hand(browser, tmp_path):
    events = np.array([0, 0, 1, 0, 0, 1, 1, 0, 1, 1])
    result = gd.run({"x": X, "y": events}, loss="logistic", ridge=0.01, lr=0.1, steps=5, panels="gap")
    with opened(browser, result.animation.save(tmp_path / "page.html")) as page:
        fit, handles = Plot(page, "hand", 0), page.locator(".handle")
        drag(page, centre(handles.nth(0)), fit.on_screen(1, 0.1))
        drag(page, centre(handles.nth(1)), fit.on_screen(8, 0.8))
        (a, b), (x, drawn) = fields(page), fit.values(".line").T
        assert drawn == pytest.approx(1 / (1 + np.exp(-a - b * x)), abs=0.005)
        assert drawn[[0, -1]] == pytest.approx([0.05, 0.9], abs=0.08)
        loss = np.logaddexp(0, (1 - 2 * events) * (a + b * X)).mean() + 0.01 * b**2
        assert float(page.inner_text(".loss")) == pytest.approx(loss, rel=1e-4)
        page.click(".solve")
        assert fields(page) == pytest.approx(result.minimum.params, rel=1e-5)


def test_the_step_of_arrival_is_one_click_away(page, runs):
    page.click(".comparison a")
    assert step(page) == runs[1].arrived_at
    page.click("#player .forward")
    assert step(page) == runs[1].arrived_at + 1
    go_to(page, "soon")
    assert step(page) == runs[1].arrived_at + 1


def test_a_run_that_has_ended_or_overflowed_says_so(browser, tmp_path):
    entries = [{"lr": 0.01, "epochs": 3}, {"lr": 1e20, "epochs": 30}, {"lr": 0.001, "epochs": 30, "batch_size": 5}]
    result = gd.run("ten-points", runs=entries, panels="gap")
    overflow = result.runs[1].to_dict()["overflowed_at"]
    with opened(browser, result.animation.save(tmp_path / "page.html")) as page:
        page.click("summary")
        shown = page.locator(".readings td:visible")
        assert shown.all_inner_texts()[:3] == ["ended at step 3", f"overflowed by step {overflow}", "60"]
        go_to(page, 3)
        assert_readings(numbers(" ".join(shown.all_inner_texts()[1:5])), textbook(0.01, 3))
        page.click("#player .forward")
        assert (step(page), shown.first.inner_text()) == (3.5, "ended at step 3")


def test_the_page_can_be_read_alone(page, runs):
    header = page.inner_text("#problem")
    assert "mean(r²)" in header
    assert f"intercept a = {BEST[0]:.6g}, slope b = {BEST[1]:.6g}" in header
    assert page.locator(".comparison .verdict").all_inner_texts() == ["slow", "converged", "diverged"]
    assert page.locator(".advice p").all_inner_texts() == [run.advice for run in runs]
    assert "p ← p − rate·g" in page.inner_text("#rules")
    with page.expect_download() as download:
        page.click("#replay a")
    assert [run["lr"] for run in tomllib.loads(download.value.path().read_text())["runs"]] == list(RATES)


def test_the_backdrops_turn_dark_with_the_page(browser, report):
    def brightness(page):
        script = (
            "[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.querySelector('text')).fill]"
        )
        return [np.mean(numbers(colour)) for colour in page.evaluate(script)]

    with opened(browser, report, color_scheme="dark") as page:
        paper, ink = brightness(page)
        assert paper < 50 < 150 < ink
        page.click(".theme")
        paper, ink = brightness(page)
        assert ink < 120 < 240 < paper


def test_without_scripts_the_runs_are_shown_as_they_ended(browser, report):
    with opened(browser, report, java_script_enabled=False) as page:
        assert Plot(page, "player", 0).shows_line(".line.pen-0", *textbook(RATES[0], STEPS))
        assert page.is_visible(".comparison")
        assert page.is_hidden("#player .play")


def test_names_stay_text_and_fit_a_phone(browser, tmp_path):
    name = NASTY + "W" * 80
    result = gd.run({NASTY: X, name: Y}, steps=5, runs=[{"name": name, "lr": 0.01}, {"lr": 0.02, "schedule": "cosine"}])
    path = result.animation.save(tmp_path / "page.html")
    with opened(browser, path, viewport={"width": 360, "height": 700}) as page:
        assert page.title() == page.inner_text("h1") == f"Fitting {name} from {NASTY}"
        assert page.text_content(".chip .name") == name
        assert page.locator("img").count() == 0
        assert any(text.startswith("</script><img") for text in page.locator("text").all_text_contents())
        page.click("summary")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for control in page.locator("button:visible, input:visible, select, .landmark span, .panel").all():
            box = control.bounding_box()
            assert 0 <= box["x"] < box["x"] + box["width"] <= 360


def test_two_players_in_one_notebook_keep_apart(browser, runs, tmp_path):
    cell, path = gd.animate(runs)._repr_html_(), tmp_path / "notebook.html"
    path.write_text(f'<!doctype html><meta charset="utf-8"><h1>Notes</h1>{cell}{cell}', encoding="utf-8")
    with opened(browser, path) as page:
        first, second = page.main_frame.child_frames
        first.wait_for_selector("body.live")
        first.fill(".scrub", "3")
        second.uncheck(".chip input[value='0']")
        assert (step(first), step(second)) == (3, STEPS)
        assert first.locator(".marks .pen-0").count() > second.locator(".marks .pen-0").count() == 0
        assert first.evaluate("innerHeight - document.body.offsetHeight") == 1
        assert page.evaluate("getComputedStyle(document.querySelector('h1')).fontSize") == "32px"
        assert page.locator("img:visible").count() == 0

        page.evaluate("document.querySelectorAll('iframe, style, script').forEach(each => each.remove())")
        assert page.locator("img:visible").count() == 2
        assert page.evaluate("document.querySelector('img').naturalWidth") >= 1000
