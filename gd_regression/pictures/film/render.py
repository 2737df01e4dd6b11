"""A scene as pixels: the backdrop is rendered once, and each frame is a copy of it with the marks painted on."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from numpy.typing import NDArray

from gd_regression.pictures.film.marks import MovingMarks
from gd_regression.pictures.layout.text import any_letters
from gd_regression.pictures.panels.steps import time_axis
from gd_regression.pictures.scene import Scene
from gd_regression.support.arrays import Array
from gd_regression.support.progress import progress

Pixels = NDArray[np.uint8]
"""Of shape (height, width, 4): red, green, blue and an alpha that is always full."""


class Film:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.grid = scene, scene.grid()
        self._renderer = RendererAgg(*self.grid.size, self.grid.figure.dpi)  # type: ignore[no-untyped-call]
        self._canvas: Pixels = np.asarray(self._renderer.buffer_rgba())  # type: ignore[no-untyped-call]
        self._timed = {
            place: self.grid.figure.axes[place].xaxis for place, panel in enumerate(scene.shown) if panel.zooms
        }
        for axis in self._timed.values():
            axis.set_visible(False)
        with any_letters():
            self.grid.figure.draw(self._renderer)
        self._backdrop = self._canvas.copy()

    def __len__(self) -> int:
        return len(self.scene.moments)

    def frames(self) -> Iterator[Pixels]:
        """Each frame in turn. They share one array, so copy what you keep."""
        horizons = self.scene.timeline.horizons(self.scene.moments)
        with progress(len(self), "drawing", "frame") as advance:
            for horizon in np.unique(horizons):
                for frame in self._stage(horizon, self.scene.moments[horizons == horizon]):
                    yield frame
                    advance(1)

    @cached_property
    def last(self) -> Pixels:
        return next(self._stage(self.scene.timeline.end, self.scene.moments[-1:])).copy()

    def _stage(self, horizon: float, moments: Array) -> Iterator[Pixels]:
        """The frames whose time axes reach equally far."""
        for place in self._timed:
            self.grid.set_x(place, time_axis(self.scene.timeline.unit, horizon))
        ground = self._final_ground.copy() if horizon == self.scene.timeline.end else self._ground()
        marks = MovingMarks(self.scene, self.grid, self._renderer, moments)
        for frame in range(len(moments)):
            self._canvas[:] = ground
            if marks.extend(frame - 1 if frame else None, frame):
                ground[:] = self._canvas
            marks.paint(frame)
            yield self._canvas

    def _ground(self) -> Pixels:
        """The backdrop with the time axes as they now are."""
        self._canvas[:] = self._backdrop
        for axis in self._timed.values():
            axis.set_visible(True)
            axis.draw(self._renderer)
        return self._canvas.copy()

    @cached_property
    def _final_ground(self) -> Pixels:
        """It serves the still as well as the film's last stage."""
        return self._ground()
