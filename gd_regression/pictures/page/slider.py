"""The figure with the learning-rate slider."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Runs
from gd_regression.lab.verdicts import VERDICTS
from gd_regression.optimizers import GD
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
    def __init__(self, sweeps: Sequence[Stops], scene: Scene, backdrops: Backdrops) -> None:
        self.sweeps, self.scene = sweeps, scene
        runs = [run for sweep in sweeps for run in sweep.runs]
        self.stage = Stage(self._panels(), backdrops, runs, [0.7] * len(runs), FRAMES, DETAIL).within(LETTERS)

    @property
    def caveat(self) -> str:
        """How these runs differ from the first run of the report."""
        plan, first = self.sweeps[0].plan, self.scene.runs[0]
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
        menu = [
            {
                "runs": [next(tracks).packed | stop for stop in _stops(sweep)],
                "first": self._first(sweep),
                "landmarks": _landmarks(sweep),
            }
            for sweep in self.sweeps
        ]
        return self.stage.timeline(self.scene.style.fps) | {"menu": menu}

    def _first(self, sweep: Stops) -> int:
        """Where the slider starts: on a rate of the report's own that arrives, or else on the best."""
        own = {run.lr for run in self.scene.runs}
        return next((run.place for run in sweep.runs if run.lr in own and run.verdict == "converged"), sweep.best)

    def _panels(self) -> list[Panel]:
        """Windows that hold a calm run of each optimizer, the best of the first, and one that is just too fast."""
        first, own = self.sweeps[0], self.scene
        wild = next((run for run in first.runs if run.verdict == "diverged"), first.runs[-1])
        calm = [sweep.runs[min(sweep.best, len(sweep.runs) // 3)] for sweep in self.sweeps]
        scene = Scene(Runs([first.runs[first.best], first.runs[self._first(first)], wild, *calm]), Style())
        names = [name for name in scene.panels if name not in ("rate", "coefficients")]
        if scene.land.is_round and scene.land.recipe.size > 2:  # any one slice of a round bowl would say little
            names = ["fit", "parabola", "gap"]
        # Where the report's own runs span as much, their panels serve, and need not be drawn again.
        spans = own.land.problem is first.plan.problem and {"converged", "diverged"} <= {r.verdict for r in own.runs}
        drawn = {name: panel for name, panel in own.panels.items() if spans and name != "gap"}
        return [drawn.get(name) or scene.panels.get(name) or scene.panel(name) for name in names]


def _setting(plan: Plan) -> tuple[object, ...]:
    """All that the slider and its menu do not change."""
    return plan.problem, plan.start.tobytes(), str(plan.schedule), plan.batches, plan.steps


def _stops(sweep: Stops) -> list[dict[str, Any]]:
    """What is said of each run."""
    optimizer = "" if sweep.plan.optimizer == GD() else f"--optimizer {sweep.plan.optimizer} "
    return [
        {
            "rate": number(run.lr),
            "options": optimizer + run.options,
            "verdict": run.verdict,
            "pen": PENS[run.verdict],
            "outcome": outcome,
            "height": height,
        }
        for run, outcome, height in zip(sweep.runs, sweep.outcomes(), _heights(sweep), strict=True)
    ]


def _heights(sweep: Stops) -> list[float]:
    """How far each run closes its gap, on a log scale, as a share of what the best one does. Arriving is enough."""
    plan = sweep.plan
    start = max(plan.start_gap, 2 * plan.tolerance)
    gains = np.log(start / np.clip(sweep.group.trace.final_gaps, plan.tolerance, start))
    return [round(share, 2) for share in (gains / (gains.max() or 1)).tolist()]


def _landmarks(sweep: Stops) -> list[dict[str, Any]]:
    """Each with its place along the slider, from 0 to 1."""
    stops = np.linspace(0, 1, len(sweep.rates))
    return [
        {
            "at": round(float(np.interp(np.log(rate), np.log(sweep.rates), stops)), 4),
            "what": what,
            "where": f"from {number(rate, 2)} (measured)" if measured else f"above {number(rate, 4)}",
        }
        for what, rate, measured in sweep.landmarks()
    ]
