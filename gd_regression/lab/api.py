"""Descent from Python: train and compare runs, follow one an update at a time, or ask only for the curvature."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.exact.problem import Problem
from gd_regression.lab.curvature import MOST_STEPS, Curvature
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.options import Options, Rate
from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Run, Runs
from gd_regression.lab.selection.search import chosen
from gd_regression.lab.selection.stopping import train_and_stop
from gd_regression.lab.self_tuned import easy_problem, tuned_run
from gd_regression.lab.settle import settle
from gd_regression.lab.train import stepping
from gd_regression.support.arrays import Array, State
from gd_regression.support.display import distinct, number
from gd_regression.support.errors import InputError

HAND_TUNING = {"lr", "optimizer", "schedule", "batch_size"}


def descend(data: Dataset, lr: Rate | Sequence[Rate] | Array | None = None, **options: Any) -> Runs:
    """Train a run for each rate and optimizer, and judge each against the exact minimum.

    A rate is a number, a share of the stability limit ("95%"), or "small", "good", "zigzag" or "overshoot". The
    default is small, good and overshoot; with several optimizers, each one's good rate.

    The keywords are the descent options of the commands, such as `steps`, `optimizer`, `schedule`, `loss`,
    `batch_size`, `start` and `scale`. `gd-regression run --help` lists them all.
    """
    return compare(data, Options.each(lr, **options))


def compare(data: Dataset, asked: Sequence[Options]) -> Runs:
    """The runs of several sets of options."""
    settled, notes = settle(data, asked)
    rates = [np.array([each.rate(rate) for rate in each.plan.options.lr]) for each in settled]
    columns = []
    for each, lr in zip(settled, rates, strict=True):
        stops: Sequence[int | None] = [None] * len(lr)
        if each.plan.problem.data.validation:
            trace, stops = train_and_stop(each.plan, lr)
            diagnosis = Diagnosis.of(each, trace)
        else:
            diagnosis = Diagnosis.trained(each, lr)
        columns += [(diagnosis, place, stop) for place, stop in enumerate(stops)]
    plans = [each.plan for each in settled]
    notes += [
        f"{plan.restraint}, so overshoot is a very high rate that need not diverge."
        for plan in plans
        if "overshoot" in plan.options.lr and not (plan.can_explode or plan.floor_limit or plan.problem.separation)
    ]
    names = distinct(_names([plan.options for plan in plans]))
    named = zip(names, columns, strict=True)
    return Runs((Run(name, diagnosis, place, stopped_at=stop) for name, (diagnosis, place, stop) in named), notes)


def _names(settled: Sequence[Options]) -> Iterator[str]:
    """Call each run by whatever sets it apart from the others."""
    unnamed = [options.labels() for options in settled if not options.name]
    for options in settled:
        if isinstance(options.name, list):
            yield from options.name
            continue
        telling = [label for key, label in options.labels().items() if any(each[key] != label for each in unnamed)]
        words = [options.name] if options.name else telling
        for rate in options.lr:
            label = rate if isinstance(rate, str) else f"lr={number(rate)}"
            yield " ".join(words if words and len(options.lr) == 1 else [*words, label])


def one_descent(data: Dataset, options: Mapping[str, Any], first: Callable[[Problem], None] | None = None) -> Runs:
    """The descent of `fit`: self-tuned, unless the options choose a rate, an optimizer, a schedule or batches.

    `first` is given the problem once its features are settled, and may refuse it before any training.
    """
    given = {key: value for key, value in options.items() if value is not None}
    asked, *others = Options.each(**{"lr": "good", "name": "descent"} | given)
    if others or len(asked.lr) > 1:
        raise InputError("fit trains one descent. Give one --lr and one --optimizer, or compare several with run.")
    data, (asked,) = chosen(data, [asked])
    posed = asked.problem(data)
    if first:
        first(posed)
    # A tuned descent's few leaps leave nowhere to stop, and nothing to average.
    if given.keys() & HAND_TUNING or asked.early_stop or asked.average_from:
        return compare(data, [asked])
    free = asked.scale == "auto"
    problem = easy_problem(posed, asked.tolerance) if free else posed
    plan, trace, arrived = tuned_run(Plan.of(problem, asked, MOST_STEPS), may_unscale=free)
    return Runs([Run("descent", Diagnosis.of(Curvature(plan), trace), 0, self_checked=arrived)], problem.data.notes)


def curvature(data: Dataset, scale: str = "none", **options: Any) -> Curvature:
    """The curvature of the problem that `descend` would train with the same options, by default unscaled."""
    (settled,), _ = settle(data, [Options.of(lr="100%", scale=scale, **options)])
    return settled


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
    asked = Options.of(lr=lr, **options)
    if len(asked.lr) > 1:
        raise InputError("iterate follows one run. Give one rate, or use descend.")
    if asked.early_stop:
        raise InputError("iterate yields each update as it comes, so it cannot take early_stop. Use descend.")
    (settled,), _ = settle(data, [asked])
    return _updates(settled.plan, settled.rate(asked.lr[0]))


def _updates(plan: Plan, lr: float) -> Iterator[Update]:
    problem, moves = plan.problem, stepping(plan, lr)
    while True:
        with np.errstate(all="ignore"):  # not held across the yield, where it would silence the caller's own code
            move = next(moves, None)
            if move is None or not np.all(np.abs(move.params) <= problem.ceiling):
                return
            params, loss = problem.model(move.params).params, float(problem.objective.value(move.params))
        yield Update(move.step, params, loss, move.gradient, float(move.lr), move.state, move.params.copy())
