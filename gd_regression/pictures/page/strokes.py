"""A run's marks as the page draws them: points in a panel's pixels, joined in groups, with a row for each frame."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.pictures.film.marks import BEHIND_ARROW, LONG_TRAIL, MOST_BEADS, at_edge, until_gone
from gd_regression.pictures.film.shapes import ARROW
from gd_regression.pictures.panels.panel import Panel, PixelMap
from gd_regression.pictures.timeline import frame_steps
from gd_regression.support.arrays import Array, Indices

FINENESS = 4
"""Places are sent as 16-bit counts of this fraction of a pixel."""
HIDDEN = -32_768
MOST_CURVE_POINTS = 60
MOST_STILL_POINTS = 150
JOINED = {"edges": 2, "sticks": 2, "arrows": len(ARROW) - 1}
"""How many points make one piece. Those of any other kind are all one piece."""
BADGES = ("arrows", "dots")
"""The kinds that go over everything else."""


@dataclass(frozen=True)
class Stroke:
    kind: str
    """Its class in the style sheet."""
    xy: Array
    """Of shape (frames, points, 2). NaN hides a point."""
    upto: Indices | None = None
    """A trail has only one row of points, of which each frame shows this many."""

    @property
    def piece(self) -> int:
        return JOINED.get(self.kind, int(self.xy.shape[1]))

    def packed(self) -> dict[str, Any]:
        counts = np.clip(self.xy * FINENESS, HIDDEN + 1, -HIDDEN - 1).round()
        hidden = np.isnan(counts).any(axis=-1)
        # Most marks move only up and down, and then one row of x serves every frame.
        x, y = (
            np.where(hidden, np.nan_to_num(counts[0, :, 0]), counts[..., 0]),
            np.where(hidden, HIDDEN, counts[..., 1]),
        )
        packed = {"kind": self.kind, "points": x.shape[1], "piece": self.piece, "x": _text(x), "y": _text(y)}
        return packed if self.upto is None else packed | {"upto": _text(self.upto)}

    def last_outline(self) -> str:
        """The last frame as an SVG path, for a reader whose viewer runs no scripts."""
        points = np.clip(self.xy[-1], HIDDEN / FINENESS, -HIDDEN / FINENESS)
        if self.upto is not None:
            points = points[frame_steps(np.arange(len(points)), MOST_STILL_POINTS)]
        pieces = (piece[~np.isnan(piece).any(axis=1)] for piece in points.reshape(-1, min(self.piece, len(points)), 2))
        words = ([f"{x:.1f},{y:.1f}" for x, y in piece.tolist()] for piece in pieces)
        return "".join(f"M{piece[0]} {' '.join(piece)}" for piece in words if piece)


def strokes(panel: Panel, window: PixelMap, run: Run, rows: Indices, lane: float, detail: int) -> Iterator[Stroke]:
    """The run at these of its recorded rows. Its trail has about `detail` points for each."""
    trail = panel.trail(run)
    if trail is not None:
        yield from _trail(until_gone(window(trail), window), window, rows, detail, beaded=panel.beads)
    for kind, xy in panel.marks(run, rows, lane):
        if kind == "dots":
            yield from _dots(window(xy), window)
        elif kind == "line" and xy.shape[1] > MOST_CURVE_POINTS:
            yield Stroke(kind, window(xy[:, np.linspace(0, xy.shape[1] - 1, MOST_CURVE_POINTS).astype(int)]))
        else:
            yield Stroke(kind, window(xy))


def _trail(points: Array, window: PixelMap, rows: Indices, detail: int, *, beaded: bool) -> Iterator[Stroke]:
    rows = np.minimum(rows, len(points) - 1)
    jumps = np.nan_to_num(np.minimum(np.hypot(*np.diff(points, axis=0).T), window.width))
    travelled = np.concatenate([[0], np.cumsum(jumps)])
    # The points sent are those that have visibly moved, as many as there is room for, and those that frames stop at.
    moved = np.flatnonzero(np.diff(travelled // 2, prepend=-1))
    kept = np.union1d(moved[frame_steps(np.arange(len(moved)), detail * len(rows))], rows)
    scribble = travelled[-1] > LONG_TRAIL * window.width
    yield Stroke("scribble" if scribble else "trail", points[None, kept], np.searchsorted(kept, rows) + 1)
    apart = np.intersect1d(np.flatnonzero(jumps > 6), kept)
    if beaded and 0 < len(apart) <= MOST_BEADS:
        yield Stroke("beads", points[None, apart], np.searchsorted(apart, rows))
    yield from _dots(points[rows, None], window)


def _dots(points: Array, window: PixelMap) -> Iterator[Stroke]:
    tips, ways = at_edge(points, window, 7)
    if ways.any():
        turns = np.stack([ways, ways[..., ::-1] * [-1, 1]], axis=-2)
        arrows = np.where(
            ways[..., None, :].any(axis=-1, keepdims=True), tips[..., None, :] + ARROW[:-1] @ turns, np.nan
        )
        yield Stroke("arrows", arrows.reshape(len(points), -1, 2))
    yield Stroke("dots", tips - BEHIND_ARROW * ways)


def _text(rows: Array | Indices) -> str:
    """Rows of 16-bit numbers in base 64. The page repeats the last row, so repeats at the end are left out."""
    changes = np.flatnonzero((rows != rows[-1]).reshape(len(rows), -1).any(axis=1))
    return b64encode(rows[: changes[-1] + 2 if len(changes) else 1].astype("<i2").tobytes()).decode()
