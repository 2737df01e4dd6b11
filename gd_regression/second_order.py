"""Optimizers that allow for the shape of the valley, and so need no search for a rate: theirs is 1.

Newton's method measures the curvature afresh at every step. Conjugate gradient learns it from the steps themselves.
"""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from gd_regression.objective import Objective
from gd_regression.optimizers import Optimizer
from gd_regression.support.arrays import EPS, Array, State, dot, ratio
from gd_regression.support.ranges import Length, Positive

HARDLY_BENT = 1e-10
"""With a search to hold it back, Newton does best to follow a flat way to its end."""


@dataclass(frozen=True)
class Newton(Optimizer):
    """Aim for the bottom of the parabola that matches the loss here. Under squared loss, that is the answer.

        direction = hessian⁻¹ · gradient

    Newton (1669), Raphson (1690). Far from the minimum of another loss it can overshoot: add a search.
    """

    flat: Positive = 1.0
    """The bend to assume along a way that has none, as where Huber loss is straight. At 1, that is a gradient step."""
    stride: Length = 1
    """At 10, the Hessian reads every tenth row. The gradient reads all, so the end is the same: Byrd et al. (2011)."""

    def precondition(self, gradient: Array, params: Array, objective: Objective) -> Array:
        return solved(thinned(objective, self.stride).hessian(params), gradient, self.flat)

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        return gradient, state

    def limit(self, curvature: float) -> float:
        return 2.0


@dataclass(frozen=True)
class Conjugate(Optimizer):
    """Momentum with a beta worked out at each step, so that no step undoes an earlier one.

        beta = max(0, gradient·(gradient − last gradient) / |last gradient|²)
        direction = gradient + beta · last direction

    With the exact search, it ends a parabola in as many steps as there are parameters. Hestenes and Stiefel (1952);
    this beta is Polak and Ribière's (1969).
    """

    def start(self, params: Array) -> State:
        return 0.0 * params, 0.0 * params

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        last_gradient, last_direction = state
        beta = np.maximum(ratio(dot(gradient, gradient - last_gradient), dot(last_gradient, last_gradient)), 0.0)
        direction = gradient + beta * last_direction
        return direction, (gradient, direction)


_thinned: WeakKeyDictionary[Objective, dict[int, Objective]] = WeakKeyDictionary()


def thinned(objective: Objective, stride: int) -> Objective:
    """One row in every `stride`, standing for them all. A parabola's rows are already condensed, and are all kept."""
    if stride == 1 or objective.loss.quadratic:
        return objective
    known = _thinned.setdefault(objective, {})
    if stride not in known:  # rows so far apart take as long to fetch as all of them, so fetch them once
        some = objective.rows(slice(None, None, stride))
        weight = objective.weight * len(objective.target) / len(some.target)
        known[stride] = replace(some, design=some.design.copy("F"), weight=weight, penalty=objective.penalty)
    return known[stride]


def solved(hessian: Array, gradient: Array, flat: float = 1.0) -> Array:
    """hessian⁻¹ · gradient, for each run, with `flat` in place of any curvature that is zero or less."""
    hessian = np.nan_to_num(hessian, posinf=0.0, neginf=0.0)  # a run that overflowed must not stop the others
    sizes = np.sqrt(np.abs(np.diagonal(hessian, axis1=-2, axis2=-1)))  # dividing by these takes the units out
    sizes = np.where(sizes > 0, sizes, 1.0)
    bends, ways = np.linalg.eigh(hessian / sizes[..., None] / sizes[..., None, :])
    bends = np.where(bends > len(gradient) * EPS, bends, flat)
    along = ((gradient.T / sizes)[..., None, :] @ ways)[..., 0, :]
    direction: Array = (ways @ (along / bends)[..., None])[..., 0] / sizes
    return direction.T
