"""How well a model predicts some points."""

from typing import NamedTuple

import numpy as np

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
    with np.errstate(over="ignore", invalid="ignore"):
        residuals = model.at(points.values) - points.y
        sse, mae = float(residuals @ residuals), float(np.abs(residuals).mean())
    # Subtracting one of the values first leaves a constant y with no spread at all.
    spread = len(points) * float((points.y - points.y[0]).var()) if model.recipe.intercept else points.y @ points.y
    return Scores(len(points), sse, (sse / len(points)) ** 0.5, mae, explained(sse, float(spread)))


def explained(sse: float, spread: float) -> float:
    """R²: the share of y's sum of squares that the fit accounts for."""
    return 1 - sse / spread if spread else np.nan
