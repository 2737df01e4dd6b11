"""The minima of losses with no closed form, against solvers that share nothing with ours."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq, linprog, minimize
from scipy.special import huber

import gd_regression as gd
from gd_regression.exact import near_rows
from gd_regression.exact.problem import Problem
from gd_regression.penalties import Penalty


def problem(seed, rows, width):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, width))
    return x, x @ random.normal(size=width) + random.standard_t(2, rows), np.column_stack([np.ones(rows), x])


def by_linprog(design, y, q):
    """The dual of quantile regression, whose multipliers are the parameters."""
    return -linprog(-y, A_eq=design.T, b_eq=0 * design[0], bounds=(q - 1, q)).eqlin.marginals


@pytest.mark.parametrize(("rows", "width"), [(7, 1), (8, 5), (23, 20), (150, 30)])
@pytest.mark.parametrize(("q", "unit", "offset"), [(0.1, 1e30, 0), (0.5, 1, 0), (0.99, 1e-30, 1e6)])
def test_quantiles_equal_linear_programming(q, rows, width, unit, offset):
    x, y, design = problem(rows, rows, width)
    posed = Problem.of(gd.Dataset(x, (y + offset) * unit), gd.Quantile(q))
    assert_allclose(design @ posed.minimum.raw / unit - offset, design @ by_linprog(design, y, q), atol=1e-7)
    assert posed.unique


@pytest.mark.parametrize("seed", range(10))
def test_ties_reach_the_least_absolute_loss(seed):
    x, y, design = map(np.round, problem(seed, 40, 2))
    found = Problem.of(gd.Dataset(x, y), gd.MAE()).minimum.raw
    least = np.abs(design @ by_linprog(design, y, 0.5) - y).sum()
    assert np.abs(design @ found - y).sum() == pytest.approx(least, rel=1e-9)


@pytest.mark.parametrize("loss", [gd.MAE(), gd.Huber(), gd.LogCosh()], ids=str)
def test_how_far_away_an_outlier_lies_makes_no_difference(loss):
    x, y, _ = problem(0, 61, 2)
    near, far = (Problem.of(gd.Dataset(x, np.r_[outlier, y[1:]]), loss).minimum.raw for outlier in (1e2, 1e12))
    assert_allclose(far, near, atol=1e-8)


@pytest.mark.parametrize(
    ("x", "y", "loss", "unique"),
    [
        ([0, 0, 1, 1], [0, 1, 0, 1], gd.MAE(), False),
        ([0, 0, 0, 1, 1], [0, 1, 2, 0, 1], gd.MAE(), False),
        ([0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 5], gd.MAE(), True),
        ([0, 0, 1, 1], [0, 1, 0, 1], gd.Quantile(0.7), True),
        ([0, 0, 1, 1], [0, 9, 0, 9], gd.Huber(), False),
        ([0, 0, 1, 1], [0, 1, 0, 1], gd.Huber(), True),
        ([0, 1, 2, 3], [1, 3, 5, 7], gd.MAE(), True),
        ([0, 1, 2, 3], [0, 0, 0, 0], gd.MAE(), True),
    ],
)
def test_uniqueness(x, y, loss, unique):
    assert Problem.of(gd.Dataset(x, y), loss).unique is unique


@pytest.mark.parametrize("ridge", [0.01, 3])
def test_absolute_loss_with_ridge_equals_quadratic_programming(ridge):
    x, y, design = problem(1, 15, 2)
    sizes_cover = np.block([[design, np.eye(15)], [-design, np.eye(15)]])
    expected = minimize(
        lambda v: v[3:].mean() + ridge * v[1:3] @ v[1:3],
        np.r_[0, 0, 0, np.abs(y)],
        constraints={"type": "ineq", "fun": lambda v: sizes_cover @ v - np.r_[y, -y]},
        tol=1e-14,
    )
    assert_allclose(Problem.of(gd.Dataset(x, y), gd.MAE(), Penalty(ridge)).minimum.raw, expected.x[:3], atol=1e-6)


@pytest.mark.parametrize("delta", [0.1, 1, 50])
def test_huber_equals_scipys(delta):
    x, y, design = problem(2, 80, 4)

    def loss_and_gradient(w):
        return huber(delta, design @ w - y).sum(), design.T @ np.clip(design @ w - y, -delta, delta)

    expected = minimize(loss_and_gradient, np.zeros(5), jac=True, method="BFGS", tol=1e-12)
    assert_allclose(Problem.of(gd.Dataset(x, y), gd.Huber(delta)).minimum.raw, expected.x, atol=1e-6)


class FourthPower(gd.Loss):
    def value(self, error):
        return error**4

    def slope(self, error):
        return 4 * error**3


@pytest.mark.parametrize("loss", [gd.Huber(), gd.LogCosh(), FourthPower()], ids=str)
@pytest.mark.parametrize("unit", [1e-20, 1, 1e4])
@pytest.mark.parametrize("ridge", [0, 0.1])
def test_the_gradient_of_a_smooth_loss_vanishes(loss, unit, ridge):
    x, y, design = problem(3, 60, 8)
    params = Problem.of(gd.Dataset(x, y * unit), loss, Penalty(ridge)).minimum.raw
    slopes = loss.slope(design @ params - y * unit)
    gradient = design.T @ slopes / 60 + 2 * ridge * np.r_[0, params[1:]]
    assert np.abs(gradient).max() < 1e-7 * np.abs(slopes).mean()


class Pooled(gd.Loss):
    """Every error costs the root of the mean square of them all."""

    def value(self, error):
        return np.full_like(error, np.sqrt(np.mean(error**2)))

    def slope(self, error):
        return error / np.sqrt(np.mean(error**2))


def test_a_loss_that_is_not_elementwise():
    x, y, _ = problem(4, 30, 1)
    x = x[:, 0]
    slope = brentq(lambda b: np.mean(x * Pooled().slope(b * x - y)) + 0.4 * b, -9, 9)
    assert Problem.of(gd.Dataset(x, y, intercept=False), Pooled(), Penalty(0.2)).minimum.raw[0] == pytest.approx(
        slope, rel=1e-6
    )


@pytest.mark.parametrize("kind", ["plain", "weighted", "ties", "rare", "wild", "lasso", "median"])
def test_merging_the_far_rows_changes_nothing(kind, monkeypatch):
    random, rows = np.random.default_rng(5), 3000
    x = random.normal(size=(rows, 2))
    if kind == "rare":
        x[:, 1] = np.arange(rows) < 5
    if kind == "median":  # between the middle two of each group
        x = np.arange(rows)[:, None] % 2
    y = 1 + x.sum(axis=1) + random.standard_t(2, rows)
    if kind == "ties":
        x, y = x.round(), y.round()
    if kind == "wild":
        y[7] = 1e13
    data = gd.Dataset(x, y, weights=random.uniform(0.1, 3, rows) if kind == "weighted" else None)
    posed = (data, gd.Quantile(0.3), Penalty(lasso=0.05 * (kind == "lasso")))
    whole = Problem.of(*posed)
    expected = whole.minimum.params
    monkeypatch.setattr(near_rows, "FEWEST_ROWS", 1)
    merged = Problem.of(*posed)
    assert merged.unique == whole.unique == (kind != "median")
    assert merged.best_loss == pytest.approx(whole.best_loss, rel=1e-10)
    if whole.unique:
        assert_allclose(merged.minimum.params, expected, atol=1e-8)
