"""A quick sweep: how limits and named rates are measured where theory cannot give them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.scan import Scan, scan, stretches
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import train
from gd_regression.lab.verdicts import Cause
from gd_regression.support.arrays import Array, Mask

RATES_PER_DECADE = 6
MOST_RATES = 60
CHECKPOINTS = 400
SAMPLE_ROWS = 1_000
TRIAL_STEPS = 2_000


def rounded(rate: float, digits: int = 3) -> float:
    """A rate that can be retyped."""
    return float(f"{rate:.{digits}g}")


def rate_span(plan: Plan) -> tuple[float, float]:
    """Rates from too low to arrive to too high to settle."""
    problem = plan.problem
    stable = 2 / problem.valley.stiffest
    if plan.batches and problem.loss.summed:
        stable *= len(problem.data) / plan.batches.size
    if plan.can_explode and problem.loss.quadratic:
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
        problem, rows = self.full.problem, len(self.full.problem.data)
        size = max(SAMPLE_ROWS, 20 * problem.data.recipe.size, 2 * self.full.batches.size if self.full.batches else 0)
        if problem.loss.quadratic or problem.loss.summed or rows < 2 * size:
            return self.full
        return replace(self.full, problem=replace(problem, data=problem.data.sample(size)))

    @cached_property
    def rates(self) -> Array:
        low, high = rate_span(self.plan)
        count = min(int(RATES_PER_DECADE * np.log10(high / low)) + 1, MOST_RATES)
        return np.array([rounded(rate, 2) for rate in np.geomspace(low, high, count)])

    @cached_property
    def scan(self) -> Scan:
        return scan(self.plan, self.rates, CHECKPOINTS)

    @cached_property
    def limit(self) -> float | None:
        """None if no rate diverges."""
        if not (self.plan.can_explode or self.plan.weight_decay):
            return None
        # At a constant rate, a short trial tells growth from decay as well as a long one.
        if self.full.steady and self.full.steps > TRIAL_STEPS:
            return Probe(replace(self.full, steps=TRIAL_STEPS)).limit
        return measured_limit(self.plan, self.rates, self.scan.past_limit(self.plan.steady), rounds=2)

    @cached_property
    def good(self) -> int:
        """The place of a rate well inside those that arrive or, if none does, of the one that ends closest."""
        arrived = self.scan.causes == Cause.ARRIVED
        # A schedule can bring a run back from a blow-up, but no one would call that rate good.
        found = stretches(np.flatnonzero(arrived & self.scan.calm)) or stretches(np.flatnonzero(arrived))
        widest = max(found, key=len, default=[np.lexsort((self.scan.closeness, ~self.scan.calm))[0]])
        return int(widest[(len(widest) - 1) // 2])

    @property
    def outcome(self) -> Cause:
        """How the good rate ended."""
        return Cause(self.scan.causes[self.good])

    def named(self, name: str) -> float:
        rates, causes, good = self.rates, self.scan.causes, float(self.rates[self.good])
        if name == "small":
            far = self.scan.gaps > np.sqrt(
                self.plan.start_gap * max(self.scan.closeness[self.good], self.plan.tolerance)
            )
            short = far & np.isin(causes, [Cause.ON_ITS_WAY, Cause.SPENT]) & (rates < good / 5)
            return float(max(rates[short], default=rounded(good / 100)))
        if name == "zigzag":
            overshoot = self.named("overshoot")
            arrived = (causes == Cause.ARRIVED) & (rates > good) & (rates < min(overshoot, 10 * good))
            return float(max(rates[arrived], default=rounded(min(3 * good, np.sqrt(good * overshoot)), 2)))
        if name == "overshoot":
            wild = (causes != Cause.ARRIVED) & (self.scan.closeness > 0.2 * self.plan.start_gap)
            too_high = (causes == Cause.GROWING) & (rates > 1.02 * self.limit) if self.limit else wild
            return float(min(rates[too_high & (rates > good)], default=rates[-1]))
        return good
