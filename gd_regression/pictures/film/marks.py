"""Paint a scene's moving marks straight onto a matplotlib renderer, of pixels or of vectors.

Their places are worked out for all frames at once, so a frame costs a few dozen calls.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from gd_regression.pictures.layout.figure import ON_TOP
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.layout.text import TITLE, outline
from gd_regression.pictures.panels.panel import Mark, PixelMap
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.strokes import BADGES, bottom_up, strokes
from gd_regression.pictures.theme import LARGER, Pen
from gd_regression.support.arrays import Array

Paint = Callable[[Array], None]
"""Paints points, given in the grid's pixels."""

WIDTHS = {"line": 1.7, "edges": 1.7, "trail": 1.4, "step": 2.4, "velocity": 1.5, "gradient": 1.0, "arrows": 0.5}
THIN = 0.8
MARKER_SIZES = {"dots": 7.5, "beads": 3.6, "cloud": 3.4}
"""All in points."""
CREEP = 1.0
LASTING = ("scribble", "fan")
"""The kinds that lie beneath the rest and only grow, so that a film can keep their paint from frame to frame."""


class MovingMarks:
    def __init__(self, scene: Scene, grid: PanelGrid, renderer: RendererBase, moments: Array) -> None:
        """For the frames that show these moments."""
        self._scene, self._renderer, self._moments = scene, renderer, moments
        rows = [scene.timeline.rows(run, moments) for run in scene.runs]
        # Renderers count upwards, and vector ones draw at a resolution of their own.
        height = grid.figure.bbox.height
        scale = grid.zoom * height / grid.size[1]
        self._flip = Affine2D().scale(scale, -scale).translate(0, height)
        self._corner = Affine2D(self._flip.get_matrix() @ Affine2D().scale(1, -1).translate(*grid.corner).get_matrix())
        self._guides = [line for axes in grid.figure.axes for line in axes.lines if line.zorder == ON_TOP]
        marks = [
            (_held(mark), self._paint_for(mark, window, scene.pens[place]))
            for panel, window in zip(scene.shown, grid.maps, strict=True)
            for place in bottom_up(scene.runs)
            for mark in strokes(panel, window, scene.runs[place], rows[place], scene.lanes[place])
        ]
        self._lasting = [each for each in marks if each[0].kind in LASTING]
        self._lines = [each for each in marks if each[0].kind not in (*LASTING, *BADGES)]
        self._badges = [each for each in marks if each[0].kind in BADGES]

    def extend(self, since: int | None, frame: int) -> bool:
        """Paint what the lasting marks have gained since an earlier frame, and say whether there was any."""
        gained = False
        for mark, paint in self._lasting:
            assert mark.upto is not None
            before = 0 if since is None else mark.upto[since]
            if mark.upto[frame] > before:
                paint(mark.xy[0, max(before - 1, 0) : mark.upto[frame]])
                gained = True
        return gained

    def paint(self, frame: int) -> None:
        """Paint everything else."""
        for mark, paint in self._lines:
            paint(mark.xy[frame] if mark.upto is None else mark.xy[0, : mark.upto[frame]])
        for guide in self._guides:
            guide.draw(self._renderer)
        for mark, paint in self._badges:
            paint(mark.xy[frame])
        self._write(self._scene.timeline.counter(self._moments[frame]))

    def _paint_for(self, mark: Mark, window: PixelMap, pen: Pen) -> Paint:
        renderer, theme, badge = self._renderer, self._scene.theme, mark.kind in BADGES
        colour = to_rgba(theme.arrows.get(mark.kind, pen.colour), mark.opacity)
        context = renderer.new_gc()
        context.set_foreground(theme.paper if badge else colour)
        context.set_linewidth(0.7 * badge if mark.kind in MARKER_SIZES else WIDTHS.get(mark.kind, THIN))
        context.set_capstyle("round")
        context.set_joinstyle("round")
        context.set_snap(False)
        if not badge:
            corners = [(window.left, window.top + window.height), (window.left + window.width, window.top)]
            context.set_clip_rectangle(Bbox(self._flip.transform(corners)))

        if mark.kind in MARKER_SIZES:
            size = MARKER_SIZES[mark.kind] * LARGER.get(pen.marker, 1) * (0.8 if badge and mark.piece > 6 else 1)
            marker, pixels = MarkerStyle(pen.marker), float(np.squeeze(renderer.points_to_pixels(size)))
            shape = marker.get_path(), Affine2D(marker.get_transform().get_matrix()).scale(pixels)
            return lambda points: renderer.draw_markers(context, *shape, Path(points), self._flip, colour)

        codes = np.where(np.arange(mark.xy.shape[1]) % mark.piece, Path.LINETO, Path.MOVETO).astype(np.uint8)

        def paint(points: Array) -> None:
            if len(points) > 1:
                path = Path(points, codes[: len(points)])
                path.should_simplify = False  # or pixels already painted would shimmer as a trail grows
                renderer.draw_path(context, path, self._flip, colour if badge else None)

        return paint

    def _write(self, text: str) -> None:
        context = self._renderer.new_gc()
        context.set_linewidth(0)
        context.set_snap(False)
        self._renderer.draw_path(context, outline(text, TITLE), self._corner, to_rgba(self._scene.theme.ink))


def _held(mark: Mark) -> Mark:
    """The mark, moved only once it is a pixel off. A line that creeps would change along its length in every frame."""
    if mark.upto is not None:
        return mark
    xy = mark.xy.copy()
    for frame in range(len(xy) - 2, -1, -1):  # backwards, so that the last frame is exact
        if np.abs(xy[frame] - xy[frame + 1]).max() < CREEP:
            xy[frame] = xy[frame + 1]
    return replace(mark, xy=xy)


class FinalMarks(Artist):
    """The marks of the last frame, as part of a figure."""

    zorder = 10

    def __init__(self, scene: Scene, grid: PanelGrid) -> None:
        super().__init__()
        self.scene, self.grid = scene, grid

    def draw(self, renderer: RendererBase) -> None:
        marks = MovingMarks(self.scene, self.grid, renderer, self.scene.moments[-1:])
        marks.extend(None, -1)
        marks.paint(-1)
