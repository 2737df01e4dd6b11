"""A descent that needs no tuning. It chooses its scale, rate and momentum from the curvature, and stops on the
gradient: nothing here looks at the answer."""

from collections.abc import Callable

import numpy as np

from gd_regression.descent import Move
from gd_regression.exact.problem import Problem
from gd_regression.lab.curvature import MOST_STEPS
from gd_regression.lab.plan import Plan
from gd_regression.lab.trace import Trace
from gd_regression.lab.train import train_until
from gd_regression.optimizers import GD, Momentum, Nesterov
from gd_regression.schedules import Constant, Exponential
from gd_regression.support.arrays import EPS, Array
from gd_regression.support.display import rounded

GRADIENT_FALL = 1e-10
EASY_CONDITION = 1e3


def tuned_run(plan: Plan) -> tuple[Plan, Trace]:
    """One run of at most the plan's steps, with the plan as it turned out. Its own way of descending is not used."""
    plain = plan.changed(optimizer=GD(), schedule=Constant())
    problem = plan.problem
    tune = _for_squares if problem.is_quadratic else _for_lasso if problem.loss.quadratic else _for_other_losses
    tuned, lr = tune(plain)
    trace = train_until(tuned, lr, _stopping_rule(tuned))
    return tuned.changed(steps=trace.steps), trace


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
    """Start with steps long enough for y's scale, and shrink them to what the loss's sharpest bend allows."""
    problem, loss = plan.problem, plan.problem.loss
    errors = plan.objective.errors(plan.origin)
    size = float(np.sqrt(np.mean(errors**2))) or problem.data.y_scale
    widths = np.geomspace(1e-11 * problem.data.y_scale, max(size, 1e-10 * problem.data.y_scale), 40)

    def bend(widths: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.nan_to_num((loss.slope(widths) - loss.slope(-widths)) / (2 * widths))

    # A loss that is steeper than a parabola bends most at the worst point.
    bends = bend(widths)
    bends[-1] = max(bends[-1], *bend(2 * np.abs(errors).max(keepdims=True)))
    rows, penalty = problem.condensed, problem.condensed.penalty
    of_data = rows.weight * np.linalg.norm(rows.design, 2) ** 2
    of_ridge = 2 * np.linalg.norm(penalty.ridge, 2) ** 2 if penalty and problem.penalty.ridge else 0.0
    safe = float(1 / (of_data * (bends.max() or 1.0) + of_ridge))
    first = rounded(max(safe, 0.1 / (of_data * (max(bends[-1], 0) or 1.0) + of_ridge)), 2)
    # Corners make narrow gullies, which take more momentum and a slower decay to follow to their end.
    beta, gamma = (0.98, 0.996) if bends.max() > 30 * bends[widths <= problem.data.y_scale][-1] else (0.9, 0.99)
    gamma = round(1 - rounded((1 - gamma) * min(MOST_STEPS / plan.steps, 1)), 12)  # more steps allow a slower decay
    schedule = Exponential(gamma=gamma, floor=min(rounded(safe / first, 2), 1.0))
    return plan.changed(optimizer=Momentum(beta), schedule=schedule if schedule.floor < 1 else Constant()), first


def _stopping_rule(plan: Plan) -> Callable[[Move], bool]:
    """Stop once the gradient is 1e-10 of its first size and small for y's spread too, or is lost in rounding."""
    problem, valley = plan.problem, plan.problem.valley
    spread = problem.data.y_scale * np.sqrt(2 * problem.stiffness * valley.flattest)
    with np.errstate(all="ignore"):
        first = float(np.linalg.norm(plan.objective.gradient(plan.origin)))
    small = min(GRADIENT_FALL * first, min(GRADIENT_FALL, plan.tolerance / 100) * spread)
    blur = EPS * np.sqrt(2 * problem.stiffness * valley.stiffest) * problem.data.y_rms

    def done(move: Move) -> bool:
        if problem.loss.quadratic:
            return not np.linalg.norm(move.gradient) > max(
                small, 4 * blur, 2 * EPS * valley.stiffest * np.linalg.norm(move.params)
            )
        # A corner's gradient never fades, and can vanish by chance in passing, so here the run must come to rest.
        at_rest = GRADIENT_FALL * problem.data.y_scale / 10 + EPS * np.linalg.norm(move.params)
        return not move.lr * np.linalg.norm([move.direction, move.gradient]) > at_rest

    return done
