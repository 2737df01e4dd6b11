"""Named rates of long runs, whose limit is measured in a shorter trial."""

import numpy as np
import pytest

import gd_regression as gd


@pytest.mark.parametrize("batch_size", [1, 4, 32])
def test_the_overshooting_rate_of_a_long_run_diverges_and_lies_just_over_the_limit(batch_size):
    x, noise = np.random.default_rng(batch_size).normal(size=(2, 300))
    rates = ["good", "100%", "overshoot"]
    good, limit, overshoot = gd.descend(gd.Dataset(x, 2 * x + noise), lr=rates, steps=2_500, batch_size=batch_size)
    assert good.lr < limit.lr < overshoot.lr < 2 * limit.lr
    assert overshoot.verdict == "diverged"
