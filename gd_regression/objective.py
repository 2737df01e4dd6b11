"""The objective: a loss on data, as a function of the parameters, and its gradient.

`params` is one vector, or a matrix with a column for each of many runs. The same lines serve both.
"""

from dataclasses import dataclass
from typing import Self

from gd_regression.losses import Loss
from gd_regression.penalties import PenaltyTerm
from gd_regression.support.arrays import Array, Indices


@dataclass(eq=False)
class Objective:
    """weight · Σ loss(design @ params − target) + penalty(params)"""

    design: Array
    """A row for each point and a column for each parameter. The intercept's column is all ones."""
    target: Array
    loss: Loss
    weight: float
    """1/n for a mean over n points, or 1 for a sum."""
    penalty: PenaltyTerm | None = None
    """Ridge or lasso, if there is one."""

    def errors(self, params: Array) -> Array:
        """Prediction − y at each point, with a row for each run."""
        return (self.design @ params).T - self.target

    def costs(self, params: Array) -> Array:
        return self.loss.value(self.errors(params))

    def slopes(self, params: Array) -> Array:
        return self.loss.slope(self.errors(params))

    def bends(self, params: Array) -> Array:
        return self.loss.bend(self.errors(params))

    def value(self, params: Array) -> Array:
        value: Array = self.weight * self.costs(params).sum(axis=-1)
        return value + self.penalty.value(params) if self.penalty else value

    def gradient(self, params: Array) -> Array:
        """The chain rule: each point adds the slope of its cost, times its own feature, to each parameter."""
        gradient = self.weight * (self.design.T @ self.slopes(params).T)
        return gradient + self.penalty.gradient(params) if self.penalty else gradient

    def hessian(self, params: Array) -> Array:
        """How fast the gradient changes: a matrix for each run. Plain descent does without it."""
        hessian = self.weight * ((self.design.T * self.bends(params)[..., None, :]) @ self.design)
        return hessian + self.penalty.hessian() if self.penalty else hessian

    def rows(self, index: Indices | slice) -> Self:
        """The objective on some of the points: their own mean, or their own part of the sum."""
        design = self.design[index] if isinstance(index, slice) else self.design.take(index, axis=0)  # take is quicker
        target = self.target[index]
        weight, penalty = 1 / len(target), self.penalty
        if self.loss.summed:
            weight = 1.0
            penalty = penalty and penalty.times(len(target) / len(self.target))
        return type(self)(design, target, self.loss, weight, penalty)
