"""The minimum of a loss that has no closed form, found by a method that shares nothing with gradient descent.

Newton's method needs a second derivative, which absolute loss lacks. So the loss is blurred: averaged over residuals
within ±width, which rounds every corner. The width then shrinks tenfold at a time, and the minimum follows it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.losses import Loss
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array

NARROWEST = 1e-10
"""The last width, as a share of the residuals' size."""
MOST_ITERATIONS = 60


@dataclass(frozen=True)
class Blurred(Loss):
    """A loss averaged over ±width. Both its derivatives are differences, so it asks nothing more of the original."""

    loss: Loss
    width: float
    name = ""

    def value(self, residual: Array) -> Array:
        return self.loss.value(residual)

    def slope(self, residual: Array) -> Array:
        low, high = residual - self.width, residual + self.width
        slopes = self.loss.slope(low), self.loss.slope(high)
        chord = (self.loss.value(high) - self.loss.value(low)) / (2 * self.width)
        # A chord's slope lies between those at its ends; holding it there removes the rounding of a narrow chord.
        return np.clip(chord, np.minimum(*slopes), np.maximum(*slopes))

    def bend(self, residual: Array) -> Array:
        change = self.loss.slope(residual + self.width) - self.loss.slope(residual - self.width)
        return np.maximum(change, 0) / (2 * self.width)


def minimise(objective: Objective, params: Array, size: float) -> tuple[Array, bool]:
    """The minimum, and whether it is the only one. The design must be whitened, and `size` a typical residual."""
    if not _is_separable(objective.loss, objective.residuals(params)[:64]):
        return _by_bfgs(objective, params, size), True
    typical = float(np.abs(objective.loss.slope(np.array([-size, size]))).max()) / size or 1.0
    # With no corner near the answer, plain Newton gets there at once.
    found, settled = _newton(objective, Blurred(objective.loss, 1e-7 * size), params, size, typical, 12)
    width = 1e-7 * size
    if not settled or _has_corner(objective, found, width, typical):
        found, width = params, 10 * size
        while width > 1.5 * NARROWEST * size:
            wider, width = width, width / 10
            found = _follow(objective, found, wider, width, typical)
            found, _ = _newton(objective, Blurred(objective.loss, width), found, size, typical, MOST_ITERATIONS)
    bends = np.minimum(Blurred(objective.loss, 0.99 * width).bend(objective.residuals(found)), typical)
    return found, bool(np.linalg.eigvalsh(_hessian(objective, bends))[0] > 1e-10 * typical * _mass(objective))


def _newton(
    objective: Objective, loss: Blurred, params: Array, size: float, typical: float, iterations: int
) -> tuple[Array, bool]:
    for _ in range(iterations):
        move = _move(objective, loss, loss, params, typical)
        params = params + move
        if np.linalg.norm(move) <= max(1e-4 * loss.width, 1e-15 * float(np.linalg.norm(params)), 1e-15 * size):
            return params, True
    return params, False


def _follow(objective: Objective, params: Array, wider: float, width: float, typical: float) -> Array:
    """The first move at a new width keeps the old curvature, which still knows the points at the corner."""
    return params + _move(objective, Blurred(objective.loss, width), Blurred(objective.loss, wider), params, typical)


def _move(objective: Objective, loss: Blurred, guide: Blurred, params: Array, typical: float) -> Array:
    """Newton's step, cut or stretched to where the loss stops falling."""
    residuals = objective.residuals(params)
    blurred = Objective(objective.design, objective.target, loss, objective.weight, objective.penalty)
    hessian = _hessian(objective, guide.bend(residuals))
    # A trace of curvature everywhere keeps flat directions solvable.
    hessian += np.eye(len(params)) * (1e-12 * np.trace(hessian) or typical * _mass(objective))
    gradient = blurred.gradient(params)
    move = -np.linalg.solve(hessian, gradient).astype(np.float64)
    change = objective.design @ move
    penalty = np.zeros((0, len(params))) if objective.penalty is None else objective.penalty

    def incline(length: float) -> float:
        ridge = 2 * (penalty @ move) @ (penalty @ (params + length * move))
        return float(objective.weight * (loss.slope(residuals + length * change) @ change) + ridge)

    return move * _zero_of(incline, float(gradient @ move))


def _zero_of(incline: Callable[[float], float], first: float) -> float:
    """Roughly where a rising function that starts at `first` crosses zero: bracket it, then close in."""
    low, high, below, above, length = 0.0, np.inf, first, 0.0, 1.0
    for attempt in range(120 if first < 0 else 0):
        here = incline(length)
        if abs(here) <= -0.01 * first:
            return length
        low, below, high, above = (length, here, high, above) if here < 0 else (low, below, length, here)
        if high == np.inf:
            length *= 4
        elif high - low < 1e-9 * high:
            break
        elif attempt % 2:
            length = (low + high) / 2 if low else high / 100
        else:
            length = low + (high - low) * below / (below - above)
    return low


def _hessian(objective: Objective, bends: Array) -> Array:
    size = objective.design.shape[1]
    hessian = np.zeros((size, size)) if objective.penalty is None else 2 * objective.penalty.T @ objective.penalty
    bent = np.flatnonzero(bends)
    for block in row_blocks(len(bent), size):
        rows = objective.design[bent[block]]
        hessian += objective.weight * (rows.T * bends[bent[block]]) @ rows
    return hessian


def _mass(objective: Objective) -> float:
    return objective.weight * len(objective.target)


def _has_corner(objective: Objective, params: Array, width: float, typical: float) -> bool:
    bends = Blurred(objective.loss, width).bend(objective.residuals(params))
    return bool(bends.max() > 1e5 * typical or not bends.any())


def _is_separable(loss: Loss, residuals: Array) -> bool:
    if loss.elementwise:
        return True
    alone = np.concatenate([loss.slope(residual) for residual in residuals[:, None]])
    return bool(np.allclose(alone, loss.slope(residuals), rtol=1e-9, atol=0))


def _by_bfgs(objective: Objective, params: Array, size: float) -> Array:
    """For a loss in which one residual's cost depends on the others."""
    from scipy.optimize import minimize

    def value_and_gradient(shift: Array) -> tuple[float, Array]:
        return float(objective.value(params + size * shift)), size * objective.gradient(params + size * shift)

    shift: Array = minimize(value_and_gradient, 0 * params, jac=True, method="BFGS", tol=0.0).x
    return params + size * shift
