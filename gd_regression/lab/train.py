"""Drive the loop for many rates at once, and keep a bounded record of what happened."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from gd_regression.data.objectives import keep_memory_warm
from gd_regression.descent import Move, moves
from gd_regression.lab.compiled.driver import fallback_notes, fused_objective, record_compiled, wants_compiling
from gd_regression.lab.options import check_size
from gd_regression.lab.plan import Plan
from gd_regression.lab.trace import FEWEST_CHECKPOINTS, MOST_CHECKPOINTS, Trace, checkpoints
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, Indices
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
    width = len(rates) * (len(plan.origin) + 1)
    recorded = checkpoints(plan.steps, max(min(most, USUAL_HISTORY // width), FEWEST_CHECKPOINTS))
    refuse_above(MAX_HISTORY, len(recorded) * width, "numbers of history", "Ask for fewer runs, or use sweep.")
    trained = np.empty((len(recorded), len(plan.origin), len(rates)))
    used = np.empty((len(recorded), len(rates)))
    looks = np.zeros_like(used) if plan.schedule.searches else None
    trained[0] = plan.origin[:, None]

    # A lone run, and any run with a part that has not claimed to be elementwise, gets plain vectors and numbers.
    together = plan.elementwise and len(rates) > 1
    groups: list[slice | int] = [slice(None)] if together else list(range(len(rates)))
    with progress(plan.steps * len(groups), "descending") as advance, np.errstate(all="ignore"):
        fused = fused_objective(plan, len(rates))
        compiling = not fused and wants_compiling(plan, len(rates))
        obstacle = "early stopping must see every step" if compiling and watched else None
        if compiling and not watched:
            obstacle = record_compiled(plan, rates, (recorded, trained, used[:0] if plan.steady else used), advance)
        for runs in groups if obstacle or not compiling else []:
            steps = stepping(plan, rates if together else float(rates[runs]), fused)
            if watched:
                steps = watched(steps, runs if isinstance(runs, slice) else slice(runs, runs + 1))
            if looks is not None:
                steps = _tallied(steps, recorded, looks[:, runs])
            _record(steps, recorded, trained[..., runs], None if plan.steady else used[:, runs], advance)
    trace = Trace.of(plan.problem, rates, recorded, trained, None if plan.steady else used)
    return replace(trace, looks=looks, notes=fallback_notes(plan, obstacle))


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


def _tallied(steps: Iterator[Move], recorded: Indices, looks: Array) -> Iterator[Move]:
    """Note how many looks a search has taken by each checkpoint."""
    rows, total = {step: row for row, step in enumerate(recorded.tolist())}, 0 * looks[0]
    for move in steps:
        total = total + move.looks
        if move.step in rows:
            looks[rows[move.step]] = total
        yield move


def _record(
    steps: Iterator[Move], recorded: Indices, trained: Array, used: Array | None, advance: Callable[[int], None]
) -> None:
    due, row = recorded.tolist(), 1
    for move in steps:
        if move.step == due[row]:
            trained[row] = move.params
            if used is not None:
                used[row] = move.lr
            advance(due[row] - due[row - 1])
            row += 1
