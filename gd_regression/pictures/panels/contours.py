"""The runs on the loss surface, seen from above."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.landscape import Landscape, LandscapePanel, optimum_key
from gd_regression.pictures.panels.panel import Mark, View, pairs
from gd_regression.pictures.panels.slice import Slice
from gd_regression.pictures.panels.updates import Updates
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import number

CLOSED, MOST_OPEN, APART = 4, 7, 1.25
"""So many contours close within the window, evenly spaced. Each one beyond is about this many times as far out."""
MOST_WIDENING = 3.0
"""Up to this, the window is widened to keep angles true. Beyond, it is stretched and says so."""
ARROW_NAMES = {"gradient": "gradient, downhill", "velocity": "velocity", "step": "step taken, enlarged if short"}


class ContourPanel(LandscapePanel):
    """With `arrows`, each update of its one run is taken apart."""

    grid, shape = False, 1.7

    def __init__(self, land: Landscape, *, arrows: bool = False) -> None:
        super().__init__(land, "contours")
        self.slice, self.arrows = Slice(land), arrows
        self.x, self.y = self.slice.window

    def view(self, width: float, height: float) -> View:
        natural = (self.x.span / width) / (self.y.span / height)
        # A stretch may only make the contours rounder than they are, never thinner.
        roundest = self.slice.girth[0] / self.slice.girth[1]
        stretch = float(np.clip(natural, min(roundest, 1), max(roundest, 1)))
        if max(stretch, 1 / stretch) <= MOST_WIDENING:
            stretch = 1.0
        x = self.x.widened(max(stretch / natural, 1), towards=self.slice.centre[0])
        y = self.y.widened(max(natural / stretch, 1), towards=self.slice.centre[1])

        condition = f"condition number {number(self.land.problem.valley.condition_number, 3)}"
        notes = []
        if not self.slice.whole:
            notes.append("slice at the optimum")
        elif self.land.problem.is_quadratic:
            notes.append(condition)
        if self.slice.corners:
            notes.append("corners at zero")
        if stretch != 1:
            notes.append(
                f"{'vertical' if stretch > 1 else 'horizontal'} stretched {number(max(stretch, 1 / stretch), 2)}×"
            )
        return View(x, y, "; ".join(notes))

    def draw(self, axes: Axes, theme: Theme) -> None:
        x, y = Axis("", *axes.get_xlim()), Axis("", *axes.get_ylim())
        mesh, levels = self.slice.mesh(x, y), self._levels(x, y)
        if len(levels):
            # The root of a squared loss is a cone, on which straight lines between the mesh's points are nearly exact.
            depth = np.sqrt(self.slice.heights(mesh))
            shades = np.linspace(to_rgb(theme.valley), to_rgb(theme.paper), len(levels))[:-1]
            axes.contourf(*mesh.T, depth.T, levels, colors=shades, zorder=0)
            axes.contour(*mesh.T, depth.T, levels[1:-1], colors=theme.frame, linewidths=0.5, zorder=1)
        for side in self.slice.corners:
            (axes.axhline if side else axes.axvline)(0, color=theme.muted, linewidth=0.6, zorder=1, label="corner")
        for place, optimum in self.slice.optima.items():
            axes.plot(*optimum, zorder=3, label="optimum", **optimum_key(theme.pen(place).colour).style)
        self._draw_ends(axes, self.slice.centre, theme)

    def keys(self, theme: Theme) -> list[Key]:
        kinds = [kind for kind in ARROW_NAMES if self.arrows and (kind != "velocity" or self._updates.has_velocity)]
        arrow = {"lw": 1.4, "marker": 5, "ms": 6, "markevery": [2]}  # that marker is a caret with its tip on the point
        keys = [Key(ARROW_NAMES[kind], "", arrow | {"color": theme.arrows[kind]}) for kind in kinds]
        return super().keys(theme) + keys

    def trail(self, run: Run) -> Array:
        return self.slice.place(self.land.path(run))

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        if not self.arrows:
            return []
        with np.errstate(all="ignore"):
            return [Mark("update", self.slice.place(self._updates.at(run.recorded[rows]) - self.land.problem.best))]

    @cached_property
    def _updates(self) -> Updates:
        return Updates(self.land.runs[0])

    def _levels(self, x: Axis, y: Axis) -> Array:
        """As roots of the height, from the floor to the window's highest corner. None if the window is flat."""
        ends = np.array([(x.low, y.low), (x.high, y.high)])
        reach = 0.96 * (np.abs(ends - self.slice.centre) / self.slice.girth).min()
        turn = np.linspace(0, 2 * np.pi, 48)
        ring = self.slice.centre + reach * pairs(np.cos(turn), np.sin(turn)) @ self.slice.to_ellipse
        top = np.sqrt(self.slice.heights(pairs(ends[:, :1], ends[:, 1])).max())
        closed = np.sqrt(self.slice.heights(ring).min()) or top / 8
        if not closed < top:
            return np.empty(0)
        beyond = min(int(np.ceil(np.log(top / closed) / np.log(APART))), MOST_OPEN)
        return np.append(np.linspace(0, closed, CLOSED, endpoint=False), np.geomspace(closed, top, beyond + 1))
