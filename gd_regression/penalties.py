"""Penalties: a price on large coefficients, which keeps a fit from chasing noise. The intercept goes free.

Ridge is smooth, so it simply adds to the gradient. The lasso has a corner at zero, where it has no gradient. That
corner is what holds a weak coefficient at exactly zero, and it takes a step of its own kind: `PenaltyTerm.proximal`.
"""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, Self, get_args

import numpy as np

from gd_regression.support.arrays import Array, Mask
from gd_regression.support.display import number
from gd_regression.support.errors import InputError, suggestion

Units = Literal["data", "standard"]
UNITS: tuple[Units, ...] = get_args(Units)
KINDS = ("ridge", "lasso")
MAX_PENALTY = 1e200


@dataclass(frozen=True)
class Penalty:
    """ridge·Σb² + lasso·Σ|b|. Both at once are the elastic net. Hoerl and Kennard (1970); Tibshirani (1996)."""

    ridge: float = 0.0
    lasso: float = 0.0
    units: Units = "data"
    """Under `standard`, each b counts times its feature's deviation s, so that no column's units matter."""

    def __post_init__(self) -> None:
        for kind in KINDS:
            strength = getattr(self, kind)
            if isinstance(strength, bool) or not (isinstance(strength, Real) and 0 <= float(strength) <= MAX_PENALTY):
                limits = f"at least 0 and no larger than the limit of {MAX_PENALTY:.0e}"
                raise InputError(f"--{kind} must be one number, {limits}, not {strength!r:.40}.")
        if self.units not in UNITS:
            raise InputError(f"Unknown --penalty-units {self.units!r}. {suggestion(str(self.units), UNITS)}")

    def __bool__(self) -> bool:
        return bool(self.ridge or self.lasso)

    def __str__(self) -> str:
        strengths = ", ".join(f"{kind} {number(getattr(self, kind))}" for kind in KINDS if getattr(self, kind))
        return strengths + " in standard units" * (bool(self) and self.units == "standard")

    def times(self, factor: float) -> Self:
        return replace(self, ridge=factor * self.ridge, lasso=factor * self.lasso)

    @property
    def formula(self) -> str:
        """What it adds to the formula of a loss."""
        b = "b" if self.units == "data" else "b·sd"
        terms = ((self.ridge, f"|{b}|²"), (self.lasso, f"sum|{b}|"))
        return "".join(f" + {number(strength)}·{term}" for strength, term in terms if strength)


@dataclass(frozen=True, eq=False)
class PenaltyTerm:
    """A penalty on the parameters as they are trained: |ridge @ params|² + lasso @ |params|."""

    ridge: Array
    """A row for each coefficient, or no rows."""
    lasso: Array | None
    """The price of a unit of each parameter."""
    bends: Array
    """The curvature of the rest of the objective along each parameter."""

    def value(self, params: Array) -> Array:
        squares: Array = ((self.ridge @ params) ** 2).sum(axis=0)
        return squares if self.lasso is None else squares + self.lasso @ np.abs(params)

    def gradient(self, params: Array) -> Array:
        """Of the ridge alone."""
        return 2 * self.ridge.T @ (self.ridge @ params)

    def hessian(self) -> Array:
        return 2 * self.ridge.T @ self.ridge

    def times(self, share: float) -> Self:
        lasso = None if self.lasso is None else share * self.lasso
        return replace(self, ridge=share**0.5 * self.ridge, lasso=lasso, bends=share * self.bends)

    def proximal(self, gradient: Array, params: Array, rate: Array | float) -> tuple[Array, Mask]:
        """The gradient with the lasso's pull, and the parameters that this update leaves at exactly zero.

        The lasso pulls towards zero with its full price, or with just enough to land there if less will do. For plain
        descent that is a step followed by soft thresholding. Shrinking after any other optimizer's step would settle
        in the wrong place, whereas this gradient vanishes at the minimum and nowhere else.
        """
        assert self.lasso is not None
        price, bends = (self.lasso, self.bends) if params.ndim == 1 else (self.lasso[:, None], self.bends[:, None])
        to_land = params / np.maximum(rate, 1e-300) - gradient
        # Adam's rate may be far too long for a plain step, so zero must also be downhill all the way.
        downhill = bends * np.abs(params) <= price + gradient * np.sign(params)
        return gradient + np.minimum(np.maximum(to_land, -price), price), (np.abs(to_land) < price) & downhill


NO_PENALTY = Penalty()
