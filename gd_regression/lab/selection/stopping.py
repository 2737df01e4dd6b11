"""Early stopping: train as usual, and keep the step that did best on rows that were set aside. Prechelt (1998)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gd_regression.descent import Move
from gd_regression.lab.plan import Plan
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.lab.train import train
from gd_regression.lab.verdicts import Cause, causes
from gd_regression.support.arrays import Array


def train_and_stop(plan: Plan, rates: Array) -> tuple[Trace, list[int | None]]:
    """The runs, each at rest from its best step on, and those steps. One that diverges is left to say so."""
    validation = plan.problem.data.validation
    assert validation
    objective = plan.problem.on(plan.problem.data.on(validation)).objective
    least, steps = np.full(len(rates), np.inf), np.zeros(len(rates), dtype=np.intp)
    best = np.zeros((len(plan.origin), len(rates)))

    def watched(moves: Iterator[Move], runs: slice) -> Iterator[Move]:
        """A history is thinned, so the best step may not be in it."""
        for move in moves:
            losses = objective.value(move.params)
            if (better := losses < least[runs]).any():
                np.copyto(least[runs], losses, where=better)
                np.copyto(steps[runs], move.step, where=better)
                np.copyto(best[:, runs], move.params.reshape(len(best), -1), where=better)
            yield move

    trace = train(plan, rates, watched=watched)
    kept = np.where(causes(plan, Symptoms(trace)) == Cause.GROWING, 0, steps)
    resting = (trace.recorded[:, None, None] >= kept) & (kept > 0)
    return replace(trace, trained=np.where(resting, best, trace.trained)), [step or None for step in kept.tolist()]
