"""Lines and markers painted straight onto a matplotlib renderer, of pixels or of vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox

from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.layout.text import TITLE, outline
from gd_regression.pictures.panels.panel import PixelMap
from gd_regression.pictures.theme import Pen
from gd_regression.support.arrays import Array

Paint = Callable[[Array], None]
"""Paints points, given in the grid's pixels."""

LARGER = {"*": 1.5, "P": 1.15, "X": 1.15, "^": 1.15, "v": 1.15, "<": 1.15, ">": 1.15, "s": 0.9, "D": 0.85}
"""So that all shapes seem of one size."""
ARROW = np.array([(0, 0), (-11, 6.5), (-8, 0), (-11, -6.5), (0, 0)], dtype=float)
IN_PAIRS = np.array([Path.MOVETO, Path.LINETO], dtype=np.uint8)


def to_renderer(grid: PanelGrid) -> Affine2D:
    """Renderers count upwards, and vector ones draw at a resolution of their own."""
    scale = grid.figure.bbox.height / grid.size[1]
    return Affine2D().scale(scale, -scale).translate(0, grid.figure.bbox.height)


def corner_writer(renderer: RendererBase, grid: PanelGrid) -> Callable[[str], None]:
    context, ink = renderer.new_gc(), to_rgba(grid.theme.ink)
    context.set_linewidth(0)
    context.set_snap(False)
    place = Affine2D(to_renderer(grid).get_matrix() @ Affine2D().scale(1, -1).translate(*grid.corner).get_matrix())
    return lambda text: renderer.draw_path(context, outline(text, TITLE * grid.zoom), place, ink)


class Shapes:
    """One run's way of painting in one panel. Widths and sizes are in points."""

    def __init__(self, renderer: RendererBase, grid: PanelGrid, window: PixelMap, pen: Pen) -> None:
        self.renderer, self.window, self.zoom = renderer, window, grid.zoom
        self.colour, self.paper, self.marker = to_rgba(pen.colour), to_rgba(grid.theme.paper), pen.marker
        self.flip = to_renderer(grid)
        corners = [(window.left, window.top + window.height), (window.left + window.width, window.top)]
        self.clip = Bbox(self.flip.transform(corners))

    def lines(self, width: float, *, paired: bool = False, alpha: float = 1.0) -> Paint:
        context = self._context((*self.colour[:3], alpha), width, clipped=True)

        def paint(points: Array) -> None:
            if len(points) > 1:
                path = Path(points, np.tile(IN_PAIRS, len(points) // 2) if paired else None)
                path.should_simplify = False  # or pixels already painted would shimmer as a trail grows
                self.renderer.draw_path(context, path, self.flip)

        return paint

    def markers(self, size: float, *, ringed: bool = False) -> Paint:
        context = self._context(self.paper, 0.7 if ringed else 0, clipped=not ringed)
        style, pixels = MarkerStyle(self.marker), self.renderer.points_to_pixels(size * LARGER.get(self.marker, 1))
        outline, shape = style.get_path(), Affine2D(style.get_transform().get_matrix()).scale(float(np.squeeze(pixels)))

        def paint(points: Array) -> None:
            if len(points):
                self.renderer.draw_markers(context, outline, shape, Path(points), self.flip, self.colour)

        return paint

    def arrows(self) -> Callable[[Array, Array], None]:
        """Paints arrowheads with these tips, pointing these ways."""
        context = self._context(self.paper, 0.5, clipped=False)

        def paint(tips: Array, ways: Array) -> None:
            for tip, (across, down) in zip(tips, ways, strict=True):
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
