"""Find options under which a run arrives. Each is run before it is offered, unless theory gives its whole path.

The search climbs a short ladder, and changes as little as it can: more steps, another rate, scaling, a decaying rate,
and only then the optimizer. The loss and its penalty stay, unless they have no minimum.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, Literal

import numpy as np

from gd_regression.lab.curvature import MEASURED_STEPS, MOST_STEPS, Curvature
from gd_regression.lab.onward import PATIENCE, Onward
from gd_regression.lab.options import Options, usual_schedule
from gd_regression.lab.plan import Plan
from gd_regression.lab.scan import rate_span
from gd_regression.lab.selection.stopping import train_and_stop
from gd_regression.lab.self_tuned import tuned_run
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace, round_steps
from gd_regression.lab.train import train
from gd_regression.lab.verdicts import Cause, Verdict
from gd_regression.optimizers import GD
from gd_regression.schedules import Constant, Cosine, Exponential
from gd_regression.searches import Backtracking, Exact
from gd_regression.support.display import Block, Facts, Shown, number, rounded
from gd_regression.support.spelling import as_flags, plain

SHORT, LONG = 250, 4_000
"""The lengths of a first trial, which is enough for a round bowl, and of the longest."""
ROUND = 30
"""A valley with a condition number below this is not worth scaling."""


@dataclass(frozen=True, eq=False, repr=False)
class Remedy(Shown):
    """`descend(data, **options)` is the advised run, and `verdict` and `gap` are what it gives."""

    settled: Options
    verdict: Verdict | Literal["stopped"]
    gap: float

    @property
    def options(self) -> dict[str, Any]:
        selection = self.settled.selection
        return self.settled.keywords() | (selection.again(self.settled.penalty) if selection else {})

    @property
    def arrives(self) -> bool:
        return self.verdict == "converged"

    def flags(self, instead_of: Options) -> str:
        """What to type in place of a run's own options. A rate always goes with its scale and its length."""
        always = ["lr", "steps", "epochs", *["scale"] * (self.settled.scale != "none")]
        # Conjugate gradient brings a schedule with it, so beside another optimizer an unchanged one must be said.
        if usual_schedule(self.settled.optimizer) != usual_schedule(instead_of.optimizer):
            always.append("schedule")
        kept = {*always, *self.settled.keywords(against=instead_of)}
        return as_flags({key: value for key, value in self.options.items() if key in kept})

    def to_dict(self) -> dict[str, Any]:
        return {"options": plain(self.options), "verdict": self.verdict, "gap": self.gap}

    def blocks(self) -> list[Block]:
        return [Facts([("Remedy", self.settled.flags()), ("Gives", f"{self.verdict}, gap {number(self.gap, 2)}")])]


@dataclass(frozen=True, eq=False)
class Ladder:
    """The remedies for the runs of one plan. All but more steps are the same for each run, and are found once."""

    curvature: Curvature

    @property
    def plan(self) -> Plan:
        return self.curvature.plan

    def remedy(self, later: Trace, due: float, gap: float, alone: bool) -> Remedy | None:
        """For a run that ends at this gap, and would arrive at step `due`. None if nothing tried does better.

        `later` is the run carried on. If it was trained `alone`, then it rounded just as its remedy will.
        """
        plan, lr = self.plan, float(later.lr[0])
        if plan.options.early_stop:
            return self._stopping
        in_reach = plan.is_open_ended and plan.steps < due <= self._most_steps
        if in_reach and (longer := _arriving(plan, lr, due, later if alone else None)).arrives:
            return longer
        closer = (each for each in self._best_efforts() if each and (each.arrives or each.gap < gap))
        best = next((each for each in closer if each.verdict != "diverged"), None)
        patient = plan.is_open_ended and later.steps > plan.steps
        if best and patient and not best.arrives and Symptoms(later).last.level[0] < best.gap:
            best = min(best, _tried(_lasting(plan, later.steps), lr), key=lambda each: each.gap)
        if best and plan.options.epochs and best.settled.steps:  # on all the rows, where a step is an epoch
            return replace(best, settled=best.settled.changed(epochs=best.settled.steps))
        return best

    @cached_property
    def _stopping(self) -> Remedy | None:
        """Such a run is not meant to arrive, and its route decides its result. So only the rate is changed."""
        lr = self.curvature.rate("good")
        trace, (stop,) = train_and_stop(self.plan, np.array([lr]))
        settled = self.plan.options.changed(lr=(lr,), name=None)
        return Remedy(settled, "stopped", float(trace.final_gaps[0])) if stop else None

    def _best_efforts(self) -> Iterator[Remedy | None]:
        if self.plan.batches:
            yield self._through_noise
            yield self._far_through_noise
        yield self._on_all_rows

    @cached_property
    def _most_steps(self) -> int:
        """Theory costs nothing, but a user would still have to wait."""
        return max(MOST_STEPS, 2 * self.plan.steps) if _is_known(self.plan) else self.plan.affordable(MOST_STEPS)

    @cached_property
    def _through_noise(self) -> Remedy:
        """Batches never quite arrive, but they can be taken as far as they go in the time."""
        plan, trial = self._quieted(max(self.plan.steps, MEASURED_STEPS)), _trial(self._quieted(MEASURED_STEPS), 12)
        # Steps beyond the trial's are shared between going further and a lower rate, which has less noise.
        lr = trial.lr[Symptoms(trial).last.level.argmin()] * (trial.steps / plan.steps) ** 0.5
        return _tried(plan, rounded(lr, 2))

    @cached_property
    def _far_through_noise(self) -> Remedy | None:
        plan, (lr,) = self._quieted(max(2 * self.plan.steps, PATIENCE)), self._through_noise.settled.lr
        return _tried(plan, float(lr)) if plan.steps > self.plan.steps else None

    def _quieted(self, steps: int) -> Plan:
        """Decay the rate to nothing or, for a user who averages, average the second half."""
        averages = self.plan.options.average_from
        plan = self._scaled.changed(schedule=Constant() if averages else Cosine())
        plan = _lasting(plan, plan.affordable(steps))
        return plan.changed(average_from=plan.steps // 2) if averages else plan

    @cached_property
    def _on_all_rows(self) -> Remedy | None:
        """The first rung that arrives, or else the closest."""
        if self.plan.batches:  # the size is given, so that it can replace the user's
            return Ladder(Curvature(self.plan.changed(batch_size=len(self.plan.problem.data))))._on_all_rows
        tried = []
        for remedy in self._rungs():
            if remedy.arrives:
                return remedy
            tried.append(remedy)
        return min(tried, key=lambda each: each.gap)

    def _rungs(self) -> Iterator[Remedy]:
        plan, scaled = self._undecayed, self._scaled
        if plan.sizes_its_steps:
            yield from self._by_the_book(plan)
        if plan.settles or not plan.steady:
            unchanged = plan is self.plan and (plan.exact or plan.steps >= MEASURED_STEPS)  # its rates may be known
            yield from self._at_another_rate(self.curvature if unchanged else _curvature(plan, MEASURED_STEPS))
            if scaled.problem is not plan.problem:
                yield from self._at_another_rate(_curvature(scaled, SHORT))
        roundest = scaled.changed(scale=plan.problem.scales[-1])
        for decaying, steps in ((scaled, MEASURED_STEPS), (roundest, LONG)):
            yield from self._decayed(decaying, decaying.affordable(steps))
        tuned = tuned_run(roundest.changed(steps=roundest.affordable(MOST_STEPS)))
        yield _outcome(Onward(tuned.plan, Symptoms(tuned.trace)))

    def _by_the_book(self, plan: Plan) -> Iterator[Remedy]:
        """A rate of 1, for a method that sizes its own steps; and if Newton overshoots, a search to hold it back."""
        searches = [] if plan.schedule.searches else [Backtracking(), Exact()]
        for schedule in (plan.schedule, *searches):
            trial = _curvature(plan.changed(schedule=schedule), SHORT)
            if trial.textbook_arrival < np.inf:
                yield _arriving(trial.plan, 1.0, trial.textbook_arrival)

    def _at_another_rate(self, curvature: Curvature) -> Iterator[Remedy]:
        """Only a rate that is known to arrive is worth a run of its own."""
        plan = curvature.plan
        if plan.exact:
            rates = [curvature.rate("good"), rounded(0.98 * float(curvature.fastest or 0))]
            dues = [plan.arrival(rate) for rate in rates]
        else:
            brief = curvature.brief
            plan, rates, dues = brief.plan, [float(brief.tried[brief.good])], [brief.scan.arrivals[brief.good]]
        yield from (_arriving(plan, *each) for each in zip(rates, dues, strict=True) if each[1] <= self._most_steps)

    def _decayed(self, plan: Plan, steps: int) -> Iterator[Remedy]:
        """Shrink the steps steadily, from the size of the data to below the tolerance."""
        gamma = round(1 - rounded(1 - min(plan.tolerance / 10, 0.01) ** (1 / steps), 2), 12)
        plan = plan.changed(schedule=Exponential(gamma=gamma), steps=steps)
        trace = _trial(plan, 10)
        arrivals = trace.arrivals(plan.tolerance)
        best = np.lexsort((np.nan_to_num(trace.final_gaps, nan=np.inf), arrivals))[0]
        if np.isfinite(arrivals[best]) or steps > MEASURED_STEPS:
            yield _arriving(plan, float(trace.lr[best]), min(arrivals[best], steps))

    @cached_property
    def _undecayed(self) -> Plan:
        """Weight decay has a destination of its own, and an average never forgets where it began."""
        plan = self.plan.changed(average_from=0) if self.plan.options.average_from else self.plan
        return plan.changed(optimizer=plan.optimizer.changed(weight_decay=0.0)) if plan.weight_decay else plan

    @cached_property
    def _scaled(self) -> Plan:
        """Under the mildest scale that makes the valley nearly round."""
        plan, scales = self._undecayed, self.plan.problem.scales
        *milder, strongest = (plan.changed(scale=scale) for scale in scales[scales.index(plan.problem.scale) :])
        return next((each for each in milder if each.problem.valley.condition_number < ROUND), strongest)


def _is_known(plan: Plan) -> bool:
    """With momentum, theory only bounds the gap."""
    return plan.exact and type(plan.optimizer) is GD and not Curvature(plan).lost_in_rounding


def _curvature(plan: Plan, steps: int) -> Curvature:
    return Curvature(_lasting(plan, plan.affordable(steps)))


def _trial(plan: Plan, count: int) -> Trace:
    """A few rates side by side, on a sample of the rows if they are many."""
    sampled = plan.sampled
    low, high = rate_span(sampled)
    return train(sampled, np.array([rounded(rate, 2) for rate in np.geomspace(10 * low, high, count)]), 200)


def _arriving(plan: Plan, lr: float, due: float, seen: Trace | None = None) -> Remedy:
    """The run that should arrive at step `due`, with its steps rounded up. It may have been `seen` to get there."""
    if plan.is_open_ended:
        counts = round_steps(int(2 * due) + 10)
        plan = _lasting(plan, int(counts[np.searchsorted(counts, due * (1 if _is_known(plan) else 1.02))]))
    gap = np.inf
    if _is_known(plan) and plan.tolerance > 100 * plan.problem.resolution:
        gap = float(plan.theory.gaps(np.array([lr]), plan.steps)[0])
    elif seen and plan.steps in seen.recorded:
        gap = float(seen.gaps[np.searchsorted(seen.recorded, plan.steps), 0])
    if gap < 0.999 * plan.tolerance:
        return Remedy(plan.options.changed(lr=(lr,), name=None), "converged", gap)
    return _tried(plan, lr)


def _lasting(plan: Plan, steps: int) -> Plan:
    """At least so many steps, counted in epochs if the user counts in them."""
    return plan.changed(epochs=ceil(steps / plan.epoch)) if plan.options.epochs else plan.changed(steps=steps)


def _tried(plan: Plan, lr: float) -> Remedy:
    return _outcome(Onward.trained(plan, np.array([lr])))


def _outcome(run: Onward) -> Remedy:
    (cause,), _ = run.judged()
    settled = run.plan.options.changed(lr=(float(run.trace.lr[0]),), name=None)
    return Remedy(settled, Cause(cause).verdict, float(run.trace.final_gaps[0]))
