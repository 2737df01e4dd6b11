"""What became of the runs of a trace, and what to do about it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.data.model import Model
from gd_regression.lab.advice.remedies import Ladder, Remedy
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.plan import Plan
from gd_regression.lab.scan import stretches
from gd_regression.lab.trace import Trace
from gd_regression.lab.train import train
from gd_regression.lab.verdicts import Cause, carried_on, carried_steps, causes
from gd_regression.optimizers import GD
from gd_regression.schedules import Constant
from gd_regression.support.arrays import Indices

MOST_CARRIED = 64
"""More runs than this are a sweep, and are judged by their records alone."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Runs that were trained together are judged together. Nothing is worked out until someone asks."""

    curvature: Curvature
    trace: Trace

    @property
    def plan(self) -> Plan:
        return self.curvature.plan

    @cached_property
    def models(self) -> list[Model]:
        """Where each run ended."""
        return self.trace.problem.models(self.trace.trained[-1])

    @cached_property
    def onward(self) -> Trace:
        """The same runs, carried on past their last step where that tells more."""
        return carried_on(self.plan, self.trace) if len(self.trace.lr) <= MOST_CARRIED else self.trace

    @cached_property
    def causes(self) -> Indices:
        return causes(self.plan, self.trace, self.onward)

    def arrival(self, place: int) -> tuple[int, bool]:
        """When a run arrived, and whether to the step. Between the checkpoints of a long run, theory may know."""
        plan, trace = self.plan, self.trace.one(place)
        step = int(trace.arrivals(plan.tolerance)[0])
        before = trace.recorded[trace.recorded < step].max(initial=-1)
        if step - before > 1 and plan.exact and type(plan.optimizer) is GD:
            due = plan.arrival(trace.lr[0])
            if before < due <= step:
                return int(due), True
        return step, bool(step - before == 1)

    def passes(self, place: int) -> float:
        """How many passes over the data a run made: until it arrived, or else in all."""
        step = self.arrival(place)[0] if self.causes[place] == Cause.ARRIVED else self.trace.steps
        return float(self.plan.passes(self.trace.one(place), np.array([step]))[0])

    def due(self, place: int) -> float:
        """The step at which a run would arrive if it went on: by theory, or as was seen. Infinite if neither says."""
        plan, onward = self.plan, self.onward.one(place)
        if plan.exact:
            return plan.arrival(onward.lr[0])
        # Its longest stay within the tolerance, since a swing may only be passing through.
        within = np.flatnonzero((onward.gaps[:, 0] <= plan.tolerance) & (onward.recorded > plan.steps))
        stay = max(stretches(within), key=len, default=within)
        return float(onward.recorded[stay[1]]) if len(stay) > 1 else np.inf

    def is_fragile(self, place: int) -> bool:
        """Whether a run would be thrown off the minimum by steps as long as they will be when its memory has faded.

        That takes thousands of steps, and leaves it as a fresh start has it.
        """
        plan = self.plan
        if not plan.grows_bolder:
            return False
        afresh = replace(plan.changed(steps=100, schedule=Constant()), start=self.models[place].raw)
        return bool(train(afresh, self.trace.lr[[place]]).gaps.max() > 10 * plan.tolerance)

    def departure(self, place: int) -> int | None:
        """The step by which a run that has arrived is seen to leave again, when it is carried on."""
        plan = self.plan
        if plan.steady and plan.settles and not self.is_fragile(place):
            return None
        later = self._past_arrival.one(place)
        return min(later.recorded[(later.recorded > plan.steps) & (later.gaps[:, 0] > plan.tolerance)], default=None)

    @cached_property
    def _past_arrival(self) -> Trace:
        plan, rates = self.plan, self.trace.lr
        steps = carried_steps(plan, len(rates)) if plan.grows_bolder else plan.affordable(2 * plan.steps, len(rates))
        if self.onward is not self.trace or steps <= plan.steps or len(rates) > MOST_CARRIED:
            return self.onward
        return train(plan.longer(steps).changed(driver="numpy"), rates)

    def remedy(self, place: int) -> Remedy | None:
        cause = self.causes[place]
        if cause == Cause.ARRIVED:
            return None
        gap = np.inf if cause == Cause.GROWING else float(self.trace.final_gaps[place])
        with np.errstate(all="ignore"):
            return self._ladder.remedy(float(self.trace.lr[place]), self.due(place), gap)

    @cached_property
    def _ladder(self) -> Ladder:
        return Ladder(Curvature(self.plan.with_minimum) if self.plan.problem.separation else self.curvature)
