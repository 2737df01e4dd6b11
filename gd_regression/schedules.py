"""Schedules: what to multiply the learning rate by as training goes on."""

from dataclasses import dataclass
from math import cos, pi, sqrt
from typing import Any, ClassVar

import numpy as np

from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, Numbers, State
from gd_regression.support.part import Part
from gd_regression.support.ranges import Count, Inside, Length, Memory, NonNegative, Positive, Share, Shrink


@dataclass(frozen=True, kw_only=True)
class Schedule(Part):
    """A multiplier for each update.

    The rate first climbs in a straight line over `warmup` updates. The schedule then runs for `length` updates
    (by default, the rest of the run) and holds its last value.
    """

    warmup: Count = 0
    length: Length | None = None

    elementwise: ClassVar[bool] = False
    """Claim: `react` and `search` treat each run on its own. A schedule that ignores the loss need not say so."""

    claims: ClassVar[dict[str, Any]] = {"elementwise": False}

    def multiplier(self, step: int, length: int) -> float:
        """The multiplier at `step`, which runs from 0 to `length`."""
        return 1.0

    def start(self, loss: Array) -> State:
        """For a schedule that watches the loss: its state before the first update."""
        return ()

    def react(self, loss: Array, state: State) -> tuple[Array | float, State]:
        """See the loss after an epoch; return a further multiplier for the next one, and the state to remember."""
        return 1.0, state

    def search(
        self, rate: Numbers, direction: Array, gradient: Array, params: Array, objective: Objective
    ) -> tuple[Numbers, Numbers]:
        """The rate to step by, and how many looks at the data it took: none, except in searches.py."""
        return rate, 0

    @property
    def searches(self) -> bool:
        return type(self).search is not Schedule.search

    @property
    def watches_loss(self) -> bool:
        return type(self).react is not Schedule.react

    def at(self, step: int, steps: int) -> float:
        """The multiplier of update `step` (the first is 0) in a run of `steps`, warmup included."""
        if step < self.warmup:
            return (step + 1) / self.warmup
        length = max(steps - self.warmup, 1) if self.length is None else self.length
        return self.multiplier(min(step - self.warmup, length), length)


@dataclass(frozen=True)
class Constant(Schedule):
    """The same rate throughout."""


@dataclass(frozen=True)
class Step(Schedule):
    """Multiply by `gamma` once in `every` updates: by default, after each quarter of the run."""

    every: Length | None = None
    gamma: Shrink = 0.1

    def multiplier(self, step: int, length: int) -> float:
        every = (length + 3) // 4 if self.every is None else self.every
        return self.gamma ** (step // every)


@dataclass(frozen=True)
class Exponential(Schedule):
    """Multiply by `gamma` at each update: by default, just enough to end at a hundredth. Never go below `floor`."""

    gamma: Shrink | None = None
    floor: Share = 0.0

    def multiplier(self, step: int, length: int) -> float:
        gamma: float = 0.01 ** (1 / length) if self.gamma is None else self.gamma
        return max(gamma**step, self.floor)


@dataclass(frozen=True)
class InverseTime(Schedule):
    """Fall like 1/step^power: slowly enough, for powers up to 1, to travel any distance. Robbins and Monro (1951)."""

    decay: NonNegative = 0.01
    power: Positive = 1.0

    def multiplier(self, step: int, length: int) -> float:
        return float((1 + self.decay * step) ** -self.power)


@dataclass(frozen=True)
class Linear(Schedule):
    """A straight line from 1 down to `end`."""

    end: Share = 0.0

    def multiplier(self, step: int, length: int) -> float:
        return 1 + (self.end - 1) * step / length


@dataclass(frozen=True)
class Cosine(Schedule):
    """Half a cosine wave from 1 down to `end`: high for long, then a soft landing. Loshchilov and Hutter (2017)."""

    end: Share = 0.0

    def multiplier(self, step: int, length: int) -> float:
        return self.end + (1 - self.end) * (1 + cos(pi * step / length)) / 2


@dataclass(frozen=True)
class Restarts(Schedule):
    """Cosine decay that starts again after `period` updates, each period `growth` times the one before."""

    period: Length | None = None
    growth: Length = 1
    end: Share = 0.0

    def multiplier(self, step: int, length: int) -> float:
        period = (length + 3) // 4 if self.period is None else self.period
        step = min(step, length - 1)  # or a finished schedule would restart once more, and hold the full rate
        while self.growth > 1 and step >= period:
            step, period = step - period, period * self.growth
        return self.end + (1 - self.end) * (1 + cos(pi * (step % period) / period)) / 2


@dataclass(frozen=True)
class Cyclic(Schedule):
    """Triangles from `low` up to 1 and back, each `period` updates long: by default four of them. Smith (2017)."""

    period: Length | None = None
    low: Share = 0.1

    def multiplier(self, step: int, length: int) -> float:
        period = max(length / 4, 2.0) if self.period is None else self.period
        return 1 - (1 - self.low) * abs(2 * (step % period) / period - 1)


@dataclass(frozen=True)
class OneCycle(Schedule):
    """Up from `low` to 1 over the share `rise` of the run, then down to `end`. Smith and Topin (2019)."""

    rise: Inside = 0.3
    low: Share = 0.04
    end: Share = 0.000004

    def multiplier(self, step: int, length: int) -> float:
        peak, last = self.rise * length - 1, length - 1
        if step < peak:
            return self.low + (1 - self.low) * (1 - cos(pi * step / peak)) / 2
        return self.end + (1 - self.end) * (1 + cos(pi * (min(step, last) - peak) / (last - peak))) / 2


@dataclass(frozen=True)
class Plateau(Schedule):
    """Multiply by `factor` once the loss has not fallen by the share `threshold` for over `patience` epochs."""

    factor: Inside = 0.1
    patience: Count = 10
    threshold: Memory = 1e-4
    floor: Share = 0.0
    elementwise = True

    def start(self, loss: Array) -> State:
        return np.inf, 0, 0

    def react(self, loss: Array, state: State) -> tuple[Array, State]:
        best, waited, cuts = state
        stuck = np.logical_not(loss < best * (1 - self.threshold))
        best = np.minimum(best, np.maximum(loss, stuck * np.finfo(np.float64).max))  # only real progress counts
        waited = (waited + 1) * stuck
        cuts = cuts + (waited > self.patience)
        waited = waited * (waited <= self.patience)
        return np.maximum(self.factor**cuts, self.floor), (best, waited, cuts)


@dataclass(frozen=True)
class Silver(Schedule):
    """Short steps with an occasional very long one: √2, 2, √2, 2 + √2, … Altschuler and Parrilo (2023).

    From a rate just under 1/λmax, the long steps cross the valley's floor and the short ones mend the damage.
    """

    def multiplier(self, step: int, length: int) -> float:
        count, halvings = step + 1, 0
        while count % 2 == 0:
            count, halvings = count // 2, halvings + 1
        return 1 + (1 + sqrt(2)) ** (halvings - 1)
