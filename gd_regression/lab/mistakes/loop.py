"""A loop that a learner may have written: a right one, or one with mistakes in it. Both run through `moves`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from itertools import cycle, repeat
from typing import Any, cast

import numpy as np

from gd_regression.data.objectives import weighed
from gd_regression.descent import Batches, Move, moves
from gd_regression.exact.problem import Problem
from gd_regression.lab.mistakes.habits import Habit
from gd_regression.lab.mistakes.mistake import Mistake, Turn
from gd_regression.objective import Objective
from gd_regression.optimizers import GD, Momentum, Nesterov, Optimizer
from gd_regression.schedules import Constant, Schedule
from gd_regression.support.arrays import Array, Indices, State

FAR = 2.0**80
"""A linear map is read off this far from zero, where its constant part costs it no digits."""
FEW_UPDATES = 16
MOST_LEAPING = 32
"""Parameters, above which the powers of a matrix cost more than the updates that they save."""


@dataclass(frozen=True, eq=False)
class Loop:
    problem: Problem
    optimizer: Optimizer
    schedule: Schedule
    length: int
    """Of the run, as its schedule sees it."""
    changes: tuple[Mistake, ...] = ()
    batches: Batches | None = None
    by_epoch: bool = False
    """Whether its history counts passes over the rows, and not updates."""
    share: float = 1.0
    """Of the rate. Momentum written as an average, beta·v + (1 − beta)·g, is ours at 1 − beta of the rate."""
    converts: bool = True
    """Whether a loop on scaled features prints its parameters in the data's units."""
    _known: dict[bytes, dict[float, Array]] = field(default_factory=dict, init=False)
    """The maps read off so far, by their lengths and rate. A search asks for the same ones again and again."""

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        return tuple(change for change in self.changes if not isinstance(change, Habit))

    @property
    def finding(self) -> str:
        return "+".join(mistake.name for mistake in self.mistakes) or "correct"

    @cached_property
    def epoch(self) -> int:
        return self.batches.per_epoch(len(self.problem.data)) if self.batches else 1

    @cached_property
    def memoryless(self) -> bool:
        """Whether it can be picked up at any row of its history."""
        forgets = type(self.optimizer) is GD and not self._changes("optimizer", "recorded")
        return forgets and self._repeats and (self.by_epoch or not self.batches)

    @property
    def _repeats(self) -> bool:
        """Whether every pass sees the same rows at the same rate."""
        steady = type(self.schedule) is Constant and not self.schedule.warmup
        return steady and not (self.batches and self.batches.shuffle)

    @cached_property
    def leaps(self) -> bool:
        """Whether every pass is the same linear map, so that a thousand passes are one power of its matrix."""
        few = self.problem.data.recipe.size <= MOST_LEAPING
        return self._repeats and self.is_linear and few and not self._changes("stored")

    @cached_property
    def is_linear(self) -> bool:
        """Whether rounding only ever grows as fast as the parameters do."""
        return self._has_linear_gradient and type(self.optimizer) in (GD, Momentum, Nesterov)

    @property
    def truncates(self) -> bool:
        return any(mistake.changes("stored") for mistake in self.mistakes)

    def updates(self, steps: Indices) -> Indices:
        """How many updates lie behind rows with these step numbers."""
        for change in self.changes:
            steps = change.recorded(steps)
        return steps * self.epoch if self.by_epoch else steps

    def paths(self, starts: Array, rates: Array, updates: Indices, noise: float = 0.0) -> Array:
        """The parameters after so many updates, as the learner would print them: updates × parameters × runs.

        `noise` shakes each update by that share, to show how far rounding can carry a run.
        """
        scaling, rates = self.problem.scaling, self.share * rates
        converts = self.converts and self.problem.scale != "none"
        starts = scaling.from_raw @ starts if converts else starts
        wanted, places = np.unique(updates, return_inverse=True)
        if self.leaps and wanted[-1] > FEW_UPDATES:
            paths = self._leap(starts, rates, wanted)
        else:
            paths = self._walk(starts, rates, wanted, noise)
        return (scaling.to_raw @ paths if converts else paths)[places]

    def _walk(self, starts: Array, rates: Array, wanted: Indices, noise: float = 0.0) -> Array:
        watcher = self.schedule.watches_loss and not self.schedule.elementwise
        if not (self.optimizer.elementwise and self.problem.loss.elementwise) or watcher:
            alone = [self._run(start, float(rate), wanted, noise) for start, rate in zip(starts.T, rates, strict=True)]
            return np.stack(alone, axis=-1)
        return self._run(starts, rates, wanted, noise)

    @cached_property
    def _optimizer(self) -> Optimizer:
        return reduce(lambda optimizer, change: change.optimizer(optimizer), self.changes, self.optimizer)

    def _moves(self, start: Array, lr: Array | float, steps: int, noise: float, state: State = ()) -> Iterator[Move]:
        optimizer = self._optimizer
        if noise or self._changes("followed", "stored"):
            optimizer = _Meddling(self, optimizer, lr, steps, noise)
        batches = self.batches and _Prepared(self.batches.size, loop=self)
        optimizer = _Resumed(optimizer, state) if state else optimizer
        return moves(self.objective, start, lr, steps, optimizer, self.schedule, batches)

    def _run(self, start: Array, lr: Array | float, wanted: Indices, noise: float) -> Array:
        run = self._moves(start, lr, max(self.length, int(wanted[-1])), noise)
        path, step, params = np.empty((len(wanted), *start.shape)), 0, start
        for row, due in enumerate(wanted.tolist()):
            while step < due:
                step, params = next(run)[:2]
            path[row] = params
        return path

    def _leap(self, starts: Array, rates: Array, wanted: Indices) -> Array:
        """A point is the parameters, the optimizer's state and a 1. It takes whole passes, then part of one."""
        (distinct, which), (passes, parts) = np.unique(rates, return_inverse=True), np.divmod(wanted, self.epoch)
        lengths, places = np.unique(np.append(parts, self.epoch * (passes[-1] > 0)), return_inverse=True)
        known = self._known.setdefault(lengths.tobytes(), {})
        if new := [rate for rate in distinct.tolist() if rate not in known]:
            known |= zip(new, self._maps(np.array(new), lengths.tolist()).swapaxes(0, 1), strict=True)
        maps = np.stack([known[rate] for rate in distinct.tolist()], axis=1)
        gaps = np.diff(passes, prepend=0).tolist()
        powers = {gap: np.linalg.matrix_power(maps[places[-1]], gap)[which] for gap in set(gaps)}
        points, path = np.vstack([starts, *self._optimizer.start(starts), np.ones(len(rates))]).T[..., None], []
        for gap, part in zip(gaps, places.tolist(), strict=False):
            points = powers[gap] @ points
            path.append(maps[part, which] @ points if lengths[part] else points)
        return np.array(path)[:, :, : len(starts), 0].transpose(0, 2, 1)

    def _maps(self, rates: Array, lengths: list[int]) -> Array:
        """The matrix of the first so many updates at each rate, read off runs that begin on each axis and at zero."""
        params = np.zeros(self.problem.data.recipe.size)
        size = len(params) * (1 + len(self._optimizer.start(params)))
        probes = np.tile(FAR * np.eye(size, size + 1), len(rates))
        start, *state = np.split(probes, size // len(params))
        run, kept = self._moves(start, np.repeat(rates, size + 1), lengths[-1], 0.0, tuple(state)), set(lengths)
        ends = [probes] * (0 in kept) + [np.vstack([move.params, *move.state]) for move in run if move.step in kept]
        maps = np.tile(np.eye(size + 1), (len(ends), len(rates), 1, 1))
        maps[..., :size, :] = np.reshape(ends, (len(ends), size, -1, size + 1)).swapaxes(1, 2)
        maps[..., :size, :size] = (maps[..., :size, :size] - maps[..., :size, size:]) / FAR
        return maps

    @cached_property
    def objective(self) -> Objective:
        return self._as_written(self.problem.on_rows, condense=self._has_linear_gradient and not self.batches)

    def seen(self) -> Iterator[Objective]:
        """The rows of each update in turn."""
        if not self.batches:
            return repeat(self.objective)
        if self.batches.shuffle:
            return map(self._as_written, self.batches.of(self.problem.on_rows))
        return map(self._batch, cycle(range(self.epoch)))

    @cached_property
    def _batch(self) -> Callable[[int], Objective]:
        """Cut when first reached, since most loops are ruled out within a few updates."""
        size, rows = cast(Batches, self.batches).size, self.problem.on_rows
        return cache(lambda place: self._as_written(rows.rows(slice(place * size, (place + 1) * size))))

    def _as_written(self, objective: Objective, condense: bool = False) -> Objective:
        for change in self.changes:
            objective = change.rows(objective)
        if condense or self._changes("slopes", "gradient"):
            return cast(Objective, _Miswritten(objective, self.changes, condense))
        return objective

    @property
    def _has_linear_gradient(self) -> bool:
        return self.problem.is_quadratic and all(change.linear for change in self.changes)

    def _changes(self, *hooks: str) -> bool:
        return any(change.changes(*hooks) for change in self.changes)

    def making(self, *mistakes: Mistake) -> Loop:
        return replace(self, changes=(*self.changes, *mistakes))


class _Miswritten:
    """An objective with the mistakes' gradient. If that is linear it is read off once, and costs nothing per row."""

    def __init__(self, objective: Objective, changes: tuple[Mistake, ...], condense: bool) -> None:
        self.objective, self.changes, self.matrix = objective, changes, None
        if condense:
            size = objective.design.shape[1]
            probed = self.gradient(FAR * np.eye(size, size + 1))
            self.matrix, self.at_zero = (probed[:, :-1] - probed[:, -1:]) / FAR, probed[:, -1:]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.objective, name)

    def gradient(self, params: Array) -> Array:
        if params.ndim == 1:
            return self.gradient(params[:, None])[:, 0]
        if self.matrix is not None:
            return cast(Array, self.matrix.dot(params) + self.at_zero)
        gradient = self._summed(params)
        for change in self.changes:
            gradient = change.gradient(gradient, self.objective, params)
        return gradient

    def _summed(self, params: Array) -> Array:
        rows = self.objective
        if not (change := next((each for each in self.changes if each.changes("slopes")), None)):
            return rows.gradient(params)
        gradient = rows.weight * rows.design.T @ weighed(rows, change.slopes(rows, params)).T
        return gradient + rows.penalty.gradient(params) if rows.penalty else gradient


@dataclass(frozen=True, kw_only=True)
class _Prepared(Batches):
    loop: Loop

    def per_epoch(self, rows: int) -> int:
        return self.loop.epoch

    def of(self, objective: Objective) -> Iterator[Objective]:
        return self.loop.seen()


@dataclass(frozen=True)
class _Resumed(Optimizer):
    name = ""
    inner: Optimizer
    state: State

    def start(self, params: Array) -> State:
        return self.state

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        return self.inner.direction(gradient, params, state, step)


class _Meddling(Optimizer):
    """Lets mistakes change the gradient that is followed and the parameters that are stored, in one run."""

    name = ""

    def __init__(self, loop: Loop, inner: Optimizer, lr: Array | float, steps: int, noise: float) -> None:
        self.loop, self.inner, self.lr, self.steps, self.seen = loop, inner, lr, steps, loop.seen()
        self.storing = [change for change in loop.changes if change.changes("stored")]
        self.random, self.noise = np.random.default_rng(0) if noise else None, noise

    def start(self, params: Array) -> State:
        return self.inner.start(params)

    def direction(self, gradient: Array, params: Array, state: State, step: int) -> tuple[Array, State]:
        rate, inner = self.lr * self.loop.schedule.at(step - 1, self.steps), self.inner.direction
        turn = Turn(params, rate, state, next(self.seen).gradient, lambda each: inner(each, params, state, step)[0])
        if self.random:
            gradient = turn.gradient_at(params * (1 + self.noise * self.random.normal(size=params.shape)))
        for change in self.loop.changes:
            gradient = change.followed(gradient, turn)
        direction, kept = inner(gradient, params, state, step)
        for change in self.storing:
            direction = (params - change.stored(params - rate * direction)) / rate
        return direction, kept
