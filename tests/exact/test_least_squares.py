"""The closed form against exact fractions."""

import numpy as np
import pytest
from exact.rational import exact_fit
from numpy.testing import assert_allclose

import gd_regression as gd

X, Y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])


def assert_exact(x, y, rtol, ridge=0.0, **shape):
    best = gd.least_squares(gd.Dataset(x, y, **shape), ridge)
    params, sse = exact_fit(x, y, ridge=ridge, **shape)
    assert_allclose(best.raw, params, rtol=rtol)
    assert best.sse == pytest.approx(sse, rel=1e-9, abs=1e-50 * (y @ y))


@pytest.mark.parametrize("seed", range(120))
def test_badly_scaled_and_nearly_collinear_problems_keep_14_digits(seed):
    random = np.random.default_rng(seed)
    width = random.integers(1, 5)
    degree = int(random.choice([1, 2, 3])) if width < 3 else 1
    shape = random.normal(size=(random.integers(width * degree + 2, 40), width))
    shape[:, 1:] = shape[:, :1] + shape[:, 1:] * 10.0 ** -random.integers(8)
    x = (shape + random.choice([0, 10, 1e3]) * random.normal(size=width)) * 10 ** random.uniform(-8, 8, width)
    noise = random.choice([0, 1e-9, 1, 1e3]) * random.normal(size=len(x))
    y = (shape @ random.normal(size=width) + noise + random.choice([0, 1e8])) * 10 ** random.uniform(-9, 9)
    ridge = random.choice([0, 10 ** random.uniform(-12, 3)])
    assert_exact(x, y, 1e-14, ridge, degree=degree, intercept=bool(seed % 3))


@pytest.mark.parametrize("ridge", [0, 1e-6, 1])
@pytest.mark.parametrize("intercept", [True, False])
def test_years_at_degree_ten(ridge, intercept):
    years = np.arange(1950.0, 2021)
    assert_exact(years, np.sin(years / 9), 1e-12 if ridge else 1e-14, ridge, degree=10, intercept=intercept)


@pytest.mark.parametrize(
    ("apart", "noise", "options"),
    [
        pytest.param(1, 1, {}, id="cholesky"),
        pytest.param(1, 1, {"ridge": 1e-12, "intercept": False}, id="cholesky with ridge"),
        pytest.param(1, 1e-5, {}, id="pilot"),
        pytest.param(1e-4, 1, {}, id="pilot and one refinement"),
        pytest.param(1e-4, 1, {"ridge": 1e-9}, id="refinement with ridge"),
        pytest.param(1e-9, 1, {}, id="blocked QR and full refinement"),
        pytest.param(1, 1, {"degree": 2}, id="powers"),
    ],
)
def test_large_data_keeps_11_digits_on_every_path(apart, noise, options):
    random = np.random.default_rng(1)
    shape = random.normal(size=(20_000, 3))
    shape[:, 1:] = shape[:, :1] + apart * shape[:, 1:]
    y = 7 + shape @ [1, -2, 3] + noise * random.normal(size=len(shape))
    assert_exact((shape + 50) * [1e-6, 1, 1e6], y, 1e-11, **options)


def test_a_pilot_sample_that_misleads_does_no_harm():
    random = np.random.default_rng(2)
    x = random.normal(size=(20_000, 3))
    x[::20, 1] = x[::20, 0] + 1e-4 * x[::20, 1]
    assert_exact(x, x @ [1, 2, 3] + random.normal(size=len(x)), 1e-11)


def test_a_huge_offset_in_y_does_not_reach_the_sse_of_large_data():
    random = np.random.default_rng(3)
    x = random.normal(size=(20_000, 3))
    assert_exact(x, 1e12 + x @ [1, 2, 3] + random.normal(size=len(x)), 1e-11)


@pytest.mark.parametrize("slope", [0, 2])
def test_large_data_that_fits_perfectly(slope):
    x = np.arange(100_000.0)
    best = gd.least_squares(gd.Dataset(x, slope * x))
    assert_allclose(best.predict(x), slope * x, rtol=0, atol=1e-9)


def test_many_features_agree_with_lstsq():
    random = np.random.default_rng(4)
    x, y = random.normal(size=(600, 150)), random.normal(size=600)
    best = gd.least_squares(gd.Dataset(x, y, intercept=False))
    assert_allclose(best.raw, np.linalg.lstsq(x, y)[0], atol=1e-13)
    assert_allclose(best.standard_errors[1:] ** 2, best.residual_variance * np.linalg.inv(x.T @ x).diagonal())


def test_a_perfect_fit_has_exact_zeros():
    best = gd.least_squares(gd.Dataset(X, 3 * X**2, degree=3))
    assert (best.params.tolist(), best.sse) == ([0, 0, 3, 0], 0)


@pytest.mark.parametrize("ridge", [1e-320, np.float32(0.5), np.int64(2), 1e40, 1e200])
def test_ridge_of_any_size_and_type(ridge):
    best = gd.least_squares(gd.Dataset(X, Y), ridge)
    assert best.coefficients[0] == pytest.approx(1.2 / (2 + float(ridge)), rel=1e-14, abs=0)


def test_ridge_shares_the_fit_between_copies_unless_it_is_lost_in_rounding():
    twins = gd.Dataset(np.c_[X, X], Y)
    assert_allclose(gd.least_squares(twins, 1e-20).params, [2.2, 0.3, 0.3], rtol=1e-9)
    with pytest.raises(gd.InputError, match="lost in rounding"):
        gd.least_squares(twins, 1e-40)


def test_ridge_with_more_features_than_rows():
    random = np.random.default_rng(5)
    assert_exact(random.normal(size=(4, 9)), random.normal(size=4), 1e-14, ridge=0.01)


@pytest.mark.parametrize("ridge", [-1, np.nan, np.inf, 1e308, None, "1", np.ones(2)])
def test_a_bad_ridge_is_refused(ridge):
    with pytest.raises(gd.InputError, match="--ridge must be"):
        gd.least_squares(gd.Dataset(X, Y), ridge)


def test_arrays_in_place_of_a_dataset_are_refused():
    with pytest.raises(gd.InputError, match=r"Dataset\(x, y\)"):
        gd.least_squares(X, Y)
