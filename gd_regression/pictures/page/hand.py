"""The figure in which the reader fits a line by hand.

The page keeps the line as its *offset* from the best one: two numbers. Everything it shows is a matrix times that
offset, or the squared length of one, and the matrices are made here.
"""

from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.exact.closed_form import least_squares
from gd_regression.lab.api import descend
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.panels.panel import pairs
from gd_regression.pictures.panels.scatter import sample
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.style import Style
from gd_regression.support.arrays import Array

HANDLES = np.array([0.15, 0.85])
"""Where they stand along the x axis."""
MOST_RESIDUALS = 150


def is_line(data: Dataset) -> bool:
    recipe = data.recipe
    if not recipe.intercept or len(recipe.features) != 1:
        return False
    return recipe.is_straight and recipe.inputs[recipe.used[0]].kind != "category"


class Hand:
    def __init__(self, scene: Scene, backdrops: Backdrops) -> None:
        problem = scene.land.problem
        if not problem.is_least_squares or not scene.land.is_shared:
            scene = Scene(descend(scene.data, "good", steps=1, scale=scene.land.problem.scale), Style())
        self.land, self.data = scene.land, scene.data
        self.panels = [scene.panels.get(name) or scene.panel(name) for name in ("fit", "contours")]
        self.fit, self.contours = (backdrops.of(panel).window for panel in self.panels)

    def packed(self) -> dict[str, Any]:
        problem, data, fit = self.land.problem, self.data, self.fit
        along = fit.x.low + HANDLES * fit.x.span
        design = data.recipe.design([along] * len(data.recipe.inputs)) @ problem.scaling.to_centred
        handles = fit(pairs(along, design @ problem.best))
        shown = data.points.take(sample(len(data), MOST_RESIDUALS))
        scales = np.array([self.contours.width / self.contours.x.span, -self.contours.height / self.contours.y.span])
        return {
            "start": self.land.start.tolist(),
            "params": _map(problem.minimum.raw, problem.scaling.to_raw),
            "heights": _map(handles[:, 1], design * -fit.height / fit.y.span),
            "spot": _map(self.contours(problem.best), np.diag(scales)),
            "excess": _map(
                np.zeros(2), self.land.root * np.sqrt(len(data) * data.points.mean_weight / problem.stiffness)
            ),
            "least": least_squares(data).sse,
            "across": handles[:, 0].tolist(),
            "points": fit(pairs(shown.values[data.recipe.used[0]], shown.y)).round(1).tolist(),
        }


def _map(base: Array, matrix: Array) -> dict[str, Any]:
    return {"base": base.tolist(), "matrix": matrix.tolist()}
