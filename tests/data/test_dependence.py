"""Which features are left out as adding nothing, and which stay."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd


def left_out(x, rows, **shape):
    data = gd.Dataset(x, np.random.default_rng(0).normal(size=rows), **shape)
    best = gd.least_squares(data)
    gone = [name for name in data.features if name not in best.features]
    assert all(name in best.notes[-1] for name in gone)
    return gone


@pytest.mark.parametrize("rows", [40, 30_000])
@pytest.mark.parametrize(
    ("third", "dependent"),
    [
        pytest.param(lambda a, b: a, True, id="copy"),
        pytest.param(lambda a, b: 0 * a + 0.1, True, id="constant"),
        pytest.param(lambda a, b: 0 * a, True, id="zero"),
        pytest.param(lambda a, b: a / 86_400, True, id="other units"),
        pytest.param(lambda a, b: a + b, True, id="start plus duration"),
        pytest.param(lambda a, b: a + b + 1e-2 * np.sin(b), False, id="nearly that"),
    ],
)
def test_columns_made_from_timestamps(third, dependent, rows):
    random = np.random.default_rng(1)
    start, duration = 1.7e9 + random.uniform(0, 1e4, rows), random.uniform(0, 60, rows)
    assert left_out({"a": start, "b": duration, "c": third(start, duration)}, rows) == ["c"] * dependent


def test_a_duration_is_the_difference_of_two_rounded_timestamps():
    start, duration = np.random.default_rng(2).uniform([1.7e9, 0], [1.8e9, 60], (50, 2)).T
    assert left_out({"start": start, "end": start + duration, "duration": duration}, 50) == ["duration"]


@pytest.mark.parametrize(("low", "high"), [(-9, -3), (1950, 2020), (1.7e9, 1.7e9 + 1e5)])
@pytest.mark.parametrize("intercept", [True, False])
def test_ten_powers_stay_wherever_x_lies(low, high, intercept):
    assert left_out(np.linspace(low, high, 82), 82, degree=10, intercept=intercept) == []


@pytest.mark.parametrize("rows", [60, 30_000])
@pytest.mark.parametrize("values", [[0, 1], [-1, 1], [0.1, 0.2, 0.7], [2019, 2020, 2021, 2022]])
def test_few_distinct_values_allow_few_powers(values, rows):
    assert left_out(np.resize(values, rows), rows, degree=5) == [f"x^{power}" for power in range(len(values), 6)]


def test_the_dummy_trap_needs_an_intercept():
    dummies = np.eye(3)[np.arange(30) % 3]
    assert left_out(dummies, 30) == ["x3"]
    assert left_out(dummies, 30, intercept=False) == []


def test_a_category_with_one_level_is_a_constant():
    assert left_out({"x": [1, 2, 4, 8], "town": ["Ely"] * 4}, 4) == ["town=Ely"]


def test_powers_after_a_gap_are_still_fitted_exactly():
    x = np.linspace(1, 3, 20)
    best = gd.least_squares(gd.Dataset({"square": x**2, "x": x}, 1 + x + 2 * x**2 + 3 * x**3, degree=3))
    assert best.features == ("square", "square^2", "square^3", "x", "x^3")
    assert_allclose(best.params, [1, 2, 0, 0, 1, 3], atol=1e-8)


def test_ridge_keeps_every_column():
    assert gd.least_squares(gd.Dataset({"a": [1, 2, 4], "b": [2, 4, 8]}, [1, 2, 3]), 0.1).features == ("a", "b")


@pytest.mark.parametrize("x", [[0.1] * 3, [0] * 3, ["a"] * 3, [[1, 2]] * 3])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_constant_x_is_refused(x, intercept):
    with pytest.raises(gd.InputError, match="the same in every row"):
        gd.Dataset(x, [1, 2, 3], intercept=intercept)


def test_an_x_that_varies_only_by_rounding_is_refused():
    with pytest.raises(gd.InputError, match="last digits"):
        left_out([0.3, 0.1 + 0.2, 0.3], 3)


def test_too_few_rows_are_refused():
    with pytest.raises(gd.InputError, match="3 rows cannot determine 4 coefficients"):
        left_out([1, 2, 3], 3, degree=3)
