"""The objective on many rows, worked through a stretch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from gd_regression.objective import Objective
from gd_regression.support.arrays import Array

CACHE_CELLS = 2**15


@dataclass(frozen=True, eq=False)
class Blocked(Objective):
    """The same sums, with few enough residuals in hand to stay in the processor's cache however many runs there are."""

    def value(self, params: Array) -> Array:
        first, *rest = (block.value(params) for block in self._blocks(params))
        return sum(rest, first)

    def gradient(self, params: Array) -> Array:
        if len(self.target) * params[0].size <= CACHE_CELLS:
            return super().gradient(params)
        first, *rest = (block.gradient(params) for block in self._blocks(params))
        return sum(rest, first)

    def _blocks(self, params: Array) -> Iterator[Objective]:
        size = max(CACHE_CELLS // params[0].size, 64)
        for first in range(0, len(self.target), size):
            rows = slice(first, first + size)
            yield Objective(
                self.design[rows], self.target[rows], self.loss, self.weight, None if first else self.penalty
            )
