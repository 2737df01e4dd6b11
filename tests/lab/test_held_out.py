"""Held-out curves and early stopping, against loops written out here."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import train_test_split

import gd_regression as gd
from gd_regression.estimator import GDRegressor
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.style import Style

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=(40, 18))
Y = X[:, 0] + 1.5 * RANDOM.normal(size=40)
WEIGHTS = RANDOM.uniform(0.5, 3, 40)


def errors(path, x, y):
    return path[:, :1] + path[:, 1:] @ x.T - y


@pytest.mark.parametrize(("loss", "cost"), [("mse", np.square), ("mae", np.abs)])
@pytest.mark.parametrize("scale", ["none", "whiten"])
def test_the_held_out_loss_is_the_weighted_loss_there_with_no_penalty(loss, cost, scale):
    data = gd.Dataset(X, Y, weights=WEIGHTS, test_size=0.3, seed=4)
    _, x, _, y, _, weights = train_test_split(X, Y, WEIGHTS, test_size=0.3, random_state=4)
    (run,) = gd.descend(data, 0.01, loss=loss, ridge=0.5, scale=scale, steps=30)
    assert_allclose(run.held_out_losses, np.average(cost(errors(run.path, x, y)), 1, weights))


def test_history_ends_with_the_held_out_loss_only_if_there_is_one(tmp_path):
    for size, last in ((0.25, "held_out_loss"), (None, "x18")):
        (run,) = gd.run(gd.Dataset(X, Y, test_size=size), lr=0.01, steps=5, out=tmp_path, pictures=False).runs
        header, *rows = csv.reader((tmp_path / "history.csv").read_text().splitlines())
        assert header[-1] == last
        assert_allclose([float(row[-1]) for row in rows], run.held_out_losses if size else run.path[:, -1])


def test_the_last_rows_are_held_out_in_order():
    data = gd.Dataset(X, Y, test_size=0.21, test_rows="last")
    assert_array_equal(data.y, Y[:31])
    assert_array_equal(data.held_out.y, Y[31:])


@pytest.mark.parametrize("rows", ["random", "last"])
@pytest.mark.parametrize("rates", [[0.0002], [0.0002, 0.03]])
def test_early_stopping_keeps_the_best_step_even_between_checkpoints(rows, rates):
    x, x_aside, y, y_aside = train_test_split(X, Y, test_size=0.2, random_state=0, shuffle=rows == "random")
    design, path = np.c_[np.ones(32), x], [np.zeros(19)]
    for _ in range(3000):
        path.append(path[-1] - 0.0002 * 2 / 32 * design.T @ (design @ path[-1] - y))
    best = 1 + np.mean(errors(np.array(path[1:]), x_aside, y_aside) ** 2, axis=1).argmin()
    run = gd.descend(gd.Dataset(X, Y, test_rows=rows), rates, steps=3000, early_stop=True)[0]
    assert (run.verdict, run.stopped_at) == ("stopped", best)
    assert f"Kept step {best:,} of 3,000" in run.advice
    assert_allclose(run.path, np.array(path)[np.minimum(run.recorded, best)], atol=1e-12)


def test_early_stopping_never_looks_at_the_test_rows():
    spoilt = np.where(np.arange(40) < 30, Y, -50 * Y)
    datasets = (gd.Dataset(X, y, test_size=0.25, test_rows="last") for y in (Y, spoilt))
    first, second = (gd.descend(data, "good", early_stop=True)[0] for data in datasets)
    assert_array_equal(first.path, second.path)


def test_a_run_that_diverges_is_not_called_stopped():
    runs = gd.descend(gd.Dataset(X, Y), [0.01, 5], steps=50, early_stop=True)
    assert [run.verdict for run in runs] == ["stopped", "diverged"]


def test_fit_reports_and_saves_the_step_that_was_kept(tmp_path):
    result = gd.fit(gd.Dataset(X, Y), early_stop=True, save=tmp_path / "model.json")
    kept = result.runs[0].predict(X)
    assert np.abs(kept - result.minimum.predict(X)).max() > 0.5
    for model in (result, gd.load_model(tmp_path / "model.json"), GDRegressor(early_stop=True).fit(X, Y)):
        assert_allclose(model.predict(X), kept)
    assert "std. error" not in str(result)


def test_what_cannot_stop_early_says_so():
    data = gd.Dataset(X, Y)
    for attempt in (gd.sweep, gd.iterate):
        with pytest.raises(gd.InputError, match=r"cannot take (--early-stop|early_stop)"):
            attempt(data, early_stop=True)
    runs = gd.descend(data, 0.01, steps=5, early_stop=True, driver="numba")
    assert "early stopping must see every step" in runs.notes[0]


def test_advice_says_when_arriving_would_predict_worse():
    data = gd.load("wave", test_size=0.5)
    assert "Arriving would predict worse" in gd.descend(data, "good", scale="standard", steps=400)[0].advice
    assert "It predicted better on its way" in gd.descend(data, "good")[0].advice
    for sound in (gd.load("noisy-line", test_size=0.3), gd.Dataset(X[:, 0], 2 * X[:, 0], test_size=0.3)):
        assert not any("predict" in run.advice for run in gd.descend(sound))


def test_the_picture_marks_the_lowest_step_beside_the_training_loss():
    (run,) = runs = gd.descend(gd.load("wave", test_size=0.5), "good", scale="standard", steps=600)
    scene = Scene(runs, Style())
    lines = {line.get_label(): line.get_xydata() for axes in scene.grid().figure.axes for line in axes.lines}
    assert_allclose(scene.panels["held-out"].trail(run)[:, 1], run.held_out_losses)
    assert_allclose(lines["lowest"], [[run.held_out_losses.argmin(), run.held_out_losses.min()]])
    assert_allclose(lines["training"][:, 1], run.losses)


@pytest.mark.parametrize("options", [{}, {"lasso": 0.1}, {"optimizer": "momentum"}])
def test_the_remedy_for_an_early_stop_that_diverged_does_as_it_states(options):
    data = gd.Dataset(X, Y)
    (run,) = gd.descend(data, 5.0, steps=60, early_stop=True, **options)
    (advised,) = gd.descend(data, **run.remedy.options)
    assert (run.verdict, advised.verdict, run.remedy.verdict) == ("diverged", "stopped", "stopped")
    assert advised.gap == pytest.approx(run.remedy.gap)
    assert "arrives" not in run.advice


def test_a_sweep_calls_no_penalty_best_on_a_tie():
    result = gd.sweep(gd.Dataset(X, Y, test_size=0.3), vary="lasso=50:90:3", steps=20, count=5)
    assert result.to_dict()["maps"][0]["best"] is None
    assert "3 of them tie" in " ".join(str(result).split())


def test_the_training_loss_beside_the_held_out_one_has_no_penalty():
    data = gd.load("sparse", test_size=0.25)
    (run,) = gd.descend(data, 0.01, lasso=0.5, ridge=0.2, scale="standard", steps=30)
    errors = run.path[:, :1] + run.path[:, 1:] @ data.x.T - data.y
    assert run.training_losses == pytest.approx((errors**2).mean(axis=1))
