"""The best logistic fit and its statistics. One that does not apply is NaN."""

from dataclasses import dataclass
from functools import cached_property
from math import erfc
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.data.triangular import invert
from gd_regression.exact.logistic.likelihood import Likelihood
from gd_regression.exact.uncertainty import CONFIDENCE
from gd_regression.logistic import Logistic
from gd_regression.penalties import Penalty
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Grid, number

CRITICAL_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class ClassScores(NamedTuple):
    """How well a model tells the classes of some points apart. Each row counts by its weight."""

    rows: int
    log_loss: float
    accuracy: float
    confusion: list[list[float]]
    """A row for each true class and a column for each predicted one, the event last."""


def class_scores(model: Model, points: Points) -> ClassScores:
    scores, weights = model.at(points.values), points.weights and points.weights.values
    counts = np.bincount((2 * points.y + (scores > 0)).astype(np.intp), weights, minlength=4).reshape(2, 2)
    loss = points.mean(Logistic().cost(scores, points.y))
    return ClassScores(len(points), loss, float(counts.trace() / counts.sum()), counts.tolist())


@dataclass(frozen=True, eq=False, repr=False)
class LogisticFit(Model):
    """Arrays of statistics run like `params`: the intercept, then each coefficient."""

    data: Dataset
    penalty: Penalty

    @cached_property
    def root(self) -> Array:
        """A triangle R for which RᵀR is the Hessian of the mean loss here, on the centred features."""
        likelihood = Likelihood(self.data, self.penalty)
        return likelihood.root(likelihood.margins(self.centred))

    @cached_property
    def standard_errors(self) -> Array:
        """A weight counts as so many rows."""
        errors = np.full(len(self.params), np.nan)
        if not self.penalty:
            spreads = np.linalg.norm(self.recipe.to_raw @ invert(self.root), axis=1)
            errors[-self.recipe.size :] = spreads / np.sqrt(self.data.condensed.weight)
        return errors

    @property
    def z_values(self) -> Array:
        return self.params / self.standard_errors

    @property
    def p_values(self) -> Array:
        return np.array([erfc(abs(z) / 2**0.5) for z in self.z_values])

    @property
    def intervals(self) -> Array:
        """The 95% confidence interval of each parameter, as a row (low, high)."""
        return self.params[:, None] + CRITICAL_Z * self.standard_errors[:, None] * [-1, 1]

    @property
    def odds_ratios(self) -> Array:
        """What a unit more of each feature multiplies the odds by. The first entry is the odds where all are 0."""
        with np.errstate(over="ignore"):
            return np.exp(self.params)

    @cached_property
    def scores(self) -> ClassScores:
        return class_scores(self, self.data.points)

    def to_dict(self) -> dict[str, Any]:
        statistics = {key: self.by_name(getattr(self, key)) for key in ("standard_errors", "odds_ratios")}
        return super().to_dict() | statistics

    def blocks(self) -> list[Block]:
        return [self.equation, self.table()]

    def table(self) -> Grid:
        """Each parameter with its odds ratio and, without a penalty, its error, test and interval."""
        columns = {"estimate": (self.params, 6), "odds ratio": (self.odds_ratios, 4)}
        if not self.penalty:
            low, high = self.intervals.T
            columns = {"estimate": columns.pop("estimate"), "std. error": (self.standard_errors, 4)} | {
                "z": (self.z_values, 3),
                "p": (self.p_values, 2),
                "95% from": (low, 4),
                "to": (high, 4),
                **columns,
            }
        cells = [[number(value, digits) for value in values] for values, digits in columns.values()]
        cells[-1][0] = ""  # the intercept's is no ratio
        rows = list(zip(["intercept", *self.features], *cells, strict=True))
        return Grid(["", *columns], rows[-self.recipe.size :])


def logistic_fit(data: Dataset, penalty: Penalty) -> tuple[LogisticFit, bool]:
    """With whether it is the only one."""
    with np.errstate(all="ignore"):
        model, unique = Likelihood(data, penalty).minimum()
    return LogisticFit(data.recipe, data.target, model.raw, model.centred, data, penalty), unique
