"""Arithmetic in twice the working precision, with each number held as a sum of two floats (Dekker, 1971)."""

import numpy as np

from gd_regression.support.arrays import Array

Pair = tuple[Array, Array]

SLICE_BITS = 20
MOST_TERMS = 2 ** (53 - 2 * SLICE_BITS)
"""This many products of two slices add up with no rounding."""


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


def total(terms: Array) -> Pair:
    """Sum along the first axis, by adding halves."""
    lost = np.zeros(terms.shape[1:])
    while len(terms) > 1:
        half = len(terms) // 2
        summed, error = exact_sum(terms[:half], terms[half : 2 * half])
        lost += error.sum(axis=0)
        terms = np.concatenate([summed, terms[-1:]]) if len(terms) % 2 else summed
    return exact_sum(terms[0], lost)


def ceiling(values: Array) -> Array:
    """A power of two above every size along the last axis."""
    return np.asarray(np.ldexp(1.0, np.frexp(np.abs(values).max(axis=-1, keepdims=True))[1]))


def sliced(values: Pair, top: Array, count: int) -> Array:
    """Arrays that add up to the values, which lie below `top`. All but the last hold a few bits on a fixed grid.

    An ordinary matrix product of such slices is exact, so each one after the first adds SLICE_BITS of precision.
    """
    slices = np.empty((count, *values[0].shape))
    rest = values[0]
    for place, piece in enumerate(slices[:-1], 1):
        large = top * (1.5 * 2.0 ** (52 - place * SLICE_BITS))  # adding this rounds away all that is off the grid
        np.add(rest, large, out=piece)
        piece -= large
        rest = np.subtract(rest, piece, out=slices[-1])
    slices[-1] += values[1]
    return slices


def _halves(a: Array) -> Pair:
    """Two floats of 26 bits each, whose products need no rounding."""
    spread = (2.0**27 + 1) * a
    top = spread - (spread - a)
    return top, a - top
