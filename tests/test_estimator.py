import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gd_regression.estimator import DivergenceError, GDClassifier, GDRegressor
from gd_regression.exact.problem import Problem

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(3, 1, (50, 3))
Y = 4 + X @ [1, -2, 0.5] + RANDOM.normal(size=50)


@pytest.mark.filterwarnings("ignore:.*separate:sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([GDRegressor(), GDClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("intercept", [True, False])
def test_it_agrees_with_ridge_and_keeps_its_history(intercept):
    ours = GDRegressor(ridge=0.1, fit_intercept=intercept).fit(pd.DataFrame(X, columns=list("abc")), Y)
    theirs = Ridge(alpha=0.1 * len(Y), fit_intercept=intercept).fit(X, Y)
    assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_], rtol=1e-7)
    assert ours.verdict_ == "converged"
    assert not ours.path_[0].any()
    assert len(ours.path_) == len(ours.loss_curve_) == len(ours.gaps_) == ours.n_iter_ + 1


@pytest.mark.parametrize("loss", ["huber", "mae"])
def test_the_exact_minimum_waits_until_it_is_asked_for_and_no_row_is_pickled(loss, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Problem, "_find", lambda _: pytest.fail("it worked out the minimum"))
        fitted = GDRegressor(loss=loss).fit(X, Y)
    saved = pickle.dumps(fitted)
    assert Y[7].tobytes() not in saved
    for each in (fitted, pickle.loads(saved)):
        assert each.verdict_ == "converged"
        assert each.gaps_[-1] < 1e-9 < each.gaps_[0]


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), GDRegressor())
    search = GridSearchCV(pipeline, {"gdregressor__ridge": [0, 100]}, cv=3, error_score="raise").fit(X, Y)
    assert search.best_params_ == {"gdregressor__ridge": 0}
    assert_allclose(search.predict(X), LinearRegression().fit(X, Y).predict(X), atol=1e-7)


@pytest.mark.parametrize(
    "x", [np.ones((50, 2)), np.zeros((50, 1)), np.c_[np.ones(50), X, X[:, 0]], RANDOM.normal(size=(50, 70))]
)
def test_constant_repeated_and_wide_data_predict_like_linear_regression(x):
    assert_allclose(GDRegressor().fit(x, Y).predict(x), LinearRegression().fit(x, Y).predict(x), atol=1e-7)


def test_nothing_to_train_is_refused():
    with pytest.raises(ValueError, match="same in every row"):
        GDRegressor(fit_intercept=False).fit(0 * X, Y)


def test_divergence_raises_and_falling_short_warns():
    with pytest.raises(DivergenceError, match="diverged"):
        GDRegressor(lr=1, steps=50).fit(X, Y)
    with pytest.warns(ConvergenceWarning, match="slow"):
        GDRegressor(lr=1e-4, steps=50).fit(X, Y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_random_state_follows_scikit_learns_rules():
    def coefficients(state):
        return GDRegressor(0.01, batch_size=5, epochs=2, random_state=state, driver="numpy").fit(X, Y).coef_

    assert_array_equal(coefficients(3), coefficients(3))
    assert_array_equal(coefficients(np.random.RandomState(3)), coefficients(np.random.RandomState(3)))
    assert coefficients(None).tolist() != coefficients(None).tolist()


def test_the_driver_is_passed_on():
    with pytest.raises(ValueError, match="Unknown --driver"):
        GDRegressor(driver="fortran").fit(X, Y)


def test_masked_values_are_refused_like_nan():
    hidden = np.ma.masked_greater(X, 4)
    for call in (lambda: GDRegressor().fit(hidden, Y), lambda: GDRegressor().fit(X, np.ma.masked_greater(Y, 4))):
        with pytest.raises(ValueError, match="masked"):
            call()
    model = GDRegressor().fit(np.ma.array(X), Y)
    with pytest.raises(ValueError, match="masked"):
        model.predict(hidden)


def test_rows_in_another_order_are_refused_but_not_rows_numbered_afresh():
    with pytest.raises(ValueError, match="different indexes"):
        GDRegressor().fit(pd.DataFrame(X), pd.Series(Y).sort_values())
    model = GDRegressor().fit(pd.DataFrame(X), pd.Series(Y, index=range(10, 60)))
    assert_allclose(model.coef_, LinearRegression().fit(X, Y).coef_, rtol=1e-7)


@pytest.mark.parametrize("ridge", [0, 0.05])
def test_the_classifier_agrees_with_logistic_regression_and_never_reads_the_answer(ridge, monkeypatch):
    labels, weights = np.where(Y + 4 * np.sin(np.arange(50)) > 2.5, "yes", "zero"), 1 + np.arange(50) % 3
    theirs = LogisticRegression(alpha=2 * ridge * weights.sum(), solver="newton-cholesky", tol=1e-13)
    theirs.fit(X, labels, weights)
    with monkeypatch.context() as patch:
        patch.setattr("gd_regression.exact.answer.logistic_fit", None)
        ours = GDClassifier(ridge=ridge).fit(X, labels, weights)
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-8)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), rtol=1e-8)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert ours.verdict_ == "converged"


def test_classes_that_separate_get_a_warning_and_a_boundary_between_them():
    with pytest.warns(ConvergenceWarning, match="separate.*ridge"):
        model = GDClassifier().fit(X, X[:, 0] > 3)
    assert (model.score(X, X[:, 0] > 3), model.verdict_) == (1, "slow")


def test_the_regressor_points_to_the_classifier():
    with pytest.raises(ValueError, match="GDClassifier"):
        GDRegressor(loss="logistic").fit(X, Y > 2)
