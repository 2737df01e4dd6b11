"""How far a least-squares fit can be trusted, if the noise is independent and its variance goes as 1/weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.features import Recipe
from gd_regression.support.arrays import Array

CONFIDENCE = 0.95


@dataclass(frozen=True, eq=False)
class Uncertainty:
    variance: float
    """Of the noise at weight 1: SSE over the degrees of freedom."""
    freedom: int
    inverse: Array
    """(XᵀWX)⁻¹ = inverse @ inverse.T on the centred features."""

    @cached_property
    def critical_t(self) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, (1 + CONFIDENCE) / 2))

    def p_values(self, t: Array) -> Array:
        from scipy.special import stdtr

        return np.asarray(2 * stdtr(self.freedom, -np.abs(t)), dtype=float)

    def standard_errors(self, recipe: Recipe) -> Array:
        errors: Array = np.sqrt(self.variance) * np.linalg.norm(recipe.to_raw @ self.inverse, axis=1)
        return errors

    def margins(self, recipe: Recipe, values: Sequence[Array], weights: Array | float = np.inf) -> Array:
        """Half the width of the 95% interval at each row: for a new point of this weight, or else for the fit."""
        leverage = np.empty(len(values[0]))
        with np.errstate(all="ignore"):
            for rows in row_blocks(len(leverage), recipe.size):
                leverage[rows] = ((recipe.design([x[rows] for x in values]) @ self.inverse) ** 2).sum(axis=1)
            return self.critical_t * np.sqrt(self.variance * (leverage + 1 / weights))
