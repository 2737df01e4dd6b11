"""The runs behind the slider: one plan at some forty rates, under each of a few optimizers, for a bounded effort."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gd_regression.lab.curvature import Curvature
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Run
from gd_regression.lab.scan import Scan, rate_span
from gd_regression.lab.sweeps.sweep import Sweep
from gd_regression.lab.train import train
from gd_regression.optimizers import GD, Adam, Momentum
from gd_regression.support.arrays import Array
from gd_regression.support.display import number, rounded

USUAL_OPTIMIZERS = (GD(), Momentum(), Adam())
MOST_OPTIMIZERS = 6
RATES = 40
EFFORT = 8e8
STEP_EFFORT = 20_000
"""Effort is counted in operations on one number. Python's own part in a step is worth about this many."""
FEWEST_STEPS = 10
FIRST_STEPS = 60
"""A zig-zag is looked for in these."""


@dataclass(frozen=True, eq=False)
class Stops:
    """A small sweep that keeps its paths."""

    sweep: Sweep
    runs: list[Run]

    @classmethod
    def of(cls, plan: Plan, also: Sequence[float]) -> Self:
        """Rates from far too low to too high, closest together around the limit, with those in `also` among them."""
        curvature = Curvature(plan)
        if curvature.limit:
            shares = np.append(np.geomspace(1e-3, 0.2, 14, endpoint=False), np.linspace(0.2, 1.2, RATES - 14) + 0.01)
            usual = [rounded(share * curvature.limit) for share in shares]
        else:
            usual = [rounded(rate, 2) for rate in np.geomspace(*rate_span(plan), RATES)]
        trace = train(plan, np.union1d(usual, also))
        sweep = Sweep(str(plan.optimizer), curvature, trace.lr, [plan], Scan.stacked([Scan.of(plan, trace)]))
        diagnosis = Diagnosis(curvature, trace)
        return cls(sweep, [Run(f"{sweep.name} at {number(lr)}", diagnosis, at) for at, lr in enumerate(trace.lr)])

    @property
    def plan(self) -> Plan:
        return self.sweep.plan

    @property
    def rates(self) -> Array:
        return self.sweep.rates

    @property
    def best(self) -> int:
        return self.sweep.best

    def landmarks(self) -> list[tuple[str, float, bool]]:
        """What begins at which rate, and whether that was measured."""
        curvature = self.sweep.curvature
        zigzag, limit = curvature.zigzag or self._measured_zigzag(), curvature.limit
        found = [("zig-zags", zigzag, not curvature.zigzag)] if zigzag and zigzag < (limit or np.inf) else []
        return found + ([("diverges", limit, curvature.measured)] if limit else [])

    def outcomes(self) -> list[str]:
        """A sentence for each run. Full advice would cost more than the training."""
        due = self.sweep.predicted_steps if self.plan.exact else np.full(len(self.rates), np.inf)
        return list(map(_outcome, self.runs, self.sweep.arrivals, np.asarray(due)))

    def _measured_zigzag(self) -> float | None:
        """The rate from which on every run makes three sharp and visible turns within six steps."""
        plan, trace = self.plan, self.runs[0].diagnosis.trace
        with np.errstate(all="ignore"):
            jumps = np.diff(plan.problem.offsets(trace.trained[:FIRST_STEPS]), axis=0) / plan.problem.data.y_scale
            turns = (jumps[1:] * jumps[:-1]).sum(axis=1) < -((0.02 * plan.start_gap) ** 2)
        so_far = np.cumsum(np.pad(turns, ((6, 0), (0, 0))), axis=0)
        zigzags = (so_far[6:] - so_far[:-6] >= 3).any(axis=0) | (trace.overflow > 0)
        if not zigzags[-1] or zigzags.all():
            return None
        return float(self.rates[len(zigzags) - zigzags[::-1].argmin()])


def slider_stops(runs: Sequence[Run]) -> list[Stops]:
    """The first run's plan under the runs' own optimizers and the usual ones.

    Where that would take too long it trains on a sample of the rows, then for fewer steps, and at worst not at all.
    """
    first = runs[0].plan
    sampled = first.sampled
    optimizers = {str(each): each for each in (*(run.plan.optimizer for run in runs), *USUAL_OPTIMIZERS)}
    # Compiling the loop for each optimizer would take longer than these short runs.
    plans = [sampled.changed(optimizer=each, driver="numpy") for each in optimizers.values()][:MOST_OPTIMIZERS]
    while len(plans) > 1 and sum(map(_step_effort, plans)) * min(first.steps, 1_000) > EFFORT:
        plans.pop()
    steps = min(first.steps, int(rounded(EFFORT / sum(map(_step_effort, plans)), 1)))
    if steps < min(first.steps, FEWEST_STEPS):
        return []

    def own_rates(plan: Plan) -> list[float]:
        return [run.lr for run in runs if str(run.plan.optimizer) == str(plan.optimizer) and run.scale == runs[0].scale]

    return [Stops.of(plan.changed(steps=steps), own_rates(plan)) for plan in plans]


def _step_effort(plan: Plan) -> float:
    """Of one step at all the rates. A limit that has to be measured takes three more trainings."""
    rows, size = plan.batches.size if plan.batches else len(plan.objective.target), len(plan.origin)
    if plan.schedule.watches_loss:
        rows += len(plan.objective.target) // (plan.batches.per_epoch(len(plan.problem.data)) if plan.batches else 1)
    python = STEP_EFFORT * (1 + bool(plan.batches)) * (1 if plan.elementwise else RATES)
    effort = python + RATES * (rows * (3 + size / 5) + size * (30 + size / 5))
    return effort * (4 if Curvature(plan).measured and plan.can_explode else 1)


def _outcome(run: Run, arrival: float, due: float) -> str:
    gap = number(run.gap, 2)
    if run.verdict == "converged":
        return f"Arrives by step {arrival:,.0f}." if arrival else "Starts at the answer."
    if run.verdict == "diverged":
        return "The error keeps growing, and more steps would only make it worse."
    state = {"slow": "Still on its way", "oscillating": "Still jumping across the minimum"}
    needs = f"; it would arrive at about step {number(due, 3)}" if run.steps < due < np.inf else ""
    return f"{state.get(run.verdict, 'No longer approaching')}, at a gap of {gap}{needs}."
