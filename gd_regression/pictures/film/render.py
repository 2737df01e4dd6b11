"""A scene as pixels: the backdrop is rendered once, and each frame is a copy of it with the marks painted on."""

from collections.abc import Iterator

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from numpy.typing import NDArray

from gd_regression.pictures.film.marks import Painter
from gd_regression.pictures.layout.text import any_letters
from gd_regression.pictures.scene import Scene
from gd_regression.support.progress import progress

Pixels = NDArray[np.uint8]
"""Of shape (height, width, 4): red, green, blue and an alpha that is always full."""


class Reel:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.board = scene, scene.board()
        self._renderer = RendererAgg(*self.board.size, self.board.figure.dpi)  # type: ignore[no-untyped-call]
        self._canvas: Pixels = np.asarray(self._renderer.buffer_rgba())  # type: ignore[no-untyped-call]
        with any_letters():
            self.board.figure.draw(self._renderer)
        self._backdrop = self._canvas.copy()
        self._painter = Painter(scene, self.board, self._renderer)

    def frames(self) -> Iterator[Pixels]:
        """Each frame in turn. They share one array, so copy what you keep."""
        ground = self._backdrop.copy()
        with progress(len(self.scene.steps), "drawing", "frame") as advance:
            for frame in range(len(self.scene.steps)):
                self._canvas[:] = ground
                if self._painter.extend(max(frame - 1, 0), frame):
                    ground[:] = self._canvas
                self._painter.paint(frame)
                yield self._canvas
                advance(1)

    def last(self) -> Pixels:
        self._canvas[:] = self._backdrop
        self._painter.extend(0, -1)
        self._painter.paint(-1)
        return self._canvas.copy()
