"""A goal in the coordinates it is trained in, and the measures of any parameters against it.

Parameters here are as trained, with the runs along the last axis and the parameters along the one before.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.objectives import Blocked, Quadratic
from gd_regression.data.scaling import Scale, Scaling
from gd_regression.exact.goal import Goal
from gd_regression.exact.valley import Valley
from gd_regression.objective import Objective
from gd_regression.support.arrays import EPS, Array

LOSS_COLUMNS = 256


@dataclass(frozen=True, eq=False)
class Problem:
    goal: Goal
    scale: Scale

    @property
    def data(self) -> Dataset:
        return self.goal.data

    @cached_property
    def scaling(self) -> Scaling:
        return self.goal.scaling(self.scale)

    @cached_property
    def valley(self) -> Valley:
        return Valley.of(self.goal, self.scaling)

    @cached_property
    def on_rows(self) -> Objective:
        objective = self.goal.on_rows(self.scaling)
        return Blocked(**vars(objective)) if self.goal.loss.elementwise else objective

    @cached_property
    def objective(self) -> Objective:
        """The objective on all the data, in its cheapest form."""
        if not self.goal.loss.quadratic:
            return self.on_rows
        objective = self.goal.condensed(self.scaling)
        return Quadratic(**vars(objective)) if self.goal.loss.elementwise else objective

    @cached_property
    def best(self) -> Array:
        """The minimum, as trained. For judging and drawing only."""
        if self.scale == "none":
            return self.goal.minimum.raw
        return np.linalg.solve(self.scaling.to_centred, self.goal.minimum.centred).astype(np.float64)

    @cached_property
    def best_loss(self) -> float:
        return float(self.objective.value(self.best))

    @cached_property
    def ceiling(self) -> Array:
        """For each parameter, a size past which the loss or the reported fit would soon overflow."""
        design = self.data.factor[:, :-1] @ self.scaling.to_centred
        reach = np.abs(np.vstack([design, np.sqrt(self.goal.ridge) * self.scaling.to_raw])).max(axis=0)
        shown = np.abs(np.vstack([self.scaling.to_raw, self.scaling.to_centred])).max(axis=0)
        return np.asarray(1e150 / np.maximum(reach, 1e-150 * np.maximum(shown, 1)))

    @cached_property
    def resolution(self) -> float:
        """The gap that rounding y alone would cause."""
        return EPS * self.data.y_rms / self.data.y_scale

    def model(self, params: Array) -> Model:
        return self.models(params[:, None])[0]

    def models(self, params: Array) -> list[Model]:
        recipe, target = self.data.recipe, self.data.target
        forms = zip(params.T @ self.scaling.to_raw.T, params.T @ self.scaling.to_centred.T, strict=True)
        return [Model(recipe, target, raw, centred) for raw, centred in forms]

    def errors(self, params: Array) -> Array:
        """Vectors as long as the root-mean-square difference between these predictions and the best fit's."""
        design = self.data.factor[:-1, :-1] @ self.scaling.to_centred / np.sqrt(len(self.data))
        errors: Array = design @ (params - self.best[:, None])
        return errors

    def gaps(self, params: Array) -> Array:
        errors = self.errors(params)
        distances: Array = np.sqrt(np.einsum("...ij,...ij->...j", errors, errors))
        if not self.goal.unique:
            distances = np.minimum(distances, self._error_costing(self.losses(params) - self.best_loss))
        return distances / self.data.y_scale

    def losses(self, params: Array) -> Array:
        columns = np.moveaxis(params, -2, 0).reshape(params.shape[-2], -1)
        with np.errstate(all="ignore"):
            if self.goal.loss.elementwise:
                size = LOSS_COLUMNS * max(1, 512 // len(self.objective.target))
                values = [self.objective.value(columns[:, at : at + size]) for at in range(0, columns.shape[1], size)]
            else:
                values = [self.objective.value(column) for column in columns.T]
        return np.hstack(values).reshape(*params.shape[:-2], -1)

    def _error_costing(self, excess: Array) -> Array:
        """The error that, at every point, would cost this much: an excess of loss in the units of y."""
        sizes = self.data.y_scale * np.logspace(-17, 12, 117)
        with np.errstate(all="ignore"):
            costs = np.minimum(self.goal.loss.value(sizes), self.goal.loss.value(-sizes))
            costs = (costs - self.goal.loss.value(0 * sizes)) * self.goal.weight * len(self.data)
            excess = np.maximum(excess - 4 * EPS * abs(self.best_loss), 1e-300)
            return np.exp(np.interp(np.log(excess), np.log(np.maximum(costs, 1e-300)), np.log(sizes), right=np.inf))
