"""What became of the runs of a trace, and what to do about it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.data.model import Model
from gd_regression.lab.advice.remedies import Ladder, Remedy
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.onward import BORDERLINE, PATIENCE, Onward
from gd_regression.lab.plan import Plan
from gd_regression.lab.scan import stretches
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.lab.train import train
from gd_regression.lab.verdicts import Cause
from gd_regression.optimizers import GD
from gd_regression.schedules import Constant
from gd_regression.support.arrays import Array, Indices


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Runs that were trained together are judged together. Nothing is worked out until someone asks."""

    curvature: Curvature
    onward: Onward

    @classmethod
    def of(cls, curvature: Curvature, trace: Trace) -> Diagnosis:
        return cls(curvature, Onward(curvature.plan, Symptoms(trace)))

    @classmethod
    def trained(cls, curvature: Curvature, rates: Array) -> Diagnosis:
        return cls(curvature, Onward.trained(curvature.plan, rates))

    @property
    def trace(self) -> Trace:
        return self.onward.trace

    @property
    def plan(self) -> Plan:
        return self.curvature.plan

    @cached_property
    def models(self) -> list[Model]:
        """Where each run ended."""
        return self.trace.problem.models(self.trace.trained[-1])

    @cached_property
    def _judged(self) -> tuple[Indices, Indices]:
        return self.onward.judged(BORDERLINE * len(self.trace.lr))

    @property
    def causes(self) -> Indices:
        return self._judged[0]

    def later(self, place: int) -> Trace:
        """A run as far as it was carried on to judge it or, while it may yet arrive, somewhat further."""
        plan = self.plan
        may_arrive = not (plan.batches or plan.averages) and Cause(self.causes[place]).verdict != "stalled"

        def is_far_enough(trace: Trace) -> bool:
            if trace.steps < self._judged[1][place]:
                return False
            done = trace.steps >= PATIENCE or trace.final_gaps[0] <= plan.tolerance
            return done or not (may_arrive and Symptoms(trace).approaching[0])

        return self.onward.until(place, is_far_enough)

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
        plan = self.plan
        if plan.exact:
            return plan.arrival(self.trace.lr[place])
        onward = self.later(place)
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
        start = self.models[place].raw * (1 + 1e-12)  # a gradient that has rounded to nothing would hold it there
        afresh = replace(plan.changed(steps=100, schedule=Constant()), start=start)
        return bool(train(afresh, self.trace.lr[[place]]).gaps.max() > 10 * plan.tolerance)

    def departure(self, place: int) -> int | None:
        """The step by which a run that has arrived is seen to leave again, when it is carried on."""
        plan = self.plan
        if plan.steady and plan.settles and not self.is_fragile(place):
            return None
        patience = max(PATIENCE * plan.grows_bolder, 2 * plan.steps)

        def outside(trace: Trace) -> Indices:
            return trace.recorded[(trace.recorded > plan.steps) & (trace.gaps[:, 0] > plan.tolerance)]

        later = self.onward.until(place, lambda trace: trace.steps >= patience or len(outside(trace)) > 0)
        return min(outside(later), default=None)

    def remedy(self, place: int) -> Remedy | None:
        cause = self.causes[place]
        if cause == Cause.ARRIVED:
            return None
        gap = np.inf if cause == Cause.GROWING else float(self.trace.final_gaps[place])
        alone = len(self.trace.lr) == 1 and self.plan.options.driver != "numba"
        with np.errstate(all="ignore"):
            return self._ladder.remedy(self.later(place), self.due(place), gap, alone)

    @cached_property
    def _ladder(self) -> Ladder:
        return Ladder(Curvature(self.plan.with_minimum) if self.plan.problem.separation else self.curvature)
