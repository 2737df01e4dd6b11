"""The map of the rate against one other setting."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from gd_regression.lab.scan import CONVERGED, DIVERGED
from gd_regression.lab.sweeps.rate_map import RateMap
from gd_regression.lab.verdicts import VERDICTS
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.stills.rate_axis import (
    CountAxis,
    RateAxis,
    star_style,
    swatch,
    theory_style,
    verdict_colour,
)
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES, Theme
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted, number

FAINT, DEEP = 0.3, 1.0
"""How much colour a converged run has, from the slowest to the fastest."""
PALE, MIDDLING = 0.15, 0.5
"""The same for the other runs, from the farthest to the closest."""


def map_figure(maps: Sequence[RateMap], style: Style) -> Figure:
    """Each cell is a run, in the colour of its verdict."""
    theme = THEMES[style.theme]
    depth = Depth(maps)
    codes = np.unique(np.concatenate([each.scan.codes.ravel() for each in maps]))
    keys = [key for code in codes for key in depth.keys(code, theme)]
    if any(np.isfinite(each.theory_limits).sum() > 1 for each in maps):
        keys.append(Key("limit in theory", "", theory_style(theme)))
    if any(each.best for each in maps):
        keys.append(Key("best run", "", star_style(theme.ink, theme)))
    heading = f"Rate against {maps[0].vary.label}: the stronger a colour, the better the run"
    sized = replace(style, size=style.size or ((900, 620) if len(maps) == 1 else None), frames=2)
    return PanelGrid([MapPanel(each, depth) for each in maps], sized, heading, keys).figure


class Depth:
    """One scale for all the maps: by steps for the runs that arrive, and by the final gap for the others."""

    def __init__(self, maps: Sequence[RateMap]) -> None:
        arrivals = np.maximum(np.concatenate([each.scan.arrivals.ravel() for each in maps]), 1)
        gaps = np.concatenate([each.scan.closeness.ravel() for each in maps])
        arrived, plan = np.isfinite(arrivals), maps[0].plans[0]
        self.steps = (arrivals[arrived].max(initial=1), arrivals[arrived].min(initial=plan.steps))
        self.gaps = (max(plan.start_gap, plan.tolerance), max(gaps[~arrived].min(initial=1), plan.tolerance))

    def of(self, rate_map: RateMap) -> Array:
        scan = rate_map.scan
        soon, close = _share(scan.arrivals, *self.steps), _share(scan.closeness, *self.gaps)
        return np.where(scan.codes == CONVERGED, FAINT + (DEEP - FAINT) * soon, PALE + (MIDDLING - PALE) * close)

    def keys(self, code: int, theme: Theme) -> list[Key]:
        colour = verdict_colour(VERDICTS[code], theme)
        if code != CONVERGED:
            return [Key(VERDICTS[code], "", swatch(colour, PALE if code == DIVERGED else (PALE + MIDDLING) / 2))]
        ends = dict(zip(self.steps, (FAINT, DEEP), strict=True))
        return [Key(f"converged in {counted(int(steps), 'step')}", "", swatch(colour, ends[steps])) for steps in ends]


class MapPanel(Panel):
    grid = False

    def __init__(self, rate_map: RateMap, depth: Depth) -> None:
        self.map, self.depth = rate_map, depth
        self.title, self.note = rate_map.name, self._finding()
        logarithmic = rate_map.vary.logarithmic
        self.x_edges = _edges(np.log10(rate_map.rates))
        self.y_edges = np.exp(_edges(np.log(rate_map.values))) if logarithmic else _edges(rate_map.values)
        self.x = RateAxis.of(rate_map.plans[0], 10**self.x_edges)
        ends = rate_map.vary.label, self.y_edges[0], self.y_edges[-1]
        self.y = CountAxis(*ends, "log") if logarithmic else Axis(*ends)

    def draw(self, axes: Axes, theme: Theme) -> None:
        inks = np.array([to_rgb(verdict_colour(verdict, theme)) for verdict in VERDICTS])[self.map.scan.codes]
        depth = self.depth.of(self.map)[..., None]
        cells: Any = depth * inks + (1 - depth) * np.array(to_rgb(theme.paper))
        axes.pcolormesh(self.x_edges, self.y_edges, cells, rasterized=True, label="verdicts")
        axes.plot(np.log10(self.map.theory_limits), self.map.values, label="theory", **theory_style(theme))
        if self.map.best:
            row, column = self.map.best
            place = np.log10(self.map.rates[column]), self.map.values[row]
            axes.plot(*place, label="best", clip_on=False, **star_style(theme.ink, theme))

    def _finding(self) -> str:
        if not self.map.best:
            return "each row has a minimum of its own; none is best" if self.map.moves_minimum else "every run diverges"
        best = self.map.row(self.map.best[0])
        place = f"{self.map.vary.label} {number(best['value'], 3)}, rate {number(best['lr'], 3)}"
        if self.map.moves_minimum:
            return f"least held-out loss: {place}"
        if self.map.arrives:
            return f"best: {place}, in {counted(int(best['arrived_at']), 'step')}"
        return f"no run arrives; closest: {place}, gap {number(best['gap'], 2)}"


def _share(values: Array, worst: float, best: float) -> Array:
    """From 0 at the worst to 1 at the best, on a log scale."""
    return np.asarray(np.log(worst / np.maximum(values, best).clip(max=worst)) / max(np.log(worst / best), 1e-9))


def _edges(middles: Array) -> Array:
    between = (middles[:-1] + middles[1:]) / 2
    return np.concatenate([[2 * middles[0] - between[0]], between, [2 * middles[-1] - between[-1]]])
