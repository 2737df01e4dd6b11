"""Draw panels on a figure, under a heading and a legend.

Every label is measured beforehand, so there is no layout pass: matplotlib's would cost more than all the frames of a
film. Lengths are in pixels at zoom 1, from the top left corner.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from gd_regression.pictures.layout.axis import Axis, Ticks
from gd_regression.pictures.layout.cells import Box, arranged, cells, usual_size, zoom_for
from gd_regression.pictures.layout.figure import new_figure, style_axes
from gd_regression.pictures.layout.header import BASELINE, EDGE, Header, Words
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.layout.text import LABEL, LINE, SMALL, TITLE, fitted, lettering, width, wrapped
from gd_regression.pictures.panels.panel import Panel, PixelMap, View
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES

ABOVE, BELOW, RIGHT = 48.0, 48.0, 14.0
"""Around a plot, for its title and note, its x axis, and its last tick label."""
COMFORTABLE = 660_000
"""A picture that is asked to have more pixels than this has larger type."""
USUAL_HEADER = 76.0
"""A picture of no given size grows with a header that is taller."""


class Plot(NamedTuple):
    """A panel's window in its cell."""

    box: Box
    view: View
    y_ticks: Ticks = ([], [])
    x_label: str = ""
    y_label: str = ""


class PanelGrid:
    """A figure with the backdrops drawn. With no heading and no keys, it holds nothing but the panels.

    With `columns`, the panels stand row by row under those names.
    """

    def __init__(
        self,
        panels: Sequence[Panel],
        style: Style,
        heading: str = "",
        keys: Sequence[Key] = (),
        corner: str = "",
        aside: str = "",
        columns: Sequence[Key] = (),
    ) -> None:
        def header(across: float) -> Header:
            made = Header(across)
            if heading:
                made.add_heading(style.title or heading, aside or heading * bool(style.title), corner)
            made.add_legend(keys)
            if columns:
                made.add_columns(columns)
            return made

        across, down = usual_size(len(panels), len(columns))
        self.size = style.size or (across, down + int(max(header(across).height - USUAL_HEADER, 0)))
        rows = arranged(panels, len(columns), self.size[0], 0.88 * self.size[1])
        most = max((self.size[0] * self.size[1] / COMFORTABLE) ** 0.5, 1.0) if style.size else 1.0
        self.theme, self.zoom = THEMES[style.theme], zoom_for(self.size, rows, lambda each: header(each).height, most)
        self._width, self._height = (side / self.zoom for side in self.size)
        self.figure = new_figure(self.size, self.theme, self.zoom)
        self.corner = (self._width - EDGE, BASELINE)
        """Where the text `corner` should end. It changes from frame to frame, so the grid only leaves room for it."""

        top = self._draw_header(header(self._width))
        self._cells = cells(rows, Box(0, top, self._width - EDGE / 2, self._height - top))
        self.maps = [
            self._draw_panel(panel, cell, plot, panel.title if columns else panel.full_title)
            for panel, cell, plot in zip(panels, self._cells, _plots(panels, self._cells), strict=True)
        ]

    def set_x(self, place: int, x: Axis) -> None:
        """Give a panel another x axis."""
        self.maps[place] = replace(self.maps[place], x=x)
        self._set_x(self.figure.axes[place], x, self.maps[place].left, self.maps[place].width, self._cells[place])

    def _write(self, words: Words) -> None:
        if words.text:
            colour = self.theme.muted if words.muted else self.theme.ink
            at = words.left / self._width, 1 - words.baseline / self._height
            self.figure.text(*at, words.text, **lettering(words.text, words.size, colour, bold=words.bold))

    def _draw_header(self, header: Header) -> float:
        for words in header.words:
            self._write(words)
        for key, left, y in header.swatches:
            across = [(left + share * key.swatch) / self._width for share in (0, 0.5, 1)]
            swatch = Line2D(across, [1 - y / self._height] * 3, markevery=[1])
            swatch.set(**key.style)
            self.figure.add_artist(swatch)
        return header.height

    def _draw_panel(self, panel: Panel, cell: Box, plot: Plot, title: str) -> PixelMap:
        box, view = plot.box, plot.view
        shares = (box.left, self._height - box.top - box.height, box.width, box.height)
        left, bottom, across, up = (a / b for a, b in zip(shares, (self._width, self._height) * 2, strict=True))
        axes = self.figure.add_axes((left, bottom, across, up), label=title)
        if view.x.spacing == "log":
            axes.set_xscale("log")
        if view.y.spacing == "log":
            axes.set_yscale("log")
        axes.set(xlim=(view.x.low, view.x.high), ylim=(view.y.low, view.y.high), autoscale_on=False)
        # An empty title at a fixed height spares matplotlib measuring every tick label to keep clear of them.
        axes.set_title("", y=1)
        if panel.framed:
            style_axes(axes, self.theme, grid=panel.grid)
            self._draw_axes(axes, plot, cell)
        else:
            axes.set_axis_off()

        right = cell.left + cell.width
        needed = max(width(title, TITLE, bold=True), width(view.note, SMALL))
        start = max(min(box.left, right - needed), cell.left + EDGE)
        self._write(Words(fitted(title, right - start + 1, TITLE, bold=True), start, cell.top + 23, TITLE, bold=True))
        self._write(Words(fitted(view.note, right - start + 1, SMALL), start, cell.top + 39, SMALL, muted=True))
        panel.draw(axes, self.theme)
        return PixelMap(view.x, view.y, *box)

    def _draw_axes(self, axes: Axes, plot: Plot, cell: Box) -> None:
        box, (places, labels) = plot.box, plot.y_ticks
        self._set_x(axes, plot.view.x, box.left, box.width, cell)
        axes.yaxis.set_ticks([], minor=True)
        axes.yaxis.set_ticks(places, labels, **lettering("".join(labels), SMALL, self.theme.muted))
        axes.set_xlabel(plot.x_label, va="baseline", **lettering(plot.x_label, LABEL, self.theme.ink))
        axes.set_ylabel(plot.y_label, va="baseline", **lettering(plot.y_label, LABEL, self.theme.ink))
        axes.xaxis.set_label_coords(0.5, (box.top + box.height + 10 - cell.top - cell.height) / box.height)
        axes.yaxis.set_label_coords((cell.left + EDGE + 10 + _extra(plot.y_label) - box.left) / box.width, 0.5)

    def _set_x(self, axes: Axes, x: Axis, left: float, length: float, cell: Box) -> None:
        """A label that would stick out of its cell is left blank."""
        places, labels = x.ticks(length, upright=False)
        centres = left - cell.left + length * x.share(places)
        room = (2 * min(centre, cell.width + EDGE / 2 - centre) for centre in centres)
        labels = [label if width(label, SMALL) <= most else "" for label, most in zip(labels, room, strict=True)]
        axes.set_xlim(x.low, x.high)
        axes.xaxis.set_ticks([], minor=True)
        axes.xaxis.set_ticks(places, labels, **lettering("".join(labels), SMALL, self.theme.muted))


def _plots(panels: Sequence[Panel], boxes: list[Box]) -> Iterator[Plot]:
    """Those that stand under each other begin at one line."""
    alone = [_plot_in(cell, panel) for panel, cell in zip(panels, boxes, strict=True)]
    for panel, cell, plot in zip(panels, boxes, alone, strict=True):
        left = max(other.box.left for other, its in zip(alone, boxes, strict=True) if its.left == cell.left)
        yield plot if left == plot.box.left else _plot_in(cell, panel, left - cell.left)


def _plot_in(cell: Box, panel: Panel, left: float = 0.0) -> Plot:
    """The plot gets what its labels leave of the cell. Its shape may change its window, and so those labels."""
    if not panel.framed:
        box = Box(cell.left + EDGE, cell.top + ABOVE, cell.width - EDGE, cell.height - ABOVE - 4)
        return Plot(box, panel.view(box.width, box.height))
    below, right = BELOW, max(RIGHT, panel.tag_room)
    while True:
        box = Box(cell.left + left, cell.top + ABOVE, cell.width - left - right, cell.height - ABOVE - below)
        view = panel.view(box.width, box.height)
        ticks = view.y.ticks(box.height, upright=True, room=0.36 * cell.width)
        x_label, y_label = wrapped(view.x.label, box.width, LABEL), wrapped(view.y.label, box.height + 40, LABEL)
        widest = max((width(label, SMALL) for label in ticks[1]), default=0)
        needed_left = ceil(EDGE + (20 + _extra(y_label) if y_label else 0) + widest + 8)
        names = view.x.ticks(box.width, upright=False)[1] if view.x.names else [""]
        needed_below = BELOW + _extra(x_label) + _extra(*names)
        if needed_left <= left and needed_below <= below:
            return Plot(box, view, ticks, x_label, y_label)
        left, below = max(left, needed_left), max(below, needed_below)


def _extra(*labels: str) -> float:
    """The room for lines after the first."""
    return LINE * max(label.count("\n") for label in labels)
