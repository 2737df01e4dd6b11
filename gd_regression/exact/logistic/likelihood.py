"""The minimum of logistic loss, by a method that shares nothing with the descent: reweighted least squares.

Near any fit the loss is a weighted sum of squares, in which a row counts by p·(1 − p). Each round condenses the rows
with those weights, solves that problem exactly, penalty and all, and moves towards its answer while the loss falls.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.data.condense import Condensed, condense, row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.scaling import penalty_sizes
from gd_regression.data.triangular import invert, penalised
from gd_regression.exact.lasso import Slopes
from gd_regression.penalties import Penalty
from gd_regression.support.arrays import EPS, Array

MOST_ROUNDS = 1_000
"""Where a tiny penalty is all that holds the classes, a round adds about 1 to the scores, which cannot pass 745."""
SETTLED = 1e-9
"""A round that moves the scores less leaves an error of about its square."""


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Parameters here are on the centred features."""

    data: Dataset
    penalty: Penalty

    def minimum(self) -> tuple[Model, bool]:
        """With whether it is the only one. There must be one: see `separation`."""
        data, last = self.data, np.inf
        params = np.zeros(data.recipe.size)
        if data.recipe.intercept:
            params[0] = np.log(data.points.mean(data.y) / data.points.mean(1 - data.y))
        margins = self.margins(params)
        for _ in range(MOST_ROUNDS):
            model, unique = self._solved(params, margins)
            move = model.centred - params
            change = self.margins(move)
            size = float(np.abs(change / (1 + np.abs(margins))).max())
            if size < SETTLED or last / 2 < size < SETTLED**0.5:  # arrived, or down to noise
                break
            share, before = 1.0, self._loss(params, margins)
            while size * share > 1e-3 and self._loss(params + share * move, margins + share * change) > before:
                share /= 2
            params, last = params + share * move, size
            margins = self.margins(params)
        return model, unique

    def margins(self, params: Array) -> Array:
        """Each row's score in favour of its own class."""
        return self._sides * Model(self.data.recipe, "", params, params).at(self.data.points.values)

    def root(self, margins: Array) -> Array:
        """A triangle R for which RᵀR is the Hessian of the mean loss, without its penalty."""
        data, tail = self.data, np.exp(-np.abs(margins))
        factor = condense(data.recipe, data.points.values, data.y, self._shares * tail / (1 + tail) ** 2)
        return factor[:-1, :-1]

    @cached_property
    def _sides(self) -> Array:
        return 2 * self.data.y - 1

    @cached_property
    def _shares(self) -> Array | float:
        weights = self.data.points.relative_weights
        return (1.0 if weights is None else weights) / len(self.data)

    @cached_property
    def _sizes(self) -> Array:
        return penalty_sizes(self.data.condensed, self.penalty.units)

    @cached_property
    def _priced(self) -> Array:
        """The matrix that turns parameters into what is penalised."""
        return self._sizes[:, None] * self.data.recipe.to_raw[self.data.recipe.intercept :]

    def _loss(self, params: Array, margins: Array) -> float:
        priced = self._priced @ params
        price = self.penalty.ridge * priced @ priced + self.penalty.lasso * np.abs(priced).sum()
        return float(np.sum(self._shares * np.logaddexp(0, -margins)) + price)

    def _downhill(self, margins: Array) -> Array:
        recipe, values = self.data.recipe, self.data.points.values
        pulls = self._shares * self._sides * np.exp(-np.logaddexp(0, margins))
        blocks = row_blocks(len(pulls), recipe.size)
        return sum((pulls[rows] @ recipe.design([x[rows] for x in values]) for rows in blocks), np.zeros(recipe.size))

    def _solved(self, params: Array, margins: Array) -> tuple[Model, bool]:
        """The minimum of the sum of squares that the loss resembles here."""
        data, (ridge, lasso) = self.data, (self.penalty.ridge, self.penalty.lasso)
        root, downhill = self.root(margins), self._downhill(margins)
        if not lasso:
            inverse = invert(penalised(root, self._priced, 2 * ridge))
            best = params + inverse @ ((downhill - 2 * ridge * (self._priced @ params) @ self._priced) @ inverse)
            return Model(data.recipe, data.target, data.recipe.to_raw @ best, best), True
        lengths = np.maximum(np.linalg.norm(root, axis=0), 1e-300)
        target = root @ params + np.linalg.lstsq((root / lengths).T, downhill / lengths, rcond=100 * EPS)[0]
        rows = np.pad(np.column_stack([root, target]), ((0, 1), (0, 0))) / np.sqrt(2)
        slopes = Slopes.of(Condensed(data.recipe, rows, 1.0), "data")
        slopes = Slopes(slopes.data, self._sizes, slopes.design / self._sizes, slopes.target)
        return slopes.with_ridge(ridge).minimum(lasso, data.target)
