"""The map of the rate against one other setting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from gd_regression.lab.sweep_map import RateMap
from gd_regression.lab.sweep_scan import CONVERGED, DIVERGED
from gd_regression.lab.verdicts import VERDICTS
from gd_regression.pictures.axis import Axis
from gd_regression.pictures.board import Board
from gd_regression.pictures.legend import Key
from gd_regression.pictures.look import Look
from gd_regression.pictures.panel import Panel
from gd_regression.pictures.sweep_panels import RateAxis, star_style, swatch, theory_style, verdict_colour
from gd_regression.pictures.theme import THEMES, Theme
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted, number

PALE, FAINT, DEEP = 0.2, 0.3, 1.0
"""How much of its verdict's colour a cell has: outside the scale of depth, and at either end of it."""


def map_figure(maps: Sequence[RateMap], look: Look) -> Figure:
    """Each cell is a run, in the colour of its verdict. The deeper the colour, the better the run."""
    theme = THEMES[look.theme]
    depth = Depth(maps)
    codes = np.unique(np.concatenate([each.scan.codes.ravel() for each in maps]))
    keys = [key for code in codes for key in depth.keys(code, theme)]
    if any(np.isfinite(each.theory_limits).any() for each in maps):
        keys.append(Key("limit in theory", "", theory_style(theme)))
    if any(each.best for each in maps):
        keys.append(Key("best run", "", star_style(theme.ink, theme)))
    sized = Look(size=look.size or ((900, 620) if len(maps) == 1 else None), theme=look.theme, frames=2)
    return Board([MapPanel(each, depth) for each in maps], sized, f"The rate against {maps[0].vary.key}", keys).figure


class Depth:
    """One scale for all the maps: the steps to arrive or, if no run does, the final gap."""

    def __init__(self, maps: Sequence[RateMap]) -> None:
        self.by_steps = any(each.arrives for each in maps)
        values = np.concatenate([self._measure(each).ravel() for each in maps])
        values = values[np.isfinite(values)] if np.isfinite(values).any() else np.ones(1)
        worst = values.max() if self.by_steps else min(values.max(), max(maps[0].plans[0].start_gap, values.min()))
        self.best, self.worst = float(values.min()), float(worst)

    def of(self, rate_map: RateMap) -> Array:
        measure = self._measure(rate_map)
        share = np.log(self.worst / measure.clip(self.best, self.worst)) / max(np.log(self.worst / self.best), 1e-9)
        return np.where(np.isfinite(measure), FAINT + (DEEP - FAINT) * share, PALE)

    def keys(self, code: int, theme: Theme) -> list[Key]:
        verdict = VERDICTS[code]
        colour = verdict_colour(verdict, theme)
        if code != CONVERGED:
            return [Key(verdict, "", swatch(colour, PALE if self.by_steps or code == DIVERGED else 2 * FAINT))]
        ends = {self.worst: FAINT, self.best: DEEP}
        return [Key(f"converged in {counted(int(steps), 'step')}", "", swatch(colour, ends[steps])) for steps in ends]

    def _measure(self, rate_map: RateMap) -> Array:
        return np.maximum(rate_map.scan.arrivals, 1) if self.by_steps else rate_map.scan.closeness


class MapPanel(Panel):
    grid = False

    def __init__(self, rate_map: RateMap, depth: Depth) -> None:
        self.map, self.depth = rate_map, depth
        self.title, self.note = rate_map.name, self._finding()
        logarithmic = rate_map.vary.logarithmic
        self.x_edges = _edges(np.log10(rate_map.rates))
        self.y_edges = np.exp(_edges(np.log(rate_map.values))) if logarithmic else _edges(rate_map.values)
        self.x = RateAxis.of(rate_map.plans[0], 10**self.x_edges)
        self.y = Axis(rate_map.vary.key, self.y_edges[0], self.y_edges[-1], "log" if logarithmic else "linear")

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
            return "every run diverges"
        best = self.map.row(self.map.best[0])
        place = f"{self.map.vary.key} {number(best['value'], 3)}, rate {number(best['lr'], 3)}"
        if self.map.arrives:
            return f"best: {place}, in {counted(int(best['arrived_at']), 'step')}"
        return f"no run arrives; the deeper the colour, the closer. Best: {place}, gap {number(best['gap'], 2)}"


def _edges(middles: Array) -> Array:
    between = (middles[:-1] + middles[1:]) / 2
    return np.concatenate([[2 * middles[0] - between[0]], between, [2 * middles[-1] - between[-1]]])
