"""A descent that needs no tuning. It chooses its method from the loss, and its scale and rate from the curvature, and
stops on the gradient: nothing here looks at the answer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gd_regression.active_set import ActiveSet
from gd_regression.data.triangular import condition
from gd_regression.descent import Move
from gd_regression.exact.problem import Problem
from gd_regression.lab.curvature import MOST_STEPS
from gd_regression.lab.pairs import bends
from gd_regression.lab.plan import SAMPLE_ROWS, Plan
from gd_regression.lab.trace import Trace
from gd_regression.lab.train import train_until
from gd_regression.optimizers import GD, Momentum, Nesterov
from gd_regression.schedules import Constant, Exponential
from gd_regression.searches import Exact
from gd_regression.second_order import HARDLY_BENT, Newton
from gd_regression.support.arrays import EPS, Array
from gd_regression.support.display import rounded
from gd_regression.vertex import Vertex, deciding_rows, is_straight

GRADIENT_FALL = 1e-10
EASY_CONDITION = 1e3
SAMPLE_SHARE = 8
"""A start from a sample is worth having if it reads at most one row in so many."""
RAW_CONDITION = 1e5
"""A Hessian squares it, which leaves six digits."""
BEND_ROWS = 500
"""For each parameter. A Hessian from so many rows is off by about 2/√500, so a step leaves a tenth to go."""

Rule = Callable[[Move], bool | None]


class Tuned(NamedTuple):
    plan: Plan
    """As it turned out, so that its options train the same run again."""
    trace: Trace
    arrived: bool
    """By its own signs, with no word from the exact minimum."""


def tuned_run(plan: Plan, *, may_unscale: bool = False) -> Tuned:
    """One run of at most the plan's steps. The plan's own way of descending is not used."""
    plan = plan.changed(optimizer=GD(), schedule=Constant())
    problem = plan.problem
    if problem.loss.quadratic or (problem.is_logistic and problem.penalty.lasso):
        plan, lr = (_for_squares if problem.is_quadratic else _for_lasso)(plan)
        return _run(plan, lr, _until_level(plan))
    if is_straight(problem.loss):
        return _run(_finely_placed(plan).changed(optimizer=Vertex(), steps=1), 1.0, lambda _: True)
    if bends(problem.loss):
        plan = plan.changed(steps=min(plan.steps, 100 + 20 * len(plan.origin)))
        if not problem.penalty.lasso:
            return _by_newton(plan.changed(optimizer=Newton()), may_unscale)
        plan = _finely_placed(plan).changed(optimizer=ActiveSet())
        return _run(plan, 1.0, _until_newton_lands(plan))
    plan, lr = _for_other_losses(plan)
    return _run(plan, lr, _until_at_rest(plan))


def _run(plan: Plan, lr: float, rule: Rule) -> Tuned:
    """The rule sees each move. It says whether the run has arrived, or None to go on."""
    ruling: bool | None = None

    def done(move: Move) -> bool:
        nonlocal ruling
        return (ruling := rule(move)) is not None

    trace = train_until(plan, lr, done)
    return Tuned(plan.changed(steps=trace.steps), trace, bool(ruling) and not trace.overflow[0])


def _by_newton(plan: Plan, may_unscale: bool) -> Tuned:
    """Close to the answer, Newton's steps need no search. From anywhere else, the search keeps them safe."""
    if near := _roughly_placed(plan):
        # Newton's steps are the same at any scale, so the rows can serve as they stand if rounding allows.
        if may_unscale and condition((raw := near.changed(scale="none")).problem.valley.root) < RAW_CONDITION:
            near = raw
        # Some of the rows give the bend well enough, unless a few rare ones decide it.
        size = len(plan.origin)
        stride = min(len(plan.problem.data) // (BEND_ROWS * size), size // 2)
        for each in [near.changed(optimizer=Newton(stride=stride)), near] if stride > 1 else [near]:
            if (quick := _run(each, 1.0, _until_newton_lands(each))).arrived:
                return quick
    return _with_a_search(plan)


def _with_a_search(plan: Plan, share: float | None = None) -> Tuned:
    safe = plan.changed(optimizer=Newton(flat=HARDLY_BENT), schedule=Exact())
    return _run(safe, 1.0, _until_newton_lands(safe, share))


def _roughly_placed(plan: Plan) -> Plan | None:
    """A sample's minimum is about √(parameters / its rows) from that of all the rows, so it is found only so well."""
    rows, parameters = len(plan.problem.data), len(plan.origin)
    size = max(min(BEND_ROWS * parameters, rows // SAMPLE_SHARE), rows // 100, 20 * parameters, SAMPLE_ROWS)
    return _from_a_sample(plan, size, partial(_with_a_search, share=(parameters / size) ** 0.5))


def _finely_placed(plan: Plan) -> Plan:
    return _from_a_sample(plan, deciding_rows(len(plan.problem.data), len(plan.origin)), tuned_run) or plan


def _from_a_sample(plan: Plan, size: int, descent: Callable[[Plan], Tuned]) -> Plan | None:
    """With very many rows, and no start of its own, the plan from where it ends on so many of them."""
    data, options = plan.problem.data, plan.options
    if len(data) < SAMPLE_SHARE * size or plan.problem.loss.summed or plan.start.any():
        return None
    rough = descent(Plan(replace(plan.problem, data=data.sample(size)), options, plan.start))
    start = plan.problem.scaling.to_raw @ rough.trace.trained[-1, :, 0]
    return Plan(plan.problem, options.changed(start=tuple(start.tolist())), start) if rough.arrived else None


def easy_problem(raw: Problem, tolerance: float) -> Problem:
    """The mildest scale that leaves few steps to take, and rounding no room to hide the last of the gap."""
    for scale in raw.scales[:-1] if raw.loss.quadratic else ():
        problem = raw.scaled(scale)
        if problem.valley.condition_number < min(EASY_CONDITION, 0.01 * tolerance / (problem.resolution or EPS)):
            return problem
    return raw.scaled(raw.scales[-1])


def _for_squares(plan: Plan) -> tuple[Plan, float]:
    """Polyak's rate and momentum, under which every direction fades alike: √κ steps, where plain descent takes κ."""
    valley = plan.problem.valley
    if valley.condition_number < 1.5:
        return plan, rounded(2 / (valley.stiffest + valley.flattest))
    root = np.sqrt(min(1.1 * valley.condition_number, 1e8))
    beta = round(1 - rounded(1 - ((root - 1) / (root + 1)) ** 2), 12)
    return plan.changed(optimizer=Momentum(beta)), rounded((1 + beta**0.5) ** 2 / (1.03 * valley.stiffest))


def _for_lasso(plan: Plan) -> tuple[Plan, float]:
    """Nesterov's rate and momentum, which unlike Polyak's are safe off a parabola: Beck and Teboulle (2009)."""
    valley = plan.problem.valley
    # Momentum must have time to die away. The lasso tends to close the flattest directions, so less will often do.
    friction = max(2 / (np.sqrt(valley.condition_number) + 1), 50 / max(plan.steps, MOST_STEPS))
    return plan.changed(optimizer=Nesterov(round(1 - rounded(friction, 2), 12))), rounded(0.99 / valley.stiffest)


def _for_other_losses(plan: Plan) -> tuple[Plan, float]:
    """With no bend to use: start with steps long enough for y's scale, and shrink them."""
    problem, loss = plan.problem, plan.problem.loss
    errors = plan.objective.errors(plan.origin)
    size = float(np.sqrt(np.mean(errors**2))) or problem.data.y_scale
    widths = np.geomspace(1e-11 * problem.data.y_scale, max(size, 1e-10 * problem.data.y_scale), 40)

    def bend(widths: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.nan_to_num((loss.slope(widths) - loss.slope(-widths)) / (2 * widths))

    # A loss that is steeper than a parabola bends most at the worst point.
    sharpness = bend(widths)
    sharpness[-1] = max(sharpness[-1], *bend(2 * np.abs(errors).max(keepdims=True)))
    rows, penalty = problem.condensed, problem.condensed.penalty
    of_data = rows.weight * np.linalg.norm(rows.design, 2) ** 2
    of_ridge = 2 * np.linalg.norm(penalty.ridge, 2) ** 2 if penalty and problem.penalty.ridge else 0.0
    safe = float(1 / (of_data * (sharpness.max() or 1.0) + of_ridge))
    first = rounded(max(safe, 0.1 / (of_data * (max(sharpness[-1], 0) or 1.0) + of_ridge)), 2)
    # Corners make narrow gullies, which take more momentum and a slower decay to follow to their end.
    beta, gamma = (0.98, 0.996) if sharpness.max() > 30 * sharpness[widths <= problem.data.y_scale][-1] else (0.9, 0.99)
    gamma = round(1 - rounded((1 - gamma) * min(MOST_STEPS / plan.steps, 1)), 12)  # more steps allow a slower decay
    schedule = Exponential(gamma=gamma, floor=min(rounded(safe / first, 2), 1.0))
    return plan.changed(optimizer=Momentum(beta), schedule=schedule if schedule.floor < 1 else Constant()), first


def _until_level(plan: Plan) -> Rule:
    """Stop once the gradient is 1e-10 of its first size and small for y's spread too, or is lost in rounding."""
    problem, valley = plan.problem, plan.problem.valley
    spread = problem.data.y_scale * np.sqrt(2 * problem.stiffness * valley.flattest)
    with np.errstate(all="ignore"):
        first = float(np.linalg.norm(plan.objective.gradient(plan.origin)))
    small = min(GRADIENT_FALL * first, min(GRADIENT_FALL, plan.tolerance / 100) * spread)
    blur = EPS * np.sqrt(2 * problem.stiffness * valley.stiffest) * problem.data.y_rms

    def rule(move: Move) -> bool | None:
        lost = max(4 * blur, 2 * EPS * valley.stiffest * np.linalg.norm(move.params))
        return None if (size := np.linalg.norm(move.gradient)) > max(small, lost) else bool(size <= small)

    return rule


def _until_newton_lands(plan: Plan, share: float | None = None) -> Rule:
    """Stop after a short step from nearly level ground: it leaves about the square of that to go."""
    problem, valley, allowed = plan.problem, plan.problem.valley, np.inf
    share = share or min(plan.tolerance, 1e-6) / 10
    lasso = plan.objective.penalty if problem.penalty.lasso else None
    pull = np.abs(problem.loss.slope(np.array([-1.0, 1.0]) * problem.data.y_scale)).max()

    def rule(move: Move) -> bool | None:
        nonlocal allowed
        length = np.linalg.norm(valley.root @ move.direction) / np.sqrt(problem.stiffness)
        gradient = lasso.proximal(move.gradient, move.params, 0.0)[0] if lasso else move.gradient
        steepness = np.linalg.norm(gradient @ valley.inverse) * np.sqrt(problem.stiffness)
        if length <= share * problem.data.y_scale and steepness <= share * pull:
            return True
        at_rest = not move.lr * np.linalg.norm(move.direction) > 4 * EPS * np.linalg.norm(move.params)
        astray = plan.steady and not lasso and not length < allowed
        allowed = min(allowed / 2, 2 * length)  # with no search, steps must halve, though one or two may be late
        return False if at_rest or astray else None

    return rule


def _until_at_rest(plan: Plan) -> Rule:
    """A corner's gradient never fades, and can vanish by chance in passing. Nor does coming to rest prove arrival."""

    def rule(move: Move) -> bool | None:
        at_rest = GRADIENT_FALL * plan.problem.data.y_scale / 10 + EPS * np.linalg.norm(move.params)
        return None if move.lr * np.linalg.norm([move.direction, move.gradient]) > at_rest else False

    return rule
