"""The runs on the loss surface, seen from the side."""

import numpy as np
from matplotlib.axes import Axes

from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.panels.landscape import MOST_REACH, Landscape, LandscapePanel, parameter_names
from gd_regression.pictures.panels.panel import pairs
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array


class ParabolaPanel(LandscapePanel):
    """The loss along the line from the start through the optimum. A run that leaves the line rises off the curve."""

    def __init__(self, land: Landscape) -> None:
        super().__init__(land, "curve")
        self.note = "along the line from the start to the optimum" if land.recipe.size > 1 else ""
        # The line is measured by the parameter that tells most about it: a slope, if any changes.
        change = land.problem.scaling.to_raw @ land.start
        telling = np.abs(change[land.recipe.intercept :]) * land.problem.scaling.deviations
        moves = telling.max() > 1e-6 * land.problem.data.y_scale or not land.recipe.intercept or not change[0]
        place = int(telling.argmax()) + land.recipe.intercept if moves else 0
        self.best, self.unit = land.problem.minimum.raw[place], change[place]

        shares = np.abs(np.concatenate([self._shares(land.steady_path(run)) for run in land.runs]))
        reach = max(1.3, 1.1 * shares[shares <= MOST_REACH].max(initial=0))
        self.curve = self._points(np.linspace(-reach, reach, 161)[:, None] * land.start)
        self.x = Axis.around(parameter_names(land.recipe)[place], self.curve[:, 0], margin=0.02)
        self.y = Axis.around("loss", self.curve[:, 1])

    def draw(self, axes: Axes, theme: Theme) -> None:
        axes.plot(*self.curve.T, color=theme.points, linewidth=1.4, zorder=2)
        self._draw_ends(axes, np.array([self.best, self.land.problem.best_loss]), theme)

    def trail(self, run: Run) -> Array:
        return self._points(self.land.path(run))

    def _shares(self, offsets: Array) -> Array:
        """Where the line comes closest to these offsets: 1 at the start and 0 at the optimum."""
        way = self.land.root @ self.land.start
        size = np.linalg.norm(way)
        return np.asarray(offsets @ (self.land.root.T @ (way / size) / size))

    def _points(self, offsets: Array) -> Array:
        with np.errstate(all="ignore"):
            losses = self.land.problem.best_loss + self.land.heights(offsets)
            return pairs(self.best + self.unit * self._shares(offsets), losses)


def in_one_line(land: Landscape) -> bool:
    """Whether all paths run straight at the optimum, so that from above they would hide each other."""
    if land.recipe.size == 1:
        return True
    if not (land.is_round and land.is_shared and land.problem.is_quadratic):
        return False
    size = np.linalg.norm(land.start)
    offsets, way = np.vstack([land.steady_path(run) for run in land.runs]) / size, land.start / size
    aside = np.abs(offsets - np.outer(offsets @ way, way)).max(axis=1)
    return bool((aside <= 0.02 * np.maximum(np.abs(offsets).max(axis=1), 1)).all())
