import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from statsmodels.regression.linear_model import OLS

import gd_regression as gd
from gd_regression.exact.scores import scores


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("rows", [8, 200, 20_000])
def test_statistics_equal_statsmodels(rows, intercept):
    random = np.random.default_rng(rows)

    def table(count):
        x, marked = random.normal(2, 1, count), np.arange(count) % 2
        design = np.column_stack([np.ones(count), x, x**2, marked] if intercept else [x, x**2, 1 - marked, marked])
        return {"x": x, "kind": np.array(["a", "b"])[marked]}, design

    (x, design), (new_x, new_design) = table(rows), table(5)
    y = design.sum(axis=1) / rows**0.5 + random.normal(size=rows)
    ours = gd.least_squares(gd.Dataset(x, y, degree=2, intercept=intercept))
    theirs = OLS(y, design, hasconst=intercept).fit()
    fitted, outlook = slice(1 - intercept, None), theirs.get_prediction(new_design)
    band = ours.uncertainty.margins(ours.recipe, [new_x["x"], new_design[:, -1]])
    for found, expected in [
        (ours.params[fitted], theirs.params),
        (ours.standard_errors[fitted], theirs.bse),
        (ours.t_values[fitted], theirs.tvalues),
        (ours.p_values[fitted], theirs.pvalues),
        (ours.intervals[fitted], theirs.conf_int()),
        ([ours.sse, ours.residual_variance], [theirs.ssr, theirs.scale]),
        ([ours.r_squared, ours.adjusted_r_squared], [theirs.rsquared, theirs.rsquared_adj]),
        ([ours.rmse, ours.mae], [np.mean(theirs.resid**2) ** 0.5, np.abs(theirs.resid).mean()]),
        (ours.prediction_intervals(new_x), outlook.conf_int(obs=True)),
        (ours.predict(new_x) + band, outlook.conf_int()[:, 1]),
    ]:
        assert_allclose(found, expected, rtol=1e-8)


@pytest.mark.parametrize(
    ("y", "ridge", "undefined", "reason"),
    [
        ([1, 3], 0, "residual_variance adjusted_r_squared standard_errors p_values intervals", "no more rows"),
        ([1, 3, 2], 1, "residual_variance standard_errors t_values p_values intervals", "ridge"),
        ([1, 3, 5], 0, "t_values p_values", "perfect"),
        ([0.1, 0.1, 0.1], 0, "r_squared adjusted_r_squared t_values", "constant"),
        ([0, 0, 0], 1, "r_squared", "constant"),
    ],
)
def test_undefined_statistics_are_nan_and_explained(y, ridge, undefined, reason):
    best = gd.least_squares(gd.Dataset(range(len(y)), y), ridge)
    assert all(np.isnan(getattr(best, name)).all() for name in undefined.split())
    assert reason in " ".join(best.caveats)
    assert "nan" not in str(best).lower()


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-99, 1e99), (1e99, 1e-99), (1e-99, 1e-99), (1e99, 1e99)])
def test_t_does_not_depend_on_units(x_unit, y_unit):
    x, y = np.arange(5.0), np.array([2, 4, 5, 4, 5])
    plain, extreme = (gd.least_squares(gd.Dataset(*each)) for each in [(x, y), (x * x_unit, y * y_unit)])
    assert_allclose(extreme.t_values, plain.t_values)


def test_held_out_scores_equal_scikit_learns():
    data = gd.load("plane", test_size=0.25)
    best, held = gd.least_squares(data), data.held_out
    pair = held.y, best.predict(np.column_stack(held.values))
    expected = metrics.root_mean_squared_error(*pair), metrics.mean_absolute_error(*pair), metrics.r2_score(*pair)
    assert_allclose(scores(best, held)[2:], expected)
