"""The plane of a landscape that contours and the bowl show, and the window on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.panels.landscape import MOST_REACH, Landscape, parameter_names
from gd_regression.pictures.panels.panel import pairs
from gd_regression.support.arrays import Array

GRID = 61
BEYOND = 1.4
"""The window holds a whole contour that reaches this many times as far along the valley as the runs do."""


@dataclass(frozen=True, eq=False)
class Slice:
    """A plane through the optimum. With two parameters it is the whole landscape, and they are its coordinates.

    With more, it is spanned by the flattest and the stiffest direction: the one that makes descent slow, and the one
    that makes it diverge. Plain descent moves along each as if the others were not there. A lasso has its corners
    where a coefficient is zero, so there the plane is that of two coefficients.
    """

    land: Landscape

    @property
    def whole(self) -> bool:
        return self.land.recipe.size == 2

    @cached_property
    def places(self) -> list[int]:
        """The two parameters that are its coordinates, if any are. Under a lasso: the strongest and the weakest."""
        problem, first = self.land.problem, int(self.land.recipe.intercept)
        if self.whole or not problem.penalty.lasso:
            return [0, 1] * self.whole
        # Of those that end at zero, the one that goes furthest on the way has most to show.
        sizes, roams = (
            np.abs(problem.minimum.coefficients) * problem.scaling.deviations,
            self.land.steady_path(self.land.runs[0]),
        )
        order = first + np.lexsort(
            (-(np.abs(roams).max(axis=0) * np.linalg.norm(self.land.root, axis=0))[first:], sizes)
        )
        return [int(order[-1]), int(order[0])]

    @property
    def corners(self) -> list[int]:
        """The sides, 0 for across and 1 for up, along which the loss has a corner at zero."""
        lasso, first = self.land.problem.penalty.lasso, self.land.recipe.intercept
        return [side for side, place in enumerate(self.places) if lasso and place >= first]

    @cached_property
    def basis(self) -> Array:
        """Its two directions, as rows."""
        if self.places:
            return np.eye(self.land.recipe.size)[self.places]
        _, sizes, directions = np.linalg.svd(self.land.root)
        errors = directions @ self.land.start
        moved = np.flatnonzero(sizes * np.abs(errors) > 1e-9 * np.linalg.norm(sizes * errors))
        stiff = moved[0]
        flat = moved[-1] if len(moved) > 1 else (stiff - 1) % len(sizes)
        return np.asarray(directions[[flat, stiff]] * np.where(errors[[flat, stiff], None] > 0, -1, 1))

    @property
    def centre(self) -> Array:
        return self.land.problem.best[self.places] if self.places else np.zeros(2)

    def place(self, offsets: Array) -> Array:
        return np.asarray(self.centre + offsets @ self.basis.T)

    def heights(self, xy: Array) -> Array:
        return self.land.heights((xy - self.centre) @ self.basis)

    @property
    def labels(self) -> list[str]:
        scale = self.land.problem.scale
        if not self.places:
            return ["one direction", "another"] if self.land.is_round else ["flattest direction", "stiffest direction"]
        names = [parameter_names(self.land.recipe)[place] for place in self.places]
        scaled = "whitened" if scale == "whiten" else "standardised"
        return names if scale == "none" else [f"{name.removesuffix(' (per day)')}, {scaled}" for name in names]

    @cached_property
    def optima(self) -> dict[int, Array]:
        """By their place among the runs, the optima of those that have another loss."""
        problems = enumerate(run.plan.problem for run in self.land.runs)
        others = {place: problem for place, problem in problems if not problem.shares_minimum(self.land.problem)}
        return {place: self.place(self.land.offset(problem.minimum)) for place, problem in others.items()}

    @cached_property
    def to_ellipse(self) -> Array:
        """Takes points of the unit circle, as rows, to those of the contour at depth 1 under squared loss."""
        return np.asarray(np.linalg.inv(np.linalg.qr(self.land.root @ self.basis.T, mode="r")).T)

    @property
    def girth(self) -> Array:
        """How far that contour reaches along each axis."""
        return np.asarray(np.linalg.norm(self.to_ellipse, axis=0))

    @cached_property
    def window(self) -> list[Axis]:
        land = self.land
        paths = [self.place(land.steady_path(run)) - self.centre for run in land.runs]
        fixed = np.array(
            [np.zeros(2), *(path[0] for path in paths), *(xy - self.centre for xy in self.optima.values())]
        )
        # How far along each axis alone the loss climbs to the start's.
        climb = np.linalg.norm(land.root @ land.start) / np.linalg.norm(land.root @ self.basis.T, axis=0)
        reach = MOST_REACH * np.maximum(np.abs(fixed).max(axis=0), climb)
        held = np.vstack([fixed, *(path[(np.abs(path) <= reach).all(axis=1)] for path in paths)])
        extent = np.abs(held).max(axis=0)
        around = 0.3 * np.maximum(extent, np.minimum(climb, extent.max() or np.inf))
        depth = min(BEYOND * (np.maximum(extent, around) / self.girth).min(), np.linalg.norm(land.root @ land.start))
        around = np.maximum(around, depth * self.girth)
        held = self.centre + np.vstack([held, around, -around])
        return [Axis.around(label, held[:, side], margin=0.05) for side, label in enumerate(self.labels)]

    def mesh(self, x: Axis, y: Axis) -> Array:
        """Points that cover the window, in rows along the valley and closest at its floor, however narrow that is."""
        if self.corners:  # a corner stays sharp only if the mesh has a line along it
            sides = zip((x, y), self.centre, strict=True)
            across, up = (
                np.union1d(np.linspace(axis.low, axis.high, 3 * GRID), np.clip([0, at], axis.low, axis.high))
                for axis, at in sides
            )
            return pairs(across[:, None], up)
        spans = np.array([x.span, y.span])
        _, sizes, directions = np.linalg.svd(self.land.root @ self.basis.T * spans)
        corners = np.array([(across, up) for across in (x.low, x.high) for up in (y.low, y.high)])
        extents = np.abs((corners - self.centre) / spans @ directions.T).max(axis=0)
        crowding = np.arcsinh(20 * np.array([min(sizes[0] / max(sizes[1], 1e-300), 30), 1.0]))
        steps = np.sinh(np.linspace(-crowding, crowding, GRID)) / np.sinh(crowding) * extents
        return np.asarray(self.centre + pairs(steps[:, :1], steps[:, 1]) @ directions * spans)
