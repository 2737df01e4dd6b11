"""One loss surface on which all the runs can be drawn, whatever each was trained on."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from matplotlib.axes import Axes

from gd_regression.data.features import Recipe
from gd_regression.data.model import Model
from gd_regression.exact.problem import Problem
from gd_regression.lab.runs import Run
from gd_regression.objective import Objective
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.panels.scatter import sample
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array

MOST_ROWS = 1_000
"""Where the loss is not squared, every row costs time at every point of the map."""
FIRST_JUMPS, FEW_STEPS = 7, 25
"""A window tries to hold so many jumps of a diverging run, or all of one that has few."""
MOST_REACH = 2.5
"""How far a window follows a run, in multiples of the way from the start to the optimum."""
ROUND = 1.05
"""The condition number up to which contours look like circles."""


@dataclass(frozen=True, eq=False)
class Landscape:
    """Places on it are *offsets*: parameters less the optimum's, along the last axis."""

    problem: Problem
    runs: Sequence[Run]

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        """The first run's loss, as the runs saw it if they share a scaling, and otherwise in the data's units."""
        problem = max((run.plan.problem for run in runs), key=lambda each: each.data.recipe.size)
        shared = all(run.scale == problem.scale for run in runs)
        return cls(problem if shared else problem.scaled("none"), runs)

    @property
    def recipe(self) -> Recipe:
        return self.problem.data.recipe

    @property
    def root(self) -> Array:
        """Under squared loss, the height of an offset is |root @ offset|²."""
        return self.problem.valley_floor.root

    @property
    def is_round(self) -> bool:
        return self.problem.valley_floor.condition_number < ROUND

    @property
    def is_shared(self) -> bool:
        """Whether this is every run's own loss."""
        return all(run.plan.problem.shares_minimum(self.problem) for run in self.runs)

    def path(self, run: Run) -> Array:
        own, scaling = run.plan.problem, self.problem.scaling
        if own.data.recipe == self.recipe and np.array_equal(own.scaling.to_raw, scaling.to_raw):
            return run.trained - self.problem.best
        return self._offsets(run.path, own.data.recipe)

    def steady_path(self, run: Run) -> Array:
        """As much of its path as a window should try to hold."""
        return self.path(run)[: FIRST_JUMPS if run.verdict == "diverged" and run.steps > FEW_STEPS else None]

    def offset(self, model: Model) -> Array:
        return self._offsets(model.params, model.recipe)

    def raw(self, offsets: Array) -> Array:
        """The parameters in the data's units."""
        return np.asarray(self.problem.minimum.raw + offsets @ self.problem.scaling.to_raw.T)

    @cached_property
    def start(self) -> Array:
        """The farthest start. If all runs start at the answer, a place that gives the map some size."""
        farthest: Array = max((self.path(run)[0] for run in self.runs), key=lambda at: float(self.heights(at)))
        if max(run.gaps[0] for run in self.runs) > 1e-12 and farthest.any():
            return farthest
        return -self.problem.valley.inverse[:, -1] * self.problem.data.y_scale

    def heights(self, offsets: Array) -> Array:
        """The loss above its minimum."""
        with np.errstate(all="ignore"):
            if self.problem.is_quadratic:
                return np.asarray(((offsets @ self.root.T) ** 2).sum(axis=-1))
            flat, best = offsets.reshape(-1, self.recipe.size), self.problem.best
            rows = self.problem.condensed if self.problem.loss.quadratic else self.rows
            if self.problem.loss.elementwise:
                losses = [rows.value((best + part).T) for part in np.array_split(flat, 1 + len(flat) // 64)]
            else:
                losses = [rows.value(best + offset) for offset in flat]
            heights = np.hstack(losses) - rows.value(best)
            if len(self.problem.objective.target) > len(rows.target):
                # A sample's own minimum lies a little aside. Taking its tilt out puts it back.
                heights -= flat @ self._tilt
            return np.asarray(np.maximum(heights, 0)).reshape(offsets.shape[:-1])

    @cached_property
    def _tilt(self) -> Array:
        return self.rows.gradient(self.problem.best) - self.problem.objective.gradient(self.problem.best)

    @cached_property
    def rows(self) -> Objective:
        """The objective on all the rows or, if they are many, on a sample that stands for them."""
        whole, rows = self.problem.on_rows, sample(len(self.problem.data), MOST_ROWS)
        weight = whole.weight * len(whole.target) / len(rows)
        return replace(whole.rows(rows), weight=weight, penalty=whole.penalty)

    def _offsets(self, params: Array, recipe: Recipe) -> Array:
        with np.errstate(all="ignore"):
            raw = spread(params, recipe, self.recipe)[..., 1 - self.recipe.intercept :]
            return np.asarray((raw - self.problem.minimum.raw) @ self.problem.scaling.from_raw.T)


class LandscapePanel(Panel):
    """Paths on a landscape, between their starts and the optimum."""

    beads = True

    def __init__(self, land: Landscape, what: str) -> None:
        owner = next(run for run in land.runs if run.plan.problem.shares_minimum(land.problem))
        self.land, self.title = land, f"Loss {what}" if land.is_shared else f"Loss {what} of {owner.name}"

    @abstractmethod
    def trail(self, run: Run) -> Array: ...

    def keys(self, theme: Theme) -> list[Key]:
        return [_start_key(theme), optimum_key(theme.ink)]

    def _draw_ends(self, axes: Axes, optimum: Array, theme: Theme) -> None:
        starts = np.array([self.trail(run)[0] for run in ([self.only] if self.only else self.land.runs)])
        axes.plot(*optimum, zorder=3, label="optimum", **optimum_key(theme.ink).style)
        axes.plot(*starts.T, zorder=3, label="start", **_start_key(theme).style)


def optimum_key(colour: str) -> Key:
    """Cross-hairs, which still show when a run's dot has come to rest on them."""
    return Key("optimum", "", {"ls": "", "marker": "+", "ms": 14, "mew": 1.2, "color": colour})


def _start_key(theme: Theme) -> Key:
    return Key("start", "", {"ls": "", "marker": "o", "ms": 9.5, "mfc": "none", "mec": theme.ink, "mew": 0.9})


def spread(params: Array, own: Recipe, wider: Recipe) -> Array:
    """An intercept and coefficients, with a zero for each feature of the wider recipe that these left out."""
    places = {name: place for place, name in enumerate(own.names, 1)}
    padded = np.concatenate([params, np.zeros_like(params[..., :1])], axis=-1)
    return padded[..., [0, *(places.get(name, -1) for name in wider.names)]]


def parameter_names(recipe: Recipe) -> list[str]:
    """In the data's units."""
    if len(recipe.features) == 1:
        per_day = " (per day)" if recipe.variables[recipe.features[0].input].kind == "date" else ""
        return ["intercept a"] * recipe.intercept + [f"slope b{per_day}"]
    return ["intercept"] * recipe.intercept + [f"coefficient of {name}" for name in recipe.names]
