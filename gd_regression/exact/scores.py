"""How well a model predicts some points."""

from typing import Any, NamedTuple

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.features import middle
from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.logistic import Logistic


class Scores(NamedTuple):
    rows: int
    sse: float
    """Each square counts by its row's weight. So it does in the others, which are means."""
    rmse: float
    mae: float
    r_squared: float
    """Against the mean of these points, or against zero for a fit through the origin. NaN for a constant y."""

    @property
    def measures(self) -> dict[str, float]:
        return {"SSE": self.sse, "RMSE": self.rmse, "MAE": self.mae, "R²": self.r_squared}


class ClassScores(NamedTuple):
    """For two classes. Each row counts by its weight, and is taken for the event if that is the more likely."""

    rows: int
    log_loss: float
    accuracy: float
    confusion: list[list[float]]
    """A row for each true class and a column for each predicted one, the event last."""

    @property
    def measures(self) -> dict[str, float]:
        return {"log-loss": self.log_loss, "accuracy": self.accuracy}


AnyScores = Scores | ClassScores


def any_scores(model: Model, points: Points) -> AnyScores:
    return class_scores(model, points) if model.classes else scores(model, points)


def class_scores(model: Model, points: Points) -> ClassScores:
    odds, weights = model.at(points.values), points.weights.values if points.weights else None
    counts = np.bincount((2 * points.y + (odds > 0)).astype(np.intp), weights, minlength=4).reshape(2, 2)
    with np.errstate(over="ignore", invalid="ignore"):
        loss = points.mean(Logistic().cost(odds, points.y))
    confusion: list[Any] = counts.tolist()  # whole numbers, unless there are weights
    return ClassScores(len(points), loss, float(counts.trace() / counts.sum()), confusion)


def scores(model: Model, points: Points) -> Scores:
    # Measuring y from one of its own values keeps the digits, and leaves a constant y with no spread at all.
    centre = middle(points.y) if model.recipe.intercept else 0.0
    sums, weights = np.zeros(4), points.relative_weights
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in row_blocks(len(points), model.recipe.size):
            errors, y = model.at([x[rows] for x in points.values]) - points.y[rows], points.y[rows] - centre
            parts = np.square(errors), np.abs(errors), np.square(y), y
            sums += [part.sum() if weights is None else part @ weights[rows] for part in parts]
    sse, absolute, squares, total = sums.tolist()
    spread = squares - total**2 / len(points) if model.recipe.intercept else squares
    rmse, mae = (sse / len(points)) ** 0.5, absolute / len(points)
    return Scores(len(points), sse * points.mean_weight, rmse, mae, explained(sse, spread))


def explained(sse: float, spread: float) -> float:
    """R²: the share of y's sum of squares that the fit accounts for."""
    return 1 - sse / spread if spread else np.nan
