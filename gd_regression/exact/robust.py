"""Huber's delta, from the data. It is in the units of y, so no one default can suit both prices and shares."""

from weakref import WeakKeyDictionary

import numpy as np

from gd_regression.data.condense import condense
from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.losses import Huber, Loss
from gd_regression.support.arrays import Array
from gd_regression.support.display import number, rounded
from gd_regression.support.errors import InputError

DEVIATIONS = 1.345
"""Under normal noise, this delta keeps 95% of the efficiency of least squares."""
NORMAL_MEDIAN = 0.6744897501960817
"""The median size of a standard normal error."""
MOST_ROUNDS = 100
FEW_INSIDE = 0.1

_found: WeakKeyDictionary[Dataset, float] = WeakKeyDictionary()


def settled(loss: Loss, data: Dataset) -> Loss:
    """The loss, with a number in place of `delta=auto`."""
    if not isinstance(loss, Huber) or not isinstance(loss.delta, str):
        return loss
    if data not in _found:
        _found[data] = rounded(DEVIATIONS * robust_deviation(data), 4)
    return loss.changed(delta=_found[data])


def robust_deviation(data: Dataset) -> float:
    """The deviation of the noise, by the median size of the residuals of the Huber fit that it leads to.

    Those of least squares would not do, since one wild row inflates them all. So each round refits with the rows
    beyond delta weighted down.
    """
    if len(data) <= data.recipe.size:
        raise InputError("huber:delta=auto needs more rows than coefficients, to measure the noise. Give a number.")
    data, last = data.independent(), np.inf
    recipe, points, factor = data.recipe, data.points, data.factor
    for _ in range(MOST_ROUNDS):
        centred = np.linalg.solve(factor[:-1, :-1], factor[:-1, -1]).astype(np.float64)
        sizes = np.abs(Model(recipe, data.target, centred, centred).at(points.values) - points.y)
        deviation = _median(sizes, data.weights) / NORMAL_MEDIAN
        if deviation < 1e-6 * data.y_scale + 1e-14 * data.y_rms:
            raise InputError(
                "huber:delta=auto finds no noise to measure, since half of the rows or more lie on one fit. "
                "Give delta a number, or use --loss mae."
            )
        if abs(deviation - last) < 1e-5 * deviation:
            break
        weights = 1 / np.maximum(sizes / (DEVIATIONS * deviation), 1)
        factor = condense(recipe, points.values, points.y, weights * (1 if data.weights is None else data.weights))
        last = deviation
    return deviation


def _median(values: Array, weights: Array | None) -> float:
    if weights is None:
        return float(np.median(values))
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    return float(np.mean([values[order[np.searchsorted(below, below[-1] / 2, side)]] for side in ("left", "right")]))


def notes_on_delta(delta: float, best: Model, data: Dataset) -> list[str]:
    """A tiny delta still holds as many rows as there are parameters, so those do not count as inside it."""
    inside = int(np.sum(np.abs(best.at(data.points.values) - data.y) <= delta))
    if len(data) <= data.recipe.size or inside - data.recipe.size >= FEW_INSIDE * (len(data) - data.recipe.size):
        return []
    return [
        f"Only {inside:,} of {len(data):,} rows lie within Huber's delta of {number(delta)}, which is in the "
        f"units of {data.target}, so the loss acts like mae. Try --loss huber:delta=auto."
    ]
