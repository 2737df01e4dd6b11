"""The exact minimum under a lasso and squared loss, by a method that shares nothing with gradient descent.

Once it is known which coefficients are not zero, and their signs, the rest is least squares. So coefficients are let
in one at a time, the most strongly pulled first, and leave when they reach zero: Osborne, Presnell and Turlach (2000).
While that set stands, the answer is a straight line in the lasso's strength, so a whole path costs little more than
its last point.
"""

from dataclasses import dataclass, replace

import numpy as np

from gd_regression.data.condense import Condensed
from gd_regression.data.dependence import ROUNDING
from gd_regression.data.model import Model
from gd_regression.data.scaling import penalty_sizes
from gd_regression.penalties import Units
from gd_regression.support.arrays import EPS, Array


@dataclass(frozen=True, eq=False)
class Slopes:
    """mean(r²), as |design @ b − target|² plus a constant. The intercept is always at its best."""

    data: Condensed
    sizes: Array
    """Here b is each coefficient times its size: the thing that is penalised."""
    design: Array
    target: Array

    @classmethod
    def of(cls, data: Condensed, units: Units) -> Slopes:
        first, sizes = int(data.recipe.intercept), penalty_sizes(data, units)
        rows = data.rows[first:-1]
        return cls(data, sizes, (rows[:, :-1] @ data.recipe.to_centred)[:, first:] / sizes, rows[:, -1])

    def with_ridge(self, ridge: float) -> Slopes:
        """ridge·|b|² is so many more rows."""
        rows = np.sqrt(ridge) * np.eye(len(self.sizes) if ridge else 0, len(self.sizes))
        return replace(self, design=np.vstack([self.design, rows]), target=np.pad(self.target, (0, len(rows))))

    def centred(self, path: Array) -> Array:
        """The parameters on centred features, for each column of b."""
        recipe, top = self.data.recipe, self.data.rows[0]
        params: Array = recipe.to_centred[:, recipe.intercept :] @ (path / self.sizes[:, None])
        if recipe.intercept:
            params[0] = (top[-1] - top[1:-1] @ params[1:]) / top[0]
        return params

    def minimum(self, lasso: float, target: str) -> tuple[Model, bool]:
        """With lasso·Σ|b| added, and whether it is the only one."""
        recipe, path = self.data.recipe, lasso_path(self.design, self.target, np.array([lasso]))
        centred = self.centred(path)[:, 0]
        raw = np.append((recipe.to_raw @ centred)[: recipe.intercept], path[:, 0] / self.sizes)
        return Model(recipe, target, raw, centred), self._is_only(path[:, 0], lasso)

    def _is_only(self, best: Array, lasso: float) -> bool:
        """It is, unless the columns that are pulled as hard as the lasso allows can stand in for each other."""
        pulls = 2 * np.abs((self.target - self.design @ best) @ self.design)
        tied = self.design[:, (best != 0) | (pulls >= (1 - 1e-9) * lasso)]
        return not tied.size or bool(np.linalg.matrix_rank(tied / np.linalg.norm(tied, axis=0)) == tied.shape[1])


def lasso_path(design: Array, target: Array, strengths: Array) -> Array:
    """The b that minimises |design @ b − target|² + strength·Σ|b|: a column for each strength, the largest first."""
    active, limits = ActiveSet(design), strengths / 2
    path, done = np.zeros((design.shape[1], len(limits))), 0
    blur = 8 * EPS * np.linalg.norm(design, axis=0)[:, None] * np.linalg.norm(target)
    patience = most = 20 * design.shape[1] + 20
    while done < len(limits):
        values, pulls = active.solved(target, limits[done:])
        crossed = values * active.signs[:, None] < 0
        excess = np.abs(pulls) - limits[done:] * (1 + 1e-12) - blur
        excess[active.places] = 0.0
        unsettled = crossed.any(axis=0) | (excess > 0).any(axis=0)
        # Each change lowers the objective, so only rounding can bring a set back. Then any of them will do.
        if settled := int(np.append(unsettled, True).argmax()) or int(patience == 0):
            path[active.places, done : done + settled] = values[:, :settled]
            active.values, done, patience = values[:, settled - 1], done + settled, most
            continue
        patience -= 1
        if crossed[:, 0].any():
            active.slide(values[:, 0] - active.values)
        else:
            active.values, place = values[:, 0], int(excess[:, 0].argmax())
            active.admit(place, np.sign(pulls[place, 0]))
    return path


class ActiveSet:
    """The coefficients that are not held at zero. Their columns @ `mixes` are `basis`, which is orthonormal."""

    def __init__(self, design: Array) -> None:
        self.design, self.places = design, np.zeros(0, dtype=np.intp)
        self.signs: Array = np.zeros(0)
        self.values: Array = np.zeros(0)
        self.basis: Array = np.zeros((len(design), 0))
        self.mixes: Array = np.zeros((0, 0))

    def solved(self, target: Array, limits: Array) -> tuple[Array, Array]:
        """For each limit, the values at which the residual pulls on each of them that hard; and its pull on all."""
        shares, drag = target @ self.basis, self.signs @ self.mixes
        values = (self.mixes @ shares)[:, None] - (self.mixes @ drag)[:, None] * limits
        free, held = (target - self.basis @ shares) @ self.design, (self.basis @ drag) @ self.design
        return values, free[:, None] + held[:, None] * limits

    def admit(self, place: int, sign: float, value: float = 0.0) -> None:
        column = self.design[:, place]
        shares = column @ self.basis
        shares += (column - self.basis @ shares) @ self.basis  # a second pass mends the first one's rounding
        residual, mix = column - self.basis @ shares, self.mixes @ shares
        size = float(np.linalg.norm(residual))
        if size <= ROUNDING * np.linalg.norm(column):
            # The others can already make this column, but at a higher price. It takes over until one of them is spent.
            if np.any(sign * mix * self.signs > 0):
                self.admit(place, sign, value + sign * self.slide(-sign * mix))
            return
        self.places, self.signs = np.append(self.places, place), np.append(self.signs, sign)
        self.values, self.basis = np.append(self.values, value), np.column_stack([self.basis, residual / size])
        mixes = np.zeros((len(mix) + 1, len(mix) + 1))
        mixes[:-1, :-1], mixes[:-1, -1], mixes[-1, -1] = self.mixes, -mix / size, 1 / size
        self.mixes = mixes

    def slide(self, change: Array) -> float:
        """Move the values this way until one reaches zero and leaves, and say how far that was."""
        falling = np.flatnonzero(change * self.signs < 0)
        lengths = np.abs(self.values[falling] / change[falling])
        leaving, length = falling[lengths.argmin()], float(lengths.min())
        # Reflect the basis so that only its last vector draws on the leaving column.
        mirror = self.mixes[leaving].copy()
        mirror[-1] += np.copysign(np.linalg.norm(mirror), mirror[-1])
        mirror /= np.linalg.norm(mirror)
        basis, mixes = (each[:, :-1] - 2 * np.outer(each @ mirror, mirror[:-1]) for each in (self.basis, self.mixes))
        kept = np.arange(len(change)) != leaving
        self.places, self.signs, self.values = (
            self.places[kept],
            self.signs[kept],
            (self.values + length * change)[kept],
        )
        self.basis, self.mixes = basis, mixes[kept]
        return length
