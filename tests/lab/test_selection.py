"""Cross-validation, against scikit-learn's on the same folds."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import huber
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, QuantileRegressor, Ridge
from sklearn.model_selection import KFold, TimeSeriesSplit

import gd_regression as gd
from gd_regression.estimator import GDRegressor
from gd_regression.pictures.stills.selection import selection_still
from gd_regression.pictures.style import Style

RANDOM = np.random.default_rng(3)
X = RANDOM.normal(size=(43, 5)) * [1, 10, 0.1, 1, 1] + 2
Y = 2 * X[:, 0] + 10 * X[:, 2] + RANDOM.normal(size=43)
WEIGHTS = RANDOM.uniform(0.1, 5, 43) ** 2
U = np.sort(RANDOM.uniform(-3, 3, 60))
CUBIC = U**3 - 2 * U + RANDOM.normal(size=60)
SHUFFLED = KFold(5, shuffle=True, random_state=0)


def selection(data, **options):
    return gd.descend(data, 1e-9, steps=1, **options)[0].selection


def their_errors(make, x=X, y=Y, folds=SHUFFLED, weights=None, cost=np.square, standard=True):
    """Each fold is standardised by its own training rows. `make` is given their total weight."""
    errors, weights = [], np.ones(len(y)) if weights is None else weights
    for seen, unseen in folds.split(x):
        spread = np.average((x[seen] - np.average(x[seen], 0, weights[seen])) ** 2, 0, weights[seen]) ** 0.5
        z = x / spread if standard else x
        model = make(weights[seen].sum()).fit(z[seen], y[seen], weights[seen])
        errors.append(np.average(cost(model.predict(z[unseen]) - y[unseen]), weights=weights[unseen]))
    return errors


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(("rows", "folds"), [("random", SHUFFLED), ("last", TimeSeriesSplit(5))])
@pytest.mark.parametrize("kind", ["ridge", "lasso"])
def test_each_folds_error_is_that_of_a_fit_to_its_own_rows(kind, rows, folds, weights):
    found = selection(gd.Dataset(X, Y, weights=weights, test_rows=rows), **{kind: "auto"})
    curve = found.curves[kind]
    for place in (0, 25, 50, curve.choice):
        strength = curve.values[place]
        makers = {
            "ridge": lambda total, strength=strength: Ridge(strength * total),
            "lasso": lambda _, strength=strength: Lasso(strength / 2, tol=1e-13, max_iter=10**6),
        }
        assert_allclose(curve.errors[place], their_errors(makers[kind], folds=folds, weights=weights), rtol=1e-7)
    assert found.keywords == {kind: curve.values[curve.means.argmin()], "penalty_units": "standard"}


def test_an_elastic_net_in_the_datas_units_with_other_folds():
    found = selection(gd.Dataset(X, Y), ridge="auto", lasso="auto", penalty_units="data", folds=3, seed=7)
    ridge, lasso = found.penalty.ridge, found.penalty.lasso / 2
    theirs = ElasticNet(ridge + lasso, l1_ratio=lasso / (ridge + lasso), tol=1e-13)
    expected = their_errors(lambda _: theirs, folds=KFold(3, shuffle=True, random_state=7), standard=False)
    for curve in found.curves.values():
        assert_allclose(curve.errors[curve.choice], expected, rtol=1e-7)
        assert curve.choice == curve.means.argmin()


def test_a_loss_that_is_not_squared_is_scored_by_its_own_cost():
    curve = selection(gd.Dataset(X, Y), loss="mae", lasso="auto", folds=2).curves["lasso"]
    theirs = QuantileRegressor(alpha=curve.values[2] / 2)
    expected = their_errors(lambda _: theirs, folds=KFold(2, shuffle=True, random_state=0), cost=np.abs)
    assert_allclose(curve.errors[2], expected, rtol=1e-6)
    assert curve.choice > 0


def test_a_summed_loss_gets_the_same_fit_as_its_mean():
    mean, summed = (gd.fit(gd.Dataset(X, Y), loss=loss, lasso="auto") for loss in ("mse", "sse"))
    assert summed.selection.penalty.lasso == pytest.approx(43 * mean.selection.penalty.lasso, rel=0.2)


def test_the_degree_is_the_lowest_within_a_standard_error():
    found = selection(gd.Dataset(U, CUBIC, degree="auto"))
    errors = [their_errors(lambda _: LinearRegression(), np.vander(U, d + 1)[:, :-1], CUBIC) for d in range(1, 9)]
    assert_allclose(found.curves["degree"].errors[:8], errors, rtol=1e-6)
    assert found.degree == 3


@pytest.mark.parametrize(("x", "power"), [(U, 1), (U, 2), (np.arange(30) % 3.0, 2), (1.7e9 + 1e5 * U, 1)])
def test_a_perfect_fit_takes_its_own_degree(x, power):
    assert selection(gd.Dataset(x, (x - x[0]) ** power, degree="auto")).degree == power


def test_a_constant_needs_no_curve():
    assert selection(gd.Dataset(X[:, :3], np.full(43, 3.0), degree="auto"), lasso="auto").degree == 1


def test_the_test_rows_have_no_say():
    spoilt = np.where(np.arange(43) < 32, Y, 1e3)
    first, second = (
        selection(gd.Dataset(X[:, :2], y, test_size=0.25, test_rows="last", degree="auto"), lasso="auto")
        for y in (Y, spoilt)
    )
    assert first.to_dict() == second.to_dict()


@pytest.mark.parametrize("options", [{"degree": "auto"}, {"lasso": "auto"}, {"degree": "auto", "loss": "huber"}])
def test_a_category_that_a_fold_lacks_is_no_obstacle(options):
    table = {"u": U, "kind": ["rare"] + ["a", "b"] * 29 + ["a"], "y": CUBIC}
    found = gd.fit(table, y="y", folds=2, **options).selection
    assert all(np.isfinite(curve.means[curve.choice]) for curve in found.curves.values())


def test_the_paths_and_the_learning_curve_are_those_of_real_fits():
    found = selection(gd.Dataset(X, Y), lasso="auto")
    curve = found.curves["lasso"]
    theirs = Lasso(curve.values[20] / 2, tol=1e-13).fit(X / X.std(axis=0), Y)
    assert_allclose(found.path("lasso")[20], theirs.coef_, atol=1e-9)
    even = selection(gd.Dataset(X[:40], Y[:40]), ridge="auto")
    assert even.learning.rows[-1] == 32
    assert even.learning.held_out[-1] == pytest.approx(even.curves["ridge"].means.min())
    assert even.learning.training[0] < even.learning.training[-1] < even.learning.held_out[-1]


@pytest.mark.parametrize("command", [gd.fit, gd.run, gd.sweep])
def test_a_replay_comes_to_the_same_choice(command, tmp_path):
    first = command({"u": U, "y": CUBIC}, degree="auto", ridge="auto", steps=20, out=tmp_path, pictures=False)
    saved = json.loads((tmp_path / "results.json").read_text())
    assert (saved["selection"]["degree"], saved["selection"]["ridge"]) == (3, first.problem.penalty.ridge)
    assert "--degree 3 --ridge" in str(first)
    again = command(tmp_path)
    assert (again.selection is None) == (command is gd.run)
    assert_allclose(again.runs[0].coefficients, first.runs[0].coefficients, rtol=1e-9)


@pytest.mark.parametrize("options", [{"degree": "auto"}, {"lasso": 0.1}, {"ridge": "auto"}])
def test_no_p_values_after_a_choice_or_a_penalty_nor_in_its_replay(options, tmp_path):
    first = gd.fit({"u": U, "y": CUBIC}, **options, out=tmp_path, pictures=False)
    result = gd.fit(tmp_path)
    assert str(result) == str(first)
    assert "std. error" not in str(result)
    assert "do not apply" in str(result)
    assert result.to_dict()["closed_form"]["p"]["intercept"] is None


def test_the_estimator_says_what_it_chose():
    model = GDRegressor(lasso="auto").fit(X, Y)
    assert model.lasso_ == selection(gd.Dataset(X, Y), lasso="auto").penalty.lasso
    assert_allclose(model.coef_ * X.std(axis=0), Lasso(model.lasso_ / 2, tol=1e-13).fit(X / X.std(axis=0), Y).coef_)


def test_what_cannot_be_chosen_is_refused_and_what_does_nothing_is_noted():
    with pytest.raises(gd.InputError, match="in 50 folds needs more than these 43 rows"):
        gd.fit(gd.Dataset(X, Y), ridge="auto", folds=50)
    with pytest.raises(gd.InputError, match="degree is still auto"):
        gd.least_squares(gd.Dataset(X, Y, degree="auto"))
    notes = gd.fit("plane", folds=3, test_rows="last", penalty_units="standard").notes
    assert [note.split()[0] for note in notes] == ["--folds", "--penalty-units", "--test-rows"]


def test_a_sweep_over_a_penalty_ranks_by_held_out_loss_or_not_at_all():
    options = {"vary": "ridge=0.01:100:9", "count": 8, "steps": 50}
    blind = gd.sweep(gd.Dataset(X, Y), **options)
    assert blind.maps[0].best is None
    assert "(best)" not in str(blind)
    (ranked,) = gd.sweep(gd.Dataset(X, Y, test_size=0.5, test_rows="last"), **options).maps
    errors = [np.mean((Ridge(21 * each).fit(X[:21], Y[:21]).predict(X[21:]) - Y[21:]) ** 2) for each in ranked.values]
    assert_allclose(ranked.held_out_losses, errors)
    assert ranked.best[0] == np.argmin(errors)


def test_the_picture_draws_each_curve_and_marks_each_choice():
    found = selection(gd.Dataset(U, CUBIC, degree="auto"), ridge="auto")
    degree, ridge, paths, rows = selection_still(found, Style()).figure(Style()).axes
    for axes, curve in ((degree, found.curves["degree"]), (ridge, found.curves["ridge"])):
        errors, chosen = axes.lines
        assert_allclose(errors.get_xydata(), np.c_[curve.values, curve.means])
        assert chosen.get_xdata()[0] == curve.values[curve.choice]
    assert (ridge.get_xscale(), len(paths.lines), len(rows.lines)) == ("log", 3 + 1, 2)


def test_each_fold_measures_hubers_delta_on_its_own_rows():
    y = 2 * U + np.random.default_rng(0).standard_t(2, len(U))
    found = selection(gd.Dataset(U[::3], y[::3], degree="auto"), loss="huber:delta=auto")
    design, y, expected = sm.add_constant(U[::3]), y[::3], []
    for seen, unseen in SHUFFLED.split(design):
        fit = sm.RLM(y[seen], design[seen]).fit(conv="coefs")
        expected.append(huber(found.folds.loss.delta, fit.predict(design[unseen]) - y[unseen]).mean())
    assert_allclose(found.curves["degree"].errors[0], expected, rtol=1e-3)


@pytest.mark.parametrize("options", [{"folds": 2}, {"ridge": "auto"}, {"lasso": "auto", "folds": 3}])
def test_a_remedy_comes_to_the_degree_and_the_penalty_of_its_run(options):
    data = gd.Dataset(U[::4], np.sin(2 * U[::4]) + CUBIC[::4] / 10, degree="auto")
    (run,) = gd.descend(data, "small", steps=5, **options)
    (advised,) = gd.descend(data, **run.remedy.options)
    assert (advised.features, advised.problem.penalty) == (run.features, run.problem.penalty)
    assert advised.verdict == run.remedy.verdict
