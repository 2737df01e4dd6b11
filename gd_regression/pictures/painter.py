"""Paint the moving marks straight onto a matplotlib renderer, of pixels or of vectors.

Every position is worked out beforehand for all frames at once, so a frame costs a few dozen calls.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from gd_regression.pictures.board import Board
from gd_regression.pictures.panel import Mark, Panel, PixelMap
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.theme import Pen
from gd_regression.support.arrays import Array, Indices, Mask

Stroke = Callable[[int], None]
"""Paints one mark as it is in the frame of this number."""

LINE, TRAIL, THIN = 1.7, 1.4, 0.6
DOT, SPECK, BEAD = 7.5, 3.4, 3.2
"""Widths and sizes, in points."""
LARGER = {"*": 1.5, "P": 1.15, "X": 1.15, "^": 1.15, "v": 1.15, "<": 1.15, ">": 1.15, "s": 0.9, "D": 0.85}
"""So that all shapes seem of one size."""
ARROW = np.array([(0, 0), (-10, 6), (-7, 0), (-10, -6), (0, 0)], dtype=float)
BEHIND_ARROW = 15.0
LONG_TRAIL = 12
"""In widths of its panel. A longer trail is a scribble, and is drawn thin and beneath the others."""


class Brush:
    """One run's way of painting in one panel. Points are in the board's pixels."""

    def __init__(self, renderer: RendererBase, board: Board, window: PixelMap, pen: Pen) -> None:
        self.renderer, self.window, self.zoom = renderer, window, board.zoom
        self.colour, self.paper, self.marker = to_rgba(pen.colour), to_rgba(board.theme.paper), pen.marker
        # Vector formats draw at a resolution of their own.
        scale = board.figure.bbox.height / board.size[1]
        self.flip = Affine2D().scale(scale, -scale).translate(0, board.figure.bbox.height).frozen()
        corners = [(window.left, window.top + window.height), (window.left + window.width, window.top)]
        self.clip = Bbox(self.flip.transform(corners))

    def lines(self, width: float, *, paired: bool = False, alpha: float = 1.0) -> Callable[[Array], None]:
        context = self._context((*self.colour[:3], alpha), width, clipped=True)

        def paint(points: Array) -> None:
            if len(points) > 1:
                path = Path(points, np.tile(np.uint8([Path.MOVETO, Path.LINETO]), len(points) // 2) if paired else None)
                path.should_simplify = False  # or pixels already painted would shimmer as a trail grows
                self.renderer.draw_path(context, path, self.flip)

        return paint

    def markers(self, size: float, *, ringed: bool = False) -> Callable[[Array], None]:
        context = self._context(self.paper, 0.7 if ringed else 0, clipped=not ringed)
        style, pixels = MarkerStyle(self.marker), self.renderer.points_to_pixels(size * LARGER.get(self.marker, 1))
        shape = (style.get_transform() + Affine2D().scale(float(np.squeeze(pixels)))).frozen()

        def paint(points: Array) -> None:
            if len(points):
                self.renderer.draw_markers(context, style.get_path(), shape, Path(points), self.flip, self.colour)

        return paint

    def dots(self, points: Array) -> Stroke:
        """Large markers, of shape (frames, dots, 2). One outside the window waits at its edge, behind an arrow."""
        window, markers = self.window, self.markers(DOT if points.shape[1] < 7 else 0.8 * DOT, ringed=True)
        context = self._context(self.paper, 0.5, clipped=False)
        low, size = np.array([window.left, window.top]), np.array([window.width, window.height])
        outside = ~inside(points, window, 0.5)
        beyond = np.nan_to_num(points) - np.clip(np.nan_to_num(points), low, low + size)
        ways = np.sign(beyond) / np.maximum(np.hypot(*np.sign(beyond).T).T, 1)[..., None]
        inset = np.where(beyond == 0, 6 * self.zoom, 0)
        tips = np.clip(points, low + inset, low + size - inset)
        places = np.where(outside[..., None], tips - BEHIND_ARROW * self.zoom * ways, points)

        def paint(frame: int) -> None:
            markers(places[frame])
            for tip, (across, down) in zip(tips[frame, outside[frame]], ways[frame, outside[frame]], strict=True):
                arrow = tip + self.zoom * ARROW @ [(across, down), (-down, across)]
                self.renderer.draw_path(context, Path(arrow, closed=True), self.flip, self.colour)

        return paint

    def _context(self, colour: Any, width: float, *, clipped: bool) -> Any:
        context = self.renderer.new_gc()
        context.set_foreground(colour)
        context.set_linewidth(width)
        context.set_capstyle("round")
        context.set_joinstyle("round")
        context.set_snap(False)
        context.set_clip_rectangle(self.clip if clipped else None)
        return context


class Painter:
    def __init__(self, scene: Scene, board: Board, renderer: RendererBase) -> None:
        self._scribbles: list[Callable[[int, int], None]] = []
        self._strokes: list[Stroke] = []
        self._dots: list[Stroke] = []
        # A run that flails goes beneath those that are getting somewhere.
        order = sorted(range(len(scene.runs)), key=lambda place: -min(scene.runs[place].gap, 1e300))
        for panel, window in zip(scene.panels.values(), board.maps, strict=True):
            for place in order:
                run, brush = scene.runs[place], Brush(renderer, board, window, scene.pens[place])
                rows, trail = scene.rows(run), panel.trail(run)
                if trail is not None:
                    self._add_trail(brush, window(trail), rows, panel)
                for kind, xy in panel.marks(run, rows, scene.lanes[place]):
                    self._add_mark(brush, Mark(kind, window(xy)))

    def extend(self, since: int, frame: int) -> bool:
        """Paint what long trails have gained between two frames, and say if there are any. A film keeps that paint."""
        for scribble in self._scribbles:
            scribble(since, frame)
        return bool(self._scribbles)

    def paint(self, frame: int) -> None:
        """Paint everything else."""
        for stroke in (*self._strokes, *self._dots):
            stroke(frame)

    def _add_mark(self, brush: Brush, mark: Mark) -> None:
        if mark.kind == "dots":
            self._dots.append(brush.dots(mark.xy))
            return
        if mark.kind == "cloud":
            paint = brush.markers(SPECK)
        else:
            paint = brush.lines(THIN if mark.kind == "sticks" else LINE, paired=mark.kind != "line")
        self._strokes.append(lambda frame: paint(mark.xy[frame]))

    def _add_trail(self, brush: Brush, points: Array, rows: Indices, panel: Panel) -> None:
        window = brush.window
        self._dots.append(brush.dots(points[rows, None]))
        # Once a run has left for good, its further jumps would only stripe the window.
        seen = np.flatnonzero(inside(points, window, 0))
        points = points[: seen[-1] + 2 if len(seen) else 1]
        rows = np.minimum(rows, len(points) - 1)
        jumps = np.nan_to_num(np.minimum(np.hypot(*np.diff(points, axis=0).T), window.width))
        travelled = np.concatenate([[0], np.cumsum(jumps)])
        if travelled[-1] > LONG_TRAIL * window.width:
            thin = brush.lines(THIN, alpha=0.55)
            self._scribbles.append(lambda since, frame: thin(points[rows[since] : rows[frame] + 1]))
            return
        # Steps too short to see are skipped, so a trail costs its length and not its count.
        kept = np.flatnonzero(np.diff(travelled // 2, prepend=-1))
        line, beads = brush.lines(TRAIL), brush.markers(BEAD)
        beaded = np.flatnonzero((jumps > 5 * brush.zoom) & panel.beads)

        def paint(frame: int) -> None:
            row = rows[frame]
            line(points[np.append(kept[kept < row], row)])
            beads(points[beaded[beaded < row]])

        self._strokes.append(paint)


class FinalMarks(Artist):
    """The marks of the last frame, as part of a figure."""

    zorder = 10

    def __init__(self, scene: Scene, board: Board) -> None:
        super().__init__()
        self.scene, self.board = scene, board

    def draw(self, renderer: RendererBase) -> None:
        painter = Painter(self.scene, self.board, renderer)
        painter.extend(0, -1)
        painter.paint(-1)


def inside(points: Array, window: PixelMap, slack: float) -> Mask:
    half = np.array([window.width, window.height]) / 2
    return np.asarray((np.abs(points - half - [window.left, window.top]) <= half + slack).all(axis=-1))
