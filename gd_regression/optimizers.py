"""Optimizers: which way to step, given the gradient. Formulas and defaults are those of `torch.optim`.

The loop does the rest: params ← params − rate · direction.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, State
from gd_regression.support.part import Part
from gd_regression.support.ranges import Memory, NonNegative, Positive


class Optimizer(Part, ABC):
    """A rule that turns gradients into directions. It never sees the rate."""

    elementwise: ClassVar[bool] = False
    """Claim: each parameter is treated on its own, so many runs can share one array."""

    def start(self, params: Array) -> State:
        """The state before the first update."""
        return ()

    @abstractmethod
    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        """The direction of update number `step` (the first is 1), and the state to remember."""

    def precondition(self, gradient: Array, params: Array, objective: Objective) -> Array:
        """What `direction` is given: the gradient as it is, except in second_order.py."""
        return gradient

    @property
    def preconditions(self) -> bool:
        return type(self).precondition is not Optimizer.precondition

    def limit(self, curvature: float) -> float | None:
        """Claim: on a parabola with this second derivative, constant rates diverge above this one and not below."""
        return None

    claims: ClassVar[dict[str, Any]] = {"elementwise": False, "limit": limit}


@dataclass(frozen=True)
class GD(Optimizer):
    """Plain gradient descent: straight downhill. Cauchy (1847)."""

    elementwise = True

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        return gradient, state

    def limit(self, curvature: float) -> float:
        return 2 / curvature


@dataclass(frozen=True)
class Momentum(Optimizer):
    """Keep rolling the way recent gradients pointed. Polyak (1964)."""

    beta: Memory = 0.9
    elementwise = True

    def start(self, params: Array) -> State:
        return (0.0 * params,)

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        (velocity,) = state
        velocity = self.beta * velocity + gradient
        return velocity, (velocity,)

    def limit(self, curvature: float) -> float:
        return 2 * (1 + self.beta) / curvature


@dataclass(frozen=True)
class Nesterov(Momentum):
    """Momentum that looks one step ahead, and so brakes sooner. Nesterov (1983)."""

    elementwise = True

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        (velocity,) = state
        velocity = self.beta * velocity + gradient
        return gradient + self.beta * velocity, (velocity,)

    def limit(self, curvature: float) -> float:
        return 2 * (1 + self.beta) / ((1 + 2 * self.beta) * curvature)


@dataclass(frozen=True)
class Adagrad(Optimizer):
    """Divide by the size of all gradients so far, so steps only shrink. Duchi, Hazan and Singer (2011)."""

    eps: Positive = 1e-10
    elementwise = True

    def start(self, params: Array) -> State:
        return (0.0 * params,)

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        (total,) = state
        total = total + gradient**2
        return gradient / (np.sqrt(total) + self.eps), (total,)


@dataclass(frozen=True)
class RMSprop(Optimizer):
    """Adagrad that forgets: divide by the size of recent gradients. Tieleman and Hinton (2012)."""

    alpha: Memory = 0.99
    eps: Positive = 1e-8
    elementwise = True

    def start(self, params: Array) -> State:
        return (0.0 * params,)

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        (square,) = state
        square = self.alpha * square + (1 - self.alpha) * gradient**2
        return gradient / (np.sqrt(square) + self.eps), (square,)


@dataclass(frozen=True)
class Adadelta(Optimizer):
    """RMSprop, times the size of recent moves, which gives a step the parameter's units. Zeiler (2012)."""

    rho: Memory = 0.9
    eps: Positive = 1e-6
    elementwise = True

    def start(self, params: Array) -> State:
        return 0.0 * params, 0.0 * params

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        square, moved = state
        square = self.rho * square + (1 - self.rho) * gradient**2
        move = gradient * np.sqrt(moved + self.eps) / np.sqrt(square + self.eps)
        return move, (square, self.rho * moved + (1 - self.rho) * move**2)


@dataclass(frozen=True)
class Adam(Optimizer):
    """Momentum over RMSprop. Both averages start at zero; dividing by 1 − beta^step mends that. Kingma, Ba (2015)."""

    beta1: Memory = 0.9
    beta2: Memory = 0.999
    eps: Positive = 1e-8
    elementwise = True

    def start(self, params: Array) -> State:
        return 0.0 * params, 0.0 * params

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        mean, square = state
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        square = self.beta2 * square + (1 - self.beta2) * gradient**2
        size = np.sqrt(square / (1 - self.beta2**step)) + self.eps
        return mean / (1 - self.beta1**step) / size, (mean, square)


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam, plus a pull of every parameter towards zero that skips the averages. Loshchilov and Hutter (2019)."""

    weight_decay: NonNegative = 0.01
    elementwise = True

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        mean, square = state
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        square = self.beta2 * square + (1 - self.beta2) * gradient**2
        size = np.sqrt(square / (1 - self.beta2**step)) + self.eps
        return mean / (1 - self.beta1**step) / size + self.weight_decay * params, (mean, square)


@dataclass(frozen=True)
class AMSGrad(Adam):
    """Adam that divides by the largest average so far, so steps cannot grow back. Reddi, Kale and Kumar (2018)."""

    elementwise = True

    def start(self, params: Array) -> State:
        return 0.0 * params, 0.0 * params, 0.0 * params

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        mean, square, peak = state
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        square = self.beta2 * square + (1 - self.beta2) * gradient**2
        peak = np.maximum(peak, square)
        size = np.sqrt(peak / (1 - self.beta2**step)) + self.eps
        return mean / (1 - self.beta1**step) / size, (mean, square, peak)


@dataclass(frozen=True)
class Adamax(Adam):
    """Adam that divides by the largest recent gradient instead of a mean square. Kingma and Ba (2015)."""

    elementwise = True

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        mean, size = state
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        size = np.maximum(self.beta2 * size, np.abs(gradient) + self.eps)
        return mean / (1 - self.beta1**step) / size, (mean, size)


@dataclass(frozen=True)
class NAdam(Adam):
    """Adam with Nesterov's look ahead, and a momentum that rises from beta1/2 to beta1. Dozat (2016)."""

    momentum_decay: NonNegative = 0.004
    elementwise = True

    def start(self, params: Array) -> State:
        return 0.0 * params, 0.0 * params, 1.0

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        mean, square, product = state
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        square = self.beta2 * square + (1 - self.beta2) * gradient**2
        now = self.beta1 * (1 - 0.96 ** (step * self.momentum_decay) / 2)
        then = self.beta1 * (1 - 0.96 ** ((step + 1) * self.momentum_decay) / 2)
        product = product * now
        ahead = (1 - now) / (1 - product) * gradient + then / (1 - product * then) * mean
        return ahead / (np.sqrt(square / (1 - self.beta2**step)) + self.eps), (mean, square, product)


@dataclass(frozen=True)
class RAdam(Adam):
    """Plain momentum until the mean square has seen enough gradients, then Adam, eased in. Liu et al. (2020)."""

    elementwise = True

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        mean, square = state
        mean = self.beta1 * mean + (1 - self.beta1) * gradient
        square = self.beta2 * square + (1 - self.beta2) * gradient**2
        most = 2 / (1 - self.beta2) - 1
        seen = most - 2 * step * self.beta2**step / (1 - self.beta2**step)
        ready, waiting = seen > 5, seen <= 5
        most, seen = np.maximum(most, 5.0), np.maximum(seen, 5.0)  # keeps the root real while waiting
        trust = np.sqrt((seen - 4) * (seen - 2) * most / ((most - 4) * (most - 2) * seen))
        gain = waiting + ready * trust * np.sqrt(1 - self.beta2**step) / (np.sqrt(square) + self.eps)
        return gain * mean / (1 - self.beta1**step), (mean, square)


@dataclass(frozen=True)
class Lion(Optimizer):
    """Keep only the sign: every parameter moves by exactly the rate. Chen et al. (2023)."""

    beta1: Memory = 0.9
    beta2: Memory = 0.99
    weight_decay: NonNegative = 0.0
    elementwise = True

    def start(self, params: Array) -> State:
        return (0.0 * params,)

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        (mean,) = state
        sign = np.sign(self.beta1 * mean + (1 - self.beta1) * gradient)
        return sign + self.weight_decay * params, (self.beta2 * mean + (1 - self.beta2) * gradient,)
