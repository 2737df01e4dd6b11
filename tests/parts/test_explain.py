"""Explanations: right by hand, true to the loop, and short."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd
from gd_regression.support.display import Facts, Grid


def explained(data, updates=2, lr=0.01, **options):
    return gd.explain(gd.descend(data, lr, **{"steps": 8} | options)[0], updates)


def tables(explanation):
    return [block for block in explanation.blocks() if isinstance(block, Grid)]


def workings(explanation):
    return [dict(block.pairs) for block in explanation.blocks() if isinstance(block, Facts)][1:]


def calculate(working):
    for paper, python in {"·": "*", "−": "-", "²": "**2", "^": "**", "√": "sqrt"}.items():
        working = working.replace(paper, python)
    return eval(working, {"sqrt": np.sqrt, "sign": np.sign})


def assert_true_and_tidy(explanation):
    """Every line of arithmetic comes out on a calculator, and lands where the run did."""
    sums = [text.split(", under")[0].split(" = ") for lines in workings(explanation) for text in lines.values()]
    sums = [pair for pair in sums if len(pair) == 2 and re.match(r"[-(\d]|max|sign", pair[0])]
    assert len(sums) >= 3 * len(explanation.updates)
    for working, result in sums:
        # Each number is printed to six digits, so a difference is only as good as the larger of its terms.
        largest = max(abs(calculate(term)) for term in [working, *top_level_terms(working)])
        assert calculate(working) == pytest.approx(float(result), abs=3e-5 * largest), working
    updates = json.loads(json.dumps(explanation.to_dict(), allow_nan=False))["updates"]
    reported = [update.get("mean", update["after"]) for update in updates]
    assert_allclose(reported, explanation.run.trained[1 : len(updates) + 1], rtol=1e-12)
    losses = [update["loss_after"] for update in updates if "mean" not in update]
    assert_allclose(losses, explanation.run.losses[1 : len(losses) + 1])
    assert max(map(len, repr(explanation).splitlines())) <= 80


def top_level_terms(working):
    depth, cuts = 0, [-1]
    for place, letter in enumerate(working):
        depth += (letter == "(") - (letter == ")")
        if letter in "+−" and not depth:
            cuts.append(place)
    return [working[first + 1 : last].strip() for first, last in zip(cuts, [*cuts[1:], None], strict=True)]


def test_five_points_by_hand(five):
    explanation = explained(five)
    first, second = tables(explanation)
    assert first.header == ["row", "x", "y", "prediction", "r", "r²", "r·x"]
    assert first.rows[2] == ["3", "3", "5", "0", "-5", "25", "-15"]
    assert first.rows[-1] == ["sum", "", "", "", "-20", "86", "-66"]
    assert [row[3] for row in second.rows[:5]] == ["0.344", "0.608", "0.872", "1.136", "1.4"]
    assert workings(explanation)[0] == {
        "loss": "86/5 = 17.2",
        "g for a": "2/5·(-20) = -8",
        "g for b": "2/5·(-66) = -26.4",
        "new a": "0 − 0.01·(-8) = 0.08",
        "new b": "0 − 0.01·(-26.4) = 0.264",
        "new loss": "10.4902",
    }
    assert workings(explanation)[1]["new b"] == "0.264 − 0.01·(-20.112) = 0.46512"
    assert "a is the intercept and b is the slope" in repr(explanation)


@pytest.mark.parametrize(
    ("options", "label", "expected"),
    [
        ({"loss": "half-mse"}, "g for b", "1/5·(-66) = -13.2"),
        ({"loss": "half-mse"}, "loss", "0.5·86/5 = 8.6"),
        ({"loss": "sse"}, "g for b", "2·(-66) = -132"),
        ({"loss": "mae"}, "g for b", "1/5·(-15) = -3"),
        ({"loss": "huber:delta=3"}, "g for a", "1/5·(-14) = -2.8"),
        ({"ridge": 0.5, "start": [0, 1]}, "g for b", "2/5·(-11) + 2·0.5·1 = -3.4"),
        ({"ridge": 0.5, "start": [0, 1]}, "loss", "9/5 + 0.5 = 2.3"),
        ({"scale": "standard"}, "in data units", "a = 0.044, b = 0.012"),
        ({"batch_size": 2, "shuffle": False}, "g for b", "2/2·(-10) = -10"),
        ({"schedule": "constant:warmup=4"}, "rate", "0.01·0.25 = 0.0025, under constant:warmup=4"),
        ({"optimizer": "nesterov"}, "direction for a", "(-8) + 0.9·(-8) = -15.2"),
        ({"optimizer": "newton"}, "H for b, b", "2/5·55 = 22"),
        ({"optimizer": "newton", "ridge": 0.5}, "H for b, b", "2/5·55 + 2·0.5 = 23"),
        ({"optimizer": "newton"}, "direction for a", "(22·(-8) − 6·(-26.4))/8 = -2.2"),
        ({"optimizer": "newton", "loss": "huber"}, "flat", "H has a way with no bend, so flat = 1.0 stands in"),
        ({"schedule": "exact"}, "step", "760.96/17995.5 = 0.0422861"),
        ({"schedule": "backtracking"}, "try rate 0.01", "loss 10.4902, where at most 17.1992 will do: take it"),
    ],
    ids=str,
)
def test_the_first_update_by_hand(five, options, label, expected):
    assert workings(explained(five, **options))[0][label] == expected


def test_momentum_remembers_by_hand(five):
    explanation = explained(five, optimizer="momentum")
    assert workings(explanation)[1]["velocity for a"] == "0.9·(-8) + (-6.256) = -13.456"
    assert explanation.to_dict()["updates"][1]["state"] == {"velocity": pytest.approx([-13.456, -43.872])}


def test_every_part_is_worked_truly(each_part, five):
    assert_true_and_tidy(explained(five, 7, start=[0.5, 0.2], **{each_part.family: each_part}))


@pytest.mark.parametrize("scale", ["none", "standard", "whiten"])
@pytest.mark.parametrize("loss", ["sse", "huber"])
@pytest.mark.parametrize("batch_size", [None, 30])
@pytest.mark.parametrize("intercept", [True, False])
def test_ridge_scaling_and_batches_are_worked_truly(scale, loss, batch_size, intercept):
    data = gd.load("plane", intercept=intercept)
    assert_true_and_tidy(explained(data, 4, 0.001, scale=scale, loss=loss, batch_size=batch_size, ridge=2.0))


@pytest.mark.parametrize(
    "method",
    [{"optimizer": "newton", "schedule": "backtracking"}, {"optimizer": "conjugate"}, {"schedule": "exact:warmup=2"}],
)
@pytest.mark.parametrize("more", [{}, {"ridge": 0.3, "scale": "whiten"}, {"loss": "log-cosh", "batch_size": 30}])
@pytest.mark.parametrize("features", [["x1"], ["x1", "x2"]])
def test_the_methods_are_worked_truly(method, more, features):
    data = gd.load("plane", x=features, y="y", weights="2 + sin(x1)")
    assert_true_and_tidy(explained(data, 3, 0.7, average_from=2, **method, **more))


def test_the_average_by_hand(five):
    first, second, third = workings(explained(five, 3, average_from=2))
    assert "mean b" not in first
    assert (second["mean b"], third["mean b"]) == ("0.46512", "0.46512 + (0.61824 − 0.46512)/2 = 0.54168")


def test_batches_name_their_rows(five):
    updates = explained(five, 6, batch_size=2, seed=3).to_dict()["updates"]
    assert [update["batch_size"] for update in updates] == [2, 2, 1] * 2
    assert sorted(row for update in updates[3:] for row in update["rows"]) == [1, 2, 3, 4, 5]
    for update in updates:
        x, y = np.array(update["rows"]), five.y[np.array(update["rows"]) - 1]
        errors = update["before"][0] + update["before"][1] * x - y
        assert_allclose(update["errors"], errors)
        assert_allclose(update["gradient"], [2 * errors.mean(), 2 * (errors * x).mean()])


def test_a_scaled_point_at_the_mean_is_zero(five):
    explanation = explained(five, scale="standard")
    assert [row[1] for row in tables(explanation)[0].rows[:3]] == ["-1.41421", "-0.707107", "0"]
    assert "(x − 3) / 1.41421" in repr(explanation)


def test_many_rows_and_features_stay_short():
    x = np.random.default_rng(0).normal(size=(5000, 40)) * 1e5
    data = gd.Dataset(x, x.sum(axis=1), names=[f"<b>{'long ' * 30}{place}" for place in range(40)])
    explanation = explained(data, 1, 1e-12)
    assert_true_and_tidy(explanation)
    assert len(repr(explanation).splitlines()) < 60
    assert "4,995 more" in repr(explanation)
    assert "37 more features" in repr(explanation)
    assert "<b>" not in explanation._repr_html_()
    assert len(explanation.to_dict()["updates"][0]["gradient"]) == 41


@pytest.mark.parametrize("start", [lambda params: (0 * params, "note"), lambda params: [0 * params, {}]])
def test_a_users_optimizer_is_explained_by_its_numbers(five, start):
    class Summing(gd.Momentum):
        def start(self, params):
            return start(params)

        def direction(self, gradient, params, state, step):
            state[0][:] += gradient
            return state[0], state

    first, second = workings(explained(five, optimizer=Summing()))
    assert (first["state[0] for a"], second["state[0] for a"], second["direction for a"]) == ("-8", *["-14.256"] * 2)


def test_says_when_the_run_ends_or_overflows(five):
    assert repr(explained(five, 10**9)).endswith("The run ends after 8 updates.")
    overflowing = explained(five, 8, 1e308)
    assert repr(overflowing).endswith("The run overflows after 1 update.")
    assert overflowing.to_dict()["updates"][0]["after"] == [None, None]


def test_refusals(five):
    runs = gd.descend(five, [0.01, 0.02], steps=200)
    for updates, message in ((0, "at least 1"), (1.5, "whole number"), (101, "limit of 100")):
        with pytest.raises(gd.InputError, match=message):
            gd.explain(runs[0], updates)
    with pytest.raises(gd.InputError, match=r"explain\(runs\[0\]\)"):
        gd.explain(runs)
    assert gd.explain(runs[1:]).run is runs[1]
