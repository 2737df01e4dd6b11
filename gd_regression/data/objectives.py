"""Quicker ways to the same sums as `objective.py`: one for a few condensed rows, and one for very many real ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.objective import Objective
from gd_regression.support.arrays import Array

CACHE_CELLS = 2**19


@dataclass(frozen=True, eq=False)
class Quadratic(Objective):
    """Under squared loss the gradient is linear in the parameters, so it takes one product and one sum."""

    @cached_property
    def _linear_map(self) -> tuple[Array, Array, Array]:
        size = self.design.shape[1]
        hessian = Objective(self.design, 0 * self.target, self.loss, self.weight, self.penalty).gradient(np.eye(size))
        at_zero = super().gradient(np.zeros(size))
        return hessian, at_zero, at_zero[:, None]

    def gradient(self, params: Array) -> Array:
        hessian, for_one, for_many = self._linear_map
        gradient: Array = hessian.dot(params)
        gradient += for_one if params.ndim == 1 else for_many
        return gradient


@dataclass(frozen=True, eq=False)
class Blocked(Objective):
    """Keeps few enough errors in hand to stay in the processor's cache, however many rows and runs there are."""

    def value(self, params: Array) -> Array:
        first, *rest = (block.value(params) for block in self._blocks(params))
        return sum(rest, first)

    def gradient(self, params: Array) -> Array:
        if len(self.target) <= 64:
            return super().gradient(params)
        first, *rest = (block.gradient(params) for block in self._blocks(params))
        return sum(rest, first)

    def _blocks(self, params: Array) -> Iterator[Objective]:
        size = max(CACHE_CELLS // max(params.shape), 64)
        for first in range(0, len(self.target), size):
            rows, penalty = slice(first, first + size), None if first else self.penalty
            yield _Block(self.design[rows], self.target[rows], self.loss, self.weight, penalty)


@dataclass(frozen=True, eq=False)
class _Block(Objective):
    def errors(self, params: Array) -> Array:
        """With each run's errors side by side in memory, and no second array to allocate."""
        errors = params.T @ self.design.T
        errors -= self.target
        return errors


def keep_memory_warm() -> None:
    """Once glibc has seen a large block freed, it stops handing smaller ones back to the system after every step.

    Without this, fetching the same pages again and again can take longer than all the arithmetic.
    """
    np.empty(4 * CACHE_CELLS)
