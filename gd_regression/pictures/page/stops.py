"""The runs behind the slider: one plan at some thirty rates, under each of a few optimizers, for a bounded effort."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gd_regression.lab.advice.words import Words
from gd_regression.lab.curvature import MEASURED_STEPS, TRIAL_STEPS, Curvature
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.pairs import clash
from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Run
from gd_regression.lab.scan import rate_span
from gd_regression.optimizers import GD, Adam, Momentum
from gd_regression.support.arrays import Array
from gd_regression.support.display import number, rounded

USUAL_OPTIMIZERS = (GD(), Momentum(), Adam())
MOST_OPTIMIZERS = 6
RATES = 32
EFFORT = 8e8
"""For the whole slider, as `Plan.effort` counts it."""
FEWEST_STEPS = 10


@dataclass(frozen=True, eq=False)
class Stops:
    """A small sweep that keeps its paths."""

    diagnosis: Diagnosis

    @classmethod
    def of(cls, plan: Plan, also: Sequence[float]) -> Self:
        """Rates from far too low to too high, closest together around the limit, with those in `also` among them."""
        curvature = Curvature(plan)
        if curvature.limit:
            top = 2.0 if plan.floor_limit else 1.08  # a bounce widens slowly, and a blow-up at once
            shares = np.append(np.geomspace(1e-3, 0.2, 9, endpoint=False), np.linspace(0.2, top, RATES - 9) + 0.01)
            usual = [rounded(share * curvature.limit) for share in shares]
        else:
            usual = [rounded(rate, 2) for rate in np.geomspace(*rate_span(plan), RATES)]
        return cls(Diagnosis.trained(curvature, np.union1d(usual, also)))

    @property
    def plan(self) -> Plan:
        return self.diagnosis.plan

    @property
    def rates(self) -> Array:
        return self.diagnosis.trace.lr

    @cached_property
    def runs(self) -> list[Run]:
        return [Run(f"{self.plan.optimizer} at {number(lr)}", self.diagnosis, at) for at, lr in enumerate(self.rates)]

    @cached_property
    def arrivals(self) -> Array:
        """Infinite for a run that did not converge."""
        arrived = [run.verdict == "converged" for run in self.runs]
        return np.where(arrived, self.diagnosis.trace.arrivals(self.plan.tolerance), np.inf)

    @cached_property
    def merits(self) -> Array:
        """From 0 to 1: how far each run closes its gap, on a log scale, and on top of that how soon it arrives."""
        plan, soonest = self.plan, self.arrivals.min()
        start = max(plan.start_gap, 2 * plan.tolerance)
        closed = np.log(start / np.clip(self.diagnosis.trace.final_gaps, plan.tolerance, start))
        speed = (soonest + 1) / (self.arrivals + 1) if soonest < np.inf else 0.0
        merits = closed / (closed.max() or 1) + speed
        return np.asarray(merits / (merits.max() or 1))

    @property
    def best(self) -> int:
        return int(self.merits.argmax())

    def landmarks(self) -> list[tuple[str, float, bool]]:
        """What begins at which rate, and whether that was measured."""
        curvature = self.diagnosis.curvature
        beyond = "bounces" if self.plan.floor_limit else "diverges"
        found = [("zig-zags", curvature.zigzag, False), ("may climb", curvature.safe, False)]
        found.append((beyond, curvature.limit, curvature.measured))
        return [(what, rate, measured) for what, rate, measured in found if rate]

    def outcomes(self) -> list[str]:
        """A sentence for each run. Full advice would cost more than the training."""
        plan = self.plan
        due = plan.theory.arrivals(self.rates, plan.tolerance) if plan.exact else np.full(len(self.rates), np.inf)
        return list(map(_outcome, self.runs, self.arrivals, due, strict=True))


def slider_stops(runs: Sequence[Run]) -> list[Stops]:
    """The first run's plan under the runs' own optimizers and the usual ones.

    Where that would take too long it trains on a sample of the rows, then for fewer steps, and at worst not at all.
    """
    first = runs[0].plan
    if first.problem.separation:  # no rate arrives, so none is better
        return []
    if first.options.early_stop:  # the slider is about rates, so its runs go on to their end
        options = first.options.changed(early_stop=False)
        first = Plan(options.problem(first.problem.data), options, first.start)
    sampled = first.sampled
    optimizers = {str(each): each for each in (*(run.plan.optimizer for run in runs), *USUAL_OPTIMIZERS)}
    # Compiling the loop for each optimizer would take longer than these short runs.
    plans = [sampled.changed(optimizer=each, driver="numpy") for each in optimizers.values()][:MOST_OPTIMIZERS]
    if not (plans := [plan for plan in plans if not clash(plan.options.changed(lr=("good",)))]):
        return []
    while len(plans) > 1 and sum(map(_step_effort, plans)) * min(first.steps, 1_000) > EFFORT:
        plans.pop()
    affordable = int(rounded(EFFORT / sum(map(_step_effort, plans)), 1))
    if affordable < min(first.steps, FEWEST_STEPS):
        return []

    peers = [run for run in runs if run.scale == runs[0].scale and run.problem.shares_minimum(first.problem)]

    def stops(plan: Plan) -> Stops:
        own = [run for run in peers if str(run.plan.optimizer) == str(plan.optimizer)]
        steps = own[0].steps if own else max(first.steps, _fair_steps(plan))
        steps = min(steps, affordable)
        in_epochs = plan.options.epochs and plan.epoch <= affordable
        length = {"epochs": max(steps // plan.epoch, 1)} if in_epochs else {"steps": steps}
        return Stops.of(plan.changed(**length), [run.lr for run in own])

    return list(map(stops, plans))


def _fair_steps(plan: Plan) -> int:
    """About what `run` would give this optimizer by itself. A schedule is shaped to its length, so it gets no more."""
    if not plan.steady:
        return 0
    return min(Curvature(plan).default_steps(), TRIAL_STEPS) if plan.exact else MEASURED_STEPS


def _step_effort(plan: Plan) -> float:
    """Of one step at all the rates. A limit that has to be measured takes three more trainings."""
    return plan.effort(RATES) * (4 if Curvature(plan).measured and plan.can_explode else 1)


def _outcome(run: Run, arrival: float, due: float) -> str:
    gap = number(run.gap, 2)
    if run.verdict == "converged":
        return f"Arrives by step {arrival:,.0f}." if arrival else "Starts at the answer."
    if run.verdict == "diverged":
        return f"The error {Words(run.diagnosis, run.place).fate()}."
    state = {"slow": "Still on its way", "oscillating": "Still jumping across the minimum"}
    needs = f"; it would arrive at about step {number(due, 3)}" if run.steps < due < np.inf else ""
    return f"{state.get(run.verdict, 'More steps gain little')}, at a gap of {gap}{needs}."
