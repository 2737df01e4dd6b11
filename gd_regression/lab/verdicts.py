"""Say what became of each run. Verdicts are told apart by their remedy."""

from enum import IntEnum
from typing import Literal, get_args

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.lab.train import train
from gd_regression.support.arrays import Indices, Mask

Verdict = Literal["slow", "converged", "oscillating", "stalled", "diverged"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
HORIZON = 30
"""A verdict speaks of what a run would do in this many times its steps."""
CARRIED_STEPS = 5_000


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


def carried_steps(plan: Plan, runs: int) -> int:
    return plan.affordable(min(HORIZON * plan.steps, max(CARRIED_STEPS, 2 * plan.steps)), runs)


def carried_on(plan: Plan, trace: Trace) -> Trace:
    """The same runs for more steps, where theory cannot say how they would go on and the wait is short.

    Training is deterministic, so they pass through the very same steps on the way.
    """
    if plan.exact or plan.problem.separation:
        return trace
    steps = carried_steps(plan, len(trace.lr))
    # Once its rate is gone a run stands still, but the mean of its iterates goes on moving.
    frozen = plan.longer(steps).schedule.at(steps - 1, steps) < 1e-5 and not plan.options.average_from
    if steps < 1.5 * plan.steps or frozen:
        return trace
    with np.errstate(all="ignore"):
        decided = (trace.final_gaps <= plan.tolerance) | (trace.overflow > 0) | _has_settled(plan, Symptoms(trace))
    return trace if decided.all() else train(plan.longer(steps).changed(driver="numpy"), trace.lr, 800)


def _has_settled(plan: Plan, signs: Symptoms) -> Mask | bool:
    """Under a rule that never changes, a run that has long been circling the minimum will go on doing so."""
    unchanging = plan.steady and plan.pushes_harder() and 5 * plan.steps >= CARRIED_STEPS
    return unchanging and signs.crossing() & ~signs.approaching & (signs.level(0.5) < 0.5)


def causes(plan: Plan, trace: Trace, onward: Trace | None = None) -> Indices:
    """The `Cause` of each run's end: the first in the list that holds. `onward` is the same runs, carried on."""
    if plan.problem.separation:
        first, last = plan.problem.losses(trace.trained[[0, -1]])
        thrown = plan.sizes_its_steps & (last > 10 * np.maximum(first, 1))  # to where the loss is straight
        return np.where((trace.overflow > 0) | thrown, Cause.GROWING, Cause.NO_MINIMUM)
    with np.errstate(all="ignore"):
        tests = _from_theory(plan, trace) if plan.exact else _from_records(plan, trace, onward or trace)
    return np.select([holds for _, holds in tests], [cause for cause, _ in tests], Cause.ON_ITS_WAY)


def growing(plan: Plan, signs: Symptoms) -> Mask:
    """Whether each run's own record shows it blowing up, whatever theory says."""
    trace = signs.trace
    if plan.can_explode and plan.problem.loss.quadratic and not plan.batches:
        return (signs.rising & (trace.final_gaps > plan.tolerance)) | signs.thrown
    if plan.sizes_its_steps and not plan.batches:  # thrown to where the loss is straight, it has nothing to go by
        return np.asarray((trace.overflow > 0) | signs.thrown)
    # Even in a hundred times its steps, at its present pace, it would not be back.
    lost = signs.thrown & (signs.spent | (signs.level(0.5, 0.75) - signs.level(0.75) < signs.level(0.75) / 400))
    # Bounded steps can be far too long, and noise can lift a run above a good start. Neither feeds on itself.
    feeds = plan.can_explode | ~signs.crossing()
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


def _from_records(plan: Plan, trace: Trace, onward: Trace) -> list[tuple[Cause, Mask]]:
    now = Symptoms(trace)
    later = now if onward is trace else Symptoms(onward)
    if plan.ridge_limit or plan.has_known_limit:
        grows = (onward.overflow > 0) | (trace.lr > (plan.ridge_limit or plan.stated_limit) * (1 + 1e-12))
    else:
        grows = growing(plan, later)
    stuck, noisy = ~_gains(plan, now, later), plan.batches is not None
    repelled = trace.lr > (plan.floor_limit or np.inf) * (1 + 1e-12)
    return [
        (Cause.ARRIVED, (trace.final_gaps <= plan.tolerance) & (trace.overflow == 0)),
        (Cause.GROWING, grows),
        (Cause.JUMPING, repelled & (not plan.options.average_from)),  # a bounce cancels in the mean
        (Cause.ROUNDING, (trace.final_gaps < 1e4 * plan.problem.resolution) & ~later.approaching),
        (Cause.SPENT, stuck & later.spent),
        (Cause.WEIGHT_DECAY, stuck & later.held_back(plan.weight_decay)),
        (Cause.JUMPING, now.crossing() & now.wandering & (now.thrown | (not noisy))),
        (Cause.NOISE if noisy else Cause.JUMPING, stuck & (later.wandering | _recedes(now, later))),
    ]


def _gains(plan: Plan, now: Symptoms, later: Symptoms) -> Mask:
    """Whether more steps bring a run closer."""
    level = np.min([now.level(since) for since in (0.75, 0.9, 0.97)], axis=0)
    share = now.trace.steps / later.trace.steps
    closing = later.approaching & ~later.crossing(0.9)
    # A run that is held back must do more than creep: at its last pace, the rate still to come must halve its gap.
    to_come = later.trace.used[-1] * _multipliers_to_come(plan, later.trace.steps)
    in_the_end = later.level(0.9 if later is now else 0.5) * np.exp(-np.where(closing, later.pace * to_come, 0))
    goes_on = now.approaching & (later.level(share, min(4 * share, 1)) < level / 1.5) & (share < 1)
    held_back = (now.spent & (not plan.options.average_from)) | later.held_back(plan.weight_decay)
    return np.asarray((in_the_end < level / 2) | ((goes_on | (closing & ~_recedes(now, later))) & ~held_back))


def _recedes(now: Symptoms, later: Symptoms) -> Mask:
    return np.asarray(later.level() > 1.2 * now.level())


def _multipliers_to_come(plan: Plan, done: int) -> float:
    """The schedule's sum from there to the horizon, in units of its last value."""
    steps = np.geomspace(done, HORIZON * plan.steps, 40).astype(int)
    schedule = plan.longer(int(steps[-1])).schedule
    first, *later = (schedule.at(step - 1, int(steps[-1])) for step in steps.tolist())
    return float(np.diff(steps) @ later / first) if first else 0.0
