"""What the panels that show fits against the data have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gd_regression.data.condense import row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis, Spacing
from gd_regression.pictures.layout.figure import DASHED
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.panel import Mark, Panel
from gd_regression.pictures.panels.scatter import (
    MOST_MARKERS,
    draw_density,
    draw_held_out,
    draw_points,
    held_out_key,
    sample,
)
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array, Indices, Mask

MOST_RESIDUALS = 120
OUT_OF_SIGHT = 3
"""In heights of the window. A fit this far off would only flash through it as a vertical bar."""


@dataclass(frozen=True)
class Guide:
    """A fit that stands still in the backdrop."""

    name: str
    model: Model
    style: dict[str, Any]


def exact_style(colour: str, width: float = 1.1) -> dict[str, Any]:
    return {"color": colour, "linestyle": DASHED, "linewidth": width}


def predictions(run: Run, rows: Indices, values: Sequence[Array]) -> Array:
    """The run's fitted values at these inputs, with a row for each of `rows`."""
    problem = run.plan.problem
    with np.errstate(all="ignore"):
        design = problem.data.recipe.design(values) @ problem.scaling.to_centred
        return np.asarray(run.trained[rows] @ design.T)


def heights(model: Model, values: Sequence[Array]) -> Array:
    """Where a fit stands on the axis of y."""
    return model.on_y(model.at(values))


class DataPanel(Panel):
    """The window holds the data, the guides, and the fits in `reach`. `runs` is how many the picture shows."""

    def __init__(self, data: Dataset, guides: Sequence[Guide], reach: Sequence[Model] = (), runs: int = 0) -> None:
        self.data, self.guides, self.runs = data, guides, runs
        self.sets = [data.points, *([data.held_out] if data.held_out else [])]
        self.note = f"density of {len(data):,} points" if len(data) > MOST_MARKERS else f"{len(data):,} points"
        self.note += data.weighting
        self._frame([*(guide.model for guide in guides), *reach])

    @property
    def tag_room(self) -> float:
        """Side by side, so that runs which end alike do not hide each other. Beyond five they overlap."""
        return 3 + 11 * (1 if self.only else min(self.runs, 5))

    @abstractmethod
    def _frame(self, models: list[Model]) -> None:
        """Choose the title and the window."""

    @abstractmethod
    def place(self, points: Points) -> Array:
        """Where these rows of the data are drawn."""

    def draw(self, axes: Axes, theme: Theme) -> None:
        self._draw_points(axes, theme)
        if self.data.held_out:
            draw_held_out(axes, self.place(self.data.held_out), theme, len(self.data))

    def _draw_points(self, axes: Axes, theme: Theme) -> None:
        points = self.data.points
        if len(points) > MOST_MARKERS:
            draw_density(axes, self._placed_in_blocks(points), theme.points, points.relative_weights)
        else:
            draw_points(axes, self.place(points), theme.points, points.relative_weights)

    def _placed_in_blocks(self, points: Points) -> Iterator[tuple[slice, Array]]:
        """Placing millions of rows at once would cost more in fresh memory than in arithmetic."""
        return ((rows, self.place(points.take(rows))) for rows in row_blocks(len(points), 2))

    def keys(self, theme: Theme) -> list[Key]:
        # Several exact fits take the colours of their runs, and share one key.
        names = [guide.name for guide in self.guides]
        styles = {g.name: g.style | ({"color": theme.ink} if names.count(g.name) > 1 else {}) for g in self.guides}
        return [Key(name, "", style) for name, style in styles.items()] + self._held_out_keys(theme)

    def _held_out_keys(self, theme: Theme) -> list[Key]:
        return [held_out_key(theme)] if self.data.held_out else []

    def _input_axis(self, place: int, margin: float) -> Axis:
        source = self.data.recipe.inputs[place]
        if source.kind == "category":
            return Axis(source.name, -0.5, len(source.levels) - 0.5, "names", source.levels)
        values = (points.values[place] for points in self.sets)
        spacing: Spacing = "clock" if source.is_clock else "date" if source.kind == "date" else "linear"
        return Axis.around(source.name, *values, spacing=spacing, margin=margin)

    def _target_axis(self, *fits: Array) -> Axis:
        if self.data.recipe.classes:
            return Axis(f"P({self.guides[0].model.event})", -0.06, 1.06)
        if self.data.recipe.has_expressions:  # between the rows, 1/x may have a pole and log(u − v) no value
            roomy = Axis.around("", *(points.y for points in self.sets)).widened(2)
            fits = tuple(np.clip(fit[np.isfinite(fit)], roomy.low, roomy.high) for fit in fits)
        return Axis.around(self.data.target, *(points.y for points in self.sets), *fits)

    def _drawn_over(self, axis: Axis, place: int) -> tuple[float, float]:
        """The stretch of an axis that a fit is drawn along. Past the rows, a log or a root may have no value."""
        if not self.data.recipe.has_expressions:
            return axis.low, axis.high
        ends = [end for points in self.sets for end in points.ranges[place]]
        return min(ends), max(ends)

    def _in_sight(self, run: Run, rows: Indices, marks: list[Mark], target: Axis) -> list[Mark]:
        """Without the frames in which the run is far off on the `target` axis."""
        far = self._is_far(run, rows, target)[:, None, None]
        return [replace(mark, xy=np.where(far, np.nan, mark.xy)) for mark in marks]

    def _is_far(self, run: Run, rows: Indices, target: Axis) -> Mask:
        """A probability never leaves the window."""
        return np.asarray(run.gaps[rows] * self.data.y_scale > OUT_OF_SIGHT * target.span) & (not run.model.classes)

    def _some(self, most: int) -> Points:
        return self.data.points.take(sample(len(self.data), most))
