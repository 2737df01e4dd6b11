"""The exact fits under squared loss for a whole range of penalties, each range at about the cost of one fit."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from gd_regression.data.condense import Condensed
from gd_regression.data.dependence import dependent_features
from gd_regression.exact.lasso import Slopes, lasso_path
from gd_regression.penalties import Penalty
from gd_regression.support.arrays import Array


def path_of(data: Condensed, penalties: Sequence[Penalty]) -> Array:
    """The minimum of mean(r²) plus each penalty: a column of centred parameters for each.

    The penalties share their units, and either all have a lasso, all have only a ridge, or there is just one.
    """
    first = penalties[0]
    if not first:
        return _unpenalised(data)[:, None]
    slopes = Slopes.of(data, first.units)
    if not first.lasso:
        left, sizes, right = np.linalg.svd(slopes.design)
        kept = sizes[:, None] / (sizes[:, None] ** 2 + [penalty.ridge for penalty in penalties])
        return slopes.centred(right.T @ (kept * (slopes.target @ left)[:, None]))
    paths = []
    for ridge, alike in groupby(penalties, lambda penalty: penalty.ridge):
        with_ridge = slopes.with_ridge(ridge)
        paths.append(lasso_path(with_ridge.design, with_ridge.target, np.array([each.lasso for each in alike])))
    return slopes.centred(np.hstack(paths))


def _unpenalised(data: Condensed) -> Array:
    """A feature that adds nothing in these rows, such as a category that they lack, gets 0."""
    recipe, params = data.recipe, np.zeros(data.recipe.size)
    idle = np.array(dependent_features(recipe, data.rows[:-1, :-1]), dtype=np.intp) + recipe.intercept
    kept = np.delete(np.arange(recipe.size), idle)
    factor = data.of_columns(kept)
    params[kept] = np.linalg.solve(factor[:-1, :-1], factor[:-1, -1])
    return params
