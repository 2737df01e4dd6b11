"""The minimum of a loss that has no closed form, found by a method that shares nothing with gradient descent.

Newton's method needs a second derivative, which absolute loss lacks. So the loss is blurred: averaged over errors
within ±width, which rounds every corner. The width then shrinks tenfold at a time, and the minimum follows it.
A lasso's corners are rounded in the same way.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.objectives import weighed
from gd_regression.exact.lasso import lasso_path
from gd_regression.exact.near_rows import by_near_rows
from gd_regression.losses import MAE, Loss
from gd_regression.objective import Objective
from gd_regression.support.arrays import EPS, Array

NARROWEST = 1e-10
"""The last width, as a share of the median error."""
MOST_ITERATIONS = 60


@dataclass(frozen=True)
class Blurred(Loss):
    """A loss averaged over ±width. Both its derivatives are differences, so it asks nothing more of the original."""

    loss: Loss
    width: float
    name = ""

    def value(self, error: Array) -> Array:
        return self.loss.value(error)

    def slope(self, error: Array) -> Array:
        low, high = error - self.width, error + self.width
        slopes, at_high = self.loss.slope(low).astype(np.float64), self.loss.slope(high)
        bent = np.flatnonzero(slopes != at_high)  # elsewhere the loss is straight, and blurring changes nothing
        chord = (self.loss.value(high[bent]) - self.loss.value(low[bent])) / (2 * self.width)
        # A chord's slope lies between those at its ends; holding it there removes the rounding of a narrow chord.
        ends = slopes[bent], at_high[bent]
        slopes[bent] = np.clip(chord, np.minimum(*ends), np.maximum(*ends))
        return slopes

    def bend(self, error: Array) -> Array:
        change = self.loss.slope(error + self.width) - self.loss.slope(error - self.width)
        return np.maximum(change, 0) / (2 * self.width)


class Place(NamedTuple):
    params: Array
    errors: Array
    """Carried along with each move, since y's rounding would drown the tiny ones at a corner."""


def minimise(objective: Objective, params: Array, size: float) -> tuple[Array, bool]:
    """The minimum, and whether it is the only one. The design must be scaled, and `size` a typical error."""
    start = Place(params, objective.errors(params))
    if not is_separable(objective.loss, start.errors[:64]):
        return _by_bfgs(objective, params, size), True
    typical = float(np.abs(objective.loss.slope(np.array([-size, size]))).max()) / size or 1.0
    search = Search(objective, size, typical)
    if found := search.directly(start):
        return found[0].params, search.is_held(*found)

    def narrowed(objective: Objective, params: Array) -> tuple[Array, bool]:
        search = Search(objective, size, typical)
        place, width = search.by_narrowing(Place(params, objective.errors(params)))
        return place.params, search.is_held(place, width)

    return by_near_rows(objective, params, narrowed)


@dataclass(frozen=True, eq=False)
class Search:
    objective: Objective
    size: float
    typical: float
    """The bend of the parabola that the loss resembles at that size."""

    def directly(self, place: Place) -> tuple[Place, float] | None:
        """With no corner near the answer, plain Newton gets there at once."""
        guide = Blurred(self.objective.loss, 1e-7 * self.size)
        moved = np.inf
        for _ in range(12):
            bends = guide.bend(place.errors)
            if bends.max() > 1e5 * self.typical or not bends.any():
                break
            if moved <= self._resolution(place):
                return place, guide.width
            if _prices(self.objective).any():
                place, moved = self._move_with_lasso(place, bends)
            else:
                place, moved = self._move(place, self.objective.loss, bends, (guide.width, guide.width))
        return None

    def by_narrowing(self, place: Place) -> tuple[Place, float]:
        """The minimum at the narrowest width that still means something, and that width."""
        width = 10 * self.size
        while True:
            wider, width = Blurred(self.objective.loss, width), max(width / 10, self._resolution(place))
            loss = Blurred(self.objective.loss, width)
            # The first move at a new width keeps the old curvature, which still knows the points at the corner.
            bends, last = wider.bend(place.errors), np.inf
            place = Place(place.params, self.objective.errors(place.params))
            place, _ = self._move(place, loss, bends, (wider.width, width))
            for _ in range(MOST_ITERATIONS):
                place, moved = self._move(place, loss, loss.bend(place.errors), (width, width))
                if not moved > 1e-8 * width or last / 2 < moved < 1e-2 * width:  # arrived, or down to noise
                    break
                last = moved
            if not width > 2 * self._resolution(place):
                cornered = (_prices(self.objective) > 0) & (np.abs(place.params) < width)
                return Place(np.where(cornered, 0.0, place.params), place.errors), width

    def is_held(self, place: Place, width: float) -> bool:
        """Whether the loss bends in every direction. A point at the very edge of a corner holds only one way."""
        loss = Blurred(self.objective.loss, (1 - 1e-6) * width)
        below, above = (loss.bend(place.errors + side * width) > 0 for side in (-3, 3))  # unequal where Huber's ends
        bends = np.minimum(loss.bend(place.errors), self.typical) * (below == above)
        cornered = (_prices(self.objective) > 0) & (np.abs(place.params) < (1 - 1e-6) * width)
        hessian = _hessian(self.objective, bends) + np.diag(self._curvature * cornered)
        return bool(np.linalg.eigvalsh(hessian)[0] > 1e-10 * self._curvature)

    @cached_property
    def _curvature(self) -> float:
        objective = self.objective
        return self.typical * objective.weight * float(weighed(objective, np.ones(len(objective.target))).sum())

    def _resolution(self, place: Place) -> float:
        """The smallest error that matters. It goes by the median, so that a wild outlier cannot coarsen it."""
        rounding = 4 * EPS * float(np.linalg.norm(place.params))
        return max(NARROWEST * float(np.median(np.abs(place.errors))), rounding, 1e-24 * self.size)

    def _solvable(self, hessian: Array) -> Array:
        """With a trace of curvature everywhere, for the directions that are flat."""
        return hessian + np.eye(len(hessian)) * (1e-12 * float(np.trace(hessian)) or self._curvature)

    def _move_with_lasso(self, place: Place, bends: Array) -> tuple[Place, float]:
        """To the exact minimum of Newton's parabola plus the lasso, or part of the way if the loss rises there."""
        objective, params, prices = self.objective, place.params, _prices(self.objective)
        hessian, first = _hessian(objective, bends), int(prices[0] == 0)  # the intercept goes free
        root = np.linalg.cholesky(self._solvable(hessian), upper=True)
        target = root @ params - np.linalg.solve(root.T, objective.gradient(params))
        best = np.zeros(len(params))
        best[first:] = (
            lasso_path(root[first:, first:] / prices[first:], target[first:], np.array([2.0]))[:, 0] / prices[first:]
        )
        best[:first] = (target[0] - root[0] @ best) / root[0, 0]
        moved, ceiling = float(np.linalg.norm(best - params)), (1 + 16 * EPS) * objective.value(params)
        for _ in range(MOST_ITERATIONS):
            if objective.value(best) <= ceiling:
                break
            best = (params + best) / 2
        return Place(best, objective.errors(best)), moved

    def _move(self, place: Place, loss: Loss, bends: Array, widths: tuple[float, float]) -> tuple[Place, float]:
        """Newton's step, cut or stretched to where the loss stops falling, and its length.

        `widths` are those at which the bends and the slopes are blurred.
        """
        objective, (params, errors) = self.objective, place
        penalty, prices = objective.penalty, _prices(objective)

        def pull(params: Array) -> Array:
            return penalty.gradient(params) + prices * np.clip(params / widths[1], -1, 1) if penalty else 0 * params

        gradient = objective.weight * (weighed(objective, loss.slope(errors)) @ objective.design) + pull(params)
        hessian = _hessian(objective, bends) + np.diag(prices * Blurred(MAE(), widths[0]).bend(params))
        move = -np.linalg.solve(self._solvable(hessian), gradient).astype(np.float64)
        change = objective.design @ move
        counted = weighed(objective, change)

        def incline(length: float) -> float:
            blocks = row_blocks(len(errors), 8)  # a blurred slope has about eight arrays in hand
            of_data = sum(loss.slope(errors[rows] + length * change[rows]) @ counted[rows] for rows in blocks)
            return float(objective.weight * of_data + pull(params + length * move) @ move)

        length = _zero_of(incline, float(gradient @ move))
        return Place(params + length * move, errors + length * change), length * float(np.linalg.norm(move))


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


def _prices(objective: Objective) -> Array:
    """What the lasso charges for a unit of each parameter."""
    lasso = objective.penalty.lasso if objective.penalty else None
    return np.zeros(objective.design.shape[1]) if lasso is None else lasso


def _hessian(objective: Objective, bends: Array) -> Array:
    size = objective.design.shape[1]
    hessian = objective.penalty.gradient(np.eye(size)) if objective.penalty else np.zeros((size, size))
    bent, bends = np.flatnonzero(bends), weighed(objective, bends)
    for block in row_blocks(len(bent), size):
        rows = objective.design[bent[block]]
        hessian += objective.weight * (rows.T * bends[bent[block]]) @ rows
    return hessian


def is_separable(loss: Loss, errors: Array) -> bool:
    """Whether each cost depends on its own error alone."""
    if loss.elementwise:
        return True
    alone = np.concatenate([loss.slope(error) for error in errors[:, None]])
    return bool(np.allclose(alone, loss.slope(errors), rtol=1e-9, atol=0))


def _by_bfgs(objective: Objective, params: Array, size: float) -> Array:
    """For a loss in which one error's cost depends on the others."""
    from scipy.optimize import minimize

    def value_and_gradient(shift: Array) -> tuple[float, Array]:
        return float(objective.value(params + size * shift)), size * objective.gradient(params + size * shift)

    def of_halves(halves: Array) -> tuple[float, Array]:
        """A lasso is smooth in the positive and the negative half of each parameter."""
        params = size * (halves[: len(prices)] - halves[len(prices) :])
        value = objective.value(params) + prices @ (size * halves.reshape(2, -1).sum(axis=0) - np.abs(params))
        return float(value), size * np.append(prices + (gradient := objective.gradient(params)), prices - gradient)

    if (prices := _prices(objective)).any():
        start = np.maximum(np.append(params, -params) / size, 0)
        halves: Array = minimize(of_halves, start, jac=True, bounds=[(0, None)] * len(start), tol=0.0).x
        return size * (halves[: len(prices)] - halves[len(prices) :])
    shift: Array = minimize(value_and_gradient, 0 * params, jac=True, method="BFGS", tol=0.0).x
    return params + size * shift
