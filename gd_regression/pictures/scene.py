"""What an animation shows: its runs, its panels and its legend. Nothing here is drawn yet."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from gd_regression.data.model import Model
from gd_regression.exact.closed_form import least_squares
from gd_regression.lab.runs import Run, Runs
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.coefficients import CoefficientPanel
from gd_regression.pictures.panels.data import Guide, PredictedPanel, data_panel, exact_style
from gd_regression.pictures.panels.landscape import Landscape
from gd_regression.pictures.panels.loss import (
    BowlPanel,
    ContourPanel,
    ParabolaPanel,
    in_one_line,
    optimum_key,
    start_key,
)
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.panels.scatter import held_out_key
from gd_regression.pictures.panels.steps import GapPanel, LossPanel, RatePanel
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import MARKERS, THEMES, Pen
from gd_regression.pictures.timeline import eventful_steps, frame_steps
from gd_regression.support.arrays import Indices
from gd_regression.support.display import number
from gd_regression.support.errors import InputError, listing

MOST_RUNS = len(MARKERS)
BY_STEP: dict[str, Callable[[list[Run]], Panel]] = {"gap": GapPanel, "loss": LossPanel, "rate": RatePanel}
BY_PLACE: dict[str, Callable[[Landscape], Panel]] = {
    "contours": ContourPanel,
    "bowl": BowlPanel,
    "parabola": ParabolaPanel,
    "coefficients": CoefficientPanel,
}


class Scene:
    def __init__(self, runs: Runs, style: Style) -> None:
        self.style, self.theme, self.data, self.asked = style, THEMES[style.theme], runs.data, len(runs)
        places = np.linspace(0, len(runs) - 1, min(len(runs), MOST_RUNS)).round()
        self.runs = [runs[int(place)] for place in places]
        self.pens = [self.theme.pen(place) for place in range(len(self.runs))]
        self.lanes = [(place + 0.5) / len(self.runs) for place in range(len(self.runs))]
        self.land = Landscape.of(self.runs)
        self.steps = frame_steps(eventful_steps(self.runs), style.frames)
        """The step that each frame shows."""

    def rows(self, run: Run) -> Indices:
        """The run's recorded row in each frame. A run that has ended stays where it is."""
        return np.searchsorted(run.recorded, self.steps, side="right") - 1

    def counter(self, frame: int) -> str:
        return f"step {self.steps[frame]:,} of {self.steps[-1]:,}"

    @cached_property
    def panels(self) -> dict[str, Panel]:
        return {name: self.panel(name) for name in self.style.panels or self._usual_panels()}

    def panel(self, name: str) -> Panel:
        """The panel of this name in `PANELS`."""
        if name in ("fit", "predicted"):
            make = data_panel if name == "fit" else PredictedPanel
            return make(self.data, self.guides, self._starts, len(self.runs))
        if name in ("contours", "bowl") and self.land.recipe.size == 1:
            raise InputError(f"The {name} panel needs two parameters, and this fit has one. Use the parabola panel.")
        return BY_STEP[name](self.runs) if name in BY_STEP else BY_PLACE[name](self.land)

    def grid(self) -> PanelGrid:
        """The backdrop of the whole picture."""
        return PanelGrid(
            list(self.panels.values()), self.style, self.heading, self.keys, self.counter(-1), self.settings
        )

    @cached_property
    def guides(self) -> list[Guide]:
        """The exact answers: the runs' own, and least squares beside them where that differs."""
        problems = [run.plan.problem for run in self.runs]
        squares = next((problem.minimum for problem in problems if problem.is_least_squares), None)
        own = {problem.formula: (problem, pen) for problem, pen in zip(problems[::-1], self.pens[::-1], strict=True)}
        others = [(problem, pen) for problem, pen in own.values() if not problem.is_least_squares][::-1]
        if not others:
            return [Guide("exact fit", problems[0].minimum, exact_style(self.theme.ink))]
        guides = [
            Guide("exact fit", problem.minimum, exact_style(self.theme.ink if len(own) == 1 else pen.colour))
            for problem, pen in others
        ]
        if len(self.data) >= self.data.recipe.size:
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
        return "  ·  ".join([f"{len(self.runs)} of {self.asked:,} runs"] * (len(self.runs) < self.asked) + shared)

    @property
    def keys(self) -> list[Key]:
        keys = [Key(run.name, _detail(run), self._swatch(pen)) for run, pen in zip(self.runs, self.pens, strict=True)]
        fit = self.panels.get("fit")
        if fit and not isinstance(fit, PredictedPanel):
            styles = {guide.name: guide.style for guide in self.guides}
            if sum(guide.name == "exact fit" for guide in self.guides) > 1:
                styles["exact fit"] = exact_style(self.theme.ink)
            keys += [Key(name, "", style) for name, style in styles.items()]
        if self.panels.keys() & {"contours", "bowl", "parabola"}:
            keys += [start_key(self.theme), optimum_key(self.theme.ink)]
        if self.data.held_out and (fit or "predicted" in self.panels):
            keys.append(held_out_key(self.theme))
        return keys

    @cached_property
    def _starts(self) -> list[Model]:
        return [run.plan.problem.model(run.trained[0]) for run in self.runs]

    def _usual_panels(self) -> list[str]:
        many = isinstance(data_panel(self.data, self.guides, self._starts), PredictedPanel)
        loss = "parabola" if in_one_line(self.land) else "contours"
        scheduled = not all(run.plan.steady for run in self.runs)
        return ["fit", *["coefficients"] * many, loss, "gap", *["rate"] * scheduled]

    def _swatch(self, pen: Pen) -> dict[str, Any]:
        return {"color": pen.colour, "lw": 1.8, "marker": pen.marker, "ms": 7.5, "mec": self.theme.paper, "mew": 0.7}


def _settings(run: Run) -> list[str]:
    plan, problem = run.plan, run.plan.problem
    ridge = [f"ridge {number(problem.ridge)}"] * bool(problem.ridge)
    return [
        "gradient descent" if str(plan.optimizer) == "gd" else str(plan.optimizer),
        *[f"--scale {run.scale}"] * (run.scale != "none"),
        *[f"{plan.schedule} schedule"] * (not plan.steady),
        *([f"batches of {plan.batches.size:,}"] if plan.batches else []),
        f"loss {problem.loss.formula if problem.loss.quadratic else problem.loss}",
        *ridge,
    ]


def _detail(run: Run) -> str:
    named = run.name.endswith(f"lr={number(run.lr)}")
    return run.verdict if named else f"rate {number(run.lr, 4)}, {run.verdict}"
