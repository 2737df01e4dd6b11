"""One figure of the page: linked panels, and runs that move over them from moment to moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.page.packing import letters_for, rows_text
from gd_regression.pictures.page.strokes import Stroke, strokes
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.timeline import Timeline, beats, frame_steps
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import number, plain

FEWEST_MOMENTS, MOST_MOMENTS = 4, 30_000
SAMPLE_RUNS = 13


@dataclass(frozen=True)
class Stage:
    """It can stand still at any of its *moments*. Playing shows only some of them, its *frames*."""

    panels: Sequence[Panel]
    backdrops: Backdrops
    runs: Sequence[Run]
    lanes: Sequence[float]
    frames: int
    detail: int
    """How many points a trail may have for each moment."""
    every_step: bool = False
    """Whether the recorded steps between the frames are moments too, as far as `most` allows."""
    most: int = MOST_MOMENTS

    def within(self, letters: int) -> Self:
        """The same with few enough moments that its runs take about so many letters of the page."""
        sample = self.tracks[:: 1 + len(self.runs) // SAMPLE_RUNS]
        share, count = len(sample) / len(self.runs), min(len(self.moments), self.most)
        size = letters_for([track.packed for track in sample], int(share * letters)) / share
        if size <= letters or count <= FEWEST_MOMENTS:
            return self
        return replace(self, most=max(int(0.85 * count * letters / size), FEWEST_MOMENTS)).within(letters)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.runs)

    @cached_property
    def moments(self) -> Array:
        if not self.every_step:
            return self._film
        spread = self._recorded[frame_steps(np.arange(len(self._recorded)), self.most)]
        arrivals = [moment for moment in map(self.arrival, self.runs) if moment is not None]
        return np.unique(np.concatenate([self._film, spread, arrivals]))

    @property
    def is_thinned(self) -> bool:
        return len(self.moments) < len(self._recorded)

    def arrival(self, run: Run) -> float | None:
        """The first recorded moment by which the run has arrived."""
        step = run.arrived_at
        return None if step is None else float(self.timeline.times(run)[np.searchsorted(run.recorded, step)])

    def packed(self, fps: float) -> dict[str, Any]:
        return {
            "unit": self.timeline.unit,
            "moments": self.moments.tolist(),
            "frames": np.searchsorted(self.moments, self._film).tolist(),
            "pauses": (1000 / fps * beats(len(self._film), fps)).round().tolist(),
            "labels": self.labels,
            "backdrops": [self.backdrops.of(panel).name for panel in self.panels],
        }

    @cached_property
    def labels(self) -> list[str]:
        """What the readings of each moment are. The step is among them if it can differ from the moment."""
        line = all(len(run.features) == 1 for run in self.runs)
        lags = (self.moments - run.recorded[self.timeline.rows(run, self.moments)] for run in self.runs)
        in_step = (not lag[self.moments <= run.steps].any() for lag, run in zip(lags, self.runs, strict=True))
        shown = {
            "step": self.timeline.unit != "step" or not all(in_step),
            "rate": not all(run.plan.steady for run in self.runs),
            "intercept a": line and self.runs[0].problem.data.recipe.intercept,
            "slope b": line,
        }
        return [*(label for label, wanted in shown.items() if wanted), "loss", "gap"]

    @cached_property
    def tracks(self) -> list[Track]:
        return [Track(self, run, lane) for run, lane in zip(self.runs, self.lanes, strict=True)]

    @cached_property
    def _film(self) -> Array:
        return self.timeline.moments(min(self.frames, self.most))

    @cached_property
    def _recorded(self) -> Array:
        return np.unique(np.concatenate([self.timeline.times(run)[: run.finite_rows + 1] for run in self.runs]))


@dataclass(frozen=True)
class Track:
    """One run on a stage. It has a *pose* for each of its rows that some moment shows."""

    stage: Stage
    run: Run
    lane: float

    @cached_property
    def strokes(self) -> list[list[Stroke]]:
        """Panel by panel."""
        stage = self.stage
        return [
            list(strokes(panel, stage.backdrops.of(panel).window, self.run, self._rows, self.lane, stage.detail))
            for panel in stage.panels
        ]

    @cached_property
    def packed(self) -> dict[str, Any]:
        return {
            "name": plain(self.run.name),
            "poses": rows_text(np.searchsorted(self._rows, self._at_moments)),
            "strokes": [[stroke.packed() for stroke in panel] for panel in self.strokes],
            "readings": [self._readings(label) for label in self.stage.labels],
            **self._ending(),
        }

    @cached_property
    def _at_moments(self) -> Indices:
        return np.minimum(self.stage.timeline.rows(self.run, self.stage.moments), self.run.finite_rows - 1)

    @cached_property
    def _rows(self) -> Indices:
        return np.unique(self._at_moments)

    def _ending(self) -> dict[str, Any]:
        """The first moment at which the run has no numbers any more, and why."""
        run, moments, times = self.run, self.stage.moments, self.stage.timeline.times(self.run)
        if run.finite_rows == len(times):
            return {"over": int((moments <= times[-1]).sum()), "ending": f"ended at step {run.steps:,}"}
        over, step = int((moments < times[run.finite_rows]).sum()), run.recorded[run.finite_rows]
        return {"over": over, "ending": f"overflowed by step {step:,}"}

    def _readings(self, label: str) -> str:
        """One number for each pose, written here so that the page and the terminal agree to the digit."""
        run, rows = self.run, self._rows
        values: Array
        match label:
            case "step":
                return " ".join(f"{step:,}" for step in run.recorded[rows].tolist())
            case "rate":
                values = run.rates[rows]
            case "intercept a" | "slope b":
                values = run.path[rows, int(label == "slope b")]
            case "loss":
                values = (
                    run.affordable_losses[rows] if self.stage.every_step else run.problem.losses(run.trained[rows].T)
                )
            case _:
                values = run.gaps[rows]
        return " ".join(number(value, 2 if label == "gap" or abs(value) >= 1e15 else 6) for value in values.tolist())
