"""Weights, against statsmodels' WLS, a loop written here, and the same rows repeated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import gd_regression as gd
from gd_regression.estimator import GDRegressor

RANDOM = np.random.default_rng(1)
U, V = RANDOM.uniform(1, 5, (2, 23))
Y = 1 + 2 * U - V + RANDOM.normal(0, 1, 23)
W = RANDOM.integers(1, 6, 23)
TABLE = {"u": U, "v": V, "count": W, "y": Y}
REPEATED = {name: np.repeat(TABLE[name], W) for name in "uvy"}
DESIGN = np.column_stack([U**0, U, V])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("rows", "unit"), [(23, 1.0), (23, 1e-30), (40_000, 1e9)])
def test_the_statistics_are_those_of_wls(rows, unit, intercept):
    random = np.random.default_rng(rows)
    x, weights = random.normal(1, 1, (rows, 2)), unit * random.lognormal(0, 2, rows)
    y = 3 + x @ [1, -2] + random.normal(size=rows)
    ours = gd.least_squares(gd.Dataset(x, y, weights=weights, intercept=intercept))
    design = sm.add_constant(x) if intercept else x
    theirs, first = sm.WLS(y, design, weights).fit(), 1 - intercept
    pairs = [
        (ours.params[first:], theirs.params),
        (ours.standard_errors[first:], theirs.bse),
        (ours.intervals[first:], theirs.conf_int()),
        ([ours.sse, ours.scores.sse, ours.residual_variance], [theirs.ssr, theirs.ssr, theirs.scale]),
        (
            [ours.r_squared, ours.scores.r_squared, ours.adjusted_r_squared],
            [theirs.rsquared] * 2 + [theirs.rsquared_adj],
        ),
        ([ours.rmse, ours.scores.rmse], np.average(theirs.resid**2, weights=weights) ** 0.5),
        (ours.mae, np.average(np.abs(theirs.resid), weights=weights)),
        (ours.prediction_intervals(x[:3], 1), theirs.get_prediction(design[:3]).conf_int(obs=True)),
        (ours.prediction_intervals(x, weights), theirs.get_prediction().conf_int(obs=True)),
    ]
    for found, expected in pairs:
        np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"loss": "sse", "ridge": 3.0, "lr": "90%"},
        {"loss": "sse", "lasso": 30.0},
        {"loss": "huber", "scale": "whiten", "optimizer": "adam", "lr": 0.1},
        {"loss": "mae", "scale": "standard", "lr": 0.05},
        {"loss": "quantile:q=0.83", "ridge": 0.1, "lr": 0.01},
        {"lasso": 0.5, "penalty_units": "standard", "scale": "standard", "start": "random"},
        {"intercept": False, "degree": 2, "scale": "standard"},
    ],
)
def test_a_whole_weight_is_so_many_copies_of_the_row(options):
    options = {"y": "y", "lr": "good", "steps": 40} | options
    ours, copies = gd.run(TABLE, weights="count", **options), gd.run(REPEATED, **options)
    assert ours.data.features == copies.data.features
    np.testing.assert_allclose(ours.minimum.params, copies.minimum.params, rtol=1e-7, atol=1e-9)
    for what in ("lr", "path", "losses", "gaps"):
        np.testing.assert_allclose(getattr(ours.runs[0], what), getattr(copies.runs[0], what), rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("driver", ["numpy", "numba"])
def test_batches_follow_a_plain_loop_and_average_to_the_whole_gradient(driver):
    data = gd.load(TABLE, y="y", weights="count")
    (run,) = gd.descend(data, 0.01, batch_size=5, epochs=2, shuffle=False, driver=driver)
    params = np.zeros(3)
    for rows in [slice(first, first + 5) for first in range(0, 23, 5)] * 2:
        params -= 0.01 * 2 * (W / W.mean() * (DESIGN @ params - Y))[rows] @ DESIGN[rows] / len(Y[rows])
    np.testing.assert_allclose(run.model.params, params, rtol=1e-12)
    assert not run.diagnosis.trace.notes

    singles = [run.problem.on_rows.rows(np.array([row])).gradient(params) for row in range(23)]
    np.testing.assert_allclose(np.mean(singles, axis=0), 2 * W * (DESIGN @ params - Y) @ DESIGN / W.sum())


def test_held_out_rows_are_scored_by_their_own_weights():
    result = gd.fit(TABLE, y="y", weights="count", test_size=0.3)
    held = np.random.RandomState(0).permutation(23)[:7]
    errors = DESIGN[held] @ result.minimum.params - Y[held]
    spread = np.average((Y[held] - np.average(Y[held], weights=W[held])) ** 2, weights=W[held])
    assert result.scores["test"].r_squared == pytest.approx(1 - np.average(errors**2, weights=W[held]) / spread)


def test_a_row_of_no_weight_is_dropped_by_name_and_a_negative_one_is_refused():
    Path("t.csv").write_text("x,w,y\n1,1,2\n0,0,400\n3,2,5\n4,,1\n5,1,9\n6,3,11\n")
    result = gd.fit("t.csv", x="log(x)", weights="w")
    theirs = sm.WLS([2, 5, 9, 11], sm.add_constant(np.log([1, 3, 5, 6])), [1, 2, 1, 3]).fit()
    np.testing.assert_allclose(result.minimum.standard_errors, theirs.bse)
    assert result.data.notes == (
        "Dropped 1 row with a missing value in w (line 5).",
        "Dropped 1 row with a weight of 0 in w (line 3).",
    )
    for weights, cause in {
        "w - 1": "is -1 at line 3",
        "0*w": "Every weight",
        "1/w": "at line 3",
        "y*1e101": "1e",
    }.items():
        with pytest.raises(gd.InputError, match=cause):
            gd.load("t.csv", "x", "y", weights=weights)


def test_a_new_row_gets_the_interval_of_its_own_weight():
    places = ["u=2,v=3,count=1", "u=2,v=3,count=4"]
    result = gd.fit(TABLE, y="y", weights="count^2", at=places, save="m.json")
    expected = sm.WLS(Y, DESIGN, W**2).fit().get_prediction([[1, 2, 3]] * 2, weights=[1, 16]).conf_int(obs=True)
    np.testing.assert_allclose([[each["lower"], each["upper"]] for each in result.to_dict()["at"]], expected)
    assert "points of weight 16" in " ".join(str(result).split())

    found = gd.predict("m.json", {"u": [2] * 3, "v": [3] * 3, "Count": [1, 4, 0]})
    np.testing.assert_allclose(found.intervals, [*expected, [np.nan] * 2])
    assert "no weight above 0 (row 3)" in found.notes[0]


def test_a_new_row_with_no_weight_gets_no_interval():
    result = gd.fit(TABLE, y="y", x=["u", "v"], weights="1/count^2", at="u=2,v=3")
    (expected,) = sm.WLS(Y, DESIGN, W**-2.0).fit().predict([[1, 2, 3]])
    (place,) = result.to_dict()["at"]
    assert (place["prediction"], place["lower"], place["upper"]) == (pytest.approx(expected), None, None)
    assert "new points" not in str(result)
    assert "give count in --at" in result.notes[0]
    bare = gd.predict(result, {"u": [2], "v": [3]})
    assert (bare.predictions[0], bare.intervals) == (pytest.approx(expected), None)
    assert "add count" in bare.notes[0]
    with pytest.raises(gd.InputError, match="Give weights"):
        result.minimum.prediction_intervals([[2, 3]])


def test_weights_from_memory_are_copied_and_replay_even_under_the_name_of_a_feature():
    frame = pd.DataFrame({"u": U, "y": Y})
    weights = 1 / frame["u"]
    data = gd.Dataset(frame[["u"]], frame["y"], weights=weights)
    weights[:] = 1
    first = gd.fit(data, out="first", pictures=False)
    np.testing.assert_allclose(first.minimum.params, sm.WLS(Y, DESIGN[:, :2], 1 / U).fit().params)
    assert gd.fit("first").to_dict() == first.to_dict()


def test_a_table_whose_weights_have_changed_is_not_replayed():
    pd.DataFrame(TABLE).to_csv("t.csv", index=False)
    gd.fit("t.csv", y="y", weights="count", out="first", pictures=False)
    pd.DataFrame(TABLE | {"count": W + 1}).to_csv("t.csv", index=False)
    with pytest.raises(gd.InputError, match="has changed"):
        gd.fit("first")


def test_the_working_shows_the_weights_and_adds_up():
    data = gd.Dataset([1, 2], [2, 6], weights=[1, 3])
    text = " ".join(str(gd.explain(gd.descend(data, 0.1, steps=1))).split())
    assert "g = 2/n·sum(w·r·feature)" in text
    assert "2 2 6 0 -6 1.5 54 -9 -18" in text
    assert "g for b 2/2·(-19) = -19" in text


def test_a_loss_without_a_cost_for_each_row_is_refused():
    class Spread(gd.Loss):
        name = ""

        def value(self, error):
            return (error - error.mean()) ** 2 + error**2

        def slope(self, error):
            return 2 * (error - error.mean()) + 2 * error

    with pytest.raises(gd.InputError, match="no cost of its own"):
        gd.run(TABLE, y="y", weights="count", loss=Spread())


def test_the_estimator_takes_sample_weights():
    weights = W * (np.arange(23) > 2)
    model = GDRegressor().fit(DESIGN[:, 1:], Y, sample_weight=weights)
    np.testing.assert_allclose([model.intercept_, *model.coef_], sm.WLS(Y, DESIGN, weights).fit().params, rtol=1e-8)
    with pytest.raises(ValueError, match="NaN"):
        GDRegressor().fit(DESIGN[:, 1:], Y, sample_weight=np.where(weights, weights, np.nan))


@pytest.mark.parametrize(
    "options",
    [{"degree": "auto"}, {"lasso": "auto", "test_size": 0.2}, {"early_stop": True, "loss": "huber:delta=auto"}],
)
def test_choosing_and_stopping_treat_an_expression_as_its_column(options):
    ours = gd.fit(TABLE, x=["log(u)", "u*v"], y="y/2", weights="1/count", **options)
    theirs = gd.fit({"a": np.log(U), "b": U * V, "w": 1 / W, "y": Y / 2}, y="y", weights="w", **options)
    np.testing.assert_allclose(ours.minimum.params, theirs.minimum.params, rtol=1e-9)
    np.testing.assert_allclose(ours.runs[0].path[-1], theirs.runs[0].path[-1], rtol=1e-7)
