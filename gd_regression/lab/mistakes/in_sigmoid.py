"""Mistakes that only logistic regression has. Its right error is sigmoid(score) − y."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from gd_regression.data.objectives import weighed
from gd_regression.lab.mistakes.mistake import Mistake
from gd_regression.logistic import sigmoid
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array


class WrongError(Mistake, ABC):
    linear = False

    @abstractmethod
    def errors(self, scores: Array, y: Array) -> Array: ...

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        excess = self.errors((objective.design @ params).T, objective.target) - objective.errors(params)
        return gradient + objective.weight * objective.design.T @ weighed(objective, excess).T


@dataclass(frozen=True)
class NoSigmoid(WrongError):
    name = "no-sigmoid"
    does = "compares y with the score and not with a probability, so it fits a line by least squares"
    hint = "Print your predictions. Could each of them be a probability?"
    cure = "Put the score through the sigmoid: error = 1 / (1 + exp(-(a + b * x))) - y."

    def errors(self, scores: Array, y: Array) -> Array:
        return scores - y


@dataclass(frozen=True)
class FlippedSigmoid(WrongError):
    name = "flipped-sigmoid"
    does = "has a sigmoid that falls as the score rises, so it predicts the other class"
    hint = "What does your sigmoid give for a score of 10?"
    cure = "The power needs a minus: 1 / (1 + exp(-score))."

    def errors(self, scores: Array, y: Array) -> Array:
        return sigmoid(-scores) - y


@dataclass(frozen=True)
class RoundedPrediction(WrongError):
    name = "rounded-prediction"
    does = "rounds each probability to a class before it takes the error, which is the perceptron's rule"
    hint = "A row of class 1 is given a probability of 0.6. Should it still pull on the fit? Does yours?"
    cure = "Take the error from the probability: error = p - y. Round only to report a class."

    def errors(self, scores: Array, y: Array) -> Array:
        return (scores >= 0) - y


@dataclass(frozen=True)
class SigmoidSlope(WrongError):
    name = "extra-sigmoid-slope"
    does = "multiplies each error by p·(1 − p), which is the gradient of squared loss on the probability"
    hint = "Differentiate −log(p) by the score, by hand. What becomes of the sigmoid's own slope?"
    cure = "Under log-loss that factor cancels: grad_b = ((p - y) * x).mean()."

    factor: float = 1.0

    def errors(self, scores: Array, y: Array) -> Array:
        p = sigmoid(scores)
        return self.factor * (p - y) * p * (1 - p)
