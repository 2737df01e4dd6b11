"""Which exact method finds a problem's minimum. Each gives the fit, and whether it is the only one."""

from typing import TYPE_CHECKING

import numpy as np

from gd_regression.data.model import Model
from gd_regression.exact.closed_form import least_squares
from gd_regression.exact.lasso import Slopes
from gd_regression.exact.logistic.fit import logistic_fit
from gd_regression.exact.minima import minimise
from gd_regression.penalties import Penalty

if TYPE_CHECKING:
    from gd_regression.exact.problem import Problem

FAINT = Penalty(ridge=1e-6, units="standard")
"""Where the classes separate there is no minimum, and the fit under this penalty stands in as a landmark."""


def find_minimum(problem: Problem) -> tuple[Model, bool]:
    if problem.is_logistic:
        return logistic_fit(problem.data, FAINT if problem.separation else problem.penalty)
    if problem.loss.quadratic:
        return _solved(problem)
    return _searched(problem.scaled(problem.scales[-1]))


def _solved(problem: Problem) -> tuple[Model, bool]:
    """As if the loss were squared."""
    data, penalty = problem.data, problem.penalty
    if penalty.lasso:
        slopes = Slopes.of(data.condensed, penalty.units).with_ridge(problem.relative_ridge)
        return slopes.minimum(penalty.lasso / problem.steepness, data.target)
    return least_squares(data, problem.relative_ridge, penalty.units), True


def _searched(problem: Problem) -> tuple[Model, bool]:
    """From the fit under squared loss."""
    data, squares = problem.data, _solved(problem)[0]
    origin = problem.as_trained(squares)
    size = max(float(np.linalg.norm(problem.condensed.errors(origin))) / len(data) ** 0.5, 1e-4 * data.y_scale)
    with np.errstate(all="ignore"):
        params, unique = minimise(problem.on_rows, origin, size)
    return problem.model(params), unique
