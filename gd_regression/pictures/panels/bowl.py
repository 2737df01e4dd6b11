"""The runs on the loss surface, in 3-D."""

from dataclasses import replace
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.panels.landscape import Landscape, LandscapePanel
from gd_regression.pictures.panels.panel import View, pairs
from gd_regression.pictures.panels.projection import Space
from gd_regression.pictures.panels.slice import Slice
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array

RINGS, SPOKES = 16, 60
RIM = 1.3
"""Its height, in those of the highest start."""
LIGHT = np.array([0.5, -0.7, 0.5])
"""Where it comes from, along the edges of the box."""


class BowlPanel(LandscapePanel):
    """A bowl of frosted glass, so that paths show through its near wall. Its rings are contours, as is its rim."""

    framed, shape = False, 1.3

    def __init__(self, land: Landscape) -> None:
        super().__init__(land, "surface")
        self.slice, self.floor = Slice(land), land.problem.best_loss
        self.note = land.problem.formula if self.slice.whole else "slice at the optimum"
        # The edges of a box have room only for short names.
        x, y = (replace(axis, label=axis.label.removesuffix(" direction")) for axis in self.slice.window)
        if self.slice.whole and land.problem.scale != "none":
            self.note += f"; parameters {x.label.rpartition(', ')[2]}"
            x, y = (replace(axis, label=axis.label.rpartition(", ")[0]) for axis in (x, y))
        starts = self.slice.place(np.array([land.start, *(land.path(run)[0] for run in land.runs)]))
        top = RIM * self.slice.heights(starts).max()
        self.surface = self._lifted(self._rings(top))
        x, y = (Axis.around(axis.label, self.surface[..., side], margin=0.02) for side, axis in enumerate((x, y)))
        name = "loss" if self.slice.whole else "loss in the slice"
        z = Axis.around(name, [self.floor, self.floor + top], margin=0.0)
        # Of the four corners, look from the one that puts the start on the far wall, and the bowl at its widest.
        spaces = [Space(x, y, z, (first, second)) for first, second in product((False, True), repeat=2)]
        self.space = max(spaces, key=lambda space: self._appeal(space, starts[0]))

    def view(self, width: float, height: float) -> View:
        return self.space.view(width, height, self.note)

    def draw(self, axes: Axes, theme: Theme) -> None:
        self.space.draw(axes, theme)
        surface, paper = self.space.shares(self.surface), self.space.project(self.surface)
        normals = np.cross(surface[1:, 1:] - surface[:-1, :-1], surface[:-1, 1:] - surface[1:, :-1])
        normals *= np.sign(normals[..., 2:]) / np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-300)
        shade = (0.23 - 0.15 * normals @ LIGHT).round(2).ravel()
        facets = np.stack([paper[:-1, :-1], paper[:-1, 1:], paper[1:, 1:], paper[1:, :-1]], axis=2).reshape(-1, 4, 2)
        colours = to_rgba_array(theme.points, shade)
        axes.add_collection(PolyCollection(list(facets), facecolors=colours, lw=0), autolim=False)

        shadow = self.space.project(np.where([1, 1, 0], self.surface[4::4], self.floor))
        lines = (shadow, theme.frame, 0.5), (paper[2::2], theme.points, 0.35), (paper[-1:], theme.muted, 1.0)
        for rings, colour, thickness in lines:
            axes.add_collection(LineCollection(list(rings), colors=colour, linewidths=thickness), autolim=False)
        self._draw_ends(axes, self.space.project(self._lifted(self.slice.centre)), theme)

    def trail(self, run: Run) -> Array:
        return self.space.project(self._lifted(self.slice.place(self.land.path(run))))

    def _lifted(self, xy: Array) -> Array:
        return np.concatenate([xy, self.floor + self.slice.heights(xy)[..., None]], axis=-1)

    def _rings(self, top: float) -> Array:
        """Contours from the optimum up to this height, found along rays. Of shape (rings, spokes, 2)."""
        turn = np.linspace(0, 2 * np.pi, SPOKES + 1)
        rays = pairs(np.cos(turn), np.sin(turn)) @ self.slice.to_ellipse
        lengths = np.linalg.norm(self.land.root @ self.land.start) * np.append(0, np.geomspace(1e-2, 1e2, 64))
        depths = np.sqrt(self.slice.heights(self.slice.centre + lengths[:, None, None] * rays))
        levels = np.sqrt(top) * np.linspace(0, 1, RINGS + 1)
        found = np.array([np.interp(levels, np.maximum.accumulate(depth), lengths) for depth in depths.T]).T
        return np.asarray(self.slice.centre + found[..., None] * rays)

    def _appeal(self, space: Space, start: Array) -> float:
        breadth = np.ptp(space.project(self.surface[-1])[:, 0])
        return float(2 * breadth + space.project(np.append(start, self.floor))[1])
