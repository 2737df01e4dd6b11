"""What the record of each run shows, for the cases that theory does not cover.

A single step proves nothing: a healthy run with momentum often rises on its last one. So everything here compares
stretches of the run, mostly its last quarter with the one before.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.lab.trace import LAST_STEPS, Trace
from gd_regression.support.arrays import Array, Mask


@dataclass(frozen=True, eq=False)
class Stretch:
    """The checkpoints between two shares of the run: at least one."""

    trace: Trace
    start: float
    end: float

    @cached_property
    def rows(self) -> slice:
        steps = np.array([self.start, self.end]) * self.trace.steps
        first, last = np.searchsorted(self.trace.recorded, steps, side="right")
        return slice(min(first, last - 1), last)

    @property
    def gaps(self) -> Array:
        return self.trace.gaps[self.rows]

    @cached_property
    def level(self) -> Array:
        """The typical gap."""
        return np.asarray(np.median(self.gaps, axis=0))

    @cached_property
    def crossing(self) -> Mask:
        """Whether the run was on different sides of the minimum."""
        sides = self._offsets / np.maximum(np.linalg.norm(self._offsets, axis=1, keepdims=True), 1e-300)
        return np.asarray(np.linalg.norm(sides.mean(axis=0), axis=0) < 0.8)

    @cached_property
    def wandering(self) -> Mask:
        """Whether it went to and fro much more than it advanced."""
        walked = np.linalg.norm(np.diff(self._offsets, axis=0), axis=1).sum(axis=0)
        return np.asarray(walked > 2.5 * np.linalg.norm(self._offsets[-1] - self._offsets[0], axis=0))

    @cached_property
    def _offsets(self) -> Array:
        """From the minimum, over at least a few steps, and in a unit that cannot overflow."""
        rows = slice(min(self.rows.start, max(self.rows.stop - 4, 0)), self.rows.stop)
        offsets = self.trace.problem.offsets(self.trace.trained[rows])
        return np.asarray(offsets / np.maximum(np.abs(offsets).max(axis=(0, 1)), 1e-300))


class Symptoms:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.half, self.late, self.last, self.very_last = (Stretch(trace, start, 1) for start in (0.5, 0.75, 0.9, 0.97))
        self.earlier = Stretch(trace, 0.5, 0.75)

    @cached_property
    def reached(self) -> Array:
        """The gap to improve on. A run that wanders may end on a bad stretch, and one whose rate is spent stays put."""
        usual = np.where(self.half.wandering, np.quantile(self.half.gaps, 0.25, axis=0), np.inf)
        last = np.where(self.spent, self.trace.final_gaps, np.inf)
        return np.asarray(np.min([self.last.level, self.very_last.level, usual, last], axis=0))

    @cached_property
    def pace(self) -> Array:
        """How far the log of the gap has lately fallen for each unit of rate."""
        rate = self.trace.used[Stretch(self.trace, 0.85, 0.95).rows].mean(axis=0) * self.trace.steps / 10
        return np.asarray((_logs(Stretch(self.trace, 0.8, 0.9).level) - _logs(self.last.level)) / rate)

    @cached_property
    def approaching(self) -> Mask:
        """Whether the gap is falling. Along a flat valley, real progress can be far less than the jitter across it."""
        return np.asarray(_falls(self.earlier.gaps, self.late.gaps) | self.creeping)

    @cached_property
    def creeping(self) -> Mask:
        """Whether it is falling along the direction of the valley that holds most of it."""
        trace, stretches = self.trace, (self.earlier.rows, self.late.rows)
        earlier, late = (np.abs(trace.problem.along_valley(trace.trained[rows])) for rows in stretches)
        main = late.mean(axis=0).argmax(axis=0), np.arange(len(trace.lr))
        return np.asarray(_falls(earlier[:, *main], late[:, *main]) & ~self.late.crossing)

    @cached_property
    def closing(self) -> Mask:
        """Whether it is approaching from one side."""
        return self.approaching & ~self.last.crossing

    @property
    def outset(self) -> Array:
        """The gap at the start, or that of a flat line if that is more."""
        return np.asarray(np.maximum(self.trace.gaps[0], 1))

    @cached_property
    def thrown(self) -> Mask:
        """Whether the run's own steps have left it far worse off than that."""
        return np.asarray(np.minimum(self.late.level, self.very_last.level) > 10 * self.outset)

    @cached_property
    def near(self) -> Mask:
        """Whether it has long been well within the data's own spread."""
        return self.half.level < 0.5

    @cached_property
    def rising(self) -> Mask:
        """Whether the gap keeps climbing above where it began, or each jump across is longer than the last."""
        climbs = _falls(self.late.gaps, self.earlier.gaps) & (self.late.gaps.max(axis=0) > self.trace.gaps[0])
        return np.asarray((self.trace.overflow > 0) | climbs | self._zigzag_widens)

    @cached_property
    def spent(self) -> Mask:
        """Whether the schedule has all but stopped the run, and not just at the bottom of a cycle."""
        used = self.trace.used
        low = np.asarray(used[-1] < 0.05 * np.minimum(used.max(axis=0), self.trace.lr))
        if not low.any():
            return low
        fell = np.logical_or.accumulate(used < np.maximum.accumulate(used, axis=0) / 2, axis=0)
        cycles = (fell[:-1] & (used[1:] > used[:-1])).any(axis=0)
        return np.asarray(low & ~cycles)

    def held_back(self, weight_decay: float) -> Mask:
        """Whether weight decay is cancelling most of each step towards the minimum."""
        trace, first = self.trace, max(self.late.rows.start - 1, 0)
        moved = np.linalg.norm(trace.trained[-1] - trace.trained[first], axis=0)
        pulled = weight_decay * trace.used[-1] * np.linalg.norm(trace.trained[-1], axis=0)
        return np.asarray((moved < 0.25 * pulled * (trace.steps - trace.recorded[first])) & ~self.late.crossing)

    @property
    def _zigzag_widens(self) -> Mask:
        """Just over the limit, a run can end below its starting gap."""
        trace = self.trace
        jumps = np.diff(trace.problem.offsets(trace.trained[-LAST_STEPS:]), axis=0)
        jumps = jumps / np.maximum(np.abs(jumps).max(axis=(0, 1)), 1e-300)
        reverses = ((jumps[1:] * jumps[:-1]).sum(axis=1) < 0).all(axis=0)
        widens = (np.diff(np.linalg.norm(jumps, axis=1), axis=0) > 1e-9).all(axis=0)
        same_rate = (trace.used[-LAST_STEPS:] == trace.used[-1]).all(axis=0)
        return np.asarray(reverses & widens & same_rate & (len(jumps) > 3))


def _logs(sizes: Array) -> Array:
    return np.log(np.maximum(sizes, 1e-300))


def _falls(before: Array, after: Array) -> Mask:
    """Whether the sizes fell by more than their own scatter."""
    high, low = _logs(before), _logs(after)
    return np.asarray(high.mean(axis=0) - low.mean(axis=0) > 1.5 * low.std(axis=0) + 1e-13)
