"""Still pictures of a finished fit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from gd_regression.data.dataset import Dataset
from gd_regression.data.model import Model, terms_cancel
from gd_regression.data.points import Points
from gd_regression.exact.cautions import Cautions
from gd_regression.exact.closed_form import LeastSquares, least_squares
from gd_regression.exact.scores import class_scores, scores
from gd_regression.exact.uncertainty import Uncertainty
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.layout.text import SMALL, lettering
from gd_regression.pictures.panels.curve import CURVE_POINTS, CurvePanel
from gd_regression.pictures.panels.data import MOST_RESIDUALS, DataPanel, Guide, exact_style, heights
from gd_regression.pictures.panels.fit import PredictedPanel, data_panel
from gd_regression.pictures.panels.panel import Panel, View, pairs
from gd_regression.pictures.panels.plane import PlanePanel
from gd_regression.pictures.panels.scatter import held_out_key, sample
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES, Theme
from gd_regression.support.arrays import Array
from gd_regression.support.display import number

BAND_ALPHA = 0.18
LABEL_ROOM = 0.32
MOST_LABELS = 8
MOST_GROUPS = 10


class Still(NamedTuple):
    """A picture before it is laid out, as a figure or on a page."""

    panels: list[Panel]
    heading: str
    keys: list[Key]

    def figure(self, style: Style) -> Figure:
        return PanelGrid(self.panels, style, self.heading, self.keys).figure


def fit_still(model: Model, data: Dataset, style: Style, cautions: Cautions | None) -> Still:
    """The fit over the data, and its residuals. Least squares has its confidence band; another fit has it beside."""
    theme = THEMES[style.theme]
    colour = theme.colours[0]
    if model.classes:
        guide = Guide("fit", model, {"color": colour, "linewidth": 1.8})
        classes, calibration = data_panel(data, [guide]), CalibrationPanel(data, [guide])
        return Still([classes, calibration], _heading(model, data), classes.keys(theme))
    squares = model if isinstance(model, LeastSquares) else None
    name = "fit"
    if squares is not None:
        name = "ridge" if squares.ridge else "least squares"
    guides = [Guide(name, model, {"color": colour, "linewidth": 1.8})]
    if name != "least squares" and len(data) >= data.recipe.size:
        plain = least_squares(data)
        guides += (
            [] if np.array_equal(plain.raw, model.raw) else [Guide("least squares", plain, exact_style(theme.ink))]
        )

    fit = data_panel(data, guides)
    keys = [] if isinstance(fit, PredictedPanel) else [Key(guide.name, "", guide.style) for guide in guides]
    shown: Panel = fit
    if squares and squares.uncertainty and isinstance(fit, CurvePanel):
        shown = _with_band(fit, model, squares.uncertainty)
        swatch = {"color": colour, "alpha": BAND_ALPHA, "linewidth": 8, "solid_capstyle": "butt"}
        keys.append(Key("95% confidence band", "", swatch))
    if isinstance(fit, CurvePanel) and fit.category is not None:  # each level has a colour of its own
        keys = [replace(key, style=key.style | {"color": theme.muted}) for key in keys]
    keys += [held_out_key(theme)] if data.held_out else []
    residuals = ResidualPanel(data, guides)
    panels: list[Panel] = [shown, residuals]
    if cautions and len(cautions.rows):
        swaying = data.points.take(cautions.rows)
        panels = [_with_labels(shown, fit, swaying), _with_labels(residuals, residuals, swaying)]
        keys.append(Key("sways least squares", "", _ring_style(theme)))
    return Still(panels, _heading(model, data), keys)


def line_still(best: Model, own: Model, data: Dataset, style: Style) -> Still:
    """The user's line and the best one, side by side on the same axes, each with its residuals and their SSE."""
    theme = THEMES[style.theme]
    guides = [
        Guide(name, model, {"color": theme.colours[place], "linewidth": 1.8})
        for name, model, place in (("Your line", own, 2), ("Best line", best, 0))
    ]
    if best.classes:
        return _two_lines_of_classes(guides, data, theme)
    sses = [scores(guide.model, data.points).sse for guide in guides]
    panels = [_with_residuals(data, guide, [own, best], sse) for guide, sse in zip(guides, sses, strict=True)]
    excess = f"{number(sses[0] / sses[1], 4)} times the best line’s" if sses[1] > 1e-20 * sses[0] else number(sses[0])
    keys = [Key(guide.name.lower(), "", guide.style) for guide in guides]
    keys.append(Key("residuals", "", _residual_style(theme.muted)))
    keys += [held_out_key(theme)] if data.held_out else []
    return Still(panels, f"Your sum of squared errors is {excess}", keys)


def _two_lines_of_classes(guides: list[Guide], data: Dataset, theme: Theme) -> Still:
    panels, losses = [data_panel(data, [guide]) for guide in guides], []
    for panel, guide in zip(panels, guides, strict=True):
        losses.append(class_scores(guide.model, data.points).log_loss)
        panel.title, panel.note = f"{guide.name}: log-loss {number(losses[-1])}", _heading(guide.model, data)
    keys = [Key(guide.name.lower(), "", guide.style) for guide in guides] + [held_out_key(theme)] * bool(data.held_out)
    return Still([*panels], f"Your log-loss is {number(losses[0] / losses[1], 4)} times the best line’s", keys)


class CalibrationPanel(DataPanel):
    """The rows in groups of like probability, each at the share of it in which the event came about."""

    title = "Predicted against observed"

    def _frame(self, models: list[Model]) -> None:
        self.x, self.y = self._target_axis(), Axis(f"share with {models[0].event}", -0.06, 1.06)
        self.note = "rows in groups; best near the diagonal"

    def place(self, points: Points) -> Array:
        chances, weights = heights(self.guides[0].model, points.values), points.relative_weights
        edges = np.quantile(chances, np.linspace(0, 1, min(max(len(points) // 8, 2), MOST_GROUPS) + 1)[1:-1])
        groups = np.searchsorted(edges, chances)
        rows = (groups == group for group in np.unique(groups))
        both = pairs(chances, points.y)
        return np.array([np.average(both[own], 0, None if weights is None else weights[own]) for own in rows])

    def draw(self, axes: Axes, theme: Theme) -> None:
        axes.plot([0, 1], [0, 1], color=theme.muted, linewidth=0.8, zorder=1, label="perfect")
        style: dict[str, Any] = self.guides[0].style | {"linewidth": 1}
        axes.plot(*self.place(self.data.points).T, marker="o", ms=6, label="data", **style)
        if self.data.held_out:
            axes.plot(*self.place(self.data.held_out).T, ms=7, label="held out", **held_out_key(theme).style)


class ResidualPanel(DataPanel):
    title = "Residuals against fitted"

    def _frame(self, models: list[Model]) -> None:
        blocks = (xy for points in self.sets for _, xy in self._placed_in_blocks(points))
        placed = np.vstack([np.array([(each.min(), each.max()) for each in xy.T]).T for xy in blocks])
        # The residuals of a perfect fit are rounding, and should not be blown up to look like a pattern.
        reach = max(np.abs(placed[:, 1]).max(), 1e-9 * self.data.y_scale * self.data.points.mean_weight**0.5)
        self.x = Axis.around(f"fitted {self.data.target}", placed[:, 0])
        residual = "residual × √weight" if self.data.points.weights else "residual: actual − fitted"
        self.y = Axis.around(residual, [-reach, reach])
        self.note = "a curve or a funnel is what the fit misses"

    def place(self, points: Points) -> Array:
        fitted = self.guides[0].model.at(points.values)
        # With the right weights, these are of one size throughout.
        roots = np.sqrt(points.weights.values) if points.weights else 1.0
        return pairs(fitted, (points.y - fitted) * roots)

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        axes.plot([self.x.low, self.x.high], [0, 0], zorder=1, color=self.guides[0].style["color"], linewidth=1.0)


class Annotated(Panel):
    """A panel with more drawn on it."""

    def __init__(self, panel: Panel, more: Callable[[Axes, Theme], None]) -> None:
        self.panel, self.more = panel, more
        self.title, self.framed = panel.title, panel.framed

    def view(self, width: float, height: float) -> View:
        return self.panel.view(width, height)

    def draw(self, axes: Axes, theme: Theme) -> None:
        self.panel.draw(axes, theme)
        self.more(axes, theme)


def _with_band(panel: CurvePanel, model: Model, uncertainty: Uncertainty) -> Panel:
    x = panel.along if panel.x.names else np.linspace(panel.along[0], panel.along[-1], CURVE_POINTS)
    inputs = [panel.inputs(x, level) for level in panel.levels]
    middle = np.array([model.at(each) for each in inputs])
    margins = np.array([uncertainty.margins(model.recipe, each) for each in inputs])
    # The window grows to hold the band, unless a handful of rows has made it many times as tall as the data.
    roomy = panel.y.widened(2)
    ends = np.clip([np.nanmin(middle - margins), np.nanmax(middle + margins)], roomy.low, roomy.high)
    panel.y = Axis.around(panel.y.label, ends, [panel.y.low, panel.y.high], margin=0)

    def draw(axes: Axes, theme: Theme) -> None:
        for level, (low, high) in enumerate(zip(middle - margins, middle + margins, strict=True)):
            axes.fill_between(x, low, high, color=theme.pen(level).colour, alpha=BAND_ALPHA, lw=0, label="band")

    return Annotated(panel, draw)


def _with_labels(shown: Panel, panel: DataPanel, points: Points) -> Panel:
    """These rows ringed, each with its place in the table on the side where there is room."""

    def draw(axes: Axes, theme: Theme) -> None:
        xy = panel.place(points)
        axes.plot(*xy.T, zorder=4, label="influential", **_ring_style(theme))
        for row, (across, up) in enumerate(axes.transLimits.transform(xy[:MOST_LABELS])):
            label, side = points.where(np.array([row])), -1 if across > 0.5 else 1
            place: dict[str, Any] = {"ha": "left" if side > 0 else "right", "va": "top" if up > 0.5 else "bottom"}
            place |= lettering(label, SMALL, theme.ink) | {"bbox": {"fc": theme.paper, "ec": "none", "pad": 1}}
            axes.annotate(label, xy[row], (8 * side, 0), textcoords="offset points", zorder=5, **place)

    return Annotated(shown, draw)


def _ring_style(theme: Theme) -> dict[str, Any]:
    return {"ls": "", "marker": "o", "ms": 11, "mfc": "none", "mec": theme.colours[2], "mew": 1.3}


def _with_residuals(data: Dataset, guide: Guide, both: list[Model], sse: float) -> Panel:
    panel, model, colour = data_panel(data, [guide], both), guide.model, guide.style["color"]
    panel.title, panel.note = f"{guide.name}: SSE {number(sse)}", _heading(model, data)
    marked = isinstance(panel, CurvePanel) and panel.category is None and _reach_zero(panel, both)
    points = data.points.take(sample(len(data), MOST_RESIDUALS))
    on_fit = replace(points, target=replace(points.target, values=model.at(points.values)))
    starts = panel.place(points)
    ends = pairs(points.y, points.y) if isinstance(panel, PredictedPanel) else panel.place(on_fit)

    def draw(axes: Axes, theme: Theme) -> None:
        lines = list(np.stack([starts, ends], axis=1))
        axes.add_collection(LineCollection(lines, label="residuals", **_residual_style(colour)), autolim=False)
        if marked:
            _mark_intercept(axes, theme, panel, model, colour)

    if isinstance(panel, PlanePanel):
        panel.space = replace(panel.space, turned=PlanePanel(data, [Guide("", both[-1], {})]).space.turned)
    return Annotated(panel, draw)


def _reach_zero(panel: CurvePanel, models: list[Model]) -> bool:
    """Widen the window to x = 0, where the intercept is, unless that would crush the data into a corner."""
    x = panel.x
    if x.spacing != "linear" or panel.data.recipe.has_expressions or max(x.low, -x.high) > 1.5 * x.span:
        return False
    # The label needs room beyond the intercept, away from the points.
    panel.x = Axis.around(x.label, [x.low, x.high, -LABEL_ROOM * max(x.low, x.high, key=abs)], margin=0)
    panel.along = np.linspace(panel.x.low, panel.x.high, len(panel.along))
    intercepts = Axis.around("", [model.intercept for model in models], [panel.y.low, panel.y.high], margin=0.1)
    panel.y = replace(intercepts, label=panel.y.label)
    return True


def _mark_intercept(axes: Axes, theme: Theme, panel: DataPanel, model: Model, colour: str) -> None:
    at, label = (0, model.intercept), f"intercept\na = {number(model.intercept, 4)}".replace("-", "−")
    axes.axvline(0, color=theme.frame, linewidth=0.8, zorder=1)
    axes.plot(*at, marker="D", ms=6.5, color=colour, mec=theme.paper, zorder=4, label="intercept")
    # The label goes towards the nearer edge, on the side that the line moves away from.
    side = -1 if panel.x.share(0) < 0.5 else 1
    above = side * model.coefficients[0] < 0
    axes.annotate(
        label,
        at,
        (5 * side, 5 if above else -5),
        textcoords="offset points",
        ha="left" if side > 0 else "right",
        va="bottom" if above else "top",
        **lettering(label, SMALL, colour),
    )


def _residual_style(colour: str) -> dict[str, Any]:
    return {"color": colour, "linewidth": 0.9, "linestyle": (0, (2.5, 2))}


def _heading(model: Model, data: Dataset) -> str:
    inputs = [model.recipe.inputs[place] for place in model.recipe.used]
    if len(model.features) > 3:
        return f"{model.target} from {len(model.features):,} features"
    if len(model.features) > 1 and terms_cancel(model, data):  # the equation would mislead if retyped
        return f"{model.target} from {', '.join(model.features)}"
    origins = " or ".join(dict.fromkeys(source.origin for source in inputs if source.kind == "date"))
    return f"{model.equation}, in days from {origins}" if origins else model.equation
