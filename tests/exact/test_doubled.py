from fractions import Fraction

import numpy as np
import pytest

from gd_regression.exact.doubled import MOST_TERMS, ceiling, exact_product, exact_sum, sliced, total

fractions = np.vectorize(Fraction, otypes=[object])


def test_sums_and_products_lose_nothing():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 200)) * 10.0 ** random.integers(-20, 20, (2, 200))
    assert (sum(map(fractions, exact_sum(a, b))) == fractions(a) + fractions(b)).all()
    assert (sum(map(fractions, exact_product(a, b))) == fractions(a) * fractions(b)).all()


@pytest.mark.parametrize(("count", "bits"), [(2, 70), (4, 102)])
def test_sliced_products_gain_bits_even_in_the_longest_sum(count, bits):
    a, b = np.random.default_rng(1).uniform(0.99, 1, (2, MOST_TERMS))
    left, right = (sliced((each, 0 * each), ceiling(each), count) for each in (a, b))
    found, truth = sum(map(Fraction, total((left @ right.T).ravel()))), fractions(a) @ fractions(b)
    assert abs(found / truth - 1) < 2.0**-bits
