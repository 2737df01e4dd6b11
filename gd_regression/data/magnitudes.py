"""Whether a dataset's numbers are of sizes whose squares can be summed."""

from collections.abc import Sequence

import numpy as np

from gd_regression.data.features import Recipe
from gd_regression.data.points import MAX_MAGNITUDE, Points
from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError


def are_usual(recipe: Recipe, factor: Array, y_rms: float, degree: int) -> bool:
    """Whether the condensed rows alone show that they are well within the limits."""
    spreads = np.linalg.norm(factor[recipe.intercept :, recipe.intercept :], axis=0)
    centres = np.abs([source.centre for source in recipe.variables]) ** degree
    return bool(np.all((spreads > 1e-60) & (spreads < 1e60)) and max(*centres, y_rms) < 1e60)


def refuse_extremes(points: Points, ranges: Sequence[tuple[float, float]], degree: int) -> None:
    """`ranges` holds the least and greatest value of each column, with y last."""
    powers = [degree] * len(points.columns) + [1]
    for column, (low, high), power in zip((*points.columns, points.target), ranges, powers, strict=True):
        bound, size = MAX_MAGNITUDE ** (1 / power), max(-low, high)
        if column.kind != "category" and (size > bound or 0 < (high - low or size) < 1 / bound):
            raise InputError(
                f"{column.name} runs from {low:.3g} to {high:.3g}, outside the limit of {1 / bound:.0e} to "
                f"{bound:.0e} in size within which its squares can be summed. Change its units."
            )
