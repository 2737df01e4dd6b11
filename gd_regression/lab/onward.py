"""Where theory cannot say how runs would go on, carry them on: a stage at a time, and only while there is doubt."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from gd_regression.lab.compiled.driver import fused_objective, wants_compiling
from gd_regression.lab.plan import HORIZON, SPARE_EFFORT, Plan
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.lab.train import train, train_in_stages
from gd_regression.lab.verdicts import Cause, causes, has_no_rate_left, is_held_back, is_repelled, past_known_limit
from gd_regression.second_order import Conjugate
from gd_regression.support.arrays import EPS, Array, Indices, Mask
from gd_regression.support.display import rounded

STAGES = (2, 3, 5, 10, 16, HORIZON)
"""As multiples of a run's own steps."""
PATIENCE = 5_000
"""To see a run arrive, or leave again, it is followed to this step. So a stage ends here too."""
SETTLING_STEPS = 1_000
"""Before this, a run has not shown its habits. One that scales its steps by past gradients takes half as long again."""
ERRATIC_SHARE = 5
"""An erratic run gets so many times the usual budget."""
BORDERLINE = 0.05
"""Among many rates, this share is not waited for."""


class Onward:
    """The runs of a trace, with as many stages of their future as someone has asked about."""

    def __init__(self, plan: Plan, now: Symptoms, waiting: Iterator[Trace] | None = None) -> None:
        self.plan, self.now, self.trace = plan, now, now.trace
        self._seen, self._ends, self._waiting = [now], _stage_ends(plan, len(now.trace.lr)), waiting

    @classmethod
    def trained(cls, plan: Plan, rates: Array) -> Onward:
        """Train the runs and, if they may have to go on, keep them waiting at their last step."""
        ends = _stage_ends(plan, len(rates))
        may_wait = ends and plan.schedule.is_built_in()  # another might begin otherwise in a longer run
        if not may_wait or wants_compiling(plan, len(rates)) or fused_objective(plan, len(rates)):
            return cls(plan, Symptoms(train(plan, rates)))
        stages = train_in_stages(plan, rates, ends)
        return cls(plan, Symptoms(next(stages)), stages)

    def __reduce__(self) -> tuple[Any, ...]:
        """A loop that waits in mid-run cannot be pickled."""
        return Onward, (self.plan, self.now)

    def stages(self) -> Iterator[Symptoms]:
        """The runs as they are, and then ever further on."""
        yield self.now
        for stage, end in enumerate(self._ends, 1):
            if end > _reach(self.plan, len(self.trace.lr)) and not self._is_erratic:
                return
            if stage == len(self._seen):
                # Runs that are not waiting, as after Ctrl-C, are trained again through the very same steps.
                runs = self._waiting or islice(train_in_stages(self.plan, self.trace.lr, self._ends), stage, None)
                self._waiting = None
                self._seen.append(Symptoms(next(runs)))
                self._waiting = runs
            yield self._seen[stage]

    def until(self, place: int, done: Callable[[Trace], bool]) -> Trace:
        """One run, at the first stage that answers a question, or else at the last."""
        for signs in self.stages():
            if done(trace := signs.trace.one(place)):
                break
        return trace

    def judged(self, borderline: float = 0) -> tuple[Indices, Indices]:
        """Each run's `Cause`, and the step at which it was sure. So a verdict does not depend on the run's company."""
        doubtful = np.ones(len(self.trace.lr), dtype=bool)
        why, steps = np.zeros((2, len(doubtful)), dtype=np.intp)
        for later in self.stages():
            why[doubtful], steps[doubtful] = causes(self.plan, self.now, later)[doubtful], later.trace.steps
            doubtful &= self.in_doubt(later, why)
            if doubtful.sum() <= borderline:
                break
        return why, steps

    def in_doubt(self, later: Symptoms, why: Indices) -> Mask:
        """Whether a run's verdict could still change, if it went on from this stage."""
        plan, rates = self.plan, self.trace.lr
        if not self._ends:
            return np.zeros(len(rates), dtype=bool)
        with np.errstate(all="ignore"):
            sure = (self.trace.final_gaps <= plan.tolerance) | (later.trace.overflow > 0)
            sure |= past_known_limit(plan, rates) | is_repelled(plan, rates)
            # A mean of iterates goes on moving once the rate is gone.
            sure |= has_no_rate_left(plan, later.trace) & (not plan.averages)
            return ~(sure if sure.all() or self._is_erratic else sure | self._has_shown_itself(later, why))

    def _has_shown_itself(self, later: Symptoms, why: Indices) -> Mask:
        plan, now, trace = self.plan, self.now, later.trace
        arrived = trace.final_gaps <= plan.tolerance
        lost = plan.steady & later.rising & (later.last.level > later.outset / EPS)
        grown_up = trace.steps >= SETTLING_STEPS * (1 if plan.pushes_harder() else 1.5)
        shown = arrived | lost
        if grown_up and later is not now:
            shown |= (later.late.level < now.reached / 2) & (later.near | later.closing) & ~later.thrown
        if plan.averages or not grown_up:  # a mean lags far behind its run
            return np.asarray(shown)
        return np.asarray(shown | self._is_set_in_its_ways(later, why))

    def _is_set_in_its_ways(self, later: Symptoms, why: Indices) -> Mask:
        """Whether a run is closing in, held back or circling, and will go on so. Its own record must be plainer."""
        plan, now = self.plan, self.now
        carried = later is not now
        direct = ~later.last.wandering | (carried & now.creeping)
        free = ~is_held_back(plan, now, later) | (carried and not plan.weight_decay)  # whose pull is slow to tell
        closing = later.closing & direct & free & ~later.thrown & (not plan.schedule.watches_loss)  # it may cut in
        parked = carried & np.isin(why, [Cause.SPENT, Cause.WEIGHT_DECAY]) & ~later.late.wandering
        unchanging = (plan.steady or not plan.is_open_ended) and plan.reactions.keeps_its_pace
        safe = later.near | (carried & (not plan.can_explode) & ~later.rising)
        around = later.late.crossing | (carried & ~now.spent)  # at a spent rate, drift is slow to show
        circling = unchanging & safe & around & later.late.wandering & ~later.approaching
        return np.asarray(closing | parked | circling)

    @cached_property
    def _is_erratic(self) -> bool:
        """Whether one step to come may be far longer than any so far, so that no calm stretch proves anything."""
        plan, steps = self.plan, self.plan.steps
        # These divide by a bend, which one batch or a straight stretch of the loss may all but lack.
        if plan.batches and (plan.sizes_its_steps or isinstance(plan.optimizer, Conjugate)):
            return True
        if plan.optimizer.preconditions and not (plan.problem.is_quadratic or plan.schedule.searches):
            return True
        if plan.steady:
            return False
        schedule = plan.longer(2 * steps).schedule
        multipliers = [schedule.at(step, 2 * steps) for step in range(2 * steps)]
        return max(multipliers[steps:]) > max(multipliers[:steps])


def _reach(plan: Plan, runs: int, share: float = 1) -> int:
    """How far runs may be carried. Among many, some are always in doubt, so they share a third of the budget."""
    if BORDERLINE * runs < 1:
        return plan.affordable(HORIZON * plan.steps, runs, share * SPARE_EFFORT)
    return min(HORIZON * plan.steps, int(rounded(share * SPARE_EFFORT / 3 / plan.effort(runs), 1)))


def _stage_ends(plan: Plan, runs: int) -> list[int]:
    """With one where the usual budget for a trial runs out, and a last where the larger one does."""
    if plan.exact or plan.problem.separation:
        return []
    usual, most = _reach(plan, runs), _reach(plan, runs, ERRATIC_SHARE)
    ends = {min(end, most) for end in (usual, PATIENCE, *(stage * plan.steps for stage in STAGES))}
    return sorted(end for end in ends if end >= 1.5 * plan.steps)


def causes_of_many(plan: Plan, now: Symptoms) -> Indices:
    """For a sweep: only the rates that their own record leaves in doubt are carried on."""
    why = causes(plan, now)
    doubtful = np.flatnonzero(Onward(plan, now).in_doubt(now, why))
    if len(doubtful) > (borderline := BORDERLINE * len(why)):
        why[doubtful], _ = Onward(plan, Symptoms(now.trace.only(doubtful))).judged(borderline)
    return why
