"""A 3-D box seen from one fixed corner. Projected here, a 3-D panel is as flat and as quick as any other."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import Bbox

from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.figure import DPI
from gd_regression.pictures.layout.text import LABEL, POINTS, SMALL, fitted, lettering, width
from gd_regression.pictures.panels.panel import View, sticks
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array

PROJECTION = np.array([[0.58, 0.15], [-0.42, 0.21], [0.0, 0.64]])
"""Where a step along each edge of the box goes on paper. From the near corner x runs right, y left and z up."""
TICK_SHIFTS = ((6, -11), (-6, -11), (-6, 0))
EDGE_LENGTH = 150.0
"""About the pixels that ticks have along an edge."""


@dataclass(frozen=True)
class Space:
    x: Axis
    y: Axis
    z: Axis
    turned: tuple[bool, bool] = (False, False)
    """Whether x, and y, are highest at the near corner."""

    def shares(self, xyz: Array) -> Array:
        """How far the points lie along each edge of the box, from its near corner."""
        return np.stack([self._share(side, xyz[..., side]) for side in range(3)], axis=-1)

    def project(self, xyz: Array) -> Array:
        return np.asarray(np.clip(self.shares(xyz), -1e300, 1e300) @ PROJECTION)

    @property
    def right_corner(self) -> Array:
        """Of the floor."""
        return np.array([self.x.low if self.turned[0] else self.x.high, self.y.high if self.turned[1] else self.y.low])

    def segments(self, starts: Array, ends: Array) -> Array:
        """On paper, the parts of these segments between the floor and the ceiling. Pairs of points, NaN for none."""
        below, rise = self.z.low - starts[..., 2:], ends[..., 2:] - starts[..., 2:]
        rise = np.where(rise == 0, 1e-300, rise)
        with np.errstate(all="ignore"):
            crossings = np.sort(np.stack([below / rise, (below + self.z.span) / rise]), axis=0)
            shares = np.where((crossings[0] > 1) | (crossings[1] < 0), np.nan, np.clip(crossings, 0, 1))
            cut = starts + shares * (ends - starts)
        cut[..., 2] = np.clip(cut[..., 2], self.z.low, self.z.high)
        return self.project(sticks(cut[0], cut[1]))

    def view(self, across: float, down: float, note: str, beside: float = 0.0) -> View:
        """The box as large as its labels allow, with so many pixels free to its right."""
        widest = [max(map(len, self._ticks(side)[1]), default=0) * 0.62 * SMALL for side in range(3)]
        left, right, below = (
            max(widest[2] + 30, widest[1] + 12),
            max(widest[0] + 10, beside),
            24 + 0.45 * max(widest[:2]),
        )
        tall = down - below - 6
        wide = min(across - left - right, 1.35 * tall)
        tall = min(tall, 1.15 * wide)
        left, below = (across - wide + left - right) / 2, (down - tall + below - 6) / 2
        low = PROJECTION[1, 0] - left / wide
        return View(Axis("", low, low + across / wide), Axis("", -below / tall, (down - below) / tall), note)

    def draw(self, axes: Axes, theme: Theme) -> None:
        """The floor and the two far walls, with ticks along the near edges."""
        rulings = []
        for side, wall in product(range(3), repeat=2):
            for share in self._share(side, np.array(self._ticks(side)[0])) if side != wall else ():
                ends = np.array([[0.0] * 3, [1.0] * 3])
                ends[:, side], ends[:, wall] = share, wall != 2
                rulings.append(ends @ PROJECTION)
        outline = [(0, 1, 0), (0, 0, 0), (1, 0, 0), (1, 0, 1), (1, 1, 1), (0, 1, 1), (0, 1, 0), (1, 1, 0), (1, 0, 0)]
        edges = [np.array(outline) @ PROJECTION, np.array([(1, 1, 0), (1, 1, 1)]) @ PROJECTION]
        for lines, colour in ((rulings, theme.grid), (edges, theme.frame)):
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.8 * POINTS, zorder=0), autolim=False)
        taken: list[Bbox] = []
        for side in range(3):
            self._label_edge(axes, theme, side, taken)

    def _label_edge(self, axes: Axes, theme: Theme, side: int, taken: list[Bbox]) -> None:
        """Foreshortening crowds the ticks, so a label is left out where an earlier one has taken its place."""
        pixel = np.array([np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())]) / axes.bbox.size * axes.figure.dpi / DPI
        start, along = PROJECTION[1] * (side == 2), PROJECTION[side]
        places, labels = self._ticks(side)
        for share, label in zip(self._share(side, np.array(places)), labels, strict=True):
            at, size = (start + share * along) / pixel + TICK_SHIFTS[side], width(label, SMALL)
            room = Bbox.from_bounds(at[0] - size * (side > 0) - 2, at[1], size + 4, SMALL)
            if not any(map(room.overlaps, taken)):
                taken.append(room)
                (x, y), align = at * pixel, "right" if side else "left"
                axes.text(x, y, label, ha=align, va="center", **lettering(label, SMALL, theme.muted))

        run = along / pixel * (-1 if side == 1 else 1)
        length, widest = float(np.hypot(*run)), max((width(label, SMALL) for label in labels), default=0)
        outward = np.array([run[1], -run[0]]) / length * (-1 if side == 2 else 1)
        distance = widest + 17 if side == 2 else 31 + widest * abs(outward[0])
        name = fitted((self.x, self.y, self.z)[side].label, length * (1 if side == 2 else 0.75), LABEL)
        x, y = start + along / 2 + pixel * outward * distance
        angle = np.degrees(np.arctan2(run[1], run[0]))
        style = lettering(name, LABEL, theme.ink)
        axes.text(x, y, name, ha="center", va="center", rotation=angle, rotation_mode="anchor", **style)

    def _share(self, side: int, values: Array) -> Array:
        share = (self.x, self.y, self.z)[side].share(values)
        return 1 - share if (*self.turned, False)[side] else share

    def _ticks(self, side: int) -> tuple[list[float], list[str]]:
        axis = (self.x, self.y, self.z)[side]
        return axis.ticks((1.4, 1.1, 1.7)[side] * EDGE_LENGTH, upright=side == 2)
