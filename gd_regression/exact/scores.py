"""How well a model predicts some points."""

from typing import NamedTuple

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.features import middle
from gd_regression.data.model import Model
from gd_regression.data.points import Points


class Scores(NamedTuple):
    rows: int
    sse: float
    rmse: float
    mae: float
    r_squared: float
    """Against the mean of these points, or against zero for a fit through the origin. NaN for a constant y."""


def scores(model: Model, points: Points) -> Scores:
    # Measuring y from one of its own values keeps the digits, and leaves a constant y with no spread at all.
    centre = middle(points.y) if model.recipe.intercept else 0.0
    sums = np.zeros(4)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in row_blocks(len(points), model.recipe.size):
            errors, y = model.at([x[rows] for x in points.values]) - points.y[rows], points.y[rows] - centre
            sums += [np.square(errors).sum(), np.abs(errors).sum(), np.square(y).sum(), y.sum()]
    sse, absolute, squares, total = sums.tolist()
    spread = squares - total**2 / len(points) if model.recipe.intercept else squares
    return Scores(len(points), sse, (sse / len(points)) ** 0.5, absolute / len(points), explained(sse, spread))


def explained(sse: float, spread: float) -> float:
    """R²: the share of y's sum of squares that the fit accounts for."""
    return 1 - sse / spread if spread else np.nan
