"""Drive the loop for many rates at once, and keep a bounded record of what happened."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.data.objectives import keep_memory_warm
from gd_regression.descent import Move, moves
from gd_regression.lab.compiled.driver import fallback_notes, record_compiled, wants_compiling
from gd_regression.lab.plan import Plan
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.errors import refuse_above
from gd_regression.support.progress import progress

MAX_STEPS = 100_000_000
MAX_RUNS = 1_000_000
MAX_UPDATES = 20_000_000_000
MAX_HISTORY = 100_000_000
USUAL_HISTORY = 12_000_000
"""Numbers kept in all, above which paths are thinned further."""
MOST_CHECKPOINTS = 2_001
FEWEST_CHECKPOINTS = 64
LAST_STEPS = 12


@dataclass(frozen=True, eq=False)
class Trace:
    """Arrays have a row for each checkpoint, and the runs along their last axis."""

    plan: Plan
    rates: Array
    recorded: Indices
    trained: Array
    """The parameters as trained. A run that overflows keeps its last finite ones."""
    used: Array
    """The rate of the update that led to each checkpoint; for the start, that of the first update."""
    overflow: Indices
    """The checkpoint at which each run overflowed, or 0."""
    notes: tuple[str, ...] = ()

    @cached_property
    def gaps(self) -> Array:
        return self.plan.problem.gaps(self.trained)

    @cached_property
    def final_gaps(self) -> Array:
        return self.plan.problem.gaps(self.trained[-1])

    @cached_property
    def arrivals(self) -> Array:
        """The recorded step from which each gap stayed within tolerance; infinite if it ended outside."""
        outside = ~(self.gaps <= self.plan.tolerance)
        since = np.where(outside.any(axis=0), len(outside) - outside[::-1].argmax(axis=0), 0)
        return np.append(self.recorded, np.inf)[since]

    def only(self, run: int) -> "Trace":
        one = slice(run, run + 1)
        rates, trained, used = self.rates[one], self.trained[..., one], self.used[:, one]
        return replace(self, rates=rates, trained=trained, used=used, overflow=self.overflow[one])


def check_size(runs: int, steps: int) -> None:
    refuse_above(MAX_RUNS, runs, "runs", "Ask for fewer.")
    refuse_above(MAX_STEPS, steps, "steps", "Lower --steps or --epochs.")
    refuse_above(MAX_UPDATES, runs * steps, "updates (runs × steps)", "Ask for fewer runs or steps.")


def checkpoints(steps: int, most: int) -> Indices:
    """Which steps to record: all if they fit, else the first and the last ones, and a spread between."""
    if steps < most:
        return np.arange(steps + 1)
    part = (most - LAST_STEPS) // 4
    spread = np.linspace(part, steps - 1, 2 * part).astype(np.intp)
    spread += np.arange(len(spread)) % 2 - spread % 2  # odd and even steps in turn, or a zig-zag would not show
    growing = np.geomspace(part, steps, part).astype(np.intp)
    kept = np.sort(np.concatenate([np.arange(part), growing, spread, steps - np.arange(LAST_STEPS)]))
    return kept[np.diff(kept, prepend=-1) > 0]


def train(plan: Plan, rates: Array, most: int = MOST_CHECKPOINTS) -> Trace:
    """Run the plan at each rate, keeping at most so many checkpoints."""
    check_size(len(rates), plan.steps)
    width = len(rates) * (len(plan.origin) + 1)
    recorded = checkpoints(plan.steps, max(min(most, USUAL_HISTORY // width), FEWEST_CHECKPOINTS))
    refuse_above(MAX_HISTORY, len(recorded) * width, "numbers of history", "Ask for fewer runs, or use sweep.")
    trained = np.empty((len(recorded), len(plan.origin), len(rates)))
    used = np.empty((len(recorded), len(rates)))
    trained[0] = plan.origin[:, None]

    # A lone run, and any run with a part that has not claimed to be elementwise, gets plain vectors and numbers.
    together = plan.elementwise and len(rates) > 1
    groups: list[slice | int] = [slice(None)] if together else list(range(len(rates)))
    with progress(plan.steps * len(groups), "descending") as advance, np.errstate(all="ignore"):
        compiling = wants_compiling(plan, len(rates))
        obstacle = record_compiled(plan, rates, (recorded, trained, used), advance) if compiling else None
        for runs in groups if obstacle or not compiling else []:
            steps = stepping(plan, rates if together else float(rates[runs]))
            _record(steps, recorded, trained[..., runs], None if plan.steady else used[:, runs], advance)
    return replace(_finished(plan, rates, recorded, trained, used), notes=fallback_notes(plan, obstacle))


def train_until(plan: Plan, rate: float, done: Callable[[Move], bool]) -> Trace:
    """One run that may stop before its steps are spent."""
    check_size(1, plan.steps)
    wanted = set(checkpoints(plan.steps, max(USUAL_HISTORY // (20 + len(plan.origin)), MOST_CHECKPOINTS)).tolist())
    history = [(0, plan.origin, rate)]
    with progress(plan.steps, "descending") as advance, np.errstate(all="ignore"):
        for move in stepping(plan, rate):
            advance(1)
            stop = done(move)
            if stop or move.step in wanted:
                history.append((move.step, move.params, float(move.lr)))
            if stop:
                break
    kept = [history[place] for place in checkpoints(len(history) - 1, MOST_CHECKPOINTS)]
    recorded, trained, used = map(np.array, zip(*kept, strict=True))
    ended = replace(plan, steps=int(recorded[-1]))
    trace = _finished(ended, np.array([rate]), recorded, trained[..., None], used[:, None])
    return replace(trace, notes=fallback_notes(plan, "a descent that tunes itself is not compiled"))


def stepping(plan: Plan, lr: Array | float) -> Iterator[Move]:
    keep_memory_warm()
    params = np.repeat(plan.origin[:, None], len(lr), axis=1) if isinstance(lr, np.ndarray) else plan.origin.copy()
    return moves(plan.objective, params, lr, plan.steps, plan.optimizer, plan.schedule, plan.batches)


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


def _finished(plan: Plan, rates: Array, recorded: Indices, trained: Array, used: Array) -> Trace:
    """Overflow spoils only its own run, so it is left to happen and tidied afterwards."""
    used[0] = used[1]
    used = np.broadcast_to(rates, used.shape) if plan.steady else used
    ceiling = plan.problem.ceiling[:, None]
    overflow = np.zeros(len(rates), dtype=np.intp)
    # At a constant rate nothing comes back from near the ceiling, so the last row shows which runs to look at.
    peaks = np.abs(trained[-1]) if plan.steady else np.maximum(trained.max(axis=0), -trained.min(axis=0))
    for run in np.flatnonzero(~(peaks <= 1e-30 * ceiling).all(axis=0)):
        sound = np.all(np.abs(trained[1:, :, run]) <= ceiling.T, axis=1)
        if not sound.all():
            overflow[run] = row = 1 + int(sound.argmin())
            trained[row:, :, run] = trained[row - 1, :, run]
    return Trace(plan, rates, recorded, trained, used, overflow)
