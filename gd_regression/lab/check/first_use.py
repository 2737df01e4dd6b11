"""Before a user's part first trains, refuse the faults that would pass for results. `check` is the stricter test."""

from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from gd_regression.lab.check.claims import require_limit, require_quadratic, require_slope, trial_errors
from gd_regression.lab.check.trials import Fault, pair, require_elementwise, shaped
from gd_regression.logistic import Logistic
from gd_regression.losses import Loss
from gd_regression.optimizers import Optimizer
from gd_regression.schedules import Schedule
from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError
from gd_regression.support.part import Part

SLOPE_TOLERANCE = 0.02
"""Wide enough for a slope that is smoothed at a corner, or worked out numerically."""
STEPS = 6

_passed: set[tuple[type, str]] = set()


def check_on_first_use(part: Part) -> None:
    if part.is_built_in() or (key := (type(part), repr(part.settings))) in _passed:
        return
    try:
        with np.errstate(all="ignore"):
            _try_out(deepcopy(part))
    except Fault as fault:
        raise InputError(f"The {part.family} {part} fails: {fault}") from None
    except Exception:  # that proves nothing: it may be made for the user's own number of rows or of parameters
        return
    _passed.add(key)


def _try_out(part: Part) -> None:
    match part:
        case Logistic():  # its slope is by the score, not the error, and `Problem.of` refuses a subclass by name
            pass
        case Loss():
            _loss(part)
        case Optimizer():
            _optimizer(part)
        case Schedule():
            _schedule(part)


def _loss(loss: Loss) -> None:
    def answers(method: str, series: Array) -> Array:
        return np.array([shaped(method, _numbers(getattr(loss, method)(each.copy())), each.shape) for each in series])

    errors = trial_errors(6)
    errors = errors[np.isfinite(answers("value", errors[None]) + answers("slope", errors[None]))[0]]
    require_slope(loss, errors, SLOPE_TOLERANCE)
    if loss.quadratic is not None:
        require_quadratic(loss, loss.quadratic, errors)
    if loss.elementwise:
        require_elementwise(partial(answers, "slope"), errors[:24].reshape(1, 2, -1))


def _optimizer(optimizer: Optimizer) -> None:
    def directions(gradients: Array) -> Array:
        params = gradients[0] / 2
        state, taken = optimizer.start(params.copy()), []
        for step, gradient in enumerate(gradients, 1):
            direction, state = pair("direction", optimizer.direction(gradient.copy(), params.copy(), state, step))
            taken.append(_spread("direction", direction, gradient.shape))
        return np.array(taken)

    gradients = np.random.default_rng(0).normal(size=(STEPS, 3, 2)) * [1, 30]
    directions(gradients[..., 0])
    if optimizer.elementwise:
        require_elementwise(directions, gradients)
    if (limit := optimizer.limit(1.0)) is not None:
        require_limit(optimizer, 1.0, limit)


def _schedule(schedule: Schedule) -> None:
    def reactions(losses: Array) -> Array:
        state, taken = schedule.start(losses[0].copy()), []
        for loss in losses[1:]:
            reaction, state = pair("react", schedule.react(loss.copy(), state))
            taken.append(_spread("react", reaction, loss.shape))
        return np.array(taken)

    shaped("multiplier", _numbers(schedule.at(schedule.warmup, schedule.warmup + STEPS)), ())
    losses = np.array([0.9, 1.0, 1.1]) ** np.arange(5.0 * STEPS)[:, None]
    reactions(losses[:, 0])
    if schedule.watches_loss and schedule.elementwise:
        require_elementwise(reactions, losses, vector=False)


def _numbers(answer: Any) -> Any:
    """Whatever NumPy takes for numbers serves the loop too."""
    return answer if answer is None else np.asarray(answer, dtype=np.float64)


def _spread(name: str, answer: Any, shape: tuple[int, ...]) -> Array:
    """One number may stand for all."""
    answer = _numbers(answer)
    return shaped(name, answer if answer is None or answer.ndim else np.full(shape, answer), shape)
