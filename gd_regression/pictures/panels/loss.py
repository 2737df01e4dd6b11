"""Panels that show the runs on the loss surface: from above, in 3-D, or from the side."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb

from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.landscape import Landscape, parameter_names
from gd_regression.pictures.panels.panel import Panel, View, pairs
from gd_regression.pictures.panels.projection import Space
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array
from gd_regression.support.display import number

FIRST_JUMPS = 9
"""How much of a diverging run the window tries to hold."""
MOST_REACH = 2.5
"""How far the window follows a run, in multiples of the way from the start to the optimum."""
LEVELS = 10
GRID = 61
MOST_WIDENING = 2.5
"""Up to this, the window is widened to keep angles true. Beyond, it is stretched and says so."""


@dataclass(frozen=True, eq=False)
class Slice:
    """A plane through the optimum. With two parameters it is the whole landscape, and they are its coordinates.

    With more, it is spanned by the flattest and the stiffest direction: the one that makes descent slow, and the one
    that makes it diverge. Plain descent moves along each as if the others were not there.
    """

    land: Landscape

    @property
    def whole(self) -> bool:
        return self.land.recipe.size == 2

    @cached_property
    def basis(self) -> Array:
        """Its two directions, as rows."""
        if self.whole:
            return np.eye(2)
        _, sizes, directions = np.linalg.svd(self.land.root)
        errors = directions @ self.land.start
        moved = np.flatnonzero(sizes * np.abs(errors) > 1e-9 * np.linalg.norm(sizes * errors))
        stiff = moved[0]
        flat = moved[-1] if len(moved) > 1 else (stiff - 1) % len(sizes)
        return np.asarray(directions[[flat, stiff]] * np.where(errors[[flat, stiff], None] > 0, -1, 1))

    @property
    def centre(self) -> Array:
        return self.land.problem.best if self.whole else np.zeros(2)

    def place(self, offsets: Array) -> Array:
        return np.asarray(self.centre + offsets @ self.basis.T)

    def heights(self, xy: Array) -> Array:
        return self.land.heights((xy - self.centre) @ self.basis)

    @property
    def labels(self) -> list[str]:
        scale = self.land.problem.scale
        if not self.whole:
            return ["one direction", "another"] if self.land.is_round else ["flattest direction", "stiffest direction"]
        names = parameter_names(self.land.recipe)
        scaled = "whitened" if scale == "whiten" else "standardised"
        return names if scale == "none" else [f"{name.removesuffix(' (per day)')}, {scaled}" for name in names]

    @cached_property
    def optima(self) -> dict[int, Array]:
        """By their place among the runs, the optima of those that have another loss."""
        problems = enumerate(run.plan.problem for run in self.land.runs)
        others = {place: problem for place, problem in problems if not problem.shares_minimum(self.land.problem)}
        return {place: self.place(self.land.offset(problem.minimum)) for place, problem in others.items()}

    @cached_property
    def window(self) -> list[Axis]:
        land = self.land
        paths = [self.place(_steady_part(land, run)) - self.centre for run in land.runs]
        fixed = np.array(
            [np.zeros(2), *(path[0] for path in paths), *(xy - self.centre for xy in self.optima.values())]
        )
        # How far along each axis alone the loss climbs to the start's.
        climb = np.linalg.norm(land.root @ land.start) / np.linalg.norm(land.root @ self.basis.T, axis=0)
        reach = MOST_REACH * np.maximum(np.abs(fixed).max(axis=0), climb)
        held = np.vstack([fixed, *(path[(np.abs(path) <= reach).all(axis=1)] for path in paths)])
        extent = np.abs(held).max(axis=0)
        around = 0.3 * np.maximum(extent, np.minimum(climb, extent.max() or np.inf))
        held = self.centre + np.vstack([held, around, -around])
        return [Axis.around(label, held[:, side], margin=0.1) for side, label in enumerate(self.labels)]

    def mesh(self, x: Axis, y: Axis) -> Array:
        """Points that cover the window, in rows along the valley and closest at its floor, however narrow that is."""
        spans = np.array([x.span, y.span])
        _, sizes, directions = np.linalg.svd(self.land.root @ self.basis.T * spans)
        corners = np.array([(across, up) for across in (x.low, x.high) for up in (y.low, y.high)])
        extents = np.abs((corners - self.centre) / spans @ directions.T).max(axis=0)
        crowding = np.arcsinh(20 * np.array([min(sizes[0] / max(sizes[1], 1e-300), 30), 1.0]))
        steps = np.sinh(np.linspace(-crowding, crowding, GRID)) / np.sinh(crowding) * extents
        return np.asarray(self.centre + pairs(steps[:, :1], steps[:, 1]) @ directions * spans)


class ContourPanel(Panel):
    grid, beads = False, True

    def __init__(self, land: Landscape) -> None:
        self.land, self.slice = land, Slice(land)
        self.title = _title(land, "contours")
        self.x, self.y = self.slice.window

    def view(self, width: float, height: float) -> View:
        stretch = (self.x.span / width) / (self.y.span / height)
        notes = [] if self.slice.whole else ["slice through the optimum"]
        # Circles must look like circles.
        most = MOST_WIDENING * (2 if self.land.problem.valley.condition_number < 4 else 1)
        if 1 / most <= stretch <= most:
            condition = f"condition number {number(self.land.problem.valley.condition_number, 3)}"
            x = self.x.widened(max(1 / stretch, 1), towards=self.slice.centre[0])
            y = self.y.widened(max(stretch, 1), towards=self.slice.centre[1])
            return View(x, y, ", ".join(notes or [condition] * bool(self.land.problem.loss.quadratic)))
        times = f"stretched {number(max(stretch, 1 / stretch), 2)}×"
        way = f"{'vertical' if stretch > 1 else 'horizontal'} axis {times}"
        return View(self.x, self.y, ", ".join([*notes, times] if notes else [way]))

    def draw(self, axes: Axes, theme: Theme) -> None:
        x, y = Axis("", *axes.get_xlim()), Axis("", *axes.get_ylim())
        mesh = self.slice.mesh(x, y)
        # The root of a squared loss is a cone, on which straight lines between the mesh's points are nearly exact.
        depth = np.sqrt(self.slice.heights(mesh))
        corners = pairs(np.array([[x.low], [x.high]]), np.array([y.low, y.high]))
        levels = np.sqrt(self.slice.heights(corners).max()) * np.linspace(0, 1, LEVELS + 1) ** 2
        if levels[-1] > 0:
            shades = np.linspace(to_rgb(theme.valley), to_rgb(theme.paper), LEVELS + 1)[:-1]
            axes.contourf(*mesh.T, depth.T, levels, colors=shades, zorder=0)
            axes.contour(*mesh.T, depth.T, levels[1:-1], colors=theme.frame, linewidths=0.5, zorder=1)
        for place, optimum in self.slice.optima.items():
            _draw_optimum(axes, optimum, theme.pen(place).colour)
        _draw_optimum(axes, self.slice.centre, theme.ink)
        _draw_starts(axes, self, self.land, theme)

    def trail(self, run: Run) -> Array:
        return self.slice.place(self.land.path(run))


class BowlPanel(Panel):
    framed, beads = False, True

    def __init__(self, land: Landscape) -> None:
        self.land, self.slice = land, Slice(land)
        self.title = _title(land, "surface")
        self.note = land.problem.formula if self.slice.whole else "slice through the optimum"
        # The edges of a box have room only for short names.
        x, y = (replace(axis, label=axis.label.removesuffix(" direction")) for axis in self.slice.window)
        if self.slice.whole and land.problem.scale != "none":
            self.note += f"; parameters {x.label.rpartition(', ')[2]}"
            x, y = (replace(axis, label=axis.label.rpartition(", ")[0]) for axis in (x, y))
        self.floor = land.problem.best_loss
        starts = np.array([self.slice.place(land.path(run)[0]) for run in land.runs] + [self.slice.place(land.start)])
        top = self.floor + 1.6 * self.slice.heights(starts).max()
        self.space = Space(x, y, Axis.around("loss", [self.floor, top], margin=0.0), self._turned(x, y))

    def view(self, width: float, height: float) -> View:
        return self.space.view(width, height, self.note)

    def draw(self, axes: Axes, theme: Theme) -> None:
        self.space.draw(axes, theme)
        x, y = self.space.x, self.space.y
        few, many = np.linspace(0, 1, 17)[:, None], np.linspace(0, 1, 41)
        shares = np.vstack([pairs(few, many), pairs(many, few)])
        wires = self._lifted([x.low, y.low] + shares * [x.span, y.span])
        cut = self.space.segments(wires[:, :-1], wires[:, 1:])
        axes.add_collection(LineCollection(list(cut), colors=theme.points, linewidths=0.5, alpha=0.6), autolim=False)
        _draw_optimum(axes, self.space.project(self._lifted(self.slice.centre)), theme.ink)
        _draw_starts(axes, self, self.land, theme)

    def trail(self, run: Run) -> Array:
        return self.space.project(self._lifted(self.slice.place(self.land.path(run))))

    def _lifted(self, xy: Array) -> Array:
        return np.concatenate([xy, self.floor + self.slice.heights(xy)[..., None]], axis=-1)

    def _turned(self, x: Axis, y: Axis) -> tuple[bool, bool]:
        """Look along the valley, so that both its walls show."""
        across, up = (self.land.root @ self.slice.basis.T).T
        return bool(across @ up > 0), False


class ParabolaPanel(Panel):
    """The loss along the line from the start through the optimum. A run that leaves the line rises off the curve."""

    beads = True

    def __init__(self, land: Landscape) -> None:
        self.land = land
        self.title = _title(land, "curve")
        self.note = "along the line from the start to the optimum" if land.recipe.size > 1 else ""
        # The line is measured by the parameter that tells most about it: a slope, if any changes.
        change = land.problem.scaling.to_raw @ land.start
        telling = np.abs(change[land.recipe.intercept :]) * land.problem.scaling.deviations
        moves = telling.max() > 1e-6 * land.problem.data.y_scale or not land.recipe.intercept or not change[0]
        place = int(telling.argmax()) + land.recipe.intercept if moves else 0
        self.best, self.unit = land.problem.minimum.raw[place], change[place]

        shares = np.abs(np.concatenate([self._shares(_steady_part(land, run)) for run in land.runs]))
        reach = max(1.3, 1.1 * shares[shares <= MOST_REACH].max(initial=0))
        self.curve = self._points(np.linspace(-reach, reach, 161)[:, None] * land.start)
        self.x = Axis.around(parameter_names(land.recipe)[place], self.curve[:, 0], margin=0.02)
        self.y = Axis.around("loss", self.curve[:, 1])

    def draw(self, axes: Axes, theme: Theme) -> None:
        axes.plot(*self.curve.T, color=theme.points, linewidth=1.4, zorder=2)
        _draw_optimum(axes, np.array([self.best, self.land.problem.best_loss]), theme.ink)
        _draw_starts(axes, self, self.land, theme)

    def trail(self, run: Run) -> Array:
        return self._points(self.land.path(run))

    def _shares(self, offsets: Array) -> Array:
        """Where the line comes closest to these offsets: 1 at the start and 0 at the optimum."""
        way = self.land.root @ self.land.start
        size = np.linalg.norm(way)
        return np.asarray(offsets @ (self.land.root.T @ (way / size) / size))

    def _points(self, offsets: Array) -> Array:
        with np.errstate(all="ignore"):
            losses = self.land.problem.best_loss + self.land.heights(offsets)
            return pairs(self.best + self.unit * self._shares(offsets), losses)


def in_one_line(land: Landscape) -> bool:
    """Whether all paths run straight at the optimum, so that from above they would hide each other."""
    if land.recipe.size == 1:
        return True
    if not (land.is_round and land.is_shared and land.problem.loss.quadratic):
        return False
    size = np.linalg.norm(land.start)
    offsets, way = np.vstack([_steady_part(land, run) for run in land.runs]) / size, land.start / size
    aside = np.abs(offsets - np.outer(offsets @ way, way)).max(axis=1)
    return bool((aside <= 0.02 * np.maximum(np.abs(offsets).max(axis=1), 1)).all())


def optimum_key(colour: str) -> Key:
    """Cross-hairs, which still show when a run's dot has come to rest on them."""
    return Key("optimum", "", {"ls": "", "marker": "+", "ms": 14, "mew": 1.2, "color": colour})


def start_key(theme: Theme) -> Key:
    return Key("start", "", {"ls": "", "marker": "o", "ms": 9.5, "mfc": "none", "mec": theme.ink, "mew": 0.9})


def _steady_part(land: Landscape, run: Run) -> Array:
    return land.path(run)[: FIRST_JUMPS if run.verdict == "diverged" else None]


def _title(land: Landscape, what: str) -> str:
    owner = next(run for run in land.runs if run.plan.problem.shares_minimum(land.problem))
    return f"Loss {what}" if land.is_shared else f"Loss {what} of {owner.name}"


def _draw_optimum(axes: Axes, xy: Array, colour: str) -> None:
    axes.plot(*xy, zorder=3, label="optimum", **optimum_key(colour).style)


def _draw_starts(axes: Axes, panel: Panel, land: Landscape, theme: Theme) -> None:
    starts = np.array([trail[0] for trail in map(panel.trail, land.runs) if trail is not None])
    axes.plot(*starts.T, zorder=3, label="start", **start_key(theme).style)
