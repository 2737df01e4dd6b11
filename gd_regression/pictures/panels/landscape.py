"""One loss surface on which all the runs can be drawn, whatever each was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gd_regression.data.features import Recipe
from gd_regression.data.model import Model
from gd_regression.exact.problem import Problem
from gd_regression.lab.runs import Run
from gd_regression.objective import Objective
from gd_regression.pictures.panels.scatter import sample
from gd_regression.support.arrays import Array

MOST_ROWS = 1_000
"""Where the loss is not squared, every row costs time at every point of the map."""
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
        return self.problem.valley.root

    @property
    def is_round(self) -> bool:
        return self.problem.valley.condition_number < ROUND

    @property
    def is_shared(self) -> bool:
        """Whether this is every run's own loss."""
        return all(run.plan.problem.shares_minimum(self.problem) for run in self.runs)

    def path(self, run: Run) -> Array:
        own, scaling = run.plan.problem, self.problem.scaling
        if own.data.recipe == self.recipe and np.array_equal(own.scaling.to_raw, scaling.to_raw):
            return run.trained - self.problem.best
        return self._offsets(run.path, own.data.recipe)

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
            if self.problem.loss.quadratic:
                return np.asarray(((offsets @ self.root.T) ** 2).sum(axis=-1))
            flat, best, rows = offsets.reshape(-1, self.recipe.size), self.problem.best, self._rows
            if self.problem.loss.elementwise:
                losses = [rows.value((best + part).T) for part in np.array_split(flat, 1 + len(flat) // 64)]
            else:
                losses = [rows.value(best + offset) for offset in flat]
            heights = np.hstack(losses) - rows.value(best)
            if len(self.problem.data) > MOST_ROWS:
                # A sample's own minimum lies a little aside. Taking its tilt out puts it back.
                heights -= flat @ rows.gradient(best)
            return np.asarray(np.maximum(heights, 0)).reshape(offsets.shape[:-1])

    @cached_property
    def _rows(self) -> Objective:
        whole, rows = self.problem.on_rows, sample(len(self.problem.data), MOST_ROWS)
        weight = whole.weight * len(whole.target) / len(rows)
        return replace(whole, design=whole.design[rows], target=whole.target[rows], weight=weight)

    def _offsets(self, params: Array, recipe: Recipe) -> Array:
        with np.errstate(all="ignore"):
            raw = spread(params, recipe, self.recipe)[..., 1 - self.recipe.intercept :]
            return np.asarray((raw - self.problem.minimum.raw) @ self.problem.scaling.from_raw.T)


def spread(params: Array, own: Recipe, wider: Recipe) -> Array:
    """An intercept and coefficients, with a zero for each feature of the wider recipe that these left out."""
    places = {name: place for place, name in enumerate(own.names, 1)}
    padded = np.concatenate([params, np.zeros_like(params[..., :1])], axis=-1)
    return padded[..., [0, *(places.get(name, -1) for name in wider.names)]]


def parameter_names(recipe: Recipe) -> list[str]:
    """In the data's units."""
    if len(recipe.features) == 1:
        per_day = " (per day)" * (recipe.inputs[recipe.features[0].input].kind == "date")
        return ["intercept a"] * recipe.intercept + [f"slope b{per_day}"]
    return ["intercept"] * recipe.intercept + [f"coefficient of {name}" for name in recipe.names]
