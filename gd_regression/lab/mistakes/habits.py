"""Right ways to write a loop that give other numbers than ours. They use a mistake's hooks, and are never blamed."""

from dataclasses import dataclass

import numpy as np

from gd_regression.lab.mistakes.mistake import Mistake, Turn
from gd_regression.support.arrays import Array


class Habit(Mistake):
    name = "correct"


@dataclass(frozen=True)
class LooksAhead(Habit):
    does = "takes the gradient where the velocity is about to carry it, as Sutskever writes Nesterov's method"

    beta: float

    def followed(self, gradient: Array, turn: Turn) -> Array:
        return turn.gradient_at(turn.params - turn.rate * self.beta * turn.state[0])


@dataclass(frozen=True)
class RoundsAsItGoes(Habit):
    does = "carries on from rounded parameters, as one does on paper"

    decimals: int

    def stored(self, params: Array) -> Array:
        return np.round(params, self.decimals)
