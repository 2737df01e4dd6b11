"""Say what became of each run. Verdicts are told apart by their remedy."""

from enum import IntEnum
from typing import Literal, get_args

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import LAST_STEPS, Trace
from gd_regression.support.arrays import Indices, Mask

Verdict = Literal["slow", "converged", "oscillating", "stalled", "diverged"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Cause(IntEnum):
    ARRIVED = 0
    ON_ITS_WAY = 1
    JUMPING = 2
    RINGING = 3
    NOISE = 4
    SPENT = 5
    WEIGHT_DECAY = 6
    ROUNDING = 7
    GROWING = 8

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS.get(self, "stalled")


_VERDICTS: dict[Cause, Verdict] = {
    Cause.ARRIVED: "converged",
    Cause.ON_ITS_WAY: "slow",
    Cause.JUMPING: "oscillating",
    Cause.RINGING: "oscillating",
    Cause.GROWING: "diverged",
}


def causes(plan: Plan, trace: Trace) -> Indices:
    """The `Cause` of each run's end: the first in the list that holds."""
    with np.errstate(all="ignore"):
        tests = _from_theory(plan, trace) if plan.exact else _from_symptoms(plan, trace)
    return np.select([holds for _, holds in tests], [cause for cause, _ in tests], Cause.ON_ITS_WAY)


def _from_theory(plan: Plan, trace: Trace) -> list[tuple[Cause, Mask]]:
    theory, gaps = plan.theory, trace.final_gaps
    arrived, promised = gaps <= plan.tolerance, theory.gaps(trace.lr, plan.steps)
    swings = theory.swings(trace.lr, plan.steps)
    # Rounding gives even a direction with no error something to grow from.
    seeded = (trace.lr > plan.stated_limit * (1 + 1e-12)) & ~arrived & (gaps > 2 * promised)
    return [
        (Cause.ARRIVED, arrived & (plan.start_gap <= plan.tolerance)),
        (Cause.GROWING, theory.unstable(trace.lr) | seeded | (trace.overflow > 0)),
        (Cause.ARRIVED, arrived),
        (Cause.ROUNDING, (promised < plan.tolerance) & (gaps > 2 * promised)),
        (Cause.JUMPING, swings > np.pi / 2),
        (Cause.RINGING, swings > 0),
    ]


def _from_symptoms(plan: Plan, trace: Trace) -> list[tuple[Cause, Mask]]:
    signs, gaps = Symptoms(plan, trace), trace.final_gaps
    growing, limit = signs.growing, plan.stated_limit
    if limit is not None:
        over = trace.used.max(axis=0) > limit * (1 + 1e-12)
        growing = (trace.overflow > 0) | (over & (growing | plan.steady))
    tests = [
        (Cause.ARRIVED, (gaps <= plan.tolerance) & (trace.overflow == 0)),
        (Cause.GROWING, growing),
        (Cause.ROUNDING, (gaps < 1e4 * plan.problem.resolution) & ~signs.approaching),
        (Cause.SPENT, signs.spent),
        (Cause.WEIGHT_DECAY, signs.held_back),
    ]
    # In a long flat valley, real progress can be far smaller than the jitter across it.
    valley = plan.problem.valley
    if plan.can_explode:
        creeping = trace.used.mean(axis=0) * valley.flattest * plan.steps < 3
    else:
        creeping = np.full(len(gaps), valley.condition_number > plan.steps)
    stuck = ~signs.approaching & (signs.crossing | (signs.wandering & ~creeping))
    tests.append((Cause.JUMPING, signs.thrown))
    if not plan.batches:
        return [*tests, (Cause.JUMPING, stuck | signs.crossing | signs.chattering)]
    # It may have come down to the noise only lately, so that its last quarter still shows an approach.
    mostly_noise = plan.steady & signs.wandering & (signs.scatter > 0.5 * np.median(trace.gaps[-LAST_STEPS:], axis=0))
    return [*tests, (Cause.NOISE, stuck | ((signs.chattering | mostly_noise) & ~creeping))]
