"""Panels that show fits against the data: a curve over points, a plane in a cloud, or predicted against actual."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis, Spacing
from gd_regression.pictures.layout.figure import DASHED, ON_TOP
from gd_regression.pictures.panels.panel import Mark, Panel, View, pairs, sticks
from gd_regression.pictures.panels.projection import Space
from gd_regression.pictures.panels.scatter import MOST_MARKERS, draw_held_out, draw_points, sample
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array, Indices

MOST_RESIDUALS = 120
MOST_MOVING_POINTS = 240
"""For all runs together."""
MOST_LEVELS = 8
CURVE_POINTS = 120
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


def tag_room(runs: int) -> float:
    """Side by side, so that runs which end alike do not hide each other; beyond five they overlap."""
    return 3 + 11 * min(runs, 5)


def predictions(run: Run, rows: Indices, values: Sequence[Array]) -> Array:
    """What the run predicted at these inputs, with a row for each of `rows`."""
    problem = run.plan.problem
    with np.errstate(all="ignore"):
        design = problem.data.recipe.design(values) @ problem.scaling.to_centred
        return np.asarray(run.trained[rows] @ design.T)


class DataPanel(Panel):
    """The window holds the data, the guides, and the fits in `reach`. A lone run (`runs` is 1) shows its residuals."""

    def __init__(self, data: Dataset, guides: Sequence[Guide], reach: Sequence[Model] = (), runs: int = 0) -> None:
        self.data, self.guides, self.runs = data, guides, runs
        self.sets = [data.points, *([data.held_out] if data.held_out else [])]
        self.note = f"density of {len(data):,} points" if len(data) > MOST_MARKERS else f"{len(data):,} points"
        self._frame([*(guide.model for guide in guides), *reach])

    @abstractmethod
    def _frame(self, models: list[Model]) -> None:
        """Choose the title and the window."""

    @abstractmethod
    def place(self, points: Points) -> Array:
        """Where these rows of the data are drawn."""

    def draw(self, axes: Axes, theme: Theme) -> None:
        draw_points(axes, self.place(self.data.points), theme)
        if self.data.held_out:
            draw_held_out(axes, self.place(self.data.held_out), theme, len(self.data))

    def _input_axis(self, place: int, margin: float) -> Axis:
        source = self.data.recipe.inputs[place]
        if source.kind == "category":
            return Axis(source.name, -0.5, len(source.levels) - 0.5, "names", source.levels)
        values = (points.values[place] for points in self.sets)
        spacing: Spacing = "clock" if source.is_clock else "date" if source.kind == "date" else "linear"
        return Axis.around(source.name, *values, spacing=spacing, margin=margin)

    def _target_axis(self, *fits: Array) -> Axis:
        return Axis.around(self.data.target, *(points.y for points in self.sets), *fits)

    def _in_sight(self, run: Run, rows: Indices, marks: list[Mark], target: Axis) -> list[Mark]:
        """Without the frames in which the run is far off on the `target` axis."""
        far = (run.gaps[rows] * self.data.y_scale > OUT_OF_SIGHT * target.span)[:, None, None]
        return [replace(mark, xy=np.where(far, np.nan, mark.xy)) for mark in marks]

    def _some(self, most: int) -> Points:
        return self.data.points.take(sample(len(self.data), most))


class CurvePanel(DataPanel):
    def _frame(self, models: list[Model]) -> None:
        (self.input,) = {place for model in models for place in model.recipe.used}
        self.x = self._input_axis(self.input, 0.05)
        self.tag_room = tag_room(self.runs)
        self.straight = all(feature.power == 1 for model in models for feature in model.recipe.features)
        if self.x.names:
            self.title, self.along = "The fit", np.arange(float(len(self.x.names)))
            inside = self.along
        else:
            self.title = "The line" if self.straight else "The curve"
            self.along = np.linspace(self.x.low, self.x.high, 2 if self.straight else CURVE_POINTS)
            inside = np.linspace(*self.data.points.ranges[self.input], CURVE_POINTS)
        self.y = self._target_axis(*(model.at(self.inputs(inside)) for model in models))

    def inputs(self, x: Array) -> list[Array]:
        """The values of all inputs at these places on the x axis. The fit reads only one."""
        return [x] * len(self.data.recipe.inputs)

    def place(self, points: Points) -> Array:
        return pairs(points.values[self.input], points.y)

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        for guide in self.guides:
            heights = guide.model.at(self.inputs(self.along))
            axes.plot(self.along, heights, zorder=ON_TOP, label=guide.name, **guide.style)

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        def on_curve(x: Array) -> Array:
            return pairs(x, predictions(run, rows, self.inputs(x)))

        curve = on_curve(self.along)
        marks, tags = [Mark("line", curve)], Mark("tags", pairs(self.x.high, curve[:, -1:, 1]))
        if self.runs == 1:
            points = self.place(self._some(MOST_RESIDUALS))
            marks.insert(0, Mark("sticks", sticks(points, on_curve(points[:, 0]))))
        return [*self._in_sight(run, rows, marks, self.y), tags]


class PlanePanel(DataPanel):
    framed = False

    def _frame(self, models: list[Model]) -> None:
        self.used = sorted({place for model in models for place in model.recipe.used})
        x, y = (self._input_axis(place, 0.02) for place in self.used)
        flat = all(feature.power == 1 for model in models for feature in model.recipe.features)
        self.tag_room = tag_room(self.runs)
        self.title = "The plane" if flat else "The surface"
        # The wires of a mesh: the four on its rim, and those within.
        across, along = np.meshgrid([0, 1, 0.25, 0.5, 0.75], np.linspace(0, 1, 2 if flat else 13), indexing="ij")
        shares = np.stack([pairs(across, along), pairs(along, across)], axis=1).reshape(10, -1, 2)
        wires = [x.low, y.low] + shares * [x.span, y.span]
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
        if self.runs == 1:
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


class PredictedPanel(DataPanel):
    """The points are the first guide's predictions."""

    title = "Predicted against actual"

    def _frame(self, models: list[Model]) -> None:
        self.shown = self._some(max(MOST_MOVING_POINTS // max(self.runs, 1), 30))
        actual = [points.y for points in self.sets]
        fits = [models[0].at(points.values) for points in self.sets] + [each.at(self.shown.values) for each in models]
        self.x = Axis.around(f"actual {self.data.target}", *actual)
        self.y = Axis.around(f"predicted {self.data.target}", *actual, *fits)
        if self.runs:
            some = f", {len(self.shown)} rows of {len(self.data):,}" * (len(self.shown) < len(self.data))
            self.note = f"grey: the best fit{some}"

    def place(self, points: Points) -> Array:
        return pairs(points.y, self.guides[0].model.at(points.values))

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        ends = [self.x.low, self.x.high]
        axes.plot(ends, ends, color=theme.muted, linewidth=0.8, zorder=1, label="perfect")

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        cloud = pairs(self.shown.y, predictions(run, rows, self.shown.values))
        badge = np.argsort(self.shown.y)[int((0.5 + 0.49 * lane) * len(self.shown))]
        return [*self._in_sight(run, rows, [Mark("cloud", cloud)], self.y), Mark("dots", cloud[:, [badge]])]


def data_panel(data: Dataset, guides: Sequence[Guide], reach: Sequence[Model] = (), runs: int = 0) -> DataPanel:
    """The most direct picture that the columns allow."""
    used = {place for guide in guides for place in guide.model.recipe.used}
    used |= {place for model in reach for place in model.recipe.used}
    inputs = [data.recipe.inputs[place] for place in used]
    if len(inputs) == 1 and len(inputs[0].levels) <= MOST_LEVELS:
        return CurvePanel(data, guides, reach, runs)
    if len(inputs) == 2 and all(source.kind != "category" for source in inputs):
        return PlanePanel(data, guides, reach, runs)
    return PredictedPanel(data, guides, reach, runs)


def _raised(ground: Array, heights: Array) -> Array:
    """Points of the floor lifted to these heights, which are flat along their last axis."""
    heights = heights.reshape(*heights.shape[:-1], *ground.shape[:-1], 1)
    return np.concatenate([np.broadcast_to(ground, (*heights.shape[:-1], 2)), heights], axis=-1)
