"""What a run is trying to reach: the minimum of a loss, with its ridge, on a dataset."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.scaling import Scale, Scaling, scaling
from gd_regression.exact.closed_form import least_squares, posed
from gd_regression.exact.minima import minimise
from gd_regression.exact.solve import solve
from gd_regression.losses import Loss
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array
from gd_regression.support.display import number


@dataclass(frozen=True, eq=False)
class Goal:
    data: Dataset
    loss: Loss
    ridge: float

    @classmethod
    def of(cls, data: Dataset, loss: Loss, ridge: float) -> "Goal":
        data, ridge = posed(data, ridge)
        return cls(data, loss, ridge)

    @property
    def is_least_squares(self) -> bool:
        return bool(self.loss.quadratic) and not self.ridge

    @property
    def weight(self) -> float:
        return 1.0 if self.loss.summed else 1 / len(self.data)

    @property
    def stiffness(self) -> float:
        """The loss as a multiple of mean(r²). Other losses are taken as r²/2, which Huber and log-cosh are near 0."""
        return (self.loss.quadratic or 0.5) * (len(self.data) if self.loss.summed else 1)

    @property
    def pull(self) -> float:
        """The ridge as it weighs against mean(r²). Another loss counts as the parabola it resembles at y's scale."""
        if self.loss.quadratic or not self.ridge:
            return self.ridge / self.stiffness
        slopes = self.loss.slope(np.array([-1.0, 1.0]) * self.data.y_scale)
        return self.ridge / (self.stiffness * (float(slopes[1] - slopes[0]) / (2 * self.data.y_scale) or 1.0))

    @property
    def formula(self) -> str:
        values = "".join(f", {key} = {value}" for key, value in self.loss.settings.items())
        return self.loss.formula + (f" + {number(self.ridge)}·|b|²" if self.ridge else "") + values

    def scaling(self, name: Scale) -> Scaling:
        return scaling(self.data, name, self.ridge, self.pull)

    def penalty(self, scaled: Scaling) -> Array | None:
        return np.sqrt(self.ridge) * scaled.to_raw[self.data.recipe.intercept :] if self.ridge else None

    def on_rows(self, scaled: Scaling) -> Objective:
        """The objective on the real rows."""
        recipe, raw = self.data.recipe, scaled.name == "none"
        design = np.empty((len(self.data), recipe.size))
        for rows in row_blocks(*design.shape):
            block = recipe.design([x[rows] for x in self.data.points.values], centred=not raw)
            design[rows] = block if raw else block @ scaled.to_centred
        return Objective(design, self.data.y, self.loss, self.weight, self.penalty(scaled))

    def condensed(self, scaled: Scaling) -> Objective:
        """For squared loss, the same objective on a few rows."""
        design, target = self.data.factor[:, :-1] @ scaled.to_centred, self.data.factor[:, -1].copy()
        return Objective(design, target, self.loss, self.weight, self.penalty(scaled))

    @property
    def minimum(self) -> Model:
        return self._found[0]

    @property
    def unique(self) -> bool:
        """Whether only one fit attains the minimum. Absolute loss often has a whole range of them."""
        return self._found[1]

    @cached_property
    def _found(self) -> tuple[Model, bool]:
        data = self.data
        if self.loss.quadratic:
            return least_squares(data, self.pull), True
        squares = solve(data, self.pull * len(data))
        white = self.scaling("whiten")
        rows = self.on_rows(white)
        origin = np.linalg.solve(white.to_centred, squares.centred).astype(np.float64)
        size = max((squares.sse / len(data)) ** 0.5, 1e-4 * data.y_scale)
        with np.errstate(all="ignore"):
            params, unique = minimise(rows, origin, size)
        return Model(data.recipe, data.target, white.to_raw @ params, white.to_centred @ params), unique
