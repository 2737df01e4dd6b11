"""What goes into the report: its size, its sweep and its config."""

import re
from html import unescape

import numpy as np
import pytest
from pictures.page_helpers import numbers, packed

import gd_regression as gd
from gd_regression.pictures.animation import Animation
from gd_regression.pictures.page import prose
from gd_regression.pictures.page.replay import replay
from gd_regression.pictures.page.stops import Stops, slider_stops
from gd_regression.pictures.style import Style
from gd_regression.pictures.timeline import Timeline


def page_of(animation, folder):
    return animation.save(folder / "page.html").read_text(encoding="utf-8")


def noise(rows, features):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    return gd.Dataset(x, 3 + x @ random.normal(size=features) + random.normal(size=rows))


@pytest.mark.parametrize("example", ["houses", "plane", "square"])
def test_each_kind_of_fit_has_a_slider_and_only_a_line_is_fitted_by_hand(example, tmp_path):
    result = gd.run(example, steps=30)
    text = page_of(result.animation, tmp_path)
    assert packed(text)["hand"] is None
    stops = {stop["options"]: stop for stop in packed(text)["slider"][0]["runs"]}
    assert [stops[run.settled.flags()]["verdict"] for run in result.runs] == [run.verdict for run in result.runs]
    assert len(text.encode()) < 2_000_000


def test_the_busiest_page_stays_under_two_megabytes(tmp_path):
    runs = gd.descend(noise(3_000, 100), lr=np.geomspace(1e-3, 0.2, 12), steps=2_000, batch_size=32)
    panels = "fit,predicted,coefficients,contours,bowl,parabola,gap,loss,rate"
    text = page_of(Animation(runs, Style(frames=600, panels=panels), [gd.explain(run, 5) for run in runs]), tmp_path)
    assert len(text.encode()) < 2_000_000
    assert packed(text)["player"]["moments"][-1] == 2_000
    assert "leaves out some recorded steps" in text


def test_a_sweep_on_a_sample_says_so(tmp_path):
    text = page_of(gd.animate(gd.descend(noise(50_000, 1), lr=0.5, steps=5, loss="huber")), tmp_path)
    assert "use a sample of 1,000 of the 50,000 rows" in text


def test_a_long_run_is_swept_for_fewer_steps():
    (run,) = gd.descend(noise(500, 100), lr=0.1, steps=5_000, loss="huber")
    assert 10 <= max(sweep.plan.steps for sweep in slider_stops([run])) < 5_000


def test_a_problem_too_large_to_sweep_has_no_slider_and_says_so(tmp_path, monkeypatch):
    assert slider_stops(gd.descend(noise(400_000, 1), lr=0.1, steps=12, batch_size=300_000)) == []
    monkeypatch.setattr("gd_regression.pictures.page.stops.EFFORT", 1e4)
    text = page_of(gd.animate("five-points", steps=12), tmp_path)
    assert packed(text)["slider"] is None
    assert "too large to train at many rates" in text


def test_trial_runs_are_short_where_drawing_a_batch_is_dear():
    (run,) = gd.descend(noise(40_000, 1), lr=0.1, steps=2, batch_size=30_000)
    assert run.plan.affordable(1_000) == 100


@pytest.mark.parametrize(
    ("points", "options"),
    [
        ({"x": [1, 2, 3], "y": [2, 4, 6]}, {"start": "0,2"}),
        ({"x": [1, 2, 3], "y": [0, 0, 0]}, {}),
        ({"x": [1, 2, 3], "y": [2, 4, 7]}, {"intercept": False, "lr": [0.01, 1e200]}),
        ({"x": ["a", "b", "a", "b"], "y": [2, 4, 3, 5]}, {"steps": 1}),
    ],
    ids=["starts at the answer", "all zero", "overflows", "one step on a category"],
)
def test_odd_runs_make_a_page_with_no_undefined_number(points, options, tmp_path):
    text = page_of(gd.animate(points, **{"steps": 8} | options), tmp_path)
    assert not re.search(r'="[^"]*\b(nan|inf)\b', text)
    assert packed(text)["slider"]


def test_marks_are_from_theory_only_where_it_is_exact(tmp_path):
    menu = packed(page_of(gd.animate("five-points", steps=40), tmp_path))["slider"]
    design = np.column_stack([np.ones(5), np.arange(1, 6)])
    stiffest = np.linalg.eigvalsh(2 * design.T @ design / 5).max()
    plain, momentum, adam = ({mark["what"]: mark["where"] for mark in each["landmarks"]} for each in menu)
    assert numbers(plain["zig-zags"] + " " + plain["diverges"]) == pytest.approx([1 / stiffest, 2 / stiffest], rel=1e-3)
    assert "measured" not in plain["zig-zags"] + plain["diverges"] + momentum["diverges"]
    assert "zig-zags" not in momentum
    assert not adam


def test_a_measured_limit_lies_near_the_theorys():
    """With so wide a delta, Huber loss is half the squared loss, though no theory is applied to it."""
    data = gd.load("five-points")
    (run,) = gd.descend(data, lr=0.01, steps=200, loss=gd.Huber(1e9), ridge=1e-12)
    limit = 2 * gd.curvature(data).limit
    ((_, diverges, measured),) = Stops.of(run.plan, []).landmarks()
    assert measured
    assert diverges == pytest.approx(limit, rel=0.03)


@pytest.mark.parametrize(
    "options",
    [
        {"source": "ten-points"},
        {"source": "houses", "test_size": 0.25, "seed": 3, "start": "random", "batch_size": 7, "ridge": 0.5},
        {"source": "square", "optimizer": ["momentum:beta=0.5", "adam"], "schedule": "cosine", "loss": "huber:delta=2"},
        {"source": {'a "b",\\ [c': ["2020-01-01", "2020-03-01", "2021-01-05"], "y.z": [1, 2, 4]}},
        {"source": {"u": [1, 2, 3, 5], "twice": [2, 4, 6, 10], "y": [1, 2, 4, 4]}, "y": "y", "start": "random"},
    ],
    ids=["plain", "split", "parts", "dates", "dependent"],
)
def test_the_config_replays_the_runs(options, tmp_path):
    runs = gd.run(steps=20, **options).runs
    (tmp_path / "replay.toml").write_text(replay(runs)[1], encoding="utf-8")
    table = {"data": options["source"]} if "--data" in replay(runs)[0] else {}
    again = gd.run(tmp_path / "replay.toml", **table).runs
    assert [run.name for run in again] == [run.name for run in runs]
    # A rate trained on its own rounds differently from one trained beside others.
    np.testing.assert_allclose([run.path for run in again], [run.path for run in runs], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("options", [{"source": "houses"}, {"source": "noisy-line", "test_size": 0.2}])
def test_rows_that_the_page_does_not_draw_stay_out_of_it(options):
    assert "[points]" not in replay(gd.run(steps=3, **options).runs)[1]


def test_a_large_table_is_asked_for_instead_of_copied(tmp_path):
    data = noise(3_000, 1)
    np.savetxt(tmp_path / "table.csv", np.column_stack([data.x, data.y]), delimiter=",", header="x,y", comments="")
    runs = gd.descend(data, lr=0.1, steps=5)
    command, config = replay(runs)
    (tmp_path / "replay.toml").write_text(config)
    assert "--data" in command
    assert gd.run(tmp_path / "replay.toml", data=str(tmp_path / "table.csv")).runs[0].path == pytest.approx(
        runs[0].path
    )


def test_the_same_runs_give_the_same_page_and_dark_can_be_asked_for(tmp_path):
    first, second = (page_of(gd.animate("five-points", steps=3, theme="dark"), tmp_path) for _ in range(2))
    assert first == second
    assert re.search(r'<html[^>]* data-theme="dark"', first)


def test_the_slider_gives_each_optimizer_the_steps_it_needs():
    runs = gd.run("houses").runs
    plain, momentum, adam = menu = slider_stops(runs)
    assert plain.plan.steps == runs[0].steps < min(momentum.plan.steps, adam.plan.steps)
    assert [stops.runs[stops.best].verdict for stops in menu] == ["converged"] * 3


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"lr": [0.0154, 0.03, 0.04], "steps": 3000}, ["", "first to arrive", ""]),
        ({"lr": [0.001, 0.01, 0.04], "steps": 20}, ["", "closest", ""]),
        ({"lr": [0.3, 0.4, 0.001], "steps": 500, "scale": "standard", "tolerance": 1e-30}, ["closest", "closest", ""]),
        ({"lr": [0.04, 0.05], "steps": 50}, ["", ""]),
        ({"lr": 0.01}, [""]),
    ],
    ids=["arrivals", "gaps", "rounding", "all diverge", "alone"],
)
def test_the_best_run_is_marked(options, expected):
    runs = gd.descend(gd.load("ten-points"), **options)
    assert prose.honours(runs, Timeline(runs)) == expected


def test_runs_on_different_losses_are_in_no_race():
    runs = gd.run("ten-points", runs=[{"loss": "mse"}, {"loss": "huber"}], lr=0.01, steps=20).runs
    assert prose.honours(runs, Timeline(runs)) == ["", ""]


def test_the_table_keeps_its_coefficients_beside_long_names():
    runs = gd.descend(gd.load("five-points"), lr=[0.05, 0.001], steps=1000, name=["long " * 20, "short"])
    grid = prose.comparison(runs)
    row = dict(zip(grid.header, grid.rows[0], strict=True))
    assert (row["intercept a"], row["slope b"], row["arrived at step"]) == ("2.2", "0.6", str(runs[0].arrived_at))


def test_a_lessons_page_has_its_finding_its_rules_and_its_working(tmp_path):
    result = gd.run("schedules", explain=10)
    words = " ".join(unescape(re.sub("<[^>]*>", "", page_of(result.animation, tmp_path))).split())
    assert f"{result.job.style.title} {result.job.style.finding}" in words
    assert words.count("the number of rows, 60") == 1
    assert "rate = lr·0.9^floor(k/30)" in words
    assert words.count("Update 9, from") == words.count("results.json have 1 more update") == 4
    assert dict(result.explanations[0].working()[2].pairs)["new b"] in words


@pytest.mark.parametrize("option", ["--epochs 125", "--batch-size 8", "--y 'log(mpg)'", "--lasso 6.3e-6", "--ridge"])
def test_an_option_is_not_parted_from_its_value(option):
    assert prose.UNBROKEN.search(f"Try {option}, or 'else' 2.")[1] == option


def test_the_slider_counts_in_epochs_if_the_runs_do():
    menu = slider_stops(gd.descend(gd.load(), 0.01, batch_size=4, epochs=7))
    assert (menu[0].plan.options.epochs, menu[0].plan.steps) == (7, 21)
    assert all("--epochs" in stops.runs[0].settled.flags() for stops in menu)
