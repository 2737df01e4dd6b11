"""Gradient descent. This is the only training loop: one fit and a thousand runs at once both go through it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from gd_regression.objective import Objective
from gd_regression.optimizers import Optimizer
from gd_regression.schedules import Schedule
from gd_regression.support.arrays import Array, Indices, Numbers, State


class Move(NamedTuple):
    """One turn of the loop."""

    step: int
    """How many updates have been made, this one included."""
    params: Array
    """Where the update landed."""
    gradient: Array
    """The gradient where it set out from."""
    direction: Array
    lr: Numbers
    """The rate really used, schedule included."""
    state: State
    batch: Objective
    looks: Numbers = 0
    """How often a search went through the batch to choose that rate."""


def downhill(optimizer: Optimizer, batch: Objective, params: Array, rate: Numbers, state: State, step: int) -> Move:
    """One update: find which way the loss rises, and step the other way."""
    gradient = batch.gradient(params)
    direction, state = optimizer.direction(gradient, params, state, step)
    params = params - rate * direction
    return Move(step, params, gradient, direction, rate, state, batch)


Update = Callable[..., Move]
"""`downhill`, or one like it from updates.py."""


@dataclass(frozen=True)
class Batches:
    """Which points each update sees. An epoch visits every point once, so its last batch may be short."""

    size: int
    seed: int = 0
    shuffle: bool = True

    def per_epoch(self, rows: int) -> int:
        return -(-rows // self.size)

    def orders(self, rows: int) -> Iterator[Indices]:
        """The order of the points in each epoch."""
        random = np.random.default_rng(self.seed)
        return (random.permutation(rows) if self.shuffle else np.arange(rows) for _ in count())

    def of(self, objective: Objective) -> Iterator[Objective]:
        for order in self.orders(len(objective.target)):
            for first in range(0, len(order), self.size):
                yield objective.rows(order[first : first + self.size])


def moves(
    objective: Objective,
    params: Array,
    lr: Numbers,
    steps: int,
    optimizer: Optimizer,
    schedule: Schedule,
    batches: Batches | None = None,
    update: Update = downhill,
) -> Iterator[Move]:
    """Descend from `params`, yielding each move. For many runs, give `params` a column and `lr` a rate for each."""
    samples = batches.of(objective) if batches else repeat(objective)
    epoch = batches.per_epoch(len(objective.target)) if batches else 1
    state = optimizer.start(params)
    watching = schedule.watches_loss
    memory = schedule.start(objective.value(params)) if watching else ()
    base = lr

    for step, batch in zip(range(1, steps + 1), samples, strict=False):
        move = update(optimizer, batch, params, base * schedule.at(step - 1, steps), state, step)
        yield move
        params, state = move.params, move.state

        if watching and step % epoch == 0:
            reaction, memory = schedule.react(objective.value(params), memory)
            base = lr * reaction
