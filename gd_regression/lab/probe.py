"""A quick sweep: how limits and named rates are measured where theory cannot give them."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.exact.goal import Goal
from gd_regression.lab.plan import Plan
from gd_regression.lab.problem import Problem
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace, train
from gd_regression.lab.verdicts import Cause, causes
from gd_regression.support.arrays import Array, Indices, Mask

RATES_PER_DECADE = 6
MOST_RATES = 60
CHECKPOINTS = 400
SAMPLE_ROWS = 1_000


def rounded(rate: float, digits: int = 3) -> float:
    """A rate that can be retyped."""
    return float(f"{rate:.{digits}g}")


def rate_span(plan: Plan) -> tuple[float, float]:
    """Rates from too low to arrive to too high to settle."""
    problem = plan.problem
    stable = 2 / problem.valley.stiffest
    if plan.batches and problem.goal.loss.summed:
        stable *= len(problem.data) / plan.batches.size
    if plan.can_explode and problem.goal.loss.quadratic:
        return 1e-4 * stable, (10 if plan.steady else 100) * stable
    # Bounded steps care about the distance to go, not the curvature. `leap` would cover it in one step.
    params = plan.origin
    with np.errstate(all="ignore"):
        direction, _ = plan.optimizer.direction(
            problem.objective.gradient(params), params, plan.optimizer.start(params), 1
        )
        leap = float(np.linalg.norm(problem.best - params) / np.linalg.norm(direction))
    leap = leap if 0 < leap < np.inf and plan.start_gap > plan.tolerance else stable
    if plan.pushes_harder(step=1):
        return float(min(1e-5 * leap, 1e-3 * stable)), float(max(30 * leap, 30 * stable))
    return float(1e-5 * leap), float(100 * leap)


def measured_limit(plan: Plan, rates: Array, growing: Mask, rounds: int = 3) -> float | None:
    """Where runs begin to grow, judged by their records alone, and narrowed by repeated subdivision."""
    if not growing[-1] or growing.all():
        return None
    edge = len(rates) - int(growing[::-1].argmin())
    low, high = rates[edge - 1], rates[edge]
    for _ in range(rounds):
        between = np.geomspace(low, high, 9)
        with np.errstate(all="ignore"):
            grows = Symptoms(train(plan, between[1:-1], CHECKPOINTS)).growing
        edge = 1 + int(np.append(grows, True).argmax())
        low, high = between[edge - 1], between[edge]
    return float(np.sqrt(low * high))


@dataclass(frozen=True, eq=False)
class Probe:
    full: Plan

    @cached_property
    def plan(self) -> Plan:
        """The plan on a sample of the rows, if every step or verdict would otherwise go through very many."""
        goal, rows = self.full.problem.goal, len(self.full.problem.data)
        size = max(SAMPLE_ROWS, 20 * goal.data.recipe.size, 2 * self.full.batches.size if self.full.batches else 0)
        if goal.loss.quadratic or goal.loss.summed or rows < 2 * size:
            return self.full
        # The sample keeps the whole data's factor, so that it is scaled exactly as the real runs will be.
        sample = copy(goal.data)
        sample.points = goal.data.points.take(np.random.default_rng(0).choice(rows, size, replace=False))
        sample.factor = goal.data.factor * np.sqrt(size / rows)
        return replace(self.full, problem=Problem(Goal(sample, goal.loss, goal.ridge), self.full.problem.scale))

    @cached_property
    def trace(self) -> Trace:
        low, high = rate_span(self.plan)
        count = min(int(RATES_PER_DECADE * np.log10(high / low)) + 1, MOST_RATES)
        return train(self.plan, np.array([rounded(rate, 2) for rate in np.geomspace(low, high, count)]), CHECKPOINTS)

    @cached_property
    def causes(self) -> Indices:
        return causes(self.trace)

    @cached_property
    def limit(self) -> float | None:
        """None if no rate diverges."""
        if not (self.plan.can_explode or self.plan.optimizer.settings.get("weight_decay")):
            return None
        return measured_limit(self.plan, self.trace.rates, self.causes == Cause.GROWING, rounds=2)

    @cached_property
    def good(self) -> int:
        """The place of a rate well inside those that arrive or, if none does, of the one that ends closest."""
        # A schedule can bring a run back from a blow-up, but no one would call that rate good.
        calm = self.trace.gaps.max(axis=0) <= 10 * max(self.plan.start_gap, 1)
        arrived = np.flatnonzero((self.causes == Cause.ARRIVED) & calm)
        arrived = arrived if len(arrived) else np.flatnonzero(self.causes == Cause.ARRIVED)
        if len(arrived):
            stretch = max(np.split(arrived, np.flatnonzero(np.diff(arrived) > 1) + 1), key=len)
            return int(stretch[(len(stretch) - 1) // 2])
        return int(self.closeness.argmin())

    @cached_property
    def closeness(self) -> Array:
        """The gap at the end. Where it scatters, a typical late value, since one lucky step does not repeat."""
        with np.errstate(all="ignore"):
            late = np.median(self.trace.gaps[self.trace.recorded >= 0.95 * self.plan.steps], axis=0)
        scatters = np.isin(self.causes, [Cause.NOISE, Cause.JUMPING])
        return np.where(self.causes == Cause.GROWING, np.inf, np.where(scatters, late, self.trace.final_gaps))

    @property
    def arrives(self) -> bool:
        return bool(self.causes[self.good] == Cause.ARRIVED)

    def named(self, name: str) -> float:
        rates, good = self.trace.rates, self.good
        lower, higher = np.arange(len(rates)) < good, np.arange(len(rates)) > good
        if name == "small":
            far = self.trace.final_gaps > np.sqrt(self.plan.start_gap * self.closeness[good].clip(self.plan.tolerance))
            short = lower & far & np.isin(self.causes, [Cause.ON_ITS_WAY, Cause.SPENT]) & (rates < rates[good] / 5)
            return float(rates[short][-1]) if short.any() else rounded(rates[good] / 100)
        if self.limit:
            overshoot = min(rates[(rates > 1.02 * self.limit) & (self.causes == Cause.GROWING)], default=rates[-1])
        else:
            wild = higher & (self.causes != Cause.ARRIVED) & (self.closeness > 0.2 * self.plan.start_gap)
            overshoot = min(rates[wild], default=rates[-1])
        if name == "zigzag":
            arrived = rates[higher & (self.causes == Cause.ARRIVED) & (rates < min(overshoot, 10 * rates[good]))]
            return float(max(arrived, default=rounded(min(3 * rates[good], np.sqrt(rates[good] * overshoot)), 2)))
        return float(overshoot if name == "overshoot" else rates[good])
