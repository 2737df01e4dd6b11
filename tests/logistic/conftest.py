import numpy as np
import pytest


@pytest.fixture(scope="session")
def points():
    """Two features in unlike units, and classes that overlap."""
    random = np.random.default_rng(3)
    x = random.normal([5, 40], [2, 10], (80, 2))
    return x, (x @ [0.8, -0.1] + random.logistic(size=80) > 0).astype(float)
