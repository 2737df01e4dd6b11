"""The minimum under a lasso, against scikit-learn, linear programming and the conditions for a minimum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import ElasticNet, QuantileRegressor, Ridge

import gd_regression as gd
from gd_regression.exact.lasso import lasso_path
from gd_regression.exact.problem import Problem
from gd_regression.penalties import Penalty


def table(seed, rows=40, width=6):
    random = np.random.default_rng(seed)
    x = (random.normal(size=(rows, width)) + random.normal(size=(rows, 1))) * 2.0 ** random.integers(-2, 3, width) + 3
    return x, 1 + x[:, 0] - 2 * x[:, 1] + random.normal(size=rows)


def minimum(x, y, loss, intercept=True, **penalty):
    return Problem.of(gd.Dataset(x, y, intercept=intercept), loss, Penalty(**penalty)).minimum


@pytest.mark.parametrize("shape", [(40, 6), (12, 30)])
@pytest.mark.parametrize("ridge", [0.0, 0.2])
@pytest.mark.parametrize("units", ["data", "standard"])
def test_lasso_and_elastic_net_are_scikit_learns_with_half_the_alpha(shape, ridge, units):
    x, y = table(1, *shape)
    sizes = x.std(axis=0) if units == "standard" else 1.0
    theirs = ElasticNet(0.25 + ridge, l1_ratio=0.25 / (0.25 + ridge), tol=1e-14, max_iter=10**6).fit(x / sizes, y)
    ours = minimum(x, y, gd.MSE(), ridge=ridge, lasso=0.5, units=units)
    assert_allclose(ours.params, [theirs.intercept_, *theirs.coef_ / sizes], rtol=1e-8)
    assert 0 < np.count_nonzero(ours.coefficients) < shape[1] or ridge
    assert_allclose(ours.predict(x), theirs.predict(x / sizes), rtol=1e-8)


def test_ridge_in_standard_units_is_ridge_on_standardised_columns():
    x, y = table(2)
    theirs = Ridge(0.3 * len(y)).fit(x / x.std(axis=0), y)
    ours = gd.least_squares(gd.Dataset(x, y), 0.3, "standard")
    assert_allclose(ours.params, [theirs.intercept_, *theirs.coef_ / x.std(axis=0)], rtol=1e-10)


@pytest.mark.parametrize("seed", range(30))
def test_a_path_meets_the_conditions_for_a_minimum_even_with_ties_and_repeated_columns(seed):
    random = np.random.default_rng(seed)
    design = random.integers(-1, 2, (random.integers(2, 12), 10)).astype(float)
    design[:, 3], design[:, 4] = design[:, 0], design[:, 1] + design[:, 2]
    target, strengths = random.integers(-3, 4, len(design)).astype(float), np.geomspace(30, 1e-4, 25)
    path = lasso_path(design, target, strengths)
    pulls = 2 * design.T @ (target[:, None] - design @ path) / strengths
    assert np.all(np.abs(pulls) < 1 + 1e-8)
    assert_allclose(pulls[np.abs(path) > 1e-12], np.sign(path[np.abs(path) > 1e-12]), rtol=1e-8)


def test_twin_columns_share_their_coefficient_in_many_ways():
    x, y = table(3)
    problems = (Problem.of(gd.Dataset(each, y), gd.MSE(), Penalty(lasso=0.1)) for each in (x, np.c_[x, x[:, 1]]))
    assert [problem.unique for problem in problems] == [True, False]


@pytest.mark.parametrize(("seed", "shape"), [(0, (41, 6)), (1, (41, 6)), (2, (13, 20))])
def test_a_lasso_on_quantile_loss_is_the_linear_programs(seed, shape):
    x, y = table(seed, *shape)
    theirs = QuantileRegressor(quantile=0.3, alpha=0.05).fit(x, y)
    ours = minimum(x, y, gd.Quantile(0.3), lasso=0.05)
    assert_allclose(ours.params, [theirs.intercept_, *theirs.coef_], atol=1e-7)
    assert_array_equal(ours.coefficients == 0, np.abs(theirs.coef_) < 1e-12)


class Spread(gd.Loss):
    """Each cost depends on all the errors, and their mean is mean(r²)."""

    name = ""

    def value(self, error):
        return (error - error.mean()) ** 2 + error.mean() ** 2

    def slope(self, error):
        return 2 * error + 0 * error.mean() if len(error) > 1 else 0 * error


@pytest.mark.parametrize("loss", [gd.Huber(0.7), gd.LogCosh(), Spread()])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_data_pulls_on_each_coefficient_as_hard_as_the_lasso_or_holds_it_at_zero(loss, intercept):
    x, y = table(4)
    best = minimum(x, y, loss, intercept, lasso=0.2, ridge=0.01)
    b = best.coefficients
    pulls = -loss.slope(best.predict(x) - y) @ x / len(y) - 0.02 * b
    assert 0 < np.count_nonzero(b) < len(b)
    assert_allclose(pulls[b != 0], 0.2 * np.sign(b[b != 0]), rtol=1e-5)
    assert np.all(np.abs(pulls[b == 0]) < 0.2)
