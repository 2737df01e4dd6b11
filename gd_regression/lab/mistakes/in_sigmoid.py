"""Mistakes of logistic regression. The right error is p − y, where p is the sigmoid of the score a + b·x."""

from dataclasses import dataclass

import numpy as np

from gd_regression.lab.mistakes.mistake import Mistake
from gd_regression.logistic import sigmoid
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array


def _scores(objective: Objective, params: Array) -> Array:
    return (objective.design @ params).T


@dataclass(frozen=True)
class NoSigmoid(Mistake):
    name = "no-sigmoid"
    does = "compares y with the score itself, so it fits a straight line to the 0s and 1s"
    hint = "Print your predictions. Could each of them be a probability?"
    cure = "Turn the score into a probability first: error = 1 / (1 + exp(-(a + b * x))) - y."

    def slopes(self, objective: Objective, params: Array) -> Array:
        return _scores(objective, params) - objective.target


@dataclass(frozen=True)
class FlippedSigmoid(Mistake):
    name = "flipped-sigmoid"
    does = "has a sigmoid that falls as the score rises"
    hint = "What does your sigmoid give for a score of 10?"
    cure = "The power takes a minus: p = 1 / (1 + exp(-score))."

    def slopes(self, objective: Objective, params: Array) -> Array:
        return sigmoid(-_scores(objective, params)) - objective.target


@dataclass(frozen=True)
class SigmoidSlope(Mistake):
    name = "extra-sigmoid-slope"
    does = "multiplies each error by p·(1 − p), which is the gradient of squared error and not of log-loss"
    hint = "Differentiate −log(p) by the score. What becomes of the sigmoid's own slope?"
    cure = "Under log-loss that factor cancels: grad_b = ((p - y) * x).mean()."

    factor: int

    def slopes(self, objective: Objective, params: Array) -> Array:
        p = sigmoid(_scores(objective, params))
        return self.factor * (p - objective.target) * p * (1 - p)


@dataclass(frozen=True)
class RoundedPrediction(Mistake):
    name = "rounded-prediction"
    does = "rounds each probability to a class before it takes the error, as a perceptron does"
    hint = "Should a row at p = 0.51 pull as hard as one at p = 0.99?"
    cure = "Train on the probability, and round only to report a class: error = p - y."

    half: int
    """The class of p = 0.5, which every row has at a start of zero."""

    def slopes(self, objective: Objective, params: Array) -> Array:
        return np.heaviside(_scores(objective, params), self.half) - objective.target
