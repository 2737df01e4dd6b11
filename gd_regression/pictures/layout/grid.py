"""Lay panels out on a figure, under a heading and a legend.

Every label is measured beforehand, so there is no layout pass: matplotlib's would cost more than all the frames of a
film. Lengths are in pixels at zoom 1, from the top left corner.
"""

from collections.abc import Iterator, Sequence
from math import ceil, log
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gd_regression.pictures.layout import legend
from gd_regression.pictures.layout.axis import Ticks
from gd_regression.pictures.layout.figure import new_figure, style_axes
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.layout.text import HEADING, LABEL, SMALL, TITLE, fitted, lettering, width
from gd_regression.pictures.panels.panel import Panel, PixelMap, View
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES

EDGE = 14.0
HEADING_HEIGHT, BASELINE = 36.0, 26.0
ABOVE, BELOW, RIGHT = 48.0, 48.0, 14.0
"""Around a plot, for its title and note, its x axis, and its last tick label."""
LEAST_CELL = (400.0, 300.0)
BEST_SHAPE = 1.25
USUAL_SIZES = {1: (720, 540), 2: (1000, 480), 3: (1200, 450), 4: (1100, 800), 5: (1200, 780), 6: (1200, 780)}
LARGEST_USUAL = (1200, 1100)


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class PanelGrid:
    """A figure with the backdrops drawn. With no heading and no keys, it holds nothing but the panels."""

    def __init__(
        self,
        panels: Sequence[Panel],
        style: Style,
        heading: str = "",
        keys: Sequence[Key] = (),
        corner: str = "",
        aside: str = "",
    ) -> None:
        self.theme = THEMES[style.theme]
        if style.title:
            heading, aside = style.title, aside or heading
        above = HEADING_HEIGHT if heading else 0.0
        self.size = style.size or _usual_size(len(panels), keys)
        columns = _columns(len(panels), self.size[0], self.size[1] - 2 * above)
        self.zoom = _zoom(self.size, columns, ceil(len(panels) / columns), above, keys)
        self._width, self._height = (side / self.zoom for side in self.size)
        self.figure = new_figure(self.size, self.theme, self.zoom)

        self._draw_heading(heading, aside, self._width - 2 * EDGE - (width(corner, TITLE) + 24 if corner else 0))
        self.corner = (self._width - EDGE, BASELINE)
        """Where the text `corner` should end. It changes from frame to frame, so the grid only leaves room for it."""
        top = above + self._draw_legend(list(keys), above)
        cells = _cells(len(panels), columns, Box(0, top, self._width - EDGE / 2, self._height - top))
        self.maps = [self._draw_panel(panel, cell) for panel, cell in zip(panels, cells, strict=True)]

    def _write(self, text: str, x: float, y: float, size: float, colour: str, bold: bool = False) -> None:
        if text:
            self.figure.text(x / self._width, 1 - y / self._height, text, **lettering(text, size, colour, bold=bold))

    def _draw_heading(self, heading: str, aside: str, room: float) -> None:
        heading = fitted(heading, room - min(width(aside, LABEL) + 14, 0.45 * room) * bool(aside), HEADING, bold=True)
        used = width(heading, HEADING, bold=True) + 12
        self._write(heading, EDGE, BASELINE, HEADING, self.theme.ink, bold=True)
        self._write(fitted(aside, room - used, LABEL), EDGE + used, BASELINE, LABEL, self.theme.muted)

    def _draw_legend(self, keys: list[Key], top: float) -> float:
        entries = legend.arrange(keys, self._width - 2 * EDGE)
        for entry in entries:
            # A quarter pixel off the grid, since on it the last bit of a float would decide where a line snaps.
            left, y = EDGE + entry.left, top + (entry.row + 0.5) * legend.ROW + 0.25
            across = [(left + share * entry.key.swatch) / self._width for share in (0, 0.5, 1)]
            self.figure.add_artist(Line2D(across, [1 - y / self._height] * 3, markevery=[1], **entry.key.style))
            self._write(entry.key.name, left + entry.key.swatch + legend.GAP, y + 4.5, LABEL, self.theme.ink)
            self._write(entry.key.detail, EDGE + entry.detail_left, y + 4.5, LABEL, self.theme.muted)
        return _legend_height(entries)

    def _draw_panel(self, panel: Panel, cell: Box) -> PixelMap:
        plot, view, y_ticks = _plot_in(cell, panel)
        shares = (plot.left, self._height - plot.top - plot.height, plot.width, plot.height)
        left, bottom, across, up = (a / b for a, b in zip(shares, (self._width, self._height) * 2, strict=True))
        axes = self.figure.add_axes((left, bottom, across, up), label=panel.title)
        if view.y.spacing == "log":
            axes.set_yscale("log")
        axes.set(xlim=(view.x.low, view.x.high), ylim=(view.y.low, view.y.high), autoscale_on=False)
        # An empty title at a fixed height spares matplotlib measuring every tick label to keep clear of them.
        axes.set_title("", y=1)
        if panel.framed:
            style_axes(axes, self.theme, grid=panel.grid)
            self._draw_axes(axes, view, plot, cell, y_ticks)
        else:
            axes.set_axis_off()

        right = cell.left + cell.width
        needed = max(width(panel.title, TITLE, bold=True), width(view.note, SMALL))
        start = max(min(plot.left, right - needed), cell.left + EDGE)
        title = fitted(panel.title, right - start + 1, TITLE, bold=True)
        self._write(title, start, cell.top + 23, TITLE, self.theme.ink, bold=True)
        self._write(fitted(view.note, right - start + 1, SMALL), start, cell.top + 39, SMALL, self.theme.muted)
        panel.draw(axes, self.theme)
        return PixelMap(view.x, view.y, *plot)

    def _draw_axes(self, axes: Axes, view: View, plot: Box, cell: Box, y_ticks: Ticks) -> None:
        x_ticks = _within(view.x.ticks(plot.width, upright=False), view, plot, cell)
        for axis, (places, labels) in ((axes.xaxis, x_ticks), (axes.yaxis, y_ticks)):
            axis.set_ticks([], minor=True)
            axis.set_ticks(places, labels, **lettering("".join(labels), SMALL, self.theme.muted))
        x_label, y_label = fitted(view.x.label, plot.width, LABEL), fitted(view.y.label, plot.height + 20, LABEL)
        axes.set_xlabel(x_label, va="baseline", **lettering(x_label, LABEL, self.theme.ink))
        axes.set_ylabel(y_label, va="baseline", **lettering(y_label, LABEL, self.theme.ink))
        axes.xaxis.set_label_coords(0.5, -38 / plot.height)
        axes.yaxis.set_label_coords((cell.left + EDGE + 10 - plot.left) / plot.width, 0.5)


def _plot_in(cell: Box, panel: Panel) -> tuple[Box, View, Ticks]:
    """The plot gets what its y labels leave of the cell. Its shape may change its window, and so those labels."""
    if not panel.framed:
        plot = Box(cell.left + EDGE, cell.top + ABOVE, cell.width - EDGE, cell.height - ABOVE - 4)
        return plot, panel.view(plot.width, plot.height), ([], [])
    margin, right = 0.0, max(RIGHT, panel.tag_room)
    while True:
        plot = Box(cell.left + margin, cell.top + ABOVE, cell.width - margin - right, cell.height - ABOVE - BELOW)
        view = panel.view(plot.width, plot.height)
        ticks = view.y.ticks(plot.height, upright=True, room=0.36 * cell.width)
        widest = max((width(label, SMALL) for label in ticks[1]), default=0)
        needed = ceil(EDGE + (20 if view.y.label else 0) + widest + 8)
        if needed <= margin:
            return plot, view, ticks
        margin = needed


def _within(ticks: Ticks, view: View, plot: Box, cell: Box) -> Ticks:
    """Blank an x label that would stick out of its cell."""
    places, labels = ticks
    centres = plot.left - cell.left + plot.width * view.x.share(places)
    room = (2 * min(centre, cell.width + EDGE / 2 - centre) for centre in centres)
    return places, [label if width(label, SMALL) <= most else "" for label, most in zip(labels, room, strict=True)]


def _legend_height(entries: list[legend.Entry]) -> float:
    return (entries[-1].row + 1) * legend.ROW if entries else 0.0


def _usual_size(panels: int, keys: Sequence[Key]) -> tuple[int, int]:
    across, down = USUAL_SIZES.get(panels, LARGEST_USUAL)
    return across, down + int(max(_legend_height(legend.arrange(list(keys), across - 2 * EDGE)) - 2 * legend.ROW, 0))


def _columns(panels: int, across: float, down: float) -> int:
    def misfit(columns: int) -> float:
        rows = ceil(panels / columns)
        return abs(log(across / columns / (down / rows) / BEST_SHAPE)) + 0.1 * (rows * columns - panels)

    return min((columns for columns in range(1, panels + 1) if -panels % columns <= 1), key=misfit)


def _zoom(size: tuple[int, int], columns: int, rows: int, above: float, keys: Sequence[Key]) -> float:
    """The largest type that leaves every panel its room."""
    zoom = min(size[0] / (columns * LEAST_CELL[0]), size[1] / (rows * LEAST_CELL[1] + above))
    zoom = min(zoom, max(1.0, (size[0] * size[1] / 600_000) ** 0.5))
    while True:
        header = above + _legend_height(legend.arrange(list(keys), size[0] / zoom - 2 * EDGE))
        if size[1] / zoom >= header + rows * LEAST_CELL[1] - 1:
            return zoom
        zoom *= 0.96


def _cells(panels: int, columns: int, area: Box) -> Iterator[Box]:
    """In reading order. Where the grid has a cell to spare, the first panel takes the one below it too."""
    rows = ceil(panels / columns)
    across, down, tall = area.width / columns, area.height / rows, rows * columns > panels
    for place in range(rows * columns):
        row, column = divmod(place, columns)
        if not (tall and place == columns):
            height = 2 * down if tall and not place else down
            yield Box(round(area.left + column * across), round(area.top + row * down), round(across), round(height))
