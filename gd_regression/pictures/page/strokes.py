"""A run's marks as the page takes them: packed into text for its script, or as SVG paths where no script runs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.pictures import strokes as shared
from gd_regression.pictures.page.packing import rows_text
from gd_regression.pictures.panels.panel import Mark, Panel, PixelMap
from gd_regression.pictures.timeline import frame_steps
from gd_regression.support.arrays import Indices

FINENESS = 4
"""Places are sent as 16-bit counts of this fraction of a pixel."""
HIDDEN = -32_768
MOST_CURVE_POINTS = 60
MOST_STILL_POINTS = 150


class Stroke(Mark):
    """Its kind is its class in the style sheet."""

    def packed(self) -> dict[str, Any]:
        counts = np.rint(np.minimum(np.maximum(self.xy * FINENESS, HIDDEN + 1), -HIDDEN - 1))
        x, y = counts[..., 0], counts[..., 1]
        if (hidden := np.isnan(x + y)).any():
            # Most marks move only up and down, and then one row of x serves every frame.
            x, y = np.where(hidden, np.nan_to_num(x[0]), x), np.where(hidden, HIDDEN, y)
        packed = {"kind": self.kind, "points": x.shape[1], "piece": self.piece, "x": rows_text(x), "y": rows_text(y)}
        packed |= {"opacity": round(self.opacity, 2)} if self.opacity < 1 else {}
        return packed if self.upto is None else packed | {"upto": rows_text(self.upto)}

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
    for mark in shared.strokes(panel, window, run, rows, lane, detail):
        xy = mark.xy
        if mark.kind == "line" and xy.shape[1] > MOST_CURVE_POINTS:
            xy = xy[:, np.linspace(0, xy.shape[1] - 1, MOST_CURVE_POINTS).astype(int)]
        yield Stroke(mark.kind, xy, mark.upto, mark.opacity)
