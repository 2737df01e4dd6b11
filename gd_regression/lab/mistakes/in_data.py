"""Mistakes in which numbers the loop works on."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gd_regression.lab.mistakes.mistake import Mistake
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array


@dataclass(frozen=True)
class Broadcast(Mistake):
    name = "broadcast"
    does = "subtracts an array of shape (n,) from one of shape (n, 1), so every prediction is compared with every y"
    hint = "Print the shape of your errors. How many should there be?"
    cure = "Give both the same shape: error = prediction.ravel() - y.ravel(), and likewise x."

    across: bool = False
    """Whether, in the table of n × n errors, x is lined up with y and not with the predictions."""

    def slopes(self, objective: Objective, params: Array) -> Array:
        predictions, y = objective.errors(params) + objective.target, objective.target
        errors = predictions.mean(axis=-1, keepdims=True) - y if self.across else predictions - y.mean()
        return objective.loss.slope(errors)


@dataclass(frozen=True)
class LastRowOnly(Mistake):
    name = "last-row-only"
    does = "keeps only the last row's part of the gradient"
    hint = "After the loop over the rows, how many of them have left a trace in the gradient?"
    cure = "Add inside the loop over the rows: grad_b += error * x[i], with += and not =."

    divided: bool = True

    def rows(self, objective: Objective) -> Objective:
        last = objective.rows(slice(-1, None))
        return replace(last, weight=objective.weight) if self.divided else last


@dataclass(frozen=True)
class SkippedRow(Mistake):
    name = "skipped-row"
    does = "leaves out the row at one end of the data"
    hint = "Count how often the loop over the rows goes round. Where does it begin and end?"
    cure = "Visit every row: for i in range(n). Check too that no row was read as a header."

    first: bool
    counted: bool
    """Whether n still counts it."""

    def rows(self, objective: Objective) -> Objective:
        if len(objective.target) == 1:
            return objective
        others = objective.rows(slice(1, None) if self.first else slice(-1))
        return replace(others, weight=objective.weight) if self.counted else others


@dataclass(frozen=True)
class SwappedData(Mistake):
    name = "swapped-data"
    does = "predicts x from y"
    hint = "Which column goes into the prediction, and which is it compared with?"
    cure = "Pass x and y in the order that your function takes them: error = a + b * x - y."

    def rows(self, objective: Objective) -> Objective:
        design = np.column_stack([objective.design[:, :-1], objective.target])
        return replace(objective, design=design, target=objective.design[:, -1])


@dataclass(frozen=True)
class ScaledFeatures(Mistake):
    name = "scaled-features"
    does = "descends rightly, but on rescaled data, so its parameters are not those of a line through the data as given"
    hint = "Predict one row by hand with your last parameters. Which x do they expect?"
    cure = (
        "Keep the scaling, and convert back at the end. With z = (x - centre) / spread: "
        "b = b_z / spread, then a = a_z - b * centre. If y was scaled too, undo that as well."
    )

    by: Literal["deviation", "sample deviation", "range", "range about the mean", "largest", "centring"]
    y_too: bool = False

    def rows(self, objective: Objective) -> Objective:
        target = self.scaled(objective.target) if self.y_too else objective.target
        return replace(objective, design=self.scaled(objective.design), target=target)

    def scaled(self, x: Array) -> Array:
        mean, span = x.mean(axis=0), np.ptp(x, axis=0)
        ways: dict[str, tuple[Array | float, Array | float]] = {
            "deviation": (mean, x.std(axis=0)),
            "sample deviation": (mean, x.std(axis=0) * np.sqrt(len(x) / max(len(x) - 1, 1))),
            "range": (x.min(axis=0), span),
            "range about the mean": (mean, span),
            "largest": (0.0, np.abs(x).max(axis=0)),
            "centring": (mean, 1.0),
        }
        centre, spread = ways[self.by]
        return np.where(span > 0, (x - centre) / spread, x)
