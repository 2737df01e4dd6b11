"""A panel is a backdrop, drawn once, and a few marks that move over it.

Panels give their marks in data coordinates and keep nothing of where they were drawn, so one panel serves a still, a
film and a web page, and any further run on the same data.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array, Indices, Mask

FAR = 1e9
"""In widths of the window. Far enough that a line to there has the right direction, and near enough to compute with."""


Kind = Literal[
    "line", "fan", "edges", "sticks", "cloud", "dots", "tags", "update",
    "trail", "scribble", "beads", "arrows", "gradient", "velocity", "step",
]  # fmt: skip
"""Panels give the first row, and `strokes` makes the second.

A line joins its points, and a fan is a line that is left behind. Edges (bold) and sticks (thin) join them in pairs.
A cloud is small markers, and dots are large ones. Tags are dots that stand to the right of their points, in the margin.
An update is four points: where it set out from, and the tips of its step, its velocity and its gradient."""

PIECES = dict.fromkeys(("edges", "sticks", "gradient", "velocity", "step"), 2) | {"arrows": 4}


@dataclass(frozen=True)
class Mark:
    kind: Kind
    xy: Array
    """Of shape (frames, points, 2). NaN hides a point."""
    upto: Indices | None = None
    """A mark that only grows has one row of points, of which each frame shows this many."""
    opacity: float = 1.0

    @property
    def piece(self) -> int:
        """How many points are joined at a time."""
        return PIECES.get(self.kind, int(self.xy.shape[1]))


class View(NamedTuple):
    x: Axis
    y: Axis
    note: str
    """A line under the title."""


class Panel(ABC):
    title: str
    x: Axis
    y: Axis
    note = ""
    framed = True
    """Whether it wants ordinary axes. A 3-D panel draws its own."""
    grid = True
    beads = False
    """Whether each step of a trail gets a small marker."""
    timed = False
    """Whether its x axis is time."""
    zooms = False
    """Whether that axis grows with a film. Nothing in the backdrop could follow it."""
    shape = 1.15
    """The width that it likes, for a height of 1."""
    only: Run | None = None
    """The one run that it shows, in a column of its own."""

    @property
    def tag_room(self) -> float:
        """The pixels that its tags need, to the right of the window."""
        return 0.0

    @property
    def full_title(self) -> str:
        """For a panel that stands under no column's name."""
        return f"{self.only.name}: {self.title[0].lower()}{self.title[1:]}" if self.only else self.title

    def view(self, width: float, height: float) -> View:
        """The window, for a plot of this many pixels."""
        return View(self.x, self.y, self.note)

    @abstractmethod
    def draw(self, axes: Axes, theme: Theme) -> None:
        """Draw the backdrop on axes whose limits are already those of the view."""

    def keys(self, theme: Theme) -> list[Key]:
        """What the legend must explain."""
        return []

    def trail(self, run: Run) -> Array | None:
        """A point (x, y) for each recorded row of the run. A frame shows those up to its own, and a dot on the last."""
        return None

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        """The run's other marks at these rows. Runs in different lanes, from 0 to 1, keep their dots apart."""
        return []


@dataclass(frozen=True)
class PixelMap:
    """Where a panel's window lies in its picture, in pixels at zoom 1 from the top left corner."""

    x: Axis
    y: Axis
    left: float
    top: float
    width: float
    height: float

    def __call__(self, xy: Array) -> Array:
        across, down = self.x.share(xy[..., 0]).clip(-FAR, FAR), (1 - self.y.share(xy[..., 1])).clip(-FAR, FAR)
        return pairs(self.left + across * self.width, self.top + down * self.height)

    def holds(self, points: Array) -> Mask:
        """Which of these pixels lie in the window."""
        x, y = points[..., 0] - self.left, points[..., 1] - self.top
        return (x >= -0.5) & (x <= self.width + 0.5) & (y >= -0.5) & (y <= self.height + 0.5)


def pairs(x: Array | float, y: Array | float) -> Array:
    """Points, with x and y along a new last axis."""
    points = np.empty((*np.broadcast(x, y).shape, 2))
    points[..., 0], points[..., 1] = x, y
    return points


def sticks(starts: Array, ends: Array) -> Array:
    """Two arrays of points as one, in which each start is followed by its end."""
    both = np.stack(np.broadcast_arrays(starts, ends), axis=-2)
    return both.reshape(*both.shape[:-3], -1, both.shape[-1])
