"""Losses: what an error costs, and how fast that cost changes. The error r is prediction − y."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gd_regression.support.arrays import Array
from gd_regression.support.part import Part
from gd_regression.support.ranges import Inside, PositiveOrAuto


class Loss(Part, ABC):
    """The cost of each error. The loss of a fit is the mean of those costs."""

    formula: ClassVar[str] = "mean(value(r))"

    summed: ClassVar[bool] = False
    """Add the costs up instead of taking their mean."""

    elementwise: ClassVar[bool] = False
    """Claim: each cost depends on its own error alone, so many runs can share one array."""

    quadratic: ClassVar[float | None] = None
    """Claim: the cost is this factor times r², so a few condensed rows can stand in for all the data."""

    @abstractmethod
    def value(self, error: Array) -> Array:
        """The cost of each error."""

    @abstractmethod
    def slope(self, error: Array) -> Array:
        """The derivative of `value`."""

    def bend(self, error: Array) -> Array:
        """Claim: the derivative of `slope`, which only Newton's method needs. A quadratic loss need not give it."""
        return np.full_like(error, 2 * (self.quadratic or 0.0))

    claims: ClassVar[dict[str, Any]] = {"formula": formula, "elementwise": False, "quadratic": None, "bend": bend}


@dataclass(frozen=True)
class MSE(Loss):
    """Mean squared error, as in PyTorch."""

    formula = "mean(r²)"
    elementwise, quadratic = True, 1.0

    def value(self, error: Array) -> Array:
        return error**2

    def slope(self, error: Array) -> Array:
        return 2 * error


@dataclass(frozen=True)
class HalfMSE(Loss):
    """Half of it, so that the 2 in the slope cancels: the 1/2m cost of Andrew Ng's course and of scikit-learn."""

    formula = "mean(r²)/2"
    elementwise, quadratic = True, 0.5

    def value(self, error: Array) -> Array:
        return error**2 / 2

    def slope(self, error: Array) -> Array:
        return error


@dataclass(frozen=True)
class SSE(MSE):
    """The sum of squared errors. It steepens with every row, so n rows need a rate n times smaller."""

    formula = "sum(r²)"
    elementwise, quadratic, summed = True, 1.0, True


@dataclass(frozen=True)
class MAE(Loss):
    """Mean absolute error. Every point pulls equally hard, however far away, so the fit is a median."""

    formula = "mean(|r|)"
    elementwise = True

    def value(self, error: Array) -> Array:
        return np.abs(error)

    def slope(self, error: Array) -> Array:
        return np.sign(error)


@dataclass(frozen=True)
class Huber(Loss):
    """Squared within `delta` of the fit and absolute beyond it. `delta` is in the units of y. Huber (1964)."""

    delta: PositiveOrAuto = 1.0
    formula = "mean(r²/2 if |r| ≤ delta, else delta·(|r| − delta/2))"
    elementwise = True

    def value(self, error: Array) -> Array:
        size = np.abs(error)
        near = np.minimum(size, self.delta)
        return near * (size - near / 2)

    def slope(self, error: Array) -> Array:
        return np.clip(error, -self.delta, self.delta)

    def bend(self, error: Array) -> Array:
        return (np.abs(error) <= self.delta).astype(np.float64)


@dataclass(frozen=True)
class LogCosh(Loss):
    """A smooth Huber: r²/2 near zero and |r| − log 2 far from it."""

    formula = "mean(log cosh r)"
    elementwise = True

    def value(self, error: Array) -> Array:
        # cosh r = 1 + 2·sinh²(r/2) keeps the digits near zero. Past 30 the curve is straight, and cosh would overflow.
        size = np.abs(error)
        near = np.minimum(size, 30.0)
        cost: Array = np.log1p(2 * np.sinh(near / 2) ** 2) + (size - near)
        return cost

    def slope(self, error: Array) -> Array:
        return np.tanh(error)

    def bend(self, error: Array) -> Array:
        return 1 - self.slope(error) ** 2


@dataclass(frozen=True)
class Quantile(Loss):
    """A tilted absolute error, whose best fit has the share `q` of the points below it. Koenker and Bassett (1978)."""

    q: Inside = 0.5
    formula = "mean(max((1 − q)·r, −q·r))"
    elementwise = True

    def value(self, error: Array) -> Array:
        return np.maximum((1 - self.q) * error, -self.q * error)

    def slope(self, error: Array) -> Array:
        return (error > 0) * (1 - self.q) - (error < 0) * self.q
