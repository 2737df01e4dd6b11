"""Train very many runs, a chunk at a time, and keep a few numbers about each in place of its path."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import MOST_CHECKPOINTS, Trace
from gd_regression.lab.train import train
from gd_regression.lab.verdicts import VERDICTS, Cause, Verdict, causes, growing
from gd_regression.support.arrays import Array, Indices, Mask
from gd_regression.support.progress import progress

CHUNK_NUMBERS = 4_000_000
"""How much history is in hand at once."""
FEWEST_IN_CHUNK = 64
CHECKPOINTS = 400
"""Enough to judge a run that no one will look at."""
SCAN_EFFORT = 5e9
FEWEST_RATES = 24
MOST_BANDS = 7
CONVERGED, DIVERGED = VERDICTS.index("converged"), VERDICTS.index("diverged")

Judge = Callable[[Plan, Symptoms], Indices]
"""Gives each run its `Cause`. By default, from its own record alone."""


class Scan(NamedTuple):
    """What became of each run. The rates lie along the last axis."""

    causes: Indices
    gaps: Array
    """The final gap."""
    closeness: Array
    """The same, but a typical late value where the gap scatters, and infinite for a run that diverged."""
    arrivals: Array
    """The step at which the run arrived; infinite if it did not."""
    passes: Array
    """The same in passes over the data."""
    growing: Mask
    """Whether the run's own record shows it growing, whatever theory says."""
    calm: Mask
    """Whether it stayed near the data on its way. A schedule can bring a run back from a blow-up."""

    @classmethod
    def of(cls, plan: Plan, trace: Trace, judge: Judge) -> Scan:
        signs = Symptoms(trace)
        why = judge(plan, signs)
        with np.errstate(all="ignore"):
            late = np.median(trace.gaps[trace.recorded >= 0.95 * plan.steps], axis=0)
            scatters = np.isin(why, [Cause.NOISE, Cause.JUMPING, Cause.OFF_CENTRE]) & (late > plan.tolerance)
            closeness = np.where(scatters, late, trace.final_gaps)
            grows = growing(plan, signs)
        arrivals = np.where(why == Cause.ARRIVED, trace.arrivals(plan.tolerance), np.inf)
        calm = trace.gaps.max(axis=0) <= 10 * max(plan.start_gap, 1)
        closeness = np.where(why == Cause.GROWING, np.inf, closeness)
        return cls(why, trace.final_gaps, closeness, arrivals, plan.passes(trace, arrivals), grows, calm)

    @classmethod
    def stacked(cls, scans: Iterable[Scan]) -> Scan:
        """A row for each scan."""
        return cls._make(np.stack(field) for field in zip(*scans, strict=True))

    @property
    def codes(self) -> Indices:
        """Each verdict's place in `VERDICTS`."""
        return np.asarray(np.array([VERDICTS.index(cause.verdict) for cause in sorted(Cause)])[self.causes])

    def past_limit(self, steady: bool) -> Mask:
        """A schedule can rescue a stray rate far beyond the first that diverges, which should not move the limit."""
        return self.growing if steady else np.logical_or.accumulate(self.causes == Cause.GROWING, axis=-1)

    def costs(self, plans: Sequence[Plan]) -> Array:
        """One scale for all runs: those that arrive, by their steps, and then the others, by how close they end."""
        spent, most = self.arrivals, float(max(plan.steps for plan in plans))
        if plans[0].schedule.searches:  # a higher rate may save steps and yet take more looks
            spent, most = self.passes, self.passes[self.passes < np.inf].max(initial=most)
        missed = most + 1 + most * np.log(np.maximum(self.closeness / plans[0].tolerance, 1))
        return np.where(self.codes == CONVERGED, spent, missed)


class Band(NamedTuple):
    """Neighbouring rates that share a verdict."""

    verdict: Verdict
    low: float
    high: float
    share: float
    """How many of them have it. This is below 1 where verdicts alternate too often to list."""


def scan(plan: Plan, rates: Array, most: int = MOST_CHECKPOINTS, judge: Judge = causes) -> Scan:
    chunks = np.array_split(rates, -(-len(rates) // _chunk_size(plan, most)))
    scans = []
    with progress(len(rates), "sweeping", "run") as advance:
        for chunk in chunks:
            scans.append(Scan.of(plan, train(plan, chunk, most), judge))
            advance(len(chunk))
    return Scan._make(np.concatenate(field) for field in zip(*scans, strict=True))


def scan_each(
    plans: Sequence[Plan], rates: Array, most: int = MOST_CHECKPOINTS, key: str | None = None, judge: Judge = causes
) -> Scan:
    """A row for each plan. Plans that differ only in their optimizer's `key` are trained side by side."""
    first = plans[0]
    broadcasts = first.elementwise and first.optimizer.is_built_in() and not first.optimizer.preconditions
    together = key and broadcasts and first.options.driver != "numba"
    size = max(_chunk_size(first, most) // len(rates), 1) if together else 1
    scans: list[Scan] = []
    with progress(len(plans) * len(rates), "sweeping", "run") as advance:
        for at in range(0, len(plans), size):
            some = plans[at : at + size]
            if key and len(some) > 1:
                scans += _side_by_side(some, rates, most, key, judge)
            else:
                scans.append(scan(some[0], rates, most, judge))
            advance(len(some) * len(rates))
    return Scan.stacked(scans)


def affordable_rates(usual: int, plans: Sequence[Plan]) -> int:
    """The usual number of rates to try under each of these plans, or fewer if that would take more than seconds."""
    effort = sum(plan.steps * plan.effort(usual) for plan in plans)
    return min(usual, max(int(usual * SCAN_EFFORT / effort), FEWEST_RATES))


def rate_span(plan: Plan) -> tuple[float, float]:
    """Rates from too low to arrive to too high to settle."""
    if plan.sizes_its_steps:
        return 1e-3, 6.0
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


def measured_limit(plan: Plan, rates: Array, grew: Mask, within: float) -> float | None:
    """Where runs begin to grow, judged by their records alone, and narrowed by subdivision to within this share."""
    if not grew[-1] or grew.all():
        return None
    edge = len(rates) - int(grew[::-1].argmin())
    low, high = rates[edge - 1], rates[edge]
    while high > (1 + within) * low:
        between = np.geomspace(low, high, 21)
        with np.errstate(all="ignore"):
            grows = growing(plan, Symptoms(train(plan, between[1:-1], CHECKPOINTS)))
        edge = 1 + int(np.append(grows, True).argmax())
        low, high = between[edge - 1], between[edge]
    return float(np.sqrt(low * high))


def stretches(places: Indices) -> list[Indices]:
    """Split rising places into unbroken stretches."""
    return np.split(places, np.flatnonzero(np.diff(places) > 1) + 1) if len(places) else []


def bands(rates: Array, codes: Indices) -> list[Band]:
    """The verdicts along the rates. If there are too many stretches, each rate goes with most of its neighbours."""
    places = np.arange(len(codes))
    counts = np.vstack([np.zeros(len(VERDICTS)), np.eye(len(VERDICTS))[codes].cumsum(axis=0)])
    usual, reach = codes, 1
    while np.count_nonzero(np.diff(usual)) >= MOST_BANDS:
        votes = counts[np.minimum(places + reach + 1, len(codes))] - counts[np.maximum(places - reach, 0)]
        usual, reach = votes.argmax(axis=1), 2 * reach
    # The neighbours may outvote every rate of a narrow stretch.
    own = np.split(codes, np.flatnonzero(np.diff(usual)) + 1)
    usual = np.concatenate([np.full(len(some), np.bincount(some).argmax()) for some in own])
    edges = [0, *(np.flatnonzero(np.diff(usual)) + 1), len(codes)]
    return [
        Band(VERDICTS[usual[at]], float(rates[at]), float(rates[end - 1]), float(np.mean(codes[at:end] == usual[at])))
        for at, end in pairwise(edges)
    ]


def _chunk_size(plan: Plan, most: int) -> int:
    return max(CHUNK_NUMBERS // (min(plan.steps + 1, most) * (len(plan.origin) + 1)), FEWEST_IN_CHUNK)


def _side_by_side(plans: Sequence[Plan], rates: Array, most: int, key: str, judge: Judge) -> list[Scan]:
    """The setting becomes an array with a value for each run. Each stretch of runs is then judged by its own plan."""
    values = np.repeat([plan.optimizer.settings[key] for plan in plans], len(rates))
    joint = plans[0].changed(optimizer=plans[0].optimizer.changed(**{key: values}))
    trace = train(joint, np.tile(rates, len(plans)), most)
    own = (slice(first, first + len(rates)) for first in range(0, len(values), len(rates)))
    return [Scan.of(plan, trace.only(runs), judge) for plan, runs in zip(plans, own, strict=True)]
