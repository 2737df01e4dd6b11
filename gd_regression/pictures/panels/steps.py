"""Panels that show one number for each run against the step, or the epoch."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes

from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.data import exact_style
from gd_regression.pictures.panels.panel import Panel, pairs
from gd_regression.pictures.theme import Theme
from gd_regression.pictures.timeline import Timeline
from gd_regression.support.arrays import Array
from gd_regression.support.display import number
from gd_regression.support.errors import InputError

HEADROOM = 1e3
MOST_GAP = 1e30
"""Well below where a run overflows, so that it leaves the window and does not seem to level off."""
LEAST_GAP = 1e-17
"""Where a gap of zero is drawn: just under rounding."""


def time_axis(unit: str, end: float) -> Axis:
    return Axis(unit, -0.03 * end, 1.04 * end, "count" if unit == "step" or end >= 3 else "linear")


class StepPanel(Panel):
    timed, zooms, shape = True, True, 1.6
    levels: Sequence[float] = ()
    """Values to mark with a line across."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.timeline = Timeline(runs)
        self.x = time_axis(self.timeline.unit, self.timeline.end)

    @abstractmethod
    def values(self, run: Run) -> Array:
        """One for each recorded row."""

    def draw(self, axes: Axes, theme: Theme) -> None:
        axes.xaxis.grid(visible=False)
        for level in self.levels:
            axes.plot([self.x.low, self.x.high], [level, level], **exact_style(theme.muted, 0.9))

    def trail(self, run: Run) -> Array:
        return pairs(self.timeline.times(run), self.values(run))

    def _held(self, runs: Sequence[Run], headroom: float) -> list[Array]:
        """The values to keep in view. A run that diverges or flies off is followed only so far above its start."""
        held = []
        for run in runs:
            values = self.values(run)
            wild = run.verdict == "diverged" or run.gaps.max() > HEADROOM * max(run.gaps[0], 1)
            held.append(np.minimum(values, headroom * values[0]) if wild else values)
        return held


class GapPanel(StepPanel):
    title = "Gap to the best fit"

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        held, tolerance = self._held(runs, HEADROOM), runs[0].plan.tolerance
        if all(run.verdict == "diverged" for run in runs):  # then there is no calm run to flatten
            held = [np.minimum(self.values(run), MOST_GAP) for run in runs]
        # Far below the tolerance there is only rounding to see.
        held = [np.maximum(each, min(tolerance / 1e3, each[0])) for each in held]
        # A tolerance that no run comes near would only squash the curves.
        if 0 < tolerance > min(each.min() for each in held) / 1e3:
            self.levels, self.note = [tolerance], f"converged below the dashed line, {number(tolerance)}"
        else:
            self.note = f"converged would be below {number(tolerance)}"
        self.y = Axis.around("gap (log scale)", *held, self.levels, spacing="log")

    def values(self, run: Run) -> Array:
        return np.maximum(run.gaps, LEAST_GAP)


class SizePanel(StepPanel):
    title = "Size of the coefficients"

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        if all(run.problem.separation is not None for run in runs):
            self.note = "the classes separate, so it grows for ever"
        calm = [run for run in runs if run.verdict != "diverged"] or runs
        self.y = Axis.around("|b|", *(np.minimum(self.values(run), MOST_GAP) for run in calm), 0.0)

    def values(self, run: Run) -> Array:
        return np.asarray(np.hypot.reduce(run.path[:, 1:], axis=1, initial=0.0))


class LossPanel(StepPanel):
    title = "Loss"

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        formulas = {run.plan.problem.formula for run in runs}
        floor = "floor" if any(run.problem.separation for run in runs) else "minimum"
        formula = formulas.pop() if len(formulas) == 1 else "each run’s own"
        self.note = f"{formula}; dashed: its {floor}"
        self.levels = sorted({run.plan.problem.best_loss for run in runs})
        held = self._held(runs, 10)
        low, high = min(each.min() for each in held), max(each.max() for each in held)
        if low > 0 and high > 30 * low:
            self.y = Axis.around("loss (log scale)", *held, max(self.levels[0], low / 1e3), spacing="log")
            self.note = self.note if self.levels[-1] > self.y.low else formula
        else:
            self.y = Axis.around("loss", *self._held(runs, 2), self.levels)

    def values(self, run: Run) -> Array:
        return _joined(run, run.affordable_losses)


class HeldOutPanel(StepPanel):
    """The runs move along their held-out loss. Their training loss stands behind, and each lowest point is marked."""

    title, zooms = "Loss on held-out rows", False

    def __init__(self, runs: Sequence[Run]) -> None:
        if not runs[0].problem.held_out:
            raise InputError("The held-out panel needs held-out rows. Add --test-size.")
        super().__init__(runs)
        self.runs, held = runs, self._held(runs, 10)
        self.lows = np.array([self.trail(run)[self.values(run).argmin()] for run in runs])
        best = runs[int(self.lows[:, 1].argmin())]
        step = best.recorded[self.values(best).argmin()]
        whose = f" of {best.name}" if len(runs) > 1 else ""
        self.note = f"lowest: {number(self.lows[:, 1].min(), 4)} at step {step:,}{whose}"
        training = [np.nanmin(run.training_losses) for run in runs]
        low, high = min(*training, self.lows[:, 1].min()), max(each.max() for each in held)
        if low > 0 and high > 10 * low:
            self.y = Axis.around("loss (log scale)", *held, max(low, self.lows[:, 1].min() / 100), spacing="log")
        else:
            self.y = Axis.around("loss", *self._held(runs, 2), low)

    def values(self, run: Run) -> Array:
        return _joined(run, cast(Array, run.held_out_losses))

    def draw(self, axes: Axes, theme: Theme) -> None:
        super().draw(axes, theme)
        for place, run in enumerate(self.runs):
            if self.only in (None, run):
                colour, training = theme.pen(place).colour, _joined(run, run.training_losses)
                axes.plot(
                    self.timeline.times(run),
                    training.clip(max=1e3 * self.y.high),
                    label="training",
                    **_training_style(colour),
                )
                axes.plot(*self.lows[place], label="lowest", **_lowest_style(colour))

    def keys(self, theme: Theme) -> list[Key]:
        return [
            Key("training loss", "", _training_style(theme.ink)),
            Key("lowest held-out loss", "", _lowest_style(theme.ink)),
        ]


def _joined(run: Run, losses: Array) -> Array:
    """Straight across the rows at which the loss was not worked out."""
    known = ~np.isnan(losses)
    return np.interp(run.recorded, run.recorded[known], losses[known])


def _training_style(colour: str) -> dict[str, Any]:
    return {"color": colour, "lw": 1.2, "linestyle": (0, (1, 1.4))}


def _lowest_style(colour: str) -> dict[str, Any]:
    return {"ls": "", "marker": "D", "ms": 10, "mfc": "none", "mec": colour, "mew": 1.2}


class RatePanel(StepPanel):
    title = "Learning rate"

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        peaks = [float(run.rates.max()) for run in runs]
        limits = {run.plan.stated_limit for run in runs}
        if len(limits) == 1 and (limit := limits.pop()) and limit < 1.5 * max(peaks):
            self.levels, self.note = [float(limit)], f"held above the dashed line, {number(limit, 3)}, it diverges"
        if 0 < 30 * min(peaks) < max(peaks):
            held = [np.maximum(run.rates, 1e-3 * min(peaks)) for run in runs]
            self.y = Axis.around("rate (log scale)", *held, self.levels, spacing="log")
        else:
            self.y = Axis.around("rate", peaks, self.levels, 0.0)

    def values(self, run: Run) -> Array:
        return run.rates
