"""What plain descent, momentum and Nesterov will do on squared loss, without running them.

Along each principal direction of the valley, of curvature λ, the error evolves on its own. Plain descent multiplies
it by 1 − rate·λ at each step. With momentum it is a mix of two such geometric sequences, whose ratios are the roots
of a quadratic. Arrays here have a row for each direction and a column for each rate.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gd_regression.exact.valley import Valley
from gd_regression.optimizers import GD, Momentum, Nesterov, Optimizer
from gd_regression.support.arrays import Array, Mask

FOREVER = 1e60


def is_covered(optimizer: Optimizer) -> bool:
    return type(optimizer) in (GD, Momentum, Nesterov)


class Decay(NamedTuple):
    """How the error fades in each direction."""

    log_ratio: Array
    """log |r| of the ratio r that lasts longer."""
    angle: Array
    """0 for a steady approach, π for a jump across at every step, and between them for a slower swing."""
    ripple: Array
    """What the other sequence may add at each step."""
    beat: Array
    """For how many steps those additions can pile up."""

    def left(self, steps: Array | float) -> Array:
        """The share of the starting error that is left: exact for plain descent, and an upper bound with momentum."""
        with np.errstate(all="ignore"):
            swell = np.exp(self.log_ratio) + self.ripple * np.minimum(steps, self.beat)
            return np.exp(self.log_ratio * (steps - 1)) * swell


def decay(optimizer: Optimizer, eigenvalues: Array, rates: Array) -> Decay:
    beta = getattr(optimizer, "beta", 0.0)
    with np.errstate(all="ignore"):
        reach = np.minimum(eigenvalues[:, None] * rates, 1e100)
        first = reach * (1 + beta) if isinstance(optimizer, Nesterov) else reach
        # Solve for z = 1 − r, since a ratio of 1 − 1e-20 would round to 1: z² − (1 − beta + first)·z + reach = 0.
        middle = (1 - beta + first) / 2
        large = middle + np.sqrt(middle**2 - reach + 0j)
        roots = np.stack([reach / large, large])
        logs = np.log1p(np.maximum(np.abs(roots) ** 2 - 2 * roots.real, -1 + 1e-16)) / 2
        root = np.where(logs[0] >= logs[1], roots[0], roots[1])
        beat = 2 / np.abs(roots[0] - roots[1])
        return Decay(logs.max(axis=0), np.abs(np.angle(1 - root)), np.abs(root - first) * (beta > 0), beat)


def fastest_rate(optimizer: Optimizer, valley: Valley) -> float:
    """The rate at which the stiffest and the flattest direction fade equally fast."""
    limit: Any = optimizer.limit(valley.stiffest)
    if not isinstance(optimizer, Nesterov):
        # Under heavy momentum every direction fades alike over a whole range of rates. Its middle rings least.
        root = getattr(optimizer, "beta", 0.0) ** 0.5
        low, high = (1 - root) ** 2 / valley.flattest, (1 + root) ** 2 / valley.stiffest
        return float(np.sqrt(low * high) if low < high else limit / (1 + 1 / valley.condition_number))
    rates = np.linspace(1 / valley.stiffest, limit, 4001)
    return float(rates[decay(optimizer, valley.eigenvalues[[0, -1]], rates).log_ratio.max(axis=0).argmin()])


@dataclass(frozen=True, eq=False)
class Theory:
    optimizer: Optimizer
    eigenvalues: Array
    errors: Array
    """The start's share of the gap in each direction."""
    excited: Mask
    """The directions in which the start has any error, beyond rounding."""

    def decay(self, rates: Array) -> Decay:
        return decay(self.optimizer, self.eigenvalues, rates)

    def gaps(self, rates: Array, steps: float) -> Array:
        return self._gaps(self.decay(rates), steps)

    def arrivals(self, rates: Array, tolerance: float) -> Array:
        """The step from which the gap stays within tolerance; infinite where it never does."""
        fading = self.decay(rates)
        low, high = np.full(len(rates), 0.5), np.full(len(rates), FOREVER)
        for _ in range(28):
            middle = np.sqrt(low * high)
            arrived = self._gaps(fading, middle) <= tolerance
            low, high = np.where(arrived, low, middle), np.where(arrived, middle, high)
        never = (high == FOREVER) | self.unstable(rates)
        return np.where(never, np.inf, np.ceil(low) * (np.linalg.norm(self.errors) > tolerance))

    def limit(self) -> Any:
        """The rate above which this start diverges: the limit of the stiffest direction in which it has any error."""
        return self.optimizer.limit(float(self.eigenvalues[self.excited.argmax()]))

    def unstable(self, rates: Array) -> Mask:
        return np.asarray(rates > self.limit() * (1 + 1e-12))

    def swings(self, rates: Array, steps: int) -> Array:
        """The angle per step in the direction that holds most of the gap at the end; 0 if it has yet to cross."""
        fading = self.decay(rates)
        now, last = (self._shares(fading, when).argmax(axis=0) for when in (steps, 2 * steps + 100))
        angles, lasting = (fading.angle[direction, np.arange(len(rates))] for direction in (now, last))
        # A gentle swing that dies long before the run can arrive is not what holds it up.
        return np.where((angles > np.pi / 2) | ((angles * steps > np.pi / 2) & (lasting > 0)), angles, 0.0)

    def _shares(self, fading: Decay, steps: Array | float) -> Array:
        with np.errstate(all="ignore"):
            # An error too faint to be sure of must still fade, but is not trusted to grow.
            counted = self.excited[:, None] | (fading.log_ratio < 0)
            return np.where(counted, self.errors[:, None] * fading.left(steps), 0.0)

    def _gaps(self, fading: Decay, steps: Array | float) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(np.linalg.norm(self._shares(fading, steps), axis=0))
