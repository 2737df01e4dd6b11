"""What a run is trying to reach, in the coordinates it is trained in, and the measures of any parameters against it.

Parameters here are as trained, with the runs along the last axis and the parameters along the one before.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.objectives import Blocked, Quadratic
from gd_regression.data.scaling import Scale, Scaling, scaling
from gd_regression.data.triangular import penalised, triangle
from gd_regression.exact.closed_form import LeastSquares, least_squares, posed
from gd_regression.exact.minima import minimise
from gd_regression.exact.solve import solve
from gd_regression.exact.valley import Valley
from gd_regression.losses import Loss
from gd_regression.objective import Objective
from gd_regression.support.arrays import EPS, Array
from gd_regression.support.display import number
from gd_regression.support.errors import InputError

LOSS_COLUMNS = 256


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    loss: Loss
    ridge: float = 0.0
    scale: Scale = "none"
    _found: list[tuple[Model, bool]] = field(default_factory=list, init=False)
    """The minimum, once someone has asked for it. Every scaling of a problem holds the same list."""

    @classmethod
    def of(cls, data: Dataset, loss: Loss, ridge: float = 0.0) -> "Problem":
        data, ridge = posed(data, ridge)
        return cls(data, loss, ridge)

    def scaled(self, scale: Scale) -> "Problem":
        """Another route to the same destination, which is not looked for again."""
        if scale == self.scale:
            return self
        other = replace(self, scale=scale)
        object.__setattr__(other, "_found", self._found)
        return other

    def shares_minimum(self, other: "Problem") -> bool:
        """Whether two problems on one dataset differ at most in their scale."""
        return (self.loss, self.ridge) == (other.loss, other.ridge)

    @property
    def is_least_squares(self) -> bool:
        return bool(self.loss.quadratic) and not self.ridge

    @property
    def formula(self) -> str:
        values = "".join(f", {key} = {value}" for key, value in self.loss.settings.items())
        return self.loss.formula + (f" + {number(self.ridge)}·|b|²" if self.ridge else "") + values

    @property
    def weight(self) -> float:
        return 1.0 if self.loss.summed else 1 / len(self.data)

    @property
    def stiffness(self) -> float:
        """The loss as a multiple of mean(r²). Other losses are taken as r²/2, which Huber and log-cosh are near 0."""
        return (self.loss.quadratic or 0.5) * (len(self.data) if self.loss.summed else 1)

    @property
    def relative_ridge(self) -> float:
        """The ridge as it weighs against mean(r²). Another loss counts as the parabola it resembles at y's scale."""
        if self.loss.quadratic or not self.ridge:
            return self.ridge / self.stiffness
        slopes = self.loss.slope(np.array([-1.0, 1.0]) * self.data.y_scale)
        return self.ridge / (self.stiffness * (float(slopes[1] - slopes[0]) / (2 * self.data.y_scale) or 1.0))

    @cached_property
    def scaling(self) -> Scaling:
        return scaling(self.data, self.scale, self.ridge, self.relative_ridge)

    @cached_property
    def valley(self) -> Valley:
        data, scaled = self.data, self.scaling
        design = triangle(data.factor[:-1, :-1] @ scaled.to_centred) * np.sqrt(self.stiffness / len(data))
        return Valley(penalised(design, scaled.to_raw[data.recipe.intercept :], self.ridge))

    @cached_property
    def objective(self) -> Objective:
        """The objective on all the data, in its cheapest form."""
        return self.condensed if self.loss.quadratic else self.on_rows

    @cached_property
    def on_rows(self) -> Objective:
        """The objective on the real rows."""
        recipe, raw = self.data.recipe, self.scale == "none"
        design = np.empty((len(self.data), recipe.size))
        for rows in row_blocks(*design.shape):
            block = recipe.design([x[rows] for x in self.data.points.values], centred=not raw)
            design[rows] = block if raw else block @ self.scaling.to_centred
        return self._objective(Blocked, design, self.data.y)

    @cached_property
    def condensed(self) -> Objective:
        """For squared loss, the same objective on a few rows."""
        factor = self.data.factor
        return self._objective(Quadratic, factor[:, :-1] @ self.scaling.to_centred, factor[:, -1].copy())

    def _objective(self, quick: type[Objective], design: Array, target: Array) -> Objective:
        penalty = np.sqrt(self.ridge) * self.scaling.to_raw[self.data.recipe.intercept :] if self.ridge else None
        return (quick if self.loss.elementwise else Objective)(design, target, self.loss, self.weight, penalty)

    @property
    def minimum(self) -> Model:
        return self._find()[0]

    @property
    def unique(self) -> bool:
        """Whether only one fit attains the minimum. Absolute loss often has a whole range of them."""
        return self._find()[1]

    @cached_property
    def least_squares(self) -> LeastSquares | None:
        """The plain least-squares fit. Ridge also takes data that has none, such as too few rows."""
        if self.is_least_squares and isinstance(self.minimum, LeastSquares):
            return self.minimum
        with suppress(InputError):
            return least_squares(self.data)
        return None

    def _find(self) -> tuple[Model, bool]:
        if not self._found:
            exact = (least_squares(self.data, self.relative_ridge), True) if self.loss.quadratic else None
            self._found.append(exact or self.scaled("whiten")._search())
        return self._found[0]

    def _search(self) -> tuple[Model, bool]:
        """From the least-squares fit, on whitened rows."""
        data = self.data
        squares = solve(data, self.relative_ridge * len(data))
        origin = np.linalg.solve(self.scaling.to_centred, squares.centred).astype(np.float64)
        size = max((squares.sse / len(data)) ** 0.5, 1e-4 * data.y_scale)
        with np.errstate(all="ignore"):
            params, unique = minimise(self.on_rows, origin, size)
        return self.model(params), unique

    @cached_property
    def best(self) -> Array:
        """The minimum, as trained. For judging and drawing only."""
        if self.scale == "none":
            return self.minimum.raw
        return np.linalg.solve(self.scaling.to_centred, self.minimum.centred).astype(np.float64)

    @cached_property
    def best_loss(self) -> float:
        return float(self.objective.value(self.best))

    @cached_property
    def ceiling(self) -> Array:
        """For each parameter, a size past which the loss or the reported fit would soon overflow."""
        design = self.data.factor[:, :-1] @ self.scaling.to_centred
        reach = np.abs(np.vstack([design, np.sqrt(self.ridge) * self.scaling.to_raw])).max(axis=0)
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

    def offsets(self, params: Array) -> Array:
        """Vectors as long as the root-mean-square difference between these predictions and the best fit's."""
        design = self.data.factor[:-1, :-1] @ self.scaling.to_centred / np.sqrt(len(self.data))
        offsets: Array = design @ (params - self.best[:, None])
        return offsets

    def gaps(self, params: Array) -> Array:
        offsets = self.offsets(params)
        distances: Array = np.sqrt(np.einsum("...ij,...ij->...j", offsets, offsets))
        if not self.unique:
            distances = np.minimum(distances, self._error_costing(self.losses(params) - self.best_loss))
        return distances / self.data.y_scale

    def losses(self, params: Array) -> Array:
        columns = np.moveaxis(params, -2, 0).reshape(params.shape[-2], -1)
        with np.errstate(all="ignore"):
            if self.loss.elementwise:
                size = LOSS_COLUMNS * max(1, 512 // len(self.objective.target))
                values = [self.objective.value(columns[:, at : at + size]) for at in range(0, columns.shape[1], size)]
            else:
                values = [self.objective.value(column) for column in columns.T]
        return np.hstack(values).reshape(*params.shape[:-2], -1)

    def _error_costing(self, excess: Array) -> Array:
        """The error that, at every point, would cost this much: an excess of loss in the units of y."""
        sizes = self.data.y_scale * np.logspace(-17, 12, 117)
        with np.errstate(all="ignore"):
            costs = np.minimum(self.loss.value(sizes), self.loss.value(-sizes))
            costs = (costs - self.loss.value(0 * sizes)) * self.weight * len(self.data)
            excess = np.maximum(excess - 4 * EPS * abs(self.best_loss), 1e-300)
            return np.exp(np.interp(np.log(excess), np.log(np.maximum(costs, 1e-300)), np.log(sizes), right=np.inf))
