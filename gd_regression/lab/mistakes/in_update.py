"""Mistakes in how the gradient is used, and in what is kept from one update to the next."""

from dataclasses import dataclass

import numpy as np

from gd_regression.lab.mistakes.mistake import Mistake, Turn
from gd_regression.optimizers import Optimizer
from gd_regression.support.arrays import Array, Indices, State


@dataclass(frozen=True)
class SequentialUpdate(Mistake):
    name = "sequential-update"
    does = "updates one parameter, then uses its new value in the next one's gradient"
    hint = "When the second gradient is worked out, which values do the parameters hold?"
    cure = "Work out every gradient first, and only then update: a, b = a - lr * grad_a, b - lr * grad_b."

    intercept_first: bool = True
    slopes_together: bool = False

    def followed(self, gradient: Array, turn: Turn) -> Array:
        slopes = [slice(1, None)] if self.slopes_together else [slice(j, j + 1) for j in range(1, len(gradient))]
        params, gradient = turn.params.copy(), gradient.copy()
        for part in [slice(1), *slopes] if self.intercept_first else [*slopes, slice(1)]:
            gradient[part] = turn.gradient_at(params)[part]
            params[part] -= (turn.rate * turn.direction_of(gradient))[part]
        return gradient


@dataclass(frozen=True)
class GradientNotReset(Mistake):
    name = "gradient-not-reset"
    does = "adds each gradient to what is left of the earlier ones"
    hint = "What does the gradient hold as the second update begins?"
    cure = "Set it to zero inside the loop, before each pass: grad_a = grad_b = 0. In PyTorch, optimizer.zero_grad()."

    kept: float = 1.0
    """1/n where the running total is itself divided by n after each pass."""

    def optimizer(self, right: Optimizer) -> Optimizer:
        return _Carrying(right, self.kept)


@dataclass(frozen=True)
class StaleGradient(Mistake):
    name = "stale-gradient"
    does = "works the gradient out once, and takes the same step ever after"
    hint = "Which lines have to run again once the parameters have moved?"
    cure = "Move the prediction, the error and the gradient inside the loop."

    def optimizer(self, right: Optimizer) -> Optimizer:
        return _KeepingStart(right)

    def followed(self, gradient: Array, turn: Turn) -> Array:
        return turn.gradient_at(turn.state[-1])


@dataclass(frozen=True)
class StateNotKept(Mistake):
    name = "velocity-not-kept"
    does = "starts the optimizer's velocity or averages from zero at every update"
    hint = "What does the velocity hold as the second update begins?"
    cure = "Create it once, before the loop, and store the new value: velocity = beta * velocity + gradient."

    def optimizer(self, right: Optimizer) -> Optimizer:
        return _Forgetful(right)


@dataclass(frozen=True)
class NoBiasCorrection(Mistake):
    name = "no-bias-correction"
    does = "is Adam without its bias correction"
    hint = "Both averages start at zero. How large are they after one update, next to the gradient?"
    cure = "Divide before the step: m_hat = m / (1 - beta1**t) and v_hat = v / (1 - beta2**t), with t from 1."

    def optimizer(self, right: Optimizer) -> Optimizer:
        return _Stopped(right, at=10**9)  # so late that 1 − beta^t is 1


@dataclass(frozen=True)
class StepNotCounted(Mistake):
    name = "step-not-counted"
    does = "corrects Adam's bias as if every update were the first"
    hint = "What is t in the third update?"
    cure = "Count the updates, and use the count: t += 1, then m / (1 - beta1**t)."

    def optimizer(self, right: Optimizer) -> Optimizer:
        return _Stopped(right, at=1)


@dataclass(frozen=True)
class IntegerParameters(Mistake):
    name = "integer-parameters"
    does = "keeps its parameters as whole numbers, so each update loses its fraction"
    hint = "Print the type of your parameters. What can it hold?"
    cure = "Start from floats: np.zeros(2) or np.array([0.0, 0.0]), not np.array([0, 0]); double, not int."

    def stored(self, params: Array) -> Array:
        return np.trunc(np.round(params, 9))


@dataclass(frozen=True)
class NeverUpdates(Mistake):
    name = "never-updates"
    does = "never changes its parameters"
    hint = "Where do the new values go? Is that where the next update reads them?"
    cure = "Assign the result: a, b = step(a, b). In C or Java, check too that 1/n is not a division of integers."

    def followed(self, gradient: Array, turn: Turn) -> Array:
        return 0 * gradient


@dataclass(frozen=True)
class AliasedHistory(Mistake):
    name = "aliased-history"
    does = "stores one array again and again, so every row of its history shows the last update"
    hint = "Is history[0] is history[-1] true? What does an update in place do to both?"
    cure = "Store a copy: history.append(theta.copy())."

    start_copied: bool = False

    def recorded(self, steps: Indices) -> Indices:
        return np.where((steps == 0) & self.start_copied, 0, steps[-1])


@dataclass(frozen=True)
class _Carrying(Optimizer):
    """Adds a share of the gradient that it last followed to this one."""

    name = ""
    right: Optimizer
    kept: float

    def start(self, params: Array) -> State:
        return *self.right.start(params), 0.0 * params

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        carried = self.kept * state[-1] + gradient
        direction, inner = self.right.direction(carried, params, state[:-1], step)
        return direction, (*inner, carried)


@dataclass(frozen=True)
class _KeepingStart(Optimizer):
    name = ""
    right: Optimizer

    def start(self, params: Array) -> State:
        return *self.right.start(params), params

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        direction, inner = self.right.direction(gradient, params, state[:-1], step)
        return direction, (*inner, state[-1])


@dataclass(frozen=True)
class _Forgetful(Optimizer):
    name = ""
    right: Optimizer

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        return self.right.direction(gradient, params, self.right.start(params), step)[0], state


@dataclass(frozen=True)
class _Stopped(Optimizer):
    """Its count of updates stands still."""

    name = ""
    right: Optimizer
    at: int

    def start(self, params: Array) -> State:
        return self.right.start(params)

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        return self.right.direction(gradient, params, state, self.at)
