"""Say what became of each run. Verdicts are told apart by their remedy."""

from enum import IntEnum
from typing import Literal, get_args

import numpy as np

from gd_regression.lab.plan import HORIZON, Plan
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.support.arrays import Array, Indices, Mask

Verdict = Literal["slow", "converged", "oscillating", "stalled", "diverged"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
GAIN = 1.5
"""More steps are worth having if they shrink the gap by this factor."""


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
    NO_MINIMUM = 9
    OFF_CENTRE = 10
    UNSETTLED = 11

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS.get(self, "stalled")


_VERDICTS: dict[Cause, Verdict] = {
    Cause.ARRIVED: "converged",
    Cause.ON_ITS_WAY: "slow",
    Cause.NO_MINIMUM: "slow",
    Cause.JUMPING: "oscillating",
    Cause.RINGING: "oscillating",
    Cause.GROWING: "diverged",
}


def causes(plan: Plan, now: Symptoms, later: Symptoms | None = None) -> Indices:
    """The `Cause` of each run's end: the first in the list that holds. `later` is of the same runs, carried on."""
    trace = now.trace
    if plan.problem.separation:
        first, last = plan.problem.losses(trace.trained[[0, -1]])
        thrown = plan.sizes_its_steps & (last > 10 * np.maximum(first, 1))  # to where the loss is straight
        return np.where((trace.overflow > 0) | thrown, Cause.GROWING, Cause.NO_MINIMUM)
    with np.errstate(all="ignore"):
        tests = _from_theory(plan, trace) if plan.exact else _from_records(plan, now, later or now)
    return np.select([holds for _, holds in tests], [cause for cause, _ in tests], Cause.ON_ITS_WAY)


def growing(plan: Plan, signs: Symptoms) -> Mask:
    """Whether each run's own record shows it blowing up, whatever theory says."""
    trace = signs.trace
    if plan.can_explode and plan.problem.loss.quadratic and not plan.batches:
        return (signs.rising & (trace.final_gaps > plan.tolerance)) | signs.thrown
    if plan.sizes_its_steps and not plan.batches:  # thrown to where the loss is straight, it has nothing to go by
        return np.asarray((trace.overflow > 0) | signs.thrown)
    # Even in a hundred times its steps, at its present pace, it would not be back.
    lost = signs.thrown & (signs.spent | (signs.earlier.level - signs.late.level < signs.late.level / 400))
    # Bounded steps can be far too long, and noise can lift a run above a good start. Neither feeds on itself.
    feeds = plan.can_explode | ~signs.late.crossing
    return np.asarray((trace.overflow > 0) | (signs.thrown & signs.rising) | (lost & feeds))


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


def _from_records(plan: Plan, now: Symptoms, later: Symptoms) -> list[tuple[Cause, Mask]]:
    trace = now.trace
    if plan.ridge_limit or plan.has_known_limit:
        grows = (later.trace.overflow > 0) | past_known_limit(plan, trace.lr)
    else:
        grows = growing(plan, later) | (later.late.level > 10 * np.maximum(now.last.level, now.outset))
    # Jitter across a flat valley hides the progress along it.
    jitters = later.creeping & later.late.wandering & (not plan.averages)
    recedes = (later is not now) & (later.late.level > np.where(jitters, GAIN, 1) * now.last.level)
    stuck, noisy = ~_gains(plan, now, later, recedes), plan.batches is not None
    to_come = later.trace.gaps[later.trace.recorded > trace.steps]
    return [
        (Cause.ARRIVED, (trace.final_gaps <= plan.tolerance) & (trace.overflow == 0)),
        (Cause.GROWING, grows),
        (Cause.JUMPING, is_repelled(plan, trace.lr)),
        (Cause.ROUNDING, (trace.final_gaps < 1e4 * plan.problem.resolution) & ~later.approaching),
        (Cause.SPENT, stuck & _is_spent(plan, now, later)),
        (Cause.WEIGHT_DECAY, stuck & later.held_back(plan.weight_decay)),
        (Cause.OFF_CENTRE, stuck & plan.averages),
        (Cause.JUMPING, now.late.crossing & now.late.wandering & (now.thrown | (not noisy)) & (not plan.averages)),
        (Cause.JUMPING, stuck & now.last.wandering & (not noisy)),
        (Cause.ON_ITS_WAY, (to_come <= plan.tolerance).any(axis=0) & (not noisy)),  # it arrives, if only for a while
        (Cause.NOISE if noisy else Cause.UNSETTLED, stuck & (later.late.wandering | recedes)),
    ]


def past_known_limit(plan: Plan, rates: Array) -> Mask:
    limit = plan.ridge_limit or (plan.stated_limit if plan.has_known_limit else np.inf)
    return rates > limit * (1 + 1e-12)


def is_repelled(plan: Plan, rates: Array) -> Mask:
    """Whether the minimum throws a run off. That bounce cancels in a mean of iterates."""
    return (rates > (plan.floor_limit or np.inf) * (1 + 1e-12)) & (not plan.averages)


def is_held_back(plan: Plan, now: Symptoms, later: Symptoms) -> Mask:
    """By a spent schedule or by weight decay. A mean of iterates goes on moving once the rate is gone."""
    return (_is_spent(plan, now, later) & (not plan.averages)) | later.held_back(plan.weight_decay)


def _is_spent(plan: Plan, now: Symptoms, later: Symptoms) -> Mask:
    return later.spent | has_no_rate_left(plan, now.trace)


def has_no_rate_left(plan: Plan, trace: Trace) -> Mask:
    return _rate_to_come(plan, trace) < 1e-6 * trace.lr


def _gains(plan: Plan, now: Symptoms, later: Symptoms, recedes: Mask) -> Mask:
    """Whether more steps bring a run closer. One that is held back must do more than creep."""
    held_back = is_held_back(plan, now, later)
    freely = later.closing & ~recedes & ~held_back
    if later is now and not held_back.any():  # there is no later gap, seen or foreseen, to compare
        return np.asarray(freely)
    fall = np.where(held_back & later.closing, later.pace * _rate_to_come(plan, later.trace), 0)
    in_the_end = (now.last if later is now else later.late).level * np.exp(-fall)
    return np.asarray((in_the_end < now.reached / GAIN) | freely)


def _rate_to_come(plan: Plan, trace: Trace) -> Array:
    """The sum of the rates from the end of this record to the horizon."""
    steps = np.geomspace(trace.steps, HORIZON * plan.steps, 40).round().astype(int)
    schedule = plan.longer(int(steps[-1])).schedule
    last, *later = (schedule.at(step - 1, int(steps[-1])) for step in steps.tolist())
    rates = trace.used[-1] / last if last and not schedule.searches else trace.lr  # with any cuts for a plateau
    return rates * float(np.diff(steps) @ later)
