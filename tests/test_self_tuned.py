"""`fit` arrives with no options, and without a look at the answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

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


def test_more_steps_cure_a_run_that_stalls_in_a_gully():
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 8))
    data = gd.Dataset(x, x.sum(axis=1) + random.standard_t(2, 40))
    runs = [one_descent(data, {"loss": "quantile:q=0.9", "steps": steps})[0] for steps in (None, 40_000)]
    assert [run.verdict for run in runs] == ["stalled", "converged"]


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_answer_is_never_read(example, monkeypatch):
    honest = one_descent(gd.load(example), {})[0].path
    monkeypatch.setattr(Problem, "minimum", property(lambda _: pytest.fail("descent read the answer")))
    assert_array_equal(one_descent(gd.load(example), {})[0].path, honest)


def test_steps_are_a_cap_and_a_rate_turns_tuning_off():
    data = gd.load("ten-points")
    assert one_descent(data, {"steps": 5})[0].steps == 5
    assert_array_equal(one_descent(data, {"lr": 0.01, "steps": 9})[0].path, gd.descend(data, 0.01, steps=9)[0].path)
    with pytest.raises(gd.InputError, match="one descent"):
        one_descent(data, {"lr": [0.01, 0.02]})
