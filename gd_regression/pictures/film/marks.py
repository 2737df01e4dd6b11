"""Paint a scene's moving marks. Positions are worked out for all frames at once, so a frame costs a few dozen calls."""

from collections.abc import Callable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase

from gd_regression.pictures.film.shapes import Shapes, corner_writer
from gd_regression.pictures.layout.figure import ON_TOP
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.panels.panel import Mark, PixelMap
from gd_regression.pictures.scene import Scene
from gd_regression.support.arrays import Array, Indices

Stroke = Callable[[int], None]
"""Paints one mark as it is in the frame of this number."""

LINE, TRAIL, THIN = 1.7, 1.4, 0.8
DOT, SPECK, BEAD = 7.5, 3.4, 3.6
"""Widths and sizes, in points."""
BEHIND_ARROW = 16.0
MOST_BEADS = 80
LONG_TRAIL = 5
"""In widths of its panel. A longer trail is a scribble, and is drawn thin and beneath the others."""


class MovingMarks:
    def __init__(self, scene: Scene, grid: PanelGrid, renderer: RendererBase) -> None:
        self._scene, self._renderer, self._write = scene, renderer, corner_writer(renderer, grid)
        self._guides = [line for axes in grid.figure.axes for line in axes.lines if line.zorder == ON_TOP]
        self._scribbles: list[Callable[[int, int], None]] = []
        self._lines: list[Stroke] = []
        self._beads: list[Stroke] = []
        self._dots: list[Stroke] = []
        # Runs that flail go at the bottom. A slow one goes on top of a quick one, which shows beyond its end.
        order = sorted(enumerate(scene.runs), key=lambda each: (each[1].verdict in ("converged", "slow"), each[1].gap))
        for panel, window in zip(scene.panels.values(), grid.maps, strict=True):
            for place, run in order:
                shapes, rows, trail = (
                    Shapes(renderer, grid, window, scene.pens[place]),
                    scene.rows(run),
                    panel.trail(run),
                )
                if trail is not None:
                    self._add_trail(shapes, window(trail), rows, beaded=panel.beads, wild=run.verdict == "diverged")
                for kind, xy in panel.marks(run, rows, scene.lanes[place]):
                    self._add_mark(shapes, Mark(kind, window(xy)))

    def extend(self, since: int, frame: int) -> bool:
        """Paint what long trails have gained between two frames, and say if there are any. A film keeps that paint."""
        for scribble in self._scribbles:
            scribble(since, frame)
        return bool(self._scribbles)

    def paint(self, frame: int) -> None:
        """Paint everything else."""
        for stroke in self._lines:
            stroke(frame)
        for guide in self._guides:
            guide.draw(self._renderer)
        for stroke in (*self._beads, *self._dots):
            stroke(frame)
        self._write(self._scene.counter(frame))

    def _add_mark(self, shapes: Shapes, mark: Mark) -> None:
        if mark.kind == "dots":
            self._add_dots(shapes, mark.xy)
            return
        if mark.kind == "cloud":
            paint = shapes.markers(SPECK)
        else:
            paint = shapes.lines(THIN if mark.kind == "sticks" else LINE, paired=mark.kind != "line")
        self._lines.append(lambda frame: paint(mark.xy[frame]))

    def _add_dots(self, shapes: Shapes, points: Array) -> None:
        markers, arrows = shapes.markers(DOT if points.shape[1] < 7 else 0.8 * DOT, ringed=True), shapes.arrows()
        tips, ways = at_edge(points, shapes.window, 7 * shapes.zoom)
        places, outside = tips - BEHIND_ARROW * shapes.zoom * ways, ~shapes.window.holds(points)

        def paint(frame: int) -> None:
            markers(places[frame])
            arrows(tips[frame, outside[frame]], ways[frame, outside[frame]])

        self._dots.append(paint)

    def _add_trail(self, shapes: Shapes, points: Array, rows: Indices, *, beaded: bool, wild: bool) -> None:
        points = until_gone(points, shapes.window)
        rows = np.minimum(rows, len(points) - 1)
        self._add_dots(shapes, points[rows, None])
        jumps = np.nan_to_num(np.minimum(np.hypot(*np.diff(points, axis=0).T), shapes.window.width))
        travelled = np.concatenate([[0], np.cumsum(jumps)])
        # Steps too short to see are skipped, so a trail costs its length and not its count.
        kept, apart = np.flatnonzero(np.diff(travelled // 3, prepend=-1)), np.flatnonzero(jumps > 6 * shapes.zoom)
        long, crowded = travelled[-1] > LONG_TRAIL * shapes.window.width, len(apart) > MOST_BEADS
        line = shapes.lines(THIN if long or (wild and beaded) else TRAIL, alpha=0.6 if long and crowded else 1)
        beads = shapes.markers(BEAD)
        if crowded or not beaded:
            apart = apart[:0]

        def scribble(since: int, frame: int) -> None:
            line(points[rows[since] : rows[frame] + 1])
            beads(points[apart[(rows[since] <= apart) & (apart < rows[frame])]])

        if long:
            self._scribbles.append(scribble)
        else:
            self._lines.append(lambda frame: line(points[np.append(kept[kept < rows[frame]], rows[frame])]))
            self._beads.append(lambda frame: beads(points[apart[apart < rows[frame]]]))


class FinalMarks(Artist):
    """The marks of the last frame, as part of a figure."""

    zorder = 10

    def __init__(self, scene: Scene, grid: PanelGrid) -> None:
        super().__init__()
        self.scene, self.grid = scene, grid

    def draw(self, renderer: RendererBase) -> None:
        marks = MovingMarks(self.scene, self.grid, renderer)
        marks.extend(0, -1)
        marks.paint(-1)


def until_gone(trail: Array, window: PixelMap) -> Array:
    """A trail in pixels, up to where it leaves the window for good. Further jumps would only stripe the picture."""
    seen = np.flatnonzero(window.holds(trail))
    if not len(seen) or seen[-1] == len(trail) - 1:
        return trail if len(seen) else trail[:1]
    last, jump = trail[seen[-1]], trail[seen[-1] + 1] - trail[seen[-1]]
    walls = [window.left - 1, window.top - 1] + (jump > 0) * np.array([window.width + 2, window.height + 2])
    share = np.divide(walls - last, jump, out=np.ones(2), where=jump != 0).min()
    return np.vstack([trail[: seen[-1] + 1], last + share * jump])


def at_edge(points: Array, window: PixelMap, inset: float) -> tuple[Array, Array]:
    """Dots brought back to the window's edge, and the way each went: zero for one that is inside."""
    inside, points = window.holds(points), np.nan_to_num(points)
    low = np.array([window.left, window.top])
    high = low + np.array([window.width, window.height])
    sides = np.sign(points - np.clip(points, low, high)) * ~inside[..., None]
    margin = np.where(sides == 0, inset, 0)
    tips = np.where(inside[..., None], points, np.clip(points, low + margin, high - margin))
    return tips, sides / np.maximum(np.linalg.norm(sides, axis=-1, keepdims=True), 1)
