"""Leslie Smith's range test (2017): one short run whose rate rises at every step, until the loss takes off."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.lab.sweeps.sweep import Sweep
from gd_regression.lab.train import train
from gd_regression.schedules import Schedule
from gd_regression.support.arrays import Array

RAMP_STEPS = 100
TAKE_OFF = 4.0
"""The test stops once the loss is this many times its lowest, and above where it began."""
OVERRUN = 10.0
"""The ramp goes this far past both ends of the sweep: it should begin flat, and an error takes some steps to grow."""


@dataclass(frozen=True)
class Rising(Schedule):
    """From 1 up to `factor`, by the same ratio at each update."""

    factor: float = 1.0
    name = ""

    def multiplier(self, step: int, length: int) -> float:
        return float(self.factor ** (step / (length - 1)))


@dataclass(frozen=True, eq=False)
class RangeTest:
    sweep: Sweep
    rates: Array
    losses: Array
    """On all the rows, after the update at each rate."""
    took_off: float | None
    """The rate at which the test stopped, if it did."""

    @classmethod
    def of(cls, sweep: Sweep) -> RangeTest:
        rising = Rising(OVERRUN**2 * sweep.rates[-1] / sweep.rates[0])
        trace = train(sweep.plan.changed(schedule=rising, steps=RAMP_STEPS), sweep.rates[:1] / OVERRUN)
        rates, losses = trace.used[1:, 0], sweep.plan.problem.losses(trace.trained)[:, 0]
        lowest = np.minimum.accumulate(losses)
        high = np.flatnonzero(~(losses <= np.maximum(TAKE_OFF * lowest, losses[0]))[1:])
        end = high[0] + 1 if len(high) else len(rates)
        return cls(sweep, rates[:end], losses[1 : end + 1], float(rates[end - 1]) if len(high) else None)

    @property
    def lowest(self) -> float:
        """The rate at which the loss was lowest."""
        return float(self.rates[self.losses.argmin()])

    @property
    def suggestion(self) -> float | None:
        """The usual reading: the rate at which the loss fell most steeply. None if it never fell."""
        falls = -np.diff(self.losses[: self.losses.argmin() + 1])
        return float(self.rates[1 + falls.argmax()]) if len(falls) else None

    @property
    def tenth_of_lowest(self) -> float | None:
        """The other common reading."""
        return self.lowest / 10 if self.suggestion else None

    def to_dict(self) -> dict[str, Any]:
        readings = {key: getattr(self, key) for key in ("suggestion", "tenth_of_lowest", "took_off")}
        return {"name": self.sweep.name, **readings, "rates": self.rates.tolist(), "losses": self.losses.tolist()}
