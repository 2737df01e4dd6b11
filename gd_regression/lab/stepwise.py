"""One run, an update at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset, require_dataset
from gd_regression.lab.options import Rate, Request
from gd_regression.lab.plan import Plan
from gd_regression.lab.settle import Tuner
from gd_regression.lab.trace import stepping
from gd_regression.support.arrays import Array, State
from gd_regression.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Update:
    step: int
    """How many updates have been made, this one included."""
    params: Array
    """The intercept and the coefficients after the update, in the data's units."""
    loss: float
    """At those parameters, on all the training rows."""
    gradient: Array
    """The gradient that the update followed, as trained."""
    lr: float
    state: State
    trained: Array
    """The parameters after the update, as trained."""


def iterate(data: Dataset, lr: Rate = "good", **options: Any) -> Iterator[Update]:
    """Yield each update of one run. The options are those of `descend`. It ends early if the run overflows."""
    request = Request.of(lr, **options)
    if len(request.rates) > 1:
        raise InputError("iterate follows one run. Give one rate, or use descend.")
    (rates,) = Tuner(require_dataset(data)).settle([request])
    return _updates(rates.plan, rates.number(request.rates[0]))


def _updates(plan: Plan, lr: float) -> Iterator[Update]:
    problem, moves = plan.problem, stepping(plan, lr)
    while True:
        with np.errstate(all="ignore"):  # not held across the yield, where it would silence the caller's own code
            move = next(moves, None)
            if move is None or not np.all(np.abs(move.params) <= problem.ceiling):
                return
            params, loss = problem.model(move.params).params, float(problem.objective.value(move.params))
        yield Update(move.step, params, loss, move.gradient, float(move.lr), move.state, move.params.copy())
