"""Finished runs, as users see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.scaling import Scale
from gd_regression.exact.problem import Problem
from gd_regression.lab.advice.remedies import Remedy
from gd_regression.lab.advice.words import Words
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.options import Options
from gd_regression.lab.plan import Plan
from gd_regression.lab.selection.overfitting import held_out_text, stop_text
from gd_regression.lab.selection.selection import Selection
from gd_regression.lab.summary import comparison
from gd_regression.lab.trace import FEWEST_CHECKPOINTS, Trace, checkpoints
from gd_regression.lab.verdicts import Cause, Verdict
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import Block, Facts, Shown, distinct
from gd_regression.support.errors import InputError, suggestion

MOST_SHOWN = 40
MOST_ERRORS = 100_000_000
"""For one run's losses. Unless it is squared, each takes a pass over all the rows, which a mini-batch step does not."""


@dataclass(eq=False, repr=False)
class Run(Shown):
    """One descent. Its arrays have a row for each step in `recorded`, from the start."""

    name: str
    diagnosis: Diagnosis
    place: int
    stopped_at: int | None = field(default=None, kw_only=True)
    """The step that early stopping kept. The later rows repeat it."""
    self_checked: bool = field(default=False, kw_only=True)
    """Whether it tuned itself and saw that it had arrived. Only its verdict holds that against the exact minimum."""

    @cached_property
    def trace(self) -> Trace:
        return self.diagnosis.trace.one(self.place)

    @property
    def plan(self) -> Plan:
        return self.diagnosis.plan

    @property
    def problem(self) -> Problem:
        return self.diagnosis.trace.problem

    @property
    def lr(self) -> float:
        return float(self.diagnosis.trace.lr[self.place])

    @property
    def scale(self) -> Scale:
        return self.problem.scale

    @property
    def steps(self) -> int:
        return self.plan.steps

    @property
    def settled(self) -> Options:
        """Everything that it takes to train this run again."""
        return self.plan.options.changed(lr=(self.lr,), name=None)

    @property
    def selection(self) -> Selection | None:
        """How cross-validation settled what was `auto`."""
        return self.plan.options.selection

    @property
    def options(self) -> str:
        """The rate as it must be retyped: under scaling, it means nothing without its scale."""
        return self.settled.flags("lr", "scale")

    @property
    def verdict(self) -> Verdict | Literal["stopped"]:
        return "stopped" if self.stopped_at else Cause(self.diagnosis.causes[self.place]).verdict

    @cached_property
    def finding(self) -> str:
        """The verdict in words and numbers."""
        return stop_text(self) if self.stopped_at else Words(self.diagnosis, self.place).finding()

    @cached_property
    def remedy(self) -> Remedy | None:
        """Options that were found to do better. None if the run needs none, or if nothing tried gets closer."""
        return None if self.stopped_at else self.diagnosis.remedy(self.place)

    @property
    def advice(self) -> str:
        """The finding, then the remedy, and what the held-out rows say of it."""
        done = self.verdict in ("converged", "stopped")
        cure = "" if done else Words(self.diagnosis, self.place).cure(self.remedy)
        return " ".join(filter(None, [self.finding, cure, held_out_text(self)]))

    @property
    def model(self) -> Model:
        return self.diagnosis.models[self.place]

    @property
    def features(self) -> tuple[str, ...]:
        return self.model.features

    @property
    def intercept(self) -> float:
        return self.model.intercept

    @property
    def coefficients(self) -> Array:
        return self.model.coefficients

    def predict(self, x: Any) -> Array:
        return self.model.predict(x)

    @property
    def recorded(self) -> Indices:
        return self.diagnosis.trace.recorded

    @property
    def trained(self) -> Array:
        """The path in the coordinates it was trained in."""
        return self.diagnosis.trace.trained[..., self.place]

    @cached_property
    def path(self) -> Array:
        """The intercept and the coefficients, in the data's units."""
        problem = self.problem
        path = problem.data.recipe.with_intercept(self.trained @ problem.scaling.to_raw.T)
        path[0], path[-1] = problem.data.recipe.with_intercept(self.plan.start), self.model.params
        return path

    @cached_property
    def losses(self) -> Array:
        return self.problem.losses(self.trained.T)

    @cached_property
    def affordable_losses(self) -> Array:
        """At every finite row or, where that would take too long, at the first, the last and a spread. Else NaN."""
        return self._affordable(self.problem)

    @cached_property
    def held_out_losses(self) -> Array | None:
        """The same on the held-out rows, if there are any, and without any penalty."""
        return self._affordable(self.problem.held_out) if self.problem.held_out else None

    @cached_property
    def training_losses(self) -> Array:
        """Without any penalty too, so that the two compare."""
        problem = self.problem
        return self._affordable(problem.on(problem.data)) if problem.penalty else self.affordable_losses

    def _affordable(self, problem: Problem) -> Array:
        losses = np.full(len(self.recorded), np.nan)
        most = max(MOST_ERRORS // len(problem.objective.target), FEWEST_CHECKPOINTS)
        rows = checkpoints(self.finite_rows - 1, most)
        losses[rows] = problem.losses(self.trained[rows].T)
        return losses

    @property
    def gaps(self) -> Array:
        return self.trace.gaps[:, 0]

    @property
    def rates(self) -> Array:
        """The rate of the update that led to each row; for the start, that of the first update."""
        return self.trace.used[:, 0]

    @property
    def loss(self) -> float:
        return float(self.problem.losses(self.trained[-1:].T)[0])

    @property
    def gap(self) -> float:
        return float(self.diagnosis.trace.final_gaps[self.place])

    @property
    def arrived_at(self) -> int | None:
        return self.diagnosis.arrival(self.place)[0] if self.verdict == "converged" else None

    @property
    def passes(self) -> float | None:
        """Over the data, until it arrived or else in all. A gradient takes one, a look by a search another."""
        return self.diagnosis.passes(self.place) if self.plan.counts_passes else None

    @property
    def predicted_steps(self) -> float | None:
        """When theory has this rate arrive (infinite for never), or None where theory is not exact."""
        return self.plan.arrival(self.lr) if self.plan.exact else None

    @property
    def finite_rows(self) -> int:
        """How many rows come before an overflow. The later ones repeat the last of these."""
        return int(self.trace.overflow[0]) or len(self.recorded)

    def to_dict(self) -> dict[str, Any]:
        plan, scaling = self.plan, self.problem.scaling
        return {
            "name": self.name,
            "lr": self.lr,
            "scale": self.scale,
            "steps": self.steps,
            "verdict": self.verdict,
            "advice": self.advice,
            "remedy": self.remedy and self.remedy.to_dict(),
            **self.model.to_dict(),
            "loss": self.loss,
            "gap": self.gap,
            "arrived_at": self.arrived_at,
            "passes": self.passes,
            **({"average_from": plan.options.average_from} if plan.options.average_from else {}),
            **({"stopped_at": self.stopped_at} if self.stopped_at else {}),
            "predicted_steps": self.predicted_steps,
            "overflowed_at": int(self.recorded[self.finite_rows]) if self.trace.overflow[0] else None,
            "optimizer": str(plan.optimizer),
            "schedule": str(plan.schedule),
            "objective": plan.problem.formula,
            "batch_size": plan.batches.size if plan.batches else None,
            "trained": {
                "params": self.trained[-1].tolist(),
                "means": scaling.means.tolist(),
                "deviations": scaling.deviations.tolist(),
            },
        }

    def blocks(self) -> list[Block]:
        return Runs([self]).blocks()


class Runs(Shown, Sequence[Run]):
    """Runs on one dataset. Index by position or by name; add two of them to compare their runs."""

    def __init__(self, runs: Iterable[Run], notes: Iterable[str] = ()) -> None:
        self._runs = tuple(runs)
        self.notes = tuple(dict.fromkeys([*notes, *(note for run in self._runs for note in run.diagnosis.trace.notes)]))

    @property
    def data(self) -> Dataset:
        return self._runs[0].problem.data

    @overload
    def __getitem__(self, key: int | str) -> Run: ...
    @overload
    def __getitem__(self, key: slice) -> Runs: ...
    def __getitem__(self, key: int | str | slice) -> Run | Runs:
        if isinstance(key, str):
            named = {run.name: run for run in self._runs}
            if key not in named:
                raise InputError(f"There is no run called {key!r}. {suggestion(key, named)}")
            return named[key]
        return Runs(self._runs[key], self.notes) if isinstance(key, slice) else self._runs[key]

    def __len__(self) -> int:
        return len(self._runs)

    def __add__(self, other: Runs) -> Runs:
        if self.data.whole.points is not other.data.whole.points:
            raise InputError("These runs are on different datasets. Descend on one Dataset to compare them.")
        runs = [*self, *other]
        names = [run.name for run in runs]
        if len(set(names)) < len(names) and len({str(run.plan.optimizer) for run in runs}) > 1:
            names = [f"{run.plan.optimizer} {run.name}" for run in runs]
        renamed = (replace(run, name=name) for name, run in zip(distinct(names), runs, strict=True))
        return Runs(renamed, self.notes + other.notes)

    def entries(self) -> list[Options]:
        """Settled options, with names, that train these runs again side by side as they were."""
        together: dict[Diagnosis, list[Run]] = {}
        for run in self:
            together.setdefault(run.diagnosis, []).append(run)
        return [
            diagnosis.plan.options.changed(lr=tuple(run.lr for run in runs), name=[run.name for run in runs])
            for diagnosis, runs in together.items()
        ]

    def blocks(self) -> list[Block]:
        if not self:
            return []
        shown = self[:: -(-len(self) // MOST_SHOWN)]
        blocks = [*comparison(shown), Facts([(run.name, run.advice) for run in shown])]
        if scaled := next((run for run in shown if run.scale != "none"), None):
            blocks.append(f"A rate on scaled features is retyped with its scale, as in {scaled.options}.")
        if len(shown) < len(self):
            blocks.append(f"Showing {len(shown)} of {len(self):,} runs.")
        return blocks
