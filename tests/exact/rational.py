"""Least squares in exact fractions: slow, and beyond doubt."""

from fractions import Fraction

import numpy as np


def whole(values):
    """Floats as Python integers over one denominator."""
    ratios = [float(value).as_integer_ratio() for value in values]
    unit = max(bottom for _, bottom in ratios)
    return np.array([top * (unit // bottom) for top, bottom in ratios], dtype=object), unit


def exact_fit(x, y, degree=1, intercept=True, ridge=0.0):
    """The parameters and the SSE, by Gauss-Jordan elimination on the normal equations."""
    inputs = [whole(column) for column in np.reshape(x, (len(y), -1)).T]
    columns = [whole(np.ones(len(y)))] * intercept
    columns += [(tops**power, unit**power) for tops, unit in inputs for power in range(1, degree + 1)]
    columns.append(whole(y))
    gram = np.array([[Fraction(a @ b, a_unit * b_unit) for b, b_unit in columns] for a, a_unit in columns])
    system = gram[:-1].copy()
    for place in range(intercept, len(system)):
        system[place, place] += Fraction(ridge) * len(y)
    for place in range(len(system)):
        pivot = system[place] / system[place, place]
        system -= np.outer(system[:, place], pivot)
        system[place] = pivot
    weights = np.append(system[:, -1], -1)
    return system[:, -1].astype(float), float(weights @ gram @ weights)
