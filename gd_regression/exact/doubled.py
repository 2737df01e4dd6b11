"""Arithmetic in twice the working precision, with each number held as a sum of two floats (Dekker, 1971)."""

import numpy as np

from gd_regression.support.arrays import Array

Pair = tuple[Array, Array]


def exact_sum(a: Array, b: Array) -> Pair:
    """The rounded sum, and exactly what the rounding lost."""
    total = a + b
    seen = total - a
    return total, (a - (total - seen)) + (b - seen)


def exact_product(a: Array, b: Array) -> Pair:
    """The rounded product, and exactly what the rounding lost."""
    (a_top, a_rest), (b_top, b_rest) = _halves(a), _halves(b)
    product = a * b
    return product, ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest


def add(a: Pair, b: Pair) -> Pair:
    high, low = exact_sum(a[0], b[0])
    return exact_sum(high, low + (a[1] + b[1]))


def multiply(a: Pair, b: Pair) -> Pair:
    high, low = exact_product(a[0], b[0])
    return high, low + (a[0] * b[1] + a[1] * b[0])


def total(terms: Pair) -> Pair:
    """Sum along the first axis, by adding halves."""
    high, low = terms
    lost = low.sum(axis=0)
    while len(high) > 1:
        half = len(high) // 2
        summed, error = exact_sum(high[:half], high[half : 2 * half])
        lost = lost + error.sum(axis=0)
        high = np.concatenate([summed, high[-1:]]) if len(high) % 2 else summed
    return exact_sum(high[0], lost)


def _halves(a: Array) -> Pair:
    """Two floats of 26 bits each, whose products need no rounding."""
    spread = (2.0**27 + 1) * a
    top = spread - (spread - a)
    return top, a - top
