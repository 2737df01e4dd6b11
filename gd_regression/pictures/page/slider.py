"""The figure with the learning-rate slider."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Runs
from gd_regression.lab.verdicts import VERDICTS
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.page.stage import Stage
from gd_regression.pictures.page.stops import Stops
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.style import Style
from gd_regression.support.display import counted, number

LETTERS = 650_000
FRAMES, DETAIL = 40, 5
PENS = dict(zip(VERDICTS, (0, 1, 4, 3, 2), strict=True))
"""A run takes the colour of its verdict. Slow, converged and diverged match the three usual runs."""


class Slider:
    def __init__(self, menu: Sequence[Stops], scene: Scene, backdrops: Backdrops) -> None:
        self.menu, self.scene = menu, scene
        runs = [run for stops in menu for run in stops.runs]
        self.stage = Stage(self._panels(), backdrops, runs, [0.7] * len(runs), FRAMES, DETAIL).within(LETTERS)

    @property
    def caveat(self) -> str:
        """How these runs differ from the first run of the report."""
        plan, first = self.menu[0].plan, self.scene.runs[0]
        rows, whole = len(plan.problem.data), len(first.plan.problem.data)
        cuts = [f"use a sample of {rows:,} of the {whole:,} rows"] * (rows < whole)
        cuts += [f"stop after {plan.steps:,} of the {first.steps:,} steps"] * (plan.steps < first.steps)
        alike = len({_setting(run.plan) for run in self.scene.runs}) == 1
        same = "" if alike else f"All else is as in the run “{first.name}”."
        if cuts:
            return f"To keep the page quick, these runs {' and '.join(cuts)}. {same}"
        return f"Each run takes {counted(plan.steps, 'step')}. {same}"

    def packed(self) -> dict[str, Any]:
        tracks = iter(self.stage.tracks)
        entries = [
            {
                "runs": [next(tracks).packed | stop for stop in _stops(stops)],
                "first": self._first(stops),
                "landmarks": _landmarks(stops),
            }
            for stops in self.menu
        ]
        return self.stage.timeline(self.scene.style.fps) | {"menu": entries}

    def _first(self, stops: Stops) -> int:
        """Where the slider starts: on a rate of the report's own that arrives, or else on the best."""
        own = {run.lr for run in self.scene.runs}
        return next((run.place for run in stops.runs if run.lr in own and run.verdict == "converged"), stops.best)

    def _panels(self) -> list[Panel]:
        """Windows that hold a calm run of each optimizer, the best of the first, and one that is just too fast."""
        first, own = self.menu[0], self.scene
        wild = next((run for run in first.runs if run.verdict == "diverged"), first.runs[-1])
        calm = [stops.runs[min(stops.best, len(stops.runs) // 3)] for stops in self.menu]
        scene = Scene(Runs([first.runs[first.best], first.runs[self._first(first)], wild, *calm]), Style())
        names = [name for name in scene.panels if name not in ("rate", "coefficients", "loss")]
        if scene.land.is_round and scene.land.recipe.size > 2:  # any one slice of a round bowl would say little
            names = ["fit", "parabola", "gap"]
        # Where the report's own runs span as much, their panels serve, and need not be drawn again.
        spans = own.land.problem is first.plan.problem and {"converged", "diverged"} <= {r.verdict for r in own.runs}
        drawn = {name: panel for name, panel in own.panels.items() if spans and name != "gap"}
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
            "pen": PENS[run.verdict],
            "outcome": outcome,
            "height": height,
        }
        for run, outcome, height in zip(stops.runs, stops.outcomes(), _heights(stops), strict=True)
    ]


def _heights(stops: Stops) -> list[float]:
    """How far each run closes its gap, on a log scale, as a share of what the best one does. Arriving is enough."""
    plan = stops.plan
    start = max(plan.start_gap, 2 * plan.tolerance)
    gains = np.log(start / np.clip(stops.sweep.gaps, plan.tolerance, start))
    return [round(share, 2) for share in (gains / (gains.max() or 1)).tolist()]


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
