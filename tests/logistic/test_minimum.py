"""The logistic minimum against statsmodels and scikit-learn, and separation against a linear program."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import gd_regression as gd
from gd_regression.exact.problem import Problem
from gd_regression.penalties import Penalty


def problem(x, y, penalty=None, **options):
    return Problem.of(gd.Dataset(x, y, **options), gd.Logistic(), penalty or Penalty())


@pytest.mark.parametrize("intercept", [True, False])
def test_statistics_are_those_of_logit(points, intercept):
    x, y = points
    ours = problem(x, y, intercept=intercept).minimum
    theirs, kept = sm.Logit(y, sm.add_constant(x) if intercept else x).fit(disp=0, tol=1e-14), slice(1 - intercept, 3)
    assert_allclose(ours.params[kept], theirs.params, rtol=1e-11)
    assert_allclose(ours.standard_errors[kept], theirs.bse, rtol=1e-10)
    assert_allclose(ours.p_values[kept], theirs.pvalues, rtol=1e-9)
    assert_allclose(ours.intervals[kept], theirs.conf_int(), rtol=1e-9)
    assert_allclose(ours.predict(x), theirs.predict(), rtol=1e-10)
    assert ours.scores.log_loss == pytest.approx(-theirs.llf / len(y), rel=1e-12)
    assert ours.scores.confusion == theirs.pred_table().tolist()


def test_a_weight_counts_as_so_many_rows(points):
    x, y = points
    counts = 1 + np.arange(len(y)) % 3
    ours, repeated = problem(x, y, weights=counts).minimum, problem(x.repeat(counts, 0), y.repeat(counts)).minimum
    assert_allclose(ours.params, repeated.params, rtol=1e-11)
    assert_allclose(ours.standard_errors, repeated.standard_errors, rtol=1e-10)
    assert ours.scores.confusion == repeated.scores.confusion


def test_ridge_is_that_of_scikit_learn(points):
    x, y = points
    theirs = LogisticRegression(alpha=2 * 0.05 * len(y), solver="newton-cholesky", tol=1e-13).fit(x, y)
    assert_allclose(problem(x, y, Penalty(0.05)).minimum.params, [*theirs.intercept_, *theirs.coef_[0]], rtol=1e-9)


@pytest.mark.parametrize(("rows", "ridge"), [(60, 0.0), (60, 0.02), (8, 0.0)])
def test_a_lasso_meets_the_conditions_for_a_minimum(rows, ridge):
    random = np.random.default_rng(1)
    x = random.normal(3, 1, (rows, 12))
    x[:, 5] = x[:, 0]
    y = (x[:, 0] - x[:, 1] + random.logistic(size=rows) > 0).astype(float)
    a, *b = problem(x, y, Penalty(ridge, 0.04)).minimum.params
    errors, b = expit(a + x @ b) - y, np.array(b)
    pulls = errors @ x / rows + 2 * ridge * b
    assert 0 < np.count_nonzero(b) < 12
    assert abs(errors.mean()) < 1e-12
    assert_allclose(pulls[b != 0], -0.04 * np.sign(b[b != 0]), atol=1e-11)
    assert np.abs(pulls).max() <= 0.04 + 1e-11


def test_units_offsets_and_a_far_point_do_not_matter(points):
    x, y = points
    usual = problem(x, y).minimum
    assert_allclose(problem(x * [1e-9, 1e9], y).minimum.coefficients, usual.coefficients * [1e9, 1e-9], rtol=1e-10)
    assert_allclose(problem(x + 1e7, y).minimum.coefficients, usual.coefficients, rtol=1e-7)
    far = problem(np.vstack([x, [1e8, 40]]), [*y, 1])
    assert not far.separation
    assert_allclose(far.minimum.params, usual.params, rtol=1e-9)


def test_a_faint_ridge_holds_classes_that_separate():
    x, y = np.arange(1.0, 7), np.array([0, 0, 0, 1, 1, 1.0])
    a, b = problem(x, y, Penalty(1e-30)).minimum.params
    assert a == pytest.approx(-3.5 * b)
    assert np.mean(np.abs(x - 3.5) * expit(-b * np.abs(x - 3.5))) == pytest.approx(2e-30 * b, rel=1e-9, abs=0)


def rows_apart(x, y):
    """The most rows that one direction can raise while it lowers none."""
    rows = sm.add_constant(x, has_constant="add") * (2 * y - 1)[:, None]
    count, size = rows.shape
    bounds = [(None, None)] * size + [(0, 1)] * count
    best = linprog([0] * size + [-1] * count, np.hstack([-rows, np.eye(count)]), np.zeros(count), bounds=bounds)
    return best.x[size:] > 0.5


def test_separation_is_found_as_a_linear_program_finds_it():
    random, kinds = np.random.default_rng(0), set()
    for _ in range(150):
        size = random.integers(1, 5)
        x = random.integers(0, random.integers(2, 6), (random.integers(8, 30), size))
        scores = x @ random.normal(0, 2, size)
        y = (scores - np.median(scores) + random.logistic(size=len(x)) > 0).astype(float)
        if not np.ptp(y) or not np.ptp(x, axis=0).all():
            continue
        found, expected = problem(x / 10 + 100, y).separation, rows_apart(x, y)
        assert (found.apart if found else np.zeros(len(y), bool)).tolist() == expected.tolist()
        kinds.add((expected.any(), expected.all()))
    assert len(kinds) == 3


def test_a_rare_category_of_one_class_is_found_among_many_rows():
    random = np.random.default_rng(0)
    x, y, rare = random.normal(size=9_000), random.integers(0, 2, 9_000), np.zeros(9_000)
    rare[[5, 11]], y[[5, 11]] = 1, 1
    found = problem({"x": x, "rare": rare}, y).separation
    assert (found.features, np.flatnonzero(found.apart).tolist()) == (["rare"], [5, 11])
    y[5] = 0
    assert not problem({"x": x, "rare": rare}, y).separation
