"""What an animation shows: its runs, its panels and its legend. Nothing here is drawn yet."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gd_regression.data.model import Model
from gd_regression.exact.closed_form import least_squares
from gd_regression.lab.runs import Run, Runs
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.bowl import BowlPanel
from gd_regression.pictures.panels.coefficients import CoefficientPanel
from gd_regression.pictures.panels.contours import ContourPanel
from gd_regression.pictures.panels.data import Guide, exact_style
from gd_regression.pictures.panels.fit import PredictedPanel, data_panel, predicted_panel
from gd_regression.pictures.panels.landscape import Landscape
from gd_regression.pictures.panels.panel import Panel, PixelMap
from gd_regression.pictures.panels.parabola import ParabolaPanel, in_one_line
from gd_regression.pictures.panels.steps import GapPanel, HeldOutPanel, LossPanel, RatePanel, SizePanel
from gd_regression.pictures.strokes import ARROW, strokes
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import MARKERS, THEMES, Pen
from gd_regression.pictures.timeline import Timeline
from gd_regression.support.arrays import Indices
from gd_regression.support.display import number
from gd_regression.support.errors import InputError, listing

MOST_RUNS = {"overlay": len(MARKERS), "per-run": 6}
BY_STEP: dict[str, Callable[[Sequence[Run]], Panel]] = {
    "gap": GapPanel,
    "loss": LossPanel,
    "held-out": HeldOutPanel,
    "rate": RatePanel,
    "size": SizePanel,
}
BY_PLACE: dict[str, Callable[[Landscape], Panel]] = {
    "bowl": BowlPanel,
    "parabola": ParabolaPanel,
    "coefficients": CoefficientPanel,
}


class Scene:
    def __init__(self, runs: Runs, style: Style) -> None:
        self.style, self.theme, self.data, self.asked = style, THEMES[style.theme], runs.data, len(runs)
        places = np.linspace(0, len(runs) - 1, min(len(runs), MOST_RUNS[style.layout])).round()
        self.runs, self.per_run = [runs[int(place)] for place in places], style.layout == "per-run"
        self.pens = [self.theme.pen(place) for place in range(len(self.runs))]
        self.lanes = [0.5 if self.per_run else (place + 0.5) / len(self.runs) for place in range(len(self.runs))]
        self.land, self.timeline = Landscape.of(self.runs), Timeline(self.runs)
        self.moments = self.timeline.moments(style.frames)
        """The step, or the epoch, that each frame shows."""

    def rows(self, run: Run) -> Indices:
        """The run's recorded row in each frame."""
        return self.timeline.rows(run, self.moments)

    @cached_property
    def panels(self) -> dict[str, Panel]:
        """With all the runs in each."""
        return {name: self.panel(name) for name in self._names}

    @cached_property
    def shown(self) -> list[Panel]:
        """The panels in the layout that was asked for, row by row."""
        if self.per_run:
            return [self.panel(name, run) for name in self._names for run in self.runs]
        return list(self.panels.values())

    def panel(self, name: str, only: Run | None = None) -> Panel:
        """The panel of this name in `PANELS`. Runs on the same loss surface have the same window on it."""
        land = Landscape.of([run for run in self.runs if _same_surface(run, only)]) if only else self.land
        panel: Panel
        if name in (*BY_PLACE, "contours", "gap") and all(run.problem.separation for run in land.runs):
            raise InputError(
                f"The {name} panel is drawn about the minimum, and classes that separate have none. Add --ridge, or "
                "use the size panel."
            )
        if name in ("fit", "predicted"):
            make = data_panel if name == "fit" else predicted_panel
            panel = make(self.data, self._guides(only), self._reach(only), len(self.runs))
        elif name == "contours":
            panel = ContourPanel(land, arrows=len(self.runs) == 1)
        elif name == "loss" and only:  # other losses are in other units
            panel = LossPanel([run for run in self.runs if run.problem.shares_minimum(only.problem)])
        else:
            panel = BY_STEP[name](self.runs) if name in BY_STEP else BY_PLACE[name](land)
        panel.only = only
        return panel

    def grid(self) -> PanelGrid:
        """The backdrop of the whole picture."""
        columns = self.keys[: len(self.runs) * self.per_run]
        corner = max(map(self.timeline.counter, self.moments[-2:]), key=len)
        keys = self.keys[len(columns) :]
        return PanelGrid(self.shown, self.style, self.heading, keys, corner, self.settings, columns)

    def _guides(self, only: Run | None = None) -> list[Guide]:
        """The exact answers: the runs' own, and least squares beside them where that differs."""
        problems = [run.problem for run in ([only] if only else self.runs)]
        squares = next((problem.minimum for problem in problems if problem.is_least_squares), None)
        own = {problem.formula: (problem, pen) for problem, pen in reversed([*zip(problems, self.pens, strict=False)])}
        others = [(problem, pen) for problem, pen in own.values() if not problem.is_least_squares][::-1]
        if not others:
            return [Guide("exact fit", problems[0].minimum, exact_style(self.theme.ink))]
        guides = [
            Guide(
                "fit under a faint ridge" if problem.separation else "exact fit",
                problem.minimum,
                exact_style(self.theme.ink if len(own) == 1 else pen.colour),
            )
            for problem, pen in others
        ]
        if len(self.data) >= self.data.recipe.size and not self.data.recipe.classes:
            dotted = exact_style(self.theme.muted) | {"linestyle": (0, (1, 1.6))}
            guides.append(Guide("least squares", squares or least_squares(self.data), dotted))
        return guides

    @property
    def heading(self) -> str:
        if self.style.title:
            return self.style.title
        inputs = [self.data.recipe.inputs[place].name for place in self.data.recipe.used]
        return f"Fitting {self.data.target} from {listing(inputs) if len(inputs) < 4 else f'{len(inputs):,} columns'}"

    @property
    def settings(self) -> str:
        """What all the runs have in common. Their names say how they differ."""
        first, *others = map(_settings, self.runs)
        shared = [setting for setting in first if all(setting in other for other in others)]
        if len(self.runs) < self.asked:
            shared.insert(0, f"{len(self.runs)} of {self.asked:,} runs")
        return "  ·  ".join(shared)

    @cached_property
    def keys(self) -> list[Key]:
        """One for each run, and then one for each other kind of mark."""
        keys = [Key(run.name, _detail(run), self._swatch(pen)) for run, pen in zip(self.runs, self.pens, strict=True)]
        others = {key.name: key for panel in self.shown for key in panel.keys(self.theme)}
        upwards = ARROW[:, ::-1] - ARROW[:, ::-1].mean(axis=0)
        away = Key("out of view", "", {"ls": "", "marker": upwards, "ms": 9, "mew": 0, "color": self.theme.muted})
        keys += others.values()
        return [*keys, away] if any(map(self._loses_sight, self.shown)) else keys

    def _loses_sight(self, panel: Panel) -> bool:
        """Whether a run is ever beyond the least window that the panel may be given."""
        x, y = (panel.x, panel.y) if panel.framed else panel.view(400, 300)[:2]
        window = PixelMap(x, y, 0, 0, 400, 300)
        marks = (mark for run in self.runs for mark in strokes(panel, window, run, self.rows(run), 0))
        return any(mark.kind == "arrows" for mark in marks)

    def _reach(self, only: Run | None = None) -> list[Model]:
        """The fits that a window on the data must hold: the starts, and both sides of a fan that is slowly opening."""
        rows = [(run, 0) for run in self.runs]
        if only and only.verdict == "diverged" and only.gap < 2 * only.gaps[0]:
            rows += [(only, -2), (only, -1)]
        return [run.problem.model(run.trained[row]) for run, row in rows]

    @cached_property
    def _names(self) -> Sequence[str]:
        if asked := self.style.panels:
            curves = ("contours", "bowl") if self.land.recipe.size == 1 else ()  # one parameter has no surface
            return list(dict.fromkeys("parabola" if name in curves else name for name in asked))
        many = isinstance(data_panel(self.data, self._guides(), self._reach()), PredictedPanel)
        surface = "parabola" if in_one_line(self.land) else "contours"
        scheduled = not all(run.plan.steady for run in self.runs)
        loss = "held-out" if self.data.held_out else "loss"
        if any(run.problem.separation for run in self.runs):  # there is no minimum to map, or to be near
            return ["fit", "size", loss, *["rate"] * scheduled]
        return ["fit", *["coefficients"] * many, surface, loss, *["gap"] * (not self.per_run), *["rate"] * scheduled]

    def _swatch(self, pen: Pen) -> dict[str, Any]:
        return {"color": pen.colour, "lw": 1.8, "marker": pen.marker, "ms": 7.5, "mec": self.theme.paper, "mew": 0.7}


def _same_surface(run: Run, other: Run) -> bool:
    return run.scale == other.scale and run.problem.shares_minimum(other.problem)


def _settings(run: Run) -> list[str]:
    plan, problem = run.plan, run.plan.problem
    settings = ["gradient descent" if str(plan.optimizer) == "gd" else str(plan.optimizer)]
    if run.scale != "none":
        settings.append(f"--scale {run.scale}")
    if not plan.steady:
        settings.append(f"{plan.schedule} schedule")
    if plan.batches:
        settings.append(f"batches of {plan.batches.size:,}")
    settings.append(f"loss {problem.loss.formula if problem.loss.quadratic else problem.loss}")
    if problem.penalty:
        settings.append(str(problem.penalty))
    if plan.options.early_stop:
        settings.append("stopping early")
    return settings


def _detail(run: Run) -> str:
    named = run.name.endswith(f"lr={number(run.lr)}")
    return run.verdict if named else f"rate {number(run.lr, 4)}, {run.verdict}"
