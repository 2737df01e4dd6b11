"""The best logistic fit and its statistics. One that does not apply is NaN."""

from dataclasses import dataclass
from functools import cached_property
from math import erfc
from statistics import NormalDist
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.triangular import invert
from gd_regression.exact.logistic.likelihood import Likelihood
from gd_regression.exact.scores import ClassScores, class_scores
from gd_regression.exact.uncertainty import CONFIDENCE
from gd_regression.penalties import NO_PENALTY, Penalty
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Grid, number

CRITICAL_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True, eq=False, repr=False)
class LogisticFit(Model):
    """Arrays of statistics run like `params`: the intercept, then each coefficient."""

    data: Dataset
    has_errors: bool
    """Not under a penalty, nor once the same rows have chosen the fit."""

    @classmethod
    def of(cls, model: Model, data: Dataset, has_errors: bool = False) -> LogisticFit:
        return cls(data.recipe, data.target, model.raw, model.centred, data, has_errors)

    @cached_property
    def root(self) -> Array:
        """A triangle R for which RᵀR is the Hessian of the mean loss here, on the centred features."""
        likelihood = Likelihood(self.data, NO_PENALTY)
        return likelihood.root(likelihood.margins(self.centred))

    @cached_property
    def standard_errors(self) -> Array:
        """A weight counts as so many rows."""
        errors = np.full(len(self.params), np.nan)
        if self.has_errors:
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
        statistics = {"standard_errors": self.standard_errors, "z": self.z_values, "p": self.p_values}
        statistics |= {"intervals": self.intervals, "odds_ratios": self.odds_ratios}
        return super().to_dict() | {key: self.by_name(values) for key, values in statistics.items()}

    def blocks(self) -> list[Block]:
        return [self.equation, *self.tables()]

    def tables(self) -> list[Grid]:
        """The parameters and the odds ratios, each with its tests and interval if it has them."""
        estimates, ratios = {"estimate": (self.params, 6)}, {"odds ratio": (self.odds_ratios, 4)}
        if not self.has_errors:
            return [self._grid(estimates | ratios, self.recipe.size)]
        tests = {"std. error": (self.standard_errors, 4), "z": (self.z_values, 3), "p": (self.p_values, 2)}
        with np.errstate(over="ignore"):
            own, of_ratios = (
                {"95% from": (low, 4), "to": (high, 4)} for low, high in (self.intervals.T, np.exp(self.intervals.T))
            )
        odds = [self._grid(ratios | of_ratios, len(self.features))] if self.features else []
        return [self._grid(estimates | tests | own, self.recipe.size), *odds]

    def _grid(self, columns: dict[str, tuple[Array, int]], last: int) -> Grid:
        """The last rows of these columns, each to its own digits. The intercept is no ratio."""
        cells = {name: [number(value, digits) for value in values] for name, (values, digits) in columns.items()}
        if "odds ratio" in cells:
            cells["odds ratio"][0] = ""
        return Grid(["", *cells], list(zip(["intercept", *self.features], *cells.values(), strict=True))[-last:])


def logistic_fit(data: Dataset, penalty: Penalty) -> tuple[LogisticFit, bool]:
    """With whether it is the only one."""
    with np.errstate(all="ignore"):
        model, unique = Likelihood(data, penalty).minimum()
    return LogisticFit.of(model, data, has_errors=not penalty), unique
