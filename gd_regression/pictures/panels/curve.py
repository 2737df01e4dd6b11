"""Fits as lines or curves over the points."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes

from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.figure import ON_TOP
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.data import MOST_RESIDUALS, DataPanel, heights, predictions
from gd_regression.pictures.panels.panel import Mark, pairs, sticks
from gd_regression.pictures.panels.scatter import (
    MOST_MARKERS,
    draw_levels,
)
from gd_regression.pictures.theme import Pen, Theme
from gd_regression.support.arrays import Array, Indices

CURVE_POINTS = 120
FAN = 20
"""How many earlier lines a run in a column of its own leaves behind."""


class CurvePanel(DataPanel):
    """A line or a curve over one input. If the fit also reads a category, there is one for each of its levels."""

    def _frame(self, models: list[Model]) -> None:
        inputs = self.data.recipe.inputs
        used = {place for model in models for place in model.recipe.used}
        self.input, *others = sorted(used, key=lambda place: inputs[place].kind == "category")
        self.category = others[0] if others else None
        self.levels = range(len(inputs[others[0]].levels) if others else 1)
        self.x = self._input_axis(self.input, 0.05)
        if others and len(self.data) > MOST_MARKERS:
            self.note = f"{MOST_MARKERS:,} of {len(self.data):,} points"
        self.straight = all(model.recipe.is_straight and not model.classes for model in models)
        if self.x.names:
            self.title, self.along = "The fit", np.arange(float(len(self.x.names)))
            inside = self.along
        else:
            bent = "sigmoid" if models[0].classes and models[0].recipe.is_straight else "curve"
            shape = "line" if self.straight else bent
            self.title = f"A {shape} for each {inputs[others[0]].name}" if others else f"The {shape}"
            self.along = np.linspace(*self._drawn_over(self.x, self.input), 2 if self.straight else CURVE_POINTS)
            inside = np.linspace(*self.data.points.ranges[self.input], CURVE_POINTS)
        fits = [model.at(self.inputs(inside, level)) for model in models for level in self.levels]
        # A run that arrives should have its tag in view, unless the curve shoots off beyond the data.
        roomy = self._target_axis(*fits).widened(1.4)
        ends = [model.at(self.inputs(self.along[-1:])) for model in models]
        self.y = self._target_axis(*fits, np.clip(np.ravel(ends), roomy.low, roomy.high))

    def inputs(self, x: Array, level: int = 0) -> list[Array]:
        """The values of all inputs at these places on the x axis, in one level of the category."""
        return [x if place == self.input else np.full(len(x), level) for place in range(len(self.data.recipe.inputs))]

    def place(self, points: Points) -> Array:
        return pairs(points.values[self.input], points.y)

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        for guide, level in product(self.guides, self.levels):
            style = guide.style
            if self.category is not None and guide is self.guides[0]:
                style = style | {"color": self._pen(level, theme).colour}
            axes.plot(
                self.along,
                heights(guide.model, self.inputs(self.along, level)),
                zorder=ON_TOP,
                label=guide.name,
                **style,
            )

    def keys(self, theme: Theme) -> list[Key]:
        fan = Key("earlier lines", "", {"color": theme.frame, "lw": 0.8})
        return super().keys(theme) + [fan] * bool(self.only and self.category is None)

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        curves = [self._curve(run, rows, level) for level in self.levels]
        marks, fan = [Mark("line", curve) for curve in curves], []
        if self.runs == 1:
            some = self._some(MOST_RESIDUALS)
            on_fit = pairs(some.values[self.input], run.model.on_y(predictions(run, rows, some.values)))
            marks.insert(0, Mark("sticks", sticks(self.place(some), on_fit)))
        if self.only and self.category is None:
            fan = self._fan(run, rows)
        tags = Mark("tags", pairs(self.x.high, curves[0][:, -1:, 1]))
        return [*fan, *self._in_sight(run, rows, marks, self.y), tags]

    def _curve(self, run: Run, rows: Indices, level: int = 0) -> Array:
        return pairs(self.along, run.model.on_y(predictions(run, rows, self.inputs(self.along, level))))

    def _fan(self, run: Run, rows: Indices) -> list[Mark]:
        """Earlier lines, the oldest palest: every step's if there are few, and otherwise evenly along the way."""
        earlier = np.flatnonzero(~self._is_far(run, np.arange(run.finite_rows - 1), self.y))
        if len(earlier) > FAN:
            ends = predictions(run, earlier, self.inputs(self.along[[0, -1]]))
            travelled = np.append(0, np.abs(np.diff(ends, axis=0)).max(axis=1).cumsum())
            earlier = earlier[np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], FAN)))]
        lines = zip(earlier, self._curve(run, earlier), np.linspace(0.2, 0.6, len(earlier)), strict=True)
        return [Mark("fan", line[None], (rows > row) * len(line), opacity) for row, line, opacity in lines]

    def _pen(self, level: int, theme: Theme) -> Pen:
        """Levels take the pens that the runs leave."""
        return theme.pen(self.runs + level)

    def _draw_points(self, axes: Axes, theme: Theme) -> None:
        if self.category is None:
            return super()._draw_points(axes, theme)
        points, names = self.data.points, self.data.recipe.inputs[self.category].levels
        pens = {name: self._pen(level, theme) for level, name in enumerate(names)}
        return draw_levels(axes, self.place(points), points.values[self.category], pens, theme, points.relative_weights)
