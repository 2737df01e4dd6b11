"""What the pictures of a sweep share: the axis of rates, the colours of the verdicts, and the landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from matplotlib.axes import Axes

from gd_regression.lab.plan import Plan
from gd_regression.lab.sweeps.sweep import Sweep
from gd_regression.lab.verdicts import Verdict
from gd_regression.pictures.layout.axis import Axis, Ticks
from gd_regression.pictures.layout.figure import DASHED
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.layout.text import SMALL, lettering
from gd_regression.pictures.theme import Theme
from gd_regression.support.arrays import Array
from gd_regression.support.display import number

VERDICT_COLOURS: dict[Verdict, int] = {"slow": 0, "converged": 1, "diverged": 2, "stalled": 3, "oscillating": 4}
"""Places among the theme's colours."""
SHADE = 0.16
MOST_POINTS = 1_500


@dataclass(frozen=True)
class RateAxis(Axis):
    """Runs along log10 of the rate, and is labelled with the rate itself."""

    @classmethod
    def of(cls, plan: Plan, *rates: Array) -> Self:
        ends = np.log10([(each.min(), each.max()) for each in rates])
        scale = plan.problem.scale
        label = "learning rate" + ("" if scale == "none" else f", with --scale {scale}")
        return cls(label, float(ends.min()), float(ends.max()))

    def ticks(self, length: float, *, upright: bool, room: float = 150) -> Ticks:
        places, labels = Axis(self.label, 10**self.low, 10**self.high, "log").ticks(length, upright=upright)
        return np.log10(places).tolist(), labels


@dataclass(frozen=True)
class CountAxis(Axis):
    """A log axis that is labelled 1, 2, 5, 10, … where those fit."""

    def ticks(self, length: float, *, upright: bool, room: float = 150) -> Ticks:
        rounds = np.outer(10.0 ** np.arange(7), [1, 2, 5]).ravel()
        places = rounds[(rounds >= self.low) & (rounds <= self.high)].tolist()
        if self.low < 0.5 or self.high > 1e7 or not 3 <= len(places) <= length / 26:
            return super().ticks(length, upright=upright)
        return places, [f"{place:,.0f}" for place in places]


class Landmark(NamedTuple):
    """A rate that is marked by an upright line."""

    name: str
    rate: float
    style: dict[str, Any]

    @property
    def key(self) -> Key:
        return Key(f"{self.name} {number(self.rate, 4)}", "", self.style)

    def draw(self, axes: Axes) -> None:
        axes.axvline(np.log10(self.rate), label=self.name, zorder=1.8, **self.style)


def limit_marks(sweep: Sweep, theme: Theme) -> list[Landmark]:
    """The limit, from theory if it gives one."""
    name, limit = ("limit", sweep.theory_limit) if sweep.theory_limit else ("measured limit", sweep.measured_limit)
    return [Landmark(name, limit, {"color": verdict_colour("diverged", theme), "linewidth": 1.2})] if limit else []


def theory_marks(sweep: Sweep, theme: Theme) -> list[Landmark]:
    curvature = sweep.curvature
    named = (
        ("always safe", curvature.safe, ":"),
        ("1/λmax", curvature.zigzag, ":"),
        ("fastest", curvature.fastest, "-."),
    )
    style = {"color": theme.muted, "linewidth": 1.0}
    return [Landmark(name, rate, style | {"linestyle": dashes}) for name, rate, dashes in named if rate]


def verdict_colour(verdict: Verdict, theme: Theme) -> str:
    return theme.colours[VERDICT_COLOURS[verdict]]


def swatch(colour: Any, alpha: float = 1.0) -> dict[str, Any]:
    return {"color": colour, "alpha": alpha, "linewidth": 9, "solid_capstyle": "butt"}


def theory_style(theme: Theme) -> dict[str, Any]:
    return {"color": theme.ink, "linewidth": 1.1, "linestyle": DASHED}


def star_style(colour: str, theme: Theme) -> dict[str, Any]:
    return {"color": colour, "linestyle": "", "marker": "*", "markersize": 13, "mec": theme.paper, "mew": 0.7}


def gap_axis(label: str, sweeps: Sequence[Sweep]) -> Axis:
    """From rounding up to a little over the start. A runaway's size means nothing, and would flatten the rest."""
    plan = sweeps[0].plan
    if all(sweep.all_diverge for sweep in sweeps):
        return Axis.around(label, [1.0], *(sweep.gaps.clip(1e-16, 1e200) for sweep in sweeps), spacing="log")
    top = 1e3 * max(plan.start_gap, 1)
    least = min(np.maximum(sweep.scan.gaps, gap_floor(sweep.plan)).min() for sweep in sweeps)
    arrives = any(sweep.arrives for sweep in sweeps)
    bottom = min(least, plan.tolerance / 10 if arrives else top / 1e4)
    return Axis.around(label, [bottom, top if arrives else top / 10], spacing="log", margin=0.04)


def gap_floor(plan: Plan) -> float:
    """A gap of exactly 0 has no place on a log scale."""
    return max(plan.problem.resolution, 1e-16)


def shown(values: Array, axis: Axis, floor: float = 0.0) -> Array:
    """Values that a log axis can take. Those far above it are brought nearer, and still leave the window."""
    return np.clip(np.nan_to_num(values, nan=np.inf), floor, 1e6 * axis.high)


def finite(values: Array) -> Array:
    """Step counts for a log axis, with a break in the line where there is none."""
    return np.where(np.isfinite(values), np.maximum(values, 1), np.nan)


def thinned(sweep: Sweep) -> slice:
    return slice(None, None, -(-len(sweep.rates) // MOST_POINTS))


def draw_level(axes: Axes, level: float, text: str, theme: Theme, *, crowded: bool) -> None:
    """A level line, named above its left end. Among many curves, the name gets some paper behind it."""
    low, high = axes.get_ylim()
    if low < level < high:
        axes.axhline(level, color=theme.muted, linewidth=0.7, zorder=1.7)
        backing = {"facecolor": theme.paper, "linewidth": 0, "pad": 1, "alpha": 0.85 * crowded}
        place: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points", "bbox": backing}
        axes.annotate(text, (0, level), (4, 4), **place, **lettering(text, SMALL, theme.muted))
