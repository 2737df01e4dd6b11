"""Which steps a film shows, and for how long."""

from collections.abc import Sequence

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.support.arrays import Indices

ONE_BY_ONE = 0.2
"""The share of the frames that show the first steps singly."""
LINGER = (4, 4, 3, 3, 2, 2, 2, 2)
"""The first jumps explain the rest, so they stay for this many beats."""
HOLD_SECONDS = 2.0


def eventful_steps(runs: Sequence[Run]) -> Indices:
    """The recorded steps, until the last run has ended or overflowed."""
    return max((run.recorded[: run.finite_rows + 1] for run in runs), key=lambda steps: steps[-1])


def frame_steps(recorded: Indices, frames: int) -> Indices:
    """At most so many of the recorded steps: the first ones one by one, then ever faster, and the last."""
    if len(recorded) <= frames:
        return recorded
    counts = np.arange(frames)
    speeding = np.maximum(counts - int(ONE_BY_ONE * frames), 0)
    wanted = counts + (recorded[-1] - counts[-1]) * (speeding / speeding[-1]) ** 2.5
    rows = np.searchsorted(recorded, wanted.round())
    # Odd and even steps in turn, or a zig-zag would seem to stand still on one side.
    rows[1:-1] -= (recorded[rows[1:-1]] - counts[1:-1]) % 2
    return np.unique(recorded[rows])


def beats(frames: int, fps: float) -> Indices:
    """How long each frame stays, in beats of 1/fps seconds."""
    lengths = np.array([*LINGER, *[1] * frames][:frames])
    lengths[-1] = round(HOLD_SECONDS * fps)
    return lengths
