"""`fit` arrives with no options, and without a look at the answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import QuantileRegressor

import gd_regression as gd
from gd_regression.data.examples import EXAMPLES
from gd_regression.exact.problem import Problem
from gd_regression.lab.api import one_descent

RANDOM = np.random.default_rng(0)
STEPS, NOISE = np.arange(60.0), RANDOM.normal(size=60)
HARD = {
    "y = 5x": (STEPS, 5 * STEPS, {}),
    "timestamps": (1.7e9 + STEPS, STEPS + NOISE, {}),
    "timestamps through the origin": (1.7e9 + np.c_[STEPS, STEPS**2], STEPS + NOISE, {"intercept": False}),
    "huge offset in y": (STEPS, 1e13 + STEPS + NOISE, {}),
    "constant y": (STEPS, 0 * STEPS + 0.1, {}),
    "zero y": (STEPS, 0 * STEPS, {}),
    "no trend": ([-1, 0, 1], [1, -2, 1], {}),
    "two rows": ([1, 2], [3, 5], {}),
    "years at degree 10": (1960 + STEPS, np.sin(STEPS / 9), {"degree": 10}),
    "years at degree 10 with ridge": (1960 + STEPS, np.sin(STEPS / 9), {"degree": 10, "ridge": 0.1}),
    "nearly collinear": (np.c_[STEPS, STEPS + 1e-7 * NOISE], np.cos(STEPS), {}),
    "extreme units": (1e-90 * STEPS, 1e90 * NOISE, {}),
    "wide with ridge": (RANDOM.normal(size=(6, 40)), NOISE[:6], {"ridge": 1e-3}),
}


@pytest.mark.parametrize("name", HARD)
def test_hard_data_converges(name):
    x, y, options = HARD[name]
    (run,) = gd.fit(gd.Dataset(x, y), **options).runs
    assert run.verdict == "converged"
    assert run.steps < 600


@pytest.mark.parametrize("seed", range(60))
def test_any_units_and_offsets_converge_to_the_least_squares_predictions(seed):
    random = np.random.default_rng(seed)
    width = random.integers(1, 12)
    shape = random.normal(size=(width + random.integers(2, 60), width)) + random.normal(size=1) * 10 ** (seed % 4)
    y = shape @ random.normal(size=width) + random.normal(size=len(shape)) + random.choice([0, 1e6])
    x, unit = shape * 10 ** random.uniform(-9, 12, width), 10 ** random.uniform(-9, 12)
    (run,) = one_descent(gd.Dataset(x, y * unit), {})
    design = np.column_stack([np.ones(len(y)), shape - shape.mean(axis=0)])
    assert run.verdict == "converged"
    assert_allclose(run.predict(x) / unit, design @ np.linalg.lstsq(design, y)[0], rtol=0, atol=1e-6 * y.std())


@pytest.mark.parametrize("loss", ["sse", "huber", "log-cosh", "mae", "quantile:q=0.8"])
@pytest.mark.parametrize("example", ["outliers", "houses"])
def test_other_losses_converge(example, loss):
    assert gd.fit(example, loss=loss).runs[0].verdict == "converged"


def awkward(seed, rows):
    """Heavy tails, any unit of y, and now and then ties and weights."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 8)) + random.normal(size=(rows, 1))
    y = x.sum(axis=1) + random.standard_t(2, rows)
    x, y = (x.round(), y.round()) if seed % 3 == 0 else (x, y * 10.0 ** random.integers(-3, 6))
    return x, y, random.uniform(0.1, 5, rows) if seed % 2 else np.ones(rows)


@pytest.mark.parametrize("loss", ["mae", "quantile:q=0.9", "huber", "log-cosh"])
@pytest.mark.parametrize("seed", range(6))
def test_robust_losses_do_not_stall(seed, loss):
    x, y, weights = awkward(seed, 40)
    (run,) = one_descent(gd.Dataset(x, y, weights=weights), {"loss": loss, "ridge": 0.01 * (seed > 3)})
    assert (run.verdict, run.self_checked) == ("converged", True)


@pytest.mark.parametrize(("seed", "rows", "lasso"), [(1, 40, 0), (2, 40, 0.2), (5, 60, 0.05), (7, 5000, 0.1)])
def test_the_vertex_is_scikit_learns_with_the_same_zeros(seed, rows, lasso):
    x, y, weights = awkward(seed, rows)
    (run,) = one_descent(gd.Dataset(x, y, weights=weights), {"loss": "quantile:q=0.8", "lasso": lasso})
    peer = QuantileRegressor(quantile=0.8, alpha=lasso, solver="highs-ipm").fit(x, y, weights / weights.mean())
    assert_allclose(run.path[-1], [peer.intercept_, *peer.coef_], rtol=0, atol=1e-8 * y.std())
    assert_array_equal(run.coefficients == 0, peer.coef_ == 0)


@pytest.mark.parametrize("loss", ["mae", "huber", "logistic"])
def test_many_rows_start_from_a_sample_and_the_printed_descent_is_the_same_run(loss, monkeypatch):
    random = np.random.default_rng(1)
    x = random.normal(5, 2, 12_000)
    y = x + random.standard_t(3, len(x))
    data = gd.Dataset(x, y > 5 if loss == "logistic" else y)
    with monkeypatch.context() as patch:
        patch.setattr(Problem, "_find", lambda _: pytest.fail("descent read the answer"))
        (run,) = one_descent(data, {"loss": loss})
    assert "--start" in run.settled.flags()
    assert (run.verdict, run.self_checked) == ("converged", True)
    assert run.steps <= 5
    assert_array_equal(gd.descend(data, **run.settled.keywords())[0].path, run.path)


@pytest.mark.parametrize(("rare", "stride"), [(False, 2), (True, 1)])
def test_the_hessian_reads_some_rows_unless_it_then_misses_what_matters(rare, stride):
    random = np.random.default_rng(2)
    x = random.normal(size=(20_000, 3))
    if rare:
        x[::2, 0] *= 0.1
    data = gd.Dataset(x, x.sum(axis=1) > random.logistic(size=len(x)))
    (run,) = one_descent(data, {"loss": "logistic"})
    assert (run.plan.optimizer.stride, run.self_checked) == (stride, True)
    assert run.gap < 1e-8
    assert_array_equal(gd.descend(data, **run.settled.keywords())[0].path, run.path)


@pytest.mark.parametrize("loss", ["huber", "log-cosh"])
@pytest.mark.parametrize("seed", range(6))
def test_a_smooth_loss_with_a_lasso_ends_where_no_coefficient_can_gain(seed, loss):
    x, y, weights = awkward(seed, 40)
    data = gd.Dataset(x, y, weights=weights)
    (run,) = one_descent(data, {"loss": loss, "lasso": 0.1, "ridge": 1e-6 * (seed > 3)})
    errors, b = run.predict(x) - y, run.coefficients
    pulls = (errors.clip(-1, 1) if loss == "huber" else np.tanh(errors)) * weights / weights.sum()
    gradient = pulls @ x + 2e-6 * (seed > 3) * b
    assert_allclose([pulls.sum(), *gradient[b != 0]], [0, *-0.1 * np.sign(b[b != 0])], atol=1e-7)
    assert (np.abs(gradient[b == 0]) <= 0.1).all()
    assert run.self_checked
    assert_array_equal(gd.descend(data, **run.settled.keywords())[0].path, run.path)


def test_vertex_is_refused_where_it_has_no_meaning():
    for options in ({"loss": "huber"}, {"lr": 0.5}, {"batch_size": 2}, {"schedule": "cosine"}):
        with pytest.raises(gd.InputError, match="--optimizer vertex steps to the bottom"):
            gd.descend(gd.load("ten-points"), **{"optimizer": "vertex", "loss": "mae", "lr": 1, "steps": 1} | options)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_answer_is_never_read(example, monkeypatch):
    options = {"loss": EXAMPLES[example].loss}
    honest = one_descent(gd.load(example), options)[0].path
    monkeypatch.setattr(Problem, "minimum", property(lambda _: pytest.fail("descent read the answer")))
    assert_array_equal(one_descent(gd.load(example), options)[0].path, honest)


def test_steps_are_a_cap_and_a_rate_turns_tuning_off():
    data = gd.load("ten-points")
    assert one_descent(data, {"steps": 5})[0].steps == 5
    assert_array_equal(one_descent(data, {"lr": 0.01, "steps": 9})[0].path, gd.descend(data, 0.01, steps=9)[0].path)
    with pytest.raises(gd.InputError, match="one descent"):
        one_descent(data, {"lr": [0.01, 0.02]})


@pytest.mark.parametrize(
    ("offset", "asked", "used"), [(3, "auto", "none"), (1e7, "auto", "whiten"), (3, "whiten", "whiten")]
)
@pytest.mark.parametrize("intercept", [True, False])
def test_newton_takes_many_rows_as_they_stand_if_rounding_allows(offset, asked, used, intercept):
    random = np.random.default_rng(3)
    x = random.normal(size=(16_000, 3))
    y = x @ [1, -2, 1] > random.logistic(size=len(x))
    data = gd.Dataset((x + offset) * [1e-4, 1, 1e6], y, weights=random.uniform(1, 3, len(x)), intercept=intercept)
    (run,) = one_descent(data, {"loss": "logistic", "scale": asked})
    assert (run.problem.scale, run.self_checked, run.verdict) == (used, True, "converged")
    assert np.shares_memory(run.plan.objective.design, data.points.values[0]) == (used == "none")


@pytest.mark.parametrize("shape", [{}, {"intercept": False}, {"degree": 2}, {"test_size": 0.3}])
@pytest.mark.parametrize("repeated", [False, True])
def test_the_design_is_the_same_whether_or_not_it_is_a_copy(shape, repeated):
    x = np.random.default_rng(4).normal(size=(30, 3))
    x[:, 1] = x[:, 0] if repeated else x[:, 1]
    problem = Problem.of(gd.Dataset(x, x[:, 2], **shape), gd.Huber())
    assert_array_equal(problem.objective.design, problem.on_rows.design)
