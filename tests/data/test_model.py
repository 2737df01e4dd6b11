"""Predictions look levels up, and must equal the product with a 0/1 column for each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("names", [["town"], ["town", "size", "kind"]])
def test_predictions_equal_the_written_out_equation(names, intercept):
    random = np.random.default_rng(0)
    columns = {
        "town": [f"town {code}" for code in random.integers(40, size=600)],
        "size": random.normal(3, 1, 600),
        "kind": random.choice(["flat", "house"], 600).tolist(),
    }
    x = {name: columns[name] for name in names}
    best = gd.least_squares(gd.Dataset(x, random.normal(size=600), degree=2, intercept=intercept))
    features = {"size": columns["size"], "size^2": columns["size"] ** 2}
    features |= {f"{name}={at}": np.array(columns[name]) == at for name in ("town", "kind") for at in columns[name]}
    expected = best.intercept + np.column_stack([features[name] for name in best.features]) @ best.coefficients
    expected[0] = np.nan
    assert_allclose(best.predict(x | {"town": [None, *columns["town"][1:]]}), expected, atol=1e-12)
