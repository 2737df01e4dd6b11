"""Mistakes in the gradient's formula. The right one is weight · Σ slope(error) · feature."""

from dataclasses import dataclass, replace

import numpy as np

from gd_regression.lab.mistakes.mistake import Mistake
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array


@dataclass(frozen=True)
class SumNotMean(Mistake):
    name = "sum-not-mean"
    does = "adds the rows' gradients up without dividing by n, so every step is n times too long"
    hint = "If every row were in the data twice, should the step change? Would yours?"
    cure = "Divide each gradient by the number of rows: grad_b = (error * x).mean(), not .sum()."

    def rows(self, objective: Objective) -> Objective:
        return replace(objective, weight=1.0)


@dataclass(frozen=True)
class DividedTwice(Mistake):
    name = "divided-twice"
    does = "divides by n twice, so every step is n times too short"
    hint = "In how many places does the number of rows come in? A mean is one."
    cure = "Divide once: use either mean(...) or sum(...) / n, and leave n out of the update."

    def rows(self, objective: Objective) -> Objective:
        return replace(objective, weight=objective.weight / len(objective.target))


@dataclass(frozen=True)
class FactorOfTwo(Mistake):
    name = "factor-of-two"
    does = "has a gradient that is out by a factor of 2"
    hint = "Differentiate one row's cost by hand. What becomes of the square's 2, in each gradient?"
    cure = "For every parameter alike, mean(r²) has the gradient 2/n·sum(r·x), and mean(r²)/2 has 1/n·sum(r·x)."

    first: float
    others: float

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return np.concatenate([self.first * gradient[:1], self.others * gradient[1:]])


@dataclass(frozen=True)
class Uphill(Mistake):
    name = "uphill"
    does = "has the wrong sign, so it climbs the loss"
    hint = "When the predictions are too low, which way should the parameters move? Which way do yours?"
    cure = (
        "With error = prediction - y, subtract: b = b - lr * grad_b. With y - prediction, the gradient needs a minus."
    )

    first: float = -1.0
    others: float = -1.0

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return np.concatenate([self.first * gradient[:1], self.others * gradient[1:]])


@dataclass(frozen=True)
class MissingX(Mistake):
    name = "missing-x"
    does = "gives every parameter the intercept's gradient"
    hint = "If b grows by 1, by how much does a row's prediction grow? Is it the same for a?"
    cure = "Multiply each error by its own x: grad_b = (error * x).mean()."
    needs_intercept = True

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return np.repeat(gradient[:1], len(gradient), axis=0)


@dataclass(frozen=True)
class ExtraX(Mistake):
    name = "extra-x"
    does = "gives the intercept the slope's gradient"
    hint = "If a grows by 1, by how much does a row's prediction grow? Does that depend on x?"
    cure = "Leave x out of the intercept's gradient: grad_a = error.mean()."
    needs_intercept = True

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return np.concatenate([gradient[1:2], gradient[1:]])


@dataclass(frozen=True)
class OneX(Mistake):
    name = "one-x-for-all"
    does = "multiplies every row's error by the same x"
    hint = "Which x does the second row's error get multiplied by?"
    cure = "Multiply before you add, and each error by its own row's x: grad_b += error[i] * x[i]."

    row: int | None
    """None for the mean of x, as in mean(error) * mean(x)."""

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        x = objective.design.mean(axis=0) if self.row is None else objective.design[self.row % len(objective.target)]
        return np.outer(x, objective.weight * objective.slopes(params).sum(axis=-1))


@dataclass(frozen=True)
class SwappedGradients(Mistake):
    name = "swapped-gradients"
    does = "moves the intercept by the slope's gradient, and the slope by the intercept's"
    hint = "Follow each gradient from where it is worked out to where it is used. Does the order hold?"
    cure = "The gradient with x in it belongs to the slope: b -= lr * grad_b, a -= lr * grad_a."
    needs_intercept = True

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return np.roll(gradient, -1, axis=0)


@dataclass(frozen=True)
class FrozenIntercept(Mistake):
    name = "frozen-intercept"
    does = "never updates the intercept"
    hint = "Read down your history's columns. Does every parameter move?"
    cure = "Update it with the others: a = a - lr * grad_a. With a matrix X, add a column of ones."
    needs_intercept = True

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return np.concatenate([0 * gradient[:1], gradient[1:]])


@dataclass(frozen=True)
class FrozenSlope(Mistake):
    name = "frozen-slope"
    does = "updates only the intercept"
    hint = FrozenIntercept.hint
    cure = "Update the slope too, under the name that the prediction reads: b = b - lr * grad_b."
    needs_intercept = True

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return np.concatenate([gradient[:1], 0 * gradient[1:]])


@dataclass(frozen=True)
class ForgottenIntercept(Mistake):
    name = "intercept-not-in-prediction"
    does = "updates the intercept, but leaves it out of the prediction"
    hint = "What does your loop predict at x = 0?"
    cure = "Add it in: prediction = a + b * x."
    needs_intercept = True

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        return objective.gradient(np.concatenate([0 * params[:1], params[1:]]))


@dataclass(frozen=True)
class UnsignedError(Mistake):
    name = "unsigned-error"
    does = "puts the squared or absolute error into the gradient, which loses its sign"
    hint = "Can your gradient tell a prediction that is too high from one that is too low?"
    cure = "The square belongs in the loss alone. The gradient takes the error as it is: (error * x).mean()."
    linear = False

    power: int

    def slopes(self, objective: Objective, params: Array) -> Array:
        return objective.loss.slope(np.abs(objective.errors(params)) ** self.power)
