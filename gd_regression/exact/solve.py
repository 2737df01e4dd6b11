"""Solve least squares to the last digit.

The triangular factor gives a first answer. Each round of refinement then measures the gradient there in doubled
precision, on the real rows, and solves for the correction with the same factor.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gd_regression.data.condense import BLOCK_CELLS, row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.dependence import all_distinct
from gd_regression.data.features import Recipe
from gd_regression.data.scaling import penalty_sizes
from gd_regression.data.triangular import condition, invert, penalised
from gd_regression.exact.doubled import MOST_TERMS, Pair, add, ceiling, exact_sum, multiply, sliced, total
from gd_regression.penalties import Units
from gd_regression.support.arrays import EPS, Array
from gd_regression.support.errors import InputError

CHEAP_CELLS = 50_000
NEEDY_CONDITION = 100.0
MILD_CONDITION = 1e5
"""Below this, 20 extra bits are enough."""
MOST_ROUNDS = 12
# Relative to y, anything smaller is the doubled arithmetic's own rounding, and stands for zero.
NOTHING = EPS**1.75


class Solution(NamedTuple):
    raw: Array
    centred: Array
    sse: float
    inverse: Array
    """The inverse of the triangular factor: (XᵀX)⁻¹ = inverse @ inverse.T on the centred features."""


def solve(data: Dataset, penalty: float = 0.0, units: Units = "data") -> Solution:
    """Minimise SSE + penalty·|coefficients|², with the coefficients in these units."""
    recipe, first, sizes = data.recipe, int(data.recipe.intercept), penalty_sizes(data.condensed, units)
    factor = penalised(data.factor, np.pad(sizes[:, None] * recipe.to_raw[first:], ((0, 0), (0, 1))), penalty)
    inverse = invert(factor[:-1, :-1])
    if penalty and not all_distinct(inverse, np.linalg.norm(data.factor[:, :-1], axis=0)):
        raise InputError(
            "--ridge is lost in rounding beside features this large, so it cannot share the fit among those that "
            "repeat each other. Raise it, or leave it out."
        )
    centred = np.linalg.solve(factor[:-1, :-1], factor[:-1, -1]).astype(np.float64)
    raw_design = factor[:-1, :-1] @ recipe.to_centred
    cheap = len(data) * recipe.size <= CHEAP_CELLS
    # Without the row of means, this is the conditioning that is left once x's distance from zero is set aside.
    need = np.inf if cheap else condition(raw_design[first:, first:])
    if need < NEEDY_CONDITION:
        residuals = (data.factor[:, :-1] @ centred - data.factor[:, -1])[first if penalty else -1 :]
        return Solution(recipe.to_raw @ centred, centred, float(residuals @ residuals), inverse)

    params, sse = _refined(data, penalty * sizes**2, inverse, centred, slices=2 if need < MILD_CONDITION else 4)
    raw = np.array(_raw(recipe, params), dtype=float)
    noise = NOTHING * data.y_rms * np.sqrt(len(data))
    # A coefficient that ridge has shrunk is small for a reason, and its rounding has shrunk with it.
    held, free = (np.hypot.reduce(design) for design in (raw_design, data.factor[:, :-1] @ recipe.to_centred))
    raw[np.abs(raw) * held < noise * (free / held)] = 0.0
    return Solution(raw, params[0], sse if sse > noise**2 else 0.0, inverse)


def _refined(data: Dataset, prices: Array, inverse: Array, centred: Array, slices: int) -> tuple[Pair, float]:
    """Correct the parameters until the next correction would not show, or the corrections stop shrinking."""
    unseen = NOTHING * np.linalg.norm(data.factor[:, -1]) / 100
    params = best = (centred, 0 * centred)
    best_sse, best_size = np.nan, np.inf
    for _ in range(MOST_ROUNDS):
        downhill, sse = _downhill(data, params, slices)
        if prices.any():
            downhill = add(downhill, _ridge_pull(data.recipe, params, prices))
        whitened = inverse.T @ downhill[0]
        size = float(np.linalg.norm(whitened))
        if not size < best_size / 2:
            break
        best, best_sse, best_size = params, sse, size
        params = add(params, (inverse @ whitened, 0 * whitened))
        if size <= (unseen if slices > 2 else 1e-10 * np.sqrt(sse)):
            return params, sse
    return best, best_sse


def _downhill(data: Dataset, params: Pair, slices: int) -> tuple[Pair, float]:
    """Xᵀ(y − Xw) and the SSE, with each row at its relative weight."""
    size, values, y = data.recipe.size, data.points.values, data.y
    pulls, sse, counts = [], 0.0, data.points.relative_weights
    for rows in row_blocks(len(data), max(size, BLOCK_CELLS // MOST_TERMS)):
        design = _design(data.recipe, [x[rows] for x in values])
        tops = ceiling(design[0])
        pieces = sliced(design, tops, slices)
        # Each weight gets the grid on which its products line up with those of the other columns.
        weights = sliced(params, ceiling(params[0] * tops[:, 0]) / tops[:, 0], slices)
        residuals = add((y[rows], 0 * y[rows]), total((-weights @ pieces).reshape(slices**2, -1)))
        counted = residuals if counts is None else multiply(residuals, (counts[rows], 0 * counts[rows]))
        pulls.append(sliced(counted, ceiling(counted[0]), slices) @ pieces.transpose(0, 2, 1))
        sse += float(counted[0] @ residuals[0])
    return total(np.reshape(pulls, (-1, size))), sse


def _design(recipe: Recipe, values: list[Array]) -> Pair:
    """The centred design, a row for each feature, with what rounding took from each entry."""
    high, low = np.ones((recipe.size, len(values[0]))), np.zeros((recipe.size, len(values[0])))
    variables = recipe.worked_out(values)
    for place, feature in enumerate(recipe.features, recipe.intercept):
        x = np.ascontiguousarray(variables[feature.input])
        if feature.level is not None:
            high[place] = x == feature.level
            continue
        if feature.power == feature.anchor:
            term = (x, 0 * x)
            for _ in range(feature.power - 1):
                term = multiply(term, (x, 0 * x))
        else:
            term = exact_sum(x, np.array(-recipe.variables[feature.input].centre))
            if feature.power > 1:
                term = multiply(term, (high[place - 1], low[place - 1]))
        high[place], low[place] = term
    return high, low


def _raw(recipe: Recipe, params: Pair) -> list[Fraction]:
    centred = [Fraction(high) + Fraction(low) for high, low in zip(*params, strict=True)]
    return _product(recipe.expansion(-1), centred)


def _ridge_pull(recipe: Recipe, params: Pair, prices: Array) -> Pair:
    priced = zip([0.0] * recipe.intercept + prices.tolist(), _raw(recipe, params), strict=True)
    pulls = [-Fraction(price) * value for price, value in priced]
    exact = _product(((column, row, value) for row, column, value in recipe.expansion(-1)), pulls)
    return np.array(exact, dtype=float), np.array([value - Fraction(float(value)) for value in exact], dtype=float)


def _product(entries: Iterable[tuple[int, int, Fraction]], vector: list[Fraction]) -> list[Fraction]:
    result = [Fraction(0)] * len(vector)
    for row, column, value in entries:
        result[row] += value * vector[column]
    return result
