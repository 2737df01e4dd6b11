"""Hold a part against another, step by step, on the same inputs."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from gd_regression.descent import moves
from gd_regression.lab.check.trials import Fault, mismatches
from gd_regression.losses import MSE, Loss
from gd_regression.objective import Objective
from gd_regression.optimizers import Optimizer
from gd_regression.schedules import Constant, Schedule
from gd_regression.support.arrays import Array
from gd_regression.support.display import number
from gd_regression.support.part import Part
from gd_regression.updates import update_for

STEPS = 200
RUN_LENGTHS = (10, 37, 1_000)

Answers = Iterator[tuple[str, Array, Array]]
"""What was asked, the part's answer, and the model's."""


def require_alike(part: Part, model: Part, errors: Array) -> str:
    """Says what was compared."""
    if isinstance(part, Loss) and isinstance(model, Loss):
        answers, compared = _costs(part, model, errors), f"values and slopes at {len(errors)} errors"
    elif isinstance(part, Optimizer) and isinstance(model, Optimizer):
        answers = chain(*(_directions(part, model, size) for size in (1.0, 1e-6)))
        compared = f"directions over {STEPS} updates, on ordinary gradients and on tiny ones"
    elif isinstance(part, Schedule) and isinstance(model, Schedule):
        answers, compared = _multipliers(part, model), "multipliers in short and long runs, and reactions to the loss"
    else:
        raise Fault(f"{model} is another kind of part. Choose like= among the {part.family}'s own kind.")
    for asked, own, wanted in answers:
        for place in mismatches(np.atleast_1d(own), np.atleast_1d(wanted)):
            first, second = (float(np.atleast_1d(each)[place]) for each in (own, wanted))
            digits = next(digits for digits in range(6, 18) if number(first, digits) != number(second, digits))
            ratio = f", so it is {number(first / second, digits)} times as large" if second else ""
            unlike = {key: value for key, value in model.settings.items() if part.settings.get(key, value) != value}
            remedy = "".join(f" {model.name} has {key} = {value}." for key, value in unlike.items())
            raise Fault(
                f"{asked} is {number(first, digits)}, where that of {model} is {number(second, digits)}{ratio}.{remedy}"
            )
    return f"the same {compared}"


def _costs(loss: Loss, model: Loss, errors: Array) -> Answers:
    if loss.summed != model.summed:
        raise Fault(f"one of it and {model} adds the costs up, and the other takes their mean. Set summed alike.")
    for method in ("value", "slope"):
        for error, own, wanted in zip(errors, *(getattr(each, method)(errors) for each in (loss, model)), strict=True):
            yield f"at an error of {number(error)} its {method}", own, wanted


def _bowl(size: float) -> Objective:
    return Objective(np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 4.0]]), np.array([2.0, 3.0, 7.0]), MSE(), size / 3)


def _directions(optimizer: Optimizer, model: Optimizer, size: float) -> Answers:
    """Along the model's own descent, so that the first difference is the cause and not an effect."""
    bowl, params = _bowl(size), np.array([0.5, -1.0])
    state = optimizer.start(params)
    for move in moves(bowl, params, 0.01, STEPS, model, Constant(), update=update_for(bowl, model, Constant())):
        given = optimizer.precondition(move.gradient, params, bowl)
        direction, state = optimizer.direction(given, params, state, move.step)
        for gradient, own, wanted in zip(move.gradient, direction, move.direction, strict=True):
            yield f"at update {move.step}, for a gradient of {number(gradient)}, its direction", own, wanted
        params = move.params


def _multipliers(schedule: Schedule, model: Schedule) -> Answers:
    for length in RUN_LENGTHS:
        for step in range(length):
            own, wanted = (np.array(each.at(step, length)) for each in (schedule, model))
            yield f"at step {step} of {length:,}, counted from 0, its multiplier", own, wanted
    bowl, params = _bowl(1.0), np.array([0.5, -1.0])
    for rate in (0.01, 1.0, 30.0):
        gradient = bowl.gradient(params)
        own, wanted = (np.array(each.search(rate, gradient, gradient, params, bowl)[0]) for each in (schedule, model))
        yield f"from a rate of {number(rate)}, the rate that its search finds", own, wanted
    losses = np.concatenate([0.9 ** np.arange(30), np.full(40, 0.05), 1.1 ** np.arange(30)])
    state, models = schedule.start(losses[0]), model.start(losses[0])
    for epoch, loss in enumerate(losses[1:], 1):
        (reaction, state), (expected, models) = schedule.react(loss, state), model.react(loss, models)
        yield f"after epoch {epoch}, at a loss of {number(loss)}, its reaction", np.array(reaction), np.array(expected)
