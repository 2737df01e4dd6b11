"""Train and compare runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset, require_dataset
from gd_regression.lab.options import DEFAULT_RATES, Rate, Request
from gd_regression.lab.rates import Rates
from gd_regression.lab.runs import Group, Run, Runs, distinct
from gd_regression.lab.settle import Tuner
from gd_regression.lab.starts import Start
from gd_regression.lab.trace import train
from gd_regression.losses import Loss
from gd_regression.optimizers import Optimizer
from gd_regression.schedules import Schedule
from gd_regression.support.arrays import Array
from gd_regression.support.display import number
from gd_regression.support.errors import InputError


def descend(
    data: Dataset,
    lr: Rate | Sequence[Rate] | Array | None = None,
    *,
    steps: int | None = None,
    optimizer: Optimizer | str | Sequence[Optimizer | str] = "gd",
    schedule: Schedule | str = "constant",
    loss: Loss | str = "mse",
    ridge: float = 0.0,
    batch_size: int | None = None,
    epochs: int | None = None,
    shuffle: bool = True,
    start: Start = "zeros",
    scale: str = "auto",
    tolerance: float | None = None,
    seed: int = 0,
    driver: str = "auto",
) -> Runs:
    """Train a run for each rate and optimizer, and judge each against the exact minimum.

    A rate is a number, a share of the stability limit ("95%"), or "small", "good", "zigzag" or "overshoot". The
    default is small, good and overshoot; with several optimizers, each one's good rate.
    """
    shared = {
        "steps": steps,
        "schedule": schedule,
        "loss": loss,
        "ridge": ridge,
        "batch_size": batch_size,
        "epochs": epochs,
        "shuffle": shuffle,
        "start": start,
        "scale": scale,
        "tolerance": tolerance,
        "seed": seed,
        "driver": driver,
    }
    return experiment(data, requests_for(lr, optimizer, **shared))


def requests_for(lr: Any = None, optimizer: Any = None, **options: Any) -> list[Request]:
    """One request for each optimizer."""
    optimizers = list(optimizer) if isinstance(optimizer, list | tuple) else [optimizer]
    if not optimizers:
        raise InputError("--optimizer is an empty list. Give at least one.")
    rates = lr if lr is not None else DEFAULT_RATES if len(optimizers) == 1 else "good"
    return [Request.of(rates, optimizer=each, **options) for each in optimizers]


def experiment(data: Dataset, requests: Sequence[Request]) -> Runs:
    tuner = Tuner(require_dataset(data))
    settled = tuner.settle(requests)
    numbers = [np.array(list(map(rates.number, ask.rates))) for ask, rates in zip(requests, settled, strict=True)]
    groups = [Group(train(rates.plan, each), rates) for rates, each in zip(settled, numbers, strict=True)]
    places = [(group, place) for group in groups for place in range(len(group.trace.rates))]
    names = distinct(_names(requests, settled))
    notes = [note for rates in settled for note in rates.plan.problem.data.notes]
    notes += [
        f"{ask.optimizer.name} on {ask.loss.name} takes steps of a bounded size, so overshoot is a very high rate "
        "that need not diverge."
        for ask, rates in zip(requests, settled, strict=True)
        if "overshoot" in ask.rates and not rates.plan.can_explode
    ]
    return Runs((Run(name, *place) for name, place in zip(names, places, strict=True)), [*notes, *tuner.notes])


def _names(requests: Sequence[Request], settled: Sequence[Rates]) -> list[str]:
    """Call each run by whatever sets it apart from the others."""
    plans = [rates.plan for rates in settled]
    traits = [
        [str(plan.optimizer) for plan in plans],
        [str(plan.schedule) for plan in plans],
        [str(plan.problem.loss) for plan in plans],
        [f"ridge {number(plan.problem.ridge)}" for plan in plans],
        [f"batch {plan.batches.size}" if plan.batches else "full batch" for plan in plans],
        [f"scale {plan.problem.scale}" for plan in plans],
    ]
    unnamed = [place for place, request in enumerate(requests) if not request.name]
    telling = [trait for trait in traits if len({trait[place] for place in unnamed}) > 1]
    names = []
    for place, request in enumerate(requests):
        if isinstance(request.name, list):
            names += request.name
            continue
        words = [request.name] if request.name else [trait[place] for trait in telling]
        for rate in request.rates:
            label = rate if isinstance(rate, str) else f"lr={number(rate)}"
            names.append(" ".join(words if words and len(request.rates) == 1 else [*words, label]))
    return names
