"""A run's updates, taken apart into what the gradient did and what the optimizer's memory did."""

from itertools import islice

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.lab.train import stepping
from gd_regression.support.arrays import Array, Indices

MOST_STEPS = 2_000
MOST_WORK = 50_000_000
"""In cells of the design. A history keeps no gradients, so the first steps are made again, as many as this allows."""


class Updates:
    def __init__(self, run: Run) -> None:
        plan = self._plan = run.plan
        rows = plan.batches.size if plan.batches else len(plan.objective.target)
        last = run.arrived_at or int(run.recorded[run.finite_rows - 1])
        moves = islice(stepping(plan, run.lr), min(last, MOST_STEPS, MOST_WORK // (rows * len(plan.origin))))
        with np.errstate(all="ignore"):
            self._moves = [(move.params, move.state, move.gradient, move.lr) for move in moves]
        self._moves.insert(0, (plan.origin, plan.optimizer.start(plan.origin), 0 * plan.origin, 0.0))

    @property
    def has_velocity(self) -> bool:
        points = self.at(np.arange(1, min(len(self._moves), 4)))
        return bool((points[:, 2] != points[:, 0]).any())

    def at(self, steps: Indices) -> Array:
        """For each step, as trained: where it set out from, and the tips of the step, the velocity and the gradient.

        The velocity is the step that the optimizer would have taken on level ground. The gradient points downhill,
        and is as long as the rest of the step: under momentum, the two add up to it. NaN where there is no update.
        """
        points = np.full((len(steps), 4, len(self._plan.origin)), np.nan)
        for place in np.flatnonzero((steps > 0) & (steps < len(self._moves))):
            step = int(steps[place])
            (before, state, _, _), (after, _, gradient, rate) = self._moves[step - 1 : step + 1]
            with np.errstate(all="ignore"):
                coasted = before - rate * self._plan.optimizer.direction(0 * gradient, before, state, step)[0]
                downhill = -gradient / (np.linalg.norm(gradient) or 1.0)
                points[place] = before, after, coasted, before + downhill * np.linalg.norm(after - coasted)
        return points
