"""The numbers behind an explanation: the loop's own moves, beside the sums over real rows that lead to them."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from gd_regression.data.objectives import weights_of
from gd_regression.lab.plan import Plan
from gd_regression.lab.train import stepping
from gd_regression.logistic import Logistic
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, Indices, State

MOST_ROWS = 10
FIRST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Sheet:
    """The table of one update: a few of its rows, and the sums over all of them."""

    count: int
    rows: Indices
    """The positions among the training rows of those that are kept."""
    design: Array
    target: Array
    scores: Array
    predictions: Array
    errors: Array
    weights: Array | None
    costs: Array
    pulls: Array
    """The slope of each cost. Both are times the row's weight."""
    cost: float
    sums: Array
    """For each parameter, the sum of pull × feature."""
    penalty: Array | None
    """Ridge adds params @ penalty @ params to the loss."""
    prices: Array | None
    """A lasso adds prices @ |params|."""
    slope: Array
    """The gradient of all but the lasso."""

    @classmethod
    def of(cls, batch: Objective, rows: Indices, params: Array) -> "Sheet":
        scores, errors = batch.design @ params, batch.errors(params)
        costs, pulls = batch.costs(params), batch.slopes(params)
        kept = len(rows) if len(rows) <= MOST_ROWS else FIRST_ROWS
        columns = (batch.design, batch.target, scores, errors, costs, pulls)
        design, target, scores, errors, kept_costs, kept_pulls = (column[:kept].copy() for column in columns)
        return cls(
            count=len(rows),
            rows=rows[:kept].copy(),
            design=design,
            target=target,
            scores=scores,
            predictions=batch.loss.predict(scores) if isinstance(batch.loss, Logistic) else scores,
            errors=errors,
            weights=None if (weights := weights_of(batch)) is None else weights[:kept].copy(),
            costs=kept_costs,
            pulls=kept_pulls,
            cost=float(costs.sum()),
            sums=batch.design.T @ pulls,
            penalty=batch.penalty.ridge.T @ batch.penalty.ridge if batch.penalty and len(batch.penalty.ridge) else None,
            prices=batch.penalty.lasso if batch.penalty else None,
            slope=batch.gradient(params),
        )


@dataclass(frozen=True, eq=False)
class Worked:
    """One update, with everything as trained."""

    step: int
    sheet: Sheet
    loss: float
    """Before the update, on the rows it saw."""
    before: Array
    gradient: Array
    remembered: State
    state: State
    direction: Array
    lr: float
    after: Array
    loss_after: float
    """On all the training rows."""


def work(plan: Plan, lr: float) -> Iterator[Worked]:
    """Each update of the run. The last is the one that overflows, if any does."""
    problem, before = plan.problem, plan.origin
    remembered = plan.optimizer.start(before.copy())
    # On squared loss the loop sees a few condensed rows. A reader wants the real ones, whose sums are the same.
    table = problem.on_rows
    if problem.scale != "none":  # a point at the mean is at 0, not at 6e-17
        table = replace(table, design=np.where(np.abs(table.design) < 1e-15, 0.0, table.design))
    for move, rows in zip(stepping(plan, lr), _rows_seen(plan), strict=False):
        batch = table.rows(rows) if plan.batches else table
        # Copies, since a user's optimizer may go on to write over its own arrays.
        gradient, direction, state = deepcopy((move.gradient, move.direction, move.state))
        yield Worked(
            step=move.step,
            sheet=Sheet.of(batch, rows, before),
            loss=float(move.batch.value(before)),
            before=before,
            gradient=gradient,
            remembered=remembered,
            state=state,
            direction=direction,
            lr=float(move.lr),
            after=move.params,
            loss_after=float(problem.objective.value(move.params)),
        )
        if not np.all(np.abs(move.params) <= problem.ceiling):
            return
        before, remembered = move.params, state


def _rows_seen(plan: Plan) -> Iterator[Indices]:
    count, batches = len(plan.problem.data), plan.batches
    if batches is None:
        return repeat(np.arange(count))
    size = batches.size
    return (order[first : first + size] for order in batches.orders(count) for first in range(0, count, size))
