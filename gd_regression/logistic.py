"""Logistic regression: the same descent, for a y of two classes. The event is y = 1, and the other class is y = 0.

The line a + b·x is now a *score*, which the sigmoid turns into the probability p of the event. A point costs −log of
the probability given to its own class. The slope of that cost, per unit of score, is p − y: the error once more. So
the gradient in `objective.py` stands as it is, and only the prediction and the cost are new.
"""

from dataclasses import dataclass

import numpy as np

from gd_regression.losses import Loss
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array

STEEPEST = 1 / 4
"""The most that the cost bends: its second derivative is p·(1 − p)."""


@dataclass(frozen=True)
class Logistic(Loss):
    """Log-loss, or cross-entropy, of the probability sigmoid(a + b·x). y has two classes. Cox (1958)."""

    formula = "mean(−log(1 − |r|))"
    elementwise = True

    def predict(self, score: Array) -> Array:
        """The sigmoid, 1/(1 + e^−score), written so that no power can overflow."""
        probability: Array = np.exp(np.minimum(score, 0.0)) / (1 + np.exp(-np.abs(score)))
        return probability

    def value(self, error: Array) -> Array:
        """1 − |r| is the probability that was given to the point's own class."""
        return -np.log1p(-np.abs(error))

    def cost(self, score: Array, y: Array) -> Array:
        """The same from the score, which keeps its digits where the probability has rounded to 0 or 1."""
        against = (1 - 2 * y) * score
        cost: Array = np.maximum(against, 0.0) + np.log1p(np.exp(-np.abs(against)))
        return cost

    def slope(self, error: Array) -> Array:
        """Per unit of score."""
        return error

    def bend(self, error: Array) -> Array:
        """p·(1 − p), since |r| is one of the two."""
        size: Array = np.abs(error)
        return size * (1 - size)


sigmoid = Logistic().predict


@dataclass(eq=False)
class LogisticObjective(Objective):
    loss: Logistic

    def scores(self, params: Array) -> Array:
        return (self.design @ params).T

    def errors(self, params: Array) -> Array:
        return self.loss.predict(self.scores(params)) - self.target

    def costs(self, params: Array) -> Array:
        return self.loss.cost(self.scores(params), self.target)
