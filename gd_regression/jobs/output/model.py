"""A model with all that it needs to predict, once its data is gone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gd_regression.data.equation import value_text
from gd_regression.data.expressions import Term, term_of
from gd_regression.data.model import Model
from gd_regression.exact.closed_form import LeastSquares
from gd_regression.exact.problem import Problem
from gd_regression.exact.uncertainty import Uncertainty
from gd_regression.penalties import Penalty
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError
from gd_regression.tables.column import Reading
from gd_regression.tables.table import Table

FAR = 0.25
"""A value is far outside once it is this share of the training range beyond its ends."""


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel(Model):
    loss: str
    penalty: Penalty
    ranges: Sequence[tuple[float, float] | None]
    """Of each numeric input in training."""
    uncertainty: Uncertainty | None
    weights: Term | None = None
    """If it has intervals: what weighed the rows in training, since a heavier row has a narrower one."""

    @classmethod
    def of(cls, best: Model, problem: Problem) -> SavedModel:
        points = problem.data.points
        spans = zip(points.columns, points.ranges[:-1], strict=True)
        ranges = [None if column.levels else span for column, span in spans]
        uncertainty = best.uncertainty if isinstance(best, LeastSquares) else None
        weights = term_of(points.weights) if points.weights and uncertainty else None
        fit = best.recipe, best.target, best.raw, best.centred
        return cls(*fit, str(problem.loss), problem.penalty, ranges, uncertainty, weights)

    def apply(self, values: Sequence[Array], weights: Array | None = None) -> dict[str, Array]:
        """The prediction for each row and, for least squares, its 95% prediction interval. What overflows is NaN.

        Weights have no natural unit, so after a weighted fit only a row with a weight has an interval.
        """
        fitted = _finite(self.at(values))
        columns = {"prediction": fitted}
        if self.uncertainty and (weights is not None or not self.weights):
            margins = _finite(self.uncertainty.margins(self.recipe, values, 1.0 if weights is None else weights))
            columns |= {"lower": fitted - margins, "upper": fitted + margins}
        return {name: _finite(self.restored(column)) for name, column in columns.items()}

    def far_outside(self, values: Sequence[Array], reading: Reading | None = None) -> list[str]:
        """A note for each column with values at which the model can only extrapolate."""
        notes = []
        for place in self.recipe.used:
            if not (span := self.ranges[place]):
                continue
            source, (low, high) = self.recipe.inputs[place], span
            margin = FAR * (high - low)
            if len(rows := np.flatnonzero((values[place] < low - margin) | (values[place] > high + margin))):
                ends = " to ".join(value_text(end, source) for end in span)
                notes.append(
                    f"{source.name} is far outside the training range ({ends}) in {counted(len(rows), 'row')}, where "
                    f"the prediction is an extrapolation ({rows_text(rows, reading)})."
                )
        return notes


def weights_in(table: Table, weights: Term | None) -> Array | None:
    """The weight of each new row, if the table has the columns for it. NaN unless it is above 0."""
    if not weights:
        return None
    try:
        names = {name: table.find(name, by_position=False) for name in weights.columns}
    except InputError:
        return None
    columns = table.read(list(names.values())).columns
    if any(column.levels for column in columns.values()):
        raise InputError(f"The weights, {weights.name}, must be numbers. Mend them, or leave them out.")
    values = weights.at({name: columns[found].values for name, found in names.items()})
    return np.where(values > 0, values, np.nan)


def _finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, np.nan)


def rows_text(rows: Indices, reading: Reading | None = None) -> str:
    """The first few of these rows: where they stand in the table that was read, or else counted from 1."""
    first = ", ".join(str(reading.lines[row] if reading else row + 1) for row in rows[:5])
    return f"{reading.row_word if reading else 'row'}{'s' * (len(rows) > 1)} {first}{', …' * (len(rows) > 5)}"
