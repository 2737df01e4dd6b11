"""Which steps a film shows, and for how long."""

from collections.abc import Sequence

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.support.arrays import Array, Indices

ONE_BY_ONE = 0.2
"""The share of the frames that show the first steps singly."""
LINGER = (4, 4, 3, 3, 2, 2, 2, 2)
"""The first jumps explain the rest, so they stay for this many beats."""
HOLD_SECONDS = 2.0
LEAST_SWING, OUT_OF_SIGHT = 0.01, 10
"""As gaps; the second in multiples of the first gap."""
GROWTH = 3.0
FEWEST_IN_VIEW = 12
"""The time axis starts with room for at least this many steps."""


def eventful_steps(runs: Sequence[Run]) -> Indices:
    """The recorded steps, until the last run has ended or overflowed."""
    return max((run.recorded[: run.finite_rows + 1] for run in runs), key=lambda steps: steps[-1])


class Timeline:
    """Time is counted in epochs if every run's length was given in them, and otherwise in steps."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.unit = "epoch" if all(run.plan.options.epochs for run in runs) else "step"
        steps = [eventful_steps([run]) for run in runs]
        ends = [(own[-1] / self.pace(run), own[-1]) for run, own in zip(runs, steps, strict=True)]
        longest = ends.index(max(ends))
        self._steps, self._pace = steps[longest], self.pace(runs[longest])
        self.end, self._runs = float(ends[longest][0]), runs

    def pace(self, run: Run) -> int:
        """How many of its steps make one unit."""
        return run.plan.epoch if self.unit == "epoch" else 1

    def times(self, run: Run) -> Array:
        """Of its recorded rows."""
        return run.recorded / self.pace(run)

    def moments(self, frames: int) -> Array:
        """The times that a film of at most so many frames shows."""
        swinging = max(self.times(run)[_last_swing(run)] for run in self._runs)
        return frame_steps(self._steps, frames, swinging * self._pace) / self._pace

    def rows(self, run: Run, moments: Array) -> Indices:
        """The run's recorded row at each moment. A run that has ended stays where it is."""
        return np.searchsorted(self.times(run), moments, side="right") - 1

    def counter(self, moment: float) -> str:
        digits = 0 if self._pace == 1 or moment == self.end == round(moment) else 2
        return f"{self.unit} {moment:,.{digits}f} of {round(self.end, 2):,.12g}"

    def horizons(self, moments: Array) -> Array:
        """How far the time axis reaches at each moment. It grows by stages, so that most frames need not redraw it."""
        shortest = min(FEWEST_IN_VIEW / self._pace, self.end)
        stages = np.floor(np.log(self.end / np.maximum(moments, shortest)) / np.log(GROWTH))
        return np.asarray(self.end / GROWTH**stages)


def _last_swing(run: Run) -> int:
    """The last row at which it can be seen to turn back: by more than a speck, and not yet far out of sight."""
    with np.errstate(all="ignore"):
        turns = np.linalg.norm(np.diff(run.problem.offsets(run.trained.T), 2), axis=0) / run.problem.data.y_scale
    seen = (turns > LEAST_SWING) & (run.gaps[2:] < OUT_OF_SIGHT * max(run.gaps[0], 1))
    return int(np.flatnonzero(seen).max(initial=-2)) + 2


def frame_steps(recorded: Indices, frames: int, swinging: float = np.inf) -> Indices:
    """At most so many of the recorded steps: the first ones one by one, then ever faster, and the last."""
    if len(recorded) <= frames:
        return recorded
    counts = np.arange(frames)
    speeding = np.maximum(counts - int(ONE_BY_ONE * frames), 0)
    wanted = counts + (recorded[-1] - counts[-1]) * (speeding / speeding[-1]) ** 2.5
    rows = np.searchsorted(recorded, wanted.round())
    # Odd and even steps in turn, or a zig-zag would seem to stand still on one side. Once no run is `swinging` in
    # view, steps of one kind, or the arrow of a run that has diverged would flash from edge to edge.
    parity = np.where((recorded[rows] <= swinging) | (speeding == 0), counts, recorded[-1])
    rows[1:-1] -= (recorded[rows[1:-1]] - parity[1:-1]) % 2
    return np.unique(recorded[rows])


def beats(frames: int, fps: float) -> Indices:
    """How long each frame stays, in beats of 1/fps seconds."""
    lengths = np.array([*LINGER, *[1] * frames][:frames])
    lengths[-1] = round(HOLD_SECONDS * fps)
    return lengths
