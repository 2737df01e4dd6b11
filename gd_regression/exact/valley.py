"""The shape of the loss valley, and the rates that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gd_regression.data.triangular import invert, triangle
from gd_regression.support.arrays import Array


@dataclass(frozen=True, eq=False)
class Valley:
    """The Hessian of the problem as trained: 2·rootᵀ·root. For other losses, that of r²/2 on the same data."""

    root: Array

    def without_level(self, count: int) -> Valley:
        """Where features repeat each other, so many directions are dead level. They count as the flattest other one."""
        if not 0 < count < len(self.root):
            return self
        return Valley(triangle(np.maximum(self._svd.S, self._svd.S[-count - 1])[:, None] * self._svd.Vh))

    @cached_property
    def _svd(self) -> Any:
        return np.linalg.svd(self.root)

    @cached_property
    def eigenvalues(self) -> Array:
        """The curvature along each principal direction, the stiffest first."""
        # An SVD sees nothing below eps times its largest value, but the smallest is the inverse's largest.
        with np.errstate(all="ignore"):
            least = 1 / np.linalg.svd(self.inverse, compute_uv=False)[0]
        sizes: Array = np.append(np.maximum(self._svd.S[:-1], least), min(least, self._svd.S[0]))
        return 2 * sizes**2

    @cached_property
    def inverse(self) -> Array:
        return invert(self.root)

    @property
    def directions(self) -> Array:
        """The principal directions, as columns, in the space of root @ params."""
        return np.asarray(self._svd.U, dtype=float)

    @property
    def stiffest(self) -> float:
        return float(self.eigenvalues[0])

    @property
    def flattest(self) -> float:
        return float(self.eigenvalues[-1])

    @property
    def condition_number(self) -> float:
        return self.stiffest / self.flattest
