"""One figure of the page: linked panels, and runs that move over them frame by frame."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.page.strokes import Stroke, strokes
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.timeline import beats, eventful_steps, frame_steps
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import number, plain

FEWEST_FRAMES = 4
MOST_RESIDUALS = 30_000_000
"""Beyond this many in all frames, as on a million rows with Huber loss, the loss is not among the readings."""
SAMPLE_RUNS = 24


@dataclass(frozen=True)
class Stage:
    panels: Sequence[Panel]
    backdrops: Backdrops
    runs: Sequence[Run]
    lanes: Sequence[float]
    frames: int
    detail: int
    """How many points a trail may have for each frame."""

    def within(self, letters: int) -> Self:
        """The same with few enough frames that its runs take about so many letters of the page."""
        sample = self.tracks[:: 1 + len(self.runs) // (SAMPLE_RUNS + 1)]
        size = len(json.dumps([track.packed for track in sample])) * len(self.runs) / len(sample)
        if size <= letters or self.frames <= FEWEST_FRAMES:
            return self
        return replace(self, frames=max(int(0.95 * len(self.steps) * letters / size), FEWEST_FRAMES)).within(letters)

    @cached_property
    def steps(self) -> Indices:
        """The step that each frame shows."""
        return frame_steps(eventful_steps(self.runs), self.frames)

    def timeline(self, fps: float) -> dict[str, Any]:
        pauses = 1000 / fps * beats(len(self.steps), fps)
        return {"steps": [f"{step:,}" for step in self.steps], "pauses": pauses.round().tolist(), "labels": self.labels}

    @cached_property
    def labels(self) -> list[str]:
        """What the readings of each frame are."""
        recipe = self.runs[0].plan.problem.data.recipe
        line = all(len(run.features) == 1 for run in self.runs)
        residuals = len(self.steps) * sum(len(run.plan.problem.objective.target) for run in self.runs)
        shown = {
            "rate": not all(run.plan.steady for run in self.runs),
            "intercept a": line and recipe.intercept,
            "slope b": line,
            "loss": residuals <= MOST_RESIDUALS,
            "gap": True,
        }
        return [label for label, wanted in shown.items() if wanted]

    @cached_property
    def tracks(self) -> list["Track"]:
        return [Track(self, run, lane) for run, lane in zip(self.runs, self.lanes, strict=True)]


@dataclass(frozen=True)
class Track:
    """One run on a stage."""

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
            "strokes": [[stroke.packed() for stroke in panel] for panel in self.strokes],
            "readings": [self._readings(label) for label in self.stage.labels],
        }

    @cached_property
    def _rows(self) -> Indices:
        return np.searchsorted(self.run.recorded, self.stage.steps, side="right") - 1

    def _readings(self, label: str) -> str:
        """One number for each frame, written here so that the page and the terminal agree to the digit."""
        run, rows = self.run, self._rows
        values: Array
        match label:
            case "rate":
                values = run.rates[rows]
            case "intercept a" | "slope b":
                values = run.path[rows, int(label == "slope b")]
            case "loss":
                values = run.plan.problem.losses(run.trained[rows].T)
            case _:
                values = run.gaps[rows]
        return " ".join(number(value, 2 if label == "gap" or abs(value) >= 1e15 else 6) for value in values.tolist())
