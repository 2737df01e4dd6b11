"""Newton's method for a smooth loss with a lasso. `fit` takes it under Huber and log-cosh loss.

While no coefficient changes sign, a lasso only tilts the loss. So Newton's step and the exact search serve, provided
that a coefficient which reaches zero stops there. Osborne, Presnell and Turlach (2000).
"""

from dataclasses import dataclass, replace

import numpy as np

from gd_regression.objective import Objective
from gd_regression.optimizers import GD
from gd_regression.penalties import PenaltyTerm
from gd_regression.searches import Exact
from gd_regression.second_order import HARDLY_BENT, solved
from gd_regression.support.arrays import Array, Mask


@dataclass(frozen=True)
class ActiveSet(GD):
    """Move the coefficients that the lasso does not hold at zero, as far as the loss falls or until one gets there."""

    listed = False

    def precondition(self, gradient: Array, params: Array, objective: Objective) -> Array:
        penalty = objective.penalty
        assert penalty is not None
        assert penalty.lasso is not None
        at_zero = (params == 0) & (penalty.lasso > 0)
        tilt = penalty.lasso * np.sign(np.where(at_zero, -gradient, params))
        tilted = replace(objective, penalty=_Tilt(penalty.ridge, None, penalty.bends, tilt))
        held = at_zero & (np.abs(gradient) <= penalty.lasso)
        gradient, hessian = gradient + tilt, objective.hessian(params)
        direction = _holding(held, hessian, gradient)
        while (backwards := at_zero & (direction * tilt > 0)).any():  # these would leave zero on the uphill side
            held |= backwards
            direction = _holding(held, hessian, gradient)

        to_zero = np.divide(params, direction, out=np.full_like(params, np.inf), where=direction * tilt > 0)
        step = to_zero.min()
        if step == np.inf or tilted.gradient(params - step * direction) @ direction < 0:
            step = min(step, Exact().search(1.0, direction, gradient, params, tilted)[0])
        return np.where(to_zero == step, params, step * direction)


@dataclass(frozen=True, eq=False)
class _Tilt(PenaltyTerm):
    """The lasso's gradient on one side of zero, carried on to the other."""

    tilt: Array

    def gradient(self, params: Array) -> Array:
        return super().gradient(params) + self.tilt


def _holding(held: Mask, hessian: Array, gradient: Array) -> Array:
    """Newton's direction for the parameters that are not held."""
    direction = 0 * gradient
    direction[~held] = solved(hessian[np.ix_(~held, ~held)], gradient[~held], HARDLY_BENT)
    return direction
