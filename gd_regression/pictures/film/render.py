"""A scene as pixels: the backdrop is rendered once, and each frame is a copy of it with the marks painted on."""

from collections.abc import Iterator

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from numpy.typing import NDArray

from gd_regression.pictures.film.marks import MovingMarks
from gd_regression.pictures.layout.text import any_letters
from gd_regression.pictures.scene import Scene
from gd_regression.support.progress import progress

Pixels = NDArray[np.uint8]
"""Of shape (height, width, 4): red, green, blue and an alpha that is always full."""


class Film:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.grid = scene, scene.grid()
        self._renderer = RendererAgg(*self.grid.size, self.grid.figure.dpi)  # type: ignore[no-untyped-call]
        self._canvas: Pixels = np.asarray(self._renderer.buffer_rgba())  # type: ignore[no-untyped-call]
        with any_letters():
            self.grid.figure.draw(self._renderer)
        self._backdrop = self._canvas.copy()
        self._marks = MovingMarks(scene, self.grid, self._renderer)

    def frames(self) -> Iterator[Pixels]:
        """Each frame in turn. They share one array, so copy what you keep."""
        ground = self._backdrop.copy()
        with progress(len(self.scene.steps), "drawing", "frame") as advance:
            for frame in range(len(self.scene.steps)):
                self._canvas[:] = ground
                if self._marks.extend(frame - 1 if frame else None, frame):
                    ground[:] = self._canvas
                self._marks.paint(frame)
                yield self._canvas
                advance(1)

    def last(self) -> Pixels:
        self._canvas[:] = self._backdrop
        self._marks.extend(None, -1)
        self._marks.paint(-1)
        return self._canvas.copy()
