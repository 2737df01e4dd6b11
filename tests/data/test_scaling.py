import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd
from gd_regression.data.scaling import SCALES, scaling
from gd_regression.penalties import Penalty


@pytest.fixture(params=[True, False], ids=["intercept", "origin"])
def data(request):
    random = np.random.default_rng(0)
    x = {"a": random.normal(5, 2, 40), "b": random.normal(-1, 0.3, 40), "kind": list("uv") * 20}
    return gd.Dataset(x, random.normal(size=40), degree=2, intercept=request.param)


def raw_design(data):
    return np.column_stack([np.ones(len(data)), data.x]) if data.recipe.intercept else data.x


def test_condensed_rows_have_the_same_sum_of_squares(data):
    params = np.random.default_rng(1).normal(size=data.recipe.size)
    condensed = data.factor @ np.append(data.recipe.to_centred @ params, -1)
    assert np.sum(condensed**2) == pytest.approx(np.sum((raw_design(data) @ params - data.y) ** 2))


@pytest.mark.parametrize("name", SCALES)
def test_the_matrices_describe_one_fit(data, name):
    scaled = scaling(data, name, Penalty(0.3), 0.3)
    assert_allclose(scaled.from_raw @ scaled.to_raw, np.eye(data.recipe.size), atol=1e-12)
    assert_allclose(data.recipe.design(data.points.values) @ scaled.to_centred, raw_design(data) @ scaled.to_raw)


@pytest.mark.parametrize("ridge", [0, 0.3])
def test_standard_divides_by_the_root_of_variance_plus_ridge(data, ridge):
    scaled = scaling(data, "standard", Penalty(ridge))
    centred = data.x - data.x.mean(axis=0) * data.recipe.intercept
    variances = np.mean(centred**2, axis=0)
    assert_allclose(scaled.deviations**2, variances)
    assert_allclose(
        (raw_design(data) @ scaled.to_raw)[:, data.recipe.intercept :], centred / np.sqrt(variances + ridge), atol=1e-12
    )


@pytest.mark.parametrize("ridge", [0, 0.3])
@pytest.mark.parametrize("loss", ["mse", "half-mse", "sse"])
def test_whitening_makes_the_penalised_valley_round(data, ridge, loss):
    assert gd.curvature(data, "whiten", ridge=ridge, loss=loss).condition_number == pytest.approx(1)
