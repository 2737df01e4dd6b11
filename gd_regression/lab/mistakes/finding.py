"""What was found, and the right loop to set beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from gd_regression.data.dataset import Dataset
from gd_regression.lab.api import compare
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.explain.explanation import Explanation
from gd_regression.lab.explain.worked import work
from gd_regression.lab.mistakes.function import Call, probes
from gd_regression.lab.mistakes.habits import LooksAhead
from gd_regression.lab.mistakes.loop import Loop
from gd_regression.lab.mistakes.match import Match, departure
from gd_regression.lab.mistakes.search import Search
from gd_regression.lab.runs import Run, Runs
from gd_regression.lab.trace import MOST_CHECKPOINTS, Trace, checkpoints
from gd_regression.lab.verdicts import Verdict
from gd_regression.optimizers import Nesterov
from gd_regression.support.arrays import Array

FEW = 10
MOST_WORKED = 2_000
"""The last update that is worked on paper, or searched for a first difference."""


class Departure(NamedTuple):
    update: int
    after: int
    """The last update known to be right. In a thinned history it is not the one before."""
    theirs: Array
    right: Array
    off: NDArray[np.bool_]
    """For each parameter, whether it differs."""


@dataclass(frozen=True, eq=False)
class Finding:
    search: Search
    text: str
    """The history."""
    stated: Mapping[str, Any]
    explanations: list[Match]
    """Each gives the history's numbers. The first is the finding."""
    match: Match
    """That one or, if there is none, the right loop that comes nearest."""
    call: Call | None = None

    @property
    def names(self) -> list[str]:
        return [each.loop.finding for each in self.explanations]

    @property
    def name(self) -> str:
        return self.names[0] if self.names else "unknown"

    @cached_property
    def mended(self) -> Match:
        """The same loop without its mistakes."""
        loop = self.match.loop
        habits = tuple(change for change in loop.changes if change not in loop.mistakes)
        return replace(self.match, loop=replace(loop, changes=habits))

    @cached_property
    @np.errstate(all="ignore")
    def departure(self) -> Departure | None:
        match = self.match
        if self.name == "correct":
            return None
        if self.name == "unknown":
            row, misfits = departure(match)
            theirs = match.reading.columns.printout.values[row, match.reading.columns.places]
            (right,) = match.path(match.updates[row : row + 1])
            return Departure(
                int(match.updates[row]), int(match.updates[row - 1]) if row else 0, theirs, right, misfits > 1
            )
        # The mistake was reproduced, so updates that the history skips or rounds can be seen in full.
        last = int(match.updates[-1])
        for most in (FEW, MOST_WORKED):
            updates = shown = np.append(np.arange(1, min(last, most) + 1), last)
            for mistake in match.loop.mistakes:
                shown = mistake.recorded(shown)
            theirs, right = match.path(shown), self.mended.path(updates)
            off = ~(np.abs(theirs - right) <= 1e-11 * np.abs(right))
            if off.any():
                break
        row = int(off.any(axis=1).argmax())
        return Departure(int(updates[row]), int(updates[row]) - 1, theirs[row], right[row], off[row])

    @cached_property
    def right(self) -> Run:
        """A right loop from the same start at the same rate, really trained."""
        match, loop = self.mended, self.mended.loop
        ahead = [Nesterov(change.beta) for change in loop.changes if isinstance(change, LooksAhead)]
        options = self.search.options.changed(
            name="your loop" if self.name == "correct" else "right loop",
            lr=(match.lr * loop.share,),
            optimizer=next(iter(ahead), loop.optimizer),
            loss=loop.problem.loss,
            scale=loop.problem.scale,
            batch_size=loop.batches and loop.batches.size,
            shuffle=loop.batches.shuffle if loop.batches else True,
            start=tuple(self._in_data_units(match.start).tolist()),
            steps=max(int(match.updates[-1]), self.search.options.length(len(self.search.data)) or 1),
        )
        return compare(self.search.data, [options])[0]

    @cached_property
    def runs(self) -> Runs:
        """The right loop and, where it differs, the learner's history."""
        right, match = self.right, self.mended
        if self.name == "correct":
            return Runs([right])
        rows = checkpoints(len(match.updates) - 1, MOST_CHECKPOINTS)
        values = match.reading.columns.printout.values[rows][:, match.reading.columns.places]
        recorded, trained = match.updates[rows], self._in_data_units(values) @ right.problem.scaling.from_raw.T
        if recorded[0] > 0 or len(recorded) == 1:
            recorded, trained = np.append(0, np.maximum(recorded, 1)), np.vstack([right.trained[:1], trained])
        trace = Trace.of(right.problem, np.array([right.lr]), recorded, trained[..., None])
        return Runs([right, Theirs("your loop", Diagnosis.of(right.diagnosis.curvature, trace), 0, found=self.name)])

    def _in_data_units(self, params: Array) -> Array:
        loop = self.match.loop
        return params if loop.converts else params @ loop.problem.scaling.to_raw.T

    @cached_property
    @np.errstate(all="ignore")
    def worked(self) -> Explanation | None:
        """The first update that may be wrong, as a right loop makes it."""
        if not self.departure or (before := self.departure.after) >= MOST_WORKED:
            return None
        updates = tuple(islice(work(self.right.plan, self.right.lr), before, before + 1))
        return Explanation(self.right, updates, 1) if updates else None

    @cached_property
    @np.errstate(all="ignore")
    def parting(self) -> tuple[Array, bool] | None:
        """A start from which the explanations differ, and whether that also takes other data. Both are tried."""
        data, loops = self.search.data, [each.loop for each in self.explanations]
        for start in probes(data):
            if self._differ(loops, start):
                return start, False
        if len(data) <= data.recipe.size + 1:
            return None
        other = Dataset(data.x[:-1] + 1, data.y[:-1], intercept=data.recipe.intercept)
        loops = [replace(loop, problem=replace(loop.problem, data=other)) for loop in loops]
        return next(((start, True) for start in probes(other) if self._differ(loops, start)), None)

    def _differ(self, loops: list[Loop], start: Array) -> bool:
        steps = np.arange(FEW)
        paths = [
            loop.paths(start[:, None], np.array([match.lr]), loop.updates(steps))
            for loop, match in zip(loops, self.explanations, strict=True)
        ]
        return not any(
            np.allclose(path, other, rtol=1e-9, atol=0) for at, path in enumerate(paths) for other in paths[:at]
        )


@dataclass(eq=False, repr=False)
class Theirs(Run):
    """The learner's history as a run to draw. No theory or remedy holds for it, so its finding is its verdict."""

    found: str = field(kw_only=True)

    @property
    def verdict(self) -> Verdict:
        exploded = self.finite_rows < len(self.recorded) or self.gap > 10 * max(self.gaps[0], 1)
        return "diverged" if exploded else cast(Verdict, self.found)

    @cached_property
    def remedy(self) -> None:
        return None

    @property
    def advice(self) -> str:
        return "This is the history that was diagnosed."

    def to_dict(self) -> dict[str, Any]:
        ending = {"loss": self.loss, "gap": self.gap}
        return {"name": self.name, "lr": self.lr, "steps": int(self.recorded[-1]), **self.model.to_dict(), **ending}
