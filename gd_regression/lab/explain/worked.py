"""The numbers behind an explanation: the loop's own moves, beside the sums over real rows that lead to them."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import repeat, tee
from typing import NamedTuple

import numpy as np

from gd_regression.data.objectives import weighed, weights_of
from gd_regression.lab.plan import Plan
from gd_regression.lab.train import averaged, stepping
from gd_regression.logistic import Logistic
from gd_regression.objective import Objective
from gd_regression.searches import Exact
from gd_regression.second_order import Newton, thinned
from gd_regression.support.arrays import Array, Indices, State

MOST_ROWS = 10
FIRST_ROWS = 5


class Bending(NamedTuple):
    """The Hessian, for the methods that use it."""

    bends: Array
    """Of the cost of each row that is kept, times its weight. It is 0 in a row that the Hessian skips."""
    sums: Array
    """For each pair of parameters, the sum of bend × feature × feature."""
    hessian: Array

    @classmethod
    def of(cls, batch: Objective, params: Array, kept: int, stride: int) -> Bending:
        bends = batch.bends(params) * (np.arange(len(batch.target)) % stride == 0)
        hessian = Objective.hessian(thinned(batch, stride), params)  # the plain form, which rounds as the sums do
        return cls(bends[:kept].copy(), (batch.design.T * bends) @ batch.design, hessian)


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
    bending: Bending | None

    @classmethod
    def of(cls, batch: Objective, rows: Indices, params: Array, plan: Plan) -> Sheet:
        scores, errors = batch.design @ params, batch.errors(params)
        costs, pulls = batch.costs(params), batch.slopes(params)
        if isinstance(batch.loss, Logistic):  # the loop holds the tiniest errors away from 0, for speed
            errors = (1 - 2 * batch.target) * batch.loss.predict((1 - 2 * batch.target) * scores)
            pulls = weighed(batch, errors)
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
            bending=Bending.of(batch, params, kept, plan.stride) if uses_hessian(plan) else None,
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
    offered: float
    """The rate that a search was given."""
    looks: int
    batch: Objective
    last_mean: Array | None
    mean: Array | None
    """Of the iterates, once averaging has begun."""

    @property
    def fall(self) -> float:
        return float(self.gradient @ self.direction)

    def loss_along(self, rate: float) -> float:
        return float(self.batch.value(self.before - rate * self.direction))


def uses_hessian(plan: Plan) -> bool:
    return type(plan.optimizer) is Newton or (type(plan.schedule) is Exact and bool(plan.problem.loss.quadratic))


def work(plan: Plan, lr: float) -> Iterator[Worked]:
    """Each update of the run. The last is the one that overflows, if any does."""
    problem, before = plan.problem, plan.origin
    remembered = plan.optimizer.start(before.copy())
    # On squared loss the loop sees a few condensed rows. A reader wants the real ones, whose sums are the same.
    table = problem.on_rows
    if problem.scale != "none":  # a point at the mean is at 0, not at 6e-17
        table = replace(table, design=np.where(np.abs(table.design) < 1e-15, 0.0, table.design))
    first, last_mean = plan.options.average_from, None
    own, twin = tee(stepping(plan.changed(average_from=0) if first else plan, lr))
    for move, reported, rows in zip(own, averaged(twin, first) if first else twin, _rows_seen(plan), strict=False):
        mean = reported.params if 0 < first <= move.step else None
        batch = table.rows(rows) if plan.batches else table
        # Copies, since a user's optimizer may go on to write over its own arrays.
        gradient, direction, state = deepcopy((move.gradient, move.direction, move.state))
        yield Worked(
            step=move.step,
            sheet=Sheet.of(batch, rows, before, plan),
            loss=float(move.batch.value(before)),
            before=before,
            gradient=gradient,
            remembered=remembered,
            state=state,
            direction=direction,
            lr=float(move.lr),
            after=move.params,
            loss_after=float(problem.objective.value(move.params)),
            offered=lr * plan.schedule.at(move.step - 1, plan.steps),
            looks=int(move.looks),
            batch=move.batch,
            last_mean=last_mean,
            mean=mean,
        )
        if not np.all(np.abs(move.params) <= problem.ceiling):
            return
        before, remembered, last_mean = move.params, state, mean


def _rows_seen(plan: Plan) -> Iterator[Indices]:
    count, batches = len(plan.problem.data), plan.batches
    if batches is None:
        return repeat(np.arange(count))
    size = batches.size
    return (order[first : first + size] for order in batches.orders(count) for first in range(0, count, size))
