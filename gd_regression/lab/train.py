"""Drive the loop for many rates at once, and keep a bounded record of what happened."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from gd_regression.data.objectives import keep_memory_warm
from gd_regression.descent import Move, moves
from gd_regression.lab.compiled.driver import fallback_notes, fused_objective, record_compiled, wants_compiling
from gd_regression.lab.options import check_size
from gd_regression.lab.plan import Plan
from gd_regression.lab.trace import FEWEST_CHECKPOINTS, MOST_CHECKPOINTS, Trace, checkpoints, round_steps
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, Indices, Numbers
from gd_regression.support.errors import refuse_above
from gd_regression.support.progress import progress
from gd_regression.updates import update_for

MAX_HISTORY = 100_000_000
USUAL_HISTORY = 12_000_000
"""Numbers kept in all, above which paths are thinned further."""

Watcher = Callable[[Iterator[Move], slice], Iterator[Move]]
"""Passes on the moves of these runs, and so sees every one."""


def train(plan: Plan, rates: Array, most: int = MOST_CHECKPOINTS, watched: Watcher | None = None) -> Trace:
    """Run the plan at each rate, keeping at most so many checkpoints."""
    check_size(len(rates), plan.steps)
    recorded = checkpoints(plan.steps, _room(plan, rates, most))
    history = _History(plan, rates, recorded)
    with progress(plan.steps * len(history.groups), "descending") as advance, np.errstate(all="ignore"):
        fused = fused_objective(plan, len(rates))
        compiling = not fused and wants_compiling(plan, len(rates))
        obstacle = "early stopping must see every step" if compiling and watched else None
        if compiling and not watched:
            used = history.used[:0] if plan.steady else history.used
            obstacle = record_compiled(plan, rates, (recorded, history.trained, used), advance)
        for runs in history.groups if obstacle or not compiling else []:
            for steps in history.filling(runs, fused, watched):
                advance(steps)
    return replace(history.trace(plan.steps), notes=fallback_notes(plan, obstacle))


def train_in_stages(plan: Plan, rates: Array, ends: Sequence[int]) -> Iterator[Trace]:
    """What `train` gives, and then the record up to each of these later steps. Between stages the runs wait."""
    check_size(len(rates), plan.steps)
    most = _room(plan, rates, MOST_CHECKPOINTS)
    recorded, each = checkpoints(plan.steps, most), max(most // 5, FEWEST_CHECKPOINTS)
    later = np.unique(np.concatenate([round_steps(ends[-1]), *(checkpoints(end, each) for end in ends)]))
    history = _History(plan.longer(ends[-1]), rates, np.append(recorded, later[later > plan.steps]))
    waiting = [history.filling(runs) for runs in history.groups]
    for done, end in pairwise([0, plan.steps, *ends]):
        rows = int(np.sum((done < history.recorded) & (history.recorded <= end)))
        with progress((end - done) * len(waiting), "descending") as advance, np.errstate(all="ignore"):
            for steps in chain.from_iterable(islice(group, rows) for group in waiting):
                advance(steps)
        yield history.trace(end)


def train_until(plan: Plan, rate: float, done: Callable[[Move], bool]) -> Trace:
    """One run that may stop before its steps are spent."""
    check_size(1, plan.steps)
    wanted = set(checkpoints(plan.steps, max(USUAL_HISTORY // (20 + len(plan.origin)), MOST_CHECKPOINTS)).tolist())
    history, looks = [(0, plan.origin, rate, 0.0)], 0.0
    with progress(plan.steps, "descending") as advance, np.errstate(all="ignore"):
        for move in stepping(plan, rate):
            advance(1)
            stop, looks = done(move), looks + float(move.looks)
            if stop or move.step in wanted:
                history.append((move.step, move.params, float(move.lr), looks))
            if stop:
                break
    kept = [history[place] for place in checkpoints(len(history) - 1, MOST_CHECKPOINTS)]
    recorded, trained, used, tally = map(np.array, zip(*kept, strict=True))
    trace = Trace.of(plan.problem, np.array([rate]), recorded, trained[..., None], used[:, None])
    notes = fallback_notes(plan, "a descent that tunes itself is not compiled")
    return replace(trace, looks=tally[:, None], notes=notes)


def stepping(plan: Plan, lr: Array | float, fused: Objective | None = None) -> Iterator[Move]:
    """The plan's moves. Whatever changes them belongs here, where every way of training goes through it."""
    keep_memory_warm()
    params = np.repeat(plan.origin[:, None], len(lr), axis=1) if isinstance(lr, np.ndarray) else plan.origin.copy()
    objective, optimizer, schedule = fused or plan.objective, plan.optimizer, plan.schedule
    update = update_for(objective, optimizer, schedule)
    steps = moves(objective, params, lr, plan.steps, optimizer, schedule, plan.batches, update)
    return averaged(steps, plan.options.average_from) if plan.options.average_from else steps


def averaged(steps: Iterator[Move], first: int) -> Iterator[Move]:
    """From update `first` on, report the mean of where the updates have landed. Polyak and Juditsky (1992).

        mean ← mean + (params − mean) / count

    The descent itself goes on from where it really is. Batch noise throws it to every side, and cancels in the mean.
    """
    yield from islice(steps, first - 1)
    mean: Any = 0.0
    for count, move in enumerate(steps, 1):
        mean = mean + (move.params - mean) / count
        yield move._replace(params=mean)


def _room(plan: Plan, rates: Array, most: int) -> int:
    return max(min(most, USUAL_HISTORY // (len(rates) * (len(plan.origin) + 1))), FEWEST_CHECKPOINTS)


class _History:
    """The arrays of a `Trace`, while they are being filled."""

    def __init__(self, plan: Plan, rates: Array, recorded: Indices) -> None:
        numbers = len(recorded) * len(rates) * (len(plan.origin) + 1)
        refuse_above(MAX_HISTORY, numbers, "numbers of history", "Ask for fewer runs, or use sweep.")
        self.plan, self.rates, self.recorded = plan, rates, recorded
        self.trained = np.empty((len(recorded), len(plan.origin), len(rates)))
        self.trained[0] = plan.origin[:, None]
        self.used = np.empty((len(recorded), len(rates)))
        self.looks = np.zeros_like(self.used) if plan.schedule.searches else None
        # A lone run, and any run with a part that has not claimed to be elementwise, gets plain vectors and numbers.
        together = plan.elementwise and len(rates) > 1
        self.groups: list[slice | int] = [slice(None)] if together else list(range(len(rates)))

    def filling(
        self, runs: slice | int, fused: Objective | None = None, watched: Watcher | None = None
    ) -> Iterator[int]:
        """Train one group. After each checkpoint, yield the steps that led to it."""
        steps = stepping(self.plan, self.rates if isinstance(runs, slice) else float(self.rates[runs]), fused)
        if watched:
            steps = watched(steps, runs if isinstance(runs, slice) else slice(runs, runs + 1))
        trained, used = self.trained[..., runs], None if self.plan.steady else self.used[:, runs]
        looks = None if self.looks is None else self.looks[:, runs]
        tally: Numbers = 0.0
        due, row = self.recorded.tolist(), 1
        for move in steps:
            if looks is not None:
                looks[row] = tally = tally + move.looks
            if move.step == due[row]:
                trained[row] = move.params
                if used is not None:
                    used[row] = move.lr
                yield due[row] - due[row - 1]
                row += 1

    def trace(self, end: int) -> Trace:
        rows = slice(int(np.searchsorted(self.recorded, end)) + 1)
        used = None if self.plan.steady else self.used[rows]
        trained = self.trained[rows].copy() if end < self.recorded[-1] else self.trained  # an overflow is tidied away
        trace = Trace.of(self.plan.problem, self.rates, self.recorded[rows], trained, used)
        return replace(trace, looks=None if self.looks is None else self.looks[rows])
