"""What the record of each run shows, for the cases that theory does not cover.

A single step proves nothing: a healthy run with momentum often rises on its last one. So everything here compares
stretches of the run, mostly its last quarter with the one before.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.trace import LAST_STEPS, Trace
from gd_regression.support.arrays import Array, Mask


@dataclass(frozen=True, eq=False)
class Symptoms:
    plan: Plan
    trace: Trace

    @cached_property
    def late(self) -> slice:
        """The checkpoints of the last quarter."""
        return slice(self._after(0.75), None)

    @cached_property
    def earlier(self) -> slice:
        """The checkpoints of the quarter before."""
        return slice(min(self._after(0.5), self.late.start - 1), self.late.start)

    @cached_property
    def log_gaps(self) -> Array:
        return np.log(np.maximum(self.trace.gaps, 1e-300))

    @cached_property
    def fall(self) -> Array:
        """How much the log of the gap fell per step between the two quarters."""
        recorded = self.trace.recorded
        drop = self.log_gaps[self.earlier].mean(axis=0) - self.log_gaps[self.late].mean(axis=0)
        return np.asarray(drop / (recorded[self.late].mean() - recorded[self.earlier].mean()))

    @cached_property
    def approaching(self) -> Mask:
        """Whether the gap fell by more than its own scatter."""
        late = self.log_gaps[self.late]
        return np.asarray(self.log_gaps[self.earlier].mean(axis=0) - late.mean(axis=0) > 1.5 * late.std(axis=0) + 1e-13)

    @cached_property
    def crossing(self) -> Mask:
        """Whether the run has lately been on different sides of the minimum."""
        sides = self._errors / np.maximum(np.linalg.norm(self._errors, axis=1, keepdims=True), 1e-300)
        return np.asarray(np.linalg.norm(sides.mean(axis=0), axis=0) < 0.8)

    @cached_property
    def wandering(self) -> Mask:
        """Whether the run has lately gone to and fro much more than it has advanced."""
        return _to_and_fro(self._errors)

    @cached_property
    def chattering(self) -> Mask:
        """Whether the very last steps went to and fro, each a good part of the gap: as close as this rate gets."""
        errors = self._errors[-LAST_STEPS:]
        stride = np.median(np.linalg.norm(np.diff(errors, axis=0), axis=1), axis=0)
        return np.asarray(_to_and_fro(errors) & (stride > 0.3 * np.linalg.norm(errors, axis=1).mean(axis=0)))

    @cached_property
    def scatter(self) -> Array:
        """The size of the run's jitter about its drift over the last tenth, as a gap."""
        trace, tail = self.trace, slice(min(self._after(0.9), len(self.trace.recorded) - 2), None)
        errors = self.plan.problem.offsets(trace.trained[tail]) / self.plan.problem.data.y_scale
        times = trace.recorded[tail] - trace.recorded[tail].mean()
        drift = times[:, None, None] * np.tensordot(times, errors, 1) / (times @ times)
        return np.asarray(np.sqrt(((errors - errors.mean(axis=0) - drift) ** 2).sum(axis=1).mean(axis=0)))

    @cached_property
    def thrown(self) -> Mask:
        """Whether the run's own steps have left it far worse off than it began."""
        return np.asarray(np.median(self.trace.gaps[self.late], axis=0) > 1.5 * max(self.plan.start_gap, 1))

    @cached_property
    def growing(self) -> Mask:
        trace, gaps, plan = self.trace, self.trace.gaps, self.plan
        if not plan.can_explode:
            # Bounded steps can be far too long, but cannot carry a run a thousand steps' lengths away.
            # RAdam's first steps are not bounded, and can.
            reach = 0.0 if plan.pushes_harder(step=1) and plan.problem.loss.quadratic else 100 * self._stride
            return np.asarray((trace.overflow > 0) | (gaps[-1] > 10 * np.maximum(reach, max(gaps[0, 0], 1))))
        peak, before = gaps[self.late].max(axis=0), gaps[: self.late.start].max(axis=0)
        if plan.batches:  # noise alone can lift a run above a good start
            bad = max(gaps[0, 0], 1)
            rising = (peak > 2 * np.maximum(before, bad)) | (np.median(gaps[self.late], axis=0) > 10 * bad)
        else:
            rising = (peak > before * (1 + 1e-9)) | (gaps[-1] > 100 * gaps[0]) | self._zigzag_widens
        return np.asarray((trace.overflow > 0) | (rising & (gaps[-1] > plan.tolerance)))

    @cached_property
    def spent(self) -> Mask:
        """Whether the schedule has all but stopped the run, and not just at the bottom of a cycle."""
        used = self.trace.used
        fell = np.logical_or.accumulate(used < np.maximum.accumulate(used, axis=0) / 2, axis=0)
        cycles = (fell[:-1] & (used[1:] > used[:-1])).any(axis=0)
        return np.asarray((used[-1] < 0.05 * np.minimum(used.max(axis=0), self.trace.lr)) & ~cycles)

    @cached_property
    def held_back(self) -> Mask:
        """Whether weight decay is cancelling most of each step towards the minimum."""
        trace, decay = self.trace, self.plan.weight_decay
        first = max(self.late.start - 1, 0)
        moved = np.linalg.norm(trace.trained[-1] - trace.trained[first], axis=0)
        pulled = decay * trace.used[-1] * np.linalg.norm(trace.trained[-1], axis=0)
        return np.asarray(~self.crossing & (moved < 0.25 * pulled * (trace.recorded[-1] - trace.recorded[first])))

    @cached_property
    def _errors(self) -> Array:
        trained = self.trace.trained
        errors = self.plan.problem.offsets(trained[max(min(self.late.start, len(trained) - 4), 0) :])
        return np.asarray(errors / np.maximum(np.abs(errors).max(axis=(0, 1)), 1e-300))

    @property
    def _stride(self) -> Array:
        """The gap that the first step would span at the run's highest rate."""
        trace = self.trace
        first = np.diff(self.plan.problem.offsets(trace.trained[:2]), axis=0)[0]
        with np.errstate(all="ignore"):
            boost = np.nan_to_num(trace.used.max(axis=0) / trace.used[1], nan=1.0)
            return np.asarray(np.linalg.norm(first, axis=0) / self.plan.problem.data.y_scale * boost)

    @property
    def _zigzag_widens(self) -> Mask:
        """Just over the limit, a run can end below its starting gap while each jump across is longer than the last."""
        trace = self.trace
        jumps = np.diff(self.plan.problem.offsets(trace.trained[-LAST_STEPS:]), axis=0)
        jumps = jumps / np.maximum(np.abs(jumps).max(axis=(0, 1)), 1e-300)
        reverses = ((jumps[1:] * jumps[:-1]).sum(axis=1) < 0).all(axis=0)
        widens = (np.diff(np.linalg.norm(jumps, axis=1), axis=0) > 1e-9).all(axis=0)
        same_rate = (trace.used[-LAST_STEPS:] == trace.used[-1]).all(axis=0)
        return np.asarray(reverses & widens & same_rate & (len(jumps) > 3))

    def _after(self, share: float) -> int:
        return int(np.searchsorted(self.trace.recorded, share * self.trace.recorded[-1], side="right"))


def _to_and_fro(errors: Array) -> Mask:
    walked = np.linalg.norm(np.diff(errors, axis=0), axis=1).sum(axis=0)
    return np.asarray(walked > 2.5 * np.linalg.norm(errors[-1] - errors[0], axis=0))
