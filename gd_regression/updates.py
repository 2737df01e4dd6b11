"""The updates that take more than `descent.downhill`: under a lasso, and for methods that look at the data again."""

from functools import partial

from gd_regression.descent import Move, Update, downhill
from gd_regression.objective import Objective
from gd_regression.optimizers import Optimizer
from gd_regression.schedules import Schedule
from gd_regression.support.arrays import Array, Numbers, State


def update_for(objective: Objective, optimizer: Optimizer, schedule: Schedule) -> Update:
    if optimizer.preconditions or schedule.searches:
        return partial(looking, schedule)
    return with_lasso if objective.penalty and objective.penalty.lasso is not None else downhill


def looking(
    schedule: Schedule, optimizer: Optimizer, batch: Objective, params: Array, rate: Numbers, state: State, step: int
) -> Move:
    """The optimizer may reshape the gradient, as in second_order.py, and the schedule search, as in searches.py."""
    gradient = batch.gradient(params)
    direction, state = optimizer.direction(optimizer.precondition(gradient, params, batch), params, state, step)
    rate, looks = schedule.search(rate, direction, gradient, params, batch)
    return Move(step, params - rate * direction, gradient, direction, rate, state, batch, looks)


def with_lasso(optimizer: Optimizer, batch: Objective, params: Array, rate: Numbers, state: State, step: int) -> Move:
    """A lasso's corner has no gradient. `PenaltyTerm.proximal` stands in for one."""
    assert batch.penalty
    gradient, zeros = batch.penalty.proximal(batch.gradient(params), params, rate)
    direction, state = optimizer.direction(gradient, params, state, step)
    params = params - rate * direction
    params[zeros] = 0.0
    return Move(step, params, gradient, direction, rate, state, batch)
