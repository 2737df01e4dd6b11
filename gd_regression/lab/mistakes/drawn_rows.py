"""A loop that takes one row at random for each update. Its draws cannot be repeated, but they can be read off."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from gd_regression.descent import Batches
from gd_regression.lab.mistakes.loop import Loop
from gd_regression.lab.mistakes.readings import Reading
from gd_regression.support.arrays import Array, Indices

FEWEST_UPDATES = 4


@dataclass(frozen=True, kw_only=True, eq=False)
class Drawn(Batches):
    rows: Indices

    def orders(self, rows: int) -> Iterator[Indices]:
        return repeat(self.rows % rows)


def with_drawn_rows(loop: Loop, reading: Reading, lr: float | None) -> tuple[Loop, float] | None:
    """The loop on whichever row makes each update of the history, and its rate."""
    values, slack, objective = reading.columns.values, reading.columns.printed_slack, loop.problem.on_rows
    if (
        reading.start is not None
        or reading.steps[0]
        or len(values) <= FEWEST_UPDATES
        or np.diff(reading.steps).max() > 1
    ):
        return None

    def steps_from(params: Array) -> Array:
        """For each row, the update that it alone would make at a rate of 1."""
        return -objective.slopes(params)[:, None] * objective.design

    moves, blurs = np.diff(values, axis=0), 4 * (slack[1:] + slack[:-1]) + 1e-6 * np.abs(values[1:])
    if lr is None:
        first = steps_from(values[0])
        rates = first @ moves[0] / (first**2).sum(axis=1)
        misses = np.nan_to_num(np.abs(rates[:, None] * first - moves[0]) / blurs[0], nan=np.inf).max(axis=1)
        lr = float(rates[np.where(rates > 0, misses, np.inf).argmin()])
    rows, doubts = [], 0
    for params, move, blur in zip(values, moves, blurs, strict=False):
        misses = (np.abs(lr * steps_from(params) - move) / blur).max(axis=1)
        if not misses.min() <= 1:
            return None
        rows.append(int(misses.argmin()))
        doubts += (misses <= 1).mean() > 0.5
    # If most rows would do, the digits are too few to show anything.
    shown = lr > 0 and len(set(rows)) > 1 and len(rows) - doubts >= FEWEST_UPDATES
    return (replace(loop, batches=Drawn(1, rows=np.array([*rows, 0]))), lr) if shown else None
