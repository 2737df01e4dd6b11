"""What Newton's method is to squared loss, for absolute and quantile loss: a step to the bottom. `fit` takes it.

These losses are flat faces that meet in edges, one edge for each row, where its error is zero. The bottom is a vertex.
Only the rows near the fit can decide which, so all the others are merged into two: those above, and those below.
Portnoy and Koenker (1997).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gd_regression.losses import Loss
from gd_regression.objective import Objective
from gd_regression.optimizers import GD
from gd_regression.second_order import solved
from gd_regression.support.arrays import Array, Mask

MOST_ROUNDS = 100
SHARPNESS = 1e-14
"""How finely the edges are resolved, as a share of the median error."""


@dataclass(frozen=True)
class Vertex(GD):
    """Aim for the lowest vertex of a loss that is straight on either side of zero."""

    listed = False

    def precondition(self, gradient: Array, params: Array, objective: Objective) -> Array:
        ones, penalty = np.ones(len(objective.target)), objective.penalty
        down, up = (objective.weight * replace(objective, target=side).slopes(0 * params) for side in (ones, -ones))
        rows = _Rows(objective.design, objective.errors(params), down, up)
        ridge = penalty.hessian() if penalty else np.zeros((len(params), len(params)))
        if penalty is None or penalty.lasso is None:
            return -rows.by_the_near_ones(params, ridge)
        # A lasso is one more row for each coefficient, whose error is the coefficient itself.
        priced, prices = np.flatnonzero(penalty.lasso), penalty.lasso[penalty.lasso > 0]
        edges = _Rows(np.eye(len(params))[priced], params[priced], -prices, prices)
        move = _Rows.joined([rows, edges]).by_the_near_ones(params, ridge)
        lost = 1e4 * SHARPNESS * _middle(objective.errors(params + move), np.abs(rows.errors).mean())
        return np.where((penalty.lasso > 0) & (np.abs(params + move) * np.sqrt(penalty.bends) < lost), params, -move)

    def limit(self, curvature: float) -> float:
        return 2.0


def is_straight(loss: Loss) -> bool:
    """Whether it has one slope for all errors below zero, and a greater one for all above."""
    with np.errstate(all="ignore"):
        down, up = (loss.slope(side * np.logspace(-100, 100, 201)) for side in (-1, 1))
    return bool(loss.elementwise and np.ptp(down) == np.ptp(up) == 0 and down[0] < up[0])


def deciding_rows(rows: int, parameters: int) -> int:
    """The fit on a sample of so many rows is so near the whole's that about as many rows lie between the two."""
    return max(int(parameters**0.5 * rows ** (2 / 3)), 20 * parameters, 1_000)


class _Rows(NamedTuple):
    design: Array
    errors: Array
    down: Array
    up: Array
    """Each row's slope where its error is below zero, and where it is above."""

    @classmethod
    def joined(cls, parts: Iterable[Sequence[Array]]) -> _Rows:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def by_the_near_ones(self, params: Array, ridge: Array) -> Array:
        """The move to the minimum. If no merged row changes sides on the way, then merging lost nothing."""
        design, errors, count = self.design, self.errors, 2 * deciding_rows(*self.design.shape)
        distances = np.abs(errors) / np.sqrt(np.einsum("ij,ij->i", design, design))  # to each row's edge
        while count < len(errors) / 2:
            far = distances > np.partition(distances, count)[count]
            move = self.merging(far).to_bottom(params, ridge)
            if not np.any(far & (errors * (errors + design @ move) < 0)):
                return move
            count *= 3
        return self.to_bottom(params, ridge)

    def merging(self, far: Mask) -> _Rows:
        """The near rows, and for each side the weighted mean of the far ones, which pulls as hard as they all do."""
        near = np.flatnonzero(~far)
        parts = [[each[near] for each in self]]
        for side in (self.errors < 0, self.errors > 0):
            members = 1.0 * (far & side)
            if total := (weights := members * (self.up - self.down)).sum():
                means = weights @ self.design / total, weights @ self.errors / total
                parts.append([np.array([each]) for each in (*means, members @ self.down, members @ self.up)])
        return _Rows.joined(parts)

    def to_bottom(self, params: Array, ridge: Array) -> Array:
        """The move to the minimum: Newton's method on edges that are rounded less each time. Mehrotra (1992).

        At the minimum each row has a pull between `down` and `up`, and the pulls balance the ridge. A row whose error
        is above zero has no room to pull further up, and one below no room down. So each error is split into those
        two `sizes`, and every product of a size and its `room` is brought to zero together.
        """
        design, width = self.design, self.up - self.down
        first = float(np.abs(self.errors).mean()) or 1.0
        sizes, room = np.maximum([self.errors, -self.errors], 0) + first, np.array([width, width]) / 2
        move, typical = 0 * params, float(np.median(width))
        for _ in range(MOST_ROUNDS):
            errors, blur = self.errors + design @ move, float(np.mean(sizes * room))
            if blur < SHARPNESS * typical * first and blur < SHARPNESS * typical * _middle(errors, first):
                break
            bends = 1 / (sizes / room).sum(axis=0)
            hessian = (design.T * bends) @ design + ridge
            aim = 0 * sizes
            for _ in ("aim for zero, to see how far that gets", "aim for what is within reach"):
                wanted = errors - aim[0] / room[0] + aim[1] / room[1]
                step = -solved(hessian, (self.up - room[0] + bends * wanted) @ design + ridge @ (params + move))
                to_room = np.outer([-1, 1], bends * (wanted + design @ step))
                to_sizes = (aim - sizes * to_room) / room - sizes
                share = 0.9995 / max(-(to_room / room).min(), -(to_sizes / sizes).min(), 0.9995)
                after = sizes + share * to_sizes, room + share * to_room
                aim = blur * (np.mean(after[0] * after[1]) / blur) ** 3 - to_sizes * to_room
            move, (sizes, room) = move + share * step, after
        return move


def _middle(errors: Array, first: float) -> float:
    """A wild row must not coarsen the result. Where most rows lie on the fit, rounding sets the limit."""
    return max(float(np.median(np.abs(errors))), 1e-6 * first)
