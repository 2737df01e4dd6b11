"""The figure with the learning-rate slider."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Run, Runs
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.page.prose import verdict_pen
from gd_regression.pictures.page.stage import Stage
from gd_regression.pictures.page.stops import Stops
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.panels.steps import GapPanel
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.style import Style
from gd_regression.support.display import counted, number

LETTERS = 600_000
FRAMES, DETAIL = 40, 5


class Slider:
    """Each optimizer of its menu has a stage of its own, since each takes its own number of steps."""

    def __init__(self, menu: Sequence[Stops], scene: Scene, backdrops: Backdrops) -> None:
        self.menu, self.scene = menu, scene
        shared, gaps = self._panels(), {steps: self._gap_panel(steps) for steps in {each.plan.steps for each in menu}}
        stages = (
            Stage([*shared, gaps[stops.plan.steps]], backdrops, stops.runs, [0.7] * len(stops.runs), FRAMES, DETAIL)
            for stops in menu
        )
        self.stages = [stage.within(LETTERS // len(menu)) for stage in stages]

    @property
    def caveat(self) -> str:
        """How these runs differ from the first run of the report."""
        plan, first = self.menu[0].plan, self.scene.runs[0]
        rows, whole = len(plan.problem.data), len(first.plan.problem.data)
        cuts = []
        if rows < whole:
            cuts.append(f"use a sample of {rows:,} of the {whole:,} rows")
        if plan.steps < first.steps:
            cuts.append(f"stop after {plan.steps:,} of the {first.steps:,} steps")
        sentences = [f"To keep the page quick, these runs {' and '.join(cuts)}."] if cuts else []
        if any(stops.plan.steps > plan.steps for stops in self.menu):
            sentences.append("Another optimizer may get more steps, so that it is judged fairly.")
        if len({_setting(run.plan) for run in self.scene.runs}) > 1:
            sentences.append(f"All else is as in the run “{first.name}”.")
        return " ".join(sentences)

    def packed(self) -> list[dict[str, Any]]:
        return [
            stage.packed(self.scene.style.fps)
            | {
                "runs": [track.packed | stop for track, stop in zip(stage.tracks, _stops(stops), strict=True)],
                "first": self._first(stops),
                "landmarks": _landmarks(stops),
                "length": counted(stops.plan.options.epochs or stops.plan.steps, stage.timeline.unit),
            }
            for stops, stage in zip(self.menu, self.stages, strict=True)
        ]

    def _first(self, stops: Stops) -> int:
        """Where the slider starts: on a rate of the report's own that arrives, or else on the best."""
        own = {run.lr for run in self.scene.runs}
        return next((run.place for run in stops.runs if run.lr in own and run.verdict == "converged"), stops.best)

    def _telling(self, menu: Sequence[Stops]) -> list[Run]:
        """For a window to hold: the first optimizer's best run, one that is just too fast, and a calm run of each."""
        first = menu[0]
        wild = next((run for run in first.runs if run.verdict == "diverged"), first.runs[-1])
        calm = [stops.runs[min(stops.best, len(stops.runs) // 3)] for stops in menu]
        return [first.runs[first.best], first.runs[self._first(first)], wild, *calm]

    def _gap_panel(self, steps: int) -> Panel:
        return GapPanel(self._telling([stops for stops in self.menu if stops.plan.steps == steps]))

    def _panels(self) -> list[Panel]:
        """The fit and the loss surface."""
        own, scene = self.scene, Scene(Runs(self._telling(self.menu)), Style())
        names = [name for name in scene.panels if name in ("fit", "contours", "parabola")]
        if scene.land.is_round and scene.land.recipe.size > 2:  # any one slice of a round bowl would say little
            names = ["fit", "parabola"]
        # Where the report's own runs span as much, their panels serve, and need not be drawn again.
        verdicts = {run.verdict for run in own.runs}
        spans = own.land.problem is self.menu[0].plan.problem and {"converged", "diverged"} <= verdicts
        drawn = own.panels if spans and not own.per_run else {}
        return [drawn.get(name) or scene.panels.get(name) or scene.panel(name) for name in names]


def _setting(plan: Plan) -> tuple[object, ...]:
    """All that the slider and its menu do not change."""
    return plan.problem, plan.start.tobytes(), str(plan.schedule), plan.batches, plan.steps


def _stops(stops: Stops) -> list[dict[str, Any]]:
    """What is said of each run."""
    return [
        {
            "rate": number(run.lr),
            "options": run.settled.changed(driver="auto").flags(),
            "verdict": run.verdict,
            "pen": verdict_pen(run.verdict),
            "outcome": outcome,
            "height": round(merit, 2),
        }
        for run, outcome, merit in zip(stops.runs, stops.outcomes(), stops.merits.tolist(), strict=True)
    ]


def _landmarks(stops: Stops) -> list[dict[str, Any]]:
    """Each with its place along the slider, from 0 to 1."""
    places = np.linspace(0, 1, len(stops.rates))
    return [
        {
            "at": round(float(np.interp(np.log(rate), np.log(stops.rates), places)), 4),
            "what": what,
            "where": f"from {number(rate, 2)} (measured)" if measured else f"above {number(rate, 4)}",
        }
        for what, rate, measured in stops.landmarks()
    ]
