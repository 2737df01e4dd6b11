"""Fits as planes or surfaces in a cloud of points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.lab.runs import Run
from gd_regression.pictures.panels.data import MOST_RESIDUALS, DataPanel, Guide, predictions
from gd_regression.pictures.panels.panel import Mark, View, pairs
from gd_regression.pictures.panels.projection import Space
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array, Indices


class PlanePanel(DataPanel):
    framed, shape = False, 1.5

    def _frame(self, models: list[Model]) -> None:
        self.used = sorted({place for model in models for place in model.recipe.used})
        x, y = (self._input_axis(place, 0.02) for place in self.used)
        flat = all(model.recipe.is_straight for model in models)
        self.title = "The plane" if flat else "The surface"
        # The wires of a mesh: the four on its rim, and those within.
        across, along = np.meshgrid([0, 1, 0.25, 0.5, 0.75], np.linspace(0, 1, 2 if flat else 13), indexing="ij")
        shares = np.stack([pairs(across, along), pairs(along, across)], axis=1).reshape(10, -1, 2)
        low, high = np.transpose([self._drawn_over(x, self.used[0]), self._drawn_over(y, self.used[1])])
        wires = low + shares * (high - low)
        self.rim, self.within = wires[:4], wires[4:]
        heights = [model.at(self.inputs(wires)).reshape(10, -1) for model in models]
        # Seen from its low corner, the best fit faces the viewer instead of showing an edge.
        rim = heights[0].mean(axis=1)
        self.space = Space(
            x, y, self._target_axis(*heights).widened(1.15), (bool(rim[0] > rim[2]), bool(rim[1] > rim[3]))
        )

    def inputs(self, ground: Array) -> list[Array]:
        """The values of all inputs at these points of the floor. The fit reads only two."""
        return [ground[..., int(place == self.used[1])].ravel() for place in range(len(self.data.recipe.inputs))]

    def view(self, width: float, height: float) -> View:
        return self.space.view(width, height, self.note, self.tag_room)

    def place(self, points: Points) -> Array:
        return self.space.project(self._in_space(points))

    def draw(self, axes: Axes, theme: Theme) -> None:
        self.space.draw(axes, theme)
        super().draw(axes, theme)
        self._draw_sheet(axes, self.guides[0])
        for guide in self.guides:
            for wires, faint in ((self.rim, {}), (self.within, {"linewidth": 0.5, "linestyle": "-", "alpha": 0.4})):
                lines = self.space.project(_raised(wires, guide.model.at(self.inputs(wires))))
                axes.add_collection(LineCollection(list(lines), zorder=3, **guide.style | faint), autolim=False)

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        def on_surface(ground: Array) -> Array:
            return _raised(ground, predictions(run, rows, self.inputs(ground)))

        def mesh(wires: Array) -> Array:
            return self.space.segments(*(on_surface(ends.reshape(-1, 2)) for ends in (wires[:, :-1], wires[:, 1:])))

        marks = [Mark("edges", mesh(self.rim))]
        tags = Mark("tags", self.space.project(on_surface(self.space.right_corner[None])))
        if self.runs == 1 or self.only:
            points = self._in_space(self._some(MOST_RESIDUALS))
            residuals = self.space.segments(points, on_surface(points[:, :2]))
            marks[:0] = [Mark("sticks", mesh(self.within)), Mark("sticks", residuals)]
        return [*self._in_sight(run, rows, marks, self.space.z), tags]

    def _draw_sheet(self, axes: Axes, guide: Guide) -> None:
        """A tint within the rim, which makes the eye see a surface."""
        near, far, left, right = self.rim[0], self.rim[2], self.rim[1], self.rim[3]
        around = np.vstack([near, right, far[::-1], left[::-1]])
        outline = self.space.project(_raised(around, guide.model.at(self.inputs(around))))
        axes.fill(*outline.T, color=guide.style["color"], alpha=0.07, linewidth=0, zorder=1)

    def _in_space(self, points: Points) -> Array:
        return np.column_stack([*(points.values[place] for place in self.used), points.y])


def _raised(ground: Array, heights: Array) -> Array:
    """Points of the floor lifted to these heights, which are flat along their last axis."""
    heights = heights.reshape(*heights.shape[:-1], *ground.shape[:-1], 1)
    return np.concatenate([np.broadcast_to(ground, (*heights.shape[:-1], 2)), heights], axis=-1)
