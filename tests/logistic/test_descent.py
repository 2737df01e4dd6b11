"""Descent on logistic loss."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, log_expit

import gd_regression as gd
from gd_regression.logistic import LogisticObjective


@pytest.mark.parametrize("weighted", [False, True])
def test_the_iterates_are_those_of_a_textbook_loop(points, weighted):
    x, y = points
    weights = 1.0 + np.arange(len(y)) % 3 if weighted else np.ones(len(y))
    design, params = np.column_stack([np.ones(len(y)), x]), np.zeros(3)
    for _ in range(30):
        params = params - 0.001 * (weights * (expit(design @ params) - y)) @ design / weights.sum()
    data = gd.Dataset(x, y, weights=weights if weighted else None)
    for run in (gd.descend(data, rates, steps=30, loss="logistic")[0] for rates in (0.001, [0.001, 0.5])):
        assert_allclose(run.path[-1], params, rtol=1e-12)
        assert run.loss == pytest.approx(np.average(-log_expit((2 * y - 1) * (design @ params)), weights=weights))


def test_nothing_overflows_at_scores_of_a_thousand():
    x, y = np.array([-1000.0, -1000, 1000, 1000]), np.array([0.0, 1, 0, 1])
    lesson = LogisticObjective(x[:, None], y, gd.Logistic(), 1 / 4)
    quick = gd.curvature(gd.Dataset(x, y, intercept=False), loss="logistic").plan.objective
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        for objective in (lesson, quick):
            assert objective.value(np.ones(1)) == 500
            assert objective.gradient(np.ones(1)).tolist() == [500]
        assert gd.Logistic().predict(x).tolist() == [0, 0, 1, 1]


def test_the_cost_is_the_same_from_the_error_and_from_the_score():
    loss, scores, y = gd.Logistic(), np.linspace(-8, 8, 30), np.arange(30) % 2
    assert_allclose(loss.value(loss.predict(scores) - y), loss.cost(scores, y), rtol=1e-11)
    assert "logistic passes" in repr(gd.check("logistic"))


def test_small_good_and_overshoot(points):
    runs = gd.descend(gd.Dataset(*points), loss="logistic")
    assert [run.verdict for run in runs] == ["slow", "converged", "oscillating"]


@pytest.mark.parametrize(
    ("other", "event"),
    [(0, 1), (-1, 1), (2, 1), (2, 10), (0.5, 2.5), ("no", "yes"), ("zero", "Yes"), ("cat", "dog"), ("1st", "2nd")],
)
def test_which_class_is_the_event(points, other, event):
    x, y = points
    usual, named = (
        gd.descend(gd.Dataset(x, labels), 0.001, steps=3, loss="logistic")[0].model
        for labels in (y, [event if each else other for each in y])
    )
    assert named.classes == (str(other), str(event))
    assert named.equation.startswith(f"log-odds(y = {event}) = ")
    assert_allclose(named.predict(x), usual.predict(x))


@pytest.mark.parametrize(
    ("y", "loss", "message"),
    [
        ([0, 1, 2, 1], "logistic", r"two classes, but y has 3 values \(0, 1, 2\)"),
        ([1, 1, 1, 1], "logistic", r"two classes, but y has only one value \(1\)"),
        (["a", "b", "c", "a"], "logistic", "holds categories .* two classes"),
        (["a", "b", "b", "a"], "mse", "add --loss logistic"),
        ([0, 1, "oops", 1], "logistic", "row 3: 'oops'"),
    ],
)
def test_a_y_that_does_not_suit_is_refused(y, loss, message):
    for make in (lambda: gd.Dataset([1, 2, 3, 4], y), lambda: gd.load({"x": [1, 2, 3, 4], "y": y})):
        with pytest.raises(gd.InputError, match=message):
            gd.descend(make(), loss=loss)
