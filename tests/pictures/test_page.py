"""What goes into the report: its size, its sweep and its config."""

import re

import numpy as np
import pytest
from pictures.page_helpers import numbers, packed

import gd_regression as gd
from gd_regression.pictures.page.replay import replay
from gd_regression.pictures.page.stops import Stops, slider_stops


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
    stops = {stop["options"]: stop for stop in packed(text)["slider"]["menu"][0]["runs"]}
    assert [stops[run.settled.flags()]["verdict"] for run in result.runs] == [run.verdict for run in result.runs]
    assert len(text.encode()) < 2_000_000


def test_the_busiest_page_stays_under_two_megabytes(tmp_path):
    runs = gd.descend(noise(3_000, 100), lr=np.geomspace(1e-3, 0.2, 12), steps=2_000, batch_size=32)
    panels = "fit,predicted,coefficients,contours,bowl,parabola,gap,loss,rate"
    text = page_of(gd.animate(runs, frames=600, panels=panels), tmp_path)
    assert len(text.encode()) < 2_000_000
    assert packed(text)["player"]["steps"][-1] == "2,000"


def test_a_sweep_on_a_sample_says_so(tmp_path):
    text = page_of(gd.animate(gd.descend(noise(50_000, 1), lr=0.5, steps=5, loss="huber")), tmp_path)
    assert "use a sample of 1,000 of the 50,000 rows" in text


def test_a_long_run_is_swept_for_fewer_steps():
    (run,) = gd.descend(noise(500, 100), lr=0.1, steps=5_000, loss="huber")
    assert 10 <= max(sweep.plan.steps for sweep in slider_stops([run])) < 5_000


def test_a_problem_too_large_to_sweep_has_no_slider_and_says_so(tmp_path):
    text = page_of(gd.animate(gd.descend(noise(400_000, 1), lr=0.1, steps=12, batch_size=300_000)), tmp_path)
    assert packed(text)["slider"] is None
    assert "too large to train at many rates" in text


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
    assert packed(text)["slider"]["menu"]


def test_marks_are_from_theory_only_where_it_is_exact(tmp_path):
    menu = packed(page_of(gd.animate("five-points", steps=40), tmp_path))["slider"]["menu"]
    design = np.column_stack([np.ones(5), np.arange(1, 6)])
    stiffest = np.linalg.eigvalsh(2 * design.T @ design / 5).max()
    plain, momentum, adam = ({mark["what"]: mark["where"] for mark in each["landmarks"]} for each in menu)
    assert numbers(plain["zig-zags"] + " " + plain["diverges"]) == pytest.approx([1 / stiffest, 2 / stiffest], rel=1e-3)
    assert "measured" not in plain["zig-zags"] + plain["diverges"] + momentum["diverges"]
    assert "measured" in momentum["zig-zags"]
    assert "diverges" not in adam


def test_measured_marks_lie_near_the_theorys():
    """With so wide a delta, Huber loss is half the squared loss, though no theory is applied to it."""
    data = gd.load("five-points")
    (run,) = gd.descend(data, lr=0.01, steps=200, loss=gd.Huber(1e9), ridge=1e-12)
    limit = 2 * gd.curvature(data).limit
    (_, zigzag, zigzag_measured), (_, diverges, diverges_measured) = Stops.of(run.plan, []).landmarks()
    assert zigzag_measured
    assert diverges_measured
    assert limit / 2 < zigzag < 0.75 * limit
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
