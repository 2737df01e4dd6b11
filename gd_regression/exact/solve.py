"""Solve least squares to the last digit.

The triangular factor gives a first answer. Each round of refinement then measures the gradient there in doubled
precision, on the real rows, and solves for the correction with the same factor.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gd_regression.data.condense import condition, row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.features import Recipe
from gd_regression.data.scaling import invert, penalised
from gd_regression.exact.doubled import Pair, add, exact_sum, multiply, total
from gd_regression.support.arrays import EPS, Array

CHEAP_CELLS = 50_000
NEEDY_CONDITION = 1e3
MOST_ROUNDS = 12
# Relative to y, anything smaller is the doubled arithmetic's own rounding, and stands for zero.
NOTHING = EPS**1.75


class Solution(NamedTuple):
    raw: Array
    centred: Array
    sse: float
    inverse: Array
    """The inverse of the triangular factor: (XᵀX)⁻¹ = inverse @ inverse.T on the centred features."""


def solve(data: Dataset, penalty: float = 0.0) -> Solution:
    """Minimise SSE + penalty·|coefficients|²."""
    recipe, first = data.recipe, int(data.recipe.intercept)
    factor = penalised(data.factor, np.pad(recipe.to_raw[first:], ((0, 0), (0, 1))), penalty)
    inverse = invert(factor[:-1, :-1])
    centred = np.linalg.solve(factor[:-1, :-1], factor[:-1, -1]).astype(np.float64)
    raw_design = factor[:-1, :-1] @ recipe.to_centred
    # Without the row of means, this is the conditioning that is left once x's distance from zero is set aside.
    if len(data) * recipe.size > CHEAP_CELLS and condition(raw_design[first:, first:]) < NEEDY_CONDITION:
        sse = float(np.sum((data.factor[:, :-1] @ centred - data.factor[:, -1]) ** 2))
        return Solution(recipe.to_raw @ centred, centred, sse, inverse)

    params, sse = _refined(data, penalty, inverse, (centred, 0 * centred))
    raw = np.array(_raw(recipe, params), dtype=float)
    noise = NOTHING * data.y_rms * np.sqrt(len(data))
    raw[np.abs(raw) * np.linalg.norm(raw_design, axis=0) < noise] = 0.0
    return Solution(raw, params[0], sse if sse > noise**2 else 0.0, inverse)


def _refined(data: Dataset, penalty: float, inverse: Array, params: Pair) -> tuple[Pair, float]:
    """Correct the parameters until the correction is lost in doubled precision, or stops shrinking."""
    enough = np.linalg.norm(data.factor[:, -1]) * (NOTHING if len(data) * len(inverse) <= CHEAP_CELLS else EPS**1.25)
    best, best_sse, best_size = params, np.nan, np.inf
    for _ in range(MOST_ROUNDS):
        downhill, sse = _downhill(data, params)
        if penalty:
            downhill = add(downhill, _ridge_pull(data.recipe, params, penalty))
        whitened = inverse.T @ downhill[0]
        size = float(np.linalg.norm(whitened))
        if not size < best_size / 2:
            break
        best, best_sse, best_size = params, sse, size
        if size <= enough / 100:
            break
        params = add(params, (inverse @ whitened, 0 * whitened))
    return best, best_sse


def _downhill(data: Dataset, params: Pair) -> tuple[Pair, float]:
    """Xᵀ(y − Xw) and the SSE."""
    downhill, sse = (0 * params[0], 0 * params[0]), 0.0
    for rows in row_blocks(len(data), 8 * data.recipe.size):
        high, low = _design(data.recipe, [x[rows] for x in data.points.values])
        y = data.y[rows]
        residuals = add((y, 0 * y), total(multiply((high, low), (-params[0][:, None], -params[1][:, None]))))
        pulls = multiply((high, low), residuals)
        downhill = add(downhill, total((pulls[0].T, pulls[1].T)))
        sse += float(residuals[0] @ residuals[0])
    return downhill, sse


def _design(recipe: Recipe, values: list[Array]) -> Pair:
    """The centred design, a row for each feature, with what rounding took from each entry."""
    high = recipe.design(values).T
    low = np.zeros_like(high)
    for place, feature in enumerate(recipe.features, recipe.intercept):
        x = values[feature.input]
        if feature.level is not None:
            continue
        if feature.power == feature.anchor:
            term = (x, 0 * x)
            for _ in range(feature.power - 1):
                term = multiply(term, (x, 0 * x))
        else:
            term = exact_sum(x, np.array(-recipe.inputs[feature.input].centre))
            if feature.power > 1:
                term = multiply(term, (high[place - 1], low[place - 1]))
        high[place], low[place] = term
    return high, low


def _raw(recipe: Recipe, params: Pair) -> list[Fraction]:
    centred = [Fraction(high) + Fraction(low) for high, low in zip(*params, strict=True)]
    return _product(recipe.expansion(-1), centred)


def _ridge_pull(recipe: Recipe, params: Pair, penalty: float) -> Pair:
    pulls = [-Fraction(penalty) * value for value in _raw(recipe, params)]
    if recipe.intercept:
        pulls[0] = Fraction(0)
    exact = _product(((column, row, value) for row, column, value in recipe.expansion(-1)), pulls)
    return np.array(exact, dtype=float), np.array([value - Fraction(float(value)) for value in exact], dtype=float)


def _product(entries: Iterable[tuple[int, int, Fraction]], vector: list[Fraction]) -> list[Fraction]:
    result = [Fraction(0)] * len(vector)
    for row, column, value in entries:
        result[row] += value * vector[column]
    return result
