"""The figure in which the reader fits a line by hand, scored by the page's own loss.

The page keeps the line as its *offset* from the best one: two numbers. Every place, parameter and error is a matrix
times that offset, and the cost of an error is read from a table. Both are made here, so the page knows no loss.
For two classes the line is the score, which the page draws through the sigmoid.
"""

from functools import partial
from typing import Any

import numpy as np

from gd_regression.data.objectives import weighed
from gd_regression.exact.problem import Problem
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.options import Options
from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Run
from gd_regression.logistic import Logistic, sigmoid
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.panels.contours import ContourPanel
from gd_regression.pictures.panels.data import Guide, exact_style
from gd_regression.pictures.panels.fit import data_panel
from gd_regression.pictures.panels.landscape import Landscape
from gd_regression.pictures.panels.panel import pairs
from gd_regression.pictures.panels.scatter import sample
from gd_regression.pictures.theme import THEMES
from gd_regression.support.arrays import Array

HANDLES = np.array([0.15, 0.85])
"""Where they stand along the x axis or, for two classes, along the rise of the best sigmoid."""
MOST_RESIDUALS = 150
ERRORS = np.logspace(-8, 5, 13 * 60 + 1)
"""Those that the table of costs lists on each side of zero, in units of y's spread."""


def suits_hand(problem: Problem) -> bool:
    """Whether the fit is a straight line with an intercept, and its loss a sum over the points."""
    recipe = problem.data.recipe
    if not recipe.intercept or len(recipe.features) != 1 or not problem.loss.elementwise or problem.separation:
        return False
    return recipe.is_straight and recipe.inputs[recipe.used[0]].kind != "category"


class Hand:
    def __init__(self, land: Landscape, backdrops: Backdrops) -> None:
        self.problem, self.data = problem, data = land.problem, land.problem.data
        self.source = data.recipe.inputs[data.recipe.used[0]]
        self.owner = None if land.is_shared else next(run for run in land.runs if run.problem.shares_minimum(problem))
        """The run whose loss this is, if the runs have several."""
        self.land = Landscape(problem, [_standing_level(land)])
        self.rows = problem.objective if problem.loss.quadratic else self.land.rows
        guide = Guide("exact fit", problem.minimum, exact_style(THEMES[backdrops.theme].ink))
        self.panels = [data_panel(data, [guide]), ContourPanel(self.land)]
        self.fit, self.contours = (backdrops.of(panel).window for panel in self.panels)

    @property
    def sample_size(self) -> int | None:
        """How many rows the loss is estimated from, unless it is exact."""
        count = len(self.rows.target)
        return None if self.problem.loss.quadratic or count == len(self.data) else count

    @property
    def fields(self) -> list[tuple[str, str, float]]:
        """Each parameter's name, its unit, and a round step that moves the line by a few pixels."""
        source, target, x = self.source, "log-odds" if self.problem.is_logistic else self.data.target, self.fit.x
        zero, per = (source.origin, "day") if source.kind == "date" else (f"{source.name} = 0", source.name)
        steps = 10.0 ** np.floor(np.log10(self.fit.y.span / 40 / np.array([1, max(abs(x.low), abs(x.high))])))
        units = [f"{target} at {zero}", f"{target} per {per}"]
        return list(zip(["intercept a", "slope b"], units, steps.tolist(), strict=True))

    def packed(self) -> dict[str, Any]:
        problem, data, fit = self.problem, self.data, self.fit
        along = self._handle_places()
        design = data.recipe.design([along] * len(data.recipe.inputs)) @ problem.scaling.to_centred
        handles = fit(pairs(along, design @ problem.best))
        heights = _map(handles[:, 1], design * -fit.height / fit.y.span)
        if problem.is_logistic:
            heights = _map(design @ problem.best, design)
        shown = data.points.take(sample(len(data), MOST_RESIDUALS))
        scales = np.array([self.contours.width / self.contours.x.span, -self.contours.height / self.contours.y.span])
        return {
            "start": self.land.start.tolist(),
            "params": _map(problem.minimum.raw, problem.scaling.to_raw),
            "heights": heights,
            "sigmoid": fit(pairs(along, np.array([0.0, 1.0])))[:, 1].tolist() if problem.is_logistic else None,
            "spot": _map(self.contours(problem.best), np.diag(scales)),
            "across": handles[:, 0].tolist(),
            "points": fit(pairs(shown.values[data.recipe.used[0]], shown.y)).round(1).tolist(),
            "squared": bool(problem.loss.quadratic),
            "loss": self._loss(),
        }

    def _handle_places(self) -> Array:
        """On a sigmoid's flat ends, a handle would have no room to move."""
        along = self.fit.x.low + np.linspace(0, 1, 400) * self.fit.x.span
        way = np.linspace(0, 1, 400)
        if self.problem.is_logistic:
            chances = sigmoid(self.problem.minimum.at([along] * len(self.data.recipe.inputs)))
            way = np.abs(chances - chances[0]) + 0.01 * way
        return np.asarray(np.interp(HANDLES * way[-1], way, along))

    def _loss(self) -> dict[str, Any]:
        problem, rows, best = self.problem, self.rows, self.problem.best
        sizes, penalty, none = ERRORS * self.data.y_scale, rows.penalty, np.empty((0, 2))
        errors, cost = _map(rows.errors(best), rows.design), problem.loss.value
        if isinstance(problem.loss, Logistic):  # in place of its error, a row has its score against its own class
            against = rows.design * (1 - 2 * rows.target[:, None])
            errors, cost = _map(against @ best, against), partial(problem.loss.cost, y=0 * sizes)
        with np.errstate(all="ignore"):
            costs = [np.nan_to_num(rows.weight * cost(sign * sizes)).tolist() for sign in (-1, 1)]
        ridge = penalty.ridge if penalty else none
        lasso = np.diag(penalty.lasso) if penalty and penalty.lasso is not None else none
        # A sample's own minimum lies a little aside. Taking its tilt out puts it back.
        tilt = rows.gradient(best) - problem.objective.gradient(best)
        to_sse = len(self.data) * self.data.points.mean_weight / problem.stiffness
        return {
            "least": problem.best_loss,
            "errors": errors,
            "weights": weighed(rows, np.ones(len(rows.target))).tolist(),
            "table": {"first": sizes[0], "ratio": ERRORS[1] / ERRORS[0], "costs": costs},
            "ridge": _map(ridge @ best, ridge),
            "lasso": _map(lasso @ best, lasso),
            "tilt": tilt.tolist() if self.sample_size else [0, 0],
            "sse": to_sse if problem.is_least_squares else None,
        }


def _standing_level(land: Landscape) -> Run:
    """A run that stays on the level line through the mean of y. The reader starts there, and the window frames it."""
    problem = land.problem
    mean = problem.data.points.mean(problem.data.y)
    level = float(np.log(mean / (1 - mean))) if problem.is_logistic else mean
    options = Options(steps=1, scale=problem.scale, start=(level, 0.0), driver="numpy")
    plan = Plan.of(problem, options, 1)
    return Run("", Diagnosis.trained(Curvature(plan), np.zeros(1)), 0)


def _map(base: Array, matrix: Array) -> dict[str, Any]:
    return {"base": base.tolist(), "matrix": matrix.tolist()}
