"""Pictures of sweeps: one against theory, several as a race, and the range test."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gd_regression.lab.advice.words import passes_text
from gd_regression.lab.sweeps.range_test import RangeTest
from gd_regression.lab.sweeps.sweep import Sweep, differ_in_cost
from gd_regression.optimizers import GD
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.stills.rate_axis import (
    SHADE,
    CountAxis,
    Landmark,
    RateAxis,
    draw_level,
    finite,
    gap_axis,
    gap_floor,
    limit_marks,
    shown,
    star_style,
    swatch,
    theory_marks,
    theory_style,
    thinned,
    verdict_colour,
)
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES, Theme
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted, number

SIZE = (1200, 540)
SEED_BAND = (0.1, 0.9)


def sweep_figure(sweep: Sweep, style: Style) -> Figure:
    """The final gap and the steps to arrive against the rate, shaded by verdict, under theory where it is exact."""
    theme, run = THEMES[style.theme], sweep.recommended
    verdicts = dict.fromkeys(band.verdict for band in sweep.bands)
    keys = [Key(verdict, "", swatch(verdict_colour(verdict, theme), 2 * SHADE)) for verdict in verdicts]
    seeds = len(sweep.plans)
    keys.append(Key(f"median of {seeds} seeds" if seeds > 1 else "measured", "", _measured_style(theme)))
    if seeds > 1:
        keys.append(Key("middle 80% of seeds", "", swatch(theme.points, 0.35)))
    if sweep.plan.exact:
        name = "theory" if type(sweep.plan.optimizer) is GD else "theory's bound"
        keys.append(Key(name, "", theory_style(theme)))
    keys += [mark.key for mark in _marks(sweep, theme) if sweep.rates[0] <= mark.rate <= sweep.rates[-1]]
    heading = f"{sweep.name}: every rate tried diverges"
    if not sweep.all_diverge:
        keys.append(Key("recommended", "", star_style(theme.ink, theme)))
        found = "use" if sweep.arrives else "no rate arrives; the best safe choice is"
        heading = f"{sweep.name}: {found} {run.options}"
    panels: list[Panel] = [GapPanel([sweep])]
    if sweep.arrives or (sweep.plan.exact and not sweep.all_diverge):
        panels.append(StepsPanel([sweep]))
    if EdgePanel.suits(sweep):
        panels.append(EdgePanel(sweep))
    return PanelGrid(panels, _sized(style), f"{heading} ({_budget(sweep)})", keys).figure


def race_figure(sweeps: Sequence[Sweep], style: Style) -> Figure:
    """The same curves for several optimizers, the best first."""
    theme, first = THEMES[style.theme], sweeps[0]
    by_passes = differ_in_cost(sweeps)
    keys = [Key(each.name, _outcome(each, by_passes), _racing_style(theme, at)) for at, each in enumerate(sweeps)]
    keys.append(Key("its best rate", "", star_style(theme.muted, theme)))
    panels = [GapPanel(sweeps), *[(PassesPanel if by_passes else StepsPanel)(sweeps)] * first.arrives]
    heading = f"Each at its own best rate, {first.name} {'arrives first' if first.arrives else 'ends closest'}"
    return PanelGrid(panels, _sized(style), f"{heading} ({_budget(first)} each)", keys).figure


def range_test_figure(tests: Sequence[RangeTest], style: Style) -> Figure:
    theme = THEMES[style.theme]
    marks = [_readings(test, theme) for test in tests]
    named = {mark.name: mark for own in marks for mark in own}
    keys = [mark.key if len(tests) == 1 else Key(name, "", mark.style) for name, mark in named.items()]
    panels = [RampPanel(test, own) for test, own in zip(tests, marks, strict=True)]
    return PanelGrid(panels, style, "Range test: one run, whose rate rises at every step", keys).figure


class RatePanel(Panel):
    """One measure against the rate: for a lone sweep with all that is known of it, or for several as plain lines."""

    def __init__(self, sweeps: Sequence[Sweep]) -> None:
        self.sweeps = sweeps
        self.x = RateAxis.of(sweeps[0].plan, *(sweep.rates for sweep in sweeps))

    def measured(self, sweep: Sweep) -> Array:
        raise NotImplementedError

    def draw_details(self, axes: Axes, theme: Theme, sweep: Sweep) -> None:
        """What only a lone sweep has room for."""
        raise NotImplementedError

    def draw(self, axes: Axes, theme: Theme) -> None:
        alone = len(self.sweeps) == 1
        for place, sweep in reversed(list(enumerate(self.sweeps))):
            x, y, some = np.log10(sweep.rates), self.measured(sweep), thinned(sweep)
            style = _measured_style(theme) if alone else _racing_style(theme, place)
            axes.plot(x[some], y[some], label=sweep.name, **style)
            if not alone and not sweep.all_diverge:
                axes.plot(x[sweep.best], y[sweep.best], zorder=4, **star_style(style["color"], theme))
        if alone:
            self._draw_verdicts(axes, theme, self.sweeps[0])
            self.draw_details(axes, theme, self.sweeps[0])

    def _draw_verdicts(self, axes: Axes, theme: Theme, sweep: Sweep) -> None:
        ends = np.log10([(band.low, band.high) for band in sweep.bands])
        edges = [self.x.low, *(ends[:-1, 1] + ends[1:, 0]) / 2, self.x.high]
        for band, low, high in zip(sweep.bands, edges, edges[1:], strict=False):
            colour = verdict_colour(band.verdict, theme)
            axes.axvspan(low, high, color=colour, alpha=SHADE, linewidth=0, label=band.verdict, zorder=0.6)
        for mark in _marks(sweep, theme):
            mark.draw(axes)

    def _draw_theory(self, axes: Axes, theme: Theme, rates: Array, values: Array) -> None:
        axes.plot(np.log10(rates), values, label="theory", zorder=3, **theory_style(theme))

    def _draw_choice(self, axes: Axes, theme: Theme, rate: float, value: float) -> None:
        axes.plot(np.log10(rate), value, label="recommended", zorder=4, **star_style(theme.ink, theme))


class GapPanel(RatePanel):
    title = "How close each run ends"
    note = "distance from the best fit, as the gap measures it"

    def __init__(self, sweeps: Sequence[Sweep]) -> None:
        super().__init__(sweeps)
        self.y = gap_axis("final gap", sweeps)

    def measured(self, sweep: Sweep) -> Array:
        return shown(sweep.gaps, self.y, gap_floor(sweep.plan))

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        tolerance = self.sweeps[0].plan.tolerance
        draw_level(axes, tolerance, f"tolerance {number(tolerance)}", theme, crowded=len(self.sweeps) > 1)

    def draw_details(self, axes: Axes, theme: Theme, sweep: Sweep) -> None:
        plan, some, floor = sweep.plan, thinned(sweep), gap_floor(sweep.plan)
        rates = sweep.rates[some]
        if plan.exact:  # below rounding, theory goes on falling and leaves the window
            self._draw_theory(axes, theme, rates, shown(plan.theory.gaps(rates, plan.steps), self.y, 1e-6 * floor))
        if len(sweep.plans) > 1:
            low, high = np.quantile(shown(sweep.scan.gaps[:, some], self.y, floor), SEED_BAND, axis=0)
            axes.fill_between(np.log10(rates), low, high, color=theme.points, alpha=0.35, linewidth=0, label="seeds")
        if not sweep.all_diverge:
            rate = sweep.recommended.lr
            self._draw_choice(axes, theme, rate, float(np.interp(rate, sweep.rates, self.measured(sweep))))


class StepsPanel(RatePanel):
    title = "How soon it arrives"
    note = "from then on, the gap is within tolerance"

    def __init__(self, sweeps: Sequence[Sweep]) -> None:
        super().__init__(sweeps)
        counts = [finite(sweep.arrivals) for sweep in sweeps] + [np.array([1.1 * sweeps[0].plan.steps])]
        predicted = sweeps[0].predicted_steps
        if len(sweeps) == 1 and predicted is not None and np.isfinite(predicted).any():
            counts.append(np.nanmin(finite(predicted)) * np.array([1, 20]))
        self.y = CountAxis.around("steps to arrive", *(each[~np.isnan(each)] for each in counts), spacing="log")

    def measured(self, sweep: Sweep) -> Array:
        return finite(sweep.arrivals)

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        steps = self.sweeps[0].plan.steps
        draw_level(axes, steps, f"{counted(steps, 'step')} allowed", theme, crowded=False)

    def draw_details(self, axes: Axes, theme: Theme, sweep: Sweep) -> None:
        some, run = thinned(sweep), sweep.recommended
        if sweep.predicted_steps is not None:
            self._draw_theory(axes, theme, sweep.rates[some], finite(sweep.predicted_steps[some]))
        if run.arrived_at is not None:
            self._draw_choice(axes, theme, run.lr, max(run.arrived_at, 1))


class PassesPanel(RatePanel):
    title = "What arriving costs"
    note = "a Hessian and a search's looks count too"

    def __init__(self, sweeps: Sequence[Sweep]) -> None:
        super().__init__(sweeps)
        counts = (sweep.passes[sweep.passes < np.inf] for sweep in sweeps if sweep.arrives)
        self.y = CountAxis.around("passes over the data", *counts, spacing="log")

    def measured(self, sweep: Sweep) -> Array:
        return finite(sweep.passes)


class EdgePanel(StepsPanel):
    """In a narrow valley the fastest rate, the oscillating ones and the limit are a pixel apart on the whole range."""

    title = "Close to the limit"
    note = "enlarged; “fastest” wins only in the long run"
    WINDOW = np.array([0.93, 1.02])

    def __init__(self, sweep: Sweep) -> None:
        super().__init__([sweep])
        self.x = RateAxis.of(sweep.plan, self.WINDOW * sweep.plan.stated_limit)

    @classmethod
    def suits(cls, sweep: Sweep) -> bool:
        if not (sweep.curvature.fastest and sweep.arrives):
            return False
        low, high = cls.WINDOW * sweep.plan.stated_limit
        inside = np.count_nonzero((sweep.rates > low) & (sweep.rates < high))
        return bool(sweep.curvature.fastest > low and sweep.rates[0] < low and high < sweep.rates[-1] and inside >= 10)


class RampPanel(Panel):
    def __init__(self, test: RangeTest, marks: list[Landmark]) -> None:
        self.test, self.readings = test, marks
        self.title, self.note = test.sweep.name, "the loss after the update at each rate"
        self.x = RateAxis.of(test.sweep.plan, test.rates, *(mark.rate * np.array([0.7, 1.4]) for mark in marks))
        self.x = self.x if self.x.span else replace(self.x, high=self.x.low + 1)
        self.y = Axis.around("loss", [test.losses.min(), 1.3 * test.losses[0]])

    def draw(self, axes: Axes, theme: Theme) -> None:
        losses = np.minimum(self.test.losses, self.y.high + 1e3 * self.y.span)
        axes.plot(np.log10(self.test.rates), losses, color=theme.ink, linewidth=1.6, label="loss")
        for mark in self.readings:
            mark.draw(axes)


def _marks(sweep: Sweep, theme: Theme) -> list[Landmark]:
    return theory_marks(sweep, theme) + limit_marks(sweep, theme)


def _readings(test: RangeTest, theme: Theme) -> list[Landmark]:
    sweep = test.sweep
    named = (
        ("steepest fall", test.suggestion, theme.colours[0], "--"),
        ("a tenth of the lowest point", test.tenth_of_lowest, theme.colours[3], ":"),
        ("the sweep's choice", None if sweep.all_diverge else sweep.recommended.lr, theme.colours[1], "-."),
    )
    marks = [Landmark(name, rate, {"color": c, "linestyle": s, "linewidth": 1.4}) for name, rate, c, s in named if rate]
    return marks + limit_marks(sweep, theme)


def _measured_style(theme: Theme) -> dict[str, Any]:
    return {"color": theme.points, "linewidth": 2.6, "alpha": 0.75, "marker": "o", "markersize": 1.2}


def _racing_style(theme: Theme, place: int) -> dict[str, Any]:
    return {"color": theme.pen(place).colour, "linewidth": 1.5, "marker": "o", "markersize": 0.8}


def _outcome(sweep: Sweep, by_passes: bool) -> str:
    if sweep.arrives and sweep.arrivals[sweep.best] < np.inf:
        steps = counted(int(sweep.arrivals[sweep.best]), "step")
        return f"{steps}, {passes_text(sweep.passes[sweep.best])}" if by_passes else steps
    return "diverges" if sweep.all_diverge else f"gap {number(sweep.typical_gaps[sweep.best], 2)}"


def _budget(sweep: Sweep) -> str:
    return f"{counted(len(sweep.rates), 'rate')} × {counted(sweep.plan.steps, 'step')}"


def _sized(style: Style) -> Style:
    return replace(style, size=style.size or SIZE, frames=2)
