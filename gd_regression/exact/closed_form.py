"""The closed form and its statistics. A statistic that is undefined, or does not apply, is NaN."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gd_regression.data.dataset import AUTO, Dataset, require_dataset
from gd_regression.data.model import Model, input_values
from gd_regression.exact.scores import Scores, explained, scores
from gd_regression.exact.solve import solve
from gd_regression.exact.uncertainty import Uncertainty
from gd_regression.penalties import Penalty, Units
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Facts, Grid, number
from gd_regression.support.errors import InputError
from gd_regression.support.ranges import Range


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquares(Model):
    """Arrays of statistics run like `params`: the intercept, then each coefficient."""

    data: Dataset
    ridge: float
    sse: float
    uncertainty: Uncertainty | None

    @property
    def notes(self) -> tuple[str, ...]:
        return self.data.notes

    @property
    def residual_variance(self) -> float:
        return self.uncertainty.variance if self.uncertainty else np.nan

    @property
    def r_squared(self) -> float:
        spread = float(np.sum(self.data.factor[self.recipe.intercept :, -1] ** 2))
        return explained(self.sse / self.data.points.mean_weight, spread)

    @property
    def adjusted_r_squared(self) -> float:
        if not self.uncertainty:
            return np.nan
        return 1 - (1 - self.r_squared) * (len(self.data) - self.recipe.intercept) / self.uncertainty.freedom

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.sse / self.data.points.mean_weight / len(self.data)))

    @cached_property
    def scores(self) -> Scores:
        return scores(self, self.data.points)

    @property
    def mae(self) -> float:
        return self.scores.mae if self.sse else 0.0

    @cached_property
    def standard_errors(self) -> Array:
        errors = np.full(len(self.params), np.nan)
        if self.uncertainty:
            errors[-self.recipe.size :] = self.uncertainty.standard_errors(self.recipe)
        return errors

    @property
    def t_values(self) -> Array:
        return self.params / np.where(self.standard_errors > 0, self.standard_errors, np.nan)

    @property
    def p_values(self) -> Array:
        return self.uncertainty.p_values(self.t_values) if self.uncertainty else self.t_values

    @property
    def intervals(self) -> Array:
        """The 95% confidence interval of each parameter, as a row (low, high)."""
        margins = self.standard_errors * (self.uncertainty.critical_t if self.uncertainty else np.nan)
        return np.column_stack([self.params - margins, self.params + margins])

    def prediction_intervals(self, x: Any, weights: ArrayLike | None = None) -> Array:
        """Where 95% of new points of these weights should fall at each row of `x`, as a row (low, high)."""
        if weights is None and self.data.points.weights:
            raise InputError("After a weighted fit, a new point's interval depends on its weight. Give weights too.")
        weights = np.asarray(1.0 if weights is None else weights, dtype=float)
        Range(0, ends="()").check("A new point's weight", weights)
        values = input_values(self.recipe, x)
        margins = self.uncertainty.margins(self.recipe, values, weights) if self.uncertainty else np.nan
        predictions = self.at(values)
        return self.restored(np.column_stack([predictions - margins, predictions + margins]))

    @property
    def caveats(self) -> list[str]:
        """Which statistics are missing, and why."""
        caveats = []
        if self.ridge:
            caveats.append("Standard errors, p-values and intervals do not apply under ridge, which biases the fit.")
        elif not self.uncertainty:
            caveats.append("With no more rows than coefficients, the residual variance and all errors are undefined.")
        elif not self.sse:
            caveats.append("The fit is perfect, so t and p are undefined.")
        if np.isnan(self.r_squared):
            caveats.append(f"{self.target} is constant, so R² is undefined.")
        return caveats

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "sse": self.sse,
            "residual_variance": self.residual_variance,
            "r_squared": self.r_squared,
            "adjusted_r_squared": self.adjusted_r_squared,
            "rmse": self.rmse,
            "standard_errors": self.by_name(self.standard_errors),
        }

    def blocks(self) -> list[Block]:
        measures = {
            "SSE": self.sse,
            "Residual variance": self.residual_variance,
            "R²" if self.recipe.intercept else "R² (about zero)": self.r_squared,
            "Adjusted R²": self.adjusted_r_squared,
            "RMSE": self.rmse,
            "MAE": self.mae,
        }
        facts = Facts([(label, number(value)) for label, value in measures.items() if not np.isnan(value)])
        return [self.equation, *([self.table()] if self.uncertainty else []), facts, *self.caveats]

    def table(self) -> Grid:
        """Each parameter with its error, test and interval."""
        columns = [self.params, self.standard_errors, self.t_values, self.p_values, *self.intervals.T]
        rows = [
            [name, *map(number, values, (6, 4, 3, 2, 5, 5), strict=True)]
            for name, *values in zip(["intercept", *self.features], *columns, strict=True)
        ]
        return Grid(["", "estimate", "std. error", "t", "p", "95% from", "to"], rows[-self.recipe.size :])


def posed(data: Dataset, penalty: Penalty) -> Dataset:
    """The data of a problem with one best set of predictions. Without a penalty, that takes independent features."""
    if require_dataset(data).shape["degree"] == AUTO:
        raise InputError("This dataset's degree is still auto. Give it to fit or descend, which choose one.")
    return data if penalty else data.independent()


def least_squares(data: Dataset, ridge: float = 0.0, penalty_units: Units = "data") -> LeastSquares:
    """The exact minimum of mean(r²) + ridge·|coefficients|². For the units, see `Penalty`."""
    data, ridge = posed(require_dataset(data).as_numbers(), Penalty(ridge, units=penalty_units)), float(ridge)
    solution = solve(data, ridge * len(data), penalty_units)
    freedom = len(data) - data.recipe.size
    # The fit needs only relative weights. Its statistics are in those that were given.
    sse, inverse = solution.sse * data.points.mean_weight, solution.inverse / np.sqrt(data.points.mean_weight)
    uncertainty = Uncertainty(sse / freedom, freedom, inverse) if freedom and not ridge else None
    return LeastSquares(data.recipe, data.target, solution.raw, solution.centred, data, ridge, sse, uncertainty)
