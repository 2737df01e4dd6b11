"""A row for each coefficient, along which the runs approach its exact value."""

import numpy as np
from matplotlib.axes import Axes

from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.panels.landscape import Landscape, spread
from gd_regression.pictures.panels.panel import Mark, Panel, pairs, sticks
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array, Indices

MOST_SHOWN = 10


class CoefficientPanel(Panel):
    """Each is multiplied by its feature's deviation, which puts them all in the units of y."""

    title = "Coefficients"

    def __init__(self, land: Landscape) -> None:
        self.recipe, self.deviations = land.recipe, land.problem.scaling.deviations
        exact = land.problem.minimum.coefficients * self.deviations
        # Rows count upwards, and the first feature belongs at the top.
        self.shown = np.sort(np.argsort(-np.abs(exact), kind="stable")[:MOST_SHOWN])[::-1]
        self.exact, self.rows = exact[self.shown], np.arange(float(len(self.shown)))
        some = f"the {MOST_SHOWN} largest of {len(exact):,}; " if len(exact) > MOST_SHOWN else ""
        self.note = f"{some}bars mark the exact values"

        ends = [self._effects(run, np.array([0] if run.verdict == "diverged" else [0, -1])) for run in land.runs]
        self.x = Axis.around("coefficient × spread", self.exact, *ends, margin=0.12)
        names = tuple(self.recipe.names[place] for place in self.shown)
        self.y = Axis("", -0.6, len(names) - 0.4, "names", names).widened(max(4 / len(names), 1))

    def draw(self, axes: Axes, theme: Theme) -> None:
        axes.vlines(self.exact, self.rows - 0.42, self.rows + 0.42, colors=theme.ink, linewidths=1.4, label="exact")

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        heights = self.rows + 0.8 * (0.5 - lane)
        dots = pairs(self._effects(run, rows), heights)
        outside = np.abs(self.x.share(dots[..., 0]) - 0.5) > 0.5
        remaining = sticks(pairs(self.exact, heights), np.where(outside[..., None], np.nan, dots))
        return [Mark("sticks", remaining), Mark("dots", dots)]

    def _effects(self, run: Run, rows: Indices) -> Array:
        coefficients = spread(run.path[rows], run.plan.problem.data.recipe, self.recipe)[:, 1:]
        return (coefficients * self.deviations)[:, self.shown]
