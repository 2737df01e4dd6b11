"""Finished runs, as users see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.scaling import Scale
from gd_regression.lab.advice import Adviser, arrival
from gd_regression.lab.plan import Plan
from gd_regression.lab.rates import Rates
from gd_regression.lab.remedies import Remedies, retyped
from gd_regression.lab.trace import Trace
from gd_regression.lab.verdicts import Cause, Verdict, causes
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import WIDTH, Block, Facts, Grid, Shown, number
from gd_regression.support.errors import InputError, suggestion

MOST_SHOWN = 40


@dataclass(frozen=True, eq=False)
class Group:
    """Runs that were trained together, and so are judged together."""

    trace: Trace
    rates: Rates

    @cached_property
    def causes(self) -> Indices:
        return causes(self.trace)

    @cached_property
    def models(self) -> list[Model]:
        """Where each run ended."""
        return self.trace.plan.problem.models(self.trace.trained[-1])

    @cached_property
    def remedies(self) -> Remedies:
        return Remedies(self.rates)


@dataclass(eq=False, repr=False)
class Run(Shown):
    """One descent. Its arrays have a row for each step in `recorded`, from the start."""

    name: str
    group: Group
    place: int

    @cached_property
    def trace(self) -> Trace:
        return self.group.trace.only(self.place)

    @property
    def plan(self) -> Plan:
        return self.group.trace.plan

    @property
    def lr(self) -> float:
        return float(self.group.trace.rates[self.place])

    @property
    def scale(self) -> Scale:
        return self.plan.problem.scale

    @property
    def steps(self) -> int:
        return self.plan.steps

    @property
    def options(self) -> str:
        """The rate as it must be retyped."""
        return retyped(self.lr, self.plan)

    @property
    def verdict(self) -> Verdict:
        return Cause(self.group.causes[self.place]).verdict

    @cached_property
    def advice(self) -> str:
        return Adviser(self.trace, self.group.remedies).advice(Cause(self.group.causes[self.place]))

    @property
    def model(self) -> Model:
        return self.group.models[self.place]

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
        return self.group.trace.recorded

    @property
    def trained(self) -> Array:
        """The path in the coordinates it was trained in."""
        return self.group.trace.trained[..., self.place]

    @cached_property
    def path(self) -> Array:
        """The intercept and the coefficients, in the data's units."""
        problem = self.plan.problem
        path = problem.data.recipe.with_intercept(self.trained @ problem.scaling.to_raw.T)
        path[0], path[-1] = problem.data.recipe.with_intercept(self.plan.start), self.model.params
        return path

    @cached_property
    def losses(self) -> Array:
        return self.plan.problem.losses(self.trained.T)

    @property
    def gaps(self) -> Array:
        return self.trace.gaps[:, 0]

    @property
    def rates(self) -> Array:
        """The rate of the update that led to each row; for the start, that of the first update."""
        return self.trace.used[:, 0]

    @property
    def loss(self) -> float:
        return float(self.plan.problem.losses(self.trained[-1:].T)[0])

    @property
    def gap(self) -> float:
        return float(self.group.trace.final_gaps[self.place])

    @property
    def arrived_at(self) -> int | None:
        return arrival(self.trace)[0] if self.verdict == "converged" else None

    @property
    def predicted_steps(self) -> float | None:
        """When theory has this rate arrive (infinite for never), or None where theory is not exact."""
        return self.group.rates.arrival(self.lr) if self.plan.exact else None

    @property
    def finite_rows(self) -> int:
        """How many rows come before an overflow. The later ones repeat the last of these."""
        return int(self.trace.overflow[0]) or len(self.recorded)

    def to_dict(self) -> dict[str, Any]:
        plan, scaling = self.plan, self.plan.problem.scaling
        return {
            "name": self.name,
            "lr": self.lr,
            "scale": self.scale,
            "steps": self.steps,
            "verdict": self.verdict,
            "advice": self.advice,
            **self.model.to_dict(),
            "loss": self.loss,
            "gap": self.gap,
            "arrived_at": self.arrived_at,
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
        self.notes = tuple(dict.fromkeys([*notes, *(note for run in self._runs for note in run.group.trace.notes)]))

    @property
    def data(self) -> Dataset:
        return self._runs[0].plan.problem.data

    @overload
    def __getitem__(self, key: int | str) -> Run: ...
    @overload
    def __getitem__(self, key: slice) -> "Runs": ...
    def __getitem__(self, key: int | str | slice) -> "Run | Runs":
        if isinstance(key, str):
            named = {run.name: run for run in self._runs}
            if key not in named:
                raise InputError(f"There is no run called {key!r}. {suggestion(key, named)}")
            return named[key]
        return Runs(self._runs[key], self.notes) if isinstance(key, slice) else self._runs[key]

    def __len__(self) -> int:
        return len(self._runs)

    def __add__(self, other: "Runs") -> "Runs":
        if self.data.points is not other.data.points:
            raise InputError("These runs are on different datasets. Descend on one Dataset to compare them.")
        runs = [*self, *other]
        names = [run.name for run in runs]
        if len(set(names)) < len(names) and len({str(run.plan.optimizer) for run in runs}) > 1:
            names = [f"{run.plan.optimizer} {run.name}" for run in runs]
        renamed = (Run(name, run.group, run.place) for name, run in zip(distinct(names), runs, strict=True))
        return Runs(renamed, self.notes + other.notes)

    def blocks(self) -> list[Block]:
        if not self:
            return []
        shown = self[:: -(-len(self) // MOST_SHOWN)]
        blocks = [*_comparison(shown), Facts([(run.name, run.advice) for run in shown])]
        if scaled := next((run for run in shown if run.scale != "none"), None):
            blocks.append(f"A rate on scaled features is retyped with its scale, as in {scaled.options}.")
        if len(shown) < len(self):
            blocks.append(f"Showing {len(shown)} of {len(self):,} runs.")
        return blocks


def distinct(names: Iterable[str]) -> list[str]:
    """Number the repeats."""
    copies: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in copies:
            copies[name] += 1
            unique = f"{name} ({copies[name]})"
        copies[unique] = 1
    return list(copies)


def _comparison(runs: Runs) -> list[Block]:
    columns = {"run": [run.name for run in runs], "rate": [number(run.lr) for run in runs]}
    if len({run.scale for run in runs}) > 1:
        columns["--scale"] = [run.scale for run in runs]
    if len({run.steps for run in runs}) > 1:
        columns["steps"] = [f"{run.steps:,}" for run in runs]
    ends = {
        "loss": [_short(run.loss, run) for run in runs],
        "gap": [number(run.gap, 2) for run in runs],
        "verdict": [str(run.verdict) for run in runs],
    }
    if all(len(run.features) == 1 for run in runs):
        line = {"intercept a": [_short(run.intercept, run) for run in runs]} if runs.data.recipe.intercept else {}
        whole = columns | line | {"slope b": [_short(run.coefficients[0], run) for run in runs]} | ends
        if sum(2 + max(map(len, [name, *cells])) for name, cells in whole.items()) - 2 <= WIDTH:
            return [_grid(whole)]
    return [_grid(columns | ends), coefficient_grid({run.name: run.model for run in runs})]


def _grid(columns: dict[str, list[str]]) -> Grid:
    return Grid(list(columns), list(zip(*columns.values(), strict=True)))


def coefficient_grid(models: dict[str, Model], digits: int = 6) -> Grid:
    """A row for each parameter and a column for each model."""
    columns = [dict(zip(model.features, model.coefficients, strict=True)) for model in models.values()]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(number(column.get(name), digits) for column in columns)] for name in names]
    if any(model.recipe.intercept for model in models.values()):
        rows.insert(0, ["intercept", *(number(model.intercept, digits) for model in models.values())])
    return Grid(["", *models], rows)


def _short(value: float, run: Run) -> str:
    """A runaway's digits mean little, and would push the table past the margin."""
    return number(value, 2 if run.verdict == "diverged" and abs(value) > 1e15 else 6)
