"""The figure with the learning-rate slider."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from gd_regression.lab.runs import Runs
from gd_regression.lab.verdicts import VERDICTS
from gd_regression.pictures.look import Look
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.page.stage import Stage
from gd_regression.pictures.page.sweeps import Sweep
from gd_regression.pictures.scene import Scene
from gd_regression.support.display import counted, number

LETTERS = 750_000
FRAMES, DETAIL = 48, 4
PENS = dict(zip(VERDICTS, (0, 1, 4, 3, 2), strict=True))
"""A run takes the colour of its verdict. Slow, converged and diverged match the three usual runs."""


class Slider:
    def __init__(self, sweeps: Sequence[Sweep], scene: Scene, backdrops: Backdrops) -> None:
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
        same = f"All else is as in the run {first.name}." if len(self.scene.runs) > 1 else ""
        if cuts:
            return f"To keep the page quick, these runs {' and '.join(cuts)}. {same}"
        return f"Each run takes {counted(plan.steps, 'step')}. {same}"

    def packed(self) -> dict[str, Any]:
        places = count()
        menu = []
        for sweep in self.sweeps:
            runs = [
                self.stage.packed(next(places))
                | {"name": run.name, "pen": PENS[run.verdict], "rate": number(run.lr), "verdict": run.verdict}
                | {"outcome": outcome, "options": _options(sweep, run.options), "height": height}
                for run, outcome, height in zip(sweep.runs, sweep.outcomes(), _heights(sweep), strict=True)
            ]
            menu.append({"runs": runs, "first": self._first(sweep), "landmarks": _landmarks(sweep)})
        return self.stage.timeline(self.scene.look.fps) | {"menu": menu}

    def _first(self, sweep: Sweep) -> int:
        """Where the slider starts: on a rate of the report's own that arrives, or else on the best."""
        own = {run.lr for run in self.scene.runs}
        return next((run.place for run in sweep.runs if run.lr in own and run.verdict == "converged"), sweep.best)

    def _panels(self) -> list[Any]:
        """Windows that hold a calm run of each optimizer, the best of the first, and one that is just too fast."""
        first = self.sweeps[0]
        wild = next((run for run in first.runs if run.verdict == "diverged"), first.runs[-1])
        calm = [sweep.runs[min(sweep.best, len(sweep.runs) // 3)] for sweep in self.sweeps]
        scene = Scene(Runs([first.runs[first.best], first.runs[self._first(first)], wild, *calm]), Look())
        return [panel for name, panel in scene.panels.items() if name not in ("rate", "coefficients")]


def _options(sweep: Sweep, rate: str) -> str:
    optimizer = str(sweep.plan.optimizer)
    return rate if optimizer == "gd" else f"--optimizer {optimizer} {rate}"


def _heights(sweep: Sweep) -> list[float]:
    """How much of the way to the tolerance each run gets, on a log scale."""
    plan = sweep.plan
    with np.errstate(all="ignore"):
        shares = np.log(plan.start_gap / sweep.group.trace.final_gaps) / np.log(plan.start_gap / plan.tolerance)
    return [round(share, 2) for share in np.clip(np.nan_to_num(shares, nan=1), 0, 1).tolist()]


def _landmarks(sweep: Sweep) -> list[dict[str, Any]]:
    """Each with its place along the slider, from 0 to 1."""
    stops = np.linspace(0, 1, len(sweep.rates))
    return [
        {
            "at": round(float(np.interp(np.log(rate), np.log(sweep.rates), stops)), 4),
            "what": what,
            "where": f"from about {number(rate, 2)} (measured)" if measured else f"above {number(rate, 4)}",
        }
        for what, rate, measured in sweep.landmarks()
    ]
