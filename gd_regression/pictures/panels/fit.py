"""The picture of a fit that its columns allow: a curve, a plane, or else predicted against actual."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.lab.runs import Run
from gd_regression.logistic import sigmoid
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.figure import ON_TOP
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.boundary import BoundaryPanel
from gd_regression.pictures.panels.curve import CURVE_POINTS, CurvePanel
from gd_regression.pictures.panels.data import DataPanel, Guide, predictions
from gd_regression.pictures.panels.panel import Mark, pairs
from gd_regression.pictures.panels.plane import PlanePanel
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array, Indices

MOST_MOVING_POINTS = 240
"""For all runs together."""
MOST_LEVELS = 8


class PredictedPanel(DataPanel):
    """The points are the first guide's predictions."""

    title, tag_room = "Predicted against actual", 0.0

    def _frame(self, models: list[Model]) -> None:
        self.shown = self._some(max(MOST_MOVING_POINTS // max(self.runs, 1), 30))
        actual = [points.y for points in self.sets]
        fits = [models[0].at(points.values) for points in self.sets] + [each.at(self.shown.values) for each in models]
        self.x = Axis.around(f"actual {self.data.target}", *actual)
        self.y = Axis.around(f"predicted {self.data.target}", *actual, *fits)
        if self.runs:
            some = f", {len(self.shown)} rows of {len(self.data):,}" if len(self.shown) < len(self.data) else ""
            self.note = f"grey: the best fit{some}"

    def place(self, points: Points) -> Array:
        return pairs(points.y, self.guides[0].model.at(points.values))

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        ends = [self.x.low, self.x.high]
        axes.plot(ends, ends, color=theme.muted, linewidth=0.8, zorder=1, label="perfect")

    def keys(self, theme: Theme) -> list[Key]:
        return self._held_out_keys(theme)

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        cloud = pairs(self.shown.y, predictions(run, rows, self.shown.values))
        badge = np.argsort(self.shown.y)[int((0.5 + 0.49 * lane) * len(self.shown))]
        return [*self._in_sight(run, rows, [Mark("cloud", cloud)], self.y), Mark("dots", cloud[:, [badge]])]


class ScorePanel(PredictedPanel):
    """Two classes along the first guide's log-odds. A run's probabilities gather on the sigmoid as it arrives."""

    title = "The classes along the score"

    def _frame(self, models: list[Model]) -> None:
        self.shown = self._some(max(MOST_MOVING_POINTS // max(self.runs, 1), 30))
        scores = (models[0].at(points.values) for points in self.sets)
        self.x, self.y = Axis.around(f"log-odds of the {self.guides[0].name}", *scores, 0.0), self._target_axis()
        if self.runs:
            self.note = "grey: the classes; coloured: each run’s probabilities"

    def place(self, points: Points) -> Array:
        return pairs(self.guides[0].model.at(points.values), points.y)

    def draw(self, axes: Axes, theme: Theme) -> None:
        DataPanel.draw(self, axes, theme)
        along, guide = np.linspace(self.x.low, self.x.high, 4 * CURVE_POINTS), self.guides[0]
        axes.plot(along, sigmoid(along), zorder=ON_TOP, label=guide.name, **guide.style)

    def keys(self, theme: Theme) -> list[Key]:
        return DataPanel.keys(self, theme)

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        scores = self.place(self.shown)[:, 0]
        cloud = pairs(scores, sigmoid(predictions(run, rows, self.shown.values)))
        badge = np.argsort(scores)[int((0.25 + 0.5 * lane) * len(scores))]
        return [Mark("cloud", cloud), Mark("dots", cloud[:, [badge]])]


def data_panel(data: Dataset, guides: Sequence[Guide], reach: Sequence[Model] = (), runs: int = 0) -> DataPanel:
    """The most direct picture that the columns allow."""
    used = {place for guide in guides for place in guide.model.recipe.used}
    used |= {place for model in reach for place in model.recipe.used}
    inputs = [data.recipe.inputs[place] for place in used]
    categories = sum(source.kind == "category" for source in inputs)
    few = all(len(source.levels) <= MOST_LEVELS for source in inputs)
    if few and (len(inputs) == 1 or (len(inputs), categories) == (2, 1)):
        return CurvePanel(data, guides, reach, runs)
    if (len(inputs), categories) == (2, 0):
        return (BoundaryPanel if data.recipe.classes else PlanePanel)(data, guides, reach, runs)
    return predicted_panel(data, guides, reach, runs)


def predicted_panel(data: Dataset, guides: Sequence[Guide], reach: Sequence[Model] = (), runs: int = 0) -> DataPanel:
    return (ScorePanel if data.recipe.classes else PredictedPanel)(data, guides, reach, runs)
