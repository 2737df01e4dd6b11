"""Line searches: schedules that look along the direction before they step. Each look is a pass over the data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gd_regression.losses import HalfMSE
from gd_regression.objective import Objective
from gd_regression.schedules import Schedule
from gd_regression.support.arrays import EPS, Array, Numbers, dot, ratio
from gd_regression.support.ranges import Inside

MOST_LOOKS = 60
PRECISION = 1e-10
"""Of an exact step, as a share of its length."""


@dataclass(frozen=True)
class Exact(Schedule):
    """Go to the lowest point along the direction. The rate multiplies that step, so 1 lands on it.

        step = gradient·direction / direction·hessian·direction

    That is the whole of it under squared loss. Under any other it is a first guess. Cauchy (1847).
    """

    elementwise = True

    def search(
        self, rate: Numbers, direction: Array, gradient: Array, params: Array, objective: Objective
    ) -> tuple[Numbers, Numbers]:
        fall, no_target = dot(gradient, direction), 0 * objective.target
        if objective.loss.quadratic:  # with no target, its value at `direction` is direction·hessian·direction / 2
            return rate * ratio(fall, 2 * replace(objective, target=no_target).value(direction)), 1
        parabola = Objective(objective.design, no_target, HalfMSE(), objective.weight, objective.penalty)
        step = ratio(fall, 2 * parabola.value(direction))
        share, looks = _where_level(objective, params, step * direction, step * fall)
        return rate * share * step, 1 + looks


@dataclass(frozen=True)
class Backtracking(Schedule):
    """Try the rate, and multiply it by `shrink` until the loss falls by the share `c` of what the slope promises.

        loss(params) − loss(params − step · direction) ≥ c · step · gradient·direction

    No rate is too high: it only costs more tries. Armijo (1966).
    """

    shrink: Inside = 0.5
    c: Inside = 1e-4
    elementwise = True

    def search(
        self, rate: Numbers, direction: Array, gradient: Array, params: Array, objective: Objective
    ) -> tuple[Numbers, Numbers]:
        before, promise = objective.value(params), dot(gradient, direction)
        trying = (promise > 0) & (promise < np.inf)  # uphill, as momentum may point, no step would do
        step: Any = rate * trying
        looks: Any = 0 * trying
        while np.any(trying):
            after = params - step * direction
            fall = before - objective.value(after)
            if np.any(lost := trying & (np.abs(fall) < 100 * EPS * np.abs(before))):
                # Rounding hides so small a fall. The mean of the slopes at both ends still shows it.
                fall = np.where(lost, step * (promise + dot(objective.gradient(after), direction)) / 2, fall)
            looks = looks + trying
            trying = trying & ~(fall >= self.c * step * promise) & (after != params).any(axis=0)
            step = step * self.shrink**trying
        return step, looks


def _where_level(objective: Objective, params: Array, move: Array, fall: Array) -> tuple[Array, Array]:
    """The multiple of `move` at which the loss stops falling, and the looks that it took: the secant method.

    `low` is known to be short of that point and `high` past it. A guess outside them gives way to their middle.
    """
    low, high, last, share = 0 * fall, np.inf + 0 * fall, 0 * fall, 1 + 0 * fall
    blur = PRECISION + ratio(EPS * np.abs(params).max(axis=0), np.abs(move).max(axis=0))
    level, looking, looks = PRECISION * fall, fall > 0, 0 * fall
    for _ in range(MOST_LOOKS):
        if not np.any(looking):
            break
        last_fall, fall = fall, dot(objective.gradient(params - share * move), move)
        low, high = np.where(fall > 0, share, low), np.where(fall > 0, high, share)
        guess = share + (share - last) * ratio(fall, last_fall - fall)
        guess = np.where((low < guess) & (guess < high), guess, (low + high) / 2)
        looks, looking = looks + looking, looking & (np.abs(fall) > level)
        last, share = share, np.where(looking, np.minimum(guess, 10 * share), share)
        looking = looking & (np.abs(share - last) > blur)
    return share, looks
