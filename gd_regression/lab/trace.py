"""The record of some runs on a problem. It does not know how they were made, so a learner's history can be one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.exact.problem import Problem
from gd_regression.support.arrays import Array, Indices

MOST_CHECKPOINTS = 2_001
FEWEST_CHECKPOINTS = 64
LAST_STEPS = 12


@dataclass(frozen=True, eq=False)
class Trace:
    """Arrays have a row for each checkpoint, and the runs along their last axis."""

    problem: Problem
    lr: Array
    """The rate of each run, before any schedule."""
    recorded: Indices
    trained: Array
    """The parameters as trained. A run that overflows keeps its last finite ones."""
    used: Array
    """The rate of the update that led to each checkpoint; for the start, that of the first update."""
    overflow: Indices
    """The checkpoint at which each run overflowed, or 0."""
    notes: tuple[str, ...] = ()
    looks: Array | None = None
    """How many looks at a batch a search had taken by each checkpoint."""

    @classmethod
    def of(cls, problem: Problem, lr: Array, recorded: Indices, trained: Array, used: Array | None = None) -> Trace:
        """Overflow spoils only its own run, so it is left to happen and tidied here. No `used` means constant rates."""
        ceiling = problem.ceiling[:, None]
        overflow = np.zeros(len(lr), dtype=np.intp)
        # At a constant rate nothing comes back from near the ceiling, so the last row shows which runs to look at.
        peaks = np.abs(trained[-1]) if used is None else np.maximum(trained.max(axis=0), -trained.min(axis=0))
        for run in np.flatnonzero(~(peaks <= 1e-30 * ceiling).all(axis=0)):
            sound = np.all(np.abs(trained[1:, :, run]) <= ceiling.T, axis=1)
            if not sound.all():
                overflow[run] = row = 1 + int(sound.argmin())
                trained[row:, :, run] = trained[row - 1, :, run]
        if used is not None:
            used[0] = used[1]
        used = np.broadcast_to(lr, (len(recorded), len(lr))) if used is None else used
        return cls(problem, lr, recorded, trained, used, overflow)

    @property
    def steps(self) -> int:
        return int(self.recorded[-1])

    @cached_property
    def gaps(self) -> Array:
        return self.problem.gaps(self.trained)

    @cached_property
    def final_gaps(self) -> Array:
        return self.problem.gaps(self.trained[-1])

    def arrivals(self, tolerance: float) -> Array:
        """The recorded step from which each gap stayed within tolerance; infinite if it ended outside."""
        outside = ~(self.gaps <= tolerance)
        since = np.where(outside.any(axis=0), len(outside) - outside[::-1].argmax(axis=0), 0)
        return np.append(self.recorded, np.inf)[since]

    def one(self, run: int) -> Trace:
        return self.only(slice(run, run + 1))

    def only(self, runs: slice | Indices) -> Trace:
        keys = ["lr", "trained", "used", "overflow", *["looks"] * (self.looks is not None)]
        return replace(self, **{key: getattr(self, key)[..., runs] for key in keys})


def checkpoints(steps: int, most: int) -> Indices:
    """Which steps to record: all if they fit, else the first and the last ones, and a spread between."""
    if steps < most:
        return np.arange(steps + 1)
    part = (most - LAST_STEPS) // 4
    spread = np.linspace(part, steps - 1, 2 * part).astype(np.intp)
    spread += np.arange(len(spread)) % 2 - spread % 2  # odd and even steps in turn, or a zig-zag would not show
    growing = np.geomspace(part, steps, part).astype(np.intp)
    kept = np.sort(np.concatenate([np.arange(part), growing, spread, steps - np.arange(LAST_STEPS)]))
    return kept[np.diff(kept, prepend=-1) > 0]


def round_steps(most: int) -> Indices:
    """The counts of steps that are easy to retype: tens, of two significant digits."""
    counts = np.unique(np.outer(10 ** np.arange(1, len(str(most))), np.arange(1, 101)))
    return counts[counts <= most]
