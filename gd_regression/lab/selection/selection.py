"""What cross-validation chose, and the curves that show why."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gd_regression.data.dataset import AUTO
from gd_regression.data.features import Recipe
from gd_regression.data.scaling import penalty_sizes
from gd_regression.exact.paths import path_of
from gd_regression.exact.problem import Problem
from gd_regression.exact.robust import settled
from gd_regression.lab.selection.folds import Folds
from gd_regression.penalties import KINDS, Penalty
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Facts, Shown, counted, number
from gd_regression.support.spelling import as_flags

LEARNING_SIZES = 8
LEARNING_ROWS = 100_000
"""The learning curve goes through no more folds than it takes to score so many rows."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The mean cost of a held-out row at each value that was tried."""

    values: Array
    errors: Array
    """A row for each value and a column for each fold."""
    choice: int = 0

    @property
    def means(self) -> Array:
        return np.asarray(self.errors.mean(axis=1))

    @property
    def spreads(self) -> Array:
        """The standard error of each mean."""
        with np.errstate(all="ignore"):
            return np.asarray(self.errors.std(axis=1, ddof=1) / np.sqrt(self.errors.shape[1]))

    def to_dict(self) -> dict[str, Any]:
        return {"values": self.values.tolist(), "errors": self.means.tolist(), "standard_errors": self.spreads.tolist()}


class Learning(NamedTuple):
    """The mean cost of a row when the chosen model is fitted to fewer rows."""

    rows: Array
    training: Array
    held_out: Array


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Shown):
    folds: Folds
    recipe: Recipe
    penalty: Penalty
    curves: Mapping[str, Curve]
    """For each of `degree`, `ridge` and `lasso` that was left to it."""

    @property
    def degree(self) -> int:
        return max(feature.power for feature in self.recipe.features)

    @property
    def keywords(self) -> dict[str, Any]:
        """The choice, to give in place of each `auto`."""
        choice = {key: self.degree if key == "degree" else getattr(self.penalty, key) for key in self.curves}
        return choice | ({"penalty_units": self.penalty.units} if choice.keys() & KINDS else {})

    def again(self, penalty: Penalty) -> dict[str, Any]:
        """The keywords for a run at this penalty. Where the data's degree is `auto`, they must lead to the same one."""
        if "degree" not in self.curves:
            return {}
        autos = {kind: AUTO for kind in KINDS if kind in self.curves and penalty == self.penalty}
        return autos | {"folds": len(self.folds)}

    def path(self, kind: str) -> Array:
        """Each coefficient times its feature's deviation, in a row for each strength on that curve."""
        whole, loss = self.folds.whole(self.recipe), self.folds.loss
        penalties = [replace(self.penalty, **{kind: strength}) for strength in self.curves[kind].values.tolist()]
        if loss.quadratic:
            stiffness = Problem(self.folds.data, loss).stiffness
            centred = path_of(whole, [penalty.times(1 / stiffness) for penalty in penalties])
            path = (self.recipe.to_raw @ centred)[self.recipe.intercept :].T
        else:
            data = self.folds.data.on(self.folds.data.points, self.recipe)
            loss = settled(self.folds.asked, data)
            path = np.array([Problem(data, loss, penalty).minimum.coefficients for penalty in penalties])
        return np.asarray(path * penalty_sizes(whole, "standard"))

    @cached_property
    def learning(self) -> Learning:
        """Each fold is fitted to more and more of its rows. In a series, they reach further and further back."""
        folds, random = self.folds, np.random.default_rng(0)
        splits = list(islice(folds.rows(), -(-LEARNING_ROWS // len(folds.pieces[-1]))))
        splits = [*folds.rows()][-1:] if folds.data.is_series else splits
        most = min(len(seen) for seen, _ in splits)
        sizes = np.unique(
            np.geomspace(min(max(self.recipe.size + 2, most / 50), most / 2), most, LEARNING_SIZES).round()
        )
        errors = []
        for seen, unseen in splits:
            order, held_out = (
                seen[::-1] if folds.data.is_series else random.permutation(seen),
                folds.subset(unseen, self.recipe),
            )
            subsets = (folds.subset(np.sort(order[: int(size)]), self.recipe) for size in sizes)
            errors.append([folds.scored(subset, self.penalty, subset, held_out) for subset in subsets])
        return Learning(sizes, *np.mean(errors, axis=0).T)

    @property
    def method(self) -> str:
        order = "forward-running" if self.folds.data.is_series else "shuffled"
        return f"cross-validation over {len(self.folds):,} {order} folds of the training rows"

    def facts(self) -> list[tuple[str, str]]:
        curve = next(iter(self.curves.values()))
        error = f"{number(curve.means[curve.choice], 4)} ± {number(curve.spreads[curve.choice], 2)}"
        reasons = " ".join(map(self._reason, self.curves))
        return [
            ("Chosen", as_flags(self.keywords)),
            ("Because", f"it costs {error} a row in {self.method}. {reasons}"),
        ]

    def _reason(self, key: str) -> str:
        curve = self.curves[key]
        least, count = int(curve.means.argmin()), len(curve.values)
        if key == "degree":
            rule = "has the least"
            if least != curve.choice:
                rule = f"is the lowest within one standard error of degree {least + 1}"
            higher = " A higher one may do better." if 1 < count == curve.choice + 1 else ""
            return f"Of {counted(count, 'degree')} tried, this one {rule}.{higher}"
        if least == 0:
            return f"The strongest {key} does best, so the features predict nothing that the folds can see."
        if curve.means[-1] <= curve.means[least] + curve.spreads[least]:
            return f"That is the least of {count} strengths, but next to no {key} is within one standard error of it."
        return f"That is the least of {count} strengths; next to no {key} gives {number(curve.means[-1], 4)}."

    def blocks(self) -> list[Block]:
        return [Facts(self.facts())]

    def to_dict(self) -> dict[str, Any]:
        curves = {key: curve.to_dict() for key, curve in self.curves.items()}
        return self.keywords | {"folds": len(self.folds), "forward": self.folds.data.is_series, "curves": curves}
