"""Two classes on the plane of two inputs, and each fit as the line along which it finds them equally likely."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from gd_regression.data.model import Model
from gd_regression.data.points import Points
from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.figure import ON_TOP
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.data import DataPanel, predictions
from gd_regression.pictures.panels.panel import Mark, pairs
from gd_regression.pictures.panels.scatter import MOST_MARKERS, draw_held_out, draw_levels, held_out_key
from gd_regression.pictures.theme import Pen, Theme
from gd_regression.support.arrays import Array, Indices

MOVING_MESH, STILL_MESH = 28, 120
"""Lines each way, between which a curved boundary is taken as straight."""
CHANCES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
"""Where the shade changes."""
SHAPES = "oP"


class BoundaryPanel(DataPanel):
    title, tag_room, grid, shape = "The boundary", 0.0, False, 1.8

    def _frame(self, models: list[Model]) -> None:
        self.used = sorted({place for model in models for place in model.recipe.used})
        self.x, self.y = (self._input_axis(place, 0.06) for place in self.used)
        self.straight = all(model.recipe.is_straight for model in models)
        rows = f"{MOST_MARKERS:,} of " * (len(self.data) > MOST_MARKERS) + f"{len(self.data):,} points"
        self.note = f"{rows}{self.data.weighting}; the tint grows with P({models[0].event})"

    def place(self, points: Points) -> Array:
        return pairs(*(points.values[place] for place in self.used))

    def draw(self, axes: Axes, theme: Theme) -> None:
        mesh = self._mesh(STILL_MESH)
        for guide in self.guides:
            scores = np.ma.masked_invalid(guide.model.at(self._inputs(mesh)).reshape(mesh.shape[:2]))
            if guide is self.guides[0]:
                shades = np.linspace(to_rgb(theme.paper), to_rgb(theme.valley), len(CHANCES) + 1)
                levels = np.log(CHANCES / (1 - CHANCES))
                axes.contourf(*mesh.T, scores.T, levels, colors=shades, extend="both", zorder=0)
            style: dict[str, Any] = {f"{key}s": [value] for key, value in guide.style.items()}
            axes.contour(*mesh.T, scores.T, [0.0], zorder=ON_TOP, **style)
        points, held_out = self.data.points, self.data.held_out
        names = (f"{self.data.target} = {name}" for name in self.data.recipe.classes)
        pens = dict(zip(names, map(Pen, (theme.points, theme.ink), SHAPES, strict=True), strict=True))
        draw_levels(axes, self.place(points), points.y, pens, theme, points.relative_weights)
        for level, shape in enumerate(SHAPES):
            if held_out:
                draw_held_out(axes, self.place(held_out)[held_out.y == level], theme, len(points), marker=shape)

    def _held_out_keys(self, theme: Theme) -> list[Key]:
        return [Key("held out", "", held_out_key(theme).style | {"marker": SHAPES[0]})] if self.data.held_out else []

    def marks(self, run: Run, rows: Indices, lane: float = 0.5) -> list[Mark]:
        mesh = self._mesh(2 if self.straight else MOVING_MESH)
        pieces = zero_lines(mesh, predictions(run, rows, self._inputs(mesh)))
        # The run's own marker rides on its boundary, at the place nearest to its lane.
        along = (pieces[..., :1, :] + np.linspace(0, 1, 9)[:, None] * np.diff(pieces, axis=-2)).reshape(
            len(rows), -1, 2
        )
        inside = np.abs(self.x.share(along[..., 0]) - 0.5) + np.abs(self.y.share(along[..., 1]) - lane)
        badges = along[np.arange(len(rows)), np.nan_to_num(inside, nan=np.inf).argmin(axis=1)]
        return [Mark("edges", pieces.reshape(len(rows), -1, 2)), Mark("cloud", badges[:, None])]

    def _mesh(self, lines: int) -> Array:
        across, up = (
            np.linspace(*self._drawn_over(*each), lines) for each in zip((self.x, self.y), self.used, strict=True)
        )
        return pairs(across[:, None], up)

    def _inputs(self, mesh: Array) -> list[Array]:
        """The values of all inputs at these places. The fit reads only two."""
        return [mesh[..., int(place == self.used[1])].ravel() for place in range(len(self.data.recipe.inputs))]


def zero_lines(mesh: Array, values: Array) -> Array:
    """Where each row of values, one for each place of the mesh, crosses zero: (rows, pieces, 2 ends, 2), or NaN.

    Each cell is cut into two triangles. One whose corners differ in sign is crossed on just two of its sides.
    """
    at = np.arange(values.shape[1]).reshape(mesh.shape[:2])
    halves = ([at[:-1, :-1], corner, at[1:, 1:]] for corner in (at[1:, :-1], at[:-1, 1:]))
    corners, places = np.vstack([np.stack(half, axis=-1).reshape(-1, 3) for half in halves]), mesh.reshape(-1, 2)
    above, known = (values > 0)[:, corners], np.isfinite(values)[:, corners].all(axis=-1, keepdims=True)
    rows, triangles, sides = np.nonzero((above != np.roll(above, -1, axis=-1)) & known)
    starts, ends = corners[triangles, sides], corners[triangles, (sides + 1) % 3]
    shares = values[rows, starts] / (values[rows, starts] - values[rows, ends])
    crossings = places[starts] + shares[:, None] * (places[ends] - places[starts])
    rows = rows[::2]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    pieces = np.full((len(values), ranks.max(initial=0) + 1, 2, 2), np.nan)
    pieces[rows, ranks] = crossings.reshape(-1, 2, 2)
    return pieces
