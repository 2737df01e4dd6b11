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
class Symptoms:
    trace: Trace

    def stretch(self, start: float, end: float = 1.0) -> slice:
        """The checkpoints between two shares of the run: at least one."""
        first, last = np.searchsorted(self.trace.recorded, np.array([start, end]) * self.trace.steps, side="right")
        return slice(min(first, last - 1), last)

    @cached_property
    def late(self) -> slice:
        return self.stretch(0.75)

    @cached_property
    def earlier(self) -> slice:
        return self.stretch(0.5, 0.75)

    def level(self, start: float = 0.9, end: float = 1.0) -> Array:
        """The typical gap over a stretch."""
        return np.asarray(np.median(self.trace.gaps[self.stretch(start, end)], axis=0))

    @cached_property
    def reached(self) -> Array:
        """The gap to improve on. A run that wanders may end on a bad stretch, and one whose rate is spent stays put."""
        usual = np.where(self.wandering(0.5), np.quantile(self.trace.gaps[self.stretch(0.5)], 0.25, axis=0), np.inf)
        last = np.where(self.spent, self.trace.final_gaps, np.inf)
        return np.asarray(np.min([self.level(0.9), self.level(0.97), usual, last], axis=0))

    @cached_property
    def pace(self) -> Array:
        """How far the log of the gap has lately fallen for each unit of rate."""
        rate = self.trace.used[self.stretch(0.85, 0.95)].mean(axis=0) * self.trace.steps / 10
        return np.asarray((_logs(self.level(0.8, 0.9)) - _logs(self.level(0.9))) / rate)

    @cached_property
    def approaching(self) -> Mask:
        """Whether the gap is falling. Along a flat valley, real progress can be far less than the jitter across it."""
        return np.asarray(_falls(self.trace.gaps[self.earlier], self.trace.gaps[self.late]) | self.creeping)

    @cached_property
    def creeping(self) -> Mask:
        """Whether it is falling along the direction of the valley that holds most of it."""
        trace = self.trace
        earlier, late = (np.abs(trace.problem.along_valley(trace.trained[each])) for each in (self.earlier, self.late))
        main = late.mean(axis=0).argmax(axis=0), np.arange(len(trace.lr))
        return np.asarray(_falls(earlier[:, *main], late[:, *main]) & ~self.crossing())

    @cached_property
    def closing(self) -> Mask:
        """Whether it is approaching from one side."""
        return self.approaching & ~self.crossing(0.9)

    def crossing(self, since: float = 0.75) -> Mask:
        """Whether the run has lately been on different sides of the minimum."""
        offsets = self._offsets(since)
        sides = offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-300)
        return np.asarray(np.linalg.norm(sides.mean(axis=0), axis=0) < 0.8)

    def wandering(self, since: float = 0.75) -> Mask:
        """Whether the run has lately gone to and fro much more than it has advanced."""
        offsets = self._offsets(since)
        walked = np.linalg.norm(np.diff(offsets, axis=0), axis=1).sum(axis=0)
        return np.asarray(walked > 2.5 * np.linalg.norm(offsets[-1] - offsets[0], axis=0))

    @property
    def outset(self) -> Array:
        """The gap at the start, or that of a flat line if that is more."""
        return np.asarray(np.maximum(self.trace.gaps[0], 1))

    @cached_property
    def thrown(self) -> Mask:
        """Whether the run's own steps have left it far worse off than that."""
        return np.asarray(np.minimum(self.level(0.75), self.level(0.97)) > 10 * self.outset)

    @cached_property
    def calm(self) -> Mask:
        """Whether it has long been well within the data's own spread."""
        return self.level(0.5) < 0.5

    @cached_property
    def rising(self) -> Mask:
        """Whether the gap keeps climbing above where it began, or each jump across is longer than the last."""
        gaps = self.trace.gaps
        climbs = _falls(gaps[self.late], gaps[self.earlier]) & (gaps[self.late].max(axis=0) > gaps[0])
        return np.asarray((self.trace.overflow > 0) | climbs | self._zigzag_widens)

    @cached_property
    def spent(self) -> Mask:
        """Whether the schedule has all but stopped the run, and not just at the bottom of a cycle."""
        used = self.trace.used
        fell = np.logical_or.accumulate(used < np.maximum.accumulate(used, axis=0) / 2, axis=0)
        cycles = (fell[:-1] & (used[1:] > used[:-1])).any(axis=0)
        return np.asarray((used[-1] < 0.05 * np.minimum(used.max(axis=0), self.trace.lr)) & ~cycles)

    def held_back(self, weight_decay: float) -> Mask:
        """Whether weight decay is cancelling most of each step towards the minimum."""
        trace, first = self.trace, max(self.late.start - 1, 0)
        moved = np.linalg.norm(trace.trained[-1] - trace.trained[first], axis=0)
        pulled = weight_decay * trace.used[-1] * np.linalg.norm(trace.trained[-1], axis=0)
        return np.asarray((moved < 0.25 * pulled * (trace.steps - trace.recorded[first])) & ~self.crossing())

    def _offsets(self, since: float) -> Array:
        """From the minimum, over at least the last few steps, and in a unit that cannot overflow."""
        first = min(self.stretch(since).start, max(len(self.trace.recorded) - 4, 0))
        offsets = self.trace.problem.offsets(self.trace.trained[first:])
        return np.asarray(offsets / np.maximum(np.abs(offsets).max(axis=(0, 1)), 1e-300))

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
