"""What a run is trying to reach, in the coordinates it is trained in, and the measures of any parameters against it.

Parameters here are as trained, with the runs along the last axis and the parameters along the one before.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gd_regression.data.classes import notes_on_classes
from gd_regression.data.condense import row_blocks
from gd_regression.data.dataset import Dataset, require_dataset
from gd_regression.data.dependence import dependent_features
from gd_regression.data.model import Model
from gd_regression.data.objectives import Blocked, BlockedLogistic, Quadratic, Weighted, WeightedLogistic
from gd_regression.data.scaling import SCALES, Scale, Scaling, penalty_sizes, scaling
from gd_regression.data.triangular import penalised, triangle
from gd_regression.exact.answer import find_minimum
from gd_regression.exact.closed_form import LeastSquares, least_squares, posed
from gd_regression.exact.logistic.fit import LogisticFit
from gd_regression.exact.logistic.separation import Separation, separation_of
from gd_regression.exact.minima import is_separable
from gd_regression.exact.robust import notes_on_delta, settled
from gd_regression.exact.valley import Valley
from gd_regression.logistic import STEEPEST, Logistic
from gd_regression.losses import Huber, Loss
from gd_regression.objective import Objective
from gd_regression.penalties import NO_PENALTY, Penalty, PenaltyTerm
from gd_regression.support.arrays import EPS, Array
from gd_regression.support.errors import InputError

LOSS_COLUMNS = 256


def read_for(loss: Loss, data: Dataset) -> Dataset:
    """The data with y as this loss takes it."""
    return require_dataset(data).as_classes() if isinstance(loss, Logistic) else require_dataset(data).as_numbers()


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    loss: Loss
    penalty: Penalty = NO_PENALTY
    scale: Scale = "none"
    _found: list[tuple[Model, bool]] = field(default_factory=list, init=False)
    """The minimum, once someone has asked for it. Every scaling of a problem holds the same list."""

    @classmethod
    def of(cls, data: Dataset, loss: Loss, penalty: Penalty = NO_PENALTY) -> Problem:
        if isinstance(loss, Logistic) and type(loss) is not Logistic:
            raise InputError(f"{loss.name} is built on logistic loss, whose variants have no exact minimum here.")
        data = posed(read_for(loss, data), penalty)
        if data.points.weights and not is_separable(loss, data.y_scale * np.linspace(-2, 3, 8)):
            raise InputError(f"--weights cannot be used with {loss.name}, in which a row has no cost of its own.")
        return cls(data, settled(loss, data), penalty or NO_PENALTY)

    @property
    def scales(self) -> tuple[Scale, ...]:
        """Those that it can be trained under, the mildest first."""
        return SCALES[:-1] if self.penalty.lasso else SCALES

    def scaled(self, scale: Scale) -> Problem:
        """Another route to the same destination, which is not looked for again."""
        if scale == self.scale:
            return self
        if scale not in self.scales:
            raise InputError(
                f"--lasso cannot be trained with --scale {scale}, which mixes the coefficients that the lasso must "
                "shrink one by one. Use --scale standard."
            )
        other = replace(self, scale=scale)
        object.__setattr__(other, "_found", self._found)
        return other

    def shares_minimum(self, other: Problem) -> bool:
        """Whether two problems on one dataset differ at most in their scale."""
        return (self.loss, self.penalty, self.data.validation) == (other.loss, other.penalty, other.data.validation)

    def on(self, data: Dataset) -> Problem:
        """What the same parameters cost on other rows, with no penalty."""
        other = Problem(data.on(data.points, self.data.recipe) if data.recipe != self.data.recipe else data, self.loss)
        vars(other).update(scale=self.scale, scaling=self.scaling)
        return other

    @cached_property
    def held_out(self) -> Problem | None:
        return self.on(self.data.on(self.data.held_out)) if self.data.held_out else None

    @property
    def is_least_squares(self) -> bool:
        return bool(self.loss.quadratic) and not self.penalty

    @property
    def is_logistic(self) -> bool:
        return isinstance(self.loss, Logistic)

    @property
    def separation(self) -> Separation | None:
        """How the classes separate, if they do and no penalty holds the coefficients back."""
        return separation_of(self.data) if self.is_logistic and not self.penalty else None

    @property
    def is_quadratic(self) -> bool:
        """Whether the whole objective is a parabola in every direction, with a closed form and a theory."""
        return bool(self.loss.quadratic) and not self.penalty.lasso

    @property
    def formula(self) -> str:
        values = "".join(f", {key} = {value}" for key, value in self.loss.settings.items())
        return self.loss.formula + self.penalty.formula + values + self.data.weighting

    @property
    def weight(self) -> float:
        """What a sum over the rows, each at its relative weight, is multiplied by."""
        return self.data.points.mean_weight if self.loss.summed else 1 / len(self.data)

    @property
    def stiffness(self) -> float:
        """The loss as a multiple of mean(r²). Other losses are taken as r²/2, which Huber and log-cosh are near 0.

        Logistic loss is taken at its steepest.
        """
        if self.is_logistic:
            return STEEPEST / 2
        return (self.loss.quadratic or 0.5) * (self.weight * len(self.data) if self.loss.summed else 1)

    @property
    def steepness(self) -> float:
        """The same, but with another loss taken as the parabola that it resembles at y's scale."""
        if self.loss.quadratic:
            return self.stiffness
        slopes = self.loss.slope(np.array([-1.0, 1.0]) * self.data.y_scale)
        return self.stiffness * (float(slopes[1] - slopes[0]) / (2 * self.data.y_scale) or 1.0)

    @property
    def relative_ridge(self) -> float:
        """The ridge as it weighs against mean(r²)."""
        return self.penalty.ridge and self.penalty.ridge / self.steepness

    @cached_property
    def scaling(self) -> Scaling:
        return scaling(self.data, self.scale, self.penalty, self.relative_ridge)

    @cached_property
    def valley(self) -> Valley:
        design = triangle(self.data.factor[:-1, :-1] @ self.scaling.to_centred)
        return self._valley(design * np.sqrt(self.stiffness / len(self.data)))

    def _valley(self, design: Array) -> Valley:
        data, penalty = self.data, self.penalty
        valley = Valley(penalised(design, self._to_penalised, penalty.ridge))
        if penalty.lasso and not penalty.ridge:
            return valley.without_level(len(dependent_features(data.recipe, data.factor[:-1, :-1])))
        return valley

    @cached_property
    def valley_floor(self) -> Valley:
        """The valley at the minimum. Logistic loss flattens as its fit grows surer. For judging and drawing only."""
        if not self.is_logistic or self.separation or not isinstance(best := self.minimum, LogisticFit):
            return self.valley
        return self._valley(triangle(best.root @ self.scaling.to_centred) / np.sqrt(2))

    @cached_property
    def _to_penalised(self) -> Array:
        """The matrix that turns parameters into the coefficients, in the penalty's units."""
        sizes = penalty_sizes(self.data.condensed, self.penalty.units)
        return sizes[:, None] * self.scaling.to_raw[self.data.recipe.intercept :]

    @cached_property
    def _penalty_term(self) -> PenaltyTerm | None:
        if not self.penalty:
            return None
        rows, lasso = self._to_penalised, self.penalty.lasso
        ridge = np.sqrt(self.penalty.ridge) * rows if self.penalty.ridge else rows[:0]
        squares = ((self.data.factor[:, :-1] @ self.scaling.to_centred) ** 2).sum(axis=0)
        bends = 2 * (self.stiffness / len(self.data) * squares + (ridge**2).sum(axis=0))
        return PenaltyTerm(ridge, lasso * rows.sum(axis=0) if lasso else None, bends)

    @cached_property
    def objective(self) -> Objective:
        """The objective on all the data, in its cheapest form."""
        if self.loss.quadratic:
            return self.condensed
        return self._on(self.data.points.design(self.data.recipe)) if self.scale == "none" else self.on_rows

    @cached_property
    def on_rows(self) -> Objective:
        """The objective on the real rows, with each row together in memory, where a batch can fetch it."""
        recipe, raw = self.data.recipe, self.scale == "none"
        design = np.empty((len(self.data), recipe.size))
        for rows in row_blocks(*design.shape):
            block = recipe.design([x[rows] for x in self.data.points.values], centred=not raw)
            if raw:
                design[rows] = block
            else:
                np.matmul(block, self.scaling.to_centred, out=design[rows])
        return self._on(design)

    def _on(self, design: Array) -> Objective:
        points, summed = self.data.points, self.loss.summed
        if (weights := self.data.weights if summed else points.relative_weights) is None:
            return self._objective(BlockedLogistic if self.is_logistic else Blocked, design, points.y)
        weight, kind = 1.0 if summed else self.weight, WeightedLogistic if self.is_logistic else Weighted
        return kind(design, points.y, self.loss, weight, self._penalty_term, weights=weights)

    @cached_property
    def condensed(self) -> Objective:
        """For squared loss, the same objective on a few rows."""
        factor = self.data.factor
        return self._objective(Quadratic, factor[:, :-1] @ self.scaling.to_centred, factor[:, -1].copy())

    def _objective(self, quick: type[Objective], design: Array, target: Array) -> Objective:
        kind = quick if self.loss.elementwise else Objective
        return kind(design, target, self.loss, self.weight, self._penalty_term)

    @property
    def minimum(self) -> Model:
        return self._find()[0]

    @cached_property
    def notes(self) -> list[str]:
        on_delta = notes_on_delta(self.loss.delta, self.minimum, self.data) if isinstance(self.loss, Huber) else []
        return [] if self.is_logistic else notes_on_classes(self.data.points.target) + on_delta

    @property
    def unique(self) -> bool:
        """Whether only one fit attains the minimum. Absolute loss often has a whole range of them."""
        return self._find()[1]

    @cached_property
    def least_squares(self) -> LeastSquares | None:
        """The plain least-squares fit. A penalty also takes data that has none, such as too few rows."""
        if self.is_least_squares and isinstance(self.minimum, LeastSquares):
            return self.minimum
        with suppress(InputError):
            return least_squares(self.data)
        return None

    def _find(self) -> tuple[Model, bool]:
        if not self._found:
            self._found.append(find_minimum(self))
        return self._found[0]

    @cached_property
    def best(self) -> Array:
        """The minimum, as trained. For judging and drawing only."""
        return self.as_trained(self.minimum)

    def as_trained(self, model: Model) -> Array:
        if self.scale == "none":
            return model.raw
        return np.linalg.solve(self.scaling.to_centred, model.centred).astype(np.float64)

    @cached_property
    def best_loss(self) -> float:
        if self.separation:  # the rows that are set apart come to cost nothing
            return self.weight * float(self.objective.costs(self.best)[~self.separation.apart].sum())
        return float(self.objective.value(self.best))

    @cached_property
    def ceiling(self) -> Array:
        """For each parameter, a size past which the loss or the reported fit would soon overflow."""
        design = self.data.factor[:, :-1] @ self.scaling.to_centred
        reach = np.abs(np.vstack([design, np.sqrt(self.penalty.ridge) * self._to_penalised])).max(axis=0)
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
        return _times(self._to_offsets, params - self.best[:, None])

    @cached_property
    def _to_offsets(self) -> Array:
        return np.asarray(self.data.factor[:-1, :-1] @ self.scaling.to_centred / np.sqrt(len(self.data)))

    def along_valley(self, params: Array) -> Array:
        """The offsets from the minimum along each principal direction, the stiffest first, as shares of the gap."""
        return _times(self._to_valley, params - self.best[:, None])

    @cached_property
    def _to_valley(self) -> Array:
        return np.asarray(self.valley.directions.T @ self.valley.root / (np.sqrt(self.stiffness) * self.data.y_scale))

    def gaps(self, params: Array) -> Array:
        if self.separation:
            return np.full_like(params[..., 0, :], np.inf)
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


def _times(matrix: Array, stack: Array) -> Array:
    """matrix @ stack. One large product reads a large matrix once, where `@` would read it for each checkpoint."""
    if stack.ndim == 2 or len(matrix) <= stack.shape[-1]:
        return matrix @ stack
    return np.asarray(np.tensordot(stack, matrix, (-2, 1)).mT)
