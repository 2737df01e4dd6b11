"""Other forms of the sums of `objective.py`: for a few condensed rows, for very many real ones, and with weights."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from gd_regression.data.condense import gram
from gd_regression.logistic import LogisticObjective
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, Indices

CACHE_CELLS = 2**17
FEWEST_ROWS = 64
LARGEST_POWER = 300.0
"""Of e. An error smaller than that makes no difference, and numbers near underflow are slow to work with."""


@dataclass(eq=False)
class Quadratic(Objective):
    """Under squared loss the gradient is linear in the parameters, so it takes one product and one sum."""

    @cached_property
    def linear_map(self) -> tuple[Array, Array, Array]:
        """The Hessian, and the gradient at zero as a vector and as a column."""
        size = self.design.shape[1]
        hessian = Objective.gradient(replace(self, target=0 * self.target), np.eye(size))
        at_zero = super().gradient(np.zeros(size))
        return hessian, at_zero, at_zero[:, None]

    def gradient(self, params: Array) -> Array:
        hessian, for_one, for_many = self.linear_map
        gradient: Array = hessian.dot(params)
        gradient += for_one if params.ndim == 1 else for_many
        return gradient

    def hessian(self, params: Array) -> Array:
        """One matrix serves every run."""
        return self.linear_map[0]


@dataclass(eq=False)
class Blocked(Objective):
    """Keeps few enough errors in hand to stay in the processor's cache, however many rows and runs there are."""

    def errors(self, params: Array) -> Array:
        """With each run's errors side by side in memory, and no second array to allocate."""
        errors = params.T @ self.design.T
        errors -= self.target
        return errors

    def value(self, params: Array) -> Array:
        return self._by_blocks(Objective.value, params)

    def gradient(self, params: Array) -> Array:
        return self._by_blocks(Objective.gradient, params)

    def hessian(self, params: Array) -> Array:
        return self._by_blocks(_symmetric_hessian, params, params.size)

    def _by_blocks(self, measure: Callable[[Objective, Array], Array], params: Array, width: int = 0) -> Array:
        """`width` is how many numbers the measure holds for each row, if more than a row's own or its errors."""
        rows = len(self.target)
        if rows <= FEWEST_ROWS or rows <= (size := max(CACHE_CELLS // max(width, *params.shape), FEWEST_ROWS)):
            return measure(self, params)
        blocks = (self.rows(slice(first, first + size)) for first in range(0, rows, size))
        first, *rest = (self.weight / block.weight * measure(block, params) for block in blocks)
        return sum(rest, first)


@dataclass(eq=False)
class Weighted(Blocked):
    """Each row's cost counts by its weight. For a mean, the weights of all the rows have a mean of 1.

    A batch is not divided by its own weights: that would bias it, and a batch of one row would lose them altogether.
    """

    weights: Array = field(kw_only=True, default_factory=partial(np.ones, 1))
    """The default serves only while `rows` makes a cut, which is quicker so than by `replace`."""

    def costs(self, params: Array) -> Array:
        return self.weights * super().costs(params)

    def slopes(self, params: Array) -> Array:
        return self.weights * super().slopes(params)

    def bends(self, params: Array) -> Array:
        return self.weights * super().bends(params)

    def rows(self, index: Indices | slice) -> Self:
        cut = super().rows(index)
        cut.weights = self.weights[index]
        return cut


@dataclass(eq=False)
class BlockedLogistic(LogisticObjective, Blocked):
    def scores(self, params: Array) -> Array:
        return params.T @ self.design.T

    def errors(self, params: Array) -> Array:
        """p − y over one denominator, worked in place. That keeps the digits of a near certain event."""
        against = self.scores(-params)
        np.exp(against.clip(-LARGEST_POWER, LARGEST_POWER, out=against), out=against)
        errors = against * -self.target
        errors += 1 - self.target
        against += 1
        errors /= against
        return errors


@dataclass(eq=False)
class WeightedLogistic(Weighted, BlockedLogistic):
    """The two together."""


def _symmetric_hessian(objective: Objective, params: Array) -> Array:
    """A matrix times its own transpose takes half the work. That needs the roots of the bends."""
    bends = objective.bends(params)
    if not (bends >= 0).all():
        return Objective.hessian(objective, params)
    hessian = objective.weight * gram((objective.design.T * np.sqrt(bends)[..., None, :]).mT)
    return hessian + objective.penalty.hessian() if objective.penalty else hessian


def weights_of(objective: Objective) -> Array | None:
    return objective.weights if isinstance(objective, Weighted) else None


def weighed(objective: Objective, values: Array) -> Array:
    """A value for each of its rows, times that row's weight."""
    weights = weights_of(objective)
    return values if weights is None else weights * values


def keep_memory_warm() -> None:
    """Once glibc has seen a large block freed, it stops handing smaller ones back to the system after every step.

    Without this, fetching the same pages again and again can take longer than all the arithmetic.
    """
    np.empty(16 * CACHE_CELLS)
